/* engine_targets.c - takes bytes as a statement, a file, a JSON path or a date pattern. */
#include <fcntl.h>
#include <sys/stat.h>

#include "parser/parser.h"
#include "types/date_pattern.h"
#include "types/slice.h"
#include "unit/targets/targets.h"

#define MAX_ROWS "5000" /* a few bytes of run lengths can stand for any number */

/* Takes the text. Any error is a good outcome, but for one that blames Skep itself. */
static bool run(SkepTestEngine *engine, char *sql)
{
    bool succeeded;
    g_autofree char *outcome = skep_test_run(engine, sql, &succeeded);
    if (!succeeded && g_str_has_prefix(outcome, "[INTERNAL_ERROR"))
        g_error("%s", outcome);
    g_free(sql);
    return succeeded;
}

/* Commands are only parsed, so that one input does not change what the next one does. */
void skep_fuzz_sql(SkepTestEngine *engine, const uint8_t *bytes, size_t length)
{
    const char *sql = (const char *) bytes;
    g_autoptr(SkepContext) context = skep_context_new(engine->settings);
    g_autoptr(GError) error = NULL;
    const SkepPlan *plan = skep_parse_statement(context, sql, length, &error);
    if (plan == NULL)
        g_free(skep_error_describe(error, sql, length));
    else if (plan->kind != SKEP_PLAN_COMMAND)
        run(engine, g_strndup(sql, length));
}

/* Each file gets a time of its own, or the engine could take it for the one before. */
static char *save_input(const SkepTestEngine *engine, const uint8_t *bytes, size_t length)
{
    static time_t n_saved;
    char *path = g_build_filename(engine->folder, "warehouse", "input", NULL);
    g_assert_true(g_file_set_contents_full(path, length > 0 ? (const char *) bytes : "",
                                           (gssize) length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    n_saved++;
    const struct timespec times[] = { { n_saved }, { n_saved } };
    g_assert_no_errno(utimensat(AT_FDCWD, path, times, 0));
    return path;
}

/* The second query names the seeds' columns, so that statistics and indexes are read. */
static void read_columnar(SkepTestEngine *engine, const char *format, const uint8_t *bytes,
                          size_t length)
{
    g_autofree char *path = save_input(engine, bytes, length);
    g_autofree char *query = g_strdup_printf("SELECT * FROM %s.`%s`", format, path);
    if (run(engine, g_strconcat(query, " LIMIT " MAX_ROWS, NULL)))
        run(engine, g_strconcat(query, " WHERE id > 5 AND word < 'n' LIMIT " MAX_ROWS, NULL));
}

void skep_fuzz_parquet(SkepTestEngine *engine, const uint8_t *bytes, size_t length)
{
    read_columnar(engine, "parquet", bytes, length);
}

void skep_fuzz_orc(SkepTestEngine *engine, const uint8_t *bytes, size_t length)
{
    read_columnar(engine, "orc", bytes, length);
}

/* The first byte chooses how the rest is read. */
void skep_fuzz_csv(SkepTestEngine *engine, const uint8_t *bytes, size_t length)
{
    static const char *const options[] = {
        "",
        ", format => 'csv', dateOrder => 'DMY'",
        ", format => 'csv', encoding => 'UTF-16'",
        ", format => 'csv', multiLine => true, escape => '\\\\', comment => '#'",
        ", format => 'csv', sep => '::', mode => 'PERMISSIVE', schema => 'a INT, b STRING, c DATE'",
        ", format => 'json'",
    };
    if (length == 0)
        return;
    g_autofree char *path = save_input(engine, bytes + 1, length - 1);
    run(engine, g_strdup_printf("SELECT * FROM read_files('%s'%s)", path,
                                options[bytes[0] % G_N_ELEMENTS(options)]));
}

/* The first line, and the rest. */
static void split_line(const uint8_t *bytes, size_t length, SkepSlice *line, SkepSlice *rest)
{
    const char *text = (const char *) bytes;
    size_t end = 0;
    while (end < length && text[end] != '\n')
        end++;
    size_t start = MIN(end + 1, length);
    *line = (SkepSlice){ text, end };
    *rest = (SkepSlice){ text + start, length - start };
}

static char *string_literal(SkepSlice text)
{
    GString *literal = g_string_new("CAST(X'");
    for (size_t i = 0; i < text.length; i++)
        g_string_append_printf(literal, "%02x", (uint8_t) text.bytes[i]);
    return g_string_free(g_string_append(literal, "' AS STRING)"), false);
}

/* A path, and below it a document. */
void skep_fuzz_json(SkepTestEngine *engine, const uint8_t *bytes, size_t length)
{
    SkepSlice line;
    SkepSlice rest;
    split_line(bytes, length, &line, &rest);
    g_autofree char *path = string_literal(line);
    g_autofree char *document = string_literal(rest);
    run(engine, g_strdup_printf("SELECT get_json_object(document, path), try_variant_get("
                                "try_parse_json(document), path, 'variant') "
                                "FROM VALUES (%s, %s) AS input(path, document)",
                                path, document));
}

static void write_instant(const SkepContext *context, const SkepDatePattern *pattern,
                          int64_t instant)
{
    g_autofree char *text = g_malloc(skep_date_pattern_room(pattern) + 1);
    size_t length = skep_date_pattern_write(pattern, text, instant, context->time_zone);
    g_assert_cmpuint(length, <=, skep_date_pattern_room(pattern));
}

static void use_pattern(const SkepContext *context, SkepSlice source, SkepSlice text)
{
    const SkepDatePattern *writer = skep_date_pattern_new(
        context->arena, context->settings, source.bytes, source.length, SKEP_PATTERN_WRITES, NULL);
    const SkepDatePattern *reader = skep_date_pattern_new(
        context->arena, context->settings, source.bytes, source.length, SKEP_PATTERN_READS, NULL);
    int64_t instant = INT64_MIN;
    if (reader != NULL &&
        !skep_date_pattern_read(reader, text.bytes, text.length, context->time_zone, &instant))
        skep_date_pattern_is_disputed(reader, text.bytes, text.length);
    if (writer == NULL)
        return;
    write_instant(context, writer, instant);
    write_instant(context, writer, INT64_MAX);
}

/* A pattern, and below it a text to read with it. */
void skep_fuzz_date_pattern(SkepTestEngine *engine, const uint8_t *bytes, size_t length)
{
    static const char *const policies[] = { "EXCEPTION", "LEGACY" };
    SkepSlice source;
    SkepSlice text;
    split_line(bytes, length, &source, &text);
    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++) {
        g_autoptr(SkepSettings) settings = skep_settings_new(engine->settings);
        skep_settings_set(settings, SKEP_SCOPE_SESSION, "spark.sql.legacy.timeParserPolicy",
                          policies[i], NULL);
        skep_settings_set(settings, SKEP_SCOPE_SESSION, skep_setting_time_zone.name,
                          "America/Argentina/Buenos_Aires", NULL);
        g_autoptr(SkepContext) context = skep_context_new(settings);
        use_pattern(context, source, text);
    }
}
