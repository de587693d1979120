/* hive_text.h - the files of Hive's LazySimpleSerDe.
 *
 * Each level of nesting has a separator: columns the first, their elements or fields the second,
 * and so on. A map takes two levels, for its entries and for the key and value of each. */
#pragma once

#include "storage/formats/text/text_format.h"

#define HIVE_N_SEPARATORS 24

typedef struct {
    char separators[HIVE_N_SEPARATORS];
    bool has_escape, escapes_line_breaks;
    char escape;
    SkepSlice null_text;
    bool chose_null_text;
    bool last_takes_rest;
    bool lenient_booleans;
    SkepValueFormats formats;
} HiveSyntax;

/* Fails if the schema nests too deep for the separators. */
bool skep_hive_syntax_init(HiveSyntax *syntax, SkepArena *arena, const SkepContext *context,
                           const SkepType *schema, SkepOptions options, GError **error);

void *skep_hive_open_parser(SkepArena *arena, const SkepReadRequest *request,
                            const SkepType *wanted, GError **error);
bool skep_hive_parse(void *data, SkepArena *arena, const SkepSlice *records, size_t n_records,
                     SkepRecordRows *rows, GError **error);
bool skep_hive_print_plainly(void *printer, SkepArena *arena, GString *text,
                             const SkepBatch *batch);
bool skep_hive_print(void *printer, GString *text, const SkepVector *rows, size_t row,
                     GError **error);
