/* select_clauses.c - resolves HAVING, QUALIFY and ORDER BY, which see both a select's input and its
 * output, and rewrites them to read only its items. */
#include "analyzer/rewrite.h"
#include "analyzer/select.h"
#include "functions/bind.h"

typedef struct {
    SkepSelect *select;
    bool input_first; /* as in HAVING; ORDER BY prefers the output */
    /* With GROUP BY a + 1, `a` is the input's in HAVING a + 1 > 0, but may be an alias in HAVING
     * a > 0. The first reading is tried first. */
    bool whole_keys_only;
    bool took_part_of_key;
    bool took_output;            /* for a name that the input has too */
    const SkepExpr *unreachable; /* a column that the clause reads, but the items cannot give */
} Clause;

static bool is_part_of(const SkepExpr *part, const SkepExpr *whole)
{
    bool found = skep_expr_equal(part, whole);
    for (size_t i = 0; !found && i < whole->children.n; i++)
        found = is_part_of(part, skep_expr_child(whole, i));
    return found;
}

static bool is_grouped(Clause *clause, const SkepExpr *column)
{
    SkepExprList keys = clause->select->keys;
    for (size_t i = 0; i < keys.n; i++) {
        if (is_part_of(keys.items[i], column))
            return true;
    }
    for (size_t i = 0; i < keys.n && !clause->whole_keys_only; i++) {
        if (is_part_of(column, keys.items[i])) {
            clause->took_part_of_key = true;
            return true;
        }
    }
    return false;
}

static const SkepExpr *inline_item(const SkepExpr *part, void *data)
{
    const SkepSelect *select = data;
    if (part->kind != SKEP_EXPR_ATTRIBUTE)
        return NULL;
    const SkepExpr *item = skep_id_map_get(select->defined, part->id);
    return item != NULL ? skep_expr_without_alias(item) : part;
}

static bool find_in_clause(const SkepScope *scope, const SkepExpr *name, const SkepExpr **found,
                           GError **error)
{
    Clause *clause = scope->clause;
    SkepSelect *select = clause->select;
    g_autoptr(GError) input_error = NULL;
    g_autoptr(GError) output_error = NULL;
    const SkepExpr *input;
    const SkepExpr *output;
    if (!skep_columns_find(scope->context, scope->input, name, &input, &input_error))
        input = NULL;
    if (!skep_columns_find(scope->context, &select->output, name, &output, &output_error))
        output = NULL;

    bool prefers_input = scope->in_aggregate || output == NULL ||
                         (clause->input_first && input != NULL &&
                          (!select->aggregates || is_grouped(clause, input)));
    *found = prefers_input && input != NULL ? input : output;
    clause->took_output |= input != NULL && *found == output;
    if (clause->input_first && output_error != NULL && input != NULL && !scope->in_aggregate &&
        select->aggregates && !is_grouped(clause, input))
        *found = NULL;
    if (*found != NULL && *found == output && scope->in_aggregate)
        *found = skep_replace_parts(scope->arena, output, inline_item, select);
    if (*found != NULL || (input_error == NULL && output_error == NULL))
        return true;
    g_propagate_error(error, g_error_copy(output_error != NULL ? output_error : input_error));
    return false;
}

static const SkepExpr *existing_item(SkepSelect *select, const SkepExpr *part)
{
    if (part->kind == SKEP_EXPR_ATTRIBUTE && skep_id_map_get(select->defined, part->id) != NULL)
        return part;
    ptrdiff_t found = skep_index_find(select->arena, &select->item_index, select->items, part);
    if (found >= 0 && (size_t) found < select->n_visible)
        return select->output.attributes.items[found];
    if (found < 0 || select->closed)
        return NULL;
    return skep_expr_to_attribute(select->arena, select->items.items[found]);
}

static const SkepExpr *read_from_items(const SkepExpr *part, void *data)
{
    Clause *clause = data;
    SkepSelect *select = clause->select;
    const SkepFacts varying =
        SKEP_HAS(SKEP_EXPR_ATTRIBUTE) | SKEP_HAS(SKEP_EXPR_AGGREGATE) | SKEP_HAS(SKEP_EXPR_WINDOW);
    if (!skep_expr_has(part, varying))
        return part;
    const SkepExpr *item = existing_item(select, part);
    if (item != NULL)
        return item;

    bool is_column = part->kind == SKEP_EXPR_ATTRIBUTE;
    bool is_aggregate = part->kind == SKEP_EXPR_AGGREGATE;
    bool can_be_item =
        select->aggregates ? is_aggregate || skep_select_is_key(select, part) : is_column;
    if (can_be_item && !select->closed)
        return skep_item_for(select->context, &select->items, &select->item_index, part);
    if (is_column && clause->unreachable == NULL)
        clause->unreachable = part;
    return NULL;
}

