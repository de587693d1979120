/* compression.c - whole blocks through the codec libraries. Each thread keeps the libraries'
 * working state, which costs more to make than a small page does to decompress. */
#include "storage/formats/compression.h"

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <bzlib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <sys/uio.h>
#include <zstd.h>

#define DEFLATE_LEVEL 3
#define ZSTD_LEVEL 1
#define BROTLI_QUALITY 1
#define BZIP2_BLOCKS 9

typedef struct {
    struct libdeflate_decompressor *inflater;
    struct libdeflate_compressor *deflater;
    ZSTD_DCtx *zstd_reader;
    ZSTD_CCtx *zstd_writer;
} Libraries;

static void free_libraries(void *data)
{
    Libraries *libraries = data;
    libdeflate_free_decompressor(libraries->inflater);
    libdeflate_free_compressor(libraries->deflater);
    ZSTD_freeDCtx(libraries->zstd_reader);
    ZSTD_freeCCtx(libraries->zstd_writer);
    g_free(libraries);
}

static Libraries *thread_libraries(void)
{
    static GPrivate key = G_PRIVATE_INIT(free_libraries);
    Libraries *libraries = g_private_get(&key);
    if (libraries == NULL) {
        libraries = g_new(Libraries, 1);
        *libraries = (Libraries){
            .inflater = libdeflate_alloc_decompressor(),
            .deflater = libdeflate_alloc_compressor(DEFLATE_LEVEL),
            .zstd_reader = ZSTD_createDCtx(),
            .zstd_writer = ZSTD_createCCtx(),
        };
        g_private_set(&key, libraries);
    }
    return libraries;
}

static bool read_gzip_members(SkepInput from, uint8_t *to, size_t *size)
{
    size_t total = 0;
    while (skep_input_left(&from) > 0) {
        size_t used, made;
        if (libdeflate_gzip_decompress_ex(thread_libraries()->inflater, from.next,
                                          skep_input_left(&from), to + total, *size - total, &used,
                                          &made) != LIBDEFLATE_SUCCESS)
            return false;
        from.next += used;
        total += made;
    }
    *size = total;
    return true;
}

static bool read_lz4(SkepInput from, uint8_t *to, size_t *size)
{
    int made = LZ4_decompress_safe((const char *) from.next, (char *) to,
                                   (int) MIN(skep_input_left(&from), INT32_MAX),
                                   (int) MIN(*size, INT32_MAX));
    *size = (size_t) MAX(made, 0);
    return made >= 0;
}

static bool read_hadoop_lz4(SkepInput from, uint8_t *to, size_t *size)
{
    size_t total = 0;
    while (skep_input_left(&from) > 0) {
        size_t block_end = total + __builtin_bswap32((uint32_t) skep_input_fixed(&from, 4));
        if (block_end > *size)
            return false;
        while (total < block_end) {
            size_t stored = __builtin_bswap32((uint32_t) skep_input_fixed(&from, 4));
            size_t made = block_end - total;
            if (!read_lz4(skep_input_take(&from, stored), to + total, &made) || from.failed)
                return false;
            total += made;
        }
    }
    if (!from.failed)
        *size = total;
    return !from.failed;
}

static bool decompress(SkepCodec codec, SkepInput from, void *to, size_t *size)
{
    size_t stored = skep_input_left(&from);
    switch (codec) {
    case SKEP_CODEC_NONE:
        if (stored > *size)
            return false;
        memcpy(to, from.next, *size = stored);
        return true;
    case SKEP_CODEC_SNAPPY:
        return snappy_uncompress((const char *) from.next, stored, to, size) == SNAPPY_OK;
    case SKEP_CODEC_GZIP:
        return read_gzip_members(from, to, size);
    case SKEP_CODEC_DEFLATE:
        return libdeflate_deflate_decompress(thread_libraries()->inflater, from.next, stored, to,
                                             *size, size) == LIBDEFLATE_SUCCESS;
    case SKEP_CODEC_ZSTD:
        *size = ZSTD_decompressDCtx(thread_libraries()->zstd_reader, to, *size, from.next, stored);
        return !ZSTD_isError(*size);
    case SKEP_CODEC_BROTLI:
        return BrotliDecoderDecompress(stored, from.next, size, to) ==
               BROTLI_DECODER_RESULT_SUCCESS;
    case SKEP_CODEC_LZ4:
        return read_lz4(from, to, size);
    case SKEP_CODEC_HADOOP_LZ4: /* early Arrow wrote bare blocks under the same name */
        return read_hadoop_lz4(from, to, size) || read_lz4(from, to, size);
    default:
        return false;
    }
}

