/* percentiles.c - percentiles and the median, from all the values, which are kept as doubles. */
#include <math.h>
#include <stdlib.h>

#include "functions/aggregate/held.h"
#include "functions/aggregate/numbers.h"
#include "functions/aggregate/within_group.h"
#include "vector/compare.h"
#include "vector/selection.h"

typedef enum {
    INTERPOLATED,
    DISCRETE, /* the first value whose cumulative share reaches the percentage */
} Method;

typedef struct {
    Method method;
    size_t value_index; /* among the arguments and the key of WITHIN GROUP */
    bool is_weighted;   /* the pile holds pairs, of a value and its frequency */
    bool descending;
    double *percentages;
    size_t n_percentages;
} Percentiles;

/* Doubles are kept as words in the same order, with NaN last. The change is its own inverse. */
static int64_t reorder_bits(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static int64_t to_word(double value)
{
    int64_t bits;
    value = isnan(value) ? NAN : value;
    memcpy(&bits, &value, sizeof bits);
    return reorder_bits(bits);
}

static double from_word(int64_t word)
{
    double value;
    word = reorder_bits(word);
    memcpy(&value, &word, sizeof value);
    return value;
}

static const double *numbers_of(SkepArena *arena, const SkepVector *values, size_t n_rows)
{
    if (values->type->id == SKEP_TYPE_DOUBLE)
        return values->data;
    double *numbers = skep_new_unset(arena, double, n_rows);
    bool is_integer = skep_type_fits_word(values->type) && values->type->id != SKEP_TYPE_DECIMAL;
    const int64_t *words = is_integer ? skep_vector_words(arena, values, n_rows) : NULL;
    for (size_t row = 0; row < n_rows; row++)
        numbers[row] = is_integer ? (double) words[row] : skep_number_at(values, row);
    return numbers;
}

static bool update_values(SkepCall *call, SkepStates states, GError **error)
{
    const Percentiles *how = call->prepared;
    const double *numbers = numbers_of(call->arena, &call->args[how->value_index], call->n_rows);
    size_t size = (1 + how->is_weighted) * sizeof(int64_t);
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t frequency = how->is_weighted ? skep_vector_integer(&call->args[2], row) : 1;
        if (frequency < 0)
            return skep_fail_at(
                error, SKEP_ERROR_NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION, call->expr->span,
                "A frequency must not be negative, but one is %" G_GINT64_FORMAT ".", frequency);
        if (frequency == 0)
            continue;
        int64_t *words = skep_pile_add(call->lasting_arena, skep_state(states, row), size);
        words[0] = to_word(numbers[row]);
        if (how->is_weighted)
            words[1] = frequency;
    }
    return true;
}

/* Puts the word of that rank in its place, with no larger one before it. Pivots are chosen by a
 * seeded hash, so no order of the input is slow. */
static int64_t select_rank(int64_t *words, size_t n_words, size_t rank)
{
    size_t low = 0;
    size_t high = n_words;
    while (high - low > 1) {
        int64_t pivot = words[low + skep_hash_word(low * n_words + high) % (high - low)];
        size_t n_smaller = low;
        for (size_t i = low; i < high; i++) {
            int64_t word = words[i];
            words[i] = words[n_smaller];
            words[n_smaller] = word;
            n_smaller += word < pivot;
        }
        if (rank < n_smaller) {
            high = n_smaller;
            continue;
        }
        low = n_smaller;
        for (size_t i = low; i < high; i++) {
            int64_t word = words[i];
            words[i] = words[low];
            words[low] = word;
            low += word == pivot;
        }
        if (rank < low)
            break;
    }
    return words[rank];
}

static int64_t next_after_rank(const int64_t *words, size_t n_words, size_t rank)
{
    int64_t smallest = INT64_MAX;
    for (size_t i = rank + 1; i < n_words; i++)
        smallest = MIN(smallest, words[i]);
    return smallest;
}

