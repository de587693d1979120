/* catalog.c - the SQLite catalog: its schema, opening it, and lookups. */
#include "catalog/documents.h"
#include "catalog/sqlite/connection.h"

#define CATALOG_FILE "catalog.db"
#define FORMAT_VERSION 1
#define MAX_PARSED_DEFINITIONS 512
#define OWNER "(definition ->> 'owner')"

/* docs/storage-format.md describes it. Any change needs a new version and a migration. */
static const char schema[] =
    "BEGIN;"
    "CREATE TABLE daemon (id TEXT NOT NULL, failed_commits INTEGER NOT NULL);"
    "INSERT INTO daemon VALUES (lower(hex(randomblob(8))), 0);"
    "CREATE TABLE databases (name TEXT PRIMARY KEY, location TEXT, definition TEXT NOT NULL)"
    "  WITHOUT ROWID;"
    "INSERT INTO databases VALUES ('default', NULL, '{\"comment\":\"Default Hive database\"}');"
    "CREATE TABLE tables (id INTEGER PRIMARY KEY,"
    "  database TEXT NOT NULL REFERENCES databases ON DELETE CASCADE, name TEXT NOT NULL,"
    "  kind TEXT NOT NULL, location TEXT, definition TEXT NOT NULL, UNIQUE (database, name));"
    "CREATE INDEX tables_by_location ON tables (location);"
    "CREATE INDEX tables_by_owner ON tables (database, " OWNER ");"
    "CREATE TABLE partitions (table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,"
    "  name TEXT NOT NULL, location TEXT, created INTEGER NOT NULL, PRIMARY KEY (table_id, name))"
    "  WITHOUT ROWID;"
    "CREATE INDEX partitions_by_location ON partitions (location) WHERE location IS NOT NULL;"
    "CREATE TABLE grants (key TEXT PRIMARY KEY, definition TEXT NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE functions (database TEXT NOT NULL REFERENCES databases ON DELETE CASCADE,"
    "  name TEXT NOT NULL, definition TEXT NOT NULL, PRIMARY KEY (database, name)) WITHOUT ROWID;"
    "CREATE TABLE journal (record INTEGER NOT NULL, position INTEGER NOT NULL,"
    "  kind INTEGER NOT NULL, source TEXT, target TEXT NOT NULL, PRIMARY KEY (record, position))"
    "  WITHOUT ROWID;"
    "CREATE TABLE staging (folder TEXT PRIMARY KEY) WITHOUT ROWID;"
    "PRAGMA user_version = " G_STRINGIFY(FORMAT_VERSION) ";"
                                                         "COMMIT";

#define SELECT_TABLES "SELECT id, database, name, kind, location, definition FROM tables "
#define SELECT_PARTITIONS "SELECT name, location, created FROM partitions WHERE table_id = ? "

/* Holds the reading connection for one lookup. */
typedef struct {
    SkepSqliteCatalog *catalog;
    SkepSqlite *reader;
    SkepArena *arena;
    void *result;
    bool shares_definitions;
} Lookup;

static Lookup lookup_begin(SkepExternalCatalog *base, SkepArena *arena, void *result)
{
    SkepSqliteCatalog *catalog = (SkepSqliteCatalog *) base;
    g_mutex_lock(&catalog->reader->mutex);
    return (Lookup){ catalog, catalog->reader, arena, result };
}

static void lookup_end(Lookup *lookup)
{
    g_mutex_unlock(&lookup->reader->mutex);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lookup, lookup_end)

static const char *copy_text(const Lookup *lookup, sqlite3_stmt *row, int column)
{
    return skep_arena_strdup(lookup->arena, skep_sqlite_text(row, column));
}

static const char *copy_path(const Lookup *lookup, sqlite3_stmt *row, int column)
{
    return skep_sqlite_stored_path(lookup->catalog, lookup->arena, skep_sqlite_text(row, column));
}

static bool read_name(sqlite3_stmt *row, void *data, GError **error)
{
    Lookup *lookup = data;
    skep_names_add(lookup->arena, lookup->result, copy_text(lookup, row, 0));
    return true;
}

static bool read_database(sqlite3_stmt *row, void *data, GError **error)
{
    Lookup *lookup = data;
    SkepDatabase *database =
        skep_database_from_document(lookup->arena, skep_sqlite_text(row, 2), error);
    if (database == NULL)
        return false;
    database->name = copy_text(lookup, row, 0);
    database->location = copy_path(lookup, row, 1);
    *(const SkepDatabase **) lookup->result = database;
    return true;
}

static bool get_database(SkepExternalCatalog *catalog, SkepArena *arena, const char *name,
                         const SkepDatabase **database, GError **error)
{
    *database = NULL;
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, (void *) database);
    return skep_sqlite_query(lookup.reader, read_database, &lookup, error,
                             "SELECT name, location, definition FROM databases WHERE name = ?", "t",
                             name);
}

