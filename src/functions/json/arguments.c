/* arguments.c - the schema and the options that from_json and its kin take as arguments. */
#include "functions/json/arguments.h"

#include "parser/json_types.h"
#include "types/lengths.h"

/* As in Spark, what is not a type in JSON is read, and refused, as SQL. */
static const SkepType *parse_schema(SkepContext *context, SkepSlice text, GError **error)
{
    yajl_val tree =
        skep_json_parse_tree(skep_arena_strndup(context->arena, text.bytes, text.length));
    const SkepType *type = skep_type_from_json(context, tree, false, NULL);
    yajl_tree_free(tree);
    return type != NULL ? type : skep_parse_schema(context, text.bytes, text.length, error);
}

const SkepType *skep_schema_argument(SkepBinding *binding, size_t index, GError **error)
{
    const SkepVector *value = skep_binding_constant(binding, index);
    if (value == NULL || value->type->id != SKEP_TYPE_STRING || skep_vector_is_null(value, 0)) {
        skep_binding_fail(binding, error, SKEP_ERROR_INVALID_SCHEMA__NON_STRING_LITERAL,
                          "the schema must be a constant string.");
        return NULL;
    }
    SkepSlice text = skep_slice_of(skep_vector_string(value, 0));
    const SkepType *type = parse_schema(binding->context, text, error);
    if (type == NULL) {
        /* Spark tries the text as a list of columns and as a type, and blames the syntax. */
        if (error != NULL && g_error_matches(*error, SKEP_ERROR, SKEP_ERROR_UNSUPPORTED_DATATYPE))
            (*error)->code = SKEP_ERROR_PARSE_SYNTAX_ERROR;
        skep_error_relocate(error, binding->args.items[index]->span);
        return NULL;
    }
    return skep_type_without_lengths(binding->arena, type);
}

static const char *text_of(SkepArena *arena, const SkepVector *strings, size_t row)
{
    SkepSlice text = skep_slice_of(skep_vector_string(strings, row));
    return skep_arena_strndup(arena, text.bytes, text.length);
}

bool skep_options_argument(SkepBinding *binding, size_t index, SkepOptionSetter set, void *options,
                           GError **error)
{
    if (index >= binding->args.n)
        return true;
    const SkepVector *map = skep_binding_constant(binding, index);
    if (map == NULL || map->type->id != SKEP_TYPE_MAP || skep_vector_is_null(map, 0))
        return skep_binding_fail(binding, error, SKEP_ERROR_INVALID_OPTIONS__NON_MAP_FUNCTION,
                                 "the options must be a constant map(...).");
    SkepRange range = skep_vector_range(map, 0);
    const SkepVector *keys = &map->children->children[0];
    const SkepVector *values = &map->children->children[1];
    for (size_t entry = range.offset; entry < range.offset + range.length; entry++) {
        if (keys->type->id != SKEP_TYPE_STRING || values->type->id != SKEP_TYPE_STRING ||
            skep_vector_is_null(values, entry))
            return skep_binding_fail(binding, error, SKEP_ERROR_INVALID_OPTIONS__NON_STRING_TYPE,
                                     "the keys and values of options must be strings.");
        if (!set(options, text_of(binding->arena, keys, entry),
                 text_of(binding->arena, values, entry), error))
            return false;
    }
    return true;
}

bool skep_sample_argument(SkepBinding *binding, SkepSlice *sample, GError **error)
{
    const SkepVector *value = skep_binding_constant(binding, 0);
    if (value != NULL && !skep_vector_is_null(value, 0)) {
        *sample = skep_slice_of(skep_vector_string(value, 0));
        return true;
    }
    skep_binding_fail(binding, error,
                      value == NULL ? SKEP_ERROR_DATATYPE_MISMATCH__NON_FOLDABLE_INPUT
                                    : SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_NULL,
                      "the text must be a constant that is not NULL.");
    return false;
}

static const SkepExpr *expand_to_prepared(SkepContext *context, const SkepExpr *call,
                                          GError **error)
{
    return call->call.implementation->prepared;
}

void skep_binding_give_schema(SkepBinding *binding, const SkepType *type)
{
    binding->implementation.expand = expand_to_prepared;
    binding->implementation.prepared =
        skep_literal_text(binding->arena, skep_type_sql(binding->arena, type));
}
