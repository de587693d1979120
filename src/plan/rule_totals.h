/* rule_totals.h - each rule's runs and times over all statements, since the process began.
 *
 * Safe from any thread, and without a lock. */
#pragma once

#include "plan/rule_executor.h"

typedef struct {
    const SkepRule *_Atomic rule;
    _Atomic int64_t runs, effective_runs;
    _Atomic int64_t nanoseconds, effective_nanoseconds;
} SkepRuleTotals;

void skep_rule_totals_count(const SkepRule *rule, bool effective, int64_t nanoseconds);
/* The next rule that has run, in no order. Begin with NULL; NULL follows the last. */
const SkepRuleTotals *skep_rule_totals_next(const SkepRuleTotals *previous);
