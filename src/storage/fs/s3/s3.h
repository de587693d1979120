/* s3.h - what the parts of the S3 back end share.
 *
 *   bucket.c, credentials.c   the settings
 *   request.c, signature.c    a call; attempt.c repeats it, and transport.c carries it
 *   listing.c, survey.c       keys, seen as folders and files
 *   download.c, upload.c      the content of objects
 *   changes.c                 making folders, copying and removing */
#pragma once

#include "storage/fs/path.h"
#include "storage/fs/s3/request.h"
#include "storage/fs/sandbox.h"

SkepFileStatus skep_s3_folder_status(const char *path);
/* False for "", "." and "..", which a key may hold between its slashes and a path cannot. */
bool skep_s3_is_name(const char *name, size_t length);

/* status->path is NULL if there is no object with just this key. The sandbox is not asked. */
bool skep_s3_head(SkepObjectStore *store, SkepArena *arena, const char *path,
                  SkepFileStatus *status, GError **error);

typedef struct {
    const char *folder;
    bool is_shallow;            /* subfolders stand for what lies in them */
    bool needs_only_one;        /* it stops after the first page that has any */
    const SkepContext *context; /* that may cancel it; or NULL */
} S3Listing;

/* Adds objects. The path of a marker or a subfolder ends with a slash. The sandbox is not asked. */
bool skep_s3_list_keys(SkepObjectStore *store, SkepArena *arena, const S3Listing *listing,
                       SkepFileStatusList *found, GError **error);

/* Whether the survey, which may be NULL, knows all under `path`. */
bool skep_survey_covers(const SkepSurvey *survey, const char *path);
/* NULL if it found no such folder. */
const SkepFileStatusList *skep_survey_entries(const SkepSurvey *survey, const char *folder);

bool skep_s3_stat(SkepFileSystem *fs, SkepArena *arena, const char *path, SkepFileStatus *status,
                  GError **error);
bool skep_s3_list(SkepFileSystem *fs, SkepArena *arena, const char *path,
                  SkepFileStatusList *entries, GError **error);
SkepFile *skep_s3_open(SkepFileSystem *fs, const char *path, GError **error);
SkepOutputFile *skep_s3_create(SkepFileSystem *fs, const char *path, GError **error);

/* Fails unless something may be made at `path`, and nothing is there. */
bool skep_s3_check_free(SkepFileSystem *fs, const char *path, GError **error);
bool skep_s3_put(SkepObjectStore *store, const char *path, const char *bytes, size_t size,
                 GError **error);
/* Of any size, and within the store. */
bool skep_s3_copy(SkepObjectStore *store, const SkepFileStatus *source, const char *target,
                  GError **error);

/* The note of a staged upload is named like the staged file, with this at the end. */
#define S3_NOTE_SUFFIX ".skep-upload"

bool skep_s3_complete_noted(SkepFileSystem *fs, const SkepFileStatus *note, const char *target,
                            GError **error);
bool skep_s3_abort_noted(SkepFileSystem *fs, const SkepFileStatus *note, GError **error);
