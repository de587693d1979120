/* compact.h - Thrift's compact protocol, in which Parquet describes itself.
 *
 * Reading allocates nothing. A value of an unexpected type fails the input. */
#pragma once

#include "storage/formats/bytes.h"

typedef enum {
    COMPACT_STOP,
    COMPACT_TRUE,
    COMPACT_FALSE,
    COMPACT_BYTE,
    COMPACT_I16,
    COMPACT_I32,
    COMPACT_I64,
    COMPACT_DOUBLE,
    COMPACT_BINARY,
    COMPACT_LIST,
    COMPACT_SET,
    COMPACT_MAP,
    COMPACT_STRUCT,
} CompactType;

/* A struct being read, and its field at hand. It starts with only `input` set. */
typedef struct {
    SkepInput *input;
    int id;
    CompactType type;
    bool unread;
} CompactStruct;

/* Moves to the next field, skipping the last one's value unless it was read. False at the end. */
bool skep_compact_next(CompactStruct *fields);
int64_t skep_compact_integer(CompactStruct *fields);
bool skep_compact_boolean(CompactStruct *fields);
SkepInput skep_compact_binary(CompactStruct *fields);
CompactStruct skep_compact_struct(CompactStruct *fields);
/* The number of elements, which the caller then reads from the input. */
size_t skep_compact_list(CompactStruct *fields, CompactType element);

/* A struct being written. It starts with only `bytes` set. */
typedef struct {
    SkepBytes *bytes;
    int last_id;
} CompactWriter;

void skep_compact_put_integer(CompactWriter *writer, int id, CompactType type, int64_t value);
void skep_compact_put_boolean(CompactWriter *writer, int id, bool value);
void skep_compact_put_binary(CompactWriter *writer, int id, const void *data, size_t size);
void skep_compact_put_text(CompactWriter *writer, int id, const char *text);
CompactWriter skep_compact_put_struct(CompactWriter *writer, int id);
/* The caller then appends the elements. */
void skep_compact_put_list(CompactWriter *writer, int id, CompactType element, size_t length);
void skep_compact_append_binary(SkepBytes *bytes, const void *data, size_t size);
void skep_compact_end(CompactWriter *writer);
