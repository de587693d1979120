/* bits.c - operators and functions on the bits of integers. */
#include "functions/arguments.h"
#include "functions/operators/operands.h"
#include "vector/selection.h"

typedef enum {
    BIT_AND,
    BIT_OR,
    BIT_XOR,
    BIT_NOT,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SHIFT_RIGHT_UNSIGNED,
} BitOperation;

/* Byte by byte, which suits every width. */
static SKEP_SIMD void combine_bytes(BitOperation operation, const uint8_t *restrict a,
                                    const uint8_t *restrict b, uint8_t *restrict out, size_t size)
{
    uint8_t keep_both = operation == BIT_AND || operation == BIT_OR ? 0xff : 0;
    uint8_t keep_one = operation == BIT_OR || operation == BIT_XOR ? 0xff : 0;
    uint8_t keep_neither = operation == BIT_NOT ? 0xff : 0;
    for (size_t i = 0; i < size; i++)
        out[i] = (a[i] & b[i] & keep_both) | ((a[i] ^ b[i]) & keep_one) | (~a[i] & keep_neither);
}

static bool combine(SkepCall *call, SkepVector *out, GError **error)
{
    combine_bytes(skep_call_choice(call), call->args[0].data, call->args[call->n_args - 1].data,
                  out->data, call->n_rows * skep_physical_size(out->physical));
    return true;
}

static bool bind_combination(SkepBinding *binding, GError **error)
{
    const SkepType *type = skep_arithmetic_type(binding, SKEP_TYPE_INT);
    if (type == NULL || !skep_type_is_integral(type))
        return skep_fail_operands(binding, "integers", error);
    binding->result_type = type;
    return skep_cast_operands(binding, type, error);
}

/* As in Java, only the low bits of the distance count. */
static bool shift(SkepCall *call, SkepVector *out, GError **error)
{
    BitOperation operation = skep_call_choice(call);
    const int64_t *values = skep_vector_words(call->arena, &call->args[0], call->n_rows);
    bool is_int = out->physical == SKEP_PHYSICAL_INT32;
    for (size_t row = 0; row < call->n_rows; row++) {
        int distance = skep_int_arg(call, 1, row) & (is_int ? 31 : 63);
        uint64_t bits = is_int ? (uint32_t) values[row] : (uint64_t) values[row];
        int64_t result = values[row] >> distance;
        if (operation != SHIFT_RIGHT)
            result = (int64_t) (operation == SHIFT_LEFT ? bits << distance : bits >> distance);
        if (is_int)
            ((int32_t *) out->data)[row] = (int32_t) result;
        else
            ((int64_t *) out->data)[row] = result;
    }
    return true;
}

static bool count_bits(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *values = skep_vector_words(call->arena, &call->args[0], call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++)
        ((int32_t *) out->data)[row] = __builtin_popcountll(values[row]);
    return true;
}

static bool get_bit(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *values = skep_vector_words(call->arena, &call->args[0], call->n_rows);
    int n_bits = 8 * (int) skep_physical_size(call->args[0].physical);
    for (size_t row = 0; row < call->n_rows; row++) {
        int32_t position = skep_int_arg(call, 1, row);
        if (position < 0 || position >= n_bits)
            return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__BIT_POSITION_RANGE,
                             "A bit's position must be from 0 to %d, not %d.", n_bits - 1,
                             position);
        ((int8_t *) out->data)[row] = (int8_t) (values[row] >> position & 1);
    }
    return true;
}

#define COMBINES(operation)                                                                        \
    SKEP_OVERLOADS({ .signature = "(left ANY, right ANY) -> ANY",                                  \
                     .kernel = combine,                                                            \
                     .bind = bind_combination,                                                     \
                     .prepared = SKEP_CHOICE(operation) })
#define SHIFTS(operation)                                                                          \
    SKEP_OVERLOADS({ .signature = "(x INT|BIGINT, distance INT) -> x",                             \
                     .kernel = shift,                                                              \
                     .prepared = SKEP_CHOICE(operation) })

const SkepFunction skep_bit_functions[] = {
    {
        .name = "&",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The bits that are set in both integers.",
        .examples = SKEP_EXAMPLES({ "12 & 10", "8" }),
        .overloads = COMBINES(BIT_AND),
    },
    {
        .name = "|",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The bits that are set in either integer.",
        .examples = SKEP_EXAMPLES({ "12 | 10", "14" }),
        .overloads = COMBINES(BIT_OR),
    },
    {
        .name = "^",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The bits that are set in just one of two integers.",
        .examples = SKEP_EXAMPLES({ "12 ^ 10", "6" }),
        .overloads = COMBINES(BIT_XOR),
    },
    {
        .name = "~",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "x with every bit flipped.",
        .examples = SKEP_EXAMPLES({ "~5", "-6" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x INTEGRAL!) -> x",
                                      .kernel = combine,
                                      .prepared = SKEP_CHOICE(BIT_NOT) }),
    },
    {
        .name = "shiftleft",
        .aliases = SKEP_ALIASES("<<"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "x with its bits moved up.",
        .examples = SKEP_EXAMPLES({ "3 << 4", "48" }),
        .overloads = SHIFTS(SHIFT_LEFT),
    },
    {
        .name = "shiftright",
        .aliases = SKEP_ALIASES(">>"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "x with its bits moved down, keeping its sign.",
        .examples = SKEP_EXAMPLES({ "-48 >> 4", "-3" }),
        .overloads = SHIFTS(SHIFT_RIGHT),
    },
    {
        .name = "shiftrightunsigned",
        .aliases = SKEP_ALIASES(">>>"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "x with its bits moved down, and zeros coming in.",
        .examples = SKEP_EXAMPLES({ "-1 >>> 28", "15" }),
        .overloads = SHIFTS(SHIFT_RIGHT_UNSIGNED),
    },
    {
        .name = "bit_count",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "How many bits of x are set, taking it as a 64-bit integer.",
        .examples = SKEP_EXAMPLES({ "bit_count(11)", "3" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x INTEGRAL|BOOLEAN!) -> INT", .kernel = count_bits }),
    },
    {
        .name = "bit_get",
        .aliases = SKEP_ALIASES("getbit"),
        .flags = SKEP_FAILS,
        .doc = "The bit of x at a position, where 0 is the lowest.",
        .examples = SKEP_EXAMPLES({ "bit_get(4, 2)", "1" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x INTEGRAL, position INT) -> TINYINT", .kernel = get_bit }),
    },
    { 0 },
};