static int compare_words(const void *a, const void *b)
{
    return (*(const int64_t *) a > *(const int64_t *) b) -
           (*(const int64_t *) a < *(const int64_t *) b);
}

static int64_t weighted_rank(const int64_t *pairs, size_t n_pairs, size_t rank)
{
    size_t i = 0;
    for (; i + 1 < n_pairs && rank >= (size_t) pairs[2 * i + 1]; i++)
        rank -= (size_t) pairs[2 * i + 1];
    return pairs[2 * i];
}

/* A pile's values, which may be rearranged: their order means nothing. */
typedef struct {
    const Percentiles *how;
    int64_t *words;
    size_t n_items;
    size_t n_values; /* with their frequencies */
} Sample;

static Sample sample_of(const Percentiles *how, const SkepPile *pile)
{
    Sample sample = { how, (int64_t *) pile->bytes, pile->length / sizeof(int64_t), 0 };
    if (!how->is_weighted) {
        sample.n_values = sample.n_items;
        return sample;
    }
    sample.n_items /= 2;
    qsort(sample.words, sample.n_items, 2 * sizeof(int64_t), compare_words);
    for (size_t i = 0; i < sample.n_items; i++)
        sample.n_values += (size_t) sample.words[2 * i + 1];
    return sample;
}

/* The values of rank `low`, in ascending order, and if asked of the rank after it. */
static void find_values(const Sample *sample, size_t low, bool with_next, double values[2])
{
    bool is_weighted = sample->how->is_weighted;
    values[0] = values[1] =
        from_word(is_weighted ? weighted_rank(sample->words, sample->n_items, low)
                              : select_rank(sample->words, sample->n_items, low));
    if (with_next)
        values[1] = from_word(is_weighted ? weighted_rank(sample->words, sample->n_items, low + 1)
                                          : next_after_rank(sample->words, sample->n_items, low));
}

static double find_percentile(const Sample *sample, double percentage)
{
    bool descending = sample->how->descending;
    size_t last = sample->n_values - 1;
    double position = (double) last * percentage;
    if (sample->how->method == DISCRETE)
        position = MAX(ceil((double) sample->n_values * percentage), 1) - 1;
    size_t lower = MIN((size_t) floor(position), last);
    size_t higher = MIN((size_t) ceil(position), last);
    double values[2];
    find_values(sample, descending ? last - higher : lower, higher > lower, values);
    if (higher == lower || values[0] == values[1])
        return values[0];
    return ((double) higher - position) * values[descending] +
           (position - (double) lower) * values[!descending];
}

static bool finish_values(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    const Percentiles *how = call->prepared;
    bool is_list = out->type->id == SKEP_TYPE_ARRAY;
    SkepBuilder *results = skep_builder_new(call->arena, out->type);
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepPile *pile = skep_state(states, row);
        if (pile->length == 0 || how->n_percentages == 0) {
            skep_builder_append_null(results);
            continue;
        }
        Sample sample = sample_of(how, pile);
        for (size_t i = 0; i < how->n_percentages; i++) {
            if (!skep_context_check(call->context, error))
                return false;
            skep_number_append(is_list ? &results->children[0] : results,
                               find_percentile(&sample, how->percentages[i]));
        }
        if (is_list)
            skep_builder_end_nested(results);
    }
    *out = *results->vector;
    return true;
}

static const SkepAggregate percentiles = {
    .state_size = sizeof(SkepPile),
    .update = update_values,
    .merge = skep_merge_piles,
    .finish = finish_values,
    .holds_values = true,
};

/* Binding. */

static Percentiles *prepare(SkepBinding *binding, Method method, const SkepType *result_type)
{
    Percentiles *how = skep_new(binding->arena, Percentiles);
    how->method = method;
    binding->implementation.prepared = how;
    binding->result_type = result_type;
    return how;
}

static const SkepType *exact_result_type(const SkepType *input)
{
    return skep_type(skep_type_is_ansi_interval(input) ? input->id : SKEP_TYPE_DOUBLE);
}

