/* optimizer.c - the only place that orders the optimizer's rules. */
#include "optimizer/optimizer.h"

#include "optimizer/rules.h"

const SkepSetting skep_setting_optimizer_enabled = {
    .name = "skep.optimizer.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether the optimizer runs the rules that only make a query faster. Answers are the "
           "same without them, which the tests check.",
};

static const SkepRuleBatch batches[] = {
    /* Calls expand last: an average that is still one aggregate is NULL where a subquery's join
     * finds no partner, and is computed once for each group. */
    { "Lower", SKEP_ONCE,
      SKEP_RULES(&skep_split_conjuncts, &skep_lower_operators, &skep_inline_common_tables,
                 &skep_read_file_facts, &skep_unnest_subqueries, &skep_fix_joined_nullability,
                 &skep_expand_defined_calls) },
    { "Simplify", SKEP_ONCE,
      SKEP_RULES(&skep_simplify_expressions, &skep_push_filters, &skep_scan_struct_fields,
                 &skep_simplify_operators, &skep_merge_projections) },
    { "Aggregate", SKEP_ONCE,
      SKEP_RULES(&skep_share_groups, &skep_group_before_expand, &skep_split_distinct_aggregates,
                 &skep_expand_distinct_aggregates, &skep_merge_projections, &skep_prune_columns,
                 &skep_pick_first_rows) },
    { "Order", SKEP_ONCE,
      SKEP_RULES(&skep_reorder_joins, &skep_prune_columns, &skep_choose_build_sides,
                 &skep_push_groups, &skep_join_by_inequalities) },
};

const SkepPlan *skep_optimize(SkepContext *context, const SkepPlan *analyzed, GError **error)
{
    SkepOptimizer optimizer = {
        .context = context,
        .arena = context->arena,
        .enabled = skep_settings_boolean(context->settings, &skep_setting_optimizer_enabled),
    };
    bool validates = skep_settings_boolean(context->settings, &skep_setting_plan_validation);
    SkepRuleExecutor executor = {
        .batches = batches,
        .n_batches = G_N_ELEMENTS(batches),
        .max_iterations = 10,
        .skip_optional = !optimizer.enabled,
        .check_integrity = validates ? skep_check_optimized_plan : NULL,
    };
    SkepRuleCall call = { context, context->arena, &optimizer };
    const SkepPlan *plan = skep_rule_executor_run(&executor, &call, analyzed, error);
    g_clear_error(&optimizer.failure);
    return plan;
}

const SkepPlan *skep_optimizer_estimate(SkepContext *context, const SkepPlan *optimized,
                                        GError **error)
{
    if (skep_plan_has(optimized, SKEP_HAS_PLAN(SKEP_PLAN_JOIN)))
        return optimized;
    SkepOptimizer optimizer = { .context = context, .arena = context->arena, .enabled = true };
    SkepRuleCall call = { context, context->arena, &optimizer };
    const SkepPlan *plan = skep_reorder_joins.apply(&call, optimized, error);
    g_clear_error(&optimizer.failure);
    return plan;
}
