/* reader.c - the ORC format: a piece is a stripe, and a column is opened when first read. */
#include "storage/formats/orc/column_reader.h"
#include "storage/formats/orc/protobuf.h"
#include "storage/formats/registry.h"

typedef struct {
    OrcColumnReader reader; /* its `wanted` is NULL until it is opened */
    uint64_t next_row;
} Column;

typedef struct {
    OrcStripeReader stripe;
    SkepReadRequest request;
    size_t piece;
    uint64_t first_row; /* of the stretch */
    size_t length;
    Column *columns;
} Reader;

/* Streams lie one after the other; *offset moves past this one. */
static void place_stream(OrcStripeReader *stripe, ProtoMessage field, uint64_t *offset,
                         uint64_t end)
{
    uint64_t numbers[4] = { 0 };
    while (skep_proto_next(&field)) {
        if (field.id < G_N_ELEMENTS(numbers))
            numbers[field.id] = field.number;
    }
    uint64_t kind = numbers[1], id = numbers[2], size = numbers[3];
    *field.failed |= size > end - *offset || id >= stripe->footer->n_columns;
    if (*field.failed)
        return;
    if (kind < ORC_N_STREAM_KINDS) {
        stripe->layouts[id].offsets[kind] = *offset;
        stripe->layouts[id].sizes[kind] = size;
    }
    *offset += size;
}

static void read_encoding(ProtoMessage field, OrcColumnLayout *layout)
{
    while (skep_proto_next(&field)) {
        *field.failed |= field.id == 1 && field.number > ORC_DICTIONARY_V2;
        if (field.id == 1)
            layout->encoding = (OrcEncoding) field.number;
        else if (field.id == 2)
            layout->dictionary_size = field.number;
    }
}

static bool read_stripe_footer(OrcStripeReader *stripe, const OrcStripe *place, GError **error)
{
    uint64_t offset = place->offset, end = offset + place->index_size + place->data_size;
    bool failed = false;
    ProtoMessage field = { .failed = &failed };
    if (!skep_orc_read_message(stripe->arena, stripe->footer, stripe->file, end, place->footer_size,
                               &field.input, error))
        return false;
    size_t n_encodings = 0, n_columns = stripe->footer->n_columns;
    stripe->layouts = skep_new_array(stripe->arena, OrcColumnLayout, n_columns);
    while (skep_proto_next(&field)) {
        if (field.id == 1)
            place_stream(stripe, skep_proto_child(&field), &offset, end);
        else if (field.id == 2 && n_encodings < n_columns)
            read_encoding(skep_proto_child(&field), &stripe->layouts[n_encodings++]);
        else if (field.id == 3 && field.bytes.next != field.bytes.end)
            stripe->writer_zone = skep_time_zone_find((const char *) field.bytes.next,
                                                      skep_input_left(&field.bytes), error);
        if (stripe->writer_zone == NULL)
            return false;
    }
    return (!failed && n_encodings == n_columns) ||
           skep_fail_damaged(error, "The footer of a stripe is damaged.");
}

static SkepPieceReader *open_piece(const SkepReadRequest *request, size_t piece, GError **error)
{
    SkepArena *arena = skep_arena_new(request->context->memory);
    const SkepTimeZone *zone = request->context->time_zone;
    Reader *reader = skep_new(arena, Reader);
    *reader = (Reader){
        .stripe = { arena, (const OrcFooter *) request->footer, request->file, NULL, zone, zone },
        .request = *request,
        .piece = piece,
        .columns = skep_new_array(arena, Column, request->n_columns),
    };
    return (SkepPieceReader *) reader;
}

static void close_piece(SkepPieceReader *piece)
{
    skep_arena_free(((Reader *) piece)->stripe.arena);
}

static bool advance(SkepPieceReader *piece, size_t *n_rows, GError **error)
{
    Reader *reader = (Reader *) piece;
    reader->first_row += reader->length;
    uint64_t left = reader->request.footer->piece_rows[reader->piece] - reader->first_row;
    *n_rows = reader->length = MIN(left, SKEP_VECTOR_SIZE);
    return true;
}

/* The requested column's place among the file's; past the last one if the file lacks it. */
static bool find_column(const SkepReadRequest *request, const SkepField *wanted, size_t *index,
                        GError **error)
{
    const OrcFooter *footer = (const OrcFooter *) request->footer;
    const SkepType *names = footer->by_position ? request->schema : footer->base.schema;
    return skep_column_find(names, wanted->name, index, error);
}

