/* values.c - from the values that a page stores to those of SQL. */
#include "storage/formats/parquet/values.h"

#include "storage/formats/columns.h"
#include "storage/formats/julian.h"
#include "types/calendar.h"
#include "types/decimal.h"

#define INT96_SIZE 12
#define JULIAN_DAY_OF_1970 2440588

typedef enum {
    REBASE_CORRECTED,
    REBASE_LEGACY,
    REBASE_EXCEPTION,
} RebaseMode;

static const char *const rebase_modes[] = { "CORRECTED", "LEGACY", "EXCEPTION", NULL };

const SkepSetting skep_setting_parquet_rebase = {
    .name = "spark.sql.parquet.datetimeRebaseModeInRead",
    .type = SKEP_SETTING_CHOICE,
    .default_value = "CORRECTED",
    .only_default = true,
    .choices = rebase_modes,
    .doc = "The calendar of Parquet files that do not state theirs. To choose another, give the "
           "table the option datetimeRebaseMode.",
};

const SkepSetting skep_setting_parquet_int96_rebase = {
    .name = "spark.sql.parquet.int96RebaseModeInRead",
    .type = SKEP_SETTING_CHOICE,
    .default_value = "CORRECTED",
    .only_default = true,
    .choices = rebase_modes,
    .doc = "The same for INT96 timestamps, whose option is int96RebaseMode.",
};

size_t skep_parquet_value_size(const ParquetElement *element)
{
    static const size_t sizes[] = {
        [PARQUET_BOOLEAN] = 1,
        [PARQUET_INT32] = 4,
        [PARQUET_INT64] = 8,
        [PARQUET_INT96] = INT96_SIZE,
        [PARQUET_FLOAT] = 4,
        [PARQUET_DOUBLE] = 8,
        [PARQUET_BYTE_ARRAY] = sizeof(SkepString),
    };
    return element->type == PARQUET_FIXED_BYTES ? (size_t) element->length : sizes[element->type];
}

static bool find_rebase_mode(SkepOptions options, const char *key, RebaseMode *mode, GError **error)
{
    const char *value = skep_options_get(options, key);
    for (*mode = REBASE_CORRECTED; *mode <= REBASE_EXCEPTION; (*mode)++) {
        if (value == NULL || g_ascii_strcasecmp(value, rebase_modes[*mode]) == 0)
            return true;
    }
    return skep_fail(error, SKEP_ERROR_INVALID_OPTIONS,
                     "The option %s is CORRECTED, LEGACY or EXCEPTION, not %s.", key, value);
}

bool skep_parquet_conversion_init(ParquetConversion *conversion, const SkepReadRequest *request,
                                  const ParquetField *field, const SkepType *wanted, GError **error)
{
    const ParquetFooter *footer = (const ParquetFooter *) request->footer;
    *conversion = (ParquetConversion){ .field = field, .wanted = wanted };
    if (field->type->id != SKEP_TYPE_DATE && field->type->id != SKEP_TYPE_TIMESTAMP)
        return true;
    bool is_int96 = field->element->type == PARQUET_INT96;
    ParquetCalendar calendar = is_int96 ? footer->int96_calendar : footer->calendar;
    RebaseMode mode = calendar == PARQUET_CALENDAR_JULIAN ? REBASE_LEGACY : REBASE_CORRECTED;
    const char *key = is_int96 ? "int96RebaseMode" : "datetimeRebaseMode";
    if (calendar == PARQUET_CALENDAR_UNSTATED &&
        !find_rebase_mode(request->options, key, &mode, error))
        return false;
    conversion->julian = mode == REBASE_LEGACY;
    conversion->refuses_ancient = mode == REBASE_EXCEPTION;
    conversion->writer_zone = footer->writer_zone ? footer->writer_zone : skep_time_zone_utc();
    return true;
}

bool skep_parquet_read_big_endian(const uint8_t *bytes, size_t size, SkepInt128 *value)
{
    SkepInt128 sum = size > 0 ? (int8_t) bytes[0] : 0;
    for (size_t i = 1; i < size; i++) {
        SkepInt128 shifted = (SkepInt128) ((SkepUInt128) sum << 8);
        if (shifted >> 8 != sum)
            return false;
        sum = shifted | bytes[i];
    }
    *value = sum;
    return true;
}

bool skep_parquet_scale_time(const ParquetElement *element, int64_t *value)
{
    const ParquetAnnotation *annotation = &element->annotation;
    bool is_time = annotation->kind == PARQUET_LOGICAL_TIME;
    if (!is_time && annotation->kind != PARQUET_LOGICAL_TIMESTAMP)
        return true;
    if (annotation->unit == PARQUET_NANOS)
        *value = skep_floor_divide(*value, 1000);
    int64_t factor = (annotation->unit == PARQUET_MILLIS ? 1000 : 1) * (is_time ? 1000 : 1);
    if (__builtin_mul_overflow(*value, factor, value))
        return false;
    return !is_time || (*value >= 0 && *value < SKEP_MICROS_PER_DAY * 1000);
}

static bool convert_int32(const ParquetElement *element, const int32_t *stored, size_t n_values,
                          SkepVector *out)
{
    if (out->physical == SKEP_PHYSICAL_INT64) {
        int64_t *values = out->data;
        int64_t mask = element->annotation.is_unsigned ? (int64_t) UINT32_MAX : -1;
        for (size_t i = 0; i < n_values; i++)
            values[i] = stored[i] & mask;
    } else {
        for (size_t i = 0; i < n_values; i++)
            skep_vector_set_integer(out, i, stored[i]);
    }
    return true;
}

