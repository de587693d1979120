/* catalog.c - SQLTables, SQLColumns, SQLGetTypeInfo, and the listings that are always empty. */
#include "clients/odbc/catalog.h"

#define MAX_NAME_LENGTH 255
#define STRINGS_BLOCK_SIZE 4096

/* The places in the rows of GetTables and GetColumns. As far as they go, ODBC's are the same. */
enum {
    FIELD_SCHEMA = 1,
    FIELD_TABLE = 2,
    FIELD_TABLE_TYPE = 3,
    FIELD_TABLE_REMARKS = 4,
    FIELD_COLUMN = 3,
    FIELD_TYPE_NAME = 5,
    FIELD_NULLABLE = 10,
    FIELD_COLUMN_REMARKS = 11,
    FIELD_DEFAULT = 12,
    FIELD_POSITION = 16,
    FIELD_IS_NULLABLE = 17,
};

typedef struct {
    char *catalog, *schema, *table, *detail;
} Patterns;

typedef void (*RowMaker)(SkepOdbcStatement *statement, const char *const *fields,
                         const Patterns *patterns);

/* A column is a name, of at most MAX_NAME_LENGTH, unless a type follows it. */
#define TABLE_NAME_COLUMNS "TABLE_CAT,TABLE_SCHEM,TABLE_NAME,"

static const char table_columns[] = TABLE_NAME_COLUMNS "TABLE_TYPE,REMARKS STRING";

static const char column_columns[] = TABLE_NAME_COLUMNS
    "COLUMN_NAME,DATA_TYPE SMALLINT,TYPE_NAME STRING,COLUMN_SIZE INT,BUFFER_LENGTH INT,"
    "DECIMAL_DIGITS SMALLINT,NUM_PREC_RADIX SMALLINT,NULLABLE SMALLINT,REMARKS STRING,"
    "COLUMN_DEF STRING,SQL_DATA_TYPE SMALLINT,SQL_DATETIME_SUB SMALLINT,CHAR_OCTET_LENGTH INT,"
    "ORDINAL_POSITION INT,IS_NULLABLE";

static const char type_columns[] =
    "TYPE_NAME,DATA_TYPE SMALLINT,COLUMN_SIZE INT,LITERAL_PREFIX,LITERAL_SUFFIX,CREATE_PARAMS,"
    "NULLABLE SMALLINT,CASE_SENSITIVE SMALLINT,SEARCHABLE SMALLINT,UNSIGNED_ATTRIBUTE SMALLINT,"
    "FIXED_PREC_SCALE SMALLINT,AUTO_UNIQUE_VALUE SMALLINT,LOCAL_TYPE_NAME,MINIMUM_SCALE SMALLINT,"
    "MAXIMUM_SCALE SMALLINT,SQL_DATA_TYPE SMALLINT,SQL_DATETIME_SUB SMALLINT,NUM_PREC_RADIX INT,"
    "INTERVAL_PRECISION SMALLINT";

