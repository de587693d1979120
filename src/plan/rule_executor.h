/* rule_executor.h - runs batches of rules over a plan, for the analyzer and the optimizer alike.
 *
 * It walks, repeats, counts, traces and validates; a rule sees one node of a kind it asked for. */
#pragma once

#include "plan/plan.h"

typedef struct {
    SkepContext *context;
    SkepArena *arena; /* the context's */
    void *owner;      /* the analyzer's or the optimizer's own state */
} SkepRuleCall;

typedef struct SkepRule {
    const char *name;
    /* SKEP_HAS_PLAN() bits for the nodes that it applies to, or 0 for all of them. Subqueries'
     * plans are walked too. */
    SkepFacts on;
    SkepFacts needs; /* if not 0, subtrees with none of these facts are skipped */
    SkepWalk walk;
    bool whole_plan;      /* it is called once, on the root, and walks by itself */
    bool unresolved_only; /* resolved subtrees are skipped */
    bool optional;        /* it only makes plans faster; skep.optimizer.enabled=false skips it */
    /* Returns a replacement, `plan` itself, or NULL with *error set. */
    const SkepPlan *(*apply)(SkepRuleCall *call, const SkepPlan *plan, GError **error);
    /* NULL, or a list that ends with NULL: rules that have no walk and no `apply` of their own,
     * because this one's walk applies them all to each node in turn. See plan/rule_report.h. */
    const struct SkepRule *const *steps;
} SkepRule;

typedef enum {
    SKEP_ONCE,
    SKEP_FIXED_POINT,
} SkepStrategy;

typedef struct {
    const char *name;
    SkepStrategy strategy;
    const SkepRule *const *rules; /* ends with NULL */
} SkepRuleBatch;

#define SKEP_RULES(...) ((const SkepRule *const[]){ __VA_ARGS__, NULL })

typedef struct {
    const SkepRuleBatch *batches;
    size_t n_batches;
    int max_iterations; /* of a fixed point */
    bool skip_optional;
    bool limit_is_error; /* else the plan so far is kept, and the batch's name is logged */
    /* If set, runs after each effective rule; a failure is reported with the rule's name. */
    bool (*check_integrity)(SkepRuleCall *call, const SkepPlan *before, const SkepPlan *after,
                            GError **error);
} SkepRuleExecutor;

const SkepPlan *skep_rule_executor_run(const SkepRuleExecutor *executor, SkepRuleCall *call,
                                       const SkepPlan *plan, GError **error);

extern const SkepSetting skep_setting_plan_validation; /* spark.sql.planChangeValidation */

/* Each rule's runs, effective runs, time and effective time. */
SkepRuleMetrics *skep_rule_metrics_new(SkepArena *arena);
void skep_rule_metrics_append_text(GString *text, const SkepRuleMetrics *metrics);
