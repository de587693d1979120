/* documents.c - the JSON that the page asks for. */
#include "service/web/documents.h"

#include "service/monitor/json.h"
#include "service/monitor/redact.h"

/* The page asks each second. The system tables have all the rest. */
#define MAX_LISTED 200
#define MAX_LISTED_CHARACTERS 240
#define MAX_PLAN_NODES 1000

static void write_query(yajl_gen json, const SkepQueryRecord *record, const char *statement)
{
    g_autofree char *query_id = skep_query_id(&record->query);
    g_autofree char *session_id = skep_handle_text(&record->session);
    g_autofree char *error_class = skep_query_record_error_class(record);
    skep_json_text(json, "id", query_id);
    skep_json_text(json, "session", session_id);
    skep_json_text(json, "user", record->user);
    skep_json_text(json, "address", record->address);
    skep_json_text(json, "state", skep_query_state_names[record->state]);
    skep_json_text(json, "statement", statement);
    skep_json_count(json, "started", record->started);
    skep_json_real(json, "seconds", (double) record->microseconds / 1e6);
    skep_json_real(json, "queuedSeconds", (double) record->queued_microseconds / 1e6);
    skep_json_real(json, "progress", record->measures.progress);
    skep_json_count(json, "rows", record->n_rows);
    skep_json_count(json, "memory", (int64_t) record->measures.memory);
    skep_json_count(json, "peakMemory", (int64_t) record->measures.peak_memory);
    skep_json_text(json, "errorClass", error_class);
}

