/* journal.c - all that writes to the SQLite catalog: journal records, with the changes to
 * definitions in the same transaction. */
#include "catalog/documents.h"
#include "catalog/sqlite/connection.h"

static SkepSqliteCatalog *catalog_of(SkepJournal *journal)
{
    return (SkepSqliteCatalog *) journal;
}

/* In WAL mode NORMAL skips the sync and still keeps the order of transactions. */
static bool set_durable(SkepSqliteCatalog *catalog, bool durable, GError **error)
{
    const char *sql = durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL";
    if (catalog->writer_is_durable != durable &&
        !skep_sqlite_run_script(catalog->writer, sql, error))
        return false;
    catalog->writer_is_durable = durable;
    return true;
}

/* What could not be read again is never stored. */
static bool check_document(const char *document, GError **error)
{
    return g_utf8_validate(document, -1, NULL) ||
           skep_fail(error, SKEP_ERROR_INVALID_ARGUMENT,
                     "Names, comments and properties must be valid UTF-8.");
}

static bool put_database(SkepSqliteCatalog *catalog, const SkepDatabase *database, GError **error)
{
    g_autofree char *document = skep_database_to_document(database);
    return check_document(document, error) &&
           skep_sqlite_run(catalog->writer, error,
                           "INSERT INTO databases VALUES (?1, ?2, ?3) "
                           "ON CONFLICT (name) DO UPDATE SET location = ?2, definition = ?3",
                           "ttt", database->name,
                           skep_sqlite_path_to_store(catalog, database->location), document);
}

static bool put_table(SkepSqliteCatalog *catalog, const SkepTable *table, GError **error)
{
    g_autofree char *document = skep_table_to_document(table);
    return check_document(document, error) &&
           skep_sqlite_run(catalog->writer, error,
                           "INSERT INTO tables VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (id) DO "
                           "UPDATE SET database = ?2, name = ?3, kind = ?4, location = ?5, "
                           "definition = ?6",
                           "ittttt", table->id, table->database, table->name,
                           skep_table_kinds[table->kind],
                           skep_sqlite_path_to_store(catalog, table->location), document);
}

static bool put_function(SkepSqliteCatalog *catalog, const SkepSqlFunction *function,
                         GError **error)
{
    g_autofree char *document = skep_function_to_document(function);
    return check_document(document, error) &&
           skep_sqlite_run(catalog->writer, error, "REPLACE INTO functions VALUES (?, ?, ?)", "ttt",
                           function->database, function->name, document);
}

static bool apply_change(SkepSqliteCatalog *catalog, const SkepChange *change, GError **error)
{
    SkepSqlite *writer = catalog->writer;
    const SkepPartition *partition = &change->partition;
    switch (change->kind) {
    case SKEP_CHANGE_PUT_DATABASE:
        return put_database(catalog, change->database, error);
    case SKEP_CHANGE_DROP_DATABASE:
        return skep_sqlite_run(writer, error, "DELETE FROM databases WHERE name = ?", "t",
                               change->database->name);
    case SKEP_CHANGE_PUT_TABLE:
        return put_table(catalog, change->table, error);
    case SKEP_CHANGE_DROP_TABLE:
        return skep_sqlite_run(writer, error, "DELETE FROM tables WHERE id = ?", "i",
                               change->table->id);
    case SKEP_CHANGE_PUT_PARTITION:
        return skep_sqlite_run(writer, error, "REPLACE INTO partitions VALUES (?, ?, ?, ?)", "itti",
                               change->table->id, partition->name,
                               skep_sqlite_path_to_store(catalog, partition->location),
                               partition->created);
    case SKEP_CHANGE_DROP_PARTITION:
        return skep_sqlite_run(writer, error,
                               "DELETE FROM partitions WHERE table_id = ? AND name = ?", "it",
                               change->table->id, partition->name);
    case SKEP_CHANGE_PUT_FUNCTION:
        return put_function(catalog, change->function, error);
    case SKEP_CHANGE_DROP_FUNCTION:
        return skep_sqlite_run(writer, error,
                               "DELETE FROM functions WHERE database = ? AND name = ?", "tt",
                               change->function->database, change->function->name);
    case SKEP_CHANGE_PUT_GRANT:
        return check_document(change->grant->value, error) &&
               skep_sqlite_run(writer, error, "REPLACE INTO grants VALUES (?, ?)", "tt",
                               change->grant->key, change->grant->value);
    case SKEP_CHANGE_DROP_GRANT:
        return skep_sqlite_run(writer, error, "DELETE FROM grants WHERE key = ?", "t",
                               change->grant->key);
    }
    g_assert_not_reached();
}

static bool read_number(sqlite3_stmt *row, void *data, GError **error)
{
    *(int64_t *) data = sqlite3_column_int64(row, 0);
    return true;
}

static bool write_steps(SkepSqliteCatalog *catalog, SkepStepList steps, int64_t *id, GError **error)
{
    if (steps.n > 0 && !skep_sqlite_query(catalog->writer, read_number, id, error,
                                          "SELECT coalesce(max(record), 0) + 1 FROM journal", ""))
        return false;
    for (size_t i = 0; i < steps.n; i++) {
        const SkepStep *step = &steps.items[i];
        if (!skep_sqlite_run(catalog->writer, error, "INSERT INTO journal VALUES (?, ?, ?, ?, ?)",
                             "iiitt", *id, (int64_t) i, (int64_t) step->kind,
                             skep_sqlite_path_to_store(catalog, step->source),
                             skep_sqlite_path_to_store(catalog, step->target)))
            return false;
    }
    return true;
}

