/* group.c - GROUP, first half: each lane aggregates its rows into a table of its own. */
#include "exec/group/group.h"

SkepAggregator *skep_grouping_new_aggregators(const SkepGrouping *grouping, SkepArena *lasting)
{
    SkepAggregator *aggregators = skep_new_array(lasting, SkepAggregator, grouping->n_aggregates);
    for (size_t i = 0; i < grouping->n_aggregates; i++)
        aggregators[i] = skep_aggregator(grouping->base.execution->context,
                                         grouping->aggregates[i].expr, lasting);
    return aggregators;
}

void skep_group_lane_init(SkepGroupLane *lane, const SkepGrouping *grouping, SkepArena *lasting)
{
    const SkepContext *context = grouping->base.execution->context;
    *lane = (SkepGroupLane){ 0 };
    lane->table = skep_group_table_new(context, lasting, &grouping->layout, grouping->states_size,
                                       context->fast_paths);
    lane->finder = skep_group_finder_new(lane->table, context->fast_paths);
    lane->aggregators = skep_grouping_new_aggregators(grouping, lasting);
}

static void open_grouping(SkepOperator *self, SkepOperatorCall *call)
{
    const SkepGrouping *grouping = (SkepGrouping *) self;
    call->lasting->may_page = grouping->spill == NULL; /* one group, which may hold its values */
    skep_group_lane_init(call->state, grouping, call->lasting);
}

bool skep_group_lane_ensure_group(SkepGroupLane *lane, SkepArena *arena, GError **error)
{
    return lane->only_group != NULL ||
           skep_group_table_find(lane->table, arena, NULL, 1, &lane->only_group, error);
}

static bool update_aggregate(const SkepGrouping *grouping, SkepGroupLane *lane, SkepArena *arena,
                             size_t index, const SkepBatch *in, char **groups, GError **error)
{
    const SkepGroupAggregate *aggregate = &grouping->aggregates[index];
    SkepAggregator *aggregator = &lane->aggregators[index];
    SkepBatch inputs = skep_batch_pick(arena, in, aggregate->inputs, aggregate->expr->children.n);
    if (lane->only_group != NULL)
        return skep_aggregator_update_one(aggregator, arena, inputs.columns, inputs.n_rows,
                                          lane->only_group + aggregate->offset, error);
    return skep_aggregator_update(aggregator, arena, inputs.columns, inputs.n_rows,
                                  (SkepStates){ groups, aggregate->offset }, error);
}

bool skep_group_lane_add(SkepGroupLane *lane, const SkepGrouping *grouping, SkepArena *arena,
                         const SkepBatch *in, GError **error)
{
    char **groups = skep_new_unset(arena, char *, in->n_rows);
    bool found =
        grouping->layout.n_fields == 0
            ? skep_group_lane_ensure_group(lane, arena, error)
            : skep_group_finder_find(lane->finder, arena, in->columns, in->n_rows, groups, error);
    if (!found)
        return false;
    for (size_t i = 0; i < grouping->n_aggregates; i++) {
        if (!update_aggregate(grouping, lane, arena, i, in, groups, error))
            return false;
    }
    return true;
}

static void weigh(SkepGrouping *grouping, SkepGroupLane *lane)
{
    /* A directory that grows is there twice for a moment. */
    size_t lane_size = skep_arena_used(lane->table->arena) +
                       3 * skep_buffer_capacity(lane->table->directory.entries);
    grouping->size += lane_size - lane->size;
    size_t size = grouping->size;
    lane->size = lane_size;
    /* They stay in memory while the spilled input is merged, and while what comes after runs. */
    if (size + size / 2 > skep_spill_threshold(grouping->base.execution, size))
        grouping->spilling = true;
}

static bool aggregate_batch(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                            SkepBatch *out, GError **error)
{
    SkepGrouping *grouping = (SkepGrouping *) self;
    SkepGroupLane *lane = call->state;
    if (grouping->spilling) {
        skep_group_finder_end(lane->finder);
        return skep_spill_add(grouping->spill, call->lane->index, in, error);
    }
    if (!skep_group_lane_add(lane, grouping, call->arena, in, error))
        return false;
    if (grouping->spill != NULL)
        weigh(grouping, lane);
    return true;
}

