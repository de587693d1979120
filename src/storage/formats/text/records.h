/* records.h - cuts a text file, or a range of one, into records. */
#pragma once

#include "codecs/csv.h"
#include "storage/formats/text/stream.h"

/* How a file's records lie in it. */
typedef struct {
    const char *encoding;  /* NULL for UTF-8 */
    const char *separator; /* NULL for any of LF, CRLF and CR */
    bool whole_file;       /* is one record */
    bool quoted_breaks;    /* a separator inside the quotes of `syntax` ends no record */
    SkepCsvSyntax syntax;  /* a record that starts with its `comment` is skipped */
    bool skips_blank;
    bool skips_bare_delimiters;     /* as a spreadsheet saves an empty row */
    uint64_t n_leading, n_trailing; /* lines to skip, blank or not */
    bool has_header;                /* the first record after those */
} TextLayout;

typedef struct TextRecords TextRecords;

/* The records that start from byte `start` up to `end`. Unless `exact`, `start` may lie inside a
 * record. `context` may be NULL. */
TextRecords *skep_records_open(const SkepContext *context, SkepFile *file, const TextLayout *layout,
                               uint64_t start, uint64_t end, bool exact, GError **error);
/* All the file's records, the header too. */
TextRecords *skep_records_open_all(const SkepContext *context, SkepFile *file,
                                   const TextLayout *layout, GError **error);
void skep_records_close(TextRecords *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextRecords, skep_records_close)

/* *n_records is the room, and becomes their number: 0 at the end. They lie in order in one buffer,
 * and last until the next call. */
bool skep_records_next(TextRecords *records, SkepSlice *slices, size_t *n_records, GError **error);
/* Where the next record starts. */
uint64_t skep_records_position(const TextRecords *records);

/* The line, from 1, of a record that the last call gave; 0 if it cannot be found. */
uint64_t skep_records_line(const TextRecords *records, SkepSlice record);
/* Starts *error's message with that. Always false. */
bool skep_records_fail_at(const TextRecords *records, SkepSlice record, GError **error);
