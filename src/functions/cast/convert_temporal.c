/* convert_temporal.c - casts among dates, times and intervals, and between them and numbers. */
#include <math.h>

#include "functions/cast/converters.h"
#include "types/decimal.h"
#include "types/interval.h"
#include "types/timestamp.h"

/* Dates and timestamps. */

static const SkepTimeZone *zone_of(const SkepConverting *run, const SkepType *type)
{
    return skep_zone_of_type(type, run->conversion->rules.time_zone);
}

static bool date_to_timestamp(SkepConverting *run)
{
    const int32_t *days = run->in->data;
    int64_t *results = run->out->data;
    const SkepTimeZone *zone = zone_of(run, run->conversion->to);
    for (size_t row = 0; row < run->n_rows; row++) {
        if (!skep_start_of_day(zone, days[row], &results[row]) &&
            !skep_vector_is_null(run->in, row) && !skep_refuse_overflow(run, row))
            return false;
    }
    return true;
}

static bool timestamp_to_date(SkepConverting *run)
{
    const int64_t *instants = run->in->data;
    int32_t *results = run->out->data;
    const SkepTimeZone *zone = zone_of(run, run->conversion->from);
    int32_t offset;
    if (skep_time_zone_is_fixed(zone, &offset)) {
        for (size_t row = 0; row < run->n_rows; row++)
            results[row] = skep_day_of(instants[row] + offset * SKEP_MICROS_PER_SECOND);
    } else {
        for (size_t row = 0; row < run->n_rows; row++)
            results[row] = skep_day_of(skep_time_zone_to_local(zone, instants[row]));
    }
    return true;
}

static bool timestamp_to_timestamp(SkepConverting *run)
{
    const int64_t *in = run->in->data;
    int64_t *results = run->out->data;
    const SkepTimeZone *zone = run->conversion->rules.time_zone;
    bool to_instant = run->conversion->to->id == SKEP_TYPE_TIMESTAMP;
    for (size_t row = 0; row < run->n_rows; row++)
        results[row] = to_instant ? skep_time_zone_to_instant(zone, in[row])
                                  : skep_time_zone_to_local(zone, in[row]);
    return true;
}

/* Times and intervals keep only what the new type's last unit or precision can show. */
static bool truncate_to_step(SkepConverting *run)
{
    const SkepType *to = run->conversion->to;
    int64_t step = to->id == SKEP_TYPE_TIME ? (int64_t) skep_powers_of_ten[9 - to->precision]
                                            : skep_interval_step(to);
    if (step == 1)
        return skep_convert_by_relabeling(run);
    for (size_t row = 0; row < run->n_rows; row++)
        skep_vector_set_integer(run->out, row, skep_vector_integer(run->in, row) / step * step);
    return true;
}

/* To numbers. */

static bool timestamp_row_to_number(SkepConverting *run, size_t row)
{
    const SkepType *to = run->conversion->to;
    int64_t instant = skep_vector_integer(run->in, row);
    SkepInt128 value = instant != 0;
    if (skep_type_is_floating(to)) {
        skep_vector_set_double(run->out, row, (double) instant / 1e6);
        return true;
    }
    if (to->id == SKEP_TYPE_DECIMAL && !skep_decimal_rescale(instant, 6, to, &value))
        return skep_reject_overflow(run, row);
    if (skep_type_is_integral(to)) {
        value = skep_floor_divide(instant, SKEP_MICROS_PER_SECOND);
        if (!skep_integral_holds(to, value))
            return skep_reject_overflow(run, row);
    }
    skep_vector_set_integer(run->out, row, value);
    return true;
}

static bool timestamp_to_number(SkepConverting *run)
{
    return skep_convert_rows(run, timestamp_row_to_number);
}

/* A TIME counts seconds, and an interval its last unit. */
static bool duration_row_to_number(SkepConverting *run, size_t row)
{
    const SkepType *from = run->conversion->from;
    const SkepType *to = run->conversion->to;
    SkepInt128 value = skep_vector_integer(run->in, row);
    int scale = 9;
    if (from->id != SKEP_TYPE_TIME) {
        scale = from->last_unit == SKEP_UNIT_SECOND ? 6 : 0;
        value /= skep_interval_step(from);
    }
    bool fits;
    if (to->id == SKEP_TYPE_DECIMAL) {
        fits = skep_decimal_rescale(value, scale, to, &value);
    } else {
        value /= skep_powers_of_ten[scale];
        fits = skep_integral_holds(to, value);
    }
    skep_vector_set_integer(run->out, row, value);
    if (fits)
        return true;
    return from->id == SKEP_TYPE_TIME ? skep_reject_overflow(run, row)
                                      : skep_refuse_overflow(run, row);
}

