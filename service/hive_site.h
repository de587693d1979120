/* hive_site.h - reads Hadoop's configuration format. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *key;
    const char *value;
    const char *place; /* for messages: FILE:LINE, or an option's name */
} SkepProperty;

/* Appends to an array of SkepProperty those of the file that hold and are not empty. In a value,
 * ${env:NAME} is an environment variable and ${name} another property. The texts are the arena's.
 * An error names the file and the line. */
bool skep_hive_site_read(SkepArena *arena, const char *path, GArray *properties, GError **error);
