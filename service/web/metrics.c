/* metrics.c - the daemon's figures in Prometheus's text format. */
#include "service/web/metrics.h"

#include <inttypes.h>

#define DURATION "skep_statement_duration_seconds"

static void describe(GString *text, const char *name, const char *type, const char *help)
{
    g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* Prometheus's names say which are counters. */
static void write_metric(GString *text, const char *name, double value, const char *help)
{
    describe(text, name, g_str_has_suffix(name, "_total") ? "counter" : "gauge", help);
    g_string_append_printf(text, "%s %.15g\n", name, value);
}

static void write_states(GString *text, const char *name, const SkepQueryTotals *queries,
                         SkepQueryState first, SkepQueryState end)
{
    for (size_t state = first; state < end; state++)
        g_string_append_printf(text, "%s{state=\"%s\"} %" PRId64 "\n", name,
                               skep_query_state_names[state], queries->n_queries[state]);
}

static void write_durations(GString *text, const SkepReading *reading)
{
    const SkepQueryTotals *queries = &reading->queries;
    int64_t count = skep_reading_count_ended(reading);
    describe(text, DURATION, "histogram", "How long the statements that have ended took.");
    for (size_t i = 0; i < SKEP_N_DURATION_BOUNDS; i++)
        g_string_append_printf(text, DURATION "_bucket{le=\"%g\"} %" PRId64 "\n",
                               skep_duration_bounds[i], queries->n_within[i]);
    g_string_append_printf(text, DURATION "_bucket{le=\"+Inf\"} %" PRId64 "\n", count);
    g_string_append_printf(text, DURATION "_sum %.6f\n", (double) queries->microseconds / 1e6);
    g_string_append_printf(text, DURATION "_count %" PRId64 "\n", count);
}

static void write_statements(GString *text, const SkepReading *reading)
{
    const SkepQueryTotals *queries = &reading->queries;
    describe(text, "skep_statements", "gauge", "Statements that are at work.");
    write_states(text, "skep_statements", queries, SKEP_QUERY_QUEUED, SKEP_QUERY_FINISHED);
    describe(text, "skep_statements_ended_total", "counter", "Statements that have ended.");
    write_states(text, "skep_statements_ended_total", queries, SKEP_QUERY_FINISHED,
                 SKEP_N_QUERY_STATES);
    write_durations(text, reading);
    write_metric(text, "skep_queued_seconds_total", (double) queries->queued_microseconds / 1e6,
                 "How long the statements that have ended waited for memory.");
    write_metric(text, "skep_rows_total", (double) queries->n_rows,
                 "Rows that statements returned or wrote.");
}

void skep_metrics_write(GString *text, const SkepReading *reading, size_t n_connections,
                        int64_t started)
{
    write_statements(text, reading);
    write_metric(text, "skep_sessions", (double) reading->n_sessions, "Open sessions.");
    write_metric(text, "skep_connections", (double) n_connections, "Open connections.");
    write_metric(text, "skep_memory_limit_bytes", (double) skep_memory_limit(),
                 "What skep.memory.limit allows.");
    write_metric(text, "skep_memory_statement_bytes", (double) reading->firm_bytes,
                 "Memory that statements and their results hold.");
    write_metric(text, "skep_memory_cache_bytes", (double) reading->cache_bytes,
                 "Memory that the column cache holds, and gives up on demand.");
    write_metric(text, "skep_spill_bytes", (double) reading->spill_bytes,
                 "Disk that spill files take.");
    write_metric(text, "process_cpu_seconds_total", reading->processor_seconds,
                 "Processor time that the daemon has used.");
    write_metric(text, "process_start_time_seconds", (double) started / 1e3,
                 "When the daemon started, since 1970.");
}
