/* shell.c - splits text into statements, runs them, and says how they went. */
#include "clients/shell/shell.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/quotes.h"
#include "clients/shell/interrupts.h"
#include "parser/parser.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_SCRIPT_DEPTH 50

void skep_shell_report(const char *where, const GError *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (where != NULL)
        g_string_append_printf(text, "%s: ", where);
    g_string_append(text, "Error: ");
    skep_append_harmless(text, skep_cell_of(error->message), "\n\t");
    fprintf(stderr, "%s\n", text->str);
}

static void report_failure(SkepShell *shell, const char *name, size_t line, const GError *error)
{
    g_autofree char *where = name != NULL ? g_strdup_printf("%s:%zu", name, line) : NULL;
    skep_shell_report(where, error);
    if (name == NULL)
        return;
    shell->has_failed = true;
    shell->is_done |= !shell->goes_on || skep_interrupted();
}

/* Spark gives every statement a result: one column of this name, and no rows. */
static bool is_placeholder(const SkepOutcome *outcome)
{
    return outcome->n_columns == 0 ||
           (outcome->n_columns == 1 && strcmp(outcome->names[0], "Result") == 0);
}

/* *n_rows is -1 for a statement without a result. */
static bool print_rows(SkepShell *shell, const SkepOutcome *outcome, int64_t *n_rows,
                       GError **error)
{
    const SkepCell *cells = NULL;
    *n_rows = -1;
    if (!skep_client_next_row(shell->session.client, &cells, error))
        return false;
    skep_interrupts_hide_progress();
    if (cells == NULL && is_placeholder(outcome))
        return true;
    SkepOutput output;
    skep_output_begin(&output, shell->style, outcome);
    bool going = true;
    while (going && cells != NULL)
        going = (!skep_interrupted() ||
                 skep_fail(error, SKEP_ERROR_QUERY_CANCELED, "The statement was canceled.")) &&
                skep_output_add_row(&output, cells, error) &&
                skep_client_next_row(shell->session.client, &cells, error);
    *n_rows = (int64_t) output.n_rows;
    return skep_output_end(&output, error) && going;
}

static void print_summary(int64_t n_rows, int64_t n_modified_rows, double seconds)
{
    int64_t count = n_rows >= 0 ? n_rows : n_modified_rows;
    if (count < 0)
        fprintf(stderr, "Done (%.3f seconds)\n", seconds);
    else
        fprintf(stderr, "%" PRId64 " row%s %s (%.3f seconds)\n", count, count == 1 ? "" : "s",
                n_rows >= 0 ? "selected" : "affected", seconds);
}

/* In process, the first statement that needs the data directory opens it. */
static const SkepOutcome *start_with_data(SkepShell *shell, SkepStarter start, const char *argument,
                                          GError **error)
{
    if (shell->session.embedded != NULL)
        skep_embedded_server_missed_data(shell->session.embedded);
    const SkepOutcome *outcome = start(shell->session.client, argument, error);
    if (outcome != NULL || shell->session.embedded == NULL ||
        !skep_embedded_server_missed_data(shell->session.embedded))
        return outcome;
    g_clear_error(error);
    skep_client_finish(shell->session.client);
    if (!skep_embedded_server_open_data(shell->session.embedded, error))
        return NULL;
    return start(shell->session.client, argument, error);
}

bool skep_shell_run(SkepShell *shell, SkepStarter start, const char *argument, GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    shell->n_statements++;
    skep_interrupts_begin_statement(shell->session.client,
                                    !shell->is_silent && isatty(STDERR_FILENO));
    const SkepOutcome *outcome = start_with_data(shell, start, argument, error);
    int64_t n_rows = -1;
    bool succeeded = outcome != NULL && print_rows(shell, outcome, &n_rows, error);
    if (succeeded && !shell->is_silent)
        print_summary(n_rows, outcome->n_modified_rows, g_timer_elapsed(timer, NULL));
    skep_client_finish(shell->session.client);
    skep_interrupts_end_statement();
    return succeeded;
}

