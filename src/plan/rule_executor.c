/* rule_executor.c - runs batches of rules over a plan, and counts, traces and validates them. */
#include "plan/rule_executor.h"

#include "plan/rule_report.h"
#include "plan/rule_totals.h"

const SkepSetting skep_setting_plan_validation = {
    .name = "spark.sql.planChangeValidation",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc = "Check the plan after every rule that changes it, and name the rule that breaks it.",
};

typedef struct {
    const SkepRule *rule;
    SkepRuleCall *call;
} Walk;

static bool may_concern(const SkepRule *rule, const SkepPlan *subtree)
{
    if (rule->unresolved_only && subtree->resolved)
        return false;
    if (rule->on != 0 && !skep_plan_has(subtree, rule->on))
        return false;
    return rule->needs == 0 || skep_plan_has(subtree, rule->needs);
}

static const SkepPlan *apply_to_node(const Walk *walk, const SkepPlan *plan, GError **error)
{
    const SkepRule *rule = walk->rule;
    if (rule->on != 0 && (rule->on & SKEP_HAS_PLAN(plan->kind)) == 0)
        return plan;
    if (!may_concern(rule, plan))
        return plan;
    if (!skep_context_check(walk->call->context, error))
        return NULL;
    return rule->apply(walk->call, plan, error);
}

static const SkepPlan *walk_subtree(const SkepPlan *plan, void *data, GError **error)
{
    Walk *walk = data;
    if (!may_concern(walk->rule, plan))
        return plan;
    if (!skep_check_stack(error))
        return NULL;

    if (walk->rule->walk == SKEP_BOTTOM_UP) {
        plan = skep_plan_map_inputs(walk->call->arena, plan, walk_subtree, walk, error);
        return plan == NULL ? NULL : apply_to_node(walk, plan, error);
    }
    const SkepPlan *result = apply_to_node(walk, plan, error);
    if (result == NULL || (result != plan && walk->rule->walk == SKEP_TOP_DOWN_UNTIL))
        return result;
    return skep_plan_map_inputs(walk->call->arena, result, walk_subtree, walk, error);
}

static const SkepPlan *apply_to_plan(const SkepRule *rule, SkepRuleCall *call, const SkepPlan *plan,
                                     GError **error)
{
    if (!may_concern(rule, plan))
        return plan;
    if (!skep_context_check(call->context, error))
        return NULL;
    int64_t start = skep_rule_clock();
    const SkepPlan *result = rule->whole_plan ? rule->apply(call, plan, error)
                                              : walk_subtree(plan, &(Walk){ rule, call }, error);
    skep_rule_totals_count(rule, result != NULL && result != plan, skep_rule_clock() - start);
    return result;
}

static bool check_integrity(const SkepRuleExecutor *executor, const SkepRuleBatch *batch,
                            const SkepRule *rule, SkepRuleCall *call, const SkepPlan *before,
                            const SkepPlan *after, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (executor->check_integrity == NULL || executor->check_integrity(call, before, after, &cause))
        return true;
    return skep_fail(error, SKEP_ERROR_PLAN_VALIDATION_FAILED_RULE_IN_BATCH,
                     "Rule %s in batch %s made an invalid plan. %s", rule->name, batch->name,
                     cause->message);
}

static const SkepPlan *run_rule(const SkepRuleExecutor *executor, const SkepRuleBatch *batch,
                                const SkepRule *rule, SkepRuleCall *call, const SkepPlan *plan,
                                GError **error)
{
    SkepContext *context = call->context;
    SkepRuleRun run = skep_rule_begin(context, rule);
    const SkepPlan *result = apply_to_plan(rule, call, plan, error);
    skep_rule_end(context, rule, run, result != plan);
    if (result == NULL || result == plan)
        return result;
    if (context->rule_trace != NULL)
        skep_rule_trace_append(context->rule_trace, "Rule", rule->name, plan, result);
    return check_integrity(executor, batch, rule, call, plan, result, error) ? result : NULL;
}

static const SkepPlan *run_rules_once(const SkepRuleExecutor *executor, const SkepRuleBatch *batch,
                                      SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    for (const SkepRule *const *rule = batch->rules; *rule != NULL && plan != NULL; rule++) {
        if (!(*rule)->optional || !executor->skip_optional)
            plan = run_rule(executor, batch, *rule, call, plan, error);
    }
    return plan;
}

static const SkepPlan *run_batch(const SkepRuleExecutor *executor, const SkepRuleBatch *batch,
                                 SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    if (batch->strategy == SKEP_ONCE)
        return run_rules_once(executor, batch, call, plan, error);

    for (int iteration = 0; iteration < executor->max_iterations; iteration++) {
        const SkepPlan *result = run_rules_once(executor, batch, call, plan, error);
        if (result == NULL || result == plan)
            return result;
        plan = result;
    }
    if (executor->limit_is_error) {
        skep_error_set(error, SKEP_ERROR_LIMIT_EXCEEDED, SKEP_NO_SPAN,
                       "Batch %s still changed the plan after its limit of %d iterations.",
                       batch->name, executor->max_iterations);
        return NULL;
    }
    g_message("Batch %s still changed the plan after its limit of %d iterations.", batch->name,
              executor->max_iterations);
    return plan;
}

const SkepPlan *skep_rule_executor_run(const SkepRuleExecutor *executor, SkepRuleCall *call,
                                       const SkepPlan *plan, GError **error)
{
    for (size_t i = 0; i < executor->n_batches; i++) {
        const SkepRuleBatch *batch = &executor->batches[i];
        const SkepPlan *result = run_batch(executor, batch, call, plan, error);
        if (result == NULL)
            return NULL;
        if (result != plan && call->context->rule_trace != NULL)
            skep_rule_trace_append(call->context->rule_trace, "Batch", batch->name, plan, result);
        plan = result;
    }
    return plan;
}
