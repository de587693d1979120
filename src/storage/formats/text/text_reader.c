/* text_reader.c - reads a text file in pieces, each a range of bytes. */
#include "storage/formats/text/text_format.h"

#define PIECE_SIZE ((uint64_t) 4 << 20)
#define OVERRUN ((uint64_t) 256 << 10)

typedef struct {
    SkepFooter base;
    const TextDialect *dialect;
    GArray *starts; /* of uint64_t */
    bool exact;     /* records start just there */
} TextFooter;

typedef struct {
    SkepReadRequest request;
    const TextDialect *dialect;
    SkepArena *arena, *batch_arena;
    TextRecords *records;
    void *parser;
    bool repairs_encoding;
    bool before_header;
    SkepRecordRows rows; /* a record may give many, so they may last for several stretches */
    size_t first_row, length;
} TextReader;

/* Only a pass over the file tells a line break inside quotes from one outside. */
static bool find_starts(TextFooter *footer, TextRecords *records, GError **error)
{
    SkepSlice slices[256];
    uint64_t last = 0;
    for (size_t count = G_N_ELEMENTS(slices);; count = G_N_ELEMENTS(slices)) {
        if (!skep_records_next(records, slices, &count, error))
            return false;
        if (count == 0)
            return true;
        if (skep_records_position(records) - last >= PIECE_SIZE) {
            last = skep_records_position(records);
            g_array_append_val(footer->starts, last);
        }
    }
}

static bool cut_into_pieces(TextFooter *footer, SkepFile *file, const TextLayout *layout,
                            GError **error)
{
    uint64_t size = skep_file_status(file)->identity.size;
    g_array_append_vals(footer->starts, &(uint64_t){ 0 }, 1);
    if (size <= PIECE_SIZE || !skep_text_stream_is_plain(file, layout->encoding) ||
        layout->whole_file || layout->n_trailing > 0 ||
        (layout->separator != NULL && strlen(layout->separator) > 1))
        return true;
    g_autoptr(TextRecords) records = skep_records_open_all(NULL, file, layout, error);
    if (records == NULL)
        return false;
    footer->exact = layout->quoted_breaks;
    if (footer->exact)
        return find_starts(footer, records, error);
    SkepSlice first; /* the first piece has all the skipped lines and the header */
    if (!skep_records_next(records, &first, &(size_t){ 1 }, error))
        return false;
    for (uint64_t start = skep_records_position(records) + PIECE_SIZE; start < size;
         start += PIECE_SIZE)
        g_array_append_val(footer->starts, start);
    return true;
}

SkepFooter *skep_text_read_footer(const SkepFormat *format, SkepFile *file, SkepOptions options,
                                  GError **error)
{
    const TextDialect *dialect = format->dialect;
    TextLayout layout = { 0 };
    if (!dialect->describe_layout(options, &layout, error))
        return NULL;
    TextFooter *footer = g_new0(TextFooter, 1);
    footer->dialect = dialect;
    footer->starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    if (!cut_into_pieces(footer, file, &layout, error)) {
        skep_text_free_footer(&footer->base);
        skep_fail_in_file(error, file);
        return NULL;
    }
    footer->base.n_pieces = footer->starts->len;
    footer->base.memory_size = sizeof *footer + 2 * sizeof(uint64_t) * footer->starts->len;
    return &footer->base;
}

void skep_text_free_footer(SkepFooter *footer)
{
    g_array_unref(((TextFooter *) footer)->starts);
    g_free(footer);
}

TextRecords *skep_text_open_records(const SkepContext *context, SkepFile *file,
                                    const SkepFooter *base, size_t piece, const TextLayout *layout,
                                    GError **error)
{
    const TextFooter *footer = (const TextFooter *) base;
    const uint64_t *starts = (const uint64_t *) footer->starts->data;
    uint64_t end = piece + 1 < footer->starts->len ? starts[piece + 1] : UINT64_MAX;
    return skep_records_open(context, file, layout, starts[piece], end, footer->exact, error);
}

/* A reader looks at the byte before its piece, and goes on to the end of its last record. */
bool skep_text_find_extents(const SkepReadRequest *request, size_t piece, GArray *extents)
{
    const GArray *starts = ((const TextFooter *) request->footer)->starts;
    uint64_t start = g_array_index(starts, uint64_t, piece);
    uint64_t end = piece + 1 < starts->len ? g_array_index(starts, uint64_t, piece + 1) + OVERRUN
                                           : skep_file_status(request->file)->identity.size;
    start -= start > 0;
    g_array_append_vals(extents, &(SkepExtent){ start, end - start }, 1);
    return true;
}

static bool start_reader(TextReader *reader, size_t piece, GError **error)
{
    const SkepReadRequest *request = &reader->request;
    TextLayout layout = { 0 };
    SkepParseMode mode;
    if (!reader->dialect->describe_layout(request->options, &layout, error) ||
        !skep_text_mode(request->context, request->options, &mode, error))
        return false;
    reader->repairs_encoding = mode != SKEP_PARSE_FAILFAST;
    reader->before_header = layout.has_header && piece == 0;
    const SkepType *wanted = skep_type_struct(reader->arena, request->columns, request->n_columns);
    reader->parser = reader->dialect->open_parser(reader->arena, request, wanted, error);
    if (reader->parser == NULL)
        return false;
    reader->records = skep_text_open_records(request->context, request->file, request->footer,
                                             piece, &layout, error);
    return reader->records != NULL;
}

