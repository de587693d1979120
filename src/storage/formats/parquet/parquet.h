/* parquet.h - Parquet's vocabulary, numbered as in parquet.thrift, and a file's parsed footer. */
#pragma once

#include "storage/formats/compression.h"
#include "storage/formats/format.h"

#define PARQUET_MAGIC "PAR1"
#define PARQUET_MAGIC_SIZE 4
/* Of groups within groups. It keeps every level within a byte. */
#define PARQUET_MAX_DEPTH 250

typedef enum {
    PARQUET_BOOLEAN,
    PARQUET_INT32,
    PARQUET_INT64,
    PARQUET_INT96,
    PARQUET_FLOAT,
    PARQUET_DOUBLE,
    PARQUET_BYTE_ARRAY,
    PARQUET_FIXED_BYTES,
    PARQUET_GROUP, /* ours: an element without a type */
} ParquetType;

typedef enum {
    PARQUET_REQUIRED,
    PARQUET_OPTIONAL,
    PARQUET_REPEATED,
} ParquetRepetition;

typedef enum {
    PARQUET_LOGICAL_NONE = 0,
    PARQUET_LOGICAL_STRING = 1,
    PARQUET_LOGICAL_MAP = 2,
    PARQUET_LOGICAL_LIST = 3,
    PARQUET_LOGICAL_ENUM = 4,
    PARQUET_LOGICAL_DECIMAL = 5,
    PARQUET_LOGICAL_DATE = 6,
    PARQUET_LOGICAL_TIME = 7,
    PARQUET_LOGICAL_TIMESTAMP = 8,
    PARQUET_LOGICAL_INTEGER = 10,
    PARQUET_LOGICAL_UNKNOWN = 11,
    PARQUET_LOGICAL_JSON = 12,
    PARQUET_LOGICAL_VARIANT = 16,
} ParquetLogical;

typedef enum {
    PARQUET_MILLIS = 1,
    PARQUET_MICROS,
    PARQUET_NANOS,
} ParquetUnit;

typedef enum {
    PARQUET_PLAIN = 0,
    PARQUET_PLAIN_DICTIONARY = 2,
    PARQUET_RLE = 3,
    PARQUET_BIT_PACKED = 4,
    PARQUET_DELTA_BINARY_PACKED = 5,
    PARQUET_DELTA_LENGTH_BYTE_ARRAY = 6,
    PARQUET_DELTA_BYTE_ARRAY = 7,
    PARQUET_RLE_DICTIONARY = 8,
    PARQUET_BYTE_STREAM_SPLIT = 9,
} ParquetEncoding;

typedef enum {
    PARQUET_DATA_PAGE = 0,
    PARQUET_DICTIONARY_PAGE = 2,
    PARQUET_DATA_PAGE_V2 = 3,
} ParquetPageType;

/* A logical type; also what an older ConvertedType stands for. */
typedef struct {
    ParquetLogical kind;
    int bits;
    bool is_unsigned;
    ParquetUnit unit;
    bool utc;
    int precision, scale;
} ParquetAnnotation;

#define PARQUET_N_CONVERTED_TYPES 21
extern const ParquetAnnotation skep_parquet_converted_types[PARQUET_N_CONVERTED_TYPES];
#define PARQUET_N_CODECS 8
extern const SkepCodec skep_parquet_codecs[PARQUET_N_CODECS];

/* A SchemaElement. A schema lists them depth first. */
typedef struct {
    const char *name;
    ParquetType type;
    int32_t length; /* of FIXED_BYTES */
    ParquetRepetition repetition;
    size_t n_children;
    ParquetAnnotation annotation;
} ParquetElement;

/* A column or a part of one, with the many layouts of lists and maps brought to one: an ARRAY has
 * one child, and a MAP one STRUCT of key and value.
 *
 * Of the entries of any leaf below it, those with repetition <= slot_repetition and definition >=
 * slot_definition are the field's slots, and a slot is NULL if its definition < definition. */
typedef struct ParquetField ParquetField;

struct ParquetField {
    const char *name;
    const SkepType *type;
    const SkepType *group; /* of a STRUCT or a VARIANT: its children, as a STRUCT */
    uint8_t slot_repetition, slot_definition, definition;
    ParquetField *children;
    size_t n_children;
    const ParquetElement *element; /* of a leaf */
    size_t leaf;                   /* a leaf's place among the chunks */
};

/* Bounds as PLAIN values; `next` is NULL for one that is absent. */
typedef struct {
    SkepInput low, high;
    bool signed_order; /* from the deprecated fields, which compare all types as signed */
    int64_t n_nulls, n_distinct;
} ParquetStatistics;

typedef struct {
    uint64_t offset, size;
} ParquetExtent;

typedef struct {
    ParquetExtent pages;
    SkepCodec codec;
    int64_t n_entries;
    ParquetStatistics statistics;
    ParquetExtent offset_index, column_index;
} ParquetChunk;

typedef enum {
    PARQUET_CALENDAR_UNSTATED,
    PARQUET_CALENDAR_GREGORIAN,
    PARQUET_CALENDAR_JULIAN,
} ParquetCalendar;

typedef struct {
    SkepFooter base;
    SkepArena *arena;
    ParquetField root;
    size_t n_leaves;
    ParquetChunk **chunks; /* by row group, then by leaf */
    ParquetCalendar calendar, int96_calendar;
    const SkepTimeZone *writer_zone; /* or NULL */
} ParquetFooter;

SkepFooter *skep_parquet_read_footer(const SkepFormat *format, SkepFile *file, SkepOptions options,
                                     GError **error);
void skep_parquet_free_footer(SkepFooter *footer);

/* Fills in the footer's `root` and `n_leaves`. */
bool skep_parquet_build_fields(ParquetFooter *footer, const ParquetElement *elements,
                               size_t n_elements, GError **error);

/* The top-level leaf that serves a table's column, or NULL. */
const ParquetField *skep_parquet_find_leaf(const ParquetFooter *footer, const SkepField *column);
/* What `stored` claims of a leaf, in the type that the table gives it. */
void skep_parquet_convert_statistics(const ParquetFooter *footer, const ParquetField *field,
                                     const ParquetStatistics *stored, const SkepType *wanted,
                                     SkepPieceStatistics *statistics);
bool skep_parquet_piece_statistics(const SkepFooter *footer, size_t piece, const SkepField *column,
                                   SkepPieceStatistics *statistics);

bool skep_parquet_check_writable(const SkepFormat *format, const SkepContext *context,
                                 const SkepType *schema, SkepOptions options, GError **error);
SkepFileWriter *skep_parquet_open_writer(const SkepFormat *format, const SkepContext *context,
                                         SkepOutputFile *file, const SkepType *schema,
                                         SkepOptions options, GError **error);
bool skep_parquet_write_batch(SkepFileWriter *base, const SkepBatch *batch, GError **error);
uint64_t skep_parquet_written_size(const SkepFileWriter *base);
bool skep_parquet_finish_writer(SkepFileWriter *base, GError **error);
void skep_parquet_free_writer(SkepFileWriter *base);
