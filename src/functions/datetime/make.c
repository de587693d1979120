/* make.c - dates, times, timestamps and intervals from their fields. */
#include "functions/datetime/kernels.h"

/* Seconds come as a DECIMAL of this scale, so their unscaled value counts microseconds. */
#define SECONDS_SCALE 6

static inline int32_t field(const SkepCall *call, size_t index, size_t row)
{
    return ((const int32_t *) call->args[index].data)[row];
}

static inline int64_t seconds_field(const SkepCall *call, size_t index, size_t row)
{
    return ((const int64_t *) call->args[index].data)[row];
}

/* Dates and times. */

static bool take_date(const SkepCall *call, size_t row, int64_t *days)
{
    SkepDate date = { field(call, 0, row), field(call, 1, row), field(call, 2, row) };
    if (!skep_date_is_valid(date))
        return false;
    *days = skep_date_to_days(date);
    return *days == (int32_t) *days;
}

/* From the hour at `index` on. A timestamp's second may be 60, the start of the next minute. */
static bool take_time(const SkepCall *call, size_t index, size_t row, int64_t *time)
{
    int32_t hour = field(call, index, row);
    int32_t minute = field(call, index + 1, row);
    int64_t microseconds = seconds_field(call, index + 2, row);
    *time = hour * SKEP_MICROS_PER_HOUR + minute * SKEP_MICROS_PER_MINUTE + microseconds;
    return hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && microseconds >= 0 &&
           microseconds < SKEP_MICROS_PER_MINUTE + (index > 0);
}

static bool reject_date(SkepCall *call, SkepVector *out, size_t row, GError **error)
{
    return skep_call_reject(call, out, row, error,
                            SKEP_ERROR_DATETIME_FIELD_OUT_OF_BOUNDS__WITH_SUGGESTION,
                            "There is no date with year %d, month %d and day %d.",
                            field(call, 0, row), field(call, 1, row), field(call, 2, row));
}

static bool reject_time(SkepCall *call, SkepVector *out, size_t index, size_t row, GError **error)
{
    int64_t microseconds = seconds_field(call, index + 2, row);
    bool leaps = index > 0 && microseconds > SKEP_MICROS_PER_MINUTE &&
                 microseconds < 61 * SKEP_MICROS_PER_SECOND;
    return skep_call_reject(call, out, row, error,
                            leaps ? SKEP_ERROR_INVALID_FRACTION_OF_SECOND
                                  : SKEP_ERROR_DATETIME_FIELD_OUT_OF_BOUNDS__WITH_SUGGESTION,
                            "There is no time with hour %d, minute %d and second %.9g.",
                            field(call, index, row), field(call, index + 1, row),
                            (double) microseconds / 1e6);
}

static bool make_date(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t days;
        if (take_date(call, row, &days))
            ((int32_t *) out->data)[row] = (int32_t) days;
        else if (!reject_date(call, out, row, error))
            return false;
    }
    return true;
}

static bool make_time(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t time;
        if (!take_time(call, 0, row, &time))
            return reject_time(call, out, 0, row, error);
        ((int64_t *) out->data)[row] = time * 1000;
    }
    return true;
}

/* The last argument names the zone, if it is a string. */
static bool store_timestamp(SkepCall *call, SkepVector *out, size_t row, int64_t days, int64_t time,
                            GError **error)
{
    const SkepTimeZone *zone = call->time_zone;
    if (call->args[call->n_args - 1].type->id == SKEP_TYPE_STRING)
        zone = skep_named_zone(call, call->n_args - 1, row, error);
    return zone != NULL &&
           (skep_time_zone_resolve(skep_zone_of_type(out->type, zone),
                                   (SkepInt128) days * SKEP_MICROS_PER_DAY + time,
                                   SKEP_EARLIER_OFFSET, (int64_t *) out->data + row) ||
            skep_temporal_overflow(call, out, row, error));
}

static bool timestamp_from_fields(SkepCall *call, SkepVector *out, GError **error)
{
    bool fine = true;
    for (size_t row = 0; fine && row < call->n_rows; row++) {
        int64_t days, time;
        if (!take_time(call, 3, row, &time))
            fine = reject_time(call, out, 3, row, error);
        else if (!take_date(call, row, &days))
            fine = reject_date(call, out, row, error);
        else
            fine = store_timestamp(call, out, row, days, time, error);
    }
    return fine;
}

