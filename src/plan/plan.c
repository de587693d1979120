/* plan.c - makes a plan node from a draft, and derives its output and summary fields. */
#include "plan/plan.h"

static bool all_named(SkepExprList exprs)
{
    for (size_t i = 0; i < exprs.n; i++) {
        if (exprs.items[i]->kind != SKEP_EXPR_ATTRIBUTE && exprs.items[i]->kind != SKEP_EXPR_ALIAS)
            return false;
    }
    return true;
}

static bool same_shapes(SkepExprList a, SkepExprList b)
{
    for (size_t i = 0; i < MIN(a.n, b.n); i++) {
        if (!skep_type_same_shape(a.items[i]->type, b.items[i]->type))
            return false;
    }
    return a.n == b.n;
}

static SkepExprList child_output(const SkepPlan *plan, size_t index)
{
    return skep_plan_child(plan, index)->output;
}

static SkepExprList aggregate_results(const SkepPlan *plan)
{
    return skep_exprs_slice(plan->exprs, plan->n_keys, plan->exprs.n - plan->n_keys);
}

/* For a node whose children and expressions are resolved. */
static bool is_resolved(const SkepPlan *plan)
{
    const SkepFacts to_extract = SKEP_HAS(SKEP_EXPR_WINDOW) | SKEP_HAS_GENERATOR;
    switch (plan->kind) {
    case SKEP_PLAN_PROJECT:
        return all_named(plan->exprs) &&
               !(skep_exprs_facts(plan->exprs) & (to_extract | SKEP_HAS(SKEP_EXPR_AGGREGATE)));
    case SKEP_PLAN_AGGREGATE:
        return all_named(aggregate_results(plan)) &&
               !(skep_exprs_facts(aggregate_results(plan)) & to_extract);
    case SKEP_PLAN_INTERSECT:
    case SKEP_PLAN_EXCEPT:
        return same_shapes(child_output(plan, 0), child_output(plan, 1));
    case SKEP_PLAN_UNION:
    case SKEP_PLAN_RECURSION:
        return plan->columns.n == child_output(plan, 0).n;
    case SKEP_PLAN_JOIN:
        return !plan->join.natural && plan->join.using_columns.n == 0;
    default:
        return plan->kind >= SKEP_PLAN_ALIAS;
    }
}

static SkepExprList to_attributes(SkepArena *arena, SkepExprList before, SkepExprList named)
{
    SkepExprList attributes = skep_exprs_copy(arena, before);
    for (size_t i = 0; i < named.n; i++)
        skep_exprs_add(arena, &attributes, skep_expr_to_attribute(arena, named.items[i]));
    return attributes;
}

static SkepExprList qualify(SkepArena *arena, SkepExprList attributes, SkepName qualifier)
{
    SkepExprList qualified = { 0 };
    for (size_t i = 0; i < attributes.n; i++) {
        SkepExpr *copy = skep_arena_copy(arena, attributes.items[i], sizeof(SkepExpr));
        copy->path = qualifier;
        skep_exprs_add(arena, &qualified, copy);
    }
    return qualified;
}

static void add_side(SkepArena *arena, SkepExprList *output, SkepExprList side, bool padded)
{
    for (size_t i = 0; i < side.n; i++) {
        const SkepExpr *attribute = side.items[i];
        if (padded && !attribute->nullable) {
            SkepExpr *copy = skep_arena_copy(arena, attribute, sizeof(SkepExpr));
            copy->nullable = true;
            attribute = copy;
        }
        skep_exprs_add(arena, output, attribute);
    }
}

static SkepExprList join_output(SkepArena *arena, const SkepPlan *plan)
{
    SkepJoinType type = plan->join.type;
    if (type == SKEP_JOIN_SEMI || type == SKEP_JOIN_ANTI)
        return child_output(plan, 0);
    if (type == SKEP_JOIN_MARK)
        return skep_exprs_concat(arena, child_output(plan, 0), plan->columns);
    SkepExprList output = { 0 };
    add_side(arena, &output, child_output(plan, 0),
             type == SKEP_JOIN_RIGHT || type == SKEP_JOIN_FULL);
    add_side(arena, &output, child_output(plan, 1),
             type != SKEP_JOIN_INNER && type != SKEP_JOIN_RIGHT);
    return output;
}

