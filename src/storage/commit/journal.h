/* journal.h - the durable side of the commit protocol, which a catalog provides.
 *
 * A record is the list of steps that switch a table's files. Once it is written the commit has
 * happened; carrying out the steps can be repeated until it succeeds. */
#pragma once

#include "storage/fs/fs.h"

/* The journal stores these numbers. */
typedef enum {
    SKEP_STEP_MAKE_FOLDER = 1, /* `target` */
    SKEP_STEP_SET_ASIDE = 2,   /* into staging, where it stays until its last reader is done */
    SKEP_STEP_PUBLISH = 3,     /* a file, out of staging */
    SKEP_STEP_RENAME = 4,      /* a table's or a partition's folder */
} SkepStepKind;

typedef struct {
    SkepStepKind kind;
    const char *source;
    const char *target;
} SkepStep;

typedef struct {
    SkepStep *items;
    size_t n;
} SkepStepList;

void skep_steps_add(SkepArena *arena, SkepStepList *steps, SkepStep step);

/* Fails if a step is bound to fail, so that such a record is never written. */
bool skep_steps_check(SkepFileSystem *fs, SkepStepList steps, GError **error);
bool skep_fail_not_folder(GError **error, const char *path);
/* Carries out the steps that are not done yet, then syncs the folders that they changed. */
bool skep_steps_apply(SkepFileSystem *fs, SkepStepList steps, bool replaying, GError **error);

typedef enum {
    SKEP_RECORD_WRITTEN,
    SKEP_RECORD_REFUSED,
    SKEP_RECORD_IN_DOUBT, /* it failed, and yet a crash may bring the record to light */
} SkepRecordOutcome;

typedef struct SkepJournal SkepJournal;
typedef struct SkepCatalogChanges SkepCatalogChanges; /* opaque here */
typedef struct SkepCoordinator SkepCoordinator;

/* All are safe from any thread. */
struct SkepJournal {
    /* Set by a catalog that several daemons share, in place of the next three. */
    SkepCoordinator *coordinator;

    /* Writes the steps and the catalog's changes durably and as one. Without steps there is no
     * record to retire. */
    SkepRecordOutcome (*record)(SkepJournal *journal, SkepStepList steps,
                                const SkepCatalogChanges *changes, int64_t *id, GError **error);
    /* Unless `durably`, it is on disk no later than the next record. */
    bool (*retire)(SkepJournal *journal, int64_t id, bool durably, GError **error);
    /* Leaves *steps empty if no record is left. */
    bool (*read_oldest)(SkepJournal *journal, SkepArena *arena, int64_t *id, SkepStepList *steps,
                        GError **error);

    /* Staging folders outside the warehouse, which start-up could not find by itself. */
    bool (*remember_staging)(SkepJournal *journal, const char *folder, GError **error);
    bool (*forget_staging)(SkepJournal *journal, const char *folder, GError **error);
    bool (*list_staging)(SkepJournal *journal, GPtrArray *folders, GError **error);
};
