/* regression.c - statistics of pairs: covariance, correlation and the regr_ functions.
 *
 * The first argument is y and the second is x. Rows in which either is NULL do not count. */
#include <math.h>

#include "eval/aggregate.h"
#include "functions/bind.h"

typedef struct {
    double n, mean_y, mean_x;
    double yy, xx, xy; /* sums of products of the distances from the means */
} Pairs;

static bool update_pairs(SkepCall *call, SkepStates states, GError **error)
{
    const double *ys = call->args[0].data;
    const double *xs = call->args[1].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        Pairs *state = skep_state(states, row);
        double dy = ys[row] - state->mean_y;
        double dx = xs[row] - state->mean_x;
        state->n++;
        state->mean_y += dy / state->n;
        state->mean_x += dx / state->n;
        state->xy += dy * (xs[row] - state->mean_x);
        state->yy += dy * (ys[row] - state->mean_y);
        state->xx += dx * (xs[row] - state->mean_x);
    }
    return true;
}

static bool merge_pairs(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        Pairs *a = skep_state(into, row);
        const Pairs *b = skep_state(from, row);
        if (a->n == 0) {
            *a = *b;
        } else if (b->n > 0) {
            double n = a->n + b->n;
            double dy = b->mean_y - a->mean_y;
            double dx = b->mean_x - a->mean_x;
            a->xy = a->xy + b->xy + dy * (dx / n) * a->n * b->n;
            a->yy = a->yy + b->yy + dy * (dy / n) * a->n * b->n;
            a->xx = a->xx + b->xx + dx * (dx / n) * a->n * b->n;
            a->mean_y += dy / n * b->n;
            a->mean_x += dx / n * b->n;
            a->n = n;
        }
    }
    return true;
}

typedef enum {
    COVAR_POP,
    COVAR_SAMP,
    CORR,
    SXX,
    SYY,
    SXY,
    SLOPE,
    INTERCEPT,
    R2,
} Statistic;

/* For at least one pair. False where the result is NULL. */
static bool compute(Statistic statistic, const Pairs *pairs, double *result)
{
    double correlation = pairs->xy / sqrt(pairs->xx * pairs->yy);
    double slope = pairs->xy / pairs->xx;
    const double values[] = {
        [COVAR_POP] = pairs->xy / pairs->n,
        [COVAR_SAMP] = pairs->xy / (pairs->n - 1),
        [CORR] = correlation,
        [SXX] = pairs->xx,
        [SYY] = pairs->yy,
        [SXY] = pairs->xy,
        [SLOPE] = slope,
        [INTERCEPT] = pairs->mean_y - slope * pairs->mean_x,
        [R2] = pairs->yy == 0 ? 1 : correlation * correlation,
    };
    *result = values[statistic];
    if (statistic == COVAR_SAMP || statistic == CORR)
        return pairs->n > 1;
    return statistic < SLOPE || pairs->xx != 0;
}

static bool finish_pairs(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    Statistic statistic = *(const Statistic *) call->prepared;
    double *results = out->data;
    for (size_t row = 0; row < call->n_rows; row++) {
        const Pairs *state = skep_state(states, row);
        if (state->n == 0 || !compute(statistic, state, &results[row]))
            skep_call_set_null(call, out, row);
        else if (statistic == CORR && state->xx * state->yy == 0 &&
                 !skep_call_reject(call, out, row, error, SKEP_ERROR_DIVIDE_BY_ZERO,
                                   "Division by zero: corr needs values that are not all equal."))
            return false;
    }
    return true;
}

static const SkepAggregate pairs = {
    .state_size = sizeof(Pairs),
    .update = update_pairs,
    .merge = merge_pairs,
    .finish = finish_pairs,
};

static const SkepExpr *expand_count(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_aggregate_like(context, call, "count", skep_exprs_slice(call->children, 0, 2),
                               error);
}

