/* prompt.c - the conversation at a terminal: editing, history and completion, through libedit. */
#include <editline/readline.h>
#include <locale.h>
#include <stdlib.h>

#include "clients/shell/interrupts.h"
#include "clients/shell/shell.h"
#include "functions/bind.h"
#include "parser/parser.h"

#define HISTORY_LENGTH 1000
/* In the rows of GetColumns. */
#define TABLE_NAME_COLUMN 2
#define COLUMN_NAME_COLUMN 3

/* libedit's callbacks take no argument of ours. */
static struct {
    SkepShell *shell;
    GHashTable *names; /* of tables and columns */
    size_t n_statements_then;
    GQueue matches;
} completion;

static void learn_name(SkepCell name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (name.text != NULL)
        skep_append_harmless(text, name, "");
    g_hash_table_add(completion.names, g_strdup(text->str));
}

/* Any statement may have changed the names. A failure only leaves fewer to offer. */
static void refresh_names(void)
{
    SkepClient *client = completion.shell->client;
    if (completion.n_statements_then == completion.shell->n_statements)
        return;
    completion.n_statements_then = completion.shell->n_statements;
    g_hash_table_remove_all(completion.names);
    g_autoptr(GError) error = NULL;
    const SkepOutcome *outcome = skep_client_list_columns(client, "%", &error);
    const SkepCell *cells = NULL;
    while (outcome != NULL && outcome->n_columns > COLUMN_NAME_COLUMN &&
           skep_client_next_row(client, &cells, &error) && cells != NULL) {
        learn_name(cells[TABLE_NAME_COLUMN]);
        learn_name(cells[COLUMN_NAME_COLUMN]);
    }
    skep_client_finish(client);
}

/* A keyword or a function takes the letter case of what has been typed. */
static void offer(const char *word, const char *typed, bool keeps_case)
{
    if (!g_ascii_isalpha(*word) || g_ascii_strncasecmp(word, typed, strlen(typed)) != 0)
        return;
    char *match = strdup(word);
    for (char *at = match; !keeps_case && *at != '\0'; at++)
        *at = g_ascii_isupper(*typed) ? g_ascii_toupper(*at) : g_ascii_tolower(*at);
    if (g_queue_find_custom(&completion.matches, match, (GCompareFunc) strcmp) == NULL)
        g_queue_push_tail(&completion.matches, match);
    else
        free(match);
}

static void offer_name(gpointer name, gpointer unused, gpointer typed)
{
    offer(name, typed, true);
}

/* libedit calls it until it gives NULL, and frees the words. */
static char *next_match(const char *typed, int n_calls_before)
{
    if (n_calls_before == 0 && *typed != '\0') {
        refresh_names();
        g_hash_table_foreach(completion.names, offer_name, (gpointer) typed);
        bool reserved = false;
        for (size_t i = 0; skep_keyword_at(i, &reserved) != NULL; i++)
            offer(skep_keyword_at(i, &reserved), typed, false);
        for (const char *const *name = skep_function_names(); *name != NULL; name++)
            offer(*name, typed, false);
    }
    return g_queue_pop_head(&completion.matches);
}

/* After a quote, libedit's own completion of file names takes over. */
static char **complete(const char *typed, int start, int end)
{
    rl_attempted_completion_over = start == 0 || strchr("'`\"", rl_line_buffer[start - 1]) == NULL;
    return rl_attempted_completion_over ? rl_completion_matches(typed, next_match) : NULL;
}

static char *history_path(void)
{
    g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "skep", NULL);
    g_mkdir_with_parents(folder, 0700);
    return g_build_filename(folder, "history", NULL);
}

/* A statement of several lines is one entry. */
static void remember(GString *entry, const char *line, bool is_whole)
{
    g_string_append_printf(entry, "%s%s", entry->len > 0 ? "\n" : "", line);
    if (!is_whole)
        return;
    if (*g_strstrip(entry->str) != '\0')
        add_history(entry->str);
    g_string_truncate(entry, 0);
}

static void converse(SkepShell *shell)
{
    g_auto(SkepScript) script;
    skep_script_init(&script, NULL);
    g_autoptr(GString) entry = g_string_new(NULL);
    while (!shell->is_done) {
        skep_interrupts_reset();
        char *line = readline(skep_script_is_open(&script) ? "  ... " : "skep> ");
        if (line == NULL) {
            putchar('\n');
            shell->is_done = !skep_interrupted();
        } else {
            skep_shell_take_line(shell, &script, line, strlen(line));
        }
        if (skep_interrupted())
            skep_script_discard(&script);
        remember(entry, line != NULL ? line : "", !skep_script_is_open(&script));
        free(line);
    }
}

void skep_shell_converse(SkepShell *shell)
{
    setlocale(LC_CTYPE, "");
    completion.shell = shell;
    completion.names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    completion.n_statements_then = SIZE_MAX;
    rl_readline_name = "skep";
    rl_basic_word_break_characters = " \t\n\"'`()=<>,;+*!";
    rl_attempted_completion_function = complete;

    g_autofree char *history = history_path();
    using_history();
    stifle_history(HISTORY_LENGTH);
    read_history(history);
    if (!shell->is_silent)
        fputs("Skep " PACKAGE_VERSION ". End a statement with ; and leave with !quit or Ctrl-D.\n",
              stderr);
    converse(shell);
    write_history(history);
    g_hash_table_unref(completion.names);
}
