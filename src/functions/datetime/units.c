/* units.c - functions that take a unit by name: truncating, adding and counting units. */
#include "functions/datetime/kernels.h"
#include "types/cursor.h"

typedef enum {
    UNIT_MICROSECOND,
    UNIT_MILLISECOND,
    UNIT_SECOND,
    UNIT_MINUTE,
    UNIT_HOUR,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_MONTH,
    UNIT_QUARTER,
    UNIT_YEAR,
    UNIT_UNKNOWN,
} Unit;

static const struct {
    const char *name;
    int64_t size; /* in microseconds, but from UNIT_MONTH on in months */
    const char *short_names[3];
} units[] = {
    { "microsecond", 1 },
    { "millisecond", 1000 },
    { "second", SKEP_MICROS_PER_SECOND },
    { "minute", SKEP_MICROS_PER_MINUTE },
    { "hour", SKEP_MICROS_PER_HOUR },
    { "day", SKEP_MICROS_PER_DAY, { "dd" } },
    { "week", 7 * SKEP_MICROS_PER_DAY },
    { "month", 1, { "mm", "mon" } },
    { "quarter", 3 },
    { "year", 12, { "yy", "yyyy" } },
};

static Unit find_unit(const SkepString *name, bool short_names_too)
{
    SkepCursor cursor = skep_cursor(skep_string_bytes(name), name->length);
    for (Unit unit = 0; unit < UNIT_UNKNOWN; unit++) {
        if (skep_cursor_is_word(cursor, units[unit].name))
            return unit;
        for (const char *const *word = units[unit].short_names; short_names_too && *word; word++) {
            if (skep_cursor_is_word(cursor, *word))
                return unit;
        }
    }
    return !short_names_too && skep_cursor_is_word(cursor, "dayofyear") ? UNIT_DAY : UNIT_UNKNOWN;
}

/* The unit of `row`, given that of the row before. */
static inline Unit next_unit(const SkepVector *names, size_t row, Unit last, bool short_names_too)
{
    const SkepString *name = (const SkepString *) names->data + row;
    if (row > 0 && (names->constant || skep_string_equal(name, name - 1)))
        return last;
    return find_unit(name, short_names_too);
}

static bool fail_unit(const SkepCall *call, size_t row, SkepCondition condition, Unit largest,
                      GError **error)
{
    const SkepString *name = skep_vector_string(&call->args[0], row);
    return skep_fail_at(error, condition, call->expr->span,
                        "'%.*s' is not one of the units from microsecond to %s.",
                        (int) MIN(name->length, 100), skep_string_bytes(name), units[largest].name);
}

/* Truncating. */

static int64_t truncate_days(int32_t days, Unit unit)
{
    if (unit == UNIT_WEEK)
        return (int64_t) days - skep_weekday(days);
    SkepDate date = skep_date_from_days(days);
    if (unit == UNIT_MONTH)
        return (int64_t) days - date.day + 1;
    int32_t month = unit == UNIT_YEAR ? 1 : (date.month - 1) / 3 * 3 + 1;
    return skep_date_to_days((SkepDate){ date.year, month, 1 });
}

/* Each case divides by a constant, which is many times faster. */
static inline SkepInt128 truncate_local(int64_t local, Unit unit)
{
    switch (unit) {
    case UNIT_MICROSECOND:
        return local;
    case UNIT_MILLISECOND:
        return (SkepInt128) local - skep_floor_modulo(local, 1000);
    case UNIT_SECOND:
        return (SkepInt128) local - skep_floor_modulo(local, SKEP_MICROS_PER_SECOND);
    case UNIT_MINUTE:
        return (SkepInt128) local - skep_floor_modulo(local, SKEP_MICROS_PER_MINUTE);
    case UNIT_HOUR:
        return (SkepInt128) local - skep_floor_modulo(local, SKEP_MICROS_PER_HOUR);
    case UNIT_DAY:
        return (SkepInt128) local - skep_floor_modulo(local, SKEP_MICROS_PER_DAY);
    default:
        return (SkepInt128) truncate_days(skep_day_of(local), unit) * SKEP_MICROS_PER_DAY;
    }
}

