/* sort.c - SORT: stores its input, orders the row numbers, and reads the rows in that order. */
#include "exec/sort/sort.h"

#include "exec/sort/ranges.h"

/* For more rows than this, keeping only the best costs more than sorting them all. */
#define MAX_TOP_N (1 << 17)

SkepSortSpec skep_sort_spec_new(SkepArena *arena, SkepExprList orders, SkepExprList *columns)
{
    size_t *places = skep_new_unset(arena, size_t, orders.n);
    *columns = skep_exprs_copy(arena, *columns);
    for (size_t i = 0; i < orders.n; i++) {
        const SkepExpr *key = skep_expr_child(orders.items[i], 0);
        ptrdiff_t known = skep_exprs_find(*columns, key);
        places[i] = known >= 0 ? (size_t) known : columns->n;
        if (known < 0)
            skep_exprs_add(arena, columns, key);
    }
    return (SkepSortSpec){ orders, places };
}

SkepSortKey *skep_sort_spec_keys(SkepArena *arena, SkepSortSpec spec, const SkepVector *columns)
{
    SkepSortKey *keys = skep_new_unset(arena, SkepSortKey, spec.orders.n);
    for (size_t i = 0; i < spec.orders.n; i++)
        keys[i] = (SkepSortKey){ &columns[spec.places[i]], spec.orders.items[i]->order };
    return keys;
}

typedef struct {
    const SkepContext *context;
    SkepStore *store;
    SkepSortSpec spec;
    SkepOrdering *ordering;
} Sorting;

static bool start_sorting(void *owner, size_t *n_units, GError **error)
{
    Sorting *sorting = owner;
    SkepArena *arena = skep_store_get_arena(sorting->store);
    SkepStoredRows *rows = skep_store_get_rows(sorting->store);
    const SkepSortKey *keys = skep_sort_spec_keys(arena, sorting->spec, rows->columns);
    sorting->ordering = skep_ordering_new(sorting->context, arena, keys, sorting->spec.orders.n,
                                          rows->n_rows, error);
    if (sorting->ordering == NULL)
        return false;
    rows->order = skep_ordering_get_rows(sorting->ordering);
    return true;
}

static bool start_phase(void *owner, size_t *n_units, GError **error)
{
    *n_units = skep_ordering_start_phase(((Sorting *) owner)->ordering);
    return true;
}

static bool work_on_phase(void *owner, const SkepLane *lane, GError **error)
{
    return skep_ordering_work(((Sorting *) owner)->ordering, lane->unit, error);
}

void skep_add_sorting(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                      SkepSortSpec spec)
{
    Sorting *sorting = skep_new(planner->arena, Sorting);
    *sorting = (Sorting){ planner->context, store, spec };
    skep_add_job(planner, plan, sorting, start_sorting, NULL);
    for (size_t i = 0; i < SKEP_ORDERING_PHASES; i++)
        skep_add_job(planner, plan, sorting, start_phase, work_on_phase);
}

typedef struct {
    SkepRanges ranges;
    SkepDemand demand;
    const size_t *places;
} Sort;

static void plan_stored(SkepPlanner *planner, const SkepRanges *ranges, SkepStore *store)
{
    const Sort *sort = (const Sort *) ranges;
    skep_add_sorting(planner, ranges->plan, store, ranges->spec);
    skep_add_stored_reading(planner, ranges->plan, skep_store_get_rows(store), sort->places,
                            sort->demand)
        ->sorted = true;
}

static bool plan_tied(SkepPlanner *planner, const SkepRanges *ranges, SkepSpill *spill,
                      SkepSpillBlocks blocks, GError **error)
{
    const Sort *sort = (const Sort *) ranges;
    skep_add_spill_reading(planner, spill, blocks, sort->places, sort->demand)->sorted = true;
    return true;
}

bool skep_add_spill_sorting(SkepPlanner *planner, const SkepPlan *plan, SkepSortSpec spec,
                            SkepSpill *spill, SkepSpillBlocks blocks, SkepDemand demand,
                            GError **error)
{
    Sort *sort = skep_new(planner->arena, Sort);
    *sort = (Sort){ { plan, demand.columns, spec, demand.consumer, plan_stored, plan_tied },
                    demand,
                    skep_first_places(planner->arena, demand.columns.n) };
    return skep_add_spilled_ranges(planner, &sort->ranges, spill, blocks, error);
}

static bool plan_input(SkepPlanner *planner, const Sort *sort, SkepStore *store, GError **error)
{
    const SkepRanges *ranges = &sort->ranges;
    uint64_t row_limit = sort->demand.row_limit;
    if (row_limit == 0 || row_limit > MAX_TOP_N || ranges->spec.orders.n == 0 ||
        !planner->context->fast_paths)
        return skep_store_add_input(planner, store, skep_plan_child(ranges->plan, 0),
                                    sort->demand.filters, error);
    if (!skep_plan_top_n(planner, ranges->plan, store, ranges->columns, ranges->spec, row_limit,
                         error))
        return false;
    skep_store_add_completion(planner, store);
    return true;
}

bool skep_plan_sort(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    SkepExprList columns = demand.columns;
    SkepSortSpec spec = skep_sort_spec_new(planner->arena, plan->exprs, &columns);
    Sort *sort = skep_new(planner->arena, Sort);
    *sort = (Sort){ { plan, columns, spec, demand.consumer, plan_stored, plan_tied },
                    demand,
                    skep_column_places(planner->arena, demand.columns, columns) };
    SkepStore *store = skep_store_new(planner, plan, columns);
    skep_store_allow_spilling(planner, store, NULL);
    if (!plan_input(planner, sort, store, error))
        return false;
    skep_add_ranges(planner, &sort->ranges, store);
    return true;
}
