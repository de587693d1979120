/* pages.h - steps through a column chunk's pages. A page is read only if it is loaded. */
#pragma once

#include "storage/formats/parquet/parquet.h"

/* The most that a reader takes beyond the page at hand, and so beyond the end of its chunk. */
#define PARQUET_READ_AHEAD ((size_t) 32 << 10)

typedef struct {
    ParquetPageType type;
    size_t size, stored_size;
    size_t n_entries; /* values and NULLs */
    ParquetEncoding encoding, definition_encoding, repetition_encoding;
    size_t definitions_size, repetitions_size; /* of a second-version page */
    bool compressed;
    bool has_checksum;
    uint32_t checksum;
    uint64_t offset; /* of the body */
} ParquetPage;

typedef struct {
    SkepMemory *memory;
    SkepFile *file;
    const ParquetChunk *chunk;
    bool holds_numbers;
    uint64_t next_offset;
    uint8_t *window; /* the bytes of the file that were read last */
    ParquetExtent windowed;
} ParquetPageReader;

void skep_parquet_pages_init(ParquetPageReader *reader, const SkepReadRequest *request,
                             const ParquetChunk *chunk, const ParquetElement *element);
void skep_parquet_pages_clear(ParquetPageReader *reader);

/* The header of the next data or dictionary page. The end of the chunk is an error. */
bool skep_parquet_next_page(ParquetPageReader *reader, ParquetPage *page, GError **error);
/* Fills the `page->size` bytes at `body`. */
bool skep_parquet_load_page(ParquetPageReader *reader, const ParquetPage *page, uint8_t *body,
                            GError **error);
