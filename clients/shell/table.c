/* table.c - rows in aligned columns.
 *
 * The first rows are held back to choose the widths, and the rest stream. On a terminal the widest
 * columns are cut until the table fits. Anywhere else no value is ever cut. */
#include "clients/shell/output.h"

#define SAMPLE_ROWS 1000
#define LEAST_CUT_WIDTH 6
#define BORDER_WIDTH 3 /* "| " before a value and " " after it */
#define ELLIPSIS "…"

typedef struct {
    size_t *widths;
    GPtrArray *held; /* the texts of the sample's cells; NULL once the widths are chosen */
} Table;

static size_t character_width(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    if (character < 0x80)
        return 1;
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

static size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text != '\0'; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

static char *shown_text(SkepCell cell)
{
    GString *text = g_string_new(cell.text == NULL ? "NULL" : "");
    if (cell.text != NULL)
        skep_append_harmless(text, cell, "");
    return g_string_free(text, false);
}

static void repeat(GString *line, char character, size_t count)
{
    for (; count > 0; count--)
        g_string_append_c(line, character);
}

static void add_cut_text(GString *line, const char *text, size_t room)
{
    for (; character_width(text) < room; text = g_utf8_next_char(text)) {
        room -= character_width(text);
        g_string_append_len(line, text, g_utf8_next_char(text) - text);
    }
    repeat(g_string_append(line, ELLIPSIS), ' ', room - 1);
}

/* A number is never cut, as what is left of it would read as another. */
static void add_cell(SkepOutput *output, size_t column, const char *text, bool is_number)
{
    GString *line = g_string_append(output->pending, "| ");
    size_t room = ((Table *) output->state)->widths[column];
    size_t width = text_width(text);
    size_t padding = room - MIN(room, width);
    if (width > room && output->terminal_width > 0 && !is_number) {
        add_cut_text(line, text, room);
    } else {
        repeat(line, ' ', is_number ? padding : 0);
        repeat(g_string_append(line, text), ' ', is_number ? 0 : padding);
    }
    g_string_append(line, column + 1 < output->result->n_columns ? " " : " |\n");
}

static void add_rule(SkepOutput *output)
{
    const Table *table = output->state;
    for (size_t i = 0; i < output->result->n_columns; i++)
        repeat(g_string_append_c(output->pending, '+'), '-', table->widths[i] + 2);
    g_string_append(output->pending, "+\n");
}

static size_t width_under_cap(const SkepOutput *output, size_t column, size_t cap)
{
    size_t width = ((Table *) output->state)->widths[column];
    return skep_output_is_numeric(output, column) ? width : MIN(width, cap);
}

static size_t total_width(const SkepOutput *output, size_t cap)
{
    size_t total = 1;
    for (size_t i = 0; i < output->result->n_columns; i++)
        total += width_under_cap(output, i, cap) + BORDER_WIDTH;
    return total;
}

static void fit_terminal(SkepOutput *output)
{
    Table *table = output->state;
    size_t cap = output->terminal_width;
    while (cap > LEAST_CUT_WIDTH && total_width(output, cap) > output->terminal_width)
        cap--;
    for (size_t i = 0; i < output->result->n_columns; i++)
        table->widths[i] = width_under_cap(output, i, cap);
}

/* The names are held as the first row. */
static void release_sample(SkepOutput *output)
{
    Table *table = output->state;
    g_autoptr(GPtrArray) held = g_steal_pointer(&table->held);
    size_t n_columns = output->result->n_columns;
    if (output->terminal_width > 0)
        fit_terminal(output);
    add_rule(output);
    for (size_t i = 0; i < held->len; i++) {
        bool is_name = output->shows_header && i < n_columns;
        add_cell(output, i % n_columns, held->pdata[i],
                 !is_name && skep_output_is_numeric(output, i % n_columns));
        if (is_name && i + 1 == n_columns && held->len > n_columns)
            add_rule(output);
    }
}

static void hold(Table *table, size_t column, SkepCell cell)
{
    char *text = shown_text(cell);
    table->widths[column] = MAX(MAX(table->widths[column], 1), text_width(text));
    g_ptr_array_add(table->held, text);
}

static void begin_table(SkepOutput *output)
{
    const SkepOutcome *result = output->result;
    Table *table = output->state = g_new(Table, 1);
    *table = (Table){ g_new0(size_t, result->n_columns), g_ptr_array_new_with_free_func(g_free) };
    for (size_t i = 0; output->shows_header && i < result->n_columns; i++)
        hold(table, i, (SkepCell){ result->names[i], strlen(result->names[i]) });
}

static void add_table_row(SkepOutput *output, const SkepCell *cells)
{
    Table *table = output->state;
    if (output->n_rows == SAMPLE_ROWS)
        release_sample(output);
    for (size_t i = 0; i < output->result->n_columns; i++) {
        if (table->held != NULL) {
            hold(table, i, cells[i]);
            continue;
        }
        g_autofree char *text = shown_text(cells[i]);
        add_cell(output, i, text, skep_output_is_numeric(output, i));
    }
}

static void end_table(SkepOutput *output)
{
    g_autofree Table *table = output->state;
    if (table->held != NULL)
        release_sample(output);
    add_rule(output);
    g_free(table->widths);
}

const SkepOutputFormat skep_aligned_format = { "table", begin_table, add_table_row, end_table };
