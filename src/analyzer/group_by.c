/* group_by.c - resolves GROUP BY: expressions, aliases, ordinals and ALL. */
#include "analyzer/rewrite.h"
#include "analyzer/select.h"

const SkepSetting skep_setting_group_by_aliases = {
    .name = "spark.sql.groupByAliases",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether GROUP BY can name an alias of the select list.",
};

static bool find_key(const SkepScope *scope, const SkepExpr *name, const SkepExpr **found,
                     GError **error)
{
    SkepSelect *select = scope->clause;
    if (!skep_columns_find(scope->context, scope->input, name, found, error))
        return false;
    if (*found != NULL || name->path.n > 1 ||
        !skep_settings_boolean(scope->context->settings, &skep_setting_group_by_aliases))
        return true;
    /* Of several items with the name, Spark takes the first. */
    const SkepExpr *alias =
        skep_columns_first(scope->context, &select->aliases, name->path.parts[0]);
    if (alias != NULL)
        *found = skep_expr_without_alias(skep_id_map_get(select->defined, alias->id));
    return true;
}

static const SkepExpr *key_at(const SkepSelect *select, const SkepExpr *ordinal, GError **error)
{
    int32_t position = (int32_t) ordinal->id;
    if (position < 1 || (size_t) position > select->items.n) {
        skep_fail_at(error, SKEP_ERROR_GROUP_BY_POS_OUT_OF_RANGE, ordinal->span,
                     "GROUP BY position %d is not in the select list (valid range is [1, %zu]).",
                     position, select->items.n);
        return NULL;
    }
    const SkepExpr *key = skep_expr_without_alias(select->items.items[position - 1]);
    if (!skep_expr_has(key, SKEP_HAS(SKEP_EXPR_AGGREGATE)))
        return key;
    skep_fail_at(error, SKEP_ERROR_GROUP_BY_POS_AGGREGATE, ordinal->span,
                 "GROUP BY %d refers to %s, which holds an aggregate function.", position,
                 skep_quote_expr(select->arena, key));
    return NULL;
}

static bool check_key(const SkepSelect *select, const SkepExpr *key, SkepSpan span, GError **error)
{
    if (skep_expr_has(key, SKEP_HAS(SKEP_EXPR_AGGREGATE)))
        return skep_fail_at(error, SKEP_ERROR_GROUP_BY_AGGREGATE, span,
                            "Aggregate functions are not allowed in GROUP BY, but it has %s.",
                            skep_quote_expr(select->arena, key));
    if (skep_expr_has(key, SKEP_HAS(SKEP_EXPR_WINDOW)))
        return skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_EXPR_FOR_OPERATOR, span,
                            "Window functions are not allowed in GROUP BY, but it has %s.",
                            skep_quote_expr(select->arena, key));
    if (skep_reads_any(key, select->defined))
        return skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_FEATURE__LATERAL_COLUMN_ALIAS_IN_GROUP_BY,
                            span,
                            "GROUP BY cannot read a lateral column alias or a generated "
                            "column, as in %s.",
                            skep_quote_expr(select->arena, key));
    return true;
}

static bool resolve_elements(SkepSelect *select, const SkepScope *scope, SkepExprList written,
                             SkepExprList *resolved, GError **error);

/* A key, or a list of keys or of further lists. */
static const SkepExpr *resolve_element(SkepSelect *select, const SkepScope *scope,
                                       const SkepExpr *written, GError **error)
{
    if (written->kind == SKEP_EXPR_GROUPING_SETS || written->kind == SKEP_EXPR_TUPLE) {
        SkepExprList children = { 0 };
        if (!resolve_elements(select, scope, written->children, &children, error))
            return NULL;
        return skep_expr_with_children(select->arena, written, children);
    }
    const SkepExpr *key = written->kind == SKEP_EXPR_ORDINAL
                              ? key_at(select, written, error)
                              : skep_resolve_expr(scope, written, error);
    if (key == NULL || !check_key(select, key, written->span, error))
        return NULL;
    if (key->kind != SKEP_EXPR_LITERAL)
        return skep_trim_aliases(select->arena, key);
    /* Without a place it is no ordinal, should the plan be analyzed again. */
    SkepExpr draft = *key;
    draft.span = SKEP_NO_SPAN;
    return skep_expr_new(select->arena, &draft);
}

static bool resolve_elements(SkepSelect *select, const SkepScope *scope, SkepExprList written,
                             SkepExprList *resolved, GError **error)
{
    for (size_t i = 0; i < written.n; i++) {
        if (written.items[i]->kind == SKEP_EXPR_STAR) {
            if (!skep_expand_star(scope, written.items[i], resolved, error))
                return false;
            continue;
        }
        const SkepExpr *element = resolve_element(select, scope, written.items[i], error);
        if (element == NULL)
            return false;
        skep_exprs_add(select->arena, resolved, element);
    }
    return true;
}

