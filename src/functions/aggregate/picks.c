/* picks.c - aggregates that pick one row's value: first, last, any_value, min_by and max_by. */
#include "functions/aggregate/held.h"
#include "functions/bind.h"
#include "vector/compare.h"
#include "vector/selection.h"

/* What `prepared` points to: which end wins. */
static const int lowest = -1;
static const int highest = 1;

static int direction(const SkepCall *call)
{
    return *(const int *) call->prepared;
}

static bool update_end(SkepCall *call, SkepStates states, GError **error)
{
    bool keeps_first = direction(call) < 0;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlot *slot = skep_state(states, row);
        bool replaced_next = row + 1 < call->n_rows && states.groups[row + 1] == states.groups[row];
        if (keeps_first ? !slot->is_set : !replaced_next)
            skep_slot_set(call->lasting_arena, slot, &call->args[0], row);
    }
    return true;
}

static bool merge_end(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlot *slot = skep_state(into, row);
        const SkepSlot *later = skep_state(from, row);
        if (later->is_set && (direction(call) > 0 || !slot->is_set))
            skep_slot_copy(call->lasting_arena, slot, later);
    }
    return true;
}

/* For a state that begins with the slot of its result. */
static bool finish_slot(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    SkepBuilder *results = skep_builder_new(call->arena, out->type);
    for (size_t row = 0; row < call->n_rows; row++)
        skep_slot_append(results, skep_state(states, row));
    *out = *results->vector;
    return true;
}

static const SkepAggregate end = {
    .state_size = sizeof(SkepSlot),
    .update = update_end,
    .merge = merge_end,
    .finish = finish_slot,
    .order_matters = true,
};

static bool bind_end(SkepBinding *binding, GError **error)
{
    if (binding->args.n > 1) {
        const SkepVector *ignores = binding->args.items[1]->value;
        if (skep_vector_is_null(ignores, 0))
            return skep_binding_fail_type(binding, 1, "TRUE or FALSE", error);
        binding->info.ignore_nulls |= skep_vector_integer(ignores, 0) != 0;
        binding->args.n = 1;
    }
    if (!binding->info.ignore_nulls)
        binding->implementation.flags |= SKEP_TAKES_NULLS;
    return true;
}

typedef struct {
    SkepSlot value, key;
} Ranked;

/* Of equal keys the later one wins, as in Spark. */
static bool beats(const SkepCall *call, const SkepVector *keys, size_t row, const Ranked *state)
{
    if (!state->key.is_set)
        return true;
    SkepVector best = skep_held_view(keys->type, &state->key.value);
    return skep_values_compare(keys, row, &best, 0) * direction(call) >= 0;
}

static bool update_ranked(SkepCall *call, SkepStates states, GError **error)
{
    const SkepVector *keys = &call->args[1];
    for (size_t row = 0; row < call->n_rows; row++) {
        Ranked *state = skep_state(states, row);
        if (!skep_vector_is_null(keys, row) && beats(call, keys, row, state)) {
            skep_slot_set(call->lasting_arena, &state->value, &call->args[0], row);
            skep_slot_set(call->lasting_arena, &state->key, keys, row);
        }
    }
    return true;
}

static bool merge_ranked(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        Ranked *state = skep_state(into, row);
        const Ranked *other = skep_state(from, row);
        if (!other->key.is_set)
            continue;
        SkepVector key = skep_held_view(skep_expr_child(call->expr, 1)->type, &other->key.value);
        if (beats(call, &key, 0, state)) {
            skep_slot_copy(call->lasting_arena, &state->value, &other->value);
            skep_slot_copy(call->lasting_arena, &state->key, &other->key);
        }
    }
    return true;
}

static const SkepAggregate ranked = {
    .state_size = sizeof(Ranked),
    .update = update_ranked,
    .merge = merge_ranked,
    .finish = finish_slot,
};

static bool bind_ranked(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->args.items[1]->type;
    return skep_type_is_orderable(type) ||
           skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_ORDERING_TYPE,
                             "values of type %s have no order.",
                             skep_type_sql(binding->arena, type));
}

/* first_by. Of equal keys the earlier one wins, so several calls pick the same row. */

enum {
    VALUE,
    KEY,
    DESCENDING,
    NULLS_FIRST
};

typedef struct {
    SkepSlot value;
    SkepInt128 place; /* the key as a number that is smaller the earlier it comes, NULL too */
} Leader;

static bool is_set(const SkepCall *call, size_t flag)
{
    return skep_vector_integer(skep_expr_child(call->expr, flag)->value, 0) != 0;
}

