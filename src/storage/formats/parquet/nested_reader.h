/* nested_reader.h - puts arrays, maps and structs back together from their leaves' levels. */
#pragma once

#include "storage/formats/parquet/parquet.h"

typedef struct ParquetNestedReader ParquetNestedReader;

/* It lives in `arena`, and reads only the leaves that `wanted` has. */
ParquetNestedReader *skep_parquet_nested_new(SkepArena *arena, const SkepReadRequest *request,
                                             size_t row_group, const ParquetField *field,
                                             const SkepType *wanted, GError **error);
/* The next `n_rows` rows, flat. */
bool skep_parquet_nested_read(ParquetNestedReader *reader, size_t n_rows, SkepArena *arena,
                              SkepVector *out, GError **error);
