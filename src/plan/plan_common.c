/* plan_common.c - lists of plans, and short ways to make the common nodes. */
#include "plan/plan.h"

void skep_plans_add(SkepArena *arena, SkepPlanList *list, const SkepPlan *plan)
{
    list->items = skep_arena_grow_array(arena, list->items, list->n, sizeof(SkepPlan *));
    list->items[list->n++] = plan;
}

SkepPlanList skep_plans_of(SkepArena *arena, const SkepPlan *first, ...)
{
    SkepPlanList list = { 0 };
    va_list rest;
    va_start(rest, first);
    for (const SkepPlan *plan = first; plan != NULL; plan = va_arg(rest, const SkepPlan *))
        skep_plans_add(arena, &list, plan);
    va_end(rest);
    return list;
}

const SkepPlan *skep_plan_over(SkepArena *arena, SkepPlanKind kind, SkepExprList exprs,
                               const SkepPlan *child)
{
    SkepPlan draft = { .kind = kind, .exprs = exprs };
    draft.children = skep_plans_of(arena, child, NULL);
    return skep_plan_new(arena, &draft);
}

const SkepPlan *skep_filter_new(SkepArena *arena, SkepExprList conjuncts, const SkepPlan *child)
{
    return conjuncts.n == 0 ? child : skep_plan_over(arena, SKEP_PLAN_FILTER, conjuncts, child);
}

const SkepPlan *skep_join_new(SkepArena *arena, SkepJoinType type, const SkepPlan *left,
                              const SkepPlan *right, SkepExprList conjuncts)
{
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_JOIN,
                                             .children = skep_plans_of(arena, left, right, NULL),
                                             .exprs = conjuncts,
                                             .join.type = type });
}

const SkepPlan *skep_group_new(SkepArena *arena, SkepExprList keys, SkepExprList aggregates,
                               const SkepPlan *child)
{
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_GROUP,
                                             .children = skep_plans_of(arena, child, NULL),
                                             .exprs = skep_exprs_concat(arena, keys, aggregates),
                                             .n_keys = keys.n });
}

const SkepPlan *skep_one_row_new(SkepArena *arena)
{
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_VALUES, .values.n_rows = 1 });
}

const SkepPlan *skep_no_rows_new(SkepArena *arena, SkepExprList columns)
{
    SkepVector *vectors = skep_new_array(arena, SkepVector, columns.n);
    for (size_t i = 0; i < columns.n; i++)
        skep_vector_init(&vectors[i], arena, columns.items[i]->type, 0);
    return skep_plan_new(
        arena,
        &(SkepPlan){ .kind = SKEP_PLAN_VALUES, .columns = columns, .values.columns = vectors });
}

SkepExprList skep_plan_input(SkepArena *arena, const SkepPlan *plan)
{
    if (plan->kind == SKEP_PLAN_SCAN)
        return plan->scan.attributes;
    if (plan->children.n == 1)
        return skep_plan_child(plan, 0)->output;
    SkepExprList input = { 0 };
    for (size_t i = 0; i < plan->children.n; i++)
        skep_exprs_add_all(arena, &input, skep_plan_child(plan, i)->output);
    return input;
}

const SkepType *skep_plan_schema(SkepArena *arena, const SkepPlan *plan)
{
    SkepField *fields = skep_new_array(arena, SkepField, plan->output.n);
    for (size_t i = 0; i < plan->output.n; i++) {
        const SkepExpr *column = plan->output.items[i];
        fields[i] = column->origin != NULL ? *column->origin : (SkepField){ .type = column->type };
        fields[i].name = column->name;
        fields[i].nullable = column->nullable;
    }
    return skep_type_struct(arena, fields, plan->output.n);
}
