/* dependent_join.c - removes the correlation from a subquery's plan.
 *
 * Correlated filters that can rise to the top become the join's conjuncts. Otherwise this is
 * "Unnesting Arbitrary Queries" (Neumann and Kemper, 2015): the subquery's parameters are what it
 * reads of the outer rows, their distinct values are the domain, and the subquery is computed for
 * the whole domain at once, with the parameters as further columns. Each operator keeps parameters
 * apart: a GROUP groups by them, a WINDOW and a LIMIT partition by them.
 *
 * Where a filter equates every parameter with something of its input, that stands in for the
 * domain. It may add rows for values that no outer row has; those never find a partner. */
#include "optimizer/dependent_join.h"

#include "optimizer/common_tables.h"
#include "optimizer/properties.h"

#define HAS_OUTER SKEP_HAS(SKEP_EXPR_OUTER)

typedef struct {
    SkepOuterRows *outer;
    SkepOptimizer *optimizer;
    SkepArena *arena;
    SkepExprList parameters; /* OUTERs, and expressions of them that a filter equates */
} Unnesting;

/* A plan that gives its own columns and one for each parameter. */
typedef struct {
    const SkepPlan *plan;
    SkepExprList columns;
    bool never_null; /* it has no rows for a NULL parameter */
} Bound;

static bool is_ours(const SkepOuterRows *outer, const SkepExpr *expr)
{
    return expr->kind == SKEP_EXPR_OUTER && skep_id_map_get(outer->columns, expr->id) != NULL;
}

static const SkepExpr *to_outer_column(void *state, const SkepExpr *expr)
{
    const SkepOuterRows *outer = state;
    return is_ours(outer, expr) ? skep_id_map_get(outer->columns, expr->id) : expr;
}

const SkepExpr *skep_read_outer_rows(const SkepOuterRows *outer, const SkepExpr *expr)
{
    return skep_map_expr(outer->optimizer, expr, SKEP_BOTTOM_UP, HAS_OUTER, to_outer_column,
                         (void *) outer);
}

/* Finding the parameters. */

static bool is_function_of_outer_rows(const Unnesting *unnesting, const SkepExpr *expr)
{
    const SkepFacts others = SKEP_HAS(SKEP_EXPR_ATTRIBUTE) | SKEP_HAS(SKEP_EXPR_LAMBDA_VARIABLE) |
                             SKEP_HAS_NONDETERMINISTIC;
    return skep_expr_has(expr, HAS_OUTER) && !skep_expr_has(expr, others) &&
           !skep_expr_has(skep_read_outer_rows(unnesting->outer, expr), HAS_OUTER);
}

/* Maps cannot be compared, so what is read from one is the parameter in its place. */
static bool reads_outer_map(const Unnesting *unnesting, const SkepExpr *expr)
{
    return expr->kind == SKEP_EXPR_CALL && expr->children.n > 0 &&
           !skep_expr_has(expr, SKEP_HAS_GENERATOR) &&
           skep_type_contains(skep_expr_child(expr, 0)->type, SKEP_TYPE_MAP) &&
           !skep_type_contains(expr->type, SKEP_TYPE_MAP) &&
           is_function_of_outer_rows(unnesting, expr);
}

static bool add_outer(const SkepExpr *expr, void *data)
{
    Unnesting *unnesting = data;
    bool is_parameter = is_ours(unnesting->outer, expr) || reads_outer_map(unnesting, expr);
    if (is_parameter)
        skep_exprs_add_new(unnesting->arena, &unnesting->parameters, expr);
    return !is_parameter;
}

static bool add_parameters(const SkepPlan *plan, void *data)
{
    Unnesting *unnesting = data;
    for (size_t i = 0; i < plan->exprs.n; i++) {
        const SkepExpr *expr = plan->exprs.items[i];
        if (plan->kind != SKEP_PLAN_FILTER || !skep_expr_is_call(expr, "=")) {
            skep_expr_visit(expr, HAS_OUTER, add_outer, data);
            continue;
        }
        for (size_t side = 0; side < 2; side++) {
            const SkepExpr *operand = skep_expr_child(expr, side);
            if (is_function_of_outer_rows(unnesting, operand) && !skep_can_fail(operand))
                skep_exprs_add_new(unnesting->arena, &unnesting->parameters, operand);
            else
                skep_expr_visit(operand, HAS_OUTER, add_outer, data);
        }
    }
    return true;
}

