/* remote_run.c - an operation's statement, run on the Spark cluster. */
#include "service/cluster/remote_run.h"

#include "service/cluster/remote_rows.h"
#include "storage/fs/path.h"

#define LOGIN_TIMEOUT_SECONDS 15
#define MOST_LOG_LINES 10000
#define LONGEST_LOG_LINE 2000

const SkepSetting skep_setting_cluster_timeout = {
    .name = "skep.cluster.timeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "60s",
    .default_unit = "s",
    .minimum = 1000,
    .maximum = 86400000,
    .doc = "How long the cluster may take to answer one call. A statement may run for longer.",
};

const SkepSetting skep_setting_cluster_proxy = {
    .name = "skep.cluster.proxyUser",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "true",
    .doc = "Whether the account that skep.cluster.url signs in with acts for the session's user. "
           "If not, current_user() on the cluster is that account.",
};

struct SkepRemoteRun {
    SkepOperation *operation;
    const SkepContext *context;
    const SkepHandOver *hand_over;
    SkepSink *sink;

    /* Its thread's. */
    SkepArena *arena;
    SkepUrl *url;
    SkepClient *client;
    const char *address;
    const char *error_text;
    size_t n_log_lines;
    bool has_sent, has_ended; /* the statement itself; the second once the cluster has said so */
    bool has_passed_cancel;

    GMutex mutex;
    GCond woken;
    bool is_woken;
};

SkepRemoteRun *skep_remote_run_new(SkepOperation *operation, const SkepContext *context,
                                   const SkepHandOver *hand_over)
{
    SkepRemoteRun *run = g_new(SkepRemoteRun, 1);
    *run = (SkepRemoteRun){ operation, context, hand_over, .arena = skep_arena_new(NULL) };
    g_mutex_init(&run->mutex);
    g_cond_init(&run->woken);
    return run;
}

void skep_remote_run_free(SkepRemoteRun *run)
{
    g_clear_pointer(&run->url, skep_url_free);
    skep_arena_free(run->arena);
    g_cond_clear(&run->woken);
    g_mutex_clear(&run->mutex);
    g_free(run);
}

void skep_remote_run_wake(SkepRemoteRun *run)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->mutex);
    run->is_woken = true;
    g_cond_signal(&run->woken);
}

static void await_waking(SkepRemoteRun *run)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->mutex);
    while (!run->is_woken)
        g_cond_wait(&run->woken, &run->mutex);
    run->is_woken = false;
}

/* The session. */

static void configure(SkepUrl *url, const char *prefix, const char *key, const char *value)
{
    g_hash_table_insert(url->configuration, g_strconcat(prefix, key, NULL), g_strdup(value));
}

/* Views may choose rows by current_user(), so it must be the same there. */
static void name_user(SkepUrl *url, const SkepContext *context)
{
    if (!url->names_user && url->principal == NULL) {
        g_free(url->user);
        url->user = g_strdup(context->user);
    } else if (skep_settings_boolean(context->settings, &skep_setting_cluster_proxy) &&
               (url->principal != NULL || strcmp(url->user, context->user) != 0)) {
        configure(url, "", "hive.server2.proxy.user", context->user);
    }
}

/* The parser's message could show a password. */
static bool read_url(SkepRemoteRun *run, GError **error)
{
    const SkepSettings *settings = run->context->settings;
    const char *text = skep_settings_text(settings, &skep_setting_cluster_url);
    SkepUrl *url = run->url = text[0] == '\0' ? NULL : skep_url_parse(text, NULL);
    if (url == NULL || !skep_url_check(url, NULL))
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "The statement is meant for a cluster, but skep.cluster.url is %s.",
                         text[0] == '\0' ? "not set" : "not a URL that the shell skep would take");
    run->address = url->quorum != NULL
                       ? skep_arena_strdup(run->arena, url->quorum)
                       : skep_arena_printf(run->arena, "%s:%d", url->host, url->port);
    url->timeout_seconds =
        (int) (skep_settings_number(settings, &skep_setting_cluster_timeout) / 1000);
    url->login_timeout_seconds = MIN(url->timeout_seconds, LOGIN_TIMEOUT_SECONDS);
    SkepOptions passed = run->hand_over->settings;
    for (size_t i = 0; i < passed.n; i++)
        configure(url, "set:hiveconf:", passed.items[i].key, passed.items[i].value);
    /* A cancel is passed on between two polls. */
    configure(url, "set:hiveconf:", "hive.server2.long.polling.timeout", "250ms");
    name_user(url, run->context);
    return true;
}

