/* spool.h - a nameless file that holds the chunks of a result that nobody is fetching.
 *
 * One thread at a time uses a spool, and blocks. The file goes with its descriptor, so a crash
 * leaves nothing behind. */
#pragma once

#include "thrift/hs2/row_chunk.h"

typedef struct {
    size_t offset, size;
    SkepRowChunk *chunk; /* a reference; NULL until it is read */
} SkepSpoolItem;

typedef struct {
    bool is_write;
    GArray *items;
} SkepTransfer;

SkepTransfer *skep_transfer_new(bool is_write);
void skep_transfer_free(SkepTransfer *transfer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepTransfer, skep_transfer_free)

typedef struct SkepSpool SkepSpool;

/* The file is made, in `directory`, by the first write. */
SkepSpool *skep_spool_new(const char *directory, size_t quota);
void skep_spool_free(SkepSpool *spool);

bool skep_spool_transfer(SkepSpool *spool, SkepTransfer *transfer, GError **error);