static Unnesting start_unnesting(SkepOuterRows *outer, const SkepPlan *plan)
{
    Unnesting unnesting = { outer, outer->optimizer, outer->optimizer->arena, { 0 } };
    skep_plan_visit(plan, HAS_OUTER, add_parameters, &unnesting);
    return unnesting;
}

bool skep_is_correlated(const SkepOuterRows *outer, const SkepPlan *plan)
{
    return start_unnesting((SkepOuterRows *) outer, plan).parameters.n > 0;
}

/* The domain. */

/* A second run of the outer plan must give the same rows, or else both read one result. */
static const SkepPlan *outer_rows_again(SkepOuterRows *outer)
{
    SkepOptimizer *optimizer = outer->optimizer;
    const SkepFacts costly_or_varying =
        SKEP_HAS_NONDETERMINISTIC | SKEP_HAS_PLAN(SKEP_PLAN_LIMIT) |
        SKEP_HAS_PLAN(SKEP_PLAN_SAMPLE) | SKEP_HAS_PLAN(SKEP_PLAN_GROUP) |
        SKEP_HAS_PLAN(SKEP_PLAN_WINDOW) | SKEP_HAS_PLAN(SKEP_PLAN_JOIN);
    if (outer->shared == NULL && outer->definitions != NULL &&
        skep_plan_has(outer->plan, costly_or_varying) && !skep_plan_has(outer->plan, HAS_OUTER)) {
        outer->shared = skep_common_table_new(optimizer, skep_copy_plan(optimizer, outer->plan));
        skep_plans_add(optimizer->arena, outer->definitions, outer->shared);
        outer->plan = skep_common_table_read(optimizer->arena, outer->shared, outer->plan->output);
    }
    /* A copy that is not shared would draw other numbers, and lose the rows that it no longer
     * matches. */
    if (skep_plan_has(outer->plan, SKEP_HAS_NONDETERMINISTIC))
        skep_error_set(&optimizer->failure, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                       "Inside a recursion or another correlated subquery, this subquery cannot "
                       "refer to nondeterministic rows.");
    return skep_copy_plan(optimizer, outer->plan);
}

static Bound new_domain(Unnesting *unnesting)
{
    SkepArena *arena = unnesting->arena;
    const SkepPlan *rows = outer_rows_again(unnesting->outer);
    const SkepIdMap *copies =
        skep_map_by_position(arena, unnesting->outer->plan->output, rows->output);
    SkepExprList keys = { 0 };
    for (size_t i = 0; i < unnesting->parameters.n; i++) {
        const SkepExpr *key =
            skep_read_outer_rows(unnesting->outer, unnesting->parameters.items[i]);
        if (skep_type_contains(key->type, SKEP_TYPE_MAP))
            skep_optimizer_fail(
                unnesting->optimizer,
                SKEP_ERROR_UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY__UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE,
                key->span, "This subquery cannot read a map of the query around it.");
        key = skep_expr_substitute(arena, key, copies);
        skep_exprs_add(arena, &keys, skep_build_named(unnesting->optimizer, key, "parameter"));
    }
    const SkepPlan *domain = skep_group_new(arena, keys, (SkepExprList){ 0 }, rows);
    return (Bound){ domain, domain->output, false };
}

/* Pushing the domain down. */

typedef struct {
    SkepExprList parameters, columns;
} Binding;

static const SkepExpr *to_bound_column(void *state, const SkepExpr *expr)
{
    const Binding *binding = state;
    ptrdiff_t index = skep_exprs_find(binding->parameters, expr);
    return index < 0 ? expr : binding->columns.items[index];
}

