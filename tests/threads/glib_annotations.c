/* glib_annotations.c - tells ThreadSanitizer how GLib orders threads.
 *
 * GLib's locks are futexes and its counts are atomics, all inside a library that is not
 * instrumented. Linked into skepd, these definitions stand in front of GLib's own. */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define REAL(function) ((__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

static void (*real_lock)(GMutex *mutex);
static void (*real_unlock)(GMutex *mutex);

/* These two are called too often to be looked up each time. */
__attribute__((constructor(101))) static void find_locks(void)
{
    real_lock = REAL(g_mutex_lock);
    real_unlock = REAL(g_mutex_unlock);
}

void g_mutex_lock(GMutex *mutex)
{
    (real_lock != NULL ? real_lock : REAL(g_mutex_lock))(mutex);
    __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    (real_unlock != NULL ? real_unlock : REAL(g_mutex_unlock))(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return signalled;
}

gboolean(g_once_init_enter)(volatile void *location)
{
    gboolean is_first = REAL(g_once_init_enter)(location);
    __tsan_acquire((void *) location);
    return is_first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((void *) location);
    REAL(g_once_init_leave)(location, result);
}

/* Whoever drops the last reference comes after all the others. */

gboolean g_atomic_ref_count_dec(gatomicrefcount *arc)
{
    __tsan_release(arc);
    gboolean is_last = REAL(g_atomic_ref_count_dec)(arc);
    __tsan_acquire(arc);
    return is_last;
}

static _Thread_local GDestroyNotify clear_box;

static void clear_after_others(gpointer box)
{
    __tsan_acquire(box);
    if (clear_box != NULL)
        clear_box(box);
}

void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    clear_box = clear_func;
    __tsan_release(mem_block);
    REAL(g_atomic_rc_box_release_full)(mem_block, clear_after_others);
}

/* A pool's job comes after its push, and before the pool's end. */

typedef struct {
    GFunc run;
    gpointer user_data;
} Runner;

static void run_in_order(gpointer job, gpointer data)
{
    Runner *runner = data;
    __tsan_acquire(job);
    runner->run(job, runner->user_data);
    __tsan_release(runner);
}

GThreadPool *g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive,
                               GError **error)
{
    Runner *runner = g_memdup2(&(Runner){ func, user_data }, sizeof(Runner));
    return REAL(g_thread_pool_new)(run_in_order, runner, max_threads, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *pool, gpointer data, GError **error)
{
    __tsan_release(data);
    return REAL(g_thread_pool_push)(pool, data, error);
}

void g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait_)
{
    Runner *runner = pool->user_data;
    REAL(g_thread_pool_free)(pool, immediate, wait_);
    __tsan_acquire(runner);
}
