/* orc.h - ORC's vocabulary, numbered as in orc_proto.proto, and a file's parsed footer. */
#pragma once

#include "storage/formats/compression.h"
#include "storage/formats/format.h"

#define ORC_MAGIC "ORC"
/* A decimal is a varint of at most so many bytes, in all but the last of which one bit is set. */
#define ORC_LONGEST_DECIMAL 19
#define ORC_CONTINUATION_BITS UINT64_C(0x8080808080808080)
/* Timestamps count seconds from the start of 2015. */
#define ORC_EPOCH_SECONDS INT64_C(1420070400)
/* The attribute by which Spark tells a type of its own from the integer that holds it. */
#define ORC_SPARK_TYPE_KEY "spark.sql.catalyst.type"
#define ORC_PROLEPTIC_CALENDAR 2

typedef enum {
    ORC_BOOLEAN,
    ORC_BYTE,
    ORC_SHORT,
    ORC_INT,
    ORC_LONG,
    ORC_FLOAT,
    ORC_DOUBLE,
    ORC_STRING,
    ORC_BINARY,
    ORC_TIMESTAMP,
    ORC_LIST,
    ORC_MAP,
    ORC_STRUCT,
    ORC_UNION,
    ORC_DECIMAL,
    ORC_DATE,
    ORC_VARCHAR,
    ORC_CHAR,
    ORC_INSTANT,
    ORC_N_KINDS
} OrcKind;

typedef enum {
    ORC_PRESENT = 0,
    ORC_DATA = 1,
    ORC_LENGTH = 2,
    ORC_DICTIONARY_DATA = 3,
    ORC_SECONDARY = 5,
    ORC_N_STREAM_KINDS
} OrcStreamKind;

typedef enum {
    ORC_DIRECT,
    ORC_DICTIONARY,
    ORC_DIRECT_V2,
    ORC_DICTIONARY_V2,
} OrcEncoding;

#define ORC_N_CODECS 7
extern const SkepCodec skep_orc_codecs[ORC_N_CODECS];

/* A node of the schema. They are numbered depth first, from the root. */
typedef struct {
    OrcKind kind;
    const char *name;
    const SkepType *type;
    size_t *children;
    size_t n_children;
} OrcColumn;

typedef struct {
    uint64_t offset, index_size, data_size, footer_size;
    SkepInput statistics; /* a StripeStatistics; may be empty */
} OrcStripe;

typedef struct {
    SkepFooter base;
    SkepArena *arena;
    SkepCodec codec;
    size_t block_size;
    OrcColumn *columns;
    size_t n_columns;
    OrcStripe *stripes;
    bool julian;
    bool by_position;        /* Hive named the columns _col0, _col1 and so on */
    bool from_spark;         /* so its timestamps are instants rather than wall clocks */
    bool has_short_decimals; /* version 2 of the format stores them as integers */
    bool orders_strings;     /* early writers did not compare them as UTF-8 */
} OrcFooter;

SkepFooter *skep_orc_read_footer(const SkepFormat *format, SkepFile *file, SkepOptions options,
                                 GError **error);
void skep_orc_free_footer(SkepFooter *footer);
/* Fills in the footer's columns and schema from its Type messages. */
bool skep_orc_build_columns(OrcFooter *footer, const SkepInput *types, size_t n_types,
                            GError **error);
bool skep_orc_piece_statistics(const SkepFooter *base, size_t piece, const SkepField *column,
                               SkepPieceStatistics *statistics);

bool skep_orc_check_writable(const SkepFormat *format, const SkepContext *context,
                             const SkepType *schema, SkepOptions options, GError **error);
SkepFileWriter *skep_orc_open_writer(const SkepFormat *format, const SkepContext *context,
                                     SkepOutputFile *file, const SkepType *schema,
                                     SkepOptions options, GError **error);
bool skep_orc_write_batch(SkepFileWriter *base, const SkepBatch *batch, GError **error);
uint64_t skep_orc_written_size(const SkepFileWriter *base);
bool skep_orc_finish_writer(SkepFileWriter *base, GError **error);
void skep_orc_free_writer(SkepFileWriter *base);
