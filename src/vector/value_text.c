/* value_text.c - values as text, in the styles of CAST, of clients and of SQL literals. */
#include "vector/value_text.h"

#include <math.h>

#include "types/text.h"
#include "vector/variant.h"

/* How nested values are punctuated. */
typedef struct {
    const char *array_start, *array_end;
    const char *map_start, *struct_start, *end;
    const char *separator, *after_key;
} Punctuation;

static const Punctuation punctuations[] = {
    [SKEP_TEXT_CAST] = { "[", "]", "{", "{", "}", ", ", " -> " },
    [SKEP_TEXT_CLIENT] = { "[", "]", "{", "{", "}", ",", ":" },
    [SKEP_TEXT_JSON] = { "[", "]", "{", "{", "}", ",", ":" },
    [SKEP_TEXT_SQL] = { "ARRAY(", ")", "MAP(", "NAMED_STRUCT(", ")", ", ", ", " },
};

typedef struct {
    GString *text;
    SkepTextStyle style;
    const SkepTimeZone *zone;
} Writer;

static bool is_for_client(SkepTextStyle style)
{
    return style == SKEP_TEXT_CLIENT || style == SKEP_TEXT_JSON;
}

/* Any value that is neither nested nor stored as a string. */
static inline size_t write_scalar(char *text, const SkepVector *vector, size_t slot,
                                  SkepTextStyle style, const SkepTimeZone *zone)
{
    const SkepType *type = vector->type;
    const int8_t *bytes = vector->data;
    const int32_t *ints = vector->data;
    const int64_t *words = vector->data;
    switch (type->id) {
    case SKEP_TYPE_BOOLEAN:
        return (size_t) (stpcpy(text, bytes[slot] != 0 ? "true" : "false") - text);
    case SKEP_TYPE_TINYINT:
        return skep_write_integer(text, bytes[slot]);
    case SKEP_TYPE_SMALLINT:
        return skep_write_integer(text, ((const int16_t *) vector->data)[slot]);
    case SKEP_TYPE_INT:
        return skep_write_integer(text, ints[slot]);
    case SKEP_TYPE_BIGINT:
        return skep_write_integer(text, words[slot]);
    case SKEP_TYPE_DECIMAL:
        if (vector->physical == SKEP_PHYSICAL_INT64)
            return skep_write_decimal(text, words[slot], type->scale);
        return skep_write_decimal(text, ((const SkepInt128 *) vector->data)[slot], type->scale);
    case SKEP_TYPE_FLOAT:
        return skep_write_float(text, ((const float *) vector->data)[slot]);
    case SKEP_TYPE_DOUBLE:
        return skep_write_double(text, ((const double *) vector->data)[slot]);
    case SKEP_TYPE_DATE:
        return skep_write_date(text, ints[slot]);
    case SKEP_TYPE_TIMESTAMP:
        return skep_write_timestamp(text, skep_time_zone_to_local(zone, words[slot]));
    case SKEP_TYPE_TIMESTAMP_NTZ:
        return skep_write_timestamp(text, words[slot]);
    case SKEP_TYPE_TIME:
        return skep_write_time(text, words[slot]);
    case SKEP_TYPE_YEAR_MONTH:
        return is_for_client(style) ? skep_write_bare_year_month(text, ints[slot])
                                    : skep_write_year_month(text, ints[slot], type);
    case SKEP_TYPE_DAY_TIME:
        return is_for_client(style) ? skep_write_bare_day_time(text, words[slot])
                                    : skep_write_day_time(text, words[slot], type);
    case SKEP_TYPE_INTERVAL:
        return skep_write_interval(text, ((const SkepInterval *) vector->data)[slot]);
    default:
        return 0;
    }
}

void skep_append_json_string(GString *text, const char *bytes, size_t length)
{
    static const char short_escapes['\\' + 1] = {
        ['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
        ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't',
    };
    g_string_append_c(text, '"');
    size_t done = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char) bytes[i];
        if (c >= ' ' && c != '"' && c != '\\')
            continue;
        g_string_append_len(text, bytes + done, (gssize) (i - done));
        done = i + 1;
        g_string_append_c(text, '\\');
        if (short_escapes[c] != 0)
            g_string_append_c(text, short_escapes[c]);
        else
            g_string_append_printf(text, "u%04X", c);
    }
    g_string_append_len(text, bytes + done, (gssize) (length - done));
    g_string_append_c(text, '"');
}