static bool read_percentages(SkepBinding *binding, size_t index, Percentiles *how, GError **error)
{
    const SkepType *type = skep_type(SKEP_TYPE_DOUBLE);
    const SkepType *given = binding->args.items[index]->type;
    bool is_list = given->id == SKEP_TYPE_ARRAY;
    if (is_list) {
        if (!skep_type_is_numeric(given->element) && given->element->id != SKEP_TYPE_NULL &&
            given->element->id != SKEP_TYPE_STRING)
            return skep_binding_fail_type(binding, index, "ARRAY<DOUBLE>", error);
        type = skep_type_array(binding->arena, type, true);
        binding->result_type = skep_type_array(binding->arena, binding->result_type, false);
    }
    if (!skep_binding_cast(binding, index, type, error))
        return false;
    const SkepVector *value = skep_binding_constant(binding, index);
    if (value == NULL)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__NON_FOLDABLE_INPUT,
                                 "the percentage must be a constant.");
    bool has_null = skep_vector_is_null(value, 0);
    SkepRange range =
        is_list && !has_null ? skep_vector_range(value, 0) : (SkepRange){ 0, !has_null };
    const SkepVector *numbers = is_list ? value->children : value;
    how->n_percentages = range.length;
    how->percentages = skep_new_array(binding->arena, double, range.length);
    for (size_t i = 0; i < range.length && !has_null; i++) {
        has_null = skep_vector_is_null(numbers, range.offset + i);
        how->percentages[i] = has_null ? 0 : skep_vector_double(numbers, range.offset + i);
        if (!(how->percentages[i] >= 0 && how->percentages[i] <= 1))
            return skep_binding_fail(binding, error,
                                     SKEP_ERROR_DATATYPE_MISMATCH__VALUE_OUT_OF_RANGE,
                                     "the percentage must be between 0.0 and 1.0.");
    }
    return !has_null ||
           skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_NULL,
                             "the percentage must not be NULL.");
}

static bool bind_percentile(SkepBinding *binding, GError **error)
{
    Percentiles *how =
        prepare(binding, INTERPOLATED, exact_result_type(binding->args.items[0]->type));
    const SkepVector *frequency = skep_binding_constant(binding, 2);
    how->is_weighted = frequency == NULL || skep_vector_is_null(frequency, 0) ||
                       skep_vector_integer(frequency, 0) != 1;
    return read_percentages(binding, 1, how, error);
}

static bool bind_median(SkepBinding *binding, GError **error)
{
    static double half = 0.5;
    Percentiles *how =
        prepare(binding, INTERPOLATED, exact_result_type(binding->args.items[0]->type));
    how->percentages = &half;
    how->n_percentages = 1;
    return true;
}

static bool bind_ordered(SkepBinding *binding, GError **error)
{
    if (!skep_check_within_group(binding, 1, error))
        return false;
    SkepOrder order = binding->order.items[0]->order;
    const SkepExpr *key = skep_expr_child(binding->order.items[0], 0);
    if (key->type->id == SKEP_TYPE_STRING || key->type->id == SKEP_TYPE_NULL)
        key = skep_cast_new(binding->context, key, skep_type(SKEP_TYPE_DOUBLE), error);
    if (key == NULL)
        return false;
    if (!skep_type_is_numeric(key->type) && !skep_type_is_ansi_interval(key->type))
        return skep_binding_fail(binding, error,
                                 SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_INPUT_TYPE,
                                 "WITHIN GROUP must order numbers or intervals, not %s.",
                                 skep_type_sql(binding->arena, key->type));
    binding->order.items[0] = skep_sort_order_new(binding->arena, key, order);
    Method method = *(const Method *) binding->implementation.prepared;
    Percentiles *how = prepare(binding, method, exact_result_type(key->type));
    how->value_index = 1;
    how->descending = order.descending;
    return read_percentages(binding, 0, how, error);
}