SkepPieceReader *skep_text_open_piece(const SkepReadRequest *request, size_t piece, GError **error)
{
    SkepArena *arena = skep_arena_new(request->context->memory);
    TextReader *reader = skep_new(arena, TextReader);
    *reader = (TextReader){
        .request = *request,
        .dialect = ((const TextFooter *) request->footer)->dialect,
        .arena = arena,
        .batch_arena = skep_arena_new(request->context->memory),
    };
    if (start_reader(reader, piece, error))
        return (SkepPieceReader *) reader;
    skep_text_close_piece((SkepPieceReader *) reader);
    skep_fail_in_file(error, request->file);
    return NULL;
}

void skep_text_close_piece(SkepPieceReader *piece)
{
    TextReader *reader = (TextReader *) piece;
    skep_records_close(reader->records);
    skep_arena_free(reader->batch_arena);
    skep_arena_free(reader->arena);
}

/* GLib takes NUL for invalid. */
static bool is_utf8(SkepSlice record)
{
    const char *next = record.bytes, *end = next + record.length;
    while (!g_utf8_validate_len(next, (size_t) (end - next), &next)) {
        if (*next++ != '\0')
            return false;
    }
    return true;
}

bool skep_text_check_encoding(const TextRecords *source, SkepArena *arena, SkepSlice *records,
                              size_t n_records, bool repairs, GError **error)
{
    for (size_t i = 0; i < n_records; i++) {
        if (skep_bytes_are_ascii(records[i].bytes, records[i].length) || is_utf8(records[i]))
            continue;
        if (!repairs) {
            skep_fail(error, SKEP_ERROR_MALFORMED_CHARACTER_CODING,
                      "The text is not valid UTF-8. Name its encoding with the option encoding, "
                      "such as 'windows-1252' or 'UTF-16'.");
            return skep_records_fail_at(source, records[i], error);
        }
        g_autofree char *valid = g_utf8_make_valid(records[i].bytes, (gssize) records[i].length);
        records[i] = skep_slice_of_text(skep_arena_strdup(arena, valid));
    }
    return true;
}

static bool fail_record(const TextReader *reader, SkepSlice record, GError **error)
{
    const char *advice = reader->dialect->leniency;
    if (skep_options_get(reader->request.options, SKEP_DETECTED_KEY) != NULL)
        advice = "Give the types with the option schemaHints or schema, or have them guessed from "
                 "every row with sampleAll => true.";
    if (error != NULL && advice != NULL && g_str_has_prefix(skep_error_sqlstate(*error), "22")) {
        g_autofree char *reason = (*error)->message;
        (*error)->message = g_strconcat(reason, " ", advice, NULL);
    }
    return skep_records_fail_at(reader->records, record, error);
}

/* Leaves *n_records 0 at the end. */
static bool parse_records(TextReader *reader, size_t *n_records, GError **error)
{
    const TextDialect *dialect = reader->dialect;
    SkepArena *arena = reader->batch_arena;
    skep_arena_reset(arena);
    reader->rows.n_rows = reader->first_row = 0;
    *n_records = reader->before_header ? 1 : SKEP_VECTOR_SIZE;
    SkepSlice *records = skep_new_unset(arena, SkepSlice, *n_records);
    if (!skep_records_next(reader->records, records, n_records, error))
        return false;
    if (*n_records == 0)
        return true;
    SkepSlice last = records[*n_records - 1];
    bool ascii =
        skep_bytes_are_ascii(records->bytes, (size_t) (last.bytes + last.length - records->bytes));
    if (!ascii && dialect->checks_encoding &&
        !skep_text_check_encoding(reader->records, arena, records, *n_records,
                                  reader->repairs_encoding, error))
        return false;
    if (reader->before_header) {
        reader->before_header = false;
        return dialect->check_header(reader->parser, arena, records[0], error);
    }
    return dialect->parse(reader->parser, arena, records, *n_records, &reader->rows, error) ||
           fail_record(reader, records[reader->rows.bad_record], error);
}

bool skep_text_advance(SkepPieceReader *piece, size_t *n_rows, GError **error)
{
    TextReader *reader = (TextReader *) piece;
    reader->first_row += reader->length;
    for (size_t n_records = 1; reader->first_row == reader->rows.n_rows && n_records > 0;) {
        if (!parse_records(reader, &n_records, error))
            return skep_fail_in_file(error, reader->request.file);
    }
    *n_rows = reader->length = MIN(reader->rows.n_rows - reader->first_row, SKEP_VECTOR_SIZE);
    return true;
}

bool skep_text_read_column(SkepPieceReader *piece, size_t column, const uint32_t *rows,
                           size_t n_rows, SkepArena *arena, SkepVector *out, GError **error)
{
    TextReader *reader = (TextReader *) piece;
    *out = skep_vector_slice(arena, &reader->rows.vector.children[column], reader->first_row,
                             reader->length);
    if (rows != NULL)
        *out = skep_vector_gather(arena, out, rows, n_rows);
    return true;
}
