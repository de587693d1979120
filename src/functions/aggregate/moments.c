/* moments.c - variance, standard deviation, skewness and kurtosis.
 *
 * The state holds central moments, updated by Welford's method and merged by Chan's and Pébay's
 * formulas, so that a large mean does not cancel the digits of a small spread. */
#include <math.h>

#include "eval/aggregate.h"

typedef struct {
    double n, mean, m2;
    double m3, m4; /* only in the state of `shape` */
} Moments;

static SKEP_ALWAYS_INLINE void update_moments(SkepCall *call, SkepStates states, bool higher)
{
    const double *values = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        Moments *state = skep_state(states, row);
        double delta = values[row] - state->mean;
        double step = delta / ++state->n;
        state->mean += step;
        state->m2 += delta * (delta - step);
        if (!higher)
            continue;
        double delta2 = delta * delta;
        double step2 = step * step;
        state->m3 = state->m3 - 3 * step * state->m2 + delta * (delta2 - step2);
        state->m4 = state->m4 - 4 * step * state->m3 - 6 * step2 * state->m2 +
                    delta * (delta * delta2 - step * step2);
    }
}

static void merge_higher(Moments *a, const Moments *b, double delta, double step)
{
    double sizes = a->n * b->n;
    a->m4 += b->m4 + step * step * step * delta * sizes * (a->n * a->n - sizes + b->n * b->n) +
             6 * step * step * (a->n * a->n * b->m2 + b->n * b->n * a->m2) +
             4 * step * (a->n * b->m3 - b->n * a->m3);
    a->m3 += b->m3 + step * step * delta * sizes * (a->n - b->n) +
             3 * step * (a->n * b->m2 - b->n * a->m2);
}

static bool merge_moments(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    size_t size = call->expr->call.implementation->aggregate->state_size;
    for (size_t row = 0; row < call->n_rows; row++) {
        Moments *a = skep_state(into, row);
        const Moments *b = skep_state(from, row);
        if (a->n == 0) {
            memcpy(a, b, size);
        } else if (b->n > 0) {
            double delta = b->mean - a->mean;
            double step = delta / (a->n + b->n);
            if (size == sizeof(Moments))
                merge_higher(a, b, delta, step);
            a->m2 = a->m2 + b->m2 + delta * step * a->n * b->n;
            a->mean += step * b->n;
            a->n += b->n;
        }
    }
    return true;
}

static bool update_spread(SkepCall *call, SkepStates states, GError **error)
{
    update_moments(call, states, false);
    return true;
}

static bool update_shape(SkepCall *call, SkepStates states, GError **error)
{
    update_moments(call, states, true);
    return true;
}

typedef struct {
    int n_lost; /* degrees of freedom */
    bool takes_root;
} Spread;

static bool finish_spread(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    const Spread *spread = call->prepared;
    double *results = out->data;
    for (size_t row = 0; row < call->n_rows; row++) {
        const Moments *state = skep_state(states, row);
        double variance = state->m2 / (state->n - spread->n_lost);
        results[row] = spread->takes_root ? sqrt(variance) : variance;
        if (state->n <= spread->n_lost)
            skep_call_set_null(call, out, row);
    }
    return true;
}

static bool finish_shape(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    bool is_skewness = skep_expr_is_call(call->expr, "skewness");
    double *results = out->data;
    for (size_t row = 0; row < call->n_rows; row++) {
        const Moments *state = skep_state(states, row);
        double m2 = state->m2;
        results[row] = is_skewness ? sqrt(state->n) * state->m3 / sqrt(m2 * m2 * m2)
                                   : state->n * state->m4 / (m2 * m2) - 3;
        if (m2 == 0)
            skep_call_set_null(call, out, row);
    }
    return true;
}

static const SkepAggregate spread = {
    .state_size = offsetof(Moments, m3),
    .update = update_spread,
    .merge = merge_moments,
    .finish = finish_spread,
};

static const SkepAggregate shape = {
    .state_size = sizeof(Moments),
    .update = update_shape,
    .merge = merge_moments,
    .finish = finish_shape,
};

#define SIGNATURE "(x DOUBLE) -> DOUBLE"

const SkepFunction skep_moment_functions[] = {
    {
        .name = "var_samp",
        .aliases = SKEP_ALIASES("variance"),
        .flags = SKEP_AGGREGATE,
        .doc = "The variance of a sample, or NULL for fewer than two values.",
        .examples = SKEP_EXAMPLES({ "SELECT var_samp(n) FROM VALUES (2), (6) AS t(n)", "8.0" }),
        .overloads = SKEP_OVERLOADS({ .signature = SIGNATURE,
                                      .aggregate = &spread,
                                      .prepared = &(const Spread){ 1, false } }),
    },
    {
        .name = "var_pop",
        .flags = SKEP_AGGREGATE,
        .doc = "The variance of a whole population.",
        .examples = SKEP_EXAMPLES({ "SELECT var_pop(n) FROM VALUES (2), (6) AS t(n)", "4.0" }),
        .overloads = SKEP_OVERLOADS({ .signature = SIGNATURE,
                                      .aggregate = &spread,
                                      .prepared = &(const Spread){ 0, false } }),
    },
    {
        .name = "stddev_samp",
        .aliases = SKEP_ALIASES("stddev", "std"),
        .flags = SKEP_AGGREGATE,
        .doc = "The standard deviation of a sample, or NULL for fewer than two values.",
        .examples = SKEP_EXAMPLES({ "SELECT stddev(n) FROM VALUES (2), (5), (8) AS t(n)", "3.0" }),
        .overloads = SKEP_OVERLOADS({ .signature = SIGNATURE,
                                      .aggregate = &spread,
                                      .prepared = &(const Spread){ 1, true } }),
    },
    {
        .name = "stddev_pop",
        .flags = SKEP_AGGREGATE,
        .doc = "The standard deviation of a whole population.",
        .examples = SKEP_EXAMPLES({ "SELECT stddev_pop(n) FROM VALUES (2), (6) AS t(n)", "2.0" }),
        .overloads = SKEP_OVERLOADS({ .signature = SIGNATURE,
                                      .aggregate = &spread,
                                      .prepared = &(const Spread){ 0, true } }),
    },
    {
        .name = "skewness",
        .flags = SKEP_AGGREGATE,
        .doc = "How far the values lean to one side of their mean; NULL if they are all equal.",
        .examples =
            SKEP_EXAMPLES({ "SELECT skewness(n) FROM VALUES (2), (5), (8) AS t(n)", "0.0" }),
        .overloads = SKEP_OVERLOADS({ .signature = SIGNATURE, .aggregate = &shape }),
    },
    {
        .name = "kurtosis",
        .flags = SKEP_AGGREGATE,
        .doc = "How much heavier the tails are than a normal distribution's; NULL if the values "
               "are all equal.",
        .examples = SKEP_EXAMPLES({ "SELECT kurtosis(n) FROM VALUES (2), (6) AS t(n)", "-2.0" }),
        .overloads = SKEP_OVERLOADS({ .signature = SIGNATURE, .aggregate = &shape }),
    },
    { 0 },
};
