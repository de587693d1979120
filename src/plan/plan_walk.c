/* plan_walk.c - visiting and rewriting plans, and those of their subqueries. */
#include "plan/plan.h"

typedef struct {
    SkepArena *arena;
    SkepWalk walk;
    SkepFacts wanted;
    SkepPlanRewriter rewrite;
    void *data;
} Rewrite;

const SkepPlan *skep_plan_rewrite_exprs(SkepArena *arena, const SkepPlan *plan, SkepWalk walk,
                                        SkepFacts wanted, SkepExprRewriter rewrite, void *data,
                                        GError **error)
{
    SkepExprList exprs = plan->exprs;
    for (size_t i = 0; i < exprs.n; i++) {
        const SkepExpr *expr =
            skep_expr_rewrite(arena, exprs.items[i], walk, wanted, rewrite, data, error);
        if (expr == NULL)
            return NULL;
        if (expr == exprs.items[i])
            continue;
        if (exprs.items == plan->exprs.items)
            exprs = skep_exprs_copy(arena, exprs);
        exprs.items[i] = expr;
    }
    return exprs.items == plan->exprs.items ? plan : skep_plan_with_exprs(arena, plan, exprs);
}

static const SkepExpr *map_subquery(const SkepExpr *expr, void *data, GError **error)
{
    const Rewrite *how = data;
    if (expr->kind != SKEP_EXPR_SUBQUERY)
        return expr;
    SkepExpr draft = *expr;
    draft.subquery.plan = how->rewrite(expr->subquery.plan, how->data, error);
    if (draft.subquery.plan == NULL)
        return NULL;
    return draft.subquery.plan == expr->subquery.plan ? expr : skep_expr_new(how->arena, &draft);
}

static const SkepPlan *map_children(const Rewrite *how, const SkepPlan *plan, GError **error)
{
    SkepPlanList changed = { 0 };
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = how->rewrite(skep_plan_child(plan, i), how->data, error);
        if (child == NULL)
            return NULL;
        if (changed.n == 0 && child == skep_plan_child(plan, i))
            continue;
        while (changed.n < i)
            skep_plans_add(how->arena, &changed, skep_plan_child(plan, changed.n));
        skep_plans_add(how->arena, &changed, child);
    }
    return changed.n == 0 ? plan : skep_plan_with_children(how->arena, plan, changed);
}

const SkepPlan *skep_plan_map_inputs(SkepArena *arena, const SkepPlan *plan,
                                     SkepPlanRewriter rewrite, void *data, GError **error)
{
    if (plan->depth > SKEP_MAX_DEPTH) {
        skep_fail(error, SKEP_ERROR_NESTING_TOO_DEEP,
                  "The query is nested more than %d levels deep.", SKEP_MAX_DEPTH);
        return NULL;
    }
    Rewrite how = { .arena = arena, .rewrite = rewrite, .data = data };
    plan = skep_check_stack(error) ? map_children(&how, plan, error) : NULL;
    if (plan == NULL || !skep_plan_has(plan, SKEP_HAS(SKEP_EXPR_SUBQUERY)))
        return plan;
    return skep_plan_rewrite_exprs(arena, plan, SKEP_BOTTOM_UP, SKEP_HAS(SKEP_EXPR_SUBQUERY),
                                   map_subquery, &how, error);
}

static const SkepPlan *rewrite_tree(const SkepPlan *plan, void *data, GError **error)
{
    const Rewrite *how = data;
    if (how->wanted != 0 && !skep_plan_has(plan, how->wanted))
        return plan;
    if (how->walk == SKEP_BOTTOM_UP) {
        plan = skep_plan_map_inputs(how->arena, plan, rewrite_tree, data, error);
        return plan == NULL ? NULL : how->rewrite(plan, how->data, error);
    }
    const SkepPlan *result = how->rewrite(plan, how->data, error);
    if (result == NULL || (result != plan && how->walk == SKEP_TOP_DOWN_UNTIL))
        return result;
    return skep_plan_map_inputs(how->arena, result, rewrite_tree, data, error);
}

const SkepPlan *skep_plan_rewrite(SkepArena *arena, const SkepPlan *plan, SkepWalk walk,
                                  SkepFacts wanted, SkepPlanRewriter rewrite, void *data,
                                  GError **error)
{
    return rewrite_tree(plan, &(Rewrite){ arena, walk, wanted, rewrite, data }, error);
}

typedef struct {
    SkepFacts wanted;
    SkepPlanVisitor visit;
    void *data;
} Visit;

static bool visit_subquery(const SkepExpr *expr, void *data)
{
    const Visit *how = data;
    if (expr->kind == SKEP_EXPR_SUBQUERY)
        skep_plan_visit(expr->subquery.plan, how->wanted, how->visit, how->data);
    return true;
}

void skep_plan_visit(const SkepPlan *plan, SkepFacts wanted, SkepPlanVisitor visit, void *data)
{
    if ((wanted != 0 && !skep_plan_has(plan, wanted)) || !visit(plan, data))
        return;
    for (size_t i = 0; i < plan->children.n; i++)
        skep_plan_visit(skep_plan_child(plan, i), wanted, visit, data);
    Visit how = { wanted, visit, data };
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_expr_visit(plan->exprs.items[i], SKEP_HAS(SKEP_EXPR_SUBQUERY), visit_subquery, &how);
}
