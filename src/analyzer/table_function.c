/* table_function.c - functions in FROM: range, fixed lists, generators, and those written in SQL.
 */
#include "analyzer/callee.h"
#include "analyzer/resolver.h"
#include "analyzer/rewrite.h"
#include "eval/evaluator.h"
#include "parser/parser.h"
#include "vector/builder.h"

static bool range_argument(SkepContext *context, const SkepExpr *arg, int64_t *value,
                           GError **error)
{
    SkepArena *arena = context->arena;
    const SkepType *bigint = skep_type(SKEP_TYPE_BIGINT);
    if (arg->kind == SKEP_EXPR_NAMED_ARGUMENT)
        return skep_fail_at(error, SKEP_ERROR_NAMED_PARAMETERS_NOT_SUPPORTED, arg->span,
                            "Function range takes no named arguments.");
    if (!skep_expr_is_foldable(arg))
        return skep_fail_at(error, SKEP_ERROR_NON_FOLDABLE_ARGUMENT, arg->span,
                            "Function range needs constants, and %s is not one.",
                            skep_quote_expr(arena, arg));
    const SkepExpr *number = skep_literal_null(arena, bigint);
    if (skep_can_cast_implicitly(arg->type, bigint, context->ansi))
        number = skep_cast_new(context, arg, bigint, error);
    if (number != NULL)
        number = skep_evaluate_constant(context, number, error);
    if (number == NULL)
        return false;
    if (skep_expr_is_null_literal(number))
        return skep_fail_at(error, SKEP_ERROR_UNEXPECTED_INPUT_TYPE, arg->span,
                            "Function range needs BIGINT values, but it has %s, of the type %s.",
                            skep_quote_expr(arena, arg), skep_type_sql(arena, arg->type));
    *value = skep_vector_integer(number->value, 0);
    return true;
}

/* range([start,] end [, step [, partitions]]); the last has no effect on rows. */
static const SkepPlan *call_range(SkepContext *context, SkepExprList args, GError **error)
{
    int64_t values[] = { 0, 0, 1, 0 };
    if (args.n < 1 || args.n > G_N_ELEMENTS(values)) {
        skep_fail(error, SKEP_ERROR_WRONG_NUM_ARGS__WITHOUT_SUGGESTION,
                  "Function range takes 1 to 4 arguments, but it has %zu.", args.n);
        return NULL;
    }
    for (size_t i = 0; i < args.n; i++) {
        if (!range_argument(context, args.items[i], &values[args.n == 1 ? 1 : i], error))
            return NULL;
    }
    if (values[2] == 0) {
        skep_fail(error, SKEP_ERROR_FAILED_FUNCTION_CALL, "The step of range cannot be 0.");
        return NULL;
    }
    const SkepExpr *id = skep_attribute_new(context, "id", skep_type(SKEP_TYPE_BIGINT), false);
    return skep_plan_new(context->arena,
                         &(SkepPlan){ .kind = SKEP_PLAN_RANGE,
                                      .columns = skep_exprs_of(context->arena, id, NULL),
                                      .range = { values[0], values[1], values[2] } });
}

static const SkepRows *list_keywords(SkepArena *arena)
{
    const SkepField fields[] = { { "keyword", skep_type(SKEP_TYPE_STRING) },
                                 { "reserved", skep_type(SKEP_TYPE_BOOLEAN) } };
    SkepRows *rows = skep_rows_new(arena, skep_type_struct(arena, fields, G_N_ELEMENTS(fields)));
    const char *word;
    bool reserved;
    while ((word = skep_keyword_at(skep_rows_count(rows), &reserved)) != NULL) {
        skep_builder_append_text(&rows->columns[0], word);
        skep_builder_append_integer(&rows->columns[1], false); /* as by Spark's default settings */
    }
    return rows;
}

/* For the functions that take nothing and give a fixed list. */
static const SkepPlan *call_list(SkepContext *context, const SkepPlan *call, const SkepRows *rows,
                                 GError **error)
{
    if (call->exprs.n == 0)
        return skep_values_of_rows(context, rows);
    skep_fail(error, SKEP_ERROR_WRONG_NUM_ARGS__WITHOUT_SUGGESTION,
              "Function %s takes no arguments.", call->path.parts[0]);
    return NULL;
}

static const SkepPlan *call_generator(const SkepScope *scope, const SkepPlan *plan,
                                      SkepExprList args, GError **error)
{
    const SkepExpr draft = { .kind = SKEP_EXPR_UNRESOLVED_CALL,
                             .span = plan->span,
                             .path = plan->path,
                             .children = args,
                             .call = { .mode = skep_context_mode(scope->context) } };
    const SkepExpr *call =
        skep_resolve_call(scope, skep_expr_new(scope->arena, &draft), false, error);
    if (call == NULL)
        return NULL;
    return skep_generate_new(scope->context, call, (SkepName){ 0 }, skep_one_row_new(scope->arena),
                             error);
}

static bool is_called(const SkepPlan *plan, const char *name)
{
    return plan->path.n == 1 && g_ascii_strcasecmp(plan->path.parts[0], name) == 0;
}

const SkepPlan *skep_resolve_table_function(SkepAnalyzer *analyzer, const SkepScope *outer,
                                            const SkepPlan *plan, GError **error)
{
    SkepScope scope = skep_scope_new(analyzer, outer, (SkepExprList){ 0 });
    SkepCallee callee = { 0 };
    bool is_built_in = is_called(plan, "range") || is_called(plan, "read_files") ||
                       is_called(plan, "sql_keywords") || is_called(plan, "collations");
    if (!is_built_in && !skep_find_callee(analyzer, plan->path, plan->span, &callee, error))
        return NULL;
    if (callee.builtin != NULL && (callee.builtin->flags & SKEP_GENERATOR))
        return call_generator(&scope, plan, plan->exprs, error);

    SkepExprList args = { 0 };
    if (!skep_resolve_exprs(&scope, plan->exprs, &args, error))
        return NULL;
    if (is_called(plan, "range"))
        return call_range(analyzer->context, args, error);
    if (is_called(plan, "read_files"))
        return skep_call_read_files(analyzer, plan, args, error);
    if (is_called(plan, "sql_keywords"))
        return call_list(analyzer->context, plan, list_keywords(analyzer->arena), error);
    if (is_called(plan, "collations"))
        return call_list(analyzer->context, plan, skep_list_collations(analyzer->arena), error);
    if (callee.written != NULL)
        return skep_call_sql_table_function(analyzer, callee.written, args, plan->span, error);
    skep_fail(error, SKEP_ERROR_UNRESOLVABLE_TABLE_VALUED_FUNCTION,
              "There is no table-valued function %s.",
              skep_name_quote(analyzer->arena, plan->path));
    return NULL;
}