/* SQL literals. */

static void append_sql_string(GString *text, const char *bytes, size_t length)
{
    g_string_append_c(text, '\'');
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\'' || bytes[i] == '\\')
            g_string_append_c(text, '\\');
        g_string_append_c(text, bytes[i]);
    }
    g_string_append_c(text, '\'');
}

static void append_sql_binary(GString *text, const SkepString *value)
{
    g_string_append(text, "X'");
    for (size_t i = 0; i < value->length; i++)
        g_string_append_printf(text, "%02X", (unsigned char) skep_string_bytes(value)[i]);
    g_string_append_c(text, '\'');
}

static bool is_finite(const SkepVector *vector, size_t row)
{
    return !skep_type_is_floating(vector->type) || isfinite(skep_vector_double(vector, row));
}

static void append_sql_scalar(GString *text, const SkepVector *vector, size_t row,
                              const char *digits)
{
    static const struct {
        const char *before, *after;
    } marks[SKEP_TYPE_STRUCT + 1] = {
        [SKEP_TYPE_TINYINT] = { "", "Y" },
        [SKEP_TYPE_SMALLINT] = { "", "S" },
        [SKEP_TYPE_BIGINT] = { "", "L" },
        [SKEP_TYPE_DECIMAL] = { "", "BD" },
        [SKEP_TYPE_FLOAT] = { "CAST('", "' AS FLOAT)" },
        [SKEP_TYPE_DOUBLE] = { "", "D" },
        [SKEP_TYPE_DATE] = { "DATE '", "'" },
        [SKEP_TYPE_TIMESTAMP] = { "TIMESTAMP '", "'" },
        [SKEP_TYPE_TIMESTAMP_NTZ] = { "TIMESTAMP_NTZ '", "'" },
        [SKEP_TYPE_TIME] = { "TIME '", "'" },
        [SKEP_TYPE_INTERVAL] = { "INTERVAL '", "'" },
    };
    SkepTypeId id = vector->type->id;
    if (id == SKEP_TYPE_DOUBLE && !is_finite(vector, row))
        g_string_append_printf(text, "CAST('%s' AS DOUBLE)", digits);
    else if (marks[id].before != NULL)
        g_string_append_printf(text, "%s%s%s", marks[id].before, digits, marks[id].after);
    else
        g_string_append(text, digits);
}

/* Values of any type. */

static void append_value(const Writer *writer, const SkepVector *vector, size_t row, bool nested);

/* Spark 4.1's server sends a collated string between quotes, with nothing escaped. */
static bool is_quoted(const SkepType *type, SkepTextStyle style)
{
    return style == SKEP_TEXT_CLIENT && type->collation != NULL;
}

static void append_quoted(GString *text, const SkepString *value)
{
    g_string_append_c(text, '"');
    g_string_append_len(text, skep_string_bytes(value), value->length);
    g_string_append_c(text, '"');
}

static void append_string(const Writer *writer, const char *bytes, size_t length, bool nested)
{
    if (writer->style == SKEP_TEXT_SQL)
        append_sql_string(writer->text, bytes, length);
    else if (nested && is_for_client(writer->style))
        skep_append_json_string(writer->text, bytes, length);
    else
        g_string_append_len(writer->text, bytes, (gssize) length);
}

static void append_bytes(const Writer *writer, const SkepVector *vector, size_t row, bool nested)
{
    const SkepString *value = skep_vector_string(vector, row);
    if (!nested && is_quoted(vector->type, writer->style))
        append_quoted(writer->text, value);
    else if (vector->type->id == SKEP_TYPE_STRING || writer->style == SKEP_TEXT_JSON)
        append_string(writer, skep_string_bytes(value), value->length, nested);
    else if (writer->style == SKEP_TEXT_SQL)
        append_sql_binary(writer->text, value);
    else
        g_string_append_len(writer->text, skep_string_bytes(value), value->length);
}

static void append_variant(const Writer *writer, const SkepString *value)
{
    if (writer->style != SKEP_TEXT_SQL) {
        skep_variant_append_json(writer->text, skep_variant(value), writer->zone);
        return;
    }
    g_autoptr(GString) json = g_string_new(NULL);
    skep_variant_append_json(json, skep_variant(value), writer->zone);
    append_sql_string(g_string_append(writer->text, "PARSE_JSON("), json->str, json->len);
    g_string_append_c(writer->text, ')');
}

