/* calls.c - function calls, and the functions that have a syntax of their own. */
#include "parser/grammar.h"

static const SkepExpr *take_table_argument(SkepParser *parser)
{
    const SkepToken *start = advance(parser);
    if (skep_starts_query(parser, peek(parser, 1)))
        return skep_take_subquery(parser, start, SKEP_SUBQUERY_TABLE, (SkepExprList){ 0 });
    bool enclosed = take(parser, "(");
    SkepExpr table = {
        .kind = SKEP_EXPR_SUBQUERY,
        .subquery = { .kind = SKEP_SUBQUERY_TABLE, .plan = skep_take_table_name(parser) },
    };
    if (enclosed)
        skep_expect(parser, ")");
    return skep_make_expr(parser, start, table);
}

static const SkepExpr *take_positional_argument(SkepParser *parser)
{
    if (at(parser, "TABLE (") || (at(parser, "TABLE") && is_name(peek(parser, 1))))
        return take_table_argument(parser);
    const SkepToken *start = parser->token;
    return skep_star_if_pattern(parser, start, skep_take_expression(parser));
}

const SkepExpr *skep_take_argument(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    if (!is_name(start) || !spells(parser, peek(parser, 1), "=>"))
        return take_positional_argument(parser);
    SkepExpr argument = { .kind = SKEP_EXPR_NAMED_ARGUMENT, .name = skep_take_identifier(parser) };
    advance(parser);
    argument.children = list_of(parser, take_positional_argument(parser));
    return skep_make_expr(parser, start, argument);
}

static void take_null_treatment(SkepParser *parser, SkepCallInfo *call)
{
    call->ignore_nulls |= take(parser, "IGNORE NULLS");
    call->respect_nulls |= take(parser, "RESPECT NULLS");
}

static void take_arguments(SkepParser *parser, SkepExpr *call)
{
    skep_expect(parser, "(");
    if (!spells_any(parser, peek(parser, 1), ",,),."))
        call->call.distinct = !take(parser, "ALL") && take(parser, "DISTINCT");
    if (!at(parser, ")")) {
        SkepExprList args = skep_take_list(parser, skep_take_argument);
        skep_exprs_add_all(parser->arena, &call->children, args);
        call->call.n_args = args.n;
        take_null_treatment(parser, &call->call);
    }
    skep_expect(parser, ")");
}

const SkepExpr *skep_take_call(SkepParser *parser, const SkepToken *start, SkepExpr call)
{
    take_arguments(parser, &call);
    if (take(parser, "WITHIN GROUP (")) {
        skep_expect(parser, "ORDER BY");
        SkepExprList order = skep_take_list(parser, skep_take_sort_order);
        skep_exprs_add_all(parser->arena, &call.children, order);
        call.call.n_order = order.n;
        skep_expect(parser, ")");
    }
    if (take(parser, "FILTER (")) {
        skep_expect(parser, "WHERE");
        skep_exprs_add(parser->arena, &call.children, skep_take_expression(parser));
        call.call.filtered = true;
        skep_expect(parser, ")");
    }
    take_null_treatment(parser, &call.call);
    const SkepExpr *function = skep_make_expr(parser, start, call);
    if (!at(parser, "OVER (") && !(at(parser, "OVER") && is_name(peek(parser, 1))))
        return function;
    advance(parser);
    return skep_take_window(parser, start, function);
}

/* Each of these starts after its name and `(`. */

static const SkepExpr *finish_call(SkepParser *parser, const SkepToken *start, const char *name,
                                   SkepExprList args)
{
    skep_expect(parser, ")");
    return skep_make_call(parser, start, name, args);
}

static const SkepExpr *take_cast(SkepParser *parser, const SkepToken *start)
{
    const SkepExpr *value = skep_take_expression(parser);
    skep_expect(parser, "AS");
    const SkepType *type = skep_take_type(parser);
    skep_expect(parser, ")");
    SkepMode mode = start->initial == 'T' ? SKEP_MODE_TRY : skep_context_mode(parser->context);
    return skep_make_cast(parser, start, value, type, mode);
}

static const SkepExpr *take_struct(SkepParser *parser, const SkepToken *start)
{
    SkepExpr call = { .kind = SKEP_EXPR_UNRESOLVED_CALL, .path = skep_name_of(parser, "struct") };
    if (!at(parser, ")"))
        call.children = skep_take_list(parser, skep_take_named_expression);
    call.call.n_args = call.children.n;
    skep_expect(parser, ")");
    return skep_make_expr(parser, start, call);
}

static const SkepExpr *take_extract(SkepParser *parser, const SkepToken *start)
{
    const char *field = at_kind(parser, SKEP_TOKEN_STRING) ? skep_take_string(parser)
                                                           : skep_take_identifier(parser);
    skep_expect(parser, "FROM");
    SkepExprList args = list_of(parser, skep_literal_text(parser->arena, field));
    skep_exprs_add(parser->arena, &args, skep_take_value(parser));
    return finish_call(parser, start, "extract", args);
}

static const SkepExpr *take_position(SkepParser *parser, const SkepToken *start)
{
    SkepExprList args = list_of(parser, skep_take_value(parser));
    skep_expect(parser, "IN");
    skep_exprs_add(parser->arena, &args, skep_take_value(parser));
    return finish_call(parser, start, "locate", args);
}

