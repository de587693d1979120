/* compare.c - the kernel of the comparison operators. */
#include "vector/compare.h"

#include "functions/operators/comparison.h"
#include "vector/narrow.h"

#define IS_NAN(value) false
#define T int8_t
#define TYPED(name) name##_int8
#include "functions/operators/compare_template.h"
#define T int16_t
#define TYPED(name) name##_int16
#include "functions/operators/compare_template.h"
#define T int32_t
#define TYPED(name) name##_int32
#include "functions/operators/compare_template.h"
#define T int64_t
#define TYPED(name) name##_int64
#include "functions/operators/compare_template.h"
#define T SkepInt128
#define TYPED(name) name##_int128
#include "functions/operators/compare_template.h"

#undef IS_NAN
#define IS_NAN(value) (__builtin_isnan(value) != 0)
#define T float
#define TYPED(name) name##_float
#include "functions/operators/compare_template.h"
#define T double
#define TYPED(name) name##_double
#include "functions/operators/compare_template.h"

/* A short string is its two words, so no branch is needed. */
static SKEP_SIMD void equal_short(const SkepString *restrict strings, SkepString constant,
                                  uint8_t *restrict out, size_t n)
{
    for (size_t row = 0; row < n; row++)
        out[row] = (strings[row].words[0] == constant.words[0]) &
                   (strings[row].words[1] == constant.words[1]);
}

static void compare_strings(SkepComparison comparison, const void *left, const void *right,
                            uint8_t *out, size_t n)
{
    const SkepString *a = left;
    const SkepString *b = right;
    if (comparison == SKEP_EQUAL) {
        for (size_t row = 0; row < n; row++)
            out[row] = skep_string_equal(&a[row], &b[row]);
        return;
    }
    int limit = comparison == SKEP_LESS ? 0 : 1;
    for (size_t row = 0; row < n; row++)
        out[row] = skep_string_compare(&a[row], &b[row]) < limit;
}

static void compare_any(SkepComparison comparison, const SkepVector *a, const SkepVector *b,
                        uint8_t *out, size_t n)
{
    for (size_t row = 0; row < n; row++) {
        int order = skep_values_compare(a, row, b, row);
        out[row] = comparison == SKEP_EQUAL ? order == 0 : order < (comparison != SKEP_LESS);
    }
}

static bool is_short_constant(const SkepVector *vector)
{
    return vector->constant && vector->physical == SKEP_PHYSICAL_STRING &&
           skep_vector_string(vector, 0)->length <= SKEP_STRING_INLINE;
}

/* Makes a narrow and a wide decimal alike, and narrow if it can. */
static void match_widths(const SkepCall *call, SkepVector *a, SkepVector *b)
{
    a->constant = b->constant = false;
    skep_vector_try_narrow(call->arena, skep_vector_is_narrow(a) ? b : a, call->n_rows);
    if (a->physical != b->physical)
        skep_vector_widen(call->arena, skep_vector_is_narrow(a) ? a : b, call->n_rows);
}

static void compare_values(const SkepCall *call, SkepComparison comparison, SkepVector a,
                           SkepVector b, uint8_t *results)
{
    static void (*const loops[SKEP_N_PHYSICAL])(SkepComparison, const void *, const void *,
                                                uint8_t *, size_t) = {
        [SKEP_PHYSICAL_INT8] = compare_int8,     [SKEP_PHYSICAL_INT16] = compare_int16,
        [SKEP_PHYSICAL_INT32] = compare_int32,   [SKEP_PHYSICAL_INT64] = compare_int64,
        [SKEP_PHYSICAL_INT128] = compare_int128, [SKEP_PHYSICAL_FLOAT] = compare_float,
        [SKEP_PHYSICAL_DOUBLE] = compare_double, [SKEP_PHYSICAL_STRING] = compare_strings,
    };
    if (a.physical != b.physical)
        match_widths(call, &a, &b);
    bool has_loop = loops[a.physical] != NULL && a.type->collation == NULL;
    if (has_loop && comparison == SKEP_EQUAL && is_short_constant(&b))
        equal_short(a.data, *skep_vector_string(&b, 0), results, call->n_rows);
    else if (has_loop)
        loops[a.physical](comparison, a.data, b.data, results, call->n_rows);
    else
        compare_any(comparison, &a, &b, results, call->n_rows);
}

static void equate_nulls(const SkepVector *a, const SkepVector *b, uint8_t *results, size_t n_rows)
{
    for (size_t row = 0; row < n_rows && (a->valid != NULL || b->valid != NULL); row++) {
        int n_nulls = skep_vector_is_null(a, row) + skep_vector_is_null(b, row);
        results[row] = n_nulls == 0 ? results[row] : n_nulls == 2;
    }
}

bool skep_compare_kernel(SkepCall *call, SkepVector *out, GError **error)
{
    SkepComparison comparison = skep_call_choice(call);
    const SkepVector *a = &call->args[0];
    const SkepVector *b = &call->args[1];
    if (comparison == SKEP_EQUAL_OR_BOTH_NULL) {
        compare_values(call, SKEP_EQUAL, *a, *b, out->data);
        equate_nulls(a, b, out->data, call->n_rows);
    } else if (comparison >= SKEP_GREATER) {
        compare_values(call, comparison == SKEP_GREATER ? SKEP_LESS : SKEP_LESS_OR_EQUAL, *b, *a,
                       out->data);
    } else {
        compare_values(call, comparison, *a, *b, out->data);
    }
    return true;
}
