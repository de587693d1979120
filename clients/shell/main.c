/* main.c - skep, the shell. With no server named, it runs the engine in its own process. */
#include <stdlib.h>
#include <unistd.h>

#include "clients/shell/interrupts.h"
#include "clients/shell/shell.h"

#define EXIT_USAGE 2

static SkepShell shell = {
    .style = { &skep_aligned_format, .shows_header = true, .dsv_delimiter = '|' },
};

static struct {
    char *url, *password_file, *driver_class;
    char **statements, **files, **init_files;
    gboolean prints_version;
} options;

/* beeline writes --silent=true, and takes --silent too. */
static gboolean set(const char *flag, const char *value, gpointer unused, GError **error)
{
    return skep_shell_set(&shell, flag + strlen("--"), value != NULL ? value : "true", error);
}

#define SWITCH(name, purpose)                                                                      \
    {                                                                                              \
        name, 0, G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK, set, purpose, "BOOLEAN"        \
    }
#define IDLE_SWITCH(name)                                                                          \
    {                                                                                              \
        name, 0, G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_CALLBACK, set     \
    }

/* FILENAME takes an argument's bytes as they are, whatever the locale. */
static const GOptionEntry entries[] = {
    { "url", 'u', 0, G_OPTION_ARG_FILENAME, &options.url,
      "Connect to a server, such as jdbc:hive2://localhost:10000", "URL" },
    { "user", 'n', 0, G_OPTION_ARG_FILENAME, &shell.login.user, "The user's name", "NAME" },
    { "password", 'p', 0, G_OPTION_ARG_FILENAME, &shell.login.password, "The password", "TEXT" },
    { "password-file", 'w', 0, G_OPTION_ARG_FILENAME, &options.password_file,
      "Read the password from a file", "FILE" },
    { "execute", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.statements,
      "Run statements, and exit", "SQL" },
    { "file", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.files, "Run a script, and exit",
      "FILE" },
    { "init", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.init_files, "Run a script first",
      "FILE" },
    { "hivevar", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &shell.login.variables, "Define ${NAME}",
      "NAME=VALUE" },
    { "hiveconf", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &shell.login.settings, "Change a setting",
      "KEY=VALUE" },
    { "outputformat", 0, 0, G_OPTION_ARG_CALLBACK, set, SKEP_OUTPUT_FORMATS, "NAME" },
    { "delimiterForDSV", 0, 0, G_OPTION_ARG_CALLBACK, set, "What divides dsv's fields (default: |)",
      "CHARACTER" },
    SWITCH("showHeader", "Print the columns' names (default: true)"),
    SWITCH("nullemptystring", "Print nothing for NULL"),
    SWITCH("silent", "Print only results and errors"),
    SWITCH("force", "Go on with a script after a statement fails"),
    { "data-dir", 0, 0, G_OPTION_ARG_FILENAME, &shell.login.data_directory,
      "Without a server, keep tables here (default: $XDG_DATA_HOME/skep)", "DIR" },
    { "version", 0, 0, G_OPTION_ARG_NONE, &options.prints_version, "Print the version, and exit",
      NULL },
    { "driver", 'd', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options.driver_class },
    IDLE_SWITCH("color"),
    IDLE_SWITCH("fastConnect"),
    IDLE_SWITCH("incremental"),
    IDLE_SWITCH("showNestedErrs"),
    IDLE_SWITCH("showWarnings"),
    IDLE_SWITCH("verbose"),
    G_OPTION_ENTRY_NULL,
};

static bool parse_options(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "A SQL shell. Without -u it needs no server, and reads "
                                          "the files that you can.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    return argc == 1 ||
           skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                     "Unknown argument %s. SQL goes after -e, and a script after -f.", argv[1]);
}

static bool read_password_file(GError **error)
{
    if (options.password_file == NULL)
        return true;
    g_clear_pointer(&shell.login.password, g_free);
    if (!g_file_get_contents(options.password_file, &shell.login.password, NULL, error))
        return false;
    shell.login.password[strcspn(shell.login.password, "\r\n")] = '\0';
    return true;
}

static void run_files(char **paths)
{
    for (; paths != NULL && *paths != NULL && !shell.is_done; paths++)
        skep_shell_run_file(&shell, *paths);
}

static void run_input(void)
{
    run_files(options.init_files);
    for (char **sql = options.statements; sql != NULL && *sql != NULL && !shell.is_done; sql++) {
        FILE *stream = fmemopen(*sql, strlen(*sql), "r");
        skep_shell_run_stream(&shell, "-e", stream);
        fclose(stream);
    }
    run_files(options.files);
    if (options.statements != NULL || options.files != NULL || shell.is_done)
        return;
    if (isatty(STDIN_FILENO))
        skep_shell_converse(&shell);
    else
        skep_shell_run_stream(&shell, "stdin", stdin);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (!parse_options(argc, argv, &error)) {
        skep_shell_report("skep", error);
        return EXIT_USAGE;
    }
    if (options.prints_version)
        return puts("skep " PACKAGE_VERSION) < 0;
    if (!read_password_file(&error) ||
        !skep_shell_connect(&shell, options.url, &shell.login, &error)) {
        skep_shell_report("skep", error);
        return EXIT_FAILURE;
    }
    skep_interrupts_start();
    run_input();
    skep_interrupts_stop();
    skep_shell_session_close(&shell.session);
    return shell.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
