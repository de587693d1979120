/* leases.c - locks in the metastore, which end with their holder.
 *
 * A thread sends a heartbeat for each lock that is held. The metastore's own reaper is slow and
 * often switched off, so whoever waits releases the locks of a Skep daemon that has been silent for
 * longer than the lease that the lock names. All times compared are the metastore's. */
#include "catalog/metastore/metastore.h"

#define AGENT_WORD "skep"
#define FIRST_PAUSE (2 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE (200 * G_TIME_SPAN_MILLISECOND)
#define HEARTBEATS_PER_LEASE 5

typedef enum {
    LOCKING_ALL,
    LOCKING_WRITES,
    LOCKING_NONE
} Locking;

const SkepSetting skep_setting_metastore_locks = {
    .name = "skep.metastore.locks",
    .type = SKEP_SETTING_CHOICE,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "all",
    .choices = (const char *const[]){ "all", "writes", "none", NULL },
    .doc = "Which statements take the metastore's locks. With writes, a query may see part of "
           "another daemon's commit. none is safe only if no other daemon uses the metastore.",
};

const SkepSetting skep_setting_metastore_lease = {
    .name = "skep.metastore.lockLease",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "30s",
    .minimum = 1000,
    .maximum = INT32_MAX,
    .doc = "How long this daemon's locks in the metastore last once it has died or lost touch.",
};

const SkepSetting skep_setting_metastore_lock_wait = {
    .name = "skep.metastore.lockWait",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "10m",
    .minimum = 1000,
    .maximum = INT32_MAX,
    .doc = "How long a statement waits to list or to commit while a table is locked in the "
           "metastore, as it is all through a write of Hive's.",
};

struct SkepLeases {
    SkepMetastoreClient *client;
    const char *daemon_id;
    Locking locking;
    int64_t lease_milliseconds, wait_milliseconds;
    _Atomic bool has_locked; /* so the metastore has its tables of locks */
    _Atomic bool cannot_lock;
    GThread *heart;

    GMutex mutex; /* guards what follows */
    GCond stopped;
    bool stopping;
    GHashTable *live; /* Leases by agent, from before they are asked for */
};

typedef struct {
    SkepLease base;
    SkepLeases *leases;
    char
        *agent; /* AGENT_WORD, the lease in milliseconds, the daemon's id and a number of its own */
    _Atomic int64_t id; /* 0 until the metastore has answered */
} Lease;

static bool call_about(SkepLeases *leases, SkepMetastoreMethod method, int64_t id, int64_t *state,
                       GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepWireValue request = SKEP_WIRE_STRUCT(arena, 0, skep_wire_number(LOCK_ID, T_I64, id));
    SkepWireValue response;
    if (!skep_metastore_call(leases->client, arena, method, SKEP_ARGUMENTS(arena, request),
                             &response, error))
        return false;
    if (state != NULL)
        *state = skep_wire_field(response, LOCK_STATE).number;
    return skep_wire_is_present(response) ||
           skep_fail(error, SKEP_ERROR_WRITE_CONFLICT,
                     "The statement's lock in the Hive Metastore has expired.");
}

/* Heartbeats. */

static GArray *wait_for_next_beat(SkepLeases *leases)
{
    int64_t end = g_get_monotonic_time() +
                  leases->lease_milliseconds * G_TIME_SPAN_MILLISECOND / HEARTBEATS_PER_LEASE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&leases->mutex);
    while (!leases->stopping && g_cond_wait_until(&leases->stopped, &leases->mutex, end))
        continue;
    if (leases->stopping)
        return NULL;
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    GHashTableIter iterator;
    gpointer lease = NULL;
    g_hash_table_iter_init(&iterator, leases->live);
    while (g_hash_table_iter_next(&iterator, NULL, &lease)) {
        int64_t id = ((Lease *) lease)->id;
        if (id != 0)
            g_array_append_val(ids, id);
    }
    return ids;
}

