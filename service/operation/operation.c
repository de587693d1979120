/* operation.c - an operation's life: its states, its watchers and its log. */
#include "service/operation/operation.h"

#include "service/background.h"
#include "service/monitor/query_log.h"

const SkepSetting skep_setting_operation_log = {
    .name = "hive.server2.logging.operation.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether each statement keeps a few lines of log for its client, which beeline shows.",
};

static int64_t wall_clock_milliseconds(void)
{
    return g_get_real_time() / G_TIME_SPAN_MILLISECOND;
}

static void on_claim_granted(SkepClaim *claim);

const SkepSetting skep_setting_long_polling_timeout = {
    .name = "hive.server2.long.polling.timeout",
    .type = SKEP_SETTING_DURATION,
    .default_value = "500ms",
    .doc = "How long GetOperationStatus waits for a statement to end. More than 500ms counts as "
           "500ms, since JDBC cannot cancel meanwhile.",
};

void *skep_operation_new(const SkepOperationClass *class, size_t size, SkepTOperationType type,
                         SkepSession *session, const SkepSettings *settings)
{
    SkepOperation *operation = g_atomic_rc_box_alloc0(size);
    operation->class = class;
    operation->handle = skep_handle_random();
    operation->type = type;
    operation->session = skep_session_ref(session);
    operation->has_result_set = true;
    operation->keeps_log = skep_settings_boolean(settings, &skep_setting_operation_log);
    operation->poll_milliseconds =
        skep_settings_number(settings, &skep_setting_long_polling_timeout);
    operation->last_used = skep_monotonic_milliseconds();
    operation->claim = (SkepClaim){ g_get_monotonic_time(), on_claim_granted };
    g_mutex_init(&operation->lock);
    operation->status.state = SKEP_T_OPERATION_STATE_INITIALIZED;
    operation->status.n_modified_rows = -1;
    operation->arena = skep_arena_new(NULL);
    operation->log = g_ptr_array_new();
    return operation;
}

SkepOperation *skep_operation_ref(SkepOperation *operation)
{
    return g_atomic_rc_box_acquire(operation);
}

static void count_operations(SkepOperationHost *host, int change)
{
    g_mutex_lock(&host->lock);
    host->n_operations += change;
    if (host->n_operations == 0)
        g_cond_broadcast(&host->none_left);
    g_mutex_unlock(&host->lock);
}

static void free_spool(void *spool)
{
    skep_spool_free(spool);
}

static void clear_operation(gpointer data)
{
    SkepOperation *operation = data;
    operation->class->finalize(operation);
    if (operation->spool != NULL) /* deleting a large file takes long */
        skep_job_pool_run(operation->host->chores, free_spool, operation->spool);
    skep_result_buffer_free(operation->rows);
    skep_profile_unref(operation->measures.profile);
    g_clear_error(&operation->spool_error);
    g_clear_error(&operation->stop_reason);
    g_ptr_array_unref(operation->log);
    skep_arena_free(operation->arena);
    g_mutex_clear(&operation->lock);
    skep_session_unref(operation->session);
    if (operation->host != NULL)
        count_operations(operation->host, -1);
}

void skep_operation_unref(SkepOperation *operation)
{
    if (operation != NULL)
        g_atomic_rc_box_release_full(operation, clear_operation);
}

char *skep_query_id(const SkepHandle *handle)
{
    g_autofree char *guid = skep_handle_text(handle);
    return g_strconcat("skep_", guid, NULL);
}

static void add_log_line(SkepOperation *operation, const char *line)
{
    if (operation->keeps_log)
        g_ptr_array_add(operation->log, skep_arena_printf(operation->arena, "INFO  : %s", line));
}

void skep_operation_add_log(SkepOperation *operation, const char *line)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    add_log_line(operation, line);
}

void skep_operation_watch(SkepOperation *operation, SkepWatcher *watcher)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    watcher->link.data = watcher;
    g_queue_push_tail_link(&operation->watchers, &watcher->link);
}

void skep_operation_unwatch(SkepOperation *operation, SkepWatcher *watcher)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    g_queue_unlink(&operation->watchers, &watcher->link);
}

bool skep_operation_is_watched(SkepOperation *operation)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    return operation->watchers.length > 0;
}

void skep_operation_wake_watchers(SkepOperation *operation)
{
    for (GList *link = operation->watchers.head; link != NULL; link = link->next) {
        SkepWatcher *watcher = link->data;
        watcher->wake(watcher);
    }
}

