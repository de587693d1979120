/* objects.h - what the file layer has only for object stores.
 *
 * A request to a store takes a thousand times as long as a system call, and a store cannot rename.
 * So those who list, read or commit much make their requests side by side and ahead of need, and
 * move objects by copying. Paths here are normalized. */
#pragma once

#include "plan/context.h"
#include "storage/fs/fs.h"

/* For skep_work_in_parallel(), where each item waits for a store. */
#define SKEP_REQUEST_THREADS 32

/* Listing. */

/* Lists all that lies under these folders at once, and gives a file system in the context's arena
 * that answers skep_fs_stat() and skep_fs_list() there from memory. Local folders are left out, and
 * `fs` may be the result of an earlier survey. */
SkepFileSystem *skep_fs_survey(SkepContext *context, SkepFileSystem *fs, const char *const *folders,
                               size_t n_folders, GError **error);

/* The object at `path`, or else all under it. That of a folder's marker ends with a slash. */
bool skep_fs_list_objects(SkepFileSystem *fs, SkepArena *arena, const char *path,
                          SkepFileStatusList *objects, GError **error);

/* Reading. */

/* The paths to which an object was moved since it was listed, oldest first. */
typedef struct {
    GPtrArray *(*find)(const void *data, const char *listed_path);
    const void *data;
} SkepMoveFinder;

/* Makes no request. Every read is of the listed version, or fails. */
SkepFile *skep_fs_open_object(SkepFileSystem *fs, const SkepFileStatus *listed,
                              SkepMoveFinder finder, GError **error);

typedef struct {
    uint64_t offset, size;
} SkepExtent;

/* It is called on the thread that makes all requests, and must not use the file layer. */
typedef struct {
    void (*wake)(void *data);
    void *data;
} SkepWaker;

/* Starts to fetch a GArray of extents, at most `most_bytes` of them, and keeps them until the file
 * is closed. Near ones are merged and long ones split. Returns how many bytes it asked for. Whether
 * it went well shows when they are read. */
size_t skep_object_fetch(SkepFile *file, GArray *extents, size_t most_bytes, SkepWaker waker);
bool skep_object_is_fetching(SkepFile *file);
/* Whether reading this makes no new request. */
bool skep_object_holds(SkepFile *file, SkepExtent extent);

/* Writing. The last three succeed if an earlier call has done their work. */

/* A file that skep_fs_publish_object() will put at `target`, once it is synced. A small one waits
 * at `staged`. A large one is an unfinished upload to `target`, of which a note lies beside
 * `staged`; removing the note's folder aborts it. */
SkepOutputFile *skep_fs_stage_object(SkepFileSystem *fs, const char *staged, const char *target,
                                     GError **error);
bool skep_fs_check_staged_object(SkepFileSystem *fs, const char *staged, GError **error);
bool skep_fs_publish_object(SkepFileSystem *fs, const char *staged, const char *target,
                            GError **error);
/* Does nothing if there is no object `from`. */
bool skep_fs_copy_object(SkepFileSystem *fs, const char *from, const char *to, GError **error);
bool skep_fs_remove_object(SkepFileSystem *fs, const char *path, GError **error);
