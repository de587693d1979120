/* quota.c - counts things that are open, in all and for each user and address, within limits. */
#include "service/quota.h"

typedef enum {
    IN_ALL,
    PER_USER,
    PER_ADDRESS,
    PER_USER_AND_ADDRESS,
    N_SCOPES
} Scope;

static const char *const holders[N_SCOPES] = {
    "The server",
    "This user",
    "This address",
    "This user, from this address,",
};

struct SkepQuota {
    const char *things;
    const SkepSetting *limits[N_SCOPES];
    GMutex lock;
    GHashTable *counts[N_SCOPES]; /* by holder; none is 0 */
};

struct SkepQuotaPlace {
    SkepQuota *quota;
    char *keys[N_SCOPES]; /* NULL where it is not counted */
};

SkepQuota *skep_quota_new(const SkepQuotaLimits *limits)
{
    SkepQuota *quota = g_new(SkepQuota, 1);
    *quota = (SkepQuota){
        limits->things,
        { limits->in_all, limits->per_user, limits->per_address, limits->per_user_and_address },
    };
    g_mutex_init(&quota->lock);
    for (Scope scope = 0; scope < N_SCOPES; scope++)
        quota->counts[scope] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return quota;
}

void skep_quota_free(SkepQuota *quota)
{
    for (Scope scope = 0; scope < N_SCOPES; scope++)
        g_hash_table_unref(quota->counts[scope]);
    g_mutex_clear(&quota->lock);
    g_free(quota);
}

static size_t count_of(const SkepQuota *quota, Scope scope, const char *key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(quota->counts[scope], key));
}

size_t skep_quota_count(SkepQuota *quota)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&quota->lock);
    return count_of(quota, IN_ALL, "");
}

static void change_counts(const SkepQuotaPlace *place, int change)
{
    for (Scope scope = 0; scope < N_SCOPES; scope++) {
        const char *key = place->keys[scope];
        if (key == NULL)
            continue;
        size_t count = count_of(place->quota, scope, key) + change;
        if (count == 0)
            g_hash_table_remove(place->quota->counts[scope], key);
        else
            g_hash_table_insert(place->quota->counts[scope], g_strdup(key),
                                GSIZE_TO_POINTER(count));
    }
}

static bool check_room(const SkepQuotaPlace *place, const SkepSettings *settings, GError **error)
{
    const SkepQuota *quota = place->quota;
    for (Scope scope = 0; scope < N_SCOPES; scope++) {
        if (place->keys[scope] == NULL || quota->limits[scope] == NULL)
            continue;
        size_t limit = skep_settings_number(settings, quota->limits[scope]);
        if (limit > 0 && count_of(quota, scope, place->keys[scope]) >= limit)
            return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                             "%s has as many %s open as %s allows, which is %zu.", holders[scope],
                             quota->things, quota->limits[scope]->name, limit);
    }
    return true;
}

static void discard(SkepQuotaPlace *place)
{
    for (Scope scope = 0; scope < N_SCOPES; scope++)
        g_free(place->keys[scope]);
    g_free(place);
}

SkepQuotaPlace *skep_quota_take(SkepQuota *quota, const SkepSettings *settings, const char *user,
                                const char *address, GError **error)
{
    char *both = user != NULL && address != NULL ? g_strjoin(" ", address, user, NULL) : NULL;
    SkepQuotaPlace *place = g_new(SkepQuotaPlace, 1);
    *place = (SkepQuotaPlace){ quota, { g_strdup(""), g_strdup(user), g_strdup(address), both } };
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&quota->lock);
    if (!check_room(place, settings, error)) {
        discard(place);
        return NULL;
    }
    change_counts(place, +1);
    return place;
}

void skep_quota_place_free(SkepQuotaPlace *place)
{
    if (place == NULL)
        return;
    g_mutex_lock(&place->quota->lock);
    change_counts(place, -1);
    g_mutex_unlock(&place->quota->lock);
    discard(place);
}
