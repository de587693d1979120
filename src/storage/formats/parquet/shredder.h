/* shredder.h - takes a column apart into the levels and values of its leaves. */
#pragma once

#include "storage/formats/parquet/leaf_writer.h"

/* The column's leaves start at *leaf, which moves past them. Every value is optional but a map's
 * keys and a variant's parts. */
bool skep_parquet_shred(SkepArena *arena, const SkepVector *column, size_t n_rows,
                        ParquetLeafWriter **leaf, GError **error);