static bool convert_int64(const ParquetElement *element, const int64_t *stored, size_t n_values,
                          SkepInt128 *values)
{
    for (size_t i = 0; i < n_values; i++)
        values[i] = element->annotation.is_unsigned ? (SkepInt128) (uint64_t) stored[i] : stored[i];
    return true;
}

/* Spark lets the arithmetic wrap when it writes the latest instants, so it wraps back here. */
static bool convert_int96(const uint8_t *stored, size_t n_values, int64_t *values)
{
    for (size_t i = 0; i < n_values; i++, stored += INT96_SIZE) {
        int64_t days = (int64_t) (int32_t) skep_load32(stored + 8) - JULIAN_DAY_OF_1970;
        values[i] = days * SKEP_MICROS_PER_DAY + (int64_t) skep_load64(stored) / 1000;
    }
    return true;
}

static bool convert_bytes(const ParquetElement *element, const void *stored, size_t n_values,
                          SkepVector *out)
{
    size_t size = skep_parquet_value_size(element);
    for (size_t i = 0; i < n_values; i++) {
        SkepString string = element->type == PARQUET_BYTE_ARRAY
                                ? ((const SkepString *) stored)[i]
                                : skep_string((const char *) stored + i * size, size);
        SkepInt128 value;
        if (out->physical == SKEP_PHYSICAL_STRING)
            ((SkepString *) out->data)[i] = string;
        else if (skep_parquet_read_big_endian((const uint8_t *) skep_string_bytes(&string),
                                              string.length, &value) &&
                 skep_decimal_fits(value, out->type->precision))
            skep_vector_set_integer(out, i, value);
        else
            return false;
    }
    return true;
}

static bool is_stored_as_is(const ParquetElement *element, SkepPhysical physical)
{
    switch (element->type) {
    case PARQUET_INT32:
        return physical == SKEP_PHYSICAL_INT32;
    case PARQUET_INT64:
        return physical == SKEP_PHYSICAL_INT64;
    case PARQUET_BYTE_ARRAY:
        return physical == SKEP_PHYSICAL_STRING;
    default:
        return element->type != PARQUET_INT96 && element->type != PARQUET_FIXED_BYTES;
    }
}

static bool change_layout(const ParquetField *field, SkepArena *arena, void *stored,
                          size_t n_values, SkepVector *out)
{
    const ParquetElement *element = field->element;
    if (is_stored_as_is(element, field->type->physical)) {
        *out = (SkepVector){ field->type, stored, .physical = field->type->physical };
        return true;
    }
    skep_vector_init(out, arena, field->type, n_values);
    switch (element->type) {
    case PARQUET_INT32:
        return convert_int32(element, stored, n_values, out);
    case PARQUET_INT64:
        return convert_int64(element, stored, n_values, out->data);
    case PARQUET_INT96:
        return convert_int96(stored, n_values, out->data);
    default:
        return convert_bytes(element, stored, n_values, out);
    }
}

static bool scale_times(const ParquetElement *element, SkepVector *vector, size_t n_values)
{
    const ParquetAnnotation *annotation = &element->annotation;
    if (annotation->kind != PARQUET_LOGICAL_TIME &&
        (annotation->kind != PARQUET_LOGICAL_TIMESTAMP || annotation->unit == PARQUET_MICROS))
        return true;
    for (size_t i = 0; i < n_values; i++) {
        if (!skep_parquet_scale_time(element, (int64_t *) vector->data + i))
            return false;
    }
    return true;
}

static bool rebase(const ParquetConversion *conversion, SkepVector *vector, size_t n_values,
                   GError **error)
{
    bool is_date = vector->type->id == SKEP_TYPE_DATE;
    for (size_t i = 0; i < n_values; i++) {
        int64_t value = skep_vector_integer(vector, i);
        if (value >= (is_date ? SKEP_FIRST_GREGORIAN_DAY : SKEP_MICROS_AT_1900))
            continue;
        if (conversion->refuses_ancient)
            return skep_fail(error,
                             SKEP_ERROR_INCONSISTENT_BEHAVIOR_CROSS_VERSION__READ_ANCIENT_DATETIME,
                             "It holds an early date and does not state its calendar. Set the "
                             "options datetimeRebaseMode and int96RebaseMode to LEGACY or "
                             "CORRECTED.");
        skep_vector_set_integer(vector, i,
                                is_date
                                    ? skep_julian_rebase_days((int32_t) value)
                                    : skep_julian_rebase_instant(value, conversion->writer_zone));
    }
    return true;
}

bool skep_parquet_convert(const ParquetConversion *conversion, SkepArena *arena, void *stored,
                          size_t n_values, SkepVector *out, GError **error)
{
    const ParquetField *field = conversion->field;
    if (!change_layout(field, arena, stored, n_values, out) ||
        !scale_times(field->element, out, n_values))
        return skep_fail_damaged(error, "A value in its column `%s` does not fit in %s.",
                                 field->name, skep_type_sql(arena, field->type));
    if ((conversion->julian || conversion->refuses_ancient) &&
        !rebase(conversion, out, n_values, error))
        return false;
    return skep_column_convert(arena, out, n_values, conversion->wanted, error);
}
