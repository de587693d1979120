/* interval.h - the units of intervals. */
#pragma once

#include "types/calendar.h"
#include "types/type.h"

/* In months for YEAR and MONTH, else in microseconds. */
static inline int64_t skep_unit_size(SkepIntervalUnit unit)
{
    static const int64_t sizes[] = {
        [SKEP_UNIT_YEAR] = 12,
        [SKEP_UNIT_MONTH] = 1,
        [SKEP_UNIT_DAY] = SKEP_MICROS_PER_DAY,
        [SKEP_UNIT_HOUR] = SKEP_MICROS_PER_HOUR,
        [SKEP_UNIT_MINUTE] = SKEP_MICROS_PER_MINUTE,
        [SKEP_UNIT_SECOND] = SKEP_MICROS_PER_SECOND,
    };
    return sizes[unit];
}

/* What every value of an interval type is a multiple of. */
static inline int64_t skep_interval_step(const SkepType *type)
{
    return type->last_unit == SKEP_UNIT_SECOND ? 1 : skep_unit_size(type->last_unit);
}
