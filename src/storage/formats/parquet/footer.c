/* footer.c - parses a Parquet file's FileMetaData, trusting none of it. */
#include "storage/formats/parquet/compact.h"
#include "storage/formats/parquet/parquet.h"
#include "storage/formats/registry.h"
#include "storage/formats/spark_schema.h"

#define TAIL_SIZE (sizeof(uint32_t) + PARQUET_MAGIC_SIZE)
#define LARGEST_FOOTER ((size_t) 256 << 20)
#define MOST_ROWS_IN_GROUP (INT64_C(1) << 40)

const ParquetAnnotation skep_parquet_converted_types[PARQUET_N_CONVERTED_TYPES] = {
    [0] = { PARQUET_LOGICAL_STRING },
    [1] = { PARQUET_LOGICAL_MAP },
    [2] = { PARQUET_LOGICAL_MAP }, /* MAP_KEY_VALUE, which old writers put on the outer group */
    [3] = { PARQUET_LOGICAL_LIST },
    [4] = { PARQUET_LOGICAL_ENUM },
    [5] = { PARQUET_LOGICAL_DECIMAL },
    [6] = { PARQUET_LOGICAL_DATE },
    [7] = { PARQUET_LOGICAL_TIME, .unit = PARQUET_MILLIS, .utc = true },
    [8] = { PARQUET_LOGICAL_TIME, .unit = PARQUET_MICROS, .utc = true },
    [9] = { PARQUET_LOGICAL_TIMESTAMP, .unit = PARQUET_MILLIS, .utc = true },
    [10] = { PARQUET_LOGICAL_TIMESTAMP, .unit = PARQUET_MICROS, .utc = true },
    [11] = { PARQUET_LOGICAL_INTEGER, .bits = 8, .is_unsigned = true },
    [12] = { PARQUET_LOGICAL_INTEGER, .bits = 16, .is_unsigned = true },
    [13] = { PARQUET_LOGICAL_INTEGER, .bits = 32, .is_unsigned = true },
    [14] = { PARQUET_LOGICAL_INTEGER, .bits = 64, .is_unsigned = true },
    [15] = { PARQUET_LOGICAL_INTEGER, .bits = 8 },
    [16] = { PARQUET_LOGICAL_INTEGER, .bits = 16 },
    [17] = { PARQUET_LOGICAL_INTEGER, .bits = 32 },
    [18] = { PARQUET_LOGICAL_INTEGER, .bits = 64 },
    [19] = { PARQUET_LOGICAL_JSON },
};

const SkepCodec skep_parquet_codecs[PARQUET_N_CODECS] = {
    SKEP_CODEC_NONE,   SKEP_CODEC_SNAPPY,     SKEP_CODEC_GZIP, SKEP_CODEC_LZO,
    SKEP_CODEC_BROTLI, SKEP_CODEC_HADOOP_LZ4, SKEP_CODEC_ZSTD, SKEP_CODEC_LZ4,
};

typedef struct {
    ParquetFooter *footer;
    SkepInput input;
    GError *error; /* a failure that is not the input's */
    ParquetElement *elements;
    size_t n_elements;
    size_t n_chunks; /* in every row group */
    SkepOption *metadata;
    size_t n_metadata;
    bool encrypted;
} Parser;

/* Zeroed room for the list of structs that starts here. */
static void *start_list(Parser *parser, CompactStruct *fields, size_t item_size, size_t *length)
{
    *length = skep_compact_list(fields, COMPACT_STRUCT);
    size_t size = *length * item_size;
    void *items = parser->error == NULL
                      ? skep_arena_try_alloc(parser->footer->arena, size, &parser->error)
                      : NULL;
    if (items == NULL) {
        *length = 0;
        skep_input_fail(&parser->input);
        return NULL;
    }
    parser->footer->base.memory_size += size;
    return memset(items, 0, size);
}

static int64_t read_bounded(CompactStruct *fields, int64_t largest)
{
    int64_t value = skep_compact_integer(fields);
    if (value >= 0 && value <= largest)
        return value;
    skep_input_fail(fields->input);
    return 0;
}

static const char *read_text(Parser *parser, CompactStruct *fields)
{
    SkepInput text = skep_compact_binary(fields);
    g_autofree char *valid = g_utf8_make_valid((const char *) text.next, text.end - text.next);
    return skep_arena_strdup(parser->footer->arena, valid);
}

