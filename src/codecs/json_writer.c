/* json_writer.c - values as JSON text. */
#include <math.h>

#include "codecs/json.h"
#include "types/text.h"
#include "vector/value_text.h"
#include "vector/variant.h"

struct SkepJsonWriter {
    SkepJsonOptions options;
};

typedef struct {
    const SkepJsonOptions *options;
    GString *text;
    int depth; /* of objects; arrays stay on one line */
} Output;

const SkepJsonWriter *skep_json_writer_new(SkepArena *arena, const SkepJsonOptions *options,
                                           GError **error)
{
    SkepJsonWriter *writer = skep_new(arena, SkepJsonWriter);
    writer->options = *options;
    return skep_value_formats_prepare(&writer->options.formats, arena, SKEP_PATTERN_WRITES, error)
               ? writer
               : NULL;
}

static void write_value(Output *output, const SkepVector *vector, size_t row);

/* Turns the text from `start` on into a string. */
static void quote_from(GString *text, size_t start)
{
    for (size_t i = start; i < text->len; i++) {
        if ((uint8_t) text->str[i] < ' ' || text->str[i] == '"' || text->str[i] == '\\') {
            g_autoptr(GString) plain =
                g_string_new_len(text->str + start, (gssize) (text->len - start));
            skep_append_json_string(g_string_truncate(text, start), plain->str, plain->len);
            return;
        }
    }
    g_string_append_c(g_string_insert_c(text, (gssize) start, '"'), '"');
}

static void write_flat(Output *output, const SkepVector *vector, size_t row)
{
    const SkepType *type = vector->type;
    size_t start = output->text->len;
    if (type->id == SKEP_TYPE_DECIMAL) {
        char digits[SKEP_SCALAR_TEXT_SIZE];
        size_t length =
            skep_write_decimal_scientific(digits, skep_vector_int128(vector, row), type->scale);
        g_string_append_len(output->text, digits, (gssize) length);
        return;
    }
    skep_value_formats_write(&output->options->formats, output->text, vector, row);
    if (type->id > SKEP_TYPE_DOUBLE ||
        (skep_type_is_floating(type) && !isfinite(skep_vector_double(vector, row))))
        quote_from(output->text, start);
}

static void write_bytes(Output *output, const SkepVector *vector, size_t row)
{
    const SkepString *value = skep_vector_string(vector, row);
    if (vector->type->id == SKEP_TYPE_STRING) {
        skep_append_json_string(output->text, skep_string_bytes(value), value->length);
    } else if (vector->type->id == SKEP_TYPE_VARIANT) {
        skep_variant_append_json(output->text, skep_variant(value),
                                 output->options->formats.time_zone);
    } else {
        g_autofree char *encoded =
            g_base64_encode((const guchar *) skep_string_bytes(value), value->length);
        skep_append_json_string(output->text, encoded, strlen(encoded));
    }
}

static void write_array(Output *output, const SkepVector *vector, size_t row)
{
    SkepRange range = skep_vector_range(vector, row);
    g_string_append_c(output->text, '[');
    for (uint32_t i = 0; i < range.length; i++) {
        if (i > 0)
            g_string_append_c(output->text, ',');
        if (output->options->pretty)
            g_string_append_c(output->text, ' ');
        write_value(output, vector->children, range.offset + i);
    }
    g_string_append(output->text, output->options->pretty ? " ]" : "]");
}

static void start_member(Output *output, size_t index)
{
    if (index > 0)
        g_string_append_c(output->text, ',');
    if (output->options->pretty)
        g_string_append_printf(output->text, "\n%*s", 2 * output->depth, "");
}

static void end_member(Output *output, const SkepVector *values, size_t row)
{
    if (output->options->pretty)
        g_string_append(output->text, " : ");
    else
        g_string_append_c(output->text, ':');
    write_value(output, values, row);
}

static size_t write_fields(Output *output, const SkepVector *vector, size_t slot)
{
    size_t n_written = 0;
    for (size_t i = 0; i < vector->type->n_fields; i++) {
        const char *name = vector->type->fields[i].name;
        if (skep_vector_is_null(&vector->children[i], slot) && !output->options->keep_null_fields)
            continue;
        start_member(output, n_written++);
        skep_append_json_string(output->text, name, strlen(name));
        end_member(output, &vector->children[i], slot);
    }
    return n_written;
}

/* Spark shows a key that is a struct or an array as [1,a]. */
static void append_key(Output *output, const SkepVector *keys, size_t row)
{
    bool is_struct = keys->type->id == SKEP_TYPE_STRUCT;
    if (skep_vector_is_null(keys, row)) {
        g_string_append(output->text, "null");
        return;
    }
    if (!is_struct && keys->type->id != SKEP_TYPE_ARRAY) {
        skep_value_append_text(output->text, keys, row, SKEP_TEXT_CAST,
                               output->options->formats.time_zone);
        return;
    }
    SkepRange range = is_struct ? (SkepRange){ 0, (uint32_t) keys->type->n_fields }
                                : skep_vector_range(keys, row);
    g_string_append_c(output->text, '[');
    for (uint32_t i = 0; i < range.length; i++) {
        if (i > 0)
            g_string_append_c(output->text, ',');
        append_key(output, keys->children + (is_struct ? i : 0),
                   is_struct ? row : range.offset + i);
    }
    g_string_append_c(output->text, ']');
}

static size_t write_entries(Output *output, const SkepVector *entries, SkepRange range)
{
    for (uint32_t i = 0; i < range.length; i++) {
        start_member(output, i);
        size_t start = output->text->len;
        append_key(output, &entries->children[0], range.offset + i);
        quote_from(output->text, start);
        end_member(output, &entries->children[1], range.offset + i);
    }
    return range.length;
}

static void write_object(Output *output, const SkepVector *vector, size_t row)
{
    g_string_append_c(output->text, '{');
    output->depth++;
    size_t n_members = vector->type->id == SKEP_TYPE_MAP
                           ? write_entries(output, vector->children, skep_vector_range(vector, row))
                           : write_fields(output, vector, skep_vector_slot(vector, row));
    output->depth--;
    if (n_members > 0)
        start_member(output, 0);
    else if (output->options->pretty)
        g_string_append_c(output->text, ' ');
    g_string_append_c(output->text, '}');
}

static void write_value(Output *output, const SkepVector *vector, size_t row)
{
    if (vector->type->id == SKEP_TYPE_NULL || skep_vector_is_null(vector, row))
        g_string_append(output->text, "null");
    else if (vector->type->id == SKEP_TYPE_ARRAY)
        write_array(output, vector, row);
    else if (skep_type_is_nested(vector->type))
        write_object(output, vector, row);
    else if (vector->physical == SKEP_PHYSICAL_STRING)
        write_bytes(output, vector, row);
    else
        write_flat(output, vector, row);
}

void skep_json_write(const SkepJsonWriter *writer, GString *text, const SkepVector *vector,
                     size_t row)
{
    write_value(&(Output){ &writer->options, text }, vector, row);
}
