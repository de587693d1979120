/* rewriting.c - the state that the optimizer's rules share, and short ways to build plans. */
#include "optimizer/rewriting.h"

#include "functions/bind.h"

const SkepPlan *skep_rule_result(SkepOptimizer *optimizer, const SkepPlan *plan, GError **error)
{
    if (optimizer->failure == NULL)
        return plan;
    g_propagate_error(error, g_steal_pointer(&optimizer->failure));
    return NULL;
}

bool skep_may_descend(SkepOptimizer *optimizer)
{
    return optimizer->failure == NULL && skep_check_stack(&optimizer->failure) &&
           skep_context_check(optimizer->context, &optimizer->failure);
}

void skep_optimizer_fail(SkepOptimizer *optimizer, SkepCondition condition, SkepSpan span,
                         const char *message)
{
    if (optimizer->failure == NULL)
        skep_error_set(&optimizer->failure, condition, span, "%s", message);
}

const SkepPlan *skep_map_children(SkepOptimizer *optimizer, const SkepPlan *plan,
                                  SkepPlanMapper map, void *state)
{
    if (plan->children.n == 0)
        return plan;
    SkepPlanList children = { 0 };
    for (size_t i = 0; i < plan->children.n; i++) {
        if (!skep_may_descend(optimizer))
            return plan;
        skep_plans_add(optimizer->arena, &children, map(state, skep_plan_child(plan, i)));
    }
    return skep_plan_with_children(optimizer->arena, plan, children);
}

typedef struct {
    SkepExprMapper map;
    void *state;
} Mapping;

static const SkepExpr *call_mapper(const SkepExpr *expr, void *data, GError **error)
{
    const Mapping *mapping = data;
    return mapping->map(mapping->state, expr);
}

const SkepExpr *skep_map_expr(SkepOptimizer *optimizer, const SkepExpr *expr, SkepWalk walk,
                              SkepFacts wanted, SkepExprMapper map, void *state)
{
    GError *failure = NULL;
    const SkepExpr *result = skep_expr_rewrite(optimizer->arena, expr, walk, wanted, call_mapper,
                                               &(Mapping){ map, state }, &failure);
    if (result != NULL)
        return result;
    g_clear_error(&optimizer->failure);
    optimizer->failure = failure;
    return expr;
}

SkepExprList skep_map_exprs(SkepOptimizer *optimizer, SkepExprList exprs, SkepWalk walk,
                            SkepFacts wanted, SkepExprMapper map, void *state)
{
    SkepExprList results = { 0 };
    for (size_t i = 0; i < exprs.n; i++)
        skep_exprs_add(optimizer->arena, &results,
                       skep_map_expr(optimizer, exprs.items[i], walk, wanted, map, state));
    return results;
}

const SkepExpr *skep_build_call_in_mode(SkepOptimizer *optimizer, SkepMode mode, const char *name,
                                        SkepExprList args)
{
    const SkepExpr *call = NULL;
    if (optimizer->failure == NULL)
        call = skep_call_new_in_mode(optimizer->context, mode, name, args, &optimizer->failure);
    return call != NULL ? call : skep_literal_boolean(optimizer->arena, false);
}

const SkepExpr *skep_build_call(SkepOptimizer *optimizer, const char *name, const SkepExpr *first,
                                const SkepExpr *second)
{
    return skep_build_call_in_mode(optimizer, skep_context_mode(optimizer->context), name,
                                   skep_exprs_of(optimizer->arena, first, second, NULL));
}

const SkepExpr *skep_build_cast(SkepOptimizer *optimizer, SkepMode mode, const SkepExpr *expr,
                                const SkepType *type)
{
    const SkepExpr *cast = NULL;
    if (optimizer->failure == NULL)
        cast = skep_cast_new_in_mode(optimizer->context, mode, expr, type, &optimizer->failure);
    return cast != NULL ? cast : skep_literal_null(optimizer->arena, type);
}

const SkepExpr *skep_build_bigint(SkepOptimizer *optimizer, int64_t value)
{
    return skep_literal_integer(optimizer->arena, skep_type(SKEP_TYPE_BIGINT), value);
}

const SkepExpr *skep_build_coalesce(SkepOptimizer *optimizer, const SkepExpr *first,
                                    const SkepExpr *second)
{
    return skep_expr_of(optimizer->arena, SKEP_EXPR_COALESCE,
                        skep_exprs_of(optimizer->arena, first, second, NULL));
}

