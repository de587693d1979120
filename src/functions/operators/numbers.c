/* numbers.c - arithmetic on integers and floating-point numbers. */
#include <math.h>

#include "functions/operators/arithmetic.h"
#include "vector/selection.h"

bool skep_reject_zero_divisor(SkepCall *call, SkepVector *out, size_t row, GError **error)
{
    bool remainder = skep_call_choice(call) >= SKEP_REMAINDER;
    return skep_vector_is_null(out, row) ||
           skep_call_reject(call, out, row, error,
                            remainder ? SKEP_ERROR_REMAINDER_BY_ZERO : SKEP_ERROR_DIVIDE_BY_ZERO,
                            "Division by zero. Use %s to get NULL instead.",
                            remainder ? "try_mod" : "try_divide");
}

bool skep_reject_result(SkepCall *call, SkepVector *out, size_t row, GError **error)
{
    SkepCondition condition = SKEP_ERROR_ARITHMETIC_OVERFLOW;
    if (out->type->id == SKEP_TYPE_DECIMAL)
        condition = SKEP_ERROR_NUMERIC_VALUE_OUT_OF_RANGE__WITH_SUGGESTION;
    else if (out->type->id < SKEP_TYPE_INT && call->n_args == 2)
        condition = SKEP_ERROR_BINARY_ARITHMETIC_OVERFLOW;
    return skep_vector_is_null(out, row) ||
           skep_call_reject(call, out, row, error, condition,
                            "The result of %s does not fit in %s. Cast to a wider type, or use "
                            "try_add and its kin to get NULL instead.",
                            call->expr->name, skep_type_sql(call->arena, out->type));
}

static SkepInt128 exact_result(const SkepCall *call, size_t row)
{
    SkepInt128 a = skep_vector_integer(&call->args[0], row);
    if (call->n_args == 1)
        return -a;
    int64_t b = skep_vector_integer(&call->args[1], row);
    if (skep_call_choice(call) == SKEP_MULTIPLY)
        return a * b;
    return skep_call_choice(call) == SKEP_ADD ? a + b : a - b;
}

/* A fast loop may have wrapped around, perhaps only in garbage under a NULL. */
static bool check_rows(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows && call->mode != SKEP_MODE_LEGACY; row++) {
        if (exact_result(call, row) != skep_vector_integer(out, row) &&
            !skep_reject_result(call, out, row, error))
            return false;
    }
    return true;
}

/* Integers below 2^31 in magnitude divide exactly as doubles, which processors do several at a
 * time. Returns false, with garbage in the results, if a value is larger or a divisor is 0. */
static SKEP_SIMD bool divide_small(SkepArithmetic operation, const int64_t *restrict a,
                                   const int64_t *restrict b, int64_t *restrict out, size_t n)
{
    uint64_t large = 0;
    for (size_t row = 0; row < n; row++)
        large |= ((uint64_t) (a[row] + INT32_MAX) > 2ULL * INT32_MAX) |
                 ((uint64_t) (b[row] + INT32_MAX) > 2ULL * INT32_MAX) | (b[row] == 0);
    if (large)
        return false;
    for (size_t row = 0; row < n; row++) {
        int32_t dividend = (int32_t) a[row];
        int32_t divisor = (int32_t) b[row];
        int32_t quotient = (int32_t) ((double) dividend / divisor);
        int32_t remainder = dividend - quotient * divisor;
        if (operation == SKEP_POSITIVE_REMAINDER && remainder < 0 && divisor > 0)
            remainder += divisor;
        out[row] = operation == SKEP_QUOTIENT ? quotient : remainder;
    }
    return true;
}

static bool divide_any(SkepCall *call, const int64_t *a, const int64_t *b, int64_t *results,
                       SkepVector *out, GError **error)
{
    SkepArithmetic operation = skep_call_choice(call);
    for (size_t row = 0; row < call->n_rows; row++) {
        results[row] = 0;
        if (b[row] == 0) {
            if (!skep_reject_zero_divisor(call, out, row, error))
                return false;
        } else if (operation == SKEP_QUOTIENT) {
            results[row] = b[row] == -1 ? -a[row] : a[row] / b[row];
            if (b[row] == -1 && a[row] == INT64_MIN && call->mode != SKEP_MODE_LEGACY &&
                !skep_reject_result(call, out, row, error))
                return false;
        } else if (b[row] != -1) {
            results[row] = a[row] % b[row];
            if (operation == SKEP_POSITIVE_REMAINDER && results[row] < 0 && b[row] > 0)
                results[row] += b[row];
        }
    }
    return true;
}

static bool divide_integers(SkepCall *call, SkepVector *out, GError **error)
{
    size_t n_rows = call->n_rows;
    const int64_t *a = skep_vector_words(call->arena, &call->args[0], n_rows);
    const int64_t *b = skep_vector_words(call->arena, &call->args[1], n_rows);
    bool in_place = out->physical == SKEP_PHYSICAL_INT64;
    int64_t *results = in_place ? out->data : skep_new_unset(call->arena, int64_t, n_rows);
    if (!divide_small(skep_call_choice(call), a, b, results, n_rows) &&
        !divide_any(call, a, b, results, out, error))
        return false;
    if (out->physical == SKEP_PHYSICAL_INT32) {
        for (size_t row = 0; row < n_rows; row++)
            ((int32_t *) out->data)[row] = (int32_t) results[row];
    } else if (!in_place) {
        for (size_t row = 0; row < n_rows; row++)
            skep_vector_set_integer(out, row, results[row]);
    }
    return true;
}

#define T int8_t
#define TYPED(name) name##_int8
#include "functions/operators/integers_template.h"
#define T int16_t
#define TYPED(name) name##_int16
#include "functions/operators/integers_template.h"
#define T int32_t
#define TYPED(name) name##_int32
#include "functions/operators/integers_template.h"
#define T int64_t
#define TYPED(name) name##_int64
#include "functions/operators/integers_template.h"
#define T float
#define TYPED(name) name##_float
#include "functions/operators/floating_template.h"
#define T double
#define TYPED(name) name##_double
#include "functions/operators/floating_template.h"

/* Only decimals are so wide, and their negation always fits. */
static bool negate_int128(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepInt128 *in = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++)
        ((SkepInt128 *) out->data)[row] = -in[row];
    return true;
}

SkepKernel skep_arithmetic_kernel(SkepPhysical physical)
{
    static const SkepKernel kernels[SKEP_N_PHYSICAL] = {
        [SKEP_PHYSICAL_INT8] = arithmetic_int8,   [SKEP_PHYSICAL_INT16] = arithmetic_int16,
        [SKEP_PHYSICAL_INT32] = arithmetic_int32, [SKEP_PHYSICAL_INT64] = arithmetic_int64,
        [SKEP_PHYSICAL_FLOAT] = arithmetic_float, [SKEP_PHYSICAL_DOUBLE] = arithmetic_double,
    };
    return kernels[physical];
}

SkepKernel skep_negation_kernel(SkepPhysical physical)
{
    static const SkepKernel kernels[SKEP_N_PHYSICAL] = {
        [SKEP_PHYSICAL_INT8] = negate_int8,     [SKEP_PHYSICAL_INT16] = negate_int16,
        [SKEP_PHYSICAL_INT32] = negate_int32,   [SKEP_PHYSICAL_INT64] = negate_int64,
        [SKEP_PHYSICAL_INT128] = negate_int128, [SKEP_PHYSICAL_FLOAT] = negate_float,
        [SKEP_PHYSICAL_DOUBLE] = negate_double,
    };
    return kernels[physical];
}
