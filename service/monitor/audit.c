/* audit.c - gathers the audit log's lines, and appends them to its file.
 *
 * The file is opened anew for each batch, so it can be rotated by renaming it. What cannot be
 * written waits for the next try; past a limit, lines are counted and dropped. */
#include "service/monitor/audit.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "service/background.h"
#include "storage/fs/sandbox.h"

#define FLUSH_MILLISECONDS 100
#define MAX_WAITING_BYTES ((size_t) 32 << 20)

const SkepSetting skep_setting_audit_file = {
    .name = "skep.audit.file",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "Where a line of JSON is appended for each session, statement and failed sign-in. A "
           "relative path lies in the data directory. If empty, no audit log is kept.",
};

typedef struct {
    SkepService service;
    const char *data_directory;
    SkepEngine *const *engine;
    char *path;
    SkepTicker *ticker;
    GString *unwritten; /* the ticker's */
    bool is_failing;

    GMutex lock;
    GString *gathered;
    int64_t n_lost;
} AuditLog;

static AuditLog *_Atomic current_log;

bool skep_audit_begin(SkepAuditLine *line, const char *event, const char *user, const char *address)
{
    if (current_log == NULL)
        return false;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%T.%fZ");
    line->text = g_string_new(NULL);
    line->json = skep_json_new(line->text);
    yajl_gen_map_open(line->json);
    skep_json_text(line->json, "time", time);
    skep_json_text(line->json, "event", event);
    skep_json_text(line->json, "user", user);
    skep_json_text(line->json, "address", address);
    return true;
}

void skep_audit_end(SkepAuditLine *line)
{
    AuditLog *log = current_log;
    yajl_gen_map_close(line->json);
    yajl_gen_free(line->json);
    g_string_append_c(line->text, '\n');
    g_mutex_lock(&log->lock);
    if (log->gathered->len < MAX_WAITING_BYTES)
        g_string_append_len(log->gathered, line->text->str, (gssize) line->text->len);
    else
        log->n_lost++;
    g_mutex_unlock(&log->lock);
    g_string_free(line->text, true);
}

void skep_audit(const char *event, const char *user, const char *address, const char *key,
                const char *text)
{
    SkepAuditLine line;
    if (!skep_audit_begin(&line, event, user, address))
        return;
    skep_json_text(line.json, key, text);
    skep_audit_end(&line);
}

static bool write_unwritten(AuditLog *log, GError **error)
{
    int file = open(log->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return skep_fail_errno(error, "open the audit log", log->path);
    GString *text = log->unwritten;
    ssize_t n_written = 0;
    while (text->len > 0 && (n_written = write(file, text->str, text->len)) > 0)
        g_string_erase(text, 0, n_written);
    bool is_whole = text->len == 0 || skep_fail_errno(error, "write the audit log", log->path);
    close(file);
    return is_whole;
}

static void take_gathered(AuditLog *log)
{
    g_string_free(log->unwritten, true);
    g_mutex_lock(&log->lock);
    log->unwritten = log->gathered;
    log->gathered = g_string_new(NULL);
    int64_t n_lost = log->n_lost;
    log->n_lost = 0;
    g_mutex_unlock(&log->lock);

    SkepAuditLine line;
    if (n_lost > 0 && skep_audit_begin(&line, "lines_lost", NULL, NULL)) {
        skep_json_count(line.json, "count", n_lost);
        skep_audit_end(&line);
    }
}

static void flush(void *data)
{
    AuditLog *log = data;
    if (log->unwritten->len == 0)
        take_gathered(log);
    if (log->unwritten->len == 0)
        return;
    g_autoptr(GError) error = NULL;
    if (!write_unwritten(log, &error) && !log->is_failing)
        g_warning("%s Its lines wait in memory.", error->message);
    log->is_failing = error != NULL;
}

static bool check_hidden_from_sql(const AuditLog *log, GError **error)
{
    g_auto(SkepDescriptor) reached =
        skep_sandbox_locate(skep_engine_get_fs(*log->engine), log->path, NULL);
    return reached < 0 ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                     "SQL could reach %s, which %s names. Move it out of the warehouse and the "
                     "allowed folders.",
                     log->path, skep_setting_audit_file.name);
}

static bool start(SkepService *service, GError **error)
{
    AuditLog *log = (AuditLog *) service;
    const char *file = skep_settings_text(service->settings, &skep_setting_audit_file);
    if (*file == '\0')
        return true;
    g_autofree char *directory = g_canonicalize_filename(log->data_directory, NULL);
    log->path = g_canonicalize_filename(file, directory);
    if (!write_unwritten(log, error) || !check_hidden_from_sql(log, error))
        return false;
    current_log = log;
    log->ticker = skep_ticker_new(FLUSH_MILLISECONDS, flush, log);
    return true;
}

static void stop(SkepService *service)
{
    AuditLog *log = (AuditLog *) service;
    if (log->ticker == NULL)
        return;
    skep_ticker_free(log->ticker);
    do
        flush(log);
    while (!log->is_failing && log->gathered->len > 0);
    current_log = NULL;
}

static void finalize(SkepService *service)
{
    AuditLog *log = (AuditLog *) service;
    g_string_free(log->gathered, true);
    g_string_free(log->unwritten, true);
    g_mutex_clear(&log->lock);
    g_free(log->path);
}

static const SkepServiceClass audit_log_class = {
    .name = "AuditLog",
    .start = start,
    .stop = stop,
    .finalize = finalize,
};

SkepService *skep_audit_log_new(const char *data_directory, SkepEngine *const *engine)
{
    AuditLog *log = skep_service_new(&audit_log_class, sizeof *log);
    log->data_directory = data_directory;
    log->engine = engine;
    log->unwritten = g_string_new(NULL);
    log->gathered = g_string_new(NULL);
    g_mutex_init(&log->lock);
    return &log->service;
}
