/* routines.c - statements about functions, variables and the session. */
#include "parser/statements.h"
#include "types/calendar.h"

static void take_class(SkepParser *parser, SkepRoutine *routine)
{
    routine->class_name = skep_take_string(parser);
    if (!take(parser, "USING"))
        return;
    do {
        const char *kind = skep_identifier_lower(parser->arena, skep_take_identifier(parser));
        skep_property_add(parser, &routine->resources, kind, skep_take_string(parser));
    } while (take(parser, ","));
}

static void take_result(SkepParser *parser, SkepRoutine *routine)
{
    routine->returns_table = take(parser, "TABLE");
    if (!routine->returns_table)
        routine->return_type = skep_take_type(parser);
    else if (at(parser, "("))
        routine->return_columns = skep_take_column_definitions(parser);
}

static bool try_characteristic(SkepParser *parser, SkepCommand *command)
{
    SkepRoutine *routine = &command->routine;
    const SkepToken *start = parser->token;
    if (take(parser, "LANGUAGE")) {
        skep_check_once(parser, routine->language != NULL);
        routine->language = skep_take_identifier(parser);
    } else if (take(parser, "COMMENT")) {
        skep_check_once(parser, command->table.comment != NULL);
        command->table.comment = skep_take_string(parser);
    } else if (take_any(parser, "DETERMINISTIC,NOT DETERMINISTIC")) {
        skep_check_once(parser, routine->deterministic || routine->not_deterministic);
        routine->deterministic = start->initial == 'D';
        routine->not_deterministic = !routine->deterministic;
    } else if (take_any(parser, "CONTAINS SQL,READS SQL DATA")) {
        skep_check_once(parser, routine->contains_sql || routine->reads_sql_data);
        routine->contains_sql = start->initial == 'C';
        routine->reads_sql_data = !routine->contains_sql;
    } else if (take_any(parser, "NO SQL,MODIFIES SQL DATA,SPECIFIC,SQL SECURITY INVOKER,"
                                "RETURNS NULL ON NULL INPUT")) {
        skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT, span_from(parser, start),
                         "A function cannot be declared %s.", skep_text_from(parser, start));
    } else {
        return take_any(parser, "CALLED ON NULL INPUT,SQL SECURITY DEFINER");
    }
    return true;
}

static void take_body(SkepParser *parser, SkepCommand *command)
{
    const SkepToken *start = parser->token;
    if (skep_starts_query(parser, start))
        command->routine.query = skep_take_query(parser);
    else
        command->routine.expression = skep_take_expression(parser);
    command->text = skep_text_from(parser, start);
}

static void check_temporary_name(SkepParser *parser, const SkepCommand *command)
{
    if (command->temporary && command->name.n > 1)
        skep_parser_fail(parser, SKEP_ERROR_INVALID_SQL_SYNTAX__CREATE_TEMP_FUNC_WITH_DATABASE,
                         command->name_span, "A temporary function belongs to no database.");
}

static SkepColumnList take_parameters(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepColumnList parameters = skep_take_column_definitions(parser);
    if (g_error_matches(parser->error, SKEP_ERROR,
                        SKEP_ERROR_UNSUPPORTED_FEATURE__TABLE_OPERATION)) {
        g_clear_error(&parser->error);
        skep_parser_fail(parser, SKEP_ERROR_INVALID_SQL_SYNTAX__CREATE_FUNC_WITH_COLUMN_CONSTRAINTS,
                         start->span, "A parameter cannot have a constraint, or be generated.");
    }
    return parameters;
}

void skep_take_create_function(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    command->kind = SKEP_COMMAND_CREATE_FUNCTION;
    command->if_not_exists = take(parser, "IF NOT EXISTS");
    if (command->if_not_exists && (command->or_replace || command->temporary))
        skep_parser_fail(
            parser,
            command->or_replace
                ? SKEP_ERROR_INVALID_SQL_SYNTAX__CREATE_ROUTINE_WITH_IF_NOT_EXISTS_AND_REPLACE
                : SKEP_ERROR_INVALID_SQL_SYNTAX__CREATE_TEMP_FUNC_WITH_IF_NOT_EXISTS,
            span_from(parser, statement->start),
            "IF NOT EXISTS does not go with OR REPLACE or TEMPORARY.");
    skep_take_command_name(parser, command);
    check_temporary_name(parser, command);
    if (!take(parser, "( )") && !at(parser, "AS"))
        command->routine.parameters = take_parameters(parser);
    if (!at(parser, "RETURNS NULL") && take(parser, "RETURNS"))
        take_result(parser, &command->routine);
    while (try_characteristic(parser, command))
        continue;
    if (take(parser, "AS")) {
        take_class(parser, &command->routine);
    } else {
        skep_expect(parser, "RETURN");
        take_body(parser, command);
    }
}

