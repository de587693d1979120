/* writer.c - writes an ORC file: its schema, stripes and tail. It has no indexes or bounds. */
#include "storage/formats/orc/column_writer.h"
#include "storage/formats/orc/protobuf.h"
#include "storage/formats/orc/stream.h"
#include "storage/formats/registry.h"
#include "storage/formats/spark_schema.h"

/* Stripes are what threads share, so they are smaller than Hive's. */
#define STRIPE_ROWS ((size_t) 256 << 10)
#define STRIPE_BYTES ((size_t) 64 << 20)
#define BLOCK_SIZE ((size_t) 256 << 10)
/* Says that the early writers' faults with statistics and time zones are absent. */
#define WRITER_VERSION 6

const SkepSetting skep_setting_orc_codec = {
    .name = "spark.sql.orc.compression.codec",
    .type = SKEP_SETTING_TEXT,
    .default_value = "zstd",
    .doc = "The codec of ORC files for which no option names one: none, snappy, zlib, zstd, lz4 "
           "or brotli.",
};

static const SkepCodecName codec_names[] = {
    { "none", SKEP_CODEC_NONE },     { "uncompressed", SKEP_CODEC_NONE },
    { "snappy", SKEP_CODEC_SNAPPY }, { "zlib", SKEP_CODEC_DEFLATE },
    { "zstd", SKEP_CODEC_ZSTD },     { "lz4", SKEP_CODEC_LZ4 },
    { "brotli", SKEP_CODEC_BROTLI }, { NULL },
};

typedef struct {
    const SkepContext *context;
    SkepOutputFile *file;
    SkepArena *arena, *batch_arena;
    const SkepType *schema;
    SkepCodec codec;
    OrcColumnWriter *columns;
    size_t n_columns;
    uint64_t *n_values; /* of each column, in the file */
    bool *has_null;
    DictionaryBuilder dictionary;

    SkepBytes footer;        /* its fields may come in any order, so they are added as they arise */
    SkepBytes message, item; /* scratch */
    SkepBytes pending;       /* the file's next bytes */
    uint64_t n_flushed;
} Writer;

static bool find_codec(const SkepContext *context, SkepOptions options, SkepCodec *codec,
                       GError **error)
{
    const char *name = skep_options_get(options, "compression");
    if (name == NULL)
        name = skep_options_get(options, "orc.compress");
    if (name == NULL)
        name = skep_settings_text(context->settings, &skep_setting_orc_codec);
    return skep_codec_find(codec_names, name, codec, error);
}

static bool is_writable(const SkepType *type)
{
    return type->id != SKEP_TYPE_NULL && type->id != SKEP_TYPE_INTERVAL &&
           type->id != SKEP_TYPE_VARIANT && type->id != SKEP_TYPE_TIME;
}

bool skep_orc_check_writable(const SkepFormat *format, const SkepContext *context,
                             const SkepType *schema, SkepOptions options, GError **error)
{
    SkepCodec codec;
    return skep_format_check_types("ORC", schema, is_writable, error) &&
           find_codec(context, options, &codec, error);
}

static size_t count_children(const SkepType *type)
{
    return type->id == SKEP_TYPE_ARRAY ? 1 : type->id == SKEP_TYPE_MAP ? 2 : type->n_fields;
}

static const SkepType *child_type(const SkepType *type, size_t index)
{
    if (type->id == SKEP_TYPE_ARRAY)
        return type->element;
    return (type->id == SKEP_TYPE_MAP ? type->element : type)->fields[index].type;
}

static size_t count_columns(const SkepType *type)
{
    size_t count = 1;
    for (size_t i = 0; i < count_children(type); i++)
        count += count_columns(child_type(type, i));
    return count;
}

