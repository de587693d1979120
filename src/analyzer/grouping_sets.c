/* grouping_sets.c - ROLLUP, CUBE and GROUPING SETS, as an AGGREGATE over an EXPAND.
 *
 * The EXPAND repeats each row once for each set, with NULL for the keys that the set lacks, and
 * with a number whose bits say which those are. grouping() and grouping_id() read that number. */
#include "analyzer/rewrite.h"
#include "analyzer/select.h"
#include "functions/bind.h"

#define MAX_GROUPING_KEYS 64
#define MAX_CUBE_ELEMENTS 16
#define MAX_GROUPING_SETS (1 << MAX_CUBE_ELEMENTS)

static bool fail_too_many_sets(GError **error)
{
    return skep_fail(error, SKEP_ERROR_GROUPING_SIZE_LIMIT_EXCEEDED,
                     "GROUP BY can have at most %d grouping sets.", MAX_GROUPING_SETS);
}

static void add_set(SkepArena *arena, SkepExprList *sets, SkepExprList keys)
{
    skep_exprs_add(arena, sets, skep_expr_of(arena, SKEP_EXPR_TUPLE, keys));
}

static SkepExprList keys_of(SkepArena *arena, const SkepExpr *element)
{
    return element->kind == SKEP_EXPR_TUPLE ? element->children
                                            : skep_exprs_of(arena, element, NULL);
}

/* Adds the set of the first `n` elements, but for those whose bit is set in `left_out`. */
static void add_subset(SkepArena *arena, SkepExprList *sets, SkepExprList elements, size_t n,
                       uint32_t left_out)
{
    SkepExprList keys = { 0 };
    for (size_t i = 0; i < n; i++) {
        if (left_out == 0 || (left_out >> (n - 1 - i) & 1) == 0)
            skep_exprs_add_all(arena, &keys, keys_of(arena, elements.items[i]));
    }
    add_set(arena, sets, keys);
}

static bool add_sets_of(SkepArena *arena, const SkepExpr *element, SkepExprList *sets,
                        GError **error)
{
    SkepExprList parts = element->children;
    if (element->kind != SKEP_EXPR_GROUPING_SETS) {
        add_set(arena, sets, keys_of(arena, element));
    } else if (element->grouping == SKEP_GROUPING_SETS) {
        for (size_t i = 0; i < parts.n; i++) {
            if (!add_sets_of(arena, parts.items[i], sets, error))
                return false;
        }
    } else if (element->grouping == SKEP_GROUPING_ROLLUP && parts.n <= MAX_GROUPING_KEYS) {
        for (size_t n = parts.n + 1; n-- > 0;)
            add_subset(arena, sets, parts, n, 0);
    } else if (parts.n <= MAX_CUBE_ELEMENTS) {
        for (uint32_t left_out = 0; left_out < 1U << parts.n; left_out++)
            add_subset(arena, sets, parts, parts.n, left_out);
    } else {
        return fail_too_many_sets(error);
    }
    return sets->n <= MAX_GROUPING_SETS || fail_too_many_sets(error);
}

static bool add_keys_of(SkepSelect *select, const SkepExpr *element, GError **error)
{
    if (element->kind == SKEP_EXPR_GROUPING_SETS || element->kind == SKEP_EXPR_TUPLE) {
        for (size_t i = 0; i < element->children.n; i++) {
            if (!add_keys_of(select, skep_expr_child(element, i), error))
                return false;
        }
    } else if (skep_exprs_find(select->keys, skep_select_match_keys(select, element)) < 0) {
        skep_exprs_add(select->arena, &select->keys, element);
    }
    return select->keys.n <= MAX_GROUPING_KEYS ||
           skep_fail(error, SKEP_ERROR_GROUPING_SIZE_LIMIT_EXCEEDED,
                     "Grouping sets can have at most %d keys.", MAX_GROUPING_KEYS);
}

/* Each set of `first` joined with each set of `second`. */
static SkepExprList multiply_sets(SkepArena *arena, SkepExprList first, SkepExprList second)
{
    SkepExprList product = { 0 };
    for (size_t i = 0; i < first.n; i++) {
        for (size_t j = 0; j < second.n; j++)
            add_set(arena, &product,
                    skep_exprs_concat(arena, first.items[i]->children, second.items[j]->children));
    }
    return product;
}

