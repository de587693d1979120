/* operation_manager.c - the open operations, and the threads that run them. */
#include "service/operation/operation_manager.h"

#include "service/background.h"
#include "service/monitor/query_log.h"

#define TICK_MILLISECONDS 200
#define CHORE_THREADS 8

const SkepSetting skep_setting_statement_threads = {
    .name = "hive.server2.async.exec.threads",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "100",
    .minimum = 1,
    .maximum = 100000,
    .doc = "The most statements that are planned, and commands that are run, at once. The others "
           "wait. A query gives up its thread once it is planned.",
};

const SkepSetting skep_setting_idle_operation_timeout = {
    .name = "hive.server2.idle.operation.timeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "5d",
    .doc = "An operation that has ended and is not asked about for this long is closed. With 0 or "
           "less, none is.",
};

const SkepSetting skep_setting_max_operations = {
    .name = "skep.server.maxOperationsPerSession",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "10000",
    .minimum = 1,
    .maximum = INT32_MAX,
    .doc = "The most operations that a session may leave open.",
};

const SkepSetting skep_setting_max_user_operations = {
    .name = "skep.server.maxOperationsPerUser",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "100000",
    .maximum = INT32_MAX,
    .doc = "The most that all of a user's sessions may leave open; 0 for no limit.",
};

static const SkepQuotaLimits operation_limits = {
    .things = "operations",
    .per_user = &skep_setting_max_user_operations,
};

const SkepSetting skep_setting_client_timeout = {
    .name = "skep.server.clientTimeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "900s",
    .doc = "When an HTTP session's client makes no call for this long, it counts as gone, and its "
           "running statements are stopped. With 0, they run on.",
};

const SkepSetting skep_setting_result_buffer_size = {
    .name = "skep.result.bufferSize",
    .type = SKEP_SETTING_BYTES,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "32MB",
    .minimum = 64 << 10,
    .maximum = INT64_C(1) << 40,
    .doc = "How much of a result is kept in memory. A query pauses when it is this far ahead of "
           "its client, and a client can scroll back about this far.",
};

const SkepSetting skep_setting_spool_after = {
    .name = "skep.result.spoolAfter",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "30s",
    .doc = "When no fetch comes for this long, the query runs on to its end and its rows wait in a "
           "file in the data directory, so that it holds no memory.",
};

const SkepSetting skep_setting_spool_limit = {
    .name = "skep.result.spoolLimit",
    .type = SKEP_SETTING_BYTES,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "8GB",
    .maximum = INT64_MAX,
    .doc = "The largest file for a result that nobody fetches. Past it, the query fails.",
};

struct SkepOperationManager {
    SkepService service;
    SkepOperationHost host;
    SkepTicker *ticker;
    SkepQuota *quota;
    GMutex lock;
    GHashTable *operations; /* by handle; holds a reference to each */
    GHashTable *of_session; /* each session that has any, to the set of its operations */
};

static bool check_room(SkepOperationManager *manager, const SkepSession *session, GError **error)
{
    GHashTable *siblings = g_hash_table_lookup(manager->of_session, session);
    int64_t limit = skep_settings_number(manager->service.settings, &skep_setting_max_operations);
    if (session->closed)
        return skep_fail(error, SKEP_ERROR_INVALID_HANDLE__SESSION_CLOSED,
                         "Invalid SessionHandle: the session has just been closed.");
    if (siblings != NULL && g_hash_table_size(siblings) >= limit)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "The session has as many operations open as %s allows. Close the "
                         "statements or cursors that are done.",
                         skep_setting_max_operations.name);
    return true;
}

bool skep_operation_manager_add(SkepOperationManager *manager, SkepOperation *operation,
                                GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
    if (!check_room(manager, operation->session, error))
        return false;
    operation->place = skep_quota_take(manager->quota, manager->service.settings,
                                       operation->session->user, NULL, error);
    if (operation->place == NULL)
        return false;
    GHashTable *siblings = g_hash_table_lookup(manager->of_session, operation->session);
    if (siblings == NULL) {
        siblings = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(manager->of_session, operation->session, siblings);
    }
    g_hash_table_add(siblings, operation);
    g_hash_table_insert(manager->operations, &operation->handle, skep_operation_ref(operation));
    skep_operation_start(operation, &manager->host);
    return true;
}

SkepOperation *skep_operation_manager_find(SkepOperationManager *manager, const SkepHandle *handle,
                                           GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
    SkepOperation *operation = g_hash_table_lookup(manager->operations, handle);
    if (operation != NULL) {
        operation->last_used = operation->session->last_used = skep_monotonic_milliseconds();
        return skep_operation_ref(operation);
    }
    g_autofree char *name = skep_handle_text(handle);
    skep_error_set(error, SKEP_ERROR_INVALID_HANDLE__OPERATION_NOT_FOUND, SKEP_NO_SPAN,
                   "Invalid OperationHandle: OperationHandle [%s]. The operation is not open.",
                   name);
    return NULL;
}

static bool forget(SkepOperationManager *manager, SkepOperation *operation)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
    if (!g_hash_table_remove(manager->operations, &operation->handle))
        return false;
    GHashTable *siblings = g_hash_table_lookup(manager->of_session, operation->session);
    g_hash_table_remove(siblings, operation);
    g_clear_pointer(&operation->place, skep_quota_place_free);
    if (g_hash_table_size(siblings) == 0)
        g_hash_table_remove(manager->of_session, operation->session);
    return true;
}

void skep_operation_manager_close(SkepOperationManager *manager, SkepOperation *operation)
{
    if (!forget(manager, operation))
        return;
    skep_operation_cancel(operation);
    skep_operation_unref(operation);
}

