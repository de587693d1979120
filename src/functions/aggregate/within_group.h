/* within_group.h - checks of the WITHIN GROUP clause, for `bind` hooks. */
#pragma once

#include "functions/bind.h"

/* For a function that takes its values from the clause, which then has exactly `n_keys` keys. */
static inline bool skep_check_within_group(SkepBinding *binding, size_t n_keys, GError **error)
{
    if (binding->order.n == 0 && n_keys > 0)
        return skep_fail(error, SKEP_ERROR_INVALID_WITHIN_GROUP_EXPRESSION__WITHIN_GROUP_MISSING,
                         "The function `%s` needs WITHIN GROUP (ORDER BY ...).", binding->name);
    if (binding->info.distinct)
        return skep_fail(error, SKEP_ERROR_INVALID_WITHIN_GROUP_EXPRESSION__DISTINCT_UNSUPPORTED,
                         "The function `%s` does not take DISTINCT.", binding->name);
    if (binding->order.n != n_keys)
        return skep_fail(error, SKEP_ERROR_INVALID_WITHIN_GROUP_EXPRESSION__WRONG_NUM_ORDERINGS,
                         "This call of `%s` takes %zu keys in WITHIN GROUP, but has %zu.",
                         binding->name, n_keys, binding->order.n);
    return true;
}
