/* relation.h - a table as one statement sees it: a schema and a fixed list of files.
 *
 * The catalog fills it in the statement's arena, and keeps its files readable until that arena is
 * freed. */
#pragma once

#include "plan/plan.h"
#include "storage/formats/format.h"

typedef struct SkepCache SkepCache;

/* The engine's one cache of footers, statistics and columns. */
SkepCache *skep_cache_new(const SkepSettings *settings);
void skep_cache_free(SkepCache *cache);
/* Frees what is kept for a table or a partition that is gone. Answers are right without this. */
void skep_cache_forget(SkepCache *cache, const char *location);
/* The bytes of columns and samples that it holds. */
size_t skep_cache_used(const SkepCache *cache);

typedef struct {
    SkepFileStatus status; /* as it was when the statement listed it */
    /* A constant vector for each partition column; files of one partition share the array. */
    const SkepVector *partition_values;
    void *pin; /* for `open_file` */
    /* The file's own, in a relation of skep_format_mixed; NULL for `common_format`. */
    const SkepFormat *format;
    SkepOptions options;
} SkepDataFile;

/* A scan's attributes may go on, after the relation's columns, with these facts about a row's file.
 */
typedef enum {
    SKEP_FILE_NAME,         /* STRING */
    SKEP_FILE_BLOCK_START,  /* BIGINT */
    SKEP_FILE_BLOCK_LENGTH, /* BIGINT */
    SKEP_FILE_MODIFIED,     /* BIGINT: milliseconds since 1970 */
} SkepFileFact;

/* How a column is asked of a file: as the only field, `depth` structs down, of `field`. */
typedef struct {
    SkepField field;
    size_t depth;
} SkepStoredColumn;

typedef struct SkepRelationState SkepRelationState;

struct SkepRelation {
    const char *location;
    const SkepFormat *format;
    const SkepFormat *common_format; /* if that is skep_format_mixed */
    SkepOptions options;
    const SkepType *schema; /* a STRUCT: the files' columns, then the partition columns */
    size_t n_partition_columns;
    const SkepDataFile *files;
    size_t n_files;

    SkepFileSystem *fs;
    SkepCache *cache;
    /* If set, opens a file that a later commit may have moved aside. Safe from any thread. */
    SkepFile *(*open_file)(const SkepRelation *relation, const SkepDataFile *file, GError **error);
    const SkepStoredColumn *stored; /* NULL unless skep_relation_add_fields() made it */
    SkepRelationState *state;       /* storage's own, made on first use; starts as NULL */
};

/* An option, given any number of times, that names a column which no file may lack. */
#define SKEP_REQUIRED_COLUMN_OPTION "skep.requiredColumn"

/* Once its files are listed: makes it a relation of skep_format_mixed if one has its own format. */
void skep_relation_note_formats(SkepArena *arena, SkepRelation *relation);

/* The schema of the relation's files, for one that has all but `schema` filled in. */
const SkepType *skep_relation_infer_schema(SkepContext *context, const SkepRelation *relation,
                                           GError **error);

/* A field inside a column of structs: places[0] is the column, and the rest lead into it. */
typedef struct {
    const size_t *places;
    size_t n;
} SkepFieldPath;

/* A relation in a columnar format, with these fields as further columns before the partition
 * columns. They are read, cached and filtered without the rest of their structs. */
const SkepRelation *skep_relation_add_fields(SkepArena *arena, const SkepRelation *relation,
                                             const SkepFieldPath *paths, size_t n_paths);

/* Estimates for the optimizer, from footers and samples. They never decide an answer. */

typedef struct {
    double n_distinct; /* without NULL; at least 1 */
    double null_fraction;
    bool has_bounds; /* for types that fit a word */
    int64_t low, high;
    double width; /* bytes */
} SkepColumnEstimate;

bool skep_relation_estimate_rows(SkepContext *context, const SkepRelation *relation, double *n_rows,
                                 GError **error);
bool skep_relation_estimate_column(SkepContext *context, const SkepRelation *relation,
                                   size_t column, SkepColumnEstimate *estimate, GError **error);
/* The share of rows for which all the conjuncts hold, where `attributes` are the relation's
 * columns. A conjunct that fails on the sample is not an error. */
bool skep_relation_estimate_selectivity(SkepContext *context, const SkepRelation *relation,
                                        SkepExprList attributes, SkepExprList conjuncts,
                                        double *selectivity, GError **error);
