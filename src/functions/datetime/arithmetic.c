/* arithmetic.c - the operators + - * / on dates, times, timestamps and intervals.
 *
 * Binding puts the point in time, or the interval of a product, first. Spark rewrites these
 * operators into other calls, which show in column names; the binding's name follows that. */
#include "functions/datetime/arithmetic.h"

#include "functions/datetime/kernels.h"
#include "vector/selection.h"
#include "vector/value_text.h"

/* Kernels. */

static SKEP_SIMD void add_days(const int32_t *restrict dates, const int32_t *restrict days,
                               int sign, size_t n_rows, int32_t *restrict results)
{
    for (size_t row = 0; row < n_rows; row++)
        results[row] = dates[row] + sign * days[row];
}

bool skep_add_days_kernel(SkepCall *call, SkepVector *out, GError **error)
{
    add_days(call->args[0].data, call->args[1].data, skep_call_choice(call), call->n_rows,
             out->data);
    return true;
}

static bool add_whole_days(SkepCall *call, SkepVector *out, GError **error)
{
    const int32_t *dates = call->args[0].data;
    const int64_t *intervals = call->args[1].data;
    int32_t *results = out->data;
    int sign = skep_call_choice(call);
    for (size_t row = 0; row < call->n_rows; row++)
        results[row] = dates[row] + sign * (int32_t) (intervals[row] / SKEP_MICROS_PER_DAY);
    return true;
}

bool skep_add_months_kernel(SkepCall *call, SkepVector *out, GError **error)
{
    const int32_t *dates = call->args[0].data;
    const int32_t *months = call->args[1].data;
    int32_t *results = out->data;
    int64_t sign = skep_call_choice(call);
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t days = skep_add_months(dates[row], sign * months[row]);
        results[row] = (int32_t) days;
        if (days != results[row] && !skep_temporal_overflow(call, out, row, error))
            return false;
    }
    return true;
}

static SkepInterval interval_at(const SkepVector *intervals, size_t row)
{
    if (intervals->type->id == SKEP_TYPE_INTERVAL)
        return ((const SkepInterval *) intervals->data)[row];
    if (intervals->type->id == SKEP_TYPE_YEAR_MONTH)
        return (SkepInterval){ .months = ((const int32_t *) intervals->data)[row] };
    int64_t time = ((const int64_t *) intervals->data)[row];
    return (SkepInterval){ 0, (int32_t) (time / SKEP_MICROS_PER_DAY), time % SKEP_MICROS_PER_DAY };
}

static bool shift(const SkepTimeZone *zone, int64_t instant, SkepInterval by, int64_t sign,
                  int64_t *result)
{
    return skep_timestamp_shift(zone, instant, sign * by.months, sign * by.days,
                                sign * (SkepInt128) by.microseconds, result);
}

static bool shift_timestamps(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *instants = call->args[0].data;
    int64_t *results = out->data;
    const SkepTimeZone *zone = skep_argument_zone(call, 0);
    int sign = skep_call_choice(call);
    int32_t offset;
    bool is_elapsed_time =
        call->args[1].type->id == SKEP_TYPE_DAY_TIME && skep_time_zone_is_fixed(zone, &offset);
    const int64_t *times = call->args[1].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        bool fits =
            is_elapsed_time
                ? !__builtin_add_overflow(instants[row], sign * (SkepInt128) times[row],
                                          &results[row])
                : shift(zone, instants[row], interval_at(&call->args[1], row), sign, &results[row]);
        if (!fits && !skep_temporal_overflow(call, out, row, error))
            return false;
    }
    return true;
}

/* A string plus an interval is a string again. */
static bool shift_to_text(SkepCall *call, SkepVector *out, GError **error)
{
    SkepVector shifted;
    skep_vector_init(&shifted, call->arena, call->args[0].type, call->n_rows);
    if (!shift_timestamps(call, &shifted, error))
        return false;
    *out =
        skep_vector_to_text(call->arena, &shifted, call->n_rows, SKEP_TEXT_CAST, call->time_zone);
    return true;
}

