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

/* A column's recent luck. Once a dictionary has not paid, its next few chunks go without a try,
 * since a failed one costs a good part of the chunk's time. Starts as zero. */
typedef struct {
    uint8_t n_chunks_to_skip;
} DictionaryLuck;

static inline bool skep_dictionary_is_worth_trying(DictionaryLuck luck)
{
    return luck.n_chunks_to_skip == 0;
}

/* After each chunk, whether it was tried or not. */
static inline void skep_dictionary_note_outcome(DictionaryLuck *luck, bool paid)
{
    const uint8_t rest = 7;
    if (!paid)
        luck->n_chunks_to_skip = luck->n_chunks_to_skip == 0 ? rest : luck->n_chunks_to_skip - 1;
}
