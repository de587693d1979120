/* catalog.c - the catalog in a Hive Metastore: opening it, and looking up databases and tables. */
#include "catalog/metastore/actions.h"

SkepContext *skep_metastore_context(const SkepMetastore *metastore, SkepArena *arena)
{
    SkepContext *context = skep_arena_copy(arena, metastore->context, sizeof *context);
    context->arena = arena;
    return context;
}

static bool list_names(SkepExternalCatalog *catalog, SkepArena *arena, SkepMetastoreMethod method,
                       SkepWireValue arguments, SkepNameList *names, GError **error)
{
    SkepWireValue list;
    if (!skep_metastore_call(skep_metastore_of(catalog)->client, arena, method, arguments, &list,
                             error))
        return false;
    *names = skep_names_read(arena, list);
    skep_names_sort(names);
    return true;
}

/* Databases. A name that the metastore would not store is not sent: some calls take patterns. */

static bool get_database(SkepExternalCatalog *catalog, SkepArena *arena, const char *name,
                         const SkepDatabase **database, GError **error)
{
    SkepWireValue stored = { 0 };
    *database = NULL;
    if (skep_metastore_name_is_valid(name) &&
        !skep_metastore_call(skep_metastore_of(catalog)->client, arena, GET_DATABASE,
                             SKEP_ARGUMENTS(arena, skep_text_argument(name)), &stored, error))
        return false;
    if (!skep_wire_is_present(stored))
        return true;
    const char *uri = skep_required_text(stored, DATABASE_LOCATION);
    const SkepDatabase found = {
        .name = skep_required_text(stored, DATABASE_NAME),
        .comment = skep_wire_field(stored, DATABASE_DESCRIPTION).text,
        .owner = skep_wire_field(stored, DATABASE_OWNER).text,
        .owner_is_role = skep_wire_field(stored, DATABASE_OWNER_TYPE).number == PRINCIPAL_ROLE,
        .location = *uri == '\0' ? NULL : skep_location_read(arena, uri),
        .properties = skep_parameters_read(arena, skep_wire_field(stored, DATABASE_PARAMETERS)),
    };
    SkepDatabase *copy = skep_arena_copy(arena, &found, sizeof found);
    /* The metastore gives its default database to the role that all users have. */
    if (copy->owner_is_role && g_strcmp0(copy->owner, "public") == 0 &&
        strcmp(name, SKEP_DEFAULT_DATABASE) == 0) {
        copy->owner = NULL;
        copy->owner_is_role = false;
    }
    *database = copy;
    return true;
}

static bool list_databases(SkepExternalCatalog *catalog, SkepArena *arena, SkepNameList *names,
                           GError **error)
{
    return list_names(catalog, arena, GET_ALL_DATABASES, skep_wire_struct(arena, 0, NULL, 0), names,
                      error);
}

/* Tables. */

bool skep_metastore_name_is_hidden(const char *database, const char *name)
{
    return strcmp(database, SKEP_DEFAULT_DATABASE) == 0 && strcmp(name, SKEP_GRANTS_VIEW) == 0;
}

static bool ask_about_tables(SkepMetastore *metastore, SkepArena *arena, SkepMetastoreMethod method,
                             const char *database, SkepWireValue which, SkepWireValue *content,
                             GError **error)
{
    SkepWireValue request =
        SKEP_WIRE_STRUCT(arena, 0, skep_wire_text(REQUEST_DATABASE, database), which);
    SkepWireValue result;
    if (!skep_metastore_call(metastore->client, arena, method, SKEP_ARGUMENTS(arena, request),
                             &result, error))
        return false;
    *content = skep_wire_field(result, RESULT_CONTENT);
    return true;
}

bool skep_metastore_fetch_table(SkepMetastore *metastore, SkepArena *arena, const char *database,
                                const char *name, SkepWireValue *stored, GError **error)
{
    *stored = (SkepWireValue){ 0 };
    return !skep_metastore_name_is_valid(database) || !skep_metastore_name_is_valid(name) ||
           ask_about_tables(metastore, arena, GET_TABLE, database,
                            skep_wire_text(REQUEST_TABLE, name), stored, error);
}

static const SkepTable *read_table(SkepContext *context, SkepWireValue stored)
{
    SkepTable *table = skep_table_from_metastore(context, stored);
    if (table->n_partition_columns > 0)
        table->origin->index = skep_partition_index_new(context->arena);
    return table;
}

