/* cte.c - CTESubstitution, which ties names to their WITH, and the resolution of both.
 *
 * A CTE stays one definition with references to it; the optimizer decides whether to inline it. */
#include "analyzer/resolver.h"
#include "analyzer/rewrite.h"

const SkepSetting skep_setting_recursion_level_limit = {
    .name = "spark.sql.cteRecursionLevelLimit",
    .type = SKEP_SETTING_INTEGER,
    .default_value = "100",
    .minimum = -1,
    .maximum = INT32_MAX,
    .doc =
        "How many rounds a recursive CTE without MAX RECURSION LEVEL may take; -1 for any number.",
};

/* A CTE that is in scope, and those that it hides. */
typedef struct Visible {
    const char *name;
    uint32_t id;
    size_t n_references;
    struct Visible *next;
} Visible;

typedef struct {
    SkepContext *context;
    Visible *visible;
} Substitution;

/* Marks a reference that has no columns yet. */
static const SkepSyntax awaits_columns = { 0 };

static const SkepPlan *substitute(const SkepPlan *plan, void *data, GError **error);

static const SkepPlan *substitute_name(const Substitution *substitution, const SkepPlan *relation)
{
    SkepArena *arena = substitution->context->arena;
    Visible *cte = relation->path.n == 1 ? substitution->visible : NULL;
    while (cte != NULL &&
           !skep_names_match(substitution->context, cte->name, relation->path.parts[0]))
        cte = cte->next;
    if (cte == NULL)
        return relation;
    cte->n_references++;
    SkepPlan draft = { .kind = SKEP_PLAN_CTE_REFERENCE,
                       .span = relation->span,
                       .path = relation->path,
                       .syntax = &awaits_columns,
                       .cte = { .id = cte->id } };
    SkepPlanList reference = skep_plans_of(arena, skep_plan_new(arena, &draft), NULL);
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_ALIAS,
                                             .span = relation->span,
                                             .children = reference,
                                             .path = relation->path });
}

/* The last input of the UNION ALL is the step, and those before it are the anchor. */
static const SkepPlan *recursion_new(SkepContext *context, const SkepPlan *cte,
                                     const SkepPlan *query, uint32_t id, GError **error)
{
    SkepArena *arena = context->arena;
    size_t n_children = query->children.n;
    if (query->kind == SKEP_PLAN_WITH) {
        const SkepPlan *last =
            recursion_new(context, cte, skep_plan_child(query, n_children - 1), id, error);
        return last == NULL ? NULL : skep_plan_with_child(arena, query, n_children - 1, last);
    }
    if (query->kind != SKEP_PLAN_UNION) {
        bool distinct =
            query->kind == SKEP_PLAN_DISTINCT && skep_plan_child(query, 0)->kind == SKEP_PLAN_UNION;
        skep_fail_at(error,
                     distinct ? SKEP_ERROR_UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE
                              : SKEP_ERROR_INVALID_RECURSIVE_CTE,
                     cte->span, "The recursive CTE %s must have the form: anchor UNION ALL step.",
                     skep_name_quote(arena, cte->path));
        return NULL;
    }
    SkepPlan anchor = *query;
    anchor.children.n--;
    int64_t limit = skep_settings_number(context->settings, &skep_setting_recursion_level_limit);
    limit = cte->cte.max_rounds != 0 ? cte->cte.max_rounds : limit;
    const SkepSyntax *names = skep_plan_child(cte, 0)->syntax;
    return skep_plan_new(
        arena, &(SkepPlan){
                   .kind = SKEP_PLAN_RECURSION,
                   .span = cte->span,
                   .path = cte->path,
                   .children = skep_plans_of(arena, skep_plan_new(arena, &anchor),
                                             skep_plan_child(query, n_children - 1), NULL),
                   .syntax = names != NULL ? names : &awaits_columns,
                   .cte = { id, limit < 0 ? INT64_MAX : limit },
               });
}

