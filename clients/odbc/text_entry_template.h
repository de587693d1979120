/* text_entry_template.h - the entry points that take or give text. It is included once for the
 * narrow ones and once for the wide, with CHARACTER and ENTRY(name) defined. */

#define INPUT(text, length) ((SkepOdbcInput){ text, length, sizeof(CHARACTER) })
/* A buffer that can hold only text is measured in characters, and any other in bytes. */
#define TEXT_OUTPUT(...) ((SkepOdbcOutput){ .unit = sizeof(CHARACTER), .buffer = __VA_ARGS__ })
#define ANY_OUTPUT(...) TEXT_OUTPUT(__VA_ARGS__, .counts_bytes = true)

SQLRETURN ENTRY(SQLConnect)(SQLHDBC handle, CHARACTER *name, SQLSMALLINT name_length,
                            CHARACTER *user, SQLSMALLINT user_length, CHARACTER *password,
                            SQLSMALLINT password_length)
{
    return skep_odbc_leave(
        handle, skep_odbc_connect(skep_odbc_enter(handle), INPUT(name, name_length),
                                  INPUT(user, user_length), INPUT(password, password_length)));
}

SQLRETURN ENTRY(SQLDriverConnect)(SQLHDBC handle, SQLHWND window, CHARACTER *string,
                                  SQLSMALLINT string_length, CHARACTER *completed,
                                  SQLSMALLINT capacity, SQLSMALLINT *length, SQLUSMALLINT prompting)
{
    SkepOdbcOutput output = TEXT_OUTPUT(completed, capacity, .short_length = length);
    return skep_odbc_leave(
        handle,
        skep_odbc_connect_by_string(skep_odbc_enter(handle), INPUT(string, string_length), output));
}

SQLRETURN ENTRY(SQLGetInfo)(SQLHDBC handle, SQLUSMALLINT type, SQLPOINTER value,
                            SQLSMALLINT capacity, SQLSMALLINT *length)
{
    SkepOdbcOutput output = ANY_OUTPUT(value, capacity, .short_length = length);
    return skep_odbc_leave(handle, skep_odbc_get_info(skep_odbc_enter(handle), type, output));
}

SQLRETURN ENTRY(SQLGetConnectAttr)(SQLHDBC handle, SQLINTEGER attribute, SQLPOINTER value,
                                   SQLINTEGER capacity, SQLINTEGER *length)
{
    SkepOdbcOutput output = ANY_OUTPUT(value, capacity, .length = length);
    return skep_odbc_leave(
        handle, skep_odbc_get_connection_attribute(skep_odbc_enter(handle), attribute, output));
}

SQLRETURN ENTRY(SQLSetConnectAttr)(SQLHDBC handle, SQLINTEGER attribute, SQLPOINTER value,
                                   SQLINTEGER length)
{
    return skep_odbc_leave(handle, skep_odbc_set_connection_attribute(skep_odbc_enter(handle),
                                                                      attribute, (SQLULEN) value));
}

SQLRETURN ENTRY(SQLNativeSql)(SQLHDBC handle, CHARACTER *sql, SQLINTEGER sql_length,
                              CHARACTER *native, SQLINTEGER capacity, SQLINTEGER *length)
{
    SkepOdbcOutput output = TEXT_OUTPUT(native, capacity, .length = length);
    return skep_odbc_leave(
        handle, skep_odbc_native_sql(skep_odbc_enter(handle), INPUT(sql, sql_length), output));
}

SQLRETURN ENTRY(SQLGetStmtAttr)(SQLHSTMT handle, SQLINTEGER attribute, SQLPOINTER value,
                                SQLINTEGER capacity, SQLINTEGER *length)
{
    SkepOdbcOutput output = ANY_OUTPUT(value, capacity, .length = length);
    return skep_odbc_leave(
        handle, skep_odbc_get_statement_attribute(skep_odbc_enter(handle), attribute, output));
}

