/* arithmetic.h - the arithmetic operators on dates, times, timestamps and intervals. */
#pragma once

#include "eval/function.h"

/* Binds the function "+", "-", "*", "/" or "negative" to arguments, not yet cast, of which at
 * least one has such a type. It sets the result type and the implementation, with its flags. */
bool skep_bind_temporal_arithmetic(SkepBinding *binding, GError **error);
