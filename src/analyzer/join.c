/* join.c - resolves joins: ON, USING, NATURAL and LATERAL. */
#include "analyzer/resolver.h"
#include "analyzer/rewrite.h"
#include "functions/bind.h"

typedef struct {
    SkepExprList left, right; /* the columns that are compared, pair by pair */
} Keys;

static SkepName common_names(SkepContext *context, SkepExprList left, SkepExprList right)
{
    SkepColumns others = { right };
    SkepColumns taken = { 0 };
    const char **names = skep_new_array(context->arena, const char *, left.n);
    for (size_t i = 0; i < left.n; i++) {
        const char *name = left.items[i]->name;
        if (skep_columns_first(context, &others, name) != NULL &&
            skep_columns_first(context, &taken, name) == NULL) {
            names[taken.attributes.n] = name;
            skep_columns_add(context->arena, &taken, left.items[i]);
        }
    }
    return (SkepName){ names, taken.attributes.n };
}

/* Of columns with the same name, Spark takes the first. */
static bool find_keys(SkepContext *context, SkepName names, SkepExprList columns, const char *side,
                      SkepExprList *keys, GError **error)
{
    SkepColumns candidates = { columns };
    for (size_t i = 0; i < names.n; i++) {
        const SkepExpr *key = skep_columns_first(context, &candidates, names.parts[i]);
        if (key == NULL)
            return skep_fail(error, SKEP_ERROR_UNRESOLVED_USING_COLUMN_FOR_JOIN,
                             "The %s side of the join has no column %s for USING.", side,
                             skep_identifier_quote(context->arena, names.parts[i]));
        skep_exprs_add(context->arena, keys, key);
    }
    return true;
}

static const SkepExpr *merged_key(SkepContext *context, SkepJoinType type, const SkepExpr *left,
                                  const SkepExpr *right, GError **error)
{
    if (type != SKEP_JOIN_FULL)
        return type == SKEP_JOIN_RIGHT ? right : left;
    SkepArena *arena = context->arena;
    const SkepExpr *either = skep_coerce_children(
        context, skep_expr_of(arena, SKEP_EXPR_COALESCE, skep_exprs_of(arena, left, right, NULL)),
        error);
    return either == NULL ? NULL : skep_alias_new(context, either, left->name);
}

/* Each pair of keys as one column, then the others. The keys that this leaves out stay, hidden. */
static const SkepPlan *merge_keys(SkepContext *context, const SkepPlan *join, const Keys *keys,
                                  GError **error)
{
    SkepArena *arena = context->arena;
    SkepIdMap *joined =
        skep_id_map_of(arena, join->output); /* as nullable as the join makes them */
    SkepIdMap *compared = skep_id_map_of(arena, skep_exprs_concat(arena, keys->left, keys->right));
    SkepExprList items = { 0 };
    for (size_t i = 0; i < keys->left.n; i++) {
        const SkepExpr *key =
            merged_key(context, join->join.type, skep_id_map_get(joined, keys->left.items[i]->id),
                       skep_id_map_get(joined, keys->right.items[i]->id), error);
        if (key == NULL)
            return NULL;
        skep_exprs_add(arena, &items, key);
    }
    SkepIdMap *shown = skep_id_map_of(arena, items);
    for (size_t i = 0; i < join->output.n; i++) {
        SkepExpr draft = *join->output.items[i];
        if (skep_id_map_get(shown, draft.id) != NULL)
            continue;
        draft.hidden |= skep_id_map_get(compared, draft.id) != NULL;
        skep_exprs_add(arena, &items, skep_expr_new(arena, &draft));
    }
    return skep_project_items(arena, items, join);
}

