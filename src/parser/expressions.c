/* expressions.c - operators and predicates, by precedence climbing. */
#include "parser/grammar.h"

typedef enum {
    NO_OPERATOR,
    COMPARISON,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
} Precedence;

typedef struct {
    const char *phrase;
    const char *function;
    Precedence precedence;
    bool negated;
} Operator;

static const Operator operators[] = {
    { "=", "=", COMPARISON, false },
    { "+", "+", SUM, false },
    { "-", "-", SUM, false },
    { "*", "*", PRODUCT, false },
    { "/", "/", PRODUCT, false },
    { "%", "%", PRODUCT, false },
    { "DIV", "div", PRODUCT, false },
    { "||", "concat", SUM, false },
    { "> > >", ">>>", SHIFT, false },
    { "> >", ">>", SHIFT, false },
    { "<<", "<<", SHIFT, false },
    { "<", "<", COMPARISON, false },
    { "<=", "<=", COMPARISON, false },
    { ">", ">", COMPARISON, false },
    { ">=", ">=", COMPARISON, false },
    { "<>", "=", COMPARISON, true },
    { "!=", "=", COMPARISON, true },
    { "==", "=", COMPARISON, false },
    { "!>", "<=", COMPARISON, false },
    { "!<", ">=", COMPARISON, false },
    { "<=>", "<=>", COMPARISON, false },
    { "&", "&", BIT_AND, false },
    { "^", "^", BIT_XOR, false },
    { "|", "|", BIT_OR, false },
};

static const SkepExpr *negate_if(SkepParser *parser, const SkepToken *start, bool negated,
                                 const SkepExpr *expr)
{
    return negated ? skep_make_operator(parser, start, "not", expr, NULL) : expr;
}

static const Operator *next_operator(const SkepParser *parser)
{
    char initial = parser->token->initial;
    if (initial == ',' || initial == ')')
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (at(parser, operators[i].phrase))
            return &operators[i];
    }
    return NULL;
}

static const SkepExpr *take_unary(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const char *function = NULL;
    if (at(parser, "-") && peek(parser, 1)->kind != SKEP_TOKEN_NUMBER)
        function = "negative";
    else if (at(parser, "+"))
        function = "positive";
    else if (at(parser, "~"))
        function = "~";
    else
        return skep_take_primary(parser);
    advance(parser);
    skep_parser_enter(parser);
    const SkepExpr *operand = take_unary(parser);
    skep_parser_leave(parser);
    return skep_make_operator(parser, start, function, operand, NULL);
}

static const SkepExpr *take_operators_above(SkepParser *parser, Precedence floor)
{
    const SkepToken *start = parser->token;
    const SkepExpr *left = take_unary(parser);
    for (const Operator *next;
         (next = next_operator(parser)) != NULL && next->precedence > floor;) {
        take(parser, next->phrase);
        const SkepExpr *right = take_operators_above(parser, next->precedence);
        left = skep_make_operator(parser, start, next->function, left, right);
        left = negate_if(parser, start, next->negated, left);
    }
    return left;
}

const SkepExpr *skep_take_value(SkepParser *parser)
{
    return take_operators_above(parser, NO_OPERATOR);
}

static const SkepExpr *take_between(SkepParser *parser, const SkepToken *start,
                                    const SkepExpr *value)
{
    const SkepExpr *low = skep_take_value(parser);
    skep_expect(parser, "AND");
    const SkepExpr *high = skep_take_value(parser);
    return skep_make_call(parser, start, "between",
                          skep_exprs_of(parser->arena, value, low, high, NULL));
}

static const SkepExpr *take_in(SkepParser *parser, const SkepToken *start, const SkepExpr *value)
{
    if (skep_starts_query(parser, peek(parser, 1))) {
        SkepExprList values =
            skep_is_row_constructor(value) ? value->children : list_of(parser, value);
        return skep_take_subquery(parser, start, SKEP_SUBQUERY_IN, values);
    }
    SkepExprList children = list_of(parser, value);
    skep_expect(parser, "(");
    do
        skep_exprs_add(parser->arena, &children, skep_take_expression(parser));
    while (take(parser, ","));
    skep_expect(parser, ")");
    return skep_make_node(parser, start, SKEP_EXPR_IN, children);
}

static const SkepExpr *take_quantified_like(SkepParser *parser, const SkepToken *start,
                                            const SkepExpr *value, bool negated, bool ignore_case)
{
    const char *quantifier = at(parser, "ALL") ? "all" : "any";
    advance(parser);
    if (take(parser, "( )"))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT, span_from(parser, start),
                         "LIKE ANY and LIKE ALL need at least one pattern.");
    skep_expect(parser, "(");
    SkepExprList args = list_of(parser, value);
    skep_exprs_add_all(parser->arena, &args, skep_take_list(parser, skep_take_expression));
    skep_expect(parser, ")");
    for (size_t i = 0; ignore_case && i < args.n; i++)
        args.items[i] = skep_make_operator(parser, start, "lower", args.items[i], NULL);
    const char *name =
        skep_arena_printf(parser->arena, "%slike%s", negated ? "not" : "", quantifier);
    return skep_make_call(parser, start, name, args);
}

