/* bitmaps.c - sets of numbers as bitmaps of a fixed size, for counting distinct values in parts. */
#include "eval/aggregate.h"
#include "functions/bind.h"

#define N_BYTES 4096
#define N_BITS (8 * N_BYTES)

static bool intersects(const SkepCall *call)
{
    return skep_expr_is_call(call->expr, "bitmap_and_agg");
}

/* A state points to its bitmap once it has seen a row. */
static uint8_t *bitmap_of(SkepCall *call, uint8_t **state)
{
    if (*state == NULL)
        *state = memset(skep_arena_alloc(call->lasting_arena, N_BYTES), intersects(call) ? 0xff : 0,
                        N_BYTES);
    return *state;
}

/* Bytes past `length` count as zeros. */
static void combine(SkepCall *call, uint8_t **state, const uint8_t *other, size_t length)
{
    uint8_t *bitmap = bitmap_of(call, state);
    bool is_and = intersects(call);
    length = MIN(length, N_BYTES);
    for (size_t i = 0; i < length; i++)
        bitmap[i] = is_and ? bitmap[i] & other[i] : bitmap[i] | other[i];
    if (is_and)
        memset(bitmap + length, 0, N_BYTES - length);
}

static bool add_positions(SkepCall *call, SkepStates states, GError **error)
{
    const int64_t *positions = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t position = positions[row];
        if (position < 0 || position >= N_BITS)
            return skep_fail_at(error, SKEP_ERROR_INVALID_BITMAP_POSITION, call->expr->span,
                                "A bitmap has positions 0 to %d, and no %" G_GINT64_FORMAT ".",
                                N_BITS - 1, position);
        bitmap_of(call, skep_state(states, row))[position / 8] |= 1 << position % 8;
    }
    return true;
}

static bool add_bitmaps(SkepCall *call, SkepStates states, GError **error)
{
    const SkepString *bitmaps = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++)
        combine(call, skep_state(states, row), (const uint8_t *) skep_string_bytes(&bitmaps[row]),
                bitmaps[row].length);
    return true;
}

static bool merge_bitmaps(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const uint8_t *other = *(uint8_t **) skep_state(from, row);
        if (other != NULL)
            combine(call, skep_state(into, row), other, N_BYTES);
    }
    return true;
}

static bool finish_bitmaps(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    SkepString *results = out->data;
    for (size_t row = 0; row < call->n_rows; row++) {
        const uint8_t *bitmap = bitmap_of(call, skep_state(states, row));
        results[row] = skep_string_copy(call->arena, (const char *) bitmap, N_BYTES);
    }
    return true;
}

static const SkepAggregate of_positions = {
    .state_size = sizeof(uint8_t *),
    .update = add_positions,
    .merge = merge_bitmaps,
    .finish = finish_bitmaps,
    .ignores_duplicates = true,
    .holds_values = true,
};

static const SkepAggregate of_bitmaps = {
    .state_size = sizeof(uint8_t *),
    .update = add_bitmaps,
    .merge = merge_bitmaps,
    .finish = finish_bitmaps,
    .ignores_duplicates = true,
    .holds_values = true,
};

static bool find_bucket(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *values = call->args[0].data;
    int64_t *buckets = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        buckets[row] = values[row] > 0 ? 1 + (values[row] - 1) / N_BITS : values[row] / N_BITS;
    return true;
}

static bool find_position(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *values = call->args[0].data;
    int64_t *positions = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        positions[row] = (values[row] > 0 ? values[row] - 1 : -values[row]) % N_BITS;
    return true;
}

static bool count_bits(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepString *bitmaps = call->args[0].data;
    int64_t *counts = out->data;
    for (size_t row = 0; row < call->n_rows; row++) {
        const uint8_t *bytes = (const uint8_t *) skep_string_bytes(&bitmaps[row]);
        counts[row] = 0;
        for (size_t i = 0; i < bitmaps[row].length; i++)
            counts[row] += __builtin_popcount(bytes[i]);
    }
    return true;
}

const SkepFunction skep_bitmap_functions[] = {
    {
        .name = "bitmap_bucket_number",
        .doc = "Which bitmap a number belongs in. Each holds 32,768 numbers.",
        .examples = SKEP_EXAMPLES({ "bitmap_bucket_number(40000)", "2" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x BIGINT) -> BIGINT", .kernel = find_bucket }),
    },
    {
        .name = "bitmap_bit_position",
        .doc = "A number's position within its bitmap, from 0.",
        .examples = SKEP_EXAMPLES({ "bitmap_bit_position(40000)", "7231" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x BIGINT) -> BIGINT", .kernel = find_position }),
    },
    {
        .name = "bitmap_count",
        .doc = "The number of bits that are set.",
        .examples = SKEP_EXAMPLES({ "bitmap_count(X'0F01')", "5" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(bitmap BINARY!) -> BIGINT", .kernel = count_bits }),
    },
    {
        .name = "bitmap_construct_agg",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL | SKEP_FAILS,
        .doc = "A bitmap in which the bits at the given positions are set.",
        .examples = SKEP_EXAMPLES(
            { "SELECT bitmap_count(bitmap_construct_agg(n)) FROM VALUES (4), (9), (4) AS t(n)",
              "2" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(position BIGINT) -> BINARY", .aggregate = &of_positions }),
    },
    {
        .name = "bitmap_or_agg",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "The union of bitmaps.",
        .examples = SKEP_EXAMPLES(
            { "SELECT bitmap_count(bitmap_or_agg(b)) FROM VALUES (X'03'), (X'06') AS t(b)", "3" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(bitmap BINARY!) -> BINARY", .aggregate = &of_bitmaps }),
    },
    {
        .name = "bitmap_and_agg",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "The intersection of bitmaps.",
        .examples = SKEP_EXAMPLES(
            { "SELECT bitmap_count(bitmap_and_agg(b)) FROM VALUES (X'03'), (X'06') AS t(b)", "1" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(bitmap BINARY!) -> BINARY", .aggregate = &of_bitmaps }),
    },
    { 0 },
};
