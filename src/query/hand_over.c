/* hand_over.c - a session's state, as the statements that bring a session of Spark's to it.
 *
 * Only the temporary objects that the statement may mean are replayed. Each is first declared with
 * a body that fails, and then replaced by the real one. So their order does not matter, and no name
 * that Skep took for a temporary one can fall through to a table that it did not check. */
#include "catalog/authority.h"
#include "catalog/warehouse.h"
#include "query/placement.h"
#include "query/stages.h"
#include "storage/fs/path.h"
#include "vector/value_text.h"

#define FAILURE "raise_error('This definition was not handed over.')"

typedef struct {
    SkepArena *arena;
    SkepHandOver *hand_over;
    SkepOptions settings; /* as the statements so far leave them, like the database */
    const char *database;
    GString *texts; /* in lower case: the statement, and the definitions that it may use */
    GPtrArray *views, *functions;
} Replay;

static void add_statement(Replay *replay, const char *sql)
{
    skep_names_add(replay->arena, &replay->hand_over->setup, skep_arena_strdup(replay->arena, sql));
}

/* Settings. */

/* Any other setting that Skep does not know might load code, or change what a name means. */
static bool only_tunes(const char *key)
{
    static const char *const prefixes[] = {
        "spark.sql.adaptive.",          "spark.sql.autoBroadcastJoinThreshold",
        "spark.sql.broadcastTimeout",   "spark.sql.files.maxPartitionBytes",
        "spark.sql.shuffle.partitions", "spark.sql.thriftserver.scheduler.pool",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(key, prefixes[i]))
            return true;
    }
    return false;
}

static bool is_passed_on(const SkepQueryExecution *execution, const char *key, const char *value,
                         bool is_trusted)
{
    const char *daemons = skep_settings_lookup(execution->sql_context->engine->settings, key);
    if (g_strcmp0(value, daemons) == 0 || g_str_has_prefix(key, "skep.") ||
        g_str_has_prefix(key, "spark.sql.thriftServer.queryTimeout") || strchr(key, ':') != NULL)
        return false;
    /* Spark would fill in its own environment's values. */
    return is_trusted || ((skep_setting_find(key) != NULL || only_tunes(key)) &&
                          g_str_has_prefix(key, "spark.sql.") && strstr(value, "${") == NULL);
}

static SkepOptions session_settings(SkepQueryExecution *execution, bool is_trusted)
{
    static const char *const about_writing[] = { "spark.sql.sources.default",
                                                 "spark.sql.sources.partitionOverwriteMode" };
    SkepContext *context = execution->context;
    SkepOptions settings = skep_stored_settings_capture(context);
    for (size_t i = 0; i < G_N_ELEMENTS(about_writing); i++)
        settings = skep_properties_with(context->arena, settings, about_writing[i],
                                        skep_settings_lookup(context->settings, about_writing[i]));
    g_autoptr(GPtrArray) keys = skep_settings_keys(context->settings);
    for (guint i = 0; i < keys->len; i++) {
        const char *value = skep_settings_lookup(context->settings, keys->pdata[i]);
        if (is_passed_on(execution, keys->pdata[i], value, is_trusted))
            settings = skep_properties_with(context->arena, settings, keys->pdata[i], value);
    }
    /* Skep has done that, and has checked the outcome. */
    return skep_properties_with(context->arena, settings, "spark.sql.variable.substitute", "false");
}

static void switch_to(Replay *replay, SkepOptions settings, const char *database)
{
    SkepArena *arena = replay->arena;
    for (size_t i = 0; i < settings.n; i++) {
        const SkepOption *item = &settings.items[i];
        if (g_strcmp0(skep_properties_get(replay->settings, item->key), item->value) == 0)
            continue;
        add_statement(replay, skep_arena_printf(arena, "SET %s=%s", item->key, item->value));
        replay->settings = skep_properties_with(arena, replay->settings, item->key, item->value);
    }
    if (database == NULL || g_strcmp0(database, replay->database) == 0)
        return;
    add_statement(replay,
                  skep_arena_printf(arena, "USE %s", skep_identifier_quote(arena, database)));
    replay->database = database;
}

/* For text that is made here, and was not written by the user. */
static void switch_to_plain(Replay *replay)
{
    static const SkepOption plain[] = { { "spark.sql.parser.escapedStringLiterals", "false" },
                                        { "spark.sql.session.timeZone", "UTC" } };
    switch_to(replay, (SkepOptions){ plain, G_N_ELEMENTS(plain) }, NULL);
}

/* Choosing. */

static void add_text(Replay *replay, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);
    g_autofree char *lower = g_utf8_strdown(valid, -1);
    g_string_append_printf(replay->texts, " %s ", lower);
}

static bool has_word(const Replay *replay, const char *word)
{
    for (const char *at = replay->texts->str + 1; (at = strstr(at, word)) != NULL; at++) {
        if (!g_ascii_isalpha(at[-1]) && !g_ascii_isalnum(at[strlen(word)]))
            return true;
    }
    return false;
}

