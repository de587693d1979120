/* decimals.c - arithmetic on decimals.
 *
 * Types are wide, but values are mostly small. When the operands' magnitudes prove that a sum or a
 * product fits in 64 bits, it is computed so, with no check, and passed on narrow. */
#include "functions/operators/arithmetic.h"
#include "types/decimal.h"
#include "vector/narrow.h"

#define MAX_WORD_BITS 62

/* An operand in 64 bits. Outside NULLs its values lie in [-2^bits, 2^bits). */
typedef struct {
    const int64_t *values;
    unsigned bits;
    bool measured;
    int64_t factor; /* brings it to the scale of a sum */
} Words;

static SKEP_SIMD uint64_t fold_magnitudes(const int64_t *values, size_t n)
{
    uint64_t folded = 0;
    for (size_t row = 0; row < n; row++)
        folded |= (uint64_t) (values[row] ^ (values[row] >> 63));
    return folded;
}

static unsigned measure(const int64_t *values, const uint64_t *valid, size_t n)
{
    if (valid == NULL)
        return skep_bit_width(fold_magnitudes(values, n));
    uint64_t folded = 0;
    for (size_t row = 0; row < n; row++) {
        int64_t value = values[row] & -(int64_t) skep_bit_is_set(valid, row);
        folded |= (uint64_t) (value ^ (value >> 63));
    }
    return skep_bit_width(folded);
}

static bool find_words(const SkepCall *call, size_t index, Words *words)
{
    SkepVector operand = call->args[index];
    if (operand.physical != SKEP_PHYSICAL_INT64) {
        operand.constant = false;
        skep_vector_try_narrow(call->arena, &operand, call->n_rows);
    }
    if (operand.physical != SKEP_PHYSICAL_INT64)
        return false;
    *words = (Words){ .values = operand.data, .bits = operand.magnitude_bits, .factor = 1 };
    if (operand.constant) {
        words->bits = measure(words->values, NULL, 1);
        words->measured = true;
    } else if (words->bits == 0) {
        int precision = MIN(operand.type->precision, SKEP_MAX_INT64_PRECISION + 1);
        words->bits = MIN(63, skep_bit_width((uint64_t) skep_powers_of_ten[precision]));
    }
    return true;
}

static unsigned scaled_bits(const Words *words)
{
    return words->bits + skep_bit_width((uint64_t) ABS(words->factor) - 1);
}

/* Results lie in [-2^bits, 2^bits). */
static unsigned result_bits(SkepArithmetic operation, const Words *a, const Words *b)
{
    if (operation == SKEP_MULTIPLY)
        return a->bits + b->bits + 1;
    return MAX(scaled_bits(a), scaled_bits(b)) + 1;
}

static void tighten(Words *words, const SkepVector *operand, size_t n_rows)
{
    if (!words->measured)
        words->bits = measure(words->values, operand->valid, n_rows);
}

static SKEP_SIMD void add_words(const int64_t *restrict a, int64_t a_factor,
                                const int64_t *restrict b, int64_t b_factor, int64_t *restrict out,
                                size_t n)
{
    if (a_factor == 1 && b_factor == 1) {
        for (size_t row = 0; row < n; row++)
            out[row] = a[row] + b[row];
    } else if (a_factor == 1 && b_factor == -1) {
        for (size_t row = 0; row < n; row++)
            out[row] = a[row] - b[row];
    } else {
        for (size_t row = 0; row < n; row++)
            out[row] = a[row] * a_factor + b[row] * b_factor;
    }
}

/* As in 1 - discount, where the constant is the one to be scaled. */
static SKEP_SIMD void add_constant(int64_t constant, const int64_t *restrict values, bool subtract,
                                   int64_t *restrict out, size_t n)
{
    int64_t flip = -(int64_t) subtract;
    for (size_t row = 0; row < n; row++)
        out[row] = constant - flip + (values[row] ^ flip);
}

static SKEP_SIMD void multiply_words(const int64_t *restrict a, const int64_t *restrict b,
                                     int64_t *restrict out, size_t n)
{
    for (size_t row = 0; row < n; row++)
        out[row] = a[row] * b[row];
}

static void compute_words(const SkepCall *call, const Words *a, const Words *b, int64_t *results)
{
    size_t n = call->n_rows;
    if (skep_call_choice(call) == SKEP_MULTIPLY)
        multiply_words(a->values, b->values, results, n);
    else if (call->args[0].constant && ABS(b->factor) == 1)
        add_constant(a->values[0] * a->factor, b->values, b->factor < 0, results, n);
    else if (call->args[1].constant && a->factor == 1)
        add_constant(b->values[0] * b->factor, a->values, false, results, n);
    else
        add_words(a->values, a->factor, b->values, b->factor, results, n);
}

/* Of two words, even scaled ones, the sum and the product have fewer than 38 digits. */
static void compute_wide(const SkepCall *call, const Words *a, const Words *b, SkepInt128 *results)
{
    bool multiplies = skep_call_choice(call) == SKEP_MULTIPLY;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepInt128 left = a->values[row];
        SkepInt128 right = b->values[row];
        results[row] = multiplies ? left * right : left * a->factor + right * b->factor;
    }
}

