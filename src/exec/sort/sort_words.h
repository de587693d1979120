/* sort_words.h - turns sort keys into words that order as the keys do; for ordering.c alone. */
#pragma once

#include "exec/sort/ordering.h"

#define SKEP_SORT_STRING_BYTES 7

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t word;
    uint32_t row;
} SkepSortEntry;

typedef struct SkepSortField SkepSortField;

typedef enum {
    SKEP_LEVEL_PACKED,   /* one word holds all of `fields` */
    SKEP_LEVEL_STRING,   /* a word for every few bytes of `key` */
    SKEP_LEVEL_COMPARED, /* `key` has no words: it and the keys after it are compared */
} SkepSortLevelKind;

typedef struct {
    SkepSortLevelKind kind;
    const SkepSortKey *key;
    SkepSortField *fields;
    size_t n_fields;
    unsigned n_bits;
    size_t n_common_bytes; /* that all its strings begin with */
} SkepSortLevel;

typedef struct {
    SkepSortLevel *items;
    size_t n;
} SkepSortLevels;

/* Without `use_words`, every key is compared. */
SkepSortLevels skep_sort_levels_new(SkepArena *arena, const SkepSortKey *keys, size_t n_keys,
                                    size_t n_rows, bool use_words);
/* Sets the word of each entry from its row. `offset` counts the bytes of a string before it. */
void skep_sort_words_fill(const SkepSortLevel *level, size_t offset, SkepSortEntry *entries,
                          size_t n_entries);
/* Whether strings with this word go on past it. */
bool skep_sort_word_continues(const SkepSortLevel *level, uint64_t word);
/* Whether all the entries' strings, none of which is NULL, are equal. */
bool skep_sort_strings_tie(const SkepSortLevel *level, const SkepSortEntry *entries,
                           size_t n_entries);
/* Fetches the value of `row`, and what the value of `earlier`, fetched a while ago, refers to. */
void skep_sort_words_prefetch(const SkepSortLevel *level, uint32_t row, uint32_t earlier);
