/* queries.c - a whole query: WITH, set operations, ORDER BY and LIMIT. */
#include "parser/grammar.h"

const SkepSetting skep_setting_flat_set_precedence = {
    .name = "spark.sql.legacy.setopsPrecedence.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc = "Whether INTERSECT binds no tighter than UNION and EXCEPT.",
};

static const char set_operators[] = "UNION,EXCEPT,MINUS,INTERSECT";

static bool continues_query(const SkepParser *parser, const SkepToken *token)
{
    return spells_any(parser, token, set_operators) ||
           spells_any(parser, token, "ORDER BY,SORT BY,CLUSTER BY,DISTRIBUTE BY,LIMIT,OFFSET,|>");
}

static bool is_query_keyword(const SkepParser *parser, const SkepToken *token)
{
    return spells_any(parser, token, "SELECT,WITH,FROM,VALUES,TABLE") &&
           !spells_any(parser, token + 1, ",,),.,=,[");
}

/* A `(` may open a query, but also `((SELECT 1) + 2)` or `((SELECT 1) t JOIN u)`. */
bool skep_starts_query(const SkepParser *parser, const SkepToken *token)
{
    for (; token->initial == '('; token++) {
        const SkepToken *after = after_closing(parser, token);
        bool is_last = after->kind == SKEP_TOKEN_END || after->initial == ')';
        if (!is_last && !continues_query(parser, after))
            return false;
    }
    return is_query_keyword(parser, token);
}

static const SkepPlan *take_cte(SkepParser *parser, GHashTable *names)
{
    const SkepToken *start = parser->token;
    const char *name = skep_take_whole_identifier(parser);
    if (!g_hash_table_add(names, (char *) name))
        skep_parser_fail(parser, SKEP_ERROR_DUPLICATED_CTE_NAMES, start->span,
                         "This WITH clause defines `%s` twice.", name);
    SkepName columns = { 0 };
    if (at(parser, "(") && !skep_starts_query(parser, peek(parser, 1)))
        columns = skep_take_enclosed_identifiers(parser);
    SkepPlan cte = { .kind = SKEP_PLAN_CTE, .path = skep_name_of(parser, name), .cte = { 0 } };
    if (take(parser, "MAX RECURSION LEVEL"))
        cte.cte.max_rounds = skep_take_integer(parser);
    take(parser, "AS");
    const SkepPlan *query = skep_take_enclosed_query(parser);
    return skep_make_plan(parser, start, cte,
                          skep_make_table_alias(parser, start, name, columns, query));
}

SkepPlan skep_take_ctes(SkepParser *parser)
{
    g_autoptr(GHashTable) names = g_hash_table_new(skep_identifier_hash, skep_identifier_equal);
    bool recursive = !at_any(parser, "RECURSIVE AS,RECURSIVE (") && take(parser, "RECURSIVE");
    SkepPlan with = {
        .kind = SKEP_PLAN_UNRESOLVED_WITH,
        .syntax = skep_make_syntax(parser, (SkepSyntax){ .recursive = recursive }),
    };
    do
        skep_plans_add(parser->arena, &with.children, take_cte(parser, names));
    while (take(parser, ","));
    return with;
}

const SkepPlan *skep_make_with(SkepParser *parser, const SkepToken *start, SkepPlan ctes,
                               const SkepPlan *body)
{
    SkepPlanList children = { 0 };
    for (size_t i = 0; i < ctes.children.n; i++)
        skep_plans_add(parser->arena, &children, ctes.children.items[i]);
    skep_plans_add(parser->arena, &children, body);
    ctes.children = children;
    return skep_make_plan(parser, start, ctes, NULL);
}

static const SkepPlan *make_sort(SkepParser *parser, const SkepToken *start, SkepExprList order,
                                 bool local, const SkepPlan *child)
{
    SkepPlan sort = { .kind = SKEP_PLAN_SORT, .exprs = order, .local = local };
    return skep_make_plan(parser, start, sort, child);
}

