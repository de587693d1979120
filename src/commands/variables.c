/* variables.c - a session's variables, EXECUTE IMMEDIATE, and SET TIME ZONE. */
#include "catalog/variables.h"
#include "analyzer/analyzer.h"
#include "commands/report.h"
#include "commands/rules.h"
#include "eval/evaluator.h"
#include "functions/bind.h"
#include "parser/parser.h"

static bool fail_unresolved(GError **error, SkepArena *arena, SkepName name)
{
    return skep_fail(error, SKEP_ERROR_UNRESOLVED_VARIABLE,
                     "The variable %s cannot be found in `system`.`session`.",
                     skep_name_quote(arena, name));
}

static const SkepVariable *get_variable(SkepSessionCatalog *catalog, SkepContext *context,
                                        SkepName name, GError **error)
{
    const SkepVariable *variable = skep_session_catalog_find_variable(catalog, context, name);
    if (variable == NULL)
        fail_unresolved(error, context->arena, name);
    return variable;
}

const SkepExpr *skep_variable_default(SkepSessionCatalog *catalog, SkepContext *context,
                                      SkepName name, GError **error)
{
    const SkepVariable *variable = get_variable(catalog, context, name, error);
    if (variable == NULL)
        return NULL;
    const char *text = variable->default_text == NULL ? "NULL" : variable->default_text;
    return skep_parse_expression(context, text, strlen(text), error);
}

/* A NULL `type` keeps the expression's. */
static const SkepExpr *compute(SkepContext *context, const SkepExpr *expr, const SkepType *type,
                               GError **error)
{
    if (expr != NULL && type != NULL)
        expr = skep_cast_new_in_mode(context, SKEP_MODE_ANSI, expr, type, error);
    return expr == NULL ? NULL : skep_evaluate_constant(context, expr, error);
}

static const SkepExpr *initial_value(SkepCommandCall *call, const SkepCommand *command,
                                     GError **error)
{
    const SkepType *type =
        command->table.columns.n > 0 ? command->table.columns.items[0].type : NULL;
    if (command->value == NULL)
        return skep_literal_null(call->context->arena, type);
    if (skep_expr_has(command->value, SKEP_HAS(SKEP_EXPR_SUBQUERY))) {
        skep_error_set(error, SKEP_ERROR_INVALID_DEFAULT_VALUE__SUBQUERY_EXPRESSION,
                       command->value->span,
                       "A variable's DEFAULT cannot hold a subquery. Use SET VARIABLE.");
        return NULL;
    }
    return compute(call->context,
                   skep_analyze_expression(call->context, call->catalog, command->value, error),
                   type, error);
}

static SkepTemporaryStore *store_of(SkepCommandCall *call, SkepVariableScope *scope)
{
    return scope != NULL ? &scope->variables : &call->catalog->variables;
}

bool skep_run_declare_variable(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    SkepTemporaryStore *store = store_of(call, context->variable_scope);
    SkepNameList names = { 0 };
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < command->targets.n; i++) {
        SkepName target = command->targets.items[i];
        const char *name = skep_qualify_variable(context, target);
        if (name == NULL)
            return fail_unresolved(error, context->arena, target);
        if (!g_hash_table_add(seen, (char *) name))
            return skep_fail(error, SKEP_ERROR_DUPLICATE_VARIABLE_NAME_INSIDE_DECLARE,
                             "The variable `%s` is declared twice.", name);
        if (!command->or_replace &&
            skep_temporary_get_variable(store, context->arena, name) != NULL)
            return skep_fail(error, SKEP_ERROR_VARIABLE_ALREADY_EXISTS,
                             "The variable `%s` already exists. Use DECLARE OR REPLACE.", name);
        skep_names_add(context->arena, &names, name);
    }
    const SkepExpr *value = initial_value(call, command, error);
    for (size_t i = 0; value != NULL && i < names.n; i++)
        skep_temporary_put_variable(store, &(SkepVariable){ names.items[i], value, command->text },
                                    true);
    return value != NULL;
}

