/* spark_schema.c - the schema, as JSON, that Spark keeps among a Parquet file's metadata. */
#include "storage/formats/spark_schema.h"

#include "base/json_tree.h"
#include "vector/value_text.h"

static const char *scalar_name(SkepArena *arena, const SkepType *type)
{
    switch (type->id) {
    case SKEP_TYPE_TINYINT:
        return "byte";
    case SKEP_TYPE_SMALLINT:
        return "short";
    case SKEP_TYPE_INT:
        return "integer";
    case SKEP_TYPE_BIGINT:
        return "long";
    case SKEP_TYPE_STRING:
        return "string";
    default:
        return skep_type_name(arena, type);
    }
}

void skep_json_append_pair(GString *json, const char *key, const char *text)
{
    if (text == NULL)
        return;
    if (json->str[json->len - 1] != '{')
        g_string_append_c(json, ',');
    skep_append_json_string(json, key, strlen(key));
    g_string_append_c(json, ':');
    skep_append_json_string(json, text, strlen(text));
}

typedef struct {
    GString *json;
    SkepArena *arena;
    SkepFieldDescriber describe;
    const void *data;
} Writing;

static void append_type(const Writing *writing, const SkepType *type);

static void append_nullability(const Writing *writing, const char *key, bool nullable)
{
    g_string_append_printf(writing->json, ",\"%s\":%s", key,
                           nullable || writing->describe == NULL ? "true" : "false");
}

static void append_field(const Writing *writing, const SkepField *field)
{
    GString *json = writing->json;
    skep_json_append_pair(g_string_append_c(json, '{'), "name", field->name);
    g_string_append(json, ",\"type\":");
    append_type(writing, field->type);
    append_nullability(writing, "nullable", field->nullable);
    g_string_append(json, ",\"metadata\":{");
    if (writing->describe != NULL)
        writing->describe(json, writing->arena, field, writing->data);
    g_string_append(json, "}}");
}

static void append_type(const Writing *writing, const SkepType *type)
{
    GString *json = writing->json;
    switch (type->id) {
    case SKEP_TYPE_ARRAY:
        g_string_append(json, "{\"type\":\"array\",\"elementType\":");
        append_type(writing, type->element);
        append_nullability(writing, "containsNull", type->contains_null);
        g_string_append_c(json, '}');
        break;
    case SKEP_TYPE_MAP:
        g_string_append(json, "{\"type\":\"map\",\"keyType\":");
        append_type(writing, skep_map_key_type(type));
        g_string_append(json, ",\"valueType\":");
        append_type(writing, skep_map_value_type(type));
        append_nullability(writing, "valueContainsNull", type->contains_null);
        g_string_append_c(json, '}');
        break;
    case SKEP_TYPE_STRUCT:
        g_string_append(json, "{\"type\":\"struct\",\"fields\":[");
        for (size_t i = 0; i < type->n_fields; i++) {
            g_string_append(json, i > 0 ? "," : "");
            append_field(writing, &type->fields[i]);
        }
        g_string_append(json, "]}");
        break;
    default:
        g_string_append_printf(json, "\"%s\"", scalar_name(writing->arena, type));
    }
}

char *skep_spark_schema_write_described(SkepArena *arena, const SkepType *schema,
                                        SkepFieldDescriber describe, const void *data)
{
    g_autoptr(GString) json = g_string_new(NULL);
    append_type(&(Writing){ json, arena, describe, data }, schema);
    return skep_arena_strdup(arena, json->str);
}

char *skep_spark_schema_write(SkepArena *arena, const SkepType *schema)
{
    return skep_spark_schema_write_described(arena, schema, NULL, NULL);
}

const SkepType *skep_spark_interval_named(SkepArena *arena, const char *name)
{
    if (name == NULL || !g_str_has_prefix(name, "interval "))
        return NULL;
    for (SkepIntervalUnit first = SKEP_UNIT_YEAR; first <= SKEP_UNIT_SECOND; first++) {
        SkepIntervalUnit finest = first <= SKEP_UNIT_MONTH ? SKEP_UNIT_MONTH : SKEP_UNIT_SECOND;
        for (SkepIntervalUnit last = first; last <= finest; last++) {
            const SkepType *type = skep_type_interval(arena, first, last);
            if (strcmp(skep_type_name(arena, type), name) == 0)
                return type;
        }
    }
    return NULL;
}

static const SkepType *refine(SkepArena *arena, const SkepType *type, yajl_val json);

static const SkepType *refine_struct(SkepArena *arena, const SkepType *type, yajl_val list)
{
    if (!YAJL_IS_ARRAY(list) || list->u.array.len != type->n_fields)
        return type;
    SkepField *fields = skep_arena_copy(arena, type->fields, type->n_fields * sizeof(SkepField));
    for (size_t i = 0; i < type->n_fields; i++)
        fields[i].type =
            refine(arena, fields[i].type, skep_json_member(list->u.array.values[i], "type"));
    return skep_type_struct(arena, fields, type->n_fields);
}

static const SkepType *refine(SkepArena *arena, const SkepType *type, yajl_val json)
{
    if (type->id == SKEP_TYPE_STRUCT)
        return refine_struct(arena, type, skep_json_member(json, "fields"));
    if (type->id == SKEP_TYPE_ARRAY)
        return skep_type_array(
            arena, refine(arena, type->element, skep_json_member(json, "elementType")), true);
    if (type->id == SKEP_TYPE_MAP)
        return skep_type_map(
            arena, refine(arena, skep_map_key_type(type), skep_json_member(json, "keyType")),
            refine(arena, skep_map_value_type(type), skep_json_member(json, "valueType")), true);
    const SkepType *interval = skep_spark_interval_named(arena, YAJL_GET_STRING(json));
    bool fits = interval != NULL && skep_type_is_integral(type);
    return fits && interval->physical == type->physical ? interval : type;
}

const SkepType *skep_spark_schema_refine(SkepArena *arena, const SkepType *schema, const char *json)
{
    if (json == NULL || strstr(json, "\"interval ") == NULL)
        return schema;
    yajl_val tree = skep_json_parse_tree(json);
    const SkepType *refined = refine(arena, schema, tree);
    yajl_tree_free(tree);
    return refined;
}
