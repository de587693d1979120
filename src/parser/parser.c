/* parser.c - the parser's entry points, and the settings that change how text is read. */
#include "parser/grammar.h"

const SkepSetting skep_setting_double_quoted_identifiers = {
    .name = "spark.sql.ansi.doubleQuotedIdentifiers",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc = "Whether, in ANSI mode, \"text\" is a name and not a string.",
};

const SkepSetting skep_setting_enforce_reserved_keywords = {
    .name = "spark.sql.ansi.enforceReservedKeywords",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc = "Whether, in ANSI mode, the standard's reserved words need quotes to be names.",
};

const SkepSetting skep_setting_escaped_string_literals = {
    .name = "spark.sql.parser.escapedStringLiterals",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc = "Whether a backslash in a string literal stands for itself.",
};

const SkepSetting skep_setting_consecutive_string_literals = {
    .name = "spark.sql.legacy.consecutiveStringLiterals.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc = "Whether 'a''b' is ab and not a'b.",
};

const SkepSetting skep_setting_quoted_regex_column_names = {
    .name = "spark.sql.parser.quotedRegexColumnNames",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc =
        "Whether a name in backticks in a select list is a regular expression that picks columns.",
};

static bool is_on(const SkepContext *context, const SkepSetting *setting)
{
    return skep_settings_boolean(context->settings, setting);
}

bool skep_parser_begin(SkepParser *parser, SkepContext *context, const char *sql, size_t length,
                       GError **error)
{
    SkepLexerOptions options = {
        .double_quoted_names =
            context->ansi && is_on(context, &skep_setting_double_quoted_identifiers),
        .adjacent_quotes_split = is_on(context, &skep_setting_consecutive_string_literals),
    };
    SkepTokenList tokens;
    if (!skep_tokenize(context->arena, sql, length, options, &tokens, error))
        return false;
    if (tokens.n == 1)
        return skep_fail(error, SKEP_ERROR_PARSE_EMPTY_STATEMENT,
                         "Syntax error: the statement is empty.");
    *parser = (SkepParser){
        .context = context,
        .arena = context->arena,
        .sql = sql,
        .first = tokens.items,
        .token = tokens.items,
        .end = tokens.items + tokens.n - 1,
        .reserves_keywords =
            context->ansi && is_on(context, &skep_setting_enforce_reserved_keywords),
        .quotes_patterns = is_on(context, &skep_setting_quoted_regex_column_names),
        .keeps_backslashes = is_on(context, &skep_setting_escaped_string_literals),
    };
    return true;
}

static bool finish(SkepParser *parser, GError **error)
{
    if (take(parser, ";"))
        skep_syntax_error(parser, "nothing after ';', since statements are sent one at a time");
    if (!at_kind(parser, SKEP_TOKEN_END))
        skep_syntax_error(parser, NULL);
    if (parser->error == NULL)
        return true;
    g_propagate_error(error, parser->error);
    return false;
}

const SkepPlan *skep_parse_statement(SkepContext *context, const char *sql, size_t length,
                                     GError **error)
{
    SkepParser parser;
    if (!skep_parser_begin(&parser, context, sql, length, error))
        return NULL;
    bool is_script = at(&parser, "BEGIN") && !at(&parser, "BEGIN TRANSACTION");
    const SkepPlan *plan = is_script ? skep_take_script(&parser) : skep_take_statement(&parser);
    return finish(&parser, error) ? plan : NULL;
}

const SkepExpr *skep_parse_expression(SkepContext *context, const char *sql, size_t length,
                                      GError **error)
{
    SkepParser parser;
    if (!skep_parser_begin(&parser, context, sql, length, error))
        return NULL;
    const SkepExpr *expr = skep_take_named_expression(&parser);
    return finish(&parser, error) ? expr : NULL;
}

const SkepType *skep_parse_type(SkepContext *context, const char *sql, size_t length,
                                GError **error)
{
    SkepParser parser;
    if (!skep_parser_begin(&parser, context, sql, length, error))
        return NULL;
    const SkepType *type = skep_take_type(&parser);
    return finish(&parser, error) ? type : NULL;
}

const SkepType *skep_parse_schema(SkepContext *context, const char *sql, size_t length,
                                  GError **error)
{
    const SkepType *type = skep_parse_type(context, sql, length, NULL);
    if (type != NULL)
        return type;
    SkepParser parser;
    if (!skep_parser_begin(&parser, context, sql, length, error))
        return NULL;
    const SkepToken *second = peek(&parser, 1);
    bool has_names = is_name(second) || spells(&parser, second, ":");
    type = has_names ? skep_take_fields(&parser) : skep_take_type(&parser);
    if (has_names && g_error_matches(parser.error, SKEP_ERROR, SKEP_ERROR_UNSUPPORTED_DATATYPE))
        parser.error->code = SKEP_ERROR_PARSE_SYNTAX_ERROR; /* as Spark reports it */
    return finish(&parser, error) ? type : NULL;
}

bool skep_parse_name(SkepContext *context, const char *sql, size_t length, SkepName *name,
                     GError **error)
{
    SkepParser parser;
    if (!skep_parser_begin(&parser, context, sql, length, error))
        return false;
    *name = skep_take_name(&parser);
    return finish(&parser, error);
}
