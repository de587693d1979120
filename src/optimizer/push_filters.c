/* push_filters.c - moves each conjunct as far down as it can go, in one pass from the top.
 *
 * A conjunct that can fail must never see a value that it would not have seen in place. So it
 * passes only nodes that drop none of its values, and only if every conjunct before it does. */
#include "optimizer/push_filters.h"

#include "optimizer/common_tables.h"
#include "optimizer/implied.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"
#include "optimizer/simplify.h"

typedef struct {
    SkepExprList passed, kept;
} Split;

static void assign(SkepArena *arena, Split *split, const SkepExpr *conjunct, const SkepExpr *passed)
{
    if (passed != NULL && (split->kept.n == 0 || !skep_can_fail(passed)))
        skep_exprs_add(arena, &split->passed, passed);
    else
        skep_exprs_add(arena, &split->kept, conjunct);
}

static const SkepPlan *push_into_child(SkepPushdown *pushdown, const SkepPlan *plan, Split split,
                                       SkepExprList later)
{
    const SkepPlan *child =
        skep_push_into(pushdown, skep_plan_child(plan, 0), (SkepConditions){ split.passed, later });
    return skep_filter_new(pushdown->arena, split.kept,
                           skep_plan_with_child(pushdown->arena, plan, 0, child));
}

static const SkepPlan *push_nothing(void *pushdown, const SkepPlan *plan)
{
    return skep_push_into(pushdown, plan, (SkepConditions){ 0 });
}

static const SkepPlan *push_into_filter(SkepPushdown *pushdown, const SkepPlan *filter,
                                        SkepConditions conditions)
{
    SkepArena *arena = pushdown->arena;
    SkepExprList all =
        skep_distinct_exprs(arena, skep_exprs_concat(arena, filter->exprs, conditions.pending));
    /* Moving a conjunct past rand() would change the rows that it sees. */
    size_t n_moving = 0;
    while (n_moving < all.n && skep_is_deterministic(all.items[n_moving]))
        n_moving++;
    conditions.pending = skep_exprs_slice(all, 0, n_moving);
    if (n_moving < all.n)
        conditions.later = (SkepExprList){ 0 };
    const SkepPlan *child = skep_push_into(pushdown, skep_plan_child(filter, 0), conditions);
    SkepExprList kept = skep_exprs_slice(all, n_moving, all.n - n_moving);
    if (child->kind == SKEP_PLAN_FILTER && kept.n == 0 &&
        skep_plan_child(child, 0) == skep_plan_child(filter, 0) &&
        skep_exprs_identical(child->exprs, filter->exprs))
        return filter;
    return skep_filter_new(arena, kept, child);
}

static const SkepPlan *push_into_project(SkepPushdown *pushdown, const SkepPlan *project,
                                         SkepConditions conditions)
{
    SkepArena *arena = pushdown->arena;
    Split split = { 0 };
    SkepExprList later = { 0 };
    if (!skep_all_deterministic(project->exprs))
        return push_into_child(pushdown, project, (Split){ .kept = conditions.pending }, later);

    const SkepIdMap *definitions = skep_map_of_definitions(arena, project->exprs);
    for (size_t i = 0; i < conditions.pending.n; i++) {
        const SkepExpr *conjunct = conditions.pending.items[i];
        assign(arena, &split, conjunct,
               skep_substitute_within_reason(arena, conjunct, definitions));
    }
    if (!skep_exprs_identical(split.passed, conditions.pending))
        split.passed = skep_simplify_conjuncts(pushdown->optimizer, split.passed);
    if (skep_plan_has(project, SKEP_HAS_PLAN(SKEP_PLAN_JOIN))) {
        for (size_t i = 0; i < conditions.later.n; i++) {
            const SkepExpr *condition =
                skep_substitute_within_reason(arena, conditions.later.items[i], definitions);
            if (condition != NULL)
                skep_exprs_add(arena, &later, condition);
        }
    }
    return push_into_child(pushdown, project, split, later);
}

