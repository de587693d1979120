/* spill_file.h - a temporary file for what does not fit in memory.
 *
 * It has no name, so no other process can open it and a crash leaves nothing behind. All such files
 * share one quota. Appending and reading are safe from any thread. */
#pragma once

#include "base/error.h"

typedef struct SkepSpillFile SkepSpillFile;

/* Before the first file is made. */
void skep_spill_files_configure(const char *directory, uint64_t quota);

uint64_t skep_spill_files_total_size(void);

SkepSpillFile *skep_spill_file_new(GError **error);
void skep_spill_file_free(SkepSpillFile *file);

bool skep_spill_file_append(SkepSpillFile *file, const void *bytes, size_t size, uint64_t *offset,
                            GError **error);
bool skep_spill_file_read(SkepSpillFile *file, uint64_t offset, void *bytes, size_t size,
                          GError **error);

/* A further part of the file, as zeroed memory. Its disk space is taken at once, so that writing to
 * it cannot fail. */
typedef struct {
    void *address;
    uint64_t offset;
    size_t size;
} SkepSpillMapping;

/* For a file that is never appended to. */
bool skep_spill_file_map(SkepSpillFile *file, size_t size, SkepSpillMapping *mapping,
                         GError **error);
void skep_spill_file_unmap(SkepSpillFile *file, const SkepSpillMapping *mapping);
