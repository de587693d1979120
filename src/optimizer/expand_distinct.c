/* expand_distinct.c - computes any mix of DISTINCT and other aggregates, so that the executor need
 * not know DISTINCT.
 *
 * An EXPAND copies each row once for each set of DISTINCT arguments, and once for all the other
 * aggregates. A lower GROUP, by the keys, the copy's number and the arguments, then holds each
 * distinct value once, and each other aggregate's result in one row. The upper GROUP gives every
 * aggregate the rows of its own copy:
 *
 *   count(DISTINCT a), count(DISTINCT b), max(c)
 *     EXPAND  (copy, slot, c'): (0, NULL, c), (1, a, NULL), (2, b, NULL)
 *     GROUP   by copy, slot: max(c') FILTER (copy = 0) AS part
 *     GROUP   count(slot) FILTER (copy = 1), count(slot) FILTER (copy = 2),
 *             first(part) FILTER (copy = 0)
 *
 * Arguments of one type share a slot, which keeps the lower GROUP's key short. */
#include "optimizer/partial_aggregates.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"

#define OTHERS_COPY 0

/* What the slots hold in one copy. */
typedef struct {
    SkepExprList arguments;
    SkepExprList slots; /* the column of each argument */
    SkepIdMap *values;  /* by those columns' ids */
} Copy;

typedef struct {
    SkepOptimizer *optimizer;
    SkepArena *arena;
    const SkepExpr *number; /* the column that says which copy a row is */
    SkepExprList slots;
    Copy *copies; /* from number 1 on */
    size_t n_copies;
    SkepIdMap *inputs; /* from each column that the other aggregates read to its expanded one */
    SkepExprList read; /* those columns */
    SkepExprList parts;
} Expansion;

static const SkepExpr *copy_number(SkepArena *arena, size_t number)
{
    return skep_literal_integer(arena, skep_type(SKEP_TYPE_INT), number);
}

static const SkepExpr *only_in_copy(Expansion *expansion, const SkepExpr *aggregate, size_t number)
{
    SkepArena *arena = expansion->arena;
    const SkepExpr *condition =
        skep_build_call(expansion->optimizer, "=", expansion->number, copy_number(arena, number));
    SkepExpr draft = *aggregate;
    size_t n_kept = draft.children.n - draft.call.filtered;
    if (draft.call.filtered)
        condition = skep_and_new(
            arena, skep_exprs_of(arena, condition, draft.children.items[n_kept], NULL));
    draft.children = skep_exprs_concat(arena, skep_exprs_slice(draft.children, 0, n_kept),
                                       (SkepExprList){ &condition, 1 });
    draft.call.filtered = true;
    return skep_expr_new(arena, &draft);
}

static const SkepExpr *find_free_slot(Expansion *expansion, const Copy *copy, const SkepType *type)
{
    for (size_t i = 0; i < expansion->slots.n; i++) {
        const SkepExpr *slot = expansion->slots.items[i];
        if (skep_id_map_get(copy->values, slot->id) == NULL && skep_type_equal(slot->type, type))
            return slot;
    }
    const SkepExpr *slot = skep_attribute_new(expansion->optimizer->context, "value", type, true);
    skep_exprs_add(expansion->arena, &expansion->slots, slot);
    return slot;
}

static size_t find_or_add_copy(Expansion *expansion, SkepExprList arguments)
{
    SkepArena *arena = expansion->arena;
    for (size_t i = 0; i < expansion->n_copies; i++) {
        if (skep_same_arguments(expansion->copies[i].arguments, arguments))
            return i;
    }
    Copy copy = { arguments, .values = skep_id_map_new(arena) };
    for (size_t i = 0; i < arguments.n; i++) {
        const SkepExpr *slot = find_free_slot(expansion, &copy, arguments.items[i]->type);
        skep_exprs_add(arena, &copy.slots, slot);
        skep_id_map_put(copy.values, slot->id, arguments.items[i]);
    }
    expansion->copies =
        skep_arena_grow_array(arena, expansion->copies, expansion->n_copies, sizeof copy);
    expansion->copies[expansion->n_copies] = copy;
    return expansion->n_copies++;
}

static const SkepExpr *over_own_copy(Expansion *expansion, const SkepExpr *aggregate)
{
    size_t index =
        find_or_add_copy(expansion, skep_distinct_arguments(expansion->arena, aggregate));
    const Copy *copy = &expansion->copies[index];
    const SkepExpr *over_slots =
        skep_over_distinct_values(expansion->arena, aggregate, copy->arguments, copy->slots);
    return only_in_copy(expansion, over_slots, index + 1);
}

static void expand_inputs(Expansion *expansion, const SkepExpr *aggregate)
{
    SkepIdMap *found = skep_id_map_new(expansion->arena);
    skep_expr_collect_attributes(aggregate, found);
    SkepExprList columns = skep_id_map_values(found);
    for (size_t i = 0; i < columns.n; i++) {
        const SkepExpr *column = columns.items[i];
        if (skep_id_map_get(expansion->inputs, column->id) != NULL)
            continue;
        skep_exprs_add(expansion->arena, &expansion->read, column);
        skep_id_map_put(
            expansion->inputs, column->id,
            skep_attribute_new(expansion->optimizer->context, column->name, column->type, true));
    }
}

