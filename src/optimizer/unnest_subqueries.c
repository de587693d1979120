/* unnest_subqueries.c - turns subqueries and lateral joins into ordinary joins, innermost first.
 *
 *   a conjunct EXISTS or IN      a SEMI join; NOT EXISTS is an ANTI join
 *   any other EXISTS or IN       a MARK join, whose column takes its place
 *   a scalar subquery            a SINGLE join, or a cheaper one if there cannot be two rows */
#include "optimizer/common_tables.h"
#include "optimizer/dependent_join.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"

#define HAS_SUBQUERY SKEP_HAS(SKEP_EXPR_SUBQUERY)

typedef struct {
    SkepOptimizer *optimizer;
    SkepPlanList *definitions; /* NULL where a result cannot be shared */
} Statement;

/* One input of a node, to which its subqueries are joined one after another. */
typedef struct {
    SkepOptimizer *optimizer;
    SkepArena *arena;
    SkepOuterRows outer;
    /* JOINs and FILTERs, lowest first. They are stacked at the end, when outer.plan is settled. */
    GArray *steps;
    GHashTable *values; /* of the subqueries that are joined already */
} Input;

static Input input_new(const Statement *statement, const SkepPlan *plan)
{
    SkepArena *arena = statement->optimizer->arena;
    return (Input){
        .optimizer = statement->optimizer,
        .arena = arena,
        .outer = { .optimizer = statement->optimizer,
                   .columns = skep_id_map_of(arena, plan->output),
                   .plan = plan,
                   .definitions = statement->definitions },
        .steps = skep_arena_own(arena, g_array_new(false, false, sizeof(SkepPlan)),
                                (GDestroyNotify) g_array_unref),
        .values = skep_expr_table_new(arena),
    };
}

static SkepPlan *add_step(Input *input, SkepPlanKind kind, SkepExprList exprs)
{
    SkepPlan step = { .kind = kind, .exprs = exprs };
    g_array_append_val(input->steps, step);
    return &g_array_index(input->steps, SkepPlan, input->steps->len - 1);
}

static SkepPlan *add_join(Input *input, SkepJoinType type, SkepDecorrelated right)
{
    SkepPlan *join = add_step(input, SKEP_PLAN_JOIN, right.conjuncts);
    join->children = skep_plans_of(input->arena, right.plan, NULL);
    join->join.type = type;
    return join;
}

static const SkepPlan *input_to_plan(const Input *input)
{
    const SkepPlan *plan = input->outer.plan;
    for (size_t i = 0; i < input->steps->len; i++) {
        SkepPlan step = g_array_index(input->steps, SkepPlan, i);
        const SkepPlan *right = step.kind == SKEP_PLAN_JOIN ? skep_plan_child(&step, 0) : NULL;
        step.children = skep_plans_of(input->arena, plan, right, NULL);
        plan = skep_plan_new(input->arena, &step);
    }
    return plan;
}

/* Takes off the PROJECTs on top, and has `exprs` read what is below them. */
static const SkepPlan *peel_projects(SkepArena *arena, const SkepPlan *plan, SkepExprList *exprs)
{
    enum {
        MAX_PEELED = 3
    }; /* each may double the expressions */
    for (int i = 0;
         i < MAX_PEELED && plan->kind == SKEP_PLAN_PROJECT && skep_all_deterministic(plan->exprs);
         i++) {
        *exprs = skep_substitute_all(arena, *exprs, skep_map_of_definitions(arena, plan->exprs));
        plan = skep_plan_child(plan, 0);
    }
    return plan;
}

/* EXISTS and IN. */

static bool keeps_existence(const SkepPlan *plan)
{
    if (plan->kind == SKEP_PLAN_LIMIT)
        return skep_limit_count(plan) != 0 && skep_limit_offset(plan) == 0;
    return plan->kind == SKEP_PLAN_PROJECT || plan->kind == SKEP_PLAN_SORT ||
           plan->kind == SKEP_PLAN_WINDOW || (plan->kind == SKEP_PLAN_GROUP && plan->n_keys > 0);
}

