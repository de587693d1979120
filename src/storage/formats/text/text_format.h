/* text_format.h - what the formats that are lines of text share.
 *
 * A dialect turns records into vectors and rows into text. Around it, a file is cut into byte
 * ranges for threads, decompressed, decoded, and has its bad lines reported. */
#pragma once

#include "storage/formats/registry.h"
#include "storage/formats/text/records.h"

typedef struct {
    bool (*describe_layout)(SkepOptions options, TextLayout *layout, GError **error);
    bool checks_encoding;
    const char *leniency;          /* how to have malformed values read as NULL */
    const char *line_break_remedy; /* how to have a value with one written */

    /* `wanted` is a STRUCT of the request's columns. */
    void *(*open_parser)(SkepArena *arena, const SkepReadRequest *request, const SkepType *wanted,
                         GError **error);
    bool (*check_header)(void *parser, SkepArena *arena, SkepSlice header, GError **error);
    bool (*parse)(void *parser, SkepArena *arena, const SkepSlice *records, size_t n_records,
                  SkepRecordRows *rows, GError **error);

    /* Fails for a schema or an option that cannot be written. */
    void *(*open_printer)(SkepArena *arena, const SkepContext *context, const SkepType *schema,
                          SkepOptions options, GError **error);
    void (*print_header)(void *printer, GString *text);
    /* Optional. Appends every row, each with a line feed, if none of them needs any care; else it
     * appends nothing and returns false. */
    bool (*print_plainly)(void *printer, SkepArena *arena, GString *text, const SkepBatch *batch);
    /* `rows` is a flat STRUCT. */
    bool (*print)(void *printer, GString *text, const SkepVector *rows, size_t row, GError **error);
} TextDialect;

/* The option that read_files adds: the schema is a guess, so no value may be lost to it. */
#define SKEP_DETECTED_KEY "skep.detected"

/* Whether a malformed value is an error: with ANSI on or under read_files, unless the option `mode`
 * says otherwise. */
bool skep_text_mode(const SkepContext *context, SkepOptions options, SkepParseMode *mode,
                    GError **error);
/* Sets the layout's encoding and separator from Spark's options. */
bool skep_text_describe_lines(SkepOptions options, TextLayout *layout, GError **error);
/* Sets its encoding and skipped lines from Hive's properties. */
bool skep_text_describe_hive_lines(SkepOptions options, TextLayout *layout, GError **error);
/* Fails, naming the line, unless the records are UTF-8. If `repairs`, replaces bad bytes instead.
 */
bool skep_text_check_encoding(const TextRecords *source, SkepArena *arena, SkepSlice *records,
                              size_t n_records, bool repairs, GError **error);

TextRecords *skep_text_open_records(const SkepContext *context, SkepFile *file,
                                    const SkepFooter *base, size_t piece, const TextLayout *layout,
                                    GError **error);

/* The parts of a SkepFormat. Those that take a dialect are wrapped by each format. */

SkepFooter *skep_text_read_footer(const SkepFormat *format, SkepFile *file, SkepOptions options,
                                  GError **error);
void skep_text_free_footer(SkepFooter *footer);
bool skep_text_find_extents(const SkepReadRequest *request, size_t piece, GArray *extents);
SkepPieceReader *skep_text_open_piece(const SkepReadRequest *request, size_t piece, GError **error);
bool skep_text_advance(SkepPieceReader *piece, size_t *n_rows, GError **error);
bool skep_text_read_column(SkepPieceReader *piece, size_t column, const uint32_t *rows,
                           size_t n_rows, SkepArena *arena, SkepVector *out, GError **error);
void skep_text_close_piece(SkepPieceReader *piece);

const char *skep_text_file_extension(SkepOptions options);
bool skep_text_check_writable(const SkepFormat *format, const SkepContext *context,
                              const SkepType *schema, SkepOptions options, GError **error);
SkepFileWriter *skep_text_open_writer(const SkepFormat *format, const SkepContext *context,
                                      SkepOutputFile *file, const SkepType *schema,
                                      SkepOptions options, GError **error);
bool skep_text_write_batch(SkepFileWriter *base, const SkepBatch *batch, GError **error);
uint64_t skep_text_written_size(const SkepFileWriter *base);
bool skep_text_finish_writer(SkepFileWriter *base, GError **error);
void skep_text_free_writer(SkepFileWriter *base);

#define SKEP_TEXT_FORMAT_PARTS                                                                     \
    .read_footer = skep_text_read_footer, .check_writable = skep_text_check_writable,              \
    .open_writer = skep_text_open_writer, .codec_extension = skep_text_file_extension,             \
    .free_footer = skep_text_free_footer, .open_piece = skep_text_open_piece,                      \
    .find_extents = skep_text_find_extents, .advance = skep_text_advance,                          \
    .read_column = skep_text_read_column, .close_piece = skep_text_close_piece,                    \
    .write_batch = skep_text_write_batch, .written_size = skep_text_written_size,                  \
    .finish_writer = skep_text_finish_writer, .free_writer = skep_text_free_writer

/* Spark writes milliseconds unless told otherwise, which would lose digits. It reads these. */
#define SKEP_FILE_TIMESTAMP_PATTERN "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX"
#define SKEP_FILE_TIMESTAMP_NTZ_PATTERN "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"

typedef bool (*TextVisitor)(void *data, const SkepSlice *records, size_t n_records,
                            size_t *bad_record, GError **error);
/* Calls `visit` with all the records that are left. */
bool skep_text_visit_records(TextRecords *records, TextVisitor visit, void *data, GError **error);
/* Calls it with the files' records until it has seen `most_bytes` of them. Past that, it takes them
 * from places all over the files. A header is left out. */
bool skep_text_visit(const SkepContext *context, SkepFile *const *files, size_t n_files,
                     const TextLayout *layout, uint64_t most_bytes, TextVisitor visit, void *data,
                     GError **error);
/* The files' first record, in the context's arena; it is empty, and NULL, if there is none. */
bool skep_text_first_record(SkepContext *context, SkepFile *const *files, size_t n_files,
                            const TextLayout *layout, bool strict, SkepSlice *record,
                            GError **error);

/* For Hive's SerDes. */

#define SKEP_HIVE_LENIENCY                                                                         \
    "To read such values as NULL, set the table property mode to PERMISSIVE, or turn ANSI off."

bool skep_hive_has_type(const SkepType *type);
/* Always fails: such a table declares its columns. */
const SkepType *skep_hive_infer_schema(SkepContext *context, SkepFile *const *files, size_t n_files,
                                       SkepOptions options, GError **error);