bool skep_run_drop_variable(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    const char *name = skep_qualify_variable(call->context, command->name);
    if (name == NULL)
        return fail_unresolved(error, call->context->arena, command->name);
    return skep_temporary_remove(&call->catalog->variables, name) || command->if_exists ||
           skep_fail(error, SKEP_ERROR_VARIABLE_NOT_FOUND, "The variable `%s` cannot be found.",
                     name);
}

static SkepVariable *find_targets(SkepCommandCall *call, SkepTargetList targets, GError **error)
{
    SkepVariable *variables = skep_new_unset(call->context->arena, SkepVariable, targets.n);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < targets.n; i++) {
        const SkepVariable *variable =
            get_variable(call->catalog, call->context, targets.items[i], error);
        if (variable == NULL)
            return NULL;
        if (!g_hash_table_add(seen, (char *) variable->name)) {
            skep_error_set(error, SKEP_ERROR_DUPLICATE_ASSIGNMENTS, SKEP_NO_SPAN,
                           "The variable `%s` is assigned twice.", variable->name);
            return NULL;
        }
        variables[i] = *variable;
    }
    return variables;
}

/* No row gives NULLs. */
static bool assign(SkepCommandCall *call, SkepTargetList targets, const SkepPlan *query,
                   GError **error)
{
    SkepArena *arena = call->context->arena;
    SkepVariable *variables = find_targets(call, targets, error);
    if (variables == NULL)
        return false;
    if (query->output.n != targets.n)
        return skep_fail(error, SKEP_ERROR_ASSIGNMENT_ARITY_MISMATCH,
                         "There are %zu variables, but the query gives %zu columns.", targets.n,
                         query->output.n);
    const SkepType *bigint = skep_type(SKEP_TYPE_BIGINT);
    SkepExprList two_rows = skep_exprs_of(arena, skep_literal_integer(arena, bigint, 2),
                                          skep_literal_integer(arena, bigint, 0), NULL);
    const SkepRows *rows =
        call->collect_query(call, skep_plan_over(arena, SKEP_PLAN_LIMIT, two_rows, query), error);
    if (rows == NULL)
        return false;
    if (skep_rows_count(rows) > 1)
        return skep_fail(error, SKEP_ERROR_ROW_SUBQUERY_TOO_MANY_ROWS,
                         "The query gives more than one row, and variables hold only one.");
    for (size_t i = 0; i < targets.n; i++) {
        const SkepExpr *value = skep_rows_count(rows) == 0
                                    ? skep_literal_null(arena, query->output.items[i]->type)
                                    : skep_literal_new(arena, rows->columns[i].vector, 0);
        variables[i].value = compute(call->context, value, variables[i].value->type, error);
        if (variables[i].value == NULL)
            return false;
    }
    for (size_t i = 0; i < targets.n; i++)
        skep_temporary_put_variable(store_of(call, variables[i].scope), &variables[i], true);
    return true;
}

bool skep_run_set_variable(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    return assign(call, plan->command->targets, skep_plan_child(plan, 0), error);
}

static const SkepExpr *compute_argument(SkepCommandCall *call, const SkepExpr *parsed,
                                        GError **error)
{
    if (!skep_expr_has(parsed, SKEP_HAS(SKEP_EXPR_SUBQUERY)))
        return compute(call->context,
                       skep_analyze_expression(call->context, call->catalog, parsed, error), NULL,
                       error);
    skep_error_set(error, SKEP_ERROR_UNSUPPORTED_EXPR_FOR_PARAMETER, parsed->span,
                   "EXECUTE IMMEDIATE takes no subquery. Put its result into a variable.");
    return NULL;
}

/* A variable goes by its own name. */
static bool compute_arguments(SkepCommandCall *call, SkepExprList parsed, SkepExprList *values,
                              GError **error)
{
    g_autoptr(GHashTable) aliases = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < parsed.n; i++) {
        const SkepExpr *argument = parsed.items[i];
        const SkepExpr *value = compute_argument(call, skep_expr_without_alias(argument), error);
        if (value == NULL)
            return false;
        if (argument->kind == SKEP_EXPR_ALIAS &&
            !g_hash_table_add(aliases, (char *) argument->name))
            return skep_fail_at(error, SKEP_ERROR_EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES,
                                argument->span, "Two arguments are called `%s`.", argument->name);
        if (argument->kind == SKEP_EXPR_ALIAS)
            value = skep_alias_new(call->context, value, argument->name);
        else if (argument->kind == SKEP_EXPR_NAME)
            value =
                skep_alias_new(call->context, value, argument->path.parts[argument->path.n - 1]);
        skep_exprs_add(call->context->arena, values, value);
    }
    return true;
}

