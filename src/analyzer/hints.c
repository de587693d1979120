/* hints.c - acts on the hints that Skep knows, and drops the rest. */
#include "analyzer/rewrite.h"
#include "analyzer/scope.h"

static bool is_one_of(const SkepPlan *hint, const char *const *names)
{
    while (*names != NULL && g_ascii_strcasecmp(*names, hint->path.parts[0]) != 0)
        names++;
    return *names != NULL;
}

static bool names_table(SkepContext *context, const SkepExpr *argument, SkepName table)
{
    SkepName name = argument->path;
    const char *text;
    if (argument->kind == SKEP_EXPR_LITERAL && argument->type->id == SKEP_TYPE_STRING) {
        text = skep_text_of_literal(context->arena, argument);
        name = (SkepName){ &text, 1 };
    } else if (argument->kind != SKEP_EXPR_NAME) {
        return false;
    }
    return skep_is_qualified_by(context, &(SkepExpr){ .path = table }, name);
}

/* Whether a side of a join is a table that the hint lists. */
static bool is_listed(SkepContext *context, const SkepPlan *hint, const SkepPlan *side)
{
    while (side->kind == SKEP_PLAN_SAMPLE || side->kind == SKEP_PLAN_GENERATE)
        side = skep_plan_child(side, 0);
    if (side->kind != SKEP_PLAN_ALIAS && side->kind != SKEP_PLAN_UNRESOLVED_RELATION)
        return false;
    for (size_t i = 0; i < hint->exprs.n; i++) {
        if (names_table(context, hint->exprs.items[i], side->path))
            return true;
    }
    return false;
}

/* A hint does not reach into a named subquery. */
static const SkepPlan *mark_joins(SkepContext *context, const SkepPlan *hint, const SkepPlan *plan)
{
    if (plan->kind == SKEP_PLAN_ALIAS || !skep_plan_has(plan, SKEP_HAS_PLAN(SKEP_PLAN_JOIN)))
        return plan;
    SkepPlan draft = *plan;
    draft.children = (SkepPlanList){ 0 };
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = skep_plan_child(plan, i);
        if (plan->kind == SKEP_PLAN_JOIN && is_listed(context, hint, child))
            draft.join.hinted = i == 0 ? SKEP_SIDE_LEFT : SKEP_SIDE_RIGHT;
        skep_plans_add(context->arena, &draft.children, mark_joins(context, hint, child));
    }
    return skep_plan_new(context->arena, &draft);
}

static const SkepPlan *resolve_broadcast_hint(SkepRuleCall *call, const SkepPlan *hint,
                                              GError **error)
{
    static const char *const names[] = { "BROADCAST", "BROADCASTJOIN", "MAPJOIN", "SHUFFLE_HASH",
                                         NULL };
    return is_one_of(hint, names) ? mark_joins(call->context, hint, skep_plan_child(hint, 0))
                                  : hint;
}

const SkepRule skep_resolve_broadcast_hints = {
    .name = "ResolveBroadcastHints",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_HINT),
    .walk = SKEP_BOTTOM_UP,
    .apply = resolve_broadcast_hint,
};

static const SkepPlan *resolve_coalesce_hint(SkepRuleCall *call, const SkepPlan *hint,
                                             GError **error)
{
    static const char *const names[] = { "COALESCE", "REPARTITION", "REPARTITION_BY_RANGE",
                                         "REBALANCE", NULL };
    if (!is_one_of(hint, names))
        return hint;
    SkepPlan draft = { .kind = SKEP_PLAN_REPARTITION,
                       .span = hint->span,
                       .children = hint->children };
    for (size_t i = 0; i < hint->exprs.n; i++) {
        const SkepExpr *argument = hint->exprs.items[i];
        bool is_count = i == 0 && argument->kind == SKEP_EXPR_LITERAL &&
                        skep_type_is_integral(argument->type) &&
                        skep_vector_integer(argument->value, 0) > 0;
        if (is_count) {
            draft.n_partitions = (size_t) skep_vector_integer(argument->value, 0);
        } else if (argument->kind == SKEP_EXPR_NAME) {
            skep_exprs_add(call->arena, &draft.exprs, argument);
        } else {
            skep_fail_at(error, SKEP_ERROR_INVALID_PARAMETER_VALUE, argument->span,
                         "Hint %s takes a positive number of partitions and column names.",
                         hint->path.parts[0]);
            return NULL;
        }
    }
    return skep_plan_new(call->arena, &draft);
}

const SkepRule skep_resolve_coalesce_hints = {
    .name = "ResolveCoalesceHints",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_HINT),
    .walk = SKEP_BOTTOM_UP,
    .apply = resolve_coalesce_hint,
};

static const SkepPlan *remove_hint(SkepRuleCall *call, const SkepPlan *hint, GError **error)
{
    return skep_plan_child(hint, 0);
}

const SkepRule skep_remove_all_hints = {
    .name = "RemoveAllHints",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_HINT),
    .walk = SKEP_BOTTOM_UP,
    .apply = remove_hint,
};
