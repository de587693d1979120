// cli_service.thrift - the HiveServer2 protocol, versions V1 to V11.
//
// Names and field numbers are those that clients know. Text that may hold a NUL byte is declared
// `binary`, which is the same on the wire. There are no constants and no enum defaults, because
// the C generator gets both wrong.

namespace c_glib Skep
namespace py cli_service

// The value on the wire is the version's number minus one.
enum TProtocolVersion { V1, V2, V3, V4, V5, V6, V7, V8, V9, V10, V11 }

enum TStatusCode { SUCCESS, SUCCESS_WITH_INFO, STILL_EXECUTING, ERROR, INVALID_HANDLE }

struct TStatus {
  1: required TStatusCode statusCode
  2: optional list<string> infoMessages
  3: optional string sqlState
  4: optional i32 errorCode
  5: optional string errorMessage
}

// Handles

struct THandleIdentifier {
  1: required binary guid
  2: required binary secret
}

struct TSessionHandle {
  1: required THandleIdentifier sessionId
}

enum TOperationType {
  EXECUTE_STATEMENT, GET_TYPE_INFO, GET_CATALOGS, GET_SCHEMAS, GET_TABLES, GET_TABLE_TYPES,
  GET_COLUMNS, GET_FUNCTIONS, UNKNOWN
}

struct TOperationHandle {
  1: required THandleIdentifier operationId
  2: required TOperationType operationType
  3: required bool hasResultSet
  4: optional double modifiedRowCount
}

// Schemas

enum TTypeId {
  BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, STRING, TIMESTAMP, BINARY, ARRAY, MAP,
  STRUCT, UNION, USER_DEFINED, DECIMAL, VOID, DATE, VARCHAR, CHAR, INTERVAL_YEAR_MONTH,
  INTERVAL_DAY_TIME, TIMESTAMP_LOCAL
}

union TTypeQualifierValue {
  1: i32 i32Value
  2: string stringValue
}

struct TTypeQualifiers {
  1: required map<string, TTypeQualifierValue> qualifiers
}

struct TPrimitiveTypeEntry {
  1: required TTypeId type
  2: optional TTypeQualifiers typeQualifiers
}

// Servers describe nested types by a primitive entry too, so the other arms are left out.
union TTypeEntry {
  1: TPrimitiveTypeEntry primitiveEntry
}

struct TTypeDesc {
  1: required list<TTypeEntry> types
}

struct TColumnDesc {
  1: required string columnName
  2: required TTypeDesc typeDesc
  3: required i32 position
  4: optional string comment
}

struct TTableSchema {
  1: required list<TColumnDesc> columns
}

// Row sets. The server writes these as bytes; see hs2/row_set.c.

struct TBoolValue { 1: optional bool value }
struct TByteValue { 1: optional i8 value }
struct TI16Value { 1: optional i16 value }
struct TI32Value { 1: optional i32 value }
struct TI64Value { 1: optional i64 value }
struct TDoubleValue { 1: optional double value }
struct TStringValue { 1: optional binary value }

union TColumnValue {
  1: TBoolValue boolVal
  2: TByteValue byteVal
  3: TI16Value i16Val
  4: TI32Value i32Val
  5: TI64Value i64Val
  6: TDoubleValue doubleVal
  7: TStringValue stringVal
}

struct TRow {
  1: required list<TColumnValue> colVals
}

struct TBoolColumn { 1: required list<bool> values, 2: required binary nulls }
struct TByteColumn { 1: required list<i8> values, 2: required binary nulls }
struct TI16Column { 1: required list<i16> values, 2: required binary nulls }
struct TI32Column { 1: required list<i32> values, 2: required binary nulls }
struct TI64Column { 1: required list<i64> values, 2: required binary nulls }
struct TDoubleColumn { 1: required list<double> values, 2: required binary nulls }
struct TStringColumn { 1: required list<binary> values, 2: required binary nulls }
struct TBinaryColumn { 1: required list<binary> values, 2: required binary nulls }

union TColumn {
  1: TBoolColumn boolVal
  2: TByteColumn byteVal
  3: TI16Column i16Val
  4: TI32Column i32Val
  5: TI64Column i64Val
  6: TDoubleColumn doubleVal
  7: TStringColumn stringVal
  8: TBinaryColumn binaryVal
}

struct TRowSet {
  1: required i64 startRowOffset
  2: required list<TRow> rows // before V6
  3: optional list<TColumn> columns // from V6
}

// Requests and responses. Calls whose messages have the same fields share a struct.

struct TStatusResp {
  1: required TStatus status
}

struct TSessionReq {
  1: required TSessionHandle sessionHandle
}

struct TOperationReq {
  1: required TOperationHandle operationHandle
  2: optional bool getProgressUpdate // of GetOperationStatus
}

struct TOperationResp {
  1: required TStatus status
  2: optional TOperationHandle operationHandle
}

struct TOpenSessionReq {
  1: required TProtocolVersion client_protocol
  2: optional string username
  3: optional string password
  4: optional map<string, string> configuration
}

struct TOpenSessionResp {
  1: required TStatus status
  2: required TProtocolVersion serverProtocolVersion
  3: optional TSessionHandle sessionHandle
  4: optional map<string, string> configuration
}

