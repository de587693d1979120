/* schema.c - a table's columns in Hive's form and in Spark's. */
#include "catalog/metastore/schema.h"

#include "catalog/metastore/parameters.h"
#include "catalog/metastore/protocol.h"
#include "parser/parser.h"
#include "storage/formats/spark_schema.h"
#include "types/lengths.h"
#include "vector/value_text.h"

#define LENGTHS_KEY "__CHAR_VARCHAR_TYPE_STRING"
#define COLLATIONS_KEY "__COLLATIONS"
#define DEFAULT_KEY "CURRENT_DEFAULT"
#define FILLING_KEY "EXISTS_DEFAULT"
#define LONGEST_HIVE_COMMENT 256

static const SkepType *parse_type(SkepContext *context, const char *text, GError **error)
{
    const SkepType *type = skep_parse_type(context, text, strlen(text), NULL);
    if (type == NULL)
        skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                       "the type %.200s is not supported", text);
    return type;
}

/* Spark's JSON, read. A field's metadata has the collations of its type, by paths such as
 * tags.element, and the type once more as text if it has lengths. */

typedef struct {
    SkepContext *context;
    GError **error;
} Reading;

static const SkepType *fail_json(const Reading *reading)
{
    skep_error_set(reading->error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                   "the schema that Spark stored cannot be read");
    return NULL;
}

static const char *text_member(yajl_val object, const char *key)
{
    yajl_val member = skep_json_member(object, key);
    return YAJL_GET_STRING(member);
}

static bool allows_null(yajl_val object, const char *key)
{
    yajl_val member = skep_json_member(object, key);
    return !YAJL_IS_FALSE(member);
}

static const SkepType *read_type(const Reading *reading, yajl_val json, const char *path,
                                 yajl_val collations);

static bool read_field(const Reading *reading, yajl_val json, SkepField *field)
{
    SkepArena *arena = reading->context->arena;
    yajl_val metadata = skep_json_member(json, "metadata");
    const char *with_lengths = text_member(metadata, LENGTHS_KEY);
    *field = (SkepField){
        .name = skep_arena_strdup(arena, text_member(json, "name")),
        .nullable = allows_null(json, "nullable"),
        .comment = skep_arena_strdup(arena, text_member(metadata, "comment")),
    };
    if (field->name == NULL)
        field->type = fail_json(reading);
    else if (with_lengths != NULL)
        field->type = parse_type(reading->context, skep_arena_strdup(arena, with_lengths), NULL);
    if (field->name != NULL && field->type == NULL)
        field->type = read_type(reading, skep_json_member(json, "type"), field->name,
                                skep_json_member(metadata, COLLATIONS_KEY));
    return field->type != NULL;
}

static const SkepType *read_struct(const Reading *reading, yajl_val list)
{
    if (!YAJL_IS_ARRAY(list))
        return fail_json(reading);
    SkepField *fields = skep_new_array(reading->context->arena, SkepField, list->u.array.len);
    for (size_t i = 0; i < list->u.array.len; i++) {
        if (!read_field(reading, list->u.array.values[i], &fields[i]))
            return NULL;
    }
    return skep_type_struct(reading->context->arena, fields, list->u.array.len);
}

static const SkepType *read_scalar(const Reading *reading, const char *name, const char *collation)
{
    SkepArena *arena = reading->context->arena;
    const char *after_provider = collation == NULL ? NULL : strchr(collation, '.');
    return parse_type(reading->context,
                      after_provider == NULL
                          ? skep_arena_strdup(arena, name)
                          : skep_arena_printf(arena, "%s COLLATE %s", name, after_provider + 1),
                      reading->error);
}

static const SkepType *read_part(const Reading *reading, yajl_val json, const char *part,
                                 const char *path, yajl_val collations)
{
    g_autofree char *key = g_strconcat(part, "Type", NULL);
    g_autofree char *deeper = g_strconcat(path, ".", part, NULL);
    return read_type(reading, skep_json_member(json, key), deeper, collations);
}