static const SkepExpr *resolve_in_clause(Clause *clause, const SkepExpr *written, GError **error)
{
    SkepSelect *select = clause->select;
    SkepScope scope = select->scope;
    scope.find = find_in_clause;
    scope.clause = clause;
    const SkepExpr *expr = skep_resolve_expr(&scope, written, error);
    if (expr == NULL)
        return NULL;
    expr = skep_select_match_keys(select, skep_trim_aliases(select->arena, expr));
    expr = skep_replace_parts(select->arena, expr, read_from_items, clause);
    const SkepExpr *column = clause->unreachable;
    if (column == NULL)
        return expr;
    skep_fail_unresolved_column(select->arena, (SkepName){ &column->name, 1 }, column->span,
                                select->output.attributes, error);
    return NULL;
}

const SkepExpr *skep_select_resolve_condition(SkepSelect *select, const SkepExpr *written,
                                              GError **error)
{
    Clause clause = { .select = select, .input_first = true };
    const SkepExpr *condition = resolve_in_clause(&clause, written, error);
    if (condition == NULL && clause.took_part_of_key) {
        g_clear_error(error);
        clause = (Clause){ .select = select, .input_first = true, .whole_keys_only = true };
        condition = resolve_in_clause(&clause, written, error);
    }
    const SkepType *boolean = skep_type(SKEP_TYPE_BOOLEAN);
    if (condition == NULL ||
        !skep_can_cast(condition->type, boolean, skep_context_mode(select->context)))
        return condition;
    return skep_cast_new(select->context, condition, boolean, error);
}

static bool order_by_position(SkepSelect *select, const SkepExpr *order, SkepExprList columns,
                              SkepExprList *resolved, GError **error)
{
    int32_t position = (int32_t) skep_expr_child(order, 0)->id;
    if (position < 1 || (size_t) position > columns.n)
        return skep_fail_at(error, SKEP_ERROR_ORDER_BY_POS_OUT_OF_RANGE, order->span,
                            "ORDER BY position %d is not in the select list (valid range is "
                            "[1, %zu]).",
                            position, columns.n);
    skep_exprs_add(select->arena, resolved,
                   skep_sort_order_new(select->arena, columns.items[position - 1], order->order));
    return true;
}

static bool is_all(SkepSelect *select, SkepExprList written)
{
    if (written.n != 1 || written.items[0]->kind != SKEP_EXPR_SORT_ORDER)
        return false;
    const SkepExpr *key = skep_expr_child(written.items[0], 0);
    const SkepExpr *column = NULL;
    return key->kind == SKEP_EXPR_NAME && key->path.n == 1 &&
           g_ascii_strcasecmp(key->path.parts[0], "all") == 0 &&
           skep_columns_find(select->context, &select->output, key, &column, NULL) &&
           column == NULL &&
           skep_columns_find(select->context, select->scope.input, key, &column, NULL) &&
           column == NULL;
}

/* Where an item's type does not suit, as for a[0], Spark takes the input's column of that name. */
static const SkepExpr *resolve_sort_key(SkepSelect *select, const SkepExpr *written, GError **error)
{
    Clause clause = { .select = select };
    const SkepExpr *key = resolve_in_clause(&clause, written, error);
    if (key != NULL || !clause.took_output || !skep_expr_has(written, SKEP_HAS(SKEP_EXPR_EXTRACT)))
        return key;
    g_clear_error(error);
    return resolve_in_clause(&(Clause){ .select = select, .input_first = true }, written, error);
}

bool skep_select_resolve_order(SkepSelect *select, SkepExprList written, SkepExprList *resolved,
                               GError **error)
{
    SkepArena *arena = select->arena;
    SkepExprList columns = skep_visible_columns(arena, select->output.attributes);
    if (is_all(select, written)) {
        for (size_t i = 0; i < columns.n; i++)
            skep_exprs_add(arena, resolved,
                           skep_sort_order_new(arena, columns.items[i], written.items[0]->order));
        return true;
    }
    for (size_t i = 0; i < written.n; i++) {
        const SkepExpr *order = written.items[i];
        if (order->kind == SKEP_EXPR_SORT_ORDER &&
            skep_expr_child(order, 0)->kind == SKEP_EXPR_ORDINAL) {
            if (!order_by_position(select, order, columns, resolved, error))
                return false;
            continue;
        }
        order = resolve_sort_key(select, order, error);
        if (order == NULL)
            return false;
        skep_exprs_add(arena, resolved, order);
    }
    return true;
}
