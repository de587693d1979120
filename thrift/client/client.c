/* client.c - a session on a HiveServer2 server. */
#include "thrift/client/client.h"

#define BATCH_ROWS 10000
#define SMALL_REPLY_BYTES ((size_t) 64 << 10)
#define FETCH_TYPE_LOG 1
#define REQUEST_FIELD 1
#define RESPONSE_FIELD 0

typedef struct {
    char sqlstate[sizeof "HY000"];
} SkepServerErrorPrivate;

static void skep_server_error_private_init(SkepServerErrorPrivate *details)
{
    details->sqlstate[0] = '\0';
}

static void skep_server_error_private_copy(const SkepServerErrorPrivate *from,
                                           SkepServerErrorPrivate *to)
{
    *to = *from;
}

static void skep_server_error_private_clear(SkepServerErrorPrivate *details)
{
}

G_DEFINE_EXTENDED_ERROR(SkepServerError, skep_server_error)

const char *skep_server_error_sqlstate(const GError *error)
{
    return skep_server_error_get_private(error)->sqlstate;
}

typedef struct {
    SkepLink *link;
    SkepMessageCodec *codec;
    GBytes *reply; /* the last one, which a row reader may point into */
} Line;

struct SkepClient {
    Line line;
    SkepTSessionHandle *session;
    bool is_branch;
    int64_t timeout_seconds;
    SkepPollObserver observer;
    void *observer_data;
    GMutex lock; /* of the next two, for cancel */
    SkepTOperationHandle *operation;
    bool is_canceled; /* since the last start, perhaps before there was a handle to name */
    SkepOutcome outcome;
    SkepTRowSet *rows;
    SkepCell *cells;
    SkepWireValue *values;
    bool is_fetching; /* a FetchResults has been sent, and its reply not read */
    bool may_wait;    /* for that reply, as the query is perhaps still making rows */
    _Atomic double progress;
};

static void line_clear(Line *line)
{
    g_clear_pointer(&line->reply, g_bytes_unref);
    skep_message_codec_free(line->codec);
    line->link->free(line->link);
}

/* Takes the request. */
static bool send_call(Line *line, const char *method, gpointer request, GError **error)
{
    SkepEnvelope envelope = { .type = T_CALL };
    g_strlcpy(envelope.name, method, sizeof envelope.name);
    struct evbuffer *message = evbuffer_new();
    skep_message_codec_write(line->codec, message, &envelope, REQUEST_FIELD, request);
    bool sent = line->link->send(line->link, message, error);
    evbuffer_free(message);
    g_object_unref(request);
    return sent;
}

/* Spark puts a Java stack trace after its message. */
static bool fail_as_server(GError **error, const char *message, const char *sqlstate)
{
    const char *text = message != NULL ? message : "The server gave no reason.";
    const char *trace = strstr(text, "\n\tat ");
    g_set_error(error, SKEP_SERVER_ERROR, 0, "%.*s", trace != NULL ? (int) (trace - text) : INT_MAX,
                text);
    if (error != NULL && sqlstate != NULL)
        g_strlcpy(skep_server_error_get_private(*error)->sqlstate, sqlstate,
                  sizeof(SkepServerErrorPrivate));
    return false;
}

/* Its first field is the text. */
static bool fail_as_exception(GError **error, const uint8_t *fields)
{
    static const size_t text_offset = 3 + sizeof(int32_t);
    g_autofree char *text = fields[0] == T_STRING ? g_strndup((const char *) fields + text_offset,
                                                              skep_wire_get_i32(fields + 3))
                                                  : NULL;
    return fail_as_server(error, text, NULL);
}

/* `response` is a struct that begins with its status. */
static bool receive_reply(Line *line, gpointer response, GError **error)
{
    g_clear_pointer(&line->reply, g_bytes_unref);
    line->reply = line->link->receive(line->link, error);
    gsize length = 0;
    const uint8_t *bytes = line->reply != NULL ? g_bytes_get_data(line->reply, &length) : NULL;
    if (line->reply == NULL || !skep_scan_whole_message(SKEP_REPLY_LIMITS, bytes, length, error))
        return false;
    SkepEnvelope envelope;
    size_t offset = skep_envelope_read(&envelope, bytes);
    if (envelope.type == T_EXCEPTION)
        return fail_as_exception(error, bytes + offset);
    if (!skep_message_codec_read(line->codec, bytes + offset, length - offset, RESPONSE_FIELD,
                                 response, error)) {
        g_prefix_error(error, "Cannot read the server's reply: ");
        return false;
    }
    const SkepTStatus *status = ((SkepTStatusResp *) response)->status;
    return status->statusCode <= SKEP_T_STATUS_CODE_SUCCESS_WITH_INFO ||
           fail_as_server(error, status->errorMessage, status->sqlState);
}

