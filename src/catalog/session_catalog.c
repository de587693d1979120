/* session_catalog.c - looks names up: in the session's own stores, then in the warehouse. */
#include "catalog/authority.h"
#include "catalog/statement.h"
#include "catalog/variables.h"

SkepSessionCatalog *skep_session_catalog_new(SkepWarehouse *warehouse)
{
    SkepSessionCatalog *catalog = g_new0(SkepSessionCatalog, 1);
    catalog->warehouse = warehouse;
    return catalog;
}

void skep_session_catalog_free(SkepSessionCatalog *catalog)
{
    if (catalog == NULL)
        return;
    skep_temporary_clear(&catalog->views);
    skep_temporary_clear(&catalog->functions);
    skep_temporary_clear(&catalog->variables);
    skep_temporary_clear(&catalog->added_files);
    g_clear_pointer(&catalog->statements, g_hash_table_unref);
    g_mutex_clear(&catalog->mutex);
    g_free(catalog->database);
    g_free(catalog->role);
    g_free(catalog);
}

void skep_session_catalog_extend(SkepSessionCatalog *catalog,
                                 const SkepAnalyzerExtension *extension)
{
    catalog->extension = extension;
}

const SkepAnalyzerExtension *skep_session_catalog_get_extension(SkepSessionCatalog *catalog)
{
    return catalog->extension;
}

const char *skep_session_catalog_database(SkepSessionCatalog *catalog, SkepArena *arena)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->mutex);
    return catalog->database == NULL ? SKEP_DEFAULT_DATABASE
                                     : skep_arena_strdup(arena, catalog->database);
}

bool skep_session_catalog_use(SkepSessionCatalog *catalog, SkepContext *context,
                              const char *database, GError **error)
{
    const char *name = skep_identifier_lower(context->arena, database);
    bool always_there = strcmp(name, SKEP_DEFAULT_DATABASE) == 0 ||
                        strcmp(name, SKEP_INFORMATION_SCHEMA) == 0 ||
                        strcmp(name, SKEP_SYSTEM_DATABASE) == 0;
    if (!always_there && skep_session_catalog_get_database(catalog, context, name, error) == NULL)
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->mutex);
    g_free(catalog->database);
    catalog->database = g_strdup(name);
    return true;
}

static SkepName without_catalog(SkepName name, size_t n_parts_after)
{
    if (name.n > n_parts_after && skep_identifier_equal(name.parts[0], SKEP_CATALOG_NAME))
        return (SkepName){ name.parts + 1, name.n - 1 };
    return name;
}

static bool fail_deep_namespace(SkepContext *context, SkepName name, GError **error)
{
    return skep_fail(error, SKEP_ERROR_REQUIRES_SINGLE_PART_NAMESPACE,
                     "The only catalog is " SKEP_CATALOG_NAME
                     ", and its databases have names of one part, unlike %s.",
                     skep_name_quote(context->arena, name));
}

bool skep_qualify_name(SkepContext *context, SkepName name, SkepQualifiedName *qualified,
                       GError **error)
{
    name = without_catalog(name, 2);
    if (name.n > 2)
        return fail_deep_namespace(context, (SkepName){ name.parts, name.n - 1 }, error);
    qualified->database =
        name.n == 1 ? context->database : skep_identifier_lower(context->arena, name.parts[0]);
    qualified->name = skep_identifier_lower(context->arena, name.parts[name.n - 1]);
    return true;
}

const char *skep_qualify_database(SkepContext *context, SkepName name, GError **error)
{
    name = without_catalog(name, 0);
    if (name.n > 1) {
        fail_deep_namespace(context, name, error);
        return NULL;
    }
    return name.n == 0 ? context->database : skep_identifier_lower(context->arena, name.parts[0]);
}

const char *skep_qualify_variable(SkepContext *context, SkepName name)
{
    if (name.n > 3 || (name.n == 3 && !skep_identifier_equal(name.parts[0], "system")) ||
        (name.n > 1 && !skep_identifier_equal(name.parts[name.n - 2], "session")))
        return NULL;
    return skep_identifier_lower(context->arena, name.parts[name.n - 1]);
}

