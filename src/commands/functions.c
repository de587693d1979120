/* functions.c - creating, dropping, listing and describing functions. */
#include "analyzer/analyzer.h"
#include "catalog/authority.h"
#include "catalog/cluster.h"
#include "commands/report.h"
#include "functions/bind.h"

static const SkepType *struct_of(SkepArena *arena, SkepColumnList columns,
                                 SkepCondition if_repeated, GError **error)
{
    SkepField *fields = skep_new_unset(arena, SkepField, columns.n);
    g_autoptr(GHashTable) seen = g_hash_table_new(skep_identifier_hash, skep_identifier_equal);
    for (size_t i = 0; i < columns.n; i++) {
        const SkepColumnDefinition *column = &columns.items[i];
        if (!g_hash_table_add(seen, (char *) column->name)) {
            skep_error_set(error, if_repeated, column->span, "The name `%s` is used twice.",
                           column->name);
            return NULL;
        }
        if (column->not_null) {
            skep_error_set(error,
                           SKEP_ERROR_USER_DEFINED_FUNCTIONS__NOT_NULL_ON_FUNCTION_PARAMETERS,
                           column->span, "In a function, `%s` cannot be NOT NULL.", column->name);
            return NULL;
        }
        fields[i] = (SkepField){ column->name, column->type, true, column->comment };
    }
    return skep_type_struct(arena, fields, columns.n);
}

static bool set_defaults(SkepCommandCall *call, SkepSqlFunction *function,
                         SkepColumnList parameters, GError **error)
{
    const char **defaults = skep_new_array(call->context->arena, const char *, parameters.n);
    for (size_t i = 0; i < parameters.n; i++) {
        const SkepColumnDefinition *parameter = &parameters.items[i];
        const SkepExpr *value = parameter->default_value;
        if (value == NULL && function->defaults != NULL)
            return skep_fail_at(
                error, SKEP_ERROR_USER_DEFINED_FUNCTIONS__NOT_A_VALID_DEFAULT_PARAMETER_POSITION,
                parameter->span, "`%s` needs a DEFAULT, as a parameter before it has one.",
                parameter->name);
        if (value == NULL)
            continue;
        if (skep_expr_has(value, SKEP_HAS(SKEP_EXPR_SUBQUERY)))
            return skep_fail_at(
                error, SKEP_ERROR_USER_DEFINED_FUNCTIONS__NOT_A_VALID_DEFAULT_EXPRESSION,
                value->span, "The DEFAULT of `%s` cannot hold a subquery.", parameter->name);
        value = skep_analyze_expression(call->context, call->catalog, value, error);
        if (value == NULL || skep_cast_new(call->context, value, parameter->type, error) == NULL)
            return false;
        defaults[i] = parameter->default_text;
        function->defaults = defaults;
    }
    return true;
}

static bool define_function(SkepCommandCall *call, const SkepCommand *command,
                            SkepSqlFunction *function, GError **error)
{
    SkepContext *context = call->context;
    const SkepRoutine *routine = &command->routine;
    if (routine->returns_table && routine->query == NULL)
        return skep_fail(error,
                         SKEP_ERROR_USER_DEFINED_FUNCTIONS__SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY,
                         "A function that RETURNS TABLE has to RETURN a query.");
    function->parameters = struct_of(context->arena, routine->parameters,
                                     SKEP_ERROR_DUPLICATE_ROUTINE_PARAMETER_NAMES, error);
    if (function->parameters == NULL || !set_defaults(call, function, routine->parameters, error))
        return false;
    function->result = routine->return_type;
    if (routine->return_columns.n > 0) {
        function->result = struct_of(context->arena, routine->return_columns,
                                     SKEP_ERROR_DUPLICATE_ROUTINE_RETURNS_COLUMNS, error);
        if (function->result == NULL)
            return false;
    }
    SkepFacts facts = 0;
    function->result = skep_analyze_function(context, call->catalog, function, &facts, error);
    if (function->result == NULL)
        return false;
    bool reads_tables = (facts & SKEP_HAS_PLAN(SKEP_PLAN_SCAN)) != 0;
    if (reads_tables && routine->contains_sql)
        return skep_fail(error, SKEP_ERROR_INVALID_SQL_FUNCTION_DATA_ACCESS,
                         "A function that reads a table is READS SQL DATA, and not CONTAINS SQL.");
    function->reads_data = reads_tables || routine->reads_sql_data;
    function->deterministic = routine->deterministic ||
                              (!routine->not_deterministic && !(facts & SKEP_HAS_NONDETERMINISTIC));
    return true;
}

