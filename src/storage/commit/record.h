/* record.h - a commit's record as files, where every daemon that reaches its tables can read it.
 *
 * The record lies in the commit's staging folder, and a mark beside each table points to it. The
 * record's name is made once, by its writer or, as an empty file, by whoever gives the writer up.
 */
#pragma once

#include "storage/commit/journal.h"
#include "storage/commit/locks.h"

typedef struct {
    const char *staging; /* NULL if there is no record */
    SkepLockKeys keys;
    SkepStepList steps;
    GBytes *changes; /* as the coordinator prepared them; lasts as the arena does */
} SkepRecord;

/* What became of a record's changes to the catalog. */
typedef enum {
    SKEP_VERDICT_OPEN,
    SKEP_VERDICT_TOLD,
    SKEP_VERDICT_REFUSED,
} SkepVerdict;

/* A draft of the record comes first, and outlasts it, so that start-up can find the marks. */
bool skep_record_write_marks(SkepFileSystem *fs, const SkepRecord *record, GError **error);
bool skep_record_write(SkepFileSystem *fs, const SkepRecord *record, GError **error);
bool skep_record_read(SkepFileSystem *fs, SkepArena *arena, const char *staging, SkepRecord *record,
                      GError **error);
/* Sets record->staging to NULL unless the draft is there and whole. */
void skep_record_read_draft(SkepFileSystem *fs, SkepArena *arena, const char *staging,
                            SkepRecord *record);
/* Unless the record is there, makes sure that it never will be. */
bool skep_record_forestall(SkepFileSystem *fs, const char *staging, GError **error);
/* Durably, and then its marks. */
bool skep_record_retire(SkepFileSystem *fs, const SkepRecord *record, GError **error);
/* Only those that point to this record. */
bool skep_record_remove_marks(SkepFileSystem *fs, const SkepRecord *record, GError **error);

bool skep_record_set_verdict(SkepFileSystem *fs, const SkepRecord *record, SkepVerdict verdict,
                             GError **error);
bool skep_record_get_verdict(SkepFileSystem *fs, const SkepRecord *record, SkepVerdict *verdict,
                             GError **error);

/* Sets *staging to NULL if there is no mark, and to "" if it was left unfinished. */
bool skep_mark_read(SkepFileSystem *fs, SkepArena *arena, const char *mark, const char **staging,
                    GError **error);