static bool add_calendar_interval(SkepCall *call, SkepVector *out, GError **error)
{
    const int32_t *dates = call->args[0].data;
    const SkepInterval *intervals = call->args[1].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (intervals[row].microseconds != 0 && call->mode != SKEP_MODE_LEGACY &&
            !skep_call_reject(call, out, row, error,
                              SKEP_ERROR_INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION,
                              "An interval with hours, minutes or seconds cannot be added to a "
                              "date. Cast the date to TIMESTAMP first."))
            return false;
        int64_t instant = 0;
        if (!(skep_start_of_day(call->time_zone, dates[row], &instant) &&
              shift(call->time_zone, instant, intervals[row], skep_call_choice(call), &instant)) &&
            !skep_temporal_overflow(call, out, row, error))
            return false;
        ((int32_t *) out->data)[row] =
            skep_day_of(skep_time_zone_to_local(call->time_zone, instant));
    }
    return true;
}

static bool shift_times(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *times = call->args[0].data;
    const int64_t *intervals = call->args[1].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepInt128 time = times[row] + (SkepInt128) intervals[row] * 1000 * skep_call_choice(call);
        ((int64_t *) out->data)[row] = (int64_t) time;
        if ((time < 0 || time >= SKEP_MICROS_PER_DAY * 1000) &&
            !skep_temporal_overflow(call, out, row, error))
            return false;
    }
    return true;
}

/* Timestamps differ by what their wall clocks show. */
static bool subtract_points(SkepCall *call, SkepVector *out, GError **error)
{
    SkepTypeId id = call->args[0].type->id;
    const int64_t *points[2];
    for (size_t i = 0; i < 2; i++)
        points[i] = id == SKEP_TYPE_TIMESTAMP
                        ? skep_local_times(call, i)
                        : skep_vector_words(call->arena, &call->args[i], call->n_rows);
    int64_t *results = out->data;
    int64_t unit = id == SKEP_TYPE_DATE ? SKEP_MICROS_PER_DAY : 1;
    for (size_t row = 0; row < call->n_rows; row++) {
        if ((__builtin_sub_overflow(points[0][row], points[1][row], &results[row]) ||
             __builtin_mul_overflow(results[row], unit, &results[row])) &&
            !skep_temporal_overflow(call, out, row, error))
            return false;
        if (id == SKEP_TYPE_TIME)
            results[row] /= 1000;
    }
    return true;
}

/* Binding. */

typedef struct {
    SkepBinding *binding;
    int sign;     /* -1 for a subtraction */
    bool swapped; /* the arguments have changed places */
    GError **error;
} Operation;

static const SkepType *type_of(const Operation *operation, size_t index)
{
    return operation->binding->args.items[index]->type;
}

static bool is_interval(const SkepType *type)
{
    return skep_type_is_ansi_interval(type) || type->id == SKEP_TYPE_INTERVAL;
}

static bool is_date_or_timestamp(const SkepType *type)
{
    return type->id == SKEP_TYPE_DATE || skep_type_is_timestamp(type);
}

static bool is_point(const SkepType *type)
{
    return is_date_or_timestamp(type) || type->id == SKEP_TYPE_TIME;
}

static bool is_null_or_string(const SkepType *type)
{
    return type->id == SKEP_TYPE_NULL || type->id == SKEP_TYPE_STRING;
}

static void swap_arguments(Operation *operation)
{
    const SkepExpr **args = operation->binding->args.items;
    const SkepExpr *first = args[0];
    args[0] = args[1];
    args[1] = first;
    operation->swapped = !operation->swapped;
}

static bool cast(const Operation *operation, size_t index, const SkepType *type)
{
    return skep_binding_cast(operation->binding, index, type, operation->error);
}

static bool fail_type(const Operation *operation, size_t index, const char *expected)
{
    return skep_binding_fail_type(operation->binding, index, expected, operation->error);
}

static bool fail_operands(const Operation *operation)
{
    SkepBinding *binding = operation->binding;
    bool alike = type_of(operation, 0)->id == type_of(operation, 1)->id;
    return skep_binding_fail(binding, operation->error,
                             alike ? SKEP_ERROR_DATATYPE_MISMATCH__BINARY_OP_WRONG_TYPE
                                   : SKEP_ERROR_DATATYPE_MISMATCH__BINARY_OP_DIFF_TYPES,
                             "the operator does not take %s and %s.",
                             skep_type_sql(binding->arena, type_of(operation, 0)),
                             skep_type_sql(binding->arena, type_of(operation, 1)));
}

static bool choose(const Operation *operation, SkepKernel kernel, const SkepType *result_type,
                   unsigned flags)
{
    static const int signs[] = { -1, 1 };
    SkepBinding *binding = operation->binding;
    if (binding->info.mode == SKEP_MODE_TRY && (flags & SKEP_FAILS))
        flags = SKEP_MAY_GIVE_NULL;
    binding->implementation = (SkepImplementation){
        .kernel = kernel,
        .prepared = &signs[operation->sign > 0],
        .flags = flags,
    };
    binding->result_type = result_type;
    return true;
}

