/* statement.c - a statement's tables, and the listing of their files.
 *
 * Analysis only opens a table. Listing waits until the whole plan is known, so that all its tables
 * are listed under one lock, and only the partitions that it can need. */
#include "catalog/statement.h"

#include "catalog/partitions.h"
#include "catalog/pruning.h"
#include "catalog/table_format.h"
#include "storage/fs/access.h"
#include "storage/fs/objects.h"
#include "storage/fs/path.h"
#include "storage/listing.h"

/* Beyond this many, one listing of a whole table in an object store beats one of each partition. */
#define MOST_FOLDERS_SURVEYED 64

typedef struct {
    const char *path;
    SkepDataFile model; /* for each of its files, but for the status */
} Folder;

typedef struct {
    SkepRelation relation;
    const SkepTable *table;
    bool listed;
    bool whole; /* all its partitions are needed; else those that one of the uses needs */
    SkepScanUses uses;
    Folder *folders; /* that are to be listed */
    size_t n_folders;
} OpenedTable;

struct SkepStatement {
    SkepSessionCatalog *catalog; /* NULL once it has ended */
    SkepContext *context;
    GHashTable *definitions; /* a set of SkepTables, by name */
    GHashTable *by_table;    /* OpenedTables */
    GHashTable *by_relation; /* by the address of its location, which copies of it share */
    GPtrArray *opened;
    GPtrArray *snapshots;
    bool prunes;
    SkepActor *actor; /* NULL until something is checked */
};

static guint hash_table_name(gconstpointer table)
{
    return g_str_hash(((const SkepTable *) table)->name);
}

static gboolean same_table_name(gconstpointer a, gconstpointer b)
{
    const SkepTable *first = a;
    const SkepTable *second = b;
    return strcmp(first->name, second->name) == 0 &&
           g_strcmp0(first->database, second->database) == 0;
}

static void statement_end(void *data)
{
    SkepStatement *statement = data;
    SkepSessionCatalog *catalog = g_steal_pointer(&statement->catalog);
    if (catalog == NULL)
        return;
    g_mutex_lock(&catalog->mutex);
    g_hash_table_remove(catalog->statements, statement->context);
    g_mutex_unlock(&catalog->mutex);
    g_hash_table_unref(statement->definitions);
    g_hash_table_unref(statement->by_table);
    g_hash_table_unref(statement->by_relation);
    g_ptr_array_unref(statement->opened);
    g_ptr_array_unref(statement->snapshots);
}

static SkepStatement *find_statement(SkepSessionCatalog *catalog, const SkepContext *context)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->mutex);
    return catalog->statements == NULL ? NULL : g_hash_table_lookup(catalog->statements, context);
}

SkepStatement *skep_statement_get(SkepSessionCatalog *catalog, SkepContext *context)
{
    SkepStatement *statement = find_statement(catalog, context);
    if (statement != NULL)
        return statement;
    statement = skep_new(context->arena, SkepStatement);
    *statement = (SkepStatement){
        .catalog = catalog,
        .context = context,
        .definitions = g_hash_table_new(hash_table_name, same_table_name),
        .by_table = g_hash_table_new(hash_table_name, same_table_name),
        .by_relation = g_hash_table_new(NULL, NULL),
        .prunes = context->fast_paths,
        .opened = g_ptr_array_new(),
        .snapshots = g_ptr_array_new_with_free_func((GDestroyNotify) skep_snapshot_free),
    };
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->mutex);
    if (catalog->statements == NULL)
        catalog->statements = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(catalog->statements, context, statement);
    return skep_arena_own(context->arena, statement, statement_end);
}

void skep_session_catalog_end_statement(SkepSessionCatalog *catalog, SkepContext *context)
{
    SkepStatement *statement = find_statement(catalog, context);
    if (statement != NULL)
        statement_end(statement);
}

SkepActor **skep_statement_actor(SkepStatement *statement)
{
    return &statement->actor;
}

const SkepTable *skep_statement_table_of(SkepStatement *statement, const SkepRelation *relation)
{
    const OpenedTable *opened = g_hash_table_lookup(statement->by_relation, relation->location);
    return opened == NULL ? NULL : opened->table;
}

const SkepTable *skep_statement_recall_table(SkepStatement *statement, const char *database,
                                             const char *name)
{
    SkepTable key = { .database = database, .name = name };
    return g_hash_table_lookup(statement->definitions, &key);
}

