/* prune_columns.c - drops the columns that nothing reads, and the work that only makes them.
 *
 * Ids are unique, so one set of needed ids serves the whole plan. It grows on the way down: a node
 * decides what it gives before it adds what it reads. */
#include "optimizer/common_tables.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"

typedef struct {
    SkepOptimizer *optimizer;
    SkepArena *arena;
    SkepIdMap *needed;
    GHashTable
        *positions; /* from a CTE's id to a bool for each column: whether a reader needs it */
} Pruning;

static const SkepPlan *prune(void *state, const SkepPlan *plan);

static bool is_needed(const Pruning *pruning, const SkepExpr *named)
{
    return skep_id_map_get(pruning->needed, named->id) != NULL;
}

static void need(Pruning *pruning, SkepExprList exprs)
{
    for (size_t i = 0; i < exprs.n; i++)
        skep_expr_collect_attributes(exprs.items[i], pruning->needed);
}

static bool *needed_positions(const Pruning *pruning, SkepExprList named)
{
    bool *needed = skep_new_array(pruning->arena, bool, named.n);
    for (size_t i = 0; i < named.n; i++)
        needed[i] = is_needed(pruning, named.items[i]);
    return needed;
}

/* `exprs` may be several rows of `width`. */
static SkepExprList pick(SkepArena *arena, SkepExprList exprs, const bool *positions, size_t width)
{
    SkepExprList picked = { 0 };
    for (size_t i = 0; i < exprs.n; i++) {
        if (positions[i % width])
            skep_exprs_add(arena, &picked, exprs.items[i]);
    }
    return picked;
}

static SkepExprList needed_of(const Pruning *pruning, SkepExprList named)
{
    return pick(pruning->arena, named, needed_positions(pruning, named), named.n);
}

static const SkepPlan *prune_to(Pruning *pruning, const SkepPlan *plan, SkepExprList columns)
{
    need(pruning, columns);
    plan = prune(pruning, plan);
    if (plan->kind != SKEP_PLAN_PROJECT)
        return skep_project_new(pruning->arena, columns, plan);
    const SkepIdMap *named = skep_id_map_of(pruning->arena, plan->exprs);
    return skep_plan_with_exprs(pruning->arena, plan,
                                skep_substitute_all(pruning->arena, columns, named));
}

/* For the child of a node that stores its input. */
static const SkepPlan *prune_exactly(void *state, const SkepPlan *plan)
{
    return prune_to(state, plan, needed_of(state, plan->output));
}

static const SkepPlan *prune_nothing(void *state, const SkepPlan *plan)
{
    return prune_to(state, plan, plan->output);
}

static const SkepPlan *with_exprs_over_child(Pruning *pruning, const SkepPlan *plan,
                                             SkepExprList exprs, SkepPlanMapper prune_child)
{
    need(pruning, exprs);
    return skep_plan_with_inputs(pruning->arena, plan, exprs,
                                 prune_child(pruning, skep_plan_child(plan, 0)), NULL);
}

static const SkepPlan *prune_project(Pruning *pruning, const SkepPlan *plan)
{
    SkepExprList exprs = needed_of(pruning, plan->exprs);
    if (skep_exprs_facts(exprs) & SKEP_HAS(SKEP_EXPR_ALIAS))
        return with_exprs_over_child(pruning, plan, exprs, prune);
    return prune(pruning, skep_plan_child(plan, 0));
}

static const SkepPlan *prune_group(Pruning *pruning, const SkepPlan *plan)
{
    SkepExprList exprs = skep_exprs_concat(pruning->arena, skep_group_keys(plan),
                                           needed_of(pruning, skep_group_aggregates(plan)));
    if (exprs.n == 0)
        return skep_one_row_new(pruning->arena);
    return with_exprs_over_child(pruning, plan, exprs, prune);
}

static const SkepPlan *prune_window(Pruning *pruning, const SkepPlan *plan)
{
    SkepExprList exprs = needed_of(pruning, plan->exprs);
    if (exprs.n == 0)
        return prune(pruning, skep_plan_child(plan, 0));
    return with_exprs_over_child(pruning, plan, exprs, prune_exactly);
}

static const SkepPlan *with_columns(SkepArena *arena, const SkepPlan *plan, const bool *positions)
{
    SkepPlan draft = *plan;
    draft.columns = pick(arena, plan->columns, positions, plan->columns.n);
    if (draft.columns.n == plan->columns.n)
        return plan;
    if (plan->kind == SKEP_PLAN_VALUES) {
        SkepVector *vectors = skep_new_array(arena, SkepVector, draft.columns.n);
        draft.values.columns = vectors;
        for (size_t i = 0; i < plan->columns.n; i++) {
            if (positions[i])
                *vectors++ = plan->values.columns[i];
        }
    }
    return skep_plan_new(arena, &draft);
}

static const SkepPlan *prune_expand(Pruning *pruning, const SkepPlan *plan)
{
    bool *positions = needed_positions(pruning, plan->columns);
    if (needed_of(pruning, plan->columns).n == 0) /* one must stay, to count the copies by */
        positions[plan->columns.n - 1] = true;
    SkepExprList exprs = pick(pruning->arena, plan->exprs, positions, plan->columns.n);
    return with_exprs_over_child(pruning, with_columns(pruning->arena, plan, positions), exprs,
                                 prune);
}

