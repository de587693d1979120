/* steps.c - the names of the rules that share the walk of ResolveQuery. */
#include "analyzer/steps.h"

#include "functions/overloads.h"

const SkepRule skep_step_resolve_references = { .name = "ResolveReferences" };
const SkepRule skep_step_resolve_extract_values = { .name = "ResolveExtractValues" };
const SkepRule skep_step_resolve_functions = { .name = "ResolveFunctions" };
const SkepRule skep_step_resolve_casts = { .name = "ResolveCasts" };
const SkepRule skep_step_resolve_select_lists = { .name = "ResolveSelect" };
const SkepRule skep_step_resolve_aggregates = { .name = "ResolveAggregates" };
const SkepRule skep_step_resolve_generate = { .name = "ResolveGenerate" };
const SkepRule skep_step_resolve_window_frames = { .name = "ResolveWindowFrame" };
const SkepRule skep_step_extract_window_expressions = { .name = "ExtractWindowExpressions" };
const SkepRule skep_step_resolve_subqueries = { .name = "ResolveSubquery" };
const SkepRule skep_step_resolve_column_aliases = { .name = "ResolveSubqueryColumnAliases" };
const SkepRule skep_step_resolve_joins = { .name = "ResolveJoin" };
const SkepRule skep_step_resolve_inline_tables = { .name = "ResolveInlineTables" };
const SkepRule skep_step_resolve_table_functions = { .name = "ResolveTableFunctions" };
const SkepRule skep_step_resolve_with_ctes = { .name = "ResolveWithCTE" };
const SkepRule skep_step_resolve_recursions = { .name = "ResolveRecursion" };
const SkepRule skep_step_resolve_pivots = { .name = "ResolvePivot" };
const SkepRule skep_step_resolve_unpivots = { .name = "ResolveUnpivot" };
const SkepRule skep_step_resolve_pipe_operators = { .name = "ResolvePipeOperators" };
const SkepRule skep_step_boolean_coercion = { .name = "BooleanCoercion" };
const SkepRule skep_step_case_when_coercion = { .name = "CaseWhenCoercion" };
const SkepRule skep_step_in_conversion = { .name = "InConversion" };
const SkepRule skep_step_widen_set_operation_types = { .name = "WidenSetOperationTypes" };

const SkepRule *const skep_resolution_steps[] = {
    &skep_step_resolve_references,
    &skep_step_resolve_extract_values,
    &skep_step_resolve_functions,
    &skep_step_resolve_casts,
    &skep_step_resolve_select_lists,
    &skep_step_resolve_aggregates,
    &skep_step_resolve_generate,
    &skep_step_resolve_window_frames,
    &skep_step_extract_window_expressions,
    &skep_step_resolve_subqueries,
    &skep_step_resolve_column_aliases,
    &skep_step_resolve_joins,
    &skep_step_resolve_inline_tables,
    &skep_step_resolve_table_functions,
    &skep_step_resolve_with_ctes,
    &skep_step_resolve_recursions,
    &skep_step_resolve_pivots,
    &skep_step_resolve_unpivots,
    &skep_step_resolve_pipe_operators,
    &skep_step_implicit_type_casts,
    &skep_step_boolean_coercion,
    &skep_step_case_when_coercion,
    &skep_step_in_conversion,
    &skep_step_widen_set_operation_types,
    NULL,
};
