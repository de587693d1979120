/* output.c - the formats that need to see only one row at a time. */
#include "clients/shell/output.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "vector/value_text.h"

#define FLUSH_SIZE ((size_t) 64 << 10)
#define DEFAULT_WIDTH 80

SkepCell skep_output_or_null_word(const SkepOutput *output, SkepCell cell)
{
    if (cell.text != NULL)
        return cell;
    const SkepOutputStyle *style = &output->style;
    return skep_cell_of(
        style->leaves_nulls_empty || style->format->writes_null_as_nothing ? "" : "NULL");
}

bool skep_output_is_numeric(const SkepOutput *output, size_t column)
{
    SkepTTypeId type = output->result->types[column];
    return (type >= SKEP_T_TYPE_ID_TINYINT && type <= SKEP_T_TYPE_ID_DOUBLE) ||
           type == SKEP_T_TYPE_ID_DECIMAL;
}

/* Besides the control characters, these break a line or turn the text after them around. */
static bool steers(gunichar character)
{
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void skep_append_harmless(GString *to, SkepCell text, const char *spared)
{
    const char *end = text.text + text.length;
    for (const char *at = text.text; at < end;) {
        gunichar character = g_utf8_get_char_validated(at, end - at);
        bool is_plain = g_unichar_validate(character) &&
                        (!steers(character) || (*at != '\0' && strchr(spared, *at)));
        const char *next = is_plain ? g_utf8_next_char(at) : at + 1;
        if (is_plain)
            g_string_append_len(to, at, next - at);
        else if (*at == '\n' || *at == '\t')
            g_string_append(to, *at == '\n' ? "\\n" : "\\t");
        else
            g_string_append_printf(to, "\\x%02x", (uint8_t) *at);
        at = next;
    }
}

static bool needs_quotes(SkepCell cell, char delimiter)
{
    bool found = false;
    for (size_t i = 0; i < cell.length; i++)
        found |= cell.text[i] == delimiter || cell.text[i] == '"' || cell.text[i] == '\n' ||
                 cell.text[i] == '\r';
    return found;
}

static void add_quoted(GString *line, SkepCell cell)
{
    g_string_append_c(line, '"');
    for (size_t i = 0; i < cell.length; i++) {
        if (cell.text[i] == '"')
            g_string_append_c(line, '"');
        g_string_append_c(line, cell.text[i]);
    }
    g_string_append_c(line, '"');
}

/* An empty string is quoted where NULL is written as nothing. */
static void add_field(SkepOutput *output, size_t column, SkepCell cell)
{
    const SkepOutputFormat *format = output->style.format;
    char delimiter = format->delimiter != 0 ? format->delimiter : output->style.dsv_delimiter;
    if (needs_quotes(cell, delimiter) ||
        (cell.text != NULL && cell.length == 0 && format->writes_null_as_nothing)) {
        add_quoted(output->pending, cell);
    } else {
        cell = skep_output_or_null_word(output, cell);
        g_string_append_len(output->pending, cell.text, (gssize) cell.length);
    }
    g_string_append_c(output->pending, column + 1 < output->result->n_columns ? delimiter : '\n');
}

static void begin_delimited(SkepOutput *output)
{
    for (size_t i = 0; output->style.shows_header && i < output->result->n_columns; i++)
        add_field(output, i, skep_cell_of(output->result->names[i]));
}

static void add_delimited_row(SkepOutput *output, const SkepCell *cells)
{
    for (size_t i = 0; i < output->result->n_columns; i++)
        add_field(output, i, cells[i]);
}

/* NaN and the infinities are no JSON numbers, and binary values become Base64. */
static void add_json_value(SkepOutput *output, size_t column, SkepCell cell)
{
    SkepTTypeId type = output->result->types[column];
    if (cell.text == NULL) {
        g_string_append(output->pending, "null");
    } else if (type == SKEP_T_TYPE_ID_BINARY) {
        g_autofree char *encoded = g_base64_encode((const guchar *) cell.text, cell.length);
        skep_append_json_string(output->pending, encoded, strlen(encoded));
    } else if (type == SKEP_T_TYPE_ID_BOOLEAN ||
               (skep_output_is_numeric(output, column) && cell.length > 0 &&
                g_ascii_isdigit(cell.text[cell.length - 1]))) {
        g_string_append_len(output->pending, cell.text, (gssize) cell.length);
    } else {
        skep_append_json_string(output->pending, cell.text, cell.length);
    }
}

static void add_json_row(SkepOutput *output, const SkepCell *cells)
{
    for (size_t i = 0; i < output->result->n_columns; i++) {
        const char *name = output->result->names[i];
        g_string_append_c(output->pending, i == 0 ? '{' : ',');
        skep_append_json_string(output->pending, name, strlen(name));
        g_string_append_c(output->pending, ':');
        add_json_value(output, i, cells[i]);
    }
    g_string_append(output->pending, "}\n");
}

static void add_markdown_cell(SkepOutput *output, size_t column, SkepCell cell)
{
    g_autoptr(GString) text = g_string_new(NULL);
    skep_append_harmless(text, skep_output_or_null_word(output, cell), "");
    g_string_append(output->pending, "| ");
    for (const char *at = text->str; *at != '\0'; at++) {
        if (strchr("\\|`*_[<&~", *at) != NULL)
            g_string_append_c(output->pending, '\\');
        g_string_append_c(output->pending, *at);
    }
    g_string_append(output->pending, column + 1 < output->result->n_columns ? " " : " |\n");
}

static void begin_markdown(SkepOutput *output)
{
    size_t n_columns = output->result->n_columns;
    if (!output->style.shows_header)
        return;
    for (size_t i = 0; i < n_columns; i++)
        add_markdown_cell(output, i, skep_cell_of(output->result->names[i]));
    for (size_t i = 0; i < n_columns; i++)
        g_string_append(output->pending, skep_output_is_numeric(output, i) ? "|--:" : "|---");
    g_string_append(output->pending, "|\n");
}

static void add_markdown_row(SkepOutput *output, const SkepCell *cells)
{
    for (size_t i = 0; i < output->result->n_columns; i++)
        add_markdown_cell(output, i, cells[i]);
}

/* csv2, tsv2 and dsv are beeline's, which write NULL as a word. */
static const SkepOutputFormat *const formats[] = {
    &skep_aligned_format,
    &skep_vertical_format,
    &(SkepOutputFormat){ "csv", begin_delimited, add_delimited_row, .delimiter = ',',
                         .writes_null_as_nothing = true },
    &(SkepOutputFormat){ "tsv", begin_delimited, add_delimited_row, .delimiter = '\t',
                         .writes_null_as_nothing = true },
    &(SkepOutputFormat){ "csv2", begin_delimited, add_delimited_row, .delimiter = ',' },
    &(SkepOutputFormat){ "tsv2", begin_delimited, add_delimited_row, .delimiter = '\t' },
    &(SkepOutputFormat){ "dsv", begin_delimited, add_delimited_row },
    &(SkepOutputFormat){ "json", NULL, add_json_row },
    &(SkepOutputFormat){ "markdown", begin_markdown, add_markdown_row },
};

const SkepOutputFormat *skep_output_format_find(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(name, formats[i]->name) == 0)
            return formats[i];
    }
    skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                   "There is no output format called %s. Choose " SKEP_OUTPUT_FORMATS ".", name);
    return NULL;
}