static const SkepPlan *prune_by_position(Pruning *pruning, const SkepPlan *plan,
                                         const bool *positions)
{
    SkepPlanList children = { 0 };
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = skep_plan_child(plan, i);
        SkepExprList columns = pick(pruning->arena, child->output, positions, child->output.n);
        skep_plans_add(pruning->arena, &children, prune_to(pruning, child, columns));
    }
    return skep_plan_with_children(pruning->arena, with_columns(pruning->arena, plan, positions),
                                   children);
}

/* Whether the join gives each left row once, and nothing else that is needed. */
static bool is_idle(const Pruning *pruning, const SkepPlan *join)
{
    if (join->join.type == SKEP_JOIN_MARK)
        return !is_needed(pruning, join->columns.items[0]);
    const SkepPlan *right = skep_plan_child(join, 1);
    if (needed_of(pruning, right->output).n > 0)
        return false;
    if (join->join.type == SKEP_JOIN_INNER)
        return join->exprs.n == 0 && skep_has_one_row(right);
    return (join->join.type == SKEP_JOIN_LEFT || join->join.type == SKEP_JOIN_SINGLE) &&
           skep_is_unique_on(pruning->arena, right,
                             skep_equated_columns(pruning->arena, join->exprs, right));
}

static void note_reader(Pruning *pruning, const SkepPlan *reference)
{
    bool *positions = g_hash_table_lookup(pruning->positions, GUINT_TO_POINTER(reference->cte.id));
    for (size_t i = 0; positions != NULL && i < reference->columns.n; i++)
        positions[i] |= is_needed(pruning, reference->columns.items[i]);
}

static const SkepPlan *prune(void *state, const SkepPlan *plan)
{
    Pruning *pruning = state;
    if (!skep_may_descend(pruning->optimizer))
        return plan;
    switch (plan->kind) {
    case SKEP_PLAN_SCAN:
    case SKEP_PLAN_VALUES:
        return with_columns(pruning->arena, plan, needed_positions(pruning, plan->columns));
    case SKEP_PLAN_CTE_REFERENCE:
        note_reader(pruning, plan);
        return plan;
    case SKEP_PLAN_PROJECT:
        return prune_project(pruning, plan);
    case SKEP_PLAN_GROUP:
        return prune_group(pruning, plan);
    case SKEP_PLAN_WINDOW:
        return prune_window(pruning, plan);
    case SKEP_PLAN_EXPAND:
        return prune_expand(pruning, plan);
    case SKEP_PLAN_UNION:
        return prune_by_position(pruning, plan, needed_positions(pruning, plan->columns));
    case SKEP_PLAN_RECURSION:
        return skep_map_children(pruning->optimizer, plan, prune_nothing, pruning);
    case SKEP_PLAN_SORT:
    case SKEP_PLAN_GENERATE:
        return with_exprs_over_child(pruning, plan, plan->exprs, prune_exactly);
    case SKEP_PLAN_JOIN:
        if (is_idle(pruning, plan))
            return prune(pruning, skep_plan_child(plan, 0));
        break;
    default:
        break;
    }
    need(pruning, plan->exprs);
    return skep_map_children(pruning->optimizer, plan, prune, pruning);
}

/* A reader gives the columns that any reader needs, which is known only at the end. */
static const SkepPlan *prune_readers(void *state, const SkepPlan *plan)
{
    Pruning *pruning = state;
    if (!skep_plan_has(plan, SKEP_HAS_PLAN(SKEP_PLAN_CTE_REFERENCE)))
        return plan;
    if (plan->kind != SKEP_PLAN_CTE_REFERENCE)
        return skep_map_children(pruning->optimizer, plan, prune_readers, pruning);
    const bool *positions = g_hash_table_lookup(pruning->positions, GUINT_TO_POINTER(plan->cte.id));
    return positions == NULL ? plan : with_columns(pruning->arena, plan, positions);
}

static const SkepPlan *prune_columns(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    Pruning pruning = { call->owner, call->arena, skep_id_map_new(call->arena), positions };
    SkepCommonTables tables = skep_common_tables_of(call->arena, plan);
    for (size_t i = 0; i < tables.definitions.n; i++) {
        const SkepPlan *definition = tables.definitions.items[i];
        g_hash_table_insert(positions, GUINT_TO_POINTER(definition->cte.id),
                            skep_new_array(call->arena, bool, definition->output.n));
    }
    tables.body = prune_nothing(&pruning, tables.body);
    for (size_t i = tables.definitions.n; i-- > 0;) {
        const SkepPlan *definition = tables.definitions.items[i];
        tables.definitions.items[i] =
            prune_by_position(&pruning, definition,
                              g_hash_table_lookup(positions, GUINT_TO_POINTER(definition->cte.id)));
    }
    plan = prune_readers(&pruning, skep_common_tables_to_plan(call->owner, tables));
    return skep_rule_result(call->owner, plan, error);
}

const SkepRule skep_prune_columns = {
    .name = "PruneColumns",
    .whole_plan = true,
    .optional = true,
    .apply = prune_columns,
};
