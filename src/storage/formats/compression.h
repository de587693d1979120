/* compression.h - whole blocks through the codec libraries. */
#pragma once

#include "storage/formats/bytes.h"

typedef enum {
    SKEP_CODEC_NONE,
    SKEP_CODEC_SNAPPY,
    SKEP_CODEC_GZIP,
    SKEP_CODEC_DEFLATE, /* without a header */
    SKEP_CODEC_ZSTD,
    SKEP_CODEC_BROTLI,
    SKEP_CODEC_LZ4,
    SKEP_CODEC_HADOOP_LZ4, /* blocks behind their sizes; only read */
    SKEP_CODEC_BZIP2,      /* only written: text files read it as a stream */
    SKEP_CODEC_LZO,        /* known by name only */
} SkepCodec;

/* *size is the room at `to`, and becomes the number of bytes made. */
bool skep_decompress(SkepCodec codec, SkepInput from, void *to, size_t *size, GError **error);
/* The same, for bytes that are likely to be runs of equal numbers. */
bool skep_decompress_runs(SkepCodec codec, SkepInput from, void *to, size_t *size, GError **error);
/* Appends to `to`. */
bool skep_compress(SkepCodec codec, const void *from, size_t size, SkepBytes *to, GError **error);

/* A format's name for a codec; lists of them end with a NULL name. */
typedef struct {
    const char *name;
    SkepCodec codec;
} SkepCodecName;

bool skep_codec_find(const SkepCodecName *names, const char *name, SkepCodec *codec,
                     GError **error);
