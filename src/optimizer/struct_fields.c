/* struct_fields.c - ScanStructFields: where a query reads s.a.b of a scanned struct, the scan gives
 * that field as a column of its own. If nothing else needs s, pruning then drops it. */
#include "optimizer/rules.h"
#include "storage/relation.h"

#define IS_SCAN SKEP_HAS_PLAN(SKEP_PLAN_SCAN)

/* The fields that are read of one scanned column. */
typedef struct {
    SkepExprList accesses;
    SkepExprList attributes; /* that stand for them, once the scan has been rewritten */
} Fields;

typedef struct {
    SkepContext *context;
    SkepArena *arena;
    GHashTable *fields; /* by the column's id */
    bool found;
    const SkepIdMap *input; /* of the node at hand */
} Rewriting;

static Fields *fields_of(const Rewriting *rewriting, const SkepExpr *expr)
{
    if (expr->kind != SKEP_EXPR_ATTRIBUTE)
        return NULL;
    return g_hash_table_lookup(rewriting->fields, GUINT_TO_POINTER(expr->id));
}

/* NULL unless `expr` is a chain of fields of a scanned column. */
static Fields *fields_accessed(const Rewriting *rewriting, const SkepExpr *expr)
{
    const SkepExpr *root = expr;
    while (skep_expr_is_call(root, "get_struct_field"))
        root = skep_expr_child(root, 0);
    return root == expr ? NULL : fields_of(rewriting, root);
}

static size_t count_stored(const SkepRelation *relation)
{
    return relation->schema->n_fields - relation->n_partition_columns;
}

static bool note_structs(const SkepPlan *plan, void *data)
{
    Rewriting *rewriting = data;
    if (plan->kind != SKEP_PLAN_SCAN || !plan->scan.relation->format->columnar)
        return true;
    for (size_t i = 0; i < count_stored(plan->scan.relation); i++) {
        const SkepExpr *column = plan->scan.attributes.items[i];
        if (column->type->id == SKEP_TYPE_STRUCT)
            g_hash_table_insert(rewriting->fields, GUINT_TO_POINTER(column->id),
                                skep_new(rewriting->arena, Fields));
    }
    return true;
}

static bool note_access(const SkepExpr *expr, void *data)
{
    Rewriting *rewriting = data;
    Fields *fields = fields_accessed(rewriting, expr);
    if (fields != NULL && skep_exprs_find(fields->accesses, expr) < 0)
        skep_exprs_add(rewriting->arena, &fields->accesses, expr);
    rewriting->found |= fields != NULL;
    return fields == NULL;
}

static bool note_accesses(const SkepPlan *plan, void *rewriting)
{
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_expr_visit(plan->exprs.items[i], SKEP_HAS(SKEP_EXPR_CALL), note_access, rewriting);
    return true;
}

static SkepFieldPath path_of(SkepArena *arena, size_t column, const SkepExpr *access)
{
    size_t *places = skep_new_array(arena, size_t, access->depth + 1);
    size_t first = access->depth + 1;
    for (const SkepExpr *step = access; step->kind == SKEP_EXPR_CALL;
         step = skep_expr_child(step, 0))
        places[--first] = (size_t) skep_vector_integer(skep_expr_child(step, 1)->value, 0);
    places[--first] = column;
    return (SkepFieldPath){ places + first, access->depth + 1 - first };
}

static const SkepPlan *add_to_scan(Rewriting *rewriting, const SkepPlan *scan)
{
    SkepArena *arena = rewriting->arena;
    SkepExprList old = scan->scan.attributes;
    size_t n_stored = count_stored(scan->scan.relation);
    SkepFieldPath *paths = NULL;
    size_t n_paths = 0;
    for (size_t column = 0; column < n_stored; column++) {
        const Fields *fields = fields_of(rewriting, old.items[column]);
        for (size_t i = 0; fields != NULL && i < fields->accesses.n; i++) {
            paths = skep_arena_grow_array(arena, paths, n_paths, sizeof *paths);
            paths[n_paths++] = path_of(arena, column, fields->accesses.items[i]);
        }
    }
    if (n_paths == 0)
        return scan;
    SkepPlan draft = *scan;
    draft.scan.relation = skep_relation_add_fields(arena, scan->scan.relation, paths, n_paths);
    draft.scan.attributes = skep_exprs_copy(arena, skep_exprs_slice(old, 0, n_stored));
    draft.columns = skep_exprs_copy(arena, scan->columns);
    for (size_t i = 0; i < n_paths; i++) {
        Fields *fields = fields_of(rewriting, old.items[paths[i].places[0]]);
        const SkepExpr *attribute = skep_attribute_new(
            rewriting->context, draft.scan.relation->schema->fields[n_stored + i].name,
            fields->accesses.items[fields->attributes.n % fields->accesses.n]->type, true);
        skep_exprs_add(arena, &fields->attributes, attribute);
        skep_exprs_add(arena, &draft.scan.attributes, attribute);
        skep_exprs_add(arena, &draft.columns, attribute);
    }
    skep_exprs_add_all(arena, &draft.scan.attributes,
                       skep_exprs_slice(old, n_stored, old.n - n_stored));
    return skep_plan_new(arena, &draft);
}