bool skep_select_expand_grouping(SkepSelect *select, SkepExprList elements, size_t n_listed,
                                 GError **error)
{
    SkepArena *arena = select->arena;
    add_set(arena, &select->grouping_sets, (SkepExprList){ 0 });
    for (size_t i = 0; i < elements.n; i++) {
        SkepExprList sets = { 0 };
        if (!add_keys_of(select, elements.items[i], error) ||
            !add_sets_of(arena, elements.items[i], &sets, error) ||
            !skep_context_check(select->context, error))
            return false;
        if (sets.n * select->grouping_sets.n > MAX_GROUPING_SETS)
            return fail_too_many_sets(error);
        if (i >= n_listed)
            select->grouping_sets = multiply_sets(arena, select->grouping_sets, sets);
    }
    return true;
}

typedef struct {
    SkepSelect *select;
    SkepExprList key_columns; /* of the EXPAND, as are the next two */
    const SkepExpr *set_bits;
    SkepIdMap *passed_columns; /* under the ids of the input's that aggregates read */
    SkepExprList passed;       /* those of the input */
    GError *error;
} Expansion;

static const SkepExpr *bigint_literal(SkepArena *arena, int64_t value)
{
    return skep_literal_integer(arena, skep_type(SKEP_TYPE_BIGINT), value);
}

static const SkepExpr *expand_grouping(Expansion *expansion, const SkepExpr *call)
{
    SkepContext *context = expansion->select->context;
    SkepArena *arena = context->arena;
    SkepExprList keys = expansion->select->keys;
    GError **error = &expansion->error;
    ptrdiff_t index = skep_exprs_find(keys, skep_expr_child(call, 0));
    if (index < 0) {
        skep_fail_at(error, SKEP_ERROR_GROUPING_COLUMN_MISMATCH, call->span,
                     "The argument of %s is not a key of GROUP BY.", skep_quote_expr(arena, call));
        return NULL;
    }
    const SkepExpr *shift =
        skep_literal_integer(arena, skep_type(SKEP_TYPE_INT), keys.n - 1 - index);
    const SkepExpr *shifted =
        skep_call_new(context, error, "shiftright", expansion->set_bits, shift, NULL);
    const SkepExpr *bit =
        skep_call_new(context, error, "&", shifted, bigint_literal(arena, 1), NULL);
    return skep_cast_new_in_mode(context, SKEP_MODE_LEGACY, bit, call->type, error);
}

static const SkepExpr *expand_grouping_id(Expansion *expansion, const SkepExpr *call)
{
    SkepExprList keys = expansion->select->keys;
    bool matches = call->children.n == 0 || call->children.n == keys.n;
    for (size_t i = 0; matches && i < call->children.n; i++)
        matches = skep_expr_equal(skep_expr_child(call, i), keys.items[i]);
    if (!matches)
        skep_fail_at(&expansion->error, SKEP_ERROR_GROUPING_ID_COLUMN_MISMATCH, call->span,
                     "The arguments of %s are not the keys of GROUP BY, in their order.",
                     skep_quote_expr(expansion->select->arena, call));
    return expansion->set_bits;
}

static const SkepExpr *pass_column(const SkepExpr *part, void *data)
{
    Expansion *expansion = data;
    if (part->kind != SKEP_EXPR_ATTRIBUTE)
        return NULL;
    SkepContext *context = expansion->select->context;
    if (skep_id_map_get(expansion->passed_columns, part->id) == NULL) {
        skep_exprs_add(context->arena, &expansion->passed, part);
        skep_id_map_put(expansion->passed_columns, part->id,
                        skep_attribute_new(context, part->name, part->type, part->nullable));
    }
    return skep_id_map_get(expansion->passed_columns, part->id);
}

static const SkepExpr *read_from_expansion(const SkepExpr *part, void *data)
{
    Expansion *expansion = data;
    if (expansion->error != NULL)
        return part;
    if (skep_expr_is_call(part, "grouping")) {
        const SkepExpr *bit = expand_grouping(expansion, part);
        return bit != NULL ? bit : part;
    }
    if (skep_expr_is_call(part, "grouping_id"))
        return expand_grouping_id(expansion, part);
    if (part->kind == SKEP_EXPR_AGGREGATE)
        return skep_replace_parts(expansion->select->arena, part, pass_column, expansion);
    ptrdiff_t index = skep_exprs_find(expansion->select->keys, part);
    return index >= 0 ? expansion->key_columns.items[index] : NULL;
}

