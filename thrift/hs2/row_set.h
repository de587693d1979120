/* row_set.h - the rows of one fetch: a TRowSet that writes itself from pieces of chunks. */
#pragma once

#include "thrift/hs2/row_chunk.h"

/* The schema must outlast the writing. Protocol versions before V6 are not `columnar`. */
SkepTRowSet *skep_row_set_new(const SkepType *schema, bool columnar);

/* Takes a reference to the chunk. */
void skep_row_set_add(SkepTRowSet *row_set, SkepRowChunk *chunk, size_t first_row, size_t n_rows);
