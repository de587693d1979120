/* random.c - random numbers, strings and UUIDs, and row ids.
 *
 * Spark gives each partition a stream, seeded with the seed plus the partition's number. Here each
 * thread that evaluates the call counts as a partition, numbered as they arrive. */
#include <math.h>
#include <openssl/rand.h>
#include <stdatomic.h>

#include "functions/hash/murmur.h"
#include "functions/string/characters.h"

#define ROW_ID_BITS 33

typedef struct {
    int64_t seed;
    _Atomic int64_t n_streams;
} Source;

typedef struct {
    int64_t seed;
    uint64_t state;
    bool has_spare;
    double spare; /* normal numbers come in pairs */
    int64_t n_rows;
    GRand *twister;
} Stream;

static uint64_t scramble(int64_t seed)
{
    uint64_t bytes = GUINT64_TO_BE(seed);
    uint32_t low = skep_murmur(&bytes, sizeof bytes, 0x3c074a61);
    return (uint64_t) skep_murmur(&bytes, sizeof bytes, low) << 32 | low;
}

static Stream *stream_of(SkepCall *call)
{
    if (call->local == NULL) {
        Source *source = (Source *) call->prepared;
        Stream *stream = call->local = skep_new(call->lasting_arena, Stream);
        stream->seed = source->seed + atomic_fetch_add(&source->n_streams, 1);
        stream->state = scramble(stream->seed);
    }
    return call->local;
}

/* Marsaglia's xorshift. */
static uint64_t next_bits(Stream *stream, unsigned n_bits)
{
    stream->state ^= stream->state << 21;
    stream->state ^= stream->state >> 35;
    stream->state ^= stream->state << 4;
    return stream->state & ((UINT64_C(1) << n_bits) - 1);
}

static double next_uniform(Stream *stream)
{
    uint64_t high = next_bits(stream, 26);
    return (double) (high << 27 | next_bits(stream, 27)) * 0x1p-53;
}

/* Marsaglia's polar method. */
static double next_normal(Stream *stream)
{
    stream->has_spare = !stream->has_spare;
    if (!stream->has_spare)
        return stream->spare;
    for (;;) {
        double x = 2 * next_uniform(stream) - 1;
        double y = 2 * next_uniform(stream) - 1;
        double square = x * x + y * y;
        if (square > 0 && square < 1) {
            double factor = sqrt(-2 * log(square) / square);
            stream->spare = y * factor;
            return x * factor;
        }
    }
}

static bool uniform_numbers(SkepCall *call, SkepVector *out, GError **error)
{
    Stream *stream = stream_of(call);
    for (size_t row = 0; row < call->n_rows; row++)
        ((double *) out->data)[row] = next_uniform(stream);
    return true;
}

static bool normal_numbers(SkepCall *call, SkepVector *out, GError **error)
{
    Stream *stream = stream_of(call);
    for (size_t row = 0; row < call->n_rows; row++)
        ((double *) out->data)[row] = next_normal(stream);
    return true;
}

static bool random_strings(SkepCall *call, SkepVector *out, GError **error)
{
    static const char alphabet[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    Stream *stream = stream_of(call);
    int32_t length = skep_vector_is_null(&call->args[0], 0) ? 0 : skep_int_arg(call, 0, 0);
    if (length < 0)
        return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__LENGTH,
                         "The length of randstr cannot be negative.");
    for (size_t row = 0; row < call->n_rows; row++) {
        char *text = skep_reserve_text(call, length, error);
        if (text == NULL)
            return false;
        for (int32_t i = 0; i < length; i++)
            text[i] = alphabet[abs((int32_t) next_bits(stream, 32) % (int) (sizeof alphabet - 1))];
        skep_set_text(out, row, (SkepSlice){ text, length });
    }
    return true;
}

static void fill_from_seed(SkepCall *call, uint32_t *words, size_t n_words)
{
    Stream *stream = stream_of(call);
    uint32_t seed[] = { (uint32_t) (stream->seed >> 32), (uint32_t) stream->seed };
    if (stream->twister == NULL)
        stream->twister = skep_arena_own(call->lasting_arena, g_rand_new_with_seed_array(seed, 2),
                                         (GDestroyNotify) g_rand_free);
    for (size_t i = 0; i < n_words; i++)
        words[i] = __builtin_bswap32(g_rand_int(stream->twister));
}

static SkepSlice write_uuid(char *text, char *bytes)
{
    static const size_t group_sizes[] = { 4, 2, 2, 2, 6 };
    bytes[6] = (char) ((bytes[6] & 0x0f) | 0x40);
    bytes[8] = (char) ((bytes[8] & 0x3f) | 0x80);
    size_t length = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(group_sizes); bytes += group_sizes[i++]) {
        SkepSlice group = { bytes, group_sizes[i] };
        length += skep_write_hex(text + length, group, "0123456789abcdef").length;
        text[length++] = '-';
    }
    return (SkepSlice){ text, length - 1 };
}

static bool uuids(SkepCall *call, SkepVector *out, GError **error)
{
    size_t size = 16 * call->n_rows;
    char *bytes = skep_arena_alloc(call->arena, size);
    if (call->n_args > 0)
        fill_from_seed(call, (uint32_t *) bytes, size / sizeof(uint32_t));
    else if (RAND_bytes((unsigned char *) bytes, (int) size) != 1)
        return skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "The system gave no random bytes.");
    for (size_t row = 0; row < call->n_rows; row++)
        skep_set_text(out, row, write_uuid(skep_arena_alloc(call->arena, 37), bytes + 16 * row));
    return true;
}

