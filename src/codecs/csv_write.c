/* csv_write.c - values to CSV text. */
#include "codecs/csv.h"

static bool needs_quotes(const SkepCsvOptions *options, SkepSlice value, bool first)
{
    const SkepCsvSyntax *syntax = &options->syntax;
    if (syntax->quote == '\0')
        return false;
    char comment = syntax->comment != '\0' ? syntax->comment : '#';
    if (options->quotes_all || value.bytes[0] == syntax->quote ||
        (first && value.bytes[0] == comment))
        return true;
    char quote = options->quotes_quotes ? syntax->quote : '\n', delimiter = syntax->delimiter[0];
    bool found = false;
    for (size_t i = 0; i < value.length; i++) {
        char byte = value.bytes[i];
        found |= (byte == delimiter) | (byte == quote) | (byte == '\n') | (byte == '\r');
    }
    return found;
}

static SkepSlice trim(const SkepCsvSyntax *syntax, SkepSlice value)
{
    for (; syntax->trims_leading && value.length > 0 && (uint8_t) value.bytes[0] <= ' ';
         value.length--)
        value.bytes++;
    while (syntax->trims_trailing && value.length > 0 &&
           (uint8_t) value.bytes[value.length - 1] <= ' ')
        value.length--;
    return value;
}

void skep_csv_write_text(const SkepCsvOptions *options, GString *text, SkepSlice value, bool first)
{
    const SkepCsvSyntax *syntax = &options->syntax;
    value = trim(syntax, value);
    if (value.length == 0 && options->empty_value != NULL) {
        g_string_append(text, options->empty_value);
        return;
    }
    if (value.length > 0 ? !needs_quotes(options, value, first) : syntax->quote == '\0') {
        g_string_append_len(text, value.bytes, (gssize) value.length);
        return;
    }
    char escape = syntax->escape != '\0' ? syntax->escape : syntax->quote;
    g_string_append_c(text, syntax->quote);
    for (size_t i = 0; i < value.length; i++) {
        if (value.bytes[i] == syntax->quote || value.bytes[i] == escape)
            g_string_append_c(text, escape);
        g_string_append_c(text, value.bytes[i]);
    }
    g_string_append_c(text, syntax->quote);
}

static void write_value(const SkepCsvOptions *options, GString *text, const SkepVector *vector,
                        size_t row, bool first)
{
    if (vector->type->id == SKEP_TYPE_STRING) {
        const SkepString *string = skep_vector_string(vector, row);
        skep_csv_write_text(options, text, (SkepSlice){ skep_string_bytes(string), string->length },
                            first);
        return;
    }
    size_t start = text->len;
    skep_value_formats_write(&options->formats, text, vector, row);
    SkepSlice written = { text->str + start, text->len - start };
    if (written.length > 0 && !needs_quotes(options, written, first))
        return;
    g_autoptr(GString) copy = g_string_new_len(written.bytes, (gssize) written.length);
    skep_csv_write_text(options, g_string_truncate(text, start),
                        (SkepSlice){ copy->str, copy->len }, first);
}

void skep_csv_write(const SkepCsvOptions *options, GString *text, const SkepVector *columns,
                    size_t n_columns, size_t row)
{
    const SkepCsvSyntax *syntax = &options->syntax;
    for (size_t i = 0; i < n_columns; i++) {
        for (size_t k = 0; i > 0 && k < syntax->delimiter_length; k++)
            g_string_append_c(text, syntax->delimiter[k]);
        if (!skep_vector_is_null(&columns[i], row))
            write_value(options, text, &columns[i], row, i == 0);
        else if (options->null_value.length > 0 || (options->quotes_all && !options->keeps_empty))
            skep_csv_write_text(options, text, options->null_value, i == 0);
    }
}