/* The names are rows of plan/spellings.def. */
static void show_as(const Operation *operation, const char *sum, const char *difference)
{
    if (!g_str_has_prefix(operation->binding->name, "try_"))
        operation->binding->name = operation->sign > 0 ? sum : difference;
}

static bool bind_days(const Operation *operation)
{
    const SkepType *days = type_of(operation, 1);
    if (!skep_type_is_integral(days) || days->id == SKEP_TYPE_BIGINT)
        return fail_type(operation, 1, "INT, SMALLINT or TINYINT");
    if (!cast(operation, 1, skep_type(SKEP_TYPE_INT)))
        return false;
    show_as(operation, "date_add", "date_sub");
    return choose(operation, skep_add_days_kernel, type_of(operation, 0), SKEP_RUNS_OVER_NULLS);
}

static bool bind_date_shift(const Operation *operation)
{
    const SkepType *date = type_of(operation, 0);
    const SkepType *interval = type_of(operation, 1);
    if (interval->id == SKEP_TYPE_YEAR_MONTH)
        return choose(operation, skep_add_months_kernel, date, SKEP_FAILS);
    if (interval->id == SKEP_TYPE_INTERVAL)
        return choose(operation, add_calendar_interval, date, SKEP_FAILS);
    if (interval->last_unit == SKEP_UNIT_DAY) {
        show_as(operation, "date + days", "date - days");
        return choose(operation, add_whole_days, date, SKEP_RUNS_OVER_NULLS);
    }
    return cast(operation, 0, skep_type(SKEP_TYPE_TIMESTAMP)) &&
           choose(operation, shift_timestamps, type_of(operation, 0), SKEP_FAILS);
}

/* The second argument is an interval, and the first is none of the same kind. */
static bool bind_shift(const Operation *operation)
{
    const SkepType *point = type_of(operation, 0);
    const SkepType *interval = type_of(operation, 1);
    if (!is_date_or_timestamp(point) && interval->id == SKEP_TYPE_YEAR_MONTH)
        return fail_operands(operation);
    bool is_time = point->id == SKEP_TYPE_TIME && interval->id == SKEP_TYPE_DAY_TIME;
    if (!is_date_or_timestamp(point) && !is_time && point->id != SKEP_TYPE_STRING)
        return fail_type(operation, 0, "TIMESTAMP or TIMESTAMP_NTZ");
    show_as(operation, "point + interval", "point - interval");
    if (point->id == SKEP_TYPE_DATE)
        return bind_date_shift(operation);
    if (is_time)
        return choose(operation, shift_times,
                      interval->last_unit == SKEP_UNIT_SECOND ? skep_type(SKEP_TYPE_TIME) : point,
                      SKEP_FAILS);
    if (point->id != SKEP_TYPE_STRING)
        return choose(operation, shift_timestamps, point, SKEP_FAILS);
    return cast(operation, 0, skep_default_timestamp_type(operation->binding->context)) &&
           choose(operation, shift_to_text, skep_type(SKEP_TYPE_STRING), SKEP_FAILS);
}

static bool bind_interval_sum(const Operation *operation)
{
    const SkepType *type = skep_tightest_type(operation->binding->arena, type_of(operation, 0),
                                              type_of(operation, 1), true);
    return cast(operation, 0, type) && cast(operation, 1, type) &&
           choose(operation, skep_add_intervals_kernel, type, SKEP_FAILS);
}

static bool bind_difference(const Operation *operation)
{
    SkepBinding *binding = operation->binding;
    const SkepType *left = type_of(operation, 0);
    const SkepType *right = type_of(operation, 1);
    if (right->id == SKEP_TYPE_STRING && !binding->context->ansi)
        return fail_type(operation, 1, skep_type_sql(binding->arena, left));
    if (left->id == SKEP_TYPE_STRING && right->id != SKEP_TYPE_DATE && !binding->context->ansi)
        return fail_type(operation, 0, skep_type_sql(binding->arena, right));
    const SkepType *common = skep_wider_type(binding->arena, left, right, true);
    if (common == NULL)
        return fail_type(operation, is_point(left), "a date or time like the other one");
    if (common->id == SKEP_TYPE_TIME)
        show_as(operation, NULL, "point - interval"); /* which also has no parentheses */
    SkepIntervalUnit first = common->id == SKEP_TYPE_TIME ? SKEP_UNIT_HOUR : SKEP_UNIT_DAY;
    SkepIntervalUnit last = common->id == SKEP_TYPE_DATE ? SKEP_UNIT_DAY : SKEP_UNIT_SECOND;
    return cast(operation, 0, common) && cast(operation, 1, common) &&
           choose(operation, subtract_points, skep_type_interval(binding->arena, first, last),
                  SKEP_FAILS);
}

