/* writer.c - writes a Parquet file: its schema, row groups and footer. */
#include "storage/formats/parquet/shredder.h"
#include "storage/formats/registry.h"
#include "storage/formats/spark_schema.h"
#include "types/decimal.h"

/* Row groups are what threads share, so they are smaller than Spark's. */
#define ROW_GROUP_ROWS ((size_t) 128 << 10)
#define ROW_GROUP_BYTES ((size_t) 64 << 20)
#define WRITE_SIZE ((size_t) 256 << 10)
#define MAX_INT32_PRECISION 9

const SkepSetting skep_setting_parquet_codec = {
    .name = "spark.sql.parquet.compression.codec",
    .type = SKEP_SETTING_TEXT,
    .default_value = "snappy",
    .doc = "The codec of Parquet files for which no option names one: none, snappy, gzip, zstd, "
           "lz4, lz4_raw or brotli.",
};

static const SkepCodecName codec_names[] = {
    { "none", SKEP_CODEC_NONE },
    { "uncompressed", SKEP_CODEC_NONE },
    { "snappy", SKEP_CODEC_SNAPPY },
    { "gzip", SKEP_CODEC_GZIP },
    { "zstd", SKEP_CODEC_ZSTD },
    { "lz4", SKEP_CODEC_LZ4 },
    { "lz4_raw", SKEP_CODEC_LZ4 },
    { "brotli", SKEP_CODEC_BROTLI },
    { NULL },
};

typedef struct {
    const SkepContext *context;
    SkepOutputFile *file;
    SkepArena *arena, *batch_arena;
    const SkepType *schema;
    ParquetOutput output;
    ParquetLeafWriter *leaves;
    size_t n_leaves;

    SkepBytes elements, row_groups; /* as they go into the footer's lists */
    size_t n_elements, n_row_groups;
    size_t n_buffered_rows;
    uint64_t n_rows;
} Writer;

/* The way from the root to an element. */
typedef struct {
    const char *names[PARQUET_MAX_DEPTH];
    size_t length;
} Path;

static bool find_codec(const SkepContext *context, SkepOptions options, SkepCodec *codec,
                       GError **error)
{
    const char *name = skep_options_get(options, "compression");
    if (name == NULL)
        name = skep_options_get(options, "parquet.compression");
    if (name == NULL)
        name = skep_settings_text(context->settings, &skep_setting_parquet_codec);
    return skep_codec_find(codec_names, name, codec, error);
}

static bool is_writable(const SkepType *type)
{
    return type->id != SKEP_TYPE_NULL && type->id != SKEP_TYPE_INTERVAL;
}

bool skep_parquet_check_writable(const SkepFormat *format, const SkepContext *context,
                                 const SkepType *schema, SkepOptions options, GError **error)
{
    SkepCodec codec;
    return skep_format_check_types("Parquet", schema, is_writable, error) &&
           find_codec(context, options, &codec, error);
}

static ParquetElement describe_decimal(const SkepType *type)
{
    ParquetElement element = {
        .type = type->precision <= MAX_INT32_PRECISION ? PARQUET_INT32 : PARQUET_INT64,
        .annotation = { PARQUET_LOGICAL_DECIMAL, .precision = type->precision,
                        .scale = type->scale },
    };
    if (type->precision > SKEP_MAX_INT64_PRECISION) {
        element.type = PARQUET_FIXED_BYTES;
        unsigned bits = 64 + skep_bit_width((uint64_t) (skep_powers_of_ten[type->precision] >> 64));
        element.length = (int32_t) bits / 8 + 1;
    }
    return element;
}

