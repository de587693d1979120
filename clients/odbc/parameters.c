/* parameters.c - from bound buffers, or SQLPutData's pieces, to the statement's text. */
#include "clients/odbc/literals.h"
#include "clients/odbc/statement.h"

typedef struct {
    SkepOdbcBuffer buffer;
    const SkepOdbcSqlType *type;
    SQLLEN length; /* or one of the values that stand for a length */
} Parameter;

SQLRETURN skep_odbc_bind_parameter(SkepOdbcStatement *statement, size_t number, int direction,
                                   SkepOdbcRecord buffer, SkepOdbcRecord type)
{
    if (number < 1)
        return skep_odbc_report(statement, "07009", "Parameters count from 1.");
    if (direction != SQL_PARAM_INPUT)
        return skep_odbc_report(statement, "HYC00", "Output parameters are not supported.");
    const SkepOdbcSqlType *sql_type = skep_odbc_sql_type(type.type_id);
    if (sql_type == NULL)
        return skep_odbc_refuse(statement, "The SQL type", type.type_id);
    if (skep_odbc_resolve_c_type(statement, buffer.type_id, sql_type) == NULL)
        return SQL_ERROR;
    SkepOdbcRecord *records[] = { skep_odbc_reach_record(statement->parameter_buffers, number),
                                  skep_odbc_reach_record(&statement->parameter_types, number) };
    g_free(records[0]->name);
    g_free(records[1]->name);
    *records[0] = buffer;
    *records[1] = type;
    return SQL_SUCCESS;
}

bool skep_odbc_is_ignored(const SkepOdbcStatement *statement, size_t row)
{
    const SQLUSMALLINT *operations = statement->parameter_buffers->statuses;
    return operations != NULL && operations[row] == SQL_PARAM_IGNORE;
}

static SQLLEN load_length(const SQLLEN *place)
{
    SQLLEN length = SQL_NTS;
    if (place != NULL)
        memcpy(&length, place, sizeof length);
    return length;
}

static bool find_parameter(SkepOdbcStatement *statement, size_t row, size_t number,
                           Parameter *parameter)
{
    const SkepOdbcRecord *buffer = skep_odbc_record(statement->parameter_buffers, number);
    const SkepOdbcRecord *type = skep_odbc_record(&statement->parameter_types, number);
    parameter->type = type != NULL ? skep_odbc_sql_type(type->type_id) : NULL;
    if (!skep_odbc_is_bound(buffer) || parameter->type == NULL) {
        skep_odbc_report(statement, "07002", "Parameter %zu is not bound.", number);
        return false;
    }
    const SkepOdbcCType *c_type =
        skep_odbc_resolve_c_type(statement, buffer->type_id, parameter->type);
    if (c_type == NULL)
        return false;
    parameter->buffer = skep_odbc_locate(statement->parameter_buffers, buffer, c_type, row);
    bool is_null = load_length(parameter->buffer.indicator) == SQL_NULL_DATA;
    parameter->length = is_null ? SQL_NULL_DATA : load_length(parameter->buffer.length);
    return true;
}

static bool comes_late(SQLLEN length)
{
    return length == SQL_DATA_AT_EXEC || length <= SQL_LEN_DATA_AT_EXEC_OFFSET;
}

bool skep_odbc_check_parameters(SkepOdbcStatement *statement)
{
    g_array_set_size(statement->late_values, 0);
    statement->n_late_values_asked = statement->n_late_values_used = 0;
    for (size_t row = 0; row < statement->parameter_buffers->array_size; row++) {
        for (size_t number = 1;
             number <= statement->sql->markers->len && !skep_odbc_is_ignored(statement, row);
             number++) {
            Parameter parameter;
            if (!find_parameter(statement, row, number, &parameter))
                return false;
            if (!comes_late(parameter.length))
                continue;
            SkepOdbcLateValue late = { row, number, parameter.buffer.type, parameter.buffer.data,
                                       g_string_new(NULL) };
            g_array_append_val(statement->late_values, late);
        }
    }
    return true;
}

