/* session.c - one client's session. */
#include "service/session/session.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "service/background.h"
#include "service/session/variables.h"

#define SET_PREFIX "set:"
/* Every statement takes a copy of them. */
#define MAX_SETTINGS_MEGABYTES 16
/* Past this size, sessions' settings share an allowance, which is a part of the memory budget. */
#define USUAL_SETTINGS_SIZE ((size_t) 32 << 10)
#define BUDGET_PER_ALLOWANCE 8

static _Atomic size_t total_excess;

static void note_excess(SkepSession *session, size_t excess)
{
    total_excess += excess - atomic_exchange(&session->settings_excess, excess);
}

SkepSession *skep_session_new(SkepEngine *engine, const SkepSettings *daemon_settings,
                              const char *user, SkepTProtocolVersion protocol)
{
    SkepSession *session = g_atomic_rc_box_new0(SkepSession);
    session->handle = skep_handle_random();
    session->user = g_utf8_make_valid(user, -1);
    session->protocol = protocol;
    session->engine = engine;
    session->daemon_settings = daemon_settings;
    session->sql_context = skep_sql_context_new(engine, session->user);
    session->last_used = skep_monotonic_milliseconds();
    session->opened = g_get_real_time();
    g_mutex_init(&session->lock);
    for (size_t kind = 0; kind < SKEP_N_RESOURCE_KINDS; kind++)
        session->resources[kind] = g_ptr_array_new_with_free_func(g_free);
    return session;
}

SkepSession *skep_session_ref(SkepSession *session)
{
    return g_atomic_rc_box_acquire(session);
}

static void clear_session(gpointer data)
{
    SkepSession *session = data;
    for (size_t kind = 0; kind < SKEP_N_RESOURCE_KINDS; kind++)
        g_ptr_array_unref(session->resources[kind]);
    note_excess(session, 0);
    g_mutex_clear(&session->lock);
    skep_sql_context_free(session->sql_context);
    g_free(session->user);
    g_free(session->owner);
    g_free(session->address);
}

void skep_session_unref(SkepSession *session)
{
    if (session != NULL)
        g_atomic_rc_box_release_full(session, clear_session);
}

double skep_session_idle_seconds(const SkepSession *session)
{
    int64_t last_used = session->last_used;
    return (double) (skep_monotonic_milliseconds() - last_used) / 1e3;
}

/* Whether the settings stay within their limit if `key` gets a value of that length. */
static bool check_room(SkepSession *session, const SkepSettings *settings, const char *key,
                       size_t length, GError **error)
{
    g_autoptr(GPtrArray) keys = skep_settings_keys(settings);
    size_t size = strlen(key) + length;
    for (guint i = 0; i < keys->len; i++) {
        if (strcmp(keys->pdata[i], key) != 0)
            size += strlen(keys->pdata[i]) + strlen(skep_settings_lookup(settings, keys->pdata[i]));
    }
    if (size > (size_t) MAX_SETTINGS_MEGABYTES << 20)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "A session's settings and variables may hold %d MB in all.",
                         MAX_SETTINGS_MEGABYTES);
    size_t excess = size - MIN(size, USUAL_SETTINGS_SIZE);
    if (excess > session->settings_excess && total_excess + excess - session->settings_excess >
                                                 skep_memory_limit() / BUDGET_PER_ALLOWANCE)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "Sessions' large settings and variables already hold all that they may, "
                         "an eighth of skep.memory.limit.");
    note_excess(session, excess);
    return true;
}

bool skep_session_set(SkepSession *session, const char *key, const char *value, GError **error)
{
    if (g_str_has_prefix(key, SKEP_ENVIRONMENT_PREFIX))
        return skep_fail(error, SKEP_ERROR_CANNOT_MODIFY_CONFIG,
                         "Cannot set %s: a session has no environment variables.", key);
    g_autoptr(SkepSettings) settings = skep_sql_context_copy_settings(session->sql_context);
    key = skep_variable_stored_key(settings, key);
    return check_room(session, settings, key, strlen(value), error) &&
           skep_sql_context_set(session->sql_context, key, value, error);
}

bool skep_session_configure(SkepSession *session, GHashTable *configuration, GError **error)
{
    GHashTableIter iterator;
    gpointer name = NULL;
    gpointer value = NULL;
    g_autoptr(SkepSettings) settings = skep_sql_context_copy_settings(session->sql_context);
    g_hash_table_iter_init(&iterator, configuration);
    while (g_hash_table_iter_next(&iterator, &name, &value)) {
        const char *key = name;
        if (g_str_has_prefix(key, "use:"))
            continue;
        if (g_str_has_prefix(key, SET_PREFIX))
            key += strlen(SET_PREFIX);
        key = skep_variable_stored_key(settings, key);
        if (!skep_sql_context_set(session->sql_context, key, value, error))
            return false;
    }
    g_autoptr(SkepSettings) configured = skep_sql_context_copy_settings(session->sql_context);
    return check_room(session, configured, "", 0, error);
}

SkepSettings *skep_session_statement_settings(SkepSession *session, GHashTable *overlay,
                                              GError **error)
{
    g_autoptr(SkepSettings) settings = skep_sql_context_copy_settings(session->sql_context);
    if (overlay == NULL)
        return g_steal_pointer(&settings);
    GHashTableIter iterator;
    gpointer key = NULL;
    gpointer value = NULL;
    g_hash_table_iter_init(&iterator, overlay);
    while (g_hash_table_iter_next(&iterator, &key, &value)) {
        if (!skep_settings_set(settings, SKEP_SCOPE_SESSION, key, value, error))
            return NULL;
    }
    return g_steal_pointer(&settings);
}
