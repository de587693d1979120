/* top_n.c - keeps, for a sort under a LIMIT, only the rows that can be among the first.
 *
 * Each lane collects rows, and cuts them back to the best N whenever it has about twice that. The
 * last of those is then the boundary that later rows must beat, and its first key goes sideways to
 * the scans. */
#include <stdatomic.h>

#include "exec/sort/sort.h"
#include "vector/builder.h"
#include "vector/expansion.h"
#include "vector/selection.h"

#define SPARE_ROWS 256

typedef struct {
    SkepOperator base;
    SkepStore *store;
    SkepExprList columns;
    SkepSortSpec spec;
    size_t n_wanted;
    SkepOfferedFilter *threshold; /* if the first key fits a word */
} TopN;

typedef struct {
    SkepArena *arenas[2]; /* the first holds the rows */
    SkepBuilder **columns;
    size_t n_rows;
    bool has_boundary; /* in row n_wanted - 1 */
} Candidates;

static void start_columns(const TopN *top, Candidates *kept)
{
    kept->columns = skep_new_unset(kept->arenas[0], SkepBuilder *, top->columns.n);
    for (size_t i = 0; i < top->columns.n; i++)
        kept->columns[i] = skep_builder_new(kept->arenas[0], top->columns.items[i]->type);
    kept->n_rows = 0;
}

static void open_top_n(SkepOperator *self, SkepOperatorCall *call)
{
    Candidates *kept = call->state;
    for (size_t i = 0; i < G_N_ELEMENTS(kept->arenas); i++)
        kept->arenas[i] = skep_operator_new_arena(call);
    start_columns((TopN *) self, kept);
}

static void keep(Candidates *kept, const SkepBatch *batch)
{
    for (size_t i = 0; i < batch->n_columns; i++)
        skep_builder_append(kept->columns[i], &batch->columns[i], batch->n_rows);
    kept->n_rows += batch->n_rows;
}

static SkepBatch as_batch(SkepArena *arena, const TopN *top, const Candidates *kept)
{
    SkepBatch batch = skep_batch_new(arena, kept->n_rows, top->columns.n);
    for (size_t i = 0; i < batch.n_columns; i++)
        batch.columns[i] = *kept->columns[i]->vector;
    return batch;
}

static void tighten_threshold(const TopN *top, const Candidates *kept)
{
    const SkepVector *first_key = kept->columns[top->spec.places[0]]->vector;
    if (top->threshold == NULL || skep_vector_is_null(first_key, top->n_wanted - 1))
        return;
    int64_t boundary = skep_vector_integer(first_key, top->n_wanted - 1);
    bool descending = top->spec.orders.items[0]->order.descending;
    _Atomic int64_t *bound =
        descending ? &top->threshold->filter.low : &top->threshold->filter.high;
    int64_t current = *bound;
    while ((descending ? boundary > current : boundary < current) &&
           !atomic_compare_exchange_weak(bound, &current, boundary)) {
    }
}

static bool cut_back(const TopN *top, Candidates *kept, SkepArena *arena, GError **error)
{
    SkepBatch all = as_batch(arena, top, kept);
    const uint32_t *order = skep_sort_rows(top->base.execution->context, arena,
                                           skep_sort_spec_keys(arena, top->spec, all.columns),
                                           top->spec.orders.n, all.n_rows, error);
    if (order == NULL)
        return false;
    SkepBatch best = skep_batch_select(arena, &all, order, top->n_wanted);
    *kept = (Candidates){ { kept->arenas[1], kept->arenas[0] }, .has_boundary = true };
    start_columns(top, kept);
    keep(kept, &best);
    skep_arena_reset(kept->arenas[1]);
    tighten_threshold(top, kept);
    return true;
}

static bool beats_boundary(const TopN *top, const Candidates *kept, const SkepBatch *batch,
                           size_t row)
{
    for (size_t i = 0; i < top->spec.orders.n; i++) {
        size_t place = top->spec.places[i];
        int comparison =
            skep_order_compare(top->spec.orders.items[i]->order, &batch->columns[place], row,
                               kept->columns[place]->vector, top->n_wanted - 1);
        if (comparison != 0)
            return comparison < 0;
    }
    return false;
}

static SkepBatch pick_contenders(const TopN *top, const Candidates *kept, SkepArena *arena,
                                 const SkepBatch *batch)
{
    uint32_t *rows = skep_selection_new(arena, batch->n_rows);
    const uint32_t *passing = skep_all_rows();
    size_t n_passing = batch->n_rows;
    if (top->threshold != NULL) {
        n_passing = skep_runtime_filter_select(
            &top->threshold->filter, arena, &batch->columns[top->spec.places[0]], n_passing, rows);
        passing = rows;
    }
    size_t n_rows = 0;
    for (size_t i = 0; i < n_passing; i++) {
        uint32_t row = passing[i];
        rows[n_rows] = row;
        n_rows += !kept->has_boundary || beats_boundary(top, kept, batch, row);
    }
    return skep_batch_select(arena, batch, rows, n_rows);
}

static bool take_batch(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                       SkepBatch *out, GError **error)
{
    const TopN *top = (TopN *) self;
    Candidates *kept = call->state;
    SkepBatch contenders = pick_contenders(top, kept, call->arena, in);
    if (!skep_vectors_check_copy_size(contenders.columns, contenders.n_columns, contenders.n_rows,
                                      error))
        return false;
    keep(kept, &contenders);
    return kept->n_rows < 2 * top->n_wanted + SPARE_ROWS || cut_back(top, kept, call->arena, error);
}

static bool hand_over(void *owner, size_t *n_units, GError **error)
{
    TopN *top = owner;
    for (size_t lane = 0; lane < top->base.execution->n_lanes; lane++) {
        const SkepOperatorCall *call = top->base.calls[lane];
        if (call == NULL)
            continue;
        SkepBatch batch = as_batch(call->arena, top, call->state);
        if (batch.n_rows > 0 && !skep_store_append(top->store, &batch, error))
            return false;
    }
    skep_operator_release(&top->base);
    return true;
}

bool skep_plan_top_n(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                     SkepExprList columns, SkepSortSpec spec, size_t n_wanted, GError **error)
{
    TopN *top = skep_operator_new(planner, sizeof(TopN),
                                  (SkepOperator){ .plan = plan,
                                                  .state_size = sizeof(Candidates),
                                                  .open = open_top_n,
                                                  .process = take_batch });
    top->store = store;
    top->columns = columns;
    top->spec = spec;
    top->n_wanted = n_wanted;

    SkepDemand demand = { .consumer = &top->base };
    const SkepExpr *first = spec.orders.items[0];
    if (skep_type_fits_word(first->type)) {
        /* NULLs that come last still matter until there are N rows with a value. */
        top->threshold = skep_offered_filter_new(planner->arena, true);
        demand.filters = skep_sideways_add(planner->arena, NULL, first, top->threshold);
    }
    if (!skep_plan_computed(planner, NULL, skep_plan_child(plan, 0), columns, demand, error))
        return false;
    skep_add_job(planner, plan, top, hand_over, NULL);
    return true;
}