struct TSetClientInfoReq {
  1: required TSessionHandle sessionHandle
  2: optional map<string, string> configuration
}

enum TGetInfoType {
  SERVER_NAME = 13, DBMS_NAME = 17, DBMS_VER = 18, MAX_COLUMN_NAME_LEN = 30,
  MAX_SCHEMA_NAME_LEN = 32, MAX_TABLE_NAME_LEN = 35, ODBC_KEYWORDS = 10006
}

union TGetInfoValue {
  1: string stringValue
  6: i64 lenValue
}

struct TGetInfoReq {
  1: required TSessionHandle sessionHandle
  2: required TGetInfoType infoType
}

struct TGetInfoResp {
  1: required TStatus status
  2: required TGetInfoValue infoValue
}

struct TExecuteStatementReq {
  1: required TSessionHandle sessionHandle
  2: required binary statement
  3: optional map<string, string> confOverlay
  4: optional bool runAsync
  5: optional i64 queryTimeout // seconds
}

struct TGetSchemasReq {
  1: required TSessionHandle sessionHandle
  2: optional string catalogName
  3: optional string schemaName
}

struct TGetTablesReq {
  1: required TSessionHandle sessionHandle
  2: optional string catalogName
  3: optional string schemaName
  4: optional string tableName
  5: optional list<string> tableTypes
}

struct TGetColumnsReq {
  1: required TSessionHandle sessionHandle
  2: optional string catalogName
  3: optional string schemaName
  4: optional string tableName
  5: optional string columnName
}

struct TGetFunctionsReq {
  1: required TSessionHandle sessionHandle
  2: optional string catalogName
  3: optional string schemaName
  4: optional string functionName
}

enum TOperationState {
  INITIALIZED, RUNNING, FINISHED, CANCELED, CLOSED, ERROR, UNKNOWN, PENDING, TIMEDOUT
}

enum TJobExecutionStatus { IN_PROGRESS, COMPLETE, NOT_AVAILABLE }

struct TProgressUpdateResp {
  1: required list<string> headerNames
  2: required list<list<string>> rows
  3: required double progressedPercentage // from 0 to 1
  4: required TJobExecutionStatus status
  5: required string footerSummary
  6: required i64 startTime
}

struct TGetOperationStatusResp {
  1: required TStatus status
  2: optional TOperationState operationState
  3: optional string sqlState
  4: optional i32 errorCode
  5: optional string errorMessage
  7: optional i64 operationStarted // milliseconds since 1970
  8: optional i64 operationCompleted
  9: optional bool hasResultSet
  10: optional TProgressUpdateResp progressUpdateResponse
  11: optional i64 numModifiedRows
}

struct TGetResultSetMetadataResp {
  1: required TStatus status
  2: optional TTableSchema schema
}

enum TFetchOrientation { NEXT, PRIOR, RELATIVE, ABSOLUTE, FIRST, LAST }

struct TFetchResultsReq {
  1: required TOperationHandle operationHandle
  2: required TFetchOrientation orientation
  3: required i64 maxRows
  4: optional i16 fetchType // 0 for rows, 1 for the log
}

struct TFetchResultsResp {
  1: required TStatus status
  2: optional bool hasMoreRows
  3: optional TRowSet results
}

struct TGetQueryIdResp {
  1: required string queryId
}

// Fields that Skep has no use for are left out, and skipped when they arrive: the names in the
// calls about keys, which no table has, and all that the refused calls at the end carry.
service TCLIService {
  TOpenSessionResp OpenSession(1: TOpenSessionReq req)
  TStatusResp CloseSession(1: TSessionReq req)
  TStatusResp SetClientInfo(1: TSetClientInfoReq req)
  TGetInfoResp GetInfo(1: TGetInfoReq req)

  TOperationResp ExecuteStatement(1: TExecuteStatementReq req)
  TOperationResp GetTypeInfo(1: TSessionReq req)
  TOperationResp GetCatalogs(1: TSessionReq req)
  TOperationResp GetSchemas(1: TGetSchemasReq req)
  TOperationResp GetTables(1: TGetTablesReq req)
  TOperationResp GetTableTypes(1: TSessionReq req)
  TOperationResp GetColumns(1: TGetColumnsReq req)
  TOperationResp GetFunctions(1: TGetFunctionsReq req)
  TOperationResp GetPrimaryKeys(1: TSessionReq req)
  TOperationResp GetCrossReference(1: TSessionReq req)

  TGetOperationStatusResp GetOperationStatus(1: TOperationReq req)
  TStatusResp CancelOperation(1: TOperationReq req)
  TStatusResp CloseOperation(1: TOperationReq req)
  TGetResultSetMetadataResp GetResultSetMetadata(1: TOperationReq req)
  TFetchResultsResp FetchResults(1: TFetchResultsReq req)
  TGetQueryIdResp GetQueryId(1: TOperationReq req)

  TStatusResp GetDelegationToken(1: TSessionReq req)
  TStatusResp CancelDelegationToken(1: TSessionReq req)
  TStatusResp RenewDelegationToken(1: TSessionReq req)
  TOperationResp UploadData(1: TSessionReq req)
  TOperationResp DownloadData(1: TSessionReq req)
}
