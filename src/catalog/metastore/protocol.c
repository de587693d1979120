/* protocol.c - the metastore's methods. Their arguments stand beside them. */
#include "catalog/metastore/protocol.h"

#include <glib.h>

static const SkepMethodInfo methods[] = {
    [GET_ALL_DATABASES] = { "get_all_databases", .repeatable = true, .fault = 1 },
    /* name */
    [GET_DATABASE] = { "get_database", .repeatable = true, .absence = 1, .fault = 2 },
    /* database */
    [CREATE_DATABASE] = { "create_database", .fault = 3 },
    /* name, database */
    [ALTER_DATABASE] = { "alter_database", .fault = 1 },
    /* name, deletes data, cascades */
    [DROP_DATABASE] = { "drop_database", .absence = 1, .fault = 3 },

    /* database */
    [GET_ALL_TABLES] = { "get_all_tables", .repeatable = true, .fault = 1 },
    /* pattern of databases, pattern of tables, types */
    [GET_TABLE_META] = { "get_table_meta", .repeatable = true, .fault = 1 },
    /* database, filter, limit */
    [GET_TABLE_NAMES_BY_FILTER] = { "get_table_names_by_filter", .repeatable = true, .absence = 3,
                                    .fault = 1 },
    /* request */
    [GET_TABLE] = { "get_table_req", .repeatable = true, .absence = 2, .fault = 1 },
    /* request, with a list of tables */
    [GET_TABLES] = { "get_table_objects_by_name_req", .repeatable = true, .absence = 3,
                     .fault = 1 },
    /* table */
    [CREATE_TABLE] = { "create_table", .fault = 3 },
    /* database, name, table, environment */
    [ALTER_TABLE] = { "alter_table_with_environment_context", .fault = 2 },
    /* database, name, deletes data */
    [DROP_TABLE] = { "drop_table", .absence = 1, .fault = 2 },

    /* database, table, limit; which exception is which differs among versions */
    [GET_PARTITION_NAMES] = { "get_partition_names", .repeatable = true },
    /* database, table, filter, limit */
    [GET_PARTITIONS_BY_FILTER] = { "get_partitions_by_filter", .repeatable = true, .absence = 2 },
    /* database, table, names */
    [GET_PARTITIONS_BY_NAMES] = { "get_partitions_by_names", .repeatable = true, .absence = 2,
                                  .fault = 1 },
    /* request of an addition */
    [ADD_PARTITIONS] = { "add_partitions_req", .fault = 3 },
    /* database, table, partitions, environment */
    [ALTER_PARTITIONS] = { "alter_partitions_with_environment_context", .fault = 2 },
    /* request of a removal */
    [DROP_PARTITIONS] = { "drop_partitions_req", .absence = 1, .fault = 2 },

    /* database, pattern */
    [GET_FUNCTIONS] = { "get_functions", .repeatable = true, .fault = 1 },
    /* database, name */
    [GET_FUNCTION] = { "get_function", .repeatable = true, .absence = 2, .fault = 1 },
    /* function */
    [CREATE_FUNCTION] = { "create_function", .fault = 3 },
    /* database, name */
    [DROP_FUNCTION] = { "drop_function", .absence = 1, .fault = 2 },

    /* Each of these takes one request. */
    [LOCK] = { "lock" },
    [CHECK_LOCK] = { "check_lock", .repeatable = true, .absence = 3 },
    [HEARTBEAT] = { "heartbeat", .repeatable = true, .absence = 1 },
    [UNLOCK] = { "unlock", .repeatable = true, .absence = 1 },
    [SHOW_LOCKS] = { "show_locks", .repeatable = true },
};

const SkepMethodInfo *skep_metastore_method(SkepMetastoreMethod method)
{
    return &methods[method];
}

bool skep_metastore_method_find(const char *name, SkepMetastoreMethod *method)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (g_strcmp0(methods[i].name, name) == 0) {
            *method = (SkepMetastoreMethod) i;
            return true;
        }
    }
    return false;
}
