/* piece.c - the columns of one piece, block by block, each from the cache or from the file. */
#include "storage/scan/piece.h"

#include "vector/selection.h"

void skep_piece_init(SkepPiece *piece, SkepScan *scan, SkepArena *lasting, SkepArena *arena)
{
    piece->scan = scan;
    piece->arena = arena;
    piece->handle = (SkepFileHandle){ scan->relation, SIZE_MAX };
    piece->chunks = skep_new_array(lasting, SkepChunk *, scan->n_columns);
    piece->columns = skep_new_array(lasting, SkepPieceColumn, scan->n_columns);
    piece->request = (SkepReadRequest){
        .context = scan->context,
        .columns = scan->fields,
        .n_columns = scan->n_fields,
    };
}

static void drop_chunks(SkepPiece *piece)
{
    for (size_t i = 0; i < piece->scan->n_columns; i++)
        g_clear_pointer(&piece->chunks[i], skep_chunk_unref);
    piece->any_chunk = NULL;
}

void skep_piece_close(SkepPiece *piece)
{
    if (piece->reader != NULL)
        piece->scan->relation->format->close_piece(g_steal_pointer(&piece->reader));
    drop_chunks(piece);
}

void skep_piece_clear(SkepPiece *piece)
{
    skep_piece_close(piece);
    skep_file_handle_close(&piece->handle);
    g_clear_pointer(&piece->file_name, g_free);
}

static SkepVector file_fact(SkepPiece *piece, const SkepScanColumn *column,
                            const SkepFileStatus *status)
{
    const SkepType *type = column->attribute->type;
    SkepVector value = { .type = type, .physical = type->physical, .constant = true };
    if (column->index == SKEP_FILE_NAME) {
        piece->file_name =
            status->etag == NULL
                ? g_filename_to_uri(status->path, NULL, NULL)
                : g_uri_escape_string(status->path, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH, false);
        const char *name = piece->file_name != NULL ? piece->file_name : status->path;
        piece->file_name_view = skep_string(name, strlen(name));
        value.data = &piece->file_name_view;
    } else {
        piece->file_numbers[SKEP_FILE_BLOCK_LENGTH] = (int64_t) status->identity.size;
        piece->file_numbers[SKEP_FILE_MODIFIED] = status->identity.modified_nanoseconds / 1000000;
        value.data = &piece->file_numbers[column->index];
    }
    return value;
}

const SkepFooter *skep_piece_choose_file(SkepPiece *piece, size_t file, SkepFile *opened,
                                         GError **error)
{
    const SkepScan *scan = piece->scan;
    const SkepDataFile *listed = &scan->relation->files[file];
    if (file == piece->handle.index && opened == NULL)
        return skep_file_handle_footer(&piece->handle, error);
    skep_piece_clear(piece);
    piece->handle.index = file;
    piece->handle.file = opened;
    for (size_t i = 0; i < scan->n_columns; i++) {
        const SkepScanColumn *column = &scan->columns[i];
        if (column->source == SKEP_SOURCE_PARTITION)
            piece->columns[i].whole = listed->partition_values[column->index];
        else if (column->source == SKEP_SOURCE_FILE_FACT)
            piece->columns[i].whole = file_fact(piece, column, &listed->status);
    }
    return skep_file_handle_footer(&piece->handle, error);
}

static bool are_aligned(const SkepChunk *a, const SkepChunk *b)
{
    for (size_t i = 0; i < a->n_blocks && a->n_blocks == b->n_blocks; i++) {
        if (a->blocks[i].packed.n_rows != b->blocks[i].packed.n_rows)
            return false;
    }
    return a->n_blocks == b->n_blocks;
}

/* Returns whether the file must be read too. Only a columnar format promises where its stretches
 * end, so another's chunks are used only if they are complete and agree with each other. */
