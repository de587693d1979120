/* spark_schema.c - the schema, as JSON, that Spark keeps among a Parquet file's metadata. */
#include "storage/formats/spark_schema.h"

#include <yajl/yajl_tree.h>

#include "vector/value_text.h"

/* yajl frees a tree by recursion. */
#define DEEPEST_JSON 1024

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

static void append_type(GString *json, SkepArena *arena, const SkepType *type);

static void append_field(GString *json, SkepArena *arena, const SkepField *field)
{
    g_string_append(json, "{\"name\":");
    skep_append_json_string(json, field->name, strlen(field->name));
    g_string_append(json, ",\"type\":");
    append_type(json, arena, field->type);
    g_string_append(json, ",\"nullable\":true,\"metadata\":{}}");
}

static void append_type(GString *json, SkepArena *arena, const SkepType *type)
{
    switch (type->id) {
    case SKEP_TYPE_ARRAY:
        g_string_append(json, "{\"type\":\"array\",\"elementType\":");
        append_type(json, arena, type->element);
        g_string_append(json, ",\"containsNull\":true}");
        break;
    case SKEP_TYPE_MAP:
        g_string_append(json, "{\"type\":\"map\",\"keyType\":");
        append_type(json, arena, skep_map_key_type(type));
        g_string_append(json, ",\"valueType\":");
        append_type(json, arena, skep_map_value_type(type));
        g_string_append(json, ",\"valueContainsNull\":true}");
        break;
    case SKEP_TYPE_STRUCT:
        g_string_append(json, "{\"type\":\"struct\",\"fields\":[");
        for (size_t i = 0; i < type->n_fields; i++) {
            g_string_append(json, i > 0 ? "," : "");
            append_field(json, arena, &type->fields[i]);
        }
        g_string_append(json, "]}");
        break;
    default:
        g_string_append_printf(json, "\"%s\"", scalar_name(arena, type));
    }
}

char *skep_spark_schema_write(SkepArena *arena, const SkepType *schema)
{
    g_autoptr(GString) json = g_string_new(NULL);
    append_type(json, arena, schema);
    return skep_arena_strdup(arena, json->str);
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

static yajl_val member(yajl_val object, const char *key)
{
    return yajl_tree_get(object, (const char *[]){ key, NULL }, yajl_t_any);
}

static const SkepType *refine(SkepArena *arena, const SkepType *type, yajl_val json);

static const SkepType *refine_struct(SkepArena *arena, const SkepType *type, yajl_val list)
{
    if (!YAJL_IS_ARRAY(list) || list->u.array.len != type->n_fields)
        return type;
    SkepField *fields = skep_arena_copy(arena, type->fields, type->n_fields * sizeof(SkepField));
    for (size_t i = 0; i < type->n_fields; i++)
        fields[i].type = refine(arena, fields[i].type, member(list->u.array.values[i], "type"));
    return skep_type_struct(arena, fields, type->n_fields);
}

static const SkepType *refine(SkepArena *arena, const SkepType *type, yajl_val json)
{
    if (type->id == SKEP_TYPE_STRUCT)
        return refine_struct(arena, type, member(json, "fields"));
    if (type->id == SKEP_TYPE_ARRAY)
        return skep_type_array(arena, refine(arena, type->element, member(json, "elementType")),
                               true);
    if (type->id == SKEP_TYPE_MAP)
        return skep_type_map(arena, refine(arena, skep_map_key_type(type), member(json, "keyType")),
                             refine(arena, skep_map_value_type(type), member(json, "valueType")),
                             true);
    const SkepType *interval = skep_spark_interval_named(arena, YAJL_GET_STRING(json));
    bool fits = interval != NULL && skep_type_is_integral(type);
    return fits && interval->physical == type->physical ? interval : type;
}

static bool is_shallow(const char *json)
{
    size_t depth = 0;
    bool in_string = false;
    for (; *json != '\0' && depth <= DEEPEST_JSON; json++) {
        if (in_string && *json == '\\' && json[1] != '\0')
            json++;
        else if (*json == '"')
            in_string = !in_string;
        else if (!in_string && *json == '/') /* yajl would take a comment, and its brackets */
            return false;
        else if (!in_string)
            depth += (*json == '[' || *json == '{') - (*json == ']' || *json == '}');
    }
    return depth == 0;
}

const SkepType *skep_spark_schema_refine(SkepArena *arena, const SkepType *schema, const char *json)
{
    if (json == NULL || strstr(json, "\"interval ") == NULL || !is_shallow(json))
        return schema;
    yajl_val tree = yajl_tree_parse(json, NULL, 0);
    const SkepType *refined = refine(arena, schema, tree);
    yajl_tree_free(tree);
    return refined;
}