static bool fail_exists(GError **error, SkepArena *arena, SkepName name)
{
    return skep_fail(error, SKEP_ERROR_ROUTINE_ALREADY_EXISTS,
                     "The function %s already exists. Drop or replace it, or choose another name.",
                     skep_name_quote(arena, name));
}

static bool reserve_function(SkepTransaction *transaction, SkepQualifiedName name,
                             const SkepSqlFunction **existing, GError **error)
{
    SkepArena *arena = transaction->arena;
    skep_lock_keys_add_name(arena, &transaction->keys, name.database,
                            skep_arena_printf(arena, "%s()", name.name));
    return skep_transaction_reserve(transaction, error) &&
           transaction->external->get_function(transaction->external, arena, name.database,
                                               name.name, existing, error);
}

/* It is only noted here, and made on the cluster for each statement that may call it. */
static bool create_java_function(SkepCommandCall *call, const SkepCommand *command, GError **error)
{
    SkepContext *context = call->context;
    SkepQualifiedName name;
    if (!skep_authorize_cluster(call->catalog, context, error) ||
        !skep_qualify_name(context, command->name, &name, error))
        return false;
    const SkepPropertyList *resources = &command->routine.resources;
    g_autoptr(GString) body = g_string_new("AS ");
    g_string_append(body, skep_cluster_quote(context->arena, command->routine.class_name));
    for (size_t i = 0; i < resources->n; i++)
        g_string_append_printf(body, "%s %s %s", i == 0 ? " USING" : ",",
                               skep_identifier_quote(context->arena, resources->items[i].key),
                               skep_cluster_quote(context->arena, resources->items[i].value));
    SkepSqlFunction function = {
        .name = name.name,
        .parameters = skep_type_struct(context->arena, NULL, 0),
        .result = skep_type(SKEP_TYPE_NULL),
        .body = body->str,
        .is_java = true,
    };
    return skep_temporary_put_function(&call->catalog->functions, &function, command->or_replace) ||
           fail_exists(error, context->arena, command->name);
}

bool skep_run_create_function(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    const char *language = command->routine.language;
    if (command->routine.class_name != NULL && command->temporary &&
        skep_has_cluster(context->settings))
        return create_java_function(call, command, error);
    if (command->routine.class_name != NULL ||
        (language && !skep_identifier_equal(language, "sql")))
        return skep_fail(
            error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
            "Functions in Java or Python are not supported. Write the function in SQL, "
            "with CREATE FUNCTION ... RETURN, or in C, as a library in the folder that the "
            "operator names "
            "in skep.udf.directory.");
    SkepQualifiedName name;
    if (!skep_qualify_name(context, command->name, &name, error))
        return false;
    SkepSqlFunction function = {
        .database = command->temporary ? NULL : name.database,
        .name = name.name,
        .returns_table = command->routine.returns_table,
        .body = command->text,
        .body_is_query = command->routine.query != NULL,
        .body_database = context->database,
        .settings = skep_stored_settings_capture(context),
        .comment = command->table.comment,
        .owner = context->user,
        .created = context->now,
    };
    if (!define_function(call, command, &function, error))
        return false;
    if (command->temporary)
        return skep_temporary_put_function(&call->catalog->functions, &function,
                                           command->or_replace) ||
               fail_exists(error, context->arena, command->name);

    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, context);
    const SkepSqlFunction *existing = NULL;
    if (!reserve_function(transaction, name, &existing, error) ||
        skep_transaction_get_database(transaction, name.database, error) == NULL)
        return false;
    if (existing != NULL && !command->or_replace)
        return command->if_not_exists || fail_exists(error, context->arena, command->name);
    skep_transaction_add(transaction,
                         (SkepChange){ SKEP_CHANGE_PUT_FUNCTION, .function = &function });
    return skep_transaction_commit(transaction, error);
}

