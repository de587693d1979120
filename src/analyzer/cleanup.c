/* cleanup.c - the rules that tidy a resolved plan. */
#include "analyzer/rewrite.h"
#include "analyzer/state.h"

typedef struct {
    SkepContext *context;
    SkepExprList items; /* of the PROJECT that goes below */
    bool may_add;
} PullOut;

static const SkepExpr *pull_out(const SkepExpr *part, void *data)
{
    PullOut *below = data;
    if (!skep_expr_has(part, SKEP_HAS_NONDETERMINISTIC) || part->kind == SKEP_EXPR_LAMBDA)
        return part;
    if (part->kind != SKEP_EXPR_CALL || (part->call.facts & SKEP_HAS_NONDETERMINISTIC) == 0)
        return NULL;
    if (!below->may_add && skep_index_find(below->context->arena, NULL, below->items, part) < 0)
        return NULL;
    return skep_item_for(below->context, &below->items, NULL, part);
}

/* Keys are read many times, and must give each row one value. */
static const SkepPlan *pull_out_nondeterministic(SkepRuleCall *call, const SkepPlan *plan,
                                                 GError **error)
{
    SkepArena *arena = call->arena;
    if (!plan->resolved || !(skep_exprs_facts(plan->exprs) & SKEP_HAS_NONDETERMINISTIC))
        return plan;
    const SkepPlan *child = skep_plan_child(plan, 0);
    PullOut below = { call->context, skep_exprs_copy(arena, child->output), true };
    SkepPlan draft = *plan;
    draft.exprs = skep_exprs_copy(arena, plan->exprs);
    for (size_t i = 0; i < draft.exprs.n; i++) {
        below.may_add = plan->kind != SKEP_PLAN_AGGREGATE || i < plan->n_keys;
        draft.exprs.items[i] = skep_replace_parts(arena, draft.exprs.items[i], pull_out, &below);
    }
    if (below.items.n == child->output.n)
        return plan;
    draft.children = skep_plans_of(arena, skep_project_items(arena, below.items, child), NULL);
    return skep_project_items(arena, plan->output, skep_plan_new(arena, &draft));
}

const SkepRule skep_pull_out_nondeterministic = {
    .name = "PullOutNondeterministic",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_AGGREGATE) | SKEP_HAS_PLAN(SKEP_PLAN_SORT) |
          SKEP_HAS_PLAN(SKEP_PLAN_WINDOW) | SKEP_HAS_PLAN(SKEP_PLAN_REPARTITION),
    .needs = SKEP_HAS_NONDETERMINISTIC,
    .walk = SKEP_BOTTOM_UP,
    .apply = pull_out_nondeterministic,
};

static const SkepPlan *fix_nullability(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    return plan->resolved ? skep_update_nullability(call->arena, plan) : plan;
}

/* Resolution reads nullability off each node's input, so only the rewrites that put an EXPAND or a
 * catalog's nodes under finished expressions can leave it stale. */
const SkepRule skep_fix_nullability = {
    .name = "FixNullability",
    .needs = SKEP_HAS_PLAN(SKEP_PLAN_EXPAND) | SKEP_HAS_PLAN(SKEP_PLAN_COMMAND),
    .walk = SKEP_BOTTOM_UP,
    .apply = fix_nullability,
};

static bool names_its_expression(const SkepPlan *plan, size_t index)
{
    return plan->kind == SKEP_PLAN_PROJECT || plan->kind == SKEP_PLAN_WINDOW ||
           plan->kind == SKEP_PLAN_GROUP ||
           (plan->kind == SKEP_PLAN_AGGREGATE && index >= plan->n_keys);
}

static const SkepPlan *cleanup_aliases(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = call->arena;
    if (!plan->resolved || !(skep_exprs_facts(plan->exprs) & SKEP_HAS(SKEP_EXPR_ALIAS)))
        return plan;
    SkepExprList exprs = skep_exprs_copy(arena, plan->exprs);
    for (size_t i = 0; i < exprs.n; i++) {
        const SkepExpr *expr = exprs.items[i];
        const SkepExpr *value = skep_trim_aliases(arena, expr);
        if (expr->kind != SKEP_EXPR_ALIAS || !names_its_expression(plan, i))
            exprs.items[i] = value;
        else if (value != skep_expr_child(expr, 0))
            exprs.items[i] = skep_alias_as(arena, value, expr);
    }
    return skep_plan_with_exprs(arena, plan, exprs);
}

const SkepRule skep_cleanup_aliases = {
    .name = "CleanupAliases",
    .needs = SKEP_HAS(SKEP_EXPR_ALIAS),
    .walk = SKEP_BOTTOM_UP,
    .apply = cleanup_aliases,
};
