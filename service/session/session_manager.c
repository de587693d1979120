/* session_manager.c - the open sessions, and the end of those that lie idle. */
#include "service/session/session_manager.h"

#include "service/background.h"
#include "service/monitor/audit.h"

#define IDLE_CHECK_MILLISECONDS 1000

const SkepSetting skep_setting_idle_session_timeout = {
    .name = "hive.server2.idle.session.timeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "7d",
    .doc = "A session that has no operations and is not used for this long is closed. With 0 or "
           "less, none is.",
};

const SkepSetting skep_setting_max_sessions = {
    .name = "skep.server.maxSessions",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "100000",
    .minimum = 1,
    .maximum = INT32_MAX,
    .doc = "The most sessions that may be open at once.",
};

const SkepSetting skep_setting_max_user_sessions = {
    .name = "hive.server2.limit.connections.per.user",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "25000",
    .maximum = INT32_MAX,
    .doc = "The most sessions that one user may have open; 0 for no limit.",
};

const SkepSetting skep_setting_max_address_sessions = {
    .name = "hive.server2.limit.connections.per.ipaddress",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "0",
    .maximum = INT32_MAX,
    .doc = "The most sessions that may be open from one address; 0 for no limit.",
};

const SkepSetting skep_setting_max_user_address_sessions = {
    .name = "hive.server2.limit.connections.per.user.ipaddress",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "0",
    .maximum = INT32_MAX,
    .doc = "The most sessions that one user may have open from one address; 0 for no limit.",
};

static const SkepQuotaLimits session_limits = {
    .things = "sessions",
    .in_all = &skep_setting_max_sessions,
    .per_user = &skep_setting_max_user_sessions,
    .per_address = &skep_setting_max_address_sessions,
    .per_user_and_address = &skep_setting_max_user_address_sessions,
};

struct SkepSessionManager {
    SkepCompositeService composite;
    SkepOperationManager *operations;
    SkepTicker *ticker;
    SkepQuota *quota;
    GMutex lock;
    GHashTable *sessions; /* holds a reference to each */
};

static void audit(const char *event, const SkepSession *session)
{
    SkepAuditLine line;
    if (!skep_audit_begin(&line, event, session->user, session->address))
        return;
    g_autofree char *session_id = skep_handle_text(&session->handle);
    skep_json_text(line.json, "session_id", session_id);
    skep_json_text(line.json, "signed_in_as", session->owner);
    skep_audit_end(&line);
}

bool skep_session_manager_add(SkepSessionManager *manager, SkepSession *session, GError **error)
{
    session->place = skep_quota_take(manager->quota, manager->composite.service.settings,
                                     session->user, session->address, error);
    if (session->place == NULL)
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
    g_hash_table_insert(manager->sessions, &session->handle, skep_session_ref(session));
    audit("session_opened", session);
    return true;
}

SkepSession *skep_session_manager_find(SkepSessionManager *manager, const SkepHandle *handle,
                                       GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
    SkepSession *session = g_hash_table_lookup(manager->sessions, handle);
    if (session != NULL) {
        session->last_used = skep_monotonic_milliseconds();
        return skep_session_ref(session);
    }
    /* Drivers look for the first two words, and then open a new session. */
    g_autofree char *name = skep_handle_text(handle);
    skep_error_set(error, SKEP_ERROR_INVALID_HANDLE__SESSION_NOT_FOUND, SKEP_NO_SPAN,
                   "Invalid SessionHandle: SessionHandle [%s]. The session is not open.", name);
    return NULL;
}

static int compare_ages(const void *a, const void *b)
{
    int64_t a_opened = (*(SkepSession *const *) a)->opened;
    int64_t b_opened = (*(SkepSession *const *) b)->opened;
    return (a_opened > b_opened) - (a_opened < b_opened);
}

