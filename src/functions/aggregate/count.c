/* count.c - count. */
#include "eval/aggregate.h"

static bool count_update(SkepCall *call, SkepStates states, GError **error)
{
    for (size_t row = 0, n_rows = call->n_rows; row < n_rows; row++)
        ++*(int64_t *) skep_state(states, row);
    return true;
}

static bool count_update_one(SkepCall *call, void *state, GError **error)
{
    *(int64_t *) state += (int64_t) call->n_rows;
    return true;
}

static bool count_merge(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        *(int64_t *) skep_state(into, row) += *(int64_t *) skep_state(from, row);
    return true;
}

static bool count_finish(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    int64_t *counts = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        counts[row] = *(int64_t *) skep_state(states, row);
    return true;
}

static const SkepAggregate count = {
    .state_size = sizeof(int64_t),
    .update = count_update,
    .update_one = count_update_one,
    .merge = count_merge,
    .finish = count_finish,
    .ignores_values = true,
};

const SkepFunction skep_count_functions[] = {
    {
        .name = "count",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "The number of rows in which no argument is NULL; count(*) counts all rows.",
        .examples =
            SKEP_EXAMPLES({ "SELECT count(*) FROM VALUES (4), (NULL), (4) AS t(n)", "3" },
                          { "SELECT count(n) FROM VALUES (4), (NULL), (4) AS t(n)", "2" },
                          { "SELECT count(DISTINCT n) FROM VALUES (4), (NULL), (4) AS t(n)", "1" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x ANY, more ANY...) -> BIGINT", .aggregate = &count }),
    },
    { 0 },
};
