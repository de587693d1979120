/* properties.c - what is certain about an expression or a plan, whatever the data. */
#include "optimizer/properties.h"

#include "eval/aggregate.h"
#include "eval/evaluator.h"

static bool is_boolean_literal(const SkepExpr *expr, bool value)
{
    return expr->kind == SKEP_EXPR_LITERAL && expr->type->id == SKEP_TYPE_BOOLEAN &&
           !skep_expr_is_null_literal(expr) && skep_vector_integer(expr->value, 0) == value;
}

bool skep_is_true(const SkepExpr *expr)
{
    return is_boolean_literal(expr, true);
}

bool skep_is_false(const SkepExpr *expr)
{
    return is_boolean_literal(expr, false);
}

bool skep_is_never_true(const SkepExpr *expr)
{
    return skep_is_false(expr) || skep_expr_is_null_literal(expr);
}

bool skep_is_equality(const SkepExpr *expr)
{
    return skep_expr_is_call(expr, "=") || skep_expr_is_call(expr, "<=>");
}

bool skep_is_comparison(const SkepExpr *expr)
{
    if (expr->kind != SKEP_EXPR_CALL || expr->children.n != 2)
        return false;
    const char *name = expr->call.function->name;
    if (name[0] == '<' || name[0] == '>')
        return name[1] == '\0' || (name[1] == '=' && name[2] == '\0');
    return strcmp(name, "=") == 0;
}

bool skep_is_strict(const SkepExpr *expr)
{
    if (expr->kind == SKEP_EXPR_CAST || skep_is_comparison(expr))
        return true;
    if (expr->kind != SKEP_EXPR_CALL)
        return false;
    const SkepImplementation *implementation = expr->call.implementation;
    return implementation->kernel != NULL &&
           (implementation->flags & (SKEP_TAKES_NULLS | SKEP_GENERATOR)) == 0;
}

bool skep_equal_means_same(const SkepType *type)
{
    return !skep_type_is_floating(type) && !skep_type_is_nested(type) && type->collation == NULL;
}

typedef bool (*NullTest)(const SkepExpr *expr, const SkepIdMap *attributes);

static size_t count_children(const SkepExpr *expr, NullTest test, const SkepIdMap *attributes)
{
    size_t n_passed = 0;
    for (size_t i = 0; i < expr->children.n; i++)
        n_passed += test(skep_expr_child(expr, i), attributes);
    return n_passed;
}

/* Whether each branch of a CASE is either never taken or passes the test. */
static bool all_branches(const SkepExpr *expr, NullTest test, const SkepIdMap *attributes)
{
    size_t n_children = expr->children.n;
    for (size_t i = 0; i + 1 < n_children; i += 2) {
        if (!skep_rejects_nulls(skep_expr_child(expr, i), attributes) &&
            !test(skep_expr_child(expr, i + 1), attributes))
            return false;
    }
    return n_children % 2 == 0 || test(skep_expr_child(expr, n_children - 1), attributes);
}

bool skep_is_null_without(const SkepExpr *expr, const SkepIdMap *attributes)
{
    switch (expr->kind) {
    case SKEP_EXPR_LITERAL:
        return skep_expr_is_null_literal(expr);
    case SKEP_EXPR_ATTRIBUTE:
        return skep_id_map_get(attributes, expr->id) != NULL;
    case SKEP_EXPR_IN:
    case SKEP_EXPR_TRY:
        return skep_is_null_without(skep_expr_child(expr, 0), attributes);
    case SKEP_EXPR_AND:
    case SKEP_EXPR_OR:
    case SKEP_EXPR_COALESCE:
        return count_children(expr, skep_is_null_without, attributes) == expr->children.n;
    case SKEP_EXPR_CASE:
        return all_branches(expr, skep_is_null_without, attributes);
    default:
        return skep_is_strict(expr) && count_children(expr, skep_is_null_without, attributes) > 0;
    }
}

bool skep_rejects_nulls(const SkepExpr *condition, const SkepIdMap *attributes)
{
    switch (condition->kind) {
    case SKEP_EXPR_LITERAL:
        return skep_is_never_true(condition);
    case SKEP_EXPR_AND:
        return count_children(condition, skep_rejects_nulls, attributes) > 0;
    case SKEP_EXPR_OR:
        return count_children(condition, skep_rejects_nulls, attributes) == condition->children.n;
    case SKEP_EXPR_CASE:
        return all_branches(condition, skep_rejects_nulls, attributes);
    default:
        if (skep_expr_is_call(condition, "isnotnull"))
            condition = skep_expr_child(condition, 0);
        return skep_is_null_without(condition, attributes);
    }
}

const SkepExpr *skep_value_of_no_rows(SkepOptimizer *optimizer, const SkepExpr *aggregate)
{
    SkepArena *arena = optimizer->arena;
    if (aggregate->nullable)
        return skep_literal_null(arena, aggregate->type);
    aggregate = skep_expand_calls(optimizer->context, aggregate, NULL);
    if (aggregate == NULL || aggregate->kind != SKEP_EXPR_AGGREGATE)
        return NULL;
    const SkepImplementation *implementation = aggregate->call.implementation;

    char *state = skep_arena_alloc_zeroed(arena, implementation->aggregate->state_size);
    SkepCall call = {
        .expr = aggregate,
        .context = optimizer->context,
        .arena = arena,
        .n_rows = 1,
        .prepared = implementation->prepared,
        .mode = aggregate->call.mode,
        .time_zone = aggregate->call.time_zone,
        .lasting_arena = arena,
    };
    SkepVector value;
    skep_vector_init(&value, arena, aggregate->type, 1);
    if (!implementation->aggregate->finish(&call, (SkepStates){ &state, 0 }, &value, NULL))
        return NULL;
    return skep_literal_new(arena, &value, 0);
}

