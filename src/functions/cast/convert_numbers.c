/* convert_numbers.c - casts among booleans, integers, decimals and floating point.
 *
 * Integers and decimals are one case: a word and a scale. A batch whose measured magnitude shows
 * that nothing can overflow goes through plain loops; any other goes row by row. */
#include <math.h>

#include "functions/cast/converters.h"
#include "types/decimal.h"
#include "vector/selection.h"

/* Integers below 2^53, and powers of ten up to this one, are exact as doubles. */
#define EXACT_DOUBLE_BITS 53
#define EXACT_DOUBLE_POWER 22

static SKEP_SIMD uint64_t fold_magnitudes(const int64_t *words, size_t n_rows)
{
    uint64_t folded = 0;
    for (size_t row = 0; row < n_rows; row++)
        folded |= (uint64_t) (words[row] ^ (words[row] >> 63));
    return folded;
}

/* The magnitude of the values, measured unless what is known of it is at most `enough`. */
static unsigned magnitude_bits(const SkepConverting *run, const int64_t *words, unsigned enough)
{
    const SkepVector *in = run->in;
    unsigned known = in->magnitude_bits;
    if (known == 0)
        known = 8 * (unsigned) skep_physical_size(in->physical) - 1;
    if (known <= enough)
        return known;
    uint64_t folded = fold_magnitudes(words, run->n_rows);
    if (in->valid != NULL && skep_bit_width(folded) > enough) {
        folded = 0;
        for (size_t row = 0; row < run->n_rows; row++) {
            if (skep_bit_is_set(in->valid, row))
                folded |= (uint64_t) (words[row] ^ (words[row] >> 63));
        }
    }
    return skep_bit_width(folded | 1);
}

/* NULL if some value needs more than 64 bits. */
static const int64_t *words_of(const SkepConverting *run)
{
    if (run->in->physical != SKEP_PHYSICAL_INT128)
        return skep_vector_words(run->arena, run->in, run->n_rows);
    const SkepInt128 *values = run->in->data;
    int64_t *words = skep_new_unset(run->arena, int64_t, run->n_rows);
    for (size_t row = 0; row < run->n_rows; row++) {
        words[row] = (int64_t) values[row];
        if (words[row] != values[row] && !skep_vector_is_null(run->in, row))
            return NULL;
    }
    return words;
}

/* Exact to exact. */

static SKEP_SIMD void multiply_words(const int64_t *restrict words, int64_t factor, size_t n_rows,
                                     int64_t *restrict products)
{
    for (size_t row = 0; row < n_rows; row++)
        products[row] = words[row] * factor;
}

static void divide_words(const int64_t *words, int64_t divisor, bool round, size_t n_rows,
                         int64_t *quotients)
{
    int64_t half = round ? divisor / 2 : 0;
    for (size_t row = 0; row < n_rows; row++)
        quotients[row] = (words[row] + (words[row] < 0 ? -half : half)) / divisor;
}

static SKEP_SIMD void store_words(const int64_t *restrict words, size_t n_rows,
                                  SkepPhysical physical, void *restrict data)
{
    if (physical == SKEP_PHYSICAL_INT8) {
        for (size_t row = 0; row < n_rows; row++)
            ((int8_t *) data)[row] = (int8_t) words[row];
    } else if (physical == SKEP_PHYSICAL_INT16) {
        for (size_t row = 0; row < n_rows; row++)
            ((int16_t *) data)[row] = (int16_t) words[row];
    } else if (physical == SKEP_PHYSICAL_INT32) {
        for (size_t row = 0; row < n_rows; row++)
            ((int32_t *) data)[row] = (int32_t) words[row];
    } else {
        for (size_t row = 0; row < n_rows; row++)
            ((SkepInt128 *) data)[row] = words[row];
    }
}

/* The most bits that an input may have for its result to fit both the type and a word. */
static int safe_input_bits(const SkepType *to, int added_digits)
{
    SkepInt128 limit = INT64_MAX;
    if (to->id != SKEP_TYPE_DECIMAL)
        limit = skep_integral_maximum(to) + (SkepInt128) 1;
    else if (to->precision <= SKEP_MAX_INT64_PRECISION)
        limit = skep_powers_of_ten[to->precision] - 1;
    if (added_digits < 0) /* below 2^62 there is room to round */
        limit = MIN((limit - 1) * skep_powers_of_ten[-added_digits], INT64_MAX);
    else if (added_digits > 0)
        limit /= skep_powers_of_ten[added_digits];
    return (int) skep_bit_width((uint64_t) limit) - 1;
}

