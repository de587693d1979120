/* statistics.c - which of a file's bounds can be used, and what they mean in the table's type. */
#include <math.h>

#include "storage/formats/columns.h"
#include "storage/formats/julian.h"
#include "storage/formats/parquet/values.h"

static bool read_integer_bound(const ParquetField *field, SkepInput bound, int64_t *value)
{
    const ParquetElement *element = field->element;
    size_t size = skep_input_left(&bound);
    if (element->type >= PARQUET_BYTE_ARRAY) {
        SkepInt128 wide = 0;
        bool fits = skep_parquet_read_big_endian(bound.next, size, &wide);
        *value = (int64_t) wide;
        return fits && *value == wide;
    }
    if (element->type == PARQUET_INT96 || size != skep_parquet_value_size(element))
        return false;
    *value = (int64_t) skep_input_fixed(&bound, size);
    if (element->type == PARQUET_INT32 && !element->annotation.is_unsigned)
        *value = (int32_t) *value;
    return skep_parquet_scale_time(element, value);
}

static bool read_floating_bound(const ParquetElement *element, SkepInput bound, double *value)
{
    float narrow;
    if (skep_input_left(&bound) != skep_parquet_value_size(element))
        return false;
    if (element->type == PARQUET_FLOAT)
        *value = *(float *) memcpy(&narrow, bound.next, sizeof narrow);
    else
        memcpy(value, bound.next, sizeof *value);
    return !isnan(*value);
}

/* Values so early may move to another calendar as they are read. */
static bool may_be_rebased(const ParquetFooter *footer, const SkepType *type, int64_t low)
{
    return footer->calendar != PARQUET_CALENDAR_GREGORIAN &&
           ((type->id == SKEP_TYPE_DATE && low < SKEP_FIRST_GREGORIAN_DAY) ||
            (type->id == SKEP_TYPE_TIMESTAMP && low < SKEP_MICROS_AT_1900));
}

static bool read_bounds(const ParquetFooter *footer, const ParquetField *field,
                        const ParquetStatistics *stored, const SkepType *wanted,
                        SkepPieceStatistics *out)
{
    const ParquetElement *element = field->element;
    if (stored->low.next == NULL || stored->high.next == NULL)
        return false;
    if (stored->signed_order &&
        (element->type >= PARQUET_BYTE_ARRAY || element->annotation.is_unsigned))
        return false;
    if (skep_column_keeps_integers(field->type, wanted))
        return read_integer_bound(field, stored->low, &out->low) &&
               read_integer_bound(field, stored->high, &out->high) && out->low <= out->high &&
               !may_be_rebased(footer, field->type, out->low);
    if (skep_type_is_floating(field->type))
        return read_floating_bound(element, stored->low, &out->low_double) &&
               read_floating_bound(element, stored->high, &out->high_double) &&
               out->low_double <= out->high_double;
    /* Other annotations of bytes, such as FLOAT16, order them in other ways. */
    bool ordered_as_bytes =
        field->type->id == SKEP_TYPE_STRING || element->annotation.kind == PARQUET_LOGICAL_NONE;
    if (field->type->physical != SKEP_PHYSICAL_STRING || !ordered_as_bytes)
        return false;
    out->low_string = skep_string((const char *) stored->low.next, skep_input_left(&stored->low));
    out->high_string =
        skep_string((const char *) stored->high.next, skep_input_left(&stored->high));
    return skep_string_compare(&out->low_string, &out->high_string) <= 0;
}

void skep_parquet_convert_statistics(const ParquetFooter *footer, const ParquetField *field,
                                     const ParquetStatistics *stored, const SkepType *wanted,
                                     SkepPieceStatistics *statistics)
{
    *statistics = (SkepPieceStatistics){
        .n_nulls = field->definition == 0 ? 0 : MAX(stored->n_nulls, -1),
        .n_distinct = MAX(stored->n_distinct, -1),
    };
    statistics->has_bounds = read_bounds(footer, field, stored, wanted, statistics);
}

const ParquetField *skep_parquet_find_leaf(const ParquetFooter *footer, const SkepField *column)
{
    size_t index;
    if (!skep_column_find(footer->root.type, column->name, &index, NULL) ||
        index == footer->root.n_children)
        return NULL;
    const ParquetField *field = &footer->root.children[index];
    bool fits = field->element != NULL && skep_column_can_convert(field->type, column->type);
    return fits ? field : NULL;
}

bool skep_parquet_piece_statistics(const SkepFooter *base, size_t piece, const SkepField *column,
                                   SkepPieceStatistics *statistics)
{
    const ParquetFooter *footer = (const ParquetFooter *) base;
    const ParquetField *field = skep_parquet_find_leaf(footer, column);
    if (field == NULL)
        return false;
    skep_parquet_convert_statistics(footer, field, &footer->chunks[piece][field->leaf].statistics,
                                    column->type, statistics);
    return true;
}
