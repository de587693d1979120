/* engine.c - puts the engine's shared parts together, and a session's. */
#include "base/spill_file.h"
#include "catalog/authority.h"
#include "catalog/warehouse.h"
#include "commands/commands.h"
#include "exec/execution.h"
#include "functions/native/native.h"
#include "query/engine_parts.h"
#include "storage/fs/guard.h"
#include "storage/fs/path.h"

const SkepSetting skep_setting_memory_limit = {
    .name = "skep.memory.limit",
    .type = SKEP_SETTING_BYTES,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "0",
    .doc = "The most memory that statements and the column cache may hold together. 0 means 70% of "
           "the machine's memory, or of the control group's if that is less.",
};

const SkepSetting skep_setting_spill_directory = {
    .name = "skep.spill.directory",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "Where queries keep what does not fit in memory; the data directory if empty. The files "
           "have no names, so its file system must allow that (O_TMPFILE).",
};

const SkepSetting skep_setting_spill_limit = {
    .name = "skep.spill.limit",
    .type = SKEP_SETTING_BYTES,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "100GB",
    .doc = "The most disk that all queries' spill files may take together.",
};

static void set_limits(const SkepEngineOptions *options)
{
    const SkepSettings *settings = options->settings;
    size_t limit = (size_t) skep_settings_number(settings, &skep_setting_memory_limit);
    skep_memory_set_limit(limit != 0 ? limit : skep_memory_default_limit());
    const char *directory = skep_settings_text(settings, &skep_setting_spill_directory);
    skep_spill_files_configure(
        directory[0] != '\0' ? directory : options->data_directory,
        (uint64_t) skep_settings_number(settings, &skep_setting_spill_limit));
}

static bool allow_all(SkepFileSystem *fs, const char *const *folders, bool writable, GError **error)
{
    for (; folders != NULL && *folders != NULL; folders++) {
        if (!skep_fs_allow(fs, *folders, writable, error))
            return false;
    }
    return true;
}

static bool deny_all(SkepFileSystem *fs, const char *const *files, GError **error)
{
    for (; files != NULL && *files != NULL; files++) {
        if (!skep_fs_deny(fs, *files, error))
            return false;
    }
    return true;
}

/* A library that SQL could replace would be a way from SQL to host code. In a user's own
 * program, SQL is that user's and may write anywhere. */
static bool load_native_functions(const SkepEngine *engine, GError **error)
{
    const char *directory = skep_settings_text(engine->settings, &skep_setting_udf_directory);
    if (*directory == '\0')
        return true;
    g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
    g_autofree char *library = g_build_filename(absolute, "library.so", NULL);
    const char *name;
    g_auto(SkepDescriptor) writable =
        skep_sandbox_locate_parent(engine->fs, library, SKEP_ACCESS_CREATE, &name, NULL);
    if (writable >= 0 && engine->warehouse->working_directory == NULL)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "SQL may write to %s, so it cannot be %s.", absolute,
                         skep_setting_udf_directory.name);
    return skep_native_functions_load(absolute, error);
}

static SkepWarehouse *open_warehouse(SkepEngine *engine, const SkepEngineOptions *options,
                                     GError **error)
{
    if (options->working_directory == NULL)
        return skep_warehouse_open(options->data_directory, engine->settings, engine->fs,
                                   engine->cache, error);
    if (!skep_fs_allow(engine->fs, "/", true, error) ||
        !skep_fs_allow(engine->fs, SKEP_OBJECT_SCHEME, true, error))
        return NULL;
    return skep_warehouse_open_detached(options->working_directory, engine->fs, engine->cache,
                                        error);
}

