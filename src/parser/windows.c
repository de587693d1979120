/* windows.c - OVER (...) and the WINDOW clause. */
#include "parser/grammar.h"

static SkepFrameBound take_bound(SkepParser *parser, SkepExprList *children)
{
    if (take(parser, "UNBOUNDED PRECEDING"))
        return SKEP_BOUND_UNBOUNDED_PRECEDING;
    if (take(parser, "UNBOUNDED FOLLOWING"))
        return SKEP_BOUND_UNBOUNDED_FOLLOWING;
    if (take(parser, "CURRENT ROW"))
        return SKEP_BOUND_CURRENT_ROW;
    skep_exprs_add(parser->arena, children, skep_take_value(parser));
    if (take(parser, "PRECEDING"))
        return SKEP_BOUND_PRECEDING;
    skep_expect(parser, "FOLLOWING");
    return SKEP_BOUND_FOLLOWING;
}

static void take_frame(SkepParser *parser, SkepExpr *window)
{
    window->window.has_frame = true;
    window->window.by_rows = spells(parser, advance(parser), "ROWS");
    bool has_end = take(parser, "BETWEEN");
    window->window.start = take_bound(parser, &window->children);
    window->window.end = SKEP_BOUND_CURRENT_ROW;
    if (has_end) {
        skep_expect(parser, "AND");
        window->window.end = take_bound(parser, &window->children);
    }
}

static void take_specification(SkepParser *parser, SkepExpr *window)
{
    SkepExprList keys = { 0 };
    SkepExprList order = { 0 };
    if (take_any(parser, "PARTITION BY,DISTRIBUTE BY,CLUSTER BY"))
        keys = skep_take_list(parser, skep_take_expression);
    if (take_any(parser, "ORDER BY,SORT BY"))
        order = skep_take_list(parser, skep_take_sort_order);
    skep_exprs_add_all(parser->arena, &window->children, keys);
    skep_exprs_add_all(parser->arena, &window->children, order);
    window->window.n_partition = keys.n;
    window->window.n_order = order.n;
    if (at_any(parser, "ROWS,RANGE"))
        take_frame(parser, window);
}

const SkepExpr *skep_take_window(SkepParser *parser, const SkepToken *start,
                                 const SkepExpr *function)
{
    SkepExpr window = { .kind = SKEP_EXPR_WINDOW, .children = list_of(parser, function) };
    window.window = (SkepWindowInfo){ 0 };
    bool enclosed = take(parser, "(");
    if (!enclosed || (is_name(parser->token) && spells(parser, peek(parser, 1), ")")))
        window.window.reference = skep_take_whole_identifier(parser);
    else
        take_specification(parser, &window);
    if (enclosed)
        skep_expect(parser, ")");
    return skep_make_expr(parser, start, window);
}

static void replace_references(SkepParser *parser, SkepExprList windows, GHashTable *by_name)
{
    for (size_t i = 0; i < windows.n && parser->error == NULL; i++) {
        const char *name = windows.items[i]->window.reference;
        if (name == NULL)
            continue;
        const SkepExpr *target = g_hash_table_lookup(by_name, name);
        if (target == NULL)
            skep_parser_fail(parser, SKEP_ERROR_INVALID_SQL_SYNTAX__UNRESOLVED_WINDOW_REFERENCE,
                             windows.items[i]->span, "There is no window called `%s`.", name);
        else if (target->window.reference != NULL)
            skep_parser_fail(parser, SKEP_ERROR_INVALID_SQL_SYNTAX__INVALID_WINDOW_REFERENCE,
                             windows.items[i]->span, "The window `%s` only names another.", name);
        else
            windows.items[i] = target;
    }
}

bool skep_try_window_definitions(SkepParser *parser, SkepPlan *definitions)
{
    if (!take(parser, "WINDOW"))
        return false;
    g_autoptr(GHashTable) by_name = g_hash_table_new(skep_identifier_hash, skep_identifier_equal);
    SkepSyntax syntax = { 0 };
    *definitions = (SkepPlan){ .kind = SKEP_PLAN_WINDOW_DEFINITIONS };
    do {
        const SkepToken *start = parser->token;
        const char *name = skep_take_whole_identifier(parser);
        skep_expect(parser, "AS");
        const SkepExpr *window = skep_take_window(parser, start, skep_make_null(parser));
        if (!g_hash_table_insert(by_name, (char *) name, (SkepExpr *) window))
            skep_parser_fail(parser, SKEP_ERROR_INVALID_SQL_SYNTAX__REPETITIVE_WINDOW_DEFINITION,
                             start->span, "The window `%s` is defined twice.", name);
        skep_name_add(parser, &syntax.column_names, name);
        skep_exprs_add(parser->arena, &definitions->exprs, window);
    } while (take(parser, ","));
    replace_references(parser, definitions->exprs, by_name);
    definitions->syntax = skep_make_syntax(parser, syntax);
    return true;
}
