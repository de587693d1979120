/* kernels.h - what the date and time functions share. */
#pragma once

#include "functions/arguments.h"
#include "types/timestamp.h"

/* A result that does not fit. As in Spark it fails with ANSI off too; a try_ function gets NULL. */
bool skep_temporal_overflow(SkepCall *call, SkepVector *out, size_t row, GError **error);

/* The zone whose wall clock an argument goes by. */
static inline const SkepTimeZone *skep_argument_zone(const SkepCall *call, size_t index)
{
    return skep_zone_of_type(call->args[index].type, call->time_zone);
}

/* The wall-clock times of a TIMESTAMP or TIMESTAMP_NTZ argument. */
const int64_t *skep_local_times(const SkepCall *call, size_t index);

/* The zone that a row of a STRING argument names. */
const SkepTimeZone *skep_named_zone(const SkepCall *call, size_t index, size_t row, GError **error);

/* What TIMESTAMP means under spark.sql.timestampType. */
extern const SkepSetting skep_setting_timestamp_type;
const SkepType *skep_default_timestamp_type(const SkepContext *context);

/* Their choice is 1 to add and -1 to subtract. */
bool skep_add_days_kernel(SkepCall *call, SkepVector *out, GError **error);
bool skep_add_months_kernel(SkepCall *call, SkepVector *out, GError **error);

/* interval * number and interval / number, for all three kinds of interval. */
bool skep_multiply_interval_kernel(SkepCall *call, SkepVector *out, GError **error);
bool skep_divide_interval_kernel(SkepCall *call, SkepVector *out, GError **error);
/* interval + interval, by the choice's sign; with one argument, its negation. */
bool skep_add_intervals_kernel(SkepCall *call, SkepVector *out, GError **error);
