/* rules.h - the optimizer's rules. optimizer.c puts them in order. */
#pragma once

#include "optimizer/rewriting.h"

/* These lower the plan, and always run. */
extern const SkepRule skep_split_conjuncts;
extern const SkepRule skep_lower_operators;
extern const SkepRule skep_inline_common_tables;
extern const SkepRule skep_read_file_facts;
extern const SkepRule skep_unnest_subqueries;
extern const SkepRule skep_fix_joined_nullability;
extern const SkepRule skep_expand_defined_calls;
extern const SkepRule skep_expand_distinct_aggregates;

/* These only make it faster. */
extern const SkepRule skep_simplify_expressions;
extern const SkepRule skep_push_filters;
extern const SkepRule skep_scan_struct_fields;
extern const SkepRule skep_simplify_operators;
extern const SkepRule skep_merge_projections;
extern const SkepRule skep_prune_columns;
extern const SkepRule skep_share_groups;
extern const SkepRule skep_split_distinct_aggregates;
extern const SkepRule skep_group_before_expand;
extern const SkepRule skep_pick_first_rows;
extern const SkepRule skep_reorder_joins;
extern const SkepRule skep_choose_build_sides;
extern const SkepRule skep_push_groups;
extern const SkepRule skep_join_by_inequalities;

/* A GROUP by `keys`, under a PROJECT of the named `results`, which are expressions over the keys
 * and over aggregates. */
const SkepPlan *skep_aggregate_new(SkepOptimizer *optimizer, SkepExprList keys,
                                   SkepExprList results, const SkepPlan *child);

bool skep_check_optimized_plan(SkepRuleCall *call, const SkepPlan *before, const SkepPlan *after,
                               GError **error);
