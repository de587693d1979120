/* configuration.c - gathers the daemon's settings from their sources, at the start and on SIGHUP.
 */
#include "service/configuration.h"

#include <errno.h>
#include <unistd.h>

#include "service/foreign_settings.h"
#include "service/hive_server2.h"
#include "service/hive_site.h"
#include "service/session/init_file.h"
#include "service/transport/thrift_cli_service.h"

/* Later ones override earlier ones. */
typedef struct {
    SkepArena *arena;
    GArray *properties;
} Sources;

static Sources sources_new(SkepArena *arena)
{
    GArray *properties = g_array_new(false, false, sizeof(SkepProperty));
    return (Sources){ arena, skep_arena_own(arena, properties, (GDestroyNotify) g_array_unref) };
}

static void add(Sources *sources, const char *key, const char *value, const char *place)
{
    SkepProperty property = { key, value, place };
    if (value != NULL)
        g_array_append_val(sources->properties, property);
}

/* A file that cannot be looked at may exist, and reading it then says what is wrong. */
static const char *find_in(SkepArena *arena, const char *directory, const char *name)
{
    if (directory == NULL)
        return NULL;
    const char *path = skep_arena_own(arena, g_build_filename(directory, name, NULL), g_free);
    return access(path, F_OK) == 0 || errno != ENOENT ? path : NULL;
}

static bool add_file(Sources *sources, const char *path, GError **error)
{
    return path == NULL || skep_hive_site_read(sources->arena, path, sources->properties, error);
}

static bool add_assignments(Sources *sources, char **assignments, GError **error)
{
    for (char **next = assignments; next != NULL && *next != NULL; next++) {
        const char *equals = strchr(*next, '=');
        if (equals == NULL)
            return skep_fail(error, SKEP_ERROR_INVALID_SET_SYNTAX,
                             "--hiveconf takes KEY=VALUE, not '%s'.", *next);
        char *key = skep_arena_strndup(sources->arena, *next, equals - *next);
        add(sources, g_strstrip(key), equals + 1, "--hiveconf");
    }
    return true;
}

/* Not in place of https, which would lose its TLS. */
static void open_both_ports(Sources *sources)
{
    for (guint i = 0; i < sources->properties->len; i++) {
        const SkepProperty *property = &g_array_index(sources->properties, SkepProperty, i);
        if (strcmp(property->key, skep_setting_transport_mode.name) == 0 &&
            g_ascii_strcasecmp(property->value, "https") == 0)
            return;
    }
    add(sources, skep_setting_transport_mode.name, "all", "--http-port");
}

static const char *find_directory(SkepArena *arena, const SkepDaemonOptions *options)
{
    if (options->config_file != NULL)
        return skep_arena_own(arena, g_path_get_dirname(options->config_file), g_free);
    const char *directory = g_getenv("HIVE_CONF_DIR");
    return directory != NULL ? directory : SKEP_SYSTEM_CONFIG_DIRECTORY;
}

static const char *find_site_file(SkepArena *arena, const SkepDaemonOptions *options)
{
    if (options->config_file != NULL)
        return options->config_file;
    const char *file = find_in(arena, find_directory(arena, options), "hive-site.xml");
    return file != NULL ? file : find_in(arena, SKEP_SYSTEM_CONFIG_DIRECTORY, "hive-site.xml");
}

static bool gather(Sources *sources, const SkepDaemonOptions *options, GError **error)
{
    SkepArena *arena = sources->arena;
    const char *directory = find_directory(arena, options);
    add(sources, skep_setting_init_file.name, find_in(arena, directory, SKEP_INIT_FILE_NAME),
        directory);
    if (!add_file(sources, find_site_file(arena, options), error))
        return false;
    if (options->http_port != NULL)
        open_both_ports(sources);
    if (!add_assignments(sources, options->assignments, error))
        return false;
    add(sources, skep_setting_binary_port.name, options->port, "--port");
    add(sources, skep_setting_http_port.name, options->http_port, "--http-port");
    return true;
}

static SkepSettings *apply(const Sources *sources, GError **error)
{
    g_autoptr(SkepSettings) settings = skep_settings_new(NULL);
    for (guint i = 0; i < sources->properties->len; i++) {
        const SkepProperty *property = &g_array_index(sources->properties, SkepProperty, i);
        if (!skep_settings_set(settings, SKEP_SCOPE_DAEMON, property->key, property->value,
                               error)) {
            g_prefix_error(error, "%s: ", property->place);
            return NULL;
        }
    }
    return g_steal_pointer(&settings);
}

