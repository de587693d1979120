/* table.c - rows in aligned columns, or each as a record with a line for each column.
 *
 * The first rows are held back to choose the widths, and the rest stream. On a terminal the widest
 * columns are cut until the table fits, a lone column is wrapped instead, and a table that cannot
 * fit becomes records. Anywhere else no value is ever cut. */
#include "clients/shell/output.h"

#define SAMPLE_ROWS 1000
#define LEAST_CUT_WIDTH 6
#define BORDER_WIDTH 3 /* "| " before a value and " " after it */
#define NAME_GAP 2
#define ELLIPSIS "…"

typedef struct {
    size_t *widths;
    GPtrArray *held; /* the sample's rows, each a GStrv; NULL once the widths are chosen */
    bool shows_records;
} Table;

typedef struct {
    const char *end;
    size_t width;
} Stretch;

static size_t character_width(const char *at)
{
    if ((unsigned char) *at < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

static bool ends_line(const char *at)
{
    return *at == '\0' || *at == '\n';
}

/* As much of the text's first line as the room takes. */
static Stretch measure(const char *text, size_t room)
{
    Stretch stretch = { text, 0 };
    while (!ends_line(stretch.end) && character_width(stretch.end) <= room - stretch.width) {
        stretch.width += character_width(stretch.end);
        stretch.end = g_utf8_next_char(stretch.end);
    }
    return stretch;
}

static size_t widest_line(const char *text)
{
    for (size_t widest = 0;; text++) {
        Stretch line = measure(text, SIZE_MAX);
        widest = MAX(widest, line.width);
        text = line.end;
        if (*text == '\0')
            return widest;
    }
}

static char *shown_text(SkepCell cell, const char *spared)
{
    GString *text = g_string_new(NULL);
    skep_append_harmless(text, cell, spared);
    return g_string_free(text, false);
}

static GStrv shown_row(const SkepOutput *output, const SkepCell *cells)
{
    GStrv texts = g_new0(char *, output->result->n_columns + 1);
    for (size_t i = 0; i < output->result->n_columns; i++)
        texts[i] = shown_text(skep_output_or_null_word(output, cells[i]), "\n");
    return texts;
}

static GStrv shown_names(const SkepOutput *output)
{
    GStrv texts = g_new0(char *, output->result->n_columns + 1);
    for (size_t i = 0; i < output->result->n_columns; i++)
        texts[i] = shown_text(skep_cell_of(output->result->names[i]), "");
    return texts;
}

static void repeat(GString *line, char character, size_t count)
{
    for (; count > 0; count--)
        g_string_append_c(line, character);
}

static void add_record(SkepOutput *output, char **texts)
{
    g_auto(GStrv) names = shown_names(output);
    size_t indent = 0;
    for (char **name = names; *name != NULL; name++)
        indent = MAX(indent, widest_line(*name) + NAME_GAP);
    for (size_t i = 0; names[i] != NULL; i++) {
        repeat(g_string_append(output->pending, names[i]), ' ', indent - widest_line(names[i]));
        for (const char *at = texts[i]; *at != '\0'; at++)
            repeat(g_string_append_c(output->pending, *at), ' ', *at == '\n' ? indent : 0);
        g_string_append_c(output->pending, '\n');
    }
    g_string_append_c(output->pending, '\n');
}

static void add_vertical_row(SkepOutput *output, const SkepCell *cells)
{
    g_auto(GStrv) texts = shown_row(output, cells);
    add_record(output, texts);
}

/* Writes a cell's next line, and returns what is left of it, or NULL. A number is never cut, as
 * what is left of it would read as another. */
static const char *add_cell_line(SkepOutput *output, size_t column, const char *text,
                                 bool is_number)
{
    size_t room = ((Table *) output->state)->widths[column];
    bool may_overflow = output->terminal_width == 0 || is_number;
    Stretch shown = measure(text, may_overflow ? SIZE_MAX : room);
    bool is_cut = !ends_line(shown.end) && (output->result->n_columns > 1 || shown.end == text);
    if (is_cut)
        shown = measure(text, room - 1);
    size_t padding = room - MIN(room, shown.width + is_cut);

    GString *line = g_string_append(output->pending, "| ");
    repeat(line, ' ', is_number ? padding : 0);
    g_string_append(g_string_append_len(line, text, shown.end - text), is_cut ? ELLIPSIS : "");
    repeat(line, ' ', is_number ? 0 : padding);
    g_string_append(line, column + 1 < output->result->n_columns ? " " : " |\n");

    const char *rest = is_cut ? strchrnul(shown.end, '\n') : shown.end;
    return *rest == '\0' ? NULL : rest + (*rest == '\n');
}

static void add_lines(SkepOutput *output, char **texts, bool are_names)
{
    size_t n_columns = output->result->n_columns;
    g_autofree const char **rests = g_memdup2(texts, n_columns * sizeof *texts);
    for (bool has_more = true; has_more;) {
        has_more = false;
        for (size_t i = 0; i < n_columns; i++) {
            rests[i] = add_cell_line(output, i, rests[i] != NULL ? rests[i] : "",
                                     !are_names && skep_output_is_numeric(output, i));
            has_more |= rests[i] != NULL;
        }
    }
}

static void add_texts(SkepOutput *output, char **texts)
{
    if (((Table *) output->state)->shows_records)
        add_record(output, texts);
    else
        add_lines(output, texts, false);
}

static void add_rule(SkepOutput *output)
{
    const Table *table = output->state;
    if (table->shows_records)
        return;
    for (size_t i = 0; i < output->result->n_columns; i++)
        repeat(g_string_append_c(output->pending, '+'), '-', table->widths[i] + 2);
    g_string_append(output->pending, "+\n");
}

static size_t width_under_cap(const SkepOutput *output, size_t column, size_t cap)
{
    size_t width = ((Table *) output->state)->widths[column];
    return skep_output_is_numeric(output, column) ? width : MIN(width, cap);
}

static bool fits_terminal(const SkepOutput *output, size_t cap)
{
    size_t total = 1;
    for (size_t i = 0; i < output->result->n_columns; i++)
        total += width_under_cap(output, i, cap) + BORDER_WIDTH;
    return total <= output->terminal_width;
}

static void fit_terminal(SkepOutput *output)
{
    Table *table = output->state;
    size_t cap = output->terminal_width;
    while (cap > LEAST_CUT_WIDTH && !fits_terminal(output, cap))
        cap--;
    table->shows_records = !fits_terminal(output, cap) && table->held->len > 0;
    for (size_t i = 0; i < output->result->n_columns; i++)
        table->widths[i] = width_under_cap(output, i, cap);
}

static void make_room(Table *table, char **texts)
{
    for (size_t i = 0; texts[i] != NULL; i++)
        table->widths[i] = MAX(table->widths[i], widest_line(texts[i]));
}

static void release_sample(SkepOutput *output)
{
    Table *table = output->state;
    g_auto(GStrv) names = output->style.shows_header ? shown_names(output) : NULL;
    if (names != NULL)
        make_room(table, names);
    if (output->terminal_width > 0)
        fit_terminal(output);
    g_autoptr(GPtrArray) held = g_steal_pointer(&table->held);
    add_rule(output);
    if (names != NULL && !table->shows_records) {
        add_lines(output, names, true);
        if (held->len > 0)
            add_rule(output);
    }
    for (size_t i = 0; i < held->len; i++)
        add_texts(output, held->pdata[i]);
}

static void begin_table(SkepOutput *output)
{
    Table *table = output->state = g_new(Table, 1);
    *table = (Table){ g_new(size_t, output->result->n_columns),
                      g_ptr_array_new_with_free_func((GDestroyNotify) g_strfreev) };
    for (size_t i = 0; i < output->result->n_columns; i++)
        table->widths[i] = 1;
}

static void add_table_row(SkepOutput *output, const SkepCell *cells)
{
    Table *table = output->state;
    if (output->n_rows == SAMPLE_ROWS)
        release_sample(output);
    g_auto(GStrv) texts = shown_row(output, cells);
    if (table->held == NULL) {
        add_texts(output, texts);
        return;
    }
    make_room(table, texts);
    g_ptr_array_add(table->held, g_steal_pointer(&texts));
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
const SkepOutputFormat skep_vertical_format = { "vertical", NULL, add_vertical_row };