/* A holder learns of a heartbeat that was missed for good when it confirms its lease. */
static void *beat(void *data)
{
    SkepLeases *leases = data;
    for (GArray *ids; (ids = wait_for_next_beat(leases)) != NULL; g_array_unref(ids)) {
        for (guint i = 0; i < ids->len; i++)
            call_about(leases, HEARTBEAT, g_array_index(ids, int64_t, i), NULL, NULL);
    }
    return NULL;
}

SkepLeases *skep_leases_new(SkepMetastoreClient *client, const SkepSettings *settings,
                            const char *daemon_id)
{
    SkepLeases *leases = g_new0(SkepLeases, 1);
    leases->client = client;
    leases->daemon_id = daemon_id;
    leases->locking = (Locking) skep_settings_number(settings, &skep_setting_metastore_locks);
    leases->lease_milliseconds = skep_settings_number(settings, &skep_setting_metastore_lease);
    leases->wait_milliseconds = skep_settings_number(settings, &skep_setting_metastore_lock_wait);
    leases->live = g_hash_table_new(g_str_hash, g_str_equal);
    g_mutex_init(&leases->mutex);
    g_cond_init(&leases->stopped);
    leases->heart = g_thread_new("heartbeat", beat, leases);
    return leases;
}

void skep_leases_free(SkepLeases *leases)
{
    g_mutex_lock(&leases->mutex);
    leases->stopping = true;
    g_cond_signal(&leases->stopped);
    g_mutex_unlock(&leases->mutex);
    g_thread_join(leases->heart);
    g_hash_table_unref(leases->live);
    g_cond_clear(&leases->stopped);
    g_mutex_clear(&leases->mutex);
    g_free(leases);
}

/* One lease. */

static bool confirm(SkepLease *base, GError **error)
{
    Lease *lease = (Lease *) base;
    return call_about(lease->leases, HEARTBEAT, lease->id, NULL, error);
}

/* If the call fails, the lock is left to expire. */
static void release(SkepLease *base)
{
    Lease *lease = (Lease *) base;
    SkepLeases *leases = lease->leases;
    if (lease->id != 0)
        call_about(leases, UNLOCK, lease->id, NULL, NULL);
    g_mutex_lock(&leases->mutex);
    g_hash_table_remove(leases->live, lease->agent);
    g_mutex_unlock(&leases->mutex);
    g_free(lease->agent);
    g_free(lease);
}

static Lease *lease_new(SkepLeases *leases)
{
    Lease *lease = g_new(Lease, 1);
    *lease = (Lease){ { confirm, release }, leases };
    lease->agent =
        g_strdup_printf(AGENT_WORD " %" G_GINT64_FORMAT " %s %08x%08x", leases->lease_milliseconds,
                        leases->daemon_id, g_random_int(), g_random_int());
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&leases->mutex);
    g_hash_table_insert(leases->live, lease->agent, lease);
    return lease;
}

/* Waiting. */

/* This daemon knows its own locks, also those from before a restart, without waiting. */
static bool is_abandoned(SkepLeases *leases, SkepWireValue lock, int64_t now)
{
    const char *agent = skep_required_text(lock, SHOWN_AGENT);
    g_auto(GStrv) words = g_strsplit(agent, " ", -1);
    if (g_strv_length(words) != 4 || strcmp(words[0], AGENT_WORD) != 0)
        return false;
    if (strcmp(words[2], leases->daemon_id) != 0)
        return now - skep_wire_field(lock, SHOWN_HEARTBEAT).number >
               g_ascii_strtoll(words[1], NULL, 10);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&leases->mutex);
    return !g_hash_table_contains(leases->live, agent);
}

static SkepWireValue find_shown(SkepWireValue locks, int64_t id)
{
    SkepWireValue found = { 0 };
    for (size_t i = 0; i < locks.n_items; i++) {
        if (skep_wire_field(locks.items[i], SHOWN_ID).number == id &&
            skep_wire_field(found, SHOWN_BLOCKED_BY).number == 0)
            found = locks.items[i];
    }
    return found;
}

