/* operands.c - the types in which binary operators meet. */
#include "functions/operators/operands.h"

#include "types/decimal.h"

const SkepType *skep_operand_type(const SkepBinding *binding, size_t index)
{
    const SkepExpr *operand = binding->args.items[index];
    SkepTypeId id = operand->type->id;
    if (binding->args.items[1 - index]->type->id != SKEP_TYPE_DECIMAL ||
        operand->kind != SKEP_EXPR_LITERAL || id < SKEP_TYPE_SMALLINT || id > SKEP_TYPE_BIGINT ||
        skep_expr_is_null_literal(operand))
        return operand->type;
    int precision = 1;
    while (!skep_decimal_fits(skep_vector_integer(operand->value, 0), precision))
        precision++;
    return skep_type_decimal(precision, 0);
}

bool skep_cast_operands(SkepBinding *binding, const SkepType *type, GError **error)
{
    return skep_binding_cast(binding, 0, type, error) && skep_binding_cast(binding, 1, type, error);
}

bool skep_fail_operands(SkepBinding *binding, const char *expected, GError **error)
{
    const SkepType *left = binding->args.items[0]->type;
    const SkepType *right = binding->args.items[1]->type;
    if (skep_type_equal(left, right))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__BINARY_OP_WRONG_TYPE,
                                 "the operator takes %s, not %s.", expected,
                                 skep_type_sql(binding->arena, left));
    return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__BINARY_OP_DIFF_TYPES,
                             "the operands have types that do not go together: %s and %s.",
                             skep_type_sql(binding->arena, left),
                             skep_type_sql(binding->arena, right));
}

static const SkepType *number_for_string(const SkepType *type, const SkepType *other, bool ansi)
{
    if (type->id != SKEP_TYPE_STRING || (ansi && !skep_type_is_numeric(other)))
        return type;
    return skep_type(ansi && skep_type_is_integral(other) ? SKEP_TYPE_BIGINT : SKEP_TYPE_DOUBLE);
}

const SkepType *skep_arithmetic_type(const SkepBinding *binding, SkepTypeId for_nulls)
{
    bool ansi = binding->context->ansi;
    const SkepType *left = binding->args.items[0]->type;
    const SkepType *right = binding->args.items[1]->type;
    const SkepType *common =
        skep_wider_type_without_strings(binding->arena, number_for_string(left, right, ansi),
                                        number_for_string(right, left, ansi), ansi);
    if (common != NULL && common->id == SKEP_TYPE_NULL)
        return skep_type(for_nulls);
    return common != NULL && skep_type_is_numeric(common) ? common : NULL;
}