static void report_once(SkepConfiguration *configuration, const SkepProperty *property)
{
    if (!g_hash_table_add(configuration->reported, g_strdup(property->key)))
        return;
    configuration->n_misspelt += skep_foreign_setting_meant(property->key) != NULL;
    g_autofree char *reason = skep_foreign_setting_explain(property->key);
    g_log_structured(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, "SKEP_SETTING", property->key, "MESSAGE",
                     "%s: %s", property->place, reason);
}

static SkepSettings *read_settings(SkepConfiguration *configuration, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    Sources sources = sources_new(arena);
    g_autoptr(SkepSettings) settings =
        gather(&sources, configuration->options, error) ? apply(&sources, error) : NULL;
    for (guint i = 0; settings != NULL && i < sources.properties->len; i++) {
        const SkepProperty *property = &g_array_index(sources.properties, SkepProperty, i);
        if (!skep_setting_is_foreign(property->key))
            continue;
        if (!skep_foreign_setting_check(settings, property->key, error)) {
            g_prefix_error(error, "%s: ", property->place);
            return NULL;
        }
        report_once(configuration, property);
    }
    return g_steal_pointer(&settings);
}

bool skep_configuration_load(SkepConfiguration *configuration, const SkepDaemonOptions *options,
                             GError **error)
{
    configuration->options = options;
    configuration->reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    configuration->settings = read_settings(configuration, error);
    return configuration->settings != NULL;
}

void skep_configuration_clear(SkepConfiguration *configuration)
{
    skep_settings_free(configuration->settings);
    g_clear_pointer(&configuration->reported, g_hash_table_unref);
}

static void add_if_file(GStrvBuilder *files, const char *path)
{
    if (path != NULL && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_strv_builder_add(files, path);
}

char **skep_configuration_list_files(const SkepConfiguration *configuration)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    add_if_file(files, find_site_file(arena, configuration->options));
    const char *init_location =
        skep_settings_text(configuration->settings, &skep_setting_init_file);
    add_if_file(files, init_location);
    if (init_location[0] != '\0')
        add_if_file(files, find_in(arena, init_location, SKEP_INIT_FILE_NAME));
    return g_strv_builder_end(files);
}

/* The log names no values, since some are secret. */
static bool review_change(const SkepSetting *setting, const SkepSettings *current,
                          SkepSettings *fresh, GError **error)
{
    const char *old_value = skep_settings_text(current, setting);
    if (g_strcmp0(old_value, skep_settings_text(fresh, setting)) == 0)
        return true;
    bool takes_effect = setting->scope == SKEP_SCOPE_SESSION || setting->reloads;
    g_log_structured(G_LOG_DOMAIN, takes_effect ? G_LOG_LEVEL_MESSAGE : G_LOG_LEVEL_WARNING,
                     "SKEP_SETTING", setting->name, "MESSAGE", "%s has changed%s.", setting->name,
                     takes_effect ? "" : ", which needs a restart");
    if (takes_effect)
        return true;
    skep_settings_reset(fresh, setting->name);
    return g_strcmp0(old_value, setting->default_value) == 0 ||
           skep_settings_set(fresh, SKEP_SCOPE_DAEMON, setting->name, old_value, error);
}

bool skep_configuration_reload(SkepConfiguration *configuration, GError **error)
{
    g_autoptr(SkepSettings) fresh = read_settings(configuration, error);
    if (fresh == NULL)
        return false;
    for (const SkepSetting *const *setting = skep_declared_settings; *setting != NULL; setting++) {
        if (!review_change(*setting, configuration->settings, fresh, error))
            return false;
    }
    skep_settings_supersede(configuration->settings, g_steal_pointer(&fresh));
    return true;
}

SkepSettings *skep_configuration_load_personal(char **assignments, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    Sources sources = sources_new(arena);
    if (!add_file(&sources, find_in(arena, g_getenv("HIVE_CONF_DIR"), "hive-site.xml"), error) ||
        !add_assignments(&sources, assignments, error))
        return NULL;
    return apply(&sources, error);
}
