/* pruning.c - carries an analyzed plan's filters down to its scans, as far as that is plainly
 * right. What it misses only costs time: the scan prunes again after optimization. */
#include "catalog/pruning.h"

#include "catalog/partitions.h"

typedef struct {
    SkepContext *context;
    SkepScanVisitor visit;
    void *data;
    GError **error;
    bool failed;
} Descent;

static void descend(Descent *descent, const SkepPlan *plan, SkepExprList conjuncts);

static SkepExprList partition_attributes(const SkepPlan *scan)
{
    const SkepRelation *relation = scan->scan.relation;
    size_t first = relation->schema->n_fields - relation->n_partition_columns;
    return skep_exprs_slice(scan->scan.attributes, first, relation->n_partition_columns);
}

static SkepExprList keep_reading_only(SkepArena *arena, SkepExprList conjuncts,
                                      SkepExprList attributes)
{
    SkepExprList kept = { 0 };
    const SkepIdMap *readable = conjuncts.n > 0 ? skep_id_map_of(arena, attributes) : NULL;
    for (size_t i = 0; i < conjuncts.n; i++) {
        if (skep_expr_reads_only(conjuncts.items[i], readable))
            skep_exprs_add(arena, &kept, conjuncts.items[i]);
    }
    return kept;
}

static SkepExprList with_conditions(SkepArena *arena, SkepExprList conjuncts, SkepExprList more)
{
    const SkepFacts unusable = SKEP_HAS_NONDETERMINISTIC | SKEP_HAS(SKEP_EXPR_SUBQUERY) |
                               SKEP_HAS(SKEP_EXPR_OUTER) | SKEP_HAS(SKEP_EXPR_AGGREGATE);
    conjuncts = skep_exprs_copy(arena, conjuncts);
    for (size_t i = 0; i < more.n; i++) {
        SkepExprList parts = skep_conjuncts(arena, more.items[i]);
        for (size_t j = 0; j < parts.n; j++) {
            if (!skep_expr_has(parts.items[j], unusable))
                skep_exprs_add(arena, &conjuncts, parts.items[j]);
        }
    }
    return conjuncts;
}

/* Follows columns that a projection only renames. */
static SkepExprList through_projection(SkepArena *arena, SkepExprList conjuncts,
                                       const SkepPlan *project)
{
    if (conjuncts.n == 0)
        return conjuncts;
    SkepIdMap *renamed = skep_id_map_new(arena);
    for (size_t i = 0; i < project->exprs.n; i++) {
        const SkepExpr *source = skep_expr_without_alias(project->exprs.items[i]);
        if (source->kind == SKEP_EXPR_ATTRIBUTE)
            skep_id_map_put(renamed, project->exprs.items[i]->id, source);
    }
    SkepExprList below = { 0 };
    for (size_t i = 0; i < conjuncts.n; i++) {
        if (skep_expr_reads_only(conjuncts.items[i], renamed))
            skep_exprs_add(arena, &below, skep_expr_substitute(arena, conjuncts.items[i], renamed));
    }
    return below;
}

static SkepExprList conjuncts_for_child(SkepArena *arena, const SkepPlan *plan, size_t child,
                                        SkepExprList conjuncts)
{
    const SkepExprList none = { 0 };
    switch (plan->kind) {
    case SKEP_PLAN_FILTER:
        return with_conditions(arena, conjuncts, plan->exprs);
    case SKEP_PLAN_PROJECT:
        return through_projection(arena, conjuncts, plan);
    case SKEP_PLAN_ALIAS:
    case SKEP_PLAN_SORT:
    case SKEP_PLAN_REPARTITION:
        return conjuncts;
    case SKEP_PLAN_JOIN:
        if (plan->join.type == SKEP_JOIN_INNER)
            conjuncts = with_conditions(arena, conjuncts, plan->exprs);
        else if (child != (plan->join.type == SKEP_JOIN_RIGHT) || plan->join.type == SKEP_JOIN_FULL)
            return none;
        return keep_reading_only(arena, conjuncts, skep_plan_child(plan, child)->output);
    default:
        return none;
    }
}

static bool enter_subquery(const SkepExpr *expr, void *descent)
{
    if (expr->kind == SKEP_EXPR_SUBQUERY)
        descend(descent, expr->subquery.plan, (SkepExprList){ 0 });
    return true;
}

static bool find_partitioned_scan(const SkepPlan *plan, void *found)
{
    if (plan->kind == SKEP_PLAN_SCAN && plan->scan.relation->n_partition_columns > 0)
        *(bool *) found = true;
    return true;
}