/* Passes the conjuncts that read only the given columns, as what those stand for below. */
static const SkepPlan *push_on_columns(SkepPushdown *pushdown, const SkepPlan *plan,
                                       SkepExprList pending, const SkepIdMap *sources)
{
    SkepArena *arena = pushdown->arena;
    Split split = { 0 };
    for (size_t i = 0; i < pending.n; i++) {
        const SkepExpr *conjunct = pending.items[i];
        bool drops_values = plan->kind == SKEP_PLAN_GENERATE && skep_can_fail(conjunct);
        if (skep_expr_reads_only(conjunct, sources) && !drops_values) {
            assign(arena, &split, conjunct,
                   skep_substitute_within_reason(arena, conjunct, sources));
            continue;
        }
        skep_exprs_add(arena, &split.kept, conjunct);
        const SkepExpr *implied = skep_implied_on(pushdown->optimizer, conjunct, sources);
        if (implied != NULL)
            implied = skep_substitute_within_reason(arena, implied, sources);
        if (implied != NULL && !skep_can_fail(implied))
            skep_exprs_add_all(arena, &split.passed, skep_conjuncts(arena, implied));
    }
    return push_into_child(pushdown, plan, split, (SkepExprList){ 0 });
}

/* A conjunct on these keeps or drops a whole group or partition. */
static SkepIdMap *whole_keys(SkepArena *arena, SkepExprList keys)
{
    SkepIdMap *sources = skep_id_map_new(arena);
    for (size_t i = 0; i < keys.n; i++) {
        const SkepExpr *key = keys.items[i];
        if ((key->kind == SKEP_EXPR_ATTRIBUTE || key->kind == SKEP_EXPR_ALIAS) &&
            skep_equal_means_same(key->type) && skep_is_deterministic(key))
            skep_id_map_put(sources, key->id, skep_expr_without_alias(key));
    }
    return sources;
}

static SkepIdMap *partition_keys(SkepArena *arena, const SkepPlan *plan)
{
    const SkepExpr *window = skep_expr_without_alias(plan->exprs.items[0]);
    return whole_keys(arena, skep_exprs_slice(window->children, 1, window->window.n_partition));
}

static const SkepPlan *push_into_union(SkepPushdown *pushdown, const SkepPlan *plan,
                                       SkepExprList pending)
{
    SkepArena *arena = pushdown->arena;
    SkepPlanList children = { 0 };
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = skep_plan_child(plan, i);
        SkepConditions conditions = { 0 };
        if (pending.n > 0)
            conditions.pending = skep_substitute_all(
                arena, pending, skep_map_by_position(arena, plan->columns, child->output));
        skep_plans_add(arena, &children, skep_push_into(pushdown, child, conditions));
    }
    return skep_plan_with_children(arena, plan, children);
}

/* A shared CTE needs only the rows that some reader wants. */
static void note_reader(SkepPushdown *pushdown, const SkepPlan *reference, SkepExprList pending)
{
    SkepArena *arena = pushdown->arena;
    void *id = GUINT_TO_POINTER(reference->cte.id);
    const SkepPlan *definition = g_hash_table_lookup(pushdown->definitions, id);
    if (definition == NULL)
        return;
    const SkepIdMap *sources = skep_map_by_position(arena, reference->columns, definition->output);
    SkepExprList wanted = { 0 };
    for (size_t i = 0; i < pending.n; i++) {
        if (skep_moves_freely(pending.items[i]))
            skep_exprs_add(arena, &wanted, skep_expr_substitute(arena, pending.items[i], sources));
    }
    skep_exprs_add(arena, g_hash_table_lookup(pushdown->readers, id), skep_and_new(arena, wanted));
}

