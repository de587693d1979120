/* pipes.c - the steps of a query in pipe syntax: TABLE t |> WHERE a > 1 |> SELECT b. */
#include "parser/grammar.h"

static const SkepPlan *make_step(SkepParser *parser, const SkepToken *start, SkepPipeKind kind,
                                 SkepExprList exprs, size_t n_keys, const SkepPlan *input)
{
    SkepPlan step = {
        .kind = SKEP_PLAN_PIPE,
        .exprs = exprs,
        .n_keys = n_keys,
        .syntax = skep_make_syntax(parser, (SkepSyntax){ .pipe = kind }),
    };
    return skep_make_plan(parser, start, step, input);
}

static const SkepPlan *barrier(SkepParser *parser, const SkepToken *start, const SkepPlan *input)
{
    return make_step(parser, start, SKEP_PIPE_BARRIER, (SkepExprList){ 0 }, 0, input);
}

static const SkepPlan *take_select(SkepParser *parser, const SkepToken *start,
                                   const SkepPlan *input)
{
    SkepPlanList hints = skep_take_hints(parser);
    bool distinct = !take(parser, "ALL") && take(parser, "DISTINCT");
    SkepExprList results = skep_take_select_list(parser);
    const SkepPlan *step = make_step(parser, start, SKEP_PIPE_SELECT, results, 0, input);
    if (distinct)
        step = skep_make_plan(parser, start, (SkepPlan){ .kind = SKEP_PLAN_DISTINCT }, step);
    SkepPlan definitions;
    if (skep_try_window_definitions(parser, &definitions))
        step = skep_make_plan(parser, start, definitions, step);
    return skep_apply_hints(parser, hints, step);
}

static const SkepPlan *take_set(SkepParser *parser, const SkepToken *start, const SkepPlan *input)
{
    do {
        const SkepToken *column = parser->token;
        const char *name = skep_take_identifier(parser);
        if (at(parser, "."))
            skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT, column->span,
                             "|> SET takes a plain column name, without dots.");
        skep_expect(parser, "=");
        const SkepExpr *value = skep_make_alias(parser, column, skep_take_expression(parser), name);
        input = make_step(parser, start, SKEP_PIPE_SET, list_of(parser, value), 0, input);
    } while (take(parser, ","));
    return input;
}

static const SkepPlan *take_where(SkepParser *parser, const SkepToken *start, const SkepPlan *input)
{
    const SkepExpr *condition = skep_take_expression(parser);
    if (at(parser, "WINDOW"))
        skep_parser_fail(parser, SKEP_ERROR_NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE__WINDOW_CLAUSE,
                         parser->token->span, "|> WHERE takes no WINDOW clause.");
    return skep_make_plan_over(parser, start, SKEP_PLAN_FILTER, list_of(parser, condition),
                               barrier(parser, start, input));
}

static void refuse_grouping(SkepParser *parser, const char *phrases)
{
    if (at_any(parser, phrases))
        skep_parser_fail(parser,
                         SKEP_ERROR_UNSUPPORTED_FEATURE__PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE,
                         parser->token->span, "|> AGGREGATE groups only by plain expressions.");
}

static const SkepExpr *take_key(SkepParser *parser)
{
    refuse_grouping(parser, "ROLLUP (,CUBE (,GROUPING SETS");
    return skep_take_named_expression(parser);
}

static const SkepPlan *take_aggregate(SkepParser *parser, const SkepToken *start,
                                      const SkepPlan *input)
{
    SkepExprList aggregates = { 0 };
    SkepExprList exprs = { 0 };
    if (at_kind(parser, SKEP_TOKEN_END) || at_any(parser, "|>,)"))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT, start->span,
                         "|> AGGREGATE needs aggregates, a GROUP BY, or both.");
    if (!at(parser, "GROUP BY"))
        aggregates = skep_take_list(parser, skep_take_named_expression);
    if (take(parser, "GROUP BY"))
        exprs = skep_take_list(parser, take_key);
    refuse_grouping(parser, "WITH ROLLUP,WITH CUBE,GROUPING SETS");
    size_t n_keys = exprs.n;
    skep_exprs_add_all(parser->arena, &exprs, aggregates);
    return make_step(parser, start, SKEP_PIPE_AGGREGATE, exprs, n_keys, input);
}

static const SkepPlan *take_organization(SkepParser *parser, const SkepToken *start,
                                         const SkepPlan *input)
{
    if (at(parser, "WINDOW"))
        skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_FEATURE__CLAUSE_WITH_PIPE_OPERATORS,
                         start->span, "A WINDOW clause belongs to |> SELECT.");
    const SkepPlan *step = skep_take_organization(parser, barrier(parser, start, input));
    if (step->kind == SKEP_PLAN_LIMIT && !spells_any(parser, start, "LIMIT,OFFSET"))
        skep_parser_fail(parser, SKEP_ERROR_MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS,
                         step->span, "Each clause needs a |> of its own.");
    return step;
}

static const SkepPlan *take_step(SkepParser *parser, const SkepPlan *input)
{
    const SkepToken *start = parser->token;
    if (take(parser, "SELECT"))
        return take_select(parser, start, input);
    if (take(parser, "EXTEND"))
        return make_step(parser, start, SKEP_PIPE_EXTEND, skep_take_select_list(parser), 0, input);
    if (take(parser, "SET"))
        return take_set(parser, start, input);
    if (take(parser, "DROP"))
        return make_step(parser, start, SKEP_PIPE_DROP, skep_take_list(parser, skep_take_column), 0,
                         input);
    if (take(parser, "AS"))
        return skep_make_table_alias(parser, start, skep_take_whole_identifier(parser),
                                     (SkepName){ 0 }, input);
    if (take(parser, "WHERE"))
        return take_where(parser, start, input);
    if (take(parser, "AGGREGATE"))
        return take_aggregate(parser, start, input);
    if (at_any(parser, "UNION,EXCEPT,MINUS,INTERSECT"))
        return skep_take_set_operation(parser, input, skep_take_query_primary);
    if (at_any(parser, "ORDER BY,SORT BY,CLUSTER BY,DISTRIBUTE BY,LIMIT,OFFSET,WINDOW"))
        return take_organization(parser, start, input);
    if (at(parser, "PIVOT ("))
        return skep_try_pivot(parser, input);
    if (at(parser, "UNPIVOT"))
        return skep_try_unpivot(parser, input);
    if (at(parser, "TABLESAMPLE ("))
        return skep_try_sample(parser, input);
    const SkepPlan *join = skep_try_join(parser, input);
    if (join == input)
        skep_syntax_error(parser, "a pipe operator such as SELECT or WHERE");
    return join;
}

const SkepPlan *skep_try_pipes(SkepParser *parser, const SkepPlan *input)
{
    if (!at(parser, "|>"))
        return input;
    while (take(parser, "|>"))
        input = take_step(parser, input);
    if (at_any(parser, "ORDER BY,SORT BY,CLUSTER BY,DISTRIBUTE BY,LIMIT,OFFSET"))
        return skep_take_organization(parser, barrier(parser, parser->token, input));
    return input;
}