static size_t count_lines(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

static void run_statement(SkepShell *shell, SkepScript *script, const char *text, size_t length)
{
    size_t start = skep_skip_comments(text, length);
    size_t line = script->line + count_lines(text, start);
    script->line += count_lines(text, length);
    if (start == length)
        return;
    g_autofree char *sql = g_strndup(text + start, length - start);
    g_autoptr(GError) error = NULL;
    if (strlen(sql) < length - start)
        skep_error_set(&error, SKEP_ERROR_PARSE_SYNTAX_ERROR, SKEP_NO_SPAN,
                       "The statement holds a NUL byte. The text must be UTF-8.");
    if (error != NULL || !skep_shell_run(shell, skep_client_execute, sql, &error))
        report_failure(shell, script->name, line, error);
}

/* Finds the next semicolon outside quotes and comments. Quotes that are still open are scanned
 * again when more has come. */
static bool find_end(SkepScript *script)
{
    const char *text = script->pending->str;
    const char *end = text + script->pending->len;
    while (text + script->n_scanned < end) {
        const char *at = text + script->n_scanned;
        const char *after = skep_end_of_quoted(text, at, end);
        if (*at == ';' || after == end)
            return *at == ';';
        script->n_scanned = MAX(after, at + 1) - text;
    }
    return false;
}

void skep_script_init(SkepScript *script, const char *name)
{
    *script = (SkepScript){ .name = name, .pending = g_string_new(NULL), .line = 1 };
}

void skep_script_clear(SkepScript *script)
{
    g_string_free(script->pending, true);
}

bool skep_script_is_open(const SkepScript *script)
{
    const GString *pending = script->pending;
    return script->n_scanned < pending->len ||
           skep_skip_comments(pending->str, pending->len) < pending->len;
}

void skep_script_discard(SkepScript *script)
{
    script->line += count_lines(script->pending->str, script->pending->len);
    g_string_truncate(script->pending, 0);
    script->n_scanned = 0;
}

void skep_shell_take_line(SkepShell *shell, SkepScript *script, const char *line, size_t length)
{
    const char *first = line + strspn(line, " \t");
    if (*first == '!' && !skep_script_is_open(script)) {
        g_autoptr(GError) error = NULL;
        skep_script_discard(script);
        if (!skep_shell_run_command(shell, first + 1, &error))
            report_failure(shell, script->name, script->line, error);
        script->line++;
        return;
    }
    g_string_append_c(g_string_append_len(script->pending, line, (gssize) length), '\n');
    size_t start = 0;
    while (!shell->is_done && !skep_interrupted() && find_end(script)) {
        run_statement(shell, script, script->pending->str + start, script->n_scanned - start);
        start = ++script->n_scanned;
    }
    g_string_erase(script->pending, 0, (gssize) start);
    script->n_scanned -= start;
}

static void read_stream(SkepShell *shell, const char *name, FILE *stream)
{
    g_auto(SkepScript) script;
    skep_script_init(&script, name);
    g_autofree char *line = NULL;
    size_t capacity = 0;
    ssize_t length = 0;
    for (bool is_first = true; !shell->is_done && !skep_interrupted() &&
                               (length = getline(&line, &capacity, stream)) >= 0;
         is_first = false) {
        length -= line[length - 1] == '\n';
        line[length] = '\0';
        size_t skipped = is_first && g_str_has_prefix(line, BYTE_ORDER_MARK) ? 3 : 0;
        skep_shell_take_line(shell, &script, line + skipped, length - skipped);
    }
    g_autoptr(GError) error = NULL;
    if (shell->is_done)
        return;
    if (skep_interrupted())
        skep_error_set(&error, SKEP_ERROR_QUERY_CANCELED, SKEP_NO_SPAN, "The script was stopped.");
    else if (ferror(stream))
        skep_fail_errno(&error, "read", name);
    if (error != NULL)
        report_failure(shell, name, script.line, error);
    else
        run_statement(shell, &script, script.pending->str, script.pending->len);
}

void skep_shell_run_stream(SkepShell *shell, const char *name, FILE *stream)
{
    if (++shell->depth <= MAX_SCRIPT_DEPTH) {
        read_stream(shell, name, stream);
    } else {
        g_autoptr(GError) error = NULL;
        skep_error_set(&error, SKEP_ERROR_PARSE_SYNTAX_ERROR, SKEP_NO_SPAN,
                       "Scripts run each other more than %d deep.", MAX_SCRIPT_DEPTH);
        report_failure(shell, name, 1, error);
        shell->is_done = true;
    }
    shell->depth--;
}

void skep_shell_run_file(SkepShell *shell, const char *path)
{
    FILE *stream = fopen(path, "re");
    if (stream != NULL) {
        skep_shell_run_stream(shell, path, stream);
        fclose(stream);
        return;
    }
    g_autoptr(GError) error = NULL;
    skep_fail_errno(&error, "open", path);
    skep_shell_report(NULL, error);
    shell->has_failed = shell->is_done = true;
}
