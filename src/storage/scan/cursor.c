/* cursor.c - reads a morsel's blocks and gives the rows that pass as batches.
 *
 * Every later operator pays for each batch, however short. So where few rows of cached blocks
 * pass, they are only noted, and those of many blocks are fetched together. */
#include "storage/scan/sieve.h"

/* A block with more rows than this is a batch of its own. */
#define FEW_ROWS (SKEP_VECTOR_SIZE / 3)
#define MOST_NOTED_BLOCKS 64

typedef struct {
    size_t block;
    size_t first_row, n_rows; /* among the noted rows */
} NotedBlock;

struct SkepScanCursor {
    SkepScan *scan;
    SkepArena *lasting;
    SkepSieve *sieve;
    SkepVector *columns;

    const SkepFooter *footer;
    size_t next_piece, end_piece;
    size_t first_block, end_block;
    bool is_in_piece;
    bool holds_block; /* the current one has been filtered, but is yet to be given */

    NotedBlock noted[MOST_NOTED_BLOCKS];
    size_t n_noted;
    uint32_t noted_rows[SKEP_VECTOR_SIZE];
    size_t n_noted_rows;

    SkepPiece piece;
};

SkepScanCursor *skep_scan_cursor_new(SkepScan *scan)
{
    SkepArena *lasting = skep_arena_new(scan->context->memory);
    SkepScanCursor *cursor = skep_new(lasting, SkepScanCursor);
    cursor->scan = scan;
    cursor->lasting = lasting;
    cursor->sieve = skep_sieve_new(scan, lasting);
    cursor->columns = skep_new_array(lasting, SkepVector, scan->plan->columns.n);
    skep_piece_init(&cursor->piece, scan, lasting, skep_arena_new(scan->context->memory));
    return cursor;
}

void skep_scan_cursor_free(SkepScanCursor *cursor)
{
    if (cursor == NULL)
        return;
    skep_piece_clear(&cursor->piece);
    skep_arena_free(cursor->piece.arena);
    skep_arena_free(cursor->lasting);
}

bool skep_scan_cursor_seek(SkepScanCursor *cursor, size_t morsel, GError **error)
{
    const SkepMorsel *chosen = &g_array_index(cursor->scan->morsels, SkepMorsel, morsel);
    cursor->footer = skep_piece_choose_file(&cursor->piece, chosen->file,
                                            skep_scan_take_fetched(cursor->scan, morsel), error);
    if (cursor->footer == NULL)
        return false;
    bool is_whole_file = chosen->piece == SKEP_ALL_PIECES;
    cursor->next_piece = is_whole_file ? 0 : chosen->piece;
    cursor->end_piece = is_whole_file ? cursor->footer->n_pieces : chosen->piece + 1;
    cursor->first_block = chosen->first_block;
    cursor->end_block = chosen->end_block;
    cursor->is_in_piece = cursor->holds_block = false;
    return true;
}

/* Fetching the rows of several blocks. */

static void gather_validity(SkepScanCursor *cursor, const NotedBlock *noted, const uint64_t *valid,
                            SkepVector *vector)
{
    for (size_t i = noted->first_row; i < noted->first_row + noted->n_rows; i++) {
        if (!skep_bit_is_set(valid, cursor->noted_rows[i]))
            skep_vector_set_null(vector, cursor->piece.arena, cursor->n_noted_rows, i);
    }
}

static SkepVector gather_packed(SkepScanCursor *cursor, size_t column, SkepBlockKind kind)
{
    const SkepPiece *piece = &cursor->piece;
    const SkepType *type = cursor->scan->columns[column].attribute->type;
    size_t size = kind == SKEP_BLOCK_CODES ? sizeof(uint32_t) : skep_physical_size(type->physical);
    char *data = skep_arena_alloc(piece->arena, cursor->n_noted_rows * size);
    SkepVector vector = { .type = type, .physical = type->physical, .data = data };
    for (size_t i = 0; i < cursor->n_noted; i++) {
        const NotedBlock *noted = &cursor->noted[i];
        const SkepPacked *packed = &piece->chunks[column]->blocks[noted->block].packed;
        skep_packed_gather(packed, cursor->noted_rows + noted->first_row, noted->n_rows, size,
                           data + noted->first_row * size);
        if (packed->valid != NULL)
            gather_validity(cursor, noted, packed->valid, &vector);
        uint8_t magnitude_bits = skep_packed_magnitude_bits(packed);
        vector.magnitude_bits = MAX(vector.magnitude_bits, magnitude_bits);
    }
    if (kind == SKEP_BLOCK_CODES) {
        vector = piece->columns[column].whole;
        vector.codes = (const uint32_t *) data;
    }
    return vector;
}

