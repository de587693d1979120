/* common_tables.c - decides for each CTE whether to copy it into its readers or compute it once.
 *
 * A copy takes its reader's filters, both planned and sideways, and stores nothing; that wins for
 * scans and joins. A CTE that aggregates, sorts or is large is shared. So is one whose rows could
 * differ from run to run. One that depends on its surroundings cannot be, and is always copied. */
#include "optimizer/common_tables.h"

#include "optimizer/rules.h"

/* Bounds the growth of plans whose CTEs each read the one before twice. */
#define MAX_COPIED_NODES 200

SkepCommonTables skep_common_tables_of(SkepArena *arena, const SkepPlan *root)
{
    SkepCommonTables tables = { .body = root };
    if (root->kind != SKEP_PLAN_WITH)
        return tables;
    for (size_t i = 0; i + 1 < root->children.n; i++)
        skep_plans_add(arena, &tables.definitions, skep_plan_child(root, i));
    tables.body = skep_plan_child(root, root->children.n - 1);
    return tables;
}

typedef struct {
    SkepOptimizer *optimizer;
    GHashTable *unplaced; /* definitions by id */
    SkepPlanList placed;
} Ordering;

static bool place_definitions(const SkepPlan *plan, void *data)
{
    Ordering *ordering = data;
    if (plan->kind != SKEP_PLAN_CTE_REFERENCE)
        return skep_may_descend(ordering->optimizer);
    void *definition = NULL;
    if (g_hash_table_steal_extended(ordering->unplaced, GUINT_TO_POINTER(plan->cte.id), NULL,
                                    &definition)) {
        skep_plan_visit(definition, SKEP_HAS_PLAN(SKEP_PLAN_CTE_REFERENCE), place_definitions,
                        data);
        skep_plans_add(ordering->optimizer->arena, &ordering->placed, definition);
    }
    return false;
}

const SkepPlan *skep_common_tables_to_plan(SkepOptimizer *optimizer, SkepCommonTables tables)
{
    if (tables.definitions.n == 0)
        return tables.body;
    g_autoptr(GHashTable) unplaced = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < tables.definitions.n; i++) {
        const SkepPlan *definition = tables.definitions.items[i];
        g_hash_table_insert(unplaced, GUINT_TO_POINTER(definition->cte.id), (void *) definition);
    }
    Ordering ordering = { .optimizer = optimizer, .unplaced = unplaced };
    skep_plan_visit(tables.body, SKEP_HAS_PLAN(SKEP_PLAN_CTE_REFERENCE), place_definitions,
                    &ordering);
    if (ordering.placed.n == 0)
        return tables.body;
    skep_plans_add(optimizer->arena, &ordering.placed, tables.body);
    return skep_plan_new(optimizer->arena,
                         &(SkepPlan){ .kind = SKEP_PLAN_WITH, .children = ordering.placed });
}

const SkepPlan *skep_common_table_new(SkepOptimizer *optimizer, const SkepPlan *plan)
{
    return skep_plan_new(optimizer->arena,
                         &(SkepPlan){ .kind = SKEP_PLAN_CTE,
                                      .children = skep_plans_of(optimizer->arena, plan, NULL),
                                      .cte.id = skep_context_new_id(optimizer->context) });
}

const SkepPlan *skep_common_table_read(SkepArena *arena, const SkepPlan *definition,
                                       SkepExprList columns)
{
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_CTE_REFERENCE,
                                             .columns = columns,
                                             .path = definition->path,
                                             .cte.id = definition->cte.id });
}

typedef struct {
    size_t n_readers;
    const SkepPlan *to_copy; /* its plan, if readers get a copy */
    bool is_shared;
} Table;

typedef struct {
    SkepOptimizer *optimizer;
    GHashTable *tables; /* by id */
    SkepPlanList shared;
} Inlining;

static Table *find_table(Inlining *inlining, uint32_t id)
{
    Table *table = g_hash_table_lookup(inlining->tables, GUINT_TO_POINTER(id));
    if (table == NULL) {
        table = skep_new(inlining->optimizer->arena, Table);
        g_hash_table_insert(inlining->tables, GUINT_TO_POINTER(id), table);
    }
    return table;
}

static bool count_readers(const SkepPlan *plan, void *inlining)
{
    if (plan->kind == SKEP_PLAN_CTE_REFERENCE)
        find_table(inlining, plan->cte.id)->n_readers++;
    return true;
}

typedef struct {
    Inlining *inlining;
    size_t n_nodes;
    SkepIdMap *defined; /* attributes, and the ids of RECURSIONs */
    SkepIdMap *outer;
    bool reads_round; /* of a RECURSION around it */
} Survey;

static bool note_outer(const SkepExpr *expr, void *outer)
{
    if (expr->kind == SKEP_EXPR_OUTER)
        skep_id_map_put(outer, expr->id, expr);
    return true;
}

