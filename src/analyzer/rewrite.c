/* rewrite.c - small operations on resolved expressions and plans that many rules need. */
#include "analyzer/rewrite.h"

#include "plan/describe.h"
#include "plan/expr_table.h"

/* For a subquery whose children become `children`. */
static const SkepExpr *rebind_subquery(SkepArena *arena, const SkepExpr *subquery,
                                       SkepExprList children)
{
    SkepExpr draft = *subquery;
    SkepIdMap *moved = skep_id_map_new(arena);
    for (size_t i = subquery->subquery.n_values; i < children.n; i++) {
        const SkepExpr *column = skep_expr_without_alias(children.items[i]);
        if (column->kind != SKEP_EXPR_ATTRIBUTE)
            continue;
        children.items[i] = column;
        skep_id_map_put(moved, skep_expr_child(subquery, i)->id,
                        skep_change_references(arena, column, column->kind, SKEP_EXPR_OUTER));
    }
    draft.children = children;
    draft.subquery.plan = skep_replace_outer_references(arena, subquery->subquery.plan, moved);
    return skep_expr_new(arena, &draft);
}

static const SkepExpr *replace_in_children(SkepArena *arena, const SkepExpr *expr,
                                           SkepPartReplacer replace, void *data)
{
    SkepExprList children = { 0 };
    for (size_t i = 0; i < expr->children.n; i++) {
        const SkepExpr *child = skep_expr_child(expr, i);
        if (expr->kind == SKEP_EXPR_WINDOW && i == 0)
            child = replace_in_children(arena, child, replace, data);
        else if (child->kind != SKEP_EXPR_LITERAL)
            child = skep_replace_parts(arena, child, replace, data);
        skep_exprs_add(arena, &children, child);
    }
    if (expr->kind == SKEP_EXPR_SUBQUERY && !skep_exprs_identical(children, expr->children))
        return rebind_subquery(arena, expr, children);
    return skep_expr_with_children(arena, expr, children);
}

const SkepExpr *skep_replace_parts(SkepArena *arena, const SkepExpr *expr, SkepPartReplacer replace,
                                   void *data)
{
    const SkepExpr *replacement = replace(expr, data);
    return replacement != NULL ? replacement : replace_in_children(arena, expr, replace, data);
}

static const SkepExpr *replace_column(const SkepExpr *part, void *map)
{
    if (!skep_expr_has(part, SKEP_HAS(SKEP_EXPR_ATTRIBUTE)))
        return part;
    return part->kind == SKEP_EXPR_ATTRIBUTE ? skep_id_map_get(map, part->id) : NULL;
}

const SkepExpr *skep_replace_columns(SkepArena *arena, const SkepExpr *expr, const SkepIdMap *map)
{
    return skep_replace_parts(arena, expr, replace_column, (void *) map);
}

const SkepExpr *skep_change_references(SkepArena *arena, const SkepExpr *expr, SkepExprKind from,
                                       SkepExprKind to)
{
    if (!skep_expr_has(expr, SKEP_HAS(from)))
        return expr;
    SkepExpr draft = *expr;
    draft.kind = expr->kind == from ? to : expr->kind;
    draft.children = (SkepExprList){ 0 };
    for (size_t i = 0; i < expr->children.n; i++)
        skep_exprs_add(arena, &draft.children,
                       skep_change_references(arena, skep_expr_child(expr, i), from, to));
    return skep_expr_new(arena, &draft);
}

/* An OUTER always refers to the query right around it, so those in a lateral join's right side,
 * like those in a deeper subquery, are not the concern of anything above. */
static size_t n_children_in_same_scope(const SkepPlan *plan)
{
    return plan->kind == SKEP_PLAN_JOIN && plan->join.lateral ? 1 : plan->children.n;
}

typedef struct {
    SkepArena *arena;
    SkepExprList attributes;
} References;

static bool collect_outer(const SkepExpr *expr, void *data)
{
    References *found = data;
    if (expr->kind == SKEP_EXPR_OUTER)
        skep_exprs_add(
            found->arena, &found->attributes,
            skep_change_references(found->arena, expr, SKEP_EXPR_OUTER, SKEP_EXPR_ATTRIBUTE));
    return true;
}

static void collect_outer_in_plan(const SkepPlan *plan, References *found)
{
    if (!skep_plan_has(plan, SKEP_HAS(SKEP_EXPR_OUTER)))
        return;
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_expr_visit(plan->exprs.items[i], SKEP_HAS(SKEP_EXPR_OUTER), collect_outer, found);
    for (size_t i = 0; i < n_children_in_same_scope(plan); i++)
        collect_outer_in_plan(skep_plan_child(plan, i), found);
}

