/* session_calls.c - the handlers of the calls that open, close and ask about a session. */
#include "service/auth/proxy.h"
#include "service/rpc/handlers.h"
#include "service/session/init_file.h"

#define PROXY_KEY "hive.server2.proxy.user"

/* Hive's JDBC driver 4.0.0 does not connect unless the response holds this. */
const SkepSetting skep_setting_default_fetch_size = {
    .name = "hive.server2.thrift.resultset.default.fetch.size",
    .type = SKEP_SETTING_INTEGER,
    .default_value = "1000",
    .minimum = 1,
    .maximum = INT32_MAX,
    .doc = "How many rows JDBC fetches at a time, unless its URL or the program says otherwise.",
};

static bool check_catalog(GHashTable *configuration, GError **error)
{
    const char *catalog = g_hash_table_lookup(configuration, "use:catalog");
    return catalog == NULL || g_ascii_strcasecmp(catalog, SKEP_CATALOG_NAME) == 0 ||
           skep_fail(error, SKEP_ERROR_CATALOG_NOT_FOUND,
                     "There is no catalog called %s. The only one is " SKEP_CATALOG_NAME ".",
                     catalog);
}

/* The user whose session it is to be, if that is not the caller. */
static const char *find_acts_for(const SkepCaller *caller, GHashTable *configuration)
{
    const char *names[] = { caller->acts_for, g_hash_table_lookup(configuration, PROXY_KEY),
                            g_hash_table_lookup(configuration, "set:hiveconf:" PROXY_KEY) };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (names[i] != NULL && *names[i] != '\0')
            return names[i];
    }
    return NULL;
}

static bool begin_session(SkepRpc *rpc, GError **error)
{
    const SkepTOpenSessionReq *request = rpc->request;
    SkepTOpenSessionResp *response = rpc->response;
    SkepCliService *cli = rpc->dispatcher->cli;
    if ((int32_t) request->client_protocol < 0)
        return skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION, "There is no protocol version %d.",
                         (int32_t) request->client_protocol);
    response->serverProtocolVersion = MIN(request->client_protocol, SKEP_T_PROTOCOL_VERSION_V11);
    if (!check_catalog(request->configuration, error))
        return false;

    const char *owner = rpc->caller->user != NULL ? rpc->caller->user : request->username;
    const char *acts_for = find_acts_for(rpc->caller, request->configuration);
    if (acts_for != NULL && rpc->caller->is_verified &&
        !skep_proxy_check(rpc->dispatcher->settings, owner, acts_for, error))
        return false;
    SkepSessionRequest wanted = {
        .user = acts_for != NULL ? acts_for : owner,
        .owner = owner,
        .address = rpc->caller->address,
        .is_detached = rpc->caller->sessions == NULL,
        .protocol = response->serverProtocolVersion,
        .configuration = request->configuration,
    };
    rpc->session = skep_cli_service_open_session(cli, &wanted, error);
    if (rpc->session == NULL)
        return false;
    rpc->session_unannounced = true;
    rpc->init_statements = skep_cli_service_ref_init_statements(cli);
    return true;
}

/* Names the init file's line in *error, if the latest step was one of its statements. */
static bool fail_in_step(const SkepRpc *rpc, GError **error)
{
    size_t step = rpc->n_opening_steps - 1;
    if (step < rpc->init_statements->len)
        g_prefix_error(error,
                       "%s: ", g_array_index(rpc->init_statements, SkepInitStatement, step).place);
    return false;
}

/* The steps are the init file's statements, and then what the client asks for, which overrides
 * them. Leaves rpc->operation NULL when there are no more. */
static bool start_next_step(SkepRpc *rpc, GError **error)
{
    GHashTable *configuration = ((const SkepTOpenSessionReq *) rpc->request)->configuration;
    SkepCliService *cli = rpc->dispatcher->cli;
    size_t step = rpc->n_opening_steps++;
    skep_rpc_replace_operation(rpc, NULL);
    if (step < rpc->init_statements->len) {
        const char *text = g_array_index(rpc->init_statements, SkepInitStatement, step).text;
        SkepStatement statement = { text, strlen(text) };
        skep_rpc_replace_operation(
            rpc, skep_cli_service_execute_statement(cli, rpc->session, &statement, error));
        return rpc->operation != NULL || fail_in_step(rpc, error);
    }
    if (step > rpc->init_statements->len)
        return true;
    if (step > 0 && !skep_session_configure(rpc->session, configuration, error))
        return false;
    /* JDBC names the default database when its URL names none. */
    const char *database = g_hash_table_lookup(configuration, "use:database");
    if (database == NULL || *database == '\0' || strcmp(database, SKEP_DEFAULT_DATABASE) == 0)
        return true;
    skep_rpc_replace_operation(rpc,
                               skep_cli_service_use_database(cli, rpc->session, database, error));
    return rpc->operation != NULL;
}

