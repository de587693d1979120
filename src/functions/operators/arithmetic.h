/* arithmetic.h - the kernels of the arithmetic operators, which find their SkepArithmetic in
 * `prepared`. All of them run over NULLs. */
#pragma once

#include "functions/arguments.h"

typedef enum {
    SKEP_ADD,
    SKEP_SUBTRACT,
    SKEP_MULTIPLY,
    SKEP_DIVIDE,
    SKEP_QUOTIENT, /* div */
    SKEP_REMAINDER,
    SKEP_POSITIVE_REMAINDER,
} SkepArithmetic;

/* For operands of one integer or floating type. */
SkepKernel skep_arithmetic_kernel(SkepPhysical physical);
SkepKernel skep_negation_kernel(SkepPhysical physical);
/* For two decimals of any precision and scale, narrow or not. */
bool skep_decimal_arithmetic(SkepCall *call, SkepVector *out, GError **error);

bool skep_reject_zero_divisor(SkepCall *call, SkepVector *out, size_t row, GError **error);
bool skep_reject_result(SkepCall *call, SkepVector *out, size_t row, GError **error);
