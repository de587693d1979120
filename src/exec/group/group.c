/* group.c - GROUP, first half: each lane aggregates its rows into a table of its own. */
#include "exec/group/group.h"

#include "vector/selection.h"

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
    bool fast_paths = grouping->base.execution->context->fast_paths;
    *lane = (SkepGroupLane){ 0 };
    lane->table = skep_group_table_new(lasting, &grouping->layout, grouping->states_size,
                                       fast_paths && !grouping->has_distinct);
    lane->finder = skep_group_finder_new(lane->table, fast_paths);
    lane->aggregators = skep_grouping_new_aggregators(grouping, lasting);
    lane->seen = skep_new_array(lasting, SkepGroupTable *, grouping->n_aggregates);
    for (size_t i = 0; i < grouping->n_aggregates; i++) {
        const SkepKeyLayout *layout = grouping->aggregates[i].seen_layout;
        if (layout != NULL)
            lane->seen[i] = skep_group_table_new(lasting, layout, sizeof(uint64_t), false);
    }
}

static void open_grouping(SkepOperator *self, SkepOperatorCall *call)
{
    skep_group_lane_init(call->state, (SkepGrouping *) self, call->lasting);
}

bool skep_group_lane_ensure_group(SkepGroupLane *lane, SkepArena *arena, GError **error)
{
    return lane->only_group != NULL ||
           skep_group_table_find(lane->table, arena, NULL, 1, &lane->only_group, error);
}

static bool passes_filter(const SkepExpr *aggregate, const SkepBatch *inputs, size_t row)
{
    const SkepVector *condition = &inputs->columns[inputs->n_columns - 1];
    return !aggregate->call.filtered ||
           (!skep_vector_is_null(condition, row) && skep_vector_integer(condition, row) != 0);
}

/* Drops the rows whose arguments their group has seen before. */
static bool drop_repeats(SkepGroupTable *seen, const SkepExpr *aggregate, SkepArena *arena,
                         SkepBatch *inputs, SkepStates *states, GError **error)
{
    size_t n_args = aggregate->call.n_args;
    SkepVector *keys = skep_new_unset(arena, SkepVector, 1 + n_args);
    keys[0] = (SkepVector){ skep_type(SKEP_TYPE_BIGINT), (void *) states->groups,
                            .physical = SKEP_PHYSICAL_INT64 };
    memcpy(keys + 1, inputs->columns, n_args * sizeof *keys);
    char **marks = skep_new_unset(arena, char *, inputs->n_rows);
    if (!skep_group_table_find(seen, arena, keys, inputs->n_rows, marks, error))
        return false;

    uint32_t *rows = skep_selection_new(arena, inputs->n_rows);
    size_t n_rows = 0;
    for (uint32_t row = 0; row < inputs->n_rows; row++) {
        char *counted = marks[row] + 8 * seen->layout->n_words;
        if (!*counted && passes_filter(aggregate, inputs, row)) {
            *counted = true;
            rows[n_rows++] = row;
        }
    }
    skep_gather(marks, states->groups, sizeof *marks, rows, n_rows);
    states->groups = marks;
    *inputs = skep_batch_select(arena, inputs, rows, n_rows);
    return true;
}

static bool update_aggregate(const SkepGrouping *grouping, SkepGroupLane *lane, SkepArena *arena,
                             size_t index, const SkepBatch *in, char **groups, GError **error)
{
    const SkepGroupAggregate *aggregate = &grouping->aggregates[index];
    SkepAggregator *aggregator = &lane->aggregators[index];
    SkepBatch inputs = skep_batch_pick(arena, in, aggregate->inputs, aggregate->expr->children.n);
    SkepStates states = { groups, aggregate->offset };
    if (lane->seen[index] != NULL &&
        !drop_repeats(lane->seen[index], aggregate->expr, arena, &inputs, &states, error))
        return false;
    if (inputs.n_rows == 0)
        return true;
    if (lane->only_group != NULL)
        return skep_aggregator_update_one(aggregator, arena, inputs.columns, inputs.n_rows,
                                          lane->only_group + aggregate->offset, error);
    return skep_aggregator_update(aggregator, arena, inputs.columns, inputs.n_rows, states, error);
}

bool skep_group_lane_add(SkepGroupLane *lane, const SkepGrouping *grouping, SkepArena *arena,
                         const SkepBatch *in, GError **error)
{
    char **groups = skep_new_unset(arena, char *, in->n_rows);
    if (grouping->layout.n_fields > 0) {
        if (!skep_group_finder_find(lane->finder, arena, in->columns, in->n_rows, groups, error))
            return false;
    } else {
        if (!skep_group_lane_ensure_group(lane, arena, error))
            return false;
        for (size_t row = 0; grouping->has_distinct && row < in->n_rows; row++)
            groups[row] = lane->only_group;
    }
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
    size_t *places = skep_new_unset(planner->arena, size_t, n_keys);
    for (size_t i = 0; i < n_keys; i++)
        places[i] = i;
    grouping->spill = skep_spill_new(planner, inputs,
                                     skep_split_by_hash(planner->arena, places, n_keys,
                                                        64 - SKEP_GROUP_PARTITION_BITS,
                                                        SKEP_GROUP_PARTITION_BITS));
}

/* A child of an aggregate, as it is to be computed for every row. */
static const SkepExpr *input_of(SkepArena *arena, const SkepExpr *aggregate, size_t index)
{
    const SkepExpr *input = skep_expr_child(aggregate, index);
    size_t last = aggregate->children.n - 1;
    if (input->kind == SKEP_EXPR_SORT_ORDER)
        input = skep_expr_child(input, 0);
    if (!aggregate->call.filtered || index == last || !skep_expr_has(input, SKEP_HAS_FALLIBLE))
        return input;
    return skep_expr_of(arena, SKEP_EXPR_CASE,
                        skep_exprs_of(arena, skep_expr_child(aggregate, last), input, NULL));
}

static const SkepKeyLayout *new_seen_layout(SkepArena *arena, const SkepExpr *aggregate)
{
    const SkepExpr *address = skep_literal_null(arena, skep_type(SKEP_TYPE_BIGINT));
    SkepExprList keys =
        skep_exprs_concat(arena, (SkepExprList){ &address, 1 },
                          skep_exprs_slice(aggregate->children, 0, aggregate->call.n_args));
    SkepKeyLayout layout = skep_key_layout_new(arena, keys);
    return skep_arena_copy(arena, &layout, sizeof layout);
}

static void add_aggregate(SkepArena *arena, SkepGrouping *grouping, const SkepExpr *expr,
                          SkepExprList *inputs)
{
    const SkepAggregate *function = expr->call.implementation->aggregate;
    size_t *places = skep_new_unset(arena, size_t, expr->children.n);
    for (size_t i = 0; i < expr->children.n; i++) {
        const SkepExpr *input = input_of(arena, expr, i);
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
    if (expr->call.distinct && !function->ignores_duplicates) {
        aggregate->seen_layout = new_seen_layout(arena, expr);
        grouping->has_distinct = true;
    }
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
    /* The optimizer makes most DISTINCT aggregates into two GROUPs, which do run in parallel. */
    grouping->base.serial = grouping->has_distinct;
    if (keys.n > 0 && !grouping->has_distinct)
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
