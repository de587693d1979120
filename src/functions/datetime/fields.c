/* fields.c - parts of dates, times and intervals: year, hour, extract and their kin. */
#include "functions/datetime/kernels.h"
#include "types/cursor.h"

typedef enum {
    FIELD_YEAR,
    FIELD_QUARTER,
    FIELD_MONTH,
    FIELD_DAY,
    FIELD_YEAR_OF_WEEK,
    FIELD_WEEK,
    FIELD_DAY_OF_YEAR,
    FIELD_DAY_OF_WEEK,     /* 1 for Sunday */
    FIELD_ISO_DAY_OF_WEEK, /* 1 for Monday */
    FIELD_WEEKDAY,         /* 0 for Monday */
    FIELD_HOUR,
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_EXACT_SECOND, /* with its fraction */
} Field;

/* Fields of dates. */

/* Dates of the years 0 to 700,000 need only 32 bits, in which their loop is vectorised. */
#define NEAR_DAYS_START (-719468)
#define NEAR_DAYS_BITS 28

static SKEP_ALWAYS_INLINE int32_t civil_field(uint32_t days_since_march_of_zero, Field field)
{
    uint32_t quarter_days = 4 * days_since_march_of_zero + 3;
    uint32_t in_century = quarter_days % SKEP_DAYS_PER_ERA | 3;
    uint32_t day_of_year = in_century % 1461 / 4;
    uint32_t month_and_day = 2141 * day_of_year + 197913;
    uint32_t next_year = day_of_year >= 306;
    if (field == FIELD_YEAR)
        return (int32_t) (quarter_days / SKEP_DAYS_PER_ERA * 100 + in_century / 1461 + next_year);
    if (field == FIELD_DAY)
        return (int32_t) ((month_and_day & 0xffff) / 2141 + 1);
    uint32_t month = (month_and_day >> 16) - 12 * next_year;
    return (int32_t) (field == FIELD_MONTH ? month : (month + 2) / 3);
}

static SKEP_ALWAYS_INLINE bool civil_loop(const int32_t *restrict dates, size_t n_rows, Field field,
                                          int32_t *restrict results)
{
    uint32_t seen = 0;
    for (size_t row = 0; row < n_rows; row++) {
        uint32_t days = (uint32_t) (dates[row] - NEAR_DAYS_START);
        seen |= days;
        results[row] = civil_field(days, field);
    }
    return seen >> NEAR_DAYS_BITS == 0;
}

/* False if the results are not to be trusted. */
static SKEP_SIMD bool near_civil_fields(const int32_t *dates, size_t n_rows, Field field,
                                        int32_t *results)
{
    switch (field) {
    case FIELD_YEAR:
        return civil_loop(dates, n_rows, FIELD_YEAR, results);
    case FIELD_QUARTER:
        return civil_loop(dates, n_rows, FIELD_QUARTER, results);
    case FIELD_MONTH:
        return civil_loop(dates, n_rows, FIELD_MONTH, results);
    case FIELD_DAY:
        return civil_loop(dates, n_rows, FIELD_DAY, results);
    default:
        return false;
    }
}

static int32_t field_of_date(int32_t days, Field field)
{
    int32_t week_year;
    switch (field) {
    case FIELD_YEAR:
        return skep_date_from_days(days).year;
    case FIELD_QUARTER:
        return (skep_date_from_days(days).month + 2) / 3;
    case FIELD_MONTH:
        return skep_date_from_days(days).month;
    case FIELD_DAY:
        return skep_date_from_days(days).day;
    case FIELD_YEAR_OF_WEEK:
        skep_week_of_year(days, 0, 4, &week_year);
        return week_year;
    case FIELD_WEEK:
        return skep_week_of_year(days, 0, 4, &week_year);
    case FIELD_DAY_OF_YEAR:
        return skep_day_of_year(days);
    case FIELD_DAY_OF_WEEK:
        return skep_weekday(days + INT64_C(1)) + 1;
    default:
        return skep_weekday(days) + (field == FIELD_ISO_DAY_OF_WEEK);
    }
}

