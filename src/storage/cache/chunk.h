/* chunk.h - one column of one piece of a file, decoded and ready to be scanned.
 *
 * It has a block for each stretch that the file's reader gave. One thread appends them; after that
 * the chunk never changes, and whoever holds a reference may read it. */
#pragma once

#include "storage/cache/dictionary.h"
#include "vector/packed.h"

typedef enum {
    SKEP_BLOCK_INTEGERS, /* `packed` holds the values */
    SKEP_BLOCK_CODES,    /* `packed` holds codes of the chunk's dictionary */
    SKEP_BLOCK_PLAIN,    /* `plain` is a flat vector; of `packed` only n_rows is set */
} SkepBlockKind;

typedef struct {
    SkepPacked packed;
    const SkepVector *plain;
    SkepBlockKind kind;
} SkepBlock;

/* A huge page that the packed blocks of one column's chunks share, so that a scan seldom misses in
 * the processor's table of pages. It lasts as long as any of them. */
typedef struct SkepSlab SkepSlab;

void skep_slab_unref(SkepSlab *slab);

typedef struct {
    SkepArena *arena;
    SkepColumnDictionary *dictionary; /* or NULL */
    SkepBlock *blocks;
    size_t n_blocks;
    size_t n_rows;
    size_t plain_bytes; /* about, of its plain blocks */
} SkepChunk;

SkepChunk *skep_chunk_ref(SkepChunk *chunk);
void skep_chunk_unref(SkepChunk *chunk);

typedef struct SkepChunkBuilder SkepChunkBuilder;

/* The builder lives in `scratch`, and holds the only reference to its chunk until that arena is
 * freed. `dictionary` may be NULL, and `expected_rows` 0. */
SkepChunkBuilder *skep_chunk_builder_new(SkepArena *scratch, SkepMemory *memory,
                                         const SkepType *type, SkepColumnDictionary *dictionary,
                                         size_t expected_rows);
/* `arena` is for what is needed during the call. */
void skep_chunk_builder_append(SkepChunkBuilder *builder, SkepArena *arena,
                               const SkepVector *vector, size_t n_rows);
/* A new reference. If `slab` is given, packed blocks go into *slab, which may be NULL, and which
 * is replaced when it is full. */
SkepChunk *skep_chunk_builder_finish(SkepChunkBuilder *builder, SkepSlab **slab);
