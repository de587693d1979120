/* rule_executor.c - batches, their strategies, the metrics, the trace and the integrity check. */
#include "optimizer/rules.h"
#include "unit/suites.h"

static SkepSettings *settings;
static SkepContext *context;

static void set_up(void)
{
    settings = skep_settings_new(NULL);
    context = skep_context_new(settings);
}

static void tear_down(void)
{
    skep_context_free(context);
    skep_settings_free(settings);
}

/* So many PROJECTs over a RANGE. */
static const SkepPlan *tower(int n_projects)
{
    SkepArena *arena = context->arena;
    const SkepExpr *id = skep_attribute_new(context, "id", skep_type(SKEP_TYPE_BIGINT), false);
    const SkepPlan *plan =
        skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_RANGE,
                                          .columns = skep_exprs_of(arena, id, NULL),
                                          .range = { 0, 3, 1 } });
    for (int i = 0; i < n_projects; i++)
        plan = skep_plan_over(arena, SKEP_PLAN_PROJECT, plan->output, plan);
    return plan;
}

static const SkepPlan *drop_top(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    return plan->kind == SKEP_PLAN_PROJECT ? skep_plan_child(plan, 0) : plan;
}

static const SkepPlan *read_stranger(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    const SkepExpr *stranger =
        skep_attribute_new(context, "id", skep_type(SKEP_TYPE_BIGINT), false);
    return skep_plan_with_exprs(call->arena, plan, skep_exprs_of(call->arena, stranger, NULL));
}

static const SkepRule dropping = {
    .name = "DropTop",
    .whole_plan = true,
    .optional = true,
    .apply = drop_top,
};

static const SkepRule breaking = {
    .name = "ReadStranger",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_PROJECT),
    .apply = read_stranger,
};

static const SkepPlan *run(SkepRuleExecutor executor, SkepStrategy strategy, const SkepRule *rule,
                           int n_projects, GError **error)
{
    SkepRuleBatch batch = { "Trial", strategy, SKEP_RULES(rule) };
    executor.batches = &batch;
    executor.n_batches = 1;
    executor.max_iterations = 10;
    SkepRuleCall call = { context, context->arena, NULL };
    return skep_rule_executor_run(&executor, &call, tower(n_projects), error);
}

START_TEST(once_runs_a_rule_once)
{
    ck_assert_uint_eq(run((SkepRuleExecutor){ 0 }, SKEP_ONCE, &dropping, 3, NULL)->depth, 3);
}
END_TEST

START_TEST(fixed_point_runs_until_nothing_changes)
{
    ck_assert_uint_eq(run((SkepRuleExecutor){ 0 }, SKEP_FIXED_POINT, &dropping, 3, NULL)->depth, 1);
}
END_TEST

START_TEST(reaching_the_limit_names_the_batch)
{
    g_autoptr(GError) error = NULL;
    SkepRuleExecutor executor = { .limit_is_error = true };
    ck_assert_ptr_null(run(executor, SKEP_FIXED_POINT, &dropping, 20, &error));
    ck_assert_int_eq(error->code, SKEP_ERROR_LIMIT_EXCEEDED);
    ck_assert_ptr_nonnull(strstr(error->message, "Trial"));
}
END_TEST

START_TEST(optional_rules_can_be_skipped)
{
    SkepRuleExecutor executor = { .skip_optional = true };
    ck_assert_uint_eq(run(executor, SKEP_FIXED_POINT, &dropping, 3, NULL)->depth, 4);
}
END_TEST

START_TEST(a_rule_that_breaks_the_plan_is_named)
{
    g_autoptr(GError) error = NULL;
    SkepRuleExecutor executor = { .check_integrity = skep_check_optimized_plan };
    ck_assert_ptr_nonnull(run(executor, SKEP_ONCE, &dropping, 1, NULL));
    ck_assert_ptr_null(run(executor, SKEP_ONCE, &breaking, 1, &error));
    ck_assert_int_eq(error->code, SKEP_ERROR_PLAN_VALIDATION_FAILED_RULE_IN_BATCH);
    ck_assert_ptr_nonnull(strstr(error->message, "Rule ReadStranger in batch Trial"));
}
END_TEST

START_TEST(runs_are_counted_and_traced)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    g_autoptr(GString) metrics = g_string_new(NULL);
    context->rule_trace = trace;
    context->rule_metrics = skep_rule_metrics_new(context->arena);
    run((SkepRuleExecutor){ 0 }, SKEP_FIXED_POINT, &dropping, 2, NULL);
    skep_rule_metrics_append_text(metrics, context->rule_metrics);
    ck_assert_msg(g_regex_match_simple("DropTop +3 +2 ", metrics->str, 0, 0), "%s", metrics->str);
    ck_assert_msg(
        g_regex_match_simple("DropTop.*\n!Project .* Range", trace->str, G_REGEX_DOTALL, 0), "%s",
        trace->str);
}
END_TEST

Suite *skep_rule_executor_suite(void)
{
    Suite *suite = suite_create("rule_executor");
    TCase *cases = tcase_create("batches");
    tcase_add_checked_fixture(cases, set_up, tear_down);
    tcase_add_test(cases, once_runs_a_rule_once);
    tcase_add_test(cases, fixed_point_runs_until_nothing_changes);
    tcase_add_test(cases, reaching_the_limit_names_the_batch);
    tcase_add_test(cases, optional_rules_can_be_skipped);
    tcase_add_test(cases, a_rule_that_breaks_the_plan_is_named);
    tcase_add_test(cases, runs_are_counted_and_traced);
    suite_add_tcase(suite, cases);
    return suite;
}
