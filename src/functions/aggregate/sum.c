/* sum.c - sum and try_sum. Integers, decimals and intervals add up exactly, in any order, and only
 * the total has to fit the result's type. */
#include "eval/aggregate.h"
#include "functions/bind.h"
#include "types/decimal.h"
#include "vector/selection.h"

/* With values below 2^this, a whole vector adds up in 64 bits. */
#define SAFE_MAGNITUDE_BITS 51

/* The total is low + wraps * 2^64. */
typedef struct {
    int64_t low;
    int64_t wraps : 56;
    uint8_t seen : 8;
} WordSum;

/* For decimals that may need 128 bits. The total is words + wide + wide_wraps * 2^128. */
typedef struct {
    WordSum words;
    SkepInt128 wide;
    int64_t wide_wraps;
} WideSum;

typedef struct {
    double total;
    bool seen;
} DoubleSum;

static inline void add_word(WordSum *sum, int64_t value)
{
    if (G_UNLIKELY(__builtin_add_overflow(sum->low, value, &sum->low)))
        sum->wraps += value < 0 ? -1 : 1;
    sum->seen = 1;
}

static inline void add_wide(WideSum *sum, SkepInt128 value)
{
    __int128 total;
    if (G_UNLIKELY(__builtin_add_overflow(sum->wide, value, &total)))
        sum->wide_wraps += value < 0 ? -1 : 1;
    sum->wide = total;
    sum->words.seen = 1;
}

static SkepInt128 total_of_words(const WordSum *sum)
{
    return sum->low + (SkepInt128) sum->wraps * ((SkepInt128) 1 << 64);
}

static bool exact_update(SkepCall *call, SkepStates states, GError **error)
{
    const SkepVector *values = &call->args[0];
    size_t n_rows = call->n_rows;
    if (values->physical == SKEP_PHYSICAL_INT128) {
        for (size_t row = 0; row < n_rows; row++)
            add_wide(skep_state(states, row), ((const SkepInt128 *) values->data)[row]);
        return true;
    }
    const int64_t *words = skep_vector_words(call->arena, values, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        add_word(skep_state(states, row), words[row]);
    return true;
}

/* Also gives the bits that the values' magnitudes use, to tell whether the total is right. */
static SKEP_SIMD int64_t add_wrapping(const int64_t *words, size_t n_rows, uint64_t *magnitudes)
{
    int64_t total = 0;
    int64_t used = 0;
    for (size_t row = 0; row < n_rows; row++) {
        total += words[row];
        used |= words[row] < 0 ? ~words[row] : words[row];
    }
    *magnitudes = (uint64_t) used;
    return total;
}

static bool exact_update_one(SkepCall *call, void *state, GError **error)
{
    const SkepVector *values = &call->args[0];
    if (values->physical == SKEP_PHYSICAL_INT128) {
        for (size_t row = 0; row < call->n_rows; row++)
            add_wide(state, ((const SkepInt128 *) values->data)[row]);
        return true;
    }
    const int64_t *words = skep_vector_words(call->arena, values, call->n_rows);
    uint64_t magnitudes;
    int64_t total = add_wrapping(words, call->n_rows, &magnitudes);
    if (skep_bit_width(magnitudes) <= SAFE_MAGNITUDE_BITS) {
        add_word(state, total);
        return true;
    }
    for (size_t row = 0; row < call->n_rows; row++)
        add_word(state, words[row]);
    return true;
}

static bool word_merge(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        WordSum *sum = skep_state(into, row);
        const WordSum *other = skep_state(from, row);
        if (other->seen) {
            add_word(sum, other->low);
            sum->wraps += other->wraps;
        }
    }
    return true;
}

static bool wide_merge(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        WideSum *sum = skep_state(into, row);
        const WideSum *other = skep_state(from, row);
        if (other->words.seen) {
            add_wide(sum, other->wide);
            sum->wide_wraps += other->wide_wraps;
        }
    }
    return word_merge(call, into, from, error);
}

static bool overflow(SkepCall *call, SkepVector *out, size_t row, GError **error)
{
    const char *type = skep_type_sql(call->arena, out->type);
    if (skep_type_is_ansi_interval(out->type) && call->mode != SKEP_MODE_TRY)
        return skep_fail(error, SKEP_ERROR_INTERVAL_ARITHMETIC_OVERFLOW,
                         "The sum does not fit in %s. try_sum gives NULL instead.", type);
    return skep_call_reject(call, out, row, error, SKEP_ERROR_ARITHMETIC_OVERFLOW,
                            "The sum does not fit in %s. try_sum gives NULL instead.", type);
}

static bool fits(const SkepCall *call, const SkepType *type, SkepInt128 total)
{
    if (type->id == SKEP_TYPE_DECIMAL)
        return skep_decimal_fits(total, type->precision);
    if (type->id == SKEP_TYPE_YEAR_MONTH)
        return total == (int32_t) total;
    bool wraps = type->id == SKEP_TYPE_BIGINT && call->mode == SKEP_MODE_LEGACY;
    return wraps || total == (int64_t) total;
}