/* Takes the request, and returns the response. */
static gpointer call(Line *line, const char *method, gpointer request, GType response_type,
                     GError **error)
{
    g_autoptr(GObject) response = g_object_new(response_type, NULL);
    if (!send_call(line, method, request, error) || !receive_reply(line, response, error))
        return NULL;
    return g_steal_pointer(&response);
}

static void call_and_forget(Line *line, const char *method, gpointer request)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GObject) response = call(line, method, request, SKEP_TYPE_T_STATUS_RESP, &error);
}

static gpointer session_request(const SkepClient *client, GType type)
{
    return g_object_new(type, "sessionHandle", client->session, NULL);
}

static gpointer operation_request(const SkepClient *client, GType type)
{
    return g_object_new(type, "operationHandle", client->operation, NULL);
}

static bool open_session(SkepClient *client, const SkepUrl *url, GError **error)
{
    SkepTOpenSessionReq *request =
        g_object_new(SKEP_TYPE_T_OPEN_SESSION_REQ, "username", url->user, NULL);
    request->client_protocol = SKEP_T_PROTOCOL_VERSION_V10;
    if (!url->uses_sasl)
        g_object_set(request, "password", url->password, NULL);
    GHashTableIter iterator;
    gpointer key = NULL;
    gpointer value = NULL;
    g_hash_table_iter_init(&iterator, url->configuration);
    while (g_hash_table_iter_next(&iterator, &key, &value))
        g_hash_table_insert(request->configuration, g_strdup(key), g_strdup(value));
    request->__isset_configuration = true;

    g_autoptr(GObject) reply =
        call(&client->line, "OpenSession", request, SKEP_TYPE_T_OPEN_SESSION_RESP, error);
    SkepTOpenSessionResp *response = (SkepTOpenSessionResp *) reply;
    if (response == NULL)
        return false;
    if (!response->__isset_sessionHandle ||
        response->serverProtocolVersion < SKEP_T_PROTOCOL_VERSION_V6)
        return skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION,
                         "The server opened no session of protocol version V6 or later.");
    client->session = g_object_ref(response->sessionHandle);
    return true;
}

static SkepClient *client_new(SkepLink *link)
{
    SkepClient *client = g_new0(SkepClient, 1);
    client->line = (Line){ link, skep_message_codec_new() };
    client->progress = -1;
    g_mutex_init(&client->lock);
    return client;
}

SkepClient *skep_client_open(SkepLink *link, const SkepUrl *url, GError **error)
{
    SkepClient *client = client_new(link);
    if (open_session(client, url, error))
        return client;
    skep_client_close(client);
    return NULL;
}

SkepClient *skep_client_branch(const SkepClient *client, GError **error)
{
    SkepLink *link = client->line.link->clone(client->line.link, error);
    if (link == NULL)
        return NULL;
    SkepClient *branch = client_new(link);
    branch->session = g_object_ref(client->session);
    branch->is_branch = true;
    return branch;
}

void skep_client_close(SkepClient *client)
{
    if (client == NULL)
        return;
    skep_client_finish(client);
    if (client->session != NULL && !client->is_branch)
        call_and_forget(&client->line, "CloseSession",
                        session_request(client, SKEP_TYPE_T_SESSION_REQ));
    g_clear_object(&client->session);
    line_clear(&client->line);
    g_mutex_clear(&client->lock);
    g_free(client);
}

char *skep_client_get_info(SkepClient *client, SkepTGetInfoType type, GError **error)
{
    SkepTGetInfoReq *request = session_request(client, SKEP_TYPE_T_GET_INFO_REQ);
    request->infoType = type;
    g_autoptr(GObject) reply =
        call(&client->line, "GetInfo", request, SKEP_TYPE_T_GET_INFO_RESP, error);
    if (reply == NULL)
        return NULL;
    const char *text = ((SkepTGetInfoResp *) reply)->infoValue->stringValue;
    return g_strdup(text != NULL ? text : "");
}

