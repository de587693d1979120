/* documents.c - definitions to JSON and back. Each struct's members are listed once, as a layout
 * that serves both ways. Members that are zero are left out. */
#include "catalog/documents.h"

#include <yajl/yajl_tree.h>

#include "vector/value_text.h"

typedef enum {
    MEMBER_TEXT,
    MEMBER_BOOLEAN,
    MEMBER_INT32,
    MEMBER_INT64,
    MEMBER_CHOICE, /* an enum, stored by its name */
    MEMBER_OPTIONS,
    MEMBER_NAMES,
    MEMBER_TYPE,
    MEMBER_FIELDS,       /* a STRUCT type's own */
    MEMBER_COLUMN_TEXTS, /* a text or NULL for each field of the type at `columns` */
} MemberKind;

typedef struct {
    const char *key;
    MemberKind kind;
    size_t offset;
    const char *const *choices;
    size_t columns;
} Member;

#define MEMBER(Struct, member, member_kind)                                                        \
    .key = #member, .kind = (member_kind), .offset = offsetof(Struct, member)

static const char *const type_ids[] = {
    [SKEP_TYPE_NULL] = "void",
    [SKEP_TYPE_BOOLEAN] = "boolean",
    [SKEP_TYPE_TINYINT] = "tinyint",
    [SKEP_TYPE_SMALLINT] = "smallint",
    [SKEP_TYPE_INT] = "int",
    [SKEP_TYPE_BIGINT] = "bigint",
    [SKEP_TYPE_DECIMAL] = "decimal",
    [SKEP_TYPE_FLOAT] = "float",
    [SKEP_TYPE_DOUBLE] = "double",
    [SKEP_TYPE_STRING] = "string",
    [SKEP_TYPE_BINARY] = "binary",
    [SKEP_TYPE_DATE] = "date",
    [SKEP_TYPE_TIMESTAMP] = "timestamp",
    [SKEP_TYPE_TIMESTAMP_NTZ] = "timestamp_ntz",
    [SKEP_TYPE_TIME] = "time",
    [SKEP_TYPE_YEAR_MONTH] = "year_month",
    [SKEP_TYPE_DAY_TIME] = "day_time",
    [SKEP_TYPE_INTERVAL] = "interval",
    [SKEP_TYPE_VARIANT] = "variant",
    [SKEP_TYPE_ARRAY] = "array",
    [SKEP_TYPE_MAP] = "map",
    [SKEP_TYPE_STRUCT] = "struct",
    NULL,
};

static const char *const units[] = { "year", "month", "day", "hour", "minute", "second", NULL };

static const Member type_layout[] = {
    { MEMBER(SkepType, id, MEMBER_CHOICE), .choices = type_ids },
    { MEMBER(SkepType, precision, MEMBER_INT32) },
    { MEMBER(SkepType, scale, MEMBER_INT32) },
    { MEMBER(SkepType, first_unit, MEMBER_CHOICE), .choices = units },
    { MEMBER(SkepType, last_unit, MEMBER_CHOICE), .choices = units },
    { MEMBER(SkepType, bounded, MEMBER_BOOLEAN) },
    { MEMBER(SkepType, padded, MEMBER_BOOLEAN) },
    { MEMBER(SkepType, length, MEMBER_INT32) },
    { MEMBER(SkepType, collation, MEMBER_TEXT) },
    { MEMBER(SkepType, element, MEMBER_TYPE) },
    { MEMBER(SkepType, contains_null, MEMBER_BOOLEAN) },
    { MEMBER(SkepType, fields, MEMBER_FIELDS) },
    { NULL },
};

static const Member field_layout[] = {
    { MEMBER(SkepField, name, MEMBER_TEXT) },
    { MEMBER(SkepField, type, MEMBER_TYPE) },
    { MEMBER(SkepField, nullable, MEMBER_BOOLEAN) },
    { MEMBER(SkepField, comment, MEMBER_TEXT) },
    { NULL },
};

