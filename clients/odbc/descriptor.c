/* descriptor.c - descriptors' records, and where bound buffers lie. */
#include "clients/odbc/descriptor.h"

#include "clients/odbc/statement.h"

/* A column without an alias is named by its expression, and ODBC counts a name's bytes in 15 bits.
 */
#define MAX_NAME_CHARACTERS 4096

static void clear_record(void *record)
{
    g_free(((SkepOdbcRecord *) record)->name);
}

void skep_odbc_descriptor_init(SkepOdbcDescriptor *descriptor, SkepOdbcDescriptorRole role,
                               SkepOdbcStatement *owner)
{
    *descriptor = (SkepOdbcDescriptor){
        .role = role,
        .owner = owner,
        .records = g_array_new(false, false, sizeof(SkepOdbcRecord)),
        .array_size = 1,
    };
    g_array_set_clear_func(descriptor->records, clear_record);
    skep_odbc_handle_init(&descriptor->handle);
}

void skep_odbc_descriptor_clear(SkepOdbcDescriptor *descriptor)
{
    g_array_unref(descriptor->records);
    skep_odbc_handle_clear(&descriptor->handle);
}

SkepOdbcDescriptor *skep_odbc_explicit_descriptor_new(SkepOdbcConnection *connection)
{
    SkepOdbcDescriptor *descriptor = g_new(SkepOdbcDescriptor, 1);
    skep_odbc_descriptor_init(descriptor, SKEP_ODBC_APPLICATION_BUFFERS, NULL);
    descriptor->connection = connection;
    skep_odbc_connection_add(connection, &connection->descriptors, descriptor);
    return descriptor;
}

void skep_odbc_explicit_descriptor_free(SkepOdbcDescriptor *descriptor)
{
    SkepOdbcConnection *connection = descriptor->connection;
    g_mutex_lock(&connection->lock);
    for (GSList *next = connection->statements; next != NULL; next = next->next) {
        SkepOdbcStatement *statement = next->data;
        if (statement->row_buffers == descriptor)
            statement->row_buffers = &statement->own_row_buffers;
        if (statement->parameter_buffers == descriptor)
            statement->parameter_buffers = &statement->own_parameter_buffers;
    }
    g_mutex_unlock(&connection->lock);
    skep_odbc_connection_remove(connection, &connection->descriptors, descriptor);
    skep_odbc_descriptor_clear(descriptor);
    g_free(descriptor);
}

SkepOdbcRecord *skep_odbc_record(const SkepOdbcDescriptor *descriptor, size_t number)
{
    if (number < 1 || number > descriptor->records->len)
        return NULL;
    return &g_array_index(descriptor->records, SkepOdbcRecord, number - 1);
}

SkepOdbcRecord *skep_odbc_reach_record(SkepOdbcDescriptor *descriptor, size_t number)
{
    SkepOdbcRecord blank = { .type_id = SQL_C_DEFAULT };
    while (descriptor->records->len < number)
        g_array_append_val(descriptor->records, blank);
    return skep_odbc_record(descriptor, number);
}

void skep_odbc_add_column(SkepOdbcDescriptor *descriptor, const char *name, SkepOdbcType type)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    SkepOdbcRecord record = {
        .type_id = type.sql->id,
        .precision = skep_odbc_is_moment(type.sql->kind) ? type.scale
                                                         : (SQLSMALLINT) MIN(type.size, INT16_MAX),
        .scale = type.scale,
        .length = type.size,
        .octet_length = skep_odbc_octet_length(type),
        .name = g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), MAX_NAME_CHARACTERS)),
        .type = type,
    };
    g_array_append_val(descriptor->records, record);
}

static void *shift(void *place, SQLLEN distance)
{
    return place != NULL ? (char *) place + distance : NULL;
}

SkepOdbcBuffer skep_odbc_locate(const SkepOdbcDescriptor *descriptor, const SkepOdbcRecord *record,
                                const SkepOdbcCType *type, size_t row)
{
    SQLLEN offset = descriptor->bind_offset != NULL ? *descriptor->bind_offset : 0;
    size_t data_step = descriptor->bind_type;
    size_t length_step = descriptor->bind_type;
    if (descriptor->bind_type == SQL_BIND_BY_COLUMN) {
        data_step = skep_odbc_varies(type->kind) ? (size_t) record->octet_length : type->size;
        length_step = sizeof(SQLLEN);
    }
    return (SkepOdbcBuffer){
        .type = type,
        .data = shift(record->data, offset + row * data_step),
        .capacity = record->octet_length,
        .length = shift(record->length_place, offset + row * length_step),
        .indicator = shift(record->indicator_place, offset + row * length_step),
        .precision = record->precision,
        .scale = record->scale,
    };
}

const SkepOdbcCType *skep_odbc_resolve_c_type(SQLHANDLE handle, int id,
                                              const SkepOdbcSqlType *sql_type)
{
    const SkepOdbcCType *type = skep_odbc_c_type(id == SQL_C_DEFAULT ? sql_type->c_type : id);
    if (type == NULL)
        skep_odbc_refuse(handle, "The C type", id);
    return type;
}

SQLRETURN skep_odbc_copy_descriptor(SkepOdbcDescriptor *target, SkepOdbcDescriptor *source)
{
    if (target->role == SKEP_ODBC_RESULT_COLUMNS)
        return skep_odbc_report(target, "HY016", "A result's descriptor cannot be changed.");
    if (target == source)
        return SQL_SUCCESS;
    if (source->role == SKEP_ODBC_RESULT_COLUMNS && !skep_odbc_describe(source->owner, target))
        return SQL_ERROR;
    g_array_set_size(target->records, 0);
    for (size_t number = 1; number <= source->records->len; number++) {
        SkepOdbcRecord record = *skep_odbc_record(source, number);
        record.name = g_strdup(record.name);
        g_array_append_val(target->records, record);
    }
    target->array_size = source->array_size;
    target->bind_type = source->bind_type;
    target->bind_offset = source->bind_offset;
    target->statuses = source->statuses;
    target->n_processed = source->n_processed;
    return SQL_SUCCESS;
}
