/* bitmap.c - counting distinct integers with bitmaps: the bucket and the bit that stand for one. */
#include "functions/arguments.h"

#define BUCKET_BITS 32768

static bool bucket_number(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t value = skep_bigint_arg(call, 0, row);
        ((int64_t *) out->data)[row] =
            value > 0 ? 1 + (value - 1) / BUCKET_BITS : value / BUCKET_BITS;
    }
    return true;
}

static bool bit_position(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t value = skep_bigint_arg(call, 0, row);
        ((int64_t *) out->data)[row] = (value > 0 ? value - 1 : -value) % BUCKET_BITS;
    }
    return true;
}

static bool count_bits(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice bitmap = skep_text_arg(call, 0, row);
        int64_t count = 0;
        for (size_t offset = 0; offset < bitmap.length; offset += sizeof(uint64_t)) {
            uint64_t word = 0;
            memcpy(&word, bitmap.bytes + offset, MIN(sizeof word, bitmap.length - offset));
            count += __builtin_popcountll(word);
        }
        ((int64_t *) out->data)[row] = count;
    }
    return true;
}

const SkepFunction skep_bitmap_position_functions[] = {
    {
        .name = "bitmap_bucket_number",
        .doc = "Which bitmap of 32,768 bits holds x.",
        .examples = SKEP_EXAMPLES({ "bitmap_bucket_number(32769)", "2" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x BIGINT) -> BIGINT", .kernel = bucket_number }),
    },
    {
        .name = "bitmap_bit_position",
        .doc = "Which bit of its bitmap stands for x.",
        .examples = SKEP_EXAMPLES({ "bitmap_bit_position(32770)", "1" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x BIGINT) -> BIGINT", .kernel = bit_position }),
    },
    {
        .name = "bitmap_count",
        .doc = "How many bits of the bitmap are set.",
        .examples = SKEP_EXAMPLES({ "bitmap_count(X'0F01')", "5" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(bitmap BINARY!) -> BIGINT", .kernel = count_bits }),
    },
    { 0 },
};
