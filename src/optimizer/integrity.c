/* integrity.c - checks a plan after a rule has changed it. */
#include "optimizer/properties.h"
#include "optimizer/rules.h"
#include "plan/describe.h"

typedef struct {
    SkepArena *arena;
    SkepIdMap *defined;
    const SkepPlan *culprit;
    const char *fault;
} Inspection;

static bool same_types(SkepExprList a, SkepExprList b)
{
    for (size_t i = 0; i < MIN(a.n, b.n); i++) {
        if (!skep_type_same_shape(a.items[i]->type, b.items[i]->type))
            return false;
    }
    return a.n == b.n;
}

static bool define_once(Inspection *inspection, const SkepExpr *named)
{
    bool is_new = skep_id_map_get(inspection->defined, named->id) == NULL;
    skep_id_map_put(inspection->defined, named->id, named);
    return is_new;
}

static const char *find_fault(Inspection *inspection, const SkepPlan *plan)
{
    if (!plan->resolved)
        return "is not resolved";
    SkepArena *arena = inspection->arena;
    const SkepIdMap *input = skep_id_map_of(arena, skep_plan_input(arena, plan));
    for (size_t i = 0; i < plan->exprs.n; i++) {
        const SkepExpr *expr = plan->exprs.items[i];
        if (!skep_expr_reads_only(expr, input))
            return "reads a column that its input lacks";
        bool repeated = skep_exprs_find_id(skep_exprs_slice(plan->exprs, 0, i), expr->id) >= 0;
        if (expr->kind == SKEP_EXPR_ALIAS && !repeated && !define_once(inspection, expr))
            return "defines an id that another node defines";
    }
    for (size_t i = 0; i < plan->columns.n; i++) {
        const SkepExpr *column = plan->columns.items[i];
        bool repeated = skep_exprs_find_id(skep_exprs_slice(plan->columns, 0, i), column->id) >= 0;
        if (!repeated && !define_once(inspection, column))
            return "defines an id that another node defines";
    }
    bool by_position = plan->kind == SKEP_PLAN_UNION || plan->kind == SKEP_PLAN_RECURSION;
    for (size_t i = 0; by_position && i < plan->children.n; i++) {
        if (!same_types(plan->columns, skep_plan_child(plan, i)->output))
            return "has a child with other columns";
    }
    return NULL;
}

static bool inspect(const SkepPlan *plan, void *data)
{
    Inspection *inspection = data;
    const char *fault = find_fault(inspection, plan);
    if (fault != NULL) {
        inspection->fault = fault;
        inspection->culprit = plan;
    }
    return true;
}

bool skep_check_optimized_plan(SkepRuleCall *call, const SkepPlan *before, const SkepPlan *after,
                               GError **error)
{
    Inspection inspection = { .arena = call->arena, .defined = skep_id_map_new(call->arena) };
    skep_plan_visit(after, 0, inspect, &inspection);
    if (inspection.fault != NULL) {
        g_autoptr(GString) text = g_string_new(NULL);
        skep_plan_append_text(text, inspection.culprit, NULL, NULL);
        return skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "This node %s:\n%s", inspection.fault,
                         text->str);
    }
    if (!same_types(before->output, after->output))
        return skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "It gives other columns.");
    return true;
}
