/* steps.h - the rules that resolve a query, which share the one walk of ResolveQuery.
 *
 * A name has a type only once the functions and casts below it are resolved, and those need the
 * types of their names. As passes of their own, these rules would run once for each level of a
 * plan, which is quadratic. So the walk applies to each node, from the leaves up, the rules that
 * concern it. Each is still counted, timed and traced under its own name. */
#pragma once

#include "plan/rule_report.h"

extern const SkepRule skep_step_resolve_references;
extern const SkepRule skep_step_resolve_extract_values;
extern const SkepRule skep_step_resolve_functions;
extern const SkepRule skep_step_resolve_casts;
extern const SkepRule skep_step_resolve_select_lists;
extern const SkepRule skep_step_resolve_aggregates;
extern const SkepRule skep_step_resolve_generate;
extern const SkepRule skep_step_resolve_window_frames;
extern const SkepRule skep_step_extract_window_expressions;
extern const SkepRule skep_step_resolve_subqueries;
extern const SkepRule skep_step_resolve_column_aliases;
extern const SkepRule skep_step_resolve_joins;
extern const SkepRule skep_step_resolve_inline_tables;
extern const SkepRule skep_step_resolve_table_functions;
extern const SkepRule skep_step_resolve_with_ctes;
extern const SkepRule skep_step_resolve_recursions;
extern const SkepRule skep_step_resolve_pivots;
extern const SkepRule skep_step_resolve_unpivots;
extern const SkepRule skep_step_resolve_pipe_operators;
extern const SkepRule skep_step_boolean_coercion;
extern const SkepRule skep_step_case_when_coercion;
extern const SkepRule skep_step_in_conversion;
extern const SkepRule skep_step_widen_set_operation_types;

/* All of those, and ImplicitTypeCasts, which binding a call applies. It ends with NULL. */
extern const SkepRule *const skep_resolution_steps[];
