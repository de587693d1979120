/* extremes.c - min and max. */
#include "eval/aggregate.h"
#include "functions/bind.h"
#include "vector/builder.h"
#include "vector/compare.h"
#include "vector/selection.h"

/* What `prepared` points to: the sign of a comparison that a better value wins. */
static const int smallest = -1;
static const int largest = 1;

static int direction(const SkepCall *call)
{
    return *(const int *) call->prepared;
}

/* Integers. min keeps the largest complement, so that one loop serves both. */

typedef struct {
    int64_t best;
    bool seen;
} WordExtreme;

static int64_t complement_mask(const SkepCall *call)
{
    return direction(call) < 0 ? -1 : 0;
}

static inline void offer_word(WordExtreme *state, int64_t word)
{
    int64_t best = state->seen ? state->best : INT64_MIN;
    *state = (WordExtreme){ MAX(best, word), true };
}

static bool word_update(SkepCall *call, SkepStates states, GError **error)
{
    const int64_t *words = skep_vector_words(call->arena, &call->args[0], call->n_rows);
    int64_t mask = complement_mask(call);
    for (size_t row = 0, n_rows = call->n_rows; row < n_rows; row++)
        offer_word(skep_state(states, row), words[row] ^ mask);
    return true;
}

static SKEP_SIMD int64_t find_largest(const int64_t *words, int64_t mask, size_t n_rows)
{
    int64_t best = INT64_MIN;
    for (size_t row = 0; row < n_rows; row++)
        best = MAX(best, words[row] ^ mask);
    return best;
}

static bool word_update_one(SkepCall *call, void *state, GError **error)
{
    const int64_t *words = skep_vector_words(call->arena, &call->args[0], call->n_rows);
    offer_word(state, find_largest(words, complement_mask(call), call->n_rows));
    return true;
}

static bool word_merge(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const WordExtreme *other = skep_state(from, row);
        if (other->seen)
            offer_word(skep_state(into, row), other->best);
    }
    return true;
}

static bool word_finish(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const WordExtreme *state = skep_state(states, row);
        skep_vector_set_integer(out, row, state->best ^ complement_mask(call));
        if (!state->seen)
            skep_call_set_null(call, out, row);
    }
    return true;
}

/* Other scalars: floating-point numbers, wide decimals and strings. */

typedef struct {
    SkepString best; /* or any other value, in its first bytes */
    char *buffer;    /* for a long string's bytes */
    uint32_t capacity;
    bool seen;
} ScalarExtreme;

static SKEP_ALWAYS_INLINE int compare_scalars(const SkepType *type, const void *a, const void *b)
{
    if (type->physical == SKEP_PHYSICAL_DOUBLE)
        return skep_doubles_compare(*(const double *) a, *(const double *) b);
    if (type->physical == SKEP_PHYSICAL_STRING && type->collation == NULL)
        return skep_string_compare(a, b);
    SkepVector first = { .type = type, .physical = type->physical, .data = (void *) a };
    SkepVector second = { .type = type, .physical = type->physical, .data = (void *) b };
    return skep_values_compare(&first, 0, &second, 0);
}

static void keep_scalar(SkepCall *call, ScalarExtreme *state, const void *value, bool lasting)
{
    SkepPhysical physical = call->expr->type->physical;
    memcpy(&state->best, value, skep_physical_size(physical));
    state->seen = true;
    uint32_t length = state->best.length;
    if (physical != SKEP_PHYSICAL_STRING || lasting || length <= SKEP_STRING_INLINE)
        return;
    if (length > state->capacity) {
        state->capacity = MAX(length, 2 * state->capacity);
        state->buffer = skep_arena_alloc(call->lasting_arena, state->capacity);
    }
    state->best.large.bytes = memcpy(state->buffer, state->best.large.bytes, length);
}

static bool scalar_update(SkepCall *call, SkepStates states, GError **error)
{
    const SkepVector *values = &call->args[0];
    const SkepType *type = call->expr->type;
    size_t size = skep_physical_size(type->physical);
    int sign = direction(call);
    for (size_t row = 0; row < call->n_rows; row++) {
        ScalarExtreme *state = skep_state(states, row);
        const char *value = (const char *) values->data + row * size;
        if (!state->seen || compare_scalars(type, value, &state->best) * sign > 0)
            keep_scalar(call, state, value, values->lasting);
    }
    return true;
}

