/* sandbox.h - how the file layer turns a path into a descriptor that it may use.
 *
 * Checking a path and then opening it would let a symbolic link change in between. So the sandbox
 * first takes an O_PATH descriptor, which reads nothing, asks the kernel where that really is, and
 * judges the answer. All further work goes through the descriptor. Paths here are normalized. */
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include "storage/fs/backend.h"

typedef int SkepDescriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(SkepDescriptor, close, -1)

typedef enum {
    SKEP_ACCESS_READ,
    SKEP_ACCESS_CREATE,
    SKEP_ACCESS_REMOVE, /* also to move away */
} SkepAccess;

/* An object store has no links, so its paths are judged as they are. */
bool skep_sandbox_check_object(const SkepFileSystem *fs, const char *path, SkepAccess access,
                               GError **error);
/* Whether `path` is an allowed folder or lies above one. */
bool skep_sandbox_holds_rule(const SkepFileSystem *fs, const char *path);

/* An O_PATH descriptor of something that may be read, after all links; -1 on failure. */
int skep_sandbox_locate(const SkepFileSystem *fs, const char *path, GError **error);
/* One of the directory in which the entry `*name`, the end of `path`, may be created or removed.
 * The caller must not follow that entry if it is a link. */
int skep_sandbox_locate_parent(const SkepFileSystem *fs, const char *path, SkepAccess access,
                               const char **name, GError **error);
/* Opens what an O_PATH descriptor stands for; -1 with errno set on failure. */
int skep_sandbox_reopen(int located, int flags);

SkepFileStatus skep_file_status_from_stat(const char *path, const struct stat *details);
/* Like skep_fail_errno(), with the classes for a path that is missing or already there. */
bool skep_fs_fail(GError **error, const char *action, const char *path);
