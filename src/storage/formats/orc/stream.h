/* stream.h - a range of an ORC file, decompressed as it is needed. */
#pragma once

#include "storage/formats/orc/orc.h"

typedef struct {
    const OrcFooter *footer;
    SkepFile *file;
    SkepMemory *memory;
    uint64_t offset, size; /* what is left in the file */
    uint8_t *buffer, *stored;
    SkepInput window; /* the bytes at hand; a buffer's padding follows them */
} OrcStream;

/* It lives in `arena`. The range is one that the file has. */
OrcStream *skep_orc_stream_new(SkepArena *arena, const OrcFooter *footer, SkepFile *file,
                               uint64_t offset, uint64_t size);

bool skep_orc_stream_refill(OrcStream *stream, size_t size, GError **error);

/* Brings `size` bytes into the window, or all that are left. It may move those that are there. */
static inline bool skep_orc_stream_want(OrcStream *stream, size_t size, GError **error)
{
    return skep_input_left(&stream->window) >= size || stream->size == 0 ||
           skep_orc_stream_refill(stream, size, error);
}

/* The next bytes, which last until the stream is used again. Too few are an error. */
bool skep_orc_stream_take(OrcStream *stream, size_t size, SkepInput *bytes, GError **error);
/* A whole range that holds a message, in `arena`. */
bool skep_orc_read_message(SkepArena *arena, const OrcFooter *footer, SkepFile *file,
                           uint64_t offset, uint64_t size, SkepInput *message, GError **error);
bool skep_orc_fail_stream(GError **error);

/* Appends `bytes` to `out` as compressed blocks. */
bool skep_orc_compress(SkepCodec codec, size_t block_size, const SkepBytes *bytes, SkepBytes *out,
                       GError **error);
