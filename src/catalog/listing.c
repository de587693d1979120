/* listing.c - databases, and the names of what the catalog holds, as far as the actor sees them. */
#include "catalog/authority.h"
#include "catalog/warehouse.h"

static bool may_see_database(SkepSessionCatalog *catalog, SkepContext *context, const char *name,
                             bool *seen, GError **error)
{
    return skep_may_see(catalog, context, (SkepObject){ SKEP_OBJECT_DATABASE, name }, seen, error);
}

bool skep_session_catalog_list_databases(SkepSessionCatalog *catalog, SkepContext *context,
                                         SkepNameList *databases, GError **error)
{
    SkepWarehouse *warehouse = catalog->warehouse;
    SkepNameList all;
    if (!warehouse->external->list_databases(warehouse->external, context->arena, &all, error))
        return false;
    *databases = (SkepNameList){ 0 };
    for (size_t i = 0; i < all.n; i++) {
        bool seen = false;
        if (!may_see_database(catalog, context, all.items[i], &seen, error))
            return false;
        if (seen)
            skep_names_add(context->arena, databases, all.items[i]);
    }
    return true;
}

const SkepDatabase *skep_session_catalog_get_database(SkepSessionCatalog *catalog,
                                                      SkepContext *context, const char *name,
                                                      GError **error)
{
    SkepArena *arena = context->arena;
    const SkepDatabase *database = NULL;
    SkepNameList known;
    if (!skep_warehouse_find_database(catalog->warehouse, arena, name, &database, error))
        return NULL;
    if (database != NULL)
        return skep_authorize_seeing(catalog, context, skep_database_object(database), error)
                   ? database
                   : NULL;
    if (skep_session_catalog_list_databases(catalog, context, &known, error))
        skep_error_set(error, SKEP_ERROR_SCHEMA_NOT_FOUND, SKEP_NO_SPAN,
                       "The schema `" SKEP_CATALOG_NAME "`.%s cannot be found.%s",
                       skep_identifier_quote(arena, name),
                       skep_suggest_names(arena, name, known.items, known.n));
    return NULL;
}

static bool is_stored(const char *database)
{
    return database != NULL && strcmp(database, SKEP_GLOBAL_TEMPORARY_DATABASE) != 0;
}

static bool list_all_tables(SkepSessionCatalog *catalog, SkepArena *arena, const char *database,
                            SkepTableList *tables, GError **error)
{
    SkepWarehouse *warehouse = catalog->warehouse;
    if (is_stored(database))
        return warehouse->external->list_tables(warehouse->external, arena, database, tables,
                                                error);

    SkepTemporaryStore *store = database == NULL ? &catalog->views : &warehouse->global_views;
    SkepNameList names = skep_temporary_names(store, arena);
    *tables = (SkepTableList){ 0 };
    for (size_t i = 0; i < names.n; i++) {
        const SkepTable *table = NULL;
        if (!skep_temporary_get_table(store, arena, names.items[i], &table, error))
            return false;
        if (table != NULL)
            skep_tables_add(arena, tables, table);
    }
    return true;
}

bool skep_session_catalog_list_tables(SkepSessionCatalog *catalog, SkepContext *context,
                                      const char *database, SkepTableList *tables, GError **error)
{
    SkepTableList all;
    if (!list_all_tables(catalog, context->arena, database, &all, error))
        return false;
    *tables = (SkepTableList){ 0 };
    for (size_t i = 0; i < all.n; i++) {
        bool seen = false;
        if (!skep_may_see(catalog, context, skep_table_object(all.items[i]), &seen, error))
            return false;
        if (seen)
            skep_tables_add(context->arena, tables, all.items[i]);
    }
    return true;
}

/* Names alone are far cheaper to list than definitions, but do not say who owns a table. */
bool skep_session_catalog_list_table_names(SkepSessionCatalog *catalog, SkepContext *context,
                                           const char *database, bool views_only,
                                           SkepNameList *names, GError **error)
{
    SkepExternalCatalog *external = catalog->warehouse->external;
    const SkepObject any_table = { SKEP_OBJECT_TABLE, database, .name = "" };
    bool sees_all = false;
    if (is_stored(database) && !skep_may_see(catalog, context, any_table, &sees_all, error))
        return false;
    if (sees_all)
        return external->list_table_names(external, context->arena, database, views_only, names,
                                          error);
    SkepTableList tables;
    if (!skep_session_catalog_list_tables(catalog, context, database, &tables, error))
        return false;
    *names = (SkepNameList){ 0 };
    for (size_t i = 0; i < tables.n; i++) {
        const SkepTable *table = tables.items[i];
        if (!views_only || table->temporary || table->kind == SKEP_TABLE_VIEW)
            skep_names_add(context->arena, names, table->name);
    }
    return true;
}

bool skep_session_catalog_list_functions(SkepSessionCatalog *catalog, SkepContext *context,
                                         const char *database, SkepNameList *functions,
                                         GError **error)
{
    SkepExternalCatalog *external = catalog->warehouse->external;
    if (database == NULL) {
        *functions = skep_temporary_names(&catalog->functions, context->arena);
        return true;
    }
    *functions = (SkepNameList){ 0 };
    bool seen = false;
    return may_see_database(catalog, context, database, &seen, error) &&
           (!seen ||
            external->list_functions(external, context->arena, database, functions, error));
}
