/* absolute.c - abs, for numbers and intervals. */
#include <math.h>

#include "functions/bind.h"

/* The fast loop saw a minimum value, but it may have been garbage under a NULL. */
static bool check_overflow(SkepCall *call, const SkepVector *out, GError **error)
{
    /* With ANSI off an integer wraps, but Spark still fails for an interval. */
    if (call->mode != SKEP_MODE_ANSI && !skep_type_is_ansi_interval(out->type))
        return true;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (!skep_vector_is_null(out, row) && skep_vector_int128(out, row) < 0)
            return skep_fail_at(error, SKEP_ERROR_ARITHMETIC_OVERFLOW, call->expr->span,
                                "The result of abs does not fit in %s.",
                                skep_type_sql(call->arena, out->type));
    }
    return true;
}

#define T int8_t
#define TYPED(name) name##_int8
#include "functions/math/absolute_template.h"
#define T int16_t
#define TYPED(name) name##_int16
#include "functions/math/absolute_template.h"
#define T int32_t
#define TYPED(name) name##_int32
#include "functions/math/absolute_template.h"
#define T int64_t
#define TYPED(name) name##_int64
#include "functions/math/absolute_template.h"
#define T SkepInt128
#define TYPED(name) name##_int128
#include "functions/math/absolute_template.h"

static bool absolute_float(SkepCall *call, SkepVector *out, GError **error)
{
    const float *in = call->args[0].data;
    float *results = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        results[row] = fabsf(in[row]);
    return true;
}

static bool absolute_double(SkepCall *call, SkepVector *out, GError **error)
{
    const double *in = call->args[0].data;
    double *results = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        results[row] = fabs(in[row]);
    return true;
}

static bool bind_absolute(SkepBinding *binding, GError **error)
{
    static const SkepKernel kernels[SKEP_N_PHYSICAL] = {
        [SKEP_PHYSICAL_INT8] = absolute_int8,     [SKEP_PHYSICAL_INT16] = absolute_int16,
        [SKEP_PHYSICAL_INT32] = absolute_int32,   [SKEP_PHYSICAL_INT64] = absolute_int64,
        [SKEP_PHYSICAL_INT128] = absolute_int128, [SKEP_PHYSICAL_FLOAT] = absolute_float,
        [SKEP_PHYSICAL_DOUBLE] = absolute_double,
    };
    const SkepType *type = binding->result_type;
    binding->implementation.kernel = kernels[type->physical];
    if (skep_type_is_ansi_interval(type))
        binding->implementation.flags |= SKEP_FAILS;
    else if (skep_type_is_integral(type))
        binding->implementation.flags |= SKEP_FAILS_IF_ANSI;
    return true;
}

const SkepFunction skep_absolute_functions[] = {
    {
        .name = "abs",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The magnitude of x. An integer type's minimum fails in ANSI mode, and is "
               "unchanged otherwise.",
        .examples = SKEP_EXAMPLES({ "abs(-12)", "12" }, { "abs(-0.50)", "0.50" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x NUMERIC|YEAR_MONTH|DAY_TIME) -> x", .bind = bind_absolute }),
    },
    { 0 },
};
