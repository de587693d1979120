/* rule_report.h - what the rule executor records for those who watch it: metrics and the trace. */
#pragma once

#include "plan/rule_executor.h"

/* Nanoseconds on a monotonic clock. */
int64_t skep_rule_clock(void);
void skep_rule_metrics_count(SkepRuleMetrics *metrics, const SkepRule *rule, bool effective,
                             int64_t nanoseconds);

/* A heading, then the two plans side by side, with `!` before each line that differs. */
void skep_rule_trace_append(GString *trace, const char *kind, const char *name,
                            const SkepPlan *before, const SkepPlan *after);