static bool bind_approximate(SkepBinding *binding, GError **error)
{
    const SkepVector *accuracy = binding->args.items[2]->value;
    if (skep_vector_is_null(accuracy, 0))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_NULL,
                                 "the accuracy must not be NULL.");
    if (skep_vector_integer(accuracy, 0) <= 0 || skep_vector_integer(accuracy, 0) > INT32_MAX)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__VALUE_OUT_OF_RANGE,
                                 "the accuracy must be between 1 and %d.", INT32_MAX);
    return read_percentages(binding, 1, prepare(binding, DISCRETE, binding->args.items[0]->type),
                            error);
}

#define MEASURES "NUMERIC|YEAR_MONTH|DAY_TIME"
#define OF_FOUR(call) "SELECT " call " FROM VALUES (10), (40), (20), (30) AS t(n)"
#define OF_ORDERED(method)                                                                         \
    SKEP_OVERLOADS({ .signature = "(percentage DOUBLE|ARRAY) -> ANY",                              \
                     .aggregate = &percentiles,                                                    \
                     .bind = bind_ordered,                                                         \
                     .prepared = &(const Method){ method } })

const SkepFunction skep_percentile_functions[] = {
    {
        .name = "percentile",
        .flags = SKEP_AGGREGATE,
        .doc = "The value below which that share of the values lies, interpolated between "
               "neighbours; an array for an array of percentages. Each value counts `frequency` "
               "times.",
        .examples = SKEP_EXAMPLES({ OF_FOUR("percentile(n, 0.25)"), "17.5" },
                                  { OF_FOUR("percentile(n, array(0, 1))"), "[10.0,40.0]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature =
                  "(x " MEASURES ", percentage DOUBLE|ARRAY, frequency INTEGRAL = 1) -> ANY",
              .aggregate = &percentiles,
              .bind = bind_percentile }),
    },
    {
        .name = "median",
        .flags = SKEP_AGGREGATE,
        .doc = "The middle value, or the mean of the two in the middle.",
        .examples = SKEP_EXAMPLES({ OF_FOUR("median(n)"), "25.0" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x " MEASURES ") -> ANY",
                                      .aggregate = &percentiles,
                                      .bind = bind_median }),
    },
    {
        .name = "percentile_cont",
        .flags = SKEP_AGGREGATE | SKEP_TAKES_ORDER,
        .doc = "The percentile of the values in WITHIN GROUP, interpolated between neighbours.",
        .examples = SKEP_EXAMPLES(
            { OF_FOUR("percentile_cont(0.25) WITHIN GROUP (ORDER BY n DESC)"), "32.5" }),
        .overloads = OF_ORDERED(INTERPOLATED),
    },
    {
        .name = "percentile_disc",
        .flags = SKEP_AGGREGATE | SKEP_TAKES_ORDER,
        .doc = "The first value in WITHIN GROUP that has at least that share of them up to it.",
        .examples =
            SKEP_EXAMPLES({ OF_FOUR("percentile_disc(0.3) WITHIN GROUP (ORDER BY n)"), "20.0" }),
        .overloads = OF_ORDERED(DISCRETE),
    },
    {
        .name = "percentile_approx",
        .aliases = SKEP_ALIASES("approx_percentile"),
        .flags = SKEP_AGGREGATE,
        .doc = "The smallest value that has at least that share of the values up to it. Skep finds "
               "it exactly, whatever the accuracy.",
        .examples = SKEP_EXAMPLES({ OF_FOUR("percentile_approx(n, 0.5)"), "20" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x " MEASURES "|DATE|TIMESTAMP|TIMESTAMP_NTZ, "
                                                   "percentage DOUBLE|ARRAY, "
                                                   "accuracy const INTEGRAL = 10000) -> ANY",
                                      .aggregate = &percentiles,
                                      .bind = bind_approximate }),
    },
    { 0 },
};
