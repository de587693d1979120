/* pager.c - memory that lies in a spill file; see pager.h. */
#include "base/pager.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/spill_file.h"

#define WATCH_MICROSECONDS 2000

struct SkepPager {
    size_t allowance;
    _Atomic(GError *) failure;

    GMutex lock; /* of the rest */
    GCond changed;
    SkepSpillFile *file;
    GHashTable *mappings; /* of SkepSpillMappings, by their address */
    GThread *sweeper;
    bool stopping;
};

SkepPager *skep_pager_new(size_t allowance)
{
    SkepPager *pager = g_new0(SkepPager, 1);
    pager->allowance = allowance;
    pager->mappings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return pager;
}

void skep_pager_free(SkepPager *pager)
{
    if (pager == NULL)
        return;
    g_mutex_lock(&pager->lock);
    pager->stopping = true;
    g_cond_signal(&pager->changed);
    g_mutex_unlock(&pager->lock);
    if (pager->sweeper != NULL)
        g_thread_join(pager->sweeper);
    if (pager->failure != NULL)
        g_error_free(pager->failure);
    g_hash_table_unref(pager->mappings);
    g_cond_clear(&pager->changed);
    g_mutex_clear(&pager->lock);
    g_free(pager);
}

/* Of all the files that the process maps, in bytes. It is the third figure of /proc/self/statm. */
static size_t resident_file_size(int statm)
{
    char text[128] = "";
    char *next = text;
    size_t n_pages = 0;
    if (pread(statm, text, sizeof text - 1, 0) < 0)
        return 0;
    for (int field = 0; field < 3; field++)
        n_pages = strtoull(next, &next, 10);
    return n_pages * (size_t) getpagesize();
}

/* The pages stay in the file, so this loses nothing, even while other threads use them. */
static void drop_pages(SkepPager *pager)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, pager->mappings);
    for (SkepSpillMapping *each; g_hash_table_iter_next(&iterator, NULL, (void **) &each);)
        madvise(each->address, each->size, MADV_DONTNEED);
}

static void *sweep(void *data)
{
    SkepPager *pager = data;
    int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    size_t least = SIZE_MAX; /* since the last sweep */
    g_mutex_lock(&pager->lock);
    while (!pager->stopping) {
        size_t resident = resident_file_size(statm);
        least = MIN(least, resident);
        if (resident - least > pager->allowance) {
            drop_pages(pager);
            least = resident_file_size(statm);
        }
        if (g_hash_table_size(pager->mappings) == 0)
            g_cond_wait(&pager->changed, &pager->lock);
        else
            g_cond_wait_until(&pager->changed, &pager->lock,
                              g_get_monotonic_time() + WATCH_MICROSECONDS);
    }
    g_mutex_unlock(&pager->lock);
    if (statm >= 0)
        close(statm);
    return NULL;
}

static bool map_block(SkepPager *pager, size_t size, SkepSpillMapping *mapping, GError **error)
{
    if (pager->sweeper == NULL)
        pager->sweeper = g_thread_try_new("skep-sweeper", sweep, pager, NULL);
    if (pager->sweeper == NULL)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED, "The system refused another thread.");
    if (pager->file == NULL)
        pager->file = skep_spill_file_new(error);
    return pager->file != NULL && skep_spill_file_map(pager->file, size, mapping, error);
}

static void close_if_unused(SkepPager *pager)
{
    if (g_hash_table_size(pager->mappings) == 0)
        g_clear_pointer(&pager->file, skep_spill_file_free);
}

void *skep_pager_take(SkepPager *pager, size_t size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pager->lock);
    SkepSpillMapping mapping;
    GError *failure = NULL;
    if (pager->failure != NULL)
        return NULL;
    if (!map_block(pager, size, &mapping, &failure)) {
        pager->failure = failure;
        close_if_unused(pager);
        return NULL;
    }
    g_hash_table_insert(pager->mappings, mapping.address, g_memdup2(&mapping, sizeof mapping));
    g_cond_signal(&pager->changed);
    return mapping.address;
}

void skep_pager_give_back(SkepPager *pager, void *block)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pager->lock);
    skep_spill_file_unmap(pager->file, g_hash_table_lookup(pager->mappings, block));
    g_hash_table_remove(pager->mappings, block);
    close_if_unused(pager);
}

bool skep_pager_check(SkepPager *pager, GError **error)
{
    const GError *failure = pager->failure;
    if (failure != NULL)
        g_propagate_error(error, g_error_copy(failure));
    return failure == NULL;
}
