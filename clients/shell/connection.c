/* connection.c - the shell's session: on a server, or on the engine in this process. */
#include <unistd.h>

#include "clients/shell/shell.h"

static bool add_settings(SkepUrl *url, const char *kind, char **assignments, GError **error)
{
    for (; assignments != NULL && *assignments != NULL; assignments++) {
        if (!skep_url_add_setting(url, kind, *assignments, error))
            return false;
    }
    return true;
}

static void override(char **field, const char *value)
{
    if (value == NULL || *value == '\0')
        return;
    g_free(*field);
    *field = g_strdup(value);
}

static bool open_remote(SkepShellSession *session, GError **error)
{
    SkepUrl *url = session->url;
    SkepLink *link = skep_link_open(url, error);
    session->client = link != NULL ? skep_client_open(link, url, error) : NULL;
    return session->client != NULL;
}

/* As in psql, a password is asked for only once the server has turned out to want one. */
static bool sign_in(SkepShellSession *session, const SkepShellLogin *login, GError **error)
{
    if (open_remote(session, error))
        return true;
    if (!g_error_matches(*error, SKEP_ERROR, SKEP_ERROR_ACCESS_DENIED) || login->password != NULL ||
        session->url->principal != NULL || !isatty(STDIN_FILENO))
        return false;
    g_clear_error(error);
    override(&session->url->password, getpass("Password: "));
    return open_remote(session, error);
}

/* --hiveconf goes to the server, so that it can change any setting. */
static bool open_embedded(SkepShellSession *session, const SkepShellLogin *login, GError **error)
{
    session->embedded = skep_embedded_server_new(login->data_directory, login->settings, error);
    if (session->embedded != NULL)
        session->client =
            skep_client_open(skep_embedded_server_link(session->embedded), session->url, error);
    return session->client != NULL;
}

static bool open_session(SkepShellSession *session, const char *url, const SkepShellLogin *login,
                         GError **error)
{
    session->url = skep_url_parse(url, error);
    if (session->url == NULL || !add_settings(session->url, "hivevar", login->variables, error))
        return false;
    override(&session->url->user, login->user);
    override(&session->url->password, login->password);
    if (url == NULL)
        return open_embedded(session, login, error);
    return add_settings(session->url, "hiveconf", login->settings, error) &&
           sign_in(session, login, error);
}

void skep_shell_session_close(SkepShellSession *session)
{
    skep_client_close(session->client);
    skep_embedded_server_free(session->embedded);
    skep_url_free(session->url);
    *session = (SkepShellSession){ 0 };
}

bool skep_shell_connect(SkepShell *shell, const char *url, const SkepShellLogin *login,
                        GError **error)
{
    SkepShellSession session = { 0 };
    if (!open_session(&session, url, login, error)) {
        skep_shell_session_close(&session);
        return false;
    }
    skep_shell_session_close(&shell->session);
    shell->session = session;
    shell->n_statements++;
    return true;
}