static bool is_bare_in_json(const SkepVector *vector, size_t row)
{
    return vector->type->id <= SKEP_TYPE_DOUBLE && is_finite(vector, row);
}

static void append_scalar(const Writer *writer, const SkepVector *vector, size_t row, bool nested)
{
    GString *out = writer->text;
    if (writer->style == SKEP_TEXT_CAST && out->len + SKEP_SCALAR_TEXT_SIZE < out->allocated_len) {
        /* In place: copying text that was just written in small pieces stalls the processor. */
        out->len += write_scalar(out->str + out->len, vector, skep_vector_slot(vector, row),
                                 writer->style, writer->zone);
        out->str[out->len] = '\0';
        return;
    }
    char text[SKEP_SCALAR_TEXT_SIZE];
    size_t length =
        write_scalar(text, vector, skep_vector_slot(vector, row), writer->style, writer->zone);
    text[length] = '\0';
    if (writer->style == SKEP_TEXT_SQL)
        append_sql_scalar(writer->text, vector, row, text);
    else if (writer->style == SKEP_TEXT_JSON && nested && !is_bare_in_json(vector, row))
        skep_append_json_string(writer->text, text, length);
    else
        g_string_append_len(writer->text, text, (gssize) length);
}

static void append_array(const Writer *writer, const SkepVector *vector, size_t row)
{
    const Punctuation *punctuation = &punctuations[writer->style];
    SkepRange range = skep_vector_range(vector, row);
    g_string_append(writer->text, punctuation->array_start);
    for (uint32_t i = 0; i < range.length; i++) {
        if (i > 0)
            g_string_append(writer->text, punctuation->separator);
        append_value(writer, vector->children, range.offset + i, true);
    }
    g_string_append(writer->text, punctuation->array_end);
}

static GString *entry_text(const Writer *outer, const SkepVector *entries, size_t entry)
{
    Writer writer = { g_string_new(NULL), outer->style, outer->zone };
    bool key_is_text = outer->style == SKEP_TEXT_JSON;
    append_value(&writer, &entries->children[0], entry, !key_is_text);
    if (key_is_text) {
        g_autoptr(GString) key = writer.text;
        writer.text = g_string_new(NULL);
        skep_append_json_string(writer.text, key->str, key->len);
    }
    g_string_append(writer.text, punctuations[outer->style].after_key);
    append_value(&writer, &entries->children[1], entry, true);
    return writer.text;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp((*(const GString *const *) a)->str, (*(const GString *const *) b)->str);
}

static void append_map(const Writer *writer, const SkepVector *vector, size_t row)
{
    const Punctuation *punctuation = &punctuations[writer->style];
    SkepRange range = skep_vector_range(vector, row);
    g_autoptr(GPtrArray) entries = g_ptr_array_sized_new(range.length);
    for (uint32_t i = 0; i < range.length; i++)
        g_ptr_array_add(entries, entry_text(writer, vector->children, range.offset + i));
    if (writer->style == SKEP_TEXT_CLIENT) /* as Spark does, by the text of whole entries */
        g_ptr_array_sort(entries, compare_texts);
    g_string_append(writer->text, punctuation->map_start);
    for (uint32_t i = 0; i < range.length; i++) {
        g_autoptr(GString) entry = entries->pdata[i];
        if (i > 0)
            g_string_append(writer->text, punctuation->separator);
        g_string_append_len(writer->text, entry->str, (gssize) entry->len);
    }
    g_string_append(writer->text, punctuation->end);
}

static void append_struct(const Writer *writer, const SkepVector *vector, size_t row)
{
    const Punctuation *punctuation = &punctuations[writer->style];
    g_string_append(writer->text, punctuation->struct_start);
    for (size_t i = 0; i < vector->type->n_fields; i++) {
        const char *name = vector->type->fields[i].name;
        if (i > 0)
            g_string_append(writer->text, punctuation->separator);
        if (writer->style != SKEP_TEXT_CAST) {
            append_string(writer, name, strlen(name), true);
            g_string_append(writer->text, punctuation->after_key);
        }
        append_value(writer, &vector->children[i], skep_vector_slot(vector, row), true);
    }
    g_string_append(writer->text, punctuation->end);
}

