/* interval_arithmetic.c - sums, multiples and fractions of intervals. */
#include <math.h>

#include "functions/datetime/kernels.h"
#include "types/decimal.h"

static bool store_count(SkepVector *out, size_t row, SkepInt128 count)
{
    skep_vector_set_integer(out, row, count);
    return skep_vector_integer(out, row) == count;
}

/* Sums. */

static bool add_calendar_intervals(SkepInterval a, SkepInterval b, int sign, SkepInterval *sum)
{
    return !(__builtin_add_overflow(a.months, sign * (int64_t) b.months, &sum->months) +
             __builtin_add_overflow(a.days, sign * (int64_t) b.days, &sum->days) +
             __builtin_add_overflow(a.microseconds, sign * (SkepInt128) b.microseconds,
                                    &sum->microseconds));
}

bool skep_add_intervals_kernel(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *left = call->n_args == 2 ? &call->args[0] : NULL;
    const SkepVector *right = &call->args[call->n_args - 1];
    int sign = skep_call_choice(call);
    for (size_t row = 0; row < call->n_rows; row++) {
        bool fits;
        if (out->type->id == SKEP_TYPE_INTERVAL) {
            SkepInterval first = left ? ((SkepInterval *) left->data)[row] : (SkepInterval){ 0 };
            fits = add_calendar_intervals(first, ((const SkepInterval *) right->data)[row], sign,
                                          (SkepInterval *) out->data + row) ||
                   call->mode == SKEP_MODE_LEGACY;
        } else {
            SkepInt128 first = left != NULL ? skep_vector_integer(left, row) : 0;
            fits = store_count(out, row, first + sign * skep_vector_int128(right, row));
        }
        if (!fits && !skep_temporal_overflow(call, out, row, error))
            return false;
    }
    return true;
}

/* Multiples and fractions. Halves round away from zero. */

static double scale_double(double value, double number, bool divide)
{
    return divide ? value / number : value * number;
}

static bool scale_count(int64_t count, const SkepVector *numbers, size_t row, bool divide,
                        SkepInt128 *result)
{
    if (skep_type_is_floating(numbers->type)) {
        double scaled =
            round(scale_double((double) count, skep_vector_double(numbers, row), divide));
        bool fits = fabs(scaled) <= 0x1p63;
        *result = fits ? (SkepInt128) scaled : 0;
        return fits;
    }
    return (divide ? skep_decimal_divide
                   : skep_decimal_multiply)(count, 0, skep_vector_int128(numbers, row),
                                            numbers->type->scale, skep_type_decimal(38, 0), result);
}

static double clamp_part(double value, double limit, bool *fits)
{
    *fits &= fabs(value) <= limit;
    return isnan(value) ? 0 : CLAMP(value, -limit - 1, limit);
}

/* A fraction of a month is dropped, and a fraction of a day becomes time. */
static bool scale_calendar_interval(SkepInterval interval, double number, bool divide,
                                    SkepInterval *result)
{
    bool fits = true;
    double days = scale_double(interval.days, number, divide);
    result->months =
        (int32_t) clamp_part(scale_double(interval.months, number, divide), INT32_MAX, &fits);
    result->days = (int32_t) clamp_part(days, INT32_MAX, &fits);
    double time = scale_double((double) interval.microseconds, number, divide) +
                  (days - result->days) * (double) SKEP_MICROS_PER_DAY;
    result->microseconds = (int64_t) clamp_part(floor(time + 0.5), 0x1p63 - 1024, &fits);
    return fits;
}

static bool is_zero(const SkepVector *numbers, size_t row)
{
    if (skep_type_is_floating(numbers->type))
        return skep_vector_double(numbers, row) == 0;
    return skep_vector_int128(numbers, row) == 0;
}

static bool scale_row(SkepCall *call, SkepVector *out, size_t row, bool divide, GError **error)
{
    const SkepVector *intervals = &call->args[0];
    const SkepVector *numbers = &call->args[1];
    bool wraps = out->type->id == SKEP_TYPE_INTERVAL && call->mode == SKEP_MODE_LEGACY;
    if (divide && is_zero(numbers, row)) {
        skep_call_set_null(call, out, row);
        return wraps || call->mode == SKEP_MODE_TRY ||
               skep_fail_at(error, SKEP_ERROR_INTERVAL_DIVIDED_BY_ZERO, call->expr->span,
                            "An interval is divided by zero. Use try_divide to get NULL instead.");
    }
    if (out->type->id == SKEP_TYPE_INTERVAL)
        return scale_calendar_interval(((const SkepInterval *) intervals->data)[row],
                                       skep_vector_double(numbers, row), divide,
                                       (SkepInterval *) out->data + row) ||
               wraps || skep_temporal_overflow(call, out, row, error);
    SkepInt128 count;
    return (scale_count(skep_vector_integer(intervals, row), numbers, row, divide, &count) &&
            store_count(out, row, count)) ||
           skep_temporal_overflow(call, out, row, error);
}

static bool scale_intervals(SkepCall *call, SkepVector *out, bool divide, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        if (!scale_row(call, out, row, divide, error))
            return false;
    }
    return true;
}

bool skep_multiply_interval_kernel(SkepCall *call, SkepVector *out, GError **error)
{
    return scale_intervals(call, out, false, error);
}

bool skep_divide_interval_kernel(SkepCall *call, SkepVector *out, GError **error)
{
    return scale_intervals(call, out, true, error);
}
