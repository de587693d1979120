/* statements.c - tells statements apart by their first words, and has the short ones. */
#include "parser/statements.h"

SkepName skep_take_target_name(SkepParser *parser, size_t insert_number, SkepSpan *span)
{
    const SkepToken *start = parser->token;
    SkepName name = skep_name_of(parser, "");
    if (skep_at_computed_name(parser)) {
        SkepExpr computed = { .kind = SKEP_EXPR_IDENTIFIER, .id = insert_number };
        computed.children = list_of(parser, skep_take_name_expression(parser));
        skep_exprs_add(parser->arena, &parser->computed_names,
                       skep_make_expr(parser, start, computed));
    } else {
        name = skep_take_name(parser);
    }
    *span = span_from(parser, start);
    return name;
}

void skep_take_command_name(SkepParser *parser, SkepCommand *command)
{
    command->name = skep_take_target_name(parser, 0, &command->name_span);
}

void skep_take_defining_query(SkepParser *parser, SkepStatement *statement)
{
    const SkepToken *start = parser->token;
    skep_plans_add(parser->arena, &statement->queries, skep_take_query(parser));
    statement->command->text = skep_text_from(parser, start);
}

void skep_add_target(SkepParser *parser, SkepTargetList *targets, SkepName name)
{
    targets->items = skep_arena_grow_array(parser->arena, targets->items, targets->n, sizeof name);
    targets->items[targets->n++] = name;
}

SkepTargetList skep_take_targets(SkepParser *parser)
{
    SkepTargetList targets = { 0 };
    do
        skep_add_target(parser, &targets, skep_take_name(parser));
    while (take(parser, ","));
    return targets;
}

void skep_fail_not_allowed(SkepParser *parser, const SkepToken *start, const char *reason)
{
    skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT, span_from(parser, start), "%s", reason);
}

static void take_explain(SkepParser *parser, SkepStatement *statement)
{
    static const char *const modes[] = {
        [SKEP_EXPLAIN_SIMPLE] = "CODEGEN",      [SKEP_EXPLAIN_EXTENDED] = "EXTENDED",
        [SKEP_EXPLAIN_FORMATTED] = "FORMATTED", [SKEP_EXPLAIN_COST] = "COST",
        [SKEP_EXPLAIN_ANALYZE] = "ANALYZE",     [SKEP_EXPLAIN_RULES] = "RULES",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(modes) && !at_any(parser, "ANALYZE TABLE,ANALYZE TABLES");
         i++) {
        if (take(parser, modes[i])) {
            statement->command->explain = i;
            break;
        }
    }
    skep_parser_enter(parser);
    skep_plans_add(parser->arena, &statement->queries, skep_take_statement(parser));
    skep_parser_leave(parser);
}

static void take_only_name(SkepParser *parser, SkepStatement *statement)
{
    skep_take_command_name(parser, statement->command);
}

static void take_use(SkepParser *parser, SkepStatement *statement)
{
    if (is_name(peek(parser, 1)))
        take_any(parser, "DATABASE,SCHEMA,NAMESPACE");
    skep_take_command_name(parser, statement->command);
}

static void take_set_catalog(SkepParser *parser, SkepStatement *statement)
{
    if (at_kind(parser, SKEP_TOKEN_STRING))
        statement->command->name = skep_name_of(parser, skep_take_string(parser));
    else
        skep_take_command_name(parser, statement->command);
}

static void take_drop(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    command->view = spells(parser, statement->start, "DROP VIEW");
    command->if_exists = take(parser, "IF EXISTS");
    skep_take_command_name(parser, command);
    if (command->kind == SKEP_COMMAND_DROP_DATABASE)
        command->cascade = !take(parser, "RESTRICT") && take(parser, "CASCADE");
    else if (command->kind == SKEP_COMMAND_DROP_TABLE && !command->view)
        command->purge = take(parser, "PURGE");
}

static void take_truncate(SkepParser *parser, SkepStatement *statement)
{
    skep_take_command_name(parser, statement->command);
    statement->command->partition = skep_try_partition(parser);
}

