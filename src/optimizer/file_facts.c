/* file_facts.c - ReadFileFacts: input_file_name() and its kin become columns of the scan that the
 * rows come from, and are carried up to where they are asked for. */
#include "optimizer/rules.h"
#include "storage/relation.h"

static const char *const fact_functions[] = {
    [SKEP_FILE_NAME] = "input_file_name",
    [SKEP_FILE_BLOCK_START] = "input_file_block_start",
    [SKEP_FILE_BLOCK_LENGTH] = "input_file_block_length",
    [SKEP_FILE_MODIFIED] = "input_file_modified",
};

#define N_FACTS G_N_ELEMENTS(fact_functions)

static SkepExprList new_facts(SkepContext *context)
{
    SkepExprList facts = { 0 };
    for (size_t i = 0; i < N_FACTS; i++) {
        const SkepType *type = skep_type(i == SKEP_FILE_NAME ? SKEP_TYPE_STRING : SKEP_TYPE_BIGINT);
        skep_exprs_add(context->arena, &facts,
                       skep_attribute_new(context, fact_functions[i], type, false));
    }
    return facts;
}

static SkepExprList last_facts(SkepExprList list)
{
    return skep_exprs_slice(list, list.n - N_FACTS, N_FACTS);
}

/* These give the plan's own columns followed by the facts, or NULL with *error set. */

static const SkepPlan *with_facts(SkepContext *context, const SkepPlan *plan, GError **error);

static const SkepPlan *with_no_file(SkepContext *context, const SkepPlan *plan)
{
    SkepArena *arena = context->arena;
    SkepExprList exprs = skep_exprs_copy(arena, plan->output);
    for (size_t i = 0; i < N_FACTS; i++) {
        const SkepExpr *value = i == SKEP_FILE_NAME
                                    ? skep_literal_text(arena, "")
                                    : skep_literal_integer(arena, skep_type(SKEP_TYPE_BIGINT), -1);
        skep_exprs_add(arena, &exprs, skep_alias_new(context, value, fact_functions[i]));
    }
    return skep_plan_over(arena, SKEP_PLAN_PROJECT, exprs, plan);
}

static const SkepPlan *scan_with_facts(SkepContext *context, const SkepPlan *scan)
{
    SkepArena *arena = context->arena;
    SkepPlan draft = *scan;
    if (scan->scan.attributes.n == scan->scan.relation->schema->n_fields) {
        SkepExprList facts = new_facts(context);
        draft.scan.attributes = skep_exprs_concat(arena, scan->scan.attributes, facts);
        draft.columns = skep_exprs_concat(arena, scan->columns, facts);
    }
    return skep_plan_new(arena, &draft);
}

static const SkepPlan *union_with_facts(SkepContext *context, const SkepPlan *plan, GError **error)
{
    SkepPlan draft = *plan;
    draft.children = (SkepPlanList){ 0 };
    draft.columns = skep_exprs_concat(context->arena, plan->columns, new_facts(context));
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = with_facts(context, skep_plan_child(plan, i), error);
        if (child == NULL)
            return NULL;
        skep_plans_add(context->arena, &draft.children, child);
    }
    return skep_plan_new(context->arena, &draft);
}

/* Which child's rows still know their file above this node; -1 if none's do. */
static ptrdiff_t source_child(const SkepPlan *plan)
{
    if (plan->children.n == 0 || plan->kind == SKEP_PLAN_GROUP || plan->kind == SKEP_PLAN_EXPAND ||
        plan->kind == SKEP_PLAN_RECURSION)
        return -1;
    if (plan->kind == SKEP_PLAN_JOIN)
        return plan->join.type <= SKEP_JOIN_FULL &&
               !skep_plan_has(skep_plan_child(plan, 0), SKEP_HAS_PLAN(SKEP_PLAN_SCAN));
    return (ptrdiff_t) plan->children.n - 1;
}

static const SkepPlan *with_facts(SkepContext *context, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = context->arena;
    if (!skep_check_stack(error))
        return NULL;
    if (plan->kind == SKEP_PLAN_SCAN)
        return scan_with_facts(context, plan);
    if (plan->kind == SKEP_PLAN_UNION)
        return union_with_facts(context, plan, error);
    ptrdiff_t index = source_child(plan);
    if (index < 0)
        return with_no_file(context, plan);
    const SkepPlan *child = with_facts(context, skep_plan_child(plan, (size_t) index), error);
    if (child == NULL)
        return NULL;
    SkepExprList facts = last_facts(child->output);
    bool projects = plan->kind == SKEP_PLAN_PROJECT;
    const SkepPlan *input =
        projects ? child : skep_plan_with_child(arena, plan, (size_t) index, child);
    SkepExprList exprs = skep_exprs_copy(arena, projects ? plan->exprs : plan->output);
    for (size_t i = 0; i < N_FACTS; i++) {
        /* Under new names, since the node may already pass these on for an earlier call. */
        const SkepExpr *fact =
            input->output.items[skep_exprs_find_id(input->output, facts.items[i]->id)];
        skep_exprs_add(arena, &exprs, skep_alias_new(context, fact, fact->name));
    }
    return skep_plan_over(arena, SKEP_PLAN_PROJECT, exprs, input);
}

static const SkepExpr *replace_call(const SkepExpr *expr, void *data, GError **error)
{
    const SkepExprList *facts = data;
    for (size_t i = 0; i < N_FACTS; i++) {
        if (skep_expr_is_call(expr, fact_functions[i]))
            return facts->items[i];
    }
    return expr;
}

static bool find_call(const SkepExpr *expr, void *found)
{
    for (size_t i = 0; i < N_FACTS; i++)
        *(bool *) found |= skep_expr_is_call(expr, fact_functions[i]);
    return true;
}

static const SkepPlan *read_file_facts(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    bool asks = false;
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_expr_visit(plan->exprs.items[i], SKEP_HAS_NONDETERMINISTIC, find_call, &asks);
    if (!asks || plan->children.n != 1)
        return plan;
    const SkepPlan *child = with_facts(call->context, skep_plan_child(plan, 0), error);
    if (child == NULL)
        return NULL;
    SkepExprList facts = last_facts(child->output);
    const SkepPlan *rewritten = skep_plan_rewrite_exprs(
        call->arena, skep_plan_with_child(call->arena, plan, 0, child), SKEP_BOTTOM_UP,
        SKEP_HAS_NONDETERMINISTIC, replace_call, &facts, error);
    if (rewritten == NULL || rewritten->output.n == plan->output.n)
        return rewritten;
    return skep_plan_over(call->arena, SKEP_PLAN_PROJECT, plan->output, rewritten);
}

const SkepRule skep_read_file_facts = {
    .name = "ReadFileFacts",
    .needs = SKEP_HAS_NONDETERMINISTIC,
    .walk = SKEP_BOTTOM_UP,
    .apply = read_file_facts,
};
