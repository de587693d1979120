/* operands.h - the types in which binary operators meet. */
#pragma once

#include "functions/bind.h"

/* Beside a DECIMAL, an integer literal counts with just the digits that it has. */
const SkepType *skep_operand_type(const SkepBinding *binding, size_t index);
bool skep_cast_operands(SkepBinding *binding, const SkepType *type, GError **error);
/* Says that the operands differ in type, or else that their type is not one of `expected`. */
bool skep_fail_operands(SkepBinding *binding, const char *expected, GError **error);
/* The one type that Spark gives both operands of arithmetic; NULL if there is none. */
const SkepType *skep_arithmetic_type(const SkepBinding *binding, SkepTypeId for_nulls);