static void take_comment(SkepParser *parser, SkepStatement *statement)
{
    skep_take_command_name(parser, statement->command);
    skep_expect(parser, "IS");
    statement->command->table.comment = take(parser, "NULL") ? "" : skep_take_string(parser);
}

static void take_repair(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    skep_take_command_name(parser, command);
    command->add_partitions = !at(parser, "DROP PARTITIONS");
    command->drop_partitions = at_any(parser, "DROP PARTITIONS,SYNC PARTITIONS");
    take_any(parser, "ADD PARTITIONS,DROP PARTITIONS,SYNC PARTITIONS");
}

static void take_analyze(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    bool one_table = command->kind == SKEP_COMMAND_ANALYZE_TABLE;
    if (one_table || take_any(parser, "FROM,IN"))
        skep_take_command_name(parser, command);
    if (one_table)
        command->partition = skep_try_partition(parser);
    skep_expect(parser, "COMPUTE STATISTICS");
    if (one_table && take(parser, "FOR ALL COLUMNS")) {
        command->all_columns = true;
    } else if (one_table && take(parser, "FOR COLUMNS")) {
        command->all_columns = at_kind(parser, SKEP_TOKEN_END); /* as in Hive */
        if (!command->all_columns)
            command->column_names = skep_take_identifiers(parser);
    } else if (!(command->no_scan = take(parser, "NOSCAN")) && is_name(parser->token)) {
        skep_parser_fail(parser, SKEP_ERROR_INVALID_SQL_SYNTAX__ANALYZE_TABLE_UNEXPECTED_NOSCAN,
                         parser->token->span, "Only NOSCAN or FOR may follow COMPUTE STATISTICS.");
    }
}

static void take_refresh_path(SkepParser *parser, SkepStatement *statement)
{
    const SkepToken *start = parser->token;
    if (at_kind(parser, SKEP_TOKEN_END))
        skep_fail_not_allowed(parser, statement->start, "REFRESH needs a path, TABLE or FUNCTION.");
    if (at_kind(parser, SKEP_TOKEN_STRING)) {
        statement->command->text = skep_take_string(parser);
        return;
    }
    parser->token = parser->end;
    statement->command->text = skep_text_from(parser, start);
    if (strpbrk(statement->command->text, " \t\r\n") != NULL)
        skep_fail_not_allowed(parser, start, "A path with spaces needs quotes.");
}

static void take_cache(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    command->lazy = spells(parser, statement->start, "CACHE LAZY");
    skep_take_command_name(parser, command);
    if (take(parser, "OPTIONS"))
        command->table.options = skep_take_properties(parser);
    if (take(parser, "AS") || !at_kind(parser, SKEP_TOKEN_END))
        skep_take_defining_query(parser, statement);
}

static void take_optimize(SkepParser *parser, SkepStatement *statement)
{
    skep_take_command_name(parser, statement->command);
    if (take(parser, "WHERE"))
        statement->command->condition = skep_take_expression(parser);
}

