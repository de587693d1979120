/* prompt.c - the conversation at a terminal: editing, history and completion, through libedit. */
#include <editline/readline.h>
#include <locale.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "clients/shell/interrupts.h"
#include "clients/shell/shell.h"
#include "functions/bind.h"
#include "parser/parser.h"

#define HISTORY_LENGTH 1000
/* In the rows of GetColumns. */
#define SCHEMA_NAME_COLUMN 1
#define COLUMN_NAME_COLUMN 3
#define CONTROL_C 3

/* libedit's callbacks take no argument of ours. */
static struct {
    SkepShell *shell;
    GHashTable *names; /* of databases, tables and columns */
    size_t n_statements_then;
    GHashTable *matches;
    GHashTableIter next_match;
} completion;

static bool is_line_dropped;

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
    SkepClient *client = completion.shell->session.client;
    if (completion.n_statements_then == completion.shell->n_statements)
        return;
    completion.n_statements_then = completion.shell->n_statements;
    g_hash_table_remove_all(completion.names);
    g_autoptr(GError) error = NULL;
    const SkepOutcome *outcome = skep_client_search_columns(client, NULL, "%", NULL, &error);
    const SkepCell *cells = NULL;
    while (outcome != NULL && outcome->n_columns > COLUMN_NAME_COLUMN &&
           skep_client_next_row(client, &cells, &error) && cells != NULL) {
        for (size_t i = SCHEMA_NAME_COLUMN; i <= COLUMN_NAME_COLUMN; i++)
            learn_name(cells[i]);
    }
    skep_client_finish(client);
}

/* What precedes a dot stays. A keyword or a function takes the letter case of what has been typed.
 */
static void offer(const char *word, const char *typed, bool keeps_case)
{
    const char *dot = strrchr(typed, '.');
    const char *start = dot != NULL ? dot + 1 : typed;
    if ((!g_ascii_isalpha(*word) && *start == '\0') ||
        g_ascii_strncasecmp(word, start, strlen(start)) != 0)
        return;
    g_autofree char *cased = keeps_case                ? g_strdup(word)
                             : g_ascii_isupper(*start) ? g_ascii_strup(word, -1)
                                                       : g_ascii_strdown(word, -1);
    g_hash_table_add(completion.matches,
                     g_strdup_printf("%.*s%s", (int) (start - typed), typed, cased));
}

static void offer_name(gpointer name, gpointer unused, gpointer typed)
{
    offer(name, typed, true);
}

static void find_matches(const char *typed)
{
    refresh_names();
    g_hash_table_foreach(completion.names, offer_name, (gpointer) typed);
    if (strchr(typed, '.') != NULL || !g_ascii_isalpha(*typed))
        return;
    bool reserved = false;
    for (size_t i = 0; skep_keyword_at(i, &reserved) != NULL; i++)
        offer(skep_keyword_at(i, &reserved), typed, false);
    for (const char *const *name = skep_function_names(); *name != NULL; name++)
        offer(*name, typed, false);
}

/* libedit calls it until it gives NULL, and frees the words. */
static char *next_match(const char *typed, int n_calls_before)
{
    if (n_calls_before == 0) {
        if (*typed != '\0')
            find_matches(typed);
        g_hash_table_iter_init(&completion.next_match, completion.matches);
    }
    gpointer match = NULL;
    if (g_hash_table_iter_next(&completion.next_match, &match, NULL))
        g_hash_table_iter_steal(&completion.next_match);
    return match;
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

/* A statement of several lines is one entry. !connect is left out, as it may hold a password. */
static void remember(GString *entry, const char *line, bool is_whole)
{
    g_string_append_printf(entry, "%s%s", entry->len > 0 ? "\n" : "", line);
    if (!is_whole)
        return;
    if (*g_strstrip(entry->str) != '\0' && !g_str_has_prefix(entry->str, "!connect"))
        add_history(entry->str);
    g_string_truncate(entry, 0);
}

static int drop_line(int count, int key)
{
    is_line_dropped = true;
    rl_done = true;
    return 0;
}

/* From before the prompt shows, Ctrl-C is a key like any other. As a signal, libedit would miss it
 * unless it came during a read. libedit restores the terminal when the line ends. */
static int make_control_c_a_key(void)
{
    rl_prep_terminal(true);
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) != 0)
        return -1;
    modes.c_cc[VINTR] = _POSIX_VDISABLE;
    return tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

static void converse(SkepShell *shell)
{
    g_auto(SkepScript) script;
    skep_script_init(&script, NULL);
    g_autoptr(GString) entry = g_string_new(NULL);
    while (!shell->is_done) {
        is_line_dropped = false;
        rl_resize_terminal(); /* it may have changed while a statement ran */
        char *line = readline(skep_script_is_open(&script) ? "  ... " : "skep> ");
        is_line_dropped |= line == NULL && skep_interrupted();
        skep_interrupts_reset();
        if (line != NULL && !is_line_dropped) {
            skep_shell_take_line(shell, &script, line, strlen(line));
        } else {
            puts(is_line_dropped ? "^C" : "");
            shell->is_done = !is_line_dropped;
        }
        if (is_line_dropped || skep_interrupted())
            skep_script_discard(&script);
        skep_interrupts_reset();
        remember(entry, line != NULL ? line : "", !skep_script_is_open(&script));
        free(line);
    }
}

void skep_shell_converse(SkepShell *shell)
{
    setlocale(LC_CTYPE, "");
    shell->is_at_prompt = true;
    completion.shell = shell;
    completion.matches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    completion.names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    completion.n_statements_then = SIZE_MAX;
    rl_readline_name = "skep";
    rl_basic_word_break_characters = " \t\n\"'`()=<>,;+*!";
    rl_attempted_completion_function = complete;
    rl_pre_input_hook = make_control_c_a_key;
    rl_initialize();
    rl_add_defun("skep-drop-line", drop_line, CONTROL_C);

    g_autofree char *history = history_path();
    using_history();
    stifle_history(HISTORY_LENGTH);
    read_history(history);
    if (!shell->is_silent)
        fputs("Skep " PACKAGE_VERSION
              ". End a statement with ; and leave with Ctrl-D. !help has more.\n",
              stderr);
    converse(shell);
    write_history(history);
    g_hash_table_unref(completion.names);
    g_hash_table_unref(completion.matches);
}