static void write_queries(yajl_gen json, const GPtrArray *records)
{
    skep_json_key(json, "queries");
    yajl_gen_array_open(json);
    for (guint i = 0; i < MIN(records->len, MAX_LISTED); i++) {
        const SkepQueryRecord *record = records->pdata[i];
        g_autofree char *statement = skep_redact_statement(record->text);
        if (g_utf8_strlen(statement, -1) > MAX_LISTED_CHARACTERS)
            *g_utf8_offset_to_pointer(statement, MAX_LISTED_CHARACTERS) = '\0';
        yajl_gen_map_open(json);
        write_query(json, record, statement);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_session(yajl_gen json, SkepSession *session, SkepArena *arena)
{
    g_autofree char *session_id = skep_handle_text(&session->handle);
    SkepSessionCatalog *catalog = skep_sql_context_get_catalog(session->sql_context);
    yajl_gen_map_open(json);
    skep_json_text(json, "id", session_id);
    skep_json_text(json, "user", session->user);
    skep_json_text(json, "signedInAs", session->owner);
    skep_json_text(json, "address", session->address);
    skep_json_text(json, "database", skep_session_catalog_database(catalog, arena));
    skep_json_count(json, "opened", session->opened / G_TIME_SPAN_MILLISECOND);
    skep_json_real(json, "idleSeconds", skep_session_idle_seconds(session));
    skep_json_count(json, "statements", session->n_statements);
    yajl_gen_map_close(json);
}

/* The newest first. */
static void write_sessions(yajl_gen json, const GPtrArray *sessions)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    skep_json_key(json, "sessions");
    yajl_gen_array_open(json);
    for (guint i = 0; i < MIN(sessions->len, MAX_LISTED); i++)
        write_session(json, sessions->pdata[sessions->len - 1 - i], arena);
    yajl_gen_array_close(json);
}

static void write_reading(yajl_gen json, const SkepReading *reading)
{
    const int64_t *n_queries = reading->queries.n_queries;
    yajl_gen_map_open(json);
    skep_json_count(json, "time", reading->time);
    skep_json_count(json, "running", n_queries[SKEP_QUERY_RUNNING] + n_queries[SKEP_QUERY_PAUSED]);
    skep_json_count(json, "queued", n_queries[SKEP_QUERY_QUEUED]);
    skep_json_count(json, "ended", skep_reading_count_ended(reading));
    skep_json_count(json, "failed", n_queries[SKEP_QUERY_FAILED]);
    skep_json_count(json, "rows", reading->queries.n_rows);
    skep_json_count(json, "sessions", (int64_t) reading->n_sessions);
    skep_json_count(json, "memory", (int64_t) reading->firm_bytes);
    skep_json_count(json, "cache", (int64_t) reading->cache_bytes);
    skep_json_count(json, "spill", (int64_t) reading->spill_bytes);
    skep_json_real(json, "processorSeconds", reading->processor_seconds);
    yajl_gen_map_close(json);
}

void skep_document_overview(GString *text, SkepCliService *cli, const SkepViewer *viewer,
                            const GArray *readings, int64_t started)
{
    g_autoptr(GPtrArray) records = skep_query_log_list(skep_cli_service_get_queries(cli), viewer);
    g_autoptr(GPtrArray) sessions =
        skep_session_manager_list(skep_cli_service_get_sessions(cli), viewer);
    yajl_gen json = skep_json_new(text);
    yajl_gen_map_open(json);
    skep_json_text(json, "version", PACKAGE_VERSION);
    skep_json_text(json, "host", g_get_host_name());
    skep_json_text(json, "user", viewer->user);
    skep_json_text(json, "sees", viewer->is_administrator ? "all" : "own");
    skep_json_count(json, "started", started);
    skep_json_count(json, "memoryLimit", (int64_t) skep_memory_limit());
    skep_json_count(json, "queryCount", records->len);
    skep_json_count(json, "sessionCount", sessions->len);
    write_queries(json, records);
    write_sessions(json, sessions);
    skep_json_key(json, "readings");
    yajl_gen_array_open(json);
    for (guint i = 0; i < readings->len; i++)
        write_reading(json, &g_array_index(readings, SkepReading, i));
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    yajl_gen_free(json);
}

/* A node's details repeat the statement's values, and those of the views that it reads. */
static void write_node(yajl_gen json, const SkepProfileNode *node, bool hides_details)
{
    size_t name_length = strcspn(node->text, " ");
    g_autofree char *name = g_strndup(node->text, name_length);
    yajl_gen_map_open(json);
    skep_json_text(json, "name", name);
    if (!hides_details && !skep_text_may_hold_secret(node->text))
        skep_json_text(json, "details", node->text + name_length);
    skep_json_count(json, "depth", (int64_t) node->depth);
    skep_json_real(json, "estimate", node->estimated_rows > 0 ? node->estimated_rows : -1);
    skep_json_count(json, "rows", node->has_rows ? node->n_rows : -1);
    skep_json_real(json, "seconds", node->has_time ? (double) node->nanoseconds / 1e9 : -1);
    yajl_gen_map_close(json);
}

static void write_plan(yajl_gen json, const SkepProfile *profile, bool hides_details)
{
    skep_json_count(json, "nodeCount", (int64_t) profile->n_nodes);
    skep_json_key(json, "plan");
    yajl_gen_array_open(json);
    for (size_t i = 0; i < MIN(profile->n_nodes, MAX_PLAN_NODES); i++)
        write_node(json, &profile->nodes[i], hides_details);
    yajl_gen_array_close(json);
}

static const SkepQueryRecord *find_record(const GPtrArray *records, const char *query_id)
{
    for (guint i = 0; i < records->len; i++) {
        const SkepQueryRecord *record = records->pdata[i];
        g_autofree char *id = skep_query_id(&record->query);
        if (strcmp(id, query_id) == 0)
            return record;
    }
    return NULL;
}

bool skep_document_query(GString *text, SkepCliService *cli, const SkepViewer *viewer,
                         const char *query_id)
{
    g_autoptr(GPtrArray) records = skep_query_log_list(skep_cli_service_get_queries(cli), viewer);
    const SkepQueryRecord *record = find_record(records, query_id);
    if (record == NULL)
        return false;
    g_autofree char *statement = skep_redact_statement(record->text);
    yajl_gen json = skep_json_new(text);
    yajl_gen_map_open(json);
    write_query(json, record, statement);
    skep_json_text(json, "error", skep_query_record_error_message(record));
    skep_json_text(json, "ranOn", record->ran_on);
    skep_json_text(json, "ranOnReason", record->ran_on_reason);
    if (record->measures.profile != NULL)
        write_plan(json, record->measures.profile, skep_text_may_hold_secret(record->text));
    yajl_gen_map_close(json);
    yajl_gen_free(json);
    return true;
}