static const Member database_layout[] = {
    { MEMBER(SkepDatabase, comment, MEMBER_TEXT) },
    { MEMBER(SkepDatabase, owner, MEMBER_TEXT) },
    { MEMBER(SkepDatabase, owner_is_role, MEMBER_BOOLEAN) },
    { MEMBER(SkepDatabase, properties, MEMBER_OPTIONS) },
    { NULL },
};

static const Member table_layout[] = {
    { MEMBER(SkepTable, schema, MEMBER_TYPE) },
    { MEMBER(SkepTable, n_partition_columns, MEMBER_INT64) },
    { MEMBER(SkepTable, defaults, MEMBER_COLUMN_TEXTS), .columns = offsetof(SkepTable, schema) },
    { MEMBER(SkepTable, comment, MEMBER_TEXT) },
    { MEMBER(SkepTable, owner, MEMBER_TEXT) },
    { MEMBER(SkepTable, owner_is_role, MEMBER_BOOLEAN) },
    { MEMBER(SkepTable, created, MEMBER_INT64) },
    { MEMBER(SkepTable, properties, MEMBER_OPTIONS) },
    { MEMBER(SkepTable, statistics, MEMBER_OPTIONS) },
    { MEMBER(SkepTable, provider, MEMBER_TEXT) },
    { MEMBER(SkepTable, serde, MEMBER_TEXT) },
    { MEMBER(SkepTable, input_format, MEMBER_TEXT) },
    { MEMBER(SkepTable, output_format, MEMBER_TEXT) },
    { MEMBER(SkepTable, options, MEMBER_OPTIONS) },
    { MEMBER(SkepTable, n_buckets, MEMBER_INT32) },
    { MEMBER(SkepTable, bucket_columns, MEMBER_NAMES) },
    { MEMBER(SkepTable, sort_columns, MEMBER_NAMES) },
    { MEMBER(SkepTable, view_text, MEMBER_TEXT) },
    { MEMBER(SkepTable, view_database, MEMBER_TEXT) },
    { MEMBER(SkepTable, view_settings, MEMBER_OPTIONS) },
    { MEMBER(SkepTable, view_columns, MEMBER_COLUMN_TEXTS),
      .columns = offsetof(SkepTable, schema) },
    { MEMBER(SkepTable, view_schema_mode, MEMBER_CHOICE), .choices = skep_view_schema_modes },
    { NULL },
};

static const Member grant_layout[] = {
    { MEMBER(SkepGrant, object.kind, MEMBER_CHOICE), .choices = skep_object_kinds },
    { MEMBER(SkepGrant, object.database, MEMBER_TEXT) },
    { MEMBER(SkepGrant, object.name, MEMBER_TEXT) },
    { MEMBER(SkepGrant, object.table_id, MEMBER_INT64) },
    { MEMBER(SkepGrant, grantee.name, MEMBER_TEXT) },
    { MEMBER(SkepGrant, grantee.is_role, MEMBER_BOOLEAN) },
    { MEMBER(SkepGrant, privilege, MEMBER_CHOICE), .choices = skep_privilege_names },
    { MEMBER(SkepGrant, grantable, MEMBER_BOOLEAN) },
    { MEMBER(SkepGrant, grantor, MEMBER_TEXT) },
    { MEMBER(SkepGrant, granted, MEMBER_INT64) },
    { NULL },
};

