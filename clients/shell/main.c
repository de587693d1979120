/* main.c - skep, the shell. With no server named, it runs the engine in its own process. */
#include <stdlib.h>
#include <unistd.h>

#include "clients/shell/interrupts.h"
#include "clients/shell/shell.h"

#define EXIT_USAGE 2

/* GOption's callbacks reach no data of ours without a group, so the options are global. */
static struct {
    char *url, *user, *password, *password_file;
    char **statements, **files, **init_files;
    char **variables, **settings;
    char *format, *data_directory;
    bool hides_header, is_silent, goes_on;
    gboolean prints_version;
} options;

/* beeline writes --silent=true, and takes --silent too. */
static gboolean read_switch(const char *name, const char *value, gpointer unused, GError **error)
{
    bool is_on = value == NULL || g_ascii_strcasecmp(value, "true") == 0;
    if (strcmp(name, "--showHeader") == 0)
        options.hides_header = !is_on;
    else if (strcmp(name, "--silent") == 0)
        options.is_silent = is_on;
    else
        options.goes_on = is_on;
    return is_on || g_ascii_strcasecmp(value, "false") == 0 ||
           skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "%s takes true or false", name);
}

/* FILENAME takes an argument's bytes as they are, whatever the locale. */
static const GOptionEntry entries[] = {
    { "url", 'u', 0, G_OPTION_ARG_FILENAME, &options.url,
      "Connect to a server, such as jdbc:hive2://localhost:10000", "URL" },
    { "user", 'n', 0, G_OPTION_ARG_FILENAME, &options.user, "The user's name", "NAME" },
    { "password", 'p', 0, G_OPTION_ARG_FILENAME, &options.password, "The password", "TEXT" },
    { "password-file", 'w', 0, G_OPTION_ARG_FILENAME, &options.password_file,
      "Read the password from a file", "FILE" },
    { "execute", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.statements,
      "Run statements, and exit", "SQL" },
    { "file", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.files, "Run a script, and exit",
      "FILE" },
    { "init", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.init_files, "Run a script first",
      "FILE" },
    { "hivevar", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.variables, "Define ${NAME}",
      "NAME=VALUE" },
    { "hiveconf", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.settings, "Change a setting",
      "KEY=VALUE" },
    { "outputformat", 0, 0, G_OPTION_ARG_FILENAME, &options.format,
      "table, csv, tsv, csv2, tsv2, json or markdown", "NAME" },
    { "showHeader", 0, G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK, read_switch,
      "Print the columns' names (default: true)", "BOOLEAN" },
    { "silent", 0, G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK, read_switch,
      "Print only results and errors", "BOOLEAN" },
    { "force", 0, G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK, read_switch,
      "Go on with a script after a statement fails", "BOOLEAN" },
    { "data-dir", 0, 0, G_OPTION_ARG_FILENAME, &options.data_directory,
      "Without a server, keep tables here (default: $XDG_DATA_HOME/skep)", "DIR" },
    { "version", 0, 0, G_OPTION_ARG_NONE, &options.prints_version, "Print the version, and exit",
      NULL },
    G_OPTION_ENTRY_NULL,
};

static bool parse_options(SkepShell *shell, int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "A SQL shell. Without -u it needs no server, and reads "
                                          "the files that you can.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (argc > 1)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "Unknown argument %s. SQL goes after -e, and a script after -f.", argv[1]);
    shell->shows_header = !options.hides_header;
    shell->is_silent = options.is_silent;
    shell->goes_on = options.goes_on;
    shell->format = skep_output_format_find(options.format ? options.format : "table", error);
    return shell->format != NULL;
}

static bool add_settings(SkepUrl *url, const char *kind, char **assignments, GError **error)
{
    for (; assignments != NULL && *assignments != NULL; assignments++) {
        if (!skep_url_add_setting(url, kind, *assignments, error))
            return false;
    }
    return true;
}

static void override(char **field, char **option)
{
    if (*option == NULL || **option == '\0')
        return;
    g_free(*field);
    *field = g_steal_pointer(option);
}

/* In process, --hiveconf goes to the server, so that it can change any setting. */
static bool complete_url(SkepUrl *url, GError **error)
{
    if (options.password_file != NULL) {
        g_clear_pointer(&options.password, g_free);
        if (!g_file_get_contents(options.password_file, &options.password, NULL, error))
            return false;
        options.password[strcspn(options.password, "\r\n")] = '\0';
    }
    override(&url->user, &options.user);
    override(&url->password, &options.password);
    return add_settings(url, "hivevar", options.variables, error) &&
           (options.url == NULL || add_settings(url, "hiveconf", options.settings, error));
}

static SkepLink *open_link(SkepShell *shell, const SkepUrl *url, GError **error)
{
    if (options.url != NULL)
        return url->uses_http ? skep_http_link_open(url, error) : skep_binary_link_open(url, error);
    shell->embedded = skep_embedded_server_new(options.data_directory, options.settings, error);
    return shell->embedded != NULL ? skep_embedded_server_link(shell->embedded) : NULL;
}

static void run_files(SkepShell *shell, char **paths)
{
    for (; paths != NULL && *paths != NULL && !shell->is_done; paths++)
        skep_shell_run_file(shell, *paths);
}

static void run_input(SkepShell *shell)
{
    run_files(shell, options.init_files);
    for (char **sql = options.statements; sql != NULL && *sql != NULL && !shell->is_done; sql++) {
        FILE *stream = fmemopen(*sql, strlen(*sql), "r");
        skep_shell_run_stream(shell, "-e", stream);
        fclose(stream);
    }
    run_files(shell, options.files);
    if (options.statements != NULL || options.files != NULL || shell->is_done)
        return;
    if (isatty(STDIN_FILENO))
        skep_shell_converse(shell);
    else
        skep_shell_run_stream(shell, "stdin", stdin);
}

int main(int argc, char **argv)
{
    SkepShell shell = { 0 };
    g_autoptr(GError) error = NULL;
    if (!parse_options(&shell, argc, argv, &error)) {
        skep_shell_report("skep", error);
        return EXIT_USAGE;
    }
    if (options.prints_version)
        return puts("skep " PACKAGE_VERSION) < 0;

    g_autoptr(SkepUrl) url = skep_url_parse(options.url, &error);
    SkepLink *link =
        url != NULL && complete_url(url, &error) ? open_link(&shell, url, &error) : NULL;
    shell.client = link != NULL ? skep_client_open(link, url, &error) : NULL;
    if (shell.client != NULL) {
        skep_interrupts_start(shell.client, isatty(STDERR_FILENO) && !shell.is_silent);
        run_input(&shell);
        skep_interrupts_stop();
        skep_client_close(shell.client);
    } else {
        skep_shell_report("skep", error);
    }
    skep_embedded_server_free(shell.embedded);
    return error != NULL || shell.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