static bool row_ids(SkepCall *call, SkepVector *out, GError **error)
{
    Stream *stream = stream_of(call);
    for (size_t row = 0; row < call->n_rows; row++)
        ((int64_t *) out->data)[row] = (stream->seed << ROW_ID_BITS) + stream->n_rows++;
    return true;
}

static bool bind_streams(SkepBinding *binding, GError **error)
{
    binding->implementation.prepared = skep_new(binding->arena, Source);
    return true;
}

/* The seed, if there is one, is the last argument. */
static bool bind_seed(SkepBinding *binding, GError **error)
{
    Source *source = skep_new(binding->arena, Source);
    binding->implementation.prepared = source;
    source->seed = (int64_t) ((uint64_t) g_random_int() << 32 | g_random_int());
    if (binding->args.n == (binding->implementation.kernel == random_strings ? 1 : 0))
        return true;
    const SkepVector *seed = skep_binding_constant(binding, binding->args.n - 1);
    if (seed == NULL)
        return skep_binding_fail(binding, error, SKEP_ERROR_SEED_EXPRESSION_IS_UNFOLDABLE,
                                 "the seed must be a constant.");
    source->seed = skep_vector_is_null(seed, 0) ? 0 : skep_vector_integer(seed, 0);
    return true;
}

static const SkepExpr *expand_uniform(SkepContext *context, const SkepExpr *call, GError **error)
{
    const SkepType *real = skep_type(SKEP_TYPE_DOUBLE);
    const SkepExpr *low = skep_cast_new(context, skep_expr_child(call, 0), real, error);
    const SkepExpr *high = skep_cast_new(context, skep_expr_child(call, 1), real, error);
    const SkepExpr *seed = call->children.n > 2 ? skep_expr_child(call, 2) : NULL;
    const SkepExpr *width = skep_call_new(context, error, "-", high, low, NULL);
    const SkepExpr *share = skep_call_new(context, error, "rand", seed, NULL);
    const SkepExpr *step = skep_call_new(context, error, "*", width, share, NULL);
    return skep_cast_new(context, skep_call_new(context, error, "+", low, step, NULL), call->type,
                         error);
}

static bool bind_uniform(SkepBinding *binding, GError **error)
{
    binding->result_type = skep_wider_type(binding->arena, binding->args.items[0]->type,
                                           binding->args.items[1]->type, false);
    for (size_t i = 0; i < 2; i++) {
        if (binding->args.items[i]->type->id == SKEP_TYPE_DECIMAL &&
            skep_type_is_integral(binding->args.items[1 - i]->type))
            binding->result_type = binding->args.items[i]->type;
    }
    return true;
}

#define RANDOM (SKEP_NONDETERMINISTIC | SKEP_TAKES_NULLS | SKEP_NEVER_NULL)

const SkepFunction skep_random_functions[] = {
    {
        .name = "rand",
        .aliases = SKEP_ALIASES("random"),
        .flags = RANDOM,
        .doc = "A random number from 0 up to but not including 1.",
        .examples = SKEP_EXAMPLES({ "rand(1)", "0.6363787615254752" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(seed INT|BIGINT!?) -> DOUBLE",
                                      .kernel = uniform_numbers,
                                      .bind = bind_seed }),
    },
    {
        .name = "randn",
        .flags = RANDOM,
        .doc = "A random number from the standard normal distribution.",
        .examples = SKEP_EXAMPLES({ "round(randn(1), 6)", "1.684561" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(seed INT|BIGINT!?) -> DOUBLE",
                                      .kernel = normal_numbers,
                                      .bind = bind_seed }),
    },
    {
        .name = "uniform",
        .flags = SKEP_NONDETERMINISTIC,
        .doc = "A random number from min to max, of their type.",
        .examples = SKEP_EXAMPLES({ "uniform(1, 10, 1)", "6" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(min const NUMERIC, max const NUMERIC, seed const INT|BIGINT?) -> ANY",
              .expand = expand_uniform,
              .bind = bind_uniform }),
    },
    {
        .name = "randstr",
        .flags = RANDOM | SKEP_FAILS,
        .doc = "A random string of letters and digits.",
        .examples = SKEP_EXAMPLES({ "randstr(8, 1)", "fYxVfArn" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(length const INT, seed const INT|BIGINT?) -> STRING",
                             .kernel = random_strings,
                             .bind = bind_seed }),
    },
    {
        .name = "uuid",
        .flags = RANDOM,
        .doc = "A random UUID of version 4.",
        .examples = SKEP_EXAMPLES({ "uuid(1)", "1ced31d7-59ef-4bbc-aaf6-d506ef49e4d2" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(seed INT|BIGINT!?) -> STRING", .kernel = uuids, .bind = bind_seed }),
    },
    {
        .name = "monotonically_increasing_id",
        .flags = RANDOM,
        .doc = "A number that no other row of the statement gets. Among the rows that one thread "
               "handles, it counts up.",
        .examples = SKEP_EXAMPLES({ "monotonically_increasing_id()", "0" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "() -> BIGINT", .kernel = row_ids, .bind = bind_streams }),
    },
    { 0 },
};