static void allow_spilling(SkepPlanner *planner, SkepGrouping *grouping, SkepExprList inputs)
{
    size_t n_keys = grouping->layout.n_fields;
    const size_t *places = skep_first_places(planner->arena, n_keys);
    grouping->spill = skep_spill_new(planner, inputs,
                                     skep_split_by_hash(planner->arena, places, n_keys,
                                                        64 - SKEP_GROUP_PARTITION_BITS,
                                                        SKEP_GROUP_PARTITION_BITS));
}

static void add_aggregate(SkepArena *arena, SkepGrouping *grouping, const SkepExpr *expr,
                          SkepExprList *inputs)
{
    const SkepAggregate *function = expr->call.implementation->aggregate;
    size_t *places = skep_new_unset(arena, size_t, expr->children.n);
    for (size_t i = 0; i < expr->children.n; i++) {
        const SkepExpr *input = skep_aggregate_input(arena, expr, i);
        ptrdiff_t known = skep_exprs_find(*inputs, input);
        places[i] = known >= 0 ? (size_t) known : inputs->n;
        if (known < 0)
            skep_exprs_add(arena, inputs, input);
    }
    SkepGroupAggregate *aggregate = &grouping->aggregates[grouping->n_aggregates++];
    *aggregate =
        (SkepGroupAggregate){ expr, 8 * grouping->layout.n_words + grouping->states_size, places };
    grouping->states_size += skep_round_up(function->state_size, 8);
    grouping->base.needs_order |= function->order_matters;
}

/* Only the aggregates that are demanded are computed. Returns where the demanded columns stand. */
static size_t *add_aggregates(SkepArena *arena, SkepGrouping *grouping, const SkepPlan *plan,
                              SkepExprList demanded, SkepExprList *inputs, GError **error)
{
    SkepExprList computed = skep_exprs_copy(arena, skep_exprs_slice(plan->exprs, 0, plan->n_keys));
    grouping->aggregates = skep_new_array(arena, SkepGroupAggregate, plan->exprs.n);
    for (size_t i = plan->n_keys; i < plan->exprs.n; i++) {
        const SkepExpr *named = plan->exprs.items[i];
        const SkepExpr *expr = skep_expr_without_alias(named);
        if (skep_exprs_find_id(demanded, named->id) < 0)
            continue;
        if (expr->kind != SKEP_EXPR_AGGREGATE || expr->call.implementation->aggregate == NULL) {
            skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "%s is no plain aggregate.", named->name);
            return NULL;
        }
        add_aggregate(arena, grouping, expr, inputs);
        skep_exprs_add(arena, &computed, named);
    }
    return skep_column_places(arena, demanded, computed);
}

bool skep_plan_group(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    SkepArena *arena = planner->arena;
    SkepGrouping *grouping = skep_operator_new(planner, sizeof(SkepGrouping),
                                               (SkepOperator){ .plan = plan,
                                                               .state_size = sizeof(SkepGroupLane),
                                                               .open = open_grouping,
                                                               .process = aggregate_batch });
    SkepExprList keys = skep_exprs_slice(plan->exprs, 0, plan->n_keys);
    SkepExprList inputs = { 0 };
    for (size_t i = 0; i < keys.n; i++)
        skep_exprs_add(arena, &inputs, skep_expr_without_alias(keys.items[i]));
    grouping->layout = skep_key_layout_new(arena, keys);
    const size_t *places = add_aggregates(arena, grouping, plan, demand.columns, &inputs, error);
    if (places == NULL)
        return false;
    if (keys.n > 0)
        allow_spilling(planner, grouping, inputs);

    SkepDemand of_child = {
        .consumer = &grouping->base,
        .filters = skep_sideways_through(arena, demand.filters, keys, keys),
    };
    if (!skep_plan_computed(planner, NULL, skep_plan_child(plan, 0), inputs, of_child, error))
        return false;
    skep_add_pipeline(planner, skep_group_source_new(planner, grouping, places, demand));
    skep_add_release(planner, grouping, (GDestroyNotify) skep_operator_release);
    if (grouping->spill != NULL)
        skep_add_release(planner, grouping->spill, skep_spill_release);
    return true;
}