static bool timestamp_from_date(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t time = call->n_args > 1 ? skep_vector_integer(&call->args[1], row) / 1000 : 0;
        if (!store_timestamp(call, out, row, field(call, 0, row), time, error))
            return false;
    }
    return true;
}

static bool cast_seconds(SkepBinding *binding, size_t index, int precision, GError **error)
{
    const SkepType *type = skep_type_decimal(precision, SECONDS_SCALE);
    if (binding->args.n == index)
        skep_exprs_add(binding->arena, &binding->args,
                       skep_literal_integer(binding->arena, type, 0));
    return skep_binding_cast(binding, index, type, error);
}

static bool bind_time(SkepBinding *binding, GError **error)
{
    binding->info.mode = SKEP_MODE_ANSI;
    return cast_seconds(binding, 2, 16, error);
}

static bool bind_timestamp(SkepBinding *binding, GError **error)
{
    binding->implementation.flags |= SKEP_FAILS | SKEP_FAILS_IF_ANSI;
    if (binding->result_type == NULL)
        binding->result_type = skep_default_timestamp_type(binding->context);
    return binding->args.n < 6 || cast_seconds(binding, 5, 16, error);
}

/* Intervals. */

static SkepInt128 time_from_fields(const SkepCall *call, size_t hours_index, size_t row)
{
    return (SkepInt128) field(call, hours_index, row) * SKEP_MICROS_PER_HOUR +
           (SkepInt128) field(call, hours_index + 1, row) * SKEP_MICROS_PER_MINUTE +
           seconds_field(call, hours_index + 2, row);
}

static bool make_interval(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepInterval *result = (SkepInterval *) out->data + row;
        if ((__builtin_add_overflow(field(call, 0, row) * INT64_C(12), field(call, 1, row),
                                    &result->months) ||
             __builtin_add_overflow(field(call, 2, row) * INT64_C(7), field(call, 3, row),
                                    &result->days) ||
             __builtin_add_overflow(time_from_fields(call, 4, row), 0, &result->microseconds)) &&
            !skep_call_reject(call, out, row, error, SKEP_ERROR_ARITHMETIC_OVERFLOW,
                              "The interval is too long."))
            return false;
    }
    return true;
}

static bool make_year_month(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        if (__builtin_add_overflow(field(call, 0, row) * INT64_C(12), field(call, 1, row),
                                   (int32_t *) out->data + row))
            return skep_temporal_overflow(call, out, row, error);
    }
    return true;
}

static bool make_day_time(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        if (__builtin_add_overflow((SkepInt128) field(call, 0, row) * SKEP_MICROS_PER_DAY,
                                   time_from_fields(call, 1, row), (int64_t *) out->data + row))
            return skep_temporal_overflow(call, out, row, error);
    }
    return true;
}

static bool bind_interval(SkepBinding *binding, GError **error)
{
    return cast_seconds(binding, binding->result_type->id == SKEP_TYPE_INTERVAL ? 6 : 3, 18, error);
}

#define FIELDS "year INT, month INT, day INT, hour INT, minute INT, second NUMERIC|STRING"
#define MAKE_TIMESTAMP(date_form, zone, TYPE)                                                      \
    SKEP_OVERLOADS(                                                                                \
        { "(" FIELDS zone ") -> " TYPE, timestamp_from_fields, .bind = bind_timestamp },           \
        { "(" date_form zone ") -> " TYPE, timestamp_from_date, .bind = bind_timestamp })
#define MAKE_DEFAULT MAKE_TIMESTAMP("date DATE!, time TIME!?", ", zone STRING?", "ANY")
#define MAKE_LTZ MAKE_TIMESTAMP("date DATE, time TIME", ", zone STRING?", "TIMESTAMP")
#define MAKE_NTZ MAKE_TIMESTAMP("date DATE, time TIME", "", "TIMESTAMP_NTZ")
#define MAKE_INTERVAL                                                                              \
    SKEP_OVERLOADS(                                                                                \
        { "(years INT = 0, months INT = 0, weeks INT = 0, days INT = 0, hours INT = 0, "           \
          "mins INT = 0, secs NUMERIC|STRING?) -> INTERVAL",                                       \
          make_interval, .bind = bind_interval, .flags = SKEP_FAILS_IF_ANSI })

