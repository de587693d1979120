/* footer.c - parses an ORC file's tail, trusting none of it. */
#include "storage/formats/columns.h"
#include "storage/formats/julian.h"
#include "storage/formats/orc/protobuf.h"
#include "storage/formats/orc/stream.h"
#include "storage/formats/registry.h"
#include "storage/formats/spark_schema.h"

#define LONGEST_POSTSCRIPT 255
#define USUAL_BLOCK_SIZE ((size_t) 256 << 10)
#define LARGEST_BLOCK_SIZE ((size_t) 64 << 20)
#define MOST_ROWS_IN_STRIPE (UINT64_C(1) << 40)
#define MOST_COLUMNS ((size_t) 1 << 20)

const SkepCodec skep_orc_codecs[ORC_N_CODECS] = {
    SKEP_CODEC_NONE, SKEP_CODEC_DEFLATE, SKEP_CODEC_SNAPPY, SKEP_CODEC_LZO,
    SKEP_CODEC_LZ4,  SKEP_CODEC_ZSTD,    SKEP_CODEC_BROTLI,
};

typedef struct {
    OrcFooter *footer;
    SkepFile *file;
    uint64_t tail_offset; /* of what was parsed last */
    uint64_t footer_size, statistics_size, n_rows;
    SkepInput *types;
    size_t n_types;
    int64_t *stripe_rows;
    bool failed, encrypted;
} Parser;

static bool fail_footer(GError **error, const char *reason)
{
    return skep_fail(error, SKEP_ERROR_FAILED_READ_FILE__CANNOT_READ_FILE_FOOTER, "%s", reason);
}

static bool is_text(SkepInput bytes, const char *text)
{
    return bytes.next != NULL && skep_input_left(&bytes) == strlen(text) &&
           memcmp(bytes.next, text, strlen(text)) == 0;
}

static void parse_postscript(Parser *parser, SkepInput input, bool *has_magic)
{
    OrcFooter *footer = parser->footer;
    footer->block_size = USUAL_BLOCK_SIZE;
    for (ProtoMessage field = { input, &parser->failed }; skep_proto_next(&field);) {
        if (field.id == 1) {
            parser->footer_size = field.number;
        } else if (field.id == 2) {
            parser->failed |= field.number >= ORC_N_CODECS;
            footer->codec = skep_orc_codecs[field.number % ORC_N_CODECS];
        } else if (field.id == 3) {
            footer->block_size = MIN(field.number, LARGEST_BLOCK_SIZE);
        } else if (field.id == 4 && field.bytes.next != NULL) {
            footer->has_short_decimals = skep_input_varint(&field.bytes) >= 1;
        } else if (field.id == 5) {
            parser->statistics_size = field.number;
        } else if (field.id == 6) {
            footer->orders_strings = field.number >= 1;
        } else if (field.id == 8000) {
            *has_magic = is_text(field.bytes, ORC_MAGIC);
        }
    }
}

static bool read_postscript(Parser *parser, GError **error)
{
    uint8_t tail[LONGEST_POSTSCRIPT + 1];
    char head[sizeof ORC_MAGIC] = "";
    uint64_t file_size = skep_file_status(parser->file)->identity.size;
    size_t size = MIN(file_size, sizeof tail);
    bool has_magic = false;
    if (!skep_file_read(parser->file, file_size - size, tail, size, error))
        return false;
    size_t length = tail[size - 1];
    parser->failed = length >= size;
    if (!parser->failed)
        parse_postscript(parser, skep_input(tail + size - 1 - length, length), &has_magic);
    /* The earliest files have the magic only at their start. */
    if (!has_magic && !skep_file_read(parser->file, 0, head, MIN(size, strlen(ORC_MAGIC)), error))
        return false;
    parser->tail_offset = file_size - 1 - length;
    if (parser->failed || (!has_magic && strcmp(head, ORC_MAGIC) != 0) ||
        parser->footer_size == 0 || parser->footer_size > parser->tail_offset ||
        parser->statistics_size > parser->tail_offset - parser->footer_size)
        return fail_footer(error, "It is not an ORC file, or its end is damaged or cut off.");
    return true;
}