static bool find_chunks(SkepPiece *piece, size_t index)
{
    const SkepScan *scan = piece->scan;
    const SkepCachedFile *file = scan->relation->state->files[piece->handle.index];
    bool is_columnar = scan->relation->format->columnar;
    for (size_t i = 0; i < scan->n_columns; i++) {
        if (scan->columns[i].cached != NULL)
            piece->chunks[i] = skep_cached_column_chunk(scan->columns[i].cached, file, index);
    }
    skep_scan_load_piece(scan, &piece->handle, index, piece->chunks);
    size_t n_usable = 0;
    for (size_t i = 0; i < scan->n_columns; i++) {
        const SkepChunk *chunk = piece->chunks[i];
        if (chunk == NULL)
            continue;
        piece->any_chunk = piece->any_chunk != NULL ? piece->any_chunk : chunk;
        n_usable += is_columnar || are_aligned(chunk, piece->any_chunk);
    }
    if (n_usable < scan->n_fields && !is_columnar)
        drop_chunks(piece);
    return n_usable < scan->n_fields || n_usable == 0;
}

static void prepare_strings(SkepPiece *piece, size_t index)
{
    SkepChunk *chunk = piece->chunks[index];
    SkepPieceColumn *column = &piece->columns[index];
    const SkepType *type = piece->scan->columns[index].attribute->type;
    if (chunk->dictionary != NULL) {
        skep_scan_pin_dictionary(piece->scan, chunk->dictionary);
        column->whole = skep_column_dictionary_view(chunk->dictionary, type, &column->dictionary);
        column->whole.lasting = true;
    }
    column->is_lasting = type->physical >= SKEP_PHYSICAL_STRING && chunk->plain_bytes > 0 &&
                         index < piece->scan->plan->columns.n &&
                         skep_scan_pin_chunk(piece->scan, chunk);
}

bool skep_piece_open(SkepPiece *piece, size_t index, size_t first_block, GError **error)
{
    skep_piece_close(piece);
    bool needs_file = find_chunks(piece, index);
    for (size_t i = 0; i < piece->scan->n_columns; i++) {
        if (piece->chunks[i] != NULL)
            prepare_strings(piece, i);
    }
    piece->n_blocks_begun = first_block;
    if (!needs_file)
        return true;
    piece->reader = skep_file_handle_read(&piece->handle, &piece->request, index, error);
    if (piece->reader == NULL)
        return false;
    for (size_t n_skipped = 0, n_rows = 1; n_skipped < first_block && n_rows > 0; n_skipped++) {
        if (!piece->scan->relation->format->advance(piece->reader, &n_rows, error))
            return false;
    }
    return true;
}

bool skep_piece_next_block(SkepPiece *piece, GError **error)
{
    const SkepChunk *chunk = piece->any_chunk;
    size_t n_cached = chunk != NULL && piece->n_blocks_begun < chunk->n_blocks
                          ? chunk->blocks[piece->n_blocks_begun].packed.n_rows
                          : 0;
    size_t n_rows = n_cached;
    if (piece->reader != NULL &&
        !piece->scan->relation->format->advance(piece->reader, &n_rows, error))
        return false;
    if (chunk != NULL && n_rows != n_cached)
        return skep_fail(error, SKEP_ERROR_FAILED_READ_FILE__NO_HINT,
                         "The columns of %s differ in their numbers of rows.",
                         piece->scan->relation->files[piece->handle.index].status.path);
    piece->n_blocks_begun++;
    skep_row_set_init(&piece->rows, n_rows);
    for (size_t i = 0; i < piece->scan->n_columns; i++)
        piece->columns[i].n_fetched = 0;
    return true;
}

/* A cached vector with the statement's own types, which outlast the chunk's. */
static SkepVector adopt(SkepArena *arena, const SkepVector *cached, const SkepType *type,
                        bool is_lasting)
{
    SkepVector vector = *cached;
    vector.type = type;
    vector.lasting = is_lasting;
    if (!skep_type_is_nested(type))
        return vector;
    size_t n_children = type->element != NULL ? 1 : type->n_fields;
    vector.children = skep_new_unset(arena, SkepVector, n_children);
    for (size_t i = 0; i < n_children; i++)
        vector.children[i] =
            adopt(arena, &cached->children[i],
                  type->element != NULL ? type->element : type->fields[i].type, is_lasting);
    return vector;
}

