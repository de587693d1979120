/* locks.c - one queue of requests; a request is granted once no earlier one conflicts with it. */
#include "storage/commit/locks.h"

#include "storage/fs/path.h"

#define MARK_NAME ".skep-commit"
#define CANCEL_CHECK_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

struct SkepLockTable {
    GMutex mutex;
    GCond released;
    GQueue requests;
};

struct SkepLock {
    GList link;
    SkepLockTable *table;
    SkepLockMode mode;
    SkepLockKeys keys;
    SkepLease *lease;
};

void skep_lock_keys_add(SkepArena *arena, SkepLockKeys *keys, const char *key)
{
    keys->items = skep_arena_grow_array(arena, keys->items, keys->n, sizeof(char *));
    keys->items[keys->n++] = key;
}

void skep_lock_keys_add_mark(SkepArena *arena, SkepLockKeys *keys, const char *folder,
                             bool may_move)
{
    if (folder[0] != '/' && !skep_path_is_object(folder))
        return;
    const char *name = strrchr(folder, '/') + 1;
    keys->marks = skep_arena_grow_array(arena, keys->marks, keys->n_marks, sizeof(char *));
    keys->marks[keys->n_marks++] = may_move ? skep_arena_printf(arena, "%.*s" MARK_NAME "-%s",
                                                                (int) (name - folder), folder, name)
                                            : skep_arena_printf(arena, "%s/" MARK_NAME, folder);
}

bool skep_lock_keys_overlap(SkepLockKeys a, SkepLockKeys b)
{
    for (size_t i = 0; i < a.n; i++) {
        for (size_t j = 0; j < b.n; j++) {
            if (skep_path_is_within(a.items[i], b.items[j]) ||
                skep_path_is_within(b.items[j], a.items[i]))
                return true;
        }
    }
    return false;
}

SkepLockTable *skep_lock_table_new(void)
{
    SkepLockTable *table = g_new0(SkepLockTable, 1);
    g_mutex_init(&table->mutex);
    g_cond_init(&table->released);
    return table;
}

void skep_lock_table_free(SkepLockTable *table)
{
    g_cond_clear(&table->released);
    g_mutex_clear(&table->mutex);
    g_free(table);
}

static bool modes_conflict(SkepLockMode a, SkepLockMode b)
{
    if (a == SKEP_LOCK_REWRITE || b == SKEP_LOCK_REWRITE)
        return a == b;
    return a == SKEP_LOCK_COMMIT || b == SKEP_LOCK_COMMIT;
}

static bool must_wait(const SkepLock *lock)
{
    for (const GList *link = lock->link.prev; link != NULL; link = link->prev) {
        const SkepLock *earlier = link->data;
        if (modes_conflict(lock->mode, earlier->mode) &&
            skep_lock_keys_overlap(lock->keys, earlier->keys))
            return true;
    }
    return false;
}

SkepLock *skep_lock_acquire(SkepLockTable *table, const SkepContext *context, SkepLockMode mode,
                            SkepLockKeys keys, GError **error)
{
    SkepLock *lock = g_new(SkepLock, 1);
    *lock = (SkepLock){ .link = { .data = lock }, .table = table, .mode = mode, .keys = keys };
    bool alive = true;
    g_mutex_lock(&table->mutex);
    g_queue_push_tail_link(&table->requests, &lock->link);
    while (alive && must_wait(lock)) {
        g_cond_wait_until(&table->released, &table->mutex,
                          g_get_monotonic_time() + CANCEL_CHECK_INTERVAL);
        alive = skep_context_check(context, error);
    }
    g_mutex_unlock(&table->mutex);
    if (alive)
        return lock;
    skep_lock_release(lock);
    return NULL;
}

void skep_lock_extend(SkepLock *lock, SkepLease *lease)
{
    lock->lease = lease;
}

bool skep_lock_confirm(SkepLock *lock, GError **error)
{
    return lock->lease == NULL || lock->lease->confirm(lock->lease, error);
}

void skep_lock_release(SkepLock *lock)
{
    SkepLockTable *table = lock->table;
    if (lock->lease != NULL)
        lock->lease->release(lock->lease);
    g_mutex_lock(&table->mutex);
    g_queue_unlink(&table->requests, &lock->link);
    g_cond_broadcast(&table->released);
    g_mutex_unlock(&table->mutex);
    g_free(lock);
}
