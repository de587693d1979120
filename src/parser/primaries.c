/* primaries.c - what operators work on: names, CASE, lambdas, subqueries, and their suffixes. */
#include "parser/grammar.h"

const SkepExpr *skep_take_subquery(SkepParser *parser, const SkepToken *start,
                                   SkepSubqueryKind kind, SkepExprList values)
{
    SkepExpr subquery = {
        .kind = SKEP_EXPR_SUBQUERY,
        .children = values,
        .subquery = { kind, skep_take_enclosed_query(parser), values.n },
    };
    return skep_make_expr(parser, start, subquery);
}

bool skep_is_row_constructor(const SkepExpr *expr)
{
    return expr->kind == SKEP_EXPR_UNRESOLVED_CALL && expr->path.n == 1 &&
           g_ascii_strcasecmp(expr->path.parts[0], "struct") == 0;
}

static bool at_lambda(const SkepParser *parser)
{
    if (at(parser, "("))
        return spells(parser, after_closing(parser, parser->token), "->");
    return is_name(parser->token) && spells(parser, peek(parser, 1), "->");
}

static const SkepExpr *take_lambda(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepName names = at(parser, "(") ? skep_take_enclosed_identifiers(parser)
                                     : skep_name_of(parser, skep_take_identifier(parser));
    skep_expect(parser, "->");
    SkepExprList children = list_of(parser, skep_take_expression(parser));
    for (size_t i = 0; i < names.n; i++) {
        SkepExpr variable = { .kind = SKEP_EXPR_LAMBDA_VARIABLE, .name = names.parts[i] };
        skep_exprs_add(parser->arena, &children, skep_make_expr(parser, start, variable));
    }
    return skep_make_node(parser, start, SKEP_EXPR_LAMBDA, children);
}

static const SkepExpr *take_parenthesized(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    if (skep_starts_query(parser, peek(parser, 1)))
        return skep_take_subquery(parser, start, SKEP_SUBQUERY_SCALAR, (SkepExprList){ 0 });
    advance(parser);
    SkepExprList items = skep_take_list(parser, skep_take_named_expression);
    if (items.n == 1 && items.items[0]->kind == SKEP_EXPR_ALIAS)
        skep_syntax_error(parser, "',' after an alias in parentheses");
    skep_expect(parser, ")");
    return items.n == 1 ? items.items[0] : skep_make_call(parser, start, "struct", items);
}

/* Each WHEN gets a copy of the subject, so a CASE in the subject of another multiplies its size. */
static void count_subject_copies(SkepParser *parser, const SkepToken *start, double inner,
                                 size_t n_branches)
{
    const double max_copies = 16384;
    double copies = inner * (double) n_branches;
    if (inner > 1 && copies > max_copies)
        skep_parser_fail(parser, SKEP_ERROR_FAILED_TO_PARSE_TOO_COMPLEX, start->span,
                         "Too many CASEs are nested between CASE and WHEN. Compute the inner ones "
                         "in a subquery.");
    parser->most_copies = MAX(parser->most_copies, copies);
}

static const SkepExpr *take_case(SkepParser *parser)
{
    const SkepToken *start = advance(parser);
    double copies_before = parser->most_copies;
    parser->most_copies = 1;
    const SkepExpr *subject = at(parser, "WHEN") ? NULL : skep_take_expression(parser);
    double copies_within = parser->most_copies;
    parser->most_copies = copies_before;
    SkepExprList children = { 0 };
    do {
        const SkepToken *when = parser->token;
        skep_expect(parser, "WHEN");
        const SkepExpr *condition = skep_take_expression(parser);
        if (subject != NULL)
            condition = skep_make_operator(parser, when, "=", subject, condition);
        skep_exprs_add(parser->arena, &children, condition);
        skep_expect(parser, "THEN");
        skep_exprs_add(parser->arena, &children, skep_take_expression(parser));
    } while (at(parser, "WHEN"));
    if (take(parser, "ELSE"))
        skep_exprs_add(parser->arena, &children, skep_take_expression(parser));
    skep_expect(parser, "END");
    if (subject != NULL)
        count_subject_copies(parser, start, copies_within, children.n / 2);
    return skep_make_node(parser, start, SKEP_EXPR_CASE, children);
}

const SkepExpr *skep_take_column(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepExpr column = { .kind = SKEP_EXPR_NAME, .path = skep_take_name(parser) };
    return skep_make_expr(parser, start, column);
}

/* After the star. EXCEPT before a query is the set operation. */
static const SkepExpr *take_star(SkepParser *parser, const SkepToken *start, SkepName qualifier)
{
    SkepExpr star = { .kind = SKEP_EXPR_STAR, .path = qualifier };
    if (at(parser, "EXCEPT (") && !skep_starts_query(parser, peek(parser, 1))) {
        skep_expect(parser, "EXCEPT (");
        star.children = skep_take_list(parser, skep_take_column);
        skep_expect(parser, ")");
    }
    return skep_make_expr(parser, start, star);
}

const SkepExpr *skep_star_if_pattern(SkepParser *parser, const SkepToken *start,
                                     const SkepExpr *item)
{
    if (!parser->quotes_patterns || item->kind != SKEP_EXPR_NAME ||
        parser->token[-1].kind != SKEP_TOKEN_QUOTED_NAME)
        return item;
    SkepExpr star = { .kind = SKEP_EXPR_STAR, .path = item->path };
    star.name = star.path.parts[--star.path.n];
    return strpbrk(star.name, "\\^$.|?*+([{") == NULL ? item : skep_make_expr(parser, start, star);
}

