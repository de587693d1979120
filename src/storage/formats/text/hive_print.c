/* hive_print.c - rows to LazySimpleSerDe's records. What would not read back is refused. */
#include "storage/formats/text/hive_text.h"
#include "vector/value_text.h"

/* A batch of more text than this goes row by row, and so is written out in parts. */
#define MOST_PLAIN_BYTES ((size_t) 8 << 20)

typedef struct {
    const HiveSyntax *syntax;
    GString *text;
    const char *column;
    GError **error;
} Printer;

static bool refuse(const Printer *printer, const char *reason)
{
    return skep_fail(printer->error, SKEP_ERROR_TASK_WRITE_FAILED,
                     "A value of the column `%s` would not read back from Hive text: %s",
                     printer->column, reason);
}

static bool is_special(const HiveSyntax *syntax, char byte, size_t n_levels)
{
    bool special =
        syntax->has_escape &&
        (byte == syntax->escape || (syntax->escapes_line_breaks && (byte == '\n' || byte == '\r')));
    for (size_t level = 0; level < n_levels; level++)
        special |= byte == syntax->separators[level];
    return special;
}

/* The value's text is in place from `start` on; the first `n_levels` separators would end it. */
static bool protect(const Printer *printer, size_t start, size_t n_levels)
{
    const HiveSyntax *syntax = printer->syntax;
    GString *text = printer->text;
    size_t length = text->len - start, n_special = 0;
    if (n_levels == 1 && !syntax->has_escape) {
        n_special = memchr(text->str + start, syntax->separators[0], length) != NULL;
    } else {
        for (size_t i = start; i < text->len; i++)
            n_special += is_special(syntax, text->str[i], n_levels);
    }
    if (n_special > 0 && !syntax->has_escape)
        return refuse(printer, "it holds a delimiter. Give the table ESCAPED BY, or use another "
                               "format.");
    char *value = g_string_set_size(text, text->len + n_special)->str + start;
    for (size_t i = length; n_special > 0 && i-- > 0;) {
        char byte = value[i];
        bool special = is_special(syntax, byte, n_levels);
        value[i + n_special] = special && byte == '\n' ? 'n' : special && byte == '\r' ? 'r' : byte;
        if (special)
            value[i + --n_special] = syntax->escape;
    }
    return true;
}

/* A table that chose its text for NULL means such a value to be NULL. */
static bool differs_from_null(const Printer *printer, size_t start)
{
    SkepSlice written = { printer->text->str + start, printer->text->len - start };
    return printer->syntax->chose_null_text ||
           !skep_slice_equal(written, printer->syntax->null_text) ||
           refuse(printer, "it is written \\N, which stands for NULL. Use another format.");
}

static bool print_value(const Printer *printer, const SkepVector *vector, size_t slot,
                        size_t level);

static bool print_list(const Printer *printer, const SkepVector *vector, size_t slot, size_t level)
{
    SkepRange range = skep_vector_range(vector, slot);
    size_t start = printer->text->len;
    for (uint32_t i = 0; i < range.length; i++) {
        if (i > 0)
            g_string_append_c(printer->text, printer->syntax->separators[level]);
        if (!print_value(printer, vector->children, range.offset + i, level + 1))
            return false;
    }
    return range.length == 0 || printer->text->len > start ||
           refuse(printer, "an array of one empty value looks like an empty array. Use another "
                           "format.");
}

static bool print_value(const Printer *printer, const SkepVector *vector, size_t slot, size_t level)
{
    GString *text = printer->text;
    const SkepType *type = vector->type;
    size_t start = text->len;
    if (skep_vector_is_null(vector, slot)) {
        g_string_append(text, printer->syntax->null_text.bytes);
        return true;
    }
    if (type->physical == SKEP_PHYSICAL_LIST)
        return print_list(printer, vector, slot, level) && differs_from_null(printer, start);
    for (size_t i = 0; i < type->n_fields; i++) { /* a struct, or a map's entry */
        if (i > 0)
            g_string_append_c(text, printer->syntax->separators[level]);
        if (!print_value(printer, &vector->children[i], slot, level + 1))
            return false;
    }
    if (type->id == SKEP_TYPE_BINARY) {
        const SkepString *bytes = skep_vector_string(vector, slot);
        g_autofree char *encoded =
            g_base64_encode((const guchar *) skep_string_bytes(bytes), bytes->length);
        g_string_append(text, encoded);
    } else if (type->id != SKEP_TYPE_STRUCT) {
        skep_value_append_text(text, vector, slot, SKEP_TEXT_CAST,
                               printer->syntax->formats.time_zone);
    }
    return (type->id == SKEP_TYPE_STRUCT || protect(printer, start, level)) &&
           differs_from_null(printer, start);
}