/* Computes the keys once, not once for each set. */
static const SkepPlan *project_keys(Expansion *expansion, SkepExprList *key_values)
{
    SkepSelect *select = expansion->select;
    SkepExprList items = skep_exprs_copy(select->arena, expansion->passed);
    for (size_t i = 0; i < select->keys.n; i++)
        skep_exprs_add(select->arena, key_values,
                       skep_item_for(select->context, &items, NULL, select->keys.items[i]));
    return skep_plan_over(select->arena, SKEP_PLAN_PROJECT, items, select->input);
}

/* Adds what the EXPAND gives for one set, and returns the set's bits. */
static uint64_t add_projection(const Expansion *expansion, const SkepExpr *set,
                               SkepExprList key_values, SkepExprList *exprs)
{
    SkepArena *arena = expansion->select->arena;
    SkepExprList members = { 0 };
    for (size_t i = 0; i < set->children.n; i++)
        skep_exprs_add(arena, &members,
                       skep_select_match_keys(expansion->select, skep_expr_child(set, i)));
    uint64_t bits = 0;
    skep_exprs_add_all(arena, exprs, expansion->passed);
    for (size_t i = 0; i < key_values.n; i++) {
        const SkepExpr *value = key_values.items[i];
        bool absent = skep_exprs_find(members, expansion->select->keys.items[i]) < 0;
        skep_exprs_add(arena, exprs, absent ? skep_literal_null(arena, value->type) : value);
        bits = bits << 1 | absent;
    }
    skep_exprs_add(arena, exprs, bigint_literal(arena, (int64_t) bits));
    return bits;
}

static bool has_repeated_set(const Expansion *expansion, SkepExprList key_values)
{
    SkepExprList sets = expansion->select->grouping_sets;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < sets.n; i++) {
        SkepExprList unused = { 0 };
        uint64_t bits = add_projection(expansion, sets.items[i], key_values, &unused);
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(bits)))
            return true;
    }
    return false;
}

/* Also gives the keys of the AGGREGATE above it. */
static const SkepPlan *expand_new(Expansion *expansion, SkepExprList *keys)
{
    SkepSelect *select = expansion->select;
    SkepArena *arena = select->arena;
    SkepExprList key_values = { 0 };
    SkepPlan draft = { .kind = SKEP_PLAN_EXPAND };
    draft.children = skep_plans_of(arena, project_keys(expansion, &key_values), NULL);

    /* A set that is listed twice gives its rows twice, so its place becomes a key. */
    bool numbered = has_repeated_set(expansion, key_values);
    for (size_t i = 0; i < select->grouping_sets.n; i++) {
        add_projection(expansion, select->grouping_sets.items[i], key_values, &draft.exprs);
        if (numbered)
            skep_exprs_add(arena, &draft.exprs, bigint_literal(arena, (int64_t) i));
    }
    *keys = skep_exprs_copy(arena, expansion->key_columns);
    skep_exprs_add(arena, keys, expansion->set_bits);
    if (numbered)
        skep_exprs_add(arena, keys,
                       skep_attribute_new(select->context, "_gen_grouping_pos",
                                          skep_type(SKEP_TYPE_BIGINT), false));
    draft.columns = skep_exprs_concat(arena, skep_id_map_values(expansion->passed_columns), *keys);
    return skep_plan_new(arena, &draft);
}

const SkepPlan *skep_aggregate_grouping_sets(SkepSelect *select, SkepExprList results,
                                             GError **error)
{
    SkepContext *context = select->context;
    SkepArena *arena = select->arena;
    Expansion expansion = {
        .select = select,
        .set_bits =
            skep_attribute_new(context, "spark_grouping_id", skep_type(SKEP_TYPE_BIGINT), false),
        .passed_columns = skep_id_map_new(arena),
    };
    for (size_t i = 0; i < select->keys.n; i++) {
        const SkepExpr *key = select->keys.items[i];
        skep_exprs_add(
            arena, &expansion.key_columns,
            skep_attribute_new(context, key->name != NULL ? key->name : "_key", key->type, true));
    }
    SkepExprList items = { 0 };
    for (size_t i = 0; i < results.n; i++) {
        const SkepExpr *value = skep_replace_parts(arena, skep_expr_without_alias(results.items[i]),
                                                   read_from_expansion, &expansion);
        skep_exprs_add(arena, &items, skep_alias_as(arena, value, results.items[i]));
    }
    if (expansion.error != NULL) {
        g_propagate_error(error, expansion.error);
        return NULL;
    }
    SkepExprList keys;
    const SkepPlan *expand = expand_new(&expansion, &keys);
    return skep_group_by_new(arena, keys, items, expand);
}