static bool read_tail_part(Parser *parser, uint64_t size, ProtoMessage *message, GError **error)
{
    parser->tail_offset -= size;
    *message = (ProtoMessage){ .failed = &parser->failed };
    if (!skep_orc_read_message(parser->footer->arena, parser->footer, parser->file,
                               parser->tail_offset, size, &message->input, error))
        return false;
    parser->footer->base.memory_size += 4 * skep_input_left(&message->input);
    return true;
}

static void add_stripe(Parser *parser, ProtoMessage field)
{
    OrcFooter *footer = parser->footer;
    uint64_t numbers[6] = { 0 };
    while (skep_proto_next(&field)) {
        if (field.id < G_N_ELEMENTS(numbers))
            numbers[field.id] = field.number;
    }
    OrcStripe stripe = { numbers[1], numbers[2], numbers[3], numbers[4] };
    SkepUInt128 end =
        (SkepUInt128) stripe.offset + stripe.index_size + stripe.data_size + stripe.footer_size;
    size_t index = footer->base.n_pieces++;
    parser->failed |= end > parser->tail_offset || index > parser->tail_offset ||
                      numbers[5] > MOST_ROWS_IN_STRIPE;
    footer->stripes = skep_arena_grow_array(footer->arena, footer->stripes, index, sizeof stripe);
    footer->stripes[index] = stripe;
    parser->stripe_rows =
        skep_arena_grow_array(footer->arena, parser->stripe_rows, index, sizeof(int64_t));
    parser->stripe_rows[index] = (int64_t) numbers[5];
}

static void parse_footer(Parser *parser, ProtoMessage field)
{
    OrcFooter *footer = parser->footer;
    bool states_rows = false;
    footer->julian = true;
    while (!parser->failed && skep_proto_next(&field)) {
        if (field.id == 3) {
            add_stripe(parser, skep_proto_child(&field));
        } else if (field.id == 4) {
            parser->types = skep_arena_grow_array(footer->arena, parser->types, parser->n_types,
                                                  sizeof(SkepInput));
            parser->types[parser->n_types++] = field.bytes;
            parser->failed |= parser->n_types > MOST_COLUMNS;
        } else if (field.id == 5) {
            for (ProtoMessage item = skep_proto_child(&field); skep_proto_next(&item);)
                footer->from_spark |= item.id == 1 && is_text(item.bytes, SKEP_SPARK_VERSION_KEY);
        } else if (field.id == 6) {
            parser->n_rows = field.number;
            states_rows = true;
        } else if (field.id == 10) {
            parser->encrypted = true;
        } else if (field.id == 11) {
            footer->julian = field.number != ORC_PROLEPTIC_CALENDAR;
        }
    }
    footer->base.piece_rows = parser->stripe_rows;
    for (size_t i = 0; i < footer->base.n_pieces; i++)
        parser->n_rows -= (uint64_t) parser->stripe_rows[i];
    parser->failed |= states_rows && parser->n_rows != 0;
}

static bool read_tail(Parser *parser, GError **error)
{
    OrcFooter *footer = parser->footer;
    ProtoMessage message;
    footer->base.memory_size = sizeof *footer;
    if (skep_file_status(parser->file)->identity.size == 0) /* Hive's empty bucket */
        return skep_orc_build_columns(footer, NULL, 0, error);
    if (!read_postscript(parser, error) ||
        !read_tail_part(parser, parser->footer_size, &message, error))
        return false;
    parse_footer(parser, message);
    if (parser->encrypted)
        return fail_footer(error, "Encrypted ORC files are not supported.");
    if (!read_tail_part(parser, parser->statistics_size, &message, error))
        return false;
    for (size_t i = 0; i < footer->base.n_pieces && skep_proto_next(&message);) {
        if (message.id == 1)
            footer->stripes[i++].statistics = message.bytes;
    }
    if (parser->failed || (parser->n_types == 0 && footer->base.n_pieces > 0))
        return fail_footer(error, "Its footer is damaged.");
    return skep_orc_build_columns(footer, parser->types, parser->n_types, error);
}

