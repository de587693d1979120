/* lists.c - aggregates that keep every value: collect_list and listagg. */
#include <stdlib.h>

#include "functions/aggregate/held.h"
#include "functions/bind.h"

static bool update_list(SkepCall *call, SkepStates states, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepHeld *held = skep_pile_add(call->lasting_arena, skep_state(states, row), sizeof *held);
        *held = skep_hold(call->lasting_arena, &call->args[0], row);
    }
    return true;
}

static bool finish_list(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    SkepBuilder *lists = skep_builder_new(call->arena, out->type);
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepPile *pile = skep_state(states, row);
        const SkepHeld *values = (const SkepHeld *) pile->bytes;
        for (size_t i = 0; i < pile->length / sizeof *values; i++)
            skep_held_append(&lists->children[0], &values[i]);
        skep_builder_end_nested(lists);
        if (!skep_context_check(call->context, error))
            return false;
    }
    *out = *lists->vector;
    return true;
}

static const SkepAggregate list = {
    .state_size = sizeof(SkepPile),
    .update = update_list,
    .merge = skep_merge_piles,
    .finish = finish_list,
    .order_matters = true,
    .holds_values = true,
};

static bool bind_list(SkepBinding *binding, GError **error)
{
    binding->name = "collect_list";
    binding->result_type = skep_type_array(binding->arena, binding->args.items[0]->type, false);
    return true;
}

/* listagg. Its pile holds an Item for each value. */

enum {
    VALUE,
    DELIMITER,
    FIRST_KEY
};

typedef struct {
    SkepHeld value;
    bool is_null;
} Key;

typedef struct {
    SkepHeld value;
    Key keys[]; /* of WITHIN GROUP */
} Item;

static size_t item_size(const SkepExpr *call)
{
    return sizeof(Item) + call->call.n_order * sizeof(Key);
}

static bool update_items(SkepCall *call, SkepStates states, GError **error)
{
    SkepArena *arena = call->lasting_arena;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (skep_vector_is_null(&call->args[VALUE], row))
            continue;
        Item *item = skep_pile_add(arena, skep_state(states, row), item_size(call->expr));
        item->value = skep_hold(arena, &call->args[VALUE], row);
        for (size_t i = 0; i < call->expr->call.n_order; i++) {
            const SkepVector *keys = &call->args[FIRST_KEY + i];
            item->keys[i].is_null = skep_vector_is_null(keys, row);
            if (!item->keys[i].is_null)
                item->keys[i].value = skep_hold(arena, keys, row);
        }
    }
    return true;
}

static int compare_items(const void *first, const void *second, void *data)
{
    const SkepExpr *call = data;
    const Item *a = *(const Item *const *) first;
    const Item *b = *(const Item *const *) second;
    for (size_t i = 0; i < call->call.n_order; i++) {
        const SkepExpr *key = skep_expr_child(call, FIRST_KEY + i);
        int order = (b->keys[i].is_null - a->keys[i].is_null) * (key->order.nulls_first ? 1 : -1);
        if (!a->keys[i].is_null && !b->keys[i].is_null)
            order = skep_held_compare(key->type, &a->keys[i].value, &b->keys[i].value) *
                    (key->order.descending ? -1 : 1);
        if (order != 0)
            return order;
    }
    return (a > b) - (a < b);
}

static bool join_items(SkepCall *call, const SkepPile *pile, SkepString *result, GError **error)
{
    const SkepVector *delimiters = skep_expr_child(call->expr, DELIMITER)->value;
    SkepString delimiter = skep_vector_is_null(delimiters, 0) ? skep_string("", 0)
                                                              : *skep_vector_string(delimiters, 0);
    size_t n_items = pile->length / item_size(call->expr);
    const Item **items = skep_new_unset(call->arena, const Item *, n_items);
    size_t length = (n_items - 1) * delimiter.length;
    for (size_t i = 0; i < n_items; i++) {
        items[i] = (const Item *) (pile->bytes + i * item_size(call->expr));
        length += items[i]->value.scalar.length;
    }
    if (call->expr->call.n_order > 0)
        qsort_r(items, n_items, sizeof *items, compare_items, (void *) call->expr);

    char *bytes = skep_call_alloc_string(call, length, error);
    char *end = bytes;
    for (size_t i = 0; bytes != NULL && i < n_items; i++) {
        const SkepString *value = &items[i]->value.scalar;
        end = mempcpy(end, skep_string_bytes(&delimiter), i == 0 ? 0 : delimiter.length);
        end = mempcpy(end, skep_string_bytes(value), value->length);
    }
    if (bytes != NULL)
        *result = skep_string(bytes, length);
    return bytes != NULL;
}

static bool finish_items(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepPile *pile = skep_state(states, row);
        if (pile->length == 0)
            skep_call_set_null(call, out, row);
        else if (!join_items(call, pile, (SkepString *) out->data + row, error))
            return false;
    }
    return true;
}

static const SkepAggregate items = {
    .state_size = sizeof(SkepPile),
    .update = update_items,
    .merge = skep_merge_piles,
    .finish = finish_items,
    .order_matters = true,
    .holds_values = true,
};

static bool bind_listagg(SkepBinding *binding, GError **error)
{
    const SkepExpr *value = binding->args.items[VALUE];
    const SkepExpr *written =
        value->kind == SKEP_EXPR_CAST && value->call.implicit ? skep_expr_child(value, 0) : value;
    for (size_t i = 0; i < binding->order.n; i++) {
        const SkepExpr *key = skep_expr_child(binding->order.items[i], 0);
        if (!skep_type_is_orderable(key->type))
            return skep_binding_fail(
                binding, error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_ORDERING_TYPE,
                "values of type %s have no order.", skep_type_sql(binding->arena, key->type));
        if (binding->info.distinct && !skep_expr_equal(key, written))
            return skep_fail(
                error, SKEP_ERROR_INVALID_WITHIN_GROUP_EXPRESSION__MISMATCH_WITH_DISTINCT_INPUT,
                "With DISTINCT, `%s` can be ordered only by its own values.", binding->name);
    }
    const SkepType *delimiter = binding->args.items[DELIMITER]->type;
    if (delimiter->id != value->type->id &&
        !skep_expr_is_null_literal(binding->args.items[DELIMITER]))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__DATA_DIFF_TYPES,
                                 "the values and the delimiter must both be STRING or BINARY.");
    return true;
}

const SkepFunction skep_list_aggregate_functions[] = {
    {
        .name = "collect_list",
        .aliases = SKEP_ALIASES("array_agg"),
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "An array of the values that are not NULL, in the order in which their rows come.",
        .examples = SKEP_EXAMPLES(
            { "SELECT collect_list(n) FROM VALUES (7), (NULL), (4), (7) AS t(n)", "[7,4,7]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x ANY) -> ANY", .aggregate = &list, .bind = bind_list }),
    },
    {
        .name = "listagg",
        .aliases = SKEP_ALIASES("string_agg"),
        .flags = SKEP_AGGREGATE | SKEP_TAKES_NULLS | SKEP_TAKES_ORDER,
        .doc = "The values that are not NULL, joined by the delimiter, in the order that WITHIN "
               "GROUP gives. NULL if there are none.",
        .examples = SKEP_EXAMPLES({ "SELECT listagg(s, '/') WITHIN GROUP (ORDER BY s) "
                                    "FROM VALUES ('oak'), ('elm') AS t(s)",
                                    "elm/oak" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x STRING|BINARY, delimiter const STRING|BINARY = NULL) -> x",
              .aggregate = &items,
              .bind = bind_listagg }),
    },
    { 0 },
};
