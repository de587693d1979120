/* csv_infer.c - the type of a CSV column, as Spark's inferSchema finds it. */
#include "codecs/csv.h"
#include "types/decimal.h"

static bool reads_as(const SkepCsvOptions *options, const SkepType *type, SkepSlice field)
{
    SkepInt128 room;
    SkepVector vector = { type, &room, .physical = type->physical };
    return skep_csv_read_value(options, &vector, 0, field);
}

/* Of an integer's text; 0 for anything else. */
static size_t count_digits(SkepSlice field)
{
    size_t sign = field.length > 0 && (field.bytes[0] == '-' || field.bytes[0] == '+');
    for (size_t i = sign; i < field.length; i++) {
        if (!g_ascii_isdigit(field.bytes[i]))
            return 0;
    }
    return field.length - sign;
}

static const SkepType *type_of_field(const SkepCsvOptions *options, SkepSlice field)
{
    size_t n_digits = count_digits(field);
    for (SkepTypeId id = SKEP_TYPE_INT; n_digits > 0 && id <= SKEP_TYPE_BIGINT; id++) {
        if (reads_as(options, skep_type(id), field))
            return skep_type(id);
    }
    if (n_digits > 0 && n_digits <= SKEP_MAX_PRECISION)
        return skep_type_decimal((int) n_digits, 0);
    if (reads_as(options, skep_type(SKEP_TYPE_DOUBLE), field))
        return skep_type(SKEP_TYPE_DOUBLE);
    bool has_pattern = options->formats.texts[0] != NULL;
    if (options->prefers_date && (has_pattern || field.length == strlen("2000-01-01")) &&
        reads_as(options, skep_type(SKEP_TYPE_DATE), field))
        return skep_type(SKEP_TYPE_DATE);
    if (reads_as(options, skep_type(SKEP_TYPE_TIMESTAMP), field))
        return skep_type(SKEP_TYPE_TIMESTAMP);
    bool is_boolean =
        field.length >= strlen("true") && reads_as(options, skep_type(SKEP_TYPE_BOOLEAN), field);
    return skep_type(is_boolean ? SKEP_TYPE_BOOLEAN : SKEP_TYPE_STRING);
}

static const SkepType *merge(const SkepType *a, const SkepType *b)
{
    const SkepType *narrow = a->id < b->id ? a : b, *wide = a->id < b->id ? b : a;
    if (wide->id == SKEP_TYPE_DECIMAL && skep_type_is_numeric(narrow))
        return skep_type_decimal(MAX(skep_decimal_for_type(narrow)->precision, wide->precision), 0);
    if (narrow->id == SKEP_TYPE_NULL || narrow->id == wide->id ||
        (skep_type_is_numeric(narrow) && skep_type_is_numeric(wide)) ||
        narrow->id == SKEP_TYPE_DATE)
        return wide;
    return skep_type(SKEP_TYPE_STRING);
}

const SkepType *skep_csv_infer(const SkepCsvOptions *options, const SkepType *so_far,
                               SkepSlice field)
{
    if (so_far->id == SKEP_TYPE_STRING || field.length == 0 || skep_csv_is_null(options, field))
        return so_far;
    return merge(so_far, type_of_field(options, field));
}
