/* json_lines.h - what Spark's and Hive's JSON formats share. */
#pragma once

#include "codecs/json.h"
#include "storage/formats/text/text_format.h"

/* Parts of a TextDialect whose parser is a SkepJsonReader and whose printer a SkepJsonWriter. */
bool skep_json_lines_parse(void *parser, SkepArena *arena, const SkepSlice *records,
                           size_t n_records, SkepRecordRows *rows, GError **error);
bool skep_json_lines_print(void *printer, GString *text, const SkepVector *rows, size_t row,
                           GError **error);