static void descend(Descent *descent, const SkepPlan *plan, SkepExprList conjuncts)
{
    SkepArena *arena = descent->context->arena;
    descent->failed = descent->failed || !skep_check_stack(descent->error);
    if (descent->failed || !skep_plan_has(plan, SKEP_HAS_PLAN(SKEP_PLAN_SCAN)))
        return;
    if (plan->kind == SKEP_PLAN_SCAN)
        descent->visit(plan, keep_reading_only(arena, conjuncts, partition_attributes(plan)),
                       descent->data);
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_expr_visit(plan->exprs.items[i], SKEP_HAS(SKEP_EXPR_SUBQUERY), enter_subquery,
                        descent);
    for (size_t i = 0; i < plan->children.n; i++)
        descend(descent, skep_plan_child(plan, i), conjuncts_for_child(arena, plan, i, conjuncts));
}

static bool visit_unfiltered(const SkepPlan *plan, void *data)
{
    const Descent *descent = data;
    if (plan->kind == SKEP_PLAN_SCAN)
        descent->visit(plan, (SkepExprList){ 0 }, descent->data);
    return true;
}

bool skep_visit_scans(SkepContext *context, const SkepPlan *analyzed, SkepScanVisitor visit,
                      void *data, GError **error)
{
    Descent descent = { .context = context, .visit = visit, .data = data, .error = error };
    bool partitioned = false;
    skep_plan_visit(analyzed, SKEP_HAS_PLAN(SKEP_PLAN_SCAN), find_partitioned_scan, &partitioned);
    if (partitioned)
        descend(&descent, analyzed, (SkepExprList){ 0 });
    else
        skep_plan_visit(analyzed, SKEP_HAS_PLAN(SKEP_PLAN_SCAN), visit_unfiltered, &descent);
    return !descent.failed;
}

/* NULL if the conjuncts cannot be compiled; that keeps all. */
static SkepEvaluator *filter_new(SkepContext *context, const SkepPlan *scan, SkepExprList conjuncts)
{
    SkepExprList expanded = { 0 };
    g_autoptr(GError) ignored = NULL;
    for (size_t i = 0; i < conjuncts.n; i++) {
        const SkepExpr *conjunct = skep_expand_calls(context, conjuncts.items[i], &ignored);
        if (conjunct == NULL)
            return NULL;
        skep_exprs_add(context->arena, &expanded, conjunct);
    }
    const SkepProgram *program =
        skep_program_new(context, expanded, partition_attributes(scan), &ignored);
    return program == NULL ? NULL : skep_evaluator_new(program, context->arena);
}

static void filter_apply(SkepEvaluator *filter, SkepArena *arena, const SkepBatch *values,
                         bool *needed)
{
    const uint32_t *rows = NULL;
    size_t n_passed = 0;
    g_autoptr(GError) ignored = NULL;
    if (filter == NULL ||
        !skep_evaluate_filter(filter, arena, values, &rows, &n_passed, &ignored)) {
        rows = NULL;
        n_passed = values->n_rows;
    }
    for (size_t i = 0; i < n_passed; i++)
        needed[rows == NULL ? i : rows[i]] = true;
}

const bool *skep_find_needed_partitions(SkepContext *context, SkepScanUses uses,
                                        const SkepBatch *values)
{
    bool *needed = skep_new_array(context->arena, bool, values->n_rows);
    for (const SkepScanUse *use = uses.items; use < uses.items + uses.n; use++)
        filter_apply(filter_new(context, use->scan, use->conjuncts), context->arena, values,
                     needed);
    return needed;
}

bool skep_keep_needed_partitions(SkepContext *context, const SkepTable *table, SkepScanUses uses,
                                 SkepPartitionList *partitions, GError **error)
{
    size_t n_kept = 0;
    for (size_t first = 0; first < partitions->n; first += SKEP_VECTOR_SIZE) {
        SkepPartitionList some = { partitions->items + first,
                                   MIN(partitions->n - first, SKEP_VECTOR_SIZE) };
        SkepBatch values;
        if (!skep_partition_values(context, table, some, &values, error))
            return false;
        const bool *needed = skep_find_needed_partitions(context, uses, &values);
        for (size_t i = 0; i < some.n; i++) {
            if (needed[i])
                partitions->items[n_kept++] = some.items[i];
        }
    }
    partitions->n = n_kept;
    return true;
}
