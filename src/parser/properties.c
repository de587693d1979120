/* properties.c - lists of keys and values, as OPTIONS and TBLPROPERTIES take them. */
#include "parser/grammar.h"
#include "vector/value_text.h"

void skep_property_add(SkepParser *parser, SkepPropertyList *list, const char *key,
                       const char *value)
{
    list->items = skep_arena_grow_array(parser->arena, list->items, list->n, sizeof *list->items);
    list->items[list->n++] = (SkepProperty){ key, value };
}

/* Strings that follow each other are one, except in ('key' 'value'), which leaves out the `=`. */
static const char *take_quoted_key(SkepParser *parser)
{
    const SkepToken *after = parser->token;
    while (after->kind == SKEP_TOKEN_STRING)
        after++;
    return spells(parser, after, "=") ? skep_take_string(parser) : skep_take_one_string(parser);
}

const char *skep_take_property_key(SkepParser *parser)
{
    if (at_kind(parser, SKEP_TOKEN_STRING))
        return take_quoted_key(parser);
    g_autoptr(GString) key = g_string_new(skep_take_whole_identifier(parser));
    while (take(parser, "."))
        g_string_append_printf(key, ".%s", skep_take_whole_identifier(parser));
    return skep_arena_strdup(parser->arena, key->str);
}

const char *skep_literal_as_string(SkepParser *parser, const SkepExpr *literal)
{
    if (skep_expr_is_null_literal(literal))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    skep_value_append_text(text, literal->value, 0, SKEP_TEXT_CAST, parser->context->time_zone);
    return skep_arena_strdup(parser->arena, text->str);
}

static const char *take_property_value(SkepParser *parser)
{
    if (!take(parser, "=") && at_any(parser, ",,)"))
        return NULL;
    if (at_kind(parser, SKEP_TOKEN_STRING))
        return skep_take_string(parser);
    const SkepExpr *literal = skep_try_literal(parser);
    if (literal != NULL)
        return skep_literal_as_string(parser, literal);
    skep_syntax_error(parser, "a string, a number, TRUE or FALSE");
    return NULL;
}

static SkepPropertyList take_list(SkepParser *parser, bool with_values)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    SkepPropertyList list = { 0 };
    skep_expect(parser, "(");
    do {
        const SkepToken *start = parser->token;
        const char *key = skep_take_property_key(parser);
        const char *value = take_property_value(parser);
        if (!g_hash_table_add(keys, (char *) key))
            skep_parser_fail(parser, SKEP_ERROR_DUPLICATE_KEY, span_from(parser, start),
                             "The key '%s' is given twice.", key);
        if (with_values != (value != NULL))
            skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT, span_from(parser, start),
                             "The key '%s' %s.", key,
                             with_values ? "needs a value" : "takes no value here");
        skep_property_add(parser, &list, key, value);
    } while (take(parser, ","));
    skep_expect(parser, ")");
    return list;
}

SkepPropertyList skep_take_properties(SkepParser *parser)
{
    return take_list(parser, true);
}

SkepPropertyList skep_take_property_keys(SkepParser *parser)
{
    return take_list(parser, false);
}
