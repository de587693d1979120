/* profile.c - each plan node's rows and time, for EXPLAIN ANALYZE. */
#include <inttypes.h>
#include <time.h>

#include "exec/step.h"

typedef struct {
    bool has_rows;
    int64_t n_rows;
    int64_t nanoseconds; /* summed over the lanes, and without the node's inputs */
} Figures;

int64_t skep_profile_clock(const SkepExecution *execution)
{
    if (execution->profile == NULL)
        return 0;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void skep_profile_add(SkepExecution *execution, const SkepPlan *plan, int64_t n_rows,
                      int64_t nanoseconds)
{
    if (execution->profile == NULL || plan == NULL)
        return;
    g_mutex_lock(&execution->lock);
    Figures *figures = g_hash_table_lookup(execution->profile, plan);
    if (figures == NULL) {
        figures = g_new0(Figures, 1);
        g_hash_table_insert(execution->profile, (void *) plan, figures);
    }
    figures->has_rows |= n_rows >= 0;
    figures->n_rows += MAX(n_rows, 0);
    figures->nanoseconds += nanoseconds;
    g_mutex_unlock(&execution->lock);
}

void skep_execution_annotate(GString *text, const SkepPlan *plan, void *execution)
{
    const Figures *figures = g_hash_table_lookup(((SkepExecution *) execution)->profile, plan);
    if (figures == NULL)
        return;
    g_string_append(text, "  [");
    if (figures->has_rows)
        g_string_append_printf(text, "rows=%" PRId64 ", ", figures->n_rows);
    g_string_append_printf(text, "time=%.2f ms]", (double) figures->nanoseconds / 1e6);
}