static bool list_databases(SkepExternalCatalog *catalog, SkepArena *arena, SkepNameList *names,
                           GError **error)
{
    *names = (SkepNameList){ 0 };
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, names);
    return skep_sqlite_query(lookup.reader, read_name, &lookup, error,
                             "SELECT name FROM databases ORDER BY name", "");
}

/* Parsing a wide table's document would take a good part of a short query's planning. Statements
 * share the result, and count their references to it. */
typedef struct {
    SkepArena *arena;
    const SkepTable *table;
} Parsed;

static void parsed_clear(void *parsed)
{
    skep_arena_free(((Parsed *) parsed)->arena);
}

static void parsed_release(void *parsed)
{
    g_atomic_rc_box_release_full(parsed, parsed_clear);
}

static SkepTable *parse_table(Lookup *lookup, const char *document, GError **error)
{
    GHashTable *known = lookup->catalog->parsed;
    Parsed *parsed = g_hash_table_lookup(known, document);
    if (parsed == NULL) {
        parsed = g_atomic_rc_box_new0(Parsed);
        parsed->arena = skep_arena_new(NULL);
        parsed->table = skep_table_from_document(parsed->arena, document, error);
        if (parsed->table == NULL) {
            parsed_release(parsed);
            return NULL;
        }
        if (g_hash_table_size(known) == MAX_PARSED_DEFINITIONS)
            g_hash_table_remove_all(known);
        g_hash_table_insert(known, skep_arena_strdup(parsed->arena, document), parsed);
    }
    skep_arena_own(lookup->arena, g_atomic_rc_box_acquire(parsed), parsed_release);
    return skep_arena_copy(lookup->arena, parsed->table, sizeof(SkepTable));
}

static bool read_table(sqlite3_stmt *row, void *data, GError **error)
{
    Lookup *lookup = data;
    const char *document = skep_sqlite_text(row, 5);
    SkepTable *table = lookup->shares_definitions
                           ? parse_table(lookup, document, error)
                           : skep_table_from_document(lookup->arena, document, error);
    if (table == NULL)
        return false;
    table->id = sqlite3_column_int64(row, 0);
    table->database = copy_text(lookup, row, 1);
    table->name = copy_text(lookup, row, 2);
    for (SkepTableKind kind = SKEP_TABLE_MANAGED; kind <= SKEP_TABLE_VIEW; kind++) {
        if (strcmp(skep_sqlite_text(row, 3), skep_table_kinds[kind]) == 0)
            table->kind = kind;
    }
    table->location = copy_path(lookup, row, 4);
    skep_tables_add(lookup->arena, lookup->result, table);
    return true;
}

static bool get_table(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                      const char *name, const SkepTable **table, GError **error)
{
    SkepTableList found = { 0 };
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, &found);
    lookup.shares_definitions = true;
    bool read =
        skep_sqlite_query(lookup.reader, read_table, &lookup, error,
                          SELECT_TABLES "WHERE database = ? AND name = ?", "tt", database, name);
    *table = found.n > 0 ? found.items[0] : NULL;
    return read;
}

static bool list_tables(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                        SkepTableList *tables, GError **error)
{
    *tables = (SkepTableList){ 0 };
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, tables);
    return skep_sqlite_query(lookup.reader, read_table, &lookup, error,
                             SELECT_TABLES "WHERE database = ? ORDER BY name", "t", database);
}

static bool list_table_names(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                             bool views_only, SkepNameList *names, GError **error)
{
    *names = (SkepNameList){ 0 };
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, names);
    const char *sql =
        views_only ? "SELECT name FROM tables WHERE database = ? AND kind = 'VIEW' ORDER BY name"
                   : "SELECT name FROM tables WHERE database = ? ORDER BY name";
    return skep_sqlite_query(lookup.reader, read_name, &lookup, error, sql, "t", database);
}

static bool list_tables_within(SkepExternalCatalog *catalog, SkepArena *arena, const char *folder,
                               SkepTableList *tables, GError **error)
{
    *tables = (SkepTableList){ 0 };
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, tables);
    /* '0' is the character after '/'. */
    return skep_sqlite_query(lookup.reader, read_table, &lookup, error,
                             SELECT_TABLES "WHERE location = ?1 OR "
                                           "(location > ?1 || '/' AND location < ?1 || '0')",
                             "t", skep_sqlite_path_to_store(lookup.catalog, folder));
}

static bool read_partition(sqlite3_stmt *row, void *data, GError **error)
{
    Lookup *lookup = data;
    SkepPartition partition = {
        .name = copy_text(lookup, row, 0),
        .location = copy_path(lookup, row, 1),
        .created = sqlite3_column_int64(row, 2),
    };
    skep_partitions_add(lookup->arena, lookup->result, partition);
    return true;
}