static const Member function_layout[] = {
    { MEMBER(SkepSqlFunction, parameters, MEMBER_TYPE) },
    { MEMBER(SkepSqlFunction, defaults, MEMBER_COLUMN_TEXTS),
      .columns = offsetof(SkepSqlFunction, parameters) },
    { MEMBER(SkepSqlFunction, result, MEMBER_TYPE) },
    { MEMBER(SkepSqlFunction, returns_table, MEMBER_BOOLEAN) },
    { MEMBER(SkepSqlFunction, body, MEMBER_TEXT) },
    { MEMBER(SkepSqlFunction, body_is_query, MEMBER_BOOLEAN) },
    { MEMBER(SkepSqlFunction, body_database, MEMBER_TEXT) },
    { MEMBER(SkepSqlFunction, settings, MEMBER_OPTIONS) },
    { MEMBER(SkepSqlFunction, deterministic, MEMBER_BOOLEAN) },
    { MEMBER(SkepSqlFunction, reads_data, MEMBER_BOOLEAN) },
    { MEMBER(SkepSqlFunction, is_java, MEMBER_BOOLEAN) },
    { MEMBER(SkepSqlFunction, comment, MEMBER_TEXT) },
    { MEMBER(SkepSqlFunction, owner, MEMBER_TEXT) },
    { MEMBER(SkepSqlFunction, created, MEMBER_INT64) },
    { NULL },
};

static const void *member_at(const void *object, size_t offset)
{
    return (const char *) object + offset;
}

static size_t n_columns_of(const void *object, const Member *member)
{
    const SkepType *columns = *(const SkepType *const *) member_at(object, member->columns);
    return columns == NULL ? 0 : columns->n_fields;
}

/* Writing. */

static void write_object(GString *json, const Member *layout, const void *object);

static void write_text(GString *json, const char *text)
{
    if (text == NULL)
        g_string_append(json, "null");
    else
        skep_append_json_string(json, text, strlen(text));
}

static void write_separator(GString *json)
{
    if (strchr("[{", json->str[json->len - 1]) == NULL)
        g_string_append_c(json, ',');
}

static void write_key(GString *json, const char *key)
{
    write_separator(json);
    write_text(json, key);
    g_string_append_c(json, ':');
}

static void write_texts(GString *json, const char *const *texts, size_t n_texts)
{
    g_string_append_c(json, '[');
    for (size_t i = 0; i < n_texts; i++) {
        write_separator(json);
        write_text(json, texts[i]);
    }
    g_string_append_c(json, ']');
}

static void write_options(GString *json, const SkepOptions *options)
{
    g_string_append_c(json, '{');
    for (size_t i = 0; i < options->n; i++) {
        write_key(json, options->items[i].key);
        write_text(json, options->items[i].value);
    }
    g_string_append_c(json, '}');
}

static void write_fields(GString *json, const SkepType *type)
{
    g_string_append_c(json, '[');
    for (size_t i = 0; i < type->n_fields; i++) {
        write_separator(json);
        write_object(json, field_layout, &type->fields[i]);
    }
    g_string_append_c(json, ']');
}

static bool is_zero(const Member *member, const void *value)
{
    switch (member->kind) {
    case MEMBER_BOOLEAN:
        return !*(const bool *) value;
    case MEMBER_INT32:
    case MEMBER_CHOICE:
        return *(const int32_t *) value == 0;
    case MEMBER_INT64:
        return *(const int64_t *) value == 0;
    default:
        return *(const void *const *) value == NULL;
    }
}

static void write_member(GString *json, const Member *member, const void *object)
{
    const void *value = member_at(object, member->offset);
    if (is_zero(member, value))
        return;
    write_key(json, member->key);
    switch (member->kind) {
    case MEMBER_TEXT:
        write_text(json, *(const char *const *) value);
        break;
    case MEMBER_BOOLEAN:
        g_string_append(json, "true");
        break;
    case MEMBER_INT32:
        g_string_append_printf(json, "%d", *(const int32_t *) value);
        break;
    case MEMBER_INT64:
        g_string_append_printf(json, "%" G_GINT64_FORMAT, *(const int64_t *) value);
        break;
    case MEMBER_CHOICE:
        write_text(json, member->choices[*(const int32_t *) value]);
        break;
    case MEMBER_OPTIONS:
        write_options(json, value);
        break;
    case MEMBER_NAMES:
        write_texts(json, ((const SkepName *) value)->parts, ((const SkepName *) value)->n);
        break;
    case MEMBER_TYPE:
        write_object(json, type_layout, *(const SkepType *const *) value);
        break;
    case MEMBER_FIELDS:
        write_fields(json, object);
        break;
    case MEMBER_COLUMN_TEXTS:
        write_texts(json, *(const char *const *const *) value, n_columns_of(object, member));
        break;
    }
}

