/* locks.h - locks on tables, granted in the order in which they were asked for.
 *
 * A key is a path: a table's location, or database/table. It covers everything under it, so tables
 * that share files exclude each other, and a database covers its tables. A request gets all its
 * keys at once. A statement asks for REWRITE at most once, and before the other two, which it holds
 * briefly and one at a time; so there are no deadlocks. */
#pragma once

#include "plan/context.h"

typedef struct SkepLockTable SkepLockTable;
typedef struct SkepLock SkepLock;

typedef enum {
    SKEP_LOCK_LIST,    /* while listing files; excludes COMMIT */
    SKEP_LOCK_COMMIT,  /* while switching files; excludes LIST and COMMIT */
    SKEP_LOCK_REWRITE, /* all through a statement that removes or alters; excludes only its like */
} SkepLockMode;

typedef struct {
    const char **items;
    size_t n;
    /* Among several daemons: the files by which an unfinished commit on these tables is found. */
    const char **marks;
    size_t n_marks;
} SkepLockKeys;

/* The part of a lock that holds among several daemons. It expires if its holder falls silent. */
typedef struct SkepLease SkepLease;

struct SkepLease {
    bool (*confirm)(SkepLease *lease, GError **error);
    void (*release)(SkepLease *lease);
};

void skep_lock_keys_add(SkepArena *arena, SkepLockKeys *keys, const char *key);
/* The mark lies beside a folder that commits may move, and else in it. */
void skep_lock_keys_add_mark(SkepArena *arena, SkepLockKeys *keys, const char *folder,
                             bool may_move);
bool skep_lock_keys_overlap(SkepLockKeys a, SkepLockKeys b);

SkepLockTable *skep_lock_table_new(void);
void skep_lock_table_free(SkepLockTable *table);

/* Waits, and fails if the statement is canceled meanwhile. The keys must outlast the lock. */
SkepLock *skep_lock_acquire(SkepLockTable *table, const SkepContext *context, SkepLockMode mode,
                            SkepLockKeys keys, GError **error);
/* The lock takes over the lease, which may be NULL. */
void skep_lock_extend(SkepLock *lock, SkepLease *lease);
/* Fails unless the lock is sure to be held still. */
bool skep_lock_confirm(SkepLock *lock, GError **error);
void skep_lock_release(SkepLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepLock, skep_lock_release)