static void read_annotation_detail(CompactStruct *detail, ParquetAnnotation *annotation)
{
    bool first = detail->id == 1;
    if (annotation->kind == PARQUET_LOGICAL_DECIMAL) {
        *(first ? &annotation->scale : &annotation->precision) = read_bounded(detail, INT32_MAX);
    } else if (annotation->kind == PARQUET_LOGICAL_INTEGER) {
        if (first)
            annotation->bits = (int) read_bounded(detail, 64);
        else
            annotation->is_unsigned = !skep_compact_boolean(detail);
    } else if (annotation->kind == PARQUET_LOGICAL_TIME ||
               annotation->kind == PARQUET_LOGICAL_TIMESTAMP) {
        if (first) {
            annotation->utc = skep_compact_boolean(detail);
            return;
        }
        for (CompactStruct unit = skep_compact_struct(detail); skep_compact_next(&unit);)
            annotation->unit = unit.id;
    }
}

static ParquetAnnotation read_logical_type(CompactStruct choice)
{
    ParquetAnnotation annotation = { PARQUET_LOGICAL_NONE };
    while (skep_compact_next(&choice)) {
        annotation.kind = choice.id;
        for (CompactStruct detail = skep_compact_struct(&choice); skep_compact_next(&detail);) {
            if (detail.id <= 2)
                read_annotation_detail(&detail, &annotation);
        }
    }
    return annotation;
}

static ParquetElement read_element(Parser *parser)
{
    ParquetElement element = { .name = "", .type = PARQUET_GROUP };
    for (CompactStruct fields = { &parser->input }; skep_compact_next(&fields);) {
        if (fields.id == 1) {
            element.type = read_bounded(&fields, PARQUET_FIXED_BYTES);
        } else if (fields.id == 2) {
            element.length = (int32_t) skep_compact_integer(&fields);
        } else if (fields.id == 3) {
            element.repetition = read_bounded(&fields, PARQUET_REPEATED);
        } else if (fields.id == 4) {
            element.name = read_text(parser, &fields);
        } else if (fields.id == 5) {
            element.n_children = read_bounded(&fields, INT32_MAX);
        } else if (fields.id == 6) {
            uint64_t converted = skep_compact_integer(&fields);
            if (converted < PARQUET_N_CONVERTED_TYPES)
                element.annotation = skep_parquet_converted_types[converted];
        } else if (fields.id == 7) {
            element.annotation.scale = (int) skep_compact_integer(&fields);
        } else if (fields.id == 8) {
            element.annotation.precision = (int) skep_compact_integer(&fields);
        } else if (fields.id == 10) {
            element.annotation = read_logical_type(skep_compact_struct(&fields));
        }
    }
    if (element.n_children > 0)
        element.type = PARQUET_GROUP;
    return element;
}

static void read_statistics(CompactStruct fields, ParquetStatistics *statistics)
{
    SkepInput old_low = { 0 }, old_high = { 0 };
    while (skep_compact_next(&fields)) {
        if (fields.id == 1)
            old_high = skep_compact_binary(&fields);
        else if (fields.id == 2)
            old_low = skep_compact_binary(&fields);
        else if (fields.id == 3)
            statistics->n_nulls = skep_compact_integer(&fields);
        else if (fields.id == 4)
            statistics->n_distinct = skep_compact_integer(&fields);
        else if (fields.id == 5)
            statistics->high = skep_compact_binary(&fields);
        else if (fields.id == 6)
            statistics->low = skep_compact_binary(&fields);
    }
    if (statistics->low.next == NULL || statistics->high.next == NULL) {
        statistics->low = old_low;
        statistics->high = old_high;
        statistics->signed_order = true;
    }
}

static void read_column_metadata(CompactStruct fields, ParquetChunk *chunk)
{
    uint64_t dictionary_offset = 0;
    while (skep_compact_next(&fields)) {
        if (fields.id == 4)
            chunk->codec = skep_parquet_codecs[read_bounded(&fields, PARQUET_N_CODECS - 1)];
        else if (fields.id == 5)
            chunk->n_entries = read_bounded(&fields, INT64_MAX);
        else if (fields.id == 7)
            chunk->pages.size = read_bounded(&fields, INT64_MAX);
        else if (fields.id == 9)
            chunk->pages.offset = read_bounded(&fields, INT64_MAX);
        else if (fields.id == 11)
            dictionary_offset = skep_compact_integer(&fields);
        else if (fields.id == 12)
            read_statistics(skep_compact_struct(&fields), &chunk->statistics);
    }
    /* Some writers say 0 for no dictionary, or for no data page. */
    if (dictionary_offset > 0 &&
        (dictionary_offset < chunk->pages.offset || chunk->pages.offset == 0))
        chunk->pages.offset = dictionary_offset;
}

