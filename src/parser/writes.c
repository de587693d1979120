/* writes.c - INSERT, LOAD DATA, UPDATE, DELETE and MERGE. */
#include "parser/statements.h"

static void take_directory(SkepParser *parser, SkepInsert *insert)
{
    insert->to_directory = true;
    insert->local = take(parser, "LOCAL");
    skep_expect(parser, "DIRECTORY");
    if (at_kind(parser, SKEP_TOKEN_STRING))
        insert->format.location = skep_take_string(parser);
    skep_take_table_clauses(parser, &insert->format);
}

static void take_target_table(SkepParser *parser, SkepInsert *insert, size_t number)
{
    if (is_name(peek(parser, 1)))
        take(parser, "TABLE");
    insert->table = skep_take_target_name(parser, number, &insert->span);
    if (at(parser, "WITH (")) {
        advance(parser);
        insert->format.options = skep_take_properties(parser);
    }
    insert->partition = skep_try_partition(parser);
    const SkepToken *start = parser->token;
    insert->if_not_exists = take(parser, "IF NOT EXISTS");
    if (insert->if_not_exists && (!insert->overwrite || insert->partition.n == 0))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT_OR_CLAUSE, span_from(parser, start),
                         "IF NOT EXISTS goes only with INSERT OVERWRITE of a partition.");
    insert->by_name = take(parser, "BY NAME");
    if (!insert->by_name && at(parser, "(") && !skep_starts_query(parser, peek(parser, 1)))
        insert->column_names = skep_take_enclosed_identifiers(parser);
    if (!insert->overwrite && take(parser, "REPLACE WHERE"))
        insert->replace_where = skep_take_expression(parser);
}

static void take_destination(SkepParser *parser, SkepCommand *command)
{
    SkepInsert insert = { .span = parser->token->span, .overwrite = take(parser, "OVERWRITE") };
    if (!insert.overwrite)
        skep_expect(parser, "INTO");
    if (insert.overwrite && at_any(parser, "LOCAL DIRECTORY,DIRECTORY"))
        take_directory(parser, &insert);
    else
        take_target_table(parser, &insert, command->n_inserts + 1);
    command->inserts =
        skep_arena_grow_array(parser->arena, command->inserts, command->n_inserts, sizeof insert);
    command->inserts[command->n_inserts++] = insert;
}

void skep_take_insert(SkepParser *parser, SkepStatement *statement)
{
    take_destination(parser, statement->command);
    skep_plans_add(parser->arena, &statement->queries, skep_take_query(parser));
}

void skep_take_multi_insert(SkepParser *parser, SkepStatement *statement, const SkepPlan *from)
{
    statement->command->kind = SKEP_COMMAND_INSERT;
    while (take(parser, "INSERT")) {
        take_destination(parser, statement->command);
        if (!at_any(parser, "SELECT,MAP,REDUCE"))
            skep_syntax_error(parser, "SELECT");
        skep_plans_add(parser->arena, &statement->queries,
                       skep_take_organization(parser, skep_take_select(parser, from)));
    }
}

void skep_take_load_data(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    command->local = take(parser, "LOCAL");
    skep_expect(parser, "INPATH");
    command->text = skep_take_string(parser);
    command->overwrite = take(parser, "OVERWRITE");
    skep_expect(parser, "INTO TABLE");
    skep_take_command_name(parser, command);
    command->partition = skep_try_partition(parser);
}

static void take_changed_table(SkepParser *parser, SkepCommand *command)
{
    skep_take_command_name(parser, command);
    if (take(parser, "AS") || skep_at_table_alias(parser))
        command->alias = skep_take_identifier(parser);
    if (at(parser, "("))
        skep_parser_fail(parser, SKEP_ERROR_COLUMN_ALIASES_NOT_ALLOWED, parser->token->span,
                         "The columns of the table that is changed cannot be renamed here.");
}

static SkepAssignments take_assignments(SkepParser *parser)
{
    SkepTargetList columns = { 0 };
    SkepExprList values = { 0 };
    do {
        skep_add_target(parser, &columns, skep_take_name(parser));
        skep_expect(parser, "=");
        skep_exprs_add(parser->arena, &values, skep_take_expression(parser));
    } while (take(parser, ","));
    return (SkepAssignments){ columns.items, values };
}

