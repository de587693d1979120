/* compute.c - the operators that only evaluate expressions: PROJECT, FILTER and EXPAND. */
#include "exec/planner.h"

typedef struct {
    SkepOperator base;
    const SkepProgram **programs; /* each gives one batch for an input */
    size_t n_programs;
    size_t n_columns;
} Compute;

typedef struct {
    SkepEvaluator **evaluators;
    size_t next_program;
} ComputeState;

static void open_compute(SkepOperator *self, SkepOperatorCall *call)
{
    const Compute *compute = (Compute *) self;
    ComputeState *state = call->state;
    state->evaluators = skep_new_array(call->lasting, SkepEvaluator *, compute->n_programs);
    for (size_t i = 0; i < compute->n_programs; i++)
        state->evaluators[i] = skep_evaluator_new(compute->programs[i], call->lasting);
}

static bool project(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in, SkepBatch *out,
                    GError **error)
{
    const Compute *compute = (Compute *) self;
    ComputeState *state = call->state;
    size_t program = call->again ? state->next_program : 0;
    state->next_program = program + 1;
    call->more = state->next_program < compute->n_programs;
    *out = skep_batch_new(call->arena, in->n_rows, compute->n_columns);
    return skep_evaluate_narrow(state->evaluators[program], call->arena, in, out->columns, error);
}

static bool filter(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in, SkepBatch *out,
                   GError **error)
{
    const ComputeState *state = call->state;
    const uint32_t *rows;
    size_t n_rows;
    if (!skep_evaluate_filter(state->evaluators[0], call->arena, in, &rows, &n_rows, error))
        return false;
    *out = (SkepBatch){ in->n_rows, ((Compute *) self)->n_columns, in->columns };
    if (n_rows < in->n_rows)
        *out = skep_batch_select(call->arena, out, rows, n_rows);
    return true;
}

/* `exprs` holds n_programs lists of equal length. Turns `demand` into that of the operator, whose
 * input is `passed` and whatever else the expressions read. */
static Compute *add_compute(SkepPlanner *planner, const SkepPlan *plan, SkepExprList exprs,
                            size_t n_programs, SkepExprList passed, SkepDemand *demand,
                            GError **error)
{
    Compute *compute = skep_operator_new(planner, sizeof(Compute),
                                         (SkepOperator){ .next = demand->consumer,
                                                         .plan = plan,
                                                         .state_size = sizeof(ComputeState),
                                                         .open = open_compute,
                                                         .process = project });
    /* On one lane, rand(seed) gives the same numbers each time. */
    compute->base.serial = (skep_exprs_facts(exprs) & SKEP_HAS_NONDETERMINISTIC) != 0;
    compute->n_columns = exprs.n / n_programs;
    compute->n_programs = n_programs;
    compute->programs = skep_new_array(planner->arena, const SkepProgram *, n_programs);
    demand->consumer = &compute->base;
    demand->columns = skep_columns_with(planner->arena, passed, exprs);
    for (size_t i = 0; i < n_programs; i++) {
        SkepExprList list = skep_exprs_slice(exprs, i * compute->n_columns, compute->n_columns);
        compute->programs[i] = skep_program_new(planner->context, list, demand->columns, error);
        if (compute->programs[i] == NULL)
            return NULL;
    }
    return compute;
}

static bool plan_child_of(SkepPlanner *planner, const SkepPlan *child, SkepDemand demand,
                          GError **error)
{
    if (!skep_plan_node(planner, child, demand, error))
        return false;
    skep_add_release(planner, demand.consumer, (GDestroyNotify) skep_operator_release);
    return true;
}

bool skep_plan_computed(SkepPlanner *planner, const SkepPlan *owner, const SkepPlan *child,
                        SkepExprList exprs, SkepDemand demand, GError **error)
{
    demand.columns = (SkepExprList){ 0 };
    for (size_t i = 0; i < exprs.n; i++) {
        const SkepExpr *expr = exprs.items[i];
        while (expr->kind == SKEP_EXPR_ALIAS || expr->kind == SKEP_EXPR_SORT_ORDER)
            expr = skep_expr_child(expr, 0);
        skep_exprs_add(planner->arena, &demand.columns, expr);
    }
    SkepFacts facts = skep_exprs_facts(demand.columns);
    if ((facts & ~SKEP_HAS(SKEP_EXPR_ATTRIBUTE)) == 0)
        return skep_plan_node(planner, child, demand, error);
    if (facts & SKEP_HAS_NONDETERMINISTIC) /* its values depend on which rows came before */
        demand.filters = NULL;
    return add_compute(planner, owner, exprs, 1, (SkepExprList){ 0 }, &demand, error) != NULL &&
           plan_child_of(planner, child, demand, error);
}

bool skep_plan_project(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand,
                       GError **error)
{
    const size_t *places = skep_column_places(planner->arena, demand.columns, plan->exprs);
    SkepExprList exprs = { 0 };
    for (size_t i = 0; i < demand.columns.n; i++)
        skep_exprs_add(planner->arena, &exprs, plan->exprs.items[places[i]]);
    demand.filters =
        skep_sideways_through(planner->arena, demand.filters, plan->exprs, plan->exprs);
    return skep_plan_computed(planner, plan, skep_plan_child(plan, 0), exprs, demand, error);
}

bool skep_plan_filter(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    size_t n_columns = demand.columns.n;
    Compute *compute = add_compute(planner, plan, plan->exprs, 1, demand.columns, &demand, error);
    if (compute == NULL)
        return false;
    compute->base.process = filter;
    compute->n_columns = n_columns;
    demand.row_limit = 0;
    demand.filters = compute->base.serial ? NULL : demand.filters;
    return plan_child_of(planner, skep_plan_child(plan, 0), demand, error);
}

bool skep_plan_expand(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    const size_t *places = skep_column_places(planner->arena, demand.columns, plan->columns);
    size_t n_lists = plan->exprs.n / plan->columns.n;
    SkepExprList exprs = { 0 };
    for (size_t list = 0; list < n_lists; list++) {
        for (size_t i = 0; i < demand.columns.n; i++)
            skep_exprs_add(planner->arena, &exprs,
                           plan->exprs.items[list * plan->columns.n + places[i]]);
    }
    demand = (SkepDemand){ .consumer = demand.consumer };
    return add_compute(planner, plan, exprs, n_lists, (SkepExprList){ 0 }, &demand, error) !=
               NULL &&
           plan_child_of(planner, skep_plan_child(plan, 0), demand, error);
}
