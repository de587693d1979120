/* row_writer.h - fills a listing cell by cell, from left to right and row after row. */
#pragma once

#include "vector/builder.h"

typedef struct {
    SkepArena *arena;
    SkepRows *rows;
    size_t n_cells;
} SkepRowWriter;

static inline SkepBuilder *skep_next_cell(SkepRowWriter *row)
{
    return &row->rows->columns[row->n_cells++ % row->rows->schema->n_fields];
}

/* NULL gives NULL. */
static inline void skep_put_text(SkepRowWriter *row, const char *text)
{
    skep_builder_append_text(skep_next_cell(row), text);
}

/* For any type that is stored as an integer. NULL unless it applies. */
static inline void skep_put_number(SkepRowWriter *row, bool applies, int64_t number)
{
    if (applies)
        skep_builder_append_integer(skep_next_cell(row), number);
    else
        skep_builder_append_null(skep_next_cell(row));
}

static inline void skep_put_double(SkepRowWriter *row, double number)
{
    skep_builder_append_double(skep_next_cell(row), number);
}
