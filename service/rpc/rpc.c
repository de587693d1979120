/* rpc.c - reads a call, runs its handler, parks it if need be, and writes its reply.
 *
 * Thrift's generated processor does all that in one step and so cannot park. Every request about a
 * session or an operation begins with its handle, and every response but one with its status, so
 * the code here treats them as the structs that have only that field. */
#include "service/background.h"
#include "service/rpc/handlers.h"

#define REQUEST_FIELD 1
#define RESPONSE_FIELD 0

void skep_rpc_replace_operation(SkepRpc *rpc, SkepOperation *operation)
{
    if (rpc->wake_up != NULL && rpc->operation != NULL)
        skep_operation_unwatch(rpc->operation, &rpc->watcher);
    if (rpc->operation_unannounced)
        skep_cli_service_close_operation(rpc->dispatcher->cli, rpc->operation);
    skep_operation_unref(rpc->operation);
    rpc->operation = operation;
    rpc->operation_unannounced = operation != NULL;
    if (rpc->wake_up != NULL && operation != NULL)
        skep_operation_watch(operation, &rpc->watcher);
}

static void free_rpc(SkepRpc *rpc)
{
    SkepCliService *cli = rpc->dispatcher->cli;
    skep_rpc_replace_operation(rpc, NULL);
    g_clear_pointer(&rpc->wake_up, event_free);
    g_clear_pointer(&rpc->init_statements, g_array_unref);
    if (rpc->session_unannounced)
        skep_cli_service_close_session(cli, &rpc->session->handle);
    g_object_unref(rpc->response);
    g_object_unref(rpc->request);
    skep_session_unref(rpc->session);
    g_free(rpc);
}

/* PyHive's SQLAlchemy dialect learns that a table is missing from Hive's words for it, which it
 * looks for anywhere in the response. */
static void add_hive_phrase(SkepTStatus *status, const GError *error)
{
    const char *name = strchr(error->message, '`');
    if (!g_error_matches(error, SKEP_ERROR, SKEP_ERROR_TABLE_OR_VIEW_NOT_FOUND) || name == NULL)
        return;
    g_autoptr(GString) phrase = g_string_new("SemanticException Table not found ");
    g_string_append_len(phrase, name, (gssize) strcspn(name, " "));
    g_string_replace(phrase, "`", "", 0);
    g_ptr_array_add(status->infoMessages, g_utf8_make_valid(phrase->str, -1));
    status->__isset_infoMessages = true;
}

static void report_failure(SkepRpc *rpc, const GError *error)
{
    SkepTStatus *status = ((SkepTStatusResp *) rpc->response)->status;
    status->statusCode = SKEP_T_STATUS_CODE_ERROR;
    status->errorMessage =
        rpc->error_text != NULL ? g_strdup(rpc->error_text) : skep_error_describe(error, NULL, 0);
    status->sqlState = g_strdup(skep_error_sqlstate(error));
    status->__isset_errorMessage = status->__isset_sqlState = status->__isset_errorCode = true;
    add_hive_phrase(status, error);

    /* Clients drop a response that lacks a required field, and never see the error. */
    if (SKEP_IS_T_GET_INFO_RESP(rpc->response))
        ((SkepTGetInfoResp *) rpc->response)->infoValue->__isset_lenValue = true;
}

static void answer(SkepRpc *rpc, const GError *error)
{
    struct evbuffer *reply = rpc->caller->reply;
    if (error != NULL && SKEP_IS_T_GET_QUERY_ID_RESP(rpc->response)) {
        skep_message_write_exception(reply, &rpc->envelope,
                                     THRIFT_APPLICATION_EXCEPTION_ERROR_UNKNOWN, error->message);
        return;
    }
    if (error != NULL)
        report_failure(rpc, error);
    rpc->envelope.type = T_REPLY;
    skep_message_codec_write(rpc->dispatcher->codec, reply, &rpc->envelope, RESPONSE_FIELD,
                             rpc->response);
    if (evbuffer_get_length(reply) > INT32_MAX) {
        evbuffer_drain(reply, evbuffer_get_length(reply));
        skep_message_write_exception(reply, &rpc->envelope,
                                     THRIFT_APPLICATION_EXCEPTION_ERROR_INTERNAL_ERROR,
                                     "The rows are larger than the 2 GB that a reply can hold.");
    }
}

/* Returns whether the call has been answered. */
static bool run_handler(SkepRpc *rpc)
{
    g_autoptr(GError) error = NULL;
    rpc->parked = false;
    rpc->method->handle(rpc, &error);
    if (!rpc->parked)
        answer(rpc, error);
    return !rpc->parked;
}

static void on_wake_up(evutil_socket_t unused, short what, void *data)
{
    SkepRpc *rpc = data;
    SkepCaller *caller = rpc->caller;
    rpc->timed_out |= (what & EV_TIMEOUT) != 0;
    if (!run_handler(rpc))
        return;
    free_rpc(rpc);
    caller->answered(caller);
}

static void wake(SkepWatcher *watcher)
{
    event_active(((SkepRpc *) watcher)->wake_up, EV_READ, 0);
}

static void start_watching(SkepRpc *rpc)
{
    struct timeval timeout = skep_timeval_of(rpc->timeout);
    rpc->wake_up = event_new(rpc->dispatcher->base, -1, EV_PERSIST, on_wake_up, rpc);
    event_add(rpc->wake_up, rpc->timeout > 0 ? &timeout : NULL);
    rpc->watcher.wake = wake;
    skep_operation_watch(rpc->operation, &rpc->watcher);
}

