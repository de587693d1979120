/* warehouse.c - opens the data directory, and what all sessions share in it. */
#include "catalog/warehouse.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "catalog/absent_catalog.h"
#include "catalog/policy.h"
#include "storage/fs/path.h"

const SkepSetting skep_setting_warehouse_directory = {
    .name = "spark.sql.warehouse.dir",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The folder for new databases and managed tables. If empty, the one that "
           "hive.metastore.warehouse.dir names, or else that of the metastore's default database, "
           "or `warehouse` in the data directory.",
};

static char *make_directory(const char *path, int mode, GError **error)
{
    char *real = g_mkdir_with_parents(path, mode) == 0 ? realpath(path, NULL) : NULL;
    if (real == NULL)
        skep_fail_errno(error, "make the directory", path);
    return real;
}

static bool lock_data_directory(SkepWarehouse *warehouse, const char *directory, GError **error)
{
    warehouse->lock_descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (warehouse->lock_descriptor >= 0 &&
        flock(warehouse->lock_descriptor, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno != EWOULDBLOCK)
        return skep_fail_errno(error, "lock", directory);
    return skep_fail(error, SKEP_ERROR_CATALOG_FAILURE,
                     "Another skepd or skep is using the data directory %s. Stop it, or give this "
                     "one another with --data-dir.",
                     directory);
}

/* The daemons on one metastore share its warehouse. */
static char *ask_for_warehouse(SkepExternalCatalog *external, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    const SkepDatabase *database = NULL;
    char *path = NULL;
    if (external->get_database(external, arena, SKEP_DEFAULT_DATABASE, &database, error))
        path = skep_path_normalize(database && database->location ? database->location : "", error);
    if (path == NULL)
        g_prefix_error(
            error, "Without %s, the warehouse is the folder of the metastore's default database. ",
            skep_setting_warehouse_directory.name);
    return path;
}

static char *choose_warehouse(SkepExternalCatalog *external, const char *directory,
                              const SkepSettings *settings, GError **error)
{
    const char *chosen = skep_settings_text(settings, &skep_setting_warehouse_directory);
    if (chosen[0] == '\0')
        chosen = skep_settings_lookup(settings, "hive.metastore.warehouse.dir");
    if (chosen != NULL)
        return skep_path_normalize(chosen, error);
    return skep_metastore_is_chosen(settings) ? ask_for_warehouse(external, error)
                                              : g_build_filename(directory, "warehouse", NULL);
}

static bool make_warehouse(SkepWarehouse *warehouse, const char *directory,
                           const SkepSettings *settings, GError **error)
{
    g_autofree char *path = choose_warehouse(warehouse->external, directory, settings, error);
    if (path == NULL)
        return false;
    bool is_local = !skep_path_is_object(path);
    bool is_new = is_local && access(path, F_OK) != 0;
    warehouse->location = is_local ? make_directory(path, 0777, error) : strdup(path);
    if (is_new && warehouse->location != NULL && fsync(warehouse->lock_descriptor) != 0)
        return skep_fail_errno(error, "sync", directory);
    return warehouse->location != NULL && skep_fs_deny(warehouse->fs, directory, error) &&
           skep_fs_allow(warehouse->fs, warehouse->location, true, error);
}

static bool open_storage(SkepWarehouse *warehouse, const char *data_directory,
                         const SkepSettings *settings, GError **error)
{
    g_autofree char *directory = make_directory(data_directory, 0750, error);
    if (directory != NULL && lock_data_directory(warehouse, directory, error))
        warehouse->external = skep_metastore_is_chosen(settings)
                                  ? skep_metastore_catalog_open(directory, settings, error)
                                  : skep_sqlite_catalog_open(directory, error);
    SkepExternalCatalog *external = warehouse->external;
    if (external != NULL && make_warehouse(warehouse, directory, settings, error))
        warehouse->committer = skep_committer_new(settings, warehouse->fs, &external->journal,
                                                  warehouse->location, external->daemon_id, error);
    return warehouse->committer != NULL;
}

static SkepWarehouse *warehouse_new(SkepFileSystem *fs, SkepCache *cache)
{
    SkepWarehouse *warehouse = g_new(SkepWarehouse, 1);
    *warehouse = (SkepWarehouse){ .lock_descriptor = -1, .fs = fs, .cache = cache };
    return warehouse;
}

SkepWarehouse *skep_warehouse_open(const char *data_directory, const SkepSettings *settings,
                                   SkepFileSystem *fs, SkepCache *cache, GError **error)
{
    SkepWarehouse *warehouse = warehouse_new(fs, cache);
    if (open_storage(warehouse, data_directory, settings, error))
        return warehouse;
    skep_warehouse_close(warehouse);
    return NULL;
}

SkepWarehouse *skep_warehouse_open_detached(const char *working_directory, SkepFileSystem *fs,
                                            SkepCache *cache, GError **error)
{
    SkepWarehouse *warehouse = warehouse_new(fs, cache);
    SkepExternalCatalog *absent = warehouse->external = skep_absent_catalog_new(&warehouse->missed);
    warehouse->working_directory = g_strdup(working_directory);
    warehouse->committer =
        skep_committer_new(NULL, fs, &absent->journal, NULL, absent->daemon_id, error);
    if (warehouse->committer != NULL)
        return warehouse;
    skep_warehouse_close(warehouse);
    return NULL;
}

bool skep_warehouse_was_missed(SkepWarehouse *warehouse)
{
    return atomic_exchange(&warehouse->missed, false);
}

static void move_storage(SkepWarehouse *to, SkepWarehouse *from)
{
    to->lock_descriptor = g_steal_fd(&from->lock_descriptor);
    to->location = g_steal_pointer(&from->location);
    to->external = g_steal_pointer(&from->external);
    to->committer = g_steal_pointer(&from->committer);
}

bool skep_warehouse_attach(SkepWarehouse *warehouse, const char *data_directory,
                           const SkepSettings *settings, GError **error)
{
    SkepWarehouse *opened =
        skep_warehouse_open(data_directory, settings, warehouse->fs, warehouse->cache, error);
    if (opened == NULL)
        return false;
    SkepWarehouse *former = warehouse->former = warehouse_new(warehouse->fs, warehouse->cache);
    move_storage(former, warehouse);
    move_storage(warehouse, opened);
    skep_warehouse_close(opened);
    return true;
}

void skep_warehouse_close(SkepWarehouse *warehouse)
{
    if (warehouse == NULL)
        return;
    g_clear_pointer(&warehouse->committer, skep_committer_free);
    if (warehouse->external != NULL)
        warehouse->external->free(warehouse->external);
    if (warehouse->lock_descriptor >= 0)
        close(warehouse->lock_descriptor);
    skep_temporary_clear(&warehouse->global_views);
    skep_policy_release(warehouse->policy);
    g_mutex_clear(&warehouse->policy_mutex);
    skep_warehouse_close(warehouse->former);
    g_free(warehouse->working_directory);
    g_free(warehouse->location);
    g_free(warehouse);
}

bool skep_warehouse_find_database(SkepWarehouse *warehouse, SkepArena *arena, const char *name,
                                  const SkepDatabase **database, GError **error)
{
    if (!warehouse->external->get_database(warehouse->external, arena, name, database, error))
        return false;
    if (*database != NULL && (*database)->location == NULL) {
        SkepDatabase *located = skep_arena_copy(arena, *database, sizeof(SkepDatabase));
        located->location = warehouse->location;
        *database = located;
    }
    return true;
}

const char *skep_warehouse_resolve_path(SkepWarehouse *warehouse, SkepArena *arena,
                                        const char *base, const char *path, GError **error)
{
    if (path[0] == '\0') {
        skep_error_set(error, SKEP_ERROR_INVALID_EMPTY_LOCATION, SKEP_NO_SPAN,
                       "A location cannot be empty.");
        return NULL;
    }
    if (base == NULL)
        base = warehouse->working_directory;
    if (path[0] != '/' && g_uri_peek_scheme(path) == NULL)
        path = skep_arena_printf(arena, "%s/%s", base == NULL ? warehouse->location : base, path);
    g_autofree char *normal = skep_path_normalize(path, error);
    return skep_arena_strdup(arena, normal);
}

void skep_lock_keys_add_name(SkepArena *arena, SkepLockKeys *keys, const char *database,
                             const char *name)
{
    const char *key = skep_folder_name(arena, database);
    if (name != NULL)
        key = skep_arena_printf(arena, "%s/%s", key, skep_folder_name(arena, name));
    skep_lock_keys_add(arena, keys, key);
}

void skep_lock_keys_add_table(SkepArena *arena, SkepLockKeys *keys, const SkepTable *table)
{
    if (!table->temporary)
        skep_lock_keys_add_name(arena, keys, table->database, table->name);
    if (table->location == NULL)
        return;
    skep_lock_keys_add(arena, keys, table->location);
    skep_lock_keys_add_mark(arena, keys, table->location, table->kind == SKEP_TABLE_MANAGED);
}

bool skep_fail_table_changed(GError **error, SkepArena *arena, const SkepTable *table)
{
    return skep_fail(error, SKEP_ERROR_WRITE_CONFLICT,
                     "Another statement changed %s meanwhile. Nothing was "
                     "written; run this statement again.",
                     skep_table_quote(arena, table));
}
