/* merge_projections.c - removes the PROJECTs that compute nothing, and merges the others.
 *
 * A column that is only another's new name is replaced by that other everywhere above, so that
 * views and subqueries no longer stand between joins. Where columns count by position, and at the
 * root, a PROJECT puts them back in order. PruneColumns then drops what is not needed. */
#include "optimizer/properties.h"
#include "optimizer/rules.h"

typedef struct {
    SkepOptimizer *optimizer;
    SkepArena *arena;
    SkepIdMap *originals; /* from the id of each new name */
} Merging;

static const SkepExpr *to_original(void *state, const SkepExpr *expr)
{
    const Merging *merging = state;
    const SkepExpr *original =
        expr->kind == SKEP_EXPR_ATTRIBUTE ? skep_id_map_get(merging->originals, expr->id) : NULL;
    if (original == NULL)
        return expr;
    if (original->nullable || !expr->nullable)
        return original;
    SkepExpr padded = *original;
    padded.nullable = true;
    return skep_expr_new(merging->arena, &padded);
}

static SkepExprList with_originals(Merging *merging, SkepExprList exprs)
{
    return skep_map_exprs(merging->optimizer, exprs, SKEP_BOTTOM_UP, SKEP_HAS(SKEP_EXPR_ATTRIBUTE),
                          to_original, merging);
}

/* Each column once, under its original name. */
static SkepExprList without_renames(Merging *merging, SkepExprList named)
{
    SkepIdMap *columns = skep_id_map_new(merging->arena);
    for (size_t i = 0; i < named.n; i++) {
        const SkepExpr *column = named.items[i];
        const SkepExpr *source = skep_expr_without_alias(column);
        if (source != column && source->kind == SKEP_EXPR_ATTRIBUTE) {
            skep_id_map_put(merging->originals, column->id, source);
            column = source;
        }
        skep_id_map_put(columns, column->id, column);
    }
    return skep_id_map_values(columns);
}

static const SkepPlan *project_over(SkepArena *arena, SkepExprList named, const SkepPlan *child)
{
    if (child->kind != SKEP_PLAN_PROJECT || !skep_all_deterministic(child->exprs))
        return skep_project_new(arena, named, child);
    const SkepIdMap *definitions = skep_map_of_definitions(arena, child->exprs);
    SkepExprList merged = { 0 };
    for (size_t i = 0; i < named.n; i++) {
        const SkepExpr *column = named.items[i];
        const SkepExpr *source = skep_expr_without_alias(column);
        const SkepExpr *value = source->kind == SKEP_EXPR_ATTRIBUTE
                                    ? skep_expr_substitute(arena, source, definitions)
                                    : skep_substitute_within_reason(arena, source, definitions);
        /* In a lambda, a column would be computed again for each element. */
        if (value == NULL || (value != source && skep_expr_has(source, SKEP_HAS(SKEP_EXPR_LAMBDA))))
            return skep_project_new(arena, named, child);
        skep_exprs_add(arena, &merged,
                       value == source ? column : skep_alias_as(arena, value, column));
    }
    return skep_project_new(arena, merged, skep_plan_child(child, 0));
}

static const SkepPlan *merge(void *state, const SkepPlan *plan);

static const SkepPlan *merge_in_order(void *state, const SkepPlan *plan)
{
    Merging *merging = state;
    const SkepPlan *merged = merge(merging, plan);
    return project_over(merging->arena, with_originals(merging, plan->output), merged);
}

/* The statement's result also keeps its names. */
static const SkepPlan *merge_result(Merging *merging, const SkepPlan *plan)
{
    SkepArena *arena = merging->arena;
    if (plan->kind != SKEP_PLAN_WITH) {
        const SkepPlan *merged = merge(merging, plan);
        return project_over(arena, skep_substitute_named(arena, plan->output, merging->originals),
                            merged);
    }
    SkepPlanList children = { 0 };
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = skep_plan_child(plan, i);
        skep_plans_add(arena, &children,
                       i + 1 < plan->children.n ? merge(merging, child)
                                                : merge_result(merging, child));
    }
    return skep_plan_with_children(arena, plan, children);
}

static const SkepPlan *merge_project(Merging *merging, SkepExprList named, const SkepPlan *child)
{
    named = without_renames(merging, named);
    if (!(skep_exprs_facts(named) & SKEP_HAS(SKEP_EXPR_ALIAS)))
        return child;
    return project_over(merging->arena, named, child);
}

static const SkepPlan *merge(void *state, const SkepPlan *plan)
{
    Merging *merging = state;
    SkepArena *arena = merging->arena;
    if (plan->kind == SKEP_PLAN_UNION || plan->kind == SKEP_PLAN_RECURSION ||
        plan->kind == SKEP_PLAN_CTE)
        return skep_map_children(merging->optimizer, plan, merge_in_order, merging);
    if (plan->children.n == 0 || !skep_may_descend(merging->optimizer))
        return plan;

    const SkepPlan *first = merge(merging, skep_plan_child(plan, 0));
    const SkepPlan *second = plan->children.n > 1 ? merge(merging, skep_plan_child(plan, 1)) : NULL;
    SkepExprList exprs = with_originals(merging, plan->exprs);
    if (plan->kind == SKEP_PLAN_PROJECT)
        return merge_project(merging, exprs, first);
    if (plan->kind != SKEP_PLAN_GROUP)
        return skep_plan_with_inputs(arena, plan, exprs, first, second);

    SkepPlan draft = *plan;
    draft.exprs = without_renames(merging, skep_exprs_slice(exprs, 0, plan->n_keys));
    draft.n_keys = draft.exprs.n;
    skep_exprs_add_all(arena, &draft.exprs,
                       skep_exprs_slice(exprs, plan->n_keys, exprs.n - plan->n_keys));
    draft.children = skep_plans_of(arena, first, NULL);
    return skep_plan_new(arena, &draft);
}

static const SkepPlan *merge_projections(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    Merging merging = { call->owner, call->arena, skep_id_map_new(call->arena) };
    return skep_rule_result(call->owner, merge_result(&merging, plan), error);
}

const SkepRule skep_merge_projections = {
    .name = "MergeProjections",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_PROJECT),
    .whole_plan = true,
    .optional = true,
    .apply = merge_projections,
};
