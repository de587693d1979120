/* set.c - SET and RESET. */
#include "service/operation/processors/processor.h"
#include "service/session/variables.h"

#define UNDEFINED "<undefined>"

/* ODBC drivers look for this in SET -v. */
const SkepSetting skep_setting_hive_version = {
    .name = "spark.sql.hive.version",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "2.3.10",
    .doc = "The version of Hive that the server reports. Drivers choose their statements by it.",
};

static void start_rows(SkepProcessorCall *call, bool verbose)
{
    SkepArena *arena = call->context->arena;
    if (skep_processor_uses_hive_layout(call))
        call->rows = skep_rows_new_text(arena, "set", NULL);
    else if (verbose)
        call->rows = skep_rows_new_text(arena, "key", "value", "meaning", "Since version", NULL);
    else
        call->rows = skep_rows_new_text(arena, "key", "value", NULL);
}

/* `value` is NULL if there is none. */
static void add_row(SkepProcessorCall *call, const char *key, const char *value)
{
    SkepArena *arena = call->context->arena;
    SkepBuilder *columns = call->rows->columns;
    if (value != NULL && skep_setting_is_secret(key))
        value = SKEP_REDACTED;
    if (skep_processor_uses_hive_layout(call)) {
        skep_builder_append_text(columns, value != NULL
                                              ? skep_arena_printf(arena, "%s=%s", key, value)
                                              : skep_arena_printf(arena, "%s is undefined", key));
        return;
    }
    skep_builder_append_text(&columns[0], key);
    skep_builder_append_text(&columns[1], value != NULL ? value : UNDEFINED);
    if (call->rows->schema->n_fields > 2) {
        const SkepSetting *setting = skep_setting_find(key);
        skep_builder_append_text(&columns[2], setting != NULL ? setting->doc : "");
        skep_builder_append_text(&columns[3], "");
    }
}

static int compare_keys(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *) a, *(const char *const *) b);
}

static void list_settings(SkepProcessorCall *call, bool verbose)
{
    const SkepSettings *settings = call->context->settings;
    g_autoptr(GPtrArray) keys = skep_settings_keys(settings);
    for (const SkepSetting *const *setting = skep_declared_settings; verbose && *setting != NULL;
         setting++)
        g_ptr_array_add(keys, (gpointer) (*setting)->name);
    g_ptr_array_sort(keys, compare_keys);
    start_rows(call, verbose);
    for (guint i = 0; i < keys->len; i++) {
        if (i == 0 || strcmp(keys->pdata[i - 1], keys->pdata[i]) != 0)
            add_row(call, keys->pdata[i], skep_settings_lookup(settings, keys->pdata[i]));
    }
}

/* Reads `text`, in which `` stands for one backtick. NULL if it is not closed. */
static const char *read_backticks(SkepArena *arena, const char **next)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = *next + 1; *at != '\0'; at++) {
        if (*at == '`' && *++at != '`') {
            *next = at;
            return skep_arena_strdup(arena, text->str);
        }
        g_string_append_c(text, *at);
    }
    return NULL;
}

/* Moves *next past a key and the white space after it. NULL if there is none. */
static const char *read_key(SkepArena *arena, const char **next)
{
    const char *key = NULL;
    if (**next == '`') {
        key = read_backticks(arena, next);
    } else {
        size_t length = strcspn(*next, "=;` \t\r\n");
        key = skep_arena_strndup(arena, *next, length);
        *next += length;
    }
    while (g_ascii_isspace(**next))
        (*next)++;
    return key != NULL && *key != '\0' ? key : NULL;
}

/* A semicolon is refused, since what follows it was surely meant as another statement. */
static const char *read_value(SkepArena *arena, const char *text)
{
    while (g_ascii_isspace(*text))
        text++;
    const char *rest = text;
    const char *quoted = *text == '`' ? read_backticks(arena, &rest) : NULL;
    if (quoted != NULL && *rest == '\0')
        return quoted;
    return strchr(text, ';') == NULL ? text : NULL;
}