static const SkepPlan *take_cluster_by(SkepParser *parser, const SkepToken *start,
                                       const SkepPlan *query)
{
    SkepExprList keys = skep_take_list(parser, skep_take_expression);
    SkepExprList order = { 0 };
    for (size_t i = 0; i < keys.n; i++) {
        SkepOrder ascending = { .nulls_first = true };
        skep_exprs_add(parser->arena, &order,
                       skep_sort_order_new(parser->arena, keys.items[i], ascending));
    }
    query = skep_make_plan_over(parser, start, SKEP_PLAN_REPARTITION, keys, query);
    return make_sort(parser, start, order, true, query);
}

static const SkepPlan *take_arrangement(SkepParser *parser, const SkepPlan *query)
{
    const SkepToken *start = parser->token;
    if (take(parser, "ORDER BY")) {
        query =
            make_sort(parser, start, skep_take_list(parser, skep_take_sort_order), false, query);
    } else if (take(parser, "CLUSTER BY")) {
        query = take_cluster_by(parser, start, query);
    } else {
        if (take(parser, "DISTRIBUTE BY"))
            query = skep_make_plan_over(parser, start, SKEP_PLAN_REPARTITION,
                                        skep_take_list(parser, skep_take_expression), query);
        if (take(parser, "SORT BY"))
            query =
                make_sort(parser, start, skep_take_list(parser, skep_take_sort_order), true, query);
    }
    if (at_any(parser, "CLUSTER BY,DISTRIBUTE BY,SORT BY"))
        skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_FEATURE__COMBINATION_QUERY_RESULT_CLAUSES,
                         parser->token->span,
                         "Of ORDER BY, CLUSTER BY, DISTRIBUTE BY and SORT BY, only the last two "
                         "go together.");
    return query;
}

static const SkepPlan *take_limit(SkepParser *parser, const SkepPlan *query)
{
    const SkepToken *start = parser->token;
    const SkepExpr *count = NULL;
    const SkepExpr *offset = NULL;
    if (take(parser, "LIMIT") && !take(parser, "ALL"))
        count = skep_take_expression(parser);
    if (count != NULL && at(parser, ",") && peek(parser, 1)->kind == SKEP_TOKEN_NUMBER) {
        advance(parser); /* Hive's LIMIT offset, count */
        offset = count;
        count = skep_take_expression(parser);
    } else if (take(parser, "OFFSET")) {
        offset = skep_take_expression(parser);
    }
    return count == NULL && offset == NULL ? query
                                           : skep_make_limit(parser, start, count, offset, query);
}

const SkepPlan *skep_make_limit(SkepParser *parser, const SkepToken *start, const SkepExpr *count,
                                const SkepExpr *offset, const SkepPlan *query)
{
    const SkepType *bigint = skep_type(SKEP_TYPE_BIGINT);
    SkepSyntax syntax = { .has_count = count != NULL, .has_offset = offset != NULL };
    SkepPlan limit = {
        .kind = SKEP_PLAN_LIMIT,
        .exprs = skep_exprs_of(
            parser->arena, count != NULL ? count : skep_literal_null(parser->arena, bigint),
            offset != NULL ? offset : skep_literal_integer(parser->arena, bigint, 0), NULL),
        .syntax = skep_make_syntax(parser, syntax),
    };
    return skep_make_plan(parser, start, limit, query);
}

const SkepPlan *skep_take_organization(SkepParser *parser, const SkepPlan *query)
{
    query = take_arrangement(parser, query);
    const SkepToken *start = parser->token;
    SkepPlan definitions;
    if (skep_try_window_definitions(parser, &definitions))
        query = skep_make_plan(parser, start, definitions, query);
    return take_limit(parser, query);
}

/* FROM t SELECT a SELECT b gives the rows of both. */
static const SkepPlan *take_selects_after_from(SkepParser *parser, const SkepToken *start,
                                               const SkepPlan *from)
{
    SkepPlan all = { .kind = SKEP_PLAN_UNION };
    while (at_any(parser, "SELECT,MAP,REDUCE"))
        skep_plans_add(parser->arena, &all.children,
                       skep_take_organization(parser, skep_take_select(parser, from)));
    if (all.children.n <= 1)
        return all.children.n == 0 ? from : all.children.items[0];
    return skep_make_plan(parser, start, all, NULL);
}

