/* alter.c - ALTER DATABASE, TABLE and VIEW. */
#include "parser/statements.h"

void skep_take_alter_database(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    skep_take_command_name(parser, command);
    if (take_any(parser, "SET DBPROPERTIES,SET PROPERTIES")) {
        command->table.properties = skep_take_properties(parser);
    } else if (take_any(parser, "UNSET DBPROPERTIES,UNSET PROPERTIES")) {
        command->kind = SKEP_COMMAND_UNSET_DATABASE_PROPERTIES;
        command->table.properties = skep_take_property_keys(parser);
    } else if (take_any(parser, "SET OWNER TO,SET OWNER,OWNER TO")) {
        command->kind = SKEP_COMMAND_SET_DATABASE_OWNER;
        skep_take_owner(parser, command);
    } else {
        skep_expect(parser, "SET LOCATION");
        command->kind = SKEP_COMMAND_SET_DATABASE_LOCATION;
        command->table.location = skep_take_string(parser);
    }
}

static void take_new_name(SkepParser *parser, SkepCommand *command)
{
    command->other_name = skep_take_name(parser);
}

static void take_set_properties(SkepParser *parser, SkepCommand *command)
{
    command->table.properties = skep_take_properties(parser);
}

static void take_unset_properties(SkepParser *parser, SkepCommand *command)
{
    command->if_exists = take(parser, "IF EXISTS");
    command->table.properties = skep_take_property_keys(parser);
}

static void take_collation(SkepParser *parser, SkepCommand *command)
{
    const char *collation = skep_take_default_collation(parser, true);
    skep_property_add(parser, &command->table.properties, SKEP_COLLATION_PROPERTY,
                      collation != NULL ? collation : "UTF8_BINARY");
}

static void take_serde(SkepParser *parser, SkepCommand *command)
{
    command->table.serde = skep_take_string(parser);
    if (take(parser, "WITH SERDEPROPERTIES"))
        command->table.serde_properties = skep_take_properties(parser);
}

static void take_serde_properties(SkepParser *parser, SkepCommand *command)
{
    command->table.serde_properties = skep_take_properties(parser);
}

static void take_location(SkepParser *parser, SkepCommand *command)
{
    command->table.location = skep_take_string(parser);
}

static void take_file_format(SkepParser *parser, SkepCommand *command)
{
    skep_take_file_format(parser, &command->table);
}

static SkepColumnDefinition *take_column_path(SkepParser *parser, SkepCommand *command)
{
    SkepColumnDefinition *column = skep_add_column(parser, &command->table.columns);
    column->path = skep_take_name(parser);
    return column;
}

/* Hive asks whether partitions follow a change of columns. Here they always do. */
static void skip_cascade(SkepParser *parser)
{
    take(parser, "CASCADE");
}

static void take_new_columns(SkepParser *parser, SkepCommand *command)
{
    bool enclosed = take(parser, "(");
    do {
        SkepColumnDefinition *column = take_column_path(parser, command);
        column->name = column->path.parts[column->path.n - 1];
        skep_take_column_definition(parser, column);
    } while (take(parser, ","));
    if (enclosed)
        skep_expect(parser, ")");
    skip_cascade(parser);
}

static void take_dropped_columns(SkepParser *parser, SkepCommand *command)
{
    command->if_exists = take(parser, "IF EXISTS");
    bool enclosed = take(parser, "(");
    command->targets = skep_take_targets(parser);
    if (enclosed)
        skep_expect(parser, ")");
}

static void take_renamed_column(SkepParser *parser, SkepCommand *command)
{
    SkepColumnDefinition *column = take_column_path(parser, command);
    skep_expect(parser, "TO");
    column->name = skep_take_whole_identifier(parser);
}

static bool try_column_action(SkepParser *parser, SkepColumnDefinition *column)
{
    const SkepToken *start = parser->token;
    if (at(parser, "COMMENT") && peek(parser, 1)->kind == SKEP_TOKEN_STRING) {
        advance(parser);
        column->comment = skep_take_string(parser);
    } else if (take(parser, "TYPE")) {
        column->type = skep_take_type(parser);
    } else if (take(parser, "SET DEFAULT")) {
        skep_take_default_value(parser, column);
    } else {
        column->not_null = take(parser, "SET NOT NULL");
        column->drop_not_null = take(parser, "DROP NOT NULL");
        column->drop_default = take(parser, "DROP DEFAULT");
        skep_take_column_position(parser, column);
    }
    return parser->token > start;
}

static void take_changed_columns(SkepParser *parser, SkepCommand *command)
{
    do {
        SkepColumnDefinition *column = take_column_path(parser, command);
        if (try_column_action(parser, column))
            continue;
        column->name = skep_take_whole_identifier(parser); /* Hive's CHANGE old new TYPE */
        skep_take_column_definition(parser, column);
        skip_cascade(parser);
    } while (take(parser, ","));
}

static SkepPartitionClause *take_partition(SkepParser *parser, SkepCommand *command)
{
    if (!at(parser, "PARTITION ("))
        skep_syntax_error(parser, "PARTITION (...)");
    command->partitions = skep_arena_grow_array(parser->arena, command->partitions,
                                                command->n_partitions, sizeof *command->partitions);
    const SkepToken *start = parser->token;
    SkepPartitionClause *partition = &command->partitions[command->n_partitions++];
    *partition = skep_try_partition(parser);
    for (size_t i = 0; i < partition->n; i++) {
        if (partition->items[i].value == NULL)
            skep_parser_fail(parser, SKEP_ERROR_INVALID_SQL_SYNTAX__EMPTY_PARTITION_VALUE,
                             span_from(parser, start), "The partition column `%s` needs a value.",
                             partition->items[i].column);
    }
    return partition;
}

