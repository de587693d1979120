/* epoch.c - dates and timestamps as counts since 1970, and from one time zone to another. */
#include <math.h>

#include "functions/cast/converters.h"
#include "functions/datetime/kernels.h"
#include "types/decimal.h"
#include "vector/selection.h"

static bool relabel(SkepCall *call, SkepVector *out, GError **error)
{
    out->data = call->args[0].data;
    return true;
}

static bool count_seconds(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *instants = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++)
        ((int64_t *) out->data)[row] = skep_floor_divide(instants[row], SKEP_MICROS_PER_SECOND);
    return true;
}

static bool count_milliseconds(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *instants = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++)
        ((int64_t *) out->data)[row] = skep_floor_divide(instants[row], 1000);
    return true;
}

/* The choice is the number of microseconds in the unit. */
static bool from_count(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *counts = skep_vector_words(call->arena, &call->args[0], call->n_rows);
    int64_t unit = skep_call_choice(call);
    for (size_t row = 0; row < call->n_rows; row++) {
        if (__builtin_mul_overflow(counts[row], unit, (int64_t *) out->data + row))
            return skep_temporal_overflow(call, out, row, error);
    }
    return true;
}

static bool from_decimal_seconds(SkepCall *call, SkepVector *out, GError **error)
{
    int scale = call->args[0].type->scale;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepInt128 seconds = skep_vector_int128(&call->args[0], row);
        SkepInt128 instant;
        if (scale > 6 && seconds % skep_powers_of_ten[scale - 6] != 0)
            return skep_fail_at(error, SKEP_ERROR_INVALID_FRACTION_OF_SECOND, call->expr->span,
                                "A timestamp cannot hold less than a microsecond.");
        if (!skep_decimal_rescale(seconds, scale, skep_type_decimal(38, 6), &instant) ||
            __builtin_add_overflow(instant, 0, (int64_t *) out->data + row))
            return skep_temporal_overflow(call, out, row, error);
    }
    return true;
}

static bool from_floating_seconds(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        double seconds = skep_vector_double(&call->args[0], row);
        ((int64_t *) out->data)[row] = skep_saturate_double(seconds * 1e6);
        if (!isfinite(seconds))
            skep_call_set_null(call, out, row);
    }
    return true;
}

/* Time zones. */

/* `zone` is that of the row before, which a constant argument still names. */
static bool find_zone(const SkepCall *call, size_t index, size_t row, const SkepTimeZone **zone,
                      GError **error)
{
    if (row == 0 || !call->args[index].constant)
        *zone = skep_named_zone(call, index, row, error);
    return *zone != NULL;
}

/* The choice is 1 to go from UTC, and -1 to go to it. */
static bool shift_from_utc(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *times = call->args[0].data;
    const SkepTimeZone *zone = NULL;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (!find_zone(call, 1, row, &zone, error))
            return false;
        ((int64_t *) out->data)[row] = skep_call_choice(call) > 0
                                           ? skep_time_zone_to_local(zone, times[row])
                                           : skep_time_zone_to_instant(zone, times[row]);
    }
    return true;
}

static bool convert_zone(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *times = call->args[2].data;
    const SkepTimeZone *source = NULL, *target = NULL;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (!find_zone(call, 0, row, &source, error) || !find_zone(call, 1, row, &target, error))
            return false;
        ((int64_t *) out->data)[row] =
            skep_time_zone_to_local(target, skep_time_zone_to_instant(source, times[row]));
    }
    return true;
}

static bool bind_from_session_zone(SkepBinding *binding, GError **error)
{
    const SkepExpr *source = skep_call_new(binding->context, error, "current_timezone", NULL);
    if (source != NULL)
        binding->args = skep_exprs_concat(
            binding->arena, skep_exprs_of(binding->arena, source, NULL), binding->args);
    return source != NULL;
}