SQLRETURN ENTRY(SQLSetStmtAttr)(SQLHSTMT handle, SQLINTEGER attribute, SQLPOINTER value,
                                SQLINTEGER length)
{
    return skep_odbc_leave(
        handle, skep_odbc_set_statement_attribute(skep_odbc_enter(handle), attribute, value));
}

SQLRETURN ENTRY(SQLGetCursorName)(SQLHSTMT handle, CHARACTER *name, SQLSMALLINT capacity,
                                  SQLSMALLINT *length)
{
    SkepOdbcOutput output = TEXT_OUTPUT(name, capacity, .short_length = length);
    return skep_odbc_leave(handle, skep_odbc_get_cursor_name(skep_odbc_enter(handle), output));
}

SQLRETURN ENTRY(SQLSetCursorName)(SQLHSTMT handle, CHARACTER *name, SQLSMALLINT name_length)
{
    return skep_odbc_leave(
        handle, skep_odbc_set_cursor_name(skep_odbc_enter(handle), INPUT(name, name_length)));
}

SQLRETURN ENTRY(SQLPrepare)(SQLHSTMT handle, CHARACTER *sql, SQLINTEGER sql_length)
{
    return skep_odbc_leave(handle,
                           skep_odbc_prepare(skep_odbc_enter(handle), INPUT(sql, sql_length)));
}

SQLRETURN ENTRY(SQLExecDirect)(SQLHSTMT handle, CHARACTER *sql, SQLINTEGER sql_length)
{
    return skep_odbc_leave(
        handle, skep_odbc_execute_directly(skep_odbc_enter(handle), INPUT(sql, sql_length)));
}

SQLRETURN ENTRY(SQLDescribeCol)(SQLHSTMT handle, SQLUSMALLINT number, CHARACTER *name,
                                SQLSMALLINT capacity, SQLSMALLINT *length, SQLSMALLINT *type,
                                SQLULEN *size, SQLSMALLINT *scale, SQLSMALLINT *nullable)
{
    SkepOdbcOutput output = TEXT_OUTPUT(name, capacity, .short_length = length);
    return skep_odbc_leave(handle, skep_odbc_describe_column(skep_odbc_enter(handle), number,
                                                             output, type, size, scale, nullable));
}

SQLRETURN ENTRY(SQLColAttribute)(SQLHSTMT handle, SQLUSMALLINT number, SQLUSMALLINT field,
                                 SQLPOINTER text, SQLSMALLINT capacity, SQLSMALLINT *length,
                                 SQLLEN *value)
{
    SkepOdbcOutput output = ANY_OUTPUT(text, capacity, .short_length = length);
    return skep_odbc_leave(handle, skep_odbc_get_column_attribute(skep_odbc_enter(handle), number,
                                                                  field, output, value));
}

SQLRETURN ENTRY(SQLGetDescField)(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT field,
                                 SQLPOINTER value, SQLINTEGER capacity, SQLINTEGER *length)
{
    SkepOdbcOutput output = ANY_OUTPUT(value, capacity, .length = length);
    return skep_odbc_leave(handle,
                           skep_odbc_give_field(skep_odbc_enter(handle), number, field, output));
}

SQLRETURN ENTRY(SQLSetDescField)(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT field,
                                 SQLPOINTER value, SQLINTEGER length)
{
    return skep_odbc_leave(
        handle, skep_odbc_set_field(skep_odbc_enter(handle), handle, number, field, value));
}