size_t skep_terminal_width(int descriptor)
{
    struct winsize size = { 0 };
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col > 0 ? size.ws_col : DEFAULT_WIDTH;
}

static bool flush(SkepOutput *output, GError **error)
{
    GString *text = output->pending;
    if (output->terminal_width > 0) {
        g_autofree char *raw = g_memdup2(text->str, text->len + 1);
        SkepCell whole = { raw, text->len };
        skep_append_harmless(g_string_truncate(text, 0), whole, "\n\t");
    }
    bool written = fwrite(text->str, 1, text->len, stdout) == text->len && fflush(stdout) == 0;
    g_string_truncate(text, 0);
    return written || skep_fail_errno(error, "write to", "standard output");
}

void skep_output_begin(SkepOutput *output, SkepOutputStyle style, const SkepOutcome *result)
{
    *output = (SkepOutput){ style, result, skep_terminal_width(STDOUT_FILENO),
                            .pending = g_string_new(NULL) };
    if (style.format->begin != NULL)
        style.format->begin(output);
}

bool skep_output_add_row(SkepOutput *output, const SkepCell *cells, GError **error)
{
    output->style.format->add_row(output, cells);
    output->n_rows++;
    return output->pending->len < FLUSH_SIZE || flush(output, error);
}

bool skep_output_end(SkepOutput *output, GError **error)
{
    if (output->style.format->end != NULL)
        output->style.format->end(output);
    bool written = flush(output, error);
    g_string_free(output->pending, true);
    return written;
}