static bool duration_to_number(SkepConverting *run)
{
    return skep_convert_rows(run, duration_row_to_number);
}

/* From numbers. */

static bool floating_row_to_timestamp(SkepConverting *run, size_t row)
{
    double seconds = skep_vector_double(run->in, row);
    if (!isfinite(seconds))
        return skep_reject_malformed(run, row);
    if (run->conversion->rules.mode != SKEP_MODE_LEGACY && fabs(seconds * 1e6) > 0x1p63)
        return skep_reject_overflow(run, row);
    ((int64_t *) run->out->data)[row] = skep_saturate_double(seconds * 1e6);
    return true;
}

static bool exact_row_to_timestamp(SkepConverting *run, size_t row)
{
    const SkepType *from = run->conversion->from;
    SkepInt128 value = skep_vector_int128(run->in, row);
    if (from->id == SKEP_TYPE_DECIMAL && from->scale > 6)
        value /= skep_powers_of_ten[from->scale - 6];
    else if (from->id == SKEP_TYPE_DECIMAL)
        value *= skep_powers_of_ten[6 - from->scale];
    else if (from->id != SKEP_TYPE_BOOLEAN)
        value = CLAMP(value * SKEP_MICROS_PER_SECOND, INT64_MIN, INT64_MAX);
    ((int64_t *) run->out->data)[row] = (int64_t) value;
    return true;
}

static bool number_to_timestamp(SkepConverting *run)
{
    if (skep_type_is_floating(run->conversion->from))
        return skep_convert_rows(run, floating_row_to_timestamp);
    return skep_convert_rows(run, exact_row_to_timestamp);
}

static bool number_row_to_interval(SkepConverting *run, size_t row)
{
    const SkepType *to = run->conversion->to;
    SkepInt128 value;
    if (!skep_decimal_multiply(skep_vector_int128(run->in, row), run->conversion->from->scale,
                               skep_unit_size(to->last_unit), 0, skep_type_decimal(38, 0),
                               &value) ||
        !skep_integral_holds(to, value))
        return skep_refuse_overflow(run, row);
    skep_vector_set_integer(run->out, row, value - (int64_t) value % skep_interval_step(to));
    return true;
}

static bool number_to_interval(SkepConverting *run)
{
    return skep_convert_rows(run, number_row_to_interval);
}

/* Choosing. */

static void may_refuse(SkepConversion *conversion)
{
    conversion->may_fail = conversion->rules.mode != SKEP_MODE_TRY;
    conversion->may_give_null = !conversion->may_fail;
}

static void choose_from_timestamp(SkepConversion *conversion)
{
    const SkepType *to = conversion->to;
    if (to->id == SKEP_TYPE_DATE)
        conversion->convert = timestamp_to_date;
    else if (skep_type_is_timestamp(to))
        conversion->convert = timestamp_to_timestamp;
    else
        conversion->convert = timestamp_to_number;
    if (to->id == SKEP_TYPE_DECIMAL || (skep_type_is_integral(to) && to->id != SKEP_TYPE_BIGINT))
        skep_conversion_may_reject(conversion);
}

void skep_choose_temporal_conversion(SkepConversion *conversion)
{
    const SkepType *from = conversion->from;
    const SkepType *to = conversion->to;
    if (from->id == to->id) {
        conversion->convert = truncate_to_step;
    } else if (skep_type_is_timestamp(from)) {
        choose_from_timestamp(conversion);
    } else if (from->id == SKEP_TYPE_DATE) {
        conversion->convert = date_to_timestamp;
        may_refuse(conversion);
    } else if (from->id == SKEP_TYPE_TIME) {
        conversion->convert = duration_to_number;
        skep_conversion_may_reject(conversion);
    } else if (to->id == SKEP_TYPE_TIMESTAMP) {
        conversion->convert = number_to_timestamp;
        if (skep_type_is_floating(from))
            skep_conversion_may_reject(conversion);
    } else {
        conversion->convert = skep_type_is_numeric(from) ? number_to_interval : duration_to_number;
        may_refuse(conversion);
    }
}