static void append_value(const Writer *writer, const SkepVector *vector, size_t row, bool nested)
{
    SkepTypeId id = vector->type->id;
    if (id == SKEP_TYPE_NULL || skep_vector_is_null(vector, row))
        g_string_append(writer->text, nested && writer->style != SKEP_TEXT_SQL ? "null" : "NULL");
    else if (id == SKEP_TYPE_ARRAY)
        append_array(writer, vector, row);
    else if (id == SKEP_TYPE_MAP)
        append_map(writer, vector, row);
    else if (id == SKEP_TYPE_STRUCT)
        append_struct(writer, vector, row);
    else if (id == SKEP_TYPE_VARIANT)
        append_variant(writer, skep_vector_string(vector, row));
    else if (vector->physical == SKEP_PHYSICAL_STRING)
        append_bytes(writer, vector, row, nested);
    else
        append_scalar(writer, vector, row, nested);
}

void skep_value_append_text(GString *text, const SkepVector *vector, size_t row,
                            SkepTextStyle style, const SkepTimeZone *zone)
{
    Writer writer = { text, style, zone != NULL ? zone : skep_time_zone_utc() };
    append_value(&writer, vector, row, false);
}

/* Whole vectors. */

/* Writes straight into blocks of the arena; a text that fits its view gives its room back. */
/* Fills in a string that has only its length and address, from which 16 bytes can be read. It is a
 * pass of its own, because reading bytes just after writing them in other pieces stalls. */
static inline void complete_view(SkepString *string)
{
    if (string->length > SKEP_STRING_INLINE) {
        memcpy(string->large.prefix, string->large.bytes, sizeof string->large.prefix);
    } else if (string->length > 0) {
        SkepUInt128 bytes;
        memcpy(&bytes, string->large.bytes, sizeof bytes);
        bytes &= ((SkepUInt128) 1 << (8 * string->length)) - 1;
        string->words[0] = string->length | (uint64_t) bytes << 32;
        string->words[1] = (uint64_t) (bytes >> 32);
    }
}

static void write_scalars(SkepArena *arena, const SkepVector *vector, size_t n_rows,
                          SkepTextStyle style, const SkepTimeZone *zone, SkepString *strings)
{
    size_t block_size = MIN(n_rows * 32, 8192) + SKEP_SCALAR_TEXT_SIZE;
    char *next = NULL;
    size_t room = 0;
    for (size_t row = 0; row < n_rows; row++) {
        if (skep_vector_is_null(vector, row))
            continue;
        if (room < SKEP_SCALAR_TEXT_SIZE) {
            next = skep_arena_alloc(arena, block_size);
            room = block_size;
        }
        size_t length = write_scalar(next, vector, skep_vector_slot(vector, row), style, zone);
        strings[row].large.length = length;
        strings[row].large.bytes = next;
        next += length;
        room -= length;
    }
    for (size_t row = 0; row < n_rows; row++)
        complete_view(&strings[row]);
}

static void write_any(SkepArena *arena, const SkepVector *vector, size_t n_rows,
                      SkepTextStyle style, const SkepTimeZone *zone, SkepString *strings)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < n_rows; row++) {
        if (skep_vector_is_null(vector, row))
            continue;
        skep_value_append_text(g_string_truncate(text, 0), vector, row, style, zone);
        strings[row] = skep_string_copy(arena, text->str, text->len);
    }
}

SkepVector skep_vector_to_text(SkepArena *arena, const SkepVector *vector, size_t n_rows,
                               SkepTextStyle style, const SkepTimeZone *zone)
{
    SkepTypeId id = vector->type->id;
    SkepVector result;
    if (style != SKEP_TEXT_SQL && (id == SKEP_TYPE_STRING || id == SKEP_TYPE_BINARY) &&
        !is_quoted(vector->type, style)) {
        result = skep_vector_flatten(arena, vector, n_rows);
        result.type = skep_type(SKEP_TYPE_STRING);
        return result;
    }
    skep_vector_init(&result, arena, skep_type(SKEP_TYPE_STRING), n_rows);
    result.ascii = vector->physical < SKEP_PHYSICAL_STRING;
    if (result.ascii && style != SKEP_TEXT_SQL)
        write_scalars(arena, vector, n_rows, style, zone, result.data);
    else
        write_any(arena, vector, n_rows, style, zone, result.data);
    for (size_t row = 0; vector->valid != NULL && row < n_rows; row++) {
        if (skep_vector_is_null(vector, row))
            skep_vector_set_null(&result, arena, n_rows, row);
    }
    return result;
}
