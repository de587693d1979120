/* recursion.c - resolves a recursive CTE, whose anchor decides its columns. */
#include "analyzer/resolver.h"
#include "analyzer/rewrite.h"

typedef struct {
    uint32_t id;
    bool found;
} Search;

static bool find_reference(const SkepPlan *plan, void *data)
{
    Search *search = data;
    search->found |= plan->kind == SKEP_PLAN_CTE_REFERENCE && plan->cte.id == search->id;
    return !search->found;
}

static bool reads_itself(const SkepPlan *plan, uint32_t id)
{
    Search search = { .id = id };
    skep_plan_visit(plan, SKEP_HAS_PLAN(SKEP_PLAN_CTE_REFERENCE), find_reference, &search);
    return search.found;
}

/* Whether a round's rows can be worked on apart from the earlier rounds', as this child. */
static bool works_by_rounds(const SkepPlan *plan, size_t child)
{
    if (plan->kind == SKEP_PLAN_AGGREGATE || plan->kind == SKEP_PLAN_WINDOW)
        return false;
    if (plan->kind != SKEP_PLAN_JOIN || plan->join.type == SKEP_JOIN_INNER)
        return true;
    return plan->join.type != SKEP_JOIN_FULL && child == (plan->join.type == SKEP_JOIN_RIGHT);
}

static bool find_misplaced_reference(const SkepPlan *plan, void *data)
{
    Search *search = data;
    for (size_t i = 0; i < plan->children.n && !search->found; i++)
        search->found =
            !works_by_rounds(plan, i) && reads_itself(skep_plan_child(plan, i), search->id);
    return !search->found;
}

static bool check_places(const SkepPlan *step, uint32_t id, GError **error)
{
    Search search = { .id = id };
    skep_plan_visit(step, SKEP_HAS_PLAN(SKEP_PLAN_CTE_REFERENCE), find_misplaced_reference,
                    &search);
    return !search.found ||
           skep_fail(error, SKEP_ERROR_INVALID_RECURSIVE_REFERENCE__PLACE,
                     "A recursive CTE cannot read itself under an aggregate or a window, on the "
                     "padded side of an outer join, or on the right of a semi or anti join.");
}

static const SkepPlan *cast_to_anchor(SkepContext *context, const SkepPlan *step,
                                      SkepExprList columns, GError **error)
{
    SkepArena *arena = context->arena;
    if (step->output.n != columns.n) {
        skep_fail(error, SKEP_ERROR_NUM_COLUMNS_MISMATCH,
                  "The anchor of the recursive CTE has %zu columns, but its step has %zu.",
                  columns.n, step->output.n);
        return NULL;
    }
    const SkepType **types = skep_new_array(arena, const SkepType *, columns.n);
    for (size_t i = 0; i < columns.n; i++) {
        const SkepType *given = step->output.items[i]->type;
        types[i] = columns.items[i]->type;
        const SkepType *wider = skep_wider_type(arena, given, types[i], context->ansi);
        if (!skep_type_same_shape(wider != NULL ? wider : given, types[i])) {
            skep_fail(error, SKEP_ERROR_CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE,
                      "Column %s of the recursive CTE is %s in the anchor, which cannot hold the "
                      "step's %s. Cast the anchor.",
                      skep_identifier_quote(arena, columns.items[i]->name),
                      skep_type_sql(arena, types[i]), skep_type_sql(arena, given));
            return NULL;
        }
    }
    return skep_cast_columns(context, step, types, error);
}

const SkepPlan *skep_resolve_recursion(SkepAnalyzer *analyzer, const SkepScope *outer,
                                       const SkepPlan *plan, GError **error)
{
    SkepContext *context = analyzer->context;
    SkepArena *arena = analyzer->arena;
    const SkepPlan *anchor = skep_resolve_subplan(analyzer, outer, skep_plan_child(plan, 0), error);
    if (anchor != NULL && plan->syntax->column_names.n > 0)
        anchor = skep_rename_columns(context, anchor, plan->syntax->column_names, error);
    if (anchor == NULL)
        return NULL;

    SkepPlan draft = *plan;
    draft.syntax = NULL;
    for (size_t i = 0; i < anchor->output.n; i++) {
        const SkepExpr *column = anchor->output.items[i];
        skep_exprs_add(arena, &draft.columns,
                       skep_attribute_new(context, column->name, column->type, true));
    }
    skep_id_map_put(analyzer->cte_columns, plan->cte.id,
                    skep_expr_of(arena, SKEP_EXPR_TUPLE, draft.columns));
    const SkepPlan *step = skep_resolve_subplan(analyzer, outer, skep_plan_child(plan, 1), error);
    if (step != NULL)
        step = cast_to_anchor(context, step, draft.columns, error);
    if (step == NULL || !check_places(step, plan->cte.id, error))
        return NULL;
    draft.children = skep_plans_of(arena, anchor, step, NULL);
    return skep_plan_new(arena, &draft);
}