static void leave_queue(SkepOperation *operation)
{
    if (operation->status.queued)
        operation->queued_microseconds += g_get_monotonic_time() - operation->queued_since;
    operation->status.queued = false;
}

static void run_in_pool(void *data)
{
    g_autoptr(SkepOperation) operation = data;
    g_autofree char *query_id = skep_query_id(&operation->handle);
    g_mutex_lock(&operation->lock);
    bool stopped = operation->status.settled;
    if (!stopped) {
        operation->status.state = SKEP_T_OPERATION_STATE_RUNNING;
        leave_queue(operation);
        add_log_line(operation, skep_arena_printf(operation->arena, "Running %s", query_id));
    }
    g_mutex_unlock(&operation->lock);
    if (!stopped)
        operation->class->run(skep_operation_ref(operation));
}

/* A claim that waits holds a reference. */
static void on_claim_granted(SkepClaim *claim)
{
    SkepOperation *operation = (SkepOperation *) ((char *) claim - offsetof(SkepOperation, claim));
    skep_job_pool_run(operation->host->statements, run_in_pool, operation);
}

bool skep_operation_claim(SkepOperation *operation, double need, const SkepMemory *account)
{
    operation->has_claimed = true;
    return skep_memory_queue_try(&operation->host->queue, &operation->claim, need, account);
}

void skep_operation_withdraw_claim(SkepOperation *operation)
{
    if (operation->has_claimed &&
        skep_memory_queue_withdraw(&operation->host->queue, &operation->claim))
        skep_operation_unref(operation);
}

void skep_operation_start(SkepOperation *operation, SkepOperationHost *host)
{
    operation->host = host;
    operation->rows = skep_result_buffer_new(host->buffer_size);
    operation->status.state = SKEP_T_OPERATION_STATE_PENDING;
    operation->status.started = wall_clock_milliseconds();
    count_operations(host, +1);
    if (operation->text != NULL)
        skep_query_log_begin(host->log, operation);
    skep_job_pool_run(host->statements, run_in_pool, skep_operation_ref(operation));
}

SkepOperationStatus skep_operation_get_status(SkepOperation *operation)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    return operation->status;
}

void skep_operation_measure(SkepOperation *operation)
{
    if (operation->class->measure != NULL)
        operation->class->measure(operation);
}

void skep_operation_set_measures(SkepOperation *operation, SkepQueryMeasures measures)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    if (operation->status.settled)
        return;
    skep_profile_ref(measures.profile);
    skep_profile_unref(operation->measures.profile);
    operation->measures = measures;
}

void skep_operation_note_place(SkepOperation *operation, const char *place, const char *reason)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    SkepArena *arena = operation->arena;
    operation->ran_on = skep_arena_strdup(arena, place);
    operation->ran_on_reason = skep_arena_strdup(arena, reason);
    add_log_line(operation, skep_arena_printf(arena, "Running on %s: %s", place, reason));
}

bool skep_operation_has_outcome(const SkepOperationStatus *status)
{
    return status->state == SKEP_T_OPERATION_STATE_FINISHED || status->error != NULL;
}

static SkepTOperationState state_after(const GError *error)
{
    if (g_error_matches(error, SKEP_ERROR, SKEP_ERROR_QUERY_CANCELED))
        return SKEP_T_OPERATION_STATE_CANCELED;
    if (g_error_matches(error, SKEP_ERROR, SKEP_ERROR_QUERY_TIMED_OUT))
        return SKEP_T_OPERATION_STATE_TIMEDOUT;
    return SKEP_T_OPERATION_STATE_ERROR;
}

void skep_operation_record_failure(SkepOperation *operation, const GError *error,
                                   const char *error_text)
{
    SkepOperationStatus *status = &operation->status;
    if (status->error != NULL)
        return;
    g_autofree char *plain_text = error_text == NULL ? skep_error_describe(error, NULL, 0) : NULL;
    status->state = operation->is_killed ? SKEP_T_OPERATION_STATE_ERROR : state_after(error);
    status->error =
        skep_arena_own(operation->arena, g_error_copy(error), (GDestroyNotify) g_error_free);
    status->error_text = skep_arena_strdup(operation->arena, error_text ? error_text : plain_text);
    g_clear_pointer(&operation->rows, skep_result_buffer_free);
}