/* The right side of the join. The equalities of an IN are its first conjuncts if `for_nulls`. */
static SkepDecorrelated candidates_of(Input *input, const SkepExpr *subquery, bool for_nulls)
{
    SkepArena *arena = input->arena;
    const SkepPlan *plan = subquery->subquery.plan;
    if (subquery->subquery.kind == SKEP_SUBQUERY_EXISTS) {
        while (keeps_existence(plan))
            plan = skep_plan_child(plan, 0);
        SkepDecorrelated right = skep_decorrelate(&input->outer, plan);
        if (right.conjuncts.n == 0)
            right.plan = skep_limit_new(input->optimizer, 1, right.plan);
        return right;
    }
    SkepDecorrelated right = skep_decorrelate(&input->outer, plan);
    SkepExprList equalities = { 0 };
    for (size_t i = 0; i < subquery->subquery.n_values; i++)
        skep_exprs_add(arena, &equalities,
                       skep_build_call(input->optimizer, "=", skep_expr_child(subquery, i),
                                       plan->output.items[i]));
    right.conjuncts = for_nulls ? skep_exprs_concat(arena, equalities, right.conjuncts)
                                : skep_exprs_concat(arena, right.conjuncts, equalities);
    return right;
}

static const SkepExpr *join_mark(Input *input, const SkepExpr *subquery, bool nulls_matter)
{
    nulls_matter &= subquery->subquery.kind == SKEP_SUBQUERY_IN && subquery->nullable;
    SkepPlan *join = add_join(input, SKEP_JOIN_MARK, candidates_of(input, subquery, nulls_matter));
    const SkepExpr *mark =
        skep_attribute_new(input->optimizer->context, "exists", subquery->type, nulls_matter);
    join->columns = skep_exprs_of(input->arena, mark, NULL);
    join->join.n_null_aware = nulls_matter ? subquery->subquery.n_values : 0;
    return mark;
}

/* Scalar subqueries. */

static const SkepExpr *join_uncorrelated_scalar(Input *input, const SkepPlan *plan)
{
    SkepArena *arena = input->arena;
    /* With exactly one row it is an inner join, which can be moved like any other. */
    if (!skep_has_one_row(plan))
        plan = skep_join_new(arena, SKEP_JOIN_SINGLE, skep_one_row_new(arena), plan,
                             (SkepExprList){ 0 });
    add_join(input, SKEP_JOIN_INNER, (SkepDecorrelated){ .plan = plan });
    return plan->output.items[0];
}

/* The value is computed above the join, so only for rows that an outer row asks for. */
static const SkepExpr *join_scalar(Input *input, const SkepPlan *plan)
{
    SkepArena *arena = input->arena;
    if (!skep_is_correlated(&input->outer, plan))
        return join_uncorrelated_scalar(input, plan);
    SkepExprList values = plan->output;
    plan = peel_projects(arena, plan, &values);
    const SkepExpr *value = values.items[0];

    if (plan->kind == SKEP_PLAN_VALUES && plan->values.n_rows == 1 && plan->columns.n == 0)
        return skep_read_outer_rows(&input->outer, value);
    if (plan->kind == SKEP_PLAN_GROUP && plan->n_keys == 0 &&
        skep_is_correlated(&input->outer, plan)) {
        SkepIdMap *results = skep_id_map_new(arena);
        add_join(input, SKEP_JOIN_LEFT, skep_decorrelate_group(&input->outer, plan, results));
        return skep_read_outer_rows(&input->outer, skep_expr_substitute(arena, value, results));
    }

    SkepDecorrelated right = skep_decorrelate(&input->outer, plan);
    if (!skep_is_null_without(value, skep_id_map_of(arena, plan->output))) {
        const SkepExpr *found =
            skep_alias_new(input->optimizer->context, skep_literal_boolean(arena, true), "found");
        right.plan = skep_project_more(arena, skep_exprs_of(arena, found, NULL), right.plan);
        value = skep_expr_of(arena, SKEP_EXPR_CASE,
                             skep_exprs_of(arena, skep_last_column(right.plan), value, NULL));
    }
    add_join(input, skep_has_at_most_one_row(plan) ? SKEP_JOIN_LEFT : SKEP_JOIN_SINGLE, right);
    return skep_read_outer_rows(&input->outer, value);
}

static const SkepExpr *join_subquery(void *state, const SkepExpr *expr)
{
    Input *input = state;
    if (expr->kind != SKEP_EXPR_SUBQUERY)
        return expr;
    const SkepExpr *value = g_hash_table_lookup(input->values, expr);
    if (value == NULL) {
        value = expr->subquery.kind == SKEP_SUBQUERY_SCALAR
                    ? join_scalar(input, expr->subquery.plan)
                    : join_mark(input, expr, true);
        g_hash_table_insert(input->values, (void *) expr, (void *) value);
    }
    return value;
}

static SkepExprList join_subqueries(Input *input, SkepExprList exprs)
{
    return skep_map_exprs(input->optimizer, exprs, SKEP_BOTTOM_UP, HAS_SUBQUERY, join_subquery,
                          input);
}