static bool get_partition(SkepExternalCatalog *catalog, SkepArena *arena, const SkepTable *table,
                          const char *name, SkepPartition *partition, GError **error)
{
    SkepPartitionList found = { 0 };
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, &found);
    bool read = skep_sqlite_query(lookup.reader, read_partition, &lookup, error,
                                  SELECT_PARTITIONS "AND name = ?", "it", table->id, name);
    *partition = found.n > 0 ? found.items[0] : (SkepPartition){ 0 };
    return read;
}

static bool list_partitions(SkepExternalCatalog *catalog, SkepArena *arena, const SkepTable *table,
                            SkepPartitionList *partitions, GError **error)
{
    *partitions = (SkepPartitionList){ 0 };
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, partitions);
    return skep_sqlite_query(lookup.reader, read_partition, &lookup, error,
                             SELECT_PARTITIONS "ORDER BY name", "i", table->id);
}

static bool read_partition_name(sqlite3_stmt *row, void *data, GError **error)
{
    Lookup *lookup = data;
    skep_partitions_add(lookup->arena, lookup->result,
                        (SkepPartition){ .name = copy_text(lookup, row, 0) });
    return true;
}

static bool list_partition_names(SkepExternalCatalog *catalog, SkepArena *arena,
                                 const SkepTable *table, SkepPartitionList *partitions,
                                 GError **error)
{
    *partitions = (SkepPartitionList){ 0 };
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, partitions);
    return skep_sqlite_query(lookup.reader, read_partition_name, &lookup, error,
                             "SELECT name FROM partitions WHERE table_id = ? ORDER BY name", "i",
                             table->id);
}

static bool read_function(sqlite3_stmt *row, void *data, GError **error)
{
    Lookup *lookup = data;
    SkepSqlFunction *function =
        skep_function_from_document(lookup->arena, skep_sqlite_text(row, 2), error);
    if (function == NULL)
        return false;
    function->database = copy_text(lookup, row, 0);
    function->name = copy_text(lookup, row, 1);
    *(const SkepSqlFunction **) lookup->result = function;
    return true;
}

static bool get_function(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                         const char *name, const SkepSqlFunction **function, GError **error)
{
    *function = NULL;
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, (void *) function);
    return skep_sqlite_query(
        lookup.reader, read_function, &lookup, error,
        "SELECT database, name, definition FROM functions WHERE database = ? AND name = ?", "tt",
        database, name);
}

static bool list_functions(SkepExternalCatalog *catalog, SkepArena *arena, const char *database,
                           SkepNameList *names, GError **error)
{
    *names = (SkepNameList){ 0 };
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, names);
    return skep_sqlite_query(lookup.reader, read_name, &lookup, error,
                             "SELECT name FROM functions WHERE database = ? ORDER BY name", "t",
                             database);
}

static bool read_location(sqlite3_stmt *row, void *data, GError **error)
{
    Lookup *lookup = data;
    SkepLocationList *list = lookup->result;
    list->items = skep_arena_grow_array(lookup->arena, list->items, list->n, sizeof(SkepLocation));
    list->items[list->n++] = (SkepLocation){ copy_path(lookup, row, 0), copy_text(lookup, row, 1),
                                             copy_text(lookup, row, 2) };
    return true;
}

#define OUTSIDE(path) "(" path " < ?1 || '/' OR " path " >= ?1 || '0')"

static bool list_locations(SkepExternalCatalog *catalog, SkepArena *arena, const char *warehouse,
                           SkepLocationList *locations, GError **error)
{
    static const char sql[] = "SELECT location, name, NULL FROM databases WHERE " OUTSIDE(
        "location") " UNION ALL "
                    "SELECT location, database, name FROM tables WHERE " OUTSIDE(
                        "location") " UNION ALL "
                                    "SELECT p.location, t.database, t.name FROM partitions p JOIN "
                                    "tables t ON t.id = table_id "
                                    "WHERE p.location IS NOT NULL AND p.location NOT LIKE './%' "
                                    "AND " OUTSIDE("p.location");
    *locations = (SkepLocationList){ 0 };
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, locations);
    return skep_sqlite_query(lookup.reader, read_location, &lookup, error, sql, "t",
                             skep_sqlite_path_to_store(lookup.catalog, warehouse));
}

static bool note_row(sqlite3_stmt *row, void *found, GError **error)
{
    *(bool *) found = true;
    return true;
}

static bool owns_table(SkepExternalCatalog *catalog, const char *database, const char *owner,
                       bool owner_is_role, bool *owns, GError **error)
{
    *owns = false;
    g_auto(Lookup) lookup = lookup_begin(catalog, NULL, NULL);
    return skep_sqlite_query(lookup.reader, note_row, owns, error,
                             "SELECT 1 FROM tables WHERE database = ? AND " OWNER " = ? AND "
                             "coalesce(definition ->> 'owner_is_role', 0) = ? LIMIT 1",
                             "tti", database, owner, (int64_t) owner_is_role);
}

