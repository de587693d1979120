/* leaf_writer.h - collects one leaf's values for a row group, and writes them as a chunk. */
#pragma once

#include "storage/formats/dictionary_builder.h"
#include "storage/formats/parquet/compact.h"
#include "storage/formats/parquet/parquet.h"

/* What all the leaves of a file use in turn. */
typedef struct {
    SkepCodec codec;
    DictionaryBuilder dictionary;
    SkepBytes page, compressed;
    SkepBytes pending; /* the file's next bytes */
    uint64_t n_flushed;
} ParquetOutput;

typedef struct {
    ParquetElement element;
    const char *const *path;
    size_t path_length;
    uint8_t repetition, definition; /* the highest */

    SkepBytes repetitions,
        definitions;  /* a byte for each entry; the latter only once one is NULL */
    SkepBytes values; /* PLAIN, but a byte for each BOOLEAN */
    SkepBytes page_ends;
    size_t n_entries, n_values;
    SkepInt128 low, high;
    double low_double, high_double;
    bool has_nan;
    DictionaryLuck luck;
} ParquetLeafWriter;

/* For one whose first five fields are set. */
void skep_parquet_leaf_writer_init(ParquetLeafWriter *leaf, SkepMemory *memory);
void skep_parquet_leaf_writer_clear(ParquetLeafWriter *leaf);

/* Adds whole rows. `values` is flat, with a slot for each entry that is fully defined.
 * `definitions` may be NULL if all are, and `repetitions` if the leaf does not repeat. */
void skep_parquet_leaf_append(ParquetLeafWriter *leaf, const uint8_t *repetitions,
                              const uint8_t *definitions, size_t n_entries,
                              const SkepVector *values, size_t n_values);

static inline size_t skep_parquet_leaf_buffered(const ParquetLeafWriter *leaf)
{
    return leaf->values.size + leaf->definitions.size + leaf->repetitions.size;
}

/* Appends the chunk to the output and its ColumnChunk to `metadata`, and starts the next. Adds its
 * uncompressed size to *total_size. */
bool skep_parquet_leaf_flush(ParquetLeafWriter *leaf, ParquetOutput *output, SkepBytes *metadata,
                             uint64_t *total_size, GError **error);
