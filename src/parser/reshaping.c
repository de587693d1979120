/* reshaping.c - what may follow a relation: TABLESAMPLE, LATERAL VIEW, PIVOT and UNPIVOT. */
#include "parser/grammar.h"
#include "types/text.h"

static double take_percentage(SkepParser *parser)
{
    double sign = take(parser, "-") ? -1 : 1;
    const char *text = skep_token_text(parser, advance(parser));
    double percentage = -1;
    skep_read_double(text, strlen(text), &percentage);
    advance(parser);
    return sign * percentage;
}

/* Negative, with nothing taken, if the sample is no fraction. */
static double take_fraction(SkepParser *parser, const SkepToken *start)
{
    double fraction;
    if (take(parser, "BUCKET")) {
        fraction = (double) skep_take_integer(parser);
        skep_expect(parser, "OUT OF");
        fraction /= (double) skep_take_integer(parser);
        if (at(parser, "ON"))
            skep_parser_refuse(parser, start, "TABLESAMPLE (BUCKET ... ON ...)");
    } else if (spells(parser, peek(parser, 1 + at(parser, "-")), "PERCENT")) {
        fraction = take_percentage(parser) / 100;
    } else {
        return -1;
    }
    if (!(fraction >= 0 && fraction <= 1))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT, span_from(parser, start),
                         "A sample takes between 0 and 100 percent of the rows.");
    return fraction;
}

const SkepPlan *skep_try_sample(SkepParser *parser, const SkepPlan *input)
{
    const SkepToken *start = parser->token;
    if (!take(parser, "TABLESAMPLE ("))
        return input;
    SkepPlan sample = { .kind = SKEP_PLAN_SAMPLE, .sample.high = take_fraction(parser, start) };
    const SkepExpr *n_rows = NULL;
    if (sample.sample.high < 0) {
        n_rows = at(parser, ")") ? NULL : skep_take_expression(parser);
        if (n_rows == NULL || !take(parser, "ROWS"))
            skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT, span_from(parser, start),
                             "TABLESAMPLE takes n PERCENT, n ROWS or BUCKET x OUT OF y.");
    }
    skep_expect(parser, ")");
    if (take(parser, "REPEATABLE (")) {
        sample.sample.seed = skep_take_integer(parser);
        skep_expect(parser, ")");
    } else {
        sample.syntax = skep_make_syntax(parser, (SkepSyntax){ 0 });
    }
    if (n_rows != NULL)
        return skep_make_limit(parser, start, n_rows, NULL, input);
    return skep_make_plan(parser, start, sample, input);
}

const SkepPlan *skep_try_lateral_views(SkepParser *parser, const SkepPlan *input)
{
    for (const SkepToken *start = parser->token; take(parser, "LATERAL VIEW");
         start = parser->token) {
        SkepPlan generate = { .kind = SKEP_PLAN_GENERATE, .outer = take(parser, "OUTER") };
        const SkepToken *name = parser->token;
        SkepExpr call = { .kind = SKEP_EXPR_UNRESOLVED_CALL, .path = skep_take_name(parser) };
        generate.exprs = list_of(parser, skep_take_call(parser, name, call));
        generate.path = skep_name_of(parser, at(parser, "AS") ? "" : skep_take_identifier(parser));
        SkepSyntax syntax = { 0 };
        if (take(parser, "AS") || skep_at_table_alias(parser))
            syntax.column_names = skep_take_identifiers(parser);
        generate.syntax = skep_make_syntax(parser, syntax);
        input = skep_make_plan(parser, start, generate, input);
    }
    return input;
}

static SkepExprList take_one_or_enclosed_columns(SkepParser *parser)
{
    if (!take(parser, "("))
        return list_of(parser, skep_take_column(parser));
    SkepExprList columns = skep_take_list(parser, skep_take_column);
    skep_expect(parser, ")");
    return columns;
}

static const SkepExpr *take_pivot_aggregate(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const SkepExpr *aggregate = skep_take_expression(parser);
    if (take(parser, "AS") || (is_name(parser->token) && !at(parser, "FOR")))
        return skep_make_alias(parser, start, aggregate, skep_take_whole_identifier(parser));
    return aggregate;
}

const SkepPlan *skep_try_pivot(SkepParser *parser, const SkepPlan *input)
{
    const SkepToken *start = parser->token;
    if (!take(parser, "PIVOT ("))
        return input;
    SkepPlan pivot = { .kind = SKEP_PLAN_PIVOT };
    pivot.exprs = skep_take_list(parser, take_pivot_aggregate);
    skep_expect(parser, "FOR");
    SkepExprList columns = take_one_or_enclosed_columns(parser);
    pivot.syntax = skep_make_syntax(parser, (SkepSyntax){ .pivot = { pivot.exprs.n, columns.n } });
    skep_exprs_add_all(parser->arena, &pivot.exprs, columns);
    skep_expect(parser, "IN (");
    skep_exprs_add_all(parser->arena, &pivot.exprs,
                       skep_take_list(parser, skep_take_named_expression));
    skep_expect(parser, ")");
    skep_expect(parser, ")");
    return skep_try_table_alias(parser, skep_make_plan(parser, start, pivot, input));
}

static const char *take_label(SkepParser *parser)
{
    if (!take(parser, "AS") && !is_name(parser->token))
        return NULL;
    return at_kind(parser, SKEP_TOKEN_STRING) ? skep_take_string(parser)
                                              : skep_take_whole_identifier(parser);
}

const SkepPlan *skep_try_unpivot(SkepParser *parser, const SkepPlan *input)
{
    const SkepToken *start = parser->token;
    if (!take(parser, "UNPIVOT"))
        return input;
    SkepUnpivot parts = {
        .include_nulls = !take(parser, "EXCLUDE NULLS") && take(parser, "INCLUDE NULLS"),
    };
    skep_expect(parser, "(");
    parts.value_columns = at(parser, "(") ? skep_take_enclosed_identifiers(parser)
                                          : skep_name_of(parser, skep_take_identifier(parser));
    skep_expect(parser, "FOR");
    parts.name_column = skep_take_identifier(parser);
    skep_expect(parser, "IN (");
    SkepPlan unpivot = { .kind = SKEP_PLAN_UNPIVOT };
    SkepName labels = { 0 };
    do {
        const SkepToken *first = parser->token;
        SkepExprList columns = take_one_or_enclosed_columns(parser);
        skep_exprs_add(parser->arena, &unpivot.exprs,
                       skep_make_node(parser, first, SKEP_EXPR_TUPLE, columns));
        skep_name_add(parser, &labels, take_label(parser));
    } while (take(parser, ","));
    skep_expect(parser, ")");
    skep_expect(parser, ")");
    parts.labels = labels.parts;
    unpivot.syntax = skep_make_syntax(parser, (SkepSyntax){ .unpivot = parts });
    return skep_try_table_alias(parser, skep_make_plan(parser, start, unpivot, input));
}
