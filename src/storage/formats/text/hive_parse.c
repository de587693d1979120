/* hive_parse.c - LazySimpleSerDe's records to vectors. */
#include "storage/formats/columns.h"
#include "storage/formats/text/hive_text.h"
#include "vector/builder.h"
#include "vector/compare.h"
#include "vector/read_text.h"

/* So many fields stay in the processor's nearest cache. */
#define FIELDS_AT_ONCE 1024
/* Past this, a map's keys are compared through their hashes. */
#define FEW_KEYS 16

typedef struct {
    HiveSyntax syntax;
    bool strict;
    const SkepType *wanted;
    size_t *positions; /* of each wanted column */
    size_t n_fields;   /* up to the last that is wanted */
    bool last_takes_rest;
    SkepArena *arena; /* the batch's */
} Parser;

/* What is left of a list of fields; `text` is NULL once the last was taken. */
typedef SkepSlice Rest;

void *skep_hive_open_parser(SkepArena *arena, const SkepReadRequest *request,
                            const SkepType *wanted, GError **error)
{
    Parser *parser = skep_new(arena, Parser);
    SkepParseMode mode;
    if (!skep_hive_syntax_init(&parser->syntax, arena, request->context, request->schema,
                               request->options, error) ||
        !skep_text_mode(request->context, request->options, &mode, error))
        return NULL;
    if (mode == SKEP_PARSE_DROPMALFORMED) {
        skep_fail(error, SKEP_ERROR_PARSE_MODE_UNSUPPORTED,
                  "A Hive text table's mode is PERMISSIVE or FAILFAST.");
        return NULL;
    }
    parser->strict = mode == SKEP_PARSE_FAILFAST;
    parser->wanted = wanted;
    parser->positions = skep_new_array(arena, size_t, wanted->n_fields);
    for (size_t i = 0; i < wanted->n_fields; i++) {
        if (!skep_column_find(request->schema, wanted->fields[i].name, &parser->positions[i],
                              error))
            return NULL;
        parser->n_fields = MAX(parser->n_fields, parser->positions[i] + 1);
    }
    parser->last_takes_rest =
        parser->syntax.last_takes_rest && parser->n_fields == request->schema->n_fields;
    return parser;
}

static SkepSlice take_field(const HiveSyntax *syntax, Rest *rest, size_t level)
{
    SkepSlice field = { rest->bytes, 0 };
    if (field.bytes == NULL)
        return field;
    while (field.length < rest->length && field.bytes[field.length] != syntax->separators[level])
        field.length += syntax->has_escape && field.bytes[field.length] == syntax->escape ? 2 : 1;
    if (field.length < rest->length) {
        *rest = (Rest){ field.bytes + field.length + 1, rest->length - field.length - 1 };
        return field;
    }
    field.length = rest->length;
    *rest = (Rest){ NULL, 0 };
    return field;
}

static void split_record(const Parser *parser, SkepSlice record, SkepSlice *fields)
{
    const char *start = record.bytes, *end = start + record.length;
    size_t n_fields = parser->n_fields, count = 0;
    if (parser->syntax.has_escape) {
        for (; count < n_fields; count++)
            fields[count] = take_field(&parser->syntax, &record, 0);
    }
    SkepByteFinder finder = skep_byte_finder(start, end, parser->syntax.separators[0]);
    for (; count < n_fields && start <= end; count++) {
        const char *stop = skep_byte_finder_next(&finder);
        fields[count] = (SkepSlice){ start, (size_t) (stop - start) };
        start = stop + 1;
    }
    for (; count < n_fields; count++)
        fields[count] = (SkepSlice){ NULL, 0 };
    if (parser->last_takes_rest && fields[n_fields - 1].bytes != NULL)
        fields[n_fields - 1].length = (size_t) (end - fields[n_fields - 1].bytes);
}

static SkepSlice unescape(const Parser *parser, SkepSlice field)
{
    char escape = parser->syntax.escape;
    if (!parser->syntax.has_escape || memchr(field.bytes, escape, field.length) == NULL)
        return field;
    char *text = skep_arena_alloc(parser->arena, field.length);
    size_t length = 0;
    for (size_t i = 0; i < field.length; i++) {
        bool escaped = field.bytes[i] == escape && i + 1 < field.length;
        char byte = field.bytes[i += escaped];
        text[length++] = escaped && byte == 'n' ? '\n' : escaped && byte == 'r' ? '\r' : byte;
    }
    return (SkepSlice){ text, length };
}

