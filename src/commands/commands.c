/* commands.c - hands each kind of command to its handler. */
#include "commands/handlers.h"

/* Every statement sees the files as they are, so there is nothing to refresh or to clear. */
static bool do_nothing(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    return true;
}

static SkepCommandHandler *const handlers[] = {
    [SKEP_COMMAND_EXECUTE_IMMEDIATE] = skep_run_execute_immediate,

    [SKEP_COMMAND_USE] = skep_run_use,
    [SKEP_COMMAND_SET_CATALOG] = skep_run_set_catalog,
    [SKEP_COMMAND_CREATE_DATABASE] = skep_run_create_database,
    [SKEP_COMMAND_DROP_DATABASE] = skep_run_drop_database,
    [SKEP_COMMAND_SET_DATABASE_PROPERTIES] = skep_run_alter_database,
    [SKEP_COMMAND_UNSET_DATABASE_PROPERTIES] = skep_run_alter_database,
    [SKEP_COMMAND_SET_DATABASE_LOCATION] = skep_run_alter_database,
    [SKEP_COMMAND_COMMENT_ON_DATABASE] = skep_run_alter_database,

    [SKEP_COMMAND_CREATE_TABLE] = skep_run_create_table,
    [SKEP_COMMAND_CREATE_TABLE_LIKE] = skep_run_create_table,
    [SKEP_COMMAND_CREATE_VIEW] = skep_run_create_view,
    [SKEP_COMMAND_CREATE_VIEW_USING] = skep_run_create_view_using,
    [SKEP_COMMAND_ALTER_VIEW_QUERY] = skep_run_alter_view_query,
    [SKEP_COMMAND_ALTER_VIEW_SCHEMA] = skep_run_alter_table,
    [SKEP_COMMAND_DROP_TABLE] = skep_run_drop_table,
    [SKEP_COMMAND_TRUNCATE] = skep_run_truncate,
    [SKEP_COMMAND_RENAME_TABLE] = skep_run_rename_table,
    [SKEP_COMMAND_SET_PROPERTIES] = skep_run_alter_table,
    [SKEP_COMMAND_UNSET_PROPERTIES] = skep_run_alter_table,
    [SKEP_COMMAND_SET_SERDE] = skep_run_alter_table,
    [SKEP_COMMAND_SET_LOCATION] = skep_run_alter_table,
    [SKEP_COMMAND_SET_FILE_FORMAT] = skep_run_alter_table,
    [SKEP_COMMAND_COMMENT_ON_TABLE] = skep_run_alter_table,
    [SKEP_COMMAND_ADD_COLUMNS] = skep_run_alter_columns,
    [SKEP_COMMAND_REPLACE_COLUMNS] = skep_run_alter_columns,
    [SKEP_COMMAND_DROP_COLUMNS] = skep_run_alter_columns,
    [SKEP_COMMAND_ALTER_COLUMNS] = skep_run_alter_columns,
    [SKEP_COMMAND_ADD_PARTITIONS] = skep_run_add_partitions,
    [SKEP_COMMAND_DROP_PARTITIONS] = skep_run_drop_partitions,
    [SKEP_COMMAND_RENAME_PARTITION] = skep_run_rename_partition,
    [SKEP_COMMAND_REPAIR_TABLE] = skep_run_repair_table,
    [SKEP_COMMAND_ANALYZE_TABLE] = skep_run_analyze_table,
    [SKEP_COMMAND_ANALYZE_TABLES] = skep_run_analyze_tables,
    [SKEP_COMMAND_REFRESH_TABLE] = skep_run_refresh_table,
    [SKEP_COMMAND_REFRESH_PATH] = do_nothing,
    [SKEP_COMMAND_REFRESH_FUNCTION] = skep_run_refresh_function,
    [SKEP_COMMAND_CACHE_TABLE] = skep_run_cache_table,
    [SKEP_COMMAND_UNCACHE_TABLE] = skep_run_refresh_table,
    [SKEP_COMMAND_CLEAR_CACHE] = do_nothing,

    [SKEP_COMMAND_INSERT] = skep_run_insert,
    [SKEP_COMMAND_LOAD_DATA] = skep_run_load_data,
    [SKEP_COMMAND_UPDATE] = skep_run_merge,
    [SKEP_COMMAND_DELETE] = skep_run_merge,
    [SKEP_COMMAND_MERGE] = skep_run_merge,
    [SKEP_COMMAND_OPTIMIZE] = skep_run_optimize,

    [SKEP_COMMAND_SHOW_CATALOGS] = skep_run_show_catalogs,
    [SKEP_COMMAND_SHOW_DATABASES] = skep_run_show_databases,
    [SKEP_COMMAND_SHOW_CURRENT_DATABASE] = skep_run_show_current_database,
    [SKEP_COMMAND_SHOW_TABLES] = skep_run_show_tables,
    [SKEP_COMMAND_SHOW_TABLE_EXTENDED] = skep_run_show_table_extended,
    [SKEP_COMMAND_SHOW_VIEWS] = skep_run_show_tables,
    [SKEP_COMMAND_SHOW_COLUMNS] = skep_run_show_columns,
    [SKEP_COMMAND_SHOW_PARTITIONS] = skep_run_show_partitions,
    [SKEP_COMMAND_SHOW_PROPERTIES] = skep_run_show_properties,
    [SKEP_COMMAND_SHOW_CREATE_TABLE] = skep_run_show_create_table,
    [SKEP_COMMAND_SHOW_FUNCTIONS] = skep_run_show_functions,
    [SKEP_COMMAND_DESCRIBE_DATABASE] = skep_run_describe_database,
    [SKEP_COMMAND_DESCRIBE_TABLE] = skep_run_describe_table,
    [SKEP_COMMAND_DESCRIBE_QUERY] = skep_run_describe_query,
    [SKEP_COMMAND_DESCRIBE_FUNCTION] = skep_run_describe_function,

    [SKEP_COMMAND_DECLARE_VARIABLE] = skep_run_declare_variable,
    [SKEP_COMMAND_DROP_VARIABLE] = skep_run_drop_variable,
    [SKEP_COMMAND_SET_VARIABLE] = skep_run_set_variable,
    [SKEP_COMMAND_SET_TIME_ZONE] = skep_run_set_time_zone,
    [SKEP_COMMAND_CREATE_FUNCTION] = skep_run_create_function,
    [SKEP_COMMAND_DROP_FUNCTION] = skep_run_drop_function,

    [SKEP_COMMAND_GRANT] = skep_run_grant,
    [SKEP_COMMAND_REVOKE] = skep_run_grant,
    [SKEP_COMMAND_SHOW_GRANT] = skep_run_show_grant,
    [SKEP_COMMAND_SET_TABLE_OWNER] = skep_run_set_table_owner,
    [SKEP_COMMAND_SET_DATABASE_OWNER] = skep_run_set_database_owner,
    [SKEP_COMMAND_CREATE_ROLE] = skep_run_create_role,
    [SKEP_COMMAND_DROP_ROLE] = skep_run_drop_role,
    [SKEP_COMMAND_GRANT_ROLE] = skep_run_grant_role,
    [SKEP_COMMAND_REVOKE_ROLE] = skep_run_grant_role,
    [SKEP_COMMAND_SET_ROLE] = skep_run_set_role,
    [SKEP_COMMAND_SHOW_ROLES] = skep_run_show_roles,
    [SKEP_COMMAND_SHOW_CURRENT_ROLES] = skep_run_show_current_roles,
    [SKEP_COMMAND_SHOW_ROLE_GRANT] = skep_run_show_role_grant,
    [SKEP_COMMAND_SHOW_PRINCIPALS] = skep_run_show_principals,
};

bool skep_command_run(SkepCommandCall *call, const SkepPlan *analyzed, GError **error)
{
    call->rows = NULL;
    call->n_modified_rows = -1;
    call->query = NULL;
    return handlers[analyzed->command->kind](call, analyzed, error);
}
