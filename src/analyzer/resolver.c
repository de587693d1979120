/* resolver.c - ResolveQuery: the walk that picks, for each node of a plan, the rule of steps.h that
 * resolves it. */
#include "analyzer/resolver.h"

#include "analyzer/rewrite.h"
#include "analyzer/steps.h"
#include "functions/bind.h"

static const SkepPlan *resolve_children(SkepAnalyzer *analyzer, const SkepScope *outer,
                                        const SkepPlan *plan, GError **error)
{
    SkepResolver *resolve = plan->kind == SKEP_PLAN_COMMAND || plan->kind == SKEP_PLAN_WITH
                                ? skep_resolve_subplan
                                : skep_resolve_plan;
    SkepPlanList children = { 0 };
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *child = resolve(analyzer, outer, skep_plan_child(plan, i), error);
        if (child == NULL)
            return NULL;
        skep_plans_add(analyzer->arena, &children, child);
    }
    return skep_plan_with_children(analyzer->arena, plan, children);
}

/* For a node whose expressions just read its children's columns. */
static const SkepPlan *resolve_references(SkepAnalyzer *analyzer, const SkepScope *outer,
                                          const SkepPlan *plan, GError **error)
{
    plan = resolve_children(analyzer, outer, plan, error);
    if (plan == NULL || plan->exprs.n == 0)
        return plan;
    SkepScope scope = skep_scope_new(analyzer, outer, skep_plan_input(analyzer->arena, plan));
    SkepExprList exprs = { 0 };
    if (!skep_resolve_exprs(&scope, plan->exprs, &exprs, error))
        return NULL;
    return skep_plan_with_exprs(analyzer->arena, plan, exprs);
}

const SkepPlan *skep_rename_columns(SkepContext *context, const SkepPlan *plan, SkepName names,
                                    GError **error)
{
    if (names.n != plan->output.n) {
        skep_fail(error, SKEP_ERROR_ASSIGNMENT_ARITY_MISMATCH,
                  "The number of column aliases, %zu, differs from the number of columns, %zu.",
                  names.n, plan->output.n);
        return NULL;
    }
    SkepExprList items = { 0 };
    for (size_t i = 0; i < names.n; i++)
        skep_exprs_add(context->arena, &items,
                       skep_alias_new(context, plan->output.items[i], names.parts[i]));
    return skep_project_items(context->arena, items, plan);
}

const SkepPlan *skep_cast_columns(SkepContext *context, const SkepPlan *plan,
                                  const SkepType *const *types, GError **error)
{
    SkepExprList items = skep_exprs_copy(context->arena, plan->output);
    for (size_t i = 0; i < items.n; i++) {
        const SkepExpr *cast = skep_cast_new(context, items.items[i], types[i], error);
        if (cast == NULL)
            return NULL;
        if (cast != items.items[i])
            items.items[i] = skep_alias_new(context, cast, items.items[i]->name);
    }
    return skep_project_items(context->arena, items, plan);
}

static bool check_alias_count(const SkepPlan *written, const SkepPlan *table, SkepName names,
                              GError **error)
{
    if (names.n == table->output.n)
        return true;
    if (written->kind == SKEP_PLAN_INLINE_TABLE)
        return skep_fail(error, SKEP_ERROR_INVALID_INLINE_TABLE__NUM_COLUMNS_MISMATCH,
                         "The inline table has %zu column names, but %zu values in each row.",
                         names.n, table->output.n);
    if (written->kind == SKEP_PLAN_TABLE_FUNCTION)
        return skep_fail(error, SKEP_ERROR_NUM_TABLE_VALUE_ALIASES_MISMATCH,
                         "Function %s gives %zu columns, but there are %zu aliases.",
                         written->path.parts[written->path.n - 1], table->output.n, names.n);
    return true;
}

static const SkepPlan *resolve_alias(SkepAnalyzer *analyzer, const SkepScope *outer,
                                     const SkepPlan *plan, GError **error)
{
    const SkepPlan *written = skep_plan_child(plan, 0);
    bool keeps_hidden = written->kind == SKEP_PLAN_TABLE_FUNCTION && plan->syntax == NULL;
    const SkepPlan *child = keeps_hidden ? skep_resolve_plan(analyzer, outer, written, error)
                                         : skep_resolve_subplan(analyzer, outer, written, error);
    if (child != NULL && plan->syntax != NULL && plan->syntax->column_names.n > 0) {
        SkepName names = plan->syntax->column_names;
        if (!check_alias_count(written, child, names, error))
            return NULL;
        child = skep_rename_columns(analyzer->context, child, names, error);
    }
    if (child == NULL)
        return NULL;
    SkepPlan draft = *plan;
    draft.syntax = NULL;
    draft.children = skep_plans_of(analyzer->arena, child, NULL);
    return skep_plan_new(analyzer->arena, &draft);
}

typedef struct {
    const SkepRule *rule;
    SkepResolver *resolve;
} Step;