static const struct {
    const char *phrases;
    SkepCommandKind kind;
    SkepStatementRule take_rest; /* NULL if there is none */
} commands[] = {
    { "INSERT", SKEP_COMMAND_INSERT, skep_take_insert },
    { "CREATE ROLE", SKEP_COMMAND_CREATE_ROLE, skep_take_role_statement },
    { "CREATE", SKEP_COMMAND_CREATE_TABLE, skep_take_create },
    { "REPLACE TABLE", SKEP_COMMAND_CREATE_TABLE, skep_take_replace_table },
    { "EXPLAIN", SKEP_COMMAND_EXPLAIN, take_explain },
    { "SHOW GRANT,SHOW GRANTS", SKEP_COMMAND_SHOW_GRANT, skep_take_show_grant },
    { "SHOW ROLES", SKEP_COMMAND_SHOW_ROLES, NULL },
    { "SHOW CURRENT ROLES", SKEP_COMMAND_SHOW_CURRENT_ROLES, NULL },
    { "SHOW ROLE GRANT", SKEP_COMMAND_SHOW_ROLE_GRANT, skep_take_show_role_grant },
    { "SHOW PRINCIPALS", SKEP_COMMAND_SHOW_PRINCIPALS, skep_take_role_statement },
    { "SHOW", SKEP_COMMAND_SHOW_TABLES, skep_take_show },
    { "DESCRIBE,DESC", SKEP_COMMAND_DESCRIBE_TABLE, skep_take_describe },
    { "USE", SKEP_COMMAND_USE, take_use },
    { "SET CATALOG", SKEP_COMMAND_SET_CATALOG, take_set_catalog },
    { "SET TIME ZONE", SKEP_COMMAND_SET_TIME_ZONE, skep_take_set_time_zone },
    { "SET VAR,SET VARIABLE", SKEP_COMMAND_SET_VARIABLE, skep_take_set_variable },
    { "DECLARE", SKEP_COMMAND_DECLARE_VARIABLE, skep_take_declare },
    { "EXECUTE IMMEDIATE", SKEP_COMMAND_EXECUTE_IMMEDIATE, skep_take_execute_immediate },
    { "DROP TABLE,DROP VIEW", SKEP_COMMAND_DROP_TABLE, take_drop },
    { "DROP DATABASE,DROP SCHEMA,DROP NAMESPACE", SKEP_COMMAND_DROP_DATABASE, take_drop },
    { "DROP TEMPORARY VARIABLE,DROP TEMP VARIABLE,DROP TEMPORARY VAR,DROP TEMP VAR",
      SKEP_COMMAND_DROP_VARIABLE, take_drop },
    { "DROP FUNCTION,DROP TEMPORARY FUNCTION,DROP TEMP FUNCTION", SKEP_COMMAND_DROP_FUNCTION,
      skep_take_drop_function },
    { "ALTER TABLE,ALTER VIEW", SKEP_COMMAND_SET_PROPERTIES, skep_take_alter_table },
    { "ALTER DATABASE,ALTER SCHEMA,ALTER NAMESPACE", SKEP_COMMAND_SET_DATABASE_PROPERTIES,
      skep_take_alter_database },
    { "TRUNCATE TABLE,TRUNCATE", SKEP_COMMAND_TRUNCATE, take_truncate },
    { "COMMENT ON TABLE", SKEP_COMMAND_COMMENT_ON_TABLE, take_comment },
    { "COMMENT ON DATABASE,COMMENT ON SCHEMA,COMMENT ON NAMESPACE",
      SKEP_COMMAND_COMMENT_ON_DATABASE, take_comment },
    { "MSCK REPAIR TABLE,REPAIR TABLE", SKEP_COMMAND_REPAIR_TABLE, take_repair },
    { "ANALYZE TABLE", SKEP_COMMAND_ANALYZE_TABLE, take_analyze },
    { "ANALYZE TABLES", SKEP_COMMAND_ANALYZE_TABLES, take_analyze },
    { "REFRESH TABLE", SKEP_COMMAND_REFRESH_TABLE, take_only_name },
    { "REFRESH FUNCTION", SKEP_COMMAND_REFRESH_FUNCTION, take_only_name },
    { "REFRESH", SKEP_COMMAND_REFRESH_PATH, take_refresh_path },
    { "CACHE TABLE,CACHE LAZY TABLE", SKEP_COMMAND_CACHE_TABLE, take_cache },
    { "UNCACHE TABLE", SKEP_COMMAND_UNCACHE_TABLE, take_drop },
    { "CLEAR CACHE", SKEP_COMMAND_CLEAR_CACHE, NULL },
    { "LOAD DATA", SKEP_COMMAND_LOAD_DATA, skep_take_load_data },
    { "UPDATE", SKEP_COMMAND_UPDATE, skep_take_update },
    { "DELETE FROM", SKEP_COMMAND_DELETE, skep_take_delete },
    { "MERGE", SKEP_COMMAND_MERGE, skep_take_merge },
    { "OPTIMIZE", SKEP_COMMAND_OPTIMIZE, take_optimize },
    { "GRANT", SKEP_COMMAND_GRANT, skep_take_grant },
    { "REVOKE", SKEP_COMMAND_REVOKE, skep_take_revoke },
    { "DROP ROLE", SKEP_COMMAND_DROP_ROLE, skep_take_role_statement },
    { "SET ROLE", SKEP_COMMAND_SET_ROLE, skep_take_role_statement },
};

