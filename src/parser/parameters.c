/* parameters.c - puts values in the places of a statement's ? and :name markers.
 *
 * As in Spark, each marker becomes the text of a literal. So it can stand wherever a literal can,
 * and a view or a default that is stored as text keeps the value. */
#include "parser/grammar.h"
#include "vector/value_text.h"

typedef struct {
    SkepParser parser;
    SkepExprList values;
    size_t n_positional;
    bool saw_named;
} Substitution;

/* A colon right after a name or a bracket takes a VARIANT's field, or gives a field's type. */
static bool at_named_marker(const SkepParser *parser)
{
    const SkepToken *colon = parser->token;
    if (!at(parser, ":") || !is_name(peek(parser, 1)))
        return false;
    if (colon == parser->first || colon[-1].span.end < colon->span.start)
        return true;
    return !is_name(colon - 1) && !spells_any(parser, colon - 1, "),]");
}

static const SkepExpr *value_named(const Substitution *substitution, const char *name)
{
    bool case_sensitive = substitution->parser.context->case_sensitive;
    for (size_t i = 0; i < substitution->values.n; i++) {
        const SkepExpr *value = substitution->values.items[i];
        if (value->kind == SKEP_EXPR_ALIAS &&
            (case_sensitive ? g_str_equal : skep_identifier_equal)(value->name, name))
            return value;
    }
    return NULL;
}

/* Takes a token or a marker. NULL unless it is a marker that has a value. */
static const SkepExpr *take_value(Substitution *substitution)
{
    SkepParser *parser = &substitution->parser;
    if (at_named_marker(parser)) {
        advance(parser);
        substitution->saw_named = true;
        return value_named(substitution, skep_take_identifier(parser));
    }
    if (advance(parser)->initial != '?')
        return NULL;
    size_t index = substitution->n_positional++;
    return index < substitution->values.n ? substitution->values.items[index] : NULL;
}

static void append_literal(SkepParser *parser, GString *text, const SkepExpr *literal)
{
    const SkepType *type = literal->type;
    size_t start = text->len;
    if (skep_expr_is_null_literal(literal) && type->id != SKEP_TYPE_NULL) {
        g_string_append_printf(text, "CAST(NULL AS %s)", skep_type_sql(parser->arena, type));
        return;
    }
    skep_value_append_text(text, literal->value, 0, SKEP_TEXT_SQL, parser->context->time_zone);
    if (type->collation != NULL)
        g_string_append_printf(text, " COLLATE %s", type->collation);
    if (parser->keeps_backslashes && memchr(text->str + start, '\\', text->len - start) != NULL)
        skep_parser_refuse(parser, parser->token - 1,
                           "a quote or a backslash in a parameter while "
                           "spark.sql.parser.escapedStringLiterals is on");
}

static bool check_markers(const Substitution *substitution, GError **error)
{
    if (substitution->saw_named && substitution->n_positional > 0)
        return skep_fail(error, SKEP_ERROR_INVALID_QUERY_MIXED_QUERY_PARAMETERS,
                         "A statement can have named or positional parameters, but not both.");
    for (size_t i = 0; substitution->saw_named && i < substitution->values.n; i++) {
        if (substitution->values.items[i]->kind != SKEP_EXPR_ALIAS)
            return skep_fail(error, SKEP_ERROR_ALL_PARAMETERS_MUST_BE_NAMED,
                             "The statement has named parameters, so value %zu needs a name.",
                             i + 1);
    }
    return true;
}

const SkepPlan *skep_parse_with_parameters(SkepContext *context, const char *sql, size_t length,
                                           SkepExprList values, GError **error)
{
    Substitution substitution = { .values = values };
    SkepParser *parser = &substitution.parser;
    if (!skep_parser_begin(parser, context, sql, length, error))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    size_t n_copied = 0;
    while (!at_kind(parser, SKEP_TOKEN_END) && text->len <= SKEP_MAX_STATEMENT_BYTES) {
        size_t start = parser->token->span.start;
        const SkepExpr *value = take_value(&substitution);
        if (value == NULL)
            continue;
        g_string_append_c(g_string_append_len(text, sql + n_copied, start - n_copied), ' ');
        n_copied = parser->token[-1].span.end;
        append_literal(parser, text, skep_expr_without_alias(value));
        g_string_append_c(text, ' ');
    }
    g_string_append_len(text, sql + n_copied, length - n_copied);
    if (parser->error != NULL) {
        g_propagate_error(error, parser->error);
        return NULL;
    }
    if (!check_markers(&substitution, error))
        return NULL;
    return skep_parse_statement(context, skep_arena_copy(context->arena, text->str, text->len + 1),
                                text->len, error);
}