static bool are_intervals_alike(const SkepType *left, const SkepType *right)
{
    return (is_interval(left) && (right->id == left->id || right->id == SKEP_TYPE_NULL)) ||
           (is_interval(right) && left->id == SKEP_TYPE_NULL);
}

static bool bind_sum(Operation *operation)
{
    const SkepType *left = type_of(operation, 0);
    const SkepType *right = type_of(operation, 1);
    if (are_intervals_alike(left, right))
        return bind_interval_sum(operation);
    if (!is_point(left) && (is_point(right) || !is_interval(right) ||
                            (is_interval(left) && right->id == SKEP_TYPE_YEAR_MONTH)))
        swap_arguments(operation);
    if (type_of(operation, 1)->id == SKEP_TYPE_NULL &&
        !cast(operation, 1, skep_type(SKEP_TYPE_DAY_TIME)))
        return false;
    if (is_interval(type_of(operation, 1)))
        return bind_shift(operation);
    return type_of(operation, 0)->id == SKEP_TYPE_DATE ? bind_days(operation)
                                                       : fail_operands(operation);
}

static bool bind_subtraction(Operation *operation)
{
    const SkepType *left = type_of(operation, 0);
    const SkepType *right = type_of(operation, 1);
    operation->sign = -1;
    if (are_intervals_alike(left, right))
        return bind_interval_sum(operation);
    if (is_interval(right))
        return bind_shift(operation);
    if (left->id == SKEP_TYPE_DATE && !is_point(right) && !is_null_or_string(right))
        return bind_days(operation);
    return is_point(left) || is_point(right) ? bind_difference(operation)
                                             : fail_operands(operation);
}

static bool bind_scaling(Operation *operation, bool divide)
{
    if (!divide && !is_interval(type_of(operation, 0)) && is_interval(type_of(operation, 1)))
        swap_arguments(operation);
    const SkepType *interval = type_of(operation, 0);
    const SkepType *number = type_of(operation, 1);
    if (!is_interval(interval))
        return fail_operands(operation);
    if (!skep_type_is_numeric(number) && !is_null_or_string(number))
        return fail_type(operation, 1, "a number");
    bool calendar = interval->id == SKEP_TYPE_INTERVAL;
    if ((calendar || is_null_or_string(number)) && !cast(operation, 1, skep_type(SKEP_TYPE_DOUBLE)))
        return false;
    if (calendar)
        show_as(operation, divide ? "divide_interval" : "multiply_interval", NULL);
    return choose(operation, divide ? skep_divide_interval_kernel : skep_multiply_interval_kernel,
                  skep_type(interval->id), SKEP_FAILS | (calendar ? SKEP_MAY_GIVE_NULL : 0));
}

static bool bind_negation(Operation *operation)
{
    operation->sign = -1;
    if (!is_interval(type_of(operation, 0)))
        return fail_type(operation, 0, "a number or an interval");
    return choose(operation, skep_add_intervals_kernel, type_of(operation, 0), SKEP_FAILS);
}

static bool is_named(const SkepBinding *binding, const char *sign, const char *try_name)
{
    return g_str_equal(binding->function->name, sign) ||
           g_str_equal(binding->function->name, try_name);
}

bool skep_bind_temporal_arithmetic(SkepBinding *binding, GError **error)
{
    Operation operation = { .binding = binding, .sign = 1, .error = error };
    bool bound;
    if (binding->args.n == 1)
        bound = bind_negation(&operation);
    else if (is_named(binding, "+", "try_add"))
        bound = bind_sum(&operation);
    else if (is_named(binding, "-", "try_subtract"))
        bound = bind_subtraction(&operation);
    else
        bound = bind_scaling(&operation, is_named(binding, "/", "try_divide"));
    if (operation.swapped && g_str_has_prefix(binding->name, "try_"))
        binding->name = skep_arena_printf(binding->arena, "%s swapped", binding->name);
    return bound;
}
