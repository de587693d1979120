/* execute_statement.c - chooses the operation for a statement. */
#include "service/operation/execute_statement.h"

#include "parser/parser.h"
#include "service/background.h"
#include "service/monitor/audit.h"
#include "service/monitor/redact.h"
#include "service/operation/local_operation.h"
#include "service/operation/sql_operation.h"
#include "service/session/variables.h"

#define MAX_TIMEOUT_SECONDS INT32_MAX
#define MAX_LOGGED_BYTES ((size_t) 16 << 10)
#define MAX_AUDITED_BYTES ((size_t) 1 << 20)

const SkepSetting skep_setting_query_timeout = {
    .name = "hive.query.timeout.seconds",
    .type = SKEP_SETTING_DURATION,
    .default_value = "0s",
    .default_unit = "s",
    .doc = "How long a statement may run; 0 for no limit. Of the server's limit, the "
           "session's and the client's, the shortest holds.",
};

const SkepSetting skep_setting_spark_query_timeout = {
    .name = "spark.sql.thriftServer.queryTimeout",
    .type = SKEP_SETTING_DURATION,
    .default_value = "0s",
    .default_unit = "s",
    .doc = "Spark's name for hive.query.timeout.seconds. The shorter of the two holds.",
};

static const SkepCommandProcessor *const processors[] = {
    &skep_set_processor,           &skep_reset_processor,           &skep_add_resource_processor,
    &skep_list_resource_processor, &skep_delete_resource_processor, &skep_dfs_processor,
    &skep_kill_processor,
};

/* The first words of SQL that never gives rows. */
static const char *const silent_statements[] = {
    "ALTER",  "ANALYZE", "CACHE",    "CLEAR",   "COMMENT", "CREATE", "DECLARE",
    "DELETE", "DROP",    "INSERT",   "LOAD",    "MERGE",   "MSCK",   "REFRESH",
    "REPAIR", "REPLACE", "TRUNCATE", "UNCACHE", "UPDATE",  "USE",    NULL,
};

typedef struct {
    const char *text;
    size_t start, end;
} Word;

typedef struct {
    const SkepCommandProcessor *processor;
    char arguments[];
} HiveCommand;

static Word word_after(const char *text, size_t length, size_t offset)
{
    Word word = { text, offset + skep_skip_comments(text + offset, length - offset), 0 };
    word.end = word.start;
    while (word.end < length && (g_ascii_isalnum(text[word.end]) || text[word.end] == '_'))
        word.end++;
    return word;
}

static bool word_is(Word word, const char *keyword)
{
    return word.end - word.start == strlen(keyword) &&
           g_ascii_strncasecmp(word.text + word.start, keyword, strlen(keyword)) == 0;
}

static bool word_is_among(Word word, const char *const *keywords)
{
    for (; keywords != NULL && *keywords != NULL; keywords++) {
        if (word_is(word, *keywords))
            return true;
    }
    return false;
}

/* SET VAR x = 1 is SQL, but SET var = 1 and SET var.x = 1 are not. */
static bool continues_as_sql(const SkepCommandProcessor *processor, Word first, size_t length)
{
    Word second = word_after(first.text, length, first.end);
    if (!word_is_among(second, processor->sql_words))
        return false;
    size_t next = word_after(first.text, length, second.end).start;
    return next < length && strchr("=.:;-", first.text[next]) == NULL;
}

const SkepCommandProcessor *skep_command_processor_for(const char *text, size_t length,
                                                       size_t *arguments)
{
    Word first = word_after(text, length, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(processors); i++) {
        if (word_is(first, processors[i]->word) &&
            !continues_as_sql(processors[i], first, length)) {
            *arguments = first.end;
            return processors[i];
        }
    }
    return NULL;
}

static bool run_hive_command(SkepSession *session, SkepContext *context, const void *request,
                             const SkepRows **rows, GError **error)
{
    const HiveCommand *command = request;
    SkepProcessorCall call = { session, context, command->arguments, NULL };
    bool succeeded = command->processor->run(&call, error);
    *rows = call.rows;
    return succeeded;
}

/* Without white space at either end, or final semicolons. */
static HiveCommand *hive_command_new(const SkepCommandProcessor *processor, const char *arguments)
{
    arguments += skep_skip_comments(arguments, strlen(arguments));
    size_t length = strlen(arguments);
    while (length > 0 && (g_ascii_isspace(arguments[length - 1]) || arguments[length - 1] == ';'))
        length--;
    HiveCommand *command = g_malloc0(sizeof *command + length + 1);
    command->processor = processor;
    memcpy(command->arguments, arguments, length);
    return command;
}