static const SkepExpr *from_lower_group(Expansion *expansion, const SkepExpr *aggregate)
{
    SkepOptimizer *optimizer = expansion->optimizer;
    expand_inputs(expansion, aggregate);
    const SkepExpr *lower = only_in_copy(
        expansion, skep_expr_substitute(expansion->arena, aggregate, expansion->inputs),
        OTHERS_COPY);
    const SkepExpr *part = skep_add_part(optimizer, lower, &expansion->parts);
    const SkepExpr *result =
        only_in_copy(expansion, skep_build_call(optimizer, "first", part, NULL), OTHERS_COPY);
    const SkepExpr *of_no_rows =
        aggregate->nullable ? NULL : skep_value_of_no_rows(optimizer, aggregate);
    return of_no_rows == NULL ? result : skep_build_coalesce(optimizer, result, of_no_rows);
}

/* The keys, the copy's number, and for each further column its value in `values`, or NULL. */
static void add_copy(SkepArena *arena, SkepPlan *expand, SkepExprList keys, size_t number,
                     const SkepIdMap *values)
{
    skep_exprs_add_all(arena, &expand->exprs, keys);
    skep_exprs_add(arena, &expand->exprs, copy_number(arena, number));
    for (size_t i = keys.n + 1; i < expand->columns.n; i++) {
        const SkepExpr *column = expand->columns.items[i];
        const SkepExpr *value = skep_id_map_get(values, column->id);
        skep_exprs_add(arena, &expand->exprs,
                       value != NULL ? value : skep_literal_null(arena, column->type));
    }
}

/* `group_keys` are the lower GROUP's. Keys are computed once, ahead of the copying. */
static const SkepPlan *new_expand(const Expansion *expansion, const SkepPlan *group,
                                  SkepExprList group_keys)
{
    SkepArena *arena = expansion->arena;
    SkepExprList computed = { 0 };
    for (size_t i = 0; i < group->n_keys; i++) {
        const SkepExpr *key = skep_expr_without_alias(group->exprs.items[i]);
        skep_exprs_add(arena, &computed, skep_alias_new(expansion->optimizer->context, key, "key"));
    }
    SkepExprList keys = skep_attributes_of(arena, computed);
    SkepExprList inputs = skep_substitute_all(arena, expansion->read, expansion->inputs);
    SkepPlan expand = {
        .kind = SKEP_PLAN_EXPAND,
        .columns = skep_exprs_concat(arena, group_keys, inputs),
        .children = skep_plans_of(
            arena, skep_project_more(arena, computed, skep_plan_child(group, 0)), NULL),
    };
    if (expansion->parts.n > 0)
        add_copy(arena, &expand, keys, OTHERS_COPY,
                 skep_map_by_position(arena, inputs, expansion->read));
    for (size_t i = 0; i < expansion->n_copies; i++)
        add_copy(arena, &expand, keys, i + 1, expansion->copies[i].values);
    return skep_plan_new(arena, &expand);
}

static bool has_distinct_aggregate(const SkepPlan *group)
{
    for (size_t i = group->n_keys; i < group->exprs.n; i++) {
        if (skep_needs_distinct_values(skep_expr_without_alias(group->exprs.items[i])))
            return true;
    }
    return false;
}

/* An EXPAND defines all its columns anew, so the keys' ids must be free to be defined above it. */
static const SkepPlan *over_renewed_child(SkepOptimizer *optimizer, const SkepPlan *group)
{
    SkepArena *arena = optimizer->arena;
    const SkepPlan *child = skep_plan_child(group, 0);
    const SkepPlan *copy = group->n_keys > 0 ? skep_copy_plan(optimizer, child) : child;
    const SkepIdMap *renewed = skep_map_by_position(arena, child->output, copy->output);
    return skep_plan_with_inputs(arena, group, skep_substitute_named(arena, group->exprs, renewed),
                                 copy, NULL);
}

static const SkepPlan *expand_distinct(SkepRuleCall *call, const SkepPlan *group, GError **error)
{
    if (!has_distinct_aggregate(group))
        return group;
    SkepOptimizer *optimizer = call->owner;
    SkepArena *arena = call->arena;
    group = over_renewed_child(optimizer, group);
    Expansion expansion = {
        .optimizer = optimizer,
        .arena = arena,
        .number = skep_attribute_new(call->context, "copy", skep_type(SKEP_TYPE_INT), false),
        .inputs = skep_id_map_new(arena),
    };
    SkepExprList keys =
        skep_build_columns_like(optimizer, skep_exprs_slice(group->output, 0, group->n_keys));
    SkepExprList results = { 0 };
    for (size_t i = 0; i < group->exprs.n && skep_may_descend(optimizer); i++) {
        const SkepExpr *result = skep_expr_without_alias(group->exprs.items[i]);
        if (i < keys.n)
            result = keys.items[i];
        else if (skep_needs_distinct_values(result))
            result = over_own_copy(&expansion, result);
        else
            result = from_lower_group(&expansion, result);
        skep_exprs_add(arena, &results, skep_alias_as(arena, result, group->exprs.items[i]));
    }

    SkepExprList lower_keys = skep_exprs_copy(arena, keys);
    skep_exprs_add(arena, &lower_keys, expansion.number);
    skep_exprs_add_all(arena, &lower_keys, expansion.slots);
    const SkepPlan *lower = skep_group_new(arena, lower_keys, expansion.parts,
                                           new_expand(&expansion, group, lower_keys));
    return skep_rule_result(optimizer, skep_aggregate_new(optimizer, keys, results, lower), error);
}

const SkepRule skep_expand_distinct_aggregates = {
    .name = "ExpandDistinctAggregates",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_GROUP),
    .walk = SKEP_BOTTOM_UP,
    .apply = expand_distinct,
};
