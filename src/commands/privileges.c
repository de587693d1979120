/* privileges.c - what each kind of statement needs, checked on its analyzed plan.
 *
 * Whatever a plan reads needs SELECT. A command needs, besides, what its row of `needs` declares,
 * and one without a row is refused. A table that does not exist is left for the command to report.
 *
 * Two things cannot wait for the plan, as analysis would tell too much of them: the catalog gives
 * out only what the actor may see, and files named by a path are opened behind the actor's fence.
 */
#include "commands/privileges.h"

#include "catalog/statement.h"
#include "commands/clauses.h"
#include "storage/fs/links.h"
#include "storage/fs/path.h"

#define OWN SKEP_MAY(OWNERSHIP)
#define READ SKEP_MAY(SELECT)
#define APPEND SKEP_MAY(INSERT)
#define OVERWRITE (SKEP_MAY(INSERT) | SKEP_MAY(DELETE))

typedef struct {
    SkepSessionCatalog *catalog;
    SkepContext *context;
    const SkepCommand *command;
    SkepPrivileges privileges; /* from the command's row */
    GError **error;
} Check;

static bool need(const Check *check, SkepObject object, SkepPrivileges privileges)
{
    return skep_authorize(check->catalog, check->context, object, privileges, check->error);
}

static bool find_table(const Check *check, SkepName name, bool temporary_too,
                       const SkepTable **table)
{
    return skep_session_catalog_find_table(check->catalog, check->context, name, temporary_too,
                                           table, check->error);
}

/* Writing to a temporary view over files is writing to their folder. */
static bool need_of_table(const Check *check, SkepName name, SkepPrivileges privileges)
{
    const SkepTable *table = NULL;
    if (!find_table(check, name, true, &table))
        return false;
    if (table == NULL)
        return true;
    bool writes_files = table->temporary && table->location != NULL && (privileges & OVERWRITE);
    return need(check, skep_table_object(table), privileges) &&
           (!writes_files || skep_authorize_folder(check->catalog, check->context, table->location,
                                                   privileges | READ, check->error));
}

static bool need_of_database(const Check *check, const char *name, SkepPrivileges privileges)
{
    const SkepDatabase *database = NULL;
    return name != NULL &&
           skep_warehouse_find_database(check->catalog->warehouse, check->context->arena, name,
                                        &database, check->error) &&
           (database == NULL || need(check, skep_database_object(database), privileges));
}

/* `path` may be NULL. Whoever gives a location can then do anything to the files there. */
static bool need_location(const Check *check, const char *path)
{
    if (path == NULL || skep_is_administrator(check->catalog, check->context))
        return true;
    g_autofree char *folder = skep_path_normalize(path, NULL);
    if (folder != NULL)
        return skep_authorize_folder(check->catalog, check->context, folder,
                                     skep_privileges_on(SKEP_OBJECT_PATH), check->error);
    return skep_fail(check->error, SKEP_ERROR_INSUFFICIENT_PERMISSIONS,
                     "Permission denied: a location has to be a whole path on which the user has "
                     "privileges, unlike '%s'.",
                     path);
}

/* The kinds of need. */

/* It touches only the session, or shows only what the catalog lets it see. */
static bool nothing(const Check *check)
{
    return true;
}

static bool administrator(const Check *check)
{
    return skep_authorize_administrator(check->catalog, check->context, check->error);
}

static bool on_database(const Check *check)
{
    const SkepCommand *command = check->command;
    return need_of_database(check,
                            skep_qualify_database(check->context, command->name, check->error),
                            check->privileges) &&
           need_location(check, command->table.location);
}

/* Tools send CREATE DATABASE IF NOT EXISTS before they write to theirs. */
static bool to_create_database(const Check *check)
{
    const SkepCommand *command = check->command;
    const char *name = skep_qualify_database(check->context, command->name, check->error);
    const SkepDatabase *existing = NULL;
    if (name == NULL ||
        (command->if_not_exists &&
         !skep_warehouse_find_database(check->catalog->warehouse, check->context->arena, name,
                                       &existing, check->error)))
        return false;
    if (existing != NULL &&
        skep_authorize_seeing(check->catalog, check->context, skep_database_object(existing), NULL))
        return true;
    return need(check, SKEP_SERVER_OBJECT, SKEP_MAY(CREATE)) &&
           need_location(check, command->table.location);
}

