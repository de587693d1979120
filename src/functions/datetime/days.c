/* days.c - from one date to another, by days and months. */
#include <math.h>

#include "functions/datetime/kernels.h"

static bool bind_add_days(SkepBinding *binding, GError **error)
{
    const SkepExpr *days = binding->args.items[1];
    bool is_text = days->type->id == SKEP_TYPE_STRING;
    if (days->type->id == SKEP_TYPE_BIGINT ||
        (is_text && !binding->context->ansi && !skep_expr_is_foldable(days)))
        return skep_binding_fail_type(binding, 1, "INT, SMALLINT or TINYINT", error);
    binding->args.items[1] = skep_cast_new_in_mode(binding->context, SKEP_MODE_ANSI, days,
                                                   skep_type(SKEP_TYPE_INT), error);
    if (binding->context->ansi || !is_text || skep_binding_constant(binding, 1) != NULL)
        return true;
    return skep_binding_fail(binding, error, SKEP_ERROR_SECOND_FUNCTION_ARGUMENT_NOT_INTEGER,
                             "the number of days must be an integer.");
}

static SKEP_SIMD void subtract(const int32_t *restrict ends, const int32_t *restrict starts,
                               size_t n_rows, int32_t *restrict results)
{
    for (size_t row = 0; row < n_rows; row++)
        results[row] = ends[row] - starts[row];
}

static bool days_between(SkepCall *call, SkepVector *out, GError **error)
{
    subtract(call->args[0].data, call->args[1].data, call->n_rows, out->data);
    return true;
}

static bool last_day(SkepCall *call, SkepVector *out, GError **error)
{
    const int32_t *dates = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepDate date = skep_date_from_days(dates[row]);
        ((int32_t *) out->data)[row] =
            dates[row] + skep_days_in_month(date.year, date.month) - date.day;
    }
    return true;
}

/* By two letters, three, or all; -1 if it is none. */
static int find_weekday(const SkepString *name)
{
    for (int day = 0; day < 7; day++) {
        const char *whole = skep_weekday_names[day];
        if ((name->length == 2 || name->length == 3 || name->length == strlen(whole)) &&
            g_ascii_strncasecmp(skep_string_bytes(name), whole, name->length) == 0)
            return day;
    }
    return -1;
}

static bool next_day(SkepCall *call, SkepVector *out, GError **error)
{
    const int32_t *dates = call->args[0].data;
    const SkepString *names = call->args[1].data;
    int wanted = -1;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (row == 0 || !call->args[1].constant)
            wanted = find_weekday(&names[row]);
        ((int32_t *) out->data)[row] =
            dates[row] + 1 + (int32_t) skep_floor_modulo(wanted - skep_weekday(dates[row]) - 1, 7);
        if (wanted < 0 &&
            !skep_call_reject(call, out, row, error, SKEP_ERROR_ILLEGAL_DAY_OF_WEEK,
                              "'%.*s' is not a day of the week.", (int) MIN(names[row].length, 100),
                              skep_string_bytes(&names[row])))
            return false;
    }
    return true;
}

static bool ends_month(SkepDate date)
{
    return date.day >= 28 && date.day == skep_days_in_month(date.year, date.month);
}

static int64_t second_of_month(SkepDate date, int64_t local)
{
    return date.day * SKEP_SECONDS_PER_DAY +
           skep_floor_modulo(local, SKEP_MICROS_PER_DAY) / SKEP_MICROS_PER_SECOND;
}

static bool months_between(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *ends = skep_local_times(call, 0);
    const int64_t *starts = skep_local_times(call, 1);
    const int8_t *rounds = call->args[2].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepDate end = skep_date_from_days(skep_day_of(ends[row]));
        SkepDate start = skep_date_from_days(skep_day_of(starts[row]));
        double months = (end.year - start.year) * 12 + end.month - start.month;
        if (end.day != start.day && !(ends_month(end) && ends_month(start))) {
            int64_t seconds = second_of_month(end, ends[row]) - second_of_month(start, starts[row]);
            months += (double) seconds / (double) (31 * SKEP_SECONDS_PER_DAY);
        }
        ((double *) out->data)[row] = rounds[row] ? floor(months * 1e8 + 0.5) / 1e8 : months;
    }
    return true;
}

#define ADD_DAYS(sign)                                                                             \
    SKEP_OVERLOADS({ .signature = "(date DATE, days INTEGRAL|STRING!) -> DATE",                    \
                     .kernel = skep_add_days_kernel,                                               \
                     .bind = bind_add_days,                                                        \
                     .prepared = SKEP_CHOICE(sign),                                                \
                     .flags = SKEP_RUNS_OVER_NULLS })

const SkepFunction skep_day_functions[] = {
    {
        .name = "date_add",
        .aliases = SKEP_ALIASES("dateadd"),
        .doc = "The date this many days later. With a unit first, it is timestampadd.",
        .examples = SKEP_EXAMPLES({ "date_add(DATE '2024-02-28', 2)", "2024-03-01" }),
        .overloads = ADD_DAYS(1),
    },
    {
        .name = "date_sub",
        .doc = "The date this many days earlier.",
        .examples = SKEP_EXAMPLES({ "date_sub(DATE '2024-03-01', 2)", "2024-02-28" }),
        .overloads = ADD_DAYS(-1),
    },
    {
        .name = "datediff",
        .aliases = SKEP_ALIASES("date_diff"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The number of days from start to end. With a unit first, it is timestampdiff.",
        .examples = SKEP_EXAMPLES({ "datediff(DATE '2024-03-01', DATE '2024-02-01')", "29" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(end DATE, start DATE) -> INT", .kernel = days_between }),
    },
    {
        .name = "add_months",
        .flags = SKEP_FAILS,
        .doc = "The date this many months later, or that month's last day if it is too short.",
        .examples = SKEP_EXAMPLES({ "add_months(DATE '2024-01-31', 1)", "2024-02-29" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(date DATE, months INT) -> DATE",
                                      .kernel = skep_add_months_kernel,
                                      .prepared = SKEP_CHOICE(1) }),
    },
    {
        .name = "months_between",
        .doc = "The months from start to end: a whole number if both fall on the same day of the "
               "month or on its last, else with a fraction of 31 days, rounded to 8 digits unless "
               "round is false.",
        .examples =
            SKEP_EXAMPLES({ "months_between(DATE '2024-03-16', DATE '2024-01-01')", "2.48387097" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(end TIMESTAMP, start TIMESTAMP, round BOOLEAN = true) -> DOUBLE",
              .kernel = months_between }),
    },
    {
        .name = "last_day",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The last day of the date's month.",
        .examples = SKEP_EXAMPLES({ "last_day(DATE '2024-02-09')", "2024-02-29" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(date DATE) -> DATE", .kernel = last_day }),
    },
    {
        .name = "next_day",
        .flags = SKEP_FAILS_IF_ANSI,
        .doc = "The first later date that falls on the weekday, named in English by two letters, "
               "three or all.",
        .examples = SKEP_EXAMPLES({ "next_day(DATE '2024-02-09', 'Mon')", "2024-02-12" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(date DATE, weekday STRING) -> DATE", .kernel = next_day }),
    },
    { 0 },
};
