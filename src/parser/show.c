/* show.c - SHOW and DESCRIBE. */
#include "parser/statements.h"

static void take_pattern(SkepParser *parser, SkepCommand *command)
{
    if (take(parser, "LIKE") || at_kind(parser, SKEP_TOKEN_STRING))
        command->pattern = skep_take_string(parser);
}

static void take_listing(SkepParser *parser, SkepCommand *command)
{
    if (take_any(parser, "FROM,IN"))
        skep_take_command_name(parser, command);
    take_pattern(parser, command);
}

static void take_table_extended(SkepParser *parser, SkepCommand *command)
{
    take_listing(parser, command);
    if (command->pattern == NULL)
        skep_syntax_error(parser, "LIKE");
    command->partition = skep_try_partition(parser);
}

static void take_columns(SkepParser *parser, SkepCommand *command)
{
    if (!take_any(parser, "FROM,IN"))
        skep_syntax_error(parser, "FROM or IN");
    skep_take_command_name(parser, command);
    if (take_any(parser, "FROM,IN"))
        command->other_name = skep_take_name(parser);
}

static void take_partitions(SkepParser *parser, SkepCommand *command)
{
    skep_take_command_name(parser, command);
    command->partition = skep_try_partition(parser);
}

static void take_properties(SkepParser *parser, SkepCommand *command)
{
    skep_take_command_name(parser, command);
    if (take(parser, "(")) {
        command->text = skep_take_property_key(parser);
        skep_expect(parser, ")");
    }
}

static void take_create_table(SkepParser *parser, SkepCommand *command)
{
    skep_take_command_name(parser, command);
    command->as_serde = take(parser, "AS SERDE");
}

/* SHOW FUNCTIONS db.name is the older way to give a database and a pattern. */
static void take_functions(SkepParser *parser, SkepCommand *command)
{
    command->user_functions = !spells(parser, parser->token - 2, "SYSTEM");
    command->system_functions = !spells(parser, parser->token - 2, "USER");
    if (take_any(parser, "FROM,IN"))
        skep_take_command_name(parser, command);
    take(parser, "LIKE");
    if (!is_name(parser->token)) {
        take_pattern(parser, command);
        return;
    }
    if (command->name.n > 0)
        skep_parser_fail(parser, SKEP_ERROR_INVALID_SQL_SYNTAX__SHOW_FUNCTIONS_INVALID_PATTERN,
                         parser->token->span, "After a database, the pattern needs quotes.");
    command->name = skep_take_name(parser);
    command->pattern = command->name.parts[--command->name.n];
}

static const struct {
    const char *phrases;
    SkepCommandKind kind;
    void (*take_rest)(SkepParser *parser, SkepCommand *command);
} listings[] = {
    { "TABLES", SKEP_COMMAND_SHOW_TABLES, take_listing },
    { "VIEWS", SKEP_COMMAND_SHOW_VIEWS, take_listing },
    { "DATABASES,SCHEMAS,NAMESPACES", SKEP_COMMAND_SHOW_DATABASES, take_listing },
    { "CATALOGS", SKEP_COMMAND_SHOW_CATALOGS, take_pattern },
    { "TABLE EXTENDED", SKEP_COMMAND_SHOW_TABLE_EXTENDED, take_table_extended },
    { "COLUMNS", SKEP_COMMAND_SHOW_COLUMNS, take_columns },
    { "PARTITIONS", SKEP_COMMAND_SHOW_PARTITIONS, take_partitions },
    { "TBLPROPERTIES", SKEP_COMMAND_SHOW_PROPERTIES, take_properties },
    { "CREATE TABLE", SKEP_COMMAND_SHOW_CREATE_TABLE, take_create_table },
    { "FUNCTIONS,ALL FUNCTIONS,USER FUNCTIONS,SYSTEM FUNCTIONS", SKEP_COMMAND_SHOW_FUNCTIONS,
      take_functions },
};

void skep_take_show(SkepParser *parser, SkepStatement *statement)
{
    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        if (take_any(parser, listings[i].phrases)) {
            statement->command->kind = listings[i].kind;
            listings[i].take_rest(parser, statement->command);
            return;
        }
    }
    statement->command->kind = SKEP_COMMAND_SHOW_CURRENT_DATABASE;
    if (!take_any(parser, "CURRENT NAMESPACE,CURRENT DATABASE,CURRENT SCHEMA"))
        skep_syntax_error(parser, "what to show, such as TABLES or COLUMNS");
}

/* A keyword that ends the statement, or that a dot follows, is a name instead. */
static bool take_before_name(SkepParser *parser, const char *keywords)
{
    const SkepToken *next = peek(parser, 1);
    return next->kind != SKEP_TOKEN_END && next->initial != '.' && take_any(parser, keywords);
}

static void take_described_function(SkepParser *parser, SkepCommand *command)
{
    const SkepToken *start = parser->token;
    if (at_kind(parser, SKEP_TOKEN_STRING)) {
        command->name = skep_name_of(parser, skep_take_string(parser));
    } else if (at_kind(parser, SKEP_TOKEN_SYMBOL)) {
        while (at_kind(parser, SKEP_TOKEN_SYMBOL))
            advance(parser);
        command->name = skep_name_of(parser, skep_text_from(parser, start));
    } else {
        skep_take_command_name(parser, command);
    }
}

static void take_described_table(SkepParser *parser, SkepCommand *command)
{
    const SkepToken *start = parser->token;
    take_before_name(parser, "TABLE");
    command->formatted = take_before_name(parser, "FORMATTED");
    command->extended = command->formatted || take_before_name(parser, "EXTENDED");
    skep_take_command_name(parser, command);
    command->partition = skep_try_partition(parser);
    if (is_name(parser->token) && !at(parser, "AS JSON"))
        command->other_name = skep_take_name(parser);
    command->as_json = take(parser, "AS JSON");
    SkepSpan span = span_from(parser, start);
    if (command->as_json && !command->extended)
        skep_parser_fail(parser, SKEP_ERROR_DESCRIBE_JSON_NOT_EXTENDED, span,
                         "AS JSON goes only with DESCRIBE EXTENDED.");
    if (command->other_name.n > 0 && (command->as_json || command->partition.n > 0))
        skep_parser_fail(parser,
                         command->as_json
                             ? SKEP_ERROR_UNSUPPORTED_FEATURE__DESC_TABLE_COLUMN_JSON
                             : SKEP_ERROR_UNSUPPORTED_FEATURE__DESC_TABLE_COLUMN_PARTITION,
                         span, "A column is described without PARTITION and AS JSON.");
}

void skep_take_describe(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    if (take_before_name(parser, "FUNCTION")) {
        command->kind = SKEP_COMMAND_DESCRIBE_FUNCTION;
        command->extended = take_before_name(parser, "EXTENDED");
        take_described_function(parser, command);
    } else if (take_before_name(parser, "DATABASE,SCHEMA,NAMESPACE")) {
        command->kind = SKEP_COMMAND_DESCRIBE_DATABASE;
        command->extended = take_before_name(parser, "EXTENDED");
        skep_take_command_name(parser, command);
    } else if (take_before_name(parser, "QUERY") ||
               (!at(parser, "TABLE") && skep_starts_query(parser, parser->token))) {
        command->kind = SKEP_COMMAND_DESCRIBE_QUERY;
        skep_take_defining_query(parser, statement);
    } else {
        take_described_table(parser, command);
    }
}
