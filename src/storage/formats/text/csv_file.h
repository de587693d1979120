/* csv_file.h - what the `csv` format shares with OpenCSVSerde and with read_files. */
#pragma once

#include "storage/formats/text/text_format.h"

bool skep_csv_file_layout(SkepOptions options, TextLayout *layout, GError **error);
/* For reading. */
SkepCsvOptions *skep_csv_file_options(SkepArena *arena, const SkepContext *context,
                                      SkepOptions options, GError **error);

/* STRING columns for a header's fields; or, if `names` is NULL, _c0, _c1 and so on. Empty and
 * repeated names get their position added. */
SkepField *skep_csv_file_columns(SkepArena *arena, const SkepSlice *names, size_t n_names);
bool skep_csv_file_check_width(size_t n_columns, GError **error);

/* A TextDialect's parser and printer. */
typedef struct {
    const SkepCsvOptions *options;
    const SkepType *schema;
    const SkepCsvReader *reader;
    bool checks_header;
} CsvFile;

/* Fails for a schema that CSV cannot hold. `wanted` is NULL for a printer. */
CsvFile *skep_csv_file_new(SkepArena *arena, const SkepCsvOptions *options, const SkepType *schema,
                           const SkepType *wanted, GError **error);
bool skep_csv_file_parse(void *parser, SkepArena *arena, const SkepSlice *records, size_t n_records,
                         SkepRecordRows *rows, GError **error);
bool skep_csv_file_print(void *printer, GString *text, const SkepVector *rows, size_t row,
                         GError **error);
