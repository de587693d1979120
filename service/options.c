/* options.c - skepd's command line, and the settings that it and hive-site.xml give. */
#include "service/options.h"

#include "service/hive_server2.h"
#include "service/hive_site.h"
#include "service/transport/thrift_cli_service.h"

#define SYSTEM_CONFIG_DIRECTORY "/etc/skep"

static void make_absolute(char **path)
{
    g_autofree char *written = *path;
    *path = g_canonicalize_filename(written, NULL);
}

static void make_all_absolute(char **paths)
{
    for (; paths != NULL && *paths != NULL; paths++) {
        if (strstr(*paths, "://") == NULL)
            make_absolute(paths);
    }
}

/* systemd names the unit's StateDirectory= in the environment. */
char *skep_default_data_directory(void)
{
    const char *state_directory = g_getenv("STATE_DIRECTORY");
    return state_directory != NULL ? g_strndup(state_directory, strcspn(state_directory, ":"))
                                   : g_build_filename(g_get_user_data_dir(), "skep", NULL);
}

bool skep_daemon_options_parse(SkepDaemonOptions *options, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        { "data-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->data_directory,
          "Keep the catalog and the tables here (default: $XDG_DATA_HOME/skep)", "DIR" },
        { "port", 0, 0, G_OPTION_ARG_FILENAME, &options->port,
          "Take binary connections on this port (default: 10000)", "N" },
        { "http-port", 0, 0, G_OPTION_ARG_FILENAME, &options->http_port,
          "Take HTTP connections too, on this port", "N" },
        { "allow-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->readable_paths,
          "Let SQL and DFS read this folder; may be repeated", "DIR" },
        { "allow-write", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->writable_paths,
          "Let SQL and DFS read and change this folder; may be repeated", "DIR" },
        { "config", 0, 0, G_OPTION_ARG_FILENAME, &options->config_file,
          "Read this file, not the hive-site.xml in $HIVE_CONF_DIR or " SYSTEM_CONFIG_DIRECTORY,
          "FILE" },
        { "hiveconf", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->assignments,
          "Change a setting; may be repeated", "KEY=VALUE" },
        { "print-config", 0, 0, G_OPTION_ARG_NONE, &options->print_config,
          "Print a hive-site.xml that explains every setting, and exit", NULL },
        { "print-functions", 0, 0, G_OPTION_ARG_NONE, &options->print_functions,
          "Print the reference of SQL functions, and exit", NULL },
        { "version", 0, 0, G_OPTION_ARG_NONE, &options->print_version,
          "Print the version, and exit", NULL },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "A SQL server for clients of HiveServer2 and Spark "
                                          "Thrift Server. It runs in the foreground.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (argc > 1) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "Unknown argument %s", argv[1]);
        return false;
    }
    if (options->data_directory == NULL)
        options->data_directory = skep_default_data_directory();
    make_absolute(&options->data_directory);
    make_all_absolute(options->readable_paths);
    make_all_absolute(options->writable_paths);
    return true;
}

void skep_daemon_options_clear(SkepDaemonOptions *options)
{
    g_free(options->data_directory);
    g_strfreev(options->readable_paths);
    g_strfreev(options->writable_paths);
    g_free(options->config_file);
    g_free(options->port);
    g_free(options->http_port);
    g_strfreev(options->assignments);
}

static bool load_file(SkepSettings *settings, const char *chosen_file, GError **error)
{
    if (chosen_file != NULL)
        return skep_hive_site_load(settings, chosen_file, error);
    const char *directories[] = { g_getenv("HIVE_CONF_DIR"), SYSTEM_CONFIG_DIRECTORY };
    for (size_t i = directories[0] == NULL; i < G_N_ELEMENTS(directories); i++) {
        g_autofree char *path = g_build_filename(directories[i], "hive-site.xml", NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return skep_hive_site_load(settings, path, error);
    }
    return true;
}

static bool assign(SkepSettings *settings, const char *assignment, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) != 2)
        return skep_fail(error, SKEP_ERROR_INVALID_SET_SYNTAX,
                         "--hiveconf takes KEY=VALUE, not '%s'.", assignment);
    return skep_settings_set(settings, SKEP_SCOPE_DAEMON, g_strstrip(parts[0]), parts[1], error);
}

static bool set(SkepSettings *settings, const SkepSetting *setting, const char *value,
                GError **error)
{
    return value == NULL ||
           skep_settings_set(settings, SKEP_SCOPE_DAEMON, setting->name, value, error);
}

/* Not in place of https, which would lose its TLS. */
static bool open_both_ports(SkepSettings *settings, GError **error)
{
    return skep_settings_number(settings, &skep_setting_transport_mode) == SKEP_TRANSPORT_HTTPS ||
           set(settings, &skep_setting_transport_mode, "all", error);
}

SkepSettings *skep_daemon_options_load_settings(const SkepDaemonOptions *options, GError **error)
{
    g_autoptr(SkepSettings) settings = skep_settings_new(NULL);
    if (!load_file(settings, options->config_file, error) ||
        (options->http_port != NULL && !open_both_ports(settings, error)))
        return NULL;
    for (char **next = options->assignments; next != NULL && *next != NULL; next++) {
        if (!assign(settings, *next, error))
            return NULL;
    }
    if (!set(settings, &skep_setting_binary_port, options->port, error) ||
        !set(settings, &skep_setting_http_port, options->http_port, error))
        return NULL;
    return g_steal_pointer(&settings);
}