static bool date_field(SkepCall *call, SkepVector *out, GError **error)
{
    const int32_t *dates = call->args[call->n_args - 1].data;
    int32_t *results = out->data;
    Field field = skep_call_choice(call);
    if (!near_civil_fields(dates, call->n_rows, field, results)) {
        for (size_t row = 0; row < call->n_rows; row++)
            results[row] = field_of_date(dates[row], field);
    }
    out->magnitude_bits = field == FIELD_YEAR || field == FIELD_YEAR_OF_WEEK ? 23 : 9;
    return true;
}

static bool day_name(SkepCall *call, SkepVector *out, GError **error)
{
    const int32_t *dates = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++)
        ((SkepString *) out->data)[row] =
            skep_string(skep_weekday_names[skep_weekday(dates[row])], 3);
    out->ascii = true;
    return true;
}

static bool month_name(SkepCall *call, SkepVector *out, GError **error)
{
    const int32_t *dates = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        const char *name = skep_month_names[skep_date_from_days(dates[row]).month - 1];
        ((SkepString *) out->data)[row] = skep_string(name, 3);
    }
    out->ascii = true;
    return true;
}

/* Fields of times of day and of intervals, which keep their sign. */

static inline int64_t field_of_duration(int64_t microseconds, Field field)
{
    switch (field) {
    case FIELD_DAY:
        return microseconds / SKEP_MICROS_PER_DAY;
    case FIELD_HOUR:
        return microseconds / SKEP_MICROS_PER_HOUR % 24;
    case FIELD_MINUTE:
        return microseconds / SKEP_MICROS_PER_MINUTE % 60;
    case FIELD_SECOND:
        return microseconds / SKEP_MICROS_PER_SECOND % 60;
    default:
        return microseconds % SKEP_MICROS_PER_MINUTE;
    }
}

static bool time_field(SkepCall *call, SkepVector *out, GError **error)
{
    size_t index = call->n_args - 1;
    bool is_time = call->args[index].type->id == SKEP_TYPE_TIME;
    const int64_t *times = is_time ? call->args[index].data : skep_local_times(call, index);
    Field field = skep_call_choice(call);
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t time =
            is_time ? times[row] / 1000 : skep_floor_modulo(times[row], SKEP_MICROS_PER_DAY);
        if (field == FIELD_EXACT_SECOND)
            ((int64_t *) out->data)[row] = field_of_duration(time, field);
        else
            ((int32_t *) out->data)[row] = (int32_t) field_of_duration(time, field);
    }
    out->magnitude_bits = field == FIELD_EXACT_SECOND ? 26 : 6;
    return true;
}

static bool interval_field(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *in = &call->args[1];
    Field field = skep_call_choice(call);
    bool calendar = in->type->id == SKEP_TYPE_INTERVAL;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepInterval parts =
            calendar ? ((const SkepInterval *) in->data)[row] : (SkepInterval){ 0 };
        int64_t months = calendar ? parts.months : skep_vector_integer(in, row);
        int64_t value = field_of_duration(calendar ? parts.microseconds : months, field);
        if (field == FIELD_YEAR || field == FIELD_MONTH)
            value = field == FIELD_YEAR ? months / 12 : months % 12;
        else if (field == FIELD_DAY)
            value += parts.days;
        skep_vector_set_integer(out, row, value);
    }
    return true;
}

/* extract. */

typedef struct {
    int field;
    int unit; /* of intervals that have the field, or -1 */
    const char *const names[6];
} NamedField;

static const NamedField *find_field(const SkepString *name)
{
    static const NamedField fields[] = {
        { FIELD_YEAR, SKEP_UNIT_YEAR, { "year", "y", "years", "yr", "yrs" } },
        { FIELD_YEAR_OF_WEEK, -1, { "yearofweek" } },
        { FIELD_QUARTER, -1, { "quarter", "qtr" } },
        { FIELD_MONTH, SKEP_UNIT_MONTH, { "month", "mon", "mons", "months" } },
        { FIELD_WEEK, -1, { "week", "w", "weeks" } },
        { FIELD_DAY, SKEP_UNIT_DAY, { "day", "d", "days" } },
        { FIELD_DAY_OF_WEEK, -1, { "dayofweek", "dow" } },
        { FIELD_ISO_DAY_OF_WEEK, -1, { "dayofweek_iso", "dow_iso" } },
        { FIELD_DAY_OF_YEAR, -1, { "doy" } },
        { FIELD_HOUR, SKEP_UNIT_HOUR, { "hour", "h", "hours", "hr", "hrs" } },
        { FIELD_MINUTE, SKEP_UNIT_MINUTE, { "minute", "m", "min", "mins", "minutes" } },
        { FIELD_EXACT_SECOND, SKEP_UNIT_SECOND, { "second", "s", "sec", "seconds", "secs" } },
    };
    SkepCursor cursor = skep_cursor(skep_string_bytes(name), name->length);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        for (const char *const *word = fields[i].names; *word != NULL; word++) {
            if (skep_cursor_is_word(cursor, *word))
                return &fields[i];
        }
    }
    return NULL;
}