/* The waiting lock has just had a heartbeat, which tells the time. Fails if it `is_overdue`. */
static bool review_holders(const Lease *lease, bool is_overdue, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepLeases *leases = lease->leases;
    SkepWireValue response;
    if (!call_about(leases, HEARTBEAT, lease->id, NULL, error) ||
        !skep_metastore_call(leases->client, arena, SHOW_LOCKS,
                             SKEP_ARGUMENTS(arena, skep_wire_struct(arena, 0, NULL, 0)), &response,
                             error))
        return false;
    SkepWireValue locks = skep_wire_field(response, RESULT_CONTENT);
    SkepWireValue own = find_shown(locks, lease->id);
    int64_t now = skep_wire_field(own, SHOWN_HEARTBEAT).number;
    for (size_t i = 0; i < locks.n_items; i++) {
        if (is_abandoned(leases, locks.items[i], now))
            call_about(leases, UNLOCK, skep_wire_field(locks.items[i], SHOWN_ID).number, NULL,
                       NULL);
    }
    int64_t blocker = skep_wire_field(own, SHOWN_BLOCKED_BY).number;
    SkepWireValue holder = find_shown(locks, blocker);
    return !is_overdue ||
           skep_fail(error, SKEP_ERROR_CATALOG_FAILURE,
                     "A table stayed locked in the Hive Metastore for longer than %s, by lock "
                     "%" G_GINT64_FORMAT " of %s on %s.",
                     skep_setting_metastore_lock_wait.name, blocker,
                     skep_required_text(holder, SHOWN_USER),
                     skep_required_text(holder, SHOWN_HOST));
}

/* REWRITE is held all through a statement, so it is waited for without a limit. */
static bool wait_for(const Lease *lease, const SkepContext *context, SkepLockMode mode,
                     int64_t state, GError **error)
{
    int64_t start = g_get_monotonic_time();
    int64_t next_review = start + LONGEST_PAUSE;
    for (int64_t pause = FIRST_PAUSE; state != STATE_ACQUIRED;
         pause = MIN(2 * pause, LONGEST_PAUSE)) {
        g_usleep((gulong) pause);
        int64_t now = g_get_monotonic_time();
        bool is_overdue = mode != SKEP_LOCK_REWRITE &&
                          now - start > lease->leases->wait_milliseconds * G_TIME_SPAN_MILLISECOND;
        if (now > next_review) {
            if (!review_holders(lease, is_overdue, error))
                return false;
            next_review = now + G_TIME_SPAN_SECOND;
        }
        if (!skep_context_check(context, error) ||
            !call_about(lease->leases, CHECK_LOCK, lease->id, &state, error))
            return false;
    }
    return true;
}

/* Asking. */

/* The metastore pastes these names into its SQL as they are. */
static const char *safe_name(SkepArena *arena, const char *prefix, const char *name)
{
    if (*prefix == '\0' && skep_metastore_name_is_valid(name))
        return name;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, name, -1);
    return skep_arena_printf(arena, "skep.%s%s", prefix, digest);
}

/* LIST and COMMIT are the locks that Hive takes too. REWRITE must exclude only its like, and so has
 * made-up databases. A location is a made-up table, against writers that call it by other names. */
static SkepWireValue make_component(SkepArena *arena, SkepLockMode mode, const char *key)
{
    bool is_location = key[0] == '/' || strchr(key, ':') != NULL;
    const char *slash = strchr(key, '/');
    const char *table = is_location ? key : slash == NULL ? NULL : slash + 1;
    const char *database = is_location ? "/" : skep_arena_strndup(arena, key, strcspn(key, "/"));
    bool is_shared = mode == SKEP_LOCK_LIST;
    if (is_location && is_shared)
        return (SkepWireValue){ 0 };
    return SKEP_WIRE_STRUCT(
        arena, 0, skep_wire_number(COMPONENT_TYPE, T_I32, is_shared ? LOCK_SHARED : LOCK_EXCLUSIVE),
        skep_wire_number(COMPONENT_LEVEL, T_I32, table == NULL ? LEVEL_DATABASE : LEVEL_TABLE),
        skep_wire_text(COMPONENT_DATABASE,
                       safe_name(arena, mode == SKEP_LOCK_REWRITE ? "rewrite." : "", database)),
        skep_wire_text(COMPONENT_TABLE, table == NULL ? NULL : safe_name(arena, "", table)),
        skep_wire_number(COMPONENT_OPERATION, T_I32,
                         is_shared ? OPERATION_SELECT : OPERATION_WITHOUT_TRANSACTION));
}

