/* pool.h - blocks from the system, kept when freed so that their pages stay mapped.
 * For base/memory.c alone. */
#pragma once

#include "base/compiler.h"

/* The size of the block that serves a request of `size` bytes. */
size_t skep_pool_block_size(size_t size);

/* NULL if the system has no memory. *zeroed tells whether the block is known to hold zeros. */
void *skep_pool_take(size_t block_size, bool *zeroed);
void skep_pool_give_back(void *block, size_t block_size);

/* Releases kept blocks until at most `bytes` remain. */
void skep_pool_shrink(size_t bytes);
/* Releases the blocks that have been kept since before the last call. */
void skep_pool_release_idle(void);