void skep_statement_remember_table(SkepStatement *statement, const SkepTable *table)
{
    g_hash_table_add(statement->definitions, (SkepTable *) table);
}

/* Opening. */

static SkepFile *open_listed_file(const SkepRelation *relation, const SkepDataFile *file,
                                  GError **error)
{
    return skep_snapshot_open(file->pin, relation->fs, &file->status, error);
}

/* Other programs write a table's files too, so NOT NULL is no promise about what is read. */
bool skep_relation_init(SkepRelation *relation, SkepSessionCatalog *catalog, SkepContext *context,
                        const SkepTable *table, GError **error)
{
    SkepWarehouse *warehouse = catalog->warehouse;
    SkepArena *arena = context->arena;
    SkepFileSystem *fs =
        table->temporary ? skep_authorized_fs(catalog, context, error) : warehouse->fs;
    if (fs == NULL)
        return false;
    *relation = (SkepRelation){
        .location = table->location,
        .format = skep_table_format(table, error),
        .options = skep_table_format_options(arena, table),
        .schema = table->schema == NULL ? NULL : skep_type_all_nullable(arena, table->schema),
        .n_partition_columns = table->n_partition_columns,
        .fs = fs,
        .cache = warehouse->cache,
    };
    return relation->format != NULL;
}

static SkepSnapshot *take_snapshot(SkepStatement *statement)
{
    SkepSnapshot *snapshot = skep_committer_snapshot(statement->catalog->warehouse->committer);
    g_ptr_array_add(statement->snapshots, snapshot);
    return snapshot;
}

static void pin_files(SkepRelation *relation, SkepSnapshot *snapshot)
{
    for (size_t i = 0; i < relation->n_files; i++)
        ((SkepDataFile *) relation->files)[i].pin = snapshot;
    relation->open_file = open_listed_file;
}

/* Files that are named by a path may decide the columns, so they are listed at once. */
static bool discover_now(SkepStatement *statement, SkepRelation *relation, GError **error)
{
    SkepContext *context = statement->context;
    const char *key = relation->location;
    size_t plain_length = strcspn(key, "*?[{");
    if (key[plain_length] != '\0')
        key = skep_arena_strndup(context->arena, key,
                                 (size_t) ((char *) memrchr(key, '/', plain_length) - key) + 1);
    g_autofree char *folder = skep_path_normalize(key, NULL);
    const char *keys[] = { folder != NULL ? folder : key };
    g_autoptr(SkepLock) lock =
        skep_committer_lock(statement->catalog->warehouse->committer, context, SKEP_LOCK_LIST,
                            (SkepLockKeys){ keys, 1 }, error);
    if (lock == NULL || !skep_relation_discover(context, relation, error))
        return false;
    pin_files(relation, take_snapshot(statement));
    return true;
}

static OpenedTable *add_table(SkepStatement *statement, const SkepTable *table, GError **error)
{
    SkepArena *arena = statement->context->arena;
    OpenedTable *opened = skep_new(arena, OpenedTable);
    opened->table = table;
    opened->listed = table->temporary;
    if (!skep_relation_init(&opened->relation, statement->catalog, statement->context, table,
                            error) ||
        (table->temporary && !discover_now(statement, &opened->relation, error)))
        return NULL;
    g_hash_table_insert(statement->by_relation, (char *) table->location, opened);
    g_ptr_array_add(statement->opened, opened);
    return opened;
}

static OpenedTable *open_table(SkepStatement *statement, const SkepTable *table, GError **error)
{
    OpenedTable *opened = g_hash_table_lookup(statement->by_table, table);
    if (opened == NULL && (opened = add_table(statement, table, error)) != NULL)
        g_hash_table_insert(statement->by_table, (SkepTable *) table, opened);
    return opened;
}

const SkepRelation *skep_session_catalog_open_table(SkepSessionCatalog *catalog,
                                                    SkepContext *context, const SkepTable *table,
                                                    GError **error)
{
    OpenedTable *opened = open_table(skep_statement_get(catalog, context), table, error);
    return opened == NULL ? NULL : &opened->relation;
}

const SkepRelation *skep_statement_open_whole(SkepStatement *statement, const SkepTable *table,
                                              GError **error)
{
    OpenedTable *opened = open_table(statement, table, error);
    if (opened == NULL)
        return NULL;
    opened->whole = true;
    return &opened->relation;
}