/* A transaction whose sync failed lies whole in the log, where recovery would find it, until a
 * later one is written over it. */
static SkepRecordOutcome settle_failed_commit(SkepSqlite *writer, int failure)
{
    if (failure == SQLITE_FULL || failure == SQLITE_IOERR_WRITE ||
        skep_sqlite_run(writer, NULL, "UPDATE daemon SET failed_commits = failed_commits + 1", ""))
        return SKEP_RECORD_REFUSED;
    return SKEP_RECORD_IN_DOUBT;
}

static bool changes_grants(const SkepCatalogChanges *changes)
{
    for (size_t i = 0; i < changes->n; i++) {
        SkepChangeKind kind = changes->items[i].kind;
        if (kind == SKEP_CHANGE_PUT_GRANT || kind == SKEP_CHANGE_DROP_GRANT)
            return true;
    }
    return false;
}

static SkepRecordOutcome record(SkepJournal *journal, SkepStepList steps,
                                const SkepCatalogChanges *changes, int64_t *id, GError **error)
{
    SkepSqliteCatalog *catalog = catalog_of(journal);
    SkepSqlite *writer = catalog->writer;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->mutex);
    bool written = set_durable(catalog, true, error) &&
                   skep_sqlite_run(writer, error, "BEGIN IMMEDIATE", "") &&
                   write_steps(catalog, steps, id, error);
    for (size_t i = 0; written && i < changes->n; i++)
        written = apply_change(catalog, &changes->items[i], error);
    if (written && skep_sqlite_run(writer, error, "COMMIT", "")) {
        catalog->grants_version += changes_grants(changes);
        return SKEP_RECORD_WRITTEN;
    }
    int failure = writer->last_failure;
    if (!sqlite3_get_autocommit(writer->handle))
        skep_sqlite_run(writer, NULL, "ROLLBACK", "");
    return written ? settle_failed_commit(writer, failure) : SKEP_RECORD_REFUSED;
}

static bool retire(SkepJournal *journal, int64_t id, bool durably, GError **error)
{
    SkepSqliteCatalog *catalog = catalog_of(journal);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->writer->mutex);
    return set_durable(catalog, durably, error) &&
           skep_sqlite_run(catalog->writer, error, "DELETE FROM journal WHERE record = ?", "i", id);
}

typedef struct {
    const SkepSqliteCatalog *catalog;
    SkepArena *arena;
    int64_t id;
    SkepStepList *steps;
} RecordReading;

static bool read_step(sqlite3_stmt *row, void *data, GError **error)
{
    RecordReading *reading = data;
    SkepArena *arena = reading->arena;
    reading->id = sqlite3_column_int64(row, 0);
    SkepStep step = {
        .kind = (SkepStepKind) sqlite3_column_int(row, 1),
        .source = skep_sqlite_stored_path(reading->catalog, arena, skep_sqlite_text(row, 2)),
        .target = skep_sqlite_stored_path(reading->catalog, arena, skep_sqlite_text(row, 3)),
    };
    skep_steps_add(arena, reading->steps, step);
    return true;
}

static bool read_oldest(SkepJournal *journal, SkepArena *arena, int64_t *id, SkepStepList *steps,
                        GError **error)
{
    SkepSqliteCatalog *catalog = catalog_of(journal);
    RecordReading reading = { .catalog = catalog, .arena = arena, .steps = steps };
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->writer->mutex);
    bool read = skep_sqlite_query(catalog->writer, read_step, &reading, error,
                                  "SELECT record, kind, source, target FROM journal WHERE record = "
                                  "(SELECT min(record) FROM journal) ORDER BY position",
                                  "");
    *id = reading.id;
    return read;
}

static bool remember_staging(SkepJournal *journal, const char *folder, GError **error)
{
    SkepSqliteCatalog *catalog = catalog_of(journal);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->writer->mutex);
    return set_durable(catalog, true, error) &&
           skep_sqlite_run(catalog->writer, error, "INSERT INTO staging VALUES (?)", "t", folder);
}

static bool forget_staging(SkepJournal *journal, const char *folder, GError **error)
{
    SkepSqliteCatalog *catalog = catalog_of(journal);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->writer->mutex);
    return set_durable(catalog, false, error) &&
           skep_sqlite_run(catalog->writer, error, "DELETE FROM staging WHERE folder = ?", "t",
                           folder);
}

static bool read_folder(sqlite3_stmt *row, void *data, GError **error)
{
    g_ptr_array_add(data, g_strdup(skep_sqlite_text(row, 0)));
    return true;
}

static bool list_staging(SkepJournal *journal, GPtrArray *folders, GError **error)
{
    SkepSqlite *writer = catalog_of(journal)->writer;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->mutex);
    return skep_sqlite_query(writer, read_folder, folders, error, "SELECT folder FROM staging", "");
}

const SkepJournal skep_sqlite_journal = {
    .record = record,
    .retire = retire,
    .read_oldest = read_oldest,
    .remember_staging = remember_staging,
    .forget_staging = forget_staging,
    .list_staging = list_staging,
};