bool skep_hive_print(void *printer, GString *text, const SkepVector *rows, size_t row,
                     GError **error)
{
    const HiveSyntax *syntax = printer;
    for (size_t i = 0; i < rows->type->n_fields; i++) {
        bool takes_rest = syntax->last_takes_rest && i + 1 == rows->type->n_fields &&
                          !skep_type_is_nested(rows->children[i].type);
        if (i > 0)
            g_string_append_c(text, syntax->separators[0]);
        if (!print_value(&(Printer){ syntax, text, rows->type->fields[i].name, error },
                         &rows->children[i], row, takes_rest ? 0 : 1))
            return false;
    }
    return true;
}

/* A whole batch of flat values, a column at a time. Nearly no value holds a special byte, so those
 * are looked for afterwards, in all the text at once. */

/* Each row's text, with that for NULL in its place. NULL if a value looks like it. */
static const SkepString *texts_of(const HiveSyntax *syntax, SkepArena *arena,
                                  const SkepVector *column, size_t n_rows, size_t *size)
{
    SkepString null_text = skep_string(syntax->null_text.bytes, syntax->null_text.length);
    SkepVector texts =
        skep_vector_to_text(arena, column, n_rows, SKEP_TEXT_CAST, syntax->formats.time_zone);
    SkepString *strings = texts.valid == NULL
                              ? texts.data
                              : skep_arena_copy(arena, texts.data, n_rows * sizeof *strings);
    size_t total = 0;
    for (size_t row = 0; row < n_rows; row++) {
        if (texts.valid != NULL && !skep_bit_is_set(texts.valid, row))
            strings[row] = null_text;
        else if (skep_string_equal(&strings[row], &null_text) && !syntax->chose_null_text)
            return NULL;
        total += strings[row].length + 1;
    }
    *size += total;
    return strings;
}

static void join_texts(const SkepString **columns, size_t n_columns, size_t n_rows, char separator,
                       char *next)
{
    for (size_t row = 0; row < n_rows; row++) {
        for (size_t i = 0; i < n_columns; i++) {
            next = skep_string_put(next, &columns[i][row]);
            *next++ = separator;
        }
        next[-1] = '\n';
    }
}

SKEP_SIMD static uint32_t count_special(const char *text, size_t size, char separator, char escape)
{
    uint32_t count = 0;
    for (size_t i = 0; i < size; i++)
        count +=
            (text[i] == separator) | (text[i] == escape) | (text[i] == '\n') | (text[i] == '\r');
    return count;
}

bool skep_hive_print_plainly(void *printer, SkepArena *arena, GString *text, const SkepBatch *batch)
{
    const HiveSyntax *syntax = printer;
    const SkepString **columns = skep_new_unset(arena, const SkepString *, batch->n_columns);
    size_t size = 0;
    for (size_t i = 0; i < batch->n_columns; i++) {
        const SkepVector *column = &batch->columns[i];
        if (skep_type_is_nested(column->type) || column->type->id == SKEP_TYPE_BINARY ||
            (columns[i] = texts_of(syntax, arena, column, batch->n_rows, &size)) == NULL)
            return false;
    }
    if (size == 0 || size > MOST_PLAIN_BYTES)
        return false;
    size_t start = text->len;
    char separator = syntax->separators[0];
    char *added = g_string_set_size(text, start + size + SKEP_STRING_INLINE)->str + start;
    join_texts(columns, batch->n_columns, batch->n_rows, separator, added);
    bool is_plain =
        count_special(added, size, separator, syntax->has_escape ? syntax->escape : separator) ==
        batch->n_rows * batch->n_columns;
    g_string_truncate(text, is_plain ? start + size : start);
    return is_plain;
}