void skep_statement_stop_pruning(SkepStatement *statement)
{
    statement->prunes = false;
}

bool skep_statement_reads(SkepStatement *statement, const SkepTable *table)
{
    bool reads = false;
    for (guint i = 0; i < statement->opened->len; i++) {
        OpenedTable *opened = statement->opened->pdata[i];
        const char *location = opened->table->location;
        if (!skep_path_is_within(location, table->location) &&
            !skep_path_is_within(table->location, location))
            continue;
        reads = true;
        /* Files named by a path are listed again together with the table, or one that was appended
         * in between would be replaced without having been read. */
        opened->listed &= !opened->table->temporary;
    }
    return reads;
}

const SkepRelation *skep_session_catalog_open_path(SkepSessionCatalog *catalog,
                                                   SkepContext *context, const char *format,
                                                   const char *path, SkepOptions options,
                                                   GError **error)
{
    SkepArena *arena = context->arena;
    /* A reader does not choose the files that another's view reads. */
    const char *added = skep_acts_for_owner(catalog, context)
                            ? NULL
                            : skep_temporary_get_path(&catalog->added_files, arena, path);
    SkepTable *table = skep_new(arena, SkepTable);
    *table = (SkepTable){ .provider = format, .options = options, .temporary = true };
    table->location =
        skep_warehouse_resolve_path(catalog->warehouse, arena, NULL, added ? added : path, error);
    OpenedTable *opened = table->location == NULL
                              ? NULL
                              : add_table(skep_statement_get(catalog, context), table, error);
    return opened == NULL ? NULL : &opened->relation;
}

typedef struct {
    SkepStatement *statement;
    bool are_tables;
} ScanCheck;

static bool check_scan(const SkepPlan *plan, void *data)
{
    ScanCheck *check = data;
    if (plan->kind != SKEP_PLAN_SCAN)
        return true;
    const SkepRelation *relation = plan->scan.relation;
    const OpenedTable *opened =
        g_hash_table_lookup(check->statement->by_relation, relation->location);
    check->are_tables &=
        opened != NULL && !opened->table->temporary && relation == &opened->relation;
    return true;
}

bool skep_statement_scans_only_tables(SkepStatement *statement, const SkepPlan *analyzed)
{
    ScanCheck check = { statement, true };
    skep_plan_visit(analyzed, SKEP_HAS_PLAN(SKEP_PLAN_SCAN), check_scan, &check);
    return check.are_tables;
}

/* Listing. */

static void add_folder(SkepArena *arena, OpenedTable *opened, Folder folder)
{
    opened->folders =
        skep_arena_grow_array(arena, opened->folders, opened->n_folders, sizeof folder);
    opened->folders[opened->n_folders++] = folder;
}

static bool list_folder(SkepContext *context, SkepFileSystem *fs, OpenedTable *opened,
                        const Folder *folder, GError **error)
{
    SkepRelation *relation = &opened->relation;
    SkepFileStatusList found = { 0 };
    if (!skep_list_data_files(context, fs, folder->path, skep_table_is_hive(opened->table), &found,
                              error))
        return false;
    for (size_t i = 0; i < found.n; i++) {
        SkepDataFile *files =
            skep_arena_grow_array(context->arena, (SkepDataFile *) relation->files,
                                  relation->n_files, sizeof(SkepDataFile));
        files[relation->n_files] = folder->model;
        files[relation->n_files++].status = found.items[i];
        relation->files = files;
    }
    return true;
}

static const SkepVector *constants_of_row(SkepArena *arena, const SkepBatch *values, size_t row)
{
    SkepVector *constants = skep_new_unset(arena, SkepVector, values->n_columns);
    for (size_t i = 0; i < values->n_columns; i++) {
        constants[i] = skep_vector_repeat_row(arena, &values->columns[i], row);
        constants[i].lasting = true;
    }
    return constants;
}