static SkepExprList bind_exprs(Unnesting *unnesting, SkepExprList exprs, SkepExprList columns)
{
    return skep_map_exprs(unnesting->optimizer, exprs, SKEP_TOP_DOWN_UNTIL, HAS_OUTER,
                          to_bound_column, &(Binding){ unnesting->parameters, columns });
}

static SkepExprList match_all(Unnesting *unnesting, SkepExprList left, const Bound *right)
{
    SkepExprList conjuncts = { 0 };
    for (size_t i = 0; i < left.n; i++)
        skep_exprs_add(unnesting->arena, &conjuncts,
                       skep_build_call(unnesting->optimizer, right->never_null ? "=" : "<=>",
                                       left.items[i], right->columns.items[i]));
    return conjuncts;
}

static Bound bind_plan(Unnesting *unnesting, const SkepPlan *plan);

static Bound bind_uncorrelated(Unnesting *unnesting, const SkepPlan *plan)
{
    Bound bound = new_domain(unnesting);
    bound.plan =
        skep_join_new(unnesting->arena, SKEP_JOIN_INNER, plan, bound.plan, (SkepExprList){ 0 });
    return bound;
}

/* What `conjunct` says that the parameter equals, if that can be computed from the input. */
static const SkepExpr *stand_in_for(const SkepExpr *parameter, const SkepExpr *conjunct)
{
    if (!skep_expr_is_call(conjunct, "=") || !skep_equal_means_same(parameter->type))
        return NULL;
    for (size_t side = 0; side < 2; side++) {
        const SkepExpr *other = skep_expr_child(conjunct, 1 - side);
        if (skep_expr_equal(skep_expr_child(conjunct, side), parameter) &&
            !skep_expr_has(other, HAS_OUTER) && skep_moves_freely(other) &&
            skep_type_equal(other->type, parameter->type))
            return other;
    }
    return NULL;
}

static bool bind_by_equalities(Unnesting *unnesting, const SkepPlan *filter, Bound *bound)
{
    SkepArena *arena = unnesting->arena;
    SkepExprList conjuncts = skep_exprs_copy(arena, filter->exprs);
    SkepExprList stand_ins = { 0 };
    for (size_t i = 0; i < unnesting->parameters.n; i++) {
        const SkepExpr *stand_in = NULL;
        size_t place = 0;
        while (place < conjuncts.n &&
               !(stand_in = stand_in_for(unnesting->parameters.items[i], conjuncts.items[place])))
            place++;
        if (stand_in == NULL)
            return false;
        conjuncts.items[place] = skep_build_call(unnesting->optimizer, "isnotnull", stand_in, NULL);
        skep_exprs_add(arena, &stand_ins,
                       skep_alias_new(unnesting->optimizer->context, stand_in, "parameter"));
    }
    bound->columns = skep_attributes_of(arena, stand_ins);
    bound->never_null = true;
    bound->plan = skep_filter_new(arena, bind_exprs(unnesting, conjuncts, bound->columns),
                                  skep_project_more(arena, stand_ins, skep_plan_child(filter, 0)));
    return true;
}

/* For a node that takes each row by itself. */
static Bound bind_through(Unnesting *unnesting, const SkepPlan *plan)
{
    SkepArena *arena = unnesting->arena;
    Bound bound = bind_plan(unnesting, skep_plan_child(plan, 0));
    SkepExprList exprs = bind_exprs(unnesting, plan->exprs, bound.columns);
    if (plan->kind == SKEP_PLAN_PROJECT)
        skep_exprs_add_all(arena, &exprs, bound.columns);
    bound.plan = skep_plan_with_inputs(arena, plan, exprs, bound.plan, NULL);
    return bound;
}

static Bound bind_filter(Unnesting *unnesting, const SkepPlan *filter)
{
    Bound bound = { 0 };
    if (!skep_plan_has(skep_plan_child(filter, 0), HAS_OUTER) &&
        bind_by_equalities(unnesting, filter, &bound))
        return bound;
    return bind_through(unnesting, filter);
}