static bool on_table(const Check *check)
{
    return need_of_table(check, check->command->name, check->privileges);
}

static bool to_create_in(const Check *check, SkepName name)
{
    SkepQualifiedName qualified;
    return skep_qualify_name(check->context, name, &qualified, check->error) &&
           need_of_database(check, qualified.database, SKEP_MAY(CREATE));
}

/* Global temporary views share their names among all users. */
static bool to_create_temporary_view(const Check *check)
{
    const SkepCommand *command = check->command;
    const char *parts[] = { SKEP_GLOBAL_TEMPORARY_DATABASE, command->name.parts[0] };
    return !command->global || need_of_table(check, (SkepName){ parts, 2 }, OWN);
}

static bool to_create_table(const Check *check)
{
    const SkepCommand *command = check->command;
    if (command->temporary || command->global)
        return to_create_temporary_view(check);
    const SkepTable *replaced = NULL;
    if (!to_create_in(check, command->name) ||
        ((command->or_replace || command->replace) &&
         !find_table(check, command->name, false, &replaced)))
        return false;
    return (replaced == NULL || need(check, skep_table_object(replaced), OWN)) &&
           need_location(check, skep_clauses_location(&command->table));
}

static bool to_copy_table(const Check *check)
{
    return need_of_table(check, check->command->other_name, READ) && to_create_table(check);
}

static bool to_drop_table(const Check *check)
{
    const SkepTable *table = NULL;
    return find_table(check, check->command->name, true, &table) &&
           (table == NULL || skep_authorize_charge(check->catalog, check->context,
                                                   skep_table_object(table), check->error));
}

static bool to_rename_table(const Check *check)
{
    SkepName new_name = check->command->other_name;
    const SkepTable *table = NULL;
    if (!on_table(check) || !find_table(check, check->command->name, true, &table))
        return false;
    if (table == NULL || table->temporary)
        return true;
    return new_name.n == 1 ? need_of_database(check, table->database, SKEP_MAY(CREATE))
                           : to_create_in(check, new_name);
}

/* A folder in a managed table's own takes no grant on a path. */
static bool need_partition_location(const Check *check, const char *path)
{
    SkepArena *arena = check->context->arena;
    const SkepTable *table = NULL;
    if (path == NULL || !find_table(check, check->command->name, true, &table))
        return path == NULL;
    if (table == NULL || table->location == NULL)
        return true;
    const char *folder = skep_warehouse_resolve_path(check->catalog->warehouse, arena,
                                                     table->location, path, check->error);
    return folder != NULL && ((table->kind == SKEP_TABLE_MANAGED &&
                               skep_path_is_within(skep_path_resolve(arena, folder),
                                                   skep_path_resolve(arena, table->location))) ||
                              need_location(check, folder));
}

/* Partitions stay behind, and so go on to hold a folder that is their table's no longer. */
static bool to_set_location(const Check *check)
{
    const SkepCommand *command = check->command;
    const SkepTable *table = NULL;
    if (!on_table(check) || !find_table(check, command->name, true, &table))
        return false;
    if (command->partition.n > 0)
        return need_partition_location(check, command->table.location);
    return need_location(check, command->table.location) &&
           (table == NULL || table->n_partition_columns == 0 ||
            need_location(check, table->location));
}

static bool to_add_partitions(const Check *check)
{
    bool allowed = on_table(check);
    for (size_t i = 0; allowed && i < check->command->n_partitions; i++)
        allowed = need_partition_location(check, check->command->partitions[i].location);
    return allowed;
}

static bool to_insert(const Check *check)
{
    for (size_t i = 0; i < check->command->n_inserts; i++) {
        const SkepInsert *insert = &check->command->inserts[i];
        bool removes = insert->overwrite || insert->replace_where != NULL;
        if (insert->to_directory
                ? !need_location(check, skep_clauses_location(&insert->format))
                : !need_of_table(check, insert->table, removes ? OVERWRITE : APPEND))
            return false;
    }
    return true;
}

