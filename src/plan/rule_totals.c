/* rule_totals.c - a table of counters by rule, whose slots are taken once and for all. */
#include "plan/rule_totals.h"

#include <stdatomic.h>

/* Several times as many as there are rules. */
#define N_SLOTS 509

static SkepRuleTotals slots[N_SLOTS];

static SkepRuleTotals *find_slot(const SkepRule *rule)
{
    for (size_t i = 0; i < N_SLOTS; i++) {
        SkepRuleTotals *slot = &slots[((uintptr_t) rule + i) % N_SLOTS];
        const SkepRule *holder = slot->rule;
        if (holder == NULL && atomic_compare_exchange_strong(&slot->rule, &holder, rule))
            return slot;
        if (holder == rule)
            return slot;
    }
    g_error("There are more than %d rules.", N_SLOTS);
}

void skep_rule_totals_count(const SkepRule *rule, bool effective, int64_t nanoseconds)
{
    SkepRuleTotals *totals = find_slot(rule);
    totals->runs++;
    totals->nanoseconds += nanoseconds;
    if (effective) {
        totals->effective_runs++;
        totals->effective_nanoseconds += nanoseconds;
    }
}

const SkepRuleTotals *skep_rule_totals_next(const SkepRuleTotals *previous)
{
    for (size_t i = previous != NULL ? (size_t) (previous - slots) + 1 : 0; i < N_SLOTS; i++) {
        if (slots[i].rule != NULL)
            return &slots[i];
    }
    return NULL;
}