static bool fail_data(GError **error)
{
    return skep_fail_damaged(error, "Its compressed data is damaged.");
}

bool skep_decompress(SkepCodec codec, SkepInput from, void *to, size_t *size, GError **error)
{
    if (codec == SKEP_CODEC_LZO)
        return skep_fail(error, SKEP_ERROR_CODEC_NOT_AVAILABLE,
                         "The LZO codec is not supported. Write the file with another.");
    return decompress(codec, from, to, size) || fail_data(error);
}

/* snappy::RawUncompressToIOVec(), which snappy-c.h leaves out. */
bool snappy_uncompress_to_iovec(
    const void *from, size_t stored, const struct iovec *to,
    size_t n_to) __asm__("_ZN6snappy20RawUncompressToIOVecEPKcmPK5iovecm");

/* snappy_uncompress() moves 64 bytes for each copy, and stalls if it has only just written them.
 * The other decoder is a third slower on text, but 1.3 to 3 times as fast on runs. */
bool skep_decompress_runs(SkepCodec codec, SkepInput from, void *to, size_t *size, GError **error)
{
    if (codec != SKEP_CODEC_SNAPPY)
        return skep_decompress(codec, from, to, size, error);
    struct iovec room = { to, *size };
    size_t stored = skep_input_left(&from);
    return (snappy_uncompressed_length((const char *) from.next, stored, size) == SNAPPY_OK &&
            *size <= room.iov_len && snappy_uncompress_to_iovec(from.next, stored, &room, 1)) ||
           fail_data(error);
}

/* *made is the room at `to`, and becomes the number of bytes made. */
static bool compress(SkepCodec codec, const void *from, size_t size, void *to, size_t *made)
{
    switch (codec) {
    case SKEP_CODEC_NONE:
        if (size > 0)
            memcpy(to, from, size);
        *made = size;
        return true;
    case SKEP_CODEC_SNAPPY:
        return snappy_compress(from, size, to, made) == SNAPPY_OK;
    case SKEP_CODEC_GZIP:
        *made = libdeflate_gzip_compress(thread_libraries()->deflater, from, size, to, *made);
        return *made > 0;
    case SKEP_CODEC_DEFLATE:
        *made = libdeflate_deflate_compress(thread_libraries()->deflater, from, size, to, *made);
        return *made > 0;
    case SKEP_CODEC_ZSTD:
        *made =
            ZSTD_compressCCtx(thread_libraries()->zstd_writer, to, *made, from, size, ZSTD_LEVEL);
        return !ZSTD_isError(*made);
    case SKEP_CODEC_BROTLI:
        return BrotliEncoderCompress(BROTLI_QUALITY, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC,
                                     size, from, made, to);
    case SKEP_CODEC_LZ4:
        *made = (size_t) LZ4_compress_default(from, to, (int) size, (int) MIN(*made, INT32_MAX));
        return *made > 0;
    case SKEP_CODEC_BZIP2: {
        unsigned length = (unsigned) *made;
        int status = BZ2_bzBuffToBuffCompress(to, &length, (char *) from, (unsigned) size,
                                              BZIP2_BLOCKS, 0, 0);
        *made = length;
        return status == BZ_OK;
    }
    default:
        return false;
    }
}

bool skep_compress(SkepCodec codec, const void *from, size_t size, SkepBytes *to, GError **error)
{
    size_t made = size + size / 6 + 1024; /* Snappy's worst case is the worst of all */
    if (made > INT32_MAX || !compress(codec, from, size, skep_bytes_reserve(to, made), &made))
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "A block of %zu bytes is too large to write.", size);
    to->size += made;
    return true;
}

bool skep_codec_find(const SkepCodecName *names, const char *name, SkepCodec *codec, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (; names->name != NULL; names++) {
        if (g_ascii_strcasecmp(names->name, name) == 0) {
            *codec = names->codec;
            return true;
        }
        g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", names->name);
    }
    return skep_fail(error, SKEP_ERROR_CODEC_NOT_AVAILABLE__WITH_AVAILABLE_CODECS_SUGGESTION,
                     "The codec %s is not available. Use one of: %s.", name, known->str);
}
