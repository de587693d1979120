/* sql_function.c - calls of functions that are written in SQL: their arguments and their bodies.
 *
 * A scalar call stays a CALL, so that it can be named and grouped by like any other, until
 * ResolveSQLFunctions puts its body in its place. A table function's body is put there at once. */
#include "analyzer/sql_function.h"

#include "analyzer/definition.h"
#include "analyzer/resolver.h"
#include "types/lengths.h"

static const char *qualified_name(SkepArena *arena, const SkepSqlFunction *function)
{
    if (function->database == NULL)
        return function->name;
    return skep_arena_printf(arena, SKEP_CATALOG_NAME ".%s.%s", function->database, function->name);
}

static SkepExprList parameters_new(SkepContext *context, const SkepSqlFunction *function)
{
    SkepExprList parameters = { 0 };
    for (size_t i = 0; function->parameters != NULL && i < function->parameters->n_fields; i++) {
        const SkepField *field = &function->parameters->fields[i];
        const SkepExpr draft = { .kind = SKEP_EXPR_ATTRIBUTE,
                                 .id = skep_context_new_id(context),
                                 .name = field->name,
                                 .path = { &function->name, 1 },
                                 .type = skep_type_without_lengths(context->arena, field->type),
                                 .nullable = true };
        skep_exprs_add(context->arena, &parameters, skep_expr_new(context->arena, &draft));
    }
    return parameters;
}

static const SkepPlan *analyze_text(SkepAnalyzer *analyzer, const SkepSqlFunction *function,
                                    SkepStoredText stored, bool being_created,
                                    SkepExprList parameters, GError **error)
{
    const SkepDefinition definition = { .is_function = true,
                                        .database = function->database,
                                        .name = function->name,
                                        .temporary = function->database == NULL,
                                        .being_created = being_created };
    analyzer->reads_tables |= function->reads_data && !being_created;
    stored.database = function->body_database;
    stored.settings = function->settings;
    stored.object = skep_function_object(function);
    return skep_analyze_stored_text(analyzer, definition, &stored, parameters, error);
}

static const SkepPlan *analyze_body(SkepAnalyzer *analyzer, const SkepSqlFunction *function,
                                    SkepSpan span, bool being_created, SkepExprList parameters,
                                    GError **error)
{
    const SkepStoredText stored = { .text = function->body,
                                    .is_expression = !function->body_is_query,
                                    .is_value = !function->returns_table,
                                    .span = span };
    return analyze_text(analyzer, function, stored, being_created, parameters, error);
}

static const SkepExpr *default_value(SkepAnalyzer *analyzer, const SkepSqlFunction *function,
                                     size_t parameter, SkepSpan span, GError **error)
{
    const SkepStoredText stored = {
        .text = function->defaults[parameter], .is_expression = true, .is_value = true, .span = span
    };
    const SkepPlan *plan =
        analyze_text(analyzer, function, stored, false, (SkepExprList){ 0 }, error);
    return plan == NULL ? NULL : skep_value_of_text(plan, error);
}

/* Puts each argument in its parameter's place. */
static bool place_arguments(SkepContext *context, const char *name, SkepExprList parameters,
                            SkepExprList args, const SkepExpr **placed, GError **error)
{
    if (args.n > parameters.n)
        return skep_fail(error, SKEP_ERROR_WRONG_NUM_ARGS__WITHOUT_SUGGESTION,
                         "Function %s takes %zu arguments, but it has %zu.", name, parameters.n,
                         args.n);
    for (size_t i = 0; i < args.n; i++) {
        const SkepExpr *arg = args.items[i];
        size_t place = i;
        if (arg->kind == SKEP_EXPR_NAMED_ARGUMENT) {
            for (place = 0; place < parameters.n; place++) {
                if (skep_names_match(context, parameters.items[place]->name, arg->name))
                    break;
            }
            if (place == parameters.n)
                return skep_fail_at(error, SKEP_ERROR_UNRECOGNIZED_PARAMETER_NAME, arg->span,
                                    "Function %s has no parameter %s.", name, arg->name);
            arg = skep_expr_child(arg, 0);
        } else if (i > 0 && args.items[i - 1]->kind == SKEP_EXPR_NAMED_ARGUMENT) {
            return skep_fail_at(error, SKEP_ERROR_UNEXPECTED_POSITIONAL_ARGUMENT, arg->span,
                                "A positional argument of %s follows a named one.", name);
        }
        if (placed[place] != NULL)
            return skep_fail_at(error, SKEP_ERROR_DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT, arg->span,
                                "Parameter %s of function %s is given twice.",
                                parameters.items[place]->name, name);
        placed[place] = arg;
    }
    return true;
}