void skep_client_set_timeout(SkepClient *client, int64_t seconds)
{
    client->timeout_seconds = seconds;
}

double skep_client_get_progress(const SkepClient *client)
{
    return client->progress;
}

static void note_progress(SkepClient *client, const SkepTGetOperationStatusResp *status)
{
    const SkepTProgressUpdateResp *update = status->progressUpdateResponse;
    if (status->__isset_progressUpdateResponse &&
        update->status != SKEP_T_JOB_EXECUTION_STATUS_NOT_AVAILABLE)
        client->progress = MIN(update->progressedPercentage, 1);
}

void skep_client_observe(SkepClient *client, SkepPollObserver observer, void *data)
{
    client->observer = observer;
    client->observer_data = data;
}

bool skep_client_read_log(SkepClient *client, void (*take_line)(void *data, SkepCell line),
                          void *data, GError **error)
{
    SkepTFetchResultsReq *request = operation_request(client, SKEP_TYPE_T_FETCH_RESULTS_REQ);
    g_object_set(request, "maxRows", (int64_t) BATCH_ROWS, "fetchType", FETCH_TYPE_LOG, NULL);
    g_autoptr(GObject) lines = G_OBJECT(skep_row_reader_new());
    g_autoptr(GObject) reply = g_object_new(SKEP_TYPE_T_FETCH_RESULTS_RESP, "results", lines, NULL);
    g_autoptr(GError) failure = NULL;
    if (!send_call(&client->line, "FetchResults", request, &failure) ||
        !receive_reply(&client->line, reply, &failure)) {
        if (failure->domain == SKEP_SERVER_ERROR)
            return true;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    SkepTRowSet *reader = (SkepTRowSet *) lines;
    while (skep_row_reader_count_columns(reader) == 1 &&
           skep_row_reader_count_rows_left(reader) > 0) {
        SkepCell line;
        skep_row_reader_next(reader, &(SkepTTypeId){ SKEP_T_TYPE_ID_STRING }, &line);
        if (line.text != NULL)
            take_line(data, line);
    }
    return true;
}

/* The server holds each poll for a while, so this does not spin. */
static bool wait_for_outcome(SkepClient *client, GError **error)
{
    for (;;) {
        gpointer request = operation_request(client, SKEP_TYPE_T_OPERATION_REQ);
        g_object_set(request, "getProgressUpdate", true, NULL);
        g_autoptr(GObject) reply = call(&client->line, "GetOperationStatus", request,
                                        SKEP_TYPE_T_GET_OPERATION_STATUS_RESP, error);
        const SkepTGetOperationStatusResp *status = (SkepTGetOperationStatusResp *) reply;
        if (status == NULL ||
            (client->observer != NULL && !client->observer(client->observer_data, error)))
            return false;
        note_progress(client, status);
        switch (status->operationState) {
        case SKEP_T_OPERATION_STATE_INITIALIZED:
        case SKEP_T_OPERATION_STATE_PENDING:
        case SKEP_T_OPERATION_STATE_RUNNING:
            continue;
        case SKEP_T_OPERATION_STATE_FINISHED:
            client->outcome.n_modified_rows =
                status->__isset_numModifiedRows ? status->numModifiedRows : -1;
            return true;
        case SKEP_T_OPERATION_STATE_CANCELED:
            return fail_as_server(error,
                                  status->errorMessage != NULL ? status->errorMessage
                                                               : "The statement was canceled.",
                                  "HY008");
        case SKEP_T_OPERATION_STATE_TIMEDOUT:
            return fail_as_server(error,
                                  status->errorMessage != NULL ? status->errorMessage
                                                               : "The statement timed out.",
                                  "HYT00");
        default:
            return fail_as_server(error, status->errorMessage, status->sqlState);
        }
    }
}

static int32_t qualifier(const SkepTPrimitiveTypeEntry *entry, const char *name)
{
    const SkepTTypeQualifierValue *value =
        g_hash_table_lookup(entry->typeQualifiers->qualifiers, name);
    return value != NULL ? value->i32Value : 0;
}

static SkepColumnSize size_of(const SkepTPrimitiveTypeEntry *entry)
{
    if (entry->type == SKEP_T_TYPE_ID_DECIMAL)
        return (SkepColumnSize){ qualifier(entry, "precision"), qualifier(entry, "scale") };
    return (SkepColumnSize){ qualifier(entry, "characterMaximumLength") };
}

static bool read_schema(SkepClient *client, GError **error)
{
    g_autoptr(GObject) reply = call(&client->line, "GetResultSetMetadata",
                                    operation_request(client, SKEP_TYPE_T_OPERATION_REQ),
                                    SKEP_TYPE_T_GET_RESULT_SET_METADATA_RESP, error);
    if (reply == NULL)
        return false;
    const GPtrArray *columns = ((SkepTGetResultSetMetadataResp *) reply)->schema->columns;
    SkepOutcome *outcome = &client->outcome;
    outcome->n_columns = columns->len;
    outcome->names = g_new0(char *, columns->len + 1);
    outcome->types = g_new(SkepTTypeId, columns->len);
    outcome->sizes = g_new(SkepColumnSize, columns->len);
    client->cells = g_new(SkepCell, columns->len);
    client->values = g_new(SkepWireValue, columns->len);
    for (guint i = 0; i < columns->len; i++) {
        const SkepTColumnDesc *column = columns->pdata[i];
        const GPtrArray *entries = column->typeDesc->types;
        outcome->names[i] = g_strdup(column->columnName != NULL ? column->columnName : "");
        const SkepTPrimitiveTypeEntry *entry =
            entries->len > 0 ? ((SkepTTypeEntry *) entries->pdata[0])->primitiveEntry : NULL;
        outcome->types[i] = entry != NULL ? entry->type : SKEP_T_TYPE_ID_STRING;
        outcome->sizes[i] = entry != NULL ? size_of(entry) : (SkepColumnSize){ 0 };
    }
    return true;
}

static bool ask_for_batch(SkepClient *client, GError **error)
{
    SkepTFetchResultsReq *request = operation_request(client, SKEP_TYPE_T_FETCH_RESULTS_REQ);
    request->maxRows = BATCH_ROWS;
    client->is_fetching = send_call(&client->line, "FetchResults", request, error);
    return client->is_fetching;
}

static const SkepOutcome *start(SkepClient *client, const char *method, gpointer request,
                                GError **error)
{
    g_mutex_lock(&client->lock);
    client->is_canceled = false;
    g_mutex_unlock(&client->lock);
    g_autoptr(GObject) reply =
        call(&client->line, method, request, SKEP_TYPE_T_OPERATION_RESP, error);
    const SkepTOperationResp *response = (SkepTOperationResp *) reply;
    if (response == NULL ||
        (!response->__isset_operationHandle && !fail_as_server(error, NULL, NULL)))
        return NULL;
    g_mutex_lock(&client->lock);
    client->operation = g_object_ref(response->operationHandle);
    bool missed_cancel = client->is_canceled;
    g_mutex_unlock(&client->lock);
    if (missed_cancel)
        skep_client_cancel(client);
    if (!wait_for_outcome(client, error))
        return NULL;
    if (client->operation->hasResultSet &&
        (!read_schema(client, error) || !ask_for_batch(client, error)))
        return NULL;
    return &client->outcome;
}

const SkepOutcome *skep_client_execute(SkepClient *client, const char *sql, GError **error)
{
    SkepTExecuteStatementReq *request = session_request(client, SKEP_TYPE_T_EXECUTE_STATEMENT_REQ);
    request->statement = g_byte_array_append(g_byte_array_new(), (const guint8 *) sql, strlen(sql));
    request->runAsync = request->__isset_runAsync = true;
    request->queryTimeout = client->timeout_seconds;
    request->__isset_queryTimeout = client->timeout_seconds > 0;
    return start(client, "ExecuteStatement", request, error);
}

static void set_pattern(gpointer request, const char *field, const char *pattern)
{
    if (pattern != NULL)
        g_object_set(request, field, pattern, NULL);
}

const SkepOutcome *skep_client_search_schemas(SkepClient *client, GError **error)
{
    return start(client, "GetSchemas", session_request(client, SKEP_TYPE_T_GET_SCHEMAS_REQ), error);
}

const SkepOutcome *skep_client_search_tables(SkepClient *client, const char *schema,
                                             const char *table, GError **error)
{
    gpointer request = session_request(client, SKEP_TYPE_T_GET_TABLES_REQ);
    set_pattern(request, "schemaName", schema);
    set_pattern(request, "tableName", table);
    return start(client, "GetTables", request, error);
}

const SkepOutcome *skep_client_search_columns(SkepClient *client, const char *schema,
                                              const char *table, const char *column, GError **error)
{
    gpointer request = session_request(client, SKEP_TYPE_T_GET_COLUMNS_REQ);
    set_pattern(request, "schemaName", schema);
    set_pattern(request, "tableName", table);
    set_pattern(request, "columnName", column);
    return start(client, "GetColumns", request, error);
}

static bool receive_batch(SkepClient *client, GError **error)
{
    g_autoptr(GObject) reply = g_object_new(SKEP_TYPE_T_FETCH_RESULTS_RESP, NULL);
    g_clear_object(&client->rows);
    client->rows = skep_row_reader_new();
    g_object_set(reply, "results", client->rows, NULL);
    client->is_fetching = false;
    if (!receive_reply(&client->line, reply, error))
        return false;
    /* A query reports FINISHED before its end only with a full buffer, which a small batch is not.
     */
    size_t n_rows = skep_row_reader_count_rows_left(client->rows);
    client->may_wait |=
        n_rows >= BATCH_ROWS || g_bytes_get_size(client->line.reply) > SMALL_REPLY_BYTES;
    return n_rows == 0 ||
           skep_row_reader_count_columns(client->rows) == client->outcome.n_columns ||
           skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION,
                     "The server's rows do not have the columns that it described.");
}