static bool word_finish(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const WordSum *sum = skep_state(states, row);
        SkepInt128 total = total_of_words(sum);
        if (out->physical == SKEP_PHYSICAL_INT128)
            ((SkepInt128 *) out->data)[row] = total;
        else
            skep_vector_set_integer(out, row, total);
        if (!sum->seen)
            skep_call_set_null(call, out, row);
        else if (!fits(call, out->type, total) && !overflow(call, out, row, error))
            return false;
    }
    return true;
}

static bool wide_finish(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        WideSum sum = *(const WideSum *) skep_state(states, row);
        if (!sum.words.seen)
            skep_call_set_null(call, out, row);
        add_wide(&sum, total_of_words(&sum.words));
        ((SkepInt128 *) out->data)[row] = sum.wide;
        if ((sum.wide_wraps != 0 || !fits(call, out->type, sum.wide)) &&
            !overflow(call, out, row, error))
            return false;
    }
    return true;
}

static bool word_finish_as_double(SkepCall *call, SkepStates states, SkepVector *out,
                                  GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const WordSum *sum = skep_state(states, row);
        ((double *) out->data)[row] = (double) total_of_words(sum);
        if (!sum->seen)
            skep_call_set_null(call, out, row);
    }
    return true;
}

static bool double_update(SkepCall *call, SkepStates states, GError **error)
{
    const double *values = call->args[0].data;
    for (size_t row = 0, n_rows = call->n_rows; row < n_rows; row++) {
        DoubleSum *sum = skep_state(states, row);
        sum->total += values[row];
        sum->seen = true;
    }
    return true;
}

static bool double_update_one(SkepCall *call, void *state, GError **error)
{
    const double *values = call->args[0].data;
    double total = ((DoubleSum *) state)->total;
    for (size_t row = 0; row < call->n_rows; row++)
        total += values[row];
    *(DoubleSum *) state = (DoubleSum){ total, true };
    return true;
}

static bool double_merge(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        DoubleSum *sum = skep_state(into, row);
        const DoubleSum *other = skep_state(from, row);
        sum->total += other->total;
        sum->seen |= other->seen;
    }
    return true;
}

static bool double_finish(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const DoubleSum *sum = skep_state(states, row);
        ((double *) out->data)[row] = sum->total;
        if (!sum->seen)
            skep_call_set_null(call, out, row);
    }
    return true;
}

static const SkepAggregate word_sum = {
    sizeof(WordSum), exact_update, exact_update_one, word_merge, word_finish,
};
static const SkepAggregate word_sum_as_double = {
    sizeof(WordSum), exact_update, exact_update_one, word_merge, word_finish_as_double,
};
static const SkepAggregate wide_sum = {
    sizeof(WideSum), exact_update, exact_update_one, wide_merge, wide_finish,
};
static const SkepAggregate double_sum = {
    sizeof(DoubleSum), double_update, double_update_one, double_merge, double_finish,
};

static bool bind_sum(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->args.items[0]->type;
    if (skep_type_is_floating(type) || type->id == SKEP_TYPE_TIMESTAMP) {
        binding->implementation.aggregate = &double_sum;
        binding->result_type = skep_type(SKEP_TYPE_DOUBLE);
        return skep_binding_cast(binding, 0, binding->result_type, error);
    }
    binding->implementation.aggregate = skep_type_fits_word(type) ? &word_sum : &wide_sum;
    if (type->id == SKEP_TYPE_DECIMAL)
        binding->result_type = skep_decimal_bounded(type->precision + 10, type->scale);
    else
        binding->result_type = skep_type_is_integral(type) ? skep_type(SKEP_TYPE_BIGINT) : type;
    return true;
}

static const SkepOverload sum_overloads[] = {
    { .signature = "(x NUMERIC|YEAR_MONTH|DAY_TIME) -> ANY", .bind = bind_sum },
    { .signature = "(x TIMESTAMP!) -> DOUBLE", .bind = bind_sum },
    { 0 },
};

const SkepFunction skep_sum_functions[] = {
    {
        .name = "sum",
        .flags = SKEP_AGGREGATE | SKEP_TAKES_NARROW,
        .doc = "The total of the values that are not NULL, or NULL if there are none. Integers "
               "give a BIGINT, and a DECIMAL gains ten digits.",
        .examples = SKEP_EXAMPLES({ "SELECT sum(n) FROM VALUES (4), (NULL), (7) AS t(n)", "11" },
                                  { "SELECT sum(n) FROM VALUES (0.25), (1.5) AS t(n)", "1.75" }),
        .overloads = sum_overloads,
    },
    {
        .name = "try_sum",
        .flags = SKEP_AGGREGATE | SKEP_TAKES_NARROW | SKEP_TRY_MODE,
        .doc = "Like sum, but NULL if the total does not fit its type.",
        .examples = SKEP_EXAMPLES(
            { "SELECT try_sum(n) IS NULL FROM VALUES (9223372036854775807), (2) AS t(n)", "true" }),
        .overloads = sum_overloads,
    },
    {
        .name = "sum_as_double",
        .flags = SKEP_AGGREGATE | SKEP_INTERNAL,
        .doc = "The exact total of integers, rounded to a DOUBLE.",
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x INTEGRAL) -> DOUBLE", .aggregate = &word_sum_as_double }),
    },
    { 0 },
};