static const SkepExpr *expand_mean(SkepContext *context, const SkepExpr *call, GError **error)
{
    SkepArena *arena = context->arena;
    size_t index = skep_expr_is_call(call, "regr_avgx");
    const SkepExpr *paired =
        skep_call_new(context, error, "isnotnull", skep_expr_child(call, 1 - index), NULL);
    if (paired == NULL)
        return NULL;
    const SkepExpr *value = skep_expr_of(
        arena, SKEP_EXPR_CASE, skep_exprs_of(arena, paired, skep_expr_child(call, index), NULL));
    return skep_aggregate_like(context, call, "avg", skep_exprs_of(arena, value, NULL), error);
}

#define OF_PAIRS(statistic)                                                                        \
    SKEP_OVERLOADS({ .signature = "(y DOUBLE, x DOUBLE) -> DOUBLE",                                \
                     .aggregate = &pairs,                                                          \
                     .prepared = &(const Statistic){ statistic } })
#define ON_A_LINE(name) "SELECT " name "(y, x) FROM VALUES (3, 1), (7, 3), (9, NULL) AS t(y, x)"

const SkepFunction skep_regression_functions[] = {
    {
        .name = "covar_pop",
        .flags = SKEP_AGGREGATE,
        .doc = "The covariance of a whole population of pairs.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("covar_pop"), "2.0" }),
        .overloads = OF_PAIRS(COVAR_POP),
    },
    {
        .name = "covar_samp",
        .flags = SKEP_AGGREGATE,
        .doc = "The covariance of a sample of pairs, or NULL for fewer than two.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("covar_samp"), "4.0" }),
        .overloads = OF_PAIRS(COVAR_SAMP),
    },
    {
        .name = "corr",
        .flags = SKEP_AGGREGATE | SKEP_FAILS_IF_ANSI,
        .doc = "Pearson's coefficient of correlation, or NULL for fewer than two pairs.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("corr"), "1.0" }),
        .overloads = OF_PAIRS(CORR),
    },
    {
        .name = "regr_sxx",
        .flags = SKEP_AGGREGATE,
        .doc = "The sum of the squared distances of x from its mean, over the complete pairs.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("regr_sxx"), "2.0" }),
        .overloads = OF_PAIRS(SXX),
    },
    {
        .name = "regr_syy",
        .flags = SKEP_AGGREGATE,
        .doc = "The sum of the squared distances of y from its mean, over the complete pairs.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("regr_syy"), "8.0" }),
        .overloads = OF_PAIRS(SYY),
    },
    {
        .name = "regr_sxy",
        .flags = SKEP_AGGREGATE,
        .doc = "The sum of the products of the distances of x and y from their means.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("regr_sxy"), "4.0" }),
        .overloads = OF_PAIRS(SXY),
    },
    {
        .name = "regr_slope",
        .flags = SKEP_AGGREGATE,
        .doc = "The slope of the least-squares line through the pairs; NULL if x does not vary.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("regr_slope"), "2.0" }),
        .overloads = OF_PAIRS(SLOPE),
    },
    {
        .name = "regr_intercept",
        .flags = SKEP_AGGREGATE,
        .doc = "Where the least-squares line meets the y axis; NULL if x does not vary.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("regr_intercept"), "1.0" }),
        .overloads = OF_PAIRS(INTERCEPT),
    },
    {
        .name = "regr_r2",
        .flags = SKEP_AGGREGATE,
        .doc = "The share of y's variance that the least-squares line explains.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("regr_r2"), "1.0" }),
        .overloads = OF_PAIRS(R2),
    },
    {
        .name = "regr_count",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "The number of pairs in which neither value is NULL.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("regr_count"), "2" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(y NUMERIC, x NUMERIC) -> BIGINT", .expand = expand_count }),
    },
    {
        .name = "regr_avgx",
        .flags = SKEP_AGGREGATE,
        .doc = "The mean of x over the complete pairs.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("regr_avgx"), "2.0" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(y NUMERIC, x NUMERIC) -> ANY", .expand = expand_mean }),
    },
    {
        .name = "regr_avgy",
        .flags = SKEP_AGGREGATE,
        .doc = "The mean of y over the complete pairs.",
        .examples = SKEP_EXAMPLES({ ON_A_LINE("regr_avgy"), "5.0" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(y NUMERIC, x NUMERIC) -> ANY", .expand = expand_mean }),
    },
    { 0 },
};
