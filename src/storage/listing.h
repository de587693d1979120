/* listing.h - finds the data files under a location, and the partitions that their folders name. */
#pragma once

#include "storage/relation.h"

/* The folder name's value that stands for NULL. */
#define SKEP_NULL_PARTITION "__HIVE_DEFAULT_PARTITION__"

/* Adds to *files what lies in `folder`, in order of path. It leaves out empty files and, as Hadoop
 * does, names that start with a dot or an underscore. A missing folder has no files. */
bool skep_list_data_files(SkepContext *context, SkepFileSystem *fs, const char *folder,
                          bool recursive, SkepFileStatusList *files, GError **error);

/* Fills in `files` from `location`, which is a file, a folder or a glob, under the options
 * basePath, pathGlobFilter and recursiveFileLookup. Folders named column=value give the partition
 * columns, and `schema` and `n_partition_columns` are set to match. A `schema` that is given
 * decides the columns' types; a NULL one is inferred from the files and the folders' names. */
bool skep_relation_discover(SkepContext *context, SkepRelation *relation, GError **error);

/* Hive's %XX escapes for a column's name or value in a folder's name. */
char *skep_partition_escape(SkepArena *arena, const char *text);
char *skep_partition_unescape(SkepArena *arena, const char *text);

/* The constant vector that an unescaped value, which may be SKEP_NULL_PARTITION, stands for. */
bool skep_partition_value(SkepContext *context, const SkepField *column, const char *text,
                          SkepVector *value, GError **error);