static bool get_table(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                      const char *name, const SkepTable **table, GError **error)
{
    SkepMetastore *metastore = skep_metastore_of(catalog);
    SkepWireValue stored = { 0 };
    *table = NULL;
    if (!skep_metastore_name_is_hidden(database, name) &&
        !skep_metastore_fetch_table(metastore, arena, database, name, &stored, error))
        return false;
    if (skep_wire_is_present(stored))
        *table = read_table(skep_metastore_context(metastore, arena), stored);
    return true;
}

bool skep_metastore_fetch_tables(SkepMetastore *metastore, SkepArena *arena, const char *database,
                                 SkepName names, SkepTableList *tables, GError **error)
{
    SkepContext *context = skep_metastore_context(metastore, arena);
    for (size_t first = 0; first < names.n; first += SKEP_METASTORE_PAGE) {
        SkepWireValue page = skep_wire_texts(arena, REQUEST_TABLE, names.parts + first,
                                             MIN(names.n - first, SKEP_METASTORE_PAGE));
        SkepWireValue list;
        if (!ask_about_tables(metastore, arena, GET_TABLES, database, page, &list, error))
            return false;
        for (size_t i = 0; i < list.n_items; i++)
            skep_tables_add(arena, tables, read_table(context, list.items[i]));
    }
    return true;
}

static bool list_table_names(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                             bool views_only, SkepNameList *names, GError **error)
{
    *names = (SkepNameList){ 0 };
    if (!skep_metastore_name_is_valid(database))
        return true;
    SkepWireValue types =
        skep_wire_texts(arena, 0, &skep_metastore_table_types[SKEP_TABLE_VIEW], 1);
    SkepWireValue arguments = views_only ? SKEP_ARGUMENTS(arena, skep_text_argument(database),
                                                          skep_text_argument("*"), types)
                                         : SKEP_ARGUMENTS(arena, skep_text_argument(database));
    SkepWireValue list;
    if (!skep_metastore_call(skep_metastore_of(catalog)->client, arena,
                             views_only ? GET_TABLE_META : GET_ALL_TABLES, arguments, &list, error))
        return false;
    for (size_t i = 0; i < list.n_items; i++) {
        SkepWireValue item = list.items[i];
        const char *name = views_only ? skep_wire_field(item, SUMMARY_NAME).text : item.text;
        /* As a pattern, an underscore matches any character. */
        if (name != NULL && !skep_metastore_name_is_hidden(database, name) &&
            (!views_only || strcmp(skep_required_text(item, SUMMARY_DATABASE), database) == 0))
            skep_names_add(arena, names, name);
    }
    skep_names_sort(names);
    return true;
}

static int compare_tables(const void *a, const void *b)
{
    return strcmp((*(const SkepTable *const *) a)->name, (*(const SkepTable *const *) b)->name);
}

static bool list_tables(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                        SkepTableList *tables, GError **error)
{
    SkepNameList names;
    *tables = (SkepTableList){ 0 };
    if (!list_table_names(catalog, arena, database, false, &names, error) ||
        !skep_metastore_fetch_tables(skep_metastore_of(catalog), arena, database,
                                     (SkepName){ names.items, names.n }, tables, error))
        return false;
    if (tables->n > 1)
        qsort(tables->items, tables->n, sizeof(SkepTable *), compare_tables);
    return true;
}

/* The filter's texts have no escapes, so an owner with a quote or a backslash gets none. */
static bool owns_table(SkepExternalCatalog *catalog, const char *database, const char *owner,
                       bool owner_is_role, bool *owns, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    const char *filter =
        strpbrk(owner, "\"\\") != NULL
            ? ""
            : skep_arena_printf(arena, "hive_filter_field_owner__ = \"%s\"", owner);
    SkepNameList names;
    *owns = false;
    if (!list_names(catalog, arena, GET_TABLE_NAMES_BY_FILTER,
                    SKEP_ARGUMENTS(arena, skep_text_argument(database), skep_text_argument(filter),
                                   skep_wire_number(0, T_I16, -1)),
                    &names, error))
        return false;
    for (size_t i = 0; i < names.n && !*owns; i++) {
        const SkepTable *table = NULL;
        if (!get_table(catalog, arena, database, names.items[i], &table, error))
            return false;
        *owns = table != NULL && table->owner_is_role == owner_is_role &&
                strcmp(table->owner, owner) == 0;
    }
    return true;
}

static bool list_functions(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                           SkepNameList *names, GError **error)
{
    return list_names(catalog, arena, GET_FUNCTIONS,
                      SKEP_ARGUMENTS(arena, skep_text_argument(database), skep_text_argument("*")),
                      names, error);
}