static SkepVector fetch_cached(const SkepPiece *piece, size_t index, const SkepBlock *block,
                               SkepRowSet *rows)
{
    const SkepPieceColumn *column = &piece->columns[index];
    const SkepType *type = piece->scan->columns[index].attribute->type;
    if (block->kind == SKEP_BLOCK_INTEGERS)
        return skep_packed_decode(piece->arena, &block->packed, rows, type);
    if (block->kind == SKEP_BLOCK_CODES) {
        SkepVector coded = column->whole;
        coded.codes = skep_packed_widen(piece->arena, &block->packed, rows, sizeof(uint32_t));
        return coded;
    }
    SkepVector plain = adopt(piece->arena, block->plain, type, column->is_lasting);
    if (skep_row_set_is_full(rows))
        return plain;
    return skep_vector_gather(piece->arena, &plain, skep_row_set_list(rows), rows->n_selected);
}

SkepVector skep_piece_gather(const SkepPiece *piece, size_t column, const SkepBlock *block,
                             const uint32_t *rows, size_t n_rows)
{
    SkepRowSet set;
    skep_row_set_init(&set, block->packed.n_rows);
    skep_row_set_keep_places(&set, rows, n_rows);
    return fetch_cached(piece, column, block, &set);
}

static bool read_from_file(SkepPiece *piece, size_t index, GError **error)
{
    SkepPieceColumn *column = &piece->columns[index];
    SkepRowSet *rows = &piece->rows;
    column->fetched_rows = skep_row_set_is_full(rows)
                               ? NULL
                               : skep_arena_copy(piece->arena, skep_row_set_list(rows),
                                                 rows->n_selected * sizeof(uint32_t));
    const SkepScanColumn *stored = &piece->scan->columns[index];
    return skep_read_stored_column(piece->scan->relation->format, piece->reader, stored->index,
                                   stored->depth, column->fetched_rows, rows->n_selected,
                                   piece->arena, &column->fetched, error);
}

/* A file's column can be read only once for a block, so fewer rows are taken from what was read. */
static void narrow_fetched(SkepPiece *piece, SkepPieceColumn *column)
{
    size_t n_rows = piece->rows.n_selected;
    const uint32_t *rows =
        skep_arena_copy(piece->arena, skep_row_set_list(&piece->rows), n_rows * sizeof *rows);
    const uint32_t *places = rows;
    if (column->fetched_rows != NULL) {
        uint32_t place_of_row[SKEP_VECTOR_SIZE];
        for (uint32_t place = 0; place < column->n_fetched; place++)
            place_of_row[column->fetched_rows[place]] = place;
        uint32_t *gathered = skep_new_unset(piece->arena, uint32_t, n_rows);
        skep_gather(gathered, place_of_row, sizeof *rows, rows, n_rows);
        places = gathered;
    }
    bool stays_indirect = column->fetched.dictionary != NULL || column->fetched.constant;
    column->fetched = stays_indirect
                          ? skep_vector_select(piece->arena, &column->fetched, places, n_rows)
                          : skep_vector_gather(piece->arena, &column->fetched, places, n_rows);
    column->fetched_rows = rows;
}

const SkepVector *skep_piece_fetch(SkepPiece *piece, size_t index, GError **error)
{
    SkepPieceColumn *column = &piece->columns[index];
    if (piece->scan->columns[index].source != SKEP_SOURCE_FILE)
        return &column->whole;
    if (column->n_fetched == piece->rows.n_selected)
        return &column->fetched;
    const SkepBlock *block = skep_piece_block(piece, index);
    if (block != NULL)
        column->fetched = fetch_cached(piece, index, block, &piece->rows);
    else if (column->n_fetched > 0)
        narrow_fetched(piece, column);
    else if (!read_from_file(piece, index, error))
        return NULL;
    column->n_fetched = piece->rows.n_selected;
    return &column->fetched;
}
