/* stream.c - a text file's bytes, decompressed as its name says and converted to UTF-8. */
#include "storage/formats/text/stream.h"

#include <bzlib.h>
#include <errno.h>
#include <zlib.h>
#include <zstd.h>

#define INPUT_SIZE ((size_t) 128 << 10)
#define ZLIB_OR_GZIP_HEADER 32

static const SkepCodecName extensions[] = {
    { ".gz", SKEP_CODEC_GZIP },  { ".deflate", SKEP_CODEC_GZIP }, { ".bz2", SKEP_CODEC_BZIP2 },
    { ".zst", SKEP_CODEC_ZSTD }, { ".zstd", SKEP_CODEC_ZSTD },    { ".snappy", SKEP_CODEC_SNAPPY },
    { ".lz4", SKEP_CODEC_LZ4 },  { ".lzo", SKEP_CODEC_LZO },      { "", SKEP_CODEC_NONE },
};

typedef struct {
    char *buffer;
    char *next;
    size_t left;
} Window;

struct SkepTextStream {
    SkepFile *file;
    uint64_t offset;
    SkepCodec codec;
    Window compressed;
    bool in_member; /* a file may be several compressed streams, one after the other */
    z_stream gzip;
    bz_stream bzip2;
    ZSTD_DCtx *zstd;

    const char *encoding; /* NULL for UTF-8 */
    GIConv converter;
    Window encoded;
};

static const SkepCodecName *find_extension(const char *path)
{
    const SkepCodecName *extension = extensions;
    while (!g_str_has_suffix(path, extension->name))
        extension++;
    return extension;
}

const char *skep_text_codec_extension(SkepCodec codec)
{
    const SkepCodecName *extension = extensions;
    while (extension->codec != codec && *extension->name != '\0')
        extension++;
    return extension->name;
}

size_t skep_text_path_stem(const char *path)
{
    return strlen(path) - strlen(find_extension(path)->name);
}

bool skep_encoding_is_utf8(const char *encoding)
{
    return encoding == NULL || g_ascii_strcasecmp(encoding, "UTF-8") == 0 ||
           g_ascii_strcasecmp(encoding, "UTF8") == 0;
}

bool skep_text_stream_is_plain(const SkepFile *file, const char *encoding)
{
    return find_extension(skep_file_status(file)->path)->codec == SKEP_CODEC_NONE &&
           skep_encoding_is_utf8(encoding);
}

static bool start_codec(SkepTextStream *stream, SkepMemory *memory, GError **error)
{
    const SkepCodecName *extension = find_extension(skep_file_status(stream->file)->path);
    bool ready = true;
    if (extension->codec == SKEP_CODEC_NONE)
        return true;
    if (extension->codec == SKEP_CODEC_GZIP)
        ready = inflateInit2(&stream->gzip, MAX_WBITS + ZLIB_OR_GZIP_HEADER) == Z_OK;
    else if (extension->codec == SKEP_CODEC_ZSTD)
        ready = (stream->zstd = ZSTD_createDCtx()) != NULL;
    else if (extension->codec != SKEP_CODEC_BZIP2)
        ready = false;
    if (!ready)
        return skep_fail(error, SKEP_ERROR_CODEC_NOT_AVAILABLE,
                         "Text files compressed as %s are not supported. Use gzip, bzip2 or zstd.",
                         extension->name);
    stream->codec = extension->codec;
    stream->compressed.buffer = skep_buffer_new(memory, INPUT_SIZE, error);
    return stream->compressed.buffer != NULL;
}

static bool start_converter(SkepTextStream *stream, SkepMemory *memory, const char *encoding,
                            GError **error)
{
    if (skep_encoding_is_utf8(encoding))
        return true;
    stream->converter = g_iconv_open("UTF-8", encoding);
    if (GPOINTER_TO_INT(stream->converter) == -1)
        return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__CHARSET,
                         "The encoding '%s' is not known.", encoding);
    stream->encoding = encoding;
    stream->encoded.next = stream->encoded.buffer = skep_buffer_new(memory, INPUT_SIZE, error);
    return stream->encoded.buffer != NULL;
}

SkepTextStream *skep_text_stream_open(SkepMemory *memory, SkepFile *file, const char *encoding,
                                      uint64_t offset, GError **error)
{
    g_autoptr(SkepTextStream) stream = g_new0(SkepTextStream, 1);
    stream->file = file;
    stream->offset = offset;
    if (!start_codec(stream, memory, error) || !start_converter(stream, memory, encoding, error))
        return NULL;
    return g_steal_pointer(&stream);
}

void skep_text_stream_close(SkepTextStream *stream)
{
    if (stream == NULL)
        return;
    if (stream->codec == SKEP_CODEC_GZIP)
        inflateEnd(&stream->gzip);
    if (stream->codec == SKEP_CODEC_BZIP2)
        BZ2_bzDecompressEnd(&stream->bzip2);
    if (stream->encoding != NULL)
        g_iconv_close(stream->converter);
    ZSTD_freeDCtx(stream->zstd);
    skep_buffer_free(stream->compressed.buffer);
    skep_buffer_free(stream->encoded.buffer);
    g_free(stream);
}

