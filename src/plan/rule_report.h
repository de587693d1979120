/* rule_report.h - what the rule executor records for those who watch it: metrics and the trace. */
#pragma once

#include "plan/rule_executor.h"

/* Nanoseconds on a monotonic clock. */
int64_t skep_rule_clock(void);

/* These surround a run of a rule. They do nothing unless the context has metrics. */

typedef struct {
    int64_t start;       /* nanoseconds on a monotonic clock; 0 if the run is not watched */
    int64_t steps_spent; /* by then */
    bool had_steps;
} SkepRuleRun;

SkepRuleRun skep_rule_begin(SkepContext *context, const SkepRule *rule);
/* Also traces what the rule's steps changed. */
void skep_rule_end(SkepContext *context, const SkepRule *rule, SkepRuleRun run, bool effective);

/* The same for one of a rule's `steps` at one node. Its time leaves out that of the steps within
 * it. The ends return `after`, which is NULL if the step failed. A plan's `before` is NULL if the
 * step added the node. */
SkepRuleRun skep_step_begin(const SkepContext *context);
const SkepExpr *skep_step_end_at_expr(SkepContext *context, const SkepRule *step, SkepRuleRun run,
                                      const SkepExpr *before, const SkepExpr *after);
const SkepPlan *skep_step_end_at_plan(SkepContext *context, const SkepRule *step, SkepRuleRun run,
                                      const SkepPlan *before, const SkepPlan *after);

/* A heading, then the two plans side by side, with `!` before each line that differs. */
void skep_rule_trace_append(GString *trace, const char *kind, const char *name,
                            const SkepPlan *before, const SkepPlan *after);