/* A value of its type for each parameter, in their order. */
static bool match_arguments(SkepAnalyzer *analyzer, const SkepSqlFunction *function,
                            SkepExprList parameters, SkepSpan span, SkepExprList *args,
                            GError **error)
{
    SkepArena *arena = analyzer->arena;
    const char *name = qualified_name(arena, function);
    const SkepExpr **placed = skep_new_array(arena, const SkepExpr *, parameters.n);
    if (!place_arguments(analyzer->context, name, parameters, *args, placed, error))
        return false;
    bool by_name = (skep_exprs_facts(*args) & SKEP_HAS(SKEP_EXPR_NAMED_ARGUMENT)) != 0;
    *args = (SkepExprList){ 0 };
    for (size_t i = 0; i < parameters.n; i++) {
        const SkepExpr *arg = placed[i];
        if (arg == NULL && (function->defaults == NULL || function->defaults[i] == NULL))
            return skep_fail(error,
                             by_name ? SKEP_ERROR_REQUIRED_PARAMETER_NOT_FOUND
                                     : SKEP_ERROR_WRONG_NUM_ARGS__WITHOUT_SUGGESTION,
                             "Function %s needs a value for its parameter %s.", name,
                             skep_identifier_quote(arena, parameters.items[i]->name));
        if (arg == NULL)
            arg = default_value(analyzer, function, i, span, error);
        arg = skep_cast_new(analyzer->context, arg, parameters.items[i]->type, error);
        if (arg == NULL)
            return false;
        skep_exprs_add(arena, args, skep_trim_aliases(arena, arg));
    }
    return true;
}

static const SkepExpr *scalar_body(SkepAnalyzer *analyzer, const SkepSqlFunction *function,
                                   SkepSpan span, bool being_created, SkepExprList parameters,
                                   GError **error)
{
    const SkepPlan *plan = analyze_body(analyzer, function, span, being_created, parameters, error);
    const SkepExpr *body = plan == NULL ? NULL : skep_value_of_text(plan, error);
    if (body == NULL || function->result == NULL)
        return body;
    return skep_cast_new(analyzer->context, body,
                         skep_type_without_lengths(analyzer->arena, function->result), error);
}

static const SkepPlan *table_body(SkepAnalyzer *analyzer, const SkepSqlFunction *function,
                                  SkepSpan span, bool being_created, SkepExprList parameters,
                                  GError **error)
{
    SkepArena *arena = analyzer->arena;
    const SkepPlan *plan = analyze_body(analyzer, function, span, being_created, parameters, error);
    const SkepType *result = function->result;
    if (plan == NULL || result == NULL)
        return plan;
    if (result->n_fields != plan->output.n) {
        skep_fail(error, SKEP_ERROR_USER_DEFINED_FUNCTIONS__RETURN_COLUMN_COUNT_MISMATCH,
                  "Function %s declares %zu columns, but its query gives %zu.",
                  qualified_name(arena, function), result->n_fields, plan->output.n);
        return NULL;
    }
    SkepExprList items = { 0 };
    for (size_t i = 0; i < result->n_fields; i++) {
        const SkepExpr *value =
            skep_cast_new(analyzer->context, plan->output.items[i],
                          skep_type_without_lengths(arena, result->fields[i].type), error);
        if (value == NULL)
            return NULL;
        skep_exprs_add(arena, &items,
                       skep_alias_new(analyzer->context, value, result->fields[i].name));
    }
    return skep_project_items(arena, items, plan);
}

/* Calls are equal only if they share a descriptor. */
static const SkepFunction *descriptor_for(SkepAnalyzer *analyzer, const char *name)
{
    if (analyzer->sql_functions == NULL)
        analyzer->sql_functions =
            skep_arena_own(analyzer->arena, g_hash_table_new(g_str_hash, g_str_equal),
                           (GDestroyNotify) g_hash_table_unref);
    SkepFunction *descriptor = g_hash_table_lookup(analyzer->sql_functions, name);
    if (descriptor == NULL) {
        descriptor = skep_new(analyzer->arena, SkepFunction);
        descriptor->name = skep_identifier_quote(analyzer->arena, name); /* unlike any built-in's */
        g_hash_table_insert(analyzer->sql_functions, (char *) name, descriptor);
    }
    return descriptor;
}

static bool check_scalar_call(SkepArena *arena, const SkepSqlFunction *function,
                              const SkepCallInfo *call, GError **error)
{
    if (function->returns_table)
        return skep_fail(error, SKEP_ERROR_NOT_A_SCALAR_FUNCTION,
                         "Function %s gives a table, and belongs in FROM.",
                         qualified_name(arena, function));
    if (call->distinct || call->filtered || call->ignore_nulls || call->n_order > 0)
        return skep_fail(error, SKEP_ERROR_INVALID_SQL_SYNTAX__FUNCTION_WITH_UNSUPPORTED_SYNTAX,
                         "Function %s takes no DISTINCT, FILTER, WITHIN GROUP or IGNORE NULLS.",
                         qualified_name(arena, function));
    return true;
}