static bool has_field(const SkepType *type, const NamedField *field)
{
    if (skep_type_is_ansi_interval(type))
        return field->unit >= (int) type->first_unit && field->unit <= (int) type->last_unit;
    if (type->id == SKEP_TYPE_INTERVAL)
        return field->unit >= 0;
    return type->id != SKEP_TYPE_TIME || field->field >= FIELD_HOUR;
}

static const SkepExpr *expand_to_null(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_literal_null(context->arena, call->type);
}

static bool bind_source(SkepBinding *binding, Field field, GError **error)
{
    const SkepType *source = binding->args.items[1]->type;
    binding->result_type =
        field == FIELD_EXACT_SECOND ? skep_type_decimal(8, 6) : skep_type(SKEP_TYPE_INT);
    if (skep_type_is_ansi_interval(source) || source->id == SKEP_TYPE_INTERVAL) {
        if (field == FIELD_MONTH || field == FIELD_HOUR || field == FIELD_MINUTE)
            binding->result_type = skep_type(SKEP_TYPE_TINYINT);
        binding->implementation.kernel = interval_field;
        return true;
    }
    binding->implementation.kernel = field < FIELD_HOUR ? date_field : time_field;
    if (field >= FIELD_HOUR && (source->id == SKEP_TYPE_TIME || skep_type_is_timestamp(source)))
        return true;
    const SkepType *wanted = skep_type(field < FIELD_HOUR ? SKEP_TYPE_DATE : SKEP_TYPE_TIMESTAMP);
    if (!skep_can_cast_implicitly(source, wanted, binding->context->ansi))
        return skep_binding_fail_type(binding, 1, "a date, time, timestamp or interval", error);
    return skep_binding_cast(binding, 1, wanted, error);
}

static bool bind_extract(SkepBinding *binding, GError **error)
{
    const SkepVector *name = skep_binding_constant(binding, 0);
    if (name == NULL || (name->type->id != SKEP_TYPE_STRING && name->type->id != SKEP_TYPE_NULL))
        return skep_binding_fail(binding, error, SKEP_ERROR_NON_FOLDABLE_ARGUMENT,
                                 "the field must be a constant string.");
    if (skep_vector_is_null(name, 0)) {
        binding->result_type = skep_type(SKEP_TYPE_DOUBLE);
        binding->implementation.expand = expand_to_null;
        return true;
    }
    const SkepType *source = binding->args.items[1]->type;
    const SkepString *word = skep_vector_string(name, 0);
    const NamedField *field = find_field(word);
    if (field == NULL || !has_field(source, field))
        return skep_fail_at(error, SKEP_ERROR_INVALID_EXTRACT_FIELD, binding->span,
                            "Cannot extract `%.*s` from %s.", (int) MIN(word->length, 100),
                            skep_string_bytes(word), skep_type_sql(binding->arena, source));
    binding->implementation.prepared = &field->field;
    return bind_source(binding, field->field, error);
}

#define OF_DATE(field)                                                                             \
    SKEP_OVERLOADS({ .signature = "(date DATE) -> INT",                                            \
                     .kernel = date_field,                                                         \
                     .prepared = SKEP_CHOICE(field),                                               \
                     .flags = SKEP_RUNS_OVER_NULLS })
#define OF_TIME(field)                                                                             \
    SKEP_OVERLOADS({ .signature = "(time TIMESTAMP|TIMESTAMP_NTZ|TIME) -> INT",                    \
                     .kernel = time_field,                                                         \
                     .prepared = SKEP_CHOICE(field),                                               \
                     .flags = SKEP_RUNS_OVER_NULLS })