static SkepVector gather_column(SkepScanCursor *cursor, size_t column)
{
    const SkepPiece *piece = &cursor->piece;
    if (piece->chunks[column] == NULL)
        return piece->columns[column].whole;
    const SkepBlock *blocks = piece->chunks[column]->blocks;
    SkepBlockKind kind = blocks[cursor->noted[0].block].kind;
    for (size_t i = 1; i < cursor->n_noted; i++)
        kind = blocks[cursor->noted[i].block].kind == kind ? kind : SKEP_BLOCK_PLAIN;
    if (kind != SKEP_BLOCK_PLAIN)
        return gather_packed(cursor, column, kind);

    SkepVector parts[MOST_NOTED_BLOCKS];
    size_t lengths[MOST_NOTED_BLOCKS];
    for (size_t i = 0; i < cursor->n_noted; i++) {
        const NotedBlock *noted = &cursor->noted[i];
        lengths[i] = noted->n_rows;
        parts[i] = skep_piece_gather(piece, column, &blocks[noted->block],
                                     cursor->noted_rows + noted->first_row, noted->n_rows);
    }
    return skep_vector_concatenate(piece->arena, cursor->scan->columns[column].attribute->type,
                                   parts, lengths, cursor->n_noted);
}

static void give_noted_rows(SkepScanCursor *cursor, SkepBatch *batch)
{
    for (size_t i = 0; i < batch->n_columns; i++)
        cursor->columns[i] = gather_column(cursor, i);
    batch->n_rows = cursor->n_noted_rows;
}

static void note_block(SkepScanCursor *cursor)
{
    SkepRowSet *rows = &cursor->piece.rows;
    cursor->noted[cursor->n_noted++] =
        (NotedBlock){ cursor->piece.n_blocks_begun - 1, cursor->n_noted_rows, rows->n_selected };
    memcpy(cursor->noted_rows + cursor->n_noted_rows, skep_row_set_list(rows),
           rows->n_selected * sizeof(uint32_t));
    cursor->n_noted_rows += rows->n_selected;
}

/* Reading. */

static bool give_block(SkepScanCursor *cursor, SkepBatch *batch, GError **error)
{
    for (size_t i = 0; i < batch->n_columns; i++) {
        const SkepVector *vector = skep_piece_fetch(&cursor->piece, i, error);
        if (vector == NULL)
            return false;
        cursor->columns[i] = *vector;
    }
    batch->n_rows = cursor->piece.rows.n_selected;
    return true;
}

/* Moves to the piece's next block in which a row passes, or else out of the piece. */
static bool find_block(SkepScanCursor *cursor, GError **error)
{
    SkepPiece *piece = &cursor->piece;
    while (piece->n_blocks_begun < cursor->end_block) {
        skep_arena_reset(piece->arena);
        if (!skep_context_check(cursor->scan->context, error) ||
            !skep_piece_next_block(piece, error))
            return false;
        if (piece->rows.n_rows == 0)
            break;
        if (!skep_sieve_run(cursor->sieve, piece, error))
            return false;
        if (piece->rows.n_selected > 0)
            return true;
    }
    cursor->is_in_piece = false;
    return true;
}

/* Leaves the batch empty if no more rows of the piece pass. */
static bool read_piece(SkepScanCursor *cursor, SkepBatch *batch, GError **error)
{
    SkepPiece *piece = &cursor->piece;
    cursor->n_noted = cursor->n_noted_rows = 0;
    while (cursor->n_noted < MOST_NOTED_BLOCKS &&
           cursor->n_noted_rows + FEW_ROWS <= SKEP_VECTOR_SIZE) {
        if (!find_block(cursor, error))
            return false;
        if (!cursor->is_in_piece)
            break;
        bool stands_alone = piece->reader != NULL || piece->rows.n_selected > FEW_ROWS;
        if (stands_alone && cursor->n_noted == 0)
            return give_block(cursor, batch, error);
        if (cursor->n_noted_rows + piece->rows.n_selected > SKEP_VECTOR_SIZE) {
            cursor->holds_block = true;
            break;
        }
        note_block(cursor);
    }
    if (cursor->n_noted > 0)
        give_noted_rows(cursor, batch);
    return true;
}

bool skep_scan_cursor_next(SkepScanCursor *cursor, SkepBatch *batch, GError **error)
{
    *batch = (SkepBatch){ 0, cursor->scan->plan->columns.n, cursor->columns };
    if (cursor->holds_block) {
        cursor->holds_block = false;
        return give_block(cursor, batch, error);
    }
    while (batch->n_rows == 0) {
        if (cursor->is_in_piece) {
            if (!read_piece(cursor, batch, error))
                return false;
        } else if (cursor->next_piece == cursor->end_piece) {
            skep_piece_close(&cursor->piece);
            return true;
        } else {
            size_t index = cursor->next_piece++;
            /* Asked again, because a Top-N's bounds have tightened since the scan started. */
            cursor->is_in_piece = !skep_scan_skips_piece(cursor->scan, cursor->footer, index);
            if (cursor->is_in_piece &&
                !skep_piece_open(&cursor->piece, index, cursor->first_block, error))
                return false;
        }
    }
    return true;
}