static bool add_needed_partitions(SkepContext *context, OpenedTable *opened,
                                  SkepPartitionList partitions, GError **error)
{
    SkepArena *arena = context->arena;
    SkepBatch values;
    if (!skep_partition_values(context, opened->table, partitions, &values, error))
        return false;
    const bool *needed =
        opened->whole ? NULL : skep_find_needed_partitions(context, opened->uses, &values);
    for (size_t i = 0; i < partitions.n; i++) {
        if (needed != NULL && !needed[i])
            continue;
        const char *folder = skep_partition_folder(arena, opened->table, &partitions.items[i]);
        SkepDataFile model = { .partition_values = constants_of_row(arena, &values, i) };
        const SkepTable *storage = partitions.items[i].storage;
        if (storage != NULL) {
            model.format = skep_table_format(storage, error);
            model.options = skep_table_format_options(arena, storage);
            if (model.format == NULL)
                return false;
        }
        add_folder(arena, opened, (Folder){ folder, model });
    }
    return true;
}

static bool list_partitions(SkepStatement *statement, OpenedTable *opened, const SkepTable *current,
                            GError **error)
{
    SkepContext *context = statement->context;
    SkepExternalCatalog *external = statement->catalog->warehouse->external;
    SkepPartitionList all;
    if (opened->whole || external->select_partitions == NULL
            ? !external->list_partitions(external, context->arena, current, &all, error)
            : !external->select_partitions(external, context, current, opened->uses, &all, error))
        return false;
    for (size_t first = 0; first < all.n; first += SKEP_VECTOR_SIZE) {
        SkepPartitionList some = { all.items + first, MIN(all.n - first, SKEP_VECTOR_SIZE) };
        if (!add_needed_partitions(context, opened, some, error))
            return false;
    }
    return true;
}

