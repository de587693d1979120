/* passwd.c - skep-passwd: adds, changes and removes the users of a password file. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "service/auth/password_file.h"

#define EXIT_USAGE 2

static char *read_line(void)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    return getline(&line, &capacity, stdin) > 0 ? g_strndup(line, strcspn(line, "\r\n"))
                                                : g_strdup("");
}

static char *read_password(GError **error)
{
    if (!isatty(STDIN_FILENO))
        return read_line();
    g_autofree char *password = g_strdup(getpass("New password: "));
    if (password != NULL && g_strcmp0(password, getpass("The same again: ")) == 0)
        return g_steal_pointer(&password);
    skep_error_set(error, SKEP_ERROR_ACCESS_DENIED, SKEP_NO_SPAN, "The two passwords differ.");
    return NULL;
}

static bool set_password(const char *path, const char *user, GError **error)
{
    g_autofree char *password = read_password(error);
    return password != NULL && skep_password_file_update(path, user, password, error);
}

int main(int argc, char **argv)
{
    gboolean deletes = false;
    const GOptionEntry entries[] = {
        { "delete", 'd', 0, G_OPTION_ARG_NONE, &deletes, "Remove the user", NULL },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FILE USER");
    g_option_context_set_summary(context, "Sets a user's password in skepd's password file. It "
                                          "asks at a terminal, or reads a line of standard input.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error) || argc != 3) {
        fprintf(stderr, "skep-passwd: %s. skep-passwd --help says more.\n",
                error != NULL ? error->message : "Name a file and a user");
        return EXIT_USAGE;
    }
    if (deletes ? skep_password_file_update(argv[1], argv[2], NULL, &error)
                : set_password(argv[1], argv[2], &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "skep-passwd: %s\n", error->message);
    return EXIT_FAILURE;
}