SQLRETURN ENTRY(SQLGetDescRec)(SQLHDESC handle, SQLSMALLINT number, CHARACTER *name,
                               SQLSMALLINT capacity, SQLSMALLINT *length, SQLSMALLINT *type,
                               SQLSMALLINT *code, SQLLEN *octet_length, SQLSMALLINT *precision,
                               SQLSMALLINT *scale, SQLSMALLINT *nullable)
{
    const struct {
        int field;
        SkepOdbcOutput output;
    } reads[] = {
        { SQL_DESC_NAME, TEXT_OUTPUT(name, capacity, .short_length = length) },
        { SQL_DESC_TYPE, { type } },
        { SQL_DESC_DATETIME_INTERVAL_CODE, { code } },
        { SQL_DESC_OCTET_LENGTH, { octet_length } },
        { SQL_DESC_PRECISION, { precision } },
        { SQL_DESC_SCALE, { scale } },
        { SQL_DESC_NULLABLE, { nullable } },
    };
    SkepOdbcDescriptor *descriptor = skep_odbc_enter(handle);
    SQLRETURN result = SQL_SUCCESS;
    for (size_t i = 0; i < G_N_ELEMENTS(reads) && result == SQL_SUCCESS; i++)
        result = skep_odbc_give_field(descriptor, number, reads[i].field, reads[i].output);
    return skep_odbc_leave(handle, result);
}

SQLRETURN ENTRY(SQLGetDiagRec)(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT number,
                               CHARACTER *state, SQLINTEGER *native_error, CHARACTER *message,
                               SQLSMALLINT capacity, SQLSMALLINT *length)
{
    return skep_odbc_get_diagnostic(handle, number, TEXT_OUTPUT(state, SQL_SQLSTATE_SIZE + 1),
                                    native_error,
                                    TEXT_OUTPUT(message, capacity, .short_length = length));
}

SQLRETURN ENTRY(SQLGetDiagField)(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT number,
                                 SQLSMALLINT field, SQLPOINTER value, SQLSMALLINT capacity,
                                 SQLSMALLINT *length)
{
    return skep_odbc_get_diagnostic_field(type, handle, number, field,
                                          ANY_OUTPUT(value, capacity, .short_length = length));
}

SQLRETURN ENTRY(SQLTables)(SQLHSTMT handle, CHARACTER *catalog, SQLSMALLINT catalog_length,
                           CHARACTER *schema, SQLSMALLINT schema_length, CHARACTER *table,
                           SQLSMALLINT table_length, CHARACTER *types, SQLSMALLINT types_length)
{
    SkepOdbcSearch search = { INPUT(catalog, catalog_length), INPUT(schema, schema_length),
                              INPUT(table, table_length), INPUT(types, types_length) };
    return skep_odbc_leave(handle, skep_odbc_list_tables(skep_odbc_enter(handle), search));
}

SQLRETURN ENTRY(SQLColumns)(SQLHSTMT handle, CHARACTER *catalog, SQLSMALLINT catalog_length,
                            CHARACTER *schema, SQLSMALLINT schema_length, CHARACTER *table,
                            SQLSMALLINT table_length, CHARACTER *column, SQLSMALLINT column_length)
{
    SkepOdbcSearch search = { INPUT(catalog, catalog_length), INPUT(schema, schema_length),
                              INPUT(table, table_length), INPUT(column, column_length) };
    return skep_odbc_leave(handle, skep_odbc_list_columns(skep_odbc_enter(handle), search));
}

SQLRETURN ENTRY(SQLGetTypeInfo)(SQLHSTMT handle, SQLSMALLINT type)
{
    return skep_odbc_leave(handle, skep_odbc_list_types(skep_odbc_enter(handle), type));
}

SQLRETURN ENTRY(SQLColumnPrivileges)(SQLHSTMT handle, CHARACTER *catalog,
                                     SQLSMALLINT catalog_length, CHARACTER *schema,
                                     SQLSMALLINT schema_length, CHARACTER *table,
                                     SQLSMALLINT table_length, CHARACTER *column,
                                     SQLSMALLINT column_length)
{
    return skep_odbc_leave(
        handle, skep_odbc_list_nothing(skep_odbc_enter(handle), SKEP_ODBC_COLUMN_PRIVILEGES));
}

