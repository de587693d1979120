/* profile.c - each plan node's rows and time, for EXPLAIN ANALYZE and for those who watch. */
#include <inttypes.h>
#include <time.h>

#include "exec/step.h"
#include "plan/describe.h"

#define MAX_TEXT_BYTES 600

static void clear_profile(void *data)
{
    SkepProfile *profile = data;
    for (size_t i = 0; i < profile->n_nodes; i++)
        g_free(profile->nodes[i].text);
    g_free(profile->nodes);
}

SkepProfile *skep_profile_ref(SkepProfile *profile)
{
    return profile != NULL ? g_atomic_rc_box_acquire(profile) : NULL;
}

void skep_profile_unref(SkepProfile *profile)
{
    if (profile != NULL)
        g_atomic_rc_box_release_full(profile, clear_profile);
}

typedef struct {
    GArray *nodes;
    GHashTable *numbers;
    GString *line;
    size_t size;
} Listing;

static void list_nodes(Listing *listing, const SkepPlan *plan, size_t depth)
{
    skep_plan_append_line(g_string_truncate(listing->line, 0), plan);
    size_t length = MIN(listing->line->len - strlen("\n"), MAX_TEXT_BYTES);
    SkepProfileNode node = { g_utf8_make_valid(listing->line->str, (gssize) length), depth,
                             plan->estimated_rows };
    g_array_append_val(listing->nodes, node);
    g_hash_table_insert(listing->numbers, (void *) plan, GSIZE_TO_POINTER(listing->nodes->len));
    listing->size += sizeof node + length;
    for (size_t i = 0; i < plan->children.n && skep_check_stack(NULL); i++)
        list_nodes(listing, skep_plan_child(plan, i), depth + 1);
}

void skep_profile_begin(SkepExecution *execution, const SkepPlan *optimized)
{
    SkepArena *arena = execution->context->arena;
    g_autoptr(GString) line = g_string_new(NULL);
    Listing listing = { g_array_new(false, false, sizeof(SkepProfileNode)),
                        g_hash_table_new(NULL, NULL), line };
    list_nodes(&listing, optimized, 0);
    SkepProfile *profile = g_atomic_rc_box_new0(SkepProfile);
    profile->n_nodes = listing.nodes->len;
    profile->nodes = (SkepProfileNode *) g_array_free(listing.nodes, false);
    profile->size = listing.size;
    execution->profile = skep_arena_own(arena, profile, (GDestroyNotify) skep_profile_unref);
    execution->node_numbers =
        skep_arena_own(arena, listing.numbers, (GDestroyNotify) g_hash_table_unref);
}

SkepProfile *skep_execution_get_profile(const SkepExecution *execution)
{
    return execution->profile;
}

int64_t skep_profile_clock(const SkepExecution *execution)
{
    if (execution->profile == NULL)
        return 0;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static SkepProfileNode *find_node(const SkepExecution *execution, const SkepPlan *plan)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(execution->node_numbers, plan));
    return number != 0 ? &execution->profile->nodes[number - 1] : NULL;
}

void skep_profile_add(SkepExecution *execution, const SkepPlan *plan, int64_t n_rows,
                      int64_t nanoseconds)
{
    SkepProfileNode *node = execution->profile != NULL ? find_node(execution, plan) : NULL;
    if (node == NULL)
        return;
    node->nanoseconds += nanoseconds;
    node->has_time = true;
    if (n_rows >= 0) {
        node->n_rows += n_rows;
        node->has_rows = true;
    }
}

void skep_execution_annotate(GString *text, const SkepPlan *plan, void *execution)
{
    const SkepProfileNode *node = find_node(execution, plan);
    if (node == NULL || !node->has_time)
        return;
    g_string_append(text, "  [");
    if (node->has_rows)
        g_string_append_printf(text, "rows=%" PRId64 ", ", node->n_rows);
    g_string_append_printf(text, "time=%.2f ms]", (double) node->nanoseconds / 1e6);
}