static void announce_session(SkepRpc *rpc)
{
    SkepTOpenSessionResp *response = rpc->response;
    skep_rpc_write_handle(response->sessionHandle->sessionId, &rpc->session->handle);
    response->__isset_sessionHandle = true;

    g_autoptr(SkepSettings) settings = skep_sql_context_copy_settings(rpc->session->sql_context);
    int64_t fetch_size = skep_settings_number(settings, &skep_setting_default_fetch_size);
    g_hash_table_insert(response->configuration, g_strdup(skep_setting_default_fetch_size.name),
                        g_strdup_printf("%" G_GINT64_FORMAT, fetch_size));
    response->__isset_configuration = true;

    rpc->session_unannounced = false;
    if (rpc->caller->sessions != NULL)
        g_array_append_val(rpc->caller->sessions, rpc->session->handle);
}

static bool open_session(SkepRpc *rpc, GError **error)
{
    if (rpc->session == NULL && !(begin_session(rpc, error) && start_next_step(rpc, error)))
        return false;
    while (rpc->operation != NULL) {
        SkepOperationStatus status = skep_operation_get_status(rpc->operation);
        if (!skep_operation_has_outcome(&status))
            return skep_rpc_park(rpc, SKEP_RPC_NO_TIMEOUT);
        if (status.error != NULL) {
            g_propagate_error(error, g_error_copy(status.error));
            return fail_in_step(rpc, error);
        }
        if (!start_next_step(rpc, error))
            return false;
    }
    announce_session(rpc);
    return true;
}

bool skep_rpc_open_session(SkepRpc *rpc, GError **error)
{
    if (open_session(rpc, error))
        return true;
    g_prefix_error(error, "Failed to open new session: ");
    return false;
}

bool skep_rpc_close_session(SkepRpc *rpc, GError **error)
{
    const SkepHandle *handle = &rpc->session->handle;
    GArray *opened = rpc->caller->sessions;
    for (guint i = 0; opened != NULL && i < opened->len; i++) {
        if (memcmp(&g_array_index(opened, SkepHandle, i), handle, sizeof *handle) == 0)
            g_array_remove_index_fast(opened, i);
    }
    skep_cli_service_close_session(rpc->dispatcher->cli, handle);
    return true;
}

/* The client's name for itself changes no answer, and there is nowhere to show it. */
bool skep_rpc_set_client_info(SkepRpc *rpc, GError **error)
{
    return true;
}

bool skep_rpc_get_info(SkepRpc *rpc, GError **error)
{
    const SkepTGetInfoReq *request = rpc->request;
    SkepTGetInfoResp *response = rpc->response;
    return skep_cli_service_get_info(rpc->session, request->infoType, response->infoValue, error);
}

static SkepMetadataRequest read_metadata_request(const SkepRpc *rpc)
{
    SkepMetadataKind kind = rpc->method->metadata;
    if (kind == SKEP_METADATA_SCHEMAS) {
        const SkepTGetSchemasReq *request = rpc->request;
        return (SkepMetadataRequest){ kind, request->schemaName };
    }
    if (kind == SKEP_METADATA_TABLES) {
        const SkepTGetTablesReq *request = rpc->request;
        return (SkepMetadataRequest){ kind, request->schemaName, request->tableName,
                                      .table_types = request->tableTypes };
    }
    if (kind == SKEP_METADATA_COLUMNS) {
        const SkepTGetColumnsReq *request = rpc->request;
        return (SkepMetadataRequest){ kind, request->schemaName, request->tableName,
                                      request->columnName };
    }
    if (kind == SKEP_METADATA_FUNCTIONS) {
        const SkepTGetFunctionsReq *request = rpc->request;
        return (SkepMetadataRequest){ kind, request->schemaName, request->functionName };
    }
    return (SkepMetadataRequest){ kind };
}

/* JDBC fetches without asking for the status, so the reply waits for the rows. */
bool skep_rpc_get_metadata(SkepRpc *rpc, GError **error)
{
    if (rpc->operation == NULL) {
        SkepMetadataRequest request = read_metadata_request(rpc);
        rpc->operation =
            skep_cli_service_get_metadata(rpc->dispatcher->cli, rpc->session, &request, error);
    }
    return rpc->operation != NULL && skep_rpc_announce_operation(rpc, true, error);
}

bool skep_rpc_refuse(SkepRpc *rpc, GError **error)
{
    if (SKEP_IS_T_OPERATION_RESP(rpc->response)) { /* its handle is required in Hive's IDL */
        SkepTOperationResp *response = rpc->response;
        skep_rpc_write_handle(response->operationHandle->operationId, &(SkepHandle){ 0 });
        response->operationHandle->operationType = SKEP_T_OPERATION_TYPE_UNKNOWN;
        response->__isset_operationHandle = true;
    }
    return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, "The call %s is not supported.",
                     rpc->method->name);
}