/* Filters, where NULL is as good as FALSE. */

static bool is_existence_test(const SkepExpr *expr)
{
    return expr->kind == SKEP_EXPR_SUBQUERY && expr->subquery.kind != SKEP_SUBQUERY_SCALAR;
}

static const SkepExpr *with_values_joined(Input *input, const SkepExpr *subquery)
{
    return skep_expr_with_children(input->arena, subquery,
                                   join_subqueries(input, subquery->children));
}

static const SkepExpr *join_condition(Input *input, const SkepExpr *condition)
{
    if (is_existence_test(condition))
        return join_mark(input, with_values_joined(input, condition), false);
    if (condition->kind != SKEP_EXPR_AND && condition->kind != SKEP_EXPR_OR)
        return join_subqueries(input, skep_exprs_of(input->arena, condition, NULL)).items[0];
    SkepExprList children = { 0 };
    for (size_t i = 0; i < condition->children.n; i++)
        skep_exprs_add(input->arena, &children,
                       join_condition(input, skep_expr_child(condition, i)));
    return skep_expr_with_children(input->arena, condition, children);
}

static void join_conjunct(Input *input, const SkepExpr *conjunct)
{
    bool negated = skep_expr_is_call(conjunct, "not");
    const SkepExpr *test = negated ? skep_expr_child(conjunct, 0) : conjunct;
    if (is_existence_test(test) && !(negated && test->nullable)) {
        add_join(input, negated ? SKEP_JOIN_ANTI : SKEP_JOIN_SEMI,
                 candidates_of(input, with_values_joined(input, test), false));
        return;
    }
    conjunct = join_condition(input, conjunct);
    add_step(input, SKEP_PLAN_FILTER, skep_exprs_of(input->arena, conjunct, NULL));
}

/* Other conjuncts go first, which makes the domain smaller, unless a subquery may guard them. */
static const SkepPlan *unnest_filter(const Statement *statement, SkepExprList conjuncts,
                                     const SkepPlan *child)
{
    SkepArena *arena = statement->optimizer->arena;
    SkepExprList first = { 0 };
    SkepExprList later = { 0 };
    for (size_t i = 0; i < conjuncts.n; i++) {
        const SkepExpr *conjunct = conjuncts.items[i];
        bool waits =
            skep_expr_has(conjunct, HAS_SUBQUERY) || (later.n > 0 && !skep_moves_freely(conjunct));
        skep_exprs_add(arena, waits ? &later : &first, conjunct);
    }
    Input input = input_new(statement, skep_filter_new(arena, first, child));
    for (size_t i = 0; i < later.n; i++)
        join_conjunct(&input, later.items[i]);
    return skep_project_new(arena, child->output, input_to_plan(&input));
}

/* Joins. */

typedef struct {
    Input sides[2];
} JoinInputs;

static const SkepExpr *join_to_its_side(void *state, const SkepExpr *expr)
{
    JoinInputs *inputs = state;
    if (expr->kind != SKEP_EXPR_SUBQUERY)
        return expr;
    for (size_t i = 0; i < 2; i++) {
        const SkepOuterRows *other = &inputs->sides[1 - i].outer;
        if (!skep_reads_any(expr, other->columns) &&
            !skep_is_correlated(other, expr->subquery.plan))
            return join_subquery(&inputs->sides[i], expr);
    }
    skep_optimizer_fail(
        inputs->sides[0].optimizer,
        SKEP_ERROR_UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY__UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION,
        expr->span, "A subquery in the condition of this join can read only one of its sides.");
    return expr;
}

static const SkepPlan *unnest_join_condition(const Statement *statement, const SkepPlan *join)
{
    SkepArena *arena = statement->optimizer->arena;
    if (join->join.type == SKEP_JOIN_INNER)
        return unnest_filter(statement, join->exprs,
                             skep_plan_with_exprs(arena, join, (SkepExprList){ 0 }));
    JoinInputs inputs = { { input_new(statement, skep_plan_child(join, 0)),
                            input_new(statement, skep_plan_child(join, 1)) } };
    SkepExprList conjuncts = skep_map_exprs(statement->optimizer, join->exprs, SKEP_BOTTOM_UP,
                                            HAS_SUBQUERY, join_to_its_side, &inputs);
    return skep_project_new(arena, join->output,
                            skep_plan_with_inputs(arena, join, conjuncts,
                                                  input_to_plan(&inputs.sides[0]),
                                                  input_to_plan(&inputs.sides[1])));
}

