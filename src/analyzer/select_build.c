/* select_build.c - the nodes that compute a select's items.
 *
 * From the bottom up: AGGREGATE, HAVING, the generators, and then a layer of windows and a PROJECT
 * for each step of lateral column aliases. Most selects need just one of these. */
#include "analyzer/callee.h"
#include "analyzer/rewrite.h"
#include "analyzer/select.h"
#include "analyzer/steps.h"

const SkepPlan *skep_group_by_new(SkepArena *arena, SkepExprList keys, SkepExprList results,
                                  const SkepPlan *child)
{
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_AGGREGATE,
                                             .children = skep_plans_of(arena, child, NULL),
                                             .exprs = skep_exprs_concat(arena, keys, results),
                                             .n_keys = keys.n });
}

typedef struct {
    SkepSelect *select;
    SkepExprList results; /* of the AGGREGATE */
    SkepExprIndex index;
} Split;

/* A column that is no key goes below too, where CheckAnalysis reports it. */
static const SkepExpr *move_below(const SkepExpr *part, void *data)
{
    Split *split = data;
    SkepSelect *select = split->select;
    bool is_input = part->kind == SKEP_EXPR_ATTRIBUTE && !skep_reads_any(part, select->defined);
    if (is_input || part->kind == SKEP_EXPR_AGGREGATE || skep_select_is_key(select, part))
        return skep_item_for(select->context, &split->results, &split->index, part);
    return NULL;
}

static bool fits_in_aggregate(const SkepSelect *select, const SkepExpr *item)
{
    const SkepFacts comes_later =
        SKEP_HAS(SKEP_EXPR_WINDOW) | SKEP_HAS(SKEP_EXPR_SUBQUERY) | SKEP_HAS_SQL_FUNCTION;
    return !skep_expr_has(item, comes_later) && !skep_reads_any(item, select->defined);
}

typedef struct {
    SkepExprList keys;
    SkepExprList columns; /* that compute them */
} EarlyKeys;

static const SkepExpr *read_early_key(const SkepExpr *part, void *data)
{
    const EarlyKeys *early = data;
    ptrdiff_t index = skep_exprs_find(early->keys, part);
    return index >= 0 ? early->columns.items[index] : NULL;
}

static void read_early_keys(SkepArena *arena, EarlyKeys *early, SkepExprList exprs)
{
    for (size_t i = 0; i < exprs.n; i++)
        exprs.items[i] = skep_replace_parts(arena, exprs.items[i], read_early_key, early);
}

/* A subquery, which a SQL function may hold too, must stand in the plan only once, and maps compare
 * only when sorted. So such keys become columns of the input. */
static bool compute_keys_early(SkepSelect *select, SkepExprList results, GError **error)
{
    SkepArena *arena = select->arena;
    EarlyKeys early = { 0 };
    SkepExprList aliases = { 0 };
    for (size_t i = 0; i < select->keys.n; i++) {
        const SkepExpr *key = select->keys.items[i];
        const SkepExpr *value = key;
        if (skep_type_contains(key->type, SKEP_TYPE_MAP))
            value = skep_call_new(select->context, error, "sort_maps", key, NULL);
        else if (!skep_expr_has(key, SKEP_HAS(SKEP_EXPR_SUBQUERY) | SKEP_HAS_SQL_FUNCTION))
            continue;
        if (value == NULL)
            return false;
        skep_exprs_add(arena, &early.keys, key);
        skep_exprs_add(arena, &early.columns,
                       skep_item_for(select->context, &aliases, NULL, value));
    }
    if (aliases.n == 0)
        return true;
    select->input = skep_project_items(
        arena, skep_exprs_concat(arena, select->input->output, aliases), select->input);
    read_early_keys(arena, &early, select->keys);
    read_early_keys(arena, &early, select->grouping_sets);
    read_early_keys(arena, &early, results);
    return true;
}

/* Leaves the items and the generators to read the result. */
static const SkepPlan *build_aggregate(SkepSelect *select, GError **error)
{
    SkepArena *arena = select->arena;
    SkepRuleRun run = skep_step_begin(select->context);
    Split split = { .select = select };
    SkepExprList items = select->items;
    bool *fits = skep_new_array(arena, bool, items.n);
    for (size_t i = 0; i < items.n; i++) {
        fits[i] = fits_in_aggregate(select, items.items[i]);
        if (fits[i])
            skep_exprs_add(arena, &split.results, items.items[i]);
    }
    for (size_t i = 0; i < items.n; i++) {
        const SkepExpr *item = items.items[i];
        if (!fits[i] && item->kind == SKEP_EXPR_ALIAS)
            items.items[i] = skep_alias_as(
                arena, skep_replace_parts(arena, skep_expr_child(item, 0), move_below, &split),
                item);
    }
    for (size_t i = 0; i < select->generators.n; i++) {
        const SkepPlan **generate = &select->generators.items[i];
        const SkepExpr *call =
            skep_replace_parts(arena, (*generate)->exprs.items[0], move_below, &split);
        *generate = skep_plan_with_exprs(arena, *generate, skep_exprs_of(arena, call, NULL));
    }

    if (!compute_keys_early(select, split.results, error))
        return NULL;
    const SkepPlan *plan =
        select->grouping_sets.n > 0
            ? skep_aggregate_grouping_sets(select, split.results, error)
            : skep_group_by_new(arena, select->keys, split.results, select->input);
    for (size_t i = 0, next = 0; plan != NULL && i < items.n; i++) {
        if (fits[i])
            items.items[i] = plan->output.items[next++];
    }
    return skep_step_end_at_plan(select->context, &skep_step_resolve_aggregates, run, NULL, plan);
}