SkepExprList skep_outer_references(SkepArena *arena, const SkepPlan *plan)
{
    References found = { .arena = arena };
    collect_outer_in_plan(plan, &found);
    return found.attributes;
}

static const SkepExpr *replace_outer(const SkepExpr *part, void *map)
{
    if (!skep_expr_has(part, SKEP_HAS(SKEP_EXPR_OUTER)))
        return part;
    return part->kind == SKEP_EXPR_OUTER ? skep_id_map_get(map, part->id) : NULL;
}

static SkepExprList replace_parts_of_all(SkepArena *arena, SkepExprList exprs,
                                         SkepPartReplacer replace, void *data)
{
    SkepExprList result = { 0 };
    for (size_t i = 0; i < exprs.n; i++)
        skep_exprs_add(arena, &result, skep_replace_parts(arena, exprs.items[i], replace, data));
    return result;
}

const SkepPlan *skep_replace_outer_references(SkepArena *arena, const SkepPlan *plan,
                                              const SkepIdMap *map)
{
    if (!skep_plan_has(plan, SKEP_HAS(SKEP_EXPR_OUTER)))
        return plan;
    SkepPlan draft = *plan;
    draft.exprs = replace_parts_of_all(arena, plan->exprs, replace_outer, (void *) map);
    draft.children = (SkepPlanList){ 0 };
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = skep_plan_child(plan, i);
        if (i < n_children_in_same_scope(plan))
            child = skep_replace_outer_references(arena, child, map);
        skep_plans_add(arena, &draft.children, child);
    }
    return skep_plan_new(arena, &draft);
}

const SkepExpr *skep_trim_aliases(SkepArena *arena, const SkepExpr *expr)
{
    expr = skep_expr_without_alias(expr);
    if (!skep_expr_has(expr, SKEP_HAS(SKEP_EXPR_ALIAS)))
        return expr;
    /* The aggregates that a subquery borrows keep the ids by which it reads them. */
    size_t n_trimmed =
        expr->kind == SKEP_EXPR_SUBQUERY ? expr->subquery.n_values : expr->children.n;
    SkepExprList children = skep_exprs_copy(arena, expr->children);
    for (size_t i = 0; i < n_trimmed; i++)
        children.items[i] = skep_trim_aliases(arena, children.items[i]);
    return skep_expr_with_children(arena, expr, children);
}

typedef struct {
    SkepArena *arena;
    const SkepIdMap *input;
} Nullability;

static const SkepExpr *update_attribute(const SkepExpr *part, void *data)
{
    const Nullability *nullability = data;
    if (part->kind != SKEP_EXPR_ATTRIBUTE)
        return skep_expr_has(part, SKEP_HAS(SKEP_EXPR_ATTRIBUTE)) ? NULL : part;
    const SkepExpr *source = skep_id_map_get(nullability->input, part->id);
    if (part->nullable || source == NULL || !source->nullable)
        return part;
    SkepExpr draft = *part;
    draft.nullable = true;
    return skep_expr_new(nullability->arena, &draft);
}

const SkepPlan *skep_update_nullability(SkepArena *arena, const SkepPlan *plan)
{
    if (plan->exprs.n == 0 || plan->children.n == 0)
        return plan;
    Nullability nullability = { arena, skep_id_map_of(arena, skep_plan_input(arena, plan)) };
    return skep_plan_with_exprs(
        arena, plan, replace_parts_of_all(arena, plan->exprs, update_attribute, &nullability));
}

const SkepExpr *skep_first_part(const SkepExpr *expr, SkepExprKind kind)
{
    for (size_t i = 0; expr->kind != kind && i < expr->children.n; i++) {
        if (skep_expr_has(skep_expr_child(expr, i), SKEP_HAS(kind)))
            return skep_first_part(skep_expr_child(expr, i), kind);
    }
    return expr;
}

bool skep_is_generator(const SkepExpr *expr)
{
    return expr->kind == SKEP_EXPR_CALL && (expr->call.facts & SKEP_HAS_GENERATOR) != 0;
}

SkepExprList skep_new_attributes_like(SkepContext *context, SkepExprList attributes)
{
    SkepExprList copies = { 0 };
    for (size_t i = 0; i < attributes.n; i++) {
        SkepExpr draft = *attributes.items[i];
        draft.id = skep_context_new_id(context);
        draft.path = (SkepName){ 0 };
        skep_exprs_add(context->arena, &copies, skep_expr_new(context->arena, &draft));
    }
    return copies;
}

