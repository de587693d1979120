/* compare.h - order, equality and hashes of values of any type, as sorting and grouping see them.
 *
 * NULL equals NULL and comes first, NaN equals NaN and comes last, and -0.0 equals 0.0. Both sides
 * have the same type. Hashes are seeded for each process, and ignore the width of integers. */
#pragma once

#include "vector/vector.h"

int skep_values_compare(const SkepVector *a, size_t a_row, const SkepVector *b, size_t b_row);
bool skep_values_equal(const SkepVector *a, size_t a_row, const SkepVector *b, size_t b_row);
/* A byte for each row of two flat vectors. */
void skep_vectors_equal(const SkepVector *a, const SkepVector *b, size_t n_rows, uint8_t *equal);
uint64_t skep_value_hash(const SkepVector *vector, size_t row);

static inline int skep_doubles_compare(double a, double b)
{
    if (a == b || a < b || a > b)
        return (a > b) - (a < b);
    return __builtin_isnan(a) - __builtin_isnan(b);
}

extern uint64_t skep_hash_seed;

/* One to one, and all its bits are good. */
static inline uint64_t skep_hash_word(uint64_t word)
{
    word = (word ^ skep_hash_seed) * UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ (word >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    return word ^ (word >> 32);
}

uint64_t skep_hash_string(const SkepString *string);

/* Sets a hash for each row, or folds a further key column into hashes that are set. */
void skep_vector_hash(const SkepVector *vector, size_t n_rows, uint64_t *hashes);
void skep_vector_hash_further(const SkepVector *vector, size_t n_rows, uint64_t *hashes);
/* Both together, over several key columns. */
void skep_vectors_hash(const SkepVector *keys, size_t n_keys, size_t n_rows, uint64_t *hashes);