/* An unusual name has several spellings, and any name can be computed. */
static bool may_be_meant(const Replay *replay, const char *name)
{
    return name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_")] != '\0' || name[0] == '\0' ||
           has_word(replay, name) || has_word(replay, "identifier");
}

/* Takes from `left` a name that may be meant; NULL if there is none. */
static const char *take_meant(const Replay *replay, SkepNameList *left)
{
    for (size_t i = 0; i < left->n; i++) {
        const char *name = left->items[i];
        if (may_be_meant(replay, name)) {
            left->items[i] = left->items[--left->n];
            return name;
        }
    }
    return NULL;
}

static void choose_function(Replay *replay, const SkepSqlFunction *function)
{
    g_ptr_array_add(replay->functions, (SkepSqlFunction *) function);
    add_text(replay, function->body);
    for (size_t i = 0; function->defaults != NULL && i < function->parameters->n_fields; i++)
        add_text(replay, function->defaults[i]);
}

static bool choose_definitions(Replay *replay, SkepSessionCatalog *catalog, GError **error)
{
    SkepArena *arena = replay->arena;
    SkepNameList views = skep_temporary_names(&catalog->views, arena);
    SkepNameList functions = skep_temporary_names(&catalog->functions, arena);
    for (;;) {
        const char *view_name = take_meant(replay, &views);
        const char *function_name = take_meant(replay, &functions);
        if (view_name == NULL && function_name == NULL)
            return true;
        const SkepTable *view = NULL;
        const SkepSqlFunction *function = NULL;
        if ((view_name != NULL &&
             !skep_temporary_get_table(&catalog->views, arena, view_name, &view, error)) ||
            (function_name != NULL &&
             !skep_temporary_get_function(&catalog->functions, arena, function_name, &function,
                                          error)))
            return false;
        if (view != NULL) {
            g_ptr_array_add(replay->views, (SkepTable *) view);
            add_text(replay, view->view_text);
        }
        if (function != NULL)
            choose_function(replay, function);
    }
}

/* Definitions. */

typedef enum {
    FIELDS_NAMED,
    FIELDS_TYPED,
    FIELDS_FAILING,
} FieldForm;

static void append_fields(Replay *replay, GString *sql, const SkepType *schema, FieldForm form,
                          const char *const *defaults)
{
    for (size_t i = 0; i < schema->n_fields; i++) {
        const char *name = skep_identifier_quote(replay->arena, schema->fields[i].name);
        const char *type = skep_type_sql(replay->arena, schema->fields[i].type);
        g_string_append(sql, i > 0 ? ", " : "");
        if (form == FIELDS_FAILING)
            g_string_append_printf(sql, "CAST(" FAILURE " AS %s) AS %s", type, name);
        else
            g_string_append_printf(sql, "%s %s", name, form == FIELDS_TYPED ? type : "");
        if (defaults != NULL && defaults[i] != NULL)
            g_string_append_printf(sql, " DEFAULT %s", defaults[i]);
    }
}

static void append_failing_query(Replay *replay, GString *sql, const SkepType *schema)
{
    g_string_append(sql, "SELECT ");
    append_fields(replay, sql, schema, FIELDS_FAILING, NULL);
    g_string_append(sql, " WHERE " FAILURE " IS NULL");
}

static GString *begin_definition(Replay *replay, const char *kind, const char *name)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "CREATE OR REPLACE TEMPORARY %s %s ", kind,
                    skep_identifier_quote(replay->arena, name));
    return sql;
}

static void add_view_of_files(Replay *replay, const SkepTable *view)
{
    SkepArena *arena = replay->arena;
    g_autoptr(GString) sql = begin_definition(replay, "VIEW", view->name);
    if (view->schema != NULL) {
        g_string_append_c(sql, '(');
        append_fields(replay, sql, view->schema, FIELDS_TYPED, NULL);
        g_string_append_c(sql, ')');
    }
    g_string_append_printf(sql, " USING %s OPTIONS (path %s",
                           skep_identifier_quote(arena, view->provider),
                           skep_cluster_quote(arena, skep_path_to_uri(arena, view->location)));
    for (size_t i = 0; i < view->options.n; i++) {
        const SkepOption *option = &view->options.items[i];
        if (option->value != NULL && !skep_identifier_equal(option->key, "path"))
            g_string_append_printf(sql, ", %s %s", skep_cluster_quote(arena, option->key),
                                   skep_cluster_quote(arena, option->value));
    }
    add_statement(replay, g_string_append_c(sql, ')')->str);
}

static void add_view(Replay *replay, const SkepTable *view, bool is_real)
{
    g_autoptr(GString) sql = begin_definition(replay, "VIEW", view->name);
    if (is_real) {
        switch_to(replay, view->view_settings, view->view_database);
        g_string_append_c(sql, '(');
        append_fields(replay, sql, view->schema, FIELDS_NAMED, NULL);
        g_string_append_printf(sql, ") AS %s", view->view_text);
    } else {
        append_failing_query(replay, g_string_append(sql, "AS "), view->schema);
    }
    add_statement(replay, sql->str);
}