static void write_object(GString *json, const Member *layout, const void *object)
{
    g_string_append_c(json, '{');
    for (const Member *member = layout; member->key != NULL; member++)
        write_member(json, member, object);
    g_string_append_c(json, '}');
}

static char *to_document(const Member *layout, const void *object)
{
    GString *json = g_string_new(NULL);
    write_object(json, layout, object);
    return g_string_free(json, FALSE);
}

char *skep_database_to_document(const SkepDatabase *database)
{
    return to_document(database_layout, database);
}

char *skep_table_to_document(const SkepTable *table)
{
    return to_document(table_layout, table);
}

char *skep_function_to_document(const SkepSqlFunction *function)
{
    return to_document(function_layout, function);
}

char *skep_grant_to_document(const SkepGrant *grant)
{
    return to_document(grant_layout, grant);
}

/* Reading. Each of these is false if the JSON has another shape. */

static bool read_object(SkepArena *arena, yajl_val json, const Member *layout, void *object);

static bool read_choice(yajl_val json, const char *const *choices, int32_t *value)
{
    for (int32_t i = 0; YAJL_IS_STRING(json) && choices[i] != NULL; i++) {
        if (strcmp(choices[i], json->u.string) == 0) {
            *value = i;
            return true;
        }
    }
    return false;
}

static bool read_texts(SkepArena *arena, yajl_val json, SkepName *texts)
{
    if (!YAJL_IS_ARRAY(json))
        return false;
    const char **items = skep_new_array(arena, const char *, json->u.array.len);
    for (size_t i = 0; i < json->u.array.len; i++)
        items[i] = skep_arena_strdup(arena, YAJL_GET_STRING(json->u.array.values[i]));
    *texts = (SkepName){ items, json->u.array.len };
    return true;
}

static bool read_options(SkepArena *arena, yajl_val json, SkepOptions *options)
{
    if (!YAJL_IS_OBJECT(json))
        return false;
    SkepOption *items = skep_new_array(arena, SkepOption, json->u.object.len);
    for (size_t i = 0; i < json->u.object.len; i++) {
        items[i].key = skep_arena_strdup(arena, json->u.object.keys[i]);
        items[i].value = skep_arena_strdup(arena, YAJL_GET_STRING(json->u.object.values[i]));
    }
    *options = (SkepOptions){ items, json->u.object.len };
    return true;
}

static bool read_fields(SkepArena *arena, yajl_val json, SkepType *type)
{
    if (!YAJL_IS_ARRAY(json))
        return false;
    SkepField *fields = skep_new_array(arena, SkepField, json->u.array.len);
    for (size_t i = 0; i < json->u.array.len; i++) {
        if (!read_object(arena, json->u.array.values[i], field_layout, &fields[i]) ||
            fields[i].name == NULL || fields[i].type == NULL)
            return false;
    }
    type->fields = fields;
    type->n_fields = json->u.array.len;
    return true;
}