static bool open_column(Reader *reader, const SkepField *wanted, Column *column, GError **error)
{
    OrcStripeReader *stripe = &reader->stripe;
    const OrcFooter *footer = stripe->footer;
    size_t index;
    if (!find_column(&reader->request, wanted, &index, error) ||
        (stripe->layouts == NULL &&
         !read_stripe_footer(stripe, &footer->stripes[reader->piece], error)))
        return false;
    column->reader.wanted = wanted->type;
    return index >= footer->columns[0].n_children ||
           skep_orc_column_open(&column->reader, stripe, footer->columns[0].children[index],
                                wanted->type, error);
}

static bool read_stretch(Reader *reader, Column *column, SkepArena *arena, SkepVector *out,
                         GError **error)
{
    for (; column->next_row < reader->first_row; column->next_row += SKEP_VECTOR_SIZE) {
        g_autoptr(SkepArena) skipped = skep_arena_new(reader->stripe.arena->memory);
        if (!skep_orc_column_read(&column->reader, NULL, SKEP_VECTOR_SIZE, skipped, out, error))
            return false;
    }
    column->next_row += reader->length;
    return skep_orc_column_read(&column->reader, NULL, reader->length, arena, out, error);
}

static bool read_column(SkepPieceReader *piece, size_t index, const uint32_t *rows, size_t n_rows,
                        SkepArena *arena, SkepVector *out, GError **error)
{
    Reader *reader = (Reader *) piece;
    Column *column = &reader->columns[index];
    if ((column->reader.wanted == NULL &&
         !open_column(reader, &reader->request.columns[index], column, error)) ||
        !read_stretch(reader, column, arena, out, error))
        return skep_fail_in_file(error, reader->request.file);
    if (rows != NULL)
        *out = out->codes != NULL ? skep_vector_select(arena, out, rows, n_rows)
                                  : skep_vector_gather(arena, out, rows, n_rows);
    return true;
}

/* Columns are numbered depth first, so the parts of one reach up to the next. */
static void add_extents(const OrcStripeReader *stripe, size_t index, GArray *extents)
{
    const OrcColumn *root = &stripe->footer->columns[0];
    size_t end =
        index + 1 < root->n_children ? root->children[index + 1] : stripe->footer->n_columns;
    for (size_t id = root->children[index]; id < end; id++) {
        const OrcColumnLayout *layout = &stripe->layouts[id];
        for (size_t kind = 0; kind < ORC_N_STREAM_KINDS; kind++)
            g_array_append_vals(extents,
                                &(SkepExtent){ layout->offsets[kind], layout->sizes[kind] }, 1);
    }
}

static bool find_extents(const SkepReadRequest *request, size_t piece, GArray *extents)
{
    const OrcFooter *footer = (const OrcFooter *) request->footer;
    const OrcStripe *place = &footer->stripes[piece];
    SkepExtent directory = { place->offset + place->index_size + place->data_size,
                             place->footer_size };
    if (!skep_object_holds(request->file, directory)) {
        g_array_append_val(extents, directory);
        return false;
    }
    Reader *reader = (Reader *) open_piece(request, piece, NULL);
    bool is_readable = read_stripe_footer(&reader->stripe, place, NULL);
    for (size_t i = 0; is_readable && i < request->n_columns; i++) {
        size_t index = 0;
        if (find_column(request, &request->columns[i], &index, NULL) &&
            index < footer->columns[0].n_children)
            add_extents(&reader->stripe, index, extents);
    }
    close_piece((SkepPieceReader *) reader);
    return true;
}

const SkepFormat skep_format_orc = {
    .name = "orc",
    .extension = ".orc",
    .columnar = true,
    .read_footer = skep_orc_read_footer,
    .free_footer = skep_orc_free_footer,
    .piece_statistics = skep_orc_piece_statistics,
    .find_extents = find_extents,
    .open_piece = open_piece,
    .advance = advance,
    .read_column = read_column,
    .close_piece = close_piece,
    .check_writable = skep_orc_check_writable,
    .open_writer = skep_orc_open_writer,
    .write_batch = skep_orc_write_batch,
    .written_size = skep_orc_written_size,
    .finish_writer = skep_orc_finish_writer,
    .free_writer = skep_orc_free_writer,
};
