/* lambdas.h - for the `lambda_types` hooks of functions that take lambdas. */
#pragma once

#include "eval/function.h"

/* Fails unless args[index] is there and has a type with this id. */
bool skep_lambda_check_input(SkepContext *context, SkepExprList args, size_t index, SkepTypeId id,
                             GError **error);

/* Gives the lambda args[index] the first `n_variables` of the types on offer, of which it must
 * take from `fewest` to `most`. */
bool skep_lambda_give_types(SkepExprList args, size_t index, const SkepType *const *offered,
                            size_t fewest, size_t most, size_t n_variables, const SkepType **types,
                            GError **error);
