/* json_types.c - reads types from the JSON that Spark writes for them. */
#include "parser/json_types.h"

const SkepType *skep_parse_stored_type(SkepContext *context, const char *text, GError **error)
{
    const SkepType *type = skep_parse_type(context, text, strlen(text), NULL);
    if (type == NULL)
        skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                       "the type %.200s is not supported", text);
    return type;
}

typedef struct {
    SkepContext *context;
    bool keeps_not_null;
    GError **error;
} Reading;

static const SkepType *fail_json(const Reading *reading)
{
    skep_error_set(reading->error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                   "the JSON does not describe a type");
    return NULL;
}

static bool allows_null(const Reading *reading, yajl_val object, const char *key)
{
    yajl_val member = skep_json_member(object, key);
    return !reading->keeps_not_null || !YAJL_IS_FALSE(member);
}

static const SkepType *read_type(const Reading *reading, yajl_val json, const char *path,
                                 yajl_val collations);

static bool read_field(const Reading *reading, yajl_val json, SkepField *field)
{
    SkepArena *arena = reading->context->arena;
    yajl_val metadata = skep_json_member(json, "metadata");
    const char *with_lengths = skep_json_text_member(metadata, SKEP_JSON_LENGTHS_KEY);
    *field = (SkepField){
        .name = skep_arena_strdup(arena, skep_json_text_member(json, "name")),
        .nullable = allows_null(reading, json, "nullable"),
        .comment = skep_arena_strdup(arena, skep_json_text_member(metadata, "comment")),
    };
    if (field->name == NULL)
        field->type = fail_json(reading);
    else if (with_lengths != NULL)
        field->type =
            skep_parse_stored_type(reading->context, skep_arena_strdup(arena, with_lengths), NULL);
    if (field->name != NULL && field->type == NULL)
        field->type = read_type(reading, skep_json_member(json, "type"), field->name,
                                skep_json_member(metadata, SKEP_JSON_COLLATIONS_KEY));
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
    return skep_parse_stored_type(
        reading->context,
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
        return read_scalar(reading, json->u.string, skep_json_text_member(collations, path));
    const char *kind = skep_json_text_member(json, "type");
    if (g_strcmp0(kind, "struct") == 0)
        return read_struct(reading, skep_json_member(json, "fields"));
    if (g_strcmp0(kind, "udt") == 0)
        return read_type(reading, skep_json_member(json, "sqlType"), path, collations);
    if (g_strcmp0(kind, "array") == 0) {
        const SkepType *element = read_part(reading, json, "element", path, collations);
        return element ? skep_type_array(arena, element, allows_null(reading, json, "containsNull"))
                       : NULL;
    }
    if (g_strcmp0(kind, "map") != 0)
        return fail_json(reading);
    const SkepType *key = read_part(reading, json, "key", path, collations);
    const SkepType *value = key ? read_part(reading, json, "value", path, collations) : NULL;
    return value ? skep_type_map(arena, key, value, allows_null(reading, json, "valueContainsNull"))
                 : NULL;
}

const SkepType *skep_type_from_json(SkepContext *context, yajl_val json, bool keeps_not_null,
                                    GError **error)
{
    return read_type(&(Reading){ context, keeps_not_null, error }, json, "", NULL);
}