/* Its files are taken from behind the fence. */
static bool to_load(const Check *check)
{
    const SkepCommand *command = check->command;
    return need_of_table(check, command->name, command->overwrite ? OVERWRITE : APPEND);
}

static bool to_merge(const Check *check)
{
    SkepPrivileges privileges = READ;
    for (size_t i = 0; i < check->command->n_actions; i++) {
        const SkepMergeAction *action = &check->command->actions[i];
        if (action->deletes)
            privileges |= SKEP_MAY(DELETE);
        else
            privileges |= action->when == SKEP_MERGE_NOT_MATCHED ? APPEND : SKEP_MAY(UPDATE);
    }
    return need_of_table(check, check->command->name, privileges);
}

static bool to_own_function(const Check *check)
{
    const SkepSqlFunction *function = NULL;
    return check->command->temporary ||
           (skep_session_catalog_find_function(check->catalog, check->context, check->command->name,
                                               false, &function, check->error) &&
            (function == NULL || need(check, skep_function_object(function), OWN)));
}

static bool to_create_function(const Check *check)
{
    const SkepCommand *command = check->command;
    return command->temporary ||
           (to_create_in(check, command->name) && (!command->or_replace || to_own_function(check)));
}

static bool to_grant(const Check *check)
{
    SkepObject object;
    return skep_find_granted_object(check->catalog, check->context, check->command, &object,
                                    check->error) &&
           skep_authorize_granting(
               check->catalog, check->context, object,
               check->command->grant.privileges & skep_privileges_on(object.kind), check->error);
}

static bool to_grant_roles(const Check *check)
{
    SkepName roles = check->command->grant.roles;
    for (size_t i = 0; i < roles.n; i++) {
        if (!skep_authorize_granting(check->catalog, check->context,
                                     skep_role_object(roles.parts[i]), SKEP_MAY(MEMBERSHIP),
                                     check->error))
            return false;
    }
    return true;
}

/* The principal that the command names is the user, or one of the user's current roles. */
static bool to_be_principal(const Check *check)
{
    SkepActor *actor = skep_actor_get(check->catalog, check->context, check->error);
    if (actor == NULL || actor->is_administrator)
        return actor != NULL;
    SkepPrincipal principal;
    return (skep_find_principal(check->context->arena, actor->policy,
                                check->command->grant.principals[0], &principal, NULL) &&
            skep_holders_include(actor->holders, principal)) ||
           administrator(check);
}

/* A view given to another would run with that one's rights. */
static bool to_give_table(const Check *check)
{
    return on_table(check) && to_be_principal(check);
}

static bool to_give_database(const Check *check)
{
    return on_database(check) && to_be_principal(check);
}