static Bound bind_group_keys(Unnesting *unnesting, const SkepPlan *group, SkepExprList aggregates)
{
    SkepArena *arena = unnesting->arena;
    Bound bound = bind_plan(unnesting, skep_plan_child(group, 0));
    SkepExprList keys = bind_exprs(unnesting, skep_group_keys(group), bound.columns);
    bound.plan = skep_group_new(arena, skep_exprs_concat(arena, keys, bound.columns),
                                bind_exprs(unnesting, aggregates, bound.columns), bound.plan);
    return bound;
}

/* A GROUP without keys gives a row for no input, which a LEFT join must bring back. `results` gets
 * what each of its columns is above that join. */
static Bound bind_single_group(Unnesting *unnesting, const SkepPlan *group, SkepIdMap *results)
{
    SkepOptimizer *optimizer = unnesting->optimizer;
    SkepExprList aggregates = { 0 };
    for (size_t i = 0; i < group->exprs.n; i++) {
        const SkepExpr *named = group->exprs.items[i];
        const SkepExpr *aggregate = skep_expr_without_alias(named);
        const SkepExpr *renamed = skep_alias_new(optimizer->context, aggregate, named->name);
        skep_exprs_add(unnesting->arena, &aggregates, renamed);

        SkepExpr column = *skep_expr_to_attribute(unnesting->arena, renamed);
        column.nullable = true;
        const SkepExpr *result = skep_expr_new(unnesting->arena, &column);
        const SkepExpr *otherwise = skep_value_of_no_rows(optimizer, aggregate);
        if (otherwise == NULL)
            skep_optimizer_fail(optimizer, SKEP_ERROR_UNSUPPORTED_FEATURE, aggregate->span,
                                "This aggregate cannot stand in a correlated subquery.");
        else if (!skep_expr_is_null_literal(otherwise))
            result = skep_build_coalesce(optimizer, result, otherwise);
        skep_id_map_put(results, named->id, result);
    }
    return bind_group_keys(unnesting, group, aggregates);
}

static Bound bind_group(Unnesting *unnesting, const SkepPlan *group)
{
    SkepArena *arena = unnesting->arena;
    if (group->n_keys > 0)
        return bind_group_keys(unnesting, group, skep_group_aggregates(group));
    SkepIdMap *results = skep_id_map_new(arena);
    Bound groups = bind_single_group(unnesting, group, results);
    Bound bound = new_domain(unnesting);
    const SkepPlan *join = skep_join_new(arena, SKEP_JOIN_LEFT, bound.plan, groups.plan,
                                         match_all(unnesting, bound.columns, &groups));
    SkepExprList named = skep_substitute_named(arena, group->output, results);
    bound.plan = skep_project_new(arena, skep_exprs_concat(arena, named, bound.columns), join);
    return bound;
}

static Bound bind_expand(Unnesting *unnesting, const SkepPlan *expand)
{
    SkepArena *arena = unnesting->arena;
    Bound bound = bind_plan(unnesting, skep_plan_child(expand, 0));
    SkepPlan draft = *expand;
    draft.exprs = (SkepExprList){ 0 };
    for (size_t first = 0; first < expand->exprs.n; first += expand->columns.n) {
        SkepExprList row = skep_exprs_slice(expand->exprs, first, expand->columns.n);
        skep_exprs_add_all(arena, &draft.exprs, bind_exprs(unnesting, row, bound.columns));
        skep_exprs_add_all(arena, &draft.exprs, bound.columns);
    }
    bound.columns = skep_build_columns_like(unnesting->optimizer, bound.columns);
    draft.columns = skep_exprs_concat(arena, expand->columns, bound.columns);
    draft.children = skep_plans_of(arena, bound.plan, NULL);
    bound.plan = skep_plan_new(arena, &draft);
    return bound;
}