/* False unless the operands are words and the result needs no rounding. */
static bool try_words(const SkepCall *call, SkepVector *out)
{
    SkepArithmetic operation = skep_call_choice(call);
    int a_scale = call->args[0].type->scale;
    int b_scale = call->args[1].type->scale;
    int scale = operation == SKEP_MULTIPLY ? a_scale + b_scale : MAX(a_scale, b_scale);
    Words a;
    Words b;
    if (operation > SKEP_MULTIPLY || scale != out->type->scale ||
        ABS(a_scale - b_scale) > SKEP_MAX_INT64_PRECISION || !find_words(call, 0, &a) ||
        !find_words(call, 1, &b))
        return false;
    if (operation != SKEP_MULTIPLY) {
        a.factor = (int64_t) skep_powers_of_ten[scale - a_scale];
        b.factor = (int64_t) skep_powers_of_ten[scale - b_scale] * (operation == SKEP_ADD ? 1 : -1);
    }
    bool is_wide = out->physical == SKEP_PHYSICAL_INT128;
    if (is_wide && result_bits(operation, &a, &b) > MAX_WORD_BITS) {
        tighten(&a, &call->args[0], call->n_rows);
        tighten(&b, &call->args[1], call->n_rows);
    }
    unsigned bits = result_bits(operation, &a, &b) + (operation == SKEP_SUBTRACT);
    if (is_wide && bits > MAX_WORD_BITS + 1) {
        compute_wide(call, &a, &b, out->data);
        return true;
    }
    compute_words(call, &a, &b, out->data);
    out->physical = SKEP_PHYSICAL_INT64;
    out->magnitude_bits = (uint8_t) MIN(bits, 63);
    return true;
}

typedef struct {
    SkepInt128 value;
    int scale;
} Decimal;

static bool positive_remainder(Decimal a, Decimal b, const SkepType *type, SkepInt128 *result)
{
    const SkepType *widest = skep_type_decimal(SKEP_MAX_PRECISION, type->scale);
    if (!skep_decimal_remainder(a.value, a.scale, b.value, b.scale, type, result))
        return false;
    if (*result >= 0 || b.value < 0)
        return true;
    return skep_decimal_add(*result, type->scale, b.value, b.scale, widest, result) &&
           skep_decimal_fits(*result, type->precision);
}

/* The rounded quotient is one too far from zero just when the remainder is half the divisor or
 * more. */
static bool quotient(Decimal a, Decimal b, SkepInt128 *result)
{
    int scale = MAX(a.scale, b.scale);
    SkepInt128 remainder;
    SkepInt128 divisor;
    const SkepType *type = skep_type_decimal(SKEP_MAX_PRECISION, scale);
    if (!skep_decimal_remainder(a.value, a.scale, b.value, b.scale, type, &remainder) ||
        !skep_decimal_divide(a.value, a.scale, b.value, b.scale,
                             skep_type_decimal(SKEP_MAX_PRECISION, 0), result))
        return false;
    bool overflows = __builtin_mul_overflow(b.value, skep_powers_of_ten[scale - b.scale], &divisor);
    if (overflows ? *result != 0 : 2 * skep_magnitude(remainder) >= skep_magnitude(divisor))
        *result -= *result < 0 ? -1 : 1;
    return true;
}

static bool compute(SkepArithmetic operation, Decimal a, Decimal b, const SkepType *type,
                    SkepInt128 *result)
{
    switch (operation) {
    case SKEP_ADD:
        return skep_decimal_add(a.value, a.scale, b.value, b.scale, type, result);
    case SKEP_SUBTRACT:
        return skep_decimal_add(a.value, a.scale, -b.value, b.scale, type, result);
    case SKEP_MULTIPLY:
        return skep_decimal_multiply(a.value, a.scale, b.value, b.scale, type, result);
    case SKEP_DIVIDE:
        return skep_decimal_divide(a.value, a.scale, b.value, b.scale, type, result);
    case SKEP_QUOTIENT:
        return quotient(a, b, result);
    case SKEP_REMAINDER:
        return skep_decimal_remainder(a.value, a.scale, b.value, b.scale, type, result);
    default:
        return positive_remainder(a, b, type, result);
    }
}

static Decimal decimal_at(const SkepVector *operand, size_t row)
{
    if (operand->physical == SKEP_PHYSICAL_INT64)
        return (Decimal){ ((const int64_t *) operand->data)[row], operand->type->scale };
    return (Decimal){ ((const SkepInt128 *) operand->data)[row], operand->type->scale };
}

static bool compute_row(SkepCall *call, SkepVector *out, size_t row, SkepInt128 *result,
                        GError **error)
{
    SkepArithmetic operation = skep_call_choice(call);
    Decimal b = decimal_at(&call->args[1], row);
    if (operation >= SKEP_DIVIDE && b.value == 0)
        return skep_reject_zero_divisor(call, out, row, error);
    bool fits = compute(operation, decimal_at(&call->args[0], row), b, out->type, result);
    if (operation == SKEP_QUOTIENT && call->mode != SKEP_MODE_LEGACY)
        fits = fits && *result == (int64_t) *result;
    return fits || skep_reject_result(call, out, row, error);
}

bool skep_decimal_arithmetic(SkepCall *call, SkepVector *out, GError **error)
{
    if (call->context->fast_paths && try_words(call, out))
        return true;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepInt128 result = 0;
        if (!skep_vector_is_null(out, row) && !compute_row(call, out, row, &result, error))
            return false;
        skep_vector_set_integer(out, row, result);
    }
    return true;
}