static const Step *step_for(SkepPlanKind kind)
{
    static const Step references = { &skep_step_resolve_references, resolve_references };
    static const Step select = { &skep_step_resolve_select_lists, skep_resolve_select };
    static const Step set = { &skep_step_widen_set_operation_types, skep_resolve_set_operation };
    static const Step others[SKEP_PLAN_RECURSION + 1] = {
        [SKEP_PLAN_ALIAS] = { &skep_step_resolve_column_aliases, resolve_alias },
        [SKEP_PLAN_JOIN] = { &skep_step_resolve_joins, skep_resolve_join },
        [SKEP_PLAN_INLINE_TABLE] = { &skep_step_resolve_inline_tables, skep_resolve_inline_table },
        [SKEP_PLAN_TABLE_FUNCTION] = { &skep_step_resolve_table_functions,
                                       skep_resolve_table_function },
        [SKEP_PLAN_GENERATE] = { &skep_step_resolve_generate, skep_resolve_lateral_view },
        [SKEP_PLAN_CTE] = { &skep_step_resolve_with_ctes, skep_resolve_cte },
        [SKEP_PLAN_CTE_REFERENCE] = { &skep_step_resolve_with_ctes, skep_resolve_cte_reference },
        [SKEP_PLAN_RECURSION] = { &skep_step_resolve_recursions, skep_resolve_recursion },
        [SKEP_PLAN_PIVOT] = { &skep_step_resolve_pivots, skep_resolve_pivot },
        [SKEP_PLAN_UNPIVOT] = { &skep_step_resolve_unpivots, skep_resolve_unpivot },
        [SKEP_PLAN_PIPE] = { &skep_step_resolve_pipe_operators, skep_resolve_pipe },
    };
    switch (kind) {
    case SKEP_PLAN_PROJECT:
    case SKEP_PLAN_AGGREGATE:
    case SKEP_PLAN_HAVING:
    case SKEP_PLAN_QUALIFY:
    case SKEP_PLAN_DISTINCT:
    case SKEP_PLAN_REPARTITION:
    case SKEP_PLAN_SORT:
    case SKEP_PLAN_LIMIT:
        return &select;
    case SKEP_PLAN_UNION:
    case SKEP_PLAN_INTERSECT:
    case SKEP_PLAN_EXCEPT:
        return &set;
    default:
        return others[kind].resolve != NULL ? &others[kind] : &references;
    }
}

const SkepPlan *skep_resolve_plan(SkepAnalyzer *analyzer, const SkepScope *outer,
                                  const SkepPlan *plan, GError **error)
{
    SkepContext *context = analyzer->context;
    /* Even a CTE of constants has to be made known to its references. */
    if (plan->resolved && plan->kind != SKEP_PLAN_CTE)
        return plan;
    if (!skep_check_stack(error) || !skep_context_check(context, error))
        return NULL;

    const Step *step = step_for(plan->kind);
    SkepRuleRun run = skep_step_begin(context);
    const SkepPlan *resolved = step->resolve(analyzer, outer, plan, error);
    if (resolved != NULL && resolved->depth > SKEP_MAX_DEPTH) {
        skep_fail(error, SKEP_ERROR_NESTING_TOO_DEEP,
                  "The query is nested more than %d levels deep.", SKEP_MAX_DEPTH);
        resolved = NULL;
    }
    if (resolved != NULL && !resolved->resolved) {
        skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "%s left a node unresolved.", step->rule->name);
        resolved = NULL;
    }
    if (resolved == NULL)
        skep_error_locate(error, plan->span);
    return skep_step_end_at_plan(context, step->rule, run, plan, resolved);
}

const SkepPlan *skep_resolve_subplan(SkepAnalyzer *analyzer, const SkepScope *outer,
                                     const SkepPlan *plan, GError **error)
{
    plan = skep_resolve_plan(analyzer, outer, plan, error);
    return plan == NULL ? NULL : skep_drop_hidden_columns(analyzer->arena, plan);
}

static bool is_unknown_name(const GError *error)
{
    return g_error_matches(error, SKEP_ERROR, SKEP_ERROR_UNRESOLVED_COLUMN__WITH_SUGGESTION) ||
           g_error_matches(error, SKEP_ERROR, SKEP_ERROR_UNRESOLVED_COLUMN__WITHOUT_SUGGESTION);
}

/* An unknown table or name leaves the plan as it is, for the catalog's rules or CheckAnalysis. */
static const SkepPlan *resolve_query(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    SkepAnalyzer *analyzer = call->owner;
    if (skep_plan_has(plan, SKEP_HAS_PLAN(SKEP_PLAN_UNRESOLVED_RELATION)))
        return plan;
    g_clear_error(&analyzer->unresolved);
    const SkepPlan *resolved =
        skep_resolve_subplan(analyzer, analyzer->parameters, plan, &analyzer->unresolved);
    if (resolved != NULL)
        return resolved;
    if (is_unknown_name(analyzer->unresolved))
        return plan;
    g_propagate_error(error, g_steal_pointer(&analyzer->unresolved));
    return NULL;
}

const SkepRule skep_resolve_query = {
    .name = "ResolveQuery",
    .whole_plan = true,
    .unresolved_only = true,
    .apply = resolve_query,
    .steps = skep_resolution_steps,
};