static bool change_setting(SkepCommandCall *call, const char *key, const char *value,
                           GError **error)
{
    SkepRows *rows = skep_rows_new_text(call->context->arena, "key", "value", NULL);
    skep_rows_add(rows, key, skep_setting_is_secret(key) ? SKEP_REDACTED : value);
    call->rows = rows;
    return call->set_setting(call, key, value, error);
}

/* Leaves a query, analyzed, or an EXPLAIN in call->query. */
static bool execute_statement(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    bool is_command = plan->kind == SKEP_PLAN_COMMAND;
    if (is_command && plan->command->kind == SKEP_COMMAND_SCRIPT)
        return skep_fail(error, SKEP_ERROR_SQL_SCRIPT_IN_EXECUTE_IMMEDIATE,
                         "EXECUTE IMMEDIATE takes one statement, and not a script.");
    if (!is_command || plan->command->kind != SKEP_COMMAND_EXPLAIN) {
        plan = skep_analyze(call->context, call->catalog, plan, error);
        if (plan == NULL || is_command)
            return plan != NULL && skep_command_run(call, plan, error);
    }
    call->query = plan;
    return true;
}

static bool execute(SkepCommandCall *call, const SkepCommand *command, const SkepString *text,
                    SkepExprList arguments, GError **error)
{
    SkepContext *context = call->context;
    const char *sql = skep_arena_strndup(context->arena, skep_string_bytes(text), text->length);
    g_autoptr(GRegex) form = g_regex_new("^\\s*SET\\s+([\\w.]+)\\s*=\\s*(.*?)[\\s;]*$",
                                         G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) setting = NULL;
    if (command->targets.n == 0 && g_utf8_validate(sql, -1, NULL) &&
        g_regex_match(form, sql, 0, &setting)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(setting);
        return change_setting(call, parts[1], parts[2], error);
    }
    const SkepPlan *plan = skep_parse_with_parameters(context, sql, text->length, arguments, error);
    if (plan == NULL || !skep_check_stack(error) || !skep_context_check(context, error))
        return false;
    if (plan->kind == SKEP_PLAN_COMMAND && command->targets.n > 0)
        return skep_fail(error, SKEP_ERROR_INVALID_STATEMENT_FOR_EXECUTE_INTO,
                         "INTO needs a query, and this statement is none.");
    /* A script's variables reach the text only through USING and INTO. */
    SkepVariableScope *scope = g_steal_pointer(&context->variable_scope);
    bool succeeded = execute_statement(call, plan, error);
    context->variable_scope = scope;
    if (!succeeded || command->targets.n == 0)
        return succeeded;
    return assign(call, command->targets, g_steal_pointer(&call->query), error);
}

bool skep_run_execute_immediate(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    const SkepExpr *text = compute_argument(call, command->value, error);
    SkepExprList arguments = { 0 };
    if (text == NULL)
        return false;
    if (text->type->id != SKEP_TYPE_STRING)
        return skep_fail_at(error, SKEP_ERROR_INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE,
                            command->value->span, "EXECUTE IMMEDIATE needs a STRING, and not %s.",
                            skep_type_sql(call->context->arena, text->type));
    if (skep_vector_is_null(text->value, 0))
        return skep_fail_at(error, SKEP_ERROR_NULL_QUERY_STRING_EXECUTE_IMMEDIATE,
                            command->value->span, "The statement to execute is NULL.");
    if (!compute_arguments(call, command->arguments, &arguments, error))
        return false;
    if (execute(call, command, skep_vector_string(text->value, 0), arguments, error))
        return true;
    skep_error_relocate(error, command->value->span);
    return false;
}

bool skep_run_set_time_zone(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const char *zone = plan->command->text;
    if (zone == NULL)
        zone = skep_setting_time_zone.default_value;
    return call->set_setting(call, skep_setting_time_zone.name, zone, error);
}