static bool read_grant(sqlite3_stmt *row, void *data, GError **error)
{
    Lookup *lookup = data;
    SkepOptions *grants = lookup->result;
    SkepOption *items = skep_arena_grow_array(lookup->arena, (SkepOption *) grants->items,
                                              grants->n, sizeof(SkepOption));
    items[grants->n++] = (SkepOption){ copy_text(lookup, row, 0), copy_text(lookup, row, 1) };
    grants->items = items;
    return true;
}

static bool read_grants(SkepExternalCatalog *catalog, SkepArena *arena, int64_t *version,
                        SkepOptions *grants, GError **error)
{
    *grants = (SkepOptions){ 0 };
    int64_t known = *version;
    *version = ((SkepSqliteCatalog *) catalog)->grants_version;
    if (*version == known)
        return true;
    g_auto(Lookup) lookup = lookup_begin(catalog, arena, grants);
    return skep_sqlite_query(lookup.reader, read_grant, &lookup, error,
                             "SELECT key, definition FROM grants", "");
}

static void free_catalog(SkepExternalCatalog *base)
{
    SkepSqliteCatalog *catalog = (SkepSqliteCatalog *) base;
    skep_sqlite_close(catalog->reader);
    skep_sqlite_close(catalog->writer);
    g_free((char *) base->daemon_id);
    g_hash_table_unref(catalog->parsed);
    g_free(catalog->directory);
    g_free(catalog);
}

static bool read_version(sqlite3_stmt *row, void *data, GError **error)
{
    *(int *) data = sqlite3_column_int(row, 0);
    return true;
}

static bool read_daemon_id(sqlite3_stmt *row, void *data, GError **error)
{
    ((SkepExternalCatalog *) data)->daemon_id = g_strdup(skep_sqlite_text(row, 0));
    return true;
}

static bool prepare_writer(SkepSqliteCatalog *catalog, GError **error)
{
    SkepSqlite *writer = catalog->writer;
    int version = 0;
    if (!skep_sqlite_query(writer, read_version, &version, error, "PRAGMA user_version", ""))
        return false;
    if (version > FORMAT_VERSION) {
        /* Closing would otherwise move a log that the newer daemon left into the catalog. */
        g_autofree char *log = g_build_filename(catalog->directory, CATALOG_FILE "-wal", NULL);
        g_autoptr(GMappedFile) content = g_mapped_file_new(log, FALSE, NULL);
        int keep_log = content != NULL && g_mapped_file_get_length(content) > 0;
        sqlite3_db_config(writer->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep_log, NULL);
        return skep_fail(error, SKEP_ERROR_CATALOG_FAILURE,
                         "The data directory %s has format version %d, and this skepd knows only "
                         "up to version %d. It was left as it is; use a newer skepd.",
                         catalog->directory, version, FORMAT_VERSION);
    }
    catalog->writer_is_durable = true;
    return skep_sqlite_run_script(writer,
                                  "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                                  "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY",
                                  error) &&
           (version > 0 || skep_sqlite_run_script(writer, schema, error)) &&
           skep_sqlite_query(writer, read_daemon_id, catalog, error, "SELECT id FROM daemon", "");
}

SkepExternalCatalog *skep_sqlite_catalog_open(const char *data_directory, GError **error)
{
    SkepSqliteCatalog *catalog = g_new0(SkepSqliteCatalog, 1);
    catalog->base = (SkepExternalCatalog){
        .journal = skep_sqlite_journal,
        .get_database = get_database,
        .list_databases = list_databases,
        .get_table = get_table,
        .list_tables = list_tables,
        .list_table_names = list_table_names,
        .list_tables_within = list_tables_within,
        .get_partition = get_partition,
        .list_partitions = list_partitions,
        .list_partition_names = list_partition_names,
        .get_function = get_function,
        .list_functions = list_functions,
        .list_locations = list_locations,
        .owns_table = owns_table,
        .read_grants = read_grants,
        .free = free_catalog,
    };
    catalog->grants_version = 1;
    catalog->parsed = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, parsed_release);
    catalog->directory = g_strdup(data_directory);
    g_autofree char *path = g_build_filename(data_directory, CATALOG_FILE, NULL);
    catalog->writer = skep_sqlite_open(path, error);
    if (catalog->writer != NULL && prepare_writer(catalog, error))
        catalog->reader = skep_sqlite_open(path, error);
    if (catalog->reader != NULL)
        return &catalog->base;
    free_catalog(&catalog->base);
    return NULL;
}