static const SkepExpr *take_like(SkepParser *parser, const SkepToken *start, const SkepExpr *value,
                                 bool negated)
{
    bool ignore_case = advance(parser)->initial == 'I';
    if (at_any(parser, "ANY (,SOME (,ALL ("))
        return take_quantified_like(parser, start, value, negated, ignore_case);
    SkepExprList args = skep_exprs_of(parser->arena, value, skep_take_value(parser), NULL);
    if (at(parser, "ESCAPE") && peek(parser, 1)->kind == SKEP_TOKEN_STRING) {
        const SkepToken *keyword = advance(parser);
        const char *escape = skep_take_string(parser);
        if (!g_utf8_validate(escape, -1, NULL) || g_utf8_strlen(escape, -1) != 1)
            skep_parser_fail(parser, SKEP_ERROR_INVALID_ESC, span_from(parser, keyword),
                             "ESCAPE takes exactly one character.");
        skep_exprs_add(parser->arena, &args, skep_literal_text(parser->arena, escape));
    }
    return negate_if(parser, start, negated,
                     skep_make_call(parser, start, ignore_case ? "ilike" : "like", args));
}

static const SkepExpr *take_is(SkepParser *parser, const SkepToken *start, const SkepExpr *value)
{
    bool negated = take(parser, "NOT");
    if (take_any(parser, "NULL,UNKNOWN"))
        return skep_make_operator(parser, start, negated ? "isnotnull" : "isnull", value, NULL);
    const SkepExpr *other = value;
    if (at_any(parser, "TRUE,FALSE")) {
        other = skep_literal_boolean(parser->arena, advance(parser)->initial == 'T');
    } else if (take(parser, "DISTINCT FROM")) {
        other = skep_take_value(parser);
        negated = !negated;
    } else {
        skep_syntax_error(parser, "NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
    }
    return negate_if(parser, start, negated,
                     skep_make_operator(parser, start, "<=>", value, other));
}

static const SkepExpr *take_predicate(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const SkepExpr *value = skep_take_value(parser);
    if (at_any(parser, "! BETWEEN,! IN,! LIKE,IS !"))
        skep_parser_fail(parser, SKEP_ERROR_SYNTAX_DISCONTINUED__BANG_EQUALS_NOT,
                         parser->token->span, "'!' cannot stand for NOT here. Write NOT.");
    if (!at_kind(parser, SKEP_TOKEN_WORD))
        return value;
    if (take(parser, "IS"))
        return take_is(parser, start, value);
    bool negated = at(parser, "NOT");
    if (!spells_any(parser, peek(parser, negated), "BETWEEN,IN (,LIKE,ILIKE,RLIKE,REGEXP"))
        return value;
    take(parser, "NOT");
    if (at_any(parser, "LIKE,ILIKE"))
        return take_like(parser, start, value, negated);
    if (take(parser, "BETWEEN"))
        return negate_if(parser, start, negated, take_between(parser, start, value));
    if (take(parser, "IN"))
        return negate_if(parser, start, negated, take_in(parser, start, value));
    advance(parser);
    const SkepExpr *pattern = skep_take_value(parser);
    return negate_if(parser, start, negated,
                     skep_make_operator(parser, start, "rlike", value, pattern));
}

static const SkepExpr *take_negation(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    if (!take(parser, "NOT") && !take(parser, "!"))
        return take_predicate(parser);
    skep_parser_enter(parser);
    const SkepExpr *operand = take_negation(parser);
    skep_parser_leave(parser);
    return negate_if(parser, start, true, operand);
}

static const SkepExpr *take_chain(SkepParser *parser, SkepExprKind kind, const char *keyword,
                                  const SkepExpr *(*take_operand)(SkepParser *) )
{
    const SkepToken *start = parser->token;
    const SkepExpr *first = take_operand(parser);
    if (!at(parser, keyword))
        return first;
    SkepExprList operands = list_of(parser, first);
    while (take(parser, keyword))
        skep_exprs_add(parser->arena, &operands, take_operand(parser));
    return skep_make_node(parser, start, kind, operands);
}

static const SkepExpr *take_conjunction(SkepParser *parser)
{
    return take_chain(parser, SKEP_EXPR_AND, "AND", take_negation);
}

const SkepExpr *skep_take_expression(SkepParser *parser)
{
    skep_parser_enter(parser);
    const SkepExpr *expr = take_chain(parser, SKEP_EXPR_OR, "OR", take_conjunction);
    skep_parser_leave(parser);
    return expr;
}

const SkepExpr *skep_take_named_expression(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const SkepExpr *expr = skep_take_expression(parser);
    bool has_as = take(parser, "AS");
    if (at(parser, "(") && (has_as || is_name(peek(parser, 1)))) {
        SkepExpr alias = {
            .kind = SKEP_EXPR_MULTI_ALIAS,
            .children = list_of(parser, expr),
            .path = skep_take_enclosed_identifiers(parser),
        };
        return skep_make_expr(parser, start, alias);
    }
    if (has_as || skep_at_column_alias(parser))
        return skep_make_alias(parser, start, expr, skep_take_whole_identifier(parser));
    return expr;
}

const SkepExpr *skep_take_sort_order(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const SkepExpr *key = skep_take_expression(parser);
    SkepOrder order = { .descending = !take(parser, "ASC") && take(parser, "DESC") };
    order.nulls_first =
        take(parser, "NULLS FIRST") || (!take(parser, "NULLS LAST") && !order.descending);
    return skep_make_expr(parser, start, *skep_sort_order_new(parser->arena, key, order));
}

SkepExprList skep_take_list(SkepParser *parser, const SkepExpr *(*take_item)(SkepParser *) )
{
    SkepExprList list = { 0 };
    do
        skep_exprs_add(parser->arena, &list, take_item(parser));
    while (take(parser, ","));
    return list;
}