static const SkepPlan *add_generators(SkepSelect *select, const SkepPlan *plan)
{
    for (size_t i = 0; i < select->generators.n; i++) {
        SkepRuleRun run = skep_step_begin(select->context);
        SkepPlan draft = *select->generators.items[i];
        draft.exprs = skep_exprs_copy(select->arena, draft.exprs);
        plan = skep_extract_windows(select->context, draft.exprs, plan);
        draft.children = skep_plans_of(select->arena, plan, NULL);
        plan = skep_step_end_at_plan(select->context, &skep_step_resolve_generate, run, NULL,
                                     skep_plan_new(select->arena, &draft));
    }
    return plan;
}

/* Computes the aliases that need no other, if any others are left; NULL if none are. */
static const SkepPlan *add_layer(SkepSelect *select, const SkepPlan *plan)
{
    SkepArena *arena = select->arena;
    SkepIdMap *available = skep_id_map_of(arena, plan->output);
    SkepExprList ready = { 0 };
    bool any_waiting = false;
    for (size_t i = 0; i < select->items.n; i++) {
        const SkepExpr *item = select->items.items[i];
        if (item->kind != SKEP_EXPR_ALIAS)
            continue;
        if (skep_expr_reads_only(item, available))
            skep_exprs_add(arena, &ready, item);
        else
            any_waiting = true;
    }
    if (!any_waiting || ready.n == 0)
        return NULL;

    for (size_t i = 0, next = 0; next < ready.n; i++) {
        if (select->items.items[i] == ready.items[next])
            select->items.items[i] = skep_expr_to_attribute(arena, ready.items[next++]);
    }
    const SkepPlan *windows = skep_extract_windows(select->context, ready, plan);
    return skep_plan_over(arena, SKEP_PLAN_PROJECT, skep_exprs_concat(arena, plan->output, ready),
                          windows);
}

static const SkepPlan *add_items(SkepSelect *select, const SkepPlan *plan, GError **error)
{
    const SkepPlan *layer;
    while (select->reads_aliases && (layer = add_layer(select, plan)) != NULL) {
        plan = layer;
        if (!skep_context_check(select->context, error))
            return NULL;
        if (plan->depth > SKEP_MAX_DEPTH) {
            skep_fail(error, SKEP_ERROR_NESTING_TOO_DEEP,
                      "Lateral column aliases build on each other more than %d levels deep.",
                      SKEP_MAX_DEPTH);
            return NULL;
        }
    }
    plan = skep_extract_windows(select->context, select->items, plan);
    return skep_project_items(select->arena, select->items, plan);
}

static const SkepPlan *add_having(const SkepSelect *select, const SkepPlan *plan)
{
    return skep_filter_new(select->arena, skep_exprs_of(select->arena, select->having, NULL), plan);
}

/* Grouping sets make keys nullable after the expressions over them were resolved. */
static const SkepPlan *update_nullability_down_to(SkepArena *arena, const SkepPlan *plan,
                                                  const SkepPlan *bottom)
{
    if (plan == bottom)
        return plan;
    const SkepPlan *child = update_nullability_down_to(arena, skep_plan_child(plan, 0), bottom);
    return skep_update_nullability(arena, skep_plan_with_child(arena, plan, 0, child));
}

const SkepPlan *skep_select_build(SkepSelect *select, GError **error)
{
    SkepArena *arena = select->arena;
    const SkepPlan *grouped = select->aggregates ? build_aggregate(select, error) : select->input;
    if (grouped == NULL)
        return NULL;

    const SkepPlan *plan = grouped;
    bool having_waits =
        select->having != NULL &&
        !skep_expr_reads_only(select->having, skep_id_map_of(arena, grouped->output));
    if (select->having != NULL && !having_waits)
        plan = add_having(select, plan);
    if (having_waits && (skep_exprs_facts(select->items) & SKEP_HAS(SKEP_EXPR_WINDOW))) {
        skep_fail_at(
            error,
            SKEP_ERROR_UNSUPPORTED_FEATURE__LATERAL_COLUMN_ALIAS_IN_AGGREGATE_WITH_WINDOW_AND_HAVING,
            select->having->span,
            "HAVING comes before windows, so it cannot read an item that is computed with or after "
            "them. Use QUALIFY or a subquery.");
        return NULL;
    }
    plan = add_items(select, add_generators(select, plan), error);
    if (plan != NULL && having_waits)
        plan = add_having(select, plan);
    if (plan == NULL || select->grouping_sets.n == 0 || plan->depth > SKEP_MAX_DEPTH)
        return plan;
    return update_nullability_down_to(arena, plan, grouped);
}
