/* generator.c - GENERATE nodes, and LATERAL VIEW. */
#include "analyzer/resolver.h"
#include "analyzer/rewrite.h"

static bool check_generator(SkepArena *arena, const SkepExpr *call, SkepName names, GError **error)
{
    if (!skep_is_generator(call))
        return skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_GENERATOR__NOT_GENERATOR, call->span,
                            "%s is not a generator, such as explode.",
                            skep_quote_expr(arena, call));
    size_t n_columns = call->type->element->n_fields;
    if (names.n > 0 && names.n != n_columns)
        return skep_fail_at(error, SKEP_ERROR_UDTF_ALIAS_NUMBER_MISMATCH, call->span,
                            "%s gives %zu columns, but there are %zu aliases.",
                            skep_quote_expr(arena, call), n_columns, names.n);
    return true;
}

static const SkepPlan *generate_new(SkepContext *context, const SkepExpr *call, SkepName names,
                                    SkepName qualifier, bool outer, const SkepPlan *child)
{
    SkepArena *arena = context->arena;
    const SkepType *row = call->type->element;
    SkepPlan draft = { .kind = SKEP_PLAN_GENERATE,
                       .span = call->span,
                       .children = skep_plans_of(arena, child, NULL),
                       .exprs = skep_exprs_of(arena, call, NULL),
                       .outer = outer || g_str_has_suffix(call->name, "_outer") };
    for (size_t i = 0; i < row->n_fields; i++) {
        const SkepField *field = &row->fields[i];
        const SkepExpr column = {
            .kind = SKEP_EXPR_ATTRIBUTE,
            .id = skep_context_new_id(context),
            .name = names.n > 0 ? names.parts[i] : field->name,
            .path = qualifier,
            .type = field->type,
            .nullable = field->nullable || call->type->contains_null || draft.outer,
        };
        skep_exprs_add(arena, &draft.columns, skep_expr_new(arena, &column));
    }
    return skep_plan_new(arena, &draft);
}

const SkepPlan *skep_generate_new(SkepContext *context, const SkepExpr *call, SkepName names,
                                  const SkepPlan *child, GError **error)
{
    if (!check_generator(context->arena, call, names, error))
        return NULL;
    return generate_new(context, call, names, (SkepName){ 0 }, false, child);
}

const SkepPlan *skep_resolve_lateral_view(SkepAnalyzer *analyzer, const SkepScope *outer,
                                          const SkepPlan *plan, GError **error)
{
    const SkepPlan *child = skep_resolve_plan(analyzer, outer, skep_plan_child(plan, 0), error);
    if (child == NULL)
        return NULL;
    SkepScope scope = skep_scope_new(analyzer, outer, child->output);
    const SkepExpr *call = skep_resolve_expr(&scope, plan->exprs.items[0], error);
    SkepName names = plan->syntax != NULL ? plan->syntax->column_names : (SkepName){ 0 };
    if (call == NULL || !check_generator(analyzer->arena, call, names, error))
        return NULL;
    return generate_new(analyzer->context, call, names, plan->path, plan->outer, child);
}