static Bound bind_window(Unnesting *unnesting, const SkepPlan *plan)
{
    SkepArena *arena = unnesting->arena;
    Bound bound = bind_plan(unnesting, skep_plan_child(plan, 0));
    SkepExprList exprs = bind_exprs(unnesting, plan->exprs, bound.columns);
    for (size_t i = 0; i < exprs.n; i++) {
        SkepExpr draft = *skep_expr_without_alias(exprs.items[i]);
        SkepExprList rest = skep_exprs_slice(draft.children, 1, draft.children.n - 1);
        draft.children =
            skep_exprs_concat(arena, skep_exprs_slice(draft.children, 0, 1), bound.columns);
        skep_exprs_add_all(arena, &draft.children, rest);
        draft.window.n_partition += bound.columns.n;
        exprs.items[i] = skep_alias_as(arena, skep_expr_new(arena, &draft), exprs.items[i]);
    }
    bound.plan = skep_plan_with_inputs(arena, plan, exprs, bound.plan, NULL);
    return bound;
}

static Bound bind_limit(Unnesting *unnesting, const SkepPlan *limit)
{
    SkepOptimizer *optimizer = unnesting->optimizer;
    SkepArena *arena = unnesting->arena;
    const SkepPlan *child = skep_plan_child(limit, 0);
    if (child->kind == SKEP_PLAN_PROJECT) { /* a SORT may be below it */
        limit = skep_plan_with_child(arena, limit, 0, skep_plan_child(child, 0));
        return bind_plan(unnesting, skep_plan_with_child(arena, child, 0, limit));
    }
    bool sorted = child->kind == SKEP_PLAN_SORT;
    Bound bound = bind_plan(unnesting, sorted ? skep_plan_child(child, 0) : child);
    SkepExprList order = sorted ? child->exprs : (SkepExprList){ 0 };
    const SkepPlan *numbered = skep_number_rows(
        optimizer, bound.columns, bind_exprs(unnesting, order, bound.columns), bound.plan);

    int64_t count = skep_limit_count(limit);
    int64_t offset = skep_limit_offset(limit);
    const SkepExpr *number = skep_last_column(numbered);
    SkepExprList conjuncts = { 0 };
    if (offset > 0)
        skep_exprs_add(
            arena, &conjuncts,
            skep_build_call(optimizer, ">", number, skep_build_bigint(optimizer, offset)));
    if (count >= 0)
        skep_exprs_add(
            arena, &conjuncts,
            skep_build_call(optimizer, "<=", number, skep_build_bigint(optimizer, offset + count)));
    bound.plan = skep_filter_new(arena, conjuncts, numbered);
    return bound;
}

static Bound bind_union(Unnesting *unnesting, const SkepPlan *plan)
{
    SkepArena *arena = unnesting->arena;
    Bound result = { .never_null = true };
    SkepPlanList children = { 0 };
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = skep_plan_child(plan, i);
        Bound bound = bind_plan(unnesting, child);
        SkepExprList columns = skep_exprs_concat(arena, child->output, bound.columns);
        skep_plans_add(arena, &children, skep_project_new(arena, columns, bound.plan));
        result.never_null &= bound.never_null;
    }
    for (size_t i = 0; i < unnesting->parameters.n; i++)
        skep_exprs_add(arena, &result.columns,
                       skep_attribute_new(unnesting->optimizer->context, "parameter",
                                          unnesting->parameters.items[i]->type, true));
    result.plan =
        skep_union_new(arena, skep_exprs_concat(arena, plan->columns, result.columns), children);
    return result;
}

