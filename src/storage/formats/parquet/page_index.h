/* page_index.h - what a chunk's column and offset indexes claim about a range of its rows. */
#pragma once

#include "storage/formats/parquet/parquet.h"

typedef struct {
    uint64_t first_row;
    bool only_nulls;
    SkepPieceStatistics statistics;
} ParquetIndexedPage;

typedef struct {
    ParquetIndexedPage *pages;
    size_t n_pages; /* 0 if the chunk has no indexes that can be used */
    size_t next;
    const SkepType *type;
} ParquetPageIndex;

/* For a top-level leaf. An index only saves work, so one that cannot be read is left out. */
ParquetPageIndex skep_parquet_page_index_read(SkepArena *arena, const SkepReadRequest *request,
                                              size_t row_group, const ParquetField *field,
                                              const SkepType *wanted);
/* Ranges are asked for in ascending order. False if nothing is known. */
bool skep_parquet_page_index_look_up(ParquetPageIndex *index, uint64_t first_row, size_t n_rows,
                                     SkepPieceStatistics *statistics);