/* A session may shorten the server's limit, but not lift it. */
static int64_t deadline_for(const SkepSession *session, const SkepSettings *settings,
                            int64_t timeout_seconds)
{
    const int64_t limits[] = {
        CLAMP(timeout_seconds, 0, MAX_TIMEOUT_SECONDS) * 1000,
        skep_settings_number(settings, &skep_setting_query_timeout),
        skep_settings_number(settings, &skep_setting_spark_query_timeout),
        skep_settings_number(session->daemon_settings, &skep_setting_query_timeout),
        skep_settings_number(session->daemon_settings, &skep_setting_spark_query_timeout),
    };
    int64_t shortest = (int64_t) MAX_TIMEOUT_SECONDS * 1000;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (limits[i] > 0)
            shortest = MIN(shortest, limits[i]);
    }
    return skep_monotonic_milliseconds() + shortest;
}

/* Takes the settings. A handle says whether there is a result before the statement has been
 * parsed. Spark always says that there is, and Hive only if there may be. */
static SkepOperation *choose_operation(SkepSession *session, SkepSettings *settings,
                                       const GString *sql)
{
    bool as_spark = skep_settings_number(settings, &skep_setting_layouts) == SKEP_DIALECT_SQL;
    size_t offset = 0;
    const SkepCommandProcessor *processor = skep_command_processor_for(sql->str, sql->len, &offset);
    if (processor == NULL) {
        SkepOperation *operation = skep_sql_operation_new(session, settings, sql->str, sql->len);
        operation->has_result_set =
            as_spark || !word_is_among(word_after(sql->str, sql->len, 0), silent_statements);
        return operation;
    }
    HiveCommand *command = hive_command_new(processor, sql->str + offset);
    SkepOperation *operation =
        skep_local_operation_new(SKEP_T_OPERATION_TYPE_EXECUTE_STATEMENT, session, settings,
                                 run_hive_command, command, g_free);
    operation->has_result_set =
        as_spark || (processor->gives_rows != NULL && processor->gives_rows(command->arguments));
    return operation;
}

/* A command reads its arguments as a C string, and must not act on the first part of them. */
static bool check_no_nul_in_command(const GString *sql, GError **error)
{
    size_t offset = 0;
    return strlen(sql->str) == sql->len ||
           skep_command_processor_for(sql->str, sql->len, &offset) == NULL ||
           skep_fail(error, SKEP_ERROR_PARSE_SYNTAX_ERROR, "The command holds a NUL character.");
}

static void audit_start(const SkepOperation *operation, const char *text, size_t length)
{
    const SkepSession *session = operation->session;
    SkepAuditLine line;
    if (!skep_audit_begin(&line, "statement_started", session->user, session->address))
        return;
    g_autofree char *session_id = skep_handle_text(&session->handle);
    g_autofree char *query_id = skep_query_id(&operation->handle);
    g_autofree char *beginning = g_strndup(text, MIN(length, MAX_AUDITED_BYTES));
    g_autofree char *shown = skep_redact_statement(beginning);
    skep_json_text(line.json, "session_id", session_id);
    skep_json_text(line.json, "query_id", query_id);
    skep_json_text(line.json, "statement", shown);
    skep_json_count(line.json, "bytes", (int64_t) length);
    skep_audit_end(&line);
}

/* The logs show what ran, unless its variables may have brought a secret in. */
static void keep_text(SkepOperation *operation, const SkepStatement *statement, const GString *sql)
{
    const char *text = sql->str;
    size_t length = sql->len;
    if (memmem(statement->text, statement->length, "${", 2) != NULL) {
        g_autofree char *sent = g_strndup(statement->text, statement->length);
        if (skep_text_may_hold_secret(sent)) {
            text = statement->text;
            length = statement->length;
        }
    }
    operation->text = skep_arena_strndup(operation->arena, text, MIN(length, MAX_LOGGED_BYTES));
    operation->session->n_statements++;
    audit_start(operation, text, length);
}

SkepOperation *skep_execute_statement_operation_new(SkepSession *session,
                                                    const SkepStatement *statement, GError **error)
{
    g_autoptr(SkepSettings) settings =
        skep_session_statement_settings(session, statement->overlay, error);
    if (settings == NULL)
        return NULL;
    g_autoptr(GString) sql = skep_substitute_variables(settings, session->daemon_settings,
                                                       statement->text, statement->length, error);
    if (sql == NULL || !check_no_nul_in_command(sql, error))
        return NULL;
    int64_t deadline = deadline_for(session, settings, statement->timeout_seconds);
    SkepOperation *operation = choose_operation(session, g_steal_pointer(&settings), sql);
    operation->deadline = deadline;
    keep_text(operation, statement, sql);
    return operation;
}