const SkepFunction skep_epoch_functions[] = {
    {
        .name = "unix_date",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The number of days since 1970-01-01.",
        .examples = SKEP_EXAMPLES({ "unix_date(DATE '2024-02-09')", "19762" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(date DATE!) -> INT", .kernel = relabel }),
    },
    {
        .name = "date_from_unix_date",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The date that is this many days after 1970-01-01.",
        .examples = SKEP_EXAMPLES({ "date_from_unix_date(19762)", "2024-02-09" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(days INT) -> DATE", .kernel = relabel }),
    },
    {
        .name = "unix_seconds",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The number of whole seconds since 1970 UTC.",
        .examples = SKEP_EXAMPLES({ "unix_seconds(TIMESTAMP '1970-01-01 00:01:02.9Z')", "62" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(time TIMESTAMP!) -> BIGINT", .kernel = count_seconds }),
    },
    {
        .name = "unix_millis",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The number of whole milliseconds since 1970 UTC.",
        .examples = SKEP_EXAMPLES({ "unix_millis(TIMESTAMP '1970-01-01 00:01:02.9Z')", "62900" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(time TIMESTAMP!) -> BIGINT", .kernel = count_milliseconds }),
    },
    {
        .name = "unix_micros",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The number of microseconds since 1970 UTC.",
        .examples = SKEP_EXAMPLES({ "unix_micros(TIMESTAMP '1970-01-01 00:00:02.9Z')", "2900000" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(time TIMESTAMP!) -> BIGINT", .kernel = relabel }),
    },
    {
        .name = "timestamp_seconds",
        .doc = "The instant that is this many seconds after 1970 UTC. They may have a fraction.",
        .examples = SKEP_EXAMPLES({ "timestamp_seconds(62.5)", "1970-01-01 00:01:02.5" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(seconds INTEGRAL!) -> TIMESTAMP",
                                      .kernel = from_count,
                                      .prepared = SKEP_CHOICE(1000000),
                                      .flags = SKEP_FAILS },
                                    { .signature = "(seconds DECIMAL!) -> TIMESTAMP",
                                      .kernel = from_decimal_seconds,
                                      .flags = SKEP_FAILS },
                                    { .signature = "(seconds DOUBLE|FLOAT!) -> TIMESTAMP",
                                      .kernel = from_floating_seconds,
                                      .flags = SKEP_MAY_GIVE_NULL }),
    },
    {
        .name = "timestamp_millis",
        .flags = SKEP_FAILS,
        .doc = "The instant that is this many milliseconds after 1970 UTC.",
        .examples = SKEP_EXAMPLES({ "timestamp_millis(62500)", "1970-01-01 00:01:02.5" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(milliseconds INTEGRAL!) -> TIMESTAMP",
                                      .kernel = from_count,
                                      .prepared = SKEP_CHOICE(1000) }),
    },
    {
        .name = "timestamp_micros",
        .doc = "The instant that is this many microseconds after 1970 UTC.",
        .examples = SKEP_EXAMPLES({ "timestamp_micros(62500000)", "1970-01-01 00:01:02.5" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(microseconds INTEGRAL!) -> TIMESTAMP",
                                      .kernel = from_count,
                                      .prepared = SKEP_CHOICE(1) }),
    },
    {
        .name = "from_utc_timestamp",
        .flags = SKEP_FAILS,
        .doc = "Takes a timestamp as a time in UTC, and gives what the zone's clocks then showed.",
        .examples = SKEP_EXAMPLES(
            { "from_utc_timestamp('2024-02-09 17:05:00', 'Asia/Tokyo')", "2024-02-10 02:05:00" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(time TIMESTAMP, zone STRING) -> TIMESTAMP",
                                      .kernel = shift_from_utc,
                                      .prepared = SKEP_CHOICE(1) }),
    },
    {
        .name = "to_utc_timestamp",
        .flags = SKEP_FAILS,
        .doc = "Takes a timestamp as a time in the zone, and gives what it then was in UTC.",
        .examples = SKEP_EXAMPLES(
            { "to_utc_timestamp('2024-02-09 17:05:00', 'Asia/Tokyo')", "2024-02-09 08:05:00" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(time TIMESTAMP, zone STRING) -> TIMESTAMP",
                                      .kernel = shift_from_utc,
                                      .prepared = SKEP_CHOICE(-1) }),
    },
    {
        .name = "convert_timezone",
        .flags = SKEP_FAILS,
        .doc = "What the target zone's clocks showed when those of the source zone, or else the "
               "session's, showed this time.",
        .examples = SKEP_EXAMPLES(
            { "convert_timezone('Europe/Paris', 'Asia/Tokyo', TIMESTAMP_NTZ '2024-02-09 09:00:00')",
              "2024-02-09 17:00:00" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(source STRING, target STRING, time TIMESTAMP_NTZ) -> TIMESTAMP_NTZ",
              .kernel = convert_zone },
            { .signature = "(target STRING, time TIMESTAMP_NTZ) -> TIMESTAMP_NTZ",
              .kernel = convert_zone,
              .bind = bind_from_session_zone }),
    },
    { 0 },
};