static bool read_type(SkepArena *arena, yajl_val json, const SkepType **result)
{
    SkepType *type = skep_new(arena, SkepType);
    if (!skep_check_stack(NULL) || !read_object(arena, json, type_layout, type))
        return false;
    *result = type;
    switch (type->id) {
    case SKEP_TYPE_DECIMAL:
        if (type->scale < 0 || type->scale > type->precision ||
            type->precision > SKEP_MAX_PRECISION)
            return false;
        *result = skep_type_decimal(type->precision, type->scale);
        return true;
    case SKEP_TYPE_STRUCT:
        type->physical = SKEP_PHYSICAL_STRUCT;
        return true;
    case SKEP_TYPE_ARRAY:
    case SKEP_TYPE_MAP:
        type->physical = SKEP_PHYSICAL_LIST;
        return type->element != NULL && (type->id != SKEP_TYPE_MAP || type->element->n_fields == 2);
    default:
        type->physical = skep_type(type->id)->physical;
        return true;
    }
}

static bool read_member(SkepArena *arena, yajl_val json, const Member *member, void *object)
{
    void *value = (char *) object + member->offset;
    SkepName texts = { 0 };
    switch (member->kind) {
    case MEMBER_TEXT:
        *(const char **) value = skep_arena_strdup(arena, YAJL_GET_STRING(json));
        return YAJL_IS_STRING(json);
    case MEMBER_BOOLEAN:
        *(bool *) value = YAJL_IS_TRUE(json);
        return true;
    case MEMBER_INT32:
        *(int32_t *) value = YAJL_IS_INTEGER(json) ? (int32_t) YAJL_GET_INTEGER(json) : 0;
        return YAJL_IS_INTEGER(json);
    case MEMBER_INT64:
        *(int64_t *) value = YAJL_IS_INTEGER(json) ? YAJL_GET_INTEGER(json) : 0;
        return YAJL_IS_INTEGER(json);
    case MEMBER_CHOICE:
        return read_choice(json, member->choices, value);
    case MEMBER_OPTIONS:
        return read_options(arena, json, value);
    case MEMBER_NAMES:
        return read_texts(arena, json, value);
    case MEMBER_TYPE:
        return read_type(arena, json, value);
    case MEMBER_FIELDS:
        return read_fields(arena, json, object);
    case MEMBER_COLUMN_TEXTS:
        if (!read_texts(arena, json, &texts))
            return false;
        *(const char *const **) value = texts.parts;
        return texts.n == n_columns_of(object, member);
    }
    return false;
}

static bool read_object(SkepArena *arena, yajl_val json, const Member *layout, void *object)
{
    if (!YAJL_IS_OBJECT(json))
        return false;
    for (size_t i = 0; i < json->u.object.len; i++) {
        const Member *member = layout;
        while (member->key != NULL && strcmp(member->key, json->u.object.keys[i]) != 0)
            member++;
        if (member->key == NULL || !read_member(arena, json->u.object.values[i], member, object))
            return false;
    }
    return true;
}

static void *from_document(SkepArena *arena, const char *document, const Member *layout,
                           void *object, GError **error)
{
    yajl_val json = yajl_tree_parse(document, NULL, 0);
    bool understood = read_object(arena, json, layout, object);
    yajl_tree_free(json);
    if (understood)
        return object;
    skep_error_set(error, SKEP_ERROR_CATALOG_FAILURE, SKEP_NO_SPAN,
                   "A definition is damaged, or holds text that is not UTF-8.");
    return NULL;
}

SkepDatabase *skep_database_from_document(SkepArena *arena, const char *document, GError **error)
{
    return from_document(arena, document, database_layout, skep_new(arena, SkepDatabase), error);
}

SkepTable *skep_table_from_document(SkepArena *arena, const char *document, GError **error)
{
    return from_document(arena, document, table_layout, skep_new(arena, SkepTable), error);
}

SkepSqlFunction *skep_function_from_document(SkepArena *arena, const char *document, GError **error)
{
    return from_document(arena, document, function_layout, skep_new(arena, SkepSqlFunction), error);
}

SkepGrant *skep_grant_from_document(SkepArena *arena, const char *document, GError **error)
{
    SkepGrant *grant = skep_new(arena, SkepGrant);
    *grant = (SkepGrant){ .grantee.name = "" };
    return from_document(arena, document, grant_layout, grant, error);
}
