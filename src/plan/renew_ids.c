/* renew_ids.c - copies a plan under new ids, so that it can stand beside the original. */
#include "plan/plan.h"

typedef struct {
    SkepContext *context;
    GHashTable *new_ids; /* of all that the plan defines */
} Renewal;

static void define(Renewal *renewal, uint32_t id)
{
    g_hash_table_insert(renewal->new_ids, GUINT_TO_POINTER(id),
                        GUINT_TO_POINTER(skep_context_new_id(renewal->context)));
}

static uint32_t renewed(const Renewal *renewal, uint32_t id)
{
    uint32_t new_id = GPOINTER_TO_UINT(g_hash_table_lookup(renewal->new_ids, GUINT_TO_POINTER(id)));
    return new_id != 0 ? new_id : id;
}

static bool define_alias(const SkepExpr *expr, void *renewal)
{
    if (expr->kind == SKEP_EXPR_ALIAS)
        define(renewal, expr->id);
    return true;
}

static bool define_node(const SkepPlan *plan, void *renewal)
{
    SkepExprList columns = plan->kind == SKEP_PLAN_SCAN ? plan->scan.attributes : plan->columns;
    for (size_t i = 0; i < columns.n; i++)
        define(renewal, columns.items[i]->id);
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_expr_visit(plan->exprs.items[i], SKEP_HAS(SKEP_EXPR_ALIAS), define_alias, renewal);
    if (plan->kind == SKEP_PLAN_CTE || plan->kind == SKEP_PLAN_RECURSION)
        define(renewal, plan->cte.id);
    return true;
}

static const SkepExpr *renew_expr(const SkepExpr *expr, void *data, GError **error)
{
    const Renewal *renewal = data;
    if (expr->kind != SKEP_EXPR_ATTRIBUTE && expr->kind != SKEP_EXPR_OUTER &&
        expr->kind != SKEP_EXPR_ALIAS)
        return expr;
    SkepExpr draft = *expr;
    draft.id = renewed(renewal, expr->id);
    return draft.id == expr->id ? expr : skep_expr_new(renewal->context->arena, &draft);
}

static SkepExprList renew_attributes(Renewal *renewal, SkepExprList attributes)
{
    SkepExprList result = { 0 };
    for (size_t i = 0; i < attributes.n; i++)
        skep_exprs_add(renewal->context->arena, &result,
                       renew_expr(attributes.items[i], renewal, NULL));
    return result;
}

static const SkepPlan *renew_node(const SkepPlan *plan, void *data, GError **error)
{
    Renewal *renewal = data;
    SkepArena *arena = renewal->context->arena;
    if (!skep_context_check(renewal->context, error))
        return NULL;
    plan = skep_plan_rewrite_exprs(arena, plan, SKEP_BOTTOM_UP, 0, renew_expr, renewal, error);
    if (plan == NULL ||
        (plan->columns.n == 0 && plan->kind != SKEP_PLAN_SCAN && plan->kind < SKEP_PLAN_CTE))
        return plan;
    SkepPlan draft = *plan;
    draft.columns = renew_attributes(renewal, plan->columns);
    if (plan->kind == SKEP_PLAN_SCAN)
        draft.scan.attributes = renew_attributes(renewal, plan->scan.attributes);
    else if (plan->kind >= SKEP_PLAN_CTE)
        draft.cte.id = renewed(renewal, plan->cte.id);
    return skep_plan_new(arena, &draft);
}

const SkepPlan *skep_plan_renew_ids(SkepContext *context, const SkepPlan *plan, GError **error)
{
    g_autoptr(GHashTable) new_ids = g_hash_table_new(NULL, NULL);
    Renewal renewal = { context, new_ids };
    skep_plan_visit(plan, 0, define_node, &renewal);
    return skep_plan_rewrite(context->arena, plan, SKEP_BOTTOM_UP, 0, renew_node, &renewal, error);
}