/* A NULL database means the session's own views. */
static bool look_up_table(SkepSessionCatalog *catalog, SkepContext *context, const char *database,
                          const char *name, const SkepTable **table, GError **error)
{
    SkepStatement *statement = skep_statement_get(catalog, context);
    SkepWarehouse *warehouse = catalog->warehouse;
    SkepArena *arena = context->arena;
    *table = skep_statement_recall_table(statement, database, name);
    if (*table != NULL)
        return true;
    bool looked = false;
    if (database == NULL)
        looked = skep_temporary_get_table(&catalog->views, arena, name, table, error);
    else if (strcmp(database, SKEP_GLOBAL_TEMPORARY_DATABASE) == 0)
        looked = skep_temporary_get_table(&warehouse->global_views, arena, name, table, error);
    else
        looked = warehouse->external->get_table(warehouse->external, arena, database, name, table,
                                                error);
    if (looked && *table != NULL)
        skep_statement_remember_table(statement, *table);
    return looked;
}

bool skep_session_catalog_find_table(SkepSessionCatalog *catalog, SkepContext *context,
                                     SkepName name, bool temporary_too, const SkepTable **table,
                                     GError **error)
{
    *table = NULL;
    SkepQualifiedName qualified;
    if (!skep_qualify_name(context, name, &qualified, error) ||
        (name.n == 1 && temporary_too &&
         !look_up_table(catalog, context, NULL, qualified.name, table, error)))
        return false;
    if (*table != NULL)
        return true;
    const SkepTable *shared = NULL;
    if (!look_up_table(catalog, context, qualified.database, qualified.name, &shared, error) ||
        (shared != NULL &&
         !skep_authorize_seeing(catalog, context, skep_table_object(shared), error)))
        return false;
    *table = shared;
    return true;
}

void skep_session_catalog_set_added_file(SkepSessionCatalog *catalog, const char *name,
                                         const char *path)
{
    if (path == NULL)
        skep_temporary_remove(&catalog->added_files, name);
    else
        skep_temporary_put_path(&catalog->added_files, name, path);
}

bool skep_session_catalog_find_function(SkepSessionCatalog *catalog, SkepContext *context,
                                        SkepName name, bool temporary_too,
                                        const SkepSqlFunction **function, GError **error)
{
    *function = NULL;
    SkepExternalCatalog *external = catalog->warehouse->external;
    SkepQualifiedName qualified;
    if (!skep_qualify_name(context, name, &qualified, error) ||
        (name.n == 1 && temporary_too &&
         !skep_temporary_get_function(&catalog->functions, context->arena, qualified.name, function,
                                      error)))
        return false;
    if (*function != NULL && (*function)->is_java)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "The function %s is in Java, so it runs only on the cluster, with "
                         "skep.execution.target set to auto or cluster.",
                         skep_name_quote(context->arena, name));
    if (*function != NULL)
        return true;
    const SkepSqlFunction *stored = NULL;
    if (!external->get_function(external, context->arena, qualified.database, qualified.name,
                                &stored, error) ||
        (stored != NULL &&
         !skep_authorize_seeing(catalog, context, skep_function_object(stored), error)))
        return false;
    *function = stored;
    return true;
}

static const SkepVariable *find_local_variable(SkepContext *context, SkepName name)
{
    for (SkepVariableScope *scope = context->variable_scope; scope != NULL && name.n <= 2;
         scope = scope->outer) {
        if (name.n == 2 &&
            (scope->label == NULL || !skep_identifier_equal(scope->label, name.parts[0])))
            continue;
        SkepVariable *variable = skep_temporary_get_variable(
            &scope->variables, context->arena,
            skep_identifier_lower(context->arena, name.parts[name.n - 1]));
        if (variable != NULL) {
            variable->scope = scope;
            return variable;
        }
    }
    return NULL;
}

const SkepVariable *skep_session_catalog_find_variable(SkepSessionCatalog *catalog,
                                                       SkepContext *context, SkepName name)
{
    const SkepVariable *local = find_local_variable(context, name);
    const char *own_name = skep_qualify_variable(context, name);
    if (local != NULL || own_name == NULL)
        return local;
    return skep_temporary_get_variable(&catalog->variables, context->arena, own_name);
}
