/* cli_service.c - CLIService: what the server does for its clients. */
#include "service/cli_service.h"

#include <malloc.h>

#include "base/names.h"
#include "parser/parser.h"
#include "service/background.h"
#include "service/monitor/audit.h"
#include "service/monitor/system_tables.h"
#include "service/operation/sql_operation.h"
#include "service/session/init_file.h"

#define TRIM_MILLISECONDS 5000
#define MAX_NAME_LENGTH 128
#define DRAIN_POLL_MILLISECONDS 50
/* A client that has asked about an operation this recently may yet come for its result. */
#define DRAIN_LINGER_MILLISECONDS 5000

const SkepSetting skep_setting_drain_timeout = {
    .name = "skep.server.drainTimeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "30s",
    .default_unit = "s",
    .maximum = INT32_MAX,
    .doc =
        "How long after SIGTERM running statements may go on, and their results be fetched. Then "
        "they are canceled.",
};

struct SkepCliService {
    SkepCompositeService composite;
    SkepEngineOptions options;
    const char *server_user;
    SkepSessionManager *sessions;
    SkepOperationManager *operations;
    SkepEngine *engine;
    SkepSystemTables system;
    SkepTicker *trimmer;
    _Atomic bool is_draining;
    GMutex init_lock;
    GArray *init_statements;
};

static void trim_memory(void *unused)
{
    skep_memory_trim();
    malloc_trim(0);
}

static bool init(SkepService *service, GError **error)
{
    SkepCliService *cli = (SkepCliService *) service;
    cli->options.settings = service->settings;
    cli->server_user = g_get_user_name();
    return skep_cli_service_read_init_file(cli, error) &&
           skep_composite_service_init(service, error);
}

static bool start(SkepService *service, GError **error)
{
    SkepCliService *cli = (SkepCliService *) service;
    cli->engine = skep_engine_new(&cli->options, error);
    if (cli->engine == NULL)
        return false;
    if (!skep_composite_service_start(service, error)) {
        g_clear_pointer(&cli->engine, skep_engine_free);
        return false;
    }
    cli->trimmer = skep_ticker_new(TRIM_MILLISECONDS, trim_memory, NULL);
    return true;
}