static bool truncate_dates(SkepCall *call, SkepVector *out, GError **error)
{
    const int32_t *dates = call->args[0].data;
    Unit unit = UNIT_UNKNOWN;
    for (size_t row = 0; row < call->n_rows; row++) {
        unit = next_unit(&call->args[1], row, unit, true);
        if (unit < UNIT_WEEK || unit == UNIT_UNKNOWN)
            skep_call_set_null(call, out, row);
        else
            ((int32_t *) out->data)[row] = (int32_t) truncate_days(dates[row], unit);
    }
    return true;
}

static bool truncate_timestamps(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *instants = call->args[1].data;
    int64_t *results = out->data;
    int32_t offset;
    bool fixed = skep_time_zone_is_fixed(call->time_zone, &offset);
    Unit unit = UNIT_UNKNOWN;
    for (size_t row = 0; row < call->n_rows; row++) {
        unit = next_unit(&call->args[0], row, unit, true);
        if (!fixed)
            offset = skep_time_zone_offset(call->time_zone, instants[row]);
        int64_t shift = offset * SKEP_MICROS_PER_SECOND;
        SkepInt128 local = truncate_local(instants[row] + shift, unit);
        bool fits = fixed ? !__builtin_sub_overflow(local, shift, &results[row])
                          : skep_time_zone_resolve(call->time_zone, local,
                                                   unit > UNIT_DAY ? SKEP_EARLIER_OFFSET : offset,
                                                   &results[row]);
        if (!fits || unit == UNIT_UNKNOWN)
            skep_call_set_null(call, out, row);
    }
    return true;
}

static bool truncate_times(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *times = call->args[1].data;
    Unit unit = UNIT_UNKNOWN;
    for (size_t row = 0; row < call->n_rows; row++) {
        unit = next_unit(&call->args[0], row, unit, false);
        if (unit > UNIT_HOUR)
            return fail_unit(call, row, SKEP_ERROR_INVALID_PARAMETER_VALUE__TIME_UNIT, UNIT_HOUR,
                             error);
        ((int64_t *) out->data)[row] = (int64_t) truncate_local(times[row] / 1000, unit) * 1000;
    }
    return true;
}

/* Adding and counting. */

static bool add_units(const SkepTimeZone *zone, int64_t instant, int64_t count, Unit unit,
                      int64_t *result)
{
    int64_t amount;
    if (__builtin_mul_overflow(count, units[unit].size, &amount))
        return false;
    if (unit >= UNIT_MONTH)
        return skep_timestamp_shift(zone, instant, amount, 0, 0, result);
    if (unit >= UNIT_DAY)
        return skep_timestamp_shift(zone, instant, 0, amount / SKEP_MICROS_PER_DAY, 0, result);
    return !__builtin_add_overflow(instant, amount, result);
}

static bool add_to_timestamps(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *counts = call->args[1].data;
    const int64_t *instants = call->args[2].data;
    const SkepTimeZone *zone = skep_argument_zone(call, 2);
    Unit unit = UNIT_UNKNOWN;
    for (size_t row = 0; row < call->n_rows; row++) {
        unit = next_unit(&call->args[0], row, unit, false);
        if (unit == UNIT_UNKNOWN)
            return fail_unit(call, row, SKEP_ERROR_INVALID_PARAMETER_VALUE__DATETIME_UNIT,
                             UNIT_YEAR, error);
        if (!add_units(zone, instants[row], counts[row], unit, (int64_t *) out->data + row))
            return skep_temporal_overflow(call, out, row, error);
    }
    return true;
}

/* A number that grows with the time, and by the same amount with each whole month. */
static SkepInt128 place_in_months(int64_t local)
{
    SkepDate date = skep_date_from_days(skep_day_of(local));
    int64_t days = (date.year * INT64_C(12) + date.month) * 32 + date.day;
    return (SkepInt128) days * SKEP_MICROS_PER_DAY + skep_floor_modulo(local, SKEP_MICROS_PER_DAY);
}

static int64_t count_units(int64_t start, int64_t end, Unit unit)
{
    SkepInt128 distance = (SkepInt128) end - start;
    int64_t size = units[unit].size;
    if (unit >= UNIT_MONTH) {
        distance = place_in_months(end) - place_in_months(start);
        size *= 32 * SKEP_MICROS_PER_DAY;
    }
    return distance == (int64_t) distance ? (int64_t) distance / size : (int64_t) (distance / size);
}

