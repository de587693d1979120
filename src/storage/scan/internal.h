/* internal.h - what the parts of the scan share.
 *
 *   scan.c       settles, while planning, which columns are read and which may be cached
 *   conjuncts.c  turns the node's conjuncts into steps
 *   morsels.c    leaves out partitions and pieces, and cuts the rest into morsels
 *   ahead.c      fetches the coming morsels from an object store
 *   piece.c      gives the columns of one piece, block by block, from the cache or the file
 *   load.c       puts a piece's columns into the cache
 *   sieve.c      runs the steps over a block, the most useful first
 *   verdicts.c   runs a step on all the values that a column can have
 *   cursor.c     collects the rows that pass into batches */
#pragma once

#include "eval/evaluator.h"
#include "storage/relation_state.h"
#include "storage/scan.h"

typedef enum {
    SKEP_SOURCE_FILE,
    SKEP_SOURCE_PARTITION,
    SKEP_SOURCE_FILE_FACT, /* `index` is a SkepFileFact */
} SkepColumnSource;

typedef struct {
    const SkepExpr *attribute;
    SkepColumnSource source;
    size_t index; /* among the scan's `fields`, or among the partition columns */
    size_t depth; /* as in SkepStoredColumn */

    SkepCachedColumn *cached; /* NULL if the scan goes around the cache */
    bool is_admitted;         /* chunks that the cache lacks are put there */
    uint64_t evicts_before;   /* columns last used before this may make room for it */
    size_t dictionary_slots;  /* the most that its dictionary may have; 0 for none */
    double row_bytes;         /* about, in the cache */
} SkepScanColumn;

/* A conjunct that compares a column with a constant of its type that is not NULL. */
typedef struct {
    const SkepExpr *attribute;
    const SkepVector *value;
    bool keeps_less, keeps_equal, keeps_greater;
} SkepComparison;

/* A test that rows must pass: a filter on columns[0], or a program over `columns`. */
typedef struct {
    const SkepRuntimeFilter *filter;
    const SkepProgram *program;
    const SkepExpr *conjunct;  /* the program's, if it has only one */
    SkepComparison comparison; /* what that says, if `attribute` is set */
    size_t *columns;
    size_t n_columns;
    double cost;      /* cycles for a row, roughly */
    bool is_optional; /* the rows that it drops would be dropped later anyway */
    bool keeps_place; /* it can fail or is not deterministic, so it runs last and in order */
    bool is_settled;  /* by the choice of partitions, so it need not see rows */
} SkepScanStep;

#define SKEP_ALL_PIECES SIZE_MAX

typedef struct {
    size_t file;
    size_t piece; /* or SKEP_ALL_PIECES */
    size_t first_block, end_block;
} SkepMorsel;

typedef struct SkepReadAhead SkepReadAhead;

struct SkepScan {
    SkepContext *context;
    const SkepRelation *relation;
    const SkepPlan *plan;

    SkepScanColumn *columns; /* the node's own first, in their order */
    size_t n_columns;
    SkepField *fields; /* those that come from the files */
    size_t n_fields;
    SkepScanStep *steps;
    size_t n_steps;

    GArray *morsels;
    SkepReadAhead *ahead; /* NULL if all files are local */

    GMutex lock;        /* for what follows */
    GHashTable *pinned; /* chunks and dictionaries whose strings were handed out as lasting */
    size_t pinned_bytes;
};

/* The place of an attribute among the scan's columns, to which it is added if need be. */
size_t skep_scan_column_of(SkepScan *scan, const SkepExpr *attribute);
SkepScanStep *skep_scan_add_step(SkepScan *scan, const SkepScanStep *step);
bool skep_scan_add_conjuncts(SkepScan *scan, SkepExprList conjuncts, GError **error);

bool skep_step_heeds_statistics(const SkepScanStep *step);
/* Whether none of `n_rows` rows with these statistics can pass such a step. */
bool skep_statistics_exclude(const SkepScanStep *step, const SkepType *type,
                             const SkepPieceStatistics *statistics, int64_t n_rows);
/* Whether the footer shows that no row of the piece can pass. */
bool skep_scan_skips_piece(const SkepScan *scan, const SkepFooter *footer, size_t piece);

/* The morsel's file, with the bytes that were fetched for it; or NULL. The caller closes it. */
SkepFile *skep_scan_take_fetched(SkepScan *scan, size_t morsel);

/* Keeps the chunk's strings until the statement ends, unless the scan already keeps too much. */
bool skep_scan_pin_chunk(SkepScan *scan, SkepChunk *chunk);
void skep_scan_pin_dictionary(SkepScan *scan, SkepColumnDictionary *dictionary);

/* Fills the empty places of `chunks`, which has one for each column, as far as the cache admits.
 * What cannot be loaded is simply read from the file later, which reports any error. */
void skep_scan_load_piece(const SkepScan *scan, SkepFileHandle *handle, size_t piece,
                          SkepChunk **chunks);
