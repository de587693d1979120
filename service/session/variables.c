/* variables.c - settings by the names that users give them, and ${...} in statements. */
#include "service/session/variables.h"

#include "base/quotes.h"

#define VARIABLE_PREFIX "hivevar:"
#define MAX_NAME_LENGTH 1024
#define MAX_DEPTH 40
/* Values that refer to each other can grow exponentially. */
#define MAX_SUBSTITUTIONS 1000000
#define MAX_GROWTH ((size_t) 100 << 20)

const SkepSetting skep_setting_spark_substitute = {
    .name = "spark.sql.variable.substitute",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether ${name} in a statement is replaced by the variable or setting of that name.",
};

const SkepSetting skep_setting_hive_substitute = {
    .name = "hive.variable.substitute",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Hive's name for spark.sql.variable.substitute. Either one turns substitution off.",
};

typedef struct {
    const SkepSettings *settings;
    const SkepSettings *daemon_settings;
    GString *output;
    size_t max_length;
    size_t n_substitutions;
} Substitution;

static const char *skip_prefix(const char *name, const char *prefix)
{
    return g_str_has_prefix(name, prefix) ? name + strlen(prefix) : name;
}

static const char *bare_name(const char *name)
{
    static const char *const prefixes[] = { VARIABLE_PREFIX, "hiveconf:", "spark:", "sparkconf:" };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i]))
            return name + strlen(prefixes[i]);
    }
    return name;
}

const char *skep_variable_stored_key(const SkepSettings *settings, const char *key)
{
    if (skep_settings_number(settings, &skep_setting_dialect) == SKEP_DIALECT_SQL)
        key = skip_prefix(key, VARIABLE_PREFIX);
    return skip_prefix(key, "hiveconf:");
}

const char *skep_variable_lookup(const SkepSettings *settings, const char *name)
{
    const char *bare = bare_name(name);
    g_autofree char *variable_key = g_strconcat(VARIABLE_PREFIX, bare, NULL);
    const char *variable = skep_settings_lookup(settings, variable_key);
    const char *setting = skep_settings_lookup(settings, bare);
    bool prefers_variable = bare == name || g_str_has_prefix(name, VARIABLE_PREFIX);
    if (variable != NULL && (prefers_variable || setting == NULL))
        return variable;
    return setting;
}

/* The length of the name in a ${name} that begins at `text`; 0 if none does. */
static size_t reference_at(const char *text, const char *end)
{
    if (end - text < 4 || text[0] != '$' || text[1] != '{')
        return 0;
    const char *name = text + 2;
    for (const char *at = name; at < end && at - name <= MAX_NAME_LENGTH; at++) {
        if (*at == '}')
            return at - name;
        if (*at == '$' || *at == '\0' || g_ascii_isspace(*at))
            break;
    }
    return 0;
}

static bool append_substituted(Substitution *substitution, const char *text, const char *end,
                               bool quoted, int depth, GError **error);

static bool append_variable(Substitution *substitution, const char *name, bool quoted, int depth,
                            GError **error)
{
    if (g_str_has_prefix(name, SKEP_ENVIRONMENT_PREFIX))
        return skep_fail(error, SKEP_ERROR_SQL_CONF_NOT_FOUND,
                         "Cannot substitute ${%s}: only hive-site.xml can read the server's "
                         "environment.",
                         name);
    if (skep_setting_is_secret(name) &&
        skep_variable_lookup(substitution->daemon_settings, name) != NULL)
        return skep_fail(error, SKEP_ERROR_SQL_CONF_NOT_FOUND,
                         "Cannot substitute ${%s}: it is a secret of the server's.", name);
    if (depth == MAX_DEPTH || ++substitution->n_substitutions > MAX_SUBSTITUTIONS ||
        substitution->output->len > substitution->max_length)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "Cannot substitute ${%s}: variables refer to each other more than %d "
                         "deep, or make the statement too long.",
                         name, MAX_DEPTH);
    const char *value = skep_variable_lookup(substitution->settings, name);
    if (value != NULL)
        return append_substituted(substitution, value, value + strlen(value), quoted, depth + 1,
                                  error);
    if (!quoted || strchr(name, ':') != NULL)
        return skep_fail(error, SKEP_ERROR_SQL_CONF_NOT_FOUND,
                         "Cannot substitute ${%s}: it is not defined. Define it with SET.", name);
    g_string_append_printf(substitution->output, "${%s}", name);
    return true;
}

static bool append_substituted(Substitution *substitution, const char *text, const char *end,
                               bool quoted, int depth, GError **error)
{
    const char *quoted_until = quoted ? end : text;
    const char *copied_until = text;
    for (const char *at = text; at < end; at++) {
        if (at >= quoted_until)
            quoted_until = skep_end_of_quoted(text, at, end);
        size_t name_length = reference_at(at, end);
        if (name_length == 0)
            continue;
        g_autofree char *name = g_strndup(at + 2, name_length);
        g_string_append_len(substitution->output, copied_until, at - copied_until);
        if (!append_variable(substitution, name, at < quoted_until, depth, error))
            return false;
        at += strlen("${") + name_length;
        copied_until = at + 1;
    }
    g_string_append_len(substitution->output, copied_until, end - copied_until);
    return true;
}

GString *skep_substitute_variables(const SkepSettings *settings,
                                   const SkepSettings *daemon_settings, const char *sql,
                                   size_t length, GError **error)
{
    if (memmem(sql, length, "${", 2) == NULL ||
        !skep_settings_boolean(settings, &skep_setting_spark_substitute) ||
        !skep_settings_boolean(settings, &skep_setting_hive_substitute))
        return g_string_new_len(sql, (gssize) length);
    g_autoptr(GString) output = g_string_sized_new(length);
    Substitution substitution = { settings, daemon_settings, output, length + MAX_GROWTH, 0 };
    if (!append_substituted(&substitution, sql, sql + length, false, 0, error))
        return NULL;
    return g_steal_pointer(&output);
}
