/* stream.h - a text file's bytes, decompressed as its name says and converted to UTF-8. */
#pragma once

#include "storage/formats/compression.h"
#include "storage/fs/fs.h"

typedef struct SkepTextStream SkepTextStream;

/* Whether the file's bytes are the text's, so that reading can start anywhere. */
bool skep_text_stream_is_plain(const SkepFile *file, const char *encoding);
bool skep_encoding_is_utf8(const char *encoding); /* NULL is */

/* `offset` is 0 unless the stream is plain. */
SkepTextStream *skep_text_stream_open(SkepMemory *memory, SkepFile *file, const char *encoding,
                                      uint64_t offset, GError **error);
/* *size is the room, at least 16 bytes, and becomes the number of bytes read: 0 at the end. */
bool skep_text_stream_read(SkepTextStream *stream, char *to, size_t *size, GError **error);
void skep_text_stream_close(SkepTextStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepTextStream, skep_text_stream_close)

/* ".gz" and so on; "" for no codec. */
const char *skep_text_codec_extension(SkepCodec codec);
/* The length of `path` without such an extension. */
size_t skep_text_path_stem(const char *path);