static void read_chunk(Parser *parser, ParquetChunk *chunk)
{
    chunk->statistics.n_nulls = chunk->statistics.n_distinct = -1;
    for (CompactStruct fields = { &parser->input }; skep_compact_next(&fields);) {
        if (fields.id == 3)
            read_column_metadata(skep_compact_struct(&fields), chunk);
        else if (fields.id == 4)
            chunk->offset_index.offset = skep_compact_integer(&fields);
        else if (fields.id == 5)
            chunk->offset_index.size = skep_compact_integer(&fields);
        else if (fields.id == 6)
            chunk->column_index.offset = skep_compact_integer(&fields);
        else if (fields.id == 7)
            chunk->column_index.size = skep_compact_integer(&fields);
        else if (fields.id == 8)
            parser->encrypted = true;
    }
}

static void read_row_groups(Parser *parser, CompactStruct *list)
{
    ParquetFooter *footer = parser->footer;
    size_t n_groups;
    footer->chunks = start_list(parser, list, sizeof(ParquetChunk *), &n_groups);
    int64_t *rows = skep_new_array(footer->arena, int64_t, n_groups);
    footer->base.piece_rows = rows;
    footer->base.n_pieces = n_groups;
    for (size_t group = 0; group < n_groups && !parser->input.failed; group++) {
        size_t n_chunks = 0;
        for (CompactStruct fields = { &parser->input }; skep_compact_next(&fields);) {
            if (fields.id == 3)
                rows[group] = read_bounded(&fields, MOST_ROWS_IN_GROUP);
            if (fields.id != 1)
                continue;
            footer->chunks[group] = start_list(parser, &fields, sizeof(ParquetChunk), &n_chunks);
            for (size_t i = 0; i < n_chunks; i++)
                read_chunk(parser, &footer->chunks[group][i]);
        }
        if (group > 0 && n_chunks != parser->n_chunks)
            skep_input_fail(&parser->input);
        parser->n_chunks = n_chunks;
    }
}

static SkepOption read_key_value(Parser *parser)
{
    SkepOption pair = { "", "" };
    for (CompactStruct fields = { &parser->input }; skep_compact_next(&fields);) {
        if (fields.id == 1 || fields.id == 2)
            *(fields.id == 1 ? &pair.key : &pair.value) = read_text(parser, &fields);
    }
    return pair;
}

static void read_file_metadata(Parser *parser)
{
    for (CompactStruct fields = { &parser->input }; skep_compact_next(&fields);) {
        if (fields.id == 2) {
            parser->elements =
                start_list(parser, &fields, sizeof(ParquetElement), &parser->n_elements);
            for (size_t i = 0; i < parser->n_elements; i++)
                parser->elements[i] = read_element(parser);
        } else if (fields.id == 4) {
            read_row_groups(parser, &fields);
        } else if (fields.id == 5) {
            parser->metadata = start_list(parser, &fields, sizeof(SkepOption), &parser->n_metadata);
            for (size_t i = 0; i < parser->n_metadata; i++)
                parser->metadata[i] = read_key_value(parser);
        } else if (fields.id == 8) {
            parser->encrypted = true;
        }
    }
}

static ParquetCalendar stated_calendar(SkepOptions metadata, const char *first_gregorian_version,
                                       const char *legacy_key)
{
    const char *version = skep_options_get(metadata, SKEP_SPARK_VERSION_KEY);
    const char *hive_proleptic = skep_options_get(metadata, "writer.date.proleptic");
    bool julian;
    if (version != NULL)
        julian = strverscmp(version, first_gregorian_version) < 0 ||
                 skep_options_get(metadata, legacy_key) != NULL;
    else if (hive_proleptic != NULL)
        julian = strcmp(hive_proleptic, "false") == 0;
    else
        return PARQUET_CALENDAR_UNSTATED;
    return julian ? PARQUET_CALENDAR_JULIAN : PARQUET_CALENDAR_GREGORIAN;
}