const SkepExpr *skep_call_sql_function(SkepAnalyzer *analyzer, const SkepSqlFunction *function,
                                       const SkepExpr *call, GError **error)
{
    SkepArena *arena = analyzer->arena;
    SkepSqlBody *body = skep_new(arena, SkepSqlBody);
    body->parameters = parameters_new(analyzer->context, function);
    SkepExprList args = call->children;
    if (!check_scalar_call(arena, function, &call->call, error) ||
        !match_arguments(analyzer, function, body->parameters, call->span, &args, error))
        return NULL;
    body->value = scalar_body(analyzer, function, call->span, false, body->parameters, error);
    if (body->value == NULL)
        return NULL;

    SkepImplementation *implementation = skep_new(arena, SkepImplementation);
    implementation->prepared = body;
    const char *name = qualified_name(arena, function);
    const SkepFacts inherited = SKEP_HAS_NONDETERMINISTIC | SKEP_HAS_FALLIBLE;
    return skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_CALL,
                                             .span = call->span,
                                             .children = args,
                                             .type = body->value->type,
                                             .nullable = true,
                                             .name = name,
                                             .call = { .function = descriptor_for(analyzer, name),
                                                       .implementation = implementation,
                                                       .facts = SKEP_HAS_SQL_FUNCTION |
                                                                (body->value->facts & inherited),
                                                       .n_args = args.n } });
}

/* The body reads its arguments from a row of their own, so that each is computed once. */
static const SkepPlan *join_to_arguments(SkepArena *arena, SkepExprList parameters,
                                         SkepExprList args, const SkepPlan *body)
{
    SkepExprList items = { 0 };
    for (size_t i = 0; i < args.n; i++)
        skep_exprs_add(arena, &items, skep_alias_as(arena, args.items[i], parameters.items[i]));
    const SkepPlan *row = skep_plan_over(arena, SKEP_PLAN_PROJECT, items, skep_one_row_new(arena));
    const SkepPlan *join =
        skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_JOIN,
                                          .children = skep_plans_of(arena, row, body, NULL),
                                          .join = { .type = SKEP_JOIN_INNER, .lateral = true } });
    return skep_project_items(arena, body->output, join);
}

const SkepPlan *skep_call_sql_table_function(SkepAnalyzer *analyzer,
                                             const SkepSqlFunction *function, SkepExprList args,
                                             SkepSpan span, GError **error)
{
    SkepArena *arena = analyzer->arena;
    if (!function->returns_table) {
        skep_fail(error, SKEP_ERROR_NOT_A_TABLE_FUNCTION,
                  "Function %s gives one value, and cannot stand in FROM.",
                  qualified_name(arena, function));
        return NULL;
    }
    SkepExprList parameters = parameters_new(analyzer->context, function);
    if (!match_arguments(analyzer, function, parameters, span, &args, error))
        return NULL;
    SkepFacts facts = skep_exprs_facts(args);
    if (facts & (SKEP_HAS(SKEP_EXPR_AGGREGATE) | SKEP_HAS(SKEP_EXPR_WINDOW) | SKEP_HAS_GENERATOR)) {
        skep_fail(error, SKEP_ERROR_UNSUPPORTED_EXPR_FOR_OPERATOR,
                  "A table function's arguments cannot hold aggregates, windows or generators.");
        return NULL;
    }
    const SkepPlan *body = table_body(analyzer, function, span, false, parameters, error);
    if (body == NULL)
        return NULL;
    if (facts &
        (SKEP_HAS_NONDETERMINISTIC | SKEP_HAS(SKEP_EXPR_SUBQUERY) | SKEP_HAS_SQL_FUNCTION)) {
        body = join_to_arguments(arena, parameters, args, body);
    } else {
        SkepIdMap *values = skep_id_map_new(arena);
        for (size_t i = 0; i < args.n; i++)
            skep_id_map_put(values, parameters.items[i]->id, args.items[i]);
        body = skep_replace_outer_references(arena, body, values);
    }
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_ALIAS,
                                             .span = span,
                                             .children = skep_plans_of(arena, body, NULL),
                                             .path = { &function->name, 1 } });
}

const SkepType *skep_analyze_function(SkepContext *context, SkepSessionCatalog *catalog,
                                      const SkepSqlFunction *function, SkepFacts *facts,
                                      GError **error)
{
    SkepAnalyzer analyzer = skep_analyzer_new(context, catalog);
    SkepExprList parameters = parameters_new(context, function);
    const SkepType *type;
    if (function->returns_table) {
        const SkepPlan *body =
            table_body(&analyzer, function, SKEP_NO_SPAN, true, parameters, error);
        if (body == NULL)
            return NULL;
        *facts = body->facts;
        type = skep_plan_schema(context->arena, body);
    } else {
        const SkepExpr *body =
            scalar_body(&analyzer, function, SKEP_NO_SPAN, true, parameters, error);
        if (body == NULL)
            return NULL;
        *facts = body->facts;
        type = body->type;
    }
    if (analyzer.reads_tables)
        *facts |= SKEP_HAS_PLAN(SKEP_PLAN_SCAN);
    return function->result != NULL ? function->result : type;
}