static const SkepExpr *take_substring(SkepParser *parser, const SkepToken *start)
{
    SkepExprList args = list_of(parser, skep_take_value(parser));
    while (args.n < 3 && take_any(parser, args.n == 1 ? ",,FROM" : ",,FOR"))
        skep_exprs_add(parser->arena, &args, skep_take_value(parser));
    return finish_call(parser, start, "substring", args);
}

static const SkepExpr *take_overlay(SkepParser *parser, const SkepToken *start)
{
    SkepExprList args = list_of(parser, skep_take_value(parser));
    skep_expect(parser, "PLACING");
    skep_exprs_add(parser->arena, &args, skep_take_value(parser));
    skep_expect(parser, "FROM");
    skep_exprs_add(parser->arena, &args, skep_take_value(parser));
    if (take(parser, "FOR"))
        skep_exprs_add(parser->arena, &args, skep_take_value(parser));
    return finish_call(parser, start, "overlay", args);
}

static const SkepExpr *take_trim(SkepParser *parser, const SkepToken *start)
{
    const char *name = "trim";
    if (at_any(parser, "LEADING,TRAILING"))
        name = advance(parser)->initial == 'L' ? "ltrim" : "rtrim";
    else
        take(parser, "BOTH");
    SkepExprList args = { 0 };
    if (!at(parser, "FROM"))
        skep_exprs_add(parser->arena, &args, skep_take_value(parser));
    skep_expect(parser, "FROM");
    skep_exprs_add(parser->arena, &args, skep_take_value(parser));
    return finish_call(parser, start, name, args);
}

static const char date_time_units[] =
    "YEAR,QUARTER,MONTH,WEEK,DAY,DAYOFYEAR,HOUR,MINUTE,SECOND,MILLISECOND,MICROSECOND";

static const SkepExpr *take_unit_call(SkepParser *parser, const SkepToken *start)
{
    const char *name = "timestampdiff";
    if (spells_any(parser, start, "TIMESTAMPADD,DATEADD,DATE_ADD"))
        name = "timestampadd";
    if (!at_any(parser, date_time_units))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_PARAMETER_VALUE__DATETIME_UNIT,
                         parser->token->span, "The unit of %s is one of %s, without quotes.", name,
                         date_time_units);
    const char *unit = skep_token_text(parser, advance(parser));
    SkepExprList args = list_of(parser, skep_literal_text(parser->arena, unit));
    while (take(parser, ","))
        skep_exprs_add(parser->arena, &args, skep_take_value(parser));
    return finish_call(parser, start, name, args);
}

/* How often any of `phrases` stands between the call's parentheses, outside inner ones. */
static size_t count_in_arguments(const SkepParser *parser, const char *phrases)
{
    size_t count = 0;
    const SkepToken *closing = parser->first + peek(parser, 1)->closing;
    for (const SkepToken *token = peek(parser, 2); token < closing;) {
        count += spells_any(parser, token, phrases) && !spells(parser, token - 1, "DISTINCT");
        token = token->initial == '(' ? after_closing(parser, token) : token + 1;
    }
    return count;
}

static bool at_unit_call(const SkepParser *parser)
{
    const SkepToken *unit = peek(parser, 2);
    return at_any(parser,
                  "TIMESTAMPADD,DATEADD,DATE_ADD,TIMESTAMPDIFF,DATEDIFF,DATE_DIFF,TIMEDIFF") &&
           (unit->kind == SKEP_TOKEN_STRING || spells_any(parser, unit, date_time_units)) &&
           count_in_arguments(parser, ",") == 2;
}

static const struct {
    const char *names;
    const char *keyword; /* that tells it from an ordinary call; NULL if there is none */
    const SkepExpr *(*take_rest)(SkepParser *parser, const SkepToken *start);
} special_calls[] = {
    { "CAST,TRY_CAST", NULL, take_cast },   { "STRUCT", NULL, take_struct },
    { "EXTRACT", "FROM", take_extract },    { "SUBSTRING,SUBSTR", "FROM", take_substring },
    { "TRIM", "FROM", take_trim },          { "POSITION", "IN", take_position },
    { "OVERLAY", "PLACING", take_overlay },
};

const SkepExpr *skep_try_special_call(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    if (!spells(parser, peek(parser, 1), "("))
        return NULL;
    if (at(parser, "EXISTS") && skep_starts_query(parser, peek(parser, 2)))
        return skep_take_subquery(parser, advance(parser), SKEP_SUBQUERY_EXISTS,
                                  (SkepExprList){ 0 });
    const SkepExpr *(*take_rest)(SkepParser *, const SkepToken *) = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(special_calls); i++) {
        const char *keyword = special_calls[i].keyword;
        if (at_any(parser, special_calls[i].names) &&
            (keyword == NULL || count_in_arguments(parser, keyword) > 0))
            take_rest = special_calls[i].take_rest;
    }
    if (take_rest == NULL && at_unit_call(parser))
        take_rest = take_unit_call;
    if (take_rest == NULL)
        return NULL;
    parser->token += 2;
    skep_parser_enter(parser);
    const SkepExpr *call = take_rest(parser, start);
    skep_parser_leave(parser);
    return call;
}