static bool has_row(const SkepClient *client)
{
    return client->rows != NULL && skep_row_reader_count_rows_left(client->rows) > 0;
}

static bool refill(SkepClient *client, GError **error)
{
    if (has_row(client) || !client->is_fetching)
        return true;
    return receive_batch(client, error) && (!has_row(client) || ask_for_batch(client, error));
}

bool skep_client_next_row(SkepClient *client, const SkepCell **cells, GError **error)
{
    *cells = NULL;
    if (!refill(client, error))
        return false;
    if (has_row(client)) {
        skep_row_reader_next(client->rows, client->outcome.types, client->cells);
        *cells = client->cells;
    }
    return true;
}

bool skep_client_next_values(SkepClient *client, const SkepWireValue **values, GError **error)
{
    *values = NULL;
    if (!refill(client, error))
        return false;
    if (has_row(client)) {
        skep_row_reader_next_values(client->rows, client->values);
        *values = client->values;
    }
    return true;
}

void skep_client_finish(SkepClient *client)
{
    if (client->operation == NULL)
        return;
    if (client->is_fetching) {
        g_autoptr(GError) error = NULL;
        if (client->may_wait) /* a cancel costs a connection and a sign-in */
            skep_client_cancel(client);
        receive_batch(client, &error);
    }
    call_and_forget(&client->line, "CloseOperation",
                    operation_request(client, SKEP_TYPE_T_OPERATION_REQ));
    g_mutex_lock(&client->lock);
    g_clear_object(&client->operation);
    g_mutex_unlock(&client->lock);
    g_clear_object(&client->rows);
    g_clear_pointer(&client->cells, g_free);
    g_clear_pointer(&client->values, g_free);
    g_strfreev(client->outcome.names);
    g_free(client->outcome.sizes);
    g_free(client->outcome.types);
    client->outcome = (SkepOutcome){ 0 };
    client->may_wait = false;
    client->progress = -1;
}

void skep_client_cancel(SkepClient *client)
{
    g_mutex_lock(&client->lock);
    client->is_canceled = true;
    g_autoptr(GObject) request =
        client->operation != NULL ? operation_request(client, SKEP_TYPE_T_OPERATION_REQ) : NULL;
    g_mutex_unlock(&client->lock);
    SkepLink *link = request != NULL ? client->line.link->clone(client->line.link, NULL) : NULL;
    if (link == NULL)
        return;
    Line line = { link, skep_message_codec_new() };
    call_and_forget(&line, "CancelOperation", g_steal_pointer(&request));
    line_clear(&line);
}
