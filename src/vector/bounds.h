/* bounds.h - the smallest and the largest of a vector's integers. */
#pragma once

#include "vector/vector.h"

/* Inclusive; low > high if there is no value. */
typedef struct {
    int64_t low, high;
} SkepBounds;

/* Of the rows that are not NULL, in a flat vector of integers of up to 64 bits. */
SkepBounds skep_vector_bounds(const SkepVector *vector, size_t n_rows);
