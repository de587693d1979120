/* text_writer.c - writes a text file. Each block is compressed as a stream of its own, which all
 * readers take as one. */
#include "storage/formats/text/text_format.h"

#define BLOCK_SIZE ((size_t) 880 << 10)

static const SkepCodecName codec_names[] = {
    { "none", SKEP_CODEC_NONE },   { "uncompressed", SKEP_CODEC_NONE }, { "gzip", SKEP_CODEC_GZIP },
    { "bzip2", SKEP_CODEC_BZIP2 }, { "zstd", SKEP_CODEC_ZSTD },         { NULL },
};

typedef struct {
    const TextDialect *dialect;
    const SkepContext *context;
    SkepOutputFile *file;
    SkepArena *arena, *batch_arena;
    const SkepType *schema;
    TextLayout layout;
    SkepCodec codec;
    void *printer;
    GIConv converter; /* NULL for UTF-8 */
    GString *text;
    SkepBytes compressed;
    uint64_t n_written;
} TextWriter;

static bool find_codec(SkepOptions options, SkepCodec *codec, GError **error)
{
    const char *name = skep_options_get(options, "compression");
    if (name == NULL)
        name = skep_options_get(options, "codec");
    *codec = SKEP_CODEC_NONE;
    return name == NULL || skep_codec_find(codec_names, name, codec, error);
}

const char *skep_text_file_extension(SkepOptions options)
{
    SkepCodec codec;
    find_codec(options, &codec, NULL);
    return skep_text_codec_extension(codec);
}

static void end_line(TextWriter *writer)
{
    if (writer->layout.separator != NULL)
        g_string_append(writer->text, writer->layout.separator);
    else
        g_string_append_c(writer->text, '\n');
}

/* Readers skip these lines, so rows must not stand in their place. */
static void add_skipped_lines(TextWriter *writer, uint64_t n_lines)
{
    for (uint64_t i = 0; i < n_lines; i++)
        end_line(writer);
}

static bool start_writer(TextWriter *writer, SkepOptions options, GError **error)
{
    const TextDialect *dialect = writer->dialect;
    if (!dialect->describe_layout(options, &writer->layout, error) ||
        !find_codec(options, &writer->codec, error))
        return false;
    writer->printer =
        dialect->open_printer(writer->arena, writer->context, writer->schema, options, error);
    if (writer->printer == NULL)
        return false;
    if (!skep_encoding_is_utf8(writer->layout.encoding)) {
        GIConv converter = g_iconv_open(writer->layout.encoding, "UTF-8");
        if (GPOINTER_TO_INT(converter) == -1)
            return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__CHARSET,
                             "The encoding '%s' is not known.", writer->layout.encoding);
        writer->converter = converter;
    }
    add_skipped_lines(writer, writer->layout.n_leading);
    if (writer->layout.has_header) {
        dialect->print_header(writer->printer, writer->text);
        end_line(writer);
    }
    return true;
}

SkepFileWriter *skep_text_open_writer(const SkepFormat *format, const SkepContext *context,
                                      SkepOutputFile *file, const SkepType *schema,
                                      SkepOptions options, GError **error)
{
    const TextDialect *dialect = format->dialect;
    SkepArena *arena = skep_arena_new(context->memory);
    TextWriter *writer = skep_new(arena, TextWriter);
    *writer = (TextWriter){
        .dialect = dialect,
        .context = context,
        .file = file,
        .arena = arena,
        .batch_arena = skep_arena_new(context->memory),
        .schema = schema,
        .text = g_string_new(NULL),
        .compressed = { context->memory },
    };
    if (start_writer(writer, options, error))
        return (SkepFileWriter *) writer;
    skep_text_free_writer((SkepFileWriter *) writer);
    return NULL;
}

bool skep_text_check_writable(const SkepFormat *format, const SkepContext *context,
                              const SkepType *schema, SkepOptions options, GError **error)
{
    SkepFileWriter *writer = skep_text_open_writer(format, context, NULL, schema, options, error);
    skep_text_free_writer(writer);
    return writer != NULL;
}

