/* narrow.h - decimals of more than 18 digits, held in 64 bits while their values fit. */
#pragma once

#include "vector/vector.h"

static inline bool skep_vector_is_narrow(const SkepVector *vector)
{
    return vector->physical != vector->type->physical;
}

static inline bool skep_vector_can_be_narrow(const SkepVector *vector)
{
    return vector->type->id == SKEP_TYPE_DECIMAL && vector->physical == SKEP_PHYSICAL_INT128;
}

/* Gives a narrow vector its type's own width, flat; leaves any other as it is. */
void skep_vector_widen(SkepArena *arena, SkepVector *vector, size_t n_rows);
/* Makes a flat vector narrow if it can be, and all its values fit. */
void skep_vector_try_narrow(SkepArena *arena, SkepVector *vector, size_t n_rows);