const SkepExpr *skep_generated_alias(SkepContext *context, const SkepExpr *child, const char *name)
{
    const SkepExpr named = { .id = skep_context_new_id(context), .name = name, .generated = true };
    return skep_alias_as(context->arena, child, &named);
}

ptrdiff_t skep_index_find(SkepArena *arena, SkepExprIndex *index, SkepExprList list,
                          const SkepExpr *expr)
{
    const size_t max_searched = 32;
    if (index == NULL || list.n <= max_searched) {
        for (size_t i = 0; i < list.n; i++) {
            if (skep_expr_equal(skep_expr_without_alias(list.items[i]), expr))
                return (ptrdiff_t) i;
        }
        return -1;
    }
    if (index->places == NULL)
        index->places = skep_expr_table_new(arena);
    while (index->n_indexed < list.n) {
        const SkepExpr *value = skep_expr_without_alias(list.items[index->n_indexed++]);
        if (!g_hash_table_contains(index->places, value))
            g_hash_table_insert(index->places, (void *) value, GSIZE_TO_POINTER(index->n_indexed));
    }
    return (ptrdiff_t) GPOINTER_TO_SIZE(g_hash_table_lookup(index->places, expr)) - 1;
}

const SkepExpr *skep_item_for(SkepContext *context, SkepExprList *items, SkepExprIndex *index,
                              const SkepExpr *expr)
{
    SkepArena *arena = context->arena;
    ptrdiff_t found = skep_index_find(arena, index, *items, expr);
    if (found >= 0)
        return skep_expr_to_attribute(arena, items->items[found]);
    const char *name = expr->kind == SKEP_EXPR_WINDOW ? "_window" : expr->name;
    const SkepExpr *item = skep_generated_alias(context, expr, name != NULL ? name : "_value");
    skep_exprs_add(arena, items, item);
    return skep_expr_to_attribute(arena, item);
}

const SkepPlan *skep_project_items(SkepArena *arena, SkepExprList items, const SkepPlan *child)
{
    bool same = items.n == child->output.n;
    for (size_t i = 0; same && i < items.n; i++) {
        const SkepExpr *item = items.items[i];
        const SkepExpr *column = child->output.items[i];
        same = item->kind == SKEP_EXPR_ATTRIBUTE && item->id == column->id &&
               item->hidden == column->hidden && strcmp(item->name, column->name) == 0;
    }
    return same ? child : skep_plan_over(arena, SKEP_PLAN_PROJECT, items, child);
}

SkepExprList skep_visible_columns(SkepArena *arena, SkepExprList columns)
{
    SkepExprList visible = { 0 };
    for (size_t i = 0; i < columns.n; i++) {
        if (!columns.items[i]->hidden)
            skep_exprs_add(arena, &visible, columns.items[i]);
    }
    return visible;
}

const SkepPlan *skep_drop_hidden_columns(SkepArena *arena, const SkepPlan *plan)
{
    for (size_t i = 0; i < plan->output.n; i++) {
        if (plan->output.items[i]->hidden)
            return skep_project_items(arena, skep_visible_columns(arena, plan->output), plan);
    }
    return plan;
}

bool skep_is_one_row(const SkepPlan *plan)
{
    return plan->kind == SKEP_PLAN_VALUES && plan->columns.n == 0 && plan->values.n_rows == 1;
}

const SkepExpr *skep_query_to_value(SkepArena *arena, const SkepPlan *plan)
{
    if (plan->kind == SKEP_PLAN_PROJECT && plan->exprs.n == 1 &&
        skep_is_one_row(skep_plan_child(plan, 0)))
        return skep_expr_without_alias(plan->exprs.items[0]);
    return skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_SUBQUERY,
                                             .span = plan->span,

                                             .subquery = { SKEP_SUBQUERY_SCALAR, plan, 0 } });
}

const char *skep_text_of_literal(SkepArena *arena, const SkepExpr *literal)
{
    const SkepString *text = skep_vector_string(literal->value, 0);
    return skep_arena_strndup(arena, skep_string_bytes(text), text->length);
}

const char *skep_quote_expr(SkepArena *arena, const SkepExpr *expr)
{
    if (expr->kind == SKEP_EXPR_ALIAS)
        expr = skep_expr_child(expr, 0);
    return skep_arena_printf(arena, "\"%s\"", skep_expr_column_name(arena, expr));
}