static const char *const absent_columns[] = {
    [SKEP_ODBC_COLUMN_PRIVILEGES] =
        TABLE_NAME_COLUMNS "COLUMN_NAME,GRANTOR,GRANTEE,PRIVILEGE,IS_GRANTABLE",
    [SKEP_ODBC_FOREIGN_KEYS] =
        "PKTABLE_CAT,PKTABLE_SCHEM,PKTABLE_NAME,PKCOLUMN_NAME,FKTABLE_CAT,FKTABLE_SCHEM,"
        "FKTABLE_NAME,FKCOLUMN_NAME,KEY_SEQ SMALLINT,UPDATE_RULE SMALLINT,DELETE_RULE SMALLINT,"
        "FK_NAME,PK_NAME,DEFERRABILITY SMALLINT",
    [SKEP_ODBC_PRIMARY_KEYS] = TABLE_NAME_COLUMNS "COLUMN_NAME,KEY_SEQ SMALLINT,PK_NAME",
    [SKEP_ODBC_PROCEDURE_COLUMNS] =
        "PROCEDURE_CAT,PROCEDURE_SCHEM,PROCEDURE_NAME,COLUMN_NAME,COLUMN_TYPE SMALLINT,"
        "DATA_TYPE SMALLINT,TYPE_NAME,COLUMN_SIZE INT,BUFFER_LENGTH INT,DECIMAL_DIGITS SMALLINT,"
        "NUM_PREC_RADIX SMALLINT,NULLABLE SMALLINT,REMARKS,COLUMN_DEF,SQL_DATA_TYPE SMALLINT,"
        "SQL_DATETIME_SUB SMALLINT,CHAR_OCTET_LENGTH INT,ORDINAL_POSITION INT,IS_NULLABLE",
    [SKEP_ODBC_PROCEDURES] =
        "PROCEDURE_CAT,PROCEDURE_SCHEM,PROCEDURE_NAME,NUM_INPUT_PARAMS INT,NUM_OUTPUT_PARAMS INT,"
        "NUM_RESULT_SETS INT,REMARKS,PROCEDURE_TYPE SMALLINT",
    [SKEP_ODBC_SPECIAL_COLUMNS] =
        "SCOPE SMALLINT,COLUMN_NAME,DATA_TYPE SMALLINT,TYPE_NAME,COLUMN_SIZE INT,"
        "BUFFER_LENGTH INT,DECIMAL_DIGITS SMALLINT,PSEUDO_COLUMN SMALLINT",
    [SKEP_ODBC_STATISTICS] = TABLE_NAME_COLUMNS
    "NON_UNIQUE SMALLINT,INDEX_QUALIFIER,INDEX_NAME,TYPE SMALLINT,ORDINAL_POSITION SMALLINT,"
    "COLUMN_NAME,ASC_OR_DESC,CARDINALITY INT,PAGES INT,FILTER_CONDITION",
    [SKEP_ODBC_TABLE_PRIVILEGES] = TABLE_NAME_COLUMNS "GRANTOR,GRANTEE,PRIVILEGE,IS_GRANTABLE",
};

/* In the standard's order: by number, and the nearest first. */
static const struct {
    SQLSMALLINT id;
    const char *name, *parameters;
} listed_types[] = {
    { SQL_WLONGVARCHAR, "STRING" },
    { SQL_WVARCHAR, "STRING" },
    { SQL_WVARCHAR, "VARCHAR", "max length" },
    { SQL_WCHAR, "CHAR", "length" },
    { SQL_BIT, "BOOLEAN" },
    { SQL_TINYINT, "TINYINT" },
    { SQL_BIGINT, "BIGINT" },
    { SQL_LONGVARBINARY, "BINARY" },
    { SQL_VARBINARY, "BINARY" },
    { SQL_LONGVARCHAR, "STRING" },
    { SQL_CHAR, "CHAR", "length" },
    { SQL_NUMERIC, "DECIMAL", "precision,scale" },
    { SQL_DECIMAL, "DECIMAL", "precision,scale" },
    { SQL_INTEGER, "INT" },
    { SQL_SMALLINT, "SMALLINT" },
    { SQL_FLOAT, "DOUBLE" },
    { SQL_REAL, "FLOAT" },
    { SQL_DOUBLE, "DOUBLE" },
    { SQL_VARCHAR, "STRING" },
    { SQL_VARCHAR, "VARCHAR", "max length" },
    { SQL_TYPE_DATE, "DATE" },
    { SQL_TYPE_TIMESTAMP, "TIMESTAMP" },
};

static bool open_listing(SkepOdbcStatement *statement, const char *columns)
{
    if (!skep_odbc_start_afresh(statement))
        return false;
    g_auto(GStrv) definitions = g_strsplit(columns, ",", -1);
    for (char **name = definitions; *name != NULL; name++) {
        char *space = strchr(*name, ' ');
        SkepOdbcType type = skep_odbc_type_from_name("VARCHAR", MAX_NAME_LENGTH);
        if (space != NULL) {
            *space = '\0';
            type = skep_odbc_type_from_name(g_intern_string(space + 1),
                                            statement->connection->options.unbounded_size);
        }
        skep_odbc_add_column(&statement->columns, *name, type);
    }
    statement->is_described = true;
    statement->cursor = (SkepOdbcCursor){
        .is_open = true,
        .listing = { g_ptr_array_new_with_free_func(g_free),
                     g_string_chunk_new(STRINGS_BLOCK_SIZE) },
        .listed_row = g_new(SkepWireValue, statement->columns.records->len),
    };
    return true;
}

