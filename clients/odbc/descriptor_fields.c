/* descriptor_fields.c - descriptors' fields by their numbers. */
#include "clients/odbc/statement.h"

static bool answer_with(SkepOdbcAnswer *answer, size_t size, SQLLEN number)
{
    *answer = (SkepOdbcAnswer){ size, number };
    return true;
}

static bool answer_short(SkepOdbcAnswer *answer, SQLLEN number)
{
    return answer_with(answer, sizeof(SQLSMALLINT), number);
}

static bool answer_integer(SkepOdbcAnswer *answer, SQLLEN number)
{
    return answer_with(answer, sizeof(SQLINTEGER), number);
}

static bool answer_long(SkepOdbcAnswer *answer, SQLLEN number)
{
    return answer_with(answer, sizeof(SQLLEN), number);
}

static bool answer_text(SkepOdbcAnswer *answer, const char *text)
{
    *answer = (SkepOdbcAnswer) SKEP_ODBC_TEXT(text);
    return true;
}

static bool get_header_field(const SkepOdbcDescriptor *descriptor, int field,
                             SkepOdbcAnswer *answer)
{
    switch (field) {
    case SQL_DESC_ALLOC_TYPE:
        return answer_short(answer,
                            descriptor->owner != NULL ? SQL_DESC_ALLOC_AUTO : SQL_DESC_ALLOC_USER);
    case SQL_DESC_ARRAY_SIZE:
        return answer_long(answer, (SQLLEN) descriptor->array_size);
    case SQL_DESC_ARRAY_STATUS_PTR:
        return answer_long(answer, (SQLLEN) descriptor->statuses);
    case SQL_DESC_BIND_OFFSET_PTR:
        return answer_long(answer, (SQLLEN) descriptor->bind_offset);
    case SQL_DESC_BIND_TYPE:
        return answer_integer(answer, (SQLLEN) descriptor->bind_type);
    case SQL_DESC_ROWS_PROCESSED_PTR:
        return answer_long(answer, (SQLLEN) descriptor->n_processed);
    default:
        return false;
    }
}

static bool get_record_field(const SkepOdbcRecord *record, int field, SkepOdbcAnswer *answer)
{
    switch (field) {
    case SQL_DESC_CONCISE_TYPE:
        return answer_short(answer, record->type_id);
    case SQL_DESC_TYPE:
        return answer_short(answer, skep_odbc_verbose_type(record->type_id));
    case SQL_DESC_DATETIME_INTERVAL_CODE:
        return answer_short(answer, skep_odbc_datetime_code(record->type_id));
    case SQL_DESC_DATETIME_INTERVAL_PRECISION:
        return answer_integer(answer, 0);
    case SQL_DESC_PRECISION:
        return answer_short(answer, record->precision);
    case SQL_DESC_SCALE:
    case SQL_COLUMN_SCALE:
        return answer_short(answer, record->scale);
    case SQL_DESC_LENGTH:
    case SQL_COLUMN_PRECISION:
        return answer_long(answer, (SQLLEN) record->length);
    case SQL_DESC_OCTET_LENGTH:
    case SQL_COLUMN_LENGTH:
        return answer_long(answer, record->octet_length);
    case SQL_DESC_DATA_PTR:
        return answer_long(answer, (SQLLEN) record->data);
    case SQL_DESC_OCTET_LENGTH_PTR:
        return answer_long(answer, (SQLLEN) record->length_place);
    case SQL_DESC_INDICATOR_PTR:
        return answer_long(answer, (SQLLEN) record->indicator_place);
    case SQL_DESC_NAME:
    case SQL_DESC_LABEL:
    case SQL_COLUMN_NAME:
        return answer_text(answer, record->name);
    case SQL_DESC_UNNAMED:
        return answer_short(answer, record->name != NULL ? SQL_NAMED : SQL_UNNAMED);
    case SQL_DESC_NULLABLE: /* the protocol does not say */
    case SQL_COLUMN_NULLABLE:
        return answer_short(answer, SQL_NULLABLE);
    case SQL_DESC_PARAMETER_TYPE:
        return answer_short(answer, SQL_PARAM_INPUT);
    default:
        return false;
    }
}

static bool get_column_field(SkepOdbcType type, int field, SkepOdbcAnswer *answer)
{
    SkepOdbcKind kind = type.sql->kind;
    switch (field) {
    case SQL_DESC_TYPE_NAME:
    case SQL_DESC_LOCAL_TYPE_NAME:
        return answer_text(answer, type.name);
    case SQL_DESC_DISPLAY_SIZE:
        return answer_long(answer, skep_odbc_display_size(type));
    case SQL_DESC_UNSIGNED:
        return answer_short(answer, !skep_odbc_is_number(kind));
    case SQL_DESC_NUM_PREC_RADIX:
        return answer_integer(answer, skep_odbc_is_number(kind) ? 10 : 0);
    case SQL_DESC_CASE_SENSITIVE:
        return answer_integer(answer, kind == SKEP_ODBC_KIND_TEXT);
    case SQL_DESC_SEARCHABLE:
        return answer_short(answer,
                            kind == SKEP_ODBC_KIND_TEXT ? SQL_PRED_SEARCHABLE : SQL_PRED_BASIC);
    case SQL_DESC_LITERAL_PREFIX:
        return answer_text(answer, skep_odbc_literal_prefix(kind));
    case SQL_DESC_LITERAL_SUFFIX:
        return answer_text(answer, skep_odbc_literal_prefix(kind) != NULL ? "'" : "");
    case SQL_DESC_AUTO_UNIQUE_VALUE:
        return answer_integer(answer, SQL_FALSE);
    case SQL_DESC_FIXED_PREC_SCALE:
    case SQL_DESC_ROWVER:
        return answer_short(answer, SQL_FALSE);
    case SQL_DESC_UPDATABLE:
        return answer_short(answer, SQL_ATTR_READONLY);
    case SQL_DESC_BASE_COLUMN_NAME:
    case SQL_DESC_BASE_TABLE_NAME:
    case SQL_DESC_TABLE_NAME:
    case SQL_DESC_SCHEMA_NAME:
    case SQL_DESC_CATALOG_NAME:
        return answer_text(answer, "");
    default:
        return false;
    }
}

