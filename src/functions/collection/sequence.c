/* sequence.c - arrays of numbers, dates or timestamps at even steps. */
#include "functions/collection/elements.h"
#include "types/timestamp.h"

/* For integers, `microseconds` is the step itself. */
typedef struct {
    int64_t months, days;
    int64_t microseconds;
} Step;

static bool is_temporal(const SkepType *type)
{
    return type->id == SKEP_TYPE_DATE || skep_type_is_timestamp(type);
}

static Step step_of(const SkepCall *call, size_t row)
{
    if (call->n_args == 2) {
        bool rises =
            skep_vector_integer(&call->args[0], row) <= skep_vector_integer(&call->args[1], row);
        int64_t sign = rises ? 1 : -1;
        return is_temporal(call->args[0].type) ? (Step){ .days = sign }
                                               : (Step){ .microseconds = sign };
    }
    const SkepVector *steps = &call->args[2];
    if (steps->type->id == SKEP_TYPE_INTERVAL) {
        SkepInterval interval = ((const SkepInterval *) steps->data)[row];
        return (Step){ interval.months, interval.days, interval.microseconds };
    }
    int64_t value = skep_vector_integer(steps, row);
    if (steps->type->id == SKEP_TYPE_YEAR_MONTH)
        return (Step){ .months = value };
    if (steps->type->id == SKEP_TYPE_DAY_TIME)
        return (Step){ 0, value / SKEP_MICROS_PER_DAY, value % SKEP_MICROS_PER_DAY };
    return (Step){ .microseconds = value };
}

/* A step's length, with months at their shortest. */
static SkepInt128 length_of(Step step)
{
    return (SkepInt128) (step.months * 28 + step.days) * SKEP_MICROS_PER_DAY + step.microseconds;
}

/* Dates are counted in microseconds too. */
static int64_t unit_of(const SkepCall *call)
{
    return call->args[0].type->id == SKEP_TYPE_DATE ? SKEP_MICROS_PER_DAY : 1;
}

/* At least as many elements as the row has; 0 if its step leads nowhere. */
static SkepUInt128 most_elements(const SkepCall *call, size_t row)
{
    SkepInt128 distance =
        (skep_vector_int128(&call->args[1], row) - skep_vector_int128(&call->args[0], row)) *
        unit_of(call);
    Step step = step_of(call, row);
    SkepInt128 length = length_of(step);
    if (unit_of(call) != 1 && step.months == 0 && step.days == 0)
        return 0;
    if (distance == 0)
        return 1;
    if (length == 0 || (distance > 0) != (length > 0))
        return 0;
    /* A change of the clocks can make room for one more. */
    return (SkepUInt128) (distance / length) + 1 + is_temporal(call->args[0].type);
}

static bool fail_step(const SkepCall *call, GError **error)
{
    return skep_fail(
        error, SKEP_ERROR_INVALID_PARAMETER_VALUE,
        "Illegal sequence boundaries: the step must lead from the start to the stop%s.",
        unit_of(call) != 1 ? ", and be at least a day between dates" : "");
}

static size_t fill_times(const SkepCall *call, size_t row, SkepVector *values, size_t first)
{
    const SkepType *type = call->args[0].type;
    const SkepTimeZone *zone =
        type->id == SKEP_TYPE_TIMESTAMP ? call->time_zone : skep_time_zone_utc();
    int64_t unit = unit_of(call);
    int64_t start = skep_vector_integer(&call->args[0], row) * unit;
    int64_t stop = skep_vector_integer(&call->args[1], row) * unit;
    Step step = step_of(call, row);
    int64_t most = (int64_t) most_elements(call, row);
    int64_t count = 0;
    for (int64_t time; count < most; count++) {
        if (!skep_timestamp_shift(zone, start, step.months * count, step.days * count,
                                  (SkepInt128) step.microseconds * count, &time) ||
            (start <= stop ? time > stop : time < stop))
            break;
        skep_vector_set_integer(values, first + (size_t) count, skep_floor_divide(time, unit));
    }
    return (size_t) count;
}

static size_t fill_integers(const SkepCall *call, size_t row, SkepVector *values, size_t first)
{
    int64_t value = skep_vector_integer(&call->args[0], row);
    int64_t step = step_of(call, row).microseconds;
    size_t count = (size_t) most_elements(call, row);
    for (size_t i = 0; i < count; i++, value += step)
        skep_vector_set_integer(values, first + i, value);
    return count;
}

static bool sequence(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepType *type = out->type->element;
    SkepUInt128 most = 0;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepUInt128 count = most_elements(call, row);
        if (count == 0)
            return fail_step(call, error);
        if (count > INT32_MAX)
            return skep_fail(error, SKEP_ERROR_COLLECTION_SIZE_LIMIT_EXCEEDED__PARAMETER,
                             "The sequence would have %.0f elements, more than an array holds.",
                             (double) count);
        most += count;
    }
    if (!skep_check_element_count(call, type, most, error))
        return false;
    skep_vector_init(out->children, call->arena, type, (size_t) most);
    size_t n_elements = 0;
    for (size_t row = 0; row < call->n_rows; row++) {
        size_t count = is_temporal(type) ? fill_times(call, row, out->children, n_elements)
                                         : fill_integers(call, row, out->children, n_elements);
        ((SkepRange *) out->data)[row] = (SkepRange){ (uint32_t) n_elements, (uint32_t) count };
        n_elements += count;
    }
    return true;
}

static bool is_interval(const SkepType *type)
{
    return type->id == SKEP_TYPE_INTERVAL || skep_type_is_ansi_interval(type);
}

static bool bind_sequence(SkepBinding *binding, GError **error)
{
    size_t n_args = binding->args.n;
    size_t n_alike = n_args == 3 && is_interval(skep_argument_type(binding, 2)) ? 2 : n_args;
    const SkepType *types[3];
    for (size_t i = 0; i < n_alike; i++)
        types[i] = skep_argument_type(binding, i);
    const SkepType *type =
        skep_wider_type_of_all(binding->arena, types, n_alike, binding->context->ansi);
    if (type == NULL ||
        !(is_temporal(type) ? n_alike == 2 : skep_type_is_integral(type) && n_alike == n_args))
        return skep_binding_fail(binding, error,
                                 SKEP_ERROR_DATATYPE_MISMATCH__SEQUENCE_WRONG_INPUT_TYPES,
                                 "it takes integers, or two dates or timestamps and an interval.");
    for (size_t i = 0; i < n_alike; i++) {
        if (!skep_binding_cast(binding, i, type, error))
            return false;
    }
    binding->result_type = skep_type_array(binding->arena, type, false);
    return true;
}

const SkepFunction skep_sequence_functions[] = {
    {
        .name = "sequence",
        .flags = SKEP_FAILS,
        .doc = "An array from start up to and including stop, of integers, dates or timestamps. "
               "The step is 1 or a day, towards stop, unless it is given.",
        .examples =
            SKEP_EXAMPLES({ "sequence(9, 2, -3)", "[9,6,3]" },
                          { "sequence(DATE '2024-01-31', DATE '2024-03-01', INTERVAL 1 MONTH)",
                            "[2024-01-31,2024-02-29]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(start ANY, stop ANY, step ANY?) -> ANY",
                                      .kernel = sequence,
                                      .bind = bind_sequence }),
    },
    { 0 },
};