const SkepFunction skep_make_time_functions[] = {
    {
        .name = "make_date",
        .flags = SKEP_FAILS_IF_ANSI,
        .doc = "The date with these fields. One that does not exist fails in ANSI mode, and "
               "otherwise gives NULL.",
        .examples = SKEP_EXAMPLES({ "make_date(2024, 2, 9)", "2024-02-09" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(year INT, month INT, day INT) -> DATE", .kernel = make_date }),
    },
    {
        .name = "make_time",
        .flags = SKEP_FAILS,
        .doc = "The time of day with these fields.",
        .examples = SKEP_EXAMPLES({ "make_time(17, 5, 33.5)", "17:05:33.5" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(hour INT, minute INT, second NUMERIC|STRING) -> TIME",
                             .kernel = make_time,
                             .bind = bind_time }),
    },
    {
        .name = "make_timestamp",
        .doc = "The timestamp with these fields, or this date and time, in the given zone or else "
               "the session's. Fields out of range fail in ANSI mode, and otherwise give NULL.",
        .examples = SKEP_EXAMPLES(
            { "make_timestamp(2024, 2, 9, 17, 5, 33.5, 'Europe/Paris')", "2024-02-09 16:05:33.5" }),
        .overloads = MAKE_DEFAULT,
    },
    {
        .name = "try_make_timestamp",
        .flags = SKEP_TRY_MODE,
        .doc = "Like make_timestamp, but fields out of range give NULL.",
        .examples =
            SKEP_EXAMPLES({ "try_make_timestamp(2024, 2, 9, 17, 5, 33)", "2024-02-09 17:05:33" }),
        .overloads = MAKE_DEFAULT,
    },
    {
        .name = "make_timestamp_ltz",
        .doc = "Like make_timestamp, but it always gives an instant.",
        .examples =
            SKEP_EXAMPLES({ "make_timestamp_ltz(2024, 2, 9, 17, 5, 33)", "2024-02-09 17:05:33" }),
        .overloads = MAKE_LTZ,
    },
    {
        .name = "try_make_timestamp_ltz",
        .flags = SKEP_TRY_MODE,
        .doc = "Like make_timestamp_ltz, but fields out of range give NULL.",
        .examples = SKEP_EXAMPLES(
            { "try_make_timestamp_ltz(2024, 2, 9, 17, 5, 0)", "2024-02-09 17:05:00" }),
        .overloads = MAKE_LTZ,
    },
    {
        .name = "make_timestamp_ntz",
        .doc = "Like make_timestamp, but it gives a wall-clock time.",
        .examples =
            SKEP_EXAMPLES({ "make_timestamp_ntz(2024, 2, 9, 17, 5, 33)", "2024-02-09 17:05:33" }),
        .overloads = MAKE_NTZ,
    },
    {
        .name = "try_make_timestamp_ntz",
        .flags = SKEP_TRY_MODE,
        .doc = "Like make_timestamp_ntz, but fields out of range give NULL.",
        .examples = SKEP_EXAMPLES(
            { "try_make_timestamp_ntz(2024, 2, 9, 17, 5, 0)", "2024-02-09 17:05:00" }),
        .overloads = MAKE_NTZ,
    },
    {
        .name = "make_interval",
        .doc = "A calendar interval, which keeps months, days and time apart.",
        .examples = SKEP_EXAMPLES({ "make_interval(1, 2, 0, 3)", "1 years 2 months 3 days" }),
        .overloads = MAKE_INTERVAL,
    },
    {
        .name = "try_make_interval",
        .flags = SKEP_TRY_MODE,
        .doc = "Like make_interval, but overflow gives NULL.",
        .examples = SKEP_EXAMPLES({ "try_make_interval(0, 0, 2)", "14 days" }),
        .overloads = MAKE_INTERVAL,
    },
    {
        .name = "make_ym_interval",
        .flags = SKEP_FAILS,
        .doc = "An INTERVAL YEAR TO MONTH.",
        .examples = SKEP_EXAMPLES({ "make_ym_interval(1, 14)", "2-2" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(years INT = 0, months INT = 0) -> YEAR_MONTH",
                                      .kernel = make_year_month }),
    },
    {
        .name = "make_dt_interval",
        .flags = SKEP_FAILS,
        .doc = "An INTERVAL DAY TO SECOND.",
        .examples = SKEP_EXAMPLES({ "make_dt_interval(1, 2, 3, 4.5)", "1 02:03:04.500000000" }),
        .overloads = SKEP_OVERLOADS(
            { .signature =
                  "(days INT = 0, hours INT = 0, mins INT = 0, secs NUMERIC|STRING?) -> DAY_TIME",
              .kernel = make_day_time,
              .bind = bind_interval }),
    },
    { 0 },
};
