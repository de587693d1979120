/* hive_print.c - rows to LazySimpleSerDe's records. What would not read back is refused. */
#include "storage/formats/text/hive_text.h"
#include "vector/value_text.h"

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

/* False, with nothing written, unless the value is sure to need no escape. */
static bool print_plainly(const HiveSyntax *syntax, GString *text, const SkepVector *vector,
                          size_t row)
{
    const SkepType *type = vector->type;
    char separator = syntax->separators[0];
    if (syntax->has_escape || skep_vector_is_null(vector, row))
        return false;
    if (type->id == SKEP_TYPE_STRING) {
        const SkepString *string = skep_vector_string(vector, row);
        const char *bytes = skep_string_bytes(string);
        if (string->length == syntax->null_text.length ||
            memchr(bytes, separator, string->length) != NULL)
            return false;
        g_string_append_len(text, bytes, string->length);
        return true;
    }
    bool is_never_in_numbers = g_ascii_iscntrl(separator) || separator == ',' || separator == '|';
    if (!is_never_in_numbers || !(skep_type_is_numeric(type) || type->id == SKEP_TYPE_DATE))
        return false;
    skep_value_append_text(text, vector, row, SKEP_TEXT_CAST, syntax->formats.time_zone);
    return true;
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
        if (!print_plainly(syntax, text, &rows->children[i], row) &&
            !print_value(&(Printer){ syntax, text, rows->type->fields[i].name, error },
                         &rows->children[i], row, takes_rest ? 0 : 1))
            return false;
    }
    return true;
}