static Bound bind_both_sides(Unnesting *unnesting, const SkepPlan *join)
{
    SkepArena *arena = unnesting->arena;
    Bound left = bind_plan(unnesting, skep_plan_child(join, 0));
    Bound right = bind_plan(unnesting, skep_plan_child(join, 1));
    Bound result = join->join.type == SKEP_JOIN_RIGHT ? right : left;

    /* The parameters must match before other conjuncts run, but after those of an IN. */
    SkepExprList own = bind_exprs(unnesting, join->exprs, left.columns);
    size_t n_first = join->join.n_null_aware;
    SkepExprList conjuncts = skep_exprs_concat(arena, skep_exprs_slice(own, 0, n_first),
                                               match_all(unnesting, left.columns, &right));
    skep_exprs_add_all(arena, &conjuncts, skep_exprs_slice(own, n_first, own.n - n_first));
    result.plan = skep_plan_with_inputs(arena, join, conjuncts, left.plan, right.plan);
    if (join->join.type != SKEP_JOIN_FULL)
        return result;

    SkepExprList merged = { 0 };
    for (size_t i = 0; i < left.columns.n; i++) {
        const SkepExpr *either = skep_build_coalesce(unnesting->optimizer, left.columns.items[i],
                                                     right.columns.items[i]);
        skep_exprs_add(arena, &merged,
                       skep_alias_new(unnesting->optimizer->context, either, "parameter"));
    }
    return (Bound){ skep_project_more(arena, merged, result.plan),
                    skep_attributes_of(arena, merged), left.never_null && right.never_null };
}

static Bound bind_join(Unnesting *unnesting, const SkepPlan *join)
{
    const SkepPlan *sides[] = { skep_plan_child(join, 0), skep_plan_child(join, 1) };
    SkepJoinType type = join->join.type;
    size_t side = 0;
    if (skep_join_follows_left(join) && !skep_plan_has(sides[1], HAS_OUTER))
        side = 0;
    else if ((type == SKEP_JOIN_INNER || type == SKEP_JOIN_RIGHT) &&
             !skep_plan_has(sides[0], HAS_OUTER))
        side = 1;
    else
        return bind_both_sides(unnesting, join);
    Bound bound = bind_plan(unnesting, sides[side]);
    sides[side] = bound.plan;
    bound.plan = skep_plan_with_inputs(unnesting->arena, join,
                                       bind_exprs(unnesting, join->exprs, bound.columns), sides[0],
                                       sides[1]);
    return bound;
}

static Bound bind_plan(Unnesting *unnesting, const SkepPlan *plan)
{
    if (!skep_may_descend(unnesting->optimizer) || !skep_plan_has(plan, HAS_OUTER))
        return bind_uncorrelated(unnesting, plan);
    switch (plan->kind) {
    case SKEP_PLAN_FILTER:
        return bind_filter(unnesting, plan);
    case SKEP_PLAN_GROUP:
        return bind_group(unnesting, plan);
    case SKEP_PLAN_EXPAND:
        return bind_expand(unnesting, plan);
    case SKEP_PLAN_WINDOW:
        return bind_window(unnesting, plan);
    case SKEP_PLAN_LIMIT:
        return bind_limit(unnesting, plan);
    case SKEP_PLAN_UNION:
        return bind_union(unnesting, plan);
    case SKEP_PLAN_JOIN:
        return bind_join(unnesting, plan);
    case SKEP_PLAN_RECURSION:
        skep_optimizer_fail(
            unnesting->optimizer,
            SKEP_ERROR_UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY__ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED,
            plan->span, "A recursive CTE cannot read a column of the query around it.");
        return bind_uncorrelated(unnesting, plan);
    default:
        return bind_through(unnesting, plan);
    }
}

static SkepDecorrelated pair_with_outer_rows(Unnesting *unnesting, const Bound *bound)
{
    SkepExprList values = { 0 };
    for (size_t i = 0; i < unnesting->parameters.n; i++)
        skep_exprs_add(unnesting->arena, &values,
                       skep_read_outer_rows(unnesting->outer, unnesting->parameters.items[i]));
    return (SkepDecorrelated){ bound->plan, match_all(unnesting, values, bound) };
}

/* Lifting filters. */

static const SkepPlan *lift_filters(SkepOptimizer *optimizer, const SkepPlan *plan,
                                    SkepExprList *lifted);

/* A conjunct that can fail goes along if an earlier one does, which may be its guard. */
static SkepExprList lift_conjuncts(SkepArena *arena, SkepExprList conjuncts, SkepExprList *lifted)
{
    SkepExprList kept = { 0 };
    for (size_t i = 0; i < conjuncts.n; i++) {
        const SkepExpr *conjunct = conjuncts.items[i];
        bool rises =
            skep_expr_has(conjunct, HAS_OUTER) || (lifted->n > 0 && !skep_moves_freely(conjunct));
        skep_exprs_add(arena, rises ? lifted : &kept, conjunct);
    }
    return kept;
}