/* g_convert_with_iconv() would reset the converter, and UTF-16 repeat its byte-order mark. */
static bool convert_text(TextWriter *writer, SkepSlice *text, GError **error)
{
    size_t room = 4 * text->length + 16, left = room;
    char *start = skep_arena_try_alloc(writer->batch_arena, room, error), *next = start;
    if (start == NULL)
        return false;
    if (g_iconv(writer->converter, (char **) &text->bytes, &text->length, &next, &left) != 0)
        return skep_fail(error, SKEP_ERROR_MALFORMED_CHARACTER_CODING,
                         "A value has a character that the encoding %s lacks.",
                         writer->layout.encoding);
    *text = (SkepSlice){ start, room - left };
    return true;
}

static bool flush(TextWriter *writer, GError **error)
{
    SkepSlice bytes = { writer->text->str, writer->text->len };
    if (writer->converter != NULL && !convert_text(writer, &bytes, error))
        return false;
    if (writer->codec != SKEP_CODEC_NONE) {
        writer->compressed.size = 0;
        if (!skep_compress(writer->codec, bytes.bytes, bytes.length, &writer->compressed, error))
            return false;
        bytes = (SkepSlice){ (const char *) writer->compressed.data, writer->compressed.size };
    }
    writer->n_written += bytes.length;
    bool written = skep_output_file_write(writer->file, bytes.bytes, bytes.length, error);
    g_string_truncate(writer->text, 0);
    return written;
}

static bool stays_one_record(const TextLayout *layout, const char *record, size_t length)
{
    if (layout->quoted_breaks || layout->whole_file)
        return true;
    if (layout->separator != NULL)
        return memmem(record, length, layout->separator, strlen(layout->separator)) == NULL;
    return memchr(record, '\n', length) == NULL && memchr(record, '\r', length) == NULL;
}

static bool write_row_by_row(TextWriter *writer, const SkepBatch *batch, GError **error)
{
    GString *text = writer->text;
    SkepVector rows;
    skep_vector_init(&rows, writer->batch_arena, writer->schema, 0);
    for (size_t i = 0; i < writer->schema->n_fields; i++) {
        rows.children[i] =
            skep_vector_flatten(writer->batch_arena, &batch->columns[i], batch->n_rows);
    }
    for (size_t row = 0; row < batch->n_rows; row++) {
        size_t start = text->len;
        if (!writer->dialect->print(writer->printer, text, &rows, row, error))
            return false;
        if (!stays_one_record(&writer->layout, text->str + start, text->len - start))
            return skep_fail(error, SKEP_ERROR_TASK_WRITE_FAILED,
                             "A value holds a line break, which would split its row. %s",
                             writer->dialect->line_break_remedy);
        end_line(writer);
        if (text->len >= BLOCK_SIZE && !flush(writer, error))
            return false;
    }
    return true;
}

bool skep_text_write_batch(SkepFileWriter *base, const SkepBatch *batch, GError **error)
{
    TextWriter *writer = (TextWriter *) base;
    const TextDialect *dialect = writer->dialect;
    skep_arena_reset(writer->batch_arena);
    bool tries = dialect->print_plainly != NULL && writer->layout.separator == NULL &&
                 writer->context->fast_paths;
    if (!tries ||
        !dialect->print_plainly(writer->printer, writer->batch_arena, writer->text, batch))
        return write_row_by_row(writer, batch, error);
    return writer->text->len < BLOCK_SIZE || flush(writer, error);
}

uint64_t skep_text_written_size(const SkepFileWriter *base)
{
    const TextWriter *writer = (const TextWriter *) base;
    return writer->n_written + writer->text->len;
}

bool skep_text_finish_writer(SkepFileWriter *base, GError **error)
{
    TextWriter *writer = (TextWriter *) base;
    add_skipped_lines(writer, writer->layout.n_trailing);
    return flush(writer, error);
}

void skep_text_free_writer(SkepFileWriter *base)
{
    TextWriter *writer = (TextWriter *) base;
    if (writer == NULL)
        return;
    if (writer->converter != NULL)
        g_iconv_close(writer->converter);
    g_string_free(writer->text, TRUE);
    skep_bytes_free(&writer->compressed);
    skep_arena_free(writer->batch_arena);
    skep_arena_free(writer->arena);
}
