/* grammar.c - matching tokens, failing, and making nodes. */
#include "parser/grammar.h"

#define MAX_NESTING 1000
#define MAX_QUOTED_BYTES 60

static bool ends_phrase(const char *phrase)
{
    return *phrase == '\0' || *phrase == ',';
}

size_t skep_phrase_length(const SkepParser *parser, const SkepToken *token, const char *phrase)
{
    for (size_t n_tokens = 1; token->initial == *phrase; n_tokens++, token++, phrase++) {
        phrase++;
        for (size_t i = token->span.start + 1; i < token->span.end; i++, phrase++) {
            char byte = parser->sql[i];
            if (*phrase != (byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte))
                return 0;
        }
        if (*phrase != ' ')
            return ends_phrase(phrase) ? n_tokens : 0;
    }
    return 0;
}

size_t skep_any_phrase_length(const SkepParser *parser, const SkepToken *token, const char *phrases)
{
    while (token->initial != '\0') {
        size_t length = skep_phrase_length(parser, token, phrases);
        if (length > 0 || (phrases = strchr(phrases + 1, ',')) == NULL)
            return length;
        phrases++;
    }
    return 0;
}

void skep_expect(SkepParser *parser, const char *phrase)
{
    if (!take(parser, phrase))
        skep_syntax_error(parser, skep_arena_printf(parser->arena, "'%s'", phrase));
}

static const char *span_text(SkepParser *parser, SkepSpan span)
{
    return skep_arena_strndup(parser->arena, parser->sql + span.start, span.end - span.start);
}

const char *skep_token_text(SkepParser *parser, const SkepToken *token)
{
    return span_text(parser, token->span);
}

const char *skep_text_from(SkepParser *parser, const SkepToken *start)
{
    return parser->error == NULL ? span_text(parser, span_from(parser, start)) : "";
}

void skep_parser_adopt_error(SkepParser *parser, GError *error, SkepSpan span)
{
    parser->token = parser->end;
    if (parser->error != NULL) {
        g_error_free(error);
        return;
    }
    parser->error = error;
    skep_error_relocate(&parser->error, span);
}

void skep_parser_fail(SkepParser *parser, SkepCondition condition, SkepSpan span,
                      const char *format, ...)
{
    parser->token = parser->end;
    if (parser->error != NULL)
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    skep_error_set(&parser->error, condition, span, "%s", message);
}

void skep_syntax_error(SkepParser *parser, const char *expected)
{
    SkepSpan span = parser->token->span;
    g_autofree char *text =
        g_utf8_make_valid(parser->sql + span.start, MIN(span.end - span.start, MAX_QUOTED_BYTES));
    const char *place = skep_arena_printf(parser->arena, "'%s'", text);
    if (at_kind(parser, SKEP_TOKEN_END)) {
        place = "end of input";
        span.start -= span.start > 0;
    }
    skep_parser_fail(parser, SKEP_ERROR_PARSE_SYNTAX_ERROR, span, "Syntax error at or near %s%s%s.",
                     place, expected == NULL ? "" : ": expected ",
                     expected == NULL ? "" : expected);
}

void skep_parser_refuse(SkepParser *parser, const SkepToken *start, const char *feature)
{
    skep_parser_fail(parser, SKEP_ERROR_FEATURE_NOT_SUPPORTED, span_from(parser, start),
                     "Skep does not support %s.", feature);
}

static void fail_too_deep(SkepParser *parser, SkepSpan span, int limit)
{
    skep_parser_fail(parser, SKEP_ERROR_FAILED_TO_PARSE_TOO_COMPLEX, span,
                     "The statement is nested more than %d levels deep. Split it up.", limit);
}

void skep_parser_enter(SkepParser *parser)
{
    GError *error = NULL;
    if (++parser->nesting > MAX_NESTING)
        fail_too_deep(parser, parser->token->span, MAX_NESTING);
    else if (!skep_check_stack(&error) || !skep_context_check(parser->context, &error))
        skep_parser_adopt_error(parser, error, SKEP_NO_SPAN);
}

const SkepExpr *skep_make_null(SkepParser *parser)
{
    return skep_literal_null(parser->arena, skep_type(SKEP_TYPE_NULL));
}

const SkepExpr *skep_make_expr(SkepParser *parser, const SkepToken *start, SkepExpr draft)
{
    if (parser->error != NULL)
        return skep_make_null(parser);
    draft.span = span_from(parser, start);
    const SkepExpr *expr = skep_expr_new(parser->arena, &draft);
    if (expr->depth > SKEP_MAX_DEPTH)
        fail_too_deep(parser, parser->token[-1].span, SKEP_MAX_DEPTH);
    return expr;
}

const SkepExpr *skep_make_node(SkepParser *parser, const SkepToken *start, SkepExprKind kind,
                               SkepExprList children)
{
    return skep_make_expr(parser, start, (SkepExpr){ .kind = kind, .children = children });
}

const SkepExpr *skep_make_call(SkepParser *parser, const SkepToken *start, const char *name,
                               SkepExprList args)
{
    SkepExpr call = {
        .kind = SKEP_EXPR_UNRESOLVED_CALL,
        .path = skep_name_of(parser, name),
        .children = args,
        .call = { .operator_form = true, .n_args = args.n },
    };
    return skep_make_expr(parser, start, call);
}

const SkepExpr *skep_make_operator(SkepParser *parser, const SkepToken *start, const char *name,
                                   const SkepExpr *left, const SkepExpr *right)
{
    return skep_make_call(parser, start, name, skep_exprs_of(parser->arena, left, right, NULL));
}

const SkepExpr *skep_make_alias(SkepParser *parser, const SkepToken *start, const SkepExpr *child,
                                const char *name)
{
    return skep_make_expr(parser, start, *skep_alias_new(parser->context, child, name));
}

const SkepPlan *skep_make_plan(SkepParser *parser, const SkepToken *start, SkepPlan draft,
                               const SkepPlan *child)
{
    if (parser->error != NULL)
        return skep_one_row_new(parser->arena);
    if (child != NULL)
        draft.children = skep_plans_of(parser->arena, child, NULL);
    draft.span = span_from(parser, start);
    const SkepPlan *plan = skep_plan_new(parser->arena, &draft);
    if (plan->depth > SKEP_MAX_DEPTH)
        fail_too_deep(parser, parser->token[-1].span, SKEP_MAX_DEPTH);
    return plan;
}

const SkepPlan *skep_make_plan_over(SkepParser *parser, const SkepToken *start, SkepPlanKind kind,
                                    SkepExprList exprs, const SkepPlan *child)
{
    return skep_make_plan(parser, start, (SkepPlan){ .kind = kind, .exprs = exprs }, child);
}

const SkepSyntax *skep_make_syntax(SkepParser *parser, SkepSyntax draft)
{
    return skep_arena_copy(parser->arena, &draft, sizeof draft);
}
