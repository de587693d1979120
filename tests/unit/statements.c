/* statements.c - runs SQL in an engine of the test's own, without a server. */
#include "unit/statements.h"

#include <ftw.h>
#include <stdio.h>

#include "query/query_execution.h"
#include "vector/value_text.h"

typedef struct {
    SkepSink sink;
    const SkepTimeZone *zone;
    GString *text;
    GMutex lock;
    GCond finished;
    bool is_finished;
    GError *error;
} TextSink;

static bool consume(SkepSink *sink, size_t worker, const SkepBatch *batch, void **parcel,
                    GError **error)
{
    GString *text = g_string_new(NULL);
    for (size_t row = 0; row < batch->n_rows; row++) {
        for (size_t i = 0; i < batch->n_columns; i++) {
            if (skep_vector_is_null(&batch->columns[i], row))
                g_string_append(text, "NULL");
            else
                skep_value_append_text(text, &batch->columns[i], row, SKEP_TEXT_CLIENT,
                                       ((TextSink *) sink)->zone);
            g_string_append_c(text, i + 1 < batch->n_columns ? '\t' : '\n');
        }
    }
    *parcel = text;
    return true;
}

static void discard(SkepSink *sink, void *parcel)
{
    g_string_free(parcel, true);
}

static SkepFlow deliver(SkepSink *sink, void *parcel)
{
    const GString *text = parcel;
    g_string_append_len(((TextSink *) sink)->text, text->str, (gssize) text->len);
    discard(sink, parcel);
    return SKEP_FLOW_MORE;
}

static void finish(SkepSink *sink, GError *error)
{
    TextSink *text_sink = (TextSink *) sink;
    g_mutex_lock(&text_sink->lock);
    text_sink->error = error;
    text_sink->is_finished = true;
    g_cond_signal(&text_sink->finished);
    g_mutex_unlock(&text_sink->lock);
}

static bool await_finish(TextSink *sink, GTimeSpan patience)
{
    int64_t deadline = g_get_monotonic_time() + patience;
    g_mutex_lock(&sink->lock);
    while (!sink->is_finished && g_cond_wait_until(&sink->finished, &sink->lock, deadline))
        continue;
    bool is_finished = sink->is_finished;
    g_mutex_unlock(&sink->lock);
    return is_finished;
}

static void collect_rows(SkepQueryExecution *execution, GTimeSpan patience, GString *text,
                         GError **error)
{
    TextSink sink = {
        .sink = { consume, deliver, discard, finish },
        .zone = skep_query_execution_get_context(execution)->time_zone,
        .text = text,
    };
    g_mutex_init(&sink.lock);
    g_cond_init(&sink.finished);
    skep_query_execution_start(execution, &sink.sink);
    while (!await_finish(&sink, patience))
        skep_query_execution_cancel(execution);
    g_cond_clear(&sink.finished);
    g_mutex_clear(&sink.lock);
    *error = sink.error;
}

char *skep_test_run(SkepTestEngine *engine, const char *sql, bool *succeeded)
{
    g_autoptr(SkepQueryExecution) execution = skep_query_execution_new(
        engine->sql_context, skep_sql_context_copy_settings(engine->sql_context), sql, strlen(sql));
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    if (skep_query_execution_prepare(execution, &error) &&
        skep_query_execution_schema(execution) != NULL)
        collect_rows(execution, engine->patience, text, &error);
    *succeeded = error == NULL;
    if (error != NULL)
        return skep_query_execution_describe_error(execution, error);
    return g_strndup(text->str, text->len > 0 ? text->len - 1 : 0);
}

SkepTestEngine *skep_test_engine_open(void)
{
    SkepTestEngine *engine = g_new0(SkepTestEngine, 1);
    g_autoptr(GError) error = NULL;
    engine->folder = g_dir_make_tmp("skep-unit-XXXXXX", NULL);
    engine->settings = skep_settings_new(NULL);
    engine->patience = G_TIME_SPAN_HOUR;
    skep_settings_set(engine->settings, SKEP_SCOPE_DAEMON, skep_setting_time_zone.name, "UTC",
                      &error);
    g_assert_no_error(error);
    SkepEngineOptions options = { .data_directory = engine->folder, .settings = engine->settings };
    engine->engine = skep_engine_new(&options, &error);
    g_assert_no_error(error);
    engine->sql_context = skep_sql_context_new(engine->engine, "tester");
    return engine;
}

static int remove_entry(const char *path, const struct stat *details, int kind, struct FTW *place)
{
    return remove(path);
}

void skep_test_remove_folder(const char *folder)
{
    g_assert_no_errno(nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS));
}

void skep_test_engine_close(SkepTestEngine *engine)
{
    skep_sql_context_free(engine->sql_context);
    skep_engine_free(engine->engine);
    skep_settings_free(engine->settings);
    skep_test_remove_folder(engine->folder);
    g_free(engine->folder);
    g_free(engine);
}