static bool count_between_timestamps(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *starts = skep_local_times(call, 1);
    const int64_t *ends = skep_local_times(call, 2);
    Unit unit = UNIT_UNKNOWN;
    for (size_t row = 0; row < call->n_rows; row++) {
        unit = next_unit(&call->args[0], row, unit, false);
        if (unit == UNIT_UNKNOWN)
            return fail_unit(call, row, SKEP_ERROR_INVALID_PARAMETER_VALUE__DATETIME_UNIT,
                             UNIT_YEAR, error);
        ((int64_t *) out->data)[row] = count_units(starts[row], ends[row], unit);
    }
    return true;
}

static bool count_between_times(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *starts = call->args[1].data;
    const int64_t *ends = call->args[2].data;
    Unit unit = UNIT_UNKNOWN;
    for (size_t row = 0; row < call->n_rows; row++) {
        unit = next_unit(&call->args[0], row, unit, false);
        if (unit > UNIT_HOUR)
            return fail_unit(call, row, SKEP_ERROR_INVALID_PARAMETER_VALUE__TIME_UNIT, UNIT_HOUR,
                             error);
        ((int64_t *) out->data)[row] = count_units(starts[row] / 1000, ends[row] / 1000, unit);
    }
    return true;
}

const SkepFunction skep_time_unit_functions[] = {
    {
        .name = "trunc",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "The first day of the date's YEAR (YYYY, YY), QUARTER, MONTH (MM, MON) or WEEK, "
               "which begins on Monday. Any other unit gives NULL.",
        .examples = SKEP_EXAMPLES({ "trunc(DATE '2024-05-09', 'quarter')", "2024-04-01" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(date DATE, unit STRING) -> DATE", .kernel = truncate_dates }),
    },
    {
        .name = "date_trunc",
        .flags = SKEP_MAY_GIVE_NULL | SKEP_RUNS_OVER_NULLS,
        .doc = "The start of the timestamp's unit: one of trunc's, or DAY (DD), HOUR, MINUTE, "
               "SECOND, MILLISECOND or MICROSECOND. Any other unit gives NULL.",
        .examples = SKEP_EXAMPLES(
            { "date_trunc('hour', TIMESTAMP '2024-02-09 17:05:33')", "2024-02-09 17:00:00" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(unit STRING, time TIMESTAMP) -> TIMESTAMP",
                                      .kernel = truncate_timestamps }),
    },
    {
        .name = "time_trunc",
        .flags = SKEP_FAILS,
        .doc = "The start of the time's HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND.",
        .examples = SKEP_EXAMPLES({ "time_trunc('minute', TIME '17:05:33')", "17:05:00" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(unit STRING, time TIME) -> time", .kernel = truncate_times }),
    },
    {
        .name = "timestampadd",
        .flags = SKEP_FAILS,
        .doc = "Adds a number of units, from MICROSECOND to YEAR. The unit is a bare word.",
        .examples = SKEP_EXAMPLES(
            { "timestampadd(MONTH, 1, TIMESTAMP '2024-01-31 08:00:00')", "2024-02-29 08:00:00" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(unit STRING, count BIGINT, time TIMESTAMP|TIMESTAMP_NTZ) -> time",
              .kernel = add_to_timestamps }),
    },
    {
        .name = "timestampdiff",
        .flags = SKEP_FAILS,
        .doc = "How many whole units, from MICROSECOND to YEAR, the wall clock moves from start to "
               "end. The unit is a bare word.",
        .examples = SKEP_EXAMPLES(
            { "timestampdiff(HOUR, TIMESTAMP '2024-02-09 08:30:00', DATE '2024-02-10')", "15" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(unit STRING, start TIMESTAMP, end TIMESTAMP) -> BIGINT",
                             .kernel = count_between_timestamps }),
    },
    {
        .name = "time_diff",
        .flags = SKEP_FAILS,
        .doc = "How many whole units, from MICROSECOND to HOUR, lie between two times of day.",
        .examples =
            SKEP_EXAMPLES({ "time_diff('minute', TIME '08:30:00', TIME '10:00:00')", "90" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(unit STRING, start TIME, end TIME) -> BIGINT",
                                      .kernel = count_between_times }),
    },
    { 0 },
};
