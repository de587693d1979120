/* bounds.c - the smallest and the largest of a vector's integers. */
#include "vector/bounds.h"

static SKEP_ALWAYS_INLINE int64_t read_integer(const void *data, SkepPhysical physical, size_t row)
{
    switch (physical) {
    case SKEP_PHYSICAL_INT8:
        return ((const int8_t *) data)[row];
    case SKEP_PHYSICAL_INT16:
        return ((const int16_t *) data)[row];
    case SKEP_PHYSICAL_INT32:
        return ((const int32_t *) data)[row];
    default:
        return ((const int64_t *) data)[row];
    }
}

static SKEP_ALWAYS_INLINE SkepBounds measure(const SkepVector *vector, SkepPhysical physical,
                                             size_t n_rows)
{
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    if (vector->valid == NULL) {
        for (size_t row = 0; row < n_rows; row++) {
            int64_t value = read_integer(vector->data, physical, row);
            low = MIN(low, value);
            high = MAX(high, value);
        }
        return (SkepBounds){ low, high };
    }
    for (size_t first = 0; first < n_rows; first += 64) {
        uint64_t valid = vector->valid[first / 64];
        for (uint64_t i = 0, count = MIN(64, n_rows - first); i < count; i++) {
            int64_t value = read_integer(vector->data, physical, first + i);
            int64_t keep = -(int64_t) (valid >> i & 1);
            low = MIN(low, (value & keep) | (INT64_MAX & ~keep));
            high = MAX(high, (value & keep) | (INT64_MIN & ~keep));
        }
    }
    return (SkepBounds){ low, high };
}

SKEP_SIMD SkepBounds skep_vector_bounds(const SkepVector *vector, size_t n_rows)
{
    if (vector->physical == SKEP_PHYSICAL_INT64)
        return measure(vector, SKEP_PHYSICAL_INT64, n_rows);
    if (vector->physical == SKEP_PHYSICAL_INT32)
        return measure(vector, SKEP_PHYSICAL_INT32, n_rows);
    return measure(vector, vector->physical, n_rows);
}
