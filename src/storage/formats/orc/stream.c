/* stream.c - a range of an ORC file, decompressed as it is needed.
 *
 * A block's header holds its stored size, doubled, plus one if it is not compressed. */
#include "storage/formats/orc/stream.h"

#define HEADER_SIZE 3
#define PLAIN_READ_SIZE ((size_t) 128 << 10)
#define LARGEST_MESSAGE ((size_t) 256 << 20)

static void close_stream(void *data)
{
    OrcStream *stream = data;
    skep_buffer_free(stream->buffer);
    skep_buffer_free(stream->stored);
}

OrcStream *skep_orc_stream_new(SkepArena *arena, const OrcFooter *footer, SkepFile *file,
                               uint64_t offset, uint64_t size)
{
    OrcStream *stream = skep_new(arena, OrcStream);
    *stream = (OrcStream){ footer, file, arena->memory, offset, size };
    stream->window = skep_input(skep_arena_alloc(arena, 0), 0);
    return skep_arena_own(arena, stream, close_stream);
}

bool skep_orc_fail_stream(GError **error)
{
    return skep_fail_damaged(error, "A stream of its data is damaged or too short.");
}

static bool read_stored(OrcStream *stream, void *to, size_t size, GError **error)
{
    if (size > stream->size)
        return skep_orc_fail_stream(error);
    stream->offset += size;
    stream->size -= size;
    return skep_file_read(stream->file, stream->offset - size, to, size, error);
}

/* Adds to the *filled bytes of the buffer. */
static bool read_block(OrcStream *stream, size_t *filled, GError **error)
{
    SkepCodec codec = stream->footer->codec;
    uint32_t header = (uint32_t) MIN(stream->size, PLAIN_READ_SIZE) << 1 | 1;
    if (codec != SKEP_CODEC_NONE && !read_stored(stream, &header, HEADER_SIZE, error))
        return false;
    size_t stored_size = header >> 1;
    size_t size = header & 1 ? stored_size : stream->footer->block_size;
    if (!skep_buffer_reserve(stream->memory, &stream->buffer, *filled + size, error))
        return false;
    uint8_t *to = stream->buffer + *filled;
    if (header & 1) {
        *filled += size;
        return read_stored(stream, to, size, error);
    }
    if (!skep_buffer_reserve(stream->memory, &stream->stored, stored_size, error) ||
        !read_stored(stream, stream->stored, stored_size, error) ||
        !skep_decompress(codec, skep_input(stream->stored, stored_size), to, &size, error))
        return false;
    *filled += size;
    return true;
}

bool skep_orc_stream_refill(OrcStream *stream, size_t size, GError **error)
{
    size_t filled = skep_input_left(&stream->window);
    if (filled > 0)
        memmove(stream->buffer, stream->window.next, filled);
    while (filled < size && stream->size > 0) {
        if (!read_block(stream, &filled, error))
            return false;
    }
    stream->window.next = stream->buffer;
    stream->window.end = stream->buffer + filled;
    return true;
}

bool skep_orc_stream_take(OrcStream *stream, size_t size, SkepInput *bytes, GError **error)
{
    if (!skep_orc_stream_want(stream, size, error))
        return false;
    *bytes = skep_input_take(&stream->window, size);
    return !bytes->failed || skep_orc_fail_stream(error);
}

bool skep_orc_read_message(SkepArena *arena, const OrcFooter *footer, SkepFile *file,
                           uint64_t offset, uint64_t size, SkepInput *message, GError **error)
{
    g_autoptr(SkepArena) scratch = skep_arena_new(arena->memory);
    OrcStream *stream = skep_orc_stream_new(scratch, footer, file, offset, size);
    if (!skep_orc_stream_want(stream, LARGEST_MESSAGE, error))
        return false;
    if (stream->size > 0)
        return skep_fail_damaged(error, "Its metadata is larger than the limit of 256 MB.");
    size_t length = skep_input_left(&stream->window);
    *message = skep_input(skep_arena_copy(arena, stream->window.next, length), length);
    return true;
}

bool skep_orc_compress(SkepCodec codec, size_t block_size, const SkepBytes *bytes, SkepBytes *out,
                       GError **error)
{
    if (codec == SKEP_CODEC_NONE) {
        skep_bytes_append(out, bytes->data, bytes->size);
        return true;
    }
    for (size_t done = 0; done < bytes->size; done += block_size) {
        size_t size = MIN(block_size, bytes->size - done);
        skep_bytes_extend(out, HEADER_SIZE);
        size_t start = out->size;
        if (!skep_compress(codec, bytes->data + done, size, out, error))
            return false;
        bool pays = out->size - start < size;
        if (!pays) {
            out->size = start;
            skep_bytes_append(out, bytes->data + done, size);
        }
        uint32_t header = (uint32_t) (out->size - start) << 1 | !pays;
        memcpy(out->data + start - HEADER_SIZE, &header, HEADER_SIZE);
    }
    return true;
}