static SkepExprList derive_output(SkepArena *arena, const SkepPlan *plan)
{
    const SkepExprList none = { 0 };
    switch (plan->kind) {
    case SKEP_PLAN_COMMAND:
    case SKEP_PLAN_VALUES:
    case SKEP_PLAN_RANGE:
    case SKEP_PLAN_SCAN:
    case SKEP_PLAN_EXPAND:
    case SKEP_PLAN_UNION:
    case SKEP_PLAN_CTE_REFERENCE:
    case SKEP_PLAN_RECURSION:
        return plan->columns;
    case SKEP_PLAN_ALIAS:
        return qualify(arena, child_output(plan, 0), plan->path);
    case SKEP_PLAN_AGGREGATE:
        return to_attributes(arena, none, aggregate_results(plan));
    case SKEP_PLAN_PROJECT:
    case SKEP_PLAN_GROUP:
        return to_attributes(arena, none, plan->exprs);
    case SKEP_PLAN_WINDOW:
        return to_attributes(arena, child_output(plan, 0), plan->exprs);
    case SKEP_PLAN_GENERATE:
        return skep_exprs_concat(arena, child_output(plan, 0), plan->columns);
    case SKEP_PLAN_JOIN:
        return join_output(arena, plan);
    case SKEP_PLAN_WITH:
        return child_output(plan, plan->children.n - 1);
    default:
        return child_output(plan, 0);
    }
}

static bool add_subquery_facts(const SkepExpr *expr, void *facts)
{
    if (expr->kind == SKEP_EXPR_SUBQUERY)
        *(SkepFacts *) facts |= expr->subquery.plan->facts;
    return true;
}

const SkepPlan *skep_plan_new(SkepArena *arena, const SkepPlan *draft)
{
    SkepPlan *plan = skep_arena_copy(arena, draft, sizeof *draft);
    plan->facts = SKEP_HAS_PLAN(plan->kind);
    plan->resolved = plan->syntax == NULL;
    plan->depth = 1;
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = skep_plan_child(plan, i);
        plan->facts |= child->facts;
        plan->resolved &= child->resolved;
        plan->depth = MAX(plan->depth, child->depth + 1);
    }
    for (size_t i = 0; i < plan->exprs.n; i++) {
        const SkepExpr *expr = plan->exprs.items[i];
        plan->facts |= expr->facts;
        plan->resolved &= expr->resolved;
        if (skep_expr_has(expr, SKEP_HAS(SKEP_EXPR_SUBQUERY))) {
            skep_expr_visit(expr, SKEP_HAS(SKEP_EXPR_SUBQUERY), add_subquery_facts, &plan->facts);
            plan->depth = MAX(plan->depth, expr->depth + 1);
        }
    }
    plan->resolved = plan->resolved && is_resolved(plan);
    plan->output = plan->resolved ? derive_output(arena, plan) : (SkepExprList){ 0 };
    return plan;
}

const SkepPlan *skep_plan_with_children(SkepArena *arena, const SkepPlan *plan,
                                        SkepPlanList children)
{
    bool same = children.n == plan->children.n;
    for (size_t i = 0; same && i < children.n; i++)
        same = children.items[i] == skep_plan_child(plan, i);
    if (same)
        return plan;
    SkepPlan draft = *plan;
    draft.children = children;
    return skep_plan_new(arena, &draft);
}

const SkepPlan *skep_plan_with_child(SkepArena *arena, const SkepPlan *plan, size_t index,
                                     const SkepPlan *child)
{
    if (child == skep_plan_child(plan, index))
        return plan;
    SkepPlanList children = { 0 };
    for (size_t i = 0; i < plan->children.n; i++)
        skep_plans_add(arena, &children, i == index ? child : skep_plan_child(plan, i));
    return skep_plan_with_children(arena, plan, children);
}

const SkepPlan *skep_plan_with_exprs(SkepArena *arena, const SkepPlan *plan, SkepExprList exprs)
{
    if (skep_exprs_identical(plan->exprs, exprs))
        return plan;
    SkepPlan draft = *plan;
    draft.exprs = exprs;
    return skep_plan_new(arena, &draft);
}
