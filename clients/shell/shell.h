/* shell.h - takes text a line at a time, and runs each statement and !command that it completes. */
#pragma once

#include <stdio.h>

#include "clients/shell/embedded.h"
#include "clients/shell/output.h"

/* What the flags say of every session. Any of it may be NULL. */
typedef struct {
    char *user, *password;
    char **variables, **settings;
    char *data_directory;
} SkepShellLogin;

typedef struct {
    SkepUrl *url;
    SkepEmbeddedServer *embedded; /* or NULL */
    SkepClient *client;
} SkepShellSession;

typedef struct {
    SkepShellLogin login;
    SkepShellSession session;
    SkepOutputStyle style;
    bool is_silent;
    bool goes_on; /* after a statement has failed */

    bool is_at_prompt;
    int depth; /* of scripts that run scripts */
    bool has_failed;
    bool is_done;
    size_t n_statements; /* run so far */
} SkepShell;

/* A NULL URL means the engine in this process. On failure the session stays as it was. */
bool skep_shell_connect(SkepShell *shell, const char *url, const SkepShellLogin *login,
                        GError **error);
void skep_shell_session_close(SkepShellSession *session);

/* Changes a preference, by beeline's name for it. */
bool skep_shell_set(SkepShell *shell, const char *name, const char *value, GError **error);
/* The line comes without its !. */
bool skep_shell_run_command(SkepShell *shell, const char *line, GError **error);

typedef const SkepOutcome *(*SkepStarter)(SkepClient *client, const char *argument, GError **error);

/* Starts an operation, and prints its result. */
bool skep_shell_run(SkepShell *shell, SkepStarter start, const char *argument, GError **error);

/* A source of statements. */
typedef struct {
    const char *name; /* for errors; NULL at the prompt */
    GString *pending; /* a statement that has not ended */
    size_t n_scanned; /* its bytes that are known to hold no end */
    size_t line;      /* on which `pending` begins */
} SkepScript;

void skep_script_init(SkepScript *script, const char *name);
void skep_script_clear(SkepScript *script);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepScript, skep_script_clear)

/* Whether it is in the middle of a statement. */
bool skep_script_is_open(const SkepScript *script);
void skep_script_discard(SkepScript *script);

/* The line comes without its line break. */
void skep_shell_take_line(SkepShell *shell, SkepScript *script, const char *line, size_t length);
/* In these two, the last statement needs no semicolon. */
void skep_shell_run_stream(SkepShell *shell, const char *name, FILE *stream);
void skep_shell_run_file(SkepShell *shell, const char *path);

/* Reads from the terminal, with editing, history and completion, until the user leaves. */
void skep_shell_converse(SkepShell *shell);

/* To standard error, made harmless. */
void skep_shell_report(const char *where, const GError *error);
