/* select.c - one SELECT with its clauses, up to ORDER BY. */
#include "parser/grammar.h"

static const SkepPlan *take_hint(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepPlan hint = {
        .kind = SKEP_PLAN_HINT,
        .path = skep_name_of(parser, skep_take_identifier(parser)),
    };
    if (!take(parser, "( )") && take(parser, "(")) {
        hint.exprs = skep_take_list(parser, skep_take_primary);
        skep_expect(parser, ")");
    }
    return skep_make_plan(parser, start, hint, skep_one_row_new(parser->arena));
}

SkepPlanList skep_take_hints(SkepParser *parser)
{
    SkepPlanList hints = { 0 };
    while (take(parser, "/*+")) {
        while (is_name(parser->token)) {
            skep_plans_add(parser->arena, &hints, take_hint(parser));
            take(parser, ",");
        }
        skep_expect(parser, "*/");
    }
    return hints;
}

const SkepPlan *skep_apply_hints(SkepParser *parser, SkepPlanList hints, const SkepPlan *query)
{
    for (size_t i = hints.n; i-- > 0;)
        query = skep_make_plan(parser, parser->token - 1, *hints.items[i], query);
    return query;
}

static const SkepExpr *take_grouping_set(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepExprList keys = { 0 };
    if (take(parser, "( )"))
        return skep_make_node(parser, start, SKEP_EXPR_TUPLE, keys);
    const SkepExpr *key = skep_take_expression(parser);
    bool is_list = start->initial == '(' && skep_is_row_constructor(key);
    return skep_make_node(parser, start, SKEP_EXPR_TUPLE,
                          is_list ? key->children : list_of(parser, key));
}

static const SkepExpr *make_grouping(SkepParser *parser, const SkepToken *start,
                                     SkepGroupingKind kind, SkepExprList sets)
{
    SkepExpr grouping = { .kind = SKEP_EXPR_GROUPING_SETS, .grouping = kind, .children = sets };
    return skep_make_expr(parser, start, grouping);
}

static bool at_grouping(const SkepParser *parser)
{
    return at_any(parser, "ROLLUP (,CUBE (,GROUPING SETS (");
}

static const SkepExpr *take_grouping(SkepParser *parser)
{
    if (!at_grouping(parser))
        return take_grouping_set(parser);
    const SkepToken *start = parser->token;
    SkepGroupingKind kind = SKEP_GROUPING_SETS;
    if (!take(parser, "GROUPING SETS"))
        kind = advance(parser)->initial == 'R' ? SKEP_GROUPING_ROLLUP : SKEP_GROUPING_CUBE;
    skep_expect(parser, "(");
    skep_parser_enter(parser);
    SkepExprList sets =
        skep_take_list(parser, kind == SKEP_GROUPING_SETS ? take_grouping : take_grouping_set);
    skep_parser_leave(parser);
    skep_expect(parser, ")");
    for (size_t i = 0; kind != SKEP_GROUPING_SETS && i < sets.n; i++) {
        if (sets.items[i]->children.n == 0)
            skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT, sets.items[i]->span,
                             "ROLLUP and CUBE take no empty set.");
    }
    return make_grouping(parser, start, kind, sets);
}

static const SkepExpr *take_key(SkepParser *parser)
{
    return at_grouping(parser) ? take_grouping(parser) : skep_take_expression(parser);
}

static SkepExprList tuple_for_each(SkepParser *parser, const SkepToken *start, SkepExprList keys)
{
    SkepExprList sets = { 0 };
    for (size_t i = 0; i < keys.n; i++)
        skep_exprs_add(
            parser->arena, &sets,
            skep_make_node(parser, start, SKEP_EXPR_TUPLE, list_of(parser, keys.items[i])));
    return sets;
}

static void take_group_by(SkepParser *parser, SkepPlan *aggregate)
{
    const SkepToken *start = parser->token;
    SkepExprList keys = skep_take_list(parser, take_key);
    if (at_any(parser, "WITH ROLLUP,WITH CUBE,GROUPING SETS") &&
        (skep_exprs_facts(keys) & SKEP_HAS(SKEP_EXPR_GROUPING_SETS)))
        skep_syntax_error(parser, NULL);
    if (take_any(parser, "WITH ROLLUP,WITH CUBE")) {
        SkepGroupingKind kind =
            parser->token[-1].initial == 'R' ? SKEP_GROUPING_ROLLUP : SKEP_GROUPING_CUBE;
        keys = list_of(parser,
                       make_grouping(parser, start, kind, tuple_for_each(parser, start, keys)));
    } else if (at(parser, "GROUPING SETS")) {
        aggregate->syntax = skep_make_syntax(parser, (SkepSyntax){ .n_listed_keys = keys.n });
        skep_exprs_add(parser->arena, &keys, take_grouping(parser));
    }
    aggregate->exprs = keys;
    aggregate->n_keys = keys.n;
}