static const SkepPlan *substitute_in_definition(Substitution inner, const SkepPlan *cte,
                                                bool recursive, GError **error)
{
    SkepContext *context = inner.context;
    Visible self = { cte->path.parts[0], skep_context_new_id(context), 0, inner.visible };
    if (recursive)
        inner.visible = &self;
    const SkepPlan *alias = substitute(skep_plan_child(cte, 0), &inner, error);
    if (alias != NULL && self.n_references > 0) {
        const SkepPlan *query =
            recursion_new(context, cte, skep_plan_child(alias, 0), self.id, error);
        alias = query == NULL ? NULL : skep_plan_with_child(context->arena, alias, 0, query);
    }
    if (alias == NULL)
        return NULL;
    SkepPlan draft = *cte;
    draft.children = skep_plans_of(context->arena, alias, NULL);
    draft.cte.id = skep_context_new_id(context);
    return skep_plan_new(context->arena, &draft);
}

static const SkepPlan *substitute_with(Substitution inner, const SkepPlan *with, GError **error)
{
    SkepArena *arena = inner.context->arena;
    SkepPlan draft = { .kind = SKEP_PLAN_WITH, .span = with->span };
    size_t n_definitions = with->children.n - 1;
    for (size_t i = 0; i < n_definitions; i++) {
        const SkepPlan *cte = substitute_in_definition(inner, skep_plan_child(with, i),
                                                       with->syntax->recursive, error);
        if (cte == NULL)
            return NULL;
        skep_plans_add(arena, &draft.children, cte);
        Visible *visible = skep_new(arena, Visible);
        *visible = (Visible){ cte->path.parts[0], cte->cte.id, 0, inner.visible };
        inner.visible = visible;
    }
    const SkepPlan *query = substitute(skep_plan_child(with, n_definitions), &inner, error);
    if (query == NULL)
        return NULL;
    skep_plans_add(arena, &draft.children, query);
    return skep_plan_new(arena, &draft);
}

static const SkepPlan *substitute(const SkepPlan *plan, void *data, GError **error)
{
    Substitution *substitution = data;
    if (plan->resolved)
        return plan;
    if (plan->kind == SKEP_PLAN_UNRESOLVED_RELATION)
        return substitute_name(substitution, plan);
    if (plan->kind == SKEP_PLAN_UNRESOLVED_WITH)
        return skep_check_stack(error) ? substitute_with(*substitution, plan, error) : NULL;
    return skep_plan_map_inputs(substitution->context->arena, plan, substitute, data, error);
}

static const SkepPlan *substitute_ctes(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    return substitute(plan, &(Substitution){ call->context, NULL }, error);
}

const SkepRule skep_cte_substitution = {
    .name = "CTESubstitution",
    .needs = SKEP_HAS_PLAN(SKEP_PLAN_UNRESOLVED_WITH),
    .whole_plan = true,
    .apply = substitute_ctes,
};

const SkepPlan *skep_resolve_cte(SkepAnalyzer *analyzer, const SkepScope *outer,
                                 const SkepPlan *plan, GError **error)
{
    const SkepPlan *query = skep_resolve_subplan(analyzer, outer, skep_plan_child(plan, 0), error);
    if (query == NULL)
        return NULL;
    skep_id_map_put(analyzer->cte_columns, plan->cte.id,
                    skep_expr_of(analyzer->arena, SKEP_EXPR_TUPLE, query->output));
    return skep_plan_with_child(analyzer->arena, plan, 0, query);
}

const SkepPlan *skep_resolve_cte_reference(SkepAnalyzer *analyzer, const SkepScope *outer,
                                           const SkepPlan *plan, GError **error)
{
    const SkepExpr *columns = skep_id_map_get(analyzer->cte_columns, plan->cte.id);
    if (columns == NULL) {
        skep_fail(error, SKEP_ERROR_INVALID_RECURSIVE_REFERENCE__PLACE,
                  "The recursive CTE %s can read itself only after its last UNION ALL.",
                  skep_name_quote(analyzer->arena, plan->path));
        return NULL;
    }
    SkepPlan draft = *plan;
    draft.syntax = NULL;
    draft.columns = skep_new_attributes_like(analyzer->context, columns->children);
    return skep_plan_new(analyzer->arena, &draft);
}