SkepFooter *skep_orc_read_footer(const SkepFormat *format, SkepFile *file, SkepOptions options,
                                 GError **error)
{
    SkepArena *arena = skep_arena_new(NULL);
    OrcFooter *footer = skep_new(arena, OrcFooter);
    footer->arena = arena;
    if (skep_options_flag(options, "orc.force.positional.evolution", &footer->by_position, error) &&
        read_tail(&(Parser){ footer, file }, error))
        return &footer->base;
    skep_arena_free(arena);
    skep_fail_in_file(error, file);
    return NULL;
}

void skep_orc_free_footer(SkepFooter *footer)
{
    skep_arena_free(((OrcFooter *) footer)->arena);
}

/* The first two fields of a column's typed statistics are its least and greatest value. */
static bool read_bounds(const OrcFooter *footer, const OrcColumn *column, const SkepType *wanted,
                        const ProtoMessage *typed, SkepPieceStatistics *statistics)
{
    ProtoMessage bounds[2] = { 0 };
    for (ProtoMessage field = skep_proto_child(typed); skep_proto_next(&field);) {
        if (field.id == 1 || field.id == 2)
            bounds[field.id - 1] = field;
    }
    if (bounds[0].id == 0 || bounds[1].id == 0)
        return false;
    if (typed->id == 4) {
        if (!footer->orders_strings || column->kind != ORC_STRING || !bounds[0].bytes.next ||
            !bounds[1].bytes.next)
            return false;
        statistics->low_string =
            skep_string((const char *) bounds[0].bytes.next, skep_input_left(&bounds[0].bytes));
        statistics->high_string =
            skep_string((const char *) bounds[1].bytes.next, skep_input_left(&bounds[1].bytes));
        return true;
    }
    statistics->low = skep_unzigzag(bounds[0].number);
    statistics->high = skep_unzigzag(bounds[1].number);
    bool is_rebased = column->kind == ORC_DATE && statistics->low < SKEP_FIRST_GREGORIAN_DAY;
    return skep_column_keeps_integers(column->type, wanted) && !is_rebased &&
           statistics->low <= statistics->high;
}

bool skep_orc_piece_statistics(const SkepFooter *base, size_t piece, const SkepField *column,
                               SkepPieceStatistics *statistics)
{
    const OrcFooter *footer = (const OrcFooter *) base;
    size_t index;
    if (footer->by_position || !skep_column_find(base->schema, column->name, &index, NULL) ||
        index == base->schema->n_fields)
        return false;
    size_t id = footer->columns[0].children[index];
    const OrcColumn *stored = &footer->columns[id];
    bool failed = false;
    ProtoMessage stripe = { footer->stripes[piece].statistics, &failed };
    for (size_t i = 0; i <= id; i++) {
        if (!skep_proto_next(&stripe))
            return false;
    }
    *statistics = (SkepPieceStatistics){ .n_nulls = -1, .n_distinct = -1 };
    for (ProtoMessage field = skep_proto_child(&stripe); skep_proto_next(&field);) {
        if (field.id == 2 || field.id == 4 || field.id == 7) /* integers, strings, dates */
            statistics->has_bounds = read_bounds(footer, stored, column->type, &field, statistics);
        else if (field.id == 10 && field.number == 0 && stored->kind != ORC_DECIMAL)
            statistics->n_nulls = 0;
    }
    return !failed && skep_column_can_convert(stored->type, column->type);
}
