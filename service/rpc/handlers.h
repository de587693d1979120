/* handlers.h - what the dispatcher and the handlers of the calls share. */
#pragma once

#include "service/rpc/rpc.h"

#define SKEP_RPC_NO_TIMEOUT (-1)

/* Fills rpc->response. It runs again after it has parked, so it looks at what it has done. */
typedef bool (*SkepRpcHandler)(SkepRpc *rpc, GError **error);

/* What the request's first field names, which the dispatcher finds before the handler runs. */
typedef enum {
    SKEP_RPC_ON_SERVER,
    SKEP_RPC_ON_SESSION,
    SKEP_RPC_ON_OPERATION,
} SkepRpcTarget;

typedef struct {
    const char *name;
    SkepRpcTarget target;
    GType (*request_type)(void);
    GType (*response_type)(void);
    SkepRpcHandler handle;
    SkepMetadataKind metadata;
} SkepRpcMethod;

struct SkepRpc {
    SkepWatcher watcher;
    SkepDispatcher *dispatcher;
    SkepCaller *caller;
    const SkepRpcMethod *method;
    SkepEnvelope envelope;
    void *request;
    void *response;

    /* References. One that is `unannounced` is closed with the call, as the client has not got its
     * handle. */
    SkepSession *session;
    SkepOperation *operation;
    bool session_unannounced;
    bool operation_unannounced;

    /* Of OpenSession, which runs these and then USE. */
    GArray *init_statements;
    size_t n_opening_steps;

    const char *error_text; /* instead of the plain description of the handler's error */
    struct event *wake_up;
    int64_t timeout; /* milliseconds */
    bool parked;
    bool timed_out;
};

/* Closes rpc->operation, if any, and takes an unannounced one, or NULL, in its place. */
void skep_rpc_replace_operation(SkepRpc *rpc, SkepOperation *operation);

/* A handler returns this to wait for rpc->operation. The first timeout that is given holds. Once
 * it has passed the handler runs with `timed_out` set, and may still park again. */
bool skep_rpc_park(SkepRpc *rpc, int64_t timeout_milliseconds);
/* A handler returns this to report the failure of rpc->operation. */
bool skep_rpc_fail_as_operation(SkepRpc *rpc, const SkepOperationStatus *status, GError **error);
void skep_rpc_write_handle(SkepTHandleIdentifier *identifier, const SkepHandle *handle);
/* Parks until rpc->operation has an outcome, if `waits`, and then answers with its handle. */
bool skep_rpc_announce_operation(SkepRpc *rpc, bool waits, GError **error);

bool skep_rpc_open_session(SkepRpc *rpc, GError **error);
bool skep_rpc_close_session(SkepRpc *rpc, GError **error);
bool skep_rpc_set_client_info(SkepRpc *rpc, GError **error);
bool skep_rpc_get_info(SkepRpc *rpc, GError **error);
bool skep_rpc_get_metadata(SkepRpc *rpc, GError **error);
bool skep_rpc_refuse(SkepRpc *rpc, GError **error);

bool skep_rpc_execute_statement(SkepRpc *rpc, GError **error);
bool skep_rpc_get_operation_status(SkepRpc *rpc, GError **error);
bool skep_rpc_cancel_operation(SkepRpc *rpc, GError **error);
bool skep_rpc_close_operation(SkepRpc *rpc, GError **error);
bool skep_rpc_get_result_set_metadata(SkepRpc *rpc, GError **error);
bool skep_rpc_fetch_results(SkepRpc *rpc, GError **error);
bool skep_rpc_get_query_id(SkepRpc *rpc, GError **error);

/* NULL if there is none. */
const SkepRpcMethod *skep_rpc_method_find(const char *name);