static bool fail_set_syntax(GError **error)
{
    return skep_fail(error, SKEP_ERROR_INVALID_SET_SYNTAX,
                     "Write SET, SET -v, SET key or SET key=value. Put backticks around a key with "
                     "spaces, and around a value with a semicolon.");
}

static bool check_not_variable(SkepProcessorCall *call, const char *key, GError **error)
{
    SkepName name = { (const char *const *) g_strsplit(key, ".", 4), 0 };
    skep_arena_own(call->context->arena, (void *) name.parts, (GDestroyNotify) g_strfreev);
    name.n = g_strv_length((char **) name.parts);
    SkepSessionCatalog *catalog = skep_sql_context_get_catalog(call->session->sql_context);
    return name.n > 3 || skep_session_catalog_find_variable(catalog, call->context, name) == NULL ||
           skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__SET_VARIABLE_USING_SET,
                     "%s is a SQL variable. Change it with SET VARIABLE.", key);
}

static bool assign(SkepProcessorCall *call, const char *key, const char *value, GError **error)
{
    if (value == NULL)
        return fail_set_syntax(error);
    if (!check_not_variable(call, key, error) ||
        !skep_session_set(call->session, key, value, error))
        return false;
    if (!skep_processor_uses_hive_layout(call)) {
        start_rows(call, false);
        add_row(call, key, value);
    }
    return true;
}

static bool run_set(SkepProcessorCall *call, GError **error)
{
    const char *next = call->arguments;
    if (*next == '\0' || strcmp(next, "-v") == 0) {
        list_settings(call, *next != '\0');
        return true;
    }
    const char *key = read_key(call->context->arena, &next);
    if (key != NULL && *next == '=')
        return assign(call, key, read_value(call->context->arena, next + 1), error);
    if (key == NULL || *next != '\0')
        return fail_set_syntax(error);
    start_rows(call, false);
    add_row(call, key, skep_variable_lookup(call->context->settings, key));
    return true;
}

static bool set_gives_rows(const char *arguments)
{
    return strchr(arguments, '=') == NULL;
}

const SkepCommandProcessor skep_set_processor = {
    .word = "SET",
    .sql_words = (const char *const[]){ "TIME", "VAR", "VARIABLE", "CATALOG", "ROLE", NULL },
    .gives_rows = set_gives_rows,
    .run = run_set,
};

/* Hive's RESET -d goes past hive-site.xml, to the built-in default. */
static bool reset_key(SkepProcessorCall *call, const char *key, bool to_default, GError **error)
{
    const SkepSetting *setting = skep_setting_find(key);
    if (setting != NULL && setting->scope == SKEP_SCOPE_DAEMON)
        return skep_fail(error, SKEP_ERROR_CANNOT_MODIFY_STATIC_CONFIG,
                         "A session cannot change %s.", key);
    skep_sql_context_reset(call->session->sql_context, key);
    if (!to_default || setting == NULL || setting->default_value == NULL)
        return true;
    bool hiveql =
        setting->hiveql_default != NULL &&
        skep_settings_number(call->context->settings, &skep_setting_dialect) == SKEP_DIALECT_HIVEQL;
    return skep_session_set(call->session, key,
                            hiveql ? setting->hiveql_default : setting->default_value, error);
}

static bool run_reset(SkepProcessorCall *call, GError **error)
{
    const char *next = call->arguments;
    if (*next == '\0') {
        skep_sql_context_reset(call->session->sql_context, NULL);
        return true;
    }
    bool to_default = g_str_has_prefix(next, "-d ");
    if (to_default)
        next += strlen("-d") + strspn(next + strlen("-d"), " ");
    const char *key = read_key(call->context->arena, &next);
    if (key == NULL || *next != '\0')
        return skep_fail(error, SKEP_ERROR_INVALID_RESET_COMMAND_FORMAT,
                         "Write RESET, RESET key or RESET -d key. Put backticks around a key with "
                         "spaces.");
    return reset_key(call, skep_variable_stored_key(call->context->settings, key), to_default,
                     error);
}

const SkepCommandProcessor skep_reset_processor = {
    .word = "RESET",
    .run = run_reset,
};