/* Text that is not Base64 stands for itself. */
static SkepSlice decode_binary(SkepArena *arena, SkepSlice field)
{
    size_t n_digits = 0;
    for (size_t i = 0; i < field.length; i++) {
        char byte = field.bytes[i];
        n_digits += g_ascii_isalnum(byte) || byte == '+' || byte == '/';
        if (n_digits <= i && byte != '=')
            return field;
    }
    guchar *bytes = skep_arena_alloc(arena, field.length + 3);
    gint state = 0;
    guint saved = 0;
    size_t length = g_base64_decode_step(field.bytes, n_digits, bytes, &state, &saved);
    if (n_digits % 4 > 1)
        length += g_base64_decode_step("==", 4 - n_digits % 4, bytes + length, &state, &saved);
    return (SkepSlice){ (const char *) bytes, length };
}

static SkepSlice first_characters(SkepSlice text, size_t n_characters)
{
    for (size_t i = 0; i < text.length; i++) {
        if ((text.bytes[i] & 0xc0) != 0x80 && n_characters-- == 0)
            return (SkepSlice){ text.bytes, i };
    }
    return text;
}

/* What Hive alone takes for a value, and what it alone does not. */
static bool read_as_hive(const Parser *parser, SkepVector *vector, size_t slot, SkepSlice field)
{
    const SkepType *type = vector->type;
    if (type->id == SKEP_TYPE_BOOLEAN && field.length < strlen("true") &&
        !parser->syntax.lenient_booleans)
        return false;
    if (!skep_type_is_integral(type))
        return skep_value_formats_read(&parser->syntax.formats, vector, slot, field.bytes,
                                       field.length) ||
               (type->id == SKEP_TYPE_TIMESTAMP &&
                skep_vector_read_text(vector, slot, field.bytes, field.length,
                                      parser->syntax.formats.time_zone) == SKEP_READ_OK);
    if (field.bytes[0] == ' ' || field.bytes[field.length - 1] == ' ')
        return false;
    size_t end = field.length;
    while (end > 0 && g_ascii_isdigit(field.bytes[end - 1]))
        end--;
    end = end > 0 && field.bytes[end - 1] == '.' ? end - 1 : field.length;
    return skep_vector_read_text(vector, slot, field.bytes, end, NULL) == SKEP_READ_OK;
}

typedef enum {
    READ_VALUE,
    READ_NULL,
    READ_MALFORMED,
} Outcome;

static bool is_null(const Parser *parser, SkepSlice field)
{
    return field.bytes == NULL || skep_slice_equal(field, parser->syntax.null_text);
}

static Outcome read_scalar(const Parser *parser, SkepVector *vector, size_t slot, SkepSlice field)
{
    const SkepType *type = vector->type;
    if (is_null(parser, field))
        return READ_NULL;
    field = unescape(parser, field);
    if (type->physical == SKEP_PHYSICAL_STRING) {
        if (type->id == SKEP_TYPE_BINARY)
            field = decode_binary(parser->arena, field);
        else if (type->bounded && field.length > (size_t) type->length)
            field = first_characters(field, (size_t) type->length);
        ((SkepString *) vector->data)[slot] = skep_string(field.bytes, field.length);
        return READ_VALUE;
    }
    if (field.length == 0)
        return READ_NULL;
    if (parser->strict && type->id != SKEP_TYPE_TIMESTAMP
            ? skep_vector_read_text(vector, slot, field.bytes, field.length, NULL) == SKEP_READ_OK
            : read_as_hive(parser, vector, slot, field))
        return READ_VALUE;
    return parser->strict && !skep_spells_null(field) ? READ_MALFORMED : READ_NULL;
}

static bool append_value(const Parser *parser, SkepBuilder *builder, SkepSlice field, size_t level);

static bool has_key(const SkepBuilder *keys, size_t first, const SkepVector *key,
                    GHashTable *hashes)
{
    bool is_new_hash =
        hashes != NULL && g_hash_table_add(hashes, GSIZE_TO_POINTER(skep_value_hash(key, 0)));
    for (size_t i = first; !is_new_hash && i < keys->n_rows; i++) {
        if (skep_values_equal(keys->vector, i, key, 0))
            return true;
    }
    return false;
}

