/* protocol.h - the part of the Hive Metastore's Thrift interface that Skep uses: the numbers of its
 * structs' fields, and its methods. A method's arguments are numbered from 1. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    COLUMN_NAME = 1,
    COLUMN_TYPE,
    COLUMN_COMMENT
};

enum {
    DATABASE_NAME = 1,
    DATABASE_DESCRIPTION,
    DATABASE_LOCATION,
    DATABASE_PARAMETERS,
    DATABASE_OWNER = 6,
    DATABASE_OWNER_TYPE,
};

enum {
    PRINCIPAL_USER = 1,
    PRINCIPAL_ROLE
};

enum {
    SERDE_LIBRARY = 2,
    SERDE_PARAMETERS
};

enum {
    ORDER_COLUMN = 1,
    ORDER_ASCENDING
};

enum {
    STORAGE_COLUMNS = 1,
    STORAGE_LOCATION,
    STORAGE_INPUT_FORMAT,
    STORAGE_OUTPUT_FORMAT,
    STORAGE_N_BUCKETS = 6,
    STORAGE_SERDE,
    STORAGE_BUCKET_COLUMNS,
    STORAGE_SORT_COLUMNS,
    STORAGE_PARAMETERS,
};

enum {
    TABLE_NAME = 1,
    TABLE_DATABASE,
    TABLE_OWNER,
    TABLE_CREATED, /* seconds */
    TABLE_STORAGE = 7,
    TABLE_PARTITION_KEYS,
    TABLE_PARAMETERS,
    TABLE_ORIGINAL_TEXT,
    TABLE_EXPANDED_TEXT,
    TABLE_TYPE,
};

enum {
    SUMMARY_DATABASE = 1,
    SUMMARY_NAME
};

enum {
    PARTITION_VALUES = 1,
    PARTITION_DATABASE,
    PARTITION_TABLE,
    PARTITION_CREATED,
    PARTITION_STORAGE = 6,
    PARTITION_PARAMETERS,
};

/* What requests about tables and partitions begin with, and the only field of their results. */
enum {
    REQUEST_DATABASE = 1,
    REQUEST_TABLE,
    REQUEST_PARTITIONS,
    RESULT_CONTENT = 1
};
enum {
    ADDITION_IF_NOT_EXISTS = 4,
    ADDITION_NEEDS_RESULT
};
enum {
    REMOVAL_DELETES_DATA = 4,
    REMOVAL_IF_EXISTS,
    REMOVAL_NEEDS_RESULT = 8
};
enum {
    SELECTION_NAMES = 1
};
enum {
    ENVIRONMENT_PROPERTIES = 1
};

enum {
    FUNCTION_NAME = 1,
    FUNCTION_DATABASE,
    FUNCTION_CLASS,
    FUNCTION_OWNER,
    FUNCTION_OWNER_TYPE,
    FUNCTION_CREATED,
    FUNCTION_TYPE,
    FUNCTION_RESOURCES,
};

enum {
    FUNCTION_IN_JAVA = 1
};
enum {
    RESOURCE_TYPE = 1,
    RESOURCE_URI
};
enum {
    RESOURCE_IS_FILE = 2
};

enum {
    COMPONENT_TYPE = 1,
    COMPONENT_LEVEL,
    COMPONENT_DATABASE,
    COMPONENT_TABLE,
    COMPONENT_OPERATION = 6,
};

enum {
    LOCK_SHARED = 1,
    LOCK_EXCLUSIVE = 3
};
enum {
    LEVEL_DATABASE = 1,
    LEVEL_TABLE
};
enum {
    OPERATION_SELECT = 1,
    OPERATION_WITHOUT_TRANSACTION = 6
};
enum {
    LOCKING_COMPONENTS = 1,
    LOCKING_USER = 3,
    LOCKING_HOST,
    LOCKING_AGENT
};

/* In a lock's response, and in the requests that name one. */
enum {
    LOCK_ID = 1,
    LOCK_STATE
};
enum {
    STATE_ACQUIRED = 1,
    STATE_WAITING
};

enum {
    SHOWN_ID = 1,
    SHOWN_HEARTBEAT = 8, /* milliseconds, on the clock of the metastore's database */
    SHOWN_USER = 10,
    SHOWN_HOST,
    SHOWN_AGENT = 13,
    SHOWN_BLOCKED_BY,
};

typedef enum {
    GET_ALL_DATABASES,
    GET_DATABASE,
    CREATE_DATABASE,
    ALTER_DATABASE,
    DROP_DATABASE,
    GET_ALL_TABLES,
    GET_TABLE_META,
    GET_TABLE_NAMES_BY_FILTER,
    GET_TABLE,
    GET_TABLES,
    CREATE_TABLE,
    ALTER_TABLE,
    DROP_TABLE,
    GET_PARTITION_NAMES,
    GET_PARTITIONS_BY_FILTER,
    GET_PARTITIONS_BY_NAMES,
    ADD_PARTITIONS,
    ALTER_PARTITIONS,
    DROP_PARTITIONS,
    GET_FUNCTIONS,
    GET_FUNCTION,
    CREATE_FUNCTION,
    DROP_FUNCTION,
    LOCK,
    CHECK_LOCK,
    HEARTBEAT,
    UNLOCK,
    SHOW_LOCKS,
} SkepMetastoreMethod;

typedef struct {
    const char *name;
    bool repeatable; /* a second call does no harm, even if the first is still on its way */
    int16_t absence; /* the exception that means only that the object is not there, or 0 */
    int16_t fault;   /* the MetaException, which may tell of the metastore's own trouble, or 0 */
} SkepMethodInfo;

const SkepMethodInfo *skep_metastore_method(SkepMetastoreMethod method);
/* False if Skep calls none of that name. */
bool skep_metastore_method_find(const char *name, SkepMetastoreMethod *method);
