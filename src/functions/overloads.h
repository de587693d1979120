/* overloads.h - picks the overload that fits a call's arguments. */
#pragma once

#include "functions/bind.h"
#include "plan/rule_report.h"

/* Puts binding->args in the order of the parameters, adds defaults, and casts them. Sets
 * binding->result_type where the signature decides it. */
const SkepOverload *skep_choose_overload(SkepBinding *binding, GError **error);

/* The name under which EXPLAIN RULES shows the conversion of arguments. */
extern const SkepRule skep_step_implicit_type_casts;
