/* push_groups.c - aggregates one side of a join before the join, where that is estimated to pay.
 *
 * This is eager aggregation (Yan and Larson, 1995). The side is grouped by all of its columns that
 * the join and the keys above read, and the GROUP above combines those parts. A fact table is thus
 * grouped by a narrow key, and only its groups meet the wide columns of a dimension.
 *
 * It runs after build sides are chosen, and leaves them, so sideways filters still reach the scans
 * through the new GROUP's keys. */
#include "optimizer/estimate.h"
#include "optimizer/partial_aggregates.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"

#define MIN_ROWS 256
#define WORTHWHILE 0.75 /* of the cost without it; estimates are rough */

/* Costs of a row, in about nanoseconds. */
#define BRANCH_COST 1.5
#define NEW_GROUP_COST 12.0

typedef struct {
    SkepOptimizer *optimizer;
    SkepArena *arena;
    const SkepIdMap *columns; /* of the side */
    bool is_padded;
    SkepExprList parts;
    size_t n_branches; /* of CASEs that now run for groups, and not for rows */
} Split;

/* Below the join it also sees rows that the join drops, so it must not be able to fail. A sum
 * cannot if its type has ten digits to spare. */
static bool can_move(const Split *split, const SkepExpr *aggregate)
{
    if (!skep_all_move_freely(aggregate->children) ||
        !skep_expr_reads_only(aggregate, split->columns))
        return false;
    if (split->is_padded && !skep_is_null_without(skep_expr_child(aggregate, 0), split->columns))
        return false;
    if (!skep_expr_is_call(aggregate, "sum"))
        return true;
    const SkepType *type = skep_expr_child(aggregate, 0)->type;
    return skep_type_is_numeric(type) && type->id != SKEP_TYPE_BIGINT &&
           aggregate->type->precision < SKEP_MAX_PRECISION;
}

/* sum(CASE WHEN c THEN x END) => sum(CASE WHEN c THEN part END), where the part is sum(x). */
static const SkepExpr *split_branches(Split *split, const SkepExpr *aggregate)
{
    SkepArena *arena = split->arena;
    const SkepExpr *choice = skep_expr_child(aggregate, 0);
    if (aggregate->children.n > 1 || choice->kind != SKEP_EXPR_CASE)
        return NULL;
    SkepExprList children = skep_exprs_copy(arena, choice->children);
    for (size_t i = 0; i < children.n; i++) {
        if (i % 2 == 0 && i + 1 < children.n)
            continue;
        const SkepExpr *value = children.items[i];
        const SkepExpr *of_value =
            skep_expr_with_children(arena, aggregate, skep_exprs_of(arena, value, NULL));
        if (!can_move(split, of_value))
            return NULL;
        children.items[i] = skep_expr_is_null_literal(value)
                                ? skep_literal_null(arena, aggregate->type)
                                : skep_add_part(split->optimizer, of_value, &split->parts);
    }
    split->n_branches += children.n / 2;
    return skep_combine_parts(split->optimizer, aggregate,
                              skep_expr_of(arena, SKEP_EXPR_CASE, children));
}

/* What the aggregate is above the join; NULL if it cannot be split. */
static const SkepExpr *split_aggregate(Split *split, const SkepExpr *aggregate)
{
    if (skep_ignores_duplicates(aggregate) && !skep_reads_any(aggregate, split->columns) &&
        !skep_order_matters(aggregate))
        return aggregate;
    if (!skep_can_split(aggregate))
        return NULL;
    if (can_move(split, aggregate))
        return skep_split_aggregate(split->optimizer, aggregate, &split->parts);
    return split_branches(split, aggregate);
}

/* The side's columns that `exprs` read; none if one of them cannot be a key. */
static SkepExprList keys_for(SkepArena *arena, const SkepPlan *side, SkepExprList exprs)
{
    SkepIdMap *read = skep_id_map_new(arena);
    for (size_t i = 0; i < exprs.n; i++)
        skep_expr_collect_attributes(exprs.items[i], read);
    SkepExprList keys = { 0 };
    for (size_t i = 0; i < side->output.n; i++) {
        const SkepExpr *column = side->output.items[i];
        if (skep_id_map_get(read, column->id) == NULL)
            continue;
        if (!skep_equal_means_same(column->type) || !skep_type_is_orderable(column->type))
            return (SkepExprList){ 0 };
        skep_exprs_add(arena, &keys, column);
    }
    return keys;
}

/* A table that outgrows the processor's caches is slower. */
static double table_cost(double n_rows)
{
    return n_rows < 4e3 ? 1 : n_rows < 6e4 ? 2 : n_rows < 5e5 ? 4 : 8;
}

static double lookup_cost(SkepExprList keys, double n_groups)
{
    double cost = table_cost(n_groups);
    for (size_t i = 0; i < keys.n; i++)
        cost += keys.items[i]->type->physical == SKEP_PHYSICAL_STRING && n_groups > 4e3 ? 3 : 0.5;
    return cost;
}

static bool pays(const Split *split, SkepExprList upper_keys, const SkepPlan *join, size_t side,
                 SkepExprList keys)
{
    double n_rows = skep_rows_of(skep_plan_child(join, side));
    double n_joined = skep_rows_of(join);
    double n_groups = skep_guess_groups(split->optimizer, keys, n_rows);
    double reduction = n_groups / n_rows;
    if (reduction > 0.5)
        return false;
    bool is_built = (join->join.build == SKEP_SIDE_LEFT) == (side == 0);
    /* A probe side is cut down by the join's filter before it is grouped. */
    double n_grouped = is_built ? n_rows : MIN(n_rows, n_joined);
    double n_results = skep_guess_groups(split->optimizer, upper_keys, n_joined);
    double n_others = skep_rows_of(skep_plan_child(join, 1 - side));
    double above = table_cost(n_others) + lookup_cost(upper_keys, n_results) +
                   BRANCH_COST * (double) split->n_branches;
    double below = lookup_cost(keys, n_grouped * reduction) + NEW_GROUP_COST * reduction;
    return n_joined >= MIN_ROWS &&
           n_grouped * below + n_joined * reduction * above < WORTHWHILE * n_joined * above;
}