const SkepFunction skep_date_field_functions[] = {
    {
        .name = "year",
        .doc = "The year of a date.",
        .examples = SKEP_EXAMPLES({ "year(DATE '2024-02-09')", "2024" }),
        .overloads = OF_DATE(FIELD_YEAR),
    },
    {
        .name = "quarter",
        .doc = "The quarter of the year, from 1 to 4.",
        .examples = SKEP_EXAMPLES({ "quarter(DATE '2024-05-09')", "2" }),
        .overloads = OF_DATE(FIELD_QUARTER),
    },
    {
        .name = "month",
        .doc = "The month, from 1 to 12.",
        .examples = SKEP_EXAMPLES({ "month(DATE '2024-02-09')", "2" }),
        .overloads = OF_DATE(FIELD_MONTH),
    },
    {
        .name = "dayofmonth",
        .aliases = SKEP_ALIASES("day"),
        .doc = "The day of the month, from 1.",
        .examples = SKEP_EXAMPLES({ "dayofmonth(DATE '2024-02-09')", "9" }),
        .overloads = OF_DATE(FIELD_DAY),
    },
    {
        .name = "dayofyear",
        .doc = "The day of the year, from 1.",
        .examples = SKEP_EXAMPLES({ "dayofyear(DATE '2024-02-09')", "40" }),
        .overloads = OF_DATE(FIELD_DAY_OF_YEAR),
    },
    {
        .name = "dayofweek",
        .doc = "The day of the week, from 1 for Sunday to 7 for Saturday.",
        .examples = SKEP_EXAMPLES({ "dayofweek(DATE '2024-02-09')", "6" }),
        .overloads = OF_DATE(FIELD_DAY_OF_WEEK),
    },
    {
        .name = "weekday",
        .doc = "The day of the week, from 0 for Monday to 6 for Sunday.",
        .examples = SKEP_EXAMPLES({ "weekday(DATE '2024-02-09')", "4" }),
        .overloads = OF_DATE(FIELD_WEEKDAY),
    },
    {
        .name = "weekofyear",
        .doc = "The ISO 8601 week: weeks begin on Monday, and the first one holds January 4.",
        .examples = SKEP_EXAMPLES({ "weekofyear(DATE '2023-01-01')", "52" }),
        .overloads = OF_DATE(FIELD_WEEK),
    },
    {
        .name = "dayname",
        .doc = "The weekday's English name, in three letters.",
        .examples = SKEP_EXAMPLES({ "dayname(DATE '2024-02-09')", "Fri" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(date DATE) -> STRING", .kernel = day_name }),
    },
    {
        .name = "monthname",
        .doc = "The month's English name, in three letters.",
        .examples = SKEP_EXAMPLES({ "monthname(DATE '2024-02-09')", "Feb" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(date DATE) -> STRING", .kernel = month_name }),
    },
    {
        .name = "hour",
        .doc = "The hour of the day, from 0 to 23.",
        .examples = SKEP_EXAMPLES({ "hour(TIMESTAMP '2024-02-09 17:05:33')", "17" }),
        .overloads = OF_TIME(FIELD_HOUR),
    },
    {
        .name = "minute",
        .doc = "The minute of the hour.",
        .examples = SKEP_EXAMPLES({ "minute(TIMESTAMP '2024-02-09 17:05:33')", "5" }),
        .overloads = OF_TIME(FIELD_MINUTE),
    },
    {
        .name = "second",
        .doc = "The second of the minute, without its fraction.",
        .examples = SKEP_EXAMPLES({ "second(TIMESTAMP '2024-02-09 17:05:33.9')", "33" }),
        .overloads = OF_TIME(FIELD_SECOND),
    },
    {
        .name = "extract",
        .aliases = SKEP_ALIASES("date_part", "datepart"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "A field of a date, time, timestamp or interval: YEAR, YEAROFWEEK, QUARTER, MONTH, "
               "WEEK, DAY, DAYOFWEEK, DAYOFWEEK_ISO, DOY, HOUR, MINUTE, or SECOND with its "
               "fraction.",
        .examples = SKEP_EXAMPLES({ "extract(MONTH FROM DATE '2024-02-09')", "2" },
                                  { "date_part('second', TIME '17:05:33.5')", "33.500000" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(field ANY, source ANY) -> ANY", .bind = bind_extract }),
    },
    { 0 },
};