static void use_metadata(ParquetFooter *footer, SkepOptions metadata)
{
    footer->calendar = stated_calendar(metadata, "3.0.0", "org.apache.spark.legacyDateTime");
    footer->int96_calendar = stated_calendar(metadata, "3.1.0", "org.apache.spark.legacyINT96");
    const char *zone = skep_options_get(metadata, "org.apache.spark.timeZone");
    if (zone == NULL)
        zone = skep_options_get(metadata, "writer.time.zone");
    if (zone != NULL)
        footer->writer_zone = skep_time_zone_find(zone, strlen(zone), NULL);
    footer->base.schema = skep_spark_schema_refine(
        footer->arena, footer->root.type, skep_options_get(metadata, SKEP_SPARK_SCHEMA_KEY));
}

static bool fail_footer(GError **error, const char *reason)
{
    return skep_fail(error, SKEP_ERROR_FAILED_READ_FILE__CANNOT_READ_FILE_FOOTER, "%s", reason);
}

static bool load_footer(SkepFile *file, SkepArena *arena, SkepInput *input, GError **error)
{
    uint64_t file_size = skep_file_status(file)->identity.size;
    char tail[TAIL_SIZE];
    if (file_size < TAIL_SIZE + PARQUET_MAGIC_SIZE)
        return fail_footer(error, "It is too short to be a Parquet file.");
    if (!skep_file_read(file, file_size - TAIL_SIZE, tail, TAIL_SIZE, error))
        return false;
    if (memcmp(tail + sizeof(uint32_t), "PARE", PARQUET_MAGIC_SIZE) == 0)
        return fail_footer(error, "Encrypted Parquet files are not supported.");
    if (memcmp(tail + sizeof(uint32_t), PARQUET_MAGIC, PARQUET_MAGIC_SIZE) != 0)
        return fail_footer(error, "It is not a Parquet file, or its end is cut off.");
    size_t size = skep_load32(tail);
    if (size > file_size - TAIL_SIZE - PARQUET_MAGIC_SIZE)
        return fail_footer(error, "Its footer is damaged.");
    if (size > LARGEST_FOOTER)
        return fail_footer(error, "Its footer is larger than the limit of 256 MB.");
    void *bytes = skep_arena_try_alloc(arena, size, error);
    if (bytes == NULL)
        return false;
    *input = skep_input(bytes, size);
    return skep_file_read(file, file_size - TAIL_SIZE - size, bytes, size, error);
}

/* count(*) reads nothing but the row groups' counts, so they must agree with the chunks'. */
static bool counts_agree(const ParquetFooter *footer, size_t n_chunks)
{
    if (footer->base.n_pieces > 0 && n_chunks != footer->n_leaves)
        return false;
    for (size_t group = 0; group < footer->base.n_pieces; group++) {
        for (size_t leaf = 0; leaf < footer->n_leaves; leaf++) {
            if (footer->chunks[group][leaf].n_entries < footer->base.piece_rows[group])
                return false;
        }
        for (size_t i = 0; i < footer->root.n_children; i++) {
            const ParquetField *field = &footer->root.children[i];
            if (field->element != NULL &&
                footer->chunks[group][field->leaf].n_entries != footer->base.piece_rows[group])
                return false;
        }
    }
    return true;
}

static bool parse_footer(ParquetFooter *footer, SkepFile *file, GError **error)
{
    Parser parser = { .footer = footer };
    if (!load_footer(file, footer->arena, &parser.input, error))
        return false;
    footer->base.memory_size = sizeof *footer + 2 * skep_input_left(&parser.input);
    read_file_metadata(&parser);
    if (parser.error != NULL) {
        g_propagate_error(error, parser.error);
        return false;
    }
    if (parser.encrypted)
        return fail_footer(error, "Encrypted Parquet files are not supported.");
    if (parser.input.failed || parser.n_elements == 0)
        return fail_footer(error, "Its footer is damaged.");
    if (!skep_parquet_build_fields(footer, parser.elements, parser.n_elements, error))
        return false;
    if (!counts_agree(footer, parser.n_chunks))
        return fail_footer(error, "The counts in its footer contradict each other.");
    use_metadata(footer, (SkepOptions){ parser.metadata, parser.n_metadata });
    return true;
}

SkepFooter *skep_parquet_read_footer(const SkepFormat *format, SkepFile *file, SkepOptions options,
                                     GError **error)
{
    SkepArena *arena = skep_arena_new(NULL);
    ParquetFooter *footer = skep_new(arena, ParquetFooter);
    footer->arena = arena;
    if (parse_footer(footer, file, error))
        return &footer->base;
    skep_arena_free(arena);
    skep_fail_in_file(error, file);
    return NULL;
}

void skep_parquet_free_footer(SkepFooter *footer)
{
    skep_arena_free(((ParquetFooter *) footer)->arena);
}
