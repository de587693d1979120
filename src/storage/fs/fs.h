/* fs.h - the file layer, through which SQL and DFS reach files.
 *
 * A file system is the sandbox too: it reaches only what it was told to allow, whatever `..` or a
 * symbolic link says. Paths are absolute, with or without `file:`, or name an object in S3. It is
 * set up by one thread and then safe from any.
 *
 * In a store, a folder is a prefix of keys, or an empty marker object. A rename there copies and is
 * not atomic, and a new file appears, whole, when it is synced. objects.h has more. */
#pragma once

#include "base/arena.h"
#include "base/settings.h"

typedef struct SkepFileSystem SkepFileSystem;
typedef struct SkepFile SkepFile;
typedef struct SkepOutputFile SkepOutputFile;

/* Differs whenever the content may. It follows a local file through renames. An object's `inode`
 * is a hash of its key and ETag. */
typedef struct {
    uint64_t device, inode;
    uint64_t size;
    int64_t modified_nanoseconds;
    int64_t changed_nanoseconds;
} SkepFileIdentity;

typedef struct {
    const char *path;
    bool is_directory;
    SkepFileIdentity identity;
    uint32_t mode, owner, group;
    const char *etag; /* of an object */
} SkepFileStatus;

typedef struct {
    SkepFileStatus *items;
    size_t n;
} SkepFileStatusList;

void skep_file_statuses_add(SkepArena *arena, SkepFileStatusList *list, SkepFileStatus status);

/* The settings say how to reach S3, and must outlive it. */
SkepFileSystem *skep_fs_new(const SkepSettings *settings);
void skep_fs_free(SkepFileSystem *fs);
/* "s3a://" stands for every bucket. */
bool skep_fs_allow(SkepFileSystem *fs, const char *folder, bool writable, GError **error);
/* Keeps a folder or file out of reach, even inside an allowed one; a deeper skep_fs_allow() wins.
 */
bool skep_fs_deny(SkepFileSystem *fs, const char *folder, GError **error);

/* A missing path fails with SKEP_ERROR_PATH_NOT_FOUND. */
bool skep_fs_stat(SkepFileSystem *fs, SkepArena *arena, const char *path, SkepFileStatus *status,
                  GError **error);
/* A directory's entries, sorted by name. */
bool skep_fs_list(SkepFileSystem *fs, SkepArena *arena, const char *path,
                  SkepFileStatusList *entries, GError **error);
/* What matches Hadoop's glob syntax, sorted; a plain path matches itself if it exists. */
bool skep_fs_glob(SkepFileSystem *fs, SkepArena *arena, const char *pattern,
                  SkepFileStatusList *matches, GError **error);

bool skep_fs_make_directories(SkepFileSystem *fs, const char *path, GError **error);
/* Fails if `to` exists. */
bool skep_fs_rename(SkepFileSystem *fs, const char *from, const char *to, GError **error);
/* Never an allowed folder itself. */
bool skep_fs_remove(SkepFileSystem *fs, const char *path, bool recursive, GError **error);
bool skep_fs_sync_directory(SkepFileSystem *fs, const char *path, GError **error);

/* Reading is safe from several threads at once, and a short read is an error. */
SkepFile *skep_fs_open(SkepFileSystem *fs, const char *path, GError **error);
/* The same for a file that was listed, which saves asking a store about it. */
SkepFile *skep_fs_open_listed(SkepFileSystem *fs, const SkepFileStatus *listed, GError **error);
const SkepFileStatus *skep_file_status(const SkepFile *file);
bool skep_file_read(SkepFile *file, uint64_t offset, void *bytes, size_t size, GError **error);
void skep_file_close(SkepFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepFile, skep_file_close)

/* Fails if the file exists. */
SkepOutputFile *skep_fs_create(SkepFileSystem *fs, const char *path, GError **error);
bool skep_output_file_write(SkepOutputFile *file, const void *bytes, size_t size, GError **error);
bool skep_output_file_sync(SkepOutputFile *file, GError **error);
void skep_output_file_close(SkepOutputFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepOutputFile, skep_output_file_close)