GPtrArray *skep_session_manager_list(SkepSessionManager *manager, const SkepViewer *viewer)
{
    GPtrArray *sessions = g_ptr_array_new_with_free_func((GDestroyNotify) skep_session_unref);
    GHashTableIter iterator;
    gpointer session = NULL;
    g_mutex_lock(&manager->lock);
    g_hash_table_iter_init(&iterator, manager->sessions);
    while (g_hash_table_iter_next(&iterator, NULL, &session)) {
        if (skep_viewer_may_see(viewer, ((SkepSession *) session)->user))
            g_ptr_array_add(sessions, skep_session_ref(session));
    }
    g_mutex_unlock(&manager->lock);
    g_ptr_array_sort(sessions, compare_ages);
    return sessions;
}

size_t skep_session_manager_count(SkepSessionManager *manager)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&manager->lock);
    return g_hash_table_size(manager->sessions);
}

void skep_session_manager_close(SkepSessionManager *manager, const SkepHandle *handle)
{
    gpointer found = NULL;
    g_mutex_lock(&manager->lock);
    g_hash_table_steal_extended(manager->sessions, handle, NULL, &found);
    g_mutex_unlock(&manager->lock);
    g_autoptr(SkepSession) session = found;
    if (session == NULL)
        return;
    session->closed = true;
    g_clear_pointer(&session->place, skep_quota_place_free);
    audit("session_closed", session);
    skep_operation_manager_close_all_of(manager->operations, session);
}

static void close_sessions(SkepSessionManager *manager, int64_t unused_since, bool busy_too)
{
    g_autoptr(GArray) handles = g_array_new(false, false, sizeof(SkepHandle));
    GHashTableIter iterator;
    gpointer value = NULL;
    g_mutex_lock(&manager->lock);
    g_hash_table_iter_init(&iterator, manager->sessions);
    while (g_hash_table_iter_next(&iterator, NULL, &value)) {
        const SkepSession *session = value;
        if (session->last_used < unused_since &&
            (busy_too || skep_operation_manager_count_of(manager->operations, session) == 0))
            g_array_append_val(handles, session->handle);
    }
    g_mutex_unlock(&manager->lock);
    for (guint i = 0; i < handles->len; i++)
        skep_session_manager_close(manager, &g_array_index(handles, SkepHandle, i));
}

static void close_idle_sessions(void *data)
{
    SkepSessionManager *manager = data;
    int64_t timeout = skep_settings_number(manager->composite.service.settings,
                                           &skep_setting_idle_session_timeout);
    if (timeout > 0)
        close_sessions(manager, skep_monotonic_milliseconds() - timeout, false);
}

static bool start(SkepService *service, GError **error)
{
    SkepSessionManager *manager = (SkepSessionManager *) service;
    if (!skep_composite_service_start(service, error))
        return false;
    manager->ticker = skep_ticker_new(IDLE_CHECK_MILLISECONDS, close_idle_sessions, manager);
    return true;
}

static void stop(SkepService *service)
{
    SkepSessionManager *manager = (SkepSessionManager *) service;
    skep_ticker_free(manager->ticker);
    close_sessions(manager, INT64_MAX, true);
    skep_composite_service_stop(service);
}

static void finalize(SkepService *service)
{
    SkepSessionManager *manager = (SkepSessionManager *) service;
    skep_composite_service_finalize(service);
    g_hash_table_unref(manager->sessions);
    skep_quota_free(manager->quota);
    g_mutex_clear(&manager->lock);
}

static const SkepServiceClass session_manager_class = {
    .name = "SessionManager",
    .init = skep_composite_service_init,
    .start = start,
    .stop = stop,
    .finalize = finalize,
};

SkepSessionManager *skep_session_manager_new(const char *spool_directory)
{
    SkepSessionManager *manager = skep_service_new(&session_manager_class, sizeof *manager);
    g_mutex_init(&manager->lock);
    manager->quota = skep_quota_new(&session_limits);
    manager->sessions = skep_handle_table_new();
    manager->operations = skep_operation_manager_new(spool_directory);
    skep_composite_service_add(&manager->composite, (SkepService *) manager->operations, NULL);
    return manager;
}

SkepOperationManager *skep_session_manager_get_operations(SkepSessionManager *manager)
{
    return manager->operations;
}