static void put_type(Writer *writer, const SkepType *type)
{
    static const OrcKind kinds[] = {
        [SKEP_TYPE_BOOLEAN] = ORC_BOOLEAN,
        [SKEP_TYPE_TINYINT] = ORC_BYTE,
        [SKEP_TYPE_SMALLINT] = ORC_SHORT,
        [SKEP_TYPE_INT] = ORC_INT,
        [SKEP_TYPE_BIGINT] = ORC_LONG,
        [SKEP_TYPE_DECIMAL] = ORC_DECIMAL,
        [SKEP_TYPE_FLOAT] = ORC_FLOAT,
        [SKEP_TYPE_DOUBLE] = ORC_DOUBLE,
        [SKEP_TYPE_STRING] = ORC_STRING,
        [SKEP_TYPE_BINARY] = ORC_BINARY,
        [SKEP_TYPE_DATE] = ORC_DATE,
        [SKEP_TYPE_TIMESTAMP] = ORC_TIMESTAMP,
        [SKEP_TYPE_TIMESTAMP_NTZ] = ORC_LONG,
        [SKEP_TYPE_YEAR_MONTH] = ORC_INT,
        [SKEP_TYPE_DAY_TIME] = ORC_LONG,
        [SKEP_TYPE_ARRAY] = ORC_LIST,
        [SKEP_TYPE_MAP] = ORC_MAP,
        [SKEP_TYPE_STRUCT] = ORC_STRUCT,
    };
    SkepBytes *message = &writer->message;
    skep_proto_put_number(message, 1, kinds[type->id]);
    for (size_t i = 0, id = writer->n_columns + 1; i < count_children(type); i++) {
        skep_bytes_append_varint(&writer->item, id);
        id += count_columns(child_type(type, i));
    }
    if (skep_type_is_nested(type))
        skep_proto_put_child(message, 2, &writer->item);
    for (size_t i = 0; i < type->n_fields; i++)
        skep_proto_put_text(message, 3, type->fields[i].name);
    if (type->id == SKEP_TYPE_DECIMAL) {
        skep_proto_put_number(message, 5, (uint64_t) type->precision);
        skep_proto_put_number(message, 6, (uint64_t) type->scale);
    }
    if (type->id == SKEP_TYPE_TIMESTAMP_NTZ || skep_type_is_ansi_interval(type)) {
        skep_proto_put_text(&writer->item, 1, ORC_SPARK_TYPE_KEY);
        skep_proto_put_text(&writer->item, 2, skep_type_name(writer->arena, type));
        skep_proto_put_child(message, 7, &writer->item);
    }
    skep_proto_put_child(&writer->footer, 4, message);
}

static void add_column(Writer *writer, const SkepType *type)
{
    put_type(writer, type);
    skep_orc_column_writer_init(&writer->columns[writer->n_columns++], writer->context->memory,
                                type);
    for (size_t i = 0; i < count_children(type); i++)
        add_column(writer, child_type(type, i));
}

SkepFileWriter *skep_orc_open_writer(const SkepFormat *format, const SkepContext *context,
                                     SkepOutputFile *file, const SkepType *schema,
                                     SkepOptions options, GError **error)
{
    SkepCodec codec;
    if (!skep_orc_check_writable(format, context, schema, options, error) ||
        !find_codec(context, options, &codec, error))
        return NULL;
    SkepArena *arena = skep_arena_new(context->memory);
    SkepBytes empty = { context->memory };
    size_t n_columns = count_columns(schema);
    Writer *writer = skep_new(arena, Writer);
    *writer = (Writer){
        .context = context,
        .file = file,
        .arena = arena,
        .batch_arena = skep_arena_new(context->memory),
        .schema = schema,
        .codec = codec,
        .columns = skep_new_array(arena, OrcColumnWriter, n_columns),
        .n_values = skep_new_array(arena, uint64_t, n_columns),
        .has_null = skep_new_array(arena, bool, n_columns),
        .footer = empty,
        .message = empty,
        .item = empty,
        .pending = empty,
    };
    skep_dictionary_builder_init(&writer->dictionary, context->memory);
    add_column(writer, schema);
    skep_bytes_append(&writer->pending, ORC_MAGIC, strlen(ORC_MAGIC));
    return (SkepFileWriter *) writer;
}

