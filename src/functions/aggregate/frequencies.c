/* frequencies.c - aggregates that count each different value: collect_set, mode and approx_top_k.
 */
#include <stdlib.h>

#include "functions/aggregate/held.h"
#include "functions/aggregate/within_group.h"
#include "vector/compare.h"

#define MAX_ITEMS_TRACKED 1000000

typedef struct {
    SkepHeld value;
    uint64_t hash;
    int64_t count; /* 0 in a free place */
} Entry;

/* A hash table with linear probing. */
typedef struct {
    Entry *entries;
    uint32_t n_entries, capacity;
    int64_t n_nulls;
} Tally;

static void grow(SkepArena *arena, Tally *tally)
{
    Tally old = *tally;
    tally->capacity = MAX(2, 2 * old.capacity);
    tally->entries = skep_new_array(arena, Entry, tally->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        size_t place = old.entries[i].hash & (tally->capacity - 1);
        while (old.entries[i].count > 0 && tally->entries[place].count > 0)
            place = (place + 1) & (tally->capacity - 1);
        if (old.entries[i].count > 0)
            tally->entries[place] = old.entries[i];
    }
}

/* The value's entry. If its count is 0 it is new, and the caller sets its value. */
static Entry *find_entry(SkepArena *arena, Tally *tally, const SkepVector *values, size_t row,
                         uint64_t hash)
{
    if (4 * ((size_t) tally->n_entries + 1) > 3 * (size_t) tally->capacity)
        grow(arena, tally);
    for (size_t place = hash;; place++) {
        Entry *entry = &tally->entries[place & (tally->capacity - 1)];
        if (entry->count == 0) {
            tally->n_entries++;
            entry->hash = hash;
            return entry;
        }
        if (entry->hash != hash)
            continue;
        SkepVector known = skep_held_view(values->type, &entry->value);
        if (skep_values_equal(&known, 0, values, row))
            return entry;
    }
}

static bool update_tally(SkepCall *call, SkepStates states, GError **error)
{
    const SkepVector *values = &call->args[0];
    uint64_t *hashes = skep_new_unset(call->arena, uint64_t, call->n_rows);
    skep_vector_hash(values, call->n_rows, hashes);
    for (size_t row = 0; row < call->n_rows; row++) {
        Tally *tally = skep_state(states, row);
        if (skep_vector_is_null(values, row)) {
            tally->n_nulls++;
            continue;
        }
        Entry *entry = find_entry(call->lasting_arena, tally, values, row, hashes[row]);
        if (entry->count++ == 0)
            entry->value = skep_hold(call->lasting_arena, values, row);
    }
    return true;
}

static const SkepType *value_type(const SkepCall *call)
{
    return skep_expr_child(call->expr, 0)->type;
}

static bool merge_tallies(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        Tally *tally = skep_state(into, row);
        const Tally *other = skep_state(from, row);
        tally->n_nulls += other->n_nulls;
        /* Entries come in the order of their hashes, and would pile up in a smaller table. */
        while (tally->capacity < other->capacity)
            grow(call->lasting_arena, tally);
        for (size_t i = 0; i < other->capacity; i++) {
            const Entry *source = &other->entries[i];
            if (source->count == 0)
                continue;
            SkepVector value = skep_held_view(value_type(call), &source->value);
            Entry *entry = find_entry(call->lasting_arena, tally, &value, 0, source->hash);
            if (entry->count == 0)
                entry->value = source->value;
            entry->count += source->count;
        }
    }
    return true;
}

/* Hashes differ from run to run, so results are put in an order of their own. */
typedef struct {
    const SkepType *type;
    bool by_count;
    int direction; /* of values */
} Ranking;

