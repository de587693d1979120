/* kernels.c - what the date and time functions share. */
#include "functions/datetime/kernels.h"

const SkepSetting skep_setting_timestamp_type = {
    .name = "spark.sql.timestampType",
    .type = SKEP_SETTING_CHOICE,
    .default_value = "TIMESTAMP_LTZ",
    .choices = (const char *const[]){ "TIMESTAMP_LTZ", "TIMESTAMP_NTZ", NULL },
    .doc = "Whether TIMESTAMP means an instant (TIMESTAMP_LTZ) or a wall-clock time "
           "(TIMESTAMP_NTZ), in types, literals and functions such as to_timestamp.",
};

const SkepType *skep_default_timestamp_type(const SkepContext *context)
{
    bool local = skep_settings_number(context->settings, &skep_setting_timestamp_type) == 1;
    return skep_type(local ? SKEP_TYPE_TIMESTAMP_NTZ : SKEP_TYPE_TIMESTAMP);
}

bool skep_temporal_overflow(SkepCall *call, SkepVector *out, size_t row, GError **error)
{
    if (call->mode == SKEP_MODE_TRY) {
        skep_call_set_null(call, out, row);
        return true;
    }
    SkepCondition condition = SKEP_ERROR_DATETIME_OVERFLOW;
    bool is_sum = call->n_args == 2 && call->args[1].type->id == out->type->id;
    if (skep_type_is_ansi_interval(out->type))
        condition = is_sum ? SKEP_ERROR_INTERVAL_ARITHMETIC_OVERFLOW__WITH_SUGGESTION
                           : SKEP_ERROR_INTERVAL_ARITHMETIC_OVERFLOW__WITHOUT_SUGGESTION;
    else if (out->type->id == SKEP_TYPE_INTERVAL)
        condition = SKEP_ERROR_ARITHMETIC_OVERFLOW;
    return skep_fail_at(error, condition, call->expr->span, "The result does not fit in %s.",
                        skep_type_sql(call->arena, out->type));
}

const int64_t *skep_local_times(const SkepCall *call, size_t index)
{
    const int64_t *instants = call->args[index].data;
    const SkepTimeZone *zone = skep_argument_zone(call, index);
    int32_t offset;
    if (skep_time_zone_is_fixed(zone, &offset) && offset == 0)
        return instants;
    int64_t *locals = skep_new_unset(call->arena, int64_t, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++)
        locals[row] = skep_time_zone_to_local(zone, instants[row]);
    return locals;
}

const SkepTimeZone *skep_named_zone(const SkepCall *call, size_t index, size_t row, GError **error)
{
    const SkepString *name = skep_vector_string(&call->args[index], row);
    const SkepTimeZone *zone = skep_time_zone_find(skep_string_bytes(name), name->length, error);
    if (zone == NULL)
        skep_error_locate(error, call->expr->span);
    return zone;
}
