/* read_text.c - text as a value of any flat type. */
#include "vector/read_text.h"

#include "types/decimal.h"

static SkepReadStatus read_integer(SkepVector *vector, size_t slot, const char *text, size_t length)
{
    int64_t value = 0;
    SkepReadStatus status = skep_read_integer(text, length, false, &value);
    bool fits = true;
    if (vector->physical == SKEP_PHYSICAL_INT64)
        ((int64_t *) vector->data)[slot] = value;
    else if (vector->physical == SKEP_PHYSICAL_INT32)
        fits = !__builtin_add_overflow(value, 0, (int32_t *) vector->data + slot);
    else if (vector->physical == SKEP_PHYSICAL_INT16)
        fits = !__builtin_add_overflow(value, 0, (int16_t *) vector->data + slot);
    else
        fits = !__builtin_add_overflow(value, 0, (int8_t *) vector->data + slot);
    return fits ? status : SKEP_READ_OUT_OF_RANGE;
}

static SkepReadStatus read_decimal(SkepVector *vector, size_t slot, const char *text, size_t length)
{
    SkepInt128 value = 0;
    SkepReadStatus status = skep_read_decimal(text, length, vector->type, &value);
    skep_vector_set_integer(vector, slot, value);
    return status;
}

static SkepReadStatus read_time(const char *text, size_t length, int precision, int64_t *value)
{
    *value = 0;
    SkepReadStatus status = skep_read_time(text, length, value);
    *value -= *value % (int64_t) skep_powers_of_ten[9 - precision];
    return status;
}

SkepReadStatus skep_vector_read_text(SkepVector *vector, size_t slot, const char *text,
                                     size_t length, const SkepTimeZone *zone)
{
    const SkepType *type = vector->type;
    int32_t *ints = vector->data;
    int64_t *words = vector->data;
    switch (type->id) {
    case SKEP_TYPE_BOOLEAN:
        return skep_read_boolean(text, length, (bool *) vector->data + slot);
    case SKEP_TYPE_TINYINT:
    case SKEP_TYPE_SMALLINT:
    case SKEP_TYPE_INT:
    case SKEP_TYPE_BIGINT:
        return read_integer(vector, slot, text, length);
    case SKEP_TYPE_DECIMAL:
        return read_decimal(vector, slot, text, length);
    case SKEP_TYPE_FLOAT:
        return skep_read_float(text, length, (float *) vector->data + slot);
    case SKEP_TYPE_DOUBLE:
        return skep_read_double(text, length, (double *) vector->data + slot);
    case SKEP_TYPE_STRING:
    case SKEP_TYPE_BINARY:
        ((SkepString *) vector->data)[slot] = skep_string(text, length);
        return SKEP_READ_OK;
    case SKEP_TYPE_DATE:
        return skep_read_date(text, length, ints + slot);
    case SKEP_TYPE_TIMESTAMP:
        return skep_read_timestamp(text, length, zone, words + slot);
    case SKEP_TYPE_TIMESTAMP_NTZ:
        return skep_read_timestamp(text, length, NULL, words + slot);
    case SKEP_TYPE_TIME:
        return read_time(text, length, type->precision, words + slot);
    case SKEP_TYPE_YEAR_MONTH:
        return skep_read_year_month(text, length, type, ints + slot);
    case SKEP_TYPE_DAY_TIME:
        return skep_read_day_time(text, length, type, words + slot);
    case SKEP_TYPE_INTERVAL:
        return skep_read_interval(text, length, (SkepInterval *) vector->data + slot);
    default:
        return SKEP_READ_MALFORMED;
    }
}