static int compare_entries(const void *first, const void *second, void *data)
{
    const Ranking *ranking = data;
    const Entry *a = first;
    const Entry *b = second;
    if (ranking->by_count && a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return skep_held_compare(ranking->type, &a->value, &b->value) * ranking->direction;
}

static const Entry *sorted_entries(SkepCall *call, const Tally *tally, bool by_count)
{
    Entry *entries = skep_new_unset(call->arena, Entry, tally->n_entries);
    for (size_t i = 0, n_copied = 0; i < tally->capacity; i++) {
        if (tally->entries[i].count > 0)
            entries[n_copied++] = tally->entries[i];
    }
    qsort_r(entries, tally->n_entries, sizeof *entries, compare_entries,
            &(Ranking){ value_type(call), by_count, 1 });
    return entries;
}

static bool finish_set(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    SkepBuilder *sets = skep_builder_new(call->arena, out->type);
    for (size_t row = 0; row < call->n_rows; row++) {
        const Tally *tally = skep_state(states, row);
        const Entry *entries = sorted_entries(call, tally, false);
        for (size_t i = 0; i < tally->n_entries; i++)
            skep_held_append(&sets->children[0], &entries[i].value);
        skep_builder_end_nested(sets);
        if (!skep_context_check(call->context, error))
            return false;
    }
    *out = *sets->vector;
    return true;
}

static bool finish_mode(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    const SkepExpr *input = skep_expr_child(call->expr, 0);
    bool descending = input->kind == SKEP_EXPR_SORT_ORDER && input->order.descending;
    Ranking ranking = { input->type, true, descending ? -1 : 1 };
    SkepBuilder *modes = skep_builder_new(call->arena, out->type);
    for (size_t row = 0; row < call->n_rows; row++) {
        const Tally *tally = skep_state(states, row);
        const Entry *best = NULL;
        for (size_t i = 0; i < tally->capacity; i++) {
            const Entry *entry = &tally->entries[i];
            if (entry->count > 0 && (best == NULL || compare_entries(entry, best, &ranking) < 0))
                best = entry;
        }
        if (best == NULL)
            skep_builder_append_null(modes);
        else
            skep_held_append(modes, &best->value);
    }
    *out = *modes->vector;
    return true;
}

static void append_top(SkepCall *call, const Tally *tally, SkepBuilder *items)
{
    const Entry *entries = sorted_entries(call, tally, true);
    int64_t n_wanted = skep_vector_integer(skep_expr_child(call->expr, 1)->value, 0);
    int64_t n_nulls = tally->n_nulls;
    for (size_t next = 0; n_wanted > 0 && (next < tally->n_entries || n_nulls > 0); n_wanted--) {
        if (next < tally->n_entries && entries[next].count >= n_nulls) {
            skep_held_append(&items->children[0], &entries[next].value);
            skep_builder_append_integer(&items->children[1], entries[next++].count);
        } else {
            skep_builder_append_null(&items->children[0]);
            skep_builder_append_integer(&items->children[1], n_nulls);
            n_nulls = 0;
        }
        skep_builder_end_nested(items);
    }
}

static bool finish_top(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    SkepBuilder *lists = skep_builder_new(call->arena, out->type);
    for (size_t row = 0; row < call->n_rows; row++) {
        append_top(call, skep_state(states, row), &lists->children[0]);
        skep_builder_end_nested(lists);
    }
    *out = *lists->vector;
    return true;
}

#define TALLIED                                                                                    \
    .state_size = sizeof(Tally), .update = update_tally, .merge = merge_tallies,                   \
    .holds_values = true

static const SkepAggregate set = { TALLIED, .finish = finish_set, .ignores_duplicates = true };
static const SkepAggregate mode = { TALLIED, .finish = finish_mode };
static const SkepAggregate top = { TALLIED, .finish = finish_top };

static bool bind_set(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->args.items[0]->type;
    binding->result_type = skep_type_array(binding->arena, type, false);
    return !skep_type_contains(type, SKEP_TYPE_MAP) ||
           skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNSUPPORTED_INPUT_TYPE,
                             "maps cannot be compared.");
}