static bool fail_not_found(GError **error, SkepArena *arena, const SkepCommand *command)
{
    return skep_fail_at(
        error, command->temporary ? SKEP_ERROR_ROUTINE_NOT_FOUND : SKEP_ERROR_UNRESOLVED_ROUTINE,
        command->name_span, "The %sfunction %s cannot be found.",
        command->temporary ? "temporary " : "", skep_name_quote(arena, command->name));
}

bool skep_run_drop_function(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    SkepQualifiedName name;
    if (!skep_qualify_name(context, command->name, &name, error))
        return false;
    if (command->temporary)
        return skep_temporary_remove(&call->catalog->functions, name.name) || command->if_exists ||
               fail_not_found(error, context->arena, command);
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, context);
    const SkepSqlFunction *function = NULL;
    if (!reserve_function(transaction, name, &function, error))
        return false;
    if (function == NULL)
        return command->if_exists || fail_not_found(error, context->arena, command);
    skep_transaction_add(transaction,
                         (SkepChange){ SKEP_CHANGE_DROP_FUNCTION, .function = function });
    return skep_transaction_commit(transaction, error);
}

/* Sets one of the two. */
static bool find_function(SkepCommandCall *call, const SkepCommand *command,
                          const SkepSqlFunction **written, const SkepFunction **built_in,
                          GError **error)
{
    *built_in = command->name.n == 1 ? skep_function_find(command->name.parts[0]) : NULL;
    if (!skep_session_catalog_find_function(call->catalog, call->context, command->name, true,
                                            written, error))
        return false;
    if (*built_in != NULL && ((*built_in)->flags & SKEP_INTERNAL))
        *built_in = NULL;
    if (*built_in != NULL && *written != NULL && (*written)->database != NULL)
        *written = NULL;
    return *written != NULL || *built_in != NULL ||
           fail_not_found(error, call->context->arena, command);
}

bool skep_run_refresh_function(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepSqlFunction *written = NULL;
    const SkepFunction *built_in = NULL;
    return find_function(call, plan->command, &written, &built_in, error);
}

static const char *full_name(SkepArena *arena, const char *database, const char *name)
{
    return database == NULL ? name
                            : skep_arena_printf(arena, SKEP_CATALOG_NAME ".%s.%s", database, name);
}

static bool add_user_functions(SkepCommandCall *call, const char *database, const char *pattern,
                               SkepNameList *shown, GError **error)
{
    SkepArena *arena = call->context->arena;
    SkepNameList names;
    if (!skep_session_catalog_list_functions(call->catalog, call->context, database, &names, error))
        return false;
    names = skep_filter_names(arena, names, pattern);
    for (size_t i = 0; i < names.n; i++)
        skep_names_add(arena, shown, full_name(arena, database, names.items[i]));
    return true;
}

bool skep_run_show_functions(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepArena *arena = call->context->arena;
    const char *database = skep_qualify_database(call->context, command->name, error);
    if (database == NULL ||
        (command->name.n > 0 &&
         !skep_session_catalog_get_database(call->catalog, call->context, database, error)))
        return false;
    SkepNameList names = { 0 };
    for (const char *const *name = skep_function_names(); command->system_functions && *name;
         name++)
        skep_names_add(arena, &names, *name);
    names = skep_filter_names(arena, names, command->pattern);
    if (command->user_functions &&
        !(add_user_functions(call, NULL, command->pattern, &names, error) &&
          add_user_functions(call, database, command->pattern, &names, error)))
        return false;
    skep_names_sort(&names);
    SkepRows *rows = skep_rows_new_text(
        arena, skep_uses_hive_layouts(call->context) ? "tab_name" : "function", NULL);
    for (size_t i = 0; i < names.n; i++)
        skep_rows_add(rows, names.items[i]);
    call->rows = rows;
    return true;
}