/* False, having done nothing, if some value may overflow. */
static bool convert_words(SkepConverting *run)
{
    const SkepType *to = run->conversion->to;
    int added_digits = to->scale - run->conversion->from->scale;
    const int64_t *words = ABS(added_digits) <= SKEP_MAX_INT64_PRECISION ? words_of(run) : NULL;
    int safe_bits = words != NULL ? safe_input_bits(to, added_digits) : 0;
    if (safe_bits <= 0)
        return false;
    unsigned bits = magnitude_bits(run, words, (unsigned) safe_bits);
    if (bits > (unsigned) safe_bits)
        return false;

    if (added_digits != 0) {
        int64_t *scaled = skep_new_unset(run->arena, int64_t, run->n_rows);
        int64_t power = (int64_t) skep_powers_of_ten[ABS(added_digits)];
        if (added_digits > 0) {
            multiply_words(words, power, run->n_rows, scaled);
            bits += skep_bit_width((uint64_t) power);
        } else {
            divide_words(words, power, to->id == SKEP_TYPE_DECIMAL, run->n_rows, scaled);
        }
        words = scaled;
    }
    SkepVector *out = run->out;
    out->magnitude_bits = (uint8_t) MIN(bits, 63);
    if (out->physical == SKEP_PHYSICAL_INT128 && run->may_stay_narrow)
        out->physical = SKEP_PHYSICAL_INT64;
    if (out->physical == SKEP_PHYSICAL_INT64)
        out->data = (int64_t *) words;
    else
        store_words(words, run->n_rows, out->physical, out->data);
    return true;
}

static bool convert_exact_row(SkepConverting *run, size_t row)
{
    const SkepConversion *conversion = run->conversion;
    SkepInt128 value = skep_vector_int128(run->in, row);
    int scale = conversion->from->scale;
    if (conversion->to->id == SKEP_TYPE_DECIMAL) {
        if (!skep_decimal_rescale(value, scale, conversion->to, &value))
            return skep_reject_overflow(run, row);
    } else {
        if (scale > 0)
            value /= skep_powers_of_ten[scale];
        if (conversion->rules.mode != SKEP_MODE_LEGACY &&
            !skep_integral_holds(conversion->to, value))
            return skep_reject_overflow(run, row);
    }
    skep_vector_set_integer(run->out, row, value);
    return true;
}

static bool convert_exact(SkepConverting *run)
{
    return convert_words(run) || skep_convert_rows(run, convert_exact_row);
}

/* To floating point. */

static SKEP_SIMD void words_to_doubles(const int64_t *restrict words, double divisor, size_t n_rows,
                                       double *restrict doubles)
{
    if (divisor == 1) {
        for (size_t row = 0; row < n_rows; row++)
            doubles[row] = (double) words[row];
    } else {
        for (size_t row = 0; row < n_rows; row++)
            doubles[row] = (double) words[row] / divisor;
    }
}

static bool exact_row_to_floating(SkepConverting *run, size_t row)
{
    SkepInt128 value = skep_vector_int128(run->in, row);
    int scale = run->conversion->from->scale;
    if (scale == 0 && run->out->physical == SKEP_PHYSICAL_FLOAT) /* rounded once, not twice */
        ((float *) run->out->data)[row] = (float) value;
    else
        skep_vector_set_double(run->out, row, skep_decimal_to_double(value, scale));
    return true;
}

static bool exact_to_floating(SkepConverting *run)
{
    int scale = run->conversion->from->scale;
    bool to_double = run->out->physical == SKEP_PHYSICAL_DOUBLE;
    const int64_t *words = to_double && scale <= EXACT_DOUBLE_POWER ? words_of(run) : NULL;
    if (words == NULL ||
        (scale > 0 && magnitude_bits(run, words, EXACT_DOUBLE_BITS) > EXACT_DOUBLE_BITS))
        return skep_convert_rows(run, exact_row_to_floating);
    words_to_doubles(words, (double) skep_powers_of_ten[scale], run->n_rows, run->out->data);
    return true;
}

static bool float_to_double(SkepConverting *run)
{
    const float *in = run->in->data;
    double *results = run->out->data;
    for (size_t row = 0; row < run->n_rows; row++)
        results[row] = in[row];
    return true;
}

static bool double_to_float(SkepConverting *run)
{
    const double *in = run->in->data;
    float *results = run->out->data;
    for (size_t row = 0; row < run->n_rows; row++)
        results[row] = (float) in[row];
    return true;
}

