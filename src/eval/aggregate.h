/* aggregate.h - how an aggregate function keeps and combines its states.
 *
 * A state is `state_size` bytes, aligned to 8, that start as zeros; what else it needs comes from
 * call->lasting_arena, so it has no destructor. Operators keep several states side by side, and
 * pass each row's group with the offset of this state in it. Arguments are as for a kernel, so
 * without SKEP_TAKES_NULLS a row with a NULL argument is skipped. The keys of WITHIN GROUP follow
 * the arguments. The optimizer deals with DISTINCT, and operators with FILTER. */
#pragma once

#include "eval/function.h"

typedef struct {
    char *const *groups; /* call->n_rows of them */
    size_t offset;
} SkepStates;

static inline void *skep_state(SkepStates states, size_t row)
{
    return states.groups[row] + states.offset;
}

struct SkepAggregate {
    size_t state_size;
    bool (*update)(SkepCall *call, SkepStates states, GError **error);
    /* Optional: all rows go to one state. */
    bool (*update_one)(SkepCall *call, void *state, GError **error);
    /* Adds each `from`, which saw later rows, to its `into`, pair after pair. `from` stays as it is
     * and may be merged again; its memory lasts, so `into` may share what neither will change. */
    bool (*merge)(SkepCall *call, SkepStates into, SkepStates from, GError **error);
    /* Fills `out` as a kernel does. A state may be updated and finished again afterwards. In
     * `merge` and `finish` there is no call->args; types are in call->expr. */
    bool (*finish)(SkepCall *call, SkepStates states, SkepVector *out, GError **error);
    bool holds_values;       /* its state grows with its input, so a merge is costly */
    bool ignores_values;     /* only which arguments are NULL matters: it gets no call->args */
    bool ignores_duplicates; /* DISTINCT changes nothing: min, max */
    bool order_matters;      /* first, last, collect_list */
};
