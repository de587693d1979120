/* create.c - CREATE DATABASE, TABLE and VIEW. */
#include "parser/statements.h"

static void take_database(SkepParser *parser, SkepCommand *command)
{
    SkepTableClauses *clauses = &command->table;
    command->kind = SKEP_COMMAND_CREATE_DATABASE;
    command->if_not_exists = take(parser, "IF NOT EXISTS");
    skep_take_command_name(parser, command);
    for (;;) {
        if (take(parser, "COMMENT")) {
            skep_check_once(parser, clauses->comment != NULL);
            clauses->comment = skep_take_string(parser);
        } else if (take(parser, "LOCATION")) {
            skep_check_once(parser, clauses->location != NULL);
            clauses->location = skep_take_string(parser);
        } else if (take_any(parser, "WITH DBPROPERTIES,WITH PROPERTIES")) {
            skep_check_once(parser, clauses->properties.n > 0);
            clauses->properties = skep_take_properties(parser);
        } else if (take(parser, "DEFAULT COLLATION")) {
            clauses->collation = skep_take_default_collation(parser, false);
        } else {
            return;
        }
    }
}

static void take_table(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    SkepTableClauses *table = &command->table;
    command->if_not_exists = !command->or_replace && take(parser, "IF NOT EXISTS");
    skep_take_command_name(parser, command);
    if (take(parser, "LIKE")) {
        command->kind = SKEP_COMMAND_CREATE_TABLE_LIKE;
        command->other_name = skep_take_name(parser);
        skep_take_table_clauses(parser, table);
        return;
    }
    if (at(parser, "(") && !skep_starts_query(parser, peek(parser, 1)))
        table->columns = skep_take_column_definitions(parser);
    skep_take_table_clauses(parser, table);
    if (take(parser, "AS") || !at_kind(parser, SKEP_TOKEN_END))
        skep_take_defining_query(parser, statement);
    bool has_types = table->columns.n > 0 ||
                     (table->partition_columns.n > 0 && table->partition_columns.items[0].type);
    if (statement->queries.n > 0 && has_types)
        skep_fail_not_allowed(parser, statement->start,
                              "A table made AS SELECT takes its columns from the query.");
    if (command->temporary && statement->queries.n == 0 && table->provider != NULL)
        command->kind = SKEP_COMMAND_CREATE_VIEW_USING;
}

void skep_take_replace_table(SkepParser *parser, SkepStatement *statement)
{
    statement->command->replace = true;
    take_table(parser, statement);
}

const char *skep_take_schema_mode(SkepParser *parser)
{
    static const char *const modes[] = { "BINDING", "COMPENSATION", "EVOLUTION", "TYPE EVOLUTION" };
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (take(parser, modes[i]))
            return modes[i];
    }
    skep_syntax_error(parser, "BINDING, COMPENSATION, EVOLUTION or TYPE EVOLUTION");
    return modes[0];
}

static void take_view_columns(SkepParser *parser, SkepColumnList *columns)
{
    do {
        SkepColumnDefinition *column = skep_add_column(parser, columns);
        column->name = skep_take_whole_identifier(parser);
        if (take(parser, "COMMENT"))
            column->comment = skep_take_string(parser);
    } while (take(parser, ","));
    skep_expect(parser, ")");
}

static bool try_view_clause(SkepParser *parser, SkepCommand *command)
{
    if (take(parser, "COMMENT")) {
        skep_check_once(parser, command->table.comment != NULL);
        command->table.comment = skep_take_string(parser);
    } else if (take(parser, "TBLPROPERTIES")) {
        skep_check_once(parser, command->table.properties.n > 0);
        command->table.properties = skep_take_properties(parser);
    } else if (take(parser, "WITH SCHEMA")) {
        skep_check_once(parser, command->schema_mode != NULL);
        command->schema_mode = skep_take_schema_mode(parser);
    } else if (take(parser, "DEFAULT COLLATION")) {
        command->table.collation = skep_take_default_collation(parser, false);
    } else {
        return false;
    }
    return true;
}

static void check_view(SkepParser *parser, const SkepStatement *statement)
{
    const SkepCommand *command = statement->command;
    const SkepToken *start = statement->start;
    if (at(parser, "PARTITIONED ON"))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT_OR_CLAUSE, parser->token->span,
                         "A view cannot be partitioned.");
    if (command->if_not_exists && (command->or_replace || command->temporary))
        skep_fail_not_allowed(parser, start,
                              "IF NOT EXISTS does not go with OR REPLACE or TEMPORARY.");
    if (command->temporary && command->table.properties.n > 0)
        skep_fail_not_allowed(parser, start, "A temporary view has no TBLPROPERTIES.");
    if (command->temporary && command->schema_mode != NULL)
        skep_parser_fail(parser,
                         SKEP_ERROR_UNSUPPORTED_FEATURE__TEMPORARY_VIEW_WITH_SCHEMA_BINDING_MODE,
                         span_from(parser, start), "A temporary view takes no WITH SCHEMA.");
}

static void take_view(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    command->if_not_exists = take(parser, "IF NOT EXISTS");
    skep_take_command_name(parser, command);
    const SkepToken *next = at(parser, "(") ? after_closing(parser, parser->token) : parser->token;
    if (command->temporary && spells(parser, next, "USING")) {
        command->kind = SKEP_COMMAND_CREATE_VIEW_USING;
        if (at(parser, "("))
            command->table.columns = skep_take_column_definitions(parser);
        skep_expect(parser, "USING");
        command->table.provider = skep_take_property_key(parser);
        if (take(parser, "OPTIONS"))
            command->table.options = skep_take_properties(parser);
        return;
    }
    command->kind = SKEP_COMMAND_CREATE_VIEW;
    if (take(parser, "("))
        take_view_columns(parser, &command->table.columns);
    while (try_view_clause(parser, command))
        continue;
    check_view(parser, statement);
    skep_expect(parser, "AS");
    skep_take_defining_query(parser, statement);
}

void skep_take_create(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    if (take_any(parser, "DATABASE,SCHEMA,NAMESPACE")) {
        take_database(parser, command);
        return;
    }
    command->or_replace = take(parser, "OR REPLACE");
    command->global = take_any(parser, "GLOBAL TEMPORARY,GLOBAL TEMP");
    command->temporary = command->global || take_any(parser, "TEMPORARY,TEMP");
    command->external = at(parser, "EXTERNAL TABLE");
    if (take(parser, "VIEW"))
        take_view(parser, statement);
    else if (!command->global && take(parser, "FUNCTION"))
        skep_take_create_function(parser, statement);
    else if (!command->global && take_any(parser, "TABLE,EXTERNAL TABLE"))
        take_table(parser, statement);
    else
        skep_syntax_error(parser, "DATABASE, TABLE, VIEW or FUNCTION");
}