static const SkepExpr *take_computed_name(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepExpr identifier = {
        .kind = SKEP_EXPR_IDENTIFIER,
        .children = list_of(parser, skep_take_name_expression(parser)),
    };
    if (!at(parser, "("))
        return skep_make_expr(parser, start, identifier);
    identifier.call.is_call = true;
    return skep_take_call(parser, start, identifier);
}

static const SkepExpr *take_name_or_call(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepName name = { 0 };
    if (parser->reserves_keywords &&
        (spells(parser, peek(parser, 1), "(") || skep_is_niladic(skep_token_text(parser, start))))
        skep_name_add(parser, &name, skep_token_text(parser, advance(parser)));
    else
        skep_take_name_part(parser, &name);
    while (take(parser, ".")) {
        if (take(parser, "*"))
            return take_star(parser, start, name);
        skep_take_name_part(parser, &name);
    }
    if (at(parser, "("))
        return skep_take_call(parser, start,
                              (SkepExpr){ .kind = SKEP_EXPR_UNRESOLVED_CALL, .path = name });
    return skep_make_expr(parser, start, (SkepExpr){ .kind = SKEP_EXPR_NAME, .path = name });
}

static const SkepExpr *take_parameter(SkepParser *parser)
{
    const SkepToken *start = advance(parser);
    SkepExpr parameter = { .kind = SKEP_EXPR_PARAMETER };
    if (start->initial == ':')
        parameter.name = skep_take_identifier(parser);
    return skep_make_expr(parser, start, parameter);
}

/* A column may be called `case`. */
static bool at_case(const SkepParser *parser)
{
    const SkepToken *next = peek(parser, 1);
    return at(parser, "CASE") && next->kind != SKEP_TOKEN_END &&
           !spells_any(parser, next, ",,),.,=,FROM,AS");
}

static const SkepExpr *take_atom(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const SkepExpr *atom = skep_try_literal(parser);
    if (atom != NULL)
        return atom;
    if (at_lambda(parser))
        return take_lambda(parser);
    if (at(parser, "("))
        return take_parenthesized(parser);
    if (take(parser, "*"))
        return take_star(parser, start, (SkepName){ 0 });
    if (at(parser, "?") || at(parser, ":"))
        return take_parameter(parser);
    if (!is_name(start)) {
        skep_syntax_error(parser, "an expression");
        return skep_make_null(parser);
    }
    if (at_case(parser))
        return take_case(parser);
    if (skep_at_computed_name(parser))
        return take_computed_name(parser);
    atom = skep_try_special_call(parser);
    return atom != NULL ? atom : take_name_or_call(parser);
}

/* Sets *field unless the step is an index. */
static void take_path_step(SkepParser *parser, GString *path, const char **field)
{
    if (is_name(parser->token)) {
        bool quoted = at_kind(parser, SKEP_TOKEN_QUOTED_NAME);
        *field = skep_take_identifier(parser);
        g_string_append_printf(path, quoted ? "['%s']" : ".%s", *field);
        return;
    }
    skep_expect(parser, "[");
    if (at_kind(parser, SKEP_TOKEN_STRING))
        g_string_append_printf(path, "['%s']", *field = skep_take_string(parser));
    else
        g_string_append_printf(path, "[%" G_GINT64_FORMAT "]", skep_take_integer(parser));
    skep_expect(parser, "]");
}

/* v:a.b[0] */
static const SkepExpr *take_variant_path(SkepParser *parser, const SkepToken *start,
                                         const SkepExpr *variant)
{
    g_autoptr(GString) path = g_string_new("$");
    const char *field = NULL;
    do
        take_path_step(parser, path, &field);
    while (take(parser, ".") || at(parser, "["));
    SkepExprList args =
        skep_exprs_of(parser->arena, variant, skep_literal_text(parser->arena, path->str),
                      skep_literal_text(parser->arena, "variant"), NULL);
    SkepExpr call = *skep_make_call(parser, start, "variant_get", args);
    call.name = field;
    return skep_make_expr(parser, start, call);
}

static const SkepExpr *make_extract(SkepParser *parser, const SkepToken *start,
                                    const SkepExpr *base, const SkepExpr *key)
{
    return skep_make_node(parser, start, SKEP_EXPR_EXTRACT,
                          skep_exprs_of(parser->arena, base, key, NULL));
}

const SkepExpr *skep_make_cast(SkepParser *parser, const SkepToken *start, const SkepExpr *value,
                               const SkepType *type, SkepMode mode)
{
    SkepExpr cast = {
        .kind = SKEP_EXPR_CAST,
        .children = list_of(parser, value),
        .type = type,
        .call.mode = mode,
    };
    return skep_make_expr(parser, start, cast);
}

const SkepExpr *skep_take_primary(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const SkepExpr *expr = take_atom(parser);
    for (;;) {
        if (take(parser, "[")) {
            const SkepExpr *key = skep_take_expression(parser);
            skep_expect(parser, "]");
            expr = make_extract(parser, start, expr, key);
        } else if (take(parser, ".")) {
            const char *field = skep_take_identifier(parser);
            expr = make_extract(parser, start, expr, skep_literal_text(parser->arena, field));
        } else if (take(parser, "::")) {
            expr = skep_make_cast(parser, start, expr, skep_take_type(parser),
                                  skep_context_mode(parser->context));
        } else if (take(parser, ":")) {
            expr = take_variant_path(parser, start, expr);
        } else if (take(parser, "COLLATE")) {
            const SkepExpr *name = skep_literal_text(parser->arena, skep_take_collation(parser));
            expr = skep_make_operator(parser, start, "collate", expr, name);
        } else {
            return expr;
        }
    }
}
