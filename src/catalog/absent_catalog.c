/* absent_catalog.c - what stands for the catalog while the data directory has not been opened. */
#include "catalog/absent_catalog.h"

typedef struct {
    SkepExternalCatalog catalog;
    _Atomic bool *missed;
} AbsentCatalog;

static bool miss(void *catalog_or_journal, GError **error)
{
    *((AbsentCatalog *) catalog_or_journal)->missed = true;
    return skep_fail(error, SKEP_ERROR_CATALOG_FAILURE, "The data directory is not open.");
}

static bool get_database(SkepExternalCatalog *catalog, SkepArena *arena, const char *name,
                         const SkepDatabase **database, GError **error)
{
    return miss(catalog, error);
}

static bool list_databases(SkepExternalCatalog *catalog, SkepArena *arena, SkepNameList *names,
                           GError **error)
{
    return miss(catalog, error);
}

/* format.`path` is first looked up as a table, and no table has a name like a path's. */
static bool get_table(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                      const char *name, const SkepTable **table, GError **error)
{
    *table = NULL;
    return strpbrk(name, "./") != NULL || miss(catalog, error);
}

static bool list_tables(SkepExternalCatalog *catalog, SkepArena *arena, const char *where,
                        SkepTableList *tables, GError **error)
{
    return miss(catalog, error);
}

static bool list_table_names(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                             bool views_only, SkepNameList *names, GError **error)
{
    return miss(catalog, error);
}

static bool get_function(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                         const char *name, const SkepSqlFunction **function, GError **error)
{
    return miss(catalog, error);
}

static bool list_functions(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                           SkepNameList *names, GError **error)
{
    return miss(catalog, error);
}

static bool read_grants(SkepExternalCatalog *catalog, SkepArena *arena, int64_t *version,
                        SkepOptions *grants, GError **error)
{
    return miss(catalog, error);
}

static SkepRecordOutcome record(SkepJournal *journal, SkepStepList steps,
                                const SkepCatalogChanges *changes, int64_t *id, GError **error)
{
    miss(journal, error);
    return SKEP_RECORD_REFUSED;
}

static bool note_staging(SkepJournal *journal, const char *folder, GError **error)
{
    return miss(journal, error);
}

static void free_catalog(SkepExternalCatalog *catalog)
{
    g_free(catalog);
}

/* The methods left out are about recovery, or about a stored table, which cannot be found here. */
SkepExternalCatalog *skep_absent_catalog_new(_Atomic bool *missed)
{
    AbsentCatalog *absent = g_new(AbsentCatalog, 1);
    absent->missed = missed;
    absent->catalog = (SkepExternalCatalog){
        .journal = { .record = record,
                     .remember_staging = note_staging,
                     .forget_staging = note_staging },
        .daemon_id = "absent",
        .get_database = get_database,
        .list_databases = list_databases,
        .get_table = get_table,
        .list_tables = list_tables,
        .list_table_names = list_table_names,
        .list_tables_within = list_tables,
        .get_function = get_function,
        .list_functions = list_functions,
        .read_grants = read_grants,
        .free = free_catalog,
    };
    return &absent->catalog;
}
