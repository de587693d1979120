/* relations.c - the FROM clause: tables, subqueries, VALUES, table functions and joins. */
#include "parser/grammar.h"

static const SkepPlan *take_relation(SkepParser *parser);

const SkepPlan *skep_make_table_alias(SkepParser *parser, const SkepToken *start, const char *name,
                                      SkepName column_names, const SkepPlan *child)
{
    SkepPlan alias = { .kind = SKEP_PLAN_ALIAS, .path = skep_name_of(parser, name) };
    if (column_names.n > 0)
        alias.syntax = skep_make_syntax(parser, (SkepSyntax){ .column_names = column_names });
    return skep_make_plan(parser, start, alias, child);
}

const SkepPlan *skep_try_table_alias(SkepParser *parser, const SkepPlan *input)
{
    const SkepToken *start = parser->token;
    if ((at(parser, "AS (") || !take(parser, "AS")) && !skep_at_table_alias(parser))
        return input;
    const char *name = skep_take_whole_identifier(parser);
    SkepName column_names = { 0 };
    if (at(parser, "("))
        column_names = skep_take_enclosed_identifiers(parser);
    return skep_make_table_alias(parser, start, name, column_names, input);
}

const SkepPlan *skep_take_table_name(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepPlan table = { .kind = SKEP_PLAN_UNRESOLVED_RELATION };
    if (skep_at_computed_name(parser)) {
        table.exprs = list_of(parser, skep_take_name_expression(parser));
        table.syntax = skep_make_syntax(parser, (SkepSyntax){ 0 });
    } else {
        table.path = skep_take_name(parser);
    }
    return skep_make_plan(parser, start, table, NULL);
}

static const SkepPlan *take_table_function(SkepParser *parser, const SkepToken *start,
                                           SkepName name)
{
    SkepPlan call = { .kind = SKEP_PLAN_TABLE_FUNCTION, .path = name };
    skep_expect(parser, "(");
    if (!at(parser, ")"))
        call.exprs = skep_take_list(parser, skep_take_argument);
    skep_expect(parser, ")");
    return skep_make_plan(parser, start, call, NULL);
}

static const SkepPlan *take_table(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const SkepPlan *table = skep_take_table_name(parser);
    if (at(parser, "(") && table->path.n > 0)
        return take_table_function(parser, start, table->path);
    if (take_any(parser, "FOR VERSION AS OF,FOR TIMESTAMP AS OF,FOR SYSTEM_VERSION AS OF,"
                         "FOR SYSTEM_TIME AS OF,VERSION AS OF,TIMESTAMP AS OF,"
                         "SYSTEM_VERSION AS OF,SYSTEM_TIME AS OF"))
        skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_FEATURE__TIME_TRAVEL,
                         span_from(parser, start), "Skep keeps no earlier versions of a table.");
    if (!at(parser, "WITH ("))
        return table;
    advance(parser);
    SkepPlan with_options = *table;
    with_options.syntax =
        skep_make_syntax(parser, (SkepSyntax){ .options = skep_take_properties(parser) });
    return skep_make_plan(parser, start, with_options, NULL);
}

static const SkepExpr *take_row(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const SkepExpr *row = skep_take_expression(parser);
    return skep_make_node(parser, start, SKEP_EXPR_TUPLE,
                          skep_is_row_constructor(row) ? row->children : list_of(parser, row));
}

/* In FROM VALUES (1), (SELECT 2) t, or FROM VALUES (1), t, the comma starts another relation. */
static bool at_further_row(const SkepParser *parser)
{
    return at(parser, ",") && !spells_any(parser, peek(parser, 1), "VALUES,LATERAL");
}

const SkepPlan *skep_take_inline_table(SkepParser *parser)
{
    const SkepToken *start = advance(parser);
    SkepExprList rows = list_of(parser, take_row(parser));
    while (at_further_row(parser)) {
        advance(parser);
        skep_exprs_add(parser->arena, &rows, take_row(parser));
    }
    return skep_try_table_alias(
        parser, skep_make_plan_over(parser, start, SKEP_PLAN_INLINE_TABLE, rows, NULL));
}

static bool at_inline_table(const SkepParser *parser)
{
    const SkepToken *next = peek(parser, 1);
    return at(parser, "VALUES") && next->kind != SKEP_TOKEN_END &&
           !spells_any(parser, next, ",,),.,WHERE,AS,JOIN,GROUP,ORDER,LIMIT");
}

static const SkepPlan *take_sample_and_alias(SkepParser *parser, const SkepPlan *relation,
                                             const char *default_name)
{
    const SkepToken *start = parser->token;
    relation = skep_try_sample(parser, relation);
    const SkepPlan *named = skep_try_table_alias(parser, relation);
    if (named == relation && default_name != NULL)
        named = skep_make_table_alias(parser, start, default_name, (SkepName){ 0 }, relation);
    return skep_try_sample(parser, named);
}

const SkepPlan *skep_take_relation_primary(SkepParser *parser)
{
    if (at_inline_table(parser))
        return skep_take_inline_table(parser);
    if (!at(parser, "("))
        return take_sample_and_alias(parser, take_table(parser), NULL);
    if (skep_starts_query(parser, peek(parser, 1)))
        return take_sample_and_alias(parser, skep_take_enclosed_query(parser),
                                     "__auto_generated_subquery_name");
    advance(parser);
    skep_parser_enter(parser);
    const SkepPlan *relation = take_relation(parser);
    skep_parser_leave(parser);
    skep_expect(parser, ")");
    return take_sample_and_alias(parser, relation, NULL);
}

