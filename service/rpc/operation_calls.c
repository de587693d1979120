/* operation_calls.c - the handlers of the calls that start, follow, fetch and end an operation. */
#include "service/rpc/handlers.h"
#include "service/rpc/progress.h"

/* JDBC's cancel shares the connection, and waits behind a poll. */
#define LONGEST_POLL_MILLISECONDS 500
/* How long a fetch waits for a whole batch before it is content with some rows. */
#define WHOLE_BATCH_MILLISECONDS 500
#define CANCEL_MILLISECONDS 5000
#define FETCH_TYPE_LOG 1

bool skep_rpc_announce_operation(SkepRpc *rpc, bool waits, GError **error)
{
    SkepOperation *operation = rpc->operation;
    SkepOperationStatus status = skep_operation_get_status(operation);
    rpc->operation_unannounced = true;
    if (waits && !skep_operation_has_outcome(&status))
        return skep_rpc_park(rpc, SKEP_RPC_NO_TIMEOUT);
    if (waits && status.error != NULL)
        return skep_rpc_fail_as_operation(rpc, &status, error);

    SkepTOperationResp *response = rpc->response;
    SkepTOperationHandle *handle = response->operationHandle;
    skep_rpc_write_handle(handle->operationId, &operation->handle);
    handle->operationType = operation->type;
    handle->hasResultSet = operation->has_result_set;
    handle->modifiedRowCount = (double) status.n_modified_rows;
    handle->__isset_modifiedRowCount = status.n_modified_rows >= 0;
    response->__isset_operationHandle = true;
    rpc->operation_unannounced = false;
    return true;
}

bool skep_rpc_execute_statement(SkepRpc *rpc, GError **error)
{
    const SkepTExecuteStatementReq *request = rpc->request;
    if (rpc->operation == NULL) {
        SkepStatement statement = {
            .text = request->statement->len > 0 ? (const char *) request->statement->data : "",
            .length = request->statement->len,
            .overlay = request->confOverlay,
            .timeout_seconds = request->queryTimeout,
        };
        rpc->operation = skep_cli_service_execute_statement(rpc->dispatcher->cli, rpc->session,
                                                            &statement, error);
    }
    return rpc->operation != NULL && skep_rpc_announce_operation(rpc, !request->runAsync, error);
}

static void write_status(SkepTGetOperationStatusResp *response, const SkepOperation *operation,
                         const SkepOperationStatus *status)
{
    /* Superset takes PENDING to mean that there is nothing to wait for. It uses PyHive, which
     * speaks V6. */
    bool tells_pending =
        status->queued && operation->session->protocol > SKEP_T_PROTOCOL_VERSION_V6;
    bool hidden = status->state == SKEP_T_OPERATION_STATE_PENDING && !tells_pending;
    response->operationState = hidden ? SKEP_T_OPERATION_STATE_RUNNING : status->state;
    response->__isset_operationState = true;
    response->operationStarted = status->started;
    response->__isset_operationStarted = true;
    response->operationCompleted = status->completed;
    response->__isset_operationCompleted = status->settled;
    response->hasResultSet = operation->has_result_set;
    response->__isset_hasResultSet = true;
    response->numModifiedRows = status->n_modified_rows;
    response->__isset_numModifiedRows = status->n_modified_rows >= 0;
    if (status->error == NULL)
        return;
    response->errorMessage = g_strdup(status->error_text);
    response->sqlState = g_strdup(skep_error_sqlstate(status->error));
    response->__isset_errorMessage = response->__isset_sqlState = true;
    response->__isset_errorCode = true;
}

