/* narrow.c - decimals of more than 18 digits, held in 64 bits while their values fit. */
#include "vector/narrow.h"

void skep_vector_widen(SkepArena *arena, SkepVector *vector, size_t n_rows)
{
    if (!skep_vector_is_narrow(vector))
        return;
    *vector = skep_vector_flatten(arena, vector, n_rows);
    const int64_t *words = vector->data;
    SkepInt128 *values = skep_new_unset(arena, SkepInt128, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        values[row] = words[row];
    vector->data = values;
    vector->physical = SKEP_PHYSICAL_INT128;
}

void skep_vector_try_narrow(SkepArena *arena, SkepVector *vector, size_t n_rows)
{
    if (!skep_vector_can_be_narrow(vector))
        return;
    const SkepInt128 *values = vector->data;
    int64_t *words = skep_new_unset(arena, int64_t, n_rows);
    uint64_t magnitudes = 0;
    bool fits = true;
    for (size_t row = 0; row < n_rows; row++) {
        words[row] = (int64_t) values[row];
        fits &= values[row] == words[row];
        magnitudes |= (uint64_t) (words[row] ^ (words[row] >> 63));
    }
    if (!fits)
        return;
    vector->data = words;
    vector->physical = SKEP_PHYSICAL_INT64;
    vector->magnitude_bits = MAX(1, skep_bit_width(magnitudes));
}
