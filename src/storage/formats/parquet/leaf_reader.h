/* leaf_reader.h - reads one column chunk, front to back, in the type that the table gives it.
 *
 * What a read returns lasts until the next read, or until `arena` is reset. */
#pragma once

#include "storage/formats/parquet/parquet.h"

typedef struct ParquetLeafReader ParquetLeafReader;

/* It lives in `arena`. */
ParquetLeafReader *skep_parquet_leaf_new(SkepArena *arena, const SkepReadRequest *request,
                                         size_t row_group, const ParquetField *field,
                                         const SkepType *wanted, GError **error);

/* For a top-level leaf. Reads the `n_rows` listed rows (or all, for NULL) of the `length` rows
 * that start at `first_row`. Pages that have none of them are not read. */
bool skep_parquet_leaf_read_flat(ParquetLeafReader *reader, uint64_t first_row, size_t length,
                                 const uint32_t *rows, size_t n_rows, SkepArena *arena,
                                 SkepVector *out, GError **error);

typedef struct {
    const uint8_t *repetitions, *definitions;
    size_t n_entries;
    SkepVector values; /* flat; one for each entry that is fully defined */
    size_t n_values;
} ParquetEntries;

/* For any leaf: the entries of its next `n_rows` rows. */
bool skep_parquet_leaf_read_entries(ParquetLeafReader *reader, size_t n_rows, SkepArena *arena,
                                    ParquetEntries *entries, GError **error);