static ParquetElement describe(const SkepType *type)
{
    static const ParquetElement elements[] = {
        [SKEP_TYPE_BOOLEAN] = { .type = PARQUET_BOOLEAN },
        [SKEP_TYPE_TINYINT] = { .type = PARQUET_INT32,
                                .annotation = { PARQUET_LOGICAL_INTEGER, 8 } },
        [SKEP_TYPE_SMALLINT] = { .type = PARQUET_INT32,
                                 .annotation = { PARQUET_LOGICAL_INTEGER, 16 } },
        [SKEP_TYPE_INT] = { .type = PARQUET_INT32 },
        [SKEP_TYPE_BIGINT] = { .type = PARQUET_INT64 },
        [SKEP_TYPE_FLOAT] = { .type = PARQUET_FLOAT },
        [SKEP_TYPE_DOUBLE] = { .type = PARQUET_DOUBLE },
        [SKEP_TYPE_STRING] = { .type = PARQUET_BYTE_ARRAY,
                               .annotation = { PARQUET_LOGICAL_STRING } },
        [SKEP_TYPE_BINARY] = { .type = PARQUET_BYTE_ARRAY },
        [SKEP_TYPE_DATE] = { .type = PARQUET_INT32, .annotation = { PARQUET_LOGICAL_DATE } },
        [SKEP_TYPE_TIMESTAMP] = { .type = PARQUET_INT64,
                                  .annotation = { PARQUET_LOGICAL_TIMESTAMP, .unit = PARQUET_MICROS,
                                                  .utc = true } },
        [SKEP_TYPE_TIMESTAMP_NTZ] = { .type = PARQUET_INT64,
                                      .annotation = { PARQUET_LOGICAL_TIMESTAMP,
                                                      .unit = PARQUET_MICROS } },
        [SKEP_TYPE_TIME] = { .type = PARQUET_INT64,
                             .annotation = { PARQUET_LOGICAL_TIME, .unit = PARQUET_MICROS } },
        [SKEP_TYPE_YEAR_MONTH] = { .type = PARQUET_INT32 },
        [SKEP_TYPE_DAY_TIME] = { .type = PARQUET_INT64 },
        [SKEP_TYPE_VARIANT] = { .type = PARQUET_GROUP,
                                .n_children = 2,
                                .annotation = { PARQUET_LOGICAL_VARIANT } },
        [SKEP_TYPE_ARRAY] = { .type = PARQUET_GROUP,
                              .n_children = 1,
                              .annotation = { PARQUET_LOGICAL_LIST } },
        [SKEP_TYPE_MAP] = { .type = PARQUET_GROUP,
                            .n_children = 1,
                            .annotation = { PARQUET_LOGICAL_MAP } },
    };
    if (type->id == SKEP_TYPE_STRUCT)
        return (ParquetElement){ .type = PARQUET_GROUP, .n_children = type->n_fields };
    return type->id == SKEP_TYPE_DECIMAL ? describe_decimal(type) : elements[type->id];
}

static void put_converted_type(CompactWriter *fields, const ParquetAnnotation *annotation)
{
    for (int number = 0; number < PARQUET_N_CONVERTED_TYPES; number++) {
        const ParquetAnnotation *converted = &skep_parquet_converted_types[number];
        if (converted->kind == annotation->kind && converted->bits == annotation->bits &&
            converted->unit == annotation->unit && !converted->is_unsigned) {
            skep_compact_put_integer(fields, 6, COMPACT_I32, number);
            break;
        }
    }
    if (annotation->kind == PARQUET_LOGICAL_DECIMAL) {
        skep_compact_put_integer(fields, 7, COMPACT_I32, annotation->scale);
        skep_compact_put_integer(fields, 8, COMPACT_I32, annotation->precision);
    }
}

static void put_logical_type(CompactWriter choice, const ParquetAnnotation *annotation)
{
    CompactWriter details = skep_compact_put_struct(&choice, annotation->kind);
    if (annotation->kind == PARQUET_LOGICAL_DECIMAL) {
        skep_compact_put_integer(&details, 1, COMPACT_I32, annotation->scale);
        skep_compact_put_integer(&details, 2, COMPACT_I32, annotation->precision);
    } else if (annotation->kind == PARQUET_LOGICAL_INTEGER) {
        skep_compact_put_integer(&details, 1, COMPACT_BYTE, annotation->bits);
        skep_compact_put_boolean(&details, 2, true);
    } else if (annotation->kind == PARQUET_LOGICAL_VARIANT) {
        skep_compact_put_integer(&details, 1, COMPACT_BYTE, 1);
    } else if (annotation->unit != 0) {
        skep_compact_put_boolean(&details, 1, annotation->utc);
        CompactWriter unit = skep_compact_put_struct(&details, 2);
        CompactWriter empty = skep_compact_put_struct(&unit, annotation->unit);
        skep_compact_end(&empty);
        skep_compact_end(&unit);
    }
    skep_compact_end(&details);
    skep_compact_end(&choice);
}

static void put_element(Writer *writer, const ParquetElement *element)
{
    CompactWriter fields = { &writer->elements };
    if (element->type != PARQUET_GROUP)
        skep_compact_put_integer(&fields, 1, COMPACT_I32, element->type);
    if (element->type == PARQUET_FIXED_BYTES)
        skep_compact_put_integer(&fields, 2, COMPACT_I32, element->length);
    if (writer->n_elements++ > 0)
        skep_compact_put_integer(&fields, 3, COMPACT_I32, element->repetition);
    skep_compact_put_text(&fields, 4, element->name);
    if (element->type == PARQUET_GROUP)
        skep_compact_put_integer(&fields, 5, COMPACT_I32, (int64_t) element->n_children);
    if (element->annotation.kind != PARQUET_LOGICAL_NONE) {
        put_converted_type(&fields, &element->annotation);
        put_logical_type(skep_compact_put_struct(&fields, 10), &element->annotation);
    }
    skep_compact_end(&fields);
}