static const SkepPlan *push_into_common_tables(SkepPushdown *pushdown, const SkepPlan *root)
{
    SkepArena *arena = pushdown->arena;
    SkepCommonTables tables = skep_common_tables_of(arena, root);
    for (size_t i = 0; i < tables.definitions.n; i++) {
        void *id = GUINT_TO_POINTER(tables.definitions.items[i]->cte.id);
        g_hash_table_insert(pushdown->definitions, id, (void *) tables.definitions.items[i]);
        g_hash_table_insert(pushdown->readers, id, skep_new(arena, SkepExprList));
    }
    tables.body = push_nothing(pushdown, tables.body);
    for (size_t i = tables.definitions.n; i-- > 0;) {
        const SkepPlan *definition = tables.definitions.items[i];
        const SkepExprList *readers =
            g_hash_table_lookup(pushdown->readers, GUINT_TO_POINTER(definition->cte.id));
        SkepExprList any = skep_exprs_of(arena, skep_or_new(arena, *readers), NULL);
        Split split = { .passed = skep_simplify_conjuncts(pushdown->optimizer, any) };
        tables.definitions.items[i] =
            push_into_child(pushdown, definition, split, (SkepExprList){ 0 });
    }
    return skep_common_tables_to_plan(pushdown->optimizer, tables);
}

const SkepPlan *skep_push_into(SkepPushdown *pushdown, const SkepPlan *plan,
                               SkepConditions conditions)
{
    SkepArena *arena = pushdown->arena;
    SkepExprList pending = conditions.pending;
    for (size_t i = 0; i < pending.n; i++) {
        if (skep_is_never_true(pending.items[i]))
            return skep_no_rows_new(arena, plan->output);
    }
    if (!skep_may_descend(pushdown->optimizer))
        return plan;
    switch (plan->kind) {
    case SKEP_PLAN_FILTER:
        return push_into_filter(pushdown, plan, conditions);
    case SKEP_PLAN_PROJECT:
        return push_into_project(pushdown, plan, conditions);
    case SKEP_PLAN_JOIN:
        return skep_push_into_join(pushdown, plan, conditions);
    case SKEP_PLAN_SORT:
    case SKEP_PLAN_REPARTITION:
        return push_into_child(pushdown, plan, (Split){ .passed = pending }, conditions.later);
    case SKEP_PLAN_GROUP:
        if (plan->n_keys == 0)
            break;
        return push_on_columns(pushdown, plan, pending, whole_keys(arena, skep_group_keys(plan)));
    case SKEP_PLAN_WINDOW:
        return push_on_columns(pushdown, plan, pending, partition_keys(arena, plan));
    case SKEP_PLAN_EXPAND:
        return push_on_columns(pushdown, plan, pending, skep_unexpanded_columns(arena, plan));
    case SKEP_PLAN_GENERATE:
        if (!skep_all_deterministic(plan->exprs))
            break;
        return push_on_columns(pushdown, plan, pending,
                               skep_id_map_of(arena, skep_plan_child(plan, 0)->output));
    case SKEP_PLAN_UNION:
        return push_into_union(pushdown, plan, pending);
    case SKEP_PLAN_SCAN:
        return skep_plan_with_exprs(
            arena, plan,
            skep_distinct_exprs(arena, skep_exprs_concat(arena, plan->exprs, pending)));
    case SKEP_PLAN_CTE_REFERENCE:
        note_reader(pushdown, plan, pending);
        break;
    default:
        break;
    }
    return skep_filter_new(arena, pending,
                           skep_map_children(pushdown->optimizer, plan, push_nothing, pushdown));
}

static const SkepPlan *push_filters(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) definitions = g_hash_table_new(NULL, NULL);
    SkepPushdown pushdown = { call->owner, call->arena, readers, definitions };
    return skep_rule_result(call->owner, push_into_common_tables(&pushdown, plan), error);
}

const SkepRule skep_push_filters = {
    .name = "PushFilters",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_FILTER) | SKEP_HAS_PLAN(SKEP_PLAN_JOIN),
    .whole_plan = true,
    .optional = true,
    .apply = push_filters,
};