static bool open_session(SkepRemoteRun *run, GError **error)
{
    SkepLink *link = skep_link_open(run->url, error);
    run->client = link == NULL ? NULL : skep_client_open(link, run->url, error);
    return run->client != NULL;
}

static void pass_log_line(void *data, SkepCell line)
{
    SkepRemoteRun *run = data;
    g_autofree char *text =
        g_utf8_make_valid(line.text, (gssize) MIN(line.length, LONGEST_LOG_LINE));
    g_autofree char *marked = g_strconcat("cluster: ", text, NULL);
    if (run->n_log_lines++ < MOST_LOG_LINES)
        skep_operation_add_log(run->operation, marked);
}

static bool between_polls(void *data, GError **error)
{
    SkepRemoteRun *run = data;
    if (run->context->canceled && !run->has_passed_cancel) {
        run->has_passed_cancel = true;
        skep_client_cancel(run->client);
    }
    return !run->has_sent || !run->operation->keeps_log ||
           skep_client_read_log(run->client, pass_log_line, run, error);
}

static bool set_up(SkepRemoteRun *run, const char *sql, GError **error)
{
    if (!skep_context_check(run->context, error) ||
        skep_client_execute(run->client, sql, error) == NULL)
        return false;
    skep_client_finish(run->client);
    return true;
}

static SkepNameList list_resources(SkepRemoteRun *run)
{
    static const char *const words[] = {
        [SKEP_RESOURCE_FILE] = "FILE",
        [SKEP_RESOURCE_JAR] = "JAR",
        [SKEP_RESOURCE_ARCHIVE] = "ARCHIVE",
    };
    SkepSession *session = run->operation->session;
    SkepNameList statements = { 0 };
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->lock);
    for (size_t kind = 0; kind < SKEP_N_RESOURCE_KINDS && run->hand_over->is_trusted; kind++) {
        for (guint i = 0; i < session->resources[kind]->len; i++) {
            const char *uri = skep_path_to_uri(run->arena, session->resources[kind]->pdata[i]);
            g_autofree char *escaped = g_uri_escape_string(uri, ":/?=&+@,#", false);
            skep_names_add(run->arena, &statements,
                           skep_arena_printf(run->arena, "ADD %s \"%s\"", words[kind], escaped));
        }
    }
    return statements;
}

static bool replay_session(SkepRemoteRun *run, GError **error)
{
    skep_client_observe(run->client, between_polls, run);
    const SkepNameList scripts[] = { list_resources(run), run->hand_over->setup };
    for (const SkepNameList *script = scripts; script < scripts + G_N_ELEMENTS(scripts); script++) {
        for (size_t i = 0; i < script->n; i++) {
            if (!set_up(run, script->items[i], error))
                return false;
        }
    }
    return skep_context_check(run->context, error);
}

/* The statement. */

static bool stream_rows(SkepRemoteRun *run, const SkepType *schema, GError **error)
{
    /* A write that has happened is not reported as canceled. */
    while (run->hand_over->may_write || skep_context_check(run->context, error)) {
        SkepRowChunk *chunk = NULL;
        if (!skep_remote_read_chunk(run->client, schema, run->context->memory, &chunk, error))
            return false;
        if (chunk == NULL)
            return true;
        if (skep_operation_add_rows(run->operation, chunk) != SKEP_FLOW_BLOCKED)
            continue;
        if (!run->context->canceled)
            await_waking(run);
        if (!skep_context_check(run->context, error))
            return false;
    }
    return false;
}