/* As in Hive, an entry is left out if its key is NULL or came before. */
static bool append_entries(const Parser *parser, SkepBuilder *entries, Rest rest, size_t level)
{
    g_autoptr(GHashTable) hashes = rest.length > 8 * FEW_KEYS ? g_hash_table_new(NULL, NULL) : NULL;
    SkepBuilder *keys = &entries->children[0];
    for (size_t first = entries->n_rows; rest.bytes != NULL;) {
        Rest entry = take_field(&parser->syntax, &rest, level);
        SkepBuilder *key = skep_builder_new(parser->arena, keys->vector->type);
        if (!append_value(parser, key, take_field(&parser->syntax, &entry, level + 1), level + 2))
            return false;
        if (skep_vector_is_null(key->vector, 0) || has_key(keys, first, key->vector, hashes))
            continue;
        skep_builder_append_borrowing(keys, key->vector, 1);
        if (!append_value(parser, &entries->children[1], entry, level + 2))
            return false;
        skep_builder_end_nested(entries);
    }
    return true;
}

/* `level` is that of the separator between the value's parts. */
static bool append_value(const Parser *parser, SkepBuilder *builder, SkepSlice field, size_t level)
{
    const SkepType *type = builder->vector->type;
    if (!skep_type_is_nested(type)) {
        SkepInt128 room = 0;
        SkepVector value = { type, &room, .physical = type->physical };
        Outcome outcome = read_scalar(parser, &value, 0, field);
        if (outcome == READ_VALUE)
            skep_builder_append_borrowing(builder, &value, 1);
        else
            skep_builder_append_null(builder);
        return outcome != READ_MALFORMED;
    }
    if (is_null(parser, field)) {
        skep_builder_append_null(builder);
        return true;
    }
    bool sound = true;
    for (size_t i = 0; sound && i < type->n_fields; i++)
        sound = append_value(parser, &builder->children[i],
                             take_field(&parser->syntax, &field, level), level + 1);
    if (type->id == SKEP_TYPE_MAP && field.length > 0)
        sound = append_entries(parser, builder->children, field, level);
    for (bool any = field.length > 0; type->id == SKEP_TYPE_ARRAY && sound && any && field.bytes;)
        sound = append_value(parser, builder->children, take_field(&parser->syntax, &field, level),
                             level + 1);
    skep_builder_end_nested(builder);
    return sound;
}

/* A nested column goes to its builder. Returns the first row that is malformed, or `end`. */
static size_t convert_column(const Parser *parser, SkepRecordRows *rows, size_t column,
                             SkepBuilder *builder, const SkepSlice *field, size_t first, size_t end)
{
    SkepVector *vector = &rows->vector.children[column];
    for (size_t row = first; row < end; row++, field += parser->n_fields) {
        if (builder != NULL) {
            if (!append_value(parser, builder, *field, 1))
                return row;
            *vector = *builder->vector;
            continue;
        }
        Outcome outcome = read_scalar(parser, vector, row, *field);
        if (outcome == READ_MALFORMED)
            return row;
        if (outcome == READ_NULL)
            skep_vector_set_null(vector, parser->arena, rows->n_rows, row);
    }
    return end;
}

bool skep_hive_parse(void *data, SkepArena *arena, const SkepSlice *records, size_t n_records,
                     SkepRecordRows *rows, GError **error)
{
    Parser *parser = data;
    const SkepType *wanted = parser->wanted;
    parser->arena = arena;
    rows->n_rows = n_records;
    skep_vector_init(&rows->vector, arena, wanted, n_records);
    SkepBuilder **builders = skep_new_array(arena, SkepBuilder *, wanted->n_fields);
    for (size_t i = 0; i < wanted->n_fields; i++) {
        if (skep_type_is_nested(wanted->fields[i].type))
            builders[i] = skep_builder_new(arena, wanted->fields[i].type);
    }
    size_t step = FIELDS_AT_ONCE / (parser->n_fields + 1) + 1;
    SkepSlice *fields = skep_new_unset(arena, SkepSlice, step * parser->n_fields);
    for (size_t first = 0; first < n_records && wanted->n_fields > 0; first += step) {
        size_t end = MIN(first + step, n_records);
        for (size_t row = first; row < end; row++)
            split_record(parser, records[row], fields + (row - first) * parser->n_fields);
        for (size_t i = 0; i < wanted->n_fields; i++) {
            const SkepSlice *column = fields + parser->positions[i];
            size_t row = convert_column(parser, rows, i, builders[i], column, first, end);
            rows->bad_record = row;
            if (row < end)
                return skep_fail_field(error, &wanted->fields[i], parser->positions[i],
                                       column[(row - first) * parser->n_fields]);
        }
    }
    return true;
}