static void take_new_partitions(SkepParser *parser, SkepCommand *command)
{
    command->if_not_exists = take(parser, "IF NOT EXISTS");
    do {
        SkepPartitionClause *partition = take_partition(parser, command);
        if (take(parser, "LOCATION"))
            partition->location = skep_take_string(parser);
    } while (at(parser, "PARTITION"));
}

static void take_dropped_partitions(SkepParser *parser, SkepCommand *command)
{
    command->if_exists = take(parser, "IF EXISTS");
    do
        take_partition(parser, command);
    while (take(parser, ","));
    command->purge = take(parser, "PURGE");
}

static void take_recovery(SkepParser *parser, SkepCommand *command)
{
    command->add_partitions = true;
}

static void take_view_schema(SkepParser *parser, SkepCommand *command)
{
    command->schema_mode = skep_take_schema_mode(parser);
}

typedef enum {
    ON_TABLE = 1 << 0,
    ON_VIEW = 1 << 1,
    ON_PARTITION = 1 << 2,
} Subject;

static const struct {
    const char *phrases;
    unsigned subjects;
    SkepCommandKind kind;
    void (*take_rest)(SkepParser *parser, SkepCommand *command);
} actions[] = {
    { "RENAME TO", ON_TABLE | ON_VIEW, SKEP_COMMAND_RENAME_TABLE, take_new_name },
    { "SET TBLPROPERTIES", ON_TABLE | ON_VIEW, SKEP_COMMAND_SET_PROPERTIES, take_set_properties },
    { "UNSET TBLPROPERTIES", ON_TABLE | ON_VIEW, SKEP_COMMAND_UNSET_PROPERTIES,
      take_unset_properties },
    { "DEFAULT COLLATION", ON_TABLE, SKEP_COMMAND_SET_PROPERTIES, take_collation },
    { "WITH SCHEMA", ON_VIEW, SKEP_COMMAND_ALTER_VIEW_SCHEMA, take_view_schema },
    { "SET SERDE", ON_TABLE | ON_PARTITION, SKEP_COMMAND_SET_SERDE, take_serde },
    { "SET SERDEPROPERTIES", ON_TABLE | ON_PARTITION, SKEP_COMMAND_SET_SERDE,
      take_serde_properties },
    { "SET OWNER TO,SET OWNER,OWNER TO", ON_TABLE | ON_VIEW, SKEP_COMMAND_SET_TABLE_OWNER,
      skep_take_owner },
    { "SET LOCATION", ON_TABLE | ON_PARTITION, SKEP_COMMAND_SET_LOCATION, take_location },
    { "SET FILEFORMAT", ON_TABLE | ON_PARTITION, SKEP_COMMAND_SET_FILE_FORMAT, take_file_format },
    { "ADD COLUMNS,ADD COLUMN", ON_TABLE, SKEP_COMMAND_ADD_COLUMNS, take_new_columns },
    { "REPLACE COLUMNS", ON_TABLE, SKEP_COMMAND_REPLACE_COLUMNS, take_new_columns },
    { "DROP COLUMNS,DROP COLUMN", ON_TABLE, SKEP_COMMAND_DROP_COLUMNS, take_dropped_columns },
    { "RENAME COLUMN", ON_TABLE, SKEP_COMMAND_ALTER_COLUMNS, take_renamed_column },
    { "ALTER COLUMN,CHANGE COLUMN,ALTER,CHANGE", ON_TABLE, SKEP_COMMAND_ALTER_COLUMNS,
      take_changed_columns },
    { "ADD", ON_TABLE, SKEP_COMMAND_ADD_PARTITIONS, take_new_partitions },
    { "DROP", ON_TABLE, SKEP_COMMAND_DROP_PARTITIONS, take_dropped_partitions },
    { "RECOVER PARTITIONS", ON_TABLE, SKEP_COMMAND_REPAIR_TABLE, take_recovery },
};

static void refuse_unsupported_action(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    if (take_any(parser, "ADD CONSTRAINT,ADD PRIMARY KEY,ADD FOREIGN KEY,ADD UNIQUE,ADD CHECK,"
                         "DROP CONSTRAINT,CLUSTER BY"))
        skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_FEATURE__TABLE_OPERATION,
                         span_from(parser, start), "Skep's tables do not support %s.",
                         skep_text_from(parser, start));
    if (take_any(parser, "NOT CLUSTERED,CLUSTERED BY,NOT SORTED,SKEWED BY,NOT SKEWED,NOT STORED,"
                         "SET SKEWED,EXCHANGE PARTITION,ARCHIVE PARTITION,UNARCHIVE PARTITION,"
                         "TOUCH,COMPACT,CONCATENATE"))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT_OR_CLAUSE, span_from(parser, start),
                         "Skep has no ALTER TABLE ... %s.", skep_text_from(parser, start));
}

void skep_take_alter_table(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    command->view = spells(parser, statement->start, "ALTER VIEW");
    Subject subject = command->view ? ON_VIEW : ON_TABLE;
    skep_take_command_name(parser, command);
    if (!command->view && at(parser, "PARTITION (")) {
        subject = ON_PARTITION;
        command->partition = *take_partition(parser, command);
        if (take(parser, "RENAME TO")) {
            command->kind = SKEP_COMMAND_RENAME_PARTITION;
            take_partition(parser, command);
            return;
        }
    }
    refuse_unsupported_action(parser);
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        if ((actions[i].subjects & subject) && take_any(parser, actions[i].phrases)) {
            command->kind = actions[i].kind;
            actions[i].take_rest(parser, command);
            return;
        }
    }
    if (!command->view)
        skep_syntax_error(parser, NULL);
    take(parser, "AS");
    command->kind = SKEP_COMMAND_ALTER_VIEW_QUERY;
    skep_take_defining_query(parser, statement);
}