static bool take_lateral(SkepParser *parser)
{
    if (!take(parser, "LATERAL"))
        return false;
    size_t ahead = 0;
    while (is_name(peek(parser, ahead)) || spells(parser, peek(parser, ahead), "."))
        ahead += 1;
    bool is_subquery = at(parser, "(") && skep_starts_query(parser, peek(parser, 1));
    if (!is_subquery && (ahead == 0 || !spells(parser, peek(parser, ahead), "(")))
        skep_parser_fail(
            parser, SKEP_ERROR_INVALID_SQL_SYNTAX__LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC,
            parser->token->span, "LATERAL must stand before a subquery or a table function.");
    return true;
}

static const struct {
    const char *phrases;
    SkepJoinType type;
} join_types[] = {
    { "JOIN,INNER JOIN,CROSS JOIN", SKEP_JOIN_INNER },
    { "LEFT JOIN,LEFT OUTER JOIN", SKEP_JOIN_LEFT },
    { "RIGHT JOIN,RIGHT OUTER JOIN", SKEP_JOIN_RIGHT },
    { "FULL JOIN,FULL OUTER JOIN", SKEP_JOIN_FULL },
    { "SEMI JOIN,LEFT SEMI JOIN", SKEP_JOIN_SEMI },
    { "ANTI JOIN,LEFT ANTI JOIN", SKEP_JOIN_ANTI },
};

static bool take_join_type(SkepParser *parser, SkepJoinType *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(join_types); i++) {
        *type = join_types[i].type;
        if (take_any(parser, join_types[i].phrases))
            return true;
    }
    return false;
}

static void check_join(SkepParser *parser, const SkepToken *start, const SkepJoinInfo *join)
{
    SkepSpan span = span_from(parser, start);
    if (join->natural && (join->lateral || spells(parser, start, "NATURAL CROSS")))
        skep_parser_fail(parser, SKEP_ERROR_INCOMPATIBLE_JOIN_TYPES, span,
                         "A NATURAL join cannot also be %s.", join->lateral ? "LATERAL" : "CROSS");
    else if (join->lateral && join->using_columns.n > 0)
        skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_FEATURE__LATERAL_JOIN_USING, span,
                         "A LATERAL join cannot have USING. Write its condition with ON.");
    else if (join->lateral && join->type != SKEP_JOIN_INNER && join->type != SKEP_JOIN_LEFT)
        skep_parser_fail(parser, SKEP_ERROR_INVALID_LATERAL_JOIN_TYPE, span,
                         "A LATERAL join must be INNER, CROSS or LEFT OUTER.");
}

const SkepPlan *skep_try_join(SkepParser *parser, const SkepPlan *input)
{
    const SkepToken *start = parser->token;
    SkepPlan join = { .kind = SKEP_PLAN_JOIN, .join = { .natural = take(parser, "NATURAL") } };
    if (!take_join_type(parser, &join.join.type)) {
        if (join.join.natural)
            skep_syntax_error(parser, "JOIN");
        return input;
    }
    join.join.lateral = take_lateral(parser);
    join.children = skep_plans_of(parser->arena, input, skep_take_relation_primary(parser), NULL);
    if (!join.join.natural && take(parser, "ON"))
        join.exprs = list_of(parser, skep_take_expression(parser));
    else if (!join.join.natural && take(parser, "USING"))
        join.join.using_columns = skep_take_enclosed_identifiers(parser);
    check_join(parser, start, &join.join);
    return skep_make_plan(parser, start, join, NULL);
}

static const SkepPlan *take_extensions(SkepParser *parser, const SkepPlan *relation)
{
    for (const SkepPlan *before = NULL; relation != before;) {
        before = relation;
        relation =
            skep_try_unpivot(parser, skep_try_pivot(parser, skep_try_join(parser, relation)));
    }
    return relation;
}

static const SkepPlan *take_relation(SkepParser *parser)
{
    take_lateral(parser);
    return take_extensions(parser, skep_take_relation_primary(parser));
}

/* As in Spark, a comma binds as tightly as JOIN does: in a, b JOIN c, the ON may name a. */
const SkepPlan *skep_take_from(SkepParser *parser)
{
    const SkepPlan *from = take_relation(parser);
    for (const SkepToken *start = parser->token; take(parser, ","); start = parser->token) {
        SkepPlan join = { .kind = SKEP_PLAN_JOIN, .join = { .lateral = take_lateral(parser) } };
        join.children =
            skep_plans_of(parser->arena, from, skep_take_relation_primary(parser), NULL);
        from = take_extensions(parser, skep_make_plan(parser, start, join, NULL));
    }
    if (!at(parser, "LATERAL VIEW"))
        return from;
    from = skep_try_lateral_views(parser, from);
    if (at_any(parser, "PIVOT,UNPIVOT"))
        skep_parser_fail(parser, SKEP_ERROR_NOT_ALLOWED_IN_FROM__LATERAL_WITH_PIVOT,
                         parser->token->span, "PIVOT and UNPIVOT cannot follow a LATERAL VIEW.");
    return skep_try_lateral_views(parser, take_extensions(parser, from)); /* as Hive allows */
}
