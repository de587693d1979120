/* options.c - skepd's command line. */
#include "service/options.h"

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
          "Read this file, not the hive-site.xml in $HIVE_CONF_DIR "
          "or " SKEP_SYSTEM_CONFIG_DIRECTORY,
          "FILE" },
        { "hiveconf", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->assignments,
          "Change a setting; may be repeated", "KEY=VALUE" },
        { "check-config", 0, 0, G_OPTION_ARG_NONE, &options->check_config,
          "Check the settings and the files that they name, and exit", NULL },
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
