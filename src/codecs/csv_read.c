/* csv_read.c - CSV records to vectors: a few records are split, and then each column converted. */
#include <math.h>

#include "base/names.h"
#include "codecs/csv.h"

/* So many fields stay in the processor's nearest cache. */
#define FIELDS_AT_ONCE 1024
#define SHOWN_CHARACTERS 60
#define CORRUPT_COLUMN SIZE_MAX

struct SkepCsvReader {
    const SkepCsvOptions *options;
    const SkepType *wanted;
    size_t n_fields;
    size_t *positions; /* of each wanted column among a record's fields */
};

/* One call of skep_csv_read(). */
typedef struct {
    const SkepCsvReader *reader;
    SkepArena *arena;
    const SkepSlice *records;
    size_t n_records;
    SkepRecordRows *rows;
    bool *malformed;
    GError **error;
} Reading;

static bool is_corrupt_column(const SkepCsvOptions *options, const SkepField *field)
{
    return field->type->id == SKEP_TYPE_STRING && strcmp(field->name, options->corrupt_column) == 0;
}

const SkepCsvReader *skep_csv_reader_new(SkepArena *arena, const SkepType *schema,
                                         const SkepType *wanted, const SkepCsvOptions *options)
{
    SkepCsvReader *reader = skep_new(arena, SkepCsvReader);
    *reader =
        (SkepCsvReader){ options, wanted, 0, skep_new_array(arena, size_t, wanted->n_fields) };
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < schema->n_fields; i++) {
        const SkepField *field = &schema->fields[i];
        size_t position = is_corrupt_column(options, field) ? CORRUPT_COLUMN : reader->n_fields++;
        g_hash_table_insert(positions, (char *) field->name, GSIZE_TO_POINTER(position));
        if (schema == wanted) /* names may repeat */
            reader->positions[i] = position;
    }
    for (size_t i = 0; schema != wanted && i < wanted->n_fields; i++)
        reader->positions[i] =
            GPOINTER_TO_SIZE(g_hash_table_lookup(positions, wanted->fields[i].name));
    return reader;
}

bool skep_csv_is_null(const SkepCsvOptions *options, SkepSlice field)
{
    return field.bytes == NULL || skep_slice_equal(field, options->null_value);
}

static bool is_padded(SkepSlice field)
{
    return field.length > 0 &&
           ((uint8_t) field.bytes[0] <= ' ' || (uint8_t) field.bytes[field.length - 1] <= ' ');
}

static bool read_floating(const SkepCsvOptions *options, SkepVector *vector, size_t slot,
                          SkepSlice field)
{
    if (skep_slice_equal(field, options->nan_value))
        skep_vector_set_double(vector, slot, NAN);
    else if (skep_slice_equal(field, options->positive_infinity))
        skep_vector_set_double(vector, slot, INFINITY);
    else if (skep_slice_equal(field, options->negative_infinity))
        skep_vector_set_double(vector, slot, -INFINITY);
    else
        return skep_spellings_read_number(&options->spellings, vector, slot, field);
    return true;
}

bool skep_csv_read_value(const SkepCsvOptions *options, SkepVector *vector, size_t slot,
                         SkepSlice field)
{
    SkepTypeId id = vector->type->id;
    if (id == SKEP_TYPE_BOOLEAN && !options->forgiving && !skep_slice_is_word(field, "true") &&
        !skep_slice_is_word(field, "false"))
        return false;
    if (options->keeps_zeros && skep_type_is_numeric(vector->type) && skep_has_leading_zero(field))
        return false;
    if (skep_type_is_floating(vector->type))
        return read_floating(options, vector, slot, field);
    if (skep_type_is_numeric(vector->type))
        return (options->forgiving || !is_padded(field)) &&
               skep_spellings_read_number(&options->spellings, vector, slot, field);
    if (options->spellings.date_order != SKEP_DATES_ISO && id >= SKEP_TYPE_DATE &&
        id <= SKEP_TYPE_TIMESTAMP_NTZ && options->formats.texts[id - SKEP_TYPE_DATE] == NULL)
        return skep_spellings_read_date(&options->spellings, vector, slot, field,
                                        options->formats.time_zone);
    return skep_value_formats_read(&options->formats, vector, slot, field.bytes, field.length);
}

