/* path.h - paths as users write them. */
#pragma once

#include "base/error.h"

/* The absolute path without `file:`, `.`, `..`, or doubled or trailing slashes. As in Hadoop, this
 * is done on the text alone. Fails for a relative path or another scheme. The caller frees it. */
char *skep_path_normalize(const char *path, GError **error);

/* Whether `path` is `folder` or lies under it. Both are normalized. */
bool skep_path_is_within(const char *path, const char *folder);