static void add_leaf(Writer *writer, const Path *path, ParquetLeafWriter leaf)
{
    leaf.path = skep_arena_copy(writer->arena, path->names, path->length * sizeof(char *));
    leaf.path_length = path->length;
    skep_parquet_leaf_writer_init(&leaf, writer->context->memory);
    writer->leaves =
        skep_arena_grow_array(writer->arena, writer->leaves, writer->n_leaves, sizeof leaf);
    writer->leaves[writer->n_leaves++] = leaf;
}

/* `above` has the levels of the field's parent. */
static void add_field(Writer *writer, Path *path, ParquetLeafWriter above, SkepField field)
{
    const SkepType *type = field.type;
    ParquetLeafWriter own = above;
    own.element = describe(type);
    own.element.name = path->names[path->length++] = field.name;
    own.element.repetition = field.nullable ? PARQUET_OPTIONAL : PARQUET_REQUIRED;
    own.definition += field.nullable;
    put_element(writer, &own.element);
    if (type->physical == SKEP_PHYSICAL_LIST) {
        bool is_map = type->id == SKEP_TYPE_MAP;
        const char *name = path->names[path->length++] = is_map ? "key_value" : "list";
        put_element(writer,
                    &(ParquetElement){ name, PARQUET_GROUP, 0, PARQUET_REPEATED, 1 + is_map });
        own.repetition++;
        own.definition++;
        if (is_map)
            add_field(writer, path, own, (SkepField){ "key", skep_map_key_type(type), false });
        add_field(writer, path, own,
                  is_map ? (SkepField){ "value", skep_map_value_type(type), true }
                         : (SkepField){ "element", type->element, true });
        path->length--;
    } else if (type->id == SKEP_TYPE_VARIANT) {
        add_field(writer, path, own, (SkepField){ "value", skep_type(SKEP_TYPE_BINARY), false });
        add_field(writer, path, own, (SkepField){ "metadata", skep_type(SKEP_TYPE_BINARY), false });
    } else if (type->id != SKEP_TYPE_STRUCT) {
        add_leaf(writer, path, own);
    }
    for (size_t i = 0; i < type->n_fields; i++)
        add_field(writer, path, own,
                  (SkepField){ type->fields[i].name, type->fields[i].type, true });
    path->length--;
}

SkepFileWriter *skep_parquet_open_writer(const SkepFormat *format, const SkepContext *context,
                                         SkepOutputFile *file, const SkepType *schema,
                                         SkepOptions options, GError **error)
{
    SkepBytes empty = { context->memory };
    ParquetOutput output = { .page = empty, .compressed = empty, .pending = empty };
    if (!skep_parquet_check_writable(format, context, schema, options, error) ||
        !find_codec(context, options, &output.codec, error))
        return NULL;
    skep_dictionary_builder_init(&output.dictionary, context->memory);
    skep_bytes_append(&output.pending, PARQUET_MAGIC, PARQUET_MAGIC_SIZE);
    SkepArena *arena = skep_arena_new(context->memory);
    Writer *writer = skep_new(arena, Writer);
    *writer = (Writer){
        .context = context,
        .file = file,
        .arena = arena,
        .batch_arena = skep_arena_new(context->memory),
        .schema = schema,
        .output = output,
        .elements = empty,
        .row_groups = empty,
    };
    put_element(writer,
                &(ParquetElement){ "spark_schema", PARQUET_GROUP, .n_children = schema->n_fields });
    Path path = { .length = 0 };
    for (size_t i = 0; i < schema->n_fields; i++)
        add_field(writer, &path, (ParquetLeafWriter){ .definition = 0 },
                  (SkepField){ schema->fields[i].name, schema->fields[i].type, true });
    return (SkepFileWriter *) writer;
}

static bool write_pending(Writer *writer, GError **error)
{
    SkepBytes *pending = &writer->output.pending;
    size_t size = pending->size;
    writer->output.n_flushed += size;
    pending->size = 0;
    return skep_output_file_write(writer->file, pending->data, size, error);
}

static bool flush_row_group(Writer *writer, GError **error)
{
    uint64_t total_size = 0;
    CompactWriter group = { &writer->row_groups };
    skep_compact_put_list(&group, 1, COMPACT_STRUCT, writer->n_leaves);
    for (size_t i = 0; i < writer->n_leaves; i++) {
        if (!skep_parquet_leaf_flush(&writer->leaves[i], &writer->output, &writer->row_groups,
                                     &total_size, error))
            return false;
        if (writer->output.pending.size >= WRITE_SIZE && !write_pending(writer, error))
            return false;
    }
    skep_compact_put_integer(&group, 2, COMPACT_I64, (int64_t) total_size);
    skep_compact_put_integer(&group, 3, COMPACT_I64, (int64_t) writer->n_buffered_rows);
    skep_compact_end(&group);
    writer->n_row_groups++;
    writer->n_rows += writer->n_buffered_rows;
    writer->n_buffered_rows = 0;
    return true;
}