static void add_function(Replay *replay, const SkepSqlFunction *function, bool is_real)
{
    g_autoptr(GString) sql = begin_definition(replay, "FUNCTION", function->name);
    switch_to(replay, function->settings, function->body_database);
    g_string_append_c(sql, '(');
    append_fields(replay, sql, function->parameters, FIELDS_TYPED, function->defaults);
    const char *result = skep_type_sql(replay->arena, function->result);
    if (function->returns_table) {
        append_fields(replay, g_string_append(sql, ") RETURNS TABLE ("), function->result,
                      FIELDS_TYPED, NULL);
        g_string_append(sql, ") RETURN ");
    } else {
        g_string_append_printf(sql, ") RETURNS %s RETURN ", result);
    }
    if (is_real)
        g_string_append(sql, function->body);
    else if (function->returns_table)
        append_failing_query(replay, sql, function->result);
    else
        g_string_append_printf(sql, "CAST(" FAILURE " AS %s)", result);
    add_statement(replay, sql->str);
}

static void add_variables(Replay *replay, SkepSessionCatalog *catalog)
{
    SkepArena *arena = replay->arena;
    SkepNameList names = skep_temporary_names(&catalog->variables, arena);
    for (const char *name = NULL; (name = take_meant(replay, &names)) != NULL;) {
        const SkepVariable *variable =
            skep_temporary_get_variable(&catalog->variables, arena, name);
        if (variable == NULL)
            continue;
        const char *type = skep_type_sql(arena, variable->value->type);
        g_autoptr(GString) value = g_string_new(NULL);
        skep_value_append_text(value, variable->value->value, 0, SKEP_TEXT_SQL,
                               skep_time_zone_utc());
        switch_to_plain(replay);
        add_statement(
            replay, skep_arena_printf(arena, "DECLARE VARIABLE %s %s DEFAULT CAST(%s AS %s)",
                                      skep_identifier_quote(arena, name), type, value->str, type));
    }
}

/* Views of files and functions in Java refer to no others. Without trust they are left out: a
 * statement that used one would not have passed as checked. */
static void add_leaves(Replay *replay)
{
    for (guint i = replay->views->len; i-- > 0;) {
        const SkepTable *view = replay->views->pdata[i];
        if (view->kind == SKEP_TABLE_VIEW)
            continue;
        g_ptr_array_remove_index(replay->views, i);
        switch_to_plain(replay);
        if (replay->hand_over->is_trusted)
            add_view_of_files(replay, view);
    }
    for (guint i = replay->functions->len; i-- > 0;) {
        const SkepSqlFunction *function = replay->functions->pdata[i];
        if (!function->is_java)
            continue;
        g_ptr_array_remove_index(replay->functions, i);
        g_autoptr(GString) sql = begin_definition(replay, "FUNCTION", function->name);
        switch_to_plain(replay);
        if (replay->hand_over->is_trusted)
            add_statement(replay, g_string_append(sql, function->body)->str);
    }
}

static void add_definitions(Replay *replay, bool are_real)
{
    for (guint i = 0; i < replay->views->len; i++)
        add_view(replay, replay->views->pdata[i], are_real);
    for (guint i = 0; i < replay->functions->len; i++)
        add_function(replay, replay->functions->pdata[i], are_real);
}

void skep_query_execution_allow_hand_over(SkepQueryExecution *execution)
{
    execution->may_hand_over = true;
}

const char *skep_query_execution_get_reason(const SkepQueryExecution *execution)
{
    return execution->placement.reason;
}

const SkepHandOver *skep_query_execution_get_hand_over(const SkepQueryExecution *execution)
{
    return execution->hand_over;
}

bool skep_prepare_hand_over(SkepQueryExecution *execution, GError **error)
{
    const SkepPlacement *placement = &execution->placement;
    SkepContext *context = execution->context;
    SkepSessionCatalog *catalog = execution->call.catalog;
    SkepHandOver *hand_over = skep_new(context->arena, SkepHandOver);
    *hand_over = (SkepHandOver){
        .sql = execution->call.sql,
        .may_write = placement->parsed == NULL || placement->parsed->kind == SKEP_PLAN_COMMAND,
        .is_trusted = skep_authorize_cluster(catalog, context, NULL),
    };
    hand_over->settings = session_settings(execution, hand_over->is_trusted);
    if (strlen(hand_over->sql) != execution->sql_length)
        return skep_fail(error, SKEP_ERROR_INVALID_ARGUMENT,
                         "A statement with a NUL character cannot go to the cluster.");
    g_autoptr(GString) texts = g_string_new(NULL);
    g_autoptr(GPtrArray) views = g_ptr_array_new();
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    Replay replay = {
        context->arena, hand_over, hand_over->settings, NULL, texts, views, functions
    };
    add_text(&replay, hand_over->sql);
    if (!choose_definitions(&replay, catalog, error))
        return false;
    add_variables(&replay, catalog);
    add_leaves(&replay);
    if (views->len + functions->len > 1)
        add_definitions(&replay, false);
    add_definitions(&replay, true);
    switch_to(&replay, hand_over->settings, context->database);
    execution->hand_over = hand_over;
    skep_session_catalog_end_statement(catalog, context);
    return true;
}
