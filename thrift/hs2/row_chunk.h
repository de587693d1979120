/* row_chunk.h - a batch of rows, each column already in the bytes that the wire carries.
 *
 * Workers encode chunks side by side, so that all an event loop does for a fetch is to point at
 * pieces of them. A chunk is one immutable, counted block without pointers, and can be written to
 * a file as it is. */
#pragma once

#include "thrift/hs2/schema.h"
#include "vector/value_text.h"

/* Offsets from the start of the chunk. */
typedef struct {
    size_t values, values_end;
    size_t nulls; /* of words with a set bit for each NULL; 0 if there is none */
} SkepChunkColumn;

typedef struct {
    _Atomic size_t n_references;
    size_t size;
    size_t n_rows;
    SkepChunkColumn columns[];
} SkepRowChunk;

/* How values that travel as text are written. */
typedef struct {
    const SkepType *schema;
    SkepTextStyle style;
    const SkepTimeZone *time_zone;
} SkepRowFormat;

/* These two charge the memory budget. The second leaves the bytes after `size` to the caller. */
SkepRowChunk *skep_row_chunk_encode(const SkepRowFormat *format, const SkepBatch *batch,
                                    GError **error);
SkepRowChunk *skep_row_chunk_new(size_t size, GError **error);

SkepRowChunk *skep_row_chunk_ref(SkepRowChunk *chunk);
void skep_row_chunk_unref(SkepRowChunk *chunk);

/* Of all the chunks in the process. */
size_t skep_row_chunks_total_size(void);