static const SkepExpr *available(const Rewriting *rewriting, const Fields *fields, size_t index)
{
    if (index >= fields->attributes.n)
        return NULL;
    return skep_id_map_get(rewriting->input, fields->attributes.items[index]->id);
}

static const SkepExpr *replace_access(const SkepExpr *expr, void *rewriting, GError **error)
{
    const Fields *fields = fields_accessed(rewriting, expr);
    const SkepExpr *attribute =
        fields == NULL
            ? NULL
            : available(rewriting, fields, (size_t) skep_exprs_find(fields->accesses, expr));
    return attribute != NULL ? attribute : expr;
}

/* A projection that passes a struct on passes its fields on too. */
static const SkepPlan *pass_fields_on(const Rewriting *rewriting, const SkepPlan *project)
{
    SkepExprList exprs = skep_exprs_copy(rewriting->arena, project->exprs);
    for (size_t i = 0; i < project->exprs.n; i++) {
        const Fields *fields = fields_of(rewriting, project->exprs.items[i]);
        for (size_t j = 0; fields != NULL && j < fields->attributes.n; j++) {
            const SkepExpr *attribute = available(rewriting, fields, j);
            if (attribute != NULL && skep_exprs_find_id(exprs, attribute->id) < 0)
                skep_exprs_add(rewriting->arena, &exprs, attribute);
        }
    }
    return skep_plan_with_exprs(rewriting->arena, project, exprs);
}

static const SkepPlan *rewrite(const SkepPlan *plan, void *data, GError **error);

/* For where columns count by position. */
static const SkepPlan *rewrite_keeping_columns(const SkepPlan *plan, void *data, GError **error)
{
    const SkepPlan *rewritten = rewrite(plan, data, error);
    if (rewritten == NULL || rewritten->output.n == plan->output.n)
        return rewritten;
    return skep_plan_over(((Rewriting *) data)->arena, SKEP_PLAN_PROJECT, plan->output, rewritten);
}

static const SkepPlan *rewrite(const SkepPlan *plan, void *data, GError **error)
{
    Rewriting *rewriting = data;
    SkepArena *arena = rewriting->arena;
    if (!skep_plan_has(plan, IS_SCAN))
        return plan;
    if (!skep_check_stack(error))
        return NULL;
    bool by_position = plan->kind == SKEP_PLAN_UNION || plan->kind == SKEP_PLAN_CTE ||
                       plan->kind == SKEP_PLAN_RECURSION;
    if (plan->kind == SKEP_PLAN_SCAN)
        plan = add_to_scan(rewriting, plan);
    plan = skep_plan_map_inputs(arena, plan, by_position ? rewrite_keeping_columns : rewrite, data,
                                error);
    if (plan == NULL || plan->exprs.n == 0)
        return plan;
    rewriting->input = skep_id_map_of(arena, skep_plan_input(arena, plan));
    plan = skep_plan_rewrite_exprs(arena, plan, SKEP_TOP_DOWN_UNTIL, SKEP_HAS(SKEP_EXPR_CALL),
                                   replace_access, data, error);
    return plan != NULL && plan->kind == SKEP_PLAN_PROJECT ? pass_fields_on(rewriting, plan) : plan;
}

static const SkepPlan *scan_struct_fields(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    g_autoptr(GHashTable) fields = g_hash_table_new(NULL, NULL);
    Rewriting rewriting = { call->context, call->arena, fields };
    skep_plan_visit(plan, IS_SCAN, note_structs, &rewriting);
    if (g_hash_table_size(fields) > 0)
        skep_plan_visit(plan, IS_SCAN, note_accesses, &rewriting);
    return rewriting.found ? rewrite_keeping_columns(plan, &rewriting, error) : plan;
}

const SkepRule skep_scan_struct_fields = {
    .name = "ScanStructFields",
    .whole_plan = true,
    .optional = true,
    .apply = scan_struct_fields,
};
