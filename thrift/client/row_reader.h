/* row_reader.h - a TRowSet that reads its columns where they lie in the reply, a row at a time. */
#pragma once

#include "thrift/hs2/schema.h"

/* A value as text, in the form that beeline shows. It lasts until the next row is read. */
typedef struct {
    const char *text; /* NULL for NULL */
    size_t length;
} SkepCell;

/* A value as it travels. It lasts until the next row is read. */
typedef struct {
    SkepWireKind kind; /* 0 for NULL */
    union {
        int64_t integer; /* or a boolean */
        double real;
        SkepCell bytes;
    };
} SkepWireValue;

/* It must be read through a SkepMessageCodec, and the message must outlive it. */
SkepTRowSet *skep_row_reader_new(void);
size_t skep_row_reader_count_columns(const SkepTRowSet *reader);
size_t skep_row_reader_count_rows_left(const SkepTRowSet *reader);

/* Fills a cell for each column. The types tell FLOAT from DOUBLE. */
void skep_row_reader_next(SkepTRowSet *reader, const SkepTTypeId *types, SkepCell *cells);
void skep_row_reader_next_values(SkepTRowSet *reader, SkepWireValue *values);