/* Hive's statements that Spark knows and refuses too. */
static const char refused_by_spark[] =
    "EXPORT TABLE,IMPORT,SHOW COMPACTIONS,SHOW TRANSACTIONS,SHOW INDEXES,"
    "SHOW LOCKS,CREATE INDEX,DROP INDEX,ALTER INDEX,LOCK TABLE,LOCK DATABASE,UNLOCK TABLE,"
    "UNLOCK DATABASE,CREATE TEMPORARY MACRO,DROP TEMPORARY MACRO,START TRANSACTION,COMMIT,ROLLBACK";
static const char not_built[] = "BEGIN TRANSACTION,CALL,SHOW PROCEDURES,DESCRIBE PROCEDURE,CREATE "
                                "MATERIALIZED VIEW,CREATE STREAMING TABLE,"
                                "CREATE FLOW";

static void refuse_unsupported(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepCondition condition = SKEP_ERROR_INVALID_STATEMENT_OR_CLAUSE;
    if (take_any(parser, not_built))
        condition = SKEP_ERROR_FEATURE_NOT_SUPPORTED;
    else if (!take_any(parser, refused_by_spark))
        return;
    skep_parser_fail(parser, condition, span_from(parser, start), "Skep has no %s statement.",
                     skep_text_from(parser, start));
}

static bool try_command(SkepParser *parser, SkepStatement *statement)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!take_any(parser, commands[i].phrases))
            continue;
        statement->command->kind = commands[i].kind;
        if (commands[i].take_rest != NULL)
            commands[i].take_rest(parser, statement);
        return true;
    }
    return false;
}

const SkepPlan *skep_make_command(SkepParser *parser, const SkepStatement *statement)
{
    SkepPlan command = {
        .kind = SKEP_PLAN_COMMAND,
        .children = statement->queries,
        .exprs = parser->computed_names,
        .command = statement->command,
    };
    parser->computed_names = (SkepExprList){ 0 };
    return skep_make_plan(parser, statement->start, command, NULL);
}

/* A statement that may follow WITH. */
static const SkepPlan *take_query_or_command(SkepParser *parser, bool after_with)
{
    SkepStatement statement = { parser->token, skep_new(parser->arena, SkepCommand), { 0 } };
    if (take(parser, "FROM")) {
        const SkepPlan *from = skep_take_from(parser);
        if (!at(parser, "INSERT"))
            return skep_take_query_after_from(parser, statement.start, from);
        skep_take_multi_insert(parser, &statement, from);
    } else if (at(parser, "SELECT") || (after_with && !at_any(parser, "INSERT,MERGE")) ||
               !try_command(parser, &statement)) {
        return skep_take_query(parser);
    }
    return skep_make_command(parser, &statement);
}

const SkepPlan *skep_take_statement(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    refuse_unsupported(parser);
    if (!take(parser, "WITH"))
        return take_query_or_command(parser, false);
    SkepPlan ctes = skep_take_ctes(parser);
    if (at_any(parser, "UPDATE,DELETE"))
        skep_parser_refuse(parser, start, "WITH before UPDATE and DELETE; put it in the subquery");
    const SkepPlan *body = take_query_or_command(parser, true);
    if (body->kind != SKEP_PLAN_COMMAND)
        return skep_make_with(parser, start, ctes, body);
    SkepPlanList queries = { 0 };
    for (size_t i = 0; i < body->children.n; i++)
        skep_plans_add(parser->arena, &queries,
                       skep_make_with(parser, start, ctes, skep_plan_child(body, i)));
    return skep_plan_with_children(parser->arena, body, queries);
}