const SkepExpr *skep_build_named(SkepOptimizer *optimizer, const SkepExpr *expr, const char *name)
{
    if (expr->kind == SKEP_EXPR_ATTRIBUTE)
        return expr;
    return skep_alias_new(optimizer->context, expr, name);
}

size_t skep_find_or_add_named(SkepOptimizer *optimizer, SkepExprList *named, const SkepExpr *expr,
                              const char *name)
{
    enum {
        MAX_SEARCHED = 256
    }; /* a double does no harm, and long lists stay linear */
    for (size_t i = 0; i < MIN(named->n, MAX_SEARCHED); i++) {
        if (skep_expr_equal(skep_expr_without_alias(named->items[i]), expr))
            return i;
    }
    skep_exprs_add(optimizer->arena, named, skep_build_named(optimizer, expr, name));
    return named->n - 1;
}

SkepExprList skep_build_columns_like(SkepOptimizer *optimizer, SkepExprList models)
{
    SkepExprList columns = { 0 };
    for (size_t i = 0; i < models.n; i++) {
        const SkepExpr *model = models.items[i];
        skep_exprs_add(
            optimizer->arena, &columns,
            skep_attribute_new(optimizer->context, model->name, model->type, model->nullable));
    }
    return columns;
}

SkepExprList skep_attributes_of(SkepArena *arena, SkepExprList named)
{
    SkepExprList attributes = { 0 };
    for (size_t i = 0; i < named.n; i++)
        skep_exprs_add(arena, &attributes, skep_expr_to_attribute(arena, named.items[i]));
    return attributes;
}

SkepIdMap *skep_map_by_position(SkepArena *arena, SkepExprList from, SkepExprList to)
{
    SkepIdMap *map = skep_id_map_new(arena);
    for (size_t i = 0; i < MIN(from.n, to.n); i++)
        skep_id_map_put(map, from.items[i]->id, to.items[i]);
    return map;
}

SkepIdMap *skep_map_of_definitions(SkepArena *arena, SkepExprList named)
{
    SkepIdMap *map = skep_id_map_new(arena);
    for (size_t i = 0; i < named.n; i++) {
        if (named.items[i]->kind == SKEP_EXPR_ALIAS)
            skep_id_map_put(map, named.items[i]->id, skep_expr_without_alias(named.items[i]));
    }
    return map;
}

SkepExprList skep_substitute_all(SkepArena *arena, SkepExprList exprs, const SkepIdMap *map)
{
    SkepExprList results = { 0 };
    for (size_t i = 0; i < exprs.n; i++)
        skep_exprs_add(arena, &results, skep_expr_substitute(arena, exprs.items[i], map));
    return results;
}

SkepExprList skep_substitute_named(SkepArena *arena, SkepExprList named, const SkepIdMap *map)
{
    SkepExprList results = skep_substitute_all(arena, named, map);
    for (size_t i = 0; i < named.n; i++) {
        const SkepExpr *before = named.items[i];
        const SkepExpr *after = results.items[i];
        bool kept_id = after->kind == before->kind && after->id == before->id;
        if (!kept_id)
            results.items[i] = skep_alias_as(arena, after, before);
    }
    return results;
}

/* Stops counting soon after `limit`. */
static size_t count_nodes(const SkepExpr *expr, size_t limit)
{
    size_t n_nodes = 1;
    for (size_t i = 0; i < expr->children.n && n_nodes <= limit; i++)
        n_nodes += count_nodes(skep_expr_child(expr, i), limit - n_nodes);
    return n_nodes;
}

static bool would_hide_failure(SkepArena *arena, const SkepExpr *expr, const SkepIdMap *map)
{
    if (!skep_expr_has(expr, SKEP_HAS(SKEP_EXPR_TRY)))
        return false;
    SkepIdMap *read = skep_id_map_new(arena);
    skep_expr_collect_attributes(expr, read);
    SkepExprList sources = skep_substitute_all(arena, skep_id_map_values(read), map);
    return (skep_exprs_facts(sources) & SKEP_HAS_FALLIBLE) != 0;
}

const SkepExpr *skep_substitute_within_reason(SkepArena *arena, const SkepExpr *expr,
                                              const SkepIdMap *map)
{
    /* Without a bound, views that each use a column twice would double it at every level. */
    enum {
        SMALL = 200
    };
    const SkepExpr *result = skep_expr_substitute(arena, expr, map);
    if (result == expr)
        return expr;
    if (would_hide_failure(arena, expr, map))
        return NULL;
    size_t limit = MAX(SMALL, count_nodes(expr, SIZE_MAX));
    return count_nodes(result, limit) <= limit ? result : NULL;
}

