/* transport.c - the one thread that carries all requests to S3, over connections that it keeps. */
#include <libxml/parser.h>

#include "storage/fs/path.h"
#include "storage/fs/s3/request.h"
#include "storage/fs/s3/signature.h"

#define IDLE_MILLISECONDS 60000

struct SkepObjectStore {
    const SkepSettings *settings;
    SkepMemory *memory;

    GMutex mutex; /* guards what follows */
    GCond request_done;
    GHashTable *buckets;
    GThread *thread;
    CURLM *connections; /* others may only wake it */
    size_t most_active;
    GQueue waiting, active;
    bool is_closing;
};

static void finish(SkepObjectStore *store, S3Request *request)
{
    request->is_done = true;
    if (request->waker.wake != NULL)
        request->waker.wake(request->waker.data);
    g_cond_broadcast(&store->request_done);
}

static void end_attempt(SkepObjectStore *store, S3Request *request, CURLcode result)
{
    curl_multi_remove_handle(store->connections, request->handle);
    g_queue_remove(&store->active, request);
    if (skep_s3_end_attempt(request, result))
        g_queue_push_head(&store->waiting, request);
    else
        finish(store, request);
}

static void end_attempts(SkepObjectStore *store)
{
    int n_left = 0;
    const CURLMsg *message = NULL;
    while ((message = curl_multi_info_read(store->connections, &n_left)) != NULL) {
        char *request = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &request);
        end_attempt(store, (S3Request *) request, message->data.result);
    }
    for (GList *link = store->active.head, *next = NULL; link != NULL; link = next) {
        next = link->next;
        if (((S3Request *) link->data)->is_canceled)
            end_attempt(store, link->data, CURLE_ABORTED_BY_CALLBACK);
    }
}

/* Returns the milliseconds until a further request is due. One that pauses keeps its place among
 * the active ones, so a store that throttles gets fewer. */
static int begin_attempts(SkepObjectStore *store)
{
    int64_t now = g_get_monotonic_time();
    int64_t pause = IDLE_MILLISECONDS;
    size_t n_pausing = 0;
    for (GList *link = store->waiting.head, *next = NULL;
         link != NULL && store->active.length < store->most_active; link = next) {
        S3Request *request = link->data;
        next = link->next;
        if (request->due_time > now) {
            pause = MIN(pause, (request->due_time - now) / 1000 + 1);
            n_pausing++;
        } else if (request->due_time > 0 || request->waker.wake == NULL ||
                   store->active.length + n_pausing < store->most_active) {
            g_queue_unlink(&store->waiting, link);
            g_queue_push_tail_link(&store->active, link);
            skep_s3_begin_attempt(request);
            curl_multi_add_handle(store->connections, request->handle);
        }
    }
    return (int) pause;
}

static void *carry_requests(void *data)
{
    SkepObjectStore *store = data;
    for (;;) {
        g_mutex_lock(&store->mutex);
        end_attempts(store);
        int pause = begin_attempts(store);
        bool is_closing = store->is_closing;
        g_mutex_unlock(&store->mutex);
        if (is_closing)
            return NULL;
        int n_running = 0;
        curl_multi_poll(store->connections, NULL, 0, pause, NULL);
        curl_multi_perform(store->connections, &n_running);
    }
}

static bool start_thread(SkepObjectStore *store, GError **error)
{
    if (store->connections == NULL) {
        xmlInitParser();
        store->connections = curl_multi_init();
        store->most_active =
            (size_t) skep_settings_number(store->settings, &skep_setting_s3_connections);
        curl_multi_setopt(store->connections, CURLMOPT_MAXCONNECTS, (long) store->most_active);
    }
    if (store->thread == NULL && store->connections != NULL)
        store->thread = g_thread_try_new("s3", carry_requests, store, NULL);
    return store->thread != NULL ||
           skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot start the thread that speaks to S3.");
}

S3Bucket *skep_s3_find_bucket(SkepObjectStore *store, const char *path, GError **error)
{
    const char *start = path + strlen(SKEP_OBJECT_SCHEME);
    g_autofree char *name = g_strndup(start, strcspn(start, "/"));
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);
    S3Bucket *bucket = g_hash_table_lookup(store->buckets, name);
    if (bucket != NULL || !start_thread(store, error))
        return bucket;
    bucket = skep_s3_bucket_new(store->settings, name, error);
    if (bucket != NULL)
        g_hash_table_insert(store->buckets, bucket->name, bucket);
    return bucket;
}

SkepMemory *skep_s3_memory(SkepObjectStore *store)
{
    return store->memory;
}

void skep_s3_start(S3Request *request)
{
    SkepObjectStore *store = request->store;
    request->body_hash = skep_s3_hash(request->body, request->body_size);
    request->is_started = true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);
    if (request->waker.wake == NULL)
        g_queue_push_head(&store->waiting, request);
    else
        g_queue_push_tail(&store->waiting, request);
    curl_multi_wakeup(store->connections);
}

/* It takes the mutex even if the request is done, so that no waker is running afterwards. */
void skep_s3_await(S3Request *request, bool cancels)
{
    SkepObjectStore *store = request->store;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->mutex);
    if (cancels && !request->is_done) {
        if (g_queue_remove(&store->waiting, request))
            return;
        request->is_canceled = true;
        curl_multi_wakeup(store->connections);
    }
    while (!request->is_done)
        g_cond_wait(&store->request_done, &store->mutex);
}

SkepObjectStore *skep_object_store_new(const SkepSettings *settings)
{
    SkepObjectStore *store = g_new0(SkepObjectStore, 1);
    store->settings = settings;
    store->memory = skep_memory_new();
    store->buckets =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify) skep_s3_bucket_free);
    g_mutex_init(&store->mutex);
    g_cond_init(&store->request_done);
    return store;
}

void skep_object_store_free(SkepObjectStore *store)
{
    if (store->thread != NULL) {
        g_mutex_lock(&store->mutex);
        store->is_closing = true;
        curl_multi_wakeup(store->connections);
        g_mutex_unlock(&store->mutex);
        g_thread_join(store->thread);
    }
    g_clear_pointer(&store->connections, curl_multi_cleanup);
    g_hash_table_unref(store->buckets);
    skep_memory_free(store->memory);
    g_cond_clear(&store->request_done);
    g_mutex_clear(&store->mutex);
    g_free(store);
}
