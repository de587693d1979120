/* hyperloglog.c - approx_count_distinct, by HyperLogLog (Flajolet et al., 2007).
 *
 * It uses Spark's hash and number of registers, so small counts, which come from the registers
 * that are still empty, are the same as Spark's. */
#include <math.h>

#include "eval/aggregate.h"
#include "functions/bind.h"

#define DEFAULT_DEVIATION 0.05
#define MIN_INDEX_BITS 4
#define MAX_INDEX_BITS 24

enum {
    HASH,
    INDEX_BITS
};

static unsigned index_bits(const SkepCall *call)
{
    return (unsigned) skep_vector_integer(skep_expr_child(call->expr, INDEX_BITS)->value, 0);
}

/* A state points to its registers once it has seen a row. */
static uint8_t *registers_of(SkepCall *call, uint8_t **state, unsigned n_bits)
{
    if (*state == NULL)
        *state = skep_arena_alloc_zeroed(call->lasting_arena, (size_t) 1 << n_bits);
    return *state;
}

static bool update_registers(SkepCall *call, SkepStates states, GError **error)
{
    const uint64_t *hashes = call->args[HASH].data;
    unsigned n_bits = index_bits(call);
    for (size_t row = 0; row < call->n_rows; row++) {
        uint8_t **state = skep_state(states, row);
        if (*state == NULL && !skep_context_check(call->context, error))
            return false;
        uint8_t *own = &registers_of(call, state, n_bits)[hashes[row] >> (64 - n_bits)];
        int rank = __builtin_clzll(hashes[row] << n_bits | UINT64_C(1) << (n_bits - 1)) + 1;
        *own = (uint8_t) MAX(*own, rank);
    }
    return true;
}

static bool merge_registers(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    unsigned n_bits = index_bits(call);
    for (size_t row = 0; row < call->n_rows; row++) {
        const uint8_t *other = *(uint8_t **) skep_state(from, row);
        if (other == NULL)
            continue;
        uint8_t *registers = registers_of(call, skep_state(into, row), n_bits);
        for (size_t i = 0; i < (size_t) 1 << n_bits; i++)
            registers[i] = MAX(registers[i], other[i]);
    }
    return true;
}

static double estimate(const uint8_t *registers, size_t n_registers)
{
    double size = (double) n_registers;
    double n_empty = 0;
    double harmonic_sum = 0;
    for (size_t i = 0; i < n_registers; i++) {
        n_empty += registers[i] == 0;
        harmonic_sum += 1 / (double) (UINT64_C(1) << registers[i]);
    }
    double raw = 0.7213 / (1 + 1.079 / size) * size * size / harmonic_sum;
    return n_empty > 0 && raw <= 2.5 * size ? size * log(size / n_empty) : raw;
}

static bool finish_registers(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    int64_t *counts = out->data;
    for (size_t row = 0; row < call->n_rows; row++) {
        const uint8_t *registers = *(uint8_t **) skep_state(states, row);
        counts[row] =
            registers == NULL ? 0 : llround(estimate(registers, (size_t) 1 << index_bits(call)));
    }
    return true;
}

static const SkepAggregate registers = {
    .state_size = sizeof(uint8_t *),
    .update = update_registers,
    .merge = merge_registers,
    .finish = finish_registers,
    .ignores_duplicates = true,
    .holds_values = true,
};

static const SkepExpr *expand_count(SkepContext *context, const SkepExpr *call, GError **error)
{
    SkepArena *arena = context->arena;
    const SkepVector *given = call->call.n_args > 1 ? skep_expr_child(call, 1)->value : NULL;
    double deviation = given == NULL                   ? DEFAULT_DEVIATION
                       : skep_vector_is_null(given, 0) ? 0
                                                       : skep_vector_double(given, 0);
    double n_bits = ceil(2 * log2(1.106 / deviation));
    if (!(n_bits >= MIN_INDEX_BITS && n_bits <= MAX_INDEX_BITS)) {
        skep_error_set(error, SKEP_ERROR_FAILED_FUNCTION_CALL, call->span,
                       "The relativeSD of approx_count_distinct must be between 0.0003 and 0.39.");
        return NULL;
    }
    const SkepExpr *value = skep_expr_child(call, 0);
    const SkepExpr *present = skep_call_new(context, error, "isnotnull", value, NULL);
    const SkepExpr *hash = skep_call_new(context, error, "xxhash64", value, NULL);
    if (hash == NULL)
        return NULL;
    SkepExprList args = skep_exprs_of(
        arena, skep_expr_of(arena, SKEP_EXPR_CASE, skep_exprs_of(arena, present, hash, NULL)),
        skep_literal_integer(arena, skep_type(SKEP_TYPE_INT), (int) n_bits), NULL);
    return skep_aggregate_like(context, call, "hyperloglog", args, error);
}

const SkepFunction skep_hyperloglog_functions[] = {
    {
        .name = "approx_count_distinct",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "About how many different values there are, without NULL. relativeSD is the "
               "standard error, 0.05 unless given.",
        .examples = SKEP_EXAMPLES(
            { "SELECT approx_count_distinct(n) FROM VALUES (4), (7), (4), (NULL) AS t(n)", "2" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x ANY, relativeSD const DOUBLE?) -> BIGINT", .expand = expand_count }),
    },
    {
        .name = "hyperloglog",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL | SKEP_INTERNAL,
        .doc = "About how many different hashes there are, from 2^bits registers.",
        .overloads = SKEP_OVERLOADS(
            { .signature = "(hash BIGINT, bits const INT) -> BIGINT", .aggregate = &registers }),
    },
    { 0 },
};
