/* statements.h - the rules for statements other than queries.
 *
 * A rule starts after the words by which statements.c knew it. It fills in the command, whose kind
 * is already set to the usual one for those words, and adds any queries to the statement. */
#pragma once

#include "parser/grammar.h"
#include "plan/command.h"

typedef struct {
    const SkepToken *start;
    SkepCommand *command;
    SkepPlanList queries;
} SkepStatement;

typedef void (*SkepStatementRule)(SkepParser *parser, SkepStatement *statement);

/* statements.c */

/* Of the command if `insert_number` is 0, and else of that insert. See SkepCommand. */
SkepName skep_take_target_name(SkepParser *parser, size_t insert_number, SkepSpan *span);
void skep_take_command_name(SkepParser *parser, SkepCommand *command);
/* Adds a query, and keeps its text in the command. */
void skep_take_defining_query(SkepParser *parser, SkepStatement *statement);
void skep_add_target(SkepParser *parser, SkepTargetList *targets, SkepName name);
SkepTargetList skep_take_targets(SkepParser *parser);
const SkepPlan *skep_make_command(SkepParser *parser, const SkepStatement *statement);
void skep_fail_not_allowed(SkepParser *parser, const SkepToken *start, const char *reason);

/* table_clauses.c */

/* What follows a column's name. */
void skep_take_column_definition(SkepParser *parser, SkepColumnDefinition *column);
void skep_take_default_value(SkepParser *parser, SkepColumnDefinition *column);
void skep_take_column_position(SkepParser *parser, SkepColumnDefinition *column);
SkepColumnDefinition *skep_add_column(SkepParser *parser, SkepColumnList *columns);
SkepColumnList skep_take_column_definitions(SkepParser *parser); /* in parentheses */
SkepPartitionClause skep_try_partition(SkepParser *parser);
/* Fails if the clause was seen before. */
void skep_check_once(SkepParser *parser, bool seen);
void skep_take_table_clauses(SkepParser *parser, SkepTableClauses *table);
/* NULL for UTF8_BINARY, which is the only one that a database or a view may have. */
const char *skep_take_default_collation(SkepParser *parser, bool for_table);
void skep_take_file_format(SkepParser *parser, SkepTableClauses *table);

/* create.c */

void skep_take_create(SkepParser *parser, SkepStatement *statement);
void skep_take_replace_table(SkepParser *parser, SkepStatement *statement);
const char *skep_take_schema_mode(SkepParser *parser);

/* routines.c */

void skep_take_create_function(SkepParser *parser, SkepStatement *statement);
void skep_take_drop_function(SkepParser *parser, SkepStatement *statement);
void skep_take_declare(SkepParser *parser, SkepStatement *statement);
void skep_take_set_variable(SkepParser *parser, SkepStatement *statement);
void skep_take_set_time_zone(SkepParser *parser, SkepStatement *statement);
void skep_take_execute_immediate(SkepParser *parser, SkepStatement *statement);

/* alter.c */

void skep_take_alter_database(SkepParser *parser, SkepStatement *statement);
void skep_take_alter_table(SkepParser *parser, SkepStatement *statement);

/* writes.c */

void skep_take_insert(SkepParser *parser, SkepStatement *statement);
void skep_take_multi_insert(SkepParser *parser, SkepStatement *statement, const SkepPlan *from);
void skep_take_load_data(SkepParser *parser, SkepStatement *statement);
void skep_take_update(SkepParser *parser, SkepStatement *statement);
void skep_take_delete(SkepParser *parser, SkepStatement *statement);
void skep_take_merge(SkepParser *parser, SkepStatement *statement);

/* grants.c */

void skep_take_grant(SkepParser *parser, SkepStatement *statement);
void skep_take_revoke(SkepParser *parser, SkepStatement *statement);
/* One that names a role and no more. */
void skep_take_role_statement(SkepParser *parser, SkepStatement *statement);
void skep_take_show_grant(SkepParser *parser, SkepStatement *statement);
void skep_take_show_role_grant(SkepParser *parser, SkepStatement *statement);
void skep_take_owner(SkepParser *parser, SkepCommand *command);

/* show.c */

void skep_take_show(SkepParser *parser, SkepStatement *statement);
void skep_take_describe(SkepParser *parser, SkepStatement *statement);