static const SkepType *read_type(const Reading *reading, yajl_val json, const char *path,
                                 yajl_val collations)
{
    SkepArena *arena = reading->context->arena;
    if (YAJL_IS_STRING(json))
        return read_scalar(reading, json->u.string, text_member(collations, path));
    const char *kind = text_member(json, "type");
    if (g_strcmp0(kind, "struct") == 0)
        return read_struct(reading, skep_json_member(json, "fields"));
    if (g_strcmp0(kind, "udt") == 0)
        return read_type(reading, skep_json_member(json, "sqlType"), path, collations);
    if (g_strcmp0(kind, "array") == 0) {
        const SkepType *element = read_part(reading, json, "element", path, collations);
        return element ? skep_type_array(arena, element, allows_null(json, "containsNull")) : NULL;
    }
    if (g_strcmp0(kind, "map") != 0)
        return fail_json(reading);
    const SkepType *key = read_part(reading, json, "key", path, collations);
    const SkepType *value = key ? read_part(reading, json, "value", path, collations) : NULL;
    return value ? skep_type_map(arena, key, value, allows_null(json, "valueContainsNull")) : NULL;
}

static void read_defaults(SkepArena *arena, yajl_val list, SkepColumns *columns)
{
    const char **defaults = skep_new_array(arena, const char *, columns->schema->n_fields);
    for (size_t i = 0; i < columns->schema->n_fields; i++) {
        yajl_val metadata = skep_json_member(list->u.array.values[i], "metadata");
        const char *filling = text_member(metadata, FILLING_KEY);
        defaults[i] = skep_arena_strdup(arena, text_member(metadata, DEFAULT_KEY));
        if (defaults[i] != NULL)
            columns->defaults = defaults;
        if (filling != NULL && strcmp(filling, "NULL") != 0 &&
            !g_str_has_prefix(filling, "CAST(NULL AS "))
            skep_parameters_add(arena, &columns->fillings, columns->schema->fields[i].name,
                                skep_arena_strdup(arena, filling));
    }
}

bool skep_columns_from_json(SkepContext *context, const char *json, SkepColumns *columns,
                            GError **error)
{
    yajl_val tree = skep_json_parse_tree(json);
    yajl_val fields = skep_json_member(tree, "fields");
    *columns = (SkepColumns){ read_struct(&(Reading){ context, error }, fields) };
    if (columns->schema != NULL)
        read_defaults(context->arena, fields, columns);
    yajl_tree_free(tree);
    return columns->schema != NULL;
}

/* Spark's JSON, written. */

static void append_collations(GString *json, const SkepType *type, const char *path)
{
    if (type->collation != NULL) {
        g_autofree char *name = g_strconcat(
            g_str_has_prefix(type->collation, "UTF8_") ? "spark." : "icu.", type->collation, NULL);
        skep_json_append_pair(json, path, name);
    } else if (type->id == SKEP_TYPE_ARRAY) {
        g_autofree char *element = g_strconcat(path, ".element", NULL);
        append_collations(json, type->element, element);
    } else if (type->id == SKEP_TYPE_MAP) {
        g_autofree char *key = g_strconcat(path, ".key", NULL);
        g_autofree char *value = g_strconcat(path, ".value", NULL);
        append_collations(json, skep_map_key_type(type), key);
        append_collations(json, skep_map_value_type(type), value);
    }
}

static void append_metadata(GString *json, SkepArena *arena, const SkepField *field,
                            const void *data)
{
    const SkepColumns *columns = data;
    const SkepField *top = columns->schema->fields;
    g_autoptr(GString) collations = g_string_new("{");
    append_collations(collations, field->type, field->name);
    if (collations->len > 1)
        g_string_append_printf(json, "\"" COLLATIONS_KEY "\":%s}", collations->str);
    skep_json_append_pair(json, "comment", field->comment);
    if (field < top || field >= top + columns->schema->n_fields)
        return;
    if (skep_type_without_lengths(arena, field->type) != field->type)
        skep_json_append_pair(json, LENGTHS_KEY, skep_type_sql(arena, field->type));
    if (columns->defaults != NULL)
        skep_json_append_pair(json, DEFAULT_KEY, columns->defaults[field - top]);
    skep_json_append_pair(json, FILLING_KEY, skep_options_get(columns->fillings, field->name));
}

