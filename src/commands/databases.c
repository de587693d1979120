/* databases.c - USE, and creating, altering and dropping databases. */
#include "commands/databases.h"

#include "commands/clauses.h"
#include "commands/drop.h"

bool skep_run_use(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const char *name = skep_qualify_database(call->context, plan->command->name, error);
    return name != NULL && skep_session_catalog_use(call->catalog, call->context, name, error);
}

bool skep_run_set_catalog(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepName name = plan->command->name;
    return (name.n == 1 && skep_identifier_equal(name.parts[0], SKEP_CATALOG_NAME)) ||
           skep_fail(error, SKEP_ERROR_CATALOG_NOT_FOUND,
                     "The catalog %s cannot be found. The only one is `" SKEP_CATALOG_NAME "`.",
                     skep_name_quote(call->context->arena, name));
}

static const char *reserve_name(SkepTransaction *transaction, SkepName name, GError **error)
{
    const char *database = skep_qualify_database(transaction->context, name, error);
    if (database == NULL)
        return NULL;
    skep_lock_keys_add_name(transaction->arena, &transaction->keys, database, NULL);
    return skep_transaction_reserve(transaction, error) ? database : NULL;
}

SkepDatabase *skep_reserve_database(SkepTransaction *transaction, SkepName name, GError **error)
{
    const char *reserved = reserve_name(transaction, name, error);
    const SkepDatabase *found =
        reserved == NULL ? NULL : skep_transaction_get_database(transaction, reserved, error);
    return found == NULL ? NULL : skep_arena_copy(transaction->arena, found, sizeof *found);
}

bool skep_commit_database(SkepTransaction *transaction, const SkepDatabase *database,
                          GError **error)
{
    skep_transaction_add(transaction,
                         (SkepChange){ SKEP_CHANGE_PUT_DATABASE, .database = database });
    return skep_transaction_commit(transaction, error);
}

static bool set_location(SkepTransaction *transaction, SkepDatabase *database, const char *path,
                         GError **error)
{
    database->location =
        skep_warehouse_resolve_path(transaction->warehouse, transaction->arena, NULL, path, error);
    if (database->location != NULL)
        skep_commit_make_folder(transaction->files, database->location);
    return database->location != NULL;
}

static bool check_new_name(const char *name, GError **error)
{
    if (name[0] == '\0' || strcmp(name, SKEP_GLOBAL_TEMPORARY_DATABASE) == 0 ||
        strcmp(name, SKEP_INFORMATION_SCHEMA) == 0 || strcmp(name, SKEP_SYSTEM_DATABASE) == 0)
        return skep_fail(error, SKEP_ERROR_INVALID_SCHEMA_OR_RELATION_NAME,
                         "The name `%s` is reserved, and no new database can have it.", name);
    return true;
}

bool skep_run_create_database(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepArena *arena = call->context->arena;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    const char *name = skep_qualify_database(call->context, command->name, error);
    const SkepDatabase *existing = NULL;
    if (name == NULL || !check_new_name(name, error) ||
        !skep_warehouse_find_database(transaction->warehouse, arena, name, &existing, error))
        return false;
    /* Only one that is missing is reserved, or IF NOT EXISTS would wait for every write in it. */
    if (existing == NULL &&
        (reserve_name(transaction, command->name, error) == NULL ||
         !skep_warehouse_find_database(transaction->warehouse, arena, name, &existing, error)))
        return false;
    if (existing != NULL)
        return command->if_not_exists ||
               skep_fail(error, SKEP_ERROR_SCHEMA_ALREADY_EXISTS, "The schema %s already exists.",
                         skep_identifier_quote(arena, name));
    SkepDatabase database = {
        .name = name,
        .comment = command->table.comment,
        .owner = call->context->user,
        .properties = skep_properties_merge(arena, (SkepOptions){ 0 }, command->table.properties),
    };
    const char *path = command->table.location;
    if (path == NULL)
        path = skep_arena_printf(arena, "%s.db", skep_folder_name(arena, name));
    return set_location(transaction, &database, path, error) &&
           skep_commit_database(transaction, &database, error);
}

bool skep_run_alter_database(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    const SkepTableClauses *clauses = &command->table;
    SkepArena *arena = call->context->arena;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    SkepDatabase *database = skep_reserve_database(transaction, command->name, error);
    if (database == NULL)
        return false;
    switch (command->kind) {
    case SKEP_COMMAND_SET_DATABASE_PROPERTIES:
        database->properties =
            skep_properties_merge(arena, database->properties, clauses->properties);
        break;
    case SKEP_COMMAND_UNSET_DATABASE_PROPERTIES:
        for (size_t i = 0; i < clauses->properties.n; i++)
            database->properties = skep_properties_without(arena, database->properties,
                                                           clauses->properties.items[i].key);
        break;
    case SKEP_COMMAND_SET_DATABASE_LOCATION:
        if (!set_location(transaction, database, clauses->location, error))
            return false;
        break;
    default:
        database->comment = clauses->comment;
    }
    return skep_commit_database(transaction, database, error);
}

static bool drop_contents(SkepTransaction *transaction, const SkepDatabase *database, bool cascade,
                          GError **error)
{
    SkepExternalCatalog *external = transaction->external;
    SkepArena *arena = transaction->arena;
    SkepTableList tables;
    SkepNameList functions;
    if (!external->list_tables(external, arena, database->name, &tables, error) ||
        !external->list_functions(external, arena, database->name, &functions, error))
        return false;
    if (!cascade && tables.n + functions.n > 0)
        return skep_fail(error, SKEP_ERROR_SCHEMA_NOT_EMPTY,
                         "The schema %s is not empty. DROP SCHEMA ... CASCADE drops it with all "
                         "that is in it.",
                         skep_identifier_quote(arena, database->name));
    if (strcmp(database->location, transaction->warehouse->location) != 0)
        skep_lock_keys_add(arena, &transaction->keys, database->location);
    for (size_t i = 0; i < tables.n; i++) {
        if (tables.items[i]->kind == SKEP_TABLE_MANAGED)
            skep_lock_keys_add_mark(arena, &transaction->keys, tables.items[i]->location, true);
    }
    if (!skep_transaction_lock(transaction, error))
        return false;
    const SkepTable all = { .database = database->name };
    for (size_t i = 0; i < tables.n; i++) {
        if (!skep_drop_files(transaction, tables.items[i], &all, error))
            return false;
    }
    return true;
}

bool skep_run_drop_database(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepArena *arena = call->context->arena;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    const char *name = reserve_name(transaction, command->name, error);
    const SkepDatabase *database = NULL;
    if (name == NULL ||
        !skep_warehouse_find_database(transaction->warehouse, arena, name, &database, error))
        return false;
    if (database == NULL && command->if_exists)
        return true;
    if (strcmp(name, SKEP_DEFAULT_DATABASE) == 0)
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__DROP_DATABASE,
                         "The default database cannot be dropped.");
    if (database == NULL)
        database = skep_transaction_get_database(transaction, name, error);
    if (database == NULL || !drop_contents(transaction, database, command->cascade, error))
        return false;
    skep_commit_prune(transaction->files, database->location);
    skep_transaction_add(transaction,
                         (SkepChange){ SKEP_CHANGE_DROP_DATABASE, .database = database });
    return skep_transaction_commit(transaction, error);
}