/* The journal: only this daemon's own staging is noted in its data directory. */

static SkepJournal *local_journal(SkepJournal *journal)
{
    return &((SkepMetastore *) journal)->local->journal;
}

static bool remember_staging(SkepJournal *journal, const char *folder, GError **error)
{
    return local_journal(journal)->remember_staging(local_journal(journal), folder, error);
}

static bool forget_staging(SkepJournal *journal, const char *folder, GError **error)
{
    return local_journal(journal)->forget_staging(local_journal(journal), folder, error);
}

static bool list_staging(SkepJournal *journal, GPtrArray *folders, GError **error)
{
    return local_journal(journal)->list_staging(local_journal(journal), folders, error);
}

static bool take_lease(SkepCoordinator *coordinator, const SkepContext *context, SkepLockMode mode,
                       SkepLockKeys keys, SkepLease **lease, GError **error)
{
    return skep_leases_take(skep_metastore_of_coordinator(coordinator)->leases, context, mode, keys,
                            lease, error);
}

static void free_catalog(SkepExternalCatalog *catalog)
{
    SkepMetastore *metastore = skep_metastore_of(catalog);
    skep_location_index_free(metastore->locations);
    skep_leases_free(metastore->leases);
    skep_context_free(metastore->context);
    skep_metastore_client_free(metastore->client);
    metastore->local->free(metastore->local);
    g_free((char *) catalog->daemon_id);
    g_free(metastore);
}

/* A copy of a data directory must not take the original's staging and locks for its own. */
static char *make_daemon_id(const char *stored_id, const char *data_directory)
{
    g_autofree char *facts = g_strjoin(" ", stored_id, g_get_host_name(), data_directory, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts, -1);
    return g_strndup(digest, strlen(stored_id));
}

/* Its staging would be taken for that of writes which never committed. */
static bool check_journal_empty(SkepExternalCatalog *local, const char *data_directory,
                                GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepStepList steps = { 0 };
    int64_t id = 0;
    return local->journal.read_oldest(&local->journal, arena, &id, &steps, error) &&
           (steps.n == 0 ||
            skep_fail(error, SKEP_ERROR_CATALOG_FAILURE,
                      "The catalog in %s has an unfinished write. Start once without %s.",
                      data_directory, skep_setting_metastore_uris.name));
}

static const SkepExternalCatalog methods = {
    .journal = { .remember_staging = remember_staging,
                 .forget_staging = forget_staging,
                 .list_staging = list_staging },
    .get_database = get_database,
    .list_databases = list_databases,
    .get_table = get_table,
    .list_tables = list_tables,
    .list_table_names = list_table_names,
    .list_tables_within = skep_metastore_list_tables_within,
    .owns_table = owns_table,
    .get_partition = skep_metastore_get_partition,
    .list_partitions = skep_metastore_list_partitions,
    .list_partition_names = skep_metastore_list_partition_names,
    .select_partitions = skep_metastore_select_partitions,
    .get_function = skep_metastore_get_function,
    .list_functions = list_functions,
    .list_locations = skep_metastore_list_locations,
    .read_grants = skep_metastore_read_grants,
    .free = free_catalog,
};

bool skep_metastore_is_chosen(const SkepSettings *settings)
{
    return *skep_settings_text(settings, &skep_setting_metastore_uris) != '\0';
}

SkepExternalCatalog *skep_metastore_catalog_open(const char *data_directory,
                                                 const SkepSettings *settings, GError **error)
{
    SkepExternalCatalog *local = skep_sqlite_catalog_open(data_directory, error);
    if (local == NULL)
        return NULL;
    SkepMetastoreClient *client = check_journal_empty(local, data_directory, error)
                                      ? skep_metastore_client_new(settings, error)
                                      : NULL;
    if (client == NULL) {
        local->free(local);
        return NULL;
    }
    const char *daemon_id = make_daemon_id(local->daemon_id, data_directory);
    SkepMetastore *metastore = g_new(SkepMetastore, 1);
    *metastore = (SkepMetastore){
        .base = methods,
        .coordinator = { take_lease, skep_actions_prepare, skep_actions_apply },
        .local = local,
        .client = client,
        .context = skep_context_new(settings),
        .leases = skep_leases_new(client, settings, daemon_id),
        .locations = skep_location_index_new(),
    };
    metastore->base.journal.coordinator = &metastore->coordinator;
    metastore->base.daemon_id = daemon_id;
    return &metastore->base;
}