static uint64_t position(const Writer *writer)
{
    return writer->n_flushed + writer->pending.size;
}

static bool write_pending(Writer *writer, GError **error)
{
    size_t size = writer->pending.size;
    writer->n_flushed += size;
    writer->pending.size = 0;
    return skep_output_file_write(writer->file, writer->pending.data, size, error);
}

/* Sets *size to what the bytes take in the file. */
static bool add_compressed(Writer *writer, const SkepBytes *bytes, uint64_t *size, GError **error)
{
    uint64_t start = position(writer);
    if (!skep_orc_compress(writer->codec, BLOCK_SIZE, bytes, &writer->pending, error))
        return false;
    *size = position(writer) - start;
    return writer->pending.size < BLOCK_SIZE || write_pending(writer, error);
}

/* Readers want a column's streams listed even when they are empty. */
static bool has_stream(const OrcColumnWriter *column, OrcStreamKind kind)
{
    const SkepType *type = column->type;
    switch (kind) {
    case ORC_PRESENT:
        return column->has_null;
    case ORC_DATA:
        return !skep_type_is_nested(type);
    case ORC_LENGTH:
        return type->physical == SKEP_PHYSICAL_STRING || type->physical == SKEP_PHYSICAL_LIST;
    case ORC_DICTIONARY_DATA:
        return column->encoding == ORC_DICTIONARY_V2;
    case ORC_SECONDARY:
        return type->id == SKEP_TYPE_DECIMAL || type->id == SKEP_TYPE_TIMESTAMP;
    default:
        return false;
    }
}

/* Describes the column in the stripe's footer, which is `message`. */
static bool flush_column(Writer *writer, size_t id, GError **error)
{
    OrcColumnWriter *column = &writer->columns[id];
    skep_orc_column_encode(column, &writer->dictionary);
    for (OrcStreamKind kind = ORC_PRESENT; kind < ORC_N_STREAM_KINDS; kind++) {
        uint64_t size;
        if (!has_stream(column, kind))
            continue;
        if (!add_compressed(writer, &column->streams[kind], &size, error))
            return false;
        skep_proto_put_number(&writer->item, 1, kind);
        skep_proto_put_number(&writer->item, 2, id);
        skep_proto_put_number(&writer->item, 3, size);
        skep_proto_put_child(&writer->message, 1, &writer->item);
    }
    skep_proto_put_number(&writer->item, 1, column->encoding);
    if (column->encoding == ORC_DICTIONARY_V2)
        skep_proto_put_number(&writer->item, 2, column->dictionary_size);
    skep_proto_put_child(&writer->message, 2, &writer->item);
    writer->n_values[id] += column->n_values;
    writer->has_null[id] |= column->has_null;
    skep_orc_column_start_stripe(column);
    return true;
}

static bool flush_stripe(Writer *writer, GError **error)
{
    uint64_t offset = position(writer), n_rows = writer->columns[0].n_values, footer_size;
    for (size_t id = 0; id < writer->n_columns; id++) {
        if (!flush_column(writer, id, error))
            return false;
    }
    uint64_t data_size = position(writer) - offset;
    skep_proto_put_text(&writer->message, 3, "UTC");
    if (!add_compressed(writer, &writer->message, &footer_size, error))
        return false;
    writer->message.size = 0;
    const uint64_t numbers[] = { offset, 0, data_size, footer_size, n_rows };
    for (unsigned i = 0; i < G_N_ELEMENTS(numbers); i++)
        skep_proto_put_number(&writer->item, i + 1, numbers[i]);
    skep_proto_put_child(&writer->footer, 3, &writer->item);
    return true;
}

static size_t buffered_size(const Writer *writer)
{
    size_t size = 0;
    for (size_t id = 0; id < writer->n_columns; id++)
        size += skep_orc_column_buffered(&writer->columns[id]);
    return size;
}

