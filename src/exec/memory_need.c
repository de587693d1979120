/* memory_need.c - adds up the rows that a plan's operators keep, by the optimizer's estimates. */
#include "exec/memory_need.h"

#include <math.h>

#include "exec/spill/spill.h"

#define WORKER_BYTES (1 << 20)  /* for batches, and pages that are being decoded */
#define RESULT_BYTES (64 << 20) /* more than a client's buffer or a file's writer keeps */
#define LONG_VALUE_BYTES 48     /* of a string or a nested value */
#define UNKNOWN_ROWS 1e12

static double rows_of(const SkepPlan *plan)
{
    while (plan->estimated_rows == 0 && plan->children.n > 0)
        plan = skep_plan_child(plan, 0);
    if (plan->kind == SKEP_PLAN_VALUES)
        return (double) plan->values.n_rows;
    return plan->estimated_rows > 0 ? plan->estimated_rows : UNKNOWN_ROWS;
}

static double bytes_of(const SkepPlan *plan, double n_rows)
{
    size_t width = 0;
    for (size_t i = 0; i < plan->output.n; i++) {
        const SkepType *type = plan->output.items[i]->type;
        bool is_long =
            type->physical == SKEP_PHYSICAL_STRING || type->element != NULL || type->n_fields > 0;
        width += is_long ? LONG_VALUE_BYTES : skep_physical_size(type->physical);
    }
    return n_rows * (double) skep_spill_footprint(width, 1);
}

/* The node whose rows this one keeps, or NULL if rows only pass through it. */
static const SkepPlan *kept_by(const SkepPlan *plan)
{
    switch (plan->kind) {
    case SKEP_PLAN_JOIN:
        return skep_plan_child(plan, plan->join.build == SKEP_SIDE_LEFT ? 0 : 1);
    case SKEP_PLAN_GROUP:
    case SKEP_PLAN_SORT:
    case SKEP_PLAN_WINDOW:
    case SKEP_PLAN_CTE:
    case SKEP_PLAN_RECURSION:
        return plan;
    default:
        return NULL;
    }
}

/* A sort right under a LIMIT keeps only `most_rows`. */
static double kept_bytes(const SkepPlan *plan, double most_rows)
{
    if (!skep_check_stack(NULL))
        return 0;
    const SkepPlan *kept = kept_by(plan);
    if (plan->kind != SKEP_PLAN_SORT && plan->kind != SKEP_PLAN_PROJECT)
        most_rows = INFINITY;
    double bytes = kept != NULL ? bytes_of(kept, MIN(rows_of(kept), most_rows)) : 0;
    if (plan->kind != SKEP_PLAN_PROJECT)
        most_rows = plan->kind == SKEP_PLAN_LIMIT ? rows_of(plan) : INFINITY;
    for (size_t i = 0; i < plan->children.n; i++)
        bytes += kept_bytes(skep_plan_child(plan, i), most_rows);
    return bytes;
}

double skep_plan_memory_need(const SkepPlan *optimized, size_t n_workers)
{
    SkepFacts sources = SKEP_HAS_PLAN(SKEP_PLAN_SCAN) | SKEP_HAS_PLAN(SKEP_PLAN_RANGE) |
                        SKEP_HAS_PLAN(SKEP_PLAN_RECURSION);
    double kept = kept_bytes(optimized, INFINITY);
    if (!skep_plan_has(optimized, sources) && kept <= RESULT_BYTES)
        return 0;
    double result = MIN(bytes_of(optimized, rows_of(optimized)), RESULT_BYTES);
    return kept + result + (double) n_workers * WORKER_BYTES;
}
