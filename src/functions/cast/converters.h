/* converters.h - what the files of this folder share. */
#pragma once

#include "functions/cast/conversion.h"

/* Each sets `convert`, and says what may go wrong, for a pair of types of its family. */
void skep_choose_number_conversion(SkepConversion *conversion);
void skep_choose_temporal_conversion(SkepConversion *conversion);
void skep_choose_conversion_from_text(SkepConversion *conversion);
void skep_choose_conversion_to_text(SkepConversion *conversion);
void skep_choose_variant_conversion(SkepConversion *conversion);

/* For values that are stored alike in both types. */
bool skep_convert_by_relabeling(SkepConverting *run);

/* Notes that some values fail with ANSI on, and give NULL otherwise. */
void skep_conversion_may_reject(SkepConversion *conversion);

/* These fail in ANSI mode, and otherwise make the row NULL and return true. */
bool skep_reject_malformed(SkepConverting *run, size_t row);
bool skep_reject_overflow(SkepConverting *run, size_t row);
/* This one fails with ANSI off too. */
bool skep_refuse_overflow(SkepConverting *run, size_t row);

static inline bool skep_converting_set_null(SkepConverting *run, size_t row)
{
    skep_vector_set_null(run->out, run->arena, run->n_rows, row);
    return true;
}

/* Runs `convert_row` for each row that is not NULL. */
static SKEP_ALWAYS_INLINE bool skep_convert_rows(SkepConverting *run,
                                                 bool (*convert_row)(SkepConverting *, size_t))
{
    const uint64_t *valid = run->in->valid;
    for (size_t row = 0; row < run->n_rows; row++) {
        if ((valid == NULL || skep_bit_is_set(valid, row)) && !convert_row(run, row))
            return false;
    }
    return true;
}

/* The greatest value of an integral type; the least is its complement. */
static inline int64_t skep_integral_maximum(const SkepType *type)
{
    return INT64_MAX >> (64 - 8 * skep_physical_size(type->physical));
}

static inline bool skep_integral_holds(const SkepType *type, SkepInt128 value)
{
    return value <= skep_integral_maximum(type) && value >= ~skep_integral_maximum(type);
}

/* As Java converts: toward zero, to the nearest value that fits, and NaN to 0. */
static inline int64_t skep_saturate_double(double value)
{
    if (value > -0x1p63 && value < 0x1p63)
        return (int64_t) value;
    if (value > 0)
        return INT64_MAX;
    return value < 0 ? INT64_MIN : 0;
}