static bool scalar_merge(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        ScalarExtreme *state = skep_state(into, row);
        const ScalarExtreme *other = skep_state(from, row);
        if (other->seen &&
            (!state->seen ||
             compare_scalars(call->expr->type, &other->best, &state->best) * direction(call) > 0))
            keep_scalar(call, state, &other->best, other->buffer == NULL);
    }
    return true;
}

static bool scalar_finish(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    size_t size = skep_physical_size(out->physical);
    for (size_t row = 0; row < call->n_rows; row++) {
        const ScalarExtreme *state = skep_state(states, row);
        SkepString best = state->best;
        if (state->buffer != NULL) /* a later update may overwrite it */
            best = skep_string_copy(call->arena, skep_string_bytes(&state->best), best.length);
        memcpy((char *) out->data + row * size, &best, size);
        if (!state->seen)
            skep_call_set_null(call, out, row);
    }
    return true;
}

/* Arrays and structs. The state points to a vector of one row, which never changes. */

static bool beats(const SkepCall *call, const SkepVector *values, size_t row,
                  const SkepVector *best)
{
    return best == NULL || skep_values_compare(values, row, best, 0) * direction(call) > 0;
}

static bool nested_update(SkepCall *call, SkepStates states, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepVector **best = skep_state(states, row);
        if (!beats(call, &call->args[0], row, *best))
            continue;
        SkepBuilder *copy = skep_builder_new(call->lasting_arena, call->expr->type);
        skep_builder_append_row(copy, &call->args[0], row);
        *best = copy->vector;
    }
    return true;
}

static bool nested_merge(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepVector **best = skep_state(into, row);
        const SkepVector *other = *(const SkepVector **) skep_state(from, row);
        if (other != NULL && beats(call, other, 0, *best))
            *best = other;
    }
    return true;
}

static bool nested_finish(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    SkepBuilder *results = skep_builder_new(call->arena, out->type);
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepVector *best = *(const SkepVector **) skep_state(states, row);
        if (best == NULL)
            skep_builder_append_null(results);
        else
            skep_builder_append_row(results, best, 0);
    }
    *out = *results->vector;
    return true;
}

static const SkepAggregate word_extreme = {
    .state_size = sizeof(WordExtreme),
    .update = word_update,
    .update_one = word_update_one,
    .merge = word_merge,
    .finish = word_finish,
    .ignores_duplicates = true,
};

static const SkepAggregate scalar_extreme = {
    .state_size = sizeof(ScalarExtreme),
    .update = scalar_update,
    .merge = scalar_merge,
    .finish = scalar_finish,
    .ignores_duplicates = true,
};

static const SkepAggregate nested_extreme = {
    .state_size = sizeof(SkepVector *),
    .update = nested_update,
    .merge = nested_merge,
    .finish = nested_finish,
    .ignores_duplicates = true,
};

static bool bind_extreme(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->result_type;
    if (!skep_type_is_orderable(type))
        return skep_binding_fail(
            binding, error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_ORDERING_TYPE,
            "values of type %s have no order.", skep_type_sql(binding->arena, type));
    if (skep_type_fits_word(type))
        binding->implementation.aggregate = &word_extreme;
    else
        binding->implementation.aggregate =
            skep_type_is_nested(type) ? &nested_extreme : &scalar_extreme;
    return true;
}

const SkepFunction skep_extreme_functions[] = {
    {
        .name = "min",
        .flags = SKEP_AGGREGATE,
        .doc = "The smallest value that is not NULL, or NULL if there is none.",
        .examples = SKEP_EXAMPLES({ "SELECT min(n) FROM VALUES (4), (NULL), (-7) AS t(n)", "-7" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x ANY) -> x", .bind = bind_extreme, .prepared = &smallest }),
    },
    {
        .name = "max",
        .flags = SKEP_AGGREGATE,
        .doc = "The largest value that is not NULL, or NULL if there is none. NaN is the largest "
               "number.",
        .examples = SKEP_EXAMPLES({ "SELECT max(s) FROM VALUES ('oak'), ('elm') AS t(s)", "oak" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x ANY) -> x", .bind = bind_extreme, .prepared = &largest }),
    },
    { 0 },
};
