/* detect.h - what read_files finds out about files by looking at them. */
#pragma once

#include "storage/formats/format.h"

/* Stands for whatever format the files turn out to have. It reads nothing itself. */
#define SKEP_UNDETECTED_FORMAT "read_files"
extern const SkepFormat skep_format_undetected;

typedef struct {
    const SkepFormat *format;
    SkepOptions options;    /* the user's, and those that were found */
    const SkepType *schema; /* NULL if the format is to infer it as usual */
} SkepDetection;

/* `detection` starts with the user's options. There is at least one file. */
bool skep_format_detect(SkepContext *context, SkepFile *const *files, size_t n_files,
                        SkepDetection *detection, GError **error);

/* The part of that for CSV. */
bool skep_detect_csv(SkepContext *context, SkepFile *const *files, size_t n_files,
                     SkepDetection *detection, GError **error);

/* `options` with one more, unless they have that key. */
SkepOptions skep_options_default(SkepArena *arena, SkepOptions options, const char *key,
                                 const char *value);