bool skep_fail_field(GError **error, const SkepField *column, size_t position, SkepSlice field)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    g_autofree char *shown = g_utf8_make_valid(field.bytes, MIN(field.length, SHOWN_CHARACTERS));
    return skep_fail(error, SKEP_ERROR_MALFORMED_RECORD_IN_PARSING__WITHOUT_SUGGESTION,
                     "Column %zu (%s) has '%s%s', which is not a valid %s.", position + 1,
                     skep_identifier_quote(arena, column->name), shown,
                     field.length > SHOWN_CHARACTERS ? "..." : "",
                     skep_type_sql(arena, column->type));
}

/* Whether reading goes on after a malformed record. */
static bool tolerate(const Reading *reading, size_t record)
{
    reading->malformed[record] = true;
    reading->rows->bad_record = record;
    return reading->reader->options->mode != SKEP_PARSE_FAILFAST;
}

static bool has_only_empty_extras(const Reading *reading, size_t record)
{
    size_t n_fields;
    const SkepSlice *fields = skep_csv_split_all(&reading->reader->options->syntax, reading->arena,
                                                 reading->records[record], &n_fields, NULL);
    while (fields != NULL && n_fields > reading->reader->n_fields && !fields[n_fields - 1].length)
        n_fields--;
    return n_fields == reading->reader->n_fields;
}

static size_t first_width(const Reading *reading)
{
    bool unclosed;
    return skep_csv_split(&reading->reader->options->syntax, reading->arena, reading->records[0],
                          NULL, 0, &unclosed);
}

static bool split_record(const Reading *reading, size_t record, SkepSlice *fields)
{
    const SkepCsvOptions *options = reading->reader->options;
    size_t expected = reading->reader->n_fields;
    bool unclosed;
    size_t n_fields = skep_csv_split(&options->syntax, reading->arena, reading->records[record],
                                     fields, expected, &unclosed);
    if (G_LIKELY(n_fields == expected && !unclosed && !options->keeps_empty))
        return true;
    for (size_t i = 0; i < expected; i++) {
        if (i >= n_fields)
            fields[i] = (SkepSlice){ NULL, 0 };
        else if (options->keeps_empty && fields[i].bytes == NULL)
            fields[i].bytes = "";
    }
    if (unclosed && options->forgiving && !tolerate(reading, record))
        return skep_fail(reading->error, SKEP_ERROR_MALFORMED_RECORD_IN_PARSING__WITHOUT_SUGGESTION,
                         "The quote that opens column %zu is not closed. If values hold line "
                         "breaks, set the option multiLine.",
                         n_fields);
    if (n_fields == expected || options->ragged ||
        (n_fields < expected && options->may_lack_columns && n_fields == first_width(reading)) ||
        (options->forgiving && has_only_empty_extras(reading, record)) || tolerate(reading, record))
        return true;
    return skep_fail(reading->error, SKEP_ERROR_MALFORMED_RECORD_IN_PARSING__WITHOUT_SUGGESTION,
                     "The record has %zu column%s where %zu %s expected.", n_fields,
                     n_fields == 1 ? "" : "s", expected, expected == 1 ? "is" : "are");
}