/* mode(x, true) is another way to write mode() WITHIN GROUP (ORDER BY x). */
static bool bind_mode(SkepBinding *binding, GError **error)
{
    SkepExprList args = binding->args;
    if (!skep_check_within_group(binding, args.n == 0, error))
        return false;
    binding->result_type = (args.n == 0 ? binding->order : args).items[0]->type;
    if (args.n < 2)
        return true;
    if (skep_expr_is_null_literal(args.items[1]))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_NULL,
                                 "`deterministic` must not be NULL.");
    bool is_ordered = skep_vector_integer(args.items[1]->value, 0) != 0;
    binding->args.n = !is_ordered;
    if (is_ordered)
        binding->order = skep_exprs_of(
            binding->arena,
            skep_sort_order_new(binding->arena, args.items[0], (SkepOrder){ .nulls_first = true }),
            NULL);
    return true;
}

static bool bind_top(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->args.items[0]->type;
    if (skep_type_is_nested(type) || type->id == SKEP_TYPE_BINARY || type->id == SKEP_TYPE_NULL)
        return skep_binding_fail(
            binding, error, SKEP_ERROR_DATATYPE_MISMATCH__TYPE_CHECK_FAILURE_WITH_HINT,
            "values of type %s are not supported.", skep_type_sql(binding->arena, type));
    if (skep_expr_is_null_literal(binding->args.items[1]) ||
        skep_expr_is_null_literal(binding->args.items[2]))
        return skep_fail(error, SKEP_ERROR_APPROX_TOP_K_NULL_ARG,
                         "`k` and `maxItemsTracked` of approx_top_k must not be NULL.");
    int64_t n_wanted = skep_vector_integer(binding->args.items[1]->value, 0);
    int64_t n_tracked = skep_vector_integer(binding->args.items[2]->value, 0);
    if (n_wanted <= 0 || n_tracked <= 0)
        return skep_fail(error, SKEP_ERROR_APPROX_TOP_K_NON_POSITIVE_ARG,
                         "`k` and `maxItemsTracked` of approx_top_k must be positive.");
    if (n_tracked > MAX_ITEMS_TRACKED)
        return skep_fail(error, SKEP_ERROR_APPROX_TOP_K_MAX_ITEMS_TRACKED_EXCEEDS_LIMIT,
                         "`maxItemsTracked` of approx_top_k can be at most %d.", MAX_ITEMS_TRACKED);
    if (n_tracked < n_wanted)
        return skep_fail(error, SKEP_ERROR_APPROX_TOP_K_MAX_ITEMS_TRACKED_LESS_THAN_K,
                         "`maxItemsTracked` of approx_top_k must be at least `k`.");
    const SkepField fields[] = { { "item", type, true }, { "count", skep_type(SKEP_TYPE_BIGINT) } };
    binding->result_type = skep_type_array(
        binding->arena, skep_type_struct(binding->arena, fields, G_N_ELEMENTS(fields)), false);
    return true;
}

const SkepFunction skep_frequency_functions[] = {
    {
        .name = "collect_set",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "An array of the different values that are not NULL, in ascending order.",
        .examples = SKEP_EXAMPLES(
            { "SELECT collect_set(n) FROM VALUES (7), (NULL), (4), (7) AS t(n)", "[4,7]" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x ANY) -> ANY", .aggregate = &set, .bind = bind_set }),
    },
    {
        .name = "mode",
        .flags = SKEP_AGGREGATE | SKEP_TAKES_ORDER,
        .doc = "The most frequent value that is not NULL, and of several the smallest. As mode() "
               "WITHIN GROUP (ORDER BY x), it is the first of several in that order.",
        .examples = SKEP_EXAMPLES({ "SELECT mode(n) FROM VALUES (7), (4), (7) AS t(n)", "7" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY?, deterministic const BOOLEAN!?) -> ANY",
                                      .aggregate = &mode,
                                      .bind = bind_mode }),
    },
    {
        .name = "approx_top_k",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL | SKEP_TAKES_NULLS,
        .doc = "The k most frequent values with their counts, which Skep counts exactly.",
        .examples = SKEP_EXAMPLES({ "SELECT approx_top_k(n, 1) FROM VALUES (7), (4), (7) AS t(n)",
                                    "[{\"item\":7,\"count\":2}]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x ANY, k const INT = 5, maxItemsTracked const INT = 10000) -> ANY",
              .aggregate = &top,
              .bind = bind_top }),
    },
    { 0 },
};