static void settle(SkepOperation *operation)
{
    SkepOperationStatus *status = &operation->status;
    skep_operation_withdraw_claim(operation);
    status->settled = true;
    leave_queue(operation);
    operation->ended = g_get_monotonic_time();
    status->completed = wall_clock_milliseconds();
    operation->paused = false;
    operation->last_fetched = skep_monotonic_milliseconds();
    add_log_line(operation, skep_arena_printf(operation->arena, "%s after %.3f seconds",
                                              status->error == NULL ? "Completed" : "Stopped",
                                              (status->completed - status->started) / 1e3));
    skep_operation_wake_watchers(operation);
}

/* Once, after settle(), and without the lock. */
static void log_end(SkepOperation *operation)
{
    if (operation->text != NULL)
        skep_query_log_end(operation->host->log, operation);
}

static void enqueue(SkepOperation *operation, const char *reason)
{
    skep_result_buffer_free(operation->rows);
    operation->rows = skep_result_buffer_new(operation->host->buffer_size);
    operation->status.state = SKEP_T_OPERATION_STATE_PENDING;
    operation->status.queued = true;
    operation->queued_since = g_get_monotonic_time();
    operation->n_rows = 0;
    add_log_line(operation, reason);
    skep_memory_queue_wait(&operation->host->queue, &operation->claim);
}

bool skep_operation_postpone(SkepOperation *operation, const char *reason)
{
    g_mutex_lock(&operation->lock);
    bool is_unseen = operation->status.state == SKEP_T_OPERATION_STATE_RUNNING;
    bool is_stopped = operation->stop_reason != NULL;
    if (is_unseen && !is_stopped)
        enqueue(operation, reason);
    g_mutex_unlock(&operation->lock);
    if (is_unseen && is_stopped)
        skep_operation_finish(operation, operation->stop_reason, NULL);
    return is_unseen;
}

void skep_operation_finish(SkepOperation *operation, const GError *error, const char *error_text)
{
    g_mutex_lock(&operation->lock);
    if (operation->stop_reason != NULL && state_after(error) == SKEP_T_OPERATION_STATE_CANCELED) {
        skep_operation_record_failure(operation, operation->stop_reason, NULL);
    } else if (error != NULL) {
        skep_operation_record_failure(operation, error, error_text);
    } else if (operation->status.error == NULL) {
        operation->status.state = SKEP_T_OPERATION_STATE_FINISHED;
        skep_result_buffer_complete(operation->rows);
    }
    settle(operation);
    skep_operation_consider_spooling(operation);
    g_mutex_unlock(&operation->lock);
    log_end(operation);
    skep_operation_unref(operation);
}

void skep_operation_stop(SkepOperation *operation, GError *reason)
{
    g_mutex_lock(&operation->lock);
    bool stops = !operation->status.settled && operation->stop_reason == NULL;
    bool is_pending = operation->status.state == SKEP_T_OPERATION_STATE_PENDING;
    if (stops)
        operation->stop_reason = g_steal_pointer(&reason);
    if (stops && is_pending) {
        skep_operation_record_failure(operation, operation->stop_reason, NULL);
        settle(operation);
    }
    g_mutex_unlock(&operation->lock);
    g_clear_error(&reason);
    if (stops && is_pending)
        log_end(operation);
    else if (stops)
        operation->class->interrupt(operation);
}

void skep_operation_cancel(SkepOperation *operation)
{
    if (skep_operation_get_status(operation).settled)
        return;
    GError *reason = NULL;
    skep_error_set(&reason, SKEP_ERROR_QUERY_CANCELED, SKEP_NO_SPAN, "The statement was canceled.");
    skep_operation_stop(operation, reason);
}

void skep_operation_kill(SkepOperation *operation, const char *killer)
{
    GError *reason = NULL;
    skep_error_set(&reason, SKEP_ERROR_QUERY_CANCELED, SKEP_NO_SPAN,
                   "The statement was killed by %s.", killer);
    operation->is_killed = true;
    skep_operation_stop(operation, reason);
}

void skep_operation_tick(SkepOperation *operation)
{
    g_mutex_lock(&operation->lock);
    bool overdue = !operation->status.settled && operation->deadline != 0 &&
                   skep_monotonic_milliseconds() >= operation->deadline;
    skep_operation_consider_spooling(operation);
    g_mutex_unlock(&operation->lock);
    if (!overdue)
        return;
    GError *reason = NULL;
    skep_error_set(&reason, SKEP_ERROR_QUERY_TIMED_OUT, SKEP_NO_SPAN,
                   "The statement ran past its time limit, and was stopped.");
    skep_operation_stop(operation, reason);
}