static void convert_strings(const Reading *reading, SkepVector *vector, const SkepSlice *field,
                            size_t first, size_t end)
{
    const SkepCsvOptions *options = reading->reader->options;
    SkepString *strings = vector->data;
    for (size_t row = first; row < end; row++, field += reading->reader->n_fields) {
        SkepSlice value = *field;
        if (value.length == 0 && value.bytes != NULL && options->empty_value != NULL)
            value = skep_slice_of_text(skep_arena_strdup(reading->arena, options->empty_value));
        if (options->keeps_empty ? value.bytes == NULL : skep_csv_is_null(options, value))
            skep_vector_set_null(vector, reading->arena, reading->n_records, row);
        else
            strings[row] = skep_string(value.bytes, value.length);
    }
}

static bool convert_column(const Reading *reading, size_t column, const SkepSlice *fields,
                           size_t first, size_t end)
{
    const SkepCsvReader *reader = reading->reader;
    SkepVector *vector = &reading->rows->vector.children[column];
    const SkepSlice *field = fields + reader->positions[column];
    if (vector->physical == SKEP_PHYSICAL_STRING) {
        convert_strings(reading, vector, field, first, end);
        return true;
    }
    for (size_t row = first; row < end; row++, field += reader->n_fields) {
        bool is_null = field->length == 0 || skep_csv_is_null(reader->options, *field);
        if (G_LIKELY(!is_null && skep_csv_read_value(reader->options, vector, row, *field)))
            continue;
        skep_vector_set_null(vector, reading->arena, reading->n_records, row);
        is_null |= reader->options->forgiving && skep_spells_null(*field);
        if (!is_null && !tolerate(reading, row))
            return skep_fail_field(reading->error, &reader->wanted->fields[column],
                                   reader->positions[column], *field);
    }
    return true;
}

static void fill_corrupt_column(const Reading *reading, SkepVector *vector)
{
    for (size_t row = 0; row < reading->n_records; row++) {
        SkepSlice record = reading->records[row];
        if (reading->malformed[row] && vector->physical == SKEP_PHYSICAL_STRING)
            ((SkepString *) vector->data)[row] = skep_string(record.bytes, record.length);
        else
            skep_vector_set_null(vector, reading->arena, reading->n_records, row);
    }
}

static void drop_malformed(const Reading *reading)
{
    SkepRecordRows *rows = reading->rows;
    uint32_t *kept = skep_new_unset(reading->arena, uint32_t, reading->n_records);
    rows->n_rows = 0;
    for (size_t row = 0; row < reading->n_records; row++) {
        kept[rows->n_rows] = (uint32_t) row;
        rows->n_rows += !reading->malformed[row];
    }
    rows->vector = skep_vector_gather(reading->arena, &rows->vector, kept, rows->n_rows);
}

bool skep_csv_read(const SkepCsvReader *reader, SkepArena *arena, const SkepSlice *records,
                   size_t n_records, SkepRecordRows *rows, GError **error)
{
    bool *malformed = skep_new_array(arena, bool, n_records);
    Reading reading = { reader, arena, records, n_records, rows, malformed, error };
    rows->n_rows = n_records;
    skep_vector_init(&rows->vector, arena, reader->wanted, n_records);
    size_t step = FIELDS_AT_ONCE / (reader->n_fields + 1) + 1;
    SkepSlice *fields = skep_new_unset(arena, SkepSlice, step * reader->n_fields);
    for (size_t first = 0; first < n_records; first += step) {
        size_t end = MIN(first + step, n_records);
        for (size_t row = first; row < end; row++) {
            if (!split_record(&reading, row, fields + (row - first) * reader->n_fields))
                return false;
        }
        for (size_t i = 0; i < reader->wanted->n_fields; i++) {
            if (reader->positions[i] != CORRUPT_COLUMN &&
                !convert_column(&reading, i, fields, first, end))
                return false;
        }
    }
    for (size_t i = 0; i < reader->wanted->n_fields; i++) {
        if (reader->positions[i] == CORRUPT_COLUMN)
            fill_corrupt_column(&reading, &rows->vector.children[i]);
    }
    if (reader->options->mode == SKEP_PARSE_DROPMALFORMED)
        drop_malformed(&reading);
    return true;
}