static const SkepPlan *lift_through_project(SkepOptimizer *optimizer, const SkepPlan *project,
                                            SkepExprList *lifted)
{
    SkepArena *arena = optimizer->arena;
    if (!skep_all_move_freely(project->exprs))
        return project;
    const SkepPlan *child = lift_filters(optimizer, skep_plan_child(project, 0), lifted);
    SkepIdMap *read = skep_id_map_new(arena);
    for (size_t i = 0; i < lifted->n; i++)
        skep_expr_collect_attributes(lifted->items[i], read);
    SkepExprList exprs = skep_exprs_copy(arena, project->exprs);
    for (size_t i = 0; i < child->output.n; i++) {
        uint32_t id = child->output.items[i]->id;
        if (skep_id_map_get(read, id) != NULL && skep_exprs_find_id(exprs, id) < 0)
            skep_exprs_add(arena, &exprs, child->output.items[i]);
    }
    return skep_plan_with_inputs(arena, project, exprs, child, NULL);
}

static const SkepPlan *lift_through_join(SkepOptimizer *optimizer, const SkepPlan *join,
                                         SkepExprList *lifted)
{
    if (!skep_join_follows_left(join) || join->join.type == SKEP_JOIN_SINGLE)
        return join;
    const SkepPlan *left = lift_filters(optimizer, skep_plan_child(join, 0), lifted);
    const SkepPlan *right = skep_plan_child(join, 1);
    SkepExprList conjuncts = join->exprs;
    if (join->join.type == SKEP_JOIN_INNER) {
        right = lift_filters(optimizer, right, lifted);
        conjuncts = lift_conjuncts(optimizer->arena, conjuncts, lifted);
    }
    return skep_plan_with_inputs(optimizer->arena, join, conjuncts, left, right);
}

static const SkepPlan *lift_filters(SkepOptimizer *optimizer, const SkepPlan *plan,
                                    SkepExprList *lifted)
{
    if (!skep_plan_has(plan, HAS_OUTER) || !skep_may_descend(optimizer))
        return plan;
    if (plan->kind == SKEP_PLAN_PROJECT)
        return lift_through_project(optimizer, plan, lifted);
    if (plan->kind == SKEP_PLAN_JOIN)
        return lift_through_join(optimizer, plan, lifted);
    if (plan->kind != SKEP_PLAN_FILTER)
        return plan;
    const SkepPlan *child = lift_filters(optimizer, skep_plan_child(plan, 0), lifted);
    return skep_filter_new(optimizer->arena, lift_conjuncts(optimizer->arena, plan->exprs, lifted),
                           child);
}

SkepDecorrelated skep_decorrelate(SkepOuterRows *outer, const SkepPlan *plan)
{
    Unnesting unnesting = start_unnesting(outer, plan);
    if (unnesting.parameters.n == 0)
        return (SkepDecorrelated){ .plan = plan };

    SkepDecorrelated lifted = { 0 };
    lifted.plan = lift_filters(outer->optimizer, plan, &lifted.conjuncts);
    if (!skep_is_correlated(outer, lifted.plan)) {
        for (size_t i = 0; i < lifted.conjuncts.n; i++)
            lifted.conjuncts.items[i] = skep_read_outer_rows(outer, lifted.conjuncts.items[i]);
        return lifted;
    }
    Bound bound = bind_plan(&unnesting, plan);
    return pair_with_outer_rows(&unnesting, &bound);
}

SkepDecorrelated skep_decorrelate_group(SkepOuterRows *outer, const SkepPlan *group,
                                        SkepIdMap *results)
{
    Unnesting unnesting = start_unnesting(outer, group);
    Bound bound = bind_single_group(&unnesting, group, results);
    return pair_with_outer_rows(&unnesting, &bound);
}