/* Its location may be a file or a glob, and its options may choose among the files. */
static bool list_external_table(SkepContext *context, SkepFileSystem *fs, OpenedTable *opened,
                                GError **error)
{
    SkepRelation found = opened->relation;
    found.fs = fs;
    g_autoptr(GError) failure = NULL;
    if (!skep_relation_discover(context, &found, &failure)) {
        if (failure->code == SKEP_ERROR_PATH_NOT_FOUND)
            return true;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (found.schema->n_fields - found.n_partition_columns != opened->relation.schema->n_fields)
        return skep_fail(error, SKEP_ERROR_COMMAND_FAILED,
                         "Folders under %s hold values of columns of %s, which is not "
                         "partitioned. Create the table with PARTITIONED BY.",
                         found.location, skep_table_quote(context->arena, opened->table));
    opened->relation.files = found.files;
    opened->relation.n_files = found.n_files;
    return true;
}

static bool list_path_again(SkepContext *context, OpenedTable *opened, GError **error)
{
    SkepRelation found = opened->relation;
    found.schema = opened->table->schema;
    found.n_partition_columns = opened->table->n_partition_columns;
    found.state = NULL;
    if (!skep_relation_discover(context, &found, error))
        return false;
    if (!skep_type_equal(found.schema, opened->relation.schema))
        return skep_fail(error, SKEP_ERROR_WRITE_CONFLICT,
                         "The columns of the files in %s changed while the statement ran.",
                         found.location);
    opened->relation = found;
    return true;
}

static bool choose_folders(SkepStatement *statement, OpenedTable *opened, GError **error)
{
    SkepContext *context = statement->context;
    if (opened->table->temporary)
        return true;
    SkepExternalCatalog *external = statement->catalog->warehouse->external;
    const SkepTable *table = opened->table;
    const SkepTable *current = NULL;
    if (!external->get_table(external, context->arena, table->database, table->name, &current,
                             error))
        return false;
    if (current == NULL || !skep_table_same_storage(table, current))
        return skep_fail_table_changed(error, context->arena, table);
    if (table->n_partition_columns > 0)
        return list_partitions(statement, opened, current, error);
    add_folder(context->arena, opened, (Folder){ table->location });
    return true;
}

static bool list_table(SkepContext *context, SkepFileSystem *fs, OpenedTable *opened,
                       GError **error)
{
    const SkepTable *table = opened->table;
    if (table->temporary)
        return list_path_again(context, opened, error);
    if (table->n_partition_columns == 0 && table->kind == SKEP_TABLE_EXTERNAL &&
        !skep_table_is_hive(table))
        return list_external_table(context, fs, opened, error);
    for (size_t i = 0; i < opened->n_folders; i++) {
        if (!list_folder(context, fs, opened, &opened->folders[i], error))
            return false;
    }
    return true;
}

/* An object store is asked for all their folders at once. */
static bool list_tables(SkepStatement *statement, OpenedTable *const *tables, size_t n_tables,
                        GError **error)
{
    SkepContext *context = statement->context;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (size_t i = 0; i < n_tables; i++) {
        OpenedTable *opened = tables[i];
        if (!choose_folders(statement, opened, error))
            return false;
        if (opened->whole && opened->n_folders > MOST_FOLDERS_SURVEYED &&
            skep_path_is_within(opened->folders[0].path, opened->table->location))
            g_ptr_array_add(paths, (char *) opened->table->location);
        for (size_t folder = 0; folder < opened->n_folders; folder++)
            g_ptr_array_add(paths, (char *) opened->folders[folder].path);
    }
    SkepFileSystem *fs = skep_fs_survey(context, statement->catalog->warehouse->fs,
                                        (const char *const *) paths->pdata, paths->len, error);
    for (size_t i = 0; fs != NULL && i < n_tables; i++) {
        if (!list_table(context, fs, tables[i], error))
            return false;
    }
    return fs != NULL;
}

bool skep_statement_check_unchanged(SkepStatement *statement, const SkepTable *table,
                                    GError **error)
{
    const OpenedTable *opened = g_hash_table_lookup(statement->by_table, table);
    OpenedTable again = { .relation = opened->relation, .table = table, .whole = true };
    again.relation.files = NULL;
    again.relation.n_files = 0;
    return list_tables(statement, &(OpenedTable *){ &again }, 1, error) &&
           (again.relation.n_files == opened->relation.n_files ||
            skep_fail_table_changed(error, statement->context->arena, table));
}

static void note_use(const SkepPlan *scan, SkepExprList conjuncts, void *data)
{
    SkepStatement *statement = data;
    OpenedTable *opened =
        g_hash_table_lookup(statement->by_relation, scan->scan.relation->location);
    if (opened == NULL || opened->listed)
        return;
    opened->whole |= conjuncts.n == 0 || !statement->prunes;
    SkepScanUses *uses = &opened->uses;
    uses->items =
        skep_arena_grow_array(statement->context->arena, uses->items, uses->n, sizeof(SkepScanUse));
    uses->items[uses->n++] = (SkepScanUse){ scan, conjuncts };
}

/* A scan WITH options of its own has a copy of the relation. */
static void share_with_copies(SkepArena *arena, const OpenedTable *opened)
{
    for (size_t i = 0; i < opened->uses.n; i++) {
        SkepRelation *used = (SkepRelation *) opened->uses.items[i].scan->scan.relation;
        used->files = opened->relation.files;
        used->n_files = opened->relation.n_files;
        used->open_file = opened->relation.open_file;
        used->state = NULL;
        skep_relation_note_formats(arena, used);
    }
}

static bool awaits_listing(const OpenedTable *opened)
{
    return !opened->listed && (opened->whole || opened->uses.n > 0);
}

bool skep_session_catalog_list_files(SkepSessionCatalog *catalog, SkepContext *context,
                                     const SkepPlan *analyzed, GError **error)
{
    SkepStatement *statement = find_statement(catalog, context);
    if (statement == NULL)
        return true;
    if (!skep_visit_scans(context, analyzed, note_use, statement, error))
        return false;
    SkepLockKeys keys = { 0 };
    for (guint i = 0; i < statement->opened->len; i++) {
        const OpenedTable *opened = statement->opened->pdata[i];
        if (awaits_listing(opened) && !opened->table->temporary)
            skep_lock_keys_add_table(context->arena, &keys, opened->table);
    }
    if (keys.n == 0)
        return true;

    g_autoptr(SkepLock) lock =
        skep_committer_lock(catalog->warehouse->committer, context, SKEP_LOCK_LIST, keys, error);
    if (lock == NULL)
        return false;
    SkepSnapshot *snapshot = take_snapshot(statement);
    g_autoptr(GPtrArray) awaiting = g_ptr_array_new();
    for (guint i = 0; i < statement->opened->len; i++) {
        if (awaits_listing(statement->opened->pdata[i]))
            g_ptr_array_add(awaiting, statement->opened->pdata[i]);
    }
    if (!list_tables(statement, (OpenedTable *const *) awaiting->pdata, awaiting->len, error))
        return false;
    for (guint i = 0; i < awaiting->len; i++) {
        OpenedTable *opened = awaiting->pdata[i];
        pin_files(&opened->relation, snapshot);
        skep_relation_note_formats(context->arena, &opened->relation);
        share_with_copies(context->arena, opened);
        opened->listed = true;
    }
    return true;
}
