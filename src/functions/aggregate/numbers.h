/* numbers.h - numbers, times and intervals as doubles, for aggregates that work on those. */
#pragma once

#include "types/decimal.h"
#include "vector/builder.h"

static inline double skep_number_at(const SkepVector *values, size_t row)
{
    if (skep_type_is_floating(values->type))
        return skep_vector_double(values, row);
    if (values->type->id == SKEP_TYPE_DECIMAL)
        return skep_decimal_to_double(skep_vector_int128(values, row), values->type->scale);
    return (double) skep_vector_integer(values, row);
}

/* In the builder's type. Integers lose their fraction. */
static inline void skep_number_append(SkepBuilder *builder, double number)
{
    const SkepType *type = builder->vector->type;
    SkepInt128 unscaled = 0;
    if (skep_type_is_floating(type))
        skep_builder_append_double(builder, number);
    else if (type->id != SKEP_TYPE_DECIMAL)
        skep_builder_append_integer(builder, CLAMP((SkepInt128) number, INT64_MIN, INT64_MAX));
    else if (skep_decimal_from_double(number, type, &unscaled))
        skep_builder_append_integer(builder, unscaled);
    else
        skep_builder_append_null(builder);
}
