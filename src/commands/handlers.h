/* handlers.h - a function for each kind of command. commands.c says which does which. */
#pragma once

#include "catalog/transaction.h"
#include "commands/commands.h"
#include "plan/command.h"

/* `plan` is the analyzed COMMAND node. */
typedef bool SkepCommandHandler(SkepCommandCall *call, const SkepPlan *plan, GError **error);

/* databases.c */
SkepCommandHandler skep_run_use, skep_run_set_catalog, skep_run_create_database,
    skep_run_drop_database, skep_run_alter_database;
/* create_table.c */
SkepCommandHandler skep_run_create_table, skep_run_create_view_using;
/* views.c */
SkepCommandHandler skep_run_create_view, skep_run_alter_view_query, skep_run_cache_table;
/* drop.c */
SkepCommandHandler skep_run_drop_table;
/* alter_table.c */
SkepCommandHandler skep_run_rename_table, skep_run_alter_table, skep_run_refresh_table;
/* alter_columns.c */
SkepCommandHandler skep_run_alter_columns;
/* alter_partitions.c */
SkepCommandHandler skep_run_add_partitions, skep_run_drop_partitions, skep_run_rename_partition,
    skep_run_relocate_partition, skep_run_repair_table;
/* statistics.c */
SkepCommandHandler skep_run_analyze_table, skep_run_analyze_tables;
/* insert.c and load_data.c */
SkepCommandHandler skep_run_insert, skep_run_truncate, skep_run_load_data;
/* merge.c and rewrite.c */
SkepCommandHandler skep_run_merge, skep_run_optimize;
/* show.c and show_create.c */
SkepCommandHandler skep_run_show_catalogs, skep_run_show_databases, skep_run_show_current_database,
    skep_run_show_tables, skep_run_show_table_extended, skep_run_show_columns,
    skep_run_show_partitions, skep_run_show_properties, skep_run_show_create_table;
/* describe.c */
SkepCommandHandler skep_run_describe_database, skep_run_describe_table, skep_run_describe_query;
/* variables.c */
SkepCommandHandler skep_run_declare_variable, skep_run_drop_variable, skep_run_set_variable,
    skep_run_execute_immediate, skep_run_set_time_zone;
/* functions.c */
SkepCommandHandler skep_run_create_function, skep_run_drop_function, skep_run_refresh_function,
    skep_run_show_functions, skep_run_describe_function;
/* grants.c and roles.c */
SkepCommandHandler skep_run_grant, skep_run_grant_role, skep_run_set_table_owner,
    skep_run_set_database_owner, skep_run_create_role, skep_run_drop_role, skep_run_set_role;
/* show_grants.c */
SkepCommandHandler skep_run_show_grant, skep_run_show_roles, skep_run_show_current_roles,
    skep_run_show_role_grant, skep_run_show_principals;