bool skep_exprs_add_new(SkepArena *arena, SkepExprList *list, const SkepExpr *expr)
{
    if (skep_exprs_find(*list, expr) >= 0)
        return false;
    skep_exprs_add(arena, list, expr);
    return true;
}

const SkepPlan *skep_project_new(SkepArena *arena, SkepExprList named, const SkepPlan *child)
{
    bool same = named.n == child->output.n;
    for (size_t i = 0; same && i < named.n; i++)
        same = named.items[i]->kind == SKEP_EXPR_ATTRIBUTE &&
               named.items[i]->id == child->output.items[i]->id;
    return same ? child : skep_plan_over(arena, SKEP_PLAN_PROJECT, named, child);
}

const SkepPlan *skep_project_more(SkepArena *arena, SkepExprList named, const SkepPlan *child)
{
    return skep_project_new(arena, skep_exprs_concat(arena, child->output, named), child);
}

const SkepPlan *skep_pad_with_nulls(SkepArena *arena, const SkepPlan *child, SkepExprList columns)
{
    SkepExprList nulls = { 0 };
    for (size_t i = 0; i < columns.n; i++) {
        const SkepExpr *null = skep_literal_null(arena, columns.items[i]->type);
        skep_exprs_add(arena, &nulls, skep_alias_as(arena, null, columns.items[i]));
    }
    return skep_project_more(arena, nulls, child);
}

const SkepPlan *skep_plan_with_inputs(SkepArena *arena, const SkepPlan *plan, SkepExprList exprs,
                                      const SkepPlan *first, const SkepPlan *second)
{
    if (skep_exprs_identical(exprs, plan->exprs) && first == skep_plan_child(plan, 0) &&
        (second == NULL || second == skep_plan_child(plan, 1)))
        return plan;
    SkepPlan draft = *plan;
    draft.exprs = exprs;
    draft.children = skep_plans_of(arena, first, second, NULL);
    return skep_plan_new(arena, &draft);
}

const SkepPlan *skep_union_new(SkepArena *arena, SkepExprList columns, SkepPlanList children)
{
    return skep_plan_new(
        arena, &(SkepPlan){ .kind = SKEP_PLAN_UNION, .children = children, .columns = columns });
}

const SkepPlan *skep_limit_new(SkepOptimizer *optimizer, int64_t count, const SkepPlan *child)
{
    SkepExprList bounds = skep_exprs_of(optimizer->arena, skep_build_bigint(optimizer, count),
                                        skep_build_bigint(optimizer, 0), NULL);
    return skep_plan_over(optimizer->arena, SKEP_PLAN_LIMIT, bounds, child);
}

const SkepPlan *skep_number_rows(SkepOptimizer *optimizer, SkepExprList partition,
                                 SkepExprList order, const SkepPlan *child)
{
    SkepArena *arena = optimizer->arena;
    SkepExpr draft = {
        .kind = SKEP_EXPR_WINDOW,
        .children =
            skep_exprs_of(arena, skep_build_call(optimizer, "row_number", NULL, NULL), NULL),
        .window = { .n_partition = partition.n,
                    .n_order = order.n,
                    .has_frame = true,
                    .by_rows = true,
                    .start = SKEP_BOUND_UNBOUNDED_PRECEDING,
                    .end = SKEP_BOUND_CURRENT_ROW },
    };
    skep_exprs_add_all(arena, &draft.children, partition);
    skep_exprs_add_all(arena, &draft.children, order);
    const SkepExpr *number =
        skep_alias_new(optimizer->context, skep_expr_new(arena, &draft), "row_number");
    return skep_plan_over(arena, SKEP_PLAN_WINDOW, skep_exprs_of(arena, number, NULL), child);
}

const SkepPlan *skep_copy_plan(SkepOptimizer *optimizer, const SkepPlan *plan)
{
    const SkepPlan *copy = NULL;
    if (optimizer->failure == NULL)
        copy = skep_plan_renew_ids(optimizer->context, plan, &optimizer->failure);
    return copy != NULL ? copy : plan;
}

int64_t skep_limit_count(const SkepPlan *limit)
{
    const SkepVector *count = limit->exprs.items[0]->value;
    return skep_vector_is_null(count, 0) ? -1 : skep_vector_integer(count, 0);
}

int64_t skep_limit_offset(const SkepPlan *limit)
{
    const SkepVector *offset = limit->exprs.items[1]->value;
    return skep_vector_is_null(offset, 0) ? 0 : skep_vector_integer(offset, 0);
}