static void drain(SkepService *service)
{
    SkepCliService *cli = (SkepCliService *) service;
    cli->is_draining = true;
    int64_t deadline = skep_monotonic_milliseconds() +
                       skep_settings_number(service->settings, &skep_setting_drain_timeout);
    while (skep_operation_manager_is_busy(cli->operations, DRAIN_LINGER_MILLISECONDS)) {
        if (skep_monotonic_milliseconds() >= deadline) {
            g_message("%s has passed. Canceling what still runs.", skep_setting_drain_timeout.name);
            return;
        }
        g_usleep(DRAIN_POLL_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    }
}

static void stop(SkepService *service)
{
    SkepCliService *cli = (SkepCliService *) service;
    skep_ticker_free(cli->trimmer);
    skep_composite_service_stop(service);
    g_clear_pointer(&cli->engine, skep_engine_free);
}

static void finalize(SkepService *service)
{
    SkepCliService *cli = (SkepCliService *) service;
    skep_composite_service_finalize(service);
    g_clear_pointer(&cli->init_statements, g_array_unref);
    g_mutex_clear(&cli->init_lock);
}

static const SkepServiceClass cli_service_class = {
    .name = "CLIService",
    .init = init,
    .start = start,
    .drain = drain,
    .stop = stop,
    .finalize = finalize,
};

SkepCliService *skep_cli_service_new(const SkepEngineOptions *options)
{
    SkepCliService *cli = skep_service_new(&cli_service_class, sizeof *cli);
    cli->options = *options;
    g_mutex_init(&cli->init_lock);
    cli->system = skep_system_tables_of(cli);
    cli->options.system = &cli->system;
    skep_composite_service_add(&cli->composite,
                               skep_audit_log_new(options->data_directory, &cli->engine), NULL);
    cli->sessions = skep_session_manager_new(options->data_directory);
    cli->operations = skep_session_manager_get_operations(cli->sessions);
    skep_composite_service_add(&cli->composite, (SkepService *) cli->sessions, NULL);
    return cli;
}

void skep_cli_service_keep_profiles(SkepCliService *cli)
{
    cli->options.keeps_profiles = true;
}

SkepSessionManager *skep_cli_service_get_sessions(SkepCliService *cli)
{
    return cli->sessions;
}

SkepQueryLog *skep_cli_service_get_queries(SkepCliService *cli)
{
    return skep_operation_manager_get_log(cli->operations);
}

SkepEngine *skep_cli_service_get_engine(SkepCliService *cli)
{
    return cli->engine;
}

bool skep_cli_service_is_draining(SkepCliService *cli)
{
    return cli->is_draining;
}

static bool check_takes_work(SkepCliService *cli, GError **error)
{
    return !cli->is_draining ||
           skep_fail(error, SKEP_ERROR_SERVER_STOPPING,
                     "The server is stopping, and takes no new work. Connect again later.");
}

bool skep_cli_service_read_init_file(SkepCliService *cli, GError **error)
{
    GArray *statements = skep_init_file_read(cli->options.settings, error);
    if (statements == NULL)
        return false;
    g_mutex_lock(&cli->init_lock);
    g_clear_pointer(&cli->init_statements, g_array_unref);
    cli->init_statements = statements;
    g_mutex_unlock(&cli->init_lock);
    return true;
}

GArray *skep_cli_service_ref_init_statements(SkepCliService *cli)
{
    g_mutex_lock(&cli->init_lock);
    GArray *statements = g_array_ref(cli->init_statements);
    g_mutex_unlock(&cli->init_lock);
    return statements;
}

SkepSession *skep_cli_service_open_session(SkepCliService *cli, const SkepSessionRequest *request,
                                           GError **error)
{
    if (!check_takes_work(cli, error))
        return NULL;
    const char *user = request->user;
    if (user == NULL || *user == '\0')
        user = cli->server_user;
    g_autoptr(SkepSession) session =
        skep_session_new(cli->engine, cli->options.settings, user, request->protocol);
    session->owner = g_strdup(request->owner);
    session->address = g_strdup(request->address);
    session->queries = skep_cli_service_get_queries(cli);
    session->is_detached = request->is_detached;
    if (!skep_session_configure(session, request->configuration, error) ||
        !skep_session_manager_add(cli->sessions, session, error))
        return NULL;
    return g_steal_pointer(&session);
}

SkepSession *skep_cli_service_find_session(SkepCliService *cli, const SkepHandle *handle,
                                           GError **error)
{
    return skep_session_manager_find(cli->sessions, handle, error);
}

void skep_cli_service_close_session(SkepCliService *cli, const SkepHandle *handle)
{
    skep_session_manager_close(cli->sessions, handle);
}

/* Passes the reference on, or drops it. */
static SkepOperation *start_operation(SkepCliService *cli, SkepOperation *operation, GError **error)
{
    if (operation != NULL && check_takes_work(cli, error) &&
        skep_operation_manager_add(cli->operations, operation, error))
        return operation;
    skep_operation_unref(operation);
    return NULL;
}

SkepOperation *skep_cli_service_execute_statement(SkepCliService *cli, SkepSession *session,
                                                  const SkepStatement *statement, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    SkepOperation *operation = start_operation(
        cli, skep_execute_statement_operation_new(session, statement, &refusal), &refusal);
    if (operation != NULL)
        return operation;
    g_autofree char *error_class = skep_error_class(refusal);
    skep_audit("statement_refused", session->user, session->address, "error_class", error_class);
    g_propagate_error(error, g_steal_pointer(&refusal));
    return NULL;
}

void skep_cli_service_check_privileges(SkepCliService *cli)
{
    cli->options.users_sign_in = true;
}

SkepOperation *skep_cli_service_use_database(SkepCliService *cli, SkepSession *session,
                                             const char *database, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    const char *sql = skep_arena_printf(arena, "USE %s", skep_identifier_quote(arena, database));
    SkepSettings *settings = skep_sql_context_copy_settings(session->sql_context);
    return start_operation(cli, skep_sql_operation_new(session, settings, sql, strlen(sql)), error);
}

SkepOperation *skep_cli_service_get_metadata(SkepCliService *cli, SkepSession *session,
                                             const SkepMetadataRequest *request, GError **error)
{
    return start_operation(cli, skep_metadata_operation_new(session, request), error);
}

SkepOperation *skep_cli_service_find_operation(SkepCliService *cli, const SkepHandle *handle,
                                               GError **error)
{
    return skep_operation_manager_find(cli->operations, handle, error);
}

void skep_cli_service_close_operation(SkepCliService *cli, SkepOperation *operation)
{
    skep_operation_manager_close(cli->operations, operation);
}

static char *join_keywords(void)
{
    GString *keywords = g_string_new(NULL);
    bool reserved = false;
    for (size_t i = 0; skep_keyword_at(i, &reserved) != NULL; i++)
        g_string_append_printf(keywords, "%s%s", i > 0 ? "," : "", skep_keyword_at(i, &reserved));
    return g_string_free(keywords, false);
}

/* Drivers choose their SQL by the product's name and version, so these are the dialect's. */
static char *text_info(SkepTGetInfoType type, bool as_hive)
{
    switch (type) {
    case SKEP_T_GET_INFO_TYPE_SERVER_NAME:
        return g_strdup(as_hive ? "Hive" : "Spark SQL");
    case SKEP_T_GET_INFO_TYPE_DBMS_NAME:
        return g_strdup(as_hive ? "Apache Hive" : "Spark SQL");
    case SKEP_T_GET_INFO_TYPE_DBMS_VER:
        return g_strdup(as_hive ? "2.3.10" : "4.1.2");
    case SKEP_T_GET_INFO_TYPE_ODBC_KEYWORDS:
        return join_keywords();
    default:
        return NULL;
    }
}

bool skep_cli_service_get_info(SkepSession *session, SkepTGetInfoType type,
                               SkepTGetInfoValue *value, GError **error)
{
    if (type == SKEP_T_GET_INFO_TYPE_MAX_COLUMN_NAME_LEN ||
        type == SKEP_T_GET_INFO_TYPE_MAX_SCHEMA_NAME_LEN ||
        type == SKEP_T_GET_INFO_TYPE_MAX_TABLE_NAME_LEN) {
        value->lenValue = MAX_NAME_LENGTH;
        value->__isset_lenValue = true;
        return true;
    }
    g_autoptr(SkepSettings) settings = skep_sql_context_copy_settings(session->sql_context);
    bool as_hive = skep_settings_number(settings, &skep_setting_dialect) == SKEP_DIALECT_HIVEQL;
    value->stringValue = text_info(type, as_hive);
    value->__isset_stringValue = value->stringValue != NULL;
    return value->stringValue != NULL ||
           skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                     "GetInfo has no answer for the type %d.", (int) type);
}
