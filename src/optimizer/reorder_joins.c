/* reorder_joins.c - estimates every node, and puts each tree of joins in its cheapest order. */
#include "optimizer/estimate.h"
#include "optimizer/join_graph.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"

static const SkepPlan *reorder(void *state, const SkepPlan *plan);

static bool has_cross_product(const SkepPlan *plan)
{
    while (plan->kind == SKEP_PLAN_JOIN && plan->join.type == SKEP_JOIN_INNER) {
        if (plan->exprs.n == 0)
            return true;
        plan = skep_plan_child(plan, 0);
    }
    return false;
}

/* A conjunct that can fail keeps its join where it is, after the joins that may guard it. In a
 * list of tables that has yet to be put in any order, there are none. */
static bool can_move(const SkepPlan *join)
{
    if (!skep_join_follows_left(join) || join->join.type == SKEP_JOIN_SINGLE ||
        (join->join.type == SKEP_JOIN_INNER && join->join.hinted != SKEP_SIDE_EITHER))
        return false;
    return skep_all_move_freely(join->exprs) ||
           (join->join.type == SKEP_JOIN_INNER && has_cross_product(skep_plan_child(join, 0)));
}

static bool is_transparent(const SkepPlan *plan)
{
    if (plan->kind == SKEP_PLAN_FILTER)
        return skep_all_move_freely(plan->exprs);
    return plan->kind == SKEP_PLAN_PROJECT &&
           !(skep_exprs_facts(plan->exprs) & SKEP_HAS(SKEP_EXPR_ALIAS));
}

static bool leads_to_movable_join(const SkepPlan *plan)
{
    while (is_transparent(plan))
        plan = skep_plan_child(plan, 0);
    return plan->kind == SKEP_PLAN_JOIN && can_move(plan);
}

typedef struct {
    SkepOptimizer *optimizer;
    SkepJoinGraph *graph;
    size_t n_joins; /* taken apart so far; there will be one more input than that */
} Gathering;

static void gather(Gathering *gathering, const SkepPlan *plan);

static void add_input(Gathering *gathering, const SkepPlan *plan)
{
    skep_join_graph_add_input(gathering->graph, reorder(gathering->optimizer, plan), NULL, 0);
}

static void take_apart(Gathering *gathering, const SkepPlan *join,
                       void (*add_side)(Gathering *, const SkepPlan *))
{
    size_t first_of_left = skep_join_graph_size(gathering->graph);
    const SkepPlan *right = skep_plan_child(join, 1);
    gathering->n_joins++;
    add_side(gathering, skep_plan_child(join, 0));
    if (join->join.type == SKEP_JOIN_INNER) {
        add_side(gathering, right);
        skep_join_graph_add_conjuncts(gathering->graph, join->exprs);
    } else {
        skep_join_graph_add_input(gathering->graph, reorder(gathering->optimizer, right), join,
                                  first_of_left);
    }
}

static void gather(Gathering *gathering, const SkepPlan *plan)
{
    if (gathering->n_joins + 1 >= SKEP_MAX_JOIN_INPUTS || !leads_to_movable_join(plan)) {
        add_input(gathering, plan);
    } else if (plan->kind == SKEP_PLAN_JOIN) {
        take_apart(gathering, plan, gather);
    } else {
        gather(gathering, skep_plan_child(plan, 0));
        if (plan->kind == SKEP_PLAN_FILTER)
            skep_join_graph_add_conjuncts(gathering->graph, plan->exprs);
    }
}

/* The graph of a join that stays where it is serves only for its estimate. */
static const SkepPlan *estimate_in_place(Gathering *gathering, const SkepPlan *join)
{
    SkepJoinGraph *graph = gathering->graph;
    take_apart(gathering, join, add_input);
    const SkepPlan *left = skep_join_graph_input(graph, 0)->plan;
    const SkepPlan *right = skep_join_graph_input(graph, 1)->plan;
    skep_join_graph_finish(graph);
    double n_rows = skep_join_graph_rows(graph, 1, skep_rows_of(left), 2, skep_rows_of(right));
    if (!skep_join_follows_left(join))
        n_rows += skep_rows_of(right);
    SkepOptimizer *optimizer = gathering->optimizer;
    return skep_with_rows(
        optimizer, skep_plan_with_inputs(optimizer->arena, join, join->exprs, left, right), n_rows);
}

static const SkepPlan *reorder(void *state, const SkepPlan *plan)
{
    SkepOptimizer *optimizer = state;
    if (!skep_may_descend(optimizer))
        return plan;
    bool is_movable = plan->kind != SKEP_PLAN_PROJECT && leads_to_movable_join(plan);
    if (!is_movable && plan->kind != SKEP_PLAN_JOIN)
        return skep_with_estimate(optimizer,
                                  skep_map_children(optimizer, plan, reorder, optimizer));
    Gathering gathering = { optimizer, skep_join_graph_new(optimizer), 0 };
    if (!is_movable)
        return estimate_in_place(&gathering, plan);
    gather(&gathering, plan);
    skep_join_graph_finish(gathering.graph);
    return skep_project_new(optimizer->arena, plan->output,
                            skep_join_graph_to_plan(optimizer, gathering.graph));
}

static const SkepPlan *reorder_joins(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    return skep_rule_result(call->owner, reorder(call->owner, plan), error);
}

const SkepRule skep_reorder_joins = {
    .name = "ReorderJoins",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_JOIN),
    .whole_plan = true,
    .optional = true,
    .apply = reorder_joins,
};
