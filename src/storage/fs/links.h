/* links.h - following symbolic links by hand, to see where a path leads and by whose links. */
#pragma once

#include "base/arena.h"

/* A normalized path with its links followed, as far as it exists. */
const char *skep_path_resolve(SkepArena *arena, const char *path);

/* Fails unless `path` leads to `real` by links that root or this process's account made, none of
 * which leads into `shielded` from outside. */
bool skep_check_links(const char *path, const char *real, const char *shielded, GError **error);