static const struct {
    bool (*allows)(const Check *check);
    SkepPrivileges privileges;
} needs[] = {
    /* The statements that these stand for are analyzed, and so checked, in their turn. */
    [SKEP_COMMAND_SCRIPT] = { nothing },
    [SKEP_COMMAND_EXPLAIN] = { nothing },
    [SKEP_COMMAND_EXECUTE_IMMEDIATE] = { nothing },

    [SKEP_COMMAND_USE] = { nothing },
    [SKEP_COMMAND_SET_CATALOG] = { nothing },
    [SKEP_COMMAND_CREATE_DATABASE] = { to_create_database },
    [SKEP_COMMAND_DROP_DATABASE] = { on_database, OWN },
    [SKEP_COMMAND_SET_DATABASE_PROPERTIES] = { on_database, OWN },
    [SKEP_COMMAND_UNSET_DATABASE_PROPERTIES] = { on_database, OWN },
    [SKEP_COMMAND_SET_DATABASE_LOCATION] = { on_database, OWN },
    [SKEP_COMMAND_COMMENT_ON_DATABASE] = { on_database, OWN },

    [SKEP_COMMAND_CREATE_TABLE] = { to_create_table },
    [SKEP_COMMAND_CREATE_TABLE_LIKE] = { to_copy_table },
    [SKEP_COMMAND_CREATE_VIEW] = { to_create_table },
    [SKEP_COMMAND_CREATE_VIEW_USING] = { to_create_temporary_view },
    [SKEP_COMMAND_ALTER_VIEW_QUERY] = { on_table, OWN },
    [SKEP_COMMAND_ALTER_VIEW_SCHEMA] = { on_table, OWN },
    [SKEP_COMMAND_DROP_TABLE] = { to_drop_table },
    [SKEP_COMMAND_TRUNCATE] = { on_table, OWN },
    [SKEP_COMMAND_RENAME_TABLE] = { to_rename_table, OWN },
    [SKEP_COMMAND_SET_PROPERTIES] = { on_table, OWN },
    [SKEP_COMMAND_UNSET_PROPERTIES] = { on_table, OWN },
    [SKEP_COMMAND_SET_SERDE] = { on_table, OWN },
    [SKEP_COMMAND_SET_LOCATION] = { to_set_location, OWN },
    [SKEP_COMMAND_SET_FILE_FORMAT] = { on_table, OWN },
    [SKEP_COMMAND_COMMENT_ON_TABLE] = { on_table, OWN },
    [SKEP_COMMAND_ADD_COLUMNS] = { on_table, OWN },
    [SKEP_COMMAND_REPLACE_COLUMNS] = { on_table, OWN },
    [SKEP_COMMAND_DROP_COLUMNS] = { on_table, OWN },
    [SKEP_COMMAND_ALTER_COLUMNS] = { on_table, OWN },
    [SKEP_COMMAND_ADD_PARTITIONS] = { to_add_partitions, APPEND },
    [SKEP_COMMAND_DROP_PARTITIONS] = { on_table, SKEP_MAY(DELETE) },
    [SKEP_COMMAND_RENAME_PARTITION] = { on_table, OWN },
    [SKEP_COMMAND_REPAIR_TABLE] = { on_table, OVERWRITE },
    [SKEP_COMMAND_ANALYZE_TABLE] = { on_table, READ | APPEND },
    [SKEP_COMMAND_ANALYZE_TABLES] = { on_database, READ | APPEND },
    [SKEP_COMMAND_REFRESH_TABLE] = { nothing },
    [SKEP_COMMAND_REFRESH_PATH] = { nothing },
    [SKEP_COMMAND_REFRESH_FUNCTION] = { nothing },
    [SKEP_COMMAND_CACHE_TABLE] = { on_table, READ },
    [SKEP_COMMAND_UNCACHE_TABLE] = { on_table, READ },
    [SKEP_COMMAND_CLEAR_CACHE] = { nothing },

    [SKEP_COMMAND_INSERT] = { to_insert },
    [SKEP_COMMAND_LOAD_DATA] = { to_load },
    [SKEP_COMMAND_UPDATE] = { on_table, READ | SKEP_MAY(UPDATE) },
    [SKEP_COMMAND_DELETE] = { on_table, READ | SKEP_MAY(DELETE) },
    [SKEP_COMMAND_MERGE] = { to_merge },
    [SKEP_COMMAND_OPTIMIZE] = { on_table, READ | OVERWRITE },

    [SKEP_COMMAND_SHOW_CATALOGS] = { nothing },
    [SKEP_COMMAND_SHOW_DATABASES] = { nothing },
    [SKEP_COMMAND_SHOW_CURRENT_DATABASE] = { nothing },
    [SKEP_COMMAND_SHOW_TABLES] = { nothing },
    [SKEP_COMMAND_SHOW_TABLE_EXTENDED] = { nothing },
    [SKEP_COMMAND_SHOW_VIEWS] = { nothing },
    [SKEP_COMMAND_SHOW_COLUMNS] = { nothing },
    [SKEP_COMMAND_SHOW_PARTITIONS] = { on_table, READ },
    [SKEP_COMMAND_SHOW_PROPERTIES] = { on_table, READ },
    [SKEP_COMMAND_SHOW_CREATE_TABLE] = { on_table, READ },
    [SKEP_COMMAND_SHOW_FUNCTIONS] = { nothing },
    [SKEP_COMMAND_DESCRIBE_DATABASE] = { nothing },
    [SKEP_COMMAND_DESCRIBE_TABLE] = { on_table, READ },
    [SKEP_COMMAND_DESCRIBE_QUERY] = { nothing },
    [SKEP_COMMAND_DESCRIBE_FUNCTION] = { nothing },

    [SKEP_COMMAND_DECLARE_VARIABLE] = { nothing },
    [SKEP_COMMAND_DROP_VARIABLE] = { nothing },
    [SKEP_COMMAND_SET_VARIABLE] = { nothing },
    [SKEP_COMMAND_SET_TIME_ZONE] = { nothing },
    [SKEP_COMMAND_CREATE_FUNCTION] = { to_create_function },
    [SKEP_COMMAND_DROP_FUNCTION] = { to_own_function },

    [SKEP_COMMAND_GRANT] = { to_grant },
    [SKEP_COMMAND_REVOKE] = { to_grant },
    [SKEP_COMMAND_SHOW_GRANT] = { nothing },
    [SKEP_COMMAND_SET_TABLE_OWNER] = { to_give_table, OWN },
    [SKEP_COMMAND_SET_DATABASE_OWNER] = { to_give_database, OWN },
    [SKEP_COMMAND_CREATE_ROLE] = { administrator },
    [SKEP_COMMAND_DROP_ROLE] = { administrator },
    [SKEP_COMMAND_GRANT_ROLE] = { to_grant_roles },
    [SKEP_COMMAND_REVOKE_ROLE] = { to_grant_roles },
    [SKEP_COMMAND_SET_ROLE] = { nothing },
    [SKEP_COMMAND_SHOW_ROLES] = { administrator },
    [SKEP_COMMAND_SHOW_CURRENT_ROLES] = { nothing },
    [SKEP_COMMAND_SHOW_ROLE_GRANT] = { to_be_principal },
    [SKEP_COMMAND_SHOW_PRINCIPALS] = { to_grant_roles },
};

