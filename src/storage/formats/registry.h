/* registry.h - the formats that are built, and what their entry points share. */
#pragma once

#include "storage/formats/format.h"

extern const SkepFormat skep_format_parquet, skep_format_orc;
extern const SkepFormat skep_format_csv, skep_format_json, skep_format_text;
extern const SkepFormat skep_format_hive_text, skep_format_open_csv, skep_format_hive_json;

/* The name of the binary format that a file's first bytes show; else NULL. */
const char *skep_format_by_magic(const char *start, size_t size);

/* Both leave the value alone if the option is absent. */
bool skep_options_flag(SkepOptions options, const char *key, bool *flag, GError **error);
bool skep_options_count(SkepOptions options, const char *key, uint64_t *count, GError **error);

/* Starts *error's message with the file's path. Always false. */
bool skep_fail_in_file(GError **error, const SkepFile *file);

/* The deepest that a written column may nest. */
#define SKEP_MAX_COLUMN_DEPTH 100

/* Fails, naming the column, unless `is_supported` takes every type in the schema. */
bool skep_format_check_types(const char *format, const SkepType *schema,
                             bool (*is_supported)(const SkepType *type), GError **error);
