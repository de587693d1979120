/* backend.h - what lies behind fs.h: the server's own disks (local/) or an object store (s3/).
 *
 * A back end gets normalized paths, and asks the sandbox about each. */
#pragma once

#include "storage/fs/objects.h"

typedef struct SkepSandboxRule SkepSandboxRule;
typedef struct SkepObjectStore SkepObjectStore;
typedef struct SkepSurvey SkepSurvey;
typedef struct SkepGuard SkepGuard;

struct SkepFileSystem {
    SkepSandboxRule *rules;
    size_t n_rules;
    const SkepGuard *guard; /* NULL unless skep_fs_guarded() made it */
    const char *shielded;   /* NULL unless links are distrusted */
    SkepObjectStore *store;
    SkepSurvey *survey; /* NULL unless skep_fs_survey() made it */
};

/* Each back end's files start with these. */
struct SkepFile {
    bool (*read)(SkepFile *file, uint64_t offset, void *bytes, size_t size, GError **error);
    void (*close)(SkepFile *file);
    SkepFileStatus status;
};

struct SkepOutputFile {
    bool (*write)(SkepOutputFile *file, const void *bytes, size_t size, GError **error);
    bool (*sync)(SkepOutputFile *file, GError **error);
    void (*close)(SkepOutputFile *file);
};

typedef struct {
    bool (*stat)(SkepFileSystem *fs, SkepArena *arena, const char *path, SkepFileStatus *status,
                 GError **error);
    /* In any order. */
    bool (*list)(SkepFileSystem *fs, SkepArena *arena, const char *path,
                 SkepFileStatusList *entries, GError **error);
    bool (*make_directories)(SkepFileSystem *fs, const char *path, GError **error);
    bool (*rename)(SkepFileSystem *fs, const char *from, const char *to, GError **error);
    bool (*remove)(SkepFileSystem *fs, const char *path, bool recursive, GError **error);
    bool (*sync_directory)(SkepFileSystem *fs, const char *path, GError **error); /* optional */
    bool (*check_change)(SkepFileSystem *fs, const char *path, bool removing, GError **error);
    SkepFile *(*open)(SkepFileSystem *fs, const char *path, GError **error);
    SkepOutputFile *(*create)(SkepFileSystem *fs, const char *path, GError **error);
} SkepBackend;

extern const SkepBackend skep_local_backend;
extern const SkepBackend skep_s3_backend;

bool skep_file_fail_short(GError **error, const SkepFile *file, uint64_t end);

SkepFile *skep_local_open(SkepFileSystem *fs, const char *path, GError **error);
SkepOutputFile *skep_local_create(SkepFileSystem *fs, const char *path, GError **error);

/* It makes no connection and no thread until the first request. */
SkepObjectStore *skep_object_store_new(const SkepSettings *settings);
void skep_object_store_free(SkepObjectStore *store);
/* Where the AWS credentials file would be. The caller frees it. */
char *skep_s3_credentials_path(void);