static bool update_leader(SkepCall *call, SkepStates states, GError **error)
{
    const SkepVector *keys = &call->args[KEY];
    const int64_t *words = skep_vector_words(call->arena, keys, call->n_rows);
    int64_t flip = is_set(call, DESCENDING) ? -1 : 0;
    SkepInt128 null_place =
        is_set(call, NULLS_FIRST) ? (SkepInt128) INT64_MIN - 1 : (SkepInt128) INT64_MAX + 1;
    for (size_t row = 0; row < call->n_rows; row++) {
        Leader *state = skep_state(states, row);
        SkepInt128 place = skep_vector_is_null(keys, row) ? null_place : words[row] ^ flip;
        if (!state->value.is_set || place < state->place) {
            state->place = place;
            skep_slot_set(call->lasting_arena, &state->value, &call->args[VALUE], row);
        }
    }
    return true;
}

static bool merge_leaders(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        Leader *state = skep_state(into, row);
        const Leader *other = skep_state(from, row);
        if (other->value.is_set && (!state->value.is_set || other->place < state->place)) {
            state->place = other->place;
            skep_slot_copy(call->lasting_arena, &state->value, &other->value);
        }
    }
    return true;
}

static const SkepAggregate leader = {
    .state_size = sizeof(Leader),
    .update = update_leader,
    .merge = merge_leaders,
    .finish = finish_slot,
};

#define OF_END(which)                                                                              \
    SKEP_OVERLOADS({ .signature = "(x ANY, ignoreNulls const BOOLEAN!?) -> x",                     \
                     .aggregate = &end,                                                            \
                     .bind = bind_end,                                                             \
                     .prepared = which })
#define OF_RANKED(which)                                                                           \
    SKEP_OVERLOADS({ .signature = "(x ANY, key ANY) -> x",                                         \
                     .aggregate = &ranked,                                                         \
                     .bind = bind_ranked,                                                          \
                     .prepared = which })

const SkepFunction skep_pick_functions[] = {
    {
        .name = "first",
        .aliases = SKEP_ALIASES("first_value"),
        .flags = SKEP_AGGREGATE | SKEP_TAKES_NULL_TREATMENT,
        .doc = "The value of the first row, or with IGNORE NULLS the first that is not NULL. "
               "Outside a window, rows have an order only if their subquery sorts them.",
        .examples =
            SKEP_EXAMPLES({ "SELECT first(n) FROM VALUES (4), (7) AS t(n)", "4" },
                          { "SELECT first(n) IGNORE NULLS FROM VALUES (NULL), (7) AS t(n)", "7" }),
        .overloads = OF_END(&lowest),
    },
    {
        .name = "last",
        .aliases = SKEP_ALIASES("last_value"),
        .flags = SKEP_AGGREGATE | SKEP_TAKES_NULL_TREATMENT,
        .doc = "The value of the last row, or with IGNORE NULLS the last that is not NULL. "
               "Outside a window, rows have an order only if their subquery sorts them.",
        .examples = SKEP_EXAMPLES({ "SELECT last(n, true) FROM VALUES (4), (NULL) AS t(n)", "4" }),
        .overloads = OF_END(&highest),
    },
    {
        .name = "any_value",
        .flags = SKEP_AGGREGATE | SKEP_TAKES_NULL_TREATMENT,
        .doc = "The value of some row; with IGNORE NULLS, one that is not NULL if there is any.",
        .examples = SKEP_EXAMPLES({ "SELECT any_value(n) FROM VALUES (4), (4) AS t(n)", "4" }),
        .overloads = OF_END(&lowest),
    },
    {
        .name = "min_by",
        .flags = SKEP_AGGREGATE | SKEP_TAKES_NULLS,
        .doc = "x of a row with the smallest key. Rows whose key is NULL do not count.",
        .examples = SKEP_EXAMPLES(
            { "SELECT min_by(s, n) FROM VALUES ('oak', 9), ('elm', 2) AS t(s, n)", "elm" }),
        .overloads = OF_RANKED(&lowest),
    },
    {
        .name = "max_by",
        .flags = SKEP_AGGREGATE | SKEP_TAKES_NULLS,
        .doc = "x of a row with the largest key. Rows whose key is NULL do not count.",
        .examples = SKEP_EXAMPLES(
            { "SELECT max_by(s, n) FROM VALUES ('oak', 9), ('elm', 2) AS t(s, n)", "oak" }),
        .overloads = OF_RANKED(&highest),
    },
    {
        .name = "first_by",
        .flags = SKEP_AGGREGATE | SKEP_TAKES_NULLS | SKEP_INTERNAL,
        .doc = "x of the first row in the order of a key that fits a word.",
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY, key ANY, descending const BOOLEAN, "
                                                   "nullsFirst const BOOLEAN) -> x",
                                      .aggregate = &leader }),
    },
    { 0 },
};
