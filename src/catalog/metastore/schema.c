/* schema.c - a table's columns in Hive's form and in Spark's. */
#include "catalog/metastore/schema.h"

#include "catalog/metastore/parameters.h"
#include "catalog/metastore/protocol.h"
#include "parser/json_types.h"
#include "storage/formats/spark_schema.h"
#include "types/lengths.h"
#include "vector/value_text.h"

#define DEFAULT_KEY "CURRENT_DEFAULT"
#define FILLING_KEY "EXISTS_DEFAULT"
#define LONGEST_HIVE_COMMENT 256

/* Spark's JSON, read. */

static void read_defaults(SkepArena *arena, yajl_val list, SkepColumns *columns)
{
    const char **defaults = skep_new_array(arena, const char *, columns->schema->n_fields);
    for (size_t i = 0; i < columns->schema->n_fields; i++) {
        yajl_val metadata = skep_json_member(list->u.array.values[i], "metadata");
        const char *filling = skep_json_text_member(metadata, FILLING_KEY);
        defaults[i] = skep_arena_strdup(arena, skep_json_text_member(metadata, DEFAULT_KEY));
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
    bool is_struct = g_strcmp0(skep_json_text_member(tree, "type"), "struct") == 0;
    *columns = (SkepColumns){ skep_type_from_json(context, is_struct ? tree : NULL, true, error) };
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
        g_string_append_printf(json, "\"" SKEP_JSON_COLLATIONS_KEY "\":%s}", collations->str);
    skep_json_append_pair(json, "comment", field->comment);
    if (field < top || field >= top + columns->schema->n_fields)
        return;
    if (skep_type_without_lengths(arena, field->type) != field->type)
        skep_json_append_pair(json, SKEP_JSON_LENGTHS_KEY, skep_type_sql(arena, field->type));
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
        const SkepType *type = skep_parse_stored_type(
            context, skep_required_text(list.items[i], COLUMN_TYPE), understood ? error : NULL);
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
