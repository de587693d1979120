/* metadata.h - MetadataOperation: the calls behind JDBC's DatabaseMetaData and ODBC's catalog
 * functions. */
#pragma once

#include "service/operation/operation.h"

typedef enum {
    SKEP_METADATA_CATALOGS,
    SKEP_METADATA_SCHEMAS,
    SKEP_METADATA_TABLES,
    SKEP_METADATA_TABLE_TYPES,
    SKEP_METADATA_COLUMNS,
    SKEP_METADATA_TYPE_INFO,
    SKEP_METADATA_FUNCTIONS,
    SKEP_METADATA_PRIMARY_KEYS,
    SKEP_METADATA_CROSS_REFERENCE,
} SkepMetadataKind;

/* The names are search patterns, and NULL matches everything. */
typedef struct {
    SkepMetadataKind kind;
    const char *schema;
    const char *name; /* of tables or functions */
    const char *column;
    GPtrArray *table_types; /* NULL or empty for all */
} SkepMetadataRequest;

/* Copies the request. */
SkepOperation *skep_metadata_operation_new(SkepSession *session,
                                           const SkepMetadataRequest *request);