bool skep_rpc_get_operation_status(SkepRpc *rpc, GError **error)
{
    SkepOperationStatus status = skep_operation_get_status(rpc->operation);
    if (!skep_operation_has_outcome(&status) && !rpc->timed_out) {
        int64_t timeout = rpc->operation->poll_milliseconds;
        if (timeout > 0)
            return skep_rpc_park(rpc, MIN(timeout, LONGEST_POLL_MILLISECONDS));
    }
    write_status(rpc->response, rpc->operation, &status);
    if (((const SkepTOperationReq *) rpc->request)->getProgressUpdate)
        skep_progress_write(rpc->response, rpc->operation);
    const SkepTGetOperationStatusResp *response = rpc->response;
    if (status.state == SKEP_T_OPERATION_STATE_FINISHED &&
        !response->__isset_progressUpdateResponse)
        rpc->caller->standing = (SkepStandingAnswer){ true, rpc->operation->handle, status };
    return true;
}

/* The reply waits for the work to stop, so that the next status tells how it ended. */
bool skep_rpc_cancel_operation(SkepRpc *rpc, GError **error)
{
    skep_operation_cancel(rpc->operation);
    if (!skep_operation_get_status(rpc->operation).settled && !rpc->timed_out)
        return skep_rpc_park(rpc, CANCEL_MILLISECONDS);
    return true;
}

bool skep_rpc_close_operation(SkepRpc *rpc, GError **error)
{
    skep_cli_service_close_operation(rpc->dispatcher->cli, rpc->operation);
    return true;
}

static bool check_finished(SkepRpc *rpc, GError **error)
{
    SkepOperationStatus status = skep_operation_get_status(rpc->operation);
    if (status.error != NULL)
        return skep_rpc_fail_as_operation(rpc, &status, error);
    return status.state == SKEP_T_OPERATION_STATE_FINISHED ||
           skep_fail(error, SKEP_ERROR_INVALID_OPERATION_STATE,
                     "Expected state FINISHED, but found RUNNING. Wait for the statement to end.");
}

bool skep_rpc_get_result_set_metadata(SkepRpc *rpc, GError **error)
{
    if (!check_finished(rpc, error))
        return false;
    SkepTGetResultSetMetadataResp *response = rpc->response;
    skep_schema_describe(rpc->operation->format.schema, response->schema);
    response->__isset_schema = true;
    return true;
}

static bool check_orientation(SkepTFetchOrientation orientation, GError **error)
{
    return orientation == SKEP_T_FETCH_ORIENTATION_NEXT ||
           orientation == SKEP_T_FETCH_ORIENTATION_PRIOR ||
           orientation == SKEP_T_FETCH_ORIENTATION_FIRST ||
           skep_fail(error, SKEP_ERROR_INVALID_FETCH_ORIENTATION,
                     "The fetch orientation %d is not supported. Use FETCH_NEXT, FETCH_PRIOR or "
                     "FETCH_FIRST.",
                     (int) orientation);
}

bool skep_rpc_fetch_results(SkepRpc *rpc, GError **error)
{
    const SkepTFetchResultsReq *request = rpc->request;
    if (!check_orientation(request->orientation, error))
        return false;
    SkepFetch fetch = {
        .orientation = request->orientation,
        .max_rows = CLAMP(request->maxRows, 0, INT32_MAX),
        .takes_fewer = rpc->timed_out,
    };
    SkepTRowSet *rows = NULL;
    if (request->fetchType == FETCH_TYPE_LOG) {
        rows = skep_operation_fetch_log(rpc->operation, &fetch, error);
        if (rows == NULL)
            return false;
    } else if (!check_finished(rpc, error) ||
               !skep_operation_fetch(rpc->operation, &fetch, &rows, error)) {
        return false;
    }
    if (rows == NULL) /* an empty batch would look like the end */
        return skep_rpc_park(rpc, WHOLE_BATCH_MILLISECONDS);

    /* hasMoreRows stays false, as in Spark and Hive: clients fetch until a batch is empty. */
    SkepTFetchResultsResp *response = rpc->response;
    g_object_unref(response->results);
    response->results = rows;
    response->__isset_results = response->__isset_hasMoreRows = true;
    return true;
}

bool skep_rpc_get_query_id(SkepRpc *rpc, GError **error)
{
    ((SkepTGetQueryIdResp *) rpc->response)->queryId = skep_query_id(&rpc->operation->handle);
    return true;
}
