/* foreign_tables.h - recognises folders whose rows are not simply those of their files. */
#pragma once

#include "storage/fs/fs.h"

/* Fails, by its name, if this entry of a folder shows a Delta Lake, Iceberg, Hudi or Hive ACID
 * table. */
bool skep_refuse_foreign_table(SkepFileSystem *fs, SkepArena *arena, const SkepFileStatus *entry,
                               GError **error);
