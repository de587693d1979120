/* query_log.c - the statements that are at work, and the latest that have ended. */
#include "service/monitor/query_log.h"

#include "service/monitor/audit.h"

#define MAX_KEPT_BYTES ((size_t) 32 << 20)

const SkepSetting skep_setting_query_log_size = {
    .name = "skep.queryLog.size",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "1000",
    .maximum = 100000,
    .doc = "How many statements that have ended stay in system.queries and on the web page, as far "
           "as 32 MB hold them.",
};

const double skep_duration_bounds[SKEP_N_DURATION_BOUNDS] = {
    0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 300, 3000,
};

struct SkepQueryLog {
    size_t capacity;
    GMutex lock;
    GQueue at_work; /* operations, each of which its work keeps alive */
    GQueue ended;   /* records, the latest first */
    size_t ended_bytes;
    SkepQueryTotals totals; /* of the ended */
};

SkepQueryLog *skep_query_log_new(const SkepSettings *settings)
{
    SkepQueryLog *log = g_new0(SkepQueryLog, 1);
    log->capacity = skep_settings_number(settings, &skep_setting_query_log_size);
    g_mutex_init(&log->lock);
    return log;
}

void skep_query_log_free(SkepQueryLog *log)
{
    if (log == NULL)
        return;
    g_queue_clear_full(&log->ended, (GDestroyNotify) skep_query_record_unref);
    g_mutex_clear(&log->lock);
    g_free(log);
}

void skep_query_log_begin(SkepQueryLog *log, SkepOperation *operation)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->lock);
    operation->log_link.data = operation;
    g_queue_push_tail_link(&log->at_work, &operation->log_link);
}

static void add_to_totals(SkepQueryTotals *totals, const SkepQueryRecord *record)
{
    totals->n_queries[record->state]++;
    for (size_t i = 0; i < SKEP_N_DURATION_BOUNDS; i++)
        totals->n_within[i] += (double) record->microseconds <= skep_duration_bounds[i] * 1e6;
    totals->microseconds += record->microseconds;
    totals->queued_microseconds += record->queued_microseconds;
    totals->n_rows += record->n_rows;
}

static void audit_end(const SkepQueryRecord *record)
{
    SkepAuditLine line;
    if (!skep_audit_begin(&line, "statement_ended", record->user, record->address))
        return;
    g_autofree char *query_id = skep_query_id(&record->query);
    g_autofree char *error_class = skep_query_record_error_class(record);
    skep_json_text(line.json, "query_id", query_id);
    skep_json_text(line.json, "state", skep_query_state_names[record->state]);
    skep_json_real(line.json, "seconds", (double) record->microseconds / 1e6);
    skep_json_count(line.json, "rows", record->n_rows);
    skep_json_text(line.json, "ran_on", record->ran_on);
    skep_json_text(line.json, "error_class", error_class);
    skep_json_text(line.json, "error", skep_query_record_error_message(record));
    skep_audit_end(&line);
}

void skep_query_log_end(SkepQueryLog *log, SkepOperation *operation)
{
    SkepQueryRecord *record = skep_query_record_new(operation);
    audit_end(record);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->lock);
    g_queue_unlink(&log->at_work, &operation->log_link);
    add_to_totals(&log->totals, record);
    g_queue_push_head(&log->ended, record);
    log->ended_bytes += record->size;
    while (log->ended.length > log->capacity || log->ended_bytes > MAX_KEPT_BYTES) {
        g_autoptr(SkepQueryRecord) oldest = g_queue_pop_tail(&log->ended);
        log->ended_bytes -= oldest->size;
    }
}

bool skep_viewer_may_see(const SkepViewer *viewer, const char *user)
{
    return viewer->is_administrator || g_strcmp0(viewer->user, user) == 0;
}

/* With the lock. */
static GPtrArray *list_at_work(const SkepQueryLog *log, const SkepViewer *viewer)
{
    GPtrArray *operations = g_ptr_array_new_with_free_func((GDestroyNotify) skep_operation_unref);
    for (const GList *link = log->at_work.head; link != NULL; link = link->next) {
        SkepOperation *operation = link->data;
        if (skep_viewer_may_see(viewer, operation->session->user))
            g_ptr_array_add(operations, skep_operation_ref(operation));
    }
    return operations;
}

GPtrArray *skep_query_log_list(SkepQueryLog *log, const SkepViewer *viewer)
{
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify) skep_query_record_unref);
    g_mutex_lock(&log->lock);
    g_autoptr(GPtrArray) operations = list_at_work(log, viewer);
    g_ptr_array_set_size(records, (int) operations->len);
    for (const GList *link = log->ended.head; link != NULL; link = link->next) {
        SkepQueryRecord *record = link->data;
        if (skep_viewer_may_see(viewer, record->user))
            g_ptr_array_add(records, skep_query_record_ref(record));
    }
    g_mutex_unlock(&log->lock);
    for (guint i = 0; i < operations->len; i++) {
        skep_operation_measure(operations->pdata[i]);
        records->pdata[i] = skep_query_record_new(operations->pdata[i]);
    }
    return records;
}

SkepQueryTotals skep_query_log_total(SkepQueryLog *log)
{
    g_mutex_lock(&log->lock);
    SkepQueryTotals totals = log->totals;
    g_autoptr(GPtrArray) operations = list_at_work(log, &(SkepViewer){ .is_administrator = true });
    g_mutex_unlock(&log->lock);
    for (guint i = 0; i < operations->len; i++) {
        g_autoptr(SkepQueryRecord) record = skep_query_record_new(operations->pdata[i]);
        if (skep_query_has_ended(record))
            add_to_totals(&totals, record);
        else
            totals.n_queries[record->state]++;
    }
    return totals;
}

static void kill_operation(SkepOperation *operation, const SkepViewer *viewer, const char *query_id)
{
    skep_audit("kill", viewer->user, viewer->address, "query_id", query_id);
    skep_operation_kill(operation, viewer->user != NULL ? viewer->user : "an administrator");
}

bool skep_query_log_kill(SkepQueryLog *log, const SkepViewer *viewer, const char *query_id,
                         GError **error)
{
    g_mutex_lock(&log->lock);
    g_autoptr(GPtrArray) operations = list_at_work(log, viewer);
    g_mutex_unlock(&log->lock);
    for (guint i = 0; i < operations->len; i++) {
        SkepOperation *operation = operations->pdata[i];
        g_autofree char *id = skep_query_id(&operation->handle);
        if (strcmp(id, query_id) == 0 && !skep_operation_get_status(operation).settled) {
            kill_operation(operation, viewer, query_id);
            return true;
        }
    }
    return skep_fail(error, SKEP_ERROR_INVALID_HANDLE__OPERATION_NOT_FOUND,
                     "No statement that you may kill is at work with the id '%.100s'. Find ids in "
                     "system.queries.",
                     query_id);
}
