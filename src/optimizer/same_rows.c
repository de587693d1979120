/* same_rows.c - whether two plans give the same rows, under other ids. */
#include "optimizer/same_rows.h"

#include "storage/relation.h"

static bool same_options(SkepOptions a, SkepOptions b)
{
    for (size_t i = 0; i < MIN(a.n, b.n); i++) {
        if (g_strcmp0(a.items[i].key, b.items[i].key) != 0 ||
            g_strcmp0(a.items[i].value, b.items[i].value) != 0)
            return false;
    }
    return a.n == b.n;
}

static bool same_relation(const SkepRelation *a, const SkepRelation *b)
{
    if (a == b)
        return true;
    if (a->format != b->format || a->n_files != b->n_files || a->n_partition_columns > 0 ||
        b->n_partition_columns > 0 || !skep_type_equal(a->schema, b->schema) ||
        !same_options(a->options, b->options))
        return false;
    for (size_t i = 0; i < a->n_files; i++) {
        if (strcmp(a->files[i].status.path, b->files[i].status.path) != 0)
            return false;
    }
    return true;
}

/* Leaving children, expressions and columns aside. */
static bool same_node(const SkepPlan *a, const SkepPlan *b)
{
    if (a->kind != b->kind || a->facts != b->facts || a->children.n != b->children.n ||
        a->columns.n != b->columns.n)
        return false;
    switch (a->kind) {
    case SKEP_PLAN_SCAN:
        return a->columns.n == a->scan.attributes.n &&
               same_relation(a->scan.relation, b->scan.relation);
    case SKEP_PLAN_JOIN:
        return a->join.type == b->join.type && a->join.n_null_aware == b->join.n_null_aware;
    case SKEP_PLAN_GROUP:
        return a->n_keys == b->n_keys;
    case SKEP_PLAN_CTE_REFERENCE:
        return a->cte.id == b->cte.id;
    case SKEP_PLAN_VALUES:
        return a->columns.n == 0 && a->values.n_rows == b->values.n_rows;
    case SKEP_PLAN_PROJECT:
    case SKEP_PLAN_FILTER:
    case SKEP_PLAN_EXPAND:
    case SKEP_PLAN_WINDOW:
    case SKEP_PLAN_UNION:
        return true;
    default:
        return false;
    }
}

bool skep_give_same_values(SkepArena *arena, SkepExprList model, SkepExprList other,
                           SkepIdMap *counterparts)
{
    for (size_t i = 0; i < MIN(model.n, other.n); i++) {
        const SkepExpr *value = skep_expr_without_alias(other.items[i]);
        if (model.items[i]->kind != other.items[i]->kind ||
            !skep_expr_equal(skep_expr_without_alias(model.items[i]),
                             skep_expr_substitute(arena, value, counterparts)))
            return false;
        if (value != other.items[i])
            skep_id_map_put(counterparts, other.items[i]->id,
                            skep_expr_to_attribute(arena, model.items[i]));
    }
    return model.n == other.n;
}

static bool in_same_order(SkepArena *arena, const SkepPlan *model, const SkepPlan *other,
                          SkepIdMap *counterparts)
{
    return skep_give_same_values(arena, model->output, other->output, counterparts);
}

bool skep_give_same_rows(SkepOptimizer *optimizer, const SkepPlan *model, const SkepPlan *other,
                         SkepIdMap *counterparts)
{
    if (!same_node(model, other) || !skep_may_descend(optimizer))
        return false;
    for (size_t i = 0; i < model->children.n; i++) {
        const SkepPlan *a = skep_plan_child(model, i);
        const SkepPlan *b = skep_plan_child(other, i);
        if (!skep_give_same_rows(optimizer, a, b, counterparts) ||
            (model->kind == SKEP_PLAN_UNION &&
             !in_same_order(optimizer->arena, a, b, counterparts)))
            return false;
    }
    for (size_t i = 0; i < model->columns.n; i++)
        skep_id_map_put(counterparts, other->columns.items[i]->id, model->columns.items[i]);
    return skep_give_same_values(optimizer->arena, model->exprs, other->exprs, counterparts);
}