void skep_take_drop_function(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    command->temporary = !spells(parser, statement->start, "DROP FUNCTION");
    command->if_exists = take(parser, "IF EXISTS");
    skep_take_command_name(parser, command);
    check_temporary_name(parser, command);
}

void skep_take_declare(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    command->or_replace = take(parser, "OR REPLACE");
    if (is_name(peek(parser, 1)) && !spells(parser, peek(parser, 1), "DEFAULT"))
        take_any(parser, "VARIABLE,VAR");
    command->name_span = parser->token->span;
    command->targets = skep_take_targets(parser);
    SkepColumnDefinition *variable = skep_add_column(parser, &command->table.columns);
    if (is_name(parser->token) && !at(parser, "DEFAULT"))
        variable->type = skep_take_type(parser);
    if (take_any(parser, "DEFAULT,="))
        skep_take_default_value(parser, variable);
    else if (variable->type == NULL)
        skep_parser_fail(parser, SKEP_ERROR_INVALID_SQL_SYNTAX__VARIABLE_TYPE_OR_DEFAULT_REQUIRED,
                         command->name_span, "A variable needs a type, a default value, or both.");
    command->value = variable->default_value;
    command->text = variable->default_text;
}

void skep_take_set_variable(SkepParser *parser, SkepStatement *statement)
{
    SkepTargetList *targets = &statement->command->targets;
    if (take(parser, "(")) {
        *targets = skep_take_targets(parser);
        skep_expect(parser, ") =");
        skep_plans_add(parser->arena, &statement->queries, skep_take_enclosed_query(parser));
        return;
    }
    SkepExprList values = { 0 };
    do {
        skep_add_target(parser, targets, skep_take_name(parser));
        skep_expect(parser, "=");
        skep_exprs_add(parser->arena, &values, skep_take_expression(parser));
    } while (take(parser, ","));
    skep_plans_add(parser->arena, &statement->queries,
                   skep_make_plan_over(parser, statement->start, SKEP_PLAN_PROJECT, values,
                                       skep_one_row_new(parser->arena)));
}

static const char *take_zone_offset(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const SkepExpr *interval = skep_take_interval(parser);
    int64_t offset = INT64_MAX;
    if (interval->type->id == SKEP_TYPE_DAY_TIME)
        offset = skep_vector_integer(interval->value, 0);
    if (offset % SKEP_MICROS_PER_SECOND != 0 || ABS(offset / 2) > 9 * SKEP_MICROS_PER_HOUR) {
        skep_parser_fail(parser, SKEP_ERROR_INVALID_INTERVAL_FORMAT__TIMEZONE_INTERVAL_OUT_OF_RANGE,
                         span_from(parser, start),
                         "A time zone is a whole number of seconds, at most 18 hours from UTC.");
        return NULL;
    }
    int seconds = (int) (ABS(offset) / SKEP_MICROS_PER_SECOND);
    if (seconds == 0)
        return "Z";
    const char *text = skep_arena_printf(parser->arena, "%c%02d:%02d", offset < 0 ? '-' : '+',
                                         seconds / 3600, seconds / 60 % 60);
    return seconds % 60 == 0 ? text
                             : skep_arena_printf(parser->arena, "%s:%02d", text, seconds % 60);
}

void skep_take_set_time_zone(SkepParser *parser, SkepStatement *statement)
{
    if (skep_at_interval(parser))
        statement->command->text = take_zone_offset(parser);
    else if (at_kind(parser, SKEP_TOKEN_STRING))
        statement->command->text = skep_take_string(parser);
    else if (!take(parser, "LOCAL"))
        skep_fail_not_allowed(parser, parser->token,
                              "SET TIME ZONE takes a name in quotes, an interval or LOCAL.");
}

void skep_take_execute_immediate(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    command->value = skep_take_expression(parser);
    if (take(parser, "INTO"))
        command->targets = skep_take_targets(parser);
    if (!take(parser, "USING"))
        return;
    bool enclosed = at(parser, "(") && !skep_starts_query(parser, peek(parser, 1)) &&
                    after_closing(parser, parser->token)->kind == SKEP_TOKEN_END;
    if (enclosed)
        advance(parser);
    command->arguments = skep_take_list(parser, skep_take_named_expression);
    if (enclosed)
        skep_expect(parser, ")");
}
