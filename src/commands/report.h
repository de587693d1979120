/* report.h - what SHOW and DESCRIBE share: layouts, patterns, and values as they are shown. */
#pragma once

#include "commands/targets.h"

bool skep_uses_hive_layouts(const SkepContext *context);

/* Appends a row to a result whose columns are all STRINGs, with a text or NULL for each. */
void skep_rows_add(SkepRows *rows, ...);
/* A row for each line, as Hive gives long texts. */
void skep_rows_add_lines(SkepRows *rows, const char *text);

/* The names that match SHOW's kind of pattern: `*` for any text, `|` between alternatives, any
 * letter case, and else a regular expression. A NULL pattern matches all. */
SkepNameList skep_filter_names(SkepArena *arena, SkepNameList names, const char *pattern);

/* Sorted, and with secrets hidden as Spark hides them. */
SkepOptions skep_properties_to_show(SkepArena *arena, SkepOptions properties);
/* [a=1, b=2] */
const char *skep_format_properties(SkepArena *arena, SkepOptions properties);
/* [`a`, `b`] */
const char *skep_format_names(SkepArena *arena, SkepName names);
const char *skep_format_location(SkepArena *arena, const char *path);
const char *skep_format_time(const SkepContext *context, int64_t microseconds);
/* a.b.c, with backticks where they are needed. */
const char *skep_format_name(SkepArena *arena, SkepName name);

/* What DESCRIBE EXTENDED and SHOW TABLE EXTENDED say, as labels and values. */
SkepOptions skep_table_details(const SkepContext *context, const SkepTable *table);
SkepOptions skep_storage_details(SkepArena *arena, const SkepTable *table, const char *location);
SkepOptions skep_partition_details(const SkepContext *context, const SkepTable *table,
                                   const SkepPartition *partition);

/* The rows of DESCRIBE in Hive's layout. `partition` may be NULL. */
SkepRows *skep_describe_column_as_hive(SkepArena *arena, const SkepCommand *command,
                                       const SkepTable *table, const SkepField *column);
SkepRows *skep_describe_as_hive(const SkepContext *context, const SkepCommand *command,
                                const SkepTable *table, const SkepPartition *partition);
/* The lines of SHOW TABLE EXTENDED in Hive's layout. `partition` may be NULL. */
void skep_append_hive_status(GString *text, SkepCommandCall *call, const SkepTable *table,
                             const SkepPartition *partition);
/* The document of DESCRIBE ... AS JSON. */
const char *skep_describe_as_json(const SkepContext *context, const SkepTable *table,
                                  const SkepPartition *partition);

/* The key under which a table's statistics hold a fact about a column. */
const char *skep_column_statistic_key(SkepArena *arena, const char *column, const char *fact);