/* Finds how many bytes there are at `data`. */
static bool measure(SkepOdbcStatement *statement, const SkepOdbcCType *type, const void *data,
                    SQLLEN length, SkepCell *bytes)
{
    bool varies = skep_odbc_varies(type->kind);
    if (data == NULL && (!varies || length != 0)) {
        skep_odbc_report(statement, "HY009", "A parameter that is not NULL has no buffer.");
        return false;
    }
    if (varies && length < 0 && length != SQL_NTS) {
        skep_odbc_report(statement, "HY090", "A parameter's length is negative.");
        return false;
    }
    *bytes = (SkepCell){ data != NULL ? data : "", varies ? (size_t) length : type->size };
    if (varies && length == SQL_NTS)
        bytes->length = skep_odbc_measure_text(data, type->size);
    return true;
}

SQLRETURN skep_odbc_put_data(SkepOdbcStatement *statement, const void *data, SQLLEN length)
{
    size_t n_asked = statement->n_late_values_asked;
    if (n_asked == 0 || n_asked > statement->late_values->len)
        return skep_odbc_report(statement, "HY010", "No parameter is waiting for data.");
    SkepOdbcLateValue *late =
        &g_array_index(statement->late_values, SkepOdbcLateValue, n_asked - 1);
    if (late->is_null || (length == SQL_NULL_DATA && late->data->len > 0))
        return skep_odbc_report(statement, "HY020", "A NULL cannot be one of several pieces.");
    if (late->data->len > 0 && !skep_odbc_varies(late->type->kind))
        return skep_odbc_report(statement, "HY019", "Only text and bytes can come in pieces.");
    late->is_null = length == SQL_NULL_DATA;
    SkepCell bytes = { "", 0 };
    if (!late->is_null && !measure(statement, late->type, data, length, &bytes))
        return SQL_ERROR;
    g_string_append_len(late->data, bytes.text, (gssize) bytes.length);
    return SQL_SUCCESS;
}

/* They are used in the order in which they were listed. */
static const SkepOdbcLateValue *take_late_value(SkepOdbcStatement *statement, size_t row,
                                                size_t number)
{
    if (statement->n_late_values_used >= statement->late_values->len)
        return NULL;
    const SkepOdbcLateValue *late =
        &g_array_index(statement->late_values, SkepOdbcLateValue, statement->n_late_values_used);
    if (late->row != row || late->number != number)
        return NULL;
    statement->n_late_values_used++;
    return late;
}

static bool write_parameter(SkepOdbcStatement *statement, size_t row, size_t number, GString *sql)
{
    Parameter parameter;
    statement->handle.column = (SQLINTEGER) number;
    if (!find_parameter(statement, row, number, &parameter))
        return false;
    const SkepOdbcLateValue *late = take_late_value(statement, row, number);
    SkepCell bytes = { 0 };
    if (late != NULL && !late->is_null)
        bytes = (SkepCell){ late->data->str, late->data->len };
    else if (late == NULL && parameter.length != SQL_NULL_DATA &&
             !measure(statement, parameter.buffer.type, parameter.buffer.data, parameter.length,
                      &bytes))
        return false;

    SkepOdbcValue value = { SKEP_ODBC_KIND_NULL };
    SkepOdbcFit fit = SKEP_ODBC_EXACT;
    if (bytes.text != NULL)
        fit = skep_odbc_load(&parameter.buffer, bytes, statement->pieces.text, &value);
    if (fit == SKEP_ODBC_EXACT)
        fit = skep_odbc_append_literal(sql, &value, parameter.type);
    return skep_odbc_report_fit(&statement->handle, "Parameter", fit) == SQL_SUCCESS;
}

bool skep_odbc_write_row(SkepOdbcStatement *statement, size_t row, size_t start, GString *sql)
{
    const SkepOdbcSql *source = statement->sql;
    for (size_t i = 0; i < source->markers->len; i++) {
        size_t marker = g_array_index(source->markers, size_t, i);
        g_string_append_len(sql, source->text + start, (gssize) (marker - start));
        /* The spaces keep a literal from joining its neighbours. */
        if (!write_parameter(statement, row, i + 1, g_string_append_c(sql, ' ')))
            return false;
        g_string_append_c(sql, ' ');
        start = marker + 1;
    }
    statement->handle.column = SQL_NO_COLUMN_NUMBER;
    /* In the value of SET, what looks like a comment is not one. */
    size_t end = source->row_start > 0 ? source->length : strlen(source->text);
    g_string_append_len(sql, source->text + start, (gssize) (end - start));
    return true;
}