static bool reads_input_outside_aggregates(const SkepSelect *select, const SkepExpr *expr)
{
    if (expr->kind == SKEP_EXPR_ATTRIBUTE)
        return skep_id_map_get(select->defined, expr->id) == NULL;
    for (size_t i = 0; expr->kind != SKEP_EXPR_AGGREGATE && i < expr->children.n; i++) {
        if (reads_input_outside_aggregates(select, skep_expr_child(expr, i)))
            return true;
    }
    return false;
}

static bool group_by_all(SkepSelect *select, const SkepScope *scope, SkepSpan span, GError **error)
{
    bool needs_keys = false;
    for (size_t i = 0; i < select->items.n; i++) {
        const SkepExpr *value = skep_expr_without_alias(select->items.items[i]);
        bool reads_input = reads_input_outside_aggregates(select, value);
        if (skep_expr_has(value, SKEP_HAS(SKEP_EXPR_AGGREGATE)))
            needs_keys |= reads_input;
        else if ((reads_input || !skep_reads_any(value, select->defined)) &&
                 !resolve_elements(select, scope, (SkepExprList){ &value, 1 }, &select->keys,
                                   error))
            return false;
    }
    if (select->keys.n == 0 && needs_keys)
        return skep_fail_at(
            error, SKEP_ERROR_UNRESOLVED_ALL_IN_GROUP_BY, span,
            "Cannot infer the keys of GROUP BY ALL from the select list. Name them.");
    return true;
}

static bool is_all(const SkepScope *scope, SkepExprList written)
{
    const SkepExpr *key = written.n == 1 ? written.items[0] : NULL;
    const SkepExpr *column = NULL;
    return key != NULL && key->kind == SKEP_EXPR_NAME && key->path.n == 1 &&
           g_ascii_strcasecmp(key->path.parts[0], "all") == 0 &&
           find_key(scope, key, &column, NULL) && column == NULL;
}

static bool is_commutative(const SkepExpr *call)
{
    static const char *const names[] = { "+", "*", "=", "<=>", "&", "|", "^", NULL };
    return call->children.n == 2 && g_strv_contains(names, call->name);
}

static bool equal_but_for_order(const SkepExpr *a, const SkepExpr *b)
{
    if (skep_expr_equal(a, b))
        return true;
    if (a->kind != b->kind || (a->kind != SKEP_EXPR_CALL && a->kind != SKEP_EXPR_CAST) ||
        a->depth != b->depth || a->call.function != b->call.function ||
        a->call.mode != b->call.mode || a->children.n != b->children.n ||
        skep_expr_has(a, SKEP_HAS_NONDETERMINISTIC) || !skep_type_equal(a->type, b->type))
        return false;
    if (a->kind == SKEP_EXPR_CALL && is_commutative(a) &&
        skep_expr_equal(skep_expr_child(a, 0), skep_expr_child(b, 1)) &&
        skep_expr_equal(skep_expr_child(a, 1), skep_expr_child(b, 0)))
        return true;
    for (size_t i = 0; i < a->children.n; i++) {
        if (!equal_but_for_order(skep_expr_child(a, i), skep_expr_child(b, i)))
            return false;
    }
    return true;
}

static const SkepExpr *match_key(const SkepExpr *part, void *data)
{
    const SkepExprList *keys = data;
    if (part->kind == SKEP_EXPR_AGGREGATE || part->children.n == 0)
        return part;
    for (size_t i = 0; i < keys->n; i++) {
        if (equal_but_for_order(part, keys->items[i]))
            return keys->items[i];
    }
    return NULL;
}

const SkepExpr *skep_select_match_keys(const SkepSelect *select, const SkepExpr *expr)
{
    if (!(skep_exprs_facts(select->keys) & SKEP_HAS(SKEP_EXPR_CALL)))
        return expr;
    return skep_replace_parts(select->arena, expr, match_key, (void *) &select->keys);
}

bool skep_select_resolve_keys(SkepSelect *select, SkepExprList written, size_t n_listed,
                              GError **error)
{
    SkepScope scope = select->scope;
    scope.find = find_key;
    scope.clause = select;
    select->aggregates = true;
    if (is_all(&scope, written))
        return group_by_all(select, &scope, written.items[0]->span, error);

    SkepExprList elements = { 0 };
    if (!resolve_elements(select, &scope, written, &elements, error))
        return false;
    if (skep_exprs_facts(elements) & SKEP_HAS(SKEP_EXPR_GROUPING_SETS))
        return skep_select_expand_grouping(select, elements, n_listed, error);
    for (size_t i = 0; i < elements.n; i++)
        skep_exprs_add(select->arena, &select->keys,
                       skep_trim_aliases(select->arena, elements.items[i]));
    return true;
}