static const SkepPlan *join_by_names(SkepContext *context, SkepPlan *draft, GError **error)
{
    SkepArena *arena = context->arena;
    SkepExprList left = skep_visible_columns(arena, skep_plan_child(draft, 0)->output);
    SkepExprList right = skep_visible_columns(arena, skep_plan_child(draft, 1)->output);
    SkepName names =
        draft->join.natural ? common_names(context, left, right) : draft->join.using_columns;
    Keys keys = { 0 };
    if (!find_keys(context, names, left, "left", &keys.left, error) ||
        !find_keys(context, names, right, "right", &keys.right, error))
        return NULL;
    for (size_t i = 0; i < names.n; i++) {
        const SkepExpr *equal =
            skep_call_new(context, error, "=", keys.left.items[i], keys.right.items[i], NULL);
        if (equal == NULL)
            return NULL;
        skep_exprs_add(arena, &draft->exprs, equal);
    }
    draft->join.natural = false;
    draft->join.using_columns = (SkepName){ 0 };
    const SkepPlan *join = skep_plan_new(arena, draft);
    return merge_keys(context, join, &keys, error);
}

/* LATERAL explode(...) needs no join: it generates from each left row. */
static const SkepPlan *generate_from_left(SkepContext *context, const SkepPlan *left,
                                          const SkepPlan *right)
{
    const SkepPlan *generate = right;
    while (generate->kind == SKEP_PLAN_ALIAS || generate->kind == SKEP_PLAN_PROJECT) {
        for (size_t i = 0; i < generate->exprs.n; i++) {
            const SkepExpr *value = skep_expr_without_alias(generate->exprs.items[i]);
            if (value->kind != SKEP_EXPR_ATTRIBUTE ||
                generate->exprs.n != skep_plan_child(generate, 0)->output.n ||
                value->id != skep_plan_child(generate, 0)->output.items[i]->id)
                return NULL;
        }
        generate = skep_plan_child(generate, 0);
    }
    if (generate->kind != SKEP_PLAN_GENERATE || !skep_is_one_row(skep_plan_child(generate, 0)))
        return NULL;

    SkepArena *arena = context->arena;
    SkepPlan draft = *generate;
    draft.children = skep_plans_of(arena, left, NULL);
    draft.columns = right->output;
    draft.exprs = skep_exprs_of(arena,
                                skep_change_references(arena, generate->exprs.items[0],
                                                       SKEP_EXPR_OUTER, SKEP_EXPR_ATTRIBUTE),
                                NULL);
    return skep_plan_new(arena, &draft);
}

const SkepPlan *skep_resolve_join(SkepAnalyzer *analyzer, const SkepScope *outer,
                                  const SkepPlan *plan, GError **error)
{
    SkepArena *arena = analyzer->arena;
    const SkepPlan *left = skep_resolve_plan(analyzer, outer, skep_plan_child(plan, 0), error);
    if (left == NULL)
        return NULL;
    SkepScope left_scope = skep_scope_new(analyzer, NULL, left->output);
    const SkepPlan *right = skep_resolve_plan(analyzer, plan->join.lateral ? &left_scope : outer,
                                              skep_plan_child(plan, 1), error);
    if (right == NULL)
        return NULL;

    SkepPlan draft = *plan;
    draft.children = skep_plans_of(arena, left, right, NULL);
    draft.exprs = (SkepExprList){ 0 };
    draft.join.lateral = plan->join.lateral && skep_outer_references(arena, right).n > 0;
    if (plan->join.natural || plan->join.using_columns.n > 0)
        return join_by_names(analyzer->context, &draft, error);
    if (plan->exprs.n > 0) {
        SkepScope scope =
            skep_scope_new(analyzer, outer, skep_exprs_concat(arena, left->output, right->output));
        if (!skep_resolve_exprs(&scope, plan->exprs, &draft.exprs, error))
            return NULL;
    }
    const SkepPlan *generate = NULL;
    if (draft.join.lateral && draft.join.type == SKEP_JOIN_INNER && draft.exprs.n == 0)
        generate = generate_from_left(analyzer->context, left, right);
    return generate != NULL ? generate : skep_plan_new(arena, &draft);
}