static bool survey_node(const SkepPlan *plan, void *data)
{
    Survey *survey = data;
    survey->n_nodes++;
    for (size_t i = 0; i < plan->output.n; i++)
        skep_id_map_put(survey->defined, plan->output.items[i]->id, plan->output.items[i]);
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_expr_visit(plan->exprs.items[i], SKEP_HAS(SKEP_EXPR_OUTER), note_outer, survey->outer);
    if (plan->kind == SKEP_PLAN_RECURSION)
        skep_id_map_put(survey->defined, plan->cte.id, skep_last_column(plan));
    if (plan->kind == SKEP_PLAN_CTE_REFERENCE)
        survey->reads_round |= !find_table(survey->inlining, plan->cte.id)->is_shared &&
                               skep_id_map_get(survey->defined, plan->cte.id) == NULL;
    return true;
}

static bool should_copy(Inlining *inlining, const SkepPlan *plan, size_t n_readers)
{
    SkepArena *arena = inlining->optimizer->arena;
    Survey survey = { inlining, 0, skep_id_map_new(arena), skep_id_map_new(arena), false };
    skep_plan_visit(plan, 0, survey_node, &survey);
    SkepExprList outer = skep_id_map_values(survey.outer);
    for (size_t i = 0; i < outer.n; i++) {
        if (skep_id_map_get(survey.defined, outer.items[i]->id) == NULL)
            return true;
    }
    if (survey.reads_round)
        return true;
    const SkepFacts varying = SKEP_HAS_NONDETERMINISTIC | SKEP_HAS_PLAN(SKEP_PLAN_LIMIT) |
                              SKEP_HAS_PLAN(SKEP_PLAN_SAMPLE);
    if (skep_plan_has(plan, varying) || survey.n_nodes * n_readers > MAX_COPIED_NODES)
        return false;
    /* A recursion may end only because its reader has a LIMIT. */
    if (skep_plan_has(plan, SKEP_HAS_PLAN(SKEP_PLAN_RECURSION)))
        return true;
    return inlining->optimizer->enabled &&
           !skep_plan_has(plan, SKEP_HAS_PLAN(SKEP_PLAN_GROUP) | SKEP_HAS_PLAN(SKEP_PLAN_WINDOW));
}

static const SkepPlan *read_copy(Inlining *inlining, const SkepPlan *reference)
{
    SkepArena *arena = inlining->optimizer->arena;
    const Table *table = find_table(inlining, reference->cte.id);
    if (table->to_copy == NULL)
        return reference;
    const SkepPlan *plan = table->to_copy;
    if (table->n_readers > 1)
        plan = skep_copy_plan(inlining->optimizer, plan);
    const SkepIdMap *sources = skep_map_by_position(arena, reference->columns, plan->output);
    return skep_project_new(arena, skep_substitute_named(arena, reference->columns, sources), plan);
}

static const SkepPlan *inline_tables(const SkepPlan *plan, void *data, GError **error);

static bool define(Inlining *inlining, const SkepPlan *definition, GError **error)
{
    SkepArena *arena = inlining->optimizer->arena;
    Table *table = find_table(inlining, definition->cte.id);
    if (table->n_readers == 0)
        return true;
    const SkepPlan *plan = inline_tables(skep_plan_child(definition, 0), inlining, error);
    if (plan == NULL)
        return false;
    table->is_shared = table->n_readers > 1 && !should_copy(inlining, plan, table->n_readers);
    if (table->is_shared)
        skep_plans_add(arena, &inlining->shared, skep_plan_with_child(arena, definition, 0, plan));
    else
        table->to_copy = plan;
    return true;
}

static const SkepPlan *inline_tables(const SkepPlan *plan, void *data, GError **error)
{
    Inlining *inlining = data;
    if (!skep_plan_has(plan,
                       SKEP_HAS_PLAN(SKEP_PLAN_WITH) | SKEP_HAS_PLAN(SKEP_PLAN_CTE_REFERENCE)))
        return plan;
    if (plan->kind == SKEP_PLAN_CTE_REFERENCE)
        return read_copy(inlining, plan);
    if (plan->kind != SKEP_PLAN_WITH)
        return skep_plan_map_inputs(inlining->optimizer->arena, plan, inline_tables, data, error);
    if (!skep_check_stack(error))
        return NULL;
    for (size_t i = 0; i + 1 < plan->children.n; i++) {
        if (!define(inlining, skep_plan_child(plan, i), error))
            return NULL;
    }
    return inline_tables(skep_plan_child(plan, plan->children.n - 1), data, error);
}

static const SkepPlan *inline_common_tables(SkepRuleCall *call, const SkepPlan *plan,
                                            GError **error)
{
    SkepOptimizer *optimizer = call->owner;
    g_autoptr(GHashTable) tables = g_hash_table_new(NULL, NULL);
    Inlining inlining = { .optimizer = optimizer, .tables = tables };
    skep_plan_visit(plan, SKEP_HAS_PLAN(SKEP_PLAN_CTE_REFERENCE), count_readers, &inlining);
    const SkepPlan *body = inline_tables(plan, &inlining, error);
    if (body == NULL)
        return NULL;
    plan = skep_common_tables_to_plan(optimizer, (SkepCommonTables){ inlining.shared, body });
    return skep_rule_result(optimizer, plan, error);
}

const SkepRule skep_inline_common_tables = {
    .name = "InlineCommonTables",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_WITH),
    .whole_plan = true,
    .apply = inline_common_tables,
};