/* The texts are constants, or the listing's own. */
static void add_row(SkepOdbcStatement *statement, const char *const *texts)
{
    g_ptr_array_add(statement->cursor.listing.rows,
                    g_memdup2(texts, statement->columns.records->len * sizeof *texts));
}

static const char *number(SkepOdbcStatement *statement, SQLLEN value)
{
    g_autofree char *text = g_strdup_printf("%ld", value);
    return g_string_chunk_insert_const(statement->cursor.listing.strings, text);
}

static const char *number_if(SkepOdbcStatement *statement, bool applies, SQLLEN value)
{
    return applies ? number(statement, value) : NULL;
}

static bool has_scale(SkepOdbcKind kind)
{
    return kind == SKEP_ODBC_KIND_INTEGER || kind == SKEP_ODBC_KIND_DECIMAL ||
           kind == SKEP_ODBC_KIND_TIMESTAMP;
}

static void add_schema(SkepOdbcStatement *statement, const char *const *fields,
                       const Patterns *patterns)
{
    add_row(statement, (const char *[]){ NULL, fields[0], NULL, NULL, NULL });
}

/* The list is as in TABLE,VIEW or 'TABLE', 'VIEW'. */
static bool is_wanted_type(const char *list, const char *type)
{
    if (list == NULL || *list == '\0' || strcmp(list, SQL_ALL_TABLE_TYPES) == 0)
        return true;
    g_auto(GStrv) wanted = g_strsplit(list, ",", -1);
    for (char **next = wanted; *next != NULL && type != NULL; next++) {
        if (g_ascii_strcasecmp(g_strstrip(g_strdelimit(*next, "'", ' ')), type) == 0)
            return true;
    }
    return false;
}

static void add_table(SkepOdbcStatement *statement, const char *const *fields,
                      const Patterns *patterns)
{
    if (is_wanted_type(patterns->detail, fields[FIELD_TABLE_TYPE]))
        add_row(statement,
                (const char *[]){ NULL, fields[FIELD_SCHEMA], fields[FIELD_TABLE],
                                  fields[FIELD_TABLE_TYPE], fields[FIELD_TABLE_REMARKS] });
}

static void add_column(SkepOdbcStatement *statement, const char *const *fields,
                       const Patterns *patterns)
{
    SkepOdbcType type = skep_odbc_type_from_name(
        fields[FIELD_TYPE_NAME] != NULL ? fields[FIELD_TYPE_NAME] : "STRING",
        statement->connection->options.unbounded_size);
    SkepOdbcKind kind = type.sql->kind;
    const char *const row[] = {
        NULL,
        fields[FIELD_SCHEMA],
        fields[FIELD_TABLE],
        fields[FIELD_COLUMN],
        number(statement, type.sql->id),
        type.name,
        number(statement, (SQLLEN) type.size),
        number(statement, skep_odbc_octet_length(type)),
        number_if(statement, has_scale(kind), type.scale),
        number_if(statement, skep_odbc_is_number(kind), 10),
        fields[FIELD_NULLABLE],
        fields[FIELD_COLUMN_REMARKS],
        fields[FIELD_DEFAULT],
        number(statement, skep_odbc_verbose_type(type.sql->id)),
        number_if(statement, skep_odbc_is_moment(kind), skep_odbc_datetime_code(type.sql->id)),
        number_if(statement, skep_odbc_varies(kind), skep_odbc_octet_length(type)),
        fields[FIELD_POSITION],
        fields[FIELD_IS_NULLABLE],
    };
    add_row(statement, row);
}