static void describe_built_in(SkepRows *rows, SkepArena *arena, const SkepFunction *function,
                              const char *name, bool extended)
{
    g_autoptr(GString) text = g_string_new("Usage: ");
    for (const SkepOverload *overload = function->overloads; overload->signature != NULL;
         overload++)
        g_string_append_printf(text, "%s%s%s", overload == function->overloads ? "" : "\n", name,
                               overload->signature);
    g_string_append_printf(text, " - %s", function->doc);
    skep_rows_add(rows, skep_arena_printf(arena, "Function: %s", name));
    skep_rows_add(rows, "Class: built-in");
    skep_rows_add(rows, text->str);
    if (!extended)
        return;
    g_string_assign(text, "Extended Usage:\n    Examples:\n");
    for (const SkepExample *example = function->examples; example && example->sql; example++) {
        bool is_query = g_ascii_strncasecmp(example->sql, "SELECT ", strlen("SELECT ")) == 0;
        g_string_append_printf(text, "      > %s%s;\n", is_query ? "" : "SELECT ", example->sql);
        if (example->result != NULL)
            g_string_append_printf(text, "       %s\n", example->result);
    }
    skep_rows_add(rows, text->str);
}

static void append_fields(GString *text, SkepArena *arena, const SkepType *fields,
                          const char *const *defaults)
{
    g_string_append_c(text, '(');
    for (size_t i = 0; i < fields->n_fields; i++) {
        g_string_append_printf(text, "%s%s %s", i > 0 ? ", " : "",
                               skep_identifier_quote_if_needed(arena, fields->fields[i].name),
                               skep_type_sql(arena, fields->fields[i].type));
        if (defaults != NULL && defaults[i] != NULL)
            g_string_append_printf(text, " DEFAULT %s", defaults[i]);
    }
    g_string_append_c(text, ')');
}

static void describe_written(SkepRows *rows, SkepArena *arena, const SkepSqlFunction *function,
                             bool extended)
{
    g_autoptr(GString) usage = g_string_new("Usage: ");
    g_string_append(usage, function->name);
    append_fields(usage, arena, function->parameters, function->defaults);
    g_string_append(usage, function->returns_table ? " -> TABLE " : " -> ");
    if (function->returns_table)
        append_fields(usage, arena, function->result, NULL);
    else
        g_string_append(usage, skep_type_sql(arena, function->result));
    if (function->comment != NULL)
        g_string_append_printf(usage, " - %s", function->comment);
    skep_rows_add(rows, skep_arena_printf(arena, "Function: %s",
                                          full_name(arena, function->database, function->name)));
    skep_rows_add(rows, "Class: sqlFunction.");
    skep_rows_add(rows, usage->str);
    if (extended)
        skep_rows_add(
            rows, skep_arena_printf(arena, "Extended Usage:\n    %s\n    %s\n    RETURN %s\n",
                                    function->deterministic ? "DETERMINISTIC" : "NOT DETERMINISTIC",
                                    function->reads_data ? "READS SQL DATA" : "CONTAINS SQL",
                                    function->body));
}

bool skep_run_describe_function(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepArena *arena = call->context->arena;
    const SkepSqlFunction *written = NULL;
    const SkepFunction *built_in = NULL;
    if (!find_function(call, command, &written, &built_in, error))
        return false;
    SkepRows *rows = skep_rows_new_text(
        arena, skep_uses_hive_layouts(call->context) ? "tab_name" : "function_desc", NULL);
    if (written != NULL)
        describe_written(rows, arena, written, command->extended);
    else
        describe_built_in(rows, arena, built_in,
                          skep_identifier_lower(arena, command->name.parts[0]), command->extended);
    call->rows = rows;
    return true;
}
