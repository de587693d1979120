/* dictionary_builder.h - finds whether a chunk's values are few enough for a dictionary. */
#pragma once

#include "storage/formats/bytes.h"

/* It can serve one chunk after another. */
typedef struct {
    SkepBytes entries; /* PLAIN */
    SkepBytes codes;   /* a uint32_t for each value */
    uint32_t n_entries;
    SkepBytes slots, views;
} DictionaryBuilder;

void skep_dictionary_builder_init(DictionaryBuilder *builder, SkepMemory *memory);
void skep_dictionary_builder_clear(DictionaryBuilder *builder);

/* Both take PLAIN values, of `size` bytes or else BYTE_ARRAYs if that is 0. False if a dictionary
 * would not pay. */
bool skep_dictionary_build(DictionaryBuilder *builder, const SkepBytes *values, size_t n_values,
                           size_t size);
/* For integers of 4 or 8 bytes that are known to lie from `low` to `high`. */
bool skep_dictionary_build_bounded(DictionaryBuilder *builder, const SkepBytes *values, size_t size,
                                   int64_t low, int64_t high);
