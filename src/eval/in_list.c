/* in_list.c - x IN (list): a lookup in a set when the list is all literals. */
#include "eval/program.h"
#include "vector/compare.h"
#include "vector/selection.h"

/* So few integers are compared one by one, a whole vector at a time. */
#define MAX_COMPARED 8

typedef struct {
    const SkepVector **values; /* the distinct ones that are not NULL */
    size_t n_values;
    bool has_null;
    uint64_t *hashes; /* an open table, with `places` into `values`, from 1 */
    uint32_t *places;
    size_t mask;
} LiteralSet;

static size_t find_entry(const LiteralSet *set, const SkepVector *vector, size_t row, uint64_t hash)
{
    size_t entry = hash & set->mask;
    while (set->places[entry] != 0 &&
           (set->hashes[entry] != hash ||
            !skep_values_equal(vector, row, set->values[set->places[entry] - 1], 0)))
        entry = (entry + 1) & set->mask;
    return entry;
}

static LiteralSet *make_set(SkepArena *arena, SkepExprList literals)
{
    LiteralSet *set = skep_new(arena, LiteralSet);
    size_t n_entries = (size_t) 8 << skep_bit_width(literals.n);
    set->values = skep_new_array(arena, const SkepVector *, literals.n);
    set->hashes = skep_new_array(arena, uint64_t, n_entries);
    set->places = skep_new_array(arena, uint32_t, n_entries);
    set->mask = n_entries - 1;
    for (size_t i = 0; i < literals.n; i++) {
        const SkepVector *value = literals.items[i]->value;
        uint64_t hash = skep_value_hash(value, 0);
        size_t entry = find_entry(set, value, 0, hash);
        if (skep_vector_is_null(value, 0)) {
            set->has_null = true;
        } else if (set->places[entry] == 0) {
            set->values[set->n_values++] = value;
            set->hashes[entry] = hash;
            set->places[entry] = (uint32_t) set->n_values;
        }
    }
    return set;
}

static SKEP_SIMD void mark_equal(const int64_t *restrict words, int64_t wanted,
                                 uint8_t *restrict found, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++)
        found[row] |= words[row] == wanted;
}

static bool in_set(SkepCall *call, SkepVector *out, GError **error)
{
    const LiteralSet *set = call->prepared;
    const SkepVector *needle = &call->args[0];
    uint8_t *found = memset(out->data, 0, call->n_rows);
    if (skep_type_fits_word(needle->type) && set->n_values <= MAX_COMPARED) {
        const int64_t *words = skep_vector_words(call->arena, needle, call->n_rows);
        for (size_t i = 0; i < set->n_values; i++)
            mark_equal(words, skep_vector_integer(set->values[i], 0), found, call->n_rows);
    } else {
        uint64_t *hashes = skep_new_unset(call->arena, uint64_t, call->n_rows);
        skep_vector_hash(needle, call->n_rows, hashes);
        for (size_t row = 0; row < call->n_rows; row++)
            found[row] = set->places[find_entry(set, needle, row, hashes[row])] != 0;
    }
    for (size_t row = 0; set->has_null && row < call->n_rows; row++) {
        if (!found[row])
            skep_call_set_null(call, out, row);
    }
    return true;
}

static bool in_arguments(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *needle = &call->args[0];
    uint8_t *found = memset(out->data, 0, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++) {
        bool needle_is_null = skep_vector_is_null(needle, row);
        bool unknown = needle_is_null;
        for (size_t i = 1; !needle_is_null && !found[row] && i < call->n_args; i++) {
            unknown |= skep_vector_is_null(&call->args[i], row);
            found[row] = skep_values_equal(needle, row, &call->args[i], row);
        }
        if (unknown && !found[row])
            skep_call_set_null(call, out, row);
    }
    return true;
}

const SkepImplementation *skep_in_list_compile(SkepArena *arena, const SkepExpr *in, size_t *n_args)
{
    static const SkepImplementation general = { .kernel = in_arguments, .flags = SKEP_TAKES_NULLS };
    SkepExprList items = skep_exprs_slice(in->children, 1, in->children.n - 1);
    *n_args = in->children.n;
    if (skep_exprs_facts(items) != SKEP_HAS(SKEP_EXPR_LITERAL))
        return &general;
    *n_args = 1;
    SkepImplementation lookup = {
        .kernel = in_set,
        .prepared = make_set(arena, items),
        .flags = SKEP_RUNS_OVER_NULLS,
    };
    return skep_arena_copy(arena, &lookup, sizeof lookup);
}
