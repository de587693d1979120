/* index.h - finds the build side's rows by key.
 *
 * Integer keys are packed into one word, by their measured ranges. If those words are dense, a
 * bitmap says which exist, and counting its bits gives each a slot. Otherwise the word's hash picks
 * the slot, or the hash of the keys if they do not pack. Either way the rows of a slot lie together
 * and in their input's order, and a directory says where (Birler et al., DaMoN 2024). */
#pragma once

#include "exec/store.h"

typedef struct {
    size_t column;  /* in the store */
    bool null_safe; /* NULL matches NULL */

    /* Measured if the keys pack. */
    int64_t low;
    uint64_t span; /* from the lowest to the highest value */
} SkepJoinKey;

typedef enum {
    SKEP_INDEX_NONE, /* no keys: every row is a candidate */
    SKEP_INDEX_DENSE,
    SKEP_INDEX_HASHED,
    SKEP_INDEX_BAND, /* no keys, but inequalities; see band.h */
} SkepIndexKind;

typedef struct SkepBand SkepBand;

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t hash;
    uint32_t row;
} SkepHashedRow;

typedef struct {
    const SkepStoredRows *stored;
    SkepJoinKey *keys;
    size_t n_keys;
    SkepIndexKind kind;
    bool packed;      /* equal words, or their hashes, mean equal keys */
    size_t n_indexed; /* the rows without a NULL in a key that cannot match one */
    size_t n_slots;

    /* DENSE */
    uint64_t *bitmap;
    uint32_t *ranks; /* the set bits before each word of the bitmap */
    uint32_t *rows;  /* NULL if a row's number is its slot */

    /* HASHED */
    unsigned shift; /* from a hash to its slot */
    SkepHashedRow *hashed_rows;

    /* BAND, with `rows` */
    const SkepBand *band;
    const int64_t *starts, *reaches;

    /* For each slot and then their end: where its rows begin, above 32 bits that filter hashes.
     * NULL if the index is dense and each slot has one row. */
    uint64_t *directory;
} SkepJoinIndex;

/* Adds the steps that index a complete store. Unless `lists_rows`, it need only tell whether a key
 * exists. */
SkepJoinIndex *skep_add_join_index(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                                   const SkepJoinKey *keys, size_t n_keys, bool lists_rows);

/* Each row's packed word if the index is dense, and otherwise its hash. `usable` gets 0 for the
 * rows that cannot match; their words are 0 in a dense index. */
void skep_join_index_words(const SkepJoinIndex *index, SkepArena *arena, const SkepVector *keys,
                           size_t n_rows, uint64_t *words, uint8_t *usable);

static inline uint32_t skep_join_index_rank(const SkepJoinIndex *index, uint64_t word)
{
    uint64_t below = index->bitmap[word / 64] & ((UINT64_C(1) << (word % 64)) - 1);
    return index->ranks[word / 64] + (uint32_t) __builtin_popcountll(below);
}

static inline uint32_t skep_join_tag(uint64_t hash)
{
    return 1U << (hash & 31) | 1U << (hash >> 5 & 31) | 1U << (hash >> 10 & 31);
}