static bool execute(SkepRemoteRun *run, GError **error)
{
    run->has_sent = true;
    g_autoptr(GError) failure = NULL;
    const SkepOutcome *outcome = skep_client_execute(run->client, run->hand_over->sql, &failure);
    run->has_ended = outcome != NULL || failure->domain == SKEP_SERVER_ERROR;
    if (outcome == NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    const SkepType *schema =
        outcome->n_columns > 0 ? skep_remote_schema(run->arena, outcome) : NULL;
    skep_operation_describe(run->operation, schema, run->context, outcome->n_modified_rows);
    return schema == NULL || stream_rows(run, schema, error);
}

/* Failures. */

/* The one that Spark's message names, or else any with its SQLSTATE. */
static SkepCondition condition_like(const GError *remote)
{
    static const struct {
        const char *name, *sqlstate;
    } conditions[] = {
#define SKEP_CONDITION(name, sqlstate) { #name, sqlstate },
#include "base/errors.def"
#undef SKEP_CONDITION
    };
    g_autoptr(GString) message = g_string_new(remote->message);
    g_string_replace(message, ".", "__", 0);
    SkepCondition found = SKEP_ERROR_COMMAND_FAILED;
    for (size_t i = G_N_ELEMENTS(conditions); i-- > 0;) {
        if (strcmp(conditions[i].sqlstate, skep_server_error_sqlstate(remote)) != 0)
            continue;
        found = (SkepCondition) i;
        if (strstr(message->str, conditions[i].name) != NULL)
            break;
    }
    return found;
}

static GError *explain_failure(SkepRemoteRun *run, const GError *failure)
{
    GError *error = NULL;
    if (run->hand_over->may_write && run->has_sent && (!run->has_ended || run->has_passed_cancel))
        skep_error_set(&error, SKEP_ERROR_WRITE_OUTCOME_UNKNOWN, SKEP_NO_SPAN,
                       "The statement was interrupted on the Spark cluster at %s, and may have "
                       "taken effect, wholly or in part. Look at the table before you run it "
                       "again. %s",
                       run->address, failure->message);
    else if (!skep_context_check(run->context, &error))
        return error;
    else if (failure->domain != SKEP_SERVER_ERROR)
        skep_error_set(&error, failure->domain == SKEP_ERROR ? failure->code : SKEP_ERROR_IO_ERROR,
                       SKEP_NO_SPAN, "Cannot use the Spark cluster at %s. %s", run->address,
                       failure->message);
    else {
        run->error_text =
            skep_arena_printf(run->arena, "%s\n(From the Spark cluster at %s%s.)", failure->message,
                              run->address, run->has_sent ? "" : ", as it set up this session");
        skep_error_set(&error, condition_like(failure), SKEP_NO_SPAN, "%s", run->error_text);
    }
    return error;
}

const char *skep_remote_run_get_error_text(const SkepRemoteRun *run)
{
    return run->error_text;
}

static void *run_on_cluster(void *data)
{
    SkepRemoteRun *run = data;
    GError *failure = NULL;
    GError *error = NULL;
    if (!(open_session(run, &failure) && replay_session(run, &failure) && execute(run, &failure)))
        error = explain_failure(run, failure);
    g_clear_error(&failure);
    g_clear_pointer(&run->client, skep_client_close);
    run->sink->finish(run->sink, error);
    return NULL;
}

void skep_remote_run_start(SkepRemoteRun *run, SkepSink *sink)
{
    run->sink = sink;
    GError *error = NULL;
    if (!read_url(run, &error)) {
        sink->finish(sink, error);
        return;
    }
    GThread *thread = g_thread_try_new("cluster", run_on_cluster, run, NULL);
    if (thread != NULL) {
        g_thread_unref(thread);
        return;
    }
    skep_error_set(&error, SKEP_ERROR_LIMIT_EXCEEDED, SKEP_NO_SPAN,
                   "Cannot start a thread to speak to the Spark cluster.");
    sink->finish(sink, error);
}
