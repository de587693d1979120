/* metadata.c - MetadataOperation: each call's columns, as JDBC defines them, and who fills them. */
#include "parser/parser.h"
#include "service/operation/local_operation.h"
#include "service/operation/metadata/listing.h"

#define MAX_PATTERN_LENGTH 65536

typedef struct {
    SkepMetadataKind kind;
    char *schema, *name, *column;
    char **table_types;
} Request;

/* A call without `list` has no rows: there is one nameless catalog, and no table has keys. */
static const struct {
    SkepTOperationType type;
    bool (*list)(SkepListing *listing, GError **error);
    const char *columns;
} calls[] = {
    [SKEP_METADATA_CATALOGS] = { SKEP_T_OPERATION_TYPE_GET_CATALOGS, NULL, "TABLE_CAT STRING" },
    [SKEP_METADATA_SCHEMAS] = { SKEP_T_OPERATION_TYPE_GET_SCHEMAS, skep_list_schemas,
                                "TABLE_SCHEM STRING, TABLE_CATALOG STRING" },
    [SKEP_METADATA_TABLES] = { SKEP_T_OPERATION_TYPE_GET_TABLES, skep_list_tables,
                               "TABLE_CAT STRING, TABLE_SCHEM STRING, TABLE_NAME STRING, "
                               "TABLE_TYPE STRING, REMARKS STRING, TYPE_CAT STRING, TYPE_SCHEM "
                               "STRING, TYPE_NAME STRING, SELF_REFERENCING_COL_NAME STRING, "
                               "REF_GENERATION STRING" },
    [SKEP_METADATA_TABLE_TYPES] = { SKEP_T_OPERATION_TYPE_GET_TABLE_TYPES, skep_list_table_types,
                                    "TABLE_TYPE STRING" },
    [SKEP_METADATA_COLUMNS] = { SKEP_T_OPERATION_TYPE_GET_COLUMNS, skep_list_columns,
                                "TABLE_CAT STRING, TABLE_SCHEM STRING, TABLE_NAME STRING, "
                                "COLUMN_NAME STRING, DATA_TYPE INT, TYPE_NAME STRING, COLUMN_SIZE "
                                "INT, BUFFER_LENGTH TINYINT, DECIMAL_DIGITS INT, NUM_PREC_RADIX "
                                "INT, NULLABLE INT, REMARKS STRING, COLUMN_DEF STRING, "
                                "SQL_DATA_TYPE INT, SQL_DATETIME_SUB INT, CHAR_OCTET_LENGTH INT, "
                                "ORDINAL_POSITION INT, IS_NULLABLE STRING, SCOPE_CATALOG STRING, "
                                "SCOPE_SCHEMA STRING, SCOPE_TABLE STRING, SOURCE_DATA_TYPE "
                                "SMALLINT, IS_AUTO_INCREMENT STRING" },
    [SKEP_METADATA_TYPE_INFO] = { SKEP_T_OPERATION_TYPE_GET_TYPE_INFO, skep_list_types,
                                  "TYPE_NAME STRING, DATA_TYPE INT, PRECISION INT, LITERAL_PREFIX "
                                  "STRING, LITERAL_SUFFIX STRING, CREATE_PARAMS STRING, NULLABLE "
                                  "SMALLINT, CASE_SENSITIVE BOOLEAN, SEARCHABLE SMALLINT, "
                                  "UNSIGNED_ATTRIBUTE BOOLEAN, FIXED_PREC_SCALE BOOLEAN, "
                                  "AUTO_INCREMENT BOOLEAN, LOCAL_TYPE_NAME STRING, MINIMUM_SCALE "
                                  "SMALLINT, MAXIMUM_SCALE SMALLINT, SQL_DATA_TYPE INT, "
                                  "SQL_DATETIME_SUB INT, NUM_PREC_RADIX INT" },
    [SKEP_METADATA_FUNCTIONS] = { SKEP_T_OPERATION_TYPE_GET_FUNCTIONS, skep_list_functions,
                                  "FUNCTION_CAT STRING, FUNCTION_SCHEM STRING, FUNCTION_NAME "
                                  "STRING, REMARKS STRING, FUNCTION_TYPE INT, SPECIFIC_NAME "
                                  "STRING" },
    [SKEP_METADATA_PRIMARY_KEYS] = { SKEP_T_OPERATION_TYPE_GET_FUNCTIONS, NULL,
                                     "TABLE_CAT STRING, TABLE_SCHEM STRING, TABLE_NAME STRING, "
                                     "COLUMN_NAME STRING, KEQ_SEQ INT, PK_NAME STRING" },
    [SKEP_METADATA_CROSS_REFERENCE] = { SKEP_T_OPERATION_TYPE_GET_FUNCTIONS, NULL,
                                        "PKTABLE_CAT STRING, PKTABLE_SCHEM STRING, PKTABLE_NAME "
                                        "STRING, PKCOLUMN_NAME STRING, FKTABLE_CAT STRING, "
                                        "FKTABLE_SCHEM STRING, FKTABLE_NAME STRING, FKCOLUMN_NAME "
                                        "STRING, KEQ_SEQ INT, UPDATE_RULE INT, DELETE_RULE INT, "
                                        "FK_NAME STRING, PK_NAME STRING, DEFERRABILITY INT" },
};

static bool check_length(const char *pattern, GError **error)
{
    return pattern == NULL || strlen(pattern) <= MAX_PATTERN_LENGTH ||
           skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED, "A search pattern is longer than %d bytes.",
                     MAX_PATTERN_LENGTH);
}

static bool list(SkepSession *session, SkepContext *context, const void *data,
                 const SkepRows **rows, GError **error)
{
    const Request *request = data;
    const char *columns = calls[request->kind].columns;
    const SkepType *schema = skep_parse_schema(context, columns, strlen(columns), error);
    if (schema == NULL || !check_length(request->schema, error) ||
        !check_length(request->name, error) || !check_length(request->column, error))
        return false;
    bool any_schema = request->schema == NULL || *request->schema == '\0';
    SkepListing listing = {
        .context = context,
        .catalog = skep_sql_context_get_catalog(session->sql_context),
        .schemas = skep_name_pattern_new(context->arena, any_schema ? NULL : request->schema),
        .names = skep_name_pattern_new(context->arena, request->name),
        .columns = skep_name_pattern_new(context->arena, request->column),
        .table_types = request->table_types,
        .rows = skep_rows_new(context->arena, schema),
    };
    *rows = listing.rows;
    return calls[request->kind].list == NULL || calls[request->kind].list(&listing, error);
}

static void free_request(gpointer data)
{
    Request *request = data;
    g_free(request->schema);
    g_free(request->name);
    g_free(request->column);
    g_strfreev(request->table_types);
    g_free(request);
}

SkepOperation *skep_metadata_operation_new(SkepSession *session, const SkepMetadataRequest *request)
{
    size_t n_types = request->table_types != NULL ? request->table_types->len : 0;
    Request *copy = g_new(Request, 1);
    *copy = (Request){ request->kind, g_strdup(request->schema), g_strdup(request->name),
                       g_strdup(request->column), g_new0(char *, n_types + 1) };
    for (size_t i = 0; i < n_types; i++)
        copy->table_types[i] = g_strdup(request->table_types->pdata[i]);
    return skep_local_operation_new(calls[request->kind].type, session,
                                    skep_sql_context_copy_settings(session->sql_context), list,
                                    copy, free_request);
}