const SkepPlan *skep_take_query_primary(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    if (at(parser, "SELECT"))
        return skep_take_select(parser, NULL);
    if (at(parser, "("))
        return skep_take_enclosed_query(parser);
    if (take(parser, "FROM"))
        return take_selects_after_from(parser, start, skep_take_from(parser));
    if (take(parser, "TABLE"))
        return skep_take_table_name(parser);
    if (at(parser, "VALUES"))
        return skep_take_inline_table(parser);
    skep_syntax_error(parser, NULL);
    return skep_one_row_new(parser->arena);
}

static const SkepPlan *make_union(SkepParser *parser, const SkepToken *start, SkepPlanList inputs,
                                  bool all)
{
    SkepPlan draft = { .kind = SKEP_PLAN_UNION, .children = inputs };
    const SkepPlan *plan = skep_make_plan(parser, start, draft, NULL);
    return all ? plan
               : skep_make_plan(parser, start, (SkepPlan){ .kind = SKEP_PLAN_DISTINCT }, plan);
}

static bool take_all_or_distinct(SkepParser *parser)
{
    return !take(parser, "DISTINCT") && take(parser, "ALL");
}

/* A run of UNIONs of one kind becomes one node. */
const SkepPlan *skep_take_set_operation(SkepParser *parser, const SkepPlan *left,
                                        const SkepPlan *(*take_operand)(SkepParser *) )
{
    const SkepToken *start = advance(parser);
    bool all = take_all_or_distinct(parser);
    SkepPlanList inputs = skep_plans_of(parser->arena, left, take_operand(parser), NULL);
    if (!spells(parser, start, "UNION")) {
        SkepPlanKind kind = start->initial == 'I' ? SKEP_PLAN_INTERSECT : SKEP_PLAN_EXCEPT;
        SkepPlan operation = { .kind = kind, .children = inputs, .set.all = all };
        return skep_make_plan(parser, start, operation, NULL);
    }
    while (at(parser, "UNION") && at(parser, "UNION ALL") == all) {
        advance(parser);
        take_all_or_distinct(parser);
        skep_plans_add(parser->arena, &inputs, take_operand(parser));
    }
    return make_union(parser, start, inputs, all);
}

static const SkepPlan *take_intersections(SkepParser *parser)
{
    const SkepPlan *query = skep_take_query_primary(parser);
    while (at(parser, "INTERSECT") &&
           !skep_settings_boolean(parser->context->settings, &skep_setting_flat_set_precedence))
        query = skep_take_set_operation(parser, query, skep_take_query_primary);
    return query;
}

static const SkepPlan *finish_query(SkepParser *parser, const SkepPlan *query)
{
    while (at_any(parser, set_operators))
        query = skep_take_set_operation(parser, query, take_intersections);
    return skep_try_pipes(parser, skep_take_organization(parser, query));
}

const SkepPlan *skep_take_query_after_from(SkepParser *parser, const SkepToken *start,
                                           const SkepPlan *from)
{
    return finish_query(parser, take_selects_after_from(parser, start, from));
}

const SkepPlan *skep_take_query(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    skep_parser_enter(parser);
    const SkepPlan *query;
    if (take(parser, "WITH")) {
        SkepPlan ctes = skep_take_ctes(parser);
        query = finish_query(parser, take_intersections(parser));
        query = skep_make_with(parser, start, ctes, query);
    } else {
        query = finish_query(parser, take_intersections(parser));
    }
    skep_parser_leave(parser);
    return query;
}

const SkepPlan *skep_take_enclosed_query(SkepParser *parser)
{
    skep_expect(parser, "(");
    const SkepPlan *query = skep_take_query(parser);
    skep_expect(parser, ")");
    return query;
}