/* Makes rows of what the held client has found. Fields that the server lacks are NULL. */
static SQLRETURN collect(SkepOdbcStatement *statement, const SkepOutcome *outcome,
                         RowMaker make_row, const Patterns *patterns, GError **error)
{
    const SkepCell *cells = NULL;
    while (outcome != NULL && skep_client_next_row(statement->client, &cells, error) &&
           cells != NULL) {
        const char *fields[FIELD_IS_NULLABLE + 1] = { 0 };
        for (size_t i = 0; i < MIN(outcome->n_columns, G_N_ELEMENTS(fields)); i++) {
            if (cells[i].text != NULL)
                fields[i] = g_string_chunk_insert_len(statement->cursor.listing.strings,
                                                      cells[i].text, (gssize) cells[i].length);
        }
        make_row(statement, fields, patterns);
    }
    skep_odbc_release_client(statement);
    return *error == NULL ? SQL_SUCCESS
                          : skep_odbc_report_error(statement->connection, statement, *error);
}

/* The sort is stable, so a table's columns stay in their order. */
static int compare_names(const void *left, const void *right)
{
    const char *const *first = *(const char *const *const *) left;
    const char *const *second = *(const char *const *const *) right;
    int order = g_strcmp0(first[FIELD_SCHEMA], second[FIELD_SCHEMA]);
    return order != 0 ? order : g_strcmp0(first[FIELD_TABLE], second[FIELD_TABLE]);
}

static int compare_tables(const void *left, const void *right)
{
    const char *const *first = *(const char *const *const *) left;
    const char *const *second = *(const char *const *const *) right;
    int order = g_strcmp0(first[FIELD_TABLE_TYPE], second[FIELD_TABLE_TYPE]);
    return order != 0 ? order : compare_names(left, right);
}

static bool is_empty(const char *pattern)
{
    return pattern != NULL && *pattern == '\0';
}

static bool is_all(const char *pattern)
{
    return g_strcmp0(pattern, "%") == 0;
}

/* What the server is to search for. It would read more than % and _ as wildcards. */
static char *server_pattern(const SkepOdbcStatement *statement, const char *text)
{
    if (text == NULL)
        return NULL;
    size_t length = strlen(text);
    bool is_quoted =
        statement->takes_identifiers && length >= 2 && text[0] == '`' && text[length - 1] == '`';
    const char *special = statement->takes_identifiers ? ".*|%_\\" : ".*|";
    GString *pattern = g_string_new(NULL);
    for (size_t i = is_quoted; i < length - is_quoted; i++) {
        bool is_escaped = !statement->takes_identifiers && i > 0 && text[i - 1] == '\\';
        if (strchr(special, text[i]) != NULL && !is_escaped)
            g_string_append_c(pattern, '\\');
        g_string_append_c(pattern, text[i]);
    }
    return g_string_free(pattern, false);
}

static SQLRETURN find_tables(SkepOdbcStatement *statement, const Patterns *patterns)
{
    if (is_empty(patterns->schema) && is_empty(patterns->table) && !is_all(patterns->catalog) &&
        is_all(patterns->detail)) {
        add_row(statement, (const char *[]){ NULL, NULL, NULL, "TABLE", NULL });
        add_row(statement, (const char *[]){ NULL, NULL, NULL, "VIEW", NULL });
        return SQL_SUCCESS;
    }
    if (!skep_odbc_hold_client(statement, statement))
        return SQL_ERROR;
    g_autoptr(GError) error = NULL;
    if (is_all(patterns->schema) && is_empty(patterns->table))
        return collect(statement, skep_client_search_schemas(statement->client, &error), add_schema,
                       patterns, &error);
    g_autofree char *schema = server_pattern(statement, patterns->schema);
    g_autofree char *table = server_pattern(statement, patterns->table);
    return collect(statement, skep_client_search_tables(statement->client, schema, table, &error),
                   add_table, patterns, &error);
}

static SQLRETURN find_columns(SkepOdbcStatement *statement, const Patterns *patterns)
{
    if (!skep_odbc_hold_client(statement, statement))
        return SQL_ERROR;
    g_autoptr(GError) error = NULL;
    g_autofree char *schema = server_pattern(statement, patterns->schema);
    g_autofree char *table = server_pattern(statement, patterns->table);
    g_autofree char *column = server_pattern(statement, patterns->detail);
    const SkepOutcome *outcome =
        skep_client_search_columns(statement->client, schema, table, column, &error);
    return collect(statement, outcome, add_column, patterns, &error);
}