static size_t buffered_size(const Writer *writer)
{
    size_t size = 0;
    for (size_t i = 0; i < writer->n_leaves; i++)
        size += skep_parquet_leaf_buffered(&writer->leaves[i]);
    return size;
}

bool skep_parquet_write_batch(SkepFileWriter *base, const SkepBatch *batch, GError **error)
{
    Writer *writer = (Writer *) base;
    ParquetLeafWriter *leaf = writer->leaves;
    for (size_t i = 0; i < writer->schema->n_fields; i++) {
        skep_arena_reset(writer->batch_arena);
        if (!skep_parquet_shred(writer->batch_arena, &batch->columns[i], batch->n_rows, &leaf,
                                error))
            return false;
    }
    writer->n_buffered_rows += batch->n_rows;
    size_t most_bytes = MIN(ROW_GROUP_BYTES, skep_memory_limit() / 32);
    bool full = writer->n_buffered_rows >= ROW_GROUP_ROWS || buffered_size(writer) >= most_bytes;
    return skep_context_check(writer->context, error) && (!full || flush_row_group(writer, error));
}

uint64_t skep_parquet_written_size(const SkepFileWriter *base)
{
    const Writer *writer = (const Writer *) base;
    return writer->output.n_flushed + writer->output.pending.size + buffered_size(writer);
}

static void append_key_value(SkepBytes *bytes, const char *key, const char *value)
{
    CompactWriter pair = { bytes };
    skep_compact_put_text(&pair, 1, key);
    skep_compact_put_text(&pair, 2, value);
    skep_compact_end(&pair);
}

static void append_file_metadata(Writer *writer, SkepBytes *bytes)
{
    CompactWriter fields = { bytes };
    skep_compact_put_integer(&fields, 1, COMPACT_I32, 1);
    skep_compact_put_list(&fields, 2, COMPACT_STRUCT, writer->n_elements);
    skep_bytes_append(bytes, writer->elements.data, writer->elements.size);
    skep_compact_put_integer(&fields, 3, COMPACT_I64, (int64_t) writer->n_rows);
    skep_compact_put_list(&fields, 4, COMPACT_STRUCT, writer->n_row_groups);
    skep_bytes_append(bytes, writer->row_groups.data, writer->row_groups.size);
    skep_compact_put_list(&fields, 5, COMPACT_STRUCT, 2);
    append_key_value(bytes, SKEP_SPARK_VERSION_KEY, SKEP_SPARK_VERSION);
    append_key_value(bytes, SKEP_SPARK_SCHEMA_KEY,
                     skep_spark_schema_write(writer->arena, writer->schema));
    skep_compact_put_text(&fields, 6, "skep version " PACKAGE_VERSION " (build release)");
    skep_compact_put_list(&fields, 7, COMPACT_STRUCT, writer->n_leaves);
    for (size_t i = 0; i < writer->n_leaves; i++) { /* bounds follow each type's own order */
        CompactWriter order = { bytes };
        CompactWriter type_defined = skep_compact_put_struct(&order, 1);
        skep_compact_end(&type_defined);
        skep_compact_end(&order);
    }
    skep_compact_end(&fields);
}

bool skep_parquet_finish_writer(SkepFileWriter *base, GError **error)
{
    Writer *writer = (Writer *) base;
    if (writer->n_buffered_rows > 0 && !flush_row_group(writer, error))
        return false;
    SkepBytes *pending = &writer->output.pending;
    size_t start = pending->size;
    append_file_metadata(writer, pending);
    uint32_t size = (uint32_t) (pending->size - start);
    skep_bytes_append(pending, &size, sizeof size);
    skep_bytes_append(pending, PARQUET_MAGIC, PARQUET_MAGIC_SIZE);
    return write_pending(writer, error);
}

void skep_parquet_free_writer(SkepFileWriter *base)
{
    Writer *writer = (Writer *) base;
    if (writer == NULL)
        return;
    for (size_t i = 0; i < writer->n_leaves; i++)
        skep_parquet_leaf_writer_clear(&writer->leaves[i]);
    skep_dictionary_builder_clear(&writer->output.dictionary);
    skep_bytes_free(&writer->output.page);
    skep_bytes_free(&writer->output.compressed);
    skep_bytes_free(&writer->output.pending);
    skep_bytes_free(&writer->elements);
    skep_bytes_free(&writer->row_groups);
    skep_arena_free(writer->batch_arena);
    skep_arena_free(writer->arena);
}