size_t skep_operation_manager_count_of(SkepOperationManager *manager, const SkepSession *session)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
    GHashTable *operations = g_hash_table_lookup(manager->of_session, session);
    return operations != NULL ? g_hash_table_size(operations) : 0;
}

static void add_reference(gpointer key, gpointer operation, gpointer list)
{
    g_ptr_array_add(list, skep_operation_ref(operation));
}

/* References to a session's operations, or to all for NULL. */
static GPtrArray *list_operations(SkepOperationManager *manager, const SkepSession *session)
{
    GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify) skep_operation_unref);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
    GHashTable *operations =
        session != NULL ? g_hash_table_lookup(manager->of_session, session) : manager->operations;
    if (operations != NULL)
        g_hash_table_foreach(operations, add_reference, list);
    return list;
}

void skep_operation_manager_close_all_of(SkepOperationManager *manager, const SkepSession *session)
{
    g_autoptr(GPtrArray) operations = list_operations(manager, session);
    for (guint i = 0; i < operations->len; i++)
        skep_operation_manager_close(manager, operations->pdata[i]);
}

bool skep_operation_manager_is_busy(SkepOperationManager *manager, int64_t milliseconds)
{
    int64_t since = skep_monotonic_milliseconds() - milliseconds;
    g_autoptr(GPtrArray) operations = list_operations(manager, NULL);
    for (guint i = 0; i < operations->len; i++) {
        SkepOperation *operation = operations->pdata[i];
        if (!skep_operation_get_status(operation).settled || operation->last_used > since)
            return true;
    }
    return false;
}

/* A call that waits for the operation shows that the client is there. */
static void stop_if_deserted(const SkepSettings *settings, SkepOperation *operation, int64_t now)
{
    SkepSession *session = operation->session;
    int64_t timeout = skep_settings_number(settings, &skep_setting_client_timeout);
    if (skep_operation_is_watched(operation))
        session->last_used = now;
    if (!session->is_detached || timeout <= 0 || now - session->last_used <= timeout)
        return;
    GError *reason = NULL;
    skep_error_set(&reason, SKEP_ERROR_LIMIT_EXCEEDED, SKEP_NO_SPAN,
                   "The statement was stopped: its client made no call for longer than %s.",
                   skep_setting_client_timeout.name);
    skep_operation_stop(operation, reason);
}

static void tick(void *data)
{
    SkepOperationManager *manager = data;
    int64_t timeout =
        skep_settings_number(manager->service.settings, &skep_setting_idle_operation_timeout);
    int64_t now = skep_monotonic_milliseconds();
    g_autoptr(GPtrArray) operations = list_operations(manager, NULL);
    for (guint i = 0; i < operations->len; i++) {
        SkepOperation *operation = operations->pdata[i];
        if (!skep_operation_get_status(operation).settled) {
            operation->last_used = now;
            stop_if_deserted(manager->service.settings, operation, now);
        }
        if (timeout > 0 && now - operation->last_used > timeout)
            skep_operation_manager_close(manager, operation);
        else
            skep_operation_tick(operation);
    }
    skep_memory_queue_advance(&manager->host.queue);
}

static bool start(SkepService *service, GError **error)
{
    SkepOperationManager *manager = (SkepOperationManager *) service;
    SkepOperationHost *host = &manager->host;
    const SkepSettings *settings = service->settings;
    host->statements =
        skep_job_pool_new(skep_settings_number(settings, &skep_setting_statement_threads));
    host->chores = skep_job_pool_new(CHORE_THREADS);
    host->log = skep_query_log_new(settings);
    host->buffer_size = skep_settings_number(settings, &skep_setting_result_buffer_size);
    host->spool_after = skep_settings_number(settings, &skep_setting_spool_after);
    host->spool_quota = skep_settings_number(settings, &skep_setting_spool_limit);
    manager->ticker = skep_ticker_new(TICK_MILLISECONDS, tick, manager);
    return true;
}

static void stop(SkepService *service)
{
    SkepOperationManager *manager = (SkepOperationManager *) service;
    SkepOperationHost *host = &manager->host;
    skep_ticker_free(manager->ticker);
    g_mutex_lock(&host->lock);
    while (host->n_operations > 0)
        g_cond_wait(&host->none_left, &host->lock);
    g_mutex_unlock(&host->lock);
    skep_job_pool_free(host->statements);
    skep_job_pool_free(host->chores);
}

static void finalize(SkepService *service)
{
    SkepOperationManager *manager = (SkepOperationManager *) service;
    skep_quota_free(manager->quota);
    skep_query_log_free(manager->host.log);
    g_hash_table_unref(manager->of_session);
    g_hash_table_unref(manager->operations);
    g_mutex_clear(&manager->lock);
    g_cond_clear(&manager->host.none_left);
    g_mutex_clear(&manager->host.lock);
}

static const SkepServiceClass operation_manager_class = {
    .name = "OperationManager",
    .start = start,
    .stop = stop,
    .finalize = finalize,
};

SkepOperationManager *skep_operation_manager_new(const char *spool_directory)
{
    SkepOperationManager *manager = skep_service_new(&operation_manager_class, sizeof *manager);
    manager->host.spool_directory = spool_directory;
    g_mutex_init(&manager->host.lock);
    g_cond_init(&manager->host.none_left);
    g_mutex_init(&manager->lock);
    manager->quota = skep_quota_new(&operation_limits);
    manager->operations = skep_handle_table_new();
    manager->of_session =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify) g_hash_table_unref);
    return manager;
}

SkepQueryLog *skep_operation_manager_get_log(SkepOperationManager *manager)
{
    return manager->host.log;
}
