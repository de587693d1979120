/* callee.c - finds the function that a call names; LookupFunctions. */
#include "analyzer/callee.h"

#include "analyzer/definition.h"

bool skep_find_callee(SkepAnalyzer *analyzer, SkepName name, SkepSpan span, SkepCallee *callee,
                      GError **error)
{
    *callee = (SkepCallee){ 0 };
    if (name.n > 3)
        return skep_fail_at(error, SKEP_ERROR_IDENTIFIER_TOO_MANY_NAME_PARTS, span,
                            "The function's name %s has more than three parts.",
                            skep_name_quote(analyzer->arena, name));
    const SkepFunction *builtin = name.n == 1 ? skep_function_find(name.parts[0]) : NULL;
    bool temporary_too = skep_sees_temporary_objects(analyzer);
    if (builtin != NULL && (builtin->flags & SKEP_INTERNAL) == 0) {
        SkepNameList temporary = { 0 };
        if (temporary_too && !skep_session_catalog_list_functions(
                                 analyzer->catalog, analyzer->context, NULL, &temporary, error))
            return false;
        callee->builtin = builtin;
        for (size_t i = 0; i < temporary.n; i++) {
            if (skep_identifier_equal(temporary.items[i], name.parts[0]))
                callee->builtin = NULL;
        }
        if (callee->builtin != NULL)
            return true;
    }
    if (!skep_session_catalog_find_function(analyzer->catalog, analyzer->context, name,
                                            temporary_too, &callee->written, error)) {
        skep_error_locate(error, span);
        return false;
    }
    return callee->written == NULL || callee->written->database != NULL ||
           skep_check_temporary_use(analyzer, "function", callee->written->name, span, error);
}

bool skep_require_callee(SkepAnalyzer *analyzer, const SkepExpr *call, SkepCallee *callee,
                         GError **error)
{
    SkepName name = call->path;
    *callee = (SkepCallee){ call->call.operator_form ? skep_function_find(name.parts[0]) : NULL };
    if (callee->builtin == NULL && !skep_find_callee(analyzer, name, call->span, callee, error))
        return false;
    if (callee->builtin != NULL || callee->written != NULL)
        return true;

    const char *const *known = skep_function_names();
    return skep_fail_at(error, SKEP_ERROR_UNRESOLVED_ROUTINE, call->span,
                        "Cannot resolve routine %s: it is not built in, temporary, or in the "
                        "database.%s",
                        skep_name_quote(analyzer->arena, name),
                        skep_suggest_names(analyzer->arena, name.parts[name.n - 1], known,
                                           g_strv_length((char **) known)));
}

static const SkepExpr *look_up_call(const SkepExpr *expr, void *analyzer, GError **error)
{
    SkepCallee callee;
    if (expr->kind != SKEP_EXPR_UNRESOLVED_CALL || expr->call.operator_form)
        return expr;
    return skep_require_callee(analyzer, expr, &callee, error) ? expr : NULL;
}

/* Refuses an unknown function before any table's files are listed. */
static const SkepPlan *lookup_functions(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    return skep_plan_rewrite_exprs(call->arena, plan, SKEP_TOP_DOWN,
                                   SKEP_HAS(SKEP_EXPR_UNRESOLVED_CALL), look_up_call, call->owner,
                                   error);
}

const SkepRule skep_lookup_functions = {
    .name = "LookupFunctions",
    .needs = SKEP_HAS(SKEP_EXPR_UNRESOLVED_CALL),
    .walk = SKEP_TOP_DOWN,
    .apply = lookup_functions,
};
