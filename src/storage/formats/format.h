/* format.h - the one interface through which every file format is read and written.
 *
 * A file is cut into pieces (row groups, stripes, byte ranges) that threads read independently. A
 * reader moves through a piece in stretches of rows, and decodes a column of a stretch only when
 * asked, and only for the rows asked for. */
#pragma once

#include "plan/context.h"
#include "storage/fs/objects.h"
#include "vector/vector.h"

/* A table's or a query's OPTIONS. Keys ignore letter case. */
typedef struct {
    const char *key;
    const char *value;
} SkepOption;

typedef struct {
    const SkepOption *items;
    size_t n;
} SkepOptions;

/* The value, or NULL. */
const char *skep_options_get(SkepOptions options, const char *key);

/* What a file claims about one column of one piece. It may skip work, but never index memory. */
typedef struct {
    bool has_bounds;
    int64_t low, high;                  /* for types that fit a word, as the requested type */
    double low_double, high_double;     /* for FLOAT and DOUBLE; NaN may lie outside */
    SkepString low_string, high_string; /* for STRING and BINARY; they last as the footer does */
    int64_t n_nulls;                    /* -1 if unknown */
    int64_t n_distinct;                 /* -1 if unknown */
} SkepPieceStatistics;

/* The start of a format's own description of a file. It is immutable and holds no descriptor, so
 * it can be kept from one statement to the next under the file's identity and the options. */
typedef struct {
    const SkepType *schema; /* a STRUCT; NULL if the format does not store one */
    size_t n_pieces;
    const int64_t *piece_rows; /* NULL if they are not known without reading */
    size_t memory_size;
} SkepFooter;

typedef struct {
    const SkepContext *context; /* buffers are charged to its account */
    SkepFile *file;
    const SkepFooter *footer;
    SkepOptions options;
    const SkepType *schema; /* all the table's columns that its files hold, as a STRUCT */
    /* The columns that may be asked for. They are matched by name in any letter case; one that the
     * file lacks is NULL, and a narrower type is widened. */
    const SkepField *columns;
    size_t n_columns;
} SkepReadRequest;

typedef struct SkepPieceReader SkepPieceReader;
typedef struct SkepFileWriter SkepFileWriter;

/* Finds the schema of a format in which any record may bring a new column, so that no sample will
 * do. Each thread has a survey of its own, in an arena of its own. */
typedef struct {
    void *(*start)(SkepArena *arena, const SkepContext *context, SkepOptions options,
                   GError **error);
    bool (*learn)(void *survey, SkepFile *file, const SkepFooter *footer, size_t piece,
                  GError **error);
    /* The result lies in the first survey's arena. */
    const SkepType *(*conclude)(void *const *surveys, size_t n_surveys, GError **error);
} SkepSurveyor;

typedef struct SkepFormat SkepFormat;

struct SkepFormat {
    const char *name;
    const void *dialect;   /* the format's own, where several share their functions */
    const char *extension; /* with its dot */
    /* Optional: what follows it, such as ".gz", when the options compress whole files. */
    const char *(*codec_extension)(SkepOptions options);
    bool columnar; /* reading one column costs less than reading them all */

    SkepFooter *(*read_footer)(const SkepFormat *format, SkepFile *file, SkepOptions options,
                               GError **error);
    void (*free_footer)(SkepFooter *footer);
    /* A format whose footers have no schema has one of these two. The first gets some of the files,
     * and its result is in the context's arena. */
    const SkepType *(*infer_schema)(SkepContext *context, SkepFile *const *files, size_t n_files,
                                    SkepOptions options, GError **error);
    const SkepSurveyor *surveyor;
    /* Optional. False if nothing is known. */
    bool (*piece_statistics)(const SkepFooter *footer, size_t piece, const SkepField *column,
                             SkepPieceStatistics *statistics);

    /* For a file in an object store: adds the SkepExtents that reading the piece will touch. False
     * if it can name more once those are fetched. It does not read what is not. */
    bool (*find_extents)(const SkepReadRequest *request, size_t piece, GArray *extents);
    /* What the request points to must outlive the reader. */
    SkepPieceReader *(*open_piece)(const SkepReadRequest *request, size_t piece, GError **error);
    /* Moves to the next stretch, of at most SKEP_VECTOR_SIZE rows; of 0 rows at the end. A columnar
     * format makes every stretch but the last that long. */
    bool (*advance)(SkepPieceReader *reader, size_t *n_rows, GError **error);
    /* At most once for each column and stretch. `rows` lists ascending rows of the stretch, or is
     * NULL for all of them. The vector may have any layout, and is a dictionary where the file has
     * one for strings. It lasts until the next `advance` or the reset of `arena`. */
    bool (*read_column)(SkepPieceReader *reader, size_t column, const uint32_t *rows, size_t n_rows,
                        SkepArena *arena, SkepVector *out, GError **error);
    /* Optional. What the file's indexes claim about a column of the stretch at hand. */
    bool (*stretch_statistics)(SkepPieceReader *reader, size_t column,
                               SkepPieceStatistics *statistics);
    void (*close_piece)(SkepPieceReader *reader);

    /* Fails for a schema or an option that the format cannot write. Optional. */
    bool (*check_writable)(const SkepFormat *format, const SkepContext *context,
                           const SkepType *schema, SkepOptions options, GError **error);
    /* One thread writes one file. The caller syncs and closes `file` after `finish_writer`. */
    SkepFileWriter *(*open_writer)(const SkepFormat *format, const SkepContext *context,
                                   SkepOutputFile *file, const SkepType *schema,
                                   SkepOptions options, GError **error);
    bool (*write_batch)(SkepFileWriter *writer, const SkepBatch *batch, GError **error);
    uint64_t (*written_size)(const SkepFileWriter *writer); /* about, with what is buffered */
    bool (*finish_writer)(SkepFileWriter *writer, GError **error);
    void (*free_writer)(SkepFileWriter *writer);
};

/* By its name after USING, in any letter case. Fails by name for one that is not built. */
const SkepFormat *skep_format_find(const char *name, GError **error);
