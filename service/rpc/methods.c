/* methods.c - the dispatch table: TCLIService's methods, the most often called first. */
#include "service/rpc/handlers.h"

static const SkepRpcMethod methods[] = {
    { "GetOperationStatus", SKEP_RPC_ON_OPERATION, skep_t_operation_req_get_type,
      skep_t_get_operation_status_resp_get_type, skep_rpc_get_operation_status },
    { "FetchResults", SKEP_RPC_ON_OPERATION, skep_t_fetch_results_req_get_type,
      skep_t_fetch_results_resp_get_type, skep_rpc_fetch_results },
    { "ExecuteStatement", SKEP_RPC_ON_SESSION, skep_t_execute_statement_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_execute_statement },
    { "GetResultSetMetadata", SKEP_RPC_ON_OPERATION, skep_t_operation_req_get_type,
      skep_t_get_result_set_metadata_resp_get_type, skep_rpc_get_result_set_metadata },
    { "CloseOperation", SKEP_RPC_ON_OPERATION, skep_t_operation_req_get_type,
      skep_t_status_resp_get_type, skep_rpc_close_operation },
    { "CancelOperation", SKEP_RPC_ON_OPERATION, skep_t_operation_req_get_type,
      skep_t_status_resp_get_type, skep_rpc_cancel_operation },
    { "GetQueryId", SKEP_RPC_ON_OPERATION, skep_t_operation_req_get_type,
      skep_t_get_query_id_resp_get_type, skep_rpc_get_query_id },
    { "OpenSession", SKEP_RPC_ON_SERVER, skep_t_open_session_req_get_type,
      skep_t_open_session_resp_get_type, skep_rpc_open_session },
    { "CloseSession", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type, skep_t_status_resp_get_type,
      skep_rpc_close_session },
    { "SetClientInfo", SKEP_RPC_ON_SESSION, skep_t_set_client_info_req_get_type,
      skep_t_status_resp_get_type, skep_rpc_set_client_info },
    { "GetInfo", SKEP_RPC_ON_SESSION, skep_t_get_info_req_get_type, skep_t_get_info_resp_get_type,
      skep_rpc_get_info },
    { "GetCatalogs", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_get_metadata, SKEP_METADATA_CATALOGS },
    { "GetSchemas", SKEP_RPC_ON_SESSION, skep_t_get_schemas_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_get_metadata, SKEP_METADATA_SCHEMAS },
    { "GetTables", SKEP_RPC_ON_SESSION, skep_t_get_tables_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_get_metadata, SKEP_METADATA_TABLES },
    { "GetTableTypes", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_get_metadata, SKEP_METADATA_TABLE_TYPES },
    { "GetColumns", SKEP_RPC_ON_SESSION, skep_t_get_columns_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_get_metadata, SKEP_METADATA_COLUMNS },
    { "GetTypeInfo", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_get_metadata, SKEP_METADATA_TYPE_INFO },
    { "GetFunctions", SKEP_RPC_ON_SESSION, skep_t_get_functions_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_get_metadata, SKEP_METADATA_FUNCTIONS },
    { "GetPrimaryKeys", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_get_metadata, SKEP_METADATA_PRIMARY_KEYS },
    { "GetCrossReference", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_get_metadata, SKEP_METADATA_CROSS_REFERENCE },
    { "GetDelegationToken", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type,
      skep_t_status_resp_get_type, skep_rpc_refuse },
    { "CancelDelegationToken", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type,
      skep_t_status_resp_get_type, skep_rpc_refuse },
    { "RenewDelegationToken", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type,
      skep_t_status_resp_get_type, skep_rpc_refuse },
    { "UploadData", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_refuse },
    { "DownloadData", SKEP_RPC_ON_SESSION, skep_t_session_req_get_type,
      skep_t_operation_resp_get_type, skep_rpc_refuse },
};

const SkepRpcMethod *skep_rpc_method_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (strcmp(methods[i].name, name) == 0)
            return &methods[i];
    }
    return NULL;
}