SQLRETURN ENTRY(SQLForeignKeys)(SQLHSTMT handle, CHARACTER *catalog, SQLSMALLINT catalog_length,
                                CHARACTER *schema, SQLSMALLINT schema_length, CHARACTER *table,
                                SQLSMALLINT table_length, CHARACTER *foreign_catalog,
                                SQLSMALLINT foreign_catalog_length, CHARACTER *foreign_schema,
                                SQLSMALLINT foreign_schema_length, CHARACTER *foreign_table,
                                SQLSMALLINT foreign_table_length)
{
    return skep_odbc_leave(handle,
                           skep_odbc_list_nothing(skep_odbc_enter(handle), SKEP_ODBC_FOREIGN_KEYS));
}

SQLRETURN ENTRY(SQLPrimaryKeys)(SQLHSTMT handle, CHARACTER *catalog, SQLSMALLINT catalog_length,
                                CHARACTER *schema, SQLSMALLINT schema_length, CHARACTER *table,
                                SQLSMALLINT table_length)
{
    return skep_odbc_leave(handle,
                           skep_odbc_list_nothing(skep_odbc_enter(handle), SKEP_ODBC_PRIMARY_KEYS));
}

SQLRETURN ENTRY(SQLProcedureColumns)(SQLHSTMT handle, CHARACTER *catalog,
                                     SQLSMALLINT catalog_length, CHARACTER *schema,
                                     SQLSMALLINT schema_length, CHARACTER *procedure,
                                     SQLSMALLINT procedure_length, CHARACTER *column,
                                     SQLSMALLINT column_length)
{
    return skep_odbc_leave(
        handle, skep_odbc_list_nothing(skep_odbc_enter(handle), SKEP_ODBC_PROCEDURE_COLUMNS));
}

SQLRETURN ENTRY(SQLProcedures)(SQLHSTMT handle, CHARACTER *catalog, SQLSMALLINT catalog_length,
                               CHARACTER *schema, SQLSMALLINT schema_length, CHARACTER *procedure,
                               SQLSMALLINT procedure_length)
{
    return skep_odbc_leave(handle,
                           skep_odbc_list_nothing(skep_odbc_enter(handle), SKEP_ODBC_PROCEDURES));
}

SQLRETURN ENTRY(SQLSpecialColumns)(SQLHSTMT handle, SQLUSMALLINT kind, CHARACTER *catalog,
                                   SQLSMALLINT catalog_length, CHARACTER *schema,
                                   SQLSMALLINT schema_length, CHARACTER *table,
                                   SQLSMALLINT table_length, SQLUSMALLINT scope,
                                   SQLUSMALLINT nullable)
{
    return skep_odbc_leave(
        handle, skep_odbc_list_nothing(skep_odbc_enter(handle), SKEP_ODBC_SPECIAL_COLUMNS));
}

SQLRETURN ENTRY(SQLStatistics)(SQLHSTMT handle, CHARACTER *catalog, SQLSMALLINT catalog_length,
                               CHARACTER *schema, SQLSMALLINT schema_length, CHARACTER *table,
                               SQLSMALLINT table_length, SQLUSMALLINT unique, SQLUSMALLINT accuracy)
{
    return skep_odbc_leave(handle,
                           skep_odbc_list_nothing(skep_odbc_enter(handle), SKEP_ODBC_STATISTICS));
}

SQLRETURN ENTRY(SQLTablePrivileges)(SQLHSTMT handle, CHARACTER *catalog, SQLSMALLINT catalog_length,
                                    CHARACTER *schema, SQLSMALLINT schema_length, CHARACTER *table,
                                    SQLSMALLINT table_length)
{
    return skep_odbc_leave(
        handle, skep_odbc_list_nothing(skep_odbc_enter(handle), SKEP_ODBC_TABLE_PRIVILEGES));
}

#undef INPUT
#undef TEXT_OUTPUT
#undef ANY_OUTPUT
#undef CHARACTER
#undef ENTRY
