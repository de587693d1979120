/* limit.c - the operators that keep rows by their place or by chance: LIMIT and SAMPLE. */
#include <stdatomic.h>

#include "exec/planner.h"
#include "vector/selection.h"

typedef struct {
    SkepOperator base;
    uint64_t first, end; /* of the rows to keep */
    _Atomic uint64_t n_seen;
} Limit;

static bool limit_rows(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                       SkepBatch *out, GError **error)
{
    Limit *limit = (Limit *) self;
    uint64_t batch_first = atomic_fetch_add(&limit->n_seen, in->n_rows);
    uint64_t batch_end = batch_first + in->n_rows;
    uint64_t first = MAX(batch_first, limit->first);
    uint64_t end = MIN(batch_end, limit->end);
    if (batch_end >= limit->end)
        self->satisfied = true;
    if (first < end)
        *out = skep_batch_slice(call->arena, in, first - batch_first, end - first);
    return true;
}

static uint64_t literal_or(const SkepExpr *literal, uint64_t if_null)
{
    return skep_expr_is_null_literal(literal) ? if_null
                                              : (uint64_t) skep_vector_integer(literal->value, 0);
}

bool skep_plan_limit(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    const SkepExpr *count = skep_evaluate_constant(planner->context, plan->exprs.items[0], error);
    const SkepExpr *offset =
        count == NULL ? NULL
                      : skep_evaluate_constant(planner->context, plan->exprs.items[1], error);
    if (offset == NULL)
        return false;
    Limit *limit = skep_operator_new(planner, sizeof(Limit),
                                     (SkepOperator){ .next = demand.consumer,
                                                     .plan = plan,
                                                     .process = limit_rows,
                                                     .needs_order = true,
                                                     .stops_early = true });
    limit->first = literal_or(offset, 0);
    limit->end = limit->first + literal_or(count, INT64_MAX);
    /* Pages of one result must not overlap, even without an ORDER BY. */
    limit->base.serial = limit->first > 0;
    if (limit->first == limit->end)
        return true;
    SkepDemand of_child = { demand.columns, &limit->base, .row_limit = limit->end };
    return skep_plan_node(planner, skep_plan_child(plan, 0), of_child, error);
}

/* SplitMix64, so that a seed picks the same rows in every process. */
static uint64_t scramble(uint64_t word)
{
    word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
    return word ^ (word >> 31);
}

typedef struct {
    SkepOperator base;
    uint64_t n_pipelines;
} Sample;

typedef struct {
    uint64_t unit_seed;
    uint64_t n_drawn;
} SampleState;

static bool start_sample(SkepOperator *self, size_t *n_units, GError **error)
{
    ((Sample *) self)->n_pipelines++;
    return true;
}

static bool sample_rows(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                        SkepBatch *out, GError **error)
{
    const SkepPlan *plan = self->plan;
    SampleState *state = call->state;
    uint64_t seed = scramble((uint64_t) plan->sample.seed + (((Sample *) self)->n_pipelines << 48));
    seed = scramble(seed + call->lane->unit);
    if (seed != state->unit_seed)
        *state = (SampleState){ seed, 0 };
    uint32_t *rows = skep_selection_new(call->arena, in->n_rows);
    size_t n_rows = 0;
    for (uint32_t row = 0; row < in->n_rows; row++) {
        uint64_t bits = scramble(seed + ++state->n_drawn * UINT64_C(0x9e3779b97f4a7c15));
        double draw = (double) (bits >> 11) * 0x1p-53;
        rows[n_rows] = row;
        n_rows += draw >= plan->sample.low && draw < plan->sample.high;
    }
    *out = skep_batch_select(call->arena, in, rows, n_rows);
    return true;
}

bool skep_plan_sample(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    SkepOperator *sample = skep_operator_new(planner, sizeof(Sample),
                                             (SkepOperator){ .next = demand.consumer,
                                                             .plan = plan,
                                                             .start = start_sample,
                                                             .state_size = sizeof(SampleState),
                                                             .process = sample_rows });
    return skep_plan_node(planner, skep_plan_child(plan, 0), (SkepDemand){ demand.columns, sample },
                          error);
}
