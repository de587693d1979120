/* lineage.c - follows a query's columns back to the scans that they come from. */
#include "commands/lineage.h"

#include "storage/relation.h"

typedef struct {
    SkepIdMap *sources;    /* the attribute that a renamed one stands for */
    GHashTable *fields;    /* of scans' attributes, by id */
    GHashTable *ctes;      /* by id */
    GPtrArray *references; /* to them */
} Lineage;

static const SkepExpr *passed_on(const SkepExpr *alias)
{
    const SkepExpr *child = skep_expr_without_alias(alias);
    if (alias->padded_length > 0 && child->kind == SKEP_EXPR_CASE)
        child = skep_expr_child(child, 1); /* the column, when it needs no padding */
    return child->kind == SKEP_EXPR_ATTRIBUTE && child->id != alias->id ? child : NULL;
}

static bool note_node(const SkepPlan *plan, void *data)
{
    Lineage *lineage = data;
    if (plan->kind == SKEP_PLAN_CTE)
        g_hash_table_insert(lineage->ctes, GUINT_TO_POINTER(plan->cte.id), (SkepPlan *) plan);
    if (plan->kind == SKEP_PLAN_CTE_REFERENCE)
        g_ptr_array_add(lineage->references, (SkepPlan *) plan);
    const SkepType *schema = plan->kind == SKEP_PLAN_SCAN ? plan->scan.relation->schema : NULL;
    for (size_t i = 0; schema != NULL && i < schema->n_fields; i++)
        g_hash_table_insert(lineage->fields, GUINT_TO_POINTER(plan->scan.attributes.items[i]->id),
                            (SkepField *) &schema->fields[i]);
    for (size_t i = 0; i < plan->exprs.n; i++) {
        const SkepExpr *expr = plan->exprs.items[i];
        if (expr->kind == SKEP_EXPR_ALIAS && passed_on(expr) != NULL)
            skep_id_map_put(lineage->sources, expr->id, passed_on(expr));
    }
    return true;
}

static void link_references(Lineage *lineage)
{
    for (guint i = 0; i < lineage->references->len; i++) {
        const SkepPlan *reference = lineage->references->pdata[i];
        const SkepPlan *cte =
            g_hash_table_lookup(lineage->ctes, GUINT_TO_POINTER(reference->cte.id));
        for (size_t column = 0; cte != NULL && column < reference->columns.n; column++)
            skep_id_map_put(lineage->sources, reference->columns.items[column]->id,
                            cte->output.items[column]);
    }
}

const SkepType *skep_declared_schema(SkepArena *arena, const SkepPlan *analyzed)
{
    const SkepType *schema = skep_plan_schema(arena, analyzed);
    if (!skep_plan_has(analyzed, SKEP_HAS_PLAN(SKEP_PLAN_SCAN)))
        return schema;
    g_autoptr(GHashTable) scanned = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ctes = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) references = g_ptr_array_new();
    Lineage lineage = { skep_id_map_new(arena), scanned, ctes, references };
    skep_plan_visit(analyzed,
                    SKEP_HAS_PLAN(SKEP_PLAN_SCAN) | SKEP_HAS_PLAN(SKEP_PLAN_CTE_REFERENCE),
                    note_node, &lineage);
    link_references(&lineage);

    SkepField *fields = skep_new_unset(arena, SkepField, schema->n_fields);
    for (size_t i = 0; i < schema->n_fields; i++) {
        const SkepExpr *column = analyzed->output.items[i];
        while (skep_id_map_get(lineage.sources, column->id) != NULL)
            column = skep_id_map_get(lineage.sources, column->id);
        const SkepField *origin = g_hash_table_lookup(scanned, GUINT_TO_POINTER(column->id));
        fields[i] = schema->fields[i];
        if (origin != NULL) {
            fields[i].type = origin->type;
            fields[i].comment = origin->comment;
        }
    }
    return skep_type_struct(arena, fields, schema->n_fields);
}
