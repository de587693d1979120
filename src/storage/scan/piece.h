/* piece.h - the columns of one piece, block by block, each from the cache or from the file.
 *
 * Order: init; then for each piece open, and next_block until there is none; clear at the end. */
#pragma once

#include "storage/scan/internal.h"

typedef struct {
    SkepVector whole; /* the one value of a column that no file holds, or a dictionary's slots */
    SkepDictionary dictionary;
    bool is_lasting;

    /* What was last fetched of this block. Rows only ever drop out, so their number names them. */
    SkepVector fetched;
    size_t n_fetched; /* 0 for nothing */
    const uint32_t *fetched_rows;
} SkepPieceColumn;

typedef struct {
    SkepScan *scan;
    SkepArena *arena; /* for this block; the caller resets it */
    SkepFileHandle handle;
    SkepReadRequest request;
    SkepPieceReader *reader; /* NULL if the cache has everything */
    SkepChunk **chunks;      /* for each column, or NULL */
    SkepPieceColumn *columns;
    const SkepChunk *any_chunk;
    char *file_name;
    int64_t file_numbers[SKEP_FILE_MODIFIED + 1];
    SkepString file_name_view;
    size_t n_blocks_begun;
    SkepRowSet rows; /* of the current block */
} SkepPiece;

void skep_piece_init(SkepPiece *piece, SkepScan *scan, SkepArena *lasting, SkepArena *arena);
void skep_piece_clear(SkepPiece *piece);

/* Takes `opened`, which is that file or NULL. */
const SkepFooter *skep_piece_choose_file(SkepPiece *piece, size_t file, SkepFile *opened,
                                         GError **error);
bool skep_piece_open(SkepPiece *piece, size_t index, size_t first_block, GError **error);
void skep_piece_close(SkepPiece *piece);

/* Selects all rows of the next block; none at the end. */
bool skep_piece_next_block(SkepPiece *piece, GError **error);

/* The column's current block, or NULL if it is not cached. */
static inline const SkepBlock *skep_piece_block(const SkepPiece *piece, size_t column)
{
    const SkepChunk *chunk = piece->chunks[column];
    return chunk == NULL ? NULL : &chunk->blocks[piece->n_blocks_begun - 1];
}

/* The column's values in the selected rows, of which there must be some. */
const SkepVector *skep_piece_fetch(SkepPiece *piece, size_t index, GError **error);

/* The listed rows of any block of a cached column. */
SkepVector skep_piece_gather(const SkepPiece *piece, size_t column, const SkepBlock *block,
                             const uint32_t *rows, size_t n_rows);