static const SkepPlan *try_condition(SkepParser *parser, const char *keyword, SkepPlanKind kind,
                                     const SkepPlan *input)
{
    const SkepToken *start = parser->token;
    if (!take(parser, keyword))
        return input;
    return skep_make_plan_over(parser, start, kind, list_of(parser, skep_take_expression(parser)),
                               input);
}

/* v:a.b is called b, also under casts. */
static const char *variant_field_name(const SkepExpr *item)
{
    while (item->kind == SKEP_EXPR_CAST)
        item = skep_expr_child(item, 0);
    bool is_path = item->kind == SKEP_EXPR_UNRESOLVED_CALL && item->call.operator_form;
    return is_path ? item->name : NULL;
}

/* A column may be called `from`, but a relation after that word is the sign of a slip. */
static const SkepExpr *take_select_item(SkepParser *parser)
{
    const SkepToken *next = peek(parser, 1);
    bool is_relation = is_name(next) && !spells_any(parser, next, "FROM,AS,IS");
    if (at(parser, "FROM") && (is_relation || next->initial == '(')) {
        if (parser->token[-1].initial == ',')
            skep_parser_fail(parser, SKEP_ERROR_TRAILING_COMMA_IN_SELECT, parser->token[-1].span,
                             "Remove the comma before FROM.");
        skep_syntax_error(parser, "an expression");
    }
    const SkepToken *start = parser->token;
    const SkepExpr *item = skep_take_named_expression(parser);
    if (variant_field_name(item) != NULL)
        return skep_make_alias(parser, start, item, variant_field_name(item));
    return skep_star_if_pattern(parser, start, item);
}

static bool at_transform_script(const SkepParser *parser)
{
    return at(parser, "TRANSFORM (") && spells_any(parser, after_closing(parser, peek(parser, 1)),
                                                   "USING,ROW FORMAT,RECORDWRITER");
}

SkepExprList skep_take_select_list(SkepParser *parser)
{
    return skep_take_list(parser, take_select_item);
}

const SkepPlan *skep_take_select(SkepParser *parser, const SkepPlan *from)
{
    const SkepToken *start = parser->token;
    if (!take(parser, "SELECT") || at_transform_script(parser))
        skep_parser_refuse(parser, start,
                           "TRANSFORM, MAP and REDUCE scripts. Write the function in SQL with "
                           "CREATE FUNCTION ... RETURN, or as a native function");
    SkepPlanList hints = skep_take_hints(parser);
    bool is_column = spells_any(parser, peek(parser, 1), ",,.,FROM");
    bool distinct = !is_column && !take(parser, "ALL") && take(parser, "DISTINCT");
    SkepExprList results = skep_take_select_list(parser);
    if (from == NULL)
        from = take(parser, "FROM") ? skep_take_from(parser) : skep_one_row_new(parser->arena);
    const SkepPlan *query = skep_try_lateral_views(parser, from);
    query = try_condition(parser, "WHERE", SKEP_PLAN_FILTER, query);

    SkepPlan select = { .kind = SKEP_PLAN_PROJECT };
    if (at_any(parser, "GROUP BY,HAVING"))
        select.kind = SKEP_PLAN_AGGREGATE;
    if (take(parser, "GROUP BY"))
        take_group_by(parser, &select);
    skep_exprs_add_all(parser->arena, &select.exprs, results);
    query = skep_make_plan(parser, start, select, query);
    query = try_condition(parser, "HAVING", SKEP_PLAN_HAVING, query);

    SkepPlan definitions;
    bool has_windows = skep_try_window_definitions(parser, &definitions);
    query = try_condition(parser, "QUALIFY", SKEP_PLAN_QUALIFY, query);
    has_windows = has_windows || skep_try_window_definitions(parser, &definitions);
    if (distinct)
        query = skep_make_plan(parser, start, (SkepPlan){ .kind = SKEP_PLAN_DISTINCT }, query);
    if (has_windows)
        query = skep_make_plan(parser, start, definitions, query);
    return skep_apply_hints(parser, hints, query);
}
