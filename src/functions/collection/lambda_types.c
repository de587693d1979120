/* lambda_types.c - checks for the `lambda_types` hooks of functions that take lambdas. */
#include "functions/collection/lambdas.h"

bool skep_lambda_check_input(SkepContext *context, SkepExprList args, size_t index, SkepTypeId id,
                             GError **error)
{
    const char *wanted = id == SKEP_TYPE_MAP ? "a MAP" : "an ARRAY";
    if (index >= args.n)
        return skep_fail(error, SKEP_ERROR_WRONG_NUM_ARGS__WITHOUT_SUGGESTION,
                         "The call lacks argument %zu, which must be %s.", index + 1, wanted);
    const SkepExpr *arg = args.items[index];
    if (arg->kind == SKEP_EXPR_LAMBDA || arg->type == NULL)
        return skep_fail_at(
            error,
            SKEP_ERROR_INVALID_LAMBDA_FUNCTION_CALL__PARAMETER_DOES_NOT_ACCEPT_LAMBDA_FUNCTION,
            arg->span, "Argument %zu must be %s, not a lambda function.", index + 1, wanted);
    return arg->type->id == id ||
           skep_fail_at(error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_INPUT_TYPE, arg->span,
                        "Argument %zu must be %s, but is %s.", index + 1, wanted,
                        skep_type_sql(context->arena, arg->type));
}

bool skep_lambda_give_types(SkepExprList args, size_t index, const SkepType *const *offered,
                            size_t fewest, size_t most, size_t n_variables, const SkepType **types,
                            GError **error)
{
    if (n_variables < fewest || n_variables > most)
        return skep_fail_at(error, SKEP_ERROR_INVALID_LAMBDA_FUNCTION_CALL__NUM_ARGS_MISMATCH,
                            args.items[index]->span,
                            "The lambda function has %zu variables, but is given %zu.", n_variables,
                            n_variables < fewest ? fewest : most);
    for (size_t i = 0; i < n_variables; i++)
        types[i] = offered[i];
    return true;
}
