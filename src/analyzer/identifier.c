/* identifier.c - the names that a statement gives as values, with IDENTIFIER(). */
#include "analyzer/rewrite.h"
#include "analyzer/scope.h"
#include "eval/evaluator.h"
#include "parser/parser.h"
#include "plan/command.h"

static bool evaluate_name(SkepAnalyzer *analyzer, const SkepExpr *written, SkepName *name,
                          GError **error)
{
    SkepArena *arena = analyzer->arena;
    SkepScope scope = skep_scope_new(analyzer, NULL, (SkepExprList){ 0 });
    const SkepExpr *value = written;
    if (!skep_expr_has(written, SKEP_HAS(SKEP_EXPR_SUBQUERY)))
        value = skep_resolve_expr(&scope, written, error);
    if (value == NULL)
        return false;
    if (!skep_expr_is_foldable(value))
        return skep_fail_at(error, SKEP_ERROR_NOT_A_CONSTANT_STRING__NOT_CONSTANT, written->span,
                            "IDENTIFIER needs a constant, and %s is not one.",
                            skep_quote_expr(arena, value));
    if (value->type->id != SKEP_TYPE_STRING)
        return skep_fail_at(error, SKEP_ERROR_NOT_A_CONSTANT_STRING__WRONG_TYPE, written->span,
                            "IDENTIFIER needs a STRING, but %s has the type %s.",
                            skep_quote_expr(arena, value), skep_type_sql(arena, value->type));
    value = skep_evaluate_constant(analyzer->context, value, error);
    if (value == NULL)
        return false;
    if (skep_expr_is_null_literal(value))
        return skep_fail_at(error, SKEP_ERROR_NOT_A_CONSTANT_STRING__NULL, written->span,
                            "The argument of IDENTIFIER is NULL.");
    const char *text = skep_text_of_literal(arena, value);
    if (skep_parse_name(analyzer->context, text, strlen(text), name, error))
        return true;
    skep_error_relocate(error, written->span);
    return false;
}

static const SkepExpr *replace_identifier(const SkepExpr *expr, void *data, GError **error)
{
    SkepAnalyzer *analyzer = data;
    if (expr->kind != SKEP_EXPR_IDENTIFIER)
        return expr;
    SkepExpr draft = *expr;
    if (!evaluate_name(analyzer, skep_expr_child(expr, 0), &draft.path, error))
        return NULL;
    draft.kind = expr->call.is_call ? SKEP_EXPR_UNRESOLVED_CALL : SKEP_EXPR_NAME;
    draft.children = skep_exprs_slice(expr->children, 1, expr->children.n - 1);
    return skep_expr_new(analyzer->arena, &draft);
}

const SkepPlan *skep_name_command(SkepAnalyzer *analyzer, const SkepPlan *plan, GError **error)
{
    if (plan->kind != SKEP_PLAN_COMMAND || plan->exprs.n == 0)
        return plan;
    SkepArena *arena = analyzer->arena;
    SkepCommand *command = skep_arena_copy(arena, plan->command, sizeof *command);
    if (command->n_inserts > 0)
        command->inserts =
            skep_arena_copy(arena, command->inserts, command->n_inserts * sizeof(SkepInsert));
    for (size_t i = 0; i < plan->exprs.n; i++) {
        const SkepExpr *written = plan->exprs.items[i];
        SkepName *name =
            written->id == 0 ? &command->name : &command->inserts[written->id - 1].table;
        if (!evaluate_name(analyzer, skep_expr_child(written, 0), name, error))
            return NULL;
    }
    SkepPlan draft = *plan;
    draft.command = command;
    draft.exprs = (SkepExprList){ 0 };
    return skep_plan_new(arena, &draft);
}

static const SkepPlan *resolve_identifiers(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    plan =
        skep_plan_rewrite_exprs(call->arena, plan, SKEP_BOTTOM_UP, SKEP_HAS(SKEP_EXPR_IDENTIFIER),
                                replace_identifier, call->owner, error);
    if (plan == NULL || plan->kind != SKEP_PLAN_UNRESOLVED_RELATION || plan->exprs.n == 0)
        return plan;
    SkepPlan draft = *plan;
    draft.exprs = (SkepExprList){ 0 };
    if (!evaluate_name(call->owner, plan->exprs.items[0], &draft.path, error))
        return NULL;
    return skep_plan_new(call->arena, &draft);
}

const SkepRule skep_resolve_identifier_clauses = {
    .name = "ResolveIdentifierClause",
    .needs = SKEP_HAS(SKEP_EXPR_IDENTIFIER) | SKEP_HAS_PLAN(SKEP_PLAN_UNRESOLVED_RELATION),
    .walk = SKEP_BOTTOM_UP,
    .apply = resolve_identifiers,
};