bool skep_orc_write_batch(SkepFileWriter *base, const SkepBatch *batch, GError **error)
{
    Writer *writer = (Writer *) base;
    OrcColumnWriter *next = writer->columns + 1;
    for (size_t i = 0; i < writer->schema->n_fields; i++) {
        skep_arena_reset(writer->batch_arena);
        SkepVector flat =
            skep_vector_flatten(writer->batch_arena, &batch->columns[i], batch->n_rows);
        if (!skep_orc_column_append(&next, writer->batch_arena, &flat, batch->n_rows, error))
            return false;
    }
    writer->columns[0].n_values += batch->n_rows;
    size_t most_bytes = MIN(STRIPE_BYTES, skep_memory_limit() / 32);
    bool full = writer->columns[0].n_values >= STRIPE_ROWS || buffered_size(writer) >= most_bytes;
    return skep_context_check(writer->context, error) && (!full || flush_stripe(writer, error));
}

uint64_t skep_orc_written_size(const SkepFileWriter *base)
{
    return position((const Writer *) base) + buffered_size((const Writer *) base);
}

static void complete_footer(Writer *writer)
{
    SkepBytes *footer = &writer->footer;
    skep_proto_put_number(footer, 1, strlen(ORC_MAGIC));
    skep_proto_put_number(footer, 2, position(writer));
    skep_proto_put_text(&writer->item, 1, SKEP_SPARK_VERSION_KEY);
    skep_proto_put_text(&writer->item, 2, SKEP_SPARK_VERSION);
    skep_proto_put_child(footer, 5, &writer->item);
    skep_proto_put_number(footer, 6, writer->n_values[0]);
    for (size_t id = 0; id < writer->n_columns; id++) {
        skep_proto_put_number(&writer->item, 1, writer->n_values[id]);
        skep_proto_put_number(&writer->item, 10, writer->has_null[id]);
        skep_proto_put_child(footer, 7, &writer->item);
    }
    skep_proto_put_number(footer, 8, 0);
    skep_proto_put_number(footer, 11, ORC_PROLEPTIC_CALENDAR);
    skep_proto_put_text(footer, 12, "skep " PACKAGE_VERSION);
}

bool skep_orc_finish_writer(SkepFileWriter *base, GError **error)
{
    static const uint8_t format_version[] = { 0, 12 };
    Writer *writer = (Writer *) base;
    if (writer->columns[0].n_values > 0 && !flush_stripe(writer, error))
        return false;
    uint64_t footer_size, codec_number = 0;
    complete_footer(writer);
    if (!add_compressed(writer, &writer->footer, &footer_size, error))
        return false;
    while (skep_orc_codecs[codec_number] != writer->codec)
        codec_number++;
    SkepBytes *postscript = &writer->pending;
    size_t start = postscript->size;
    skep_proto_put_number(postscript, 1, footer_size);
    skep_proto_put_number(postscript, 2, codec_number);
    skep_proto_put_number(postscript, 3, BLOCK_SIZE);
    skep_proto_put_bytes(postscript, 4, format_version, sizeof format_version);
    skep_proto_put_number(postscript, 5, 0);
    skep_proto_put_number(postscript, 6, WRITER_VERSION);
    skep_proto_put_text(postscript, 8000, ORC_MAGIC);
    skep_bytes_append_byte(postscript, (uint8_t) (postscript->size - start));
    return write_pending(writer, error);
}

void skep_orc_free_writer(SkepFileWriter *base)
{
    Writer *writer = (Writer *) base;
    if (writer == NULL)
        return;
    for (size_t id = 0; id < writer->n_columns; id++)
        skep_orc_column_writer_clear(&writer->columns[id]);
    skep_dictionary_builder_clear(&writer->dictionary);
    skep_bytes_free(&writer->footer);
    skep_bytes_free(&writer->message);
    skep_bytes_free(&writer->item);
    skep_bytes_free(&writer->pending);
    skep_arena_free(writer->batch_arena);
    skep_arena_free(writer->arena);
}