void skep_take_update(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    take_changed_table(parser, command);
    skep_expect(parser, "SET");
    command->assignments = take_assignments(parser);
    if (take(parser, "WHERE"))
        command->condition = skep_take_expression(parser);
}

void skep_take_delete(SkepParser *parser, SkepStatement *statement)
{
    take_changed_table(parser, statement->command);
    if (take(parser, "WHERE"))
        statement->command->condition = skep_take_expression(parser);
}

static SkepAssignments take_inserted_values(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepTargetList columns = { 0 };
    if (take(parser, "(")) {
        columns = skep_take_targets(parser);
        skep_expect(parser, ")");
    }
    skep_expect(parser, "VALUES (");
    SkepExprList values = skep_take_list(parser, skep_take_expression);
    skep_expect(parser, ")");
    if (columns.n > 0 && columns.n != values.n)
        skep_fail_not_allowed(parser, start, "INSERT needs as many values as it names columns.");
    return (SkepAssignments){ columns.items, values };
}

static SkepMergeAction take_merge_action(SkepParser *parser)
{
    SkepMergeAction action = { .when = SKEP_MERGE_MATCHED };
    if (take(parser, "NOT MATCHED BY SOURCE"))
        action.when = SKEP_MERGE_NOT_MATCHED_BY_SOURCE;
    else if (take_any(parser, "NOT MATCHED BY TARGET,NOT MATCHED"))
        action.when = SKEP_MERGE_NOT_MATCHED;
    else
        skep_expect(parser, "MATCHED");
    if (take(parser, "AND"))
        action.condition = skep_take_expression(parser);
    skep_expect(parser, "THEN");
    bool inserts = action.when == SKEP_MERGE_NOT_MATCHED;
    action.deletes = !inserts && take(parser, "DELETE");
    if (action.deletes)
        return action;
    skep_expect(parser, inserts ? "INSERT" : "UPDATE SET");
    action.star = action.when != SKEP_MERGE_NOT_MATCHED_BY_SOURCE && take(parser, "*");
    if (!action.star)
        action.assignments = inserts ? take_inserted_values(parser) : take_assignments(parser);
    return action;
}

static void take_merge_actions(SkepParser *parser, SkepCommand *command)
{
    static const SkepCondition unreachable[] = {
        [SKEP_MERGE_MATCHED] = SKEP_ERROR_NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION,
        [SKEP_MERGE_NOT_MATCHED] = SKEP_ERROR_NON_LAST_NOT_MATCHED_BY_TARGET_CLAUSE_OMIT_CONDITION,
        [SKEP_MERGE_NOT_MATCHED_BY_SOURCE] =
            SKEP_ERROR_NON_LAST_NOT_MATCHED_BY_SOURCE_CLAUSE_OMIT_CONDITION,
    };
    bool covered[G_N_ELEMENTS(unreachable)] = { false };
    for (const SkepToken *start = parser->token; take(parser, "WHEN"); start = parser->token) {
        SkepMergeAction action = take_merge_action(parser);
        if (covered[action.when])
            skep_parser_fail(
                parser, unreachable[action.when], span_from(parser, start),
                "An earlier clause of this kind has no condition, and takes all rows.");
        covered[action.when] = action.condition == NULL;
        command->actions = skep_arena_grow_array(parser->arena, command->actions,
                                                 command->n_actions, sizeof action);
        command->actions[command->n_actions++] = action;
    }
}

void skep_take_merge(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    if (take(parser, "WITH SCHEMA EVOLUTION"))
        skep_parser_refuse(parser, statement->start, "MERGE WITH SCHEMA EVOLUTION");
    skep_expect(parser, "INTO");
    take_changed_table(parser, command);
    skep_expect(parser, "USING");
    skep_plans_add(parser->arena, &statement->queries, skep_take_relation_primary(parser));
    skep_expect(parser, "ON");
    command->condition = skep_take_expression(parser);
    take_merge_actions(parser, command);
    if (command->n_actions == 0)
        skep_parser_fail(parser, SKEP_ERROR_MERGE_WITHOUT_WHEN, statement->start->span,
                         "MERGE needs at least one WHEN clause.");
}
