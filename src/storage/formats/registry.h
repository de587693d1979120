/* registry.h - the formats that are built, and what their entry points share. */
#pragma once

#include "storage/formats/format.h"

extern const SkepFormat skep_format_parquet;

/* Starts *error's message with the file's path. Always false. */
bool skep_fail_in_file(GError **error, const SkepFile *file);

/* The deepest that a written column may nest. */
#define SKEP_MAX_COLUMN_DEPTH 100

/* Fails, naming the column, unless `is_supported` takes every type in the schema. */
bool skep_format_check_types(const char *format, const SkepType *schema,
                             bool (*is_supported)(const SkepType *type), GError **error);
