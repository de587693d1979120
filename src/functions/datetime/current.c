/* current.c - the present moment, which stays the same all through a statement. */
#include "functions/datetime/kernels.h"
#include "types/decimal.h"

static const SkepExpr *expand_now(SkepContext *context, const SkepExpr *call, GError **error)
{
    const SkepType *type = call->type;
    int64_t value = context->now;
    if (type->id != SKEP_TYPE_TIMESTAMP)
        value = skep_time_zone_to_local(call->call.time_zone, value);
    if (type->id == SKEP_TYPE_DATE) {
        value = skep_day_of(value);
    } else if (type->id == SKEP_TYPE_TIME) {
        value = skep_floor_modulo(value, SKEP_MICROS_PER_DAY) * 1000;
        value -= value % (int64_t) skep_powers_of_ten[9 - type->precision];
    }
    return skep_literal_integer(context->arena, type, value);
}

static const SkepExpr *expand_zone(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_literal_text(context->arena, skep_time_zone_name(call->call.time_zone));
}

static bool bind_current_date(SkepBinding *binding, GError **error)
{
    binding->name = binding->function->name;
    return true;
}

static bool bind_current_time(SkepBinding *binding, GError **error)
{
    const SkepVector *constant = binding->args.items[0]->value;
    int64_t precision = skep_vector_is_null(constant, 0) ? -1 : skep_vector_integer(constant, 0);
    if (precision < 0 || precision > 6)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__VALUE_OUT_OF_RANGE,
                                 "the precision must be from 0 to 6.");
    binding->result_type = skep_type_time(binding->arena, (int) precision);
    return true;
}

const SkepFunction skep_current_time_functions[] = {
    {
        .name = "current_timestamp",
        .aliases = SKEP_ALIASES("now"),
        .doc = "The instant at which the statement started.",
        .examples = SKEP_EXAMPLES({ "current_timestamp()" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> TIMESTAMP", .expand = expand_now }),
    },
    {
        .name = "localtimestamp",
        .doc = "What the wall clock of the session's zone showed when the statement started.",
        .examples = SKEP_EXAMPLES({ "localtimestamp()" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> TIMESTAMP_NTZ", .expand = expand_now }),
    },
    {
        .name = "current_date",
        .aliases = SKEP_ALIASES("curdate"),
        .doc = "The date in the session's zone when the statement started.",
        .examples = SKEP_EXAMPLES({ "current_date()" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "() -> DATE", .expand = expand_now, .bind = bind_current_date }),
    },
    {
        .name = "current_time",
        .doc = "The time of day in the session's zone when the statement started.",
        .examples = SKEP_EXAMPLES({ "current_time(0)" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(precision const INT = 6) -> TIME",
                                      .expand = expand_now,
                                      .bind = bind_current_time }),
    },
    {
        .name = "current_timezone",
        .doc = "The session's time zone.",
        .examples = SKEP_EXAMPLES({ "current_timezone()" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> STRING", .expand = expand_zone }),
    },
    { 0 },
};