static bool read_file(SkepTextStream *stream, char *to, size_t *size, GError **error)
{
    uint64_t file_size = skep_file_status(stream->file)->identity.size;
    *size = MIN(*size, file_size - MIN(stream->offset, file_size));
    stream->offset += *size;
    return skep_file_read(stream->file, stream->offset - *size, to, *size, error);
}

/* Each step uses some of `input`, fills some of *room, and is false for damaged data. */

static bool step_gzip(SkepTextStream *stream, Window *input, char *to, size_t *room)
{
    z_stream *gzip = &stream->gzip;
    if (!stream->in_member)
        inflateReset(gzip);
    gzip->next_in = (Bytef *) input->next;
    gzip->avail_in = (uInt) input->left;
    gzip->next_out = (Bytef *) to;
    gzip->avail_out = (uInt) *room;
    int status = inflate(gzip, Z_NO_FLUSH);
    *input = (Window){ input->buffer, (char *) gzip->next_in, gzip->avail_in };
    *room -= gzip->avail_out;
    stream->in_member = status != Z_STREAM_END;
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
}

static bool step_bzip2(SkepTextStream *stream, Window *input, char *to, size_t *room)
{
    bz_stream *bzip2 = &stream->bzip2;
    if (!stream->in_member) {
        BZ2_bzDecompressEnd(bzip2);
        if (BZ2_bzDecompressInit(bzip2, 0, 0) != BZ_OK)
            return false;
    }
    bzip2->next_in = input->next;
    bzip2->avail_in = (unsigned) input->left;
    bzip2->next_out = to;
    bzip2->avail_out = (unsigned) *room;
    int status = BZ2_bzDecompress(bzip2);
    *input = (Window){ input->buffer, bzip2->next_in, bzip2->avail_in };
    *room -= bzip2->avail_out;
    stream->in_member = status != BZ_STREAM_END;
    return status == BZ_OK || status == BZ_STREAM_END;
}

static bool step_zstd(SkepTextStream *stream, Window *input, char *to, size_t *room)
{
    ZSTD_inBuffer in = { input->next, input->left, 0 };
    ZSTD_outBuffer out = { to, *room, 0 };
    size_t status = ZSTD_decompressStream(stream->zstd, &out, &in);
    *input = (Window){ input->buffer, input->next + in.pos, input->left - in.pos };
    *room = out.pos;
    stream->in_member = status != 0;
    return !ZSTD_isError(status);
}

static bool read_decompressed(SkepTextStream *stream, char *to, size_t *size, GError **error)
{
    if (stream->codec == SKEP_CODEC_NONE)
        return read_file(stream, to, size, error);
    Window *input = &stream->compressed;
    size_t room = MIN(*size, INT32_MAX);
    for (*size = 0; *size == 0;) {
        if (input->left == 0) {
            *input = (Window){ input->buffer, input->buffer, INPUT_SIZE };
            if (!read_file(stream, input->buffer, &input->left, error))
                return false;
        }
        bool ended = input->left == 0;
        if (ended && !stream->in_member)
            return true;
        *size = room;
        bool sound = stream->codec == SKEP_CODEC_GZIP    ? step_gzip(stream, input, to, size)
                     : stream->codec == SKEP_CODEC_BZIP2 ? step_bzip2(stream, input, to, size)
                                                         : step_zstd(stream, input, to, size);
        if (!sound || (ended && *size == 0 && stream->in_member))
            return skep_fail_damaged(error, "Its compressed data is damaged or cut off.");
    }
    return true;
}

static bool read_converted(SkepTextStream *stream, char *to, size_t *size, GError **error)
{
    Window *input = &stream->encoded;
    size_t room = *size, left = room;
    for (bool ended = false; left == room;) {
        size_t status = g_iconv(stream->converter, &input->next, &input->left, &to, &left);
        if (status == (size_t) -1 && (errno == EILSEQ || (errno == EINVAL && ended)))
            return skep_fail(error, SKEP_ERROR_MALFORMED_CHARACTER_CODING,
                             "It is not valid %s. Check the option encoding.", stream->encoding);
        if (left < room || ended)
            break;
        input->next = memmove(input->buffer, input->next, input->left);
        size_t added = INPUT_SIZE - input->left;
        if (!read_decompressed(stream, input->buffer + input->left, &added, error))
            return false;
        input->left += added;
        ended = added == 0;
    }
    *size = room - left;
    return true;
}

bool skep_text_stream_read(SkepTextStream *stream, char *to, size_t *size, GError **error)
{
    return stream->encoding != NULL ? read_converted(stream, to, size, error)
                                    : read_decompressed(stream, to, size, error);
}
