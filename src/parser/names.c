/* names.c - identifiers and dotted names.
 *
 * As in Spark, nearly every keyword may be a name. So where an alias may stand without AS, what
 * follows a keyword decides whether it is one. */
#include "parser/grammar.h"

void skep_name_add(SkepParser *parser, SkepName *name, const char *part)
{
    const char **parts =
        skep_arena_grow_array(parser->arena, (void *) name->parts, name->n, sizeof *parts);
    parts[name->n++] = part;
    name->parts = parts;
}

SkepName skep_name_of(SkepParser *parser, const char *part)
{
    SkepName name = { 0 };
    skep_name_add(parser, &name, part);
    return name;
}

static const char *unquote(SkepParser *parser, const SkepToken *token)
{
    const char *quoted = parser->sql + token->span.start;
    size_t length = token->span.end - token->span.start;
    char *name = skep_arena_alloc(parser->arena, length);
    size_t n = 0;
    for (size_t i = 1; i + 1 < length; i++) {
        name[n++] = quoted[i];
        i += quoted[i] == quoted[0];
    }
    name[n] = '\0';
    if (!g_utf8_validate_len(name, n, NULL))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_IDENTIFIER, token->span,
                         "A name must be valid UTF-8, without NUL characters.");
    return name;
}

static const char *take_plain_identifier(SkepParser *parser)
{
    if (at_kind(parser, SKEP_TOKEN_QUOTED_NAME))
        return unquote(parser, advance(parser));
    if (!at_kind(parser, SKEP_TOKEN_WORD)) {
        skep_syntax_error(parser, "a name");
        return "";
    }
    const char *word = skep_token_text(parser, parser->token);
    if (parser->reserves_keywords && skep_word_is_reserved(word))
        skep_syntax_error(parser, "a name that is not a reserved word");
    if (!g_utf8_validate(word, -1, NULL))
        skep_syntax_error(parser, "valid UTF-8");
    advance(parser);
    return word;
}

bool skep_at_computed_name(const SkepParser *parser)
{
    if (!at(parser, "IDENTIFIER ("))
        return false;
    const SkepToken *token = peek(parser, 2);
    while (token->kind == SKEP_TOKEN_STRING)
        token += spells(parser, token + 1, "||") ? 2 : 1;
    return !spells(parser, token, ")") || token[-1].kind != SKEP_TOKEN_STRING;
}

const SkepExpr *skep_take_name_expression(SkepParser *parser)
{
    skep_expect(parser, "IDENTIFIER (");
    const SkepExpr *text = skep_take_expression(parser);
    skep_expect(parser, ")");
    return text;
}

static bool at_spelled_name(const SkepParser *parser)
{
    return at(parser, "IDENTIFIER (") && !skep_at_computed_name(parser);
}

/* IDENTIFIER('a.b') */
static SkepName take_spelled_name(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    g_autoptr(GString) text = g_string_new(NULL);
    skep_expect(parser, "IDENTIFIER (");
    do
        g_string_append(text, skep_take_string(parser));
    while (take(parser, "||"));
    skep_expect(parser, ")");
    SkepName name;
    GError *error = NULL;
    if (skep_check_stack(&error) &&
        skep_parse_name(parser->context, text->str, text->len, &name, &error))
        return name;
    skep_parser_adopt_error(parser, error, span_from(parser, start));
    return skep_name_of(parser, "");
}

const char *skep_take_identifier(SkepParser *parser)
{
    if (!at_spelled_name(parser))
        return take_plain_identifier(parser);
    const SkepToken *start = parser->token;
    SkepName name = take_spelled_name(parser);
    if (name.n > 1)
        skep_parser_fail(parser, SKEP_ERROR_IDENTIFIER_TOO_MANY_NAME_PARTS,
                         span_from(parser, start), "%s has several parts, but only one fits here.",
                         skep_name_quote(parser->arena, name));
    return name.parts[0];
}

static void refuse_hyphens(SkepParser *parser, const SkepToken *start)
{
    if (!at(parser, "-") || !is_name(peek(parser, 1)))
        return;
    while (take(parser, "-"))
        advance(parser);
    const char *text = skep_text_from(parser, start);
    skep_parser_fail(parser, SKEP_ERROR_INVALID_IDENTIFIER, span_from(parser, start),
                     "The name %s needs backticks: `%s`.", text, text);
}

const char *skep_take_whole_identifier(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const char *identifier = skep_take_identifier(parser);
    refuse_hyphens(parser, start);
    return identifier;
}

void skep_take_name_part(SkepParser *parser, SkepName *name)
{
    if (!at_spelled_name(parser)) {
        skep_name_add(parser, name, take_plain_identifier(parser));
        return;
    }
    SkepName spelled = take_spelled_name(parser);
    for (size_t i = 0; i < spelled.n; i++)
        skep_name_add(parser, name, spelled.parts[i]);
}

SkepName skep_take_name(SkepParser *parser)
{
    SkepName name = { 0 };
    do {
        const SkepToken *start = parser->token;
        skep_take_name_part(parser, &name);
        refuse_hyphens(parser, start);
    } while (take(parser, "."));
    return name;
}

SkepName skep_take_identifiers(SkepParser *parser)
{
    SkepName names = { 0 };
    do
        skep_name_add(parser, &names, skep_take_whole_identifier(parser));
    while (take(parser, ","));
    return names;
}

SkepName skep_take_enclosed_identifiers(SkepParser *parser)
{
    skep_expect(parser, "(");
    SkepName names = skep_take_identifiers(parser);
    skep_expect(parser, ")");
    return names;
}

static bool at_clause(const SkepParser *parser)
{
    if (at_any(parser, "GROUP BY,ORDER BY,SORT BY,CLUSTER BY,DISTRIBUTE BY,LATERAL VIEW,"
                       "GROUP AND,INSERT INTO,INSERT OVERWRITE,GROUPING SETS,WITH ROLLUP,WITH CUBE,"
                       "NULLS FIRST,NULLS LAST"))
        return true;
    if (at(parser, "WINDOW"))
        return is_name(peek(parser, 1)) && spells(parser, peek(parser, 2), "AS");
    if (!at_any(parser,
                "FROM,WHERE,HAVING,QUALIFY,LIMIT,OFFSET,UNION,EXCEPT,MINUS,INTERSECT,SELECT"))
        return false;
    const SkepToken *next = peek(parser, 1);
    if (spells(parser, next, "FROM"))
        return at_any(parser, "UNION,EXCEPT,MINUS,INTERSECT");
    return next->kind != SKEP_TOKEN_END && next->initial != ',' && next->initial != ')';
}

bool skep_at_column_alias(const SkepParser *parser)
{
    return is_name(parser->token) && !at_clause(parser);
}

bool skep_at_table_alias(const SkepParser *parser)
{
    return skep_at_column_alias(parser) &&
           !at_any(parser, "ANTI,CROSS,EXCEPT,FULL,INNER,INTERSECT,JOIN,LATERAL,LEFT,NATURAL,ON,"
                           "RIGHT,SEMI,MINUS,UNION,USING,PIVOT (,UNPIVOT (,UNPIVOT INCLUDE,"
                           "UNPIVOT EXCLUDE,TABLESAMPLE (,SET,WHEN MATCHED,WHEN NOT");
}