/* Reads. */

typedef struct {
    Check check;
    bool allowed;
} Reading;

/* A stored view's query was checked by itself, for the view's owner. */
static bool check_read(const SkepPlan *plan, void *data)
{
    Reading *reading = data;
    const Check *check = &reading->check;
    bool is_stored_view = plan->kind == SKEP_PLAN_ALIAS && plan->is_view && plan->path.n == 3;
    if (!reading->allowed || (!is_stored_view && plan->kind != SKEP_PLAN_SCAN))
        return reading->allowed;
    SkepStatement *statement = skep_statement_get(check->catalog, check->context);
    const SkepTable *table =
        is_stored_view
            ? skep_statement_recall_table(statement, plan->path.parts[1], plan->path.parts[2])
            : skep_statement_table_of(statement, plan->scan.relation);
    reading->allowed =
        table == NULL ? administrator(check) : need(check, skep_table_object(table), READ);
    if (!reading->allowed)
        skep_error_locate(check->error, plan->span);
    return !is_stored_view;
}

static bool check_reads(Check check, const SkepPlan *plan)
{
    Reading reading = { check, true };
    skep_plan_visit(plan, SKEP_HAS_PLAN(SKEP_PLAN_SCAN) | SKEP_HAS_PLAN(SKEP_PLAN_ALIAS),
                    check_read, &reading);
    return reading.allowed;
}

bool skep_check_privileges(SkepSessionCatalog *catalog, SkepContext *context, const SkepPlan *plan,
                           GError **error)
{
    const SkepCommand *command = plan->kind == SKEP_PLAN_COMMAND ? plan->command : NULL;
    /* Also for administrators, so that whoever adds a kind notices at once. */
    if (command != NULL &&
        (command->kind >= G_N_ELEMENTS(needs) || needs[command->kind].allows == NULL))
        return skep_fail(error, SKEP_ERROR_INSUFFICIENT_PERMISSIONS,
                         "Permission denied: this kind of statement does not declare what "
                         "privileges it needs, in commands/privileges.c.");
    if (!catalog->warehouse->checks_privileges)
        return true;
    Check check = { catalog, context, command, command ? needs[command->kind].privileges : 0,
                    error };
    if (command != NULL && !needs[command->kind].allows(&check)) {
        skep_error_locate(error, command->name_span);
        return false;
    }
    return check_reads(check, plan);
}
