/* descriptor.h - ODBC's descriptors: the application's buffers, and the types of a statement's
 * columns and parameters. A statement reads its descriptors under its own lock only. */
#pragma once

#include "clients/odbc/buffers.h"
#include "clients/odbc/connection.h"

typedef struct SkepOdbcStatement SkepOdbcStatement;

typedef enum {
    SKEP_ODBC_APPLICATION_BUFFERS,
    SKEP_ODBC_RESULT_COLUMNS,
    SKEP_ODBC_PARAMETER_TYPES,
} SkepOdbcDescriptorRole;

typedef struct {
    SQLSMALLINT type_id; /* the concise type */
    SQLSMALLINT precision, scale;
    SQLULEN length;
    SQLLEN octet_length;
    char *name;
    void *data;
    SQLLEN *length_place, *indicator_place;
    SkepOdbcType type; /* of a result column */
} SkepOdbcRecord;

typedef struct {
    SkepOdbcHandle handle;
    SkepOdbcDescriptorRole role;
    SkepOdbcConnection *connection;
    SkepOdbcStatement *owner; /* NULL if the application allocated it */
    GArray *records;
    SQLULEN array_size;
    SQLULEN bind_type; /* the size of a row, or SQL_BIND_BY_COLUMN */
    SQLLEN *bind_offset;
    SQLUSMALLINT *statuses;
    SQLULEN *n_processed;
} SkepOdbcDescriptor;

void skep_odbc_descriptor_init(SkepOdbcDescriptor *descriptor, SkepOdbcDescriptorRole role,
                               SkepOdbcStatement *owner);
void skep_odbc_descriptor_clear(SkepOdbcDescriptor *descriptor);
SkepOdbcDescriptor *skep_odbc_explicit_descriptor_new(SkepOdbcConnection *connection);
/* Statements that use it go back to their own. */
void skep_odbc_explicit_descriptor_free(SkepOdbcDescriptor *descriptor);

/* Numbers count from 1. The first gives NULL past the last record, and the second adds records. */
SkepOdbcRecord *skep_odbc_record(const SkepOdbcDescriptor *descriptor, size_t number);
SkepOdbcRecord *skep_odbc_reach_record(SkepOdbcDescriptor *descriptor, size_t number);
void skep_odbc_add_column(SkepOdbcDescriptor *descriptor, const char *name, SkepOdbcType type);

static inline bool skep_odbc_is_bound(const SkepOdbcRecord *record)
{
    return record != NULL && (record->data != NULL || record->length_place != NULL ||
                              record->indicator_place != NULL);
}

/* A record's buffer in one row of the array. */
SkepOdbcBuffer skep_odbc_locate(const SkepOdbcDescriptor *descriptor, const SkepOdbcRecord *record,
                                const SkepOdbcCType *type, size_t row);
/* Resolves SQL_C_DEFAULT. NULL after reporting a type that the driver lacks. */
const SkepOdbcCType *skep_odbc_resolve_c_type(SQLHANDLE handle, int id,
                                              const SkepOdbcSqlType *sql_type);

/* These report to `handle`, which may be the descriptor's statement. */
SQLRETURN skep_odbc_get_field(SQLHANDLE handle, SkepOdbcDescriptor *descriptor, int number,
                              int field, SkepOdbcAnswer *answer);
SQLRETURN skep_odbc_set_field(SQLHANDLE handle, SkepOdbcDescriptor *descriptor, int number,
                              int field, void *value);

SQLRETURN skep_odbc_give_field(SkepOdbcDescriptor *descriptor, int number, int field,
                               SkepOdbcOutput output);
SQLRETURN skep_odbc_copy_descriptor(SkepOdbcDescriptor *target, SkepOdbcDescriptor *source);
