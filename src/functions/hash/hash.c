/* hash.c - hash and xxhash64, bit for bit as in Spark. Each value's hash seeds the next one's. */
#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "functions/arguments.h"
#include "functions/hash/murmur.h"

#define SEED 42

typedef enum {
    MURMUR,
    XXHASH,
} Algorithm;

static SKEP_ALWAYS_INLINE uint64_t hash_bytes(Algorithm algorithm, const void *bytes, size_t length,
                                              uint64_t seed)
{
    return algorithm == MURMUR ? skep_murmur(bytes, length, (uint32_t) seed)
                               : XXH64(bytes, length, seed);
}

/* As Java's BigInteger gives them: highest first, and no more than the sign needs. */
static uint64_t hash_wide_decimal(Algorithm algorithm, SkepInt128 value, uint64_t seed)
{
    uint8_t bytes[sizeof value];
    size_t start = sizeof bytes;
    do {
        bytes[--start] = (uint8_t) value;
        value >>= 8;
    } while (value != (bytes[start] >= 0x80 ? -1 : 0));
    return hash_bytes(algorithm, bytes + start, sizeof bytes - start, seed);
}

static uint64_t hash_floating(Algorithm algorithm, const SkepVector *vector, size_t row,
                              uint64_t seed)
{
    double value = skep_vector_double(vector, row) + 0.0;
    value = isnan(value) ? NAN : value;
    if (vector->physical == SKEP_PHYSICAL_FLOAT)
        return hash_bytes(algorithm, &(float){ (float) value }, sizeof(float), seed);
    return hash_bytes(algorithm, &value, sizeof value, seed);
}

static uint64_t hash_interval(Algorithm algorithm, const SkepInterval *interval, uint64_t seed)
{
    seed = hash_bytes(algorithm, &interval->microseconds, sizeof(int64_t), seed);
    seed = hash_bytes(algorithm, &interval->days, sizeof(int32_t), seed);
    return hash_bytes(algorithm, &interval->months, sizeof(int32_t), seed);
}

/* The vector is flat. */
static uint64_t hash_value(Algorithm algorithm, const SkepVector *vector, size_t row, uint64_t seed)
{
    if (skep_vector_is_null(vector, row))
        return seed;
    switch (vector->physical) {
    case SKEP_PHYSICAL_INT64:
        return hash_bytes(algorithm, (const int64_t *) vector->data + row, sizeof(int64_t), seed);
    case SKEP_PHYSICAL_INT128:
        if (vector->type->id == SKEP_TYPE_INTERVAL)
            return hash_interval(algorithm, (const SkepInterval *) vector->data + row, seed);
        return hash_wide_decimal(algorithm, skep_vector_int128(vector, row), seed);
    case SKEP_PHYSICAL_FLOAT:
    case SKEP_PHYSICAL_DOUBLE:
        return hash_floating(algorithm, vector, row, seed);
    case SKEP_PHYSICAL_STRING: {
        SkepSlice text = skep_slice_of(skep_vector_string(vector, row));
        return hash_bytes(algorithm, text.bytes, text.length, seed);
    }
    case SKEP_PHYSICAL_LIST: {
        SkepRange range = skep_vector_range(vector, row);
        for (size_t i = 0; i < range.length; i++)
            seed = hash_value(algorithm, vector->children, range.offset + i, seed);
        return seed;
    }
    case SKEP_PHYSICAL_STRUCT:
        for (size_t i = 0; i < vector->type->n_fields; i++)
            seed = hash_value(algorithm, &vector->children[i], row, seed);
        return seed;
    default:
        return hash_bytes(algorithm, &(int32_t){ (int32_t) skep_vector_integer(vector, row) },
                          sizeof(int32_t), seed);
    }
}

static bool hash_rows(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        uint64_t hash = SEED;
        for (size_t i = 0; i < call->n_args; i++)
            hash = hash_value(skep_call_choice(call), &call->args[i], row, hash);
        skep_vector_set_integer(out, row, hash);
    }
    return true;
}

static bool bind_hash(SkepBinding *binding, GError **error)
{
    for (size_t i = 0; i < binding->args.n; i++) {
        const SkepType *type = binding->args.items[i]->type;
        bool has_map = skep_type_contains(type, SKEP_TYPE_MAP);
        if (has_map || skep_type_contains(type, SKEP_TYPE_VARIANT))
            return skep_binding_fail(binding, error,
                                     has_map ? SKEP_ERROR_DATATYPE_MISMATCH__HASH_MAP_TYPE
                                             : SKEP_ERROR_DATATYPE_MISMATCH__HASH_VARIANT_TYPE,
                                     "equal maps and variants need not have equal hashes.");
    }
    return true;
}

const SkepFunction skep_hash_functions[] = {
    {
        .name = "hash",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL,
        .doc = "The 32-bit MurmurHash3 of the arguments, by which Spark buckets tables.",
        .examples = SKEP_EXAMPLES({ "hash(1.5, true, NULL)", "-95040531" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY, more ANY...) -> INT",
                                      .kernel = hash_rows,
                                      .bind = bind_hash,
                                      .prepared = SKEP_CHOICE(MURMUR) }),
    },
    {
        .name = "xxhash64",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL,
        .doc = "The 64-bit xxHash of the arguments, with the seed 42.",
        .examples = SKEP_EXAMPLES({ "xxhash64(1)", "-6698625589789238999" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY, more ANY...) -> BIGINT",
                                      .kernel = hash_rows,
                                      .bind = bind_hash,
                                      .prepared = SKEP_CHOICE(XXHASH) }),
    },
    { 0 },
};
