/* system_tables.c - the rows of the database `system`; docs/monitoring.md explains the columns. */
#include "service/monitor/system_tables.h"

#include "plan/rule_totals.h"
#include "service/monitor/redact.h"
#include "storage/cache/report.h"

/* The row copies it. */
static void put_owned_text(SkepRowWriter *row, char *text)
{
    skep_put_text(row, text);
    g_free(text);
}

static void put_count(SkepRowWriter *row, int64_t count)
{
    skep_put_number(row, true, count);
}

static SkepViewer viewer_of(const SkepSystemCall *call)
{
    return (SkepViewer){ call->context->user, call->is_administrator };
}

static void put_cached_table(const SkepCacheUse *use, void *row)
{
    skep_put_text(row, use->location);
    put_count(row, (int64_t) use->n_files);
    put_count(row, (int64_t) use->n_columns);
    put_count(row, (int64_t) use->n_values);
    put_count(row, (int64_t) use->column_bytes);
    put_count(row, (int64_t) use->footer_bytes);
}

static bool fill_cache(const SkepSystemCall *call, GError **error)
{
    if (!call->is_administrator)
        return skep_fail(error, SKEP_ERROR_INSUFFICIENT_PERMISSIONS,
                         "Only administrators may read system.cache.");
    SkepCache *cache = skep_engine_get_cache(skep_cli_service_get_engine(call->owner));
    skep_cache_report(cache, put_cached_table, call->row);
    return true;
}

static void put_query(SkepRowWriter *row, const SkepQueryRecord *record)
{
    int64_t started = record->started * G_TIME_SPAN_MILLISECOND;
    put_owned_text(row, skep_query_id(&record->query));
    put_owned_text(row, skep_handle_text(&record->session));
    skep_put_text(row, record->user);
    skep_put_text(row, skep_query_state_names[record->state]);
    put_owned_text(row, skep_redact_statement(record->text));
    put_count(row, started);
    skep_put_number(row, skep_query_has_ended(record), started + record->microseconds);
    skep_put_double(row, (double) record->microseconds / 1e6);
    skep_put_double(row, (double) record->queued_microseconds / 1e6);
    skep_put_double(row, record->measures.progress);
    put_count(row, record->n_rows);
    put_count(row, (int64_t) record->measures.memory);
    put_count(row, (int64_t) record->measures.peak_memory);
    skep_put_text(row, record->ran_on != NULL ? record->ran_on : "local");
    skep_put_text(row, record->ran_on_reason);
    put_owned_text(row, skep_query_record_error_class(record));
    skep_put_text(row, skep_query_record_error_message(record));
}

static bool fill_queries(const SkepSystemCall *call, GError **error)
{
    SkepViewer viewer = viewer_of(call);
    g_autoptr(GPtrArray) records =
        skep_query_log_list(skep_cli_service_get_queries(call->owner), &viewer);
    for (guint i = 0; i < records->len; i++)
        put_query(call->row, records->pdata[i]);
    return true;
}

static bool fill_rules(const SkepSystemCall *call, GError **error)
{
    for (const SkepRuleTotals *totals = skep_rule_totals_next(NULL); totals != NULL;
         totals = skep_rule_totals_next(totals)) {
        const SkepRule *rule = totals->rule;
        skep_put_text(call->row, rule->name);
        put_count(call->row, totals->runs);
        put_count(call->row, totals->effective_runs);
        skep_put_double(call->row, (double) totals->nanoseconds / 1e9);
        skep_put_double(call->row, (double) totals->effective_nanoseconds / 1e9);
    }
    return true;
}

static bool fill_sessions(const SkepSystemCall *call, GError **error)
{
    SkepViewer viewer = viewer_of(call);
    g_autoptr(GPtrArray) sessions =
        skep_session_manager_list(skep_cli_service_get_sessions(call->owner), &viewer);
    SkepRowWriter *row = call->row;
    for (guint i = 0; i < sessions->len; i++) {
        SkepSession *session = sessions->pdata[i];
        SkepSessionCatalog *catalog = skep_sql_context_get_catalog(session->sql_context);
        put_owned_text(row, skep_handle_text(&session->handle));
        skep_put_text(row, session->user);
        put_owned_text(row, session->owner != NULL ? g_utf8_make_valid(session->owner, -1) : NULL);
        skep_put_text(row, session->address);
        skep_put_text(row, skep_session_catalog_database(catalog, row->arena));
        put_count(row, session->opened);
        skep_put_double(row, skep_session_idle_seconds(session));
        put_count(row, session->n_statements);
    }
    return true;
}

static bool fill_settings(const SkepSystemCall *call, GError **error)
{
    for (const SkepSetting *const *each = skep_declared_settings; *each != NULL; each++) {
        const SkepSetting *setting = *each;
        const char *value = skep_settings_lookup(call->context->settings, setting->name);
        skep_put_text(call->row, setting->name);
        skep_put_text(call->row, skep_setting_is_secret(setting->name) ? SKEP_REDACTED : value);
        skep_put_text(call->row, setting->default_value);
        skep_put_text(call->row, setting->scope == SKEP_SCOPE_SESSION ? "session" : "daemon");
        skep_put_text(call->row, setting->doc);
    }
    return true;
}

static const SkepSystemTable tables[] = {
    { "cache",
      "location STRING, files BIGINT, cached_columns BIGINT, cached_values BIGINT, "
      "column_bytes BIGINT, footer_bytes BIGINT",
      fill_cache },
    { "queries",
      "query_id STRING, session_id STRING, user_name STRING, state STRING, statement STRING, "
      "started TIMESTAMP_LTZ, ended TIMESTAMP_LTZ, seconds DOUBLE, queued_seconds DOUBLE, "
      "progress DOUBLE, row_count BIGINT, memory_bytes BIGINT, peak_memory_bytes BIGINT, "
      "ran_on STRING, ran_on_reason STRING, error_class STRING, error STRING",
      fill_queries },
    { "rules",
      "rule STRING, runs BIGINT, effective_runs BIGINT, seconds DOUBLE, effective_seconds DOUBLE",
      fill_rules },
    { "sessions",
      "session_id STRING, user_name STRING, signed_in_as STRING, address STRING, "
      "database_name STRING, opened TIMESTAMP_LTZ, idle_seconds DOUBLE, statements BIGINT",
      fill_sessions },
    { "settings",
      "name STRING, value STRING, default_value STRING, scope STRING, description STRING",
      fill_settings },
};

SkepSystemTables skep_system_tables_of(SkepCliService *cli)
{
    return (SkepSystemTables){ tables, G_N_ELEMENTS(tables), cli };
}