/* From floating point. */

static bool floating_to_integral(SkepConverting *run)
{
    const SkepType *to = run->conversion->to;
    double maximum = (double) skep_integral_maximum(to);
    double minimum = (double) ~skep_integral_maximum(to);
    for (size_t row = 0; row < run->n_rows; row++) {
        double value = trunc(skep_vector_double(run->in, row));
        int64_t whole = skep_saturate_double(value);
        if (G_UNLIKELY(!(value >= minimum && value <= maximum))) {
            if (run->conversion->rules.mode != SKEP_MODE_LEGACY &&
                !skep_vector_is_null(run->in, row) && !skep_reject_overflow(run, row))
                return false;
            if (to->id != SKEP_TYPE_BIGINT) /* Java goes by way of int */
                whole = CLAMP(whole, INT32_MIN, INT32_MAX);
        }
        skep_vector_set_integer(run->out, row, whole);
    }
    return true;
}

/* The result is defined by the digits that the double prints as. Away from a tie, the product
 * with a power of ten rounds the same way, and costs far less. */
static bool round_quickly(double value, const SkepType *to, SkepInt128 *result)
{
    if (to->scale > SKEP_MAX_INT64_PRECISION)
        return false;
    double scaled = fabs(value) * (double) (int64_t) skep_powers_of_ten[to->scale];
    if (scaled >= 0x1p40)
        return false;
    int64_t nearest = (int64_t) (scaled + 0.5);
    *result = value < 0 ? -nearest : nearest;
    return fabs(scaled - (double) nearest) < 0.499 && nearest < skep_powers_of_ten[to->precision];
}

static bool floating_row_to_decimal(SkepConverting *run, size_t row)
{
    double value = skep_vector_double(run->in, row);
    const SkepType *to = run->conversion->to;
    SkepInt128 result;
    if (!isfinite(value))
        return skep_converting_set_null(run, row);
    if (!round_quickly(value, to, &result) && !skep_decimal_from_double(value, to, &result))
        return skep_reject_overflow(run, row);
    skep_vector_set_integer(run->out, row, result);
    return true;
}

static bool floating_to_decimal(SkepConverting *run)
{
    return skep_convert_rows(run, floating_row_to_decimal);
}

static bool number_to_boolean(SkepConverting *run)
{
    int8_t *results = run->out->data;
    bool floating = skep_type_is_floating(run->conversion->from);
    for (size_t row = 0; row < run->n_rows; row++)
        results[row] = floating ? skep_vector_double(run->in, row) != 0
                                : skep_vector_int128(run->in, row) != 0;
    return true;
}

/* Choosing. */

static bool exact_may_overflow(const SkepType *from, const SkepType *to)
{
    if (to->id != SKEP_TYPE_DECIMAL && from->id != SKEP_TYPE_DECIMAL)
        return from->id > to->id;
    const SkepType *source = skep_decimal_for_type(from);
    int digits = source->precision - source->scale;
    if (to->id != SKEP_TYPE_DECIMAL)
        return skep_powers_of_ten[digits] > skep_integral_maximum(to);
    return digits + (to->scale < source->scale) > to->precision - to->scale;
}

void skep_choose_number_conversion(SkepConversion *conversion)
{
    const SkepType *from = conversion->from;
    const SkepType *to = conversion->to;
    bool may_overflow = false;
    if (from->id == to->id && to->id != SKEP_TYPE_DECIMAL) {
        conversion->convert = skep_convert_by_relabeling;
    } else if (to->id == SKEP_TYPE_BOOLEAN) {
        conversion->convert = number_to_boolean;
    } else if (!skep_type_is_floating(from)) {
        conversion->convert = skep_type_is_floating(to) ? exact_to_floating : convert_exact;
        may_overflow = !skep_type_is_floating(to) && exact_may_overflow(from, to);
    } else if (skep_type_is_floating(to)) {
        conversion->convert = to->id == SKEP_TYPE_DOUBLE ? float_to_double : double_to_float;
    } else {
        conversion->may_give_null = to->id == SKEP_TYPE_DECIMAL;
        conversion->convert =
            conversion->may_give_null ? floating_to_decimal : floating_to_integral;
        may_overflow = true;
    }
    bool wraps = conversion->rules.mode == SKEP_MODE_LEGACY && skep_type_is_integral(to);
    if (may_overflow && !wraps)
        skep_conversion_may_reject(conversion);
}