SQLRETURN skep_odbc_get_field(SQLHANDLE handle, SkepOdbcDescriptor *descriptor, int number,
                              int field, SkepOdbcAnswer *answer)
{
    if (get_header_field(descriptor, field, answer))
        return SQL_SUCCESS;
    bool is_result = descriptor->role == SKEP_ODBC_RESULT_COLUMNS;
    if (is_result && !skep_odbc_describe(descriptor->owner, handle))
        return SQL_ERROR;
    if (field == SQL_DESC_COUNT || field == SQL_COLUMN_COUNT) {
        answer_short(answer, descriptor->records->len);
        return SQL_SUCCESS;
    }
    if (number < 1)
        return skep_odbc_report(handle, "07009", "Bookmarks are not supported.");
    const SkepOdbcRecord *record = skep_odbc_record(descriptor, number);
    if (record == NULL)
        return SQL_NO_DATA;
    if (get_record_field(record, field, answer) ||
        (is_result && get_column_field(record->type, field, answer)))
        return SQL_SUCCESS;
    return skep_odbc_report(handle, "HY091", "The descriptor has no field %d.", field);
}

SQLRETURN skep_odbc_give_field(SkepOdbcDescriptor *descriptor, int number, int field,
                               SkepOdbcOutput output)
{
    SkepOdbcAnswer answer = { 0 };
    SQLRETURN result = skep_odbc_get_field(descriptor, descriptor, number, field, &answer);
    return result == SQL_SUCCESS ? skep_odbc_give(descriptor, answer, output) : result;
}

static bool set_header_field(SkepOdbcDescriptor *descriptor, int field, void *value)
{
    switch (field) {
    case SQL_DESC_ARRAY_SIZE:
        descriptor->array_size = (SQLULEN) value;
        return true;
    case SQL_DESC_ARRAY_STATUS_PTR:
        descriptor->statuses = value;
        return true;
    case SQL_DESC_BIND_OFFSET_PTR:
        descriptor->bind_offset = value;
        return true;
    case SQL_DESC_BIND_TYPE:
        descriptor->bind_type = (SQLULEN) value;
        return true;
    case SQL_DESC_ROWS_PROCESSED_PTR:
        descriptor->n_processed = value;
        return true;
    case SQL_DESC_COUNT:
        skep_odbc_reach_record(descriptor, (SQLUSMALLINT) (SQLULEN) value);
        g_array_set_size(descriptor->records, (SQLUSMALLINT) (SQLULEN) value);
        return true;
    default:
        return false;
    }
}

static bool set_record_field(SkepOdbcRecord *record, int field, void *value)
{
    SQLLEN number = (SQLLEN) value;
    switch (field) {
    case SQL_DESC_DATA_PTR:
        record->data = value;
        return true;
    case SQL_DESC_OCTET_LENGTH_PTR:
        record->length_place = value;
        return true;
    case SQL_DESC_INDICATOR_PTR:
        record->indicator_place = value;
        return true;
    case SQL_DESC_PARAMETER_TYPE:
        return number == SQL_PARAM_INPUT;
    case SQL_DESC_TYPE: /* SQL_DATETIME is followed by its code */
    case SQL_DESC_CONCISE_TYPE:
        record->type_id = number;
        break;
    case SQL_DESC_DATETIME_INTERVAL_CODE:
        if (skep_odbc_verbose_type(record->type_id) == SQL_DATETIME)
            record->type_id = SQL_TYPE_DATE + number - SQL_CODE_DATE;
        break;
    case SQL_DESC_PRECISION:
        record->precision = number;
        break;
    case SQL_DESC_SCALE:
        record->scale = number;
        break;
    case SQL_DESC_LENGTH:
        record->length = number;
        break;
    case SQL_DESC_OCTET_LENGTH:
        record->octet_length = number;
        break;
    default:
        return false;
    }
    record->data = NULL; /* the buffer may no longer suit */
    return true;
}

SQLRETURN skep_odbc_set_field(SQLHANDLE handle, SkepOdbcDescriptor *descriptor, int number,
                              int field, void *value)
{
    if (descriptor->role == SKEP_ODBC_RESULT_COLUMNS && field != SQL_DESC_ARRAY_STATUS_PTR &&
        field != SQL_DESC_ROWS_PROCESSED_PTR)
        return skep_odbc_report(handle, "HY016", "A result's descriptor cannot be changed.");
    if (field == SQL_DESC_ARRAY_SIZE && value == NULL)
        return skep_odbc_report(handle, "HY024", "An array has at least one row.");
    if (set_header_field(descriptor, field, value))
        return SQL_SUCCESS;
    if (number < 1)
        return skep_odbc_report(handle, "07009", "Bookmarks are not supported.");
    if (set_record_field(skep_odbc_reach_record(descriptor, number), field, value))
        return SQL_SUCCESS;
    return skep_odbc_refuse(handle, "Setting the descriptor field", field);
}
