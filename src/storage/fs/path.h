/* path.h - paths as users write them. */
#pragma once

#include "base/arena.h"

#define SKEP_OBJECT_SCHEME "s3a://"

/* "/path" or "s3a://bucket/key", without `file:`, `.`, `..`, or doubled or trailing slashes. As in
 * Hadoop, this is done on the text alone. Fails for a relative path or another scheme. The caller
 * frees it. */
char *skep_path_normalize(const char *path, GError **error);

/* Whether a normalized path lies in an object store. */
static inline bool skep_path_is_object(const char *path)
{
    return strncmp(path, SKEP_OBJECT_SCHEME, strlen(SKEP_OBJECT_SCHEME)) == 0;
}

/* A normalized path as Hadoop shows it, with its scheme. */
const char *skep_path_to_uri(SkepArena *arena, const char *path);

/* Fails if one lies in an object store and the other does not. */
bool skep_path_check_movable(const char *from, const char *to, GError **error);

/* Whether `path` is `folder` or lies under it. Both are normalized. */
bool skep_path_is_within(const char *path, const char *folder);