bool skep_rpc_park(SkepRpc *rpc, int64_t timeout_milliseconds)
{
    rpc->parked = true;
    rpc->timeout = timeout_milliseconds;
    return true;
}

bool skep_rpc_fail_as_operation(SkepRpc *rpc, const SkepOperationStatus *status, GError **error)
{
    rpc->error_text = status->error_text;
    g_propagate_error(error, g_error_copy(status->error));
    return false;
}

void skep_rpc_write_handle(SkepTHandleIdentifier *identifier, const SkepHandle *handle)
{
    identifier->guid = g_byte_array_append(g_byte_array_new(), handle->guid, sizeof handle->guid);
    identifier->secret =
        g_byte_array_append(g_byte_array_new(), handle->secret, sizeof handle->secret);
}

/* Parts of another size make a handle that nothing has. */
static SkepHandle read_handle(const SkepTHandleIdentifier *identifier)
{
    SkepHandle handle = { 0 };
    if (identifier->guid->len == sizeof handle.guid)
        memcpy(handle.guid, identifier->guid->data, sizeof handle.guid);
    if (identifier->secret->len == sizeof handle.secret)
        memcpy(handle.secret, identifier->secret->data, sizeof handle.secret);
    return handle;
}

/* A gateway serves many users under one name, and says with each call which it acts for. */
static bool check_owner(const SkepCaller *caller, const SkepSession *session, GError **error)
{
    if (!caller->is_verified ||
        (g_strcmp0(caller->user, session->owner) == 0 &&
         (caller->acts_for == NULL || strcmp(caller->acts_for, session->user) == 0)))
        return true;
    g_message("Refused '%s' a handle of '%s'.", caller->user, session->user);
    return skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "The handle belongs to another user.");
}

static bool find_target(SkepRpc *rpc, GError **error)
{
    SkepCliService *cli = rpc->dispatcher->cli;
    if (rpc->method->target == SKEP_RPC_ON_SESSION) {
        const SkepTSessionReq *request = rpc->request;
        SkepHandle handle = read_handle(request->sessionHandle->sessionId);
        rpc->session = skep_cli_service_find_session(cli, &handle, error);
        return rpc->session != NULL && check_owner(rpc->caller, rpc->session, error);
    }
    if (rpc->method->target == SKEP_RPC_ON_OPERATION) {
        const SkepTOperationReq *request = rpc->request;
        SkepHandle handle = read_handle(request->operationHandle->operationId);
        rpc->operation = skep_cli_service_find_operation(cli, &handle, error);
        return rpc->operation != NULL && check_owner(rpc->caller, rpc->operation->session, error);
    }
    return true;
}

/* Returns whether the call has been answered. */
static bool begin(SkepRpc *rpc, const uint8_t *arguments, size_t length)
{
    g_autoptr(GError) error = NULL;
    if (!skep_message_codec_read(rpc->dispatcher->codec, arguments, length, REQUEST_FIELD,
                                 rpc->request, &error)) {
        g_autofree char *text = g_strdup_printf("Cannot read the request of %s: %s.",
                                                rpc->method->name, error ? error->message : "?");
        skep_message_write_exception(rpc->caller->reply, &rpc->envelope,
                                     THRIFT_APPLICATION_EXCEPTION_ERROR_PROTOCOL_ERROR, text);
        return true;
    }
    if (!find_target(rpc, &error)) {
        answer(rpc, error);
        return true;
    }
    if (run_handler(rpc))
        return true;
    start_watching(rpc);
    return run_handler(rpc); /* the operation may have moved on before it was watched */
}

SkepRpc *skep_rpc_dispatch(SkepDispatcher *dispatcher, SkepCaller *caller, const uint8_t *message,
                           size_t length)
{
    SkepEnvelope envelope;
    size_t offset = skep_envelope_read(&envelope, message);
    caller->standing.exists = false;
    if (envelope.type != T_CALL) {
        skep_message_write_exception(caller->reply, &envelope,
                                     THRIFT_APPLICATION_EXCEPTION_ERROR_INVALID_MESSAGE_TYPE,
                                     "The message is not a call.");
        return NULL;
    }
    const SkepRpcMethod *method = skep_rpc_method_find(envelope.name);
    if (method == NULL) {
        g_autofree char *text = g_strdup_printf("Invalid method name: '%s'", envelope.name);
        skep_message_write_exception(caller->reply, &envelope,
                                     THRIFT_APPLICATION_EXCEPTION_ERROR_UNKNOWN_METHOD, text);
        return NULL;
    }

    SkepRpc *rpc = g_new(SkepRpc, 1);
    *rpc = (SkepRpc){
        .dispatcher = dispatcher,
        .caller = caller,
        .method = method,
        .envelope = envelope,
        .request = g_object_new(method->request_type(), NULL),
        .response = g_object_new(method->response_type(), NULL),
    };
    if (begin(rpc, message + offset, length - offset))
        g_clear_pointer(&rpc, free_rpc);
    return rpc;
}

bool skep_rpc_answer_stands(const SkepDispatcher *dispatcher, const SkepStandingAnswer *answer)
{
    SkepOperation *operation =
        skep_cli_service_find_operation(dispatcher->cli, &answer->operation, NULL);
    if (operation == NULL)
        return false;
    SkepOperationStatus status = skep_operation_get_status(operation);
    skep_operation_unref(operation);
    return status.state == answer->status.state && status.settled == answer->status.settled &&
           status.n_modified_rows == answer->status.n_modified_rows;
}

void skep_rpc_abandon(SkepRpc *rpc)
{
    if (rpc != NULL)
        free_rpc(rpc);
}
