/* set_operation.c - resolves UNION, INTERSECT and EXCEPT, and widens their columns. */
#include "analyzer/resolver.h"

static const char *operator_name(const SkepPlan *plan)
{
    if (plan->kind == SKEP_PLAN_UNION)
        return "UNION";
    return plan->kind == SKEP_PLAN_INTERSECT ? "INTERSECT" : "EXCEPT";
}

static const SkepType *column_type(SkepPlanList inputs, size_t input, size_t column)
{
    return inputs.items[input]->output.items[column]->type;
}

static const SkepType *widen_column(SkepContext *context, const SkepPlan *plan, SkepPlanList inputs,
                                    size_t column, GError **error)
{
    SkepArena *arena = context->arena;
    const SkepType *wider = column_type(inputs, 0, column);
    for (size_t i = 1; i < inputs.n; i++) {
        const SkepType *type = column_type(inputs, i, column);
        const SkepType *both = skep_wider_type(arena, wider, type, context->ansi);
        if (both == NULL && skep_type_same_shape(wider, type))
            both = wider;
        if (both == NULL) {
            skep_fail(error, SKEP_ERROR_INCOMPATIBLE_COLUMN_TYPE,
                      "%s needs compatible column types, but column %zu has the type %s in input "
                      "%zu and %s before it.",
                      operator_name(plan), column + 1, skep_type_sql(arena, type), i + 1,
                      skep_type_sql(arena, wider));
            return NULL;
        }
        wider = both;
    }
    return wider;
}

static SkepExprList union_columns(SkepContext *context, SkepPlanList inputs,
                                  const SkepType *const *types)
{
    SkepExprList columns = { 0 };
    for (size_t column = 0; column < inputs.items[0]->output.n; column++) {
        SkepExpr draft = *inputs.items[0]->output.items[column];
        draft.id = skep_context_new_id(context);
        draft.type = types[column];
        for (size_t i = 1; i < inputs.n; i++) {
            const SkepExpr *other = inputs.items[i]->output.items[column];
            draft.nullable |= other->nullable;
            if (other->origin == NULL ||
                (draft.origin != NULL && !skep_type_equal(other->origin->type, draft.origin->type)))
                draft.origin = NULL;
        }
        skep_exprs_add(context->arena, &columns, skep_expr_new(context->arena, &draft));
    }
    return columns;
}

static bool resolve_inputs(SkepAnalyzer *analyzer, const SkepScope *outer, const SkepPlan *plan,
                           SkepPlanList *inputs, GError **error)
{
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *input =
            skep_resolve_subplan(analyzer, outer, skep_plan_child(plan, i), error);
        if (input == NULL)
            return false;
        skep_plans_add(analyzer->arena, inputs, input);
        if (input->output.n != inputs->items[0]->output.n)
            return skep_fail(error, SKEP_ERROR_NUM_COLUMNS_MISMATCH,
                             "%s needs inputs with the same number of columns, but the first has "
                             "%zu and input %zu has %zu.",
                             operator_name(plan), inputs->items[0]->output.n, i + 1,
                             input->output.n);
    }
    return inputs->n > 0;
}

const SkepPlan *skep_resolve_set_operation(SkepAnalyzer *analyzer, const SkepScope *outer,
                                           const SkepPlan *plan, GError **error)
{
    SkepContext *context = analyzer->context;
    SkepPlanList inputs = { 0 };
    if (!resolve_inputs(analyzer, outer, plan, &inputs, error))
        return NULL;

    size_t n_columns = inputs.items[0]->output.n;
    const SkepType **types = skep_new_array(analyzer->arena, const SkepType *, n_columns);
    for (size_t column = 0; column < n_columns; column++) {
        types[column] = widen_column(context, plan, inputs, column, error);
        if (types[column] == NULL)
            return NULL;
    }
    for (size_t i = 0; i < inputs.n; i++) {
        inputs.items[i] = skep_cast_columns(context, inputs.items[i], types, error);
        if (inputs.items[i] == NULL)
            return NULL;
    }
    SkepPlan draft = *plan;
    draft.children = inputs;
    if (plan->kind == SKEP_PLAN_UNION)
        draft.columns = union_columns(context, inputs, types);
    return skep_plan_new(analyzer->arena, &draft);
}