bool skep_order_matters(const SkepExpr *aggregate)
{
    const SkepAggregate *states = aggregate->call.implementation->aggregate;
    return states == NULL || states->order_matters;
}

bool skep_ignores_duplicates(const SkepExpr *aggregate)
{
    const SkepAggregate *states = aggregate->call.implementation->aggregate;
    return aggregate->call.distinct || (states != NULL && states->ignores_duplicates);
}

bool skep_is_empty(const SkepPlan *plan)
{
    return plan->kind == SKEP_PLAN_VALUES && plan->values.n_rows == 0;
}

static bool keeps_rows(const SkepPlan *plan)
{
    return plan->kind == SKEP_PLAN_PROJECT || plan->kind == SKEP_PLAN_SORT ||
           plan->kind == SKEP_PLAN_WINDOW || plan->kind == SKEP_PLAN_REPARTITION ||
           (plan->kind == SKEP_PLAN_JOIN &&
            (plan->join.type == SKEP_JOIN_MARK || plan->join.type == SKEP_JOIN_SINGLE));
}

static bool only_drops_rows(const SkepPlan *plan)
{
    return plan->kind == SKEP_PLAN_FILTER || plan->kind == SKEP_PLAN_LIMIT ||
           plan->kind == SKEP_PLAN_SAMPLE ||
           (plan->kind == SKEP_PLAN_JOIN &&
            (plan->join.type == SKEP_JOIN_SEMI || plan->join.type == SKEP_JOIN_ANTI));
}

bool skep_has_one_row(const SkepPlan *plan)
{
    while (keeps_rows(plan))
        plan = skep_plan_child(plan, 0);
    return (plan->kind == SKEP_PLAN_GROUP && plan->n_keys == 0) ||
           (plan->kind == SKEP_PLAN_VALUES && plan->values.n_rows == 1);
}

bool skep_has_at_most_one_row(const SkepPlan *plan)
{
    while (keeps_rows(plan) || only_drops_rows(plan) ||
           (plan->kind == SKEP_PLAN_GROUP && plan->n_keys > 0)) {
        if (plan->kind == SKEP_PLAN_LIMIT && skep_limit_count(plan) == 1)
            return true;
        plan = skep_plan_child(plan, 0);
    }
    return skep_is_empty(plan) || skep_has_one_row(plan);
}

/* The columns of a PROJECT's child that reach `attributes` as they are. */
static SkepIdMap *sources_of(SkepArena *arena, const SkepPlan *project, const SkepIdMap *attributes)
{
    SkepIdMap *sources = skep_id_map_new(arena);
    for (size_t i = 0; i < project->exprs.n; i++) {
        const SkepExpr *source = skep_expr_without_alias(project->exprs.items[i]);
        if (source->kind == SKEP_EXPR_ATTRIBUTE &&
            skep_id_map_get(attributes, project->exprs.items[i]->id) != NULL)
            skep_id_map_put(sources, source->id, source);
    }
    return sources;
}

bool skep_is_unique_on(SkepArena *arena, const SkepPlan *plan, const SkepIdMap *attributes)
{
    if (skep_has_at_most_one_row(plan))
        return true;
    for (; keeps_rows(plan) || only_drops_rows(plan); plan = skep_plan_child(plan, 0)) {
        if (plan->kind == SKEP_PLAN_PROJECT)
            attributes = sources_of(arena, plan, attributes);
    }
    if (plan->kind != SKEP_PLAN_GROUP)
        return false;
    for (size_t i = 0; i < plan->n_keys; i++) {
        if (skep_id_map_get(attributes, plan->exprs.items[i]->id) == NULL)
            return false;
    }
    return true;
}

bool skep_join_follows_left(const SkepPlan *join)
{
    return join->join.type != SKEP_JOIN_RIGHT && join->join.type != SKEP_JOIN_FULL;
}

bool skep_split_equality(const SkepExpr *conjunct, const SkepIdMap *side, const SkepExpr **inside,
                         const SkepExpr **outside)
{
    if (!skep_is_equality(conjunct))
        return false;
    for (size_t i = 0; i < 2; i++) {
        *inside = skep_expr_child(conjunct, i);
        *outside = skep_expr_child(conjunct, 1 - i);
        if (skep_reads_any(*inside, side) && skep_expr_reads_only(*inside, side) &&
            !skep_reads_any(*outside, side))
            return true;
    }
    return false;
}

SkepIdMap *skep_equated_columns(SkepArena *arena, SkepExprList conjuncts, const SkepPlan *side)
{
    const SkepIdMap *columns = skep_id_map_of(arena, side->output);
    SkepIdMap *equated = skep_id_map_new(arena);
    for (size_t i = 0; i < conjuncts.n; i++) {
        const SkepExpr *inside = NULL;
        const SkepExpr *outside = NULL;
        if (skep_split_equality(conjuncts.items[i], columns, &inside, &outside) &&
            inside->kind == SKEP_EXPR_ATTRIBUTE && skep_is_deterministic(outside))
            skep_id_map_put(equated, inside->id, inside);
    }
    return equated;
}

SkepIdMap *skep_unexpanded_columns(SkepArena *arena, const SkepPlan *expand)
{
    SkepIdMap *sources = skep_id_map_new(arena);
    size_t width = expand->columns.n;
    for (size_t column = 0; column < width; column++) {
        const SkepExpr *first = expand->exprs.items[column];
        bool same = first->kind == SKEP_EXPR_ATTRIBUTE;
        for (size_t i = column + width; same && i < expand->exprs.n; i += width)
            same = skep_expr_equal(first, expand->exprs.items[i]);
        if (same)
            skep_id_map_put(sources, expand->columns.items[column]->id, first);
    }
    return sources;
}