static const SkepPlan *push_group(SkepOptimizer *optimizer, const SkepPlan *group);

/* The join with that side grouped, and in `results` the GROUP's columns over it. Or NULL. */
static const SkepPlan *group_side(SkepOptimizer *optimizer, const SkepPlan *group, size_t side,
                                  SkepExprList *results)
{
    SkepArena *arena = optimizer->arena;
    const SkepPlan *join = skep_plan_child(group, 0);
    const SkepPlan *input = skep_plan_child(join, side);
    Split split = { .optimizer = optimizer,
                    .arena = arena,
                    .columns = skep_id_map_of(arena, input->output),
                    .is_padded = side == 1 && join->join.type == SKEP_JOIN_LEFT };
    *results = skep_exprs_copy(arena, skep_group_keys(group));
    for (size_t i = group->n_keys; i < group->exprs.n; i++) {
        const SkepExpr *named = group->exprs.items[i];
        const SkepExpr *result = split_aggregate(&split, skep_expr_without_alias(named));
        if (result == NULL)
            return NULL;
        skep_exprs_add(arena, results, skep_alias_as(arena, result, named));
    }
    SkepExprList keys = keys_for(arena, input, skep_exprs_concat(arena, join->exprs, *results));
    if (keys.n == 0 || !pays(&split, skep_group_keys(group), join, side, keys))
        return NULL;

    const SkepPlan *lower =
        skep_with_estimate(optimizer, skep_group_new(arena, keys, split.parts, input));
    double n_joined = skep_rows_of(join) * skep_rows_of(lower) / skep_rows_of(input);
    join = skep_plan_with_child(arena, join, side, push_group(optimizer, lower));
    return skep_with_rows(optimizer, join, n_joined);
}

/* The join under a GROUP, with one of its sides grouped; or NULL. */
static const SkepPlan *group_either_side(SkepOptimizer *optimizer, const SkepPlan *group,
                                         SkepExprList *results)
{
    const SkepPlan *join = skep_plan_child(group, 0);
    if (join->kind != SKEP_PLAN_JOIN || !skep_join_follows_left(join) ||
        !skep_all_deterministic(group->exprs) || !skep_all_deterministic(join->exprs) ||
        !skep_may_descend(optimizer))
        return NULL;
    const SkepPlan *grouped = group_side(optimizer, group, 0, results);
    if (grouped == NULL &&
        (join->join.type == SKEP_JOIN_INNER || join->join.type == SKEP_JOIN_LEFT))
        grouped = group_side(optimizer, group, 1, results);
    return grouped;
}

/* A GROUP computes its keys and arguments itself. */
static const SkepPlan *without_project(SkepArena *arena, const SkepPlan *group)
{
    const SkepPlan *project = skep_plan_child(group, 0);
    if (project->kind != SKEP_PLAN_PROJECT || !skep_all_deterministic(project->exprs))
        return group;
    if (skep_exprs_facts(group->exprs) & SKEP_HAS(SKEP_EXPR_TRY))
        return group;
    SkepExprList exprs =
        skep_substitute_named(arena, group->exprs, skep_map_of_definitions(arena, project->exprs));
    return skep_plan_with_inputs(arena, group, exprs, skep_plan_child(project, 0), NULL);
}

static const SkepPlan *push_group(SkepOptimizer *optimizer, const SkepPlan *group)
{
    SkepExprList results = { 0 };
    const SkepPlan *join =
        group_either_side(optimizer, without_project(optimizer->arena, group), &results);
    if (join == NULL)
        return group;
    const SkepPlan *plan =
        skep_aggregate_new(optimizer, skep_exprs_slice(results, 0, group->n_keys), results, join);
    return skep_with_rows(optimizer, plan, skep_rows_of(group));
}

/* Such a join asks only which values its right side has, as a GROUP without aggregates does. */
static const SkepPlan *push_into_existence_test(SkepOptimizer *optimizer, const SkepPlan *join)
{
    SkepArena *arena = optimizer->arena;
    SkepJoinType type = join->join.type;
    const SkepPlan *right = skep_plan_child(join, 1);
    if ((type != SKEP_JOIN_SEMI && type != SKEP_JOIN_ANTI && type != SKEP_JOIN_MARK) ||
        !skep_all_deterministic(join->exprs) || right->kind != SKEP_PLAN_JOIN)
        return join;
    SkepExprList keys = keys_for(arena, right, join->exprs);
    SkepExprList results = { 0 };
    const SkepPlan *group = skep_group_new(arena, keys, (SkepExprList){ 0 }, right);
    right = keys.n == 0 ? NULL : group_either_side(optimizer, group, &results);
    return right == NULL ? join : skep_plan_with_child(arena, join, 1, right);
}

static const SkepPlan *push_groups(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    plan = plan->kind == SKEP_PLAN_GROUP ? push_group(call->owner, plan)
                                         : push_into_existence_test(call->owner, plan);
    return skep_rule_result(call->owner, plan, error);
}

const SkepRule skep_push_groups = {
    .name = "PushGroups",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_GROUP) | SKEP_HAS_PLAN(SKEP_PLAN_JOIN),
    .needs = SKEP_HAS_PLAN(SKEP_PLAN_JOIN),
    .walk = SKEP_BOTTOM_UP,
    .optional = true,
    .apply = push_groups,
};