/* If the right side only computes from nothing but the left's row, as in LATERAL explode(a), its
 * nodes can run on the left side itself. NULL if it does more. */
static const SkepPlan *stack_on_left(const SkepOuterRows *outer, const SkepPlan *plan)
{
    SkepArena *arena = outer->optimizer->arena;
    if (plan->kind == SKEP_PLAN_VALUES && plan->values.n_rows == 1 && plan->columns.n == 0)
        return outer->plan;
    if ((plan->kind != SKEP_PLAN_PROJECT && plan->kind != SKEP_PLAN_FILTER &&
         plan->kind != SKEP_PLAN_GENERATE) ||
        !skep_may_descend(outer->optimizer))
        return NULL;
    const SkepPlan *child = stack_on_left(outer, skep_plan_child(plan, 0));
    if (child == NULL)
        return NULL;
    SkepExprList exprs = { 0 };
    if (plan->kind == SKEP_PLAN_PROJECT)
        exprs = skep_exprs_copy(arena, outer->plan->output);
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_exprs_add(arena, &exprs, skep_read_outer_rows(outer, plan->exprs.items[i]));
    return skep_plan_with_inputs(arena, plan, exprs, child, NULL);
}

static const SkepPlan *unnest_lateral_join(const Statement *statement, const SkepPlan *join)
{
    SkepArena *arena = statement->optimizer->arena;
    Input input = input_new(statement, skep_plan_child(join, 0));
    const SkepPlan *right = skep_plan_child(join, 1);
    if (join->join.type == SKEP_JOIN_INNER ||
        (join->join.type == SKEP_JOIN_LEFT && join->exprs.n == 0 && skep_has_one_row(right))) {
        const SkepPlan *stacked = stack_on_left(&input.outer, right);
        if (stacked != NULL)
            return skep_filter_new(arena, join->exprs, stacked);
    }
    SkepDecorrelated plain = skep_decorrelate(&input.outer, right);
    plain.conjuncts = skep_exprs_concat(arena, plain.conjuncts, join->exprs);
    add_join(&input, join->join.type, plain)->join.hinted = join->join.hinted;
    return input_to_plan(&input);
}

static const SkepPlan *unnest_node(const Statement *statement, const SkepPlan *plan)
{
    SkepArena *arena = statement->optimizer->arena;
    if (plan->kind == SKEP_PLAN_JOIN && plan->join.lateral)
        return skep_project_new(arena, plan->output,
                                unnest_node(statement, unnest_lateral_join(statement, plan)));
    if (!(skep_exprs_facts(plan->exprs) & HAS_SUBQUERY))
        return plan;
    if (plan->kind == SKEP_PLAN_FILTER)
        return unnest_filter(statement, plan->exprs, skep_plan_child(plan, 0));
    if (plan->kind == SKEP_PLAN_JOIN)
        return unnest_join_condition(statement, plan);
    Input input = input_new(statement, skep_plan_child(plan, 0));
    SkepExprList exprs = join_subqueries(&input, plan->exprs);
    return skep_project_new(arena, plan->output,
                            skep_plan_with_inputs(arena, plan, exprs, input_to_plan(&input), NULL));
}

static const SkepPlan *unnest_tree(const SkepPlan *plan, void *data, GError **error)
{
    Statement statement = *(const Statement *) data;
    SkepArena *arena = statement.optimizer->arena;
    if (!skep_plan_has(plan, HAS_SUBQUERY | SKEP_HAS_PLAN(SKEP_PLAN_JOIN)))
        return plan;
    if (plan->kind == SKEP_PLAN_RECURSION)
        statement.definitions = NULL;
    plan = skep_plan_map_inputs(arena, plan, unnest_tree, &statement, error);
    if (plan == NULL)
        return NULL;
    return skep_rule_result(statement.optimizer, unnest_node(&statement, plan), error);
}

static const SkepPlan *unnest_subqueries(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    SkepPlanList shared = { 0 };
    plan = unnest_tree(plan, &(Statement){ call->owner, &shared }, error);
    if (plan == NULL || shared.n == 0)
        return plan;
    SkepCommonTables tables = skep_common_tables_of(call->arena, plan);
    for (size_t i = 0; i < shared.n; i++)
        skep_plans_add(call->arena, &tables.definitions, shared.items[i]);
    return skep_rule_result(call->owner, skep_common_tables_to_plan(call->owner, tables), error);
}

const SkepRule skep_unnest_subqueries = {
    .name = "UnnestSubqueries",
    .whole_plan = true,
    .apply = unnest_subqueries,
};