static SkepWireValue make_components(SkepArena *arena, SkepLockMode mode, SkepLockKeys keys)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    SkepWireValue *items = skep_new_unset(arena, SkepWireValue, keys.n);
    size_t n_items = 0;
    for (size_t i = 0; i < keys.n; i++) {
        items[n_items] = make_component(arena, mode, keys.items[i]);
        n_items +=
            skep_wire_is_present(items[n_items]) && g_hash_table_add(seen, (char *) keys.items[i]);
    }
    return skep_wire_list(LOCKING_COMPONENTS, T_STRUCT, items, n_items);
}

/* A metastore without its tables of locks hangs up, or reports an error, and does all else. */
static bool explain_failure(SkepLeases *leases, SkepArena *arena, SkepLockMode mode,
                            const GError *failure, GError **error)
{
    if (failure->code != SKEP_ERROR_METASTORE_UNAVAILABLE && !leases->has_locked) {
        SkepWireValue name = SKEP_ARGUMENTS(arena, skep_text_argument(SKEP_DEFAULT_DATABASE));
        SkepWireValue nothing = SKEP_ARGUMENTS(arena, skep_wire_struct(arena, 0, NULL, 0));
        leases->cannot_lock =
            !skep_metastore_call(leases->client, arena, SHOW_LOCKS, nothing, NULL, NULL) &&
            skep_metastore_call(leases->client, arena, GET_DATABASE, name, NULL, NULL);
    }
    if (!leases->cannot_lock || failure->code == SKEP_ERROR_METASTORE_UNAVAILABLE)
        return skep_fail(error, SKEP_ERROR_METASTORE_UNAVAILABLE, "%s", failure->message);
    /* No other daemon can commit either, so a query has nobody to wait for. */
    return mode == SKEP_LOCK_LIST ||
           skep_fail(error, SKEP_ERROR_CATALOG_FAILURE,
                     "The Hive Metastore grants no locks, which writes need. Create its tables of "
                     "locks with Hive's schematool or, if no other skepd uses it, set %s to none.",
                     skep_setting_metastore_locks.name);
}

bool skep_leases_take(SkepLeases *leases, const SkepContext *context, SkepLockMode mode,
                      SkepLockKeys keys, SkepLease **taken, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepWireValue components = make_components(arena, mode, keys);
    *taken = NULL;
    if (components.n_items == 0 || leases->locking == LOCKING_NONE ||
        (mode == SKEP_LOCK_LIST && (leases->locking == LOCKING_WRITES || leases->cannot_lock)))
        return true;
    Lease *lease = lease_new(leases);
    SkepWireValue request =
        SKEP_WIRE_STRUCT(arena, 0, components, skep_wire_text(LOCKING_USER, g_get_user_name()),
                         skep_wire_text(LOCKING_HOST, g_get_host_name()),
                         skep_wire_text(LOCKING_AGENT, lease->agent));
    SkepWireValue response;
    g_autoptr(GError) failure = NULL;
    if (!skep_metastore_call(leases->client, arena, LOCK, SKEP_ARGUMENTS(arena, request), &response,
                             &failure)) {
        release(&lease->base);
        return explain_failure(leases, arena, mode, failure, error);
    }
    leases->has_locked = true;
    leases->cannot_lock = false;
    lease->id = skep_wire_field(response, LOCK_ID).number;
    if (!wait_for(lease, context, mode, skep_wire_field(response, LOCK_STATE).number, error)) {
        release(&lease->base);
        return false;
    }
    *taken = &lease->base;
    return true;
}