static bool start_engine(SkepEngine *engine, const SkepEngineOptions *options, GError **error)
{
    const SkepSettings *settings = options->settings;
    set_limits(options);
    engine->settings = settings;
    engine->fs = skep_fs_new(settings);
    engine->keeps_profiles = options->keeps_profiles;
    engine->system = options->system;
    engine->cache = skep_cache_new(settings);
    if (!allow_all(engine->fs, options->readable_paths, false, error) ||
        !allow_all(engine->fs, options->writable_paths, true, error) ||
        !deny_all(engine->fs, options->hidden_files, error))
        return false;
    engine->warehouse = open_warehouse(engine, options, error);
    if (engine->warehouse == NULL || !load_native_functions(engine, error))
        return false;
    if (options->users_sign_in || skep_settings_boolean(settings, &skep_setting_authorization)) {
        engine->warehouse->checks_privileges = true;
        skep_fs_distrust_links(engine->fs, engine->warehouse->location);
    }
    size_t n_threads = (size_t) skep_settings_number(settings, &skep_setting_threads);
    engine->scheduler = skep_scheduler_new(n_threads != 0 ? n_threads : g_get_num_processors(),
                                           SKEP_STACK_SIZE, error);
    return engine->scheduler != NULL;
}

SkepEngine *skep_engine_new(const SkepEngineOptions *options, GError **error)
{
    SkepEngine *engine = g_new0(SkepEngine, 1);
    if (start_engine(engine, options, error))
        return engine;
    skep_engine_free(engine);
    return NULL;
}

void skep_engine_free(SkepEngine *engine)
{
    if (engine == NULL)
        return;
    g_clear_pointer(&engine->scheduler, skep_scheduler_free);
    g_clear_pointer(&engine->warehouse, skep_warehouse_close);
    g_clear_pointer(&engine->cache, skep_cache_free);
    g_clear_pointer(&engine->fs, skep_fs_free);
    g_free(engine);
}

SkepFileSystem *skep_engine_get_fs(SkepEngine *engine)
{
    return engine->fs;
}

SkepCache *skep_engine_get_cache(SkepEngine *engine)
{
    return engine->cache;
}

SkepWarehouse *skep_engine_get_warehouse(SkepEngine *engine)
{
    return engine->warehouse;
}

SkepSqlContext *skep_sql_context_new(SkepEngine *engine, const char *user)
{
    SkepSqlContext *sql_context = g_new0(SkepSqlContext, 1);
    sql_context->engine = engine;
    sql_context->user = g_strdup(user);
    sql_context->catalog = skep_session_catalog_new(engine->warehouse);
    skep_session_catalog_extend(sql_context->catalog, &skep_command_rules);
    sql_context->catalog->system = engine->system;
    g_mutex_init(&sql_context->lock);
    sql_context->settings = skep_settings_new(engine->settings);
    return sql_context;
}

void skep_sql_context_free(SkepSqlContext *sql_context)
{
    if (sql_context == NULL)
        return;
    skep_settings_free(sql_context->settings);
    g_mutex_clear(&sql_context->lock);
    skep_session_catalog_free(sql_context->catalog);
    g_free(sql_context->user);
    g_free(sql_context);
}

SkepSessionCatalog *skep_sql_context_get_catalog(SkepSqlContext *sql_context)
{
    return sql_context->catalog;
}

bool skep_sql_context_set(SkepSqlContext *sql_context, const char *key, const char *value,
                          GError **error)
{
    g_mutex_lock(&sql_context->lock);
    bool done = skep_settings_set(sql_context->settings, SKEP_SCOPE_SESSION, key, value, error);
    g_mutex_unlock(&sql_context->lock);
    return done;
}

void skep_sql_context_reset(SkepSqlContext *sql_context, const char *key)
{
    g_mutex_lock(&sql_context->lock);
    skep_settings_reset(sql_context->settings, key);
    g_mutex_unlock(&sql_context->lock);
}

SkepSettings *skep_sql_context_copy_settings(SkepSqlContext *sql_context)
{
    g_mutex_lock(&sql_context->lock);
    SkepSettings *copy = skep_settings_copy(sql_context->settings);
    g_mutex_unlock(&sql_context->lock);
    return copy;
}