const char *skep_columns_to_json(SkepArena *arena, SkepColumns columns)
{
    return skep_spark_schema_write_described(arena, columns.schema, append_metadata, &columns);
}

/* Hive's form. */

bool skep_fields_from_hive(SkepContext *context, SkepWireValue list, SkepField *fields,
                           GError **error)
{
    bool understood = true;
    for (size_t i = 0; i < list.n_items; i++) {
        const SkepType *type = parse_type(context, skep_required_text(list.items[i], COLUMN_TYPE),
                                          understood ? error : NULL);
        understood &= type != NULL;
        fields[i] = (SkepField){
            .name = skep_required_text(list.items[i], COLUMN_NAME),
            .type = type == NULL ? skep_type(SKEP_TYPE_STRING) : type,
            .nullable = true,
            .comment = skep_wire_field(list.items[i], COLUMN_COMMENT).text,
        };
    }
    return understood;
}

static bool is_plain_word(const char *name)
{
    return *name != '\0' && name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] == '\0';
}

static bool hive_has_type(const SkepType *type)
{
    if (type->element != NULL)
        return hive_has_type(type->element);
    for (size_t i = 0; i < type->n_fields; i++) {
        if (!is_plain_word(type->fields[i].name) || !hive_has_type(type->fields[i].type))
            return false;
    }
    return type->n_fields > 0 || (type->id != SKEP_TYPE_NULL && type->id <= SKEP_TYPE_TIMESTAMP);
}

bool skep_hive_can_hold(const SkepField *fields, size_t n_fields)
{
    for (size_t i = 0; i < n_fields; i++) {
        if (strchr(fields[i].name, ',') != NULL || !hive_has_type(fields[i].type))
            return false;
    }
    return true;
}

static const char *hive_type_name(SkepArena *arena, const SkepType *type)
{
    if (!hive_has_type(type))
        return "string";
    char *name = skep_type_name(arena, type);
    for (char *clause; (clause = strstr(name, " collate ")) != NULL;) {
        const char *end = clause + strcspn(clause, ",>");
        memmove(clause, end, strlen(end) + 1);
    }
    return name;
}

SkepWireValue skep_fields_to_hive(SkepArena *arena, int16_t id, const SkepField *fields,
                                  size_t n_fields)
{
    SkepWireValue *items = skep_new_unset(arena, SkepWireValue, n_fields);
    for (size_t i = 0; i < n_fields; i++) {
        const char *comment = fields[i].comment;
        if (comment != NULL)
            comment = skep_text_split(arena, comment, LONGEST_HIVE_COMMENT).parts[0];
        items[i] = SKEP_WIRE_STRUCT(
            arena, 0, skep_wire_text(COLUMN_NAME, skep_identifier_lower(arena, fields[i].name)),
            skep_wire_text(COLUMN_TYPE, hive_type_name(arena, fields[i].type)),
            skep_wire_text(COLUMN_COMMENT, comment));
    }
    return skep_wire_list(id, T_STRUCT, items, n_fields);
}

static bool agree_in(SkepWireValue a, SkepWireValue b, int16_t id)
{
    for (size_t i = 0; i < MIN(a.n_items, b.n_items); i++) {
        if (!skep_identifier_equal(skep_required_text(a.items[i], id),
                                   skep_required_text(b.items[i], id)))
            return false;
    }
    return true;
}

bool skep_hive_types_agree(SkepWireValue a, SkepWireValue b)
{
    return agree_in(a, b, COLUMN_TYPE);
}

bool skep_hive_columns_equal(SkepWireValue a, SkepWireValue b)
{
    return a.n_items == b.n_items && agree_in(a, b, COLUMN_NAME) && agree_in(a, b, COLUMN_TYPE);
}

SkepWireValue skep_hive_placeholder(SkepArena *arena, int16_t id)
{
    const SkepField column = { "col", skep_type_array(arena, skep_type(SKEP_TYPE_STRING), true),
                               true, "from deserializer" };
    return skep_fields_to_hive(arena, id, &column, 1);
}