static bool take_patterns(SkepOdbcStatement *statement, SkepOdbcSearch search, Patterns *patterns)
{
    if (!skep_odbc_take_text(statement, search.catalog, &patterns->catalog) ||
        !skep_odbc_take_text(statement, search.schema, &patterns->schema) ||
        !skep_odbc_take_text(statement, search.table, &patterns->table) ||
        !skep_odbc_take_text(statement, search.detail, &patterns->detail))
        return false;
    if (patterns->catalog == NULL || is_empty(patterns->catalog) || is_all(patterns->catalog) ||
        strcmp(patterns->catalog, "spark_catalog") == 0)
        return true;
    skep_odbc_report(statement, "HYC00",
                     "Catalogs are not supported. Give a database's name as the schema.");
    return false;
}

static SQLRETURN list(SkepOdbcStatement *statement, SkepOdbcSearch search, const char *columns,
                      SQLRETURN (*find)(SkepOdbcStatement *, const Patterns *),
                      GCompareFunc compare)
{
    if (!open_listing(statement, columns))
        return SQL_ERROR;
    Patterns patterns = { 0 };
    SQLRETURN result =
        take_patterns(statement, search, &patterns) ? find(statement, &patterns) : SQL_ERROR;
    if (result == SQL_SUCCESS)
        g_ptr_array_sort(statement->cursor.listing.rows, compare);
    else
        skep_odbc_close_cursor(statement);
    g_free(patterns.catalog);
    g_free(patterns.schema);
    g_free(patterns.table);
    g_free(patterns.detail);
    return result;
}

SQLRETURN skep_odbc_list_tables(SkepOdbcStatement *statement, SkepOdbcSearch search)
{
    return list(statement, search, table_columns, find_tables, compare_tables);
}

SQLRETURN skep_odbc_list_columns(SkepOdbcStatement *statement, SkepOdbcSearch search)
{
    return list(statement, search, column_columns, find_columns, compare_names);
}

static void add_type(SkepOdbcStatement *statement, const SkepOdbcSqlType *type, const char *name,
                     const char *parameters)
{
    SkepOdbcKind kind = type->kind;
    bool is_decimal = kind == SKEP_ODBC_KIND_DECIMAL;
    SQLLEN largest = is_decimal ? SKEP_ODBC_MAX_PRECISION : INT32_MAX;
    const char *const row[] = {
        name,
        number(statement, type->id),
        number(statement, type->size > 0 ? type->size : largest),
        skep_odbc_literal_prefix(kind),
        skep_odbc_literal_prefix(kind) != NULL ? "'" : NULL,
        parameters,
        number(statement, SQL_NULLABLE),
        number(statement, kind == SKEP_ODBC_KIND_TEXT),
        number(statement, kind == SKEP_ODBC_KIND_TEXT ? SQL_SEARCHABLE : SQL_PRED_BASIC),
        number_if(statement, skep_odbc_is_number(kind), SQL_FALSE),
        number(statement, SQL_FALSE),
        number_if(statement, skep_odbc_is_number(kind), SQL_FALSE),
        name,
        number_if(statement, has_scale(kind), type->scale),
        number_if(statement, has_scale(kind), is_decimal ? largest : type->scale),
        number(statement, skep_odbc_verbose_type(type->id)),
        number_if(statement, skep_odbc_is_moment(kind), skep_odbc_datetime_code(type->id)),
        number_if(statement, skep_odbc_is_number(kind), 10),
        NULL,
    };
    add_row(statement, row);
}

SQLRETURN skep_odbc_list_types(SkepOdbcStatement *statement, int sql_type)
{
    if (!open_listing(statement, type_columns))
        return SQL_ERROR;
    for (size_t i = 0; i < G_N_ELEMENTS(listed_types); i++) {
        const SkepOdbcSqlType *type = skep_odbc_sql_type(listed_types[i].id);
        if (sql_type == SQL_ALL_TYPES || type == skep_odbc_sql_type(sql_type))
            add_type(statement, type, listed_types[i].name, listed_types[i].parameters);
    }
    return SQL_SUCCESS;
}

SQLRETURN skep_odbc_list_nothing(SkepOdbcStatement *statement, SkepOdbcAbsentObjects objects)
{
    return open_listing(statement, absent_columns[objects]) ? SQL_SUCCESS : SQL_ERROR;
}
