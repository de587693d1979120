/* spill_file.h - a temporary file for what does not fit in memory.
 *
 * It has no name, so no other process can open it and a crash leaves nothing behind. All such files
 * share one quota. Appending and reading are safe from any thread. */
#pragma once

#include "base/error.h"

typedef struct SkepSpillFile SkepSpillFile;

/* Before the first file is made. */
void skep_spill_files_configure(const char *directory, uint64_t quota);

SkepSpillFile *skep_spill_file_new(GError **error);
void skep_spill_file_free(SkepSpillFile *file);

bool skep_spill_file_append(SkepSpillFile *file, const void *bytes, size_t size, uint64_t *offset,
                            GError **error);
bool skep_spill_file_read(SkepSpillFile *file, uint64_t offset, void *bytes, size_t size,
                          GError **error);
