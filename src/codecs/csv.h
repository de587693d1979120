/* csv.h - CSV text to vectors and back, and the schema of some CSV, by Spark's rules.
 *
 * Text that is read must lie in a buffer or an arena. */
#pragma once

#include "codecs/byte_finder.h"
#include "codecs/spellings.h"
#include "codecs/value_formats.h"

/* What decides where fields and records end. A character of 0 is not in use. */
typedef struct {
    char delimiter[16];
    size_t delimiter_length;
    char quote, escape, comment;
    bool trims_leading, trims_trailing;
} SkepCsvSyntax;

typedef struct {
    SkepCsvSyntax syntax;
    SkepValueFormats formats;
    SkepSpellings spellings;
    SkepParseMode mode;
    /* FAILFAST by default rather than by choice: it fails only where a value would be lost. */
    bool forgiving;
    bool keeps_zeros;      /* 007 is no number */
    bool may_lack_columns; /* the last ones, in all records alike */
    bool ragged;           /* a record may have too few or too many fields */
    bool keeps_empty;      /* no text stands for NULL in a STRING column */
    const char *corrupt_column;
    SkepSlice null_value, nan_value, positive_infinity, negative_infinity;
    const char *empty_value; /* or NULL */
    bool quotes_all, quotes_quotes, prefers_date;
} SkepCsvOptions;

SkepCsvSyntax skep_csv_syntax(void);
/* Keys ignore letter case; both of these skip one that they do not know. */
bool skep_csv_syntax_set(SkepCsvSyntax *syntax, const char *key, const char *value, GError **error);
bool skep_csv_options_set(SkepCsvOptions *options, const char *key, const char *value,
                          GError **error);
/* Spark's defaults for reading. The caller prepares `formats` once all is set. */
SkepCsvOptions *skep_csv_options_new(SkepArena *arena, const SkepContext *context);

/* Splitting. */

/* The quote that ends the quoted text which begins at `start`; NULL if there is none. */
const char *skep_csv_closing_quote(const SkepCsvSyntax *syntax, const char *start, const char *end);

/* Stores the first `capacity` fields and counts them all. An empty field without quotes has a NULL
 * text. Sets *unclosed if the record ends inside quotes. */
size_t skep_csv_split(const SkepCsvSyntax *syntax, SkepArena *arena, SkepSlice record,
                      SkepSlice *fields, size_t capacity, bool *unclosed);
/* All the fields; NULL if the budget cannot pay. */
SkepSlice *skep_csv_split_all(const SkepCsvSyntax *syntax, SkepArena *arena, SkepSlice record,
                              size_t *n_fields, GError **error);

/* Reading. A reader is immutable, so threads may share it. */

typedef struct SkepCsvReader SkepCsvReader;

/* `schema` has a record's fields, and `wanted` those of them, by name, that are to be read. */
const SkepCsvReader *skep_csv_reader_new(SkepArena *arena, const SkepType *schema,
                                         const SkepType *wanted, const SkepCsvOptions *options);

typedef struct {
    SkepVector vector; /* a STRUCT; strings may refer to the records */
    size_t n_rows;
    size_t bad_record; /* after a failure */
} SkepRecordRows;

bool skep_csv_read(const SkepCsvReader *reader, SkepArena *arena, const SkepSlice *records,
                   size_t n_records, SkepRecordRows *rows, GError **error);
/* Sets a slot of a flat vector from a field that is not NULL. */
bool skep_csv_read_value(const SkepCsvOptions *options, SkepVector *vector, size_t slot,
                         SkepSlice field);
bool skep_csv_is_null(const SkepCsvOptions *options, SkepSlice field);
/* Says that a field is not of its column's type. Always false. */
bool skep_fail_field(GError **error, const SkepField *column, size_t position, SkepSlice field);

/* Inference: the type that holds both `field` and all that `so_far` does, which starts as NULL's.
 */
const SkepType *skep_csv_infer(const SkepCsvOptions *options, const SkepType *so_far,
                               SkepSlice field);

/* Writing. */

void skep_csv_write_text(const SkepCsvOptions *options, GString *text, SkepSlice value, bool first);
/* One record, without a line break. */
void skep_csv_write(const SkepCsvOptions *options, GString *text, const SkepVector *columns,
                    size_t n_columns, size_t row);
