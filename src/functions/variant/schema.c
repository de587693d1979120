/* schema.c - the types of what VARIANT values hold. */
#include "base/names.h"
#include "codecs/shape.h"
#include "eval/aggregate.h"
#include "functions/arguments.h"
#include "vector/variant.h"

static SkepShape *shape_new(SkepArena *arena)
{
    return skep_shape_new(arena, skep_type(SKEP_TYPE_VARIANT));
}

static void learn(SkepShape *shape, SkepVariant variant)
{
    SkepTypeId kind = skep_variant_kind(variant);
    if (kind < SKEP_TYPE_ARRAY) {
        SkepVariantScalar scalar;
        skep_shape_see(shape, skep_variant_scalar(variant, &scalar)->type);
    } else if (kind == SKEP_TYPE_ARRAY) {
        SkepShape *element = skep_shape_see_array(shape);
        for (size_t i = 0; element != NULL && i < skep_variant_count(variant); i++)
            learn(element, skep_variant_item(variant, i));
    } else if (skep_shape_see_object(shape)) {
        for (size_t i = 0; i < skep_variant_count(variant); i++) {
            SkepString key = skep_variant_key(variant, i);
            learn(skep_shape_field(shape, skep_string_bytes(&key), key.length),
                  skep_variant_item(variant, i));
        }
    }
}

static void append_type(SkepArena *arena, GString *text, const SkepType *type)
{
    if (!skep_type_is_nested(type)) {
        g_string_append(text, skep_type_sql(arena, type));
        return;
    }
    g_string_append(text, type->id == SKEP_TYPE_ARRAY ? "ARRAY<" : "OBJECT<");
    if (type->id == SKEP_TYPE_ARRAY)
        append_type(arena, text, type->element);
    for (size_t i = 0; i < type->n_fields; i++) {
        g_string_append(text, i > 0 ? ", " : "");
        g_string_append(text, skep_identifier_quote_if_needed(arena, type->fields[i].name));
        append_type(arena, g_string_append(text, ": "), type->fields[i].type);
    }
    g_string_append_c(text, '>');
}

static bool schema_of_each(SkepCall *call, SkepVector *out, GError **error)
{
    g_autoptr(SkepArena) scratch = skep_arena_new(call->arena->memory);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        skep_arena_reset(scratch);
        SkepShape *shape = shape_new(scratch);
        learn(shape, skep_variant(skep_vector_string(&call->args[0], row)));
        append_type(scratch, text, skep_shape_type(shape, scratch));
        if (!skep_set_buffer(call, out, row, text, error))
            return false;
    }
    return true;
}

static SkepShape *shape_of_state(SkepCall *call, SkepStates states, size_t row)
{
    SkepShape **shape = skep_state(states, row);
    if (*shape == NULL)
        *shape = shape_new(call->lasting_arena);
    return *shape;
}

static const SkepType *type_of_state(SkepCall *call, SkepStates states, size_t row)
{
    const SkepShape *shape = *(SkepShape **) skep_state(states, row);
    return shape != NULL ? skep_shape_type(shape, call->arena) : skep_type(SKEP_TYPE_NULL);
}

static bool update(SkepCall *call, SkepStates states, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        learn(shape_of_state(call, states, row),
              skep_variant(skep_vector_string(&call->args[0], row)));
    return true;
}

/* A shape grows in the arena that it was made in, which may be another thread's; so make anew. */
static bool merge(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepShape *merged = shape_new(call->lasting_arena);
        skep_shape_see(merged, type_of_state(call, into, row));
        skep_shape_see(merged, type_of_state(call, from, row));
        *(SkepShape **) skep_state(into, row) = merged;
    }
    return true;
}

static bool finish(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        append_type(call->arena, text, type_of_state(call, states, row));
        if (!skep_set_buffer(call, out, row, text, error))
            return false;
    }
    return true;
}

static const SkepAggregate schema_of_all = {
    .state_size = sizeof(SkepShape *),
    .update = update,
    .merge = merge,
    .finish = finish,
    .ignores_duplicates = true,
};

const SkepFunction skep_variant_schema_functions[] = {
    {
        .name = "schema_of_variant",
        .doc = "The type of what a VARIANT holds.",
        .examples =
            SKEP_EXAMPLES({ "schema_of_variant(parse_json('{\"id\": 7, \"tags\": [\"a\"]}'))",
                            "OBJECT<id: BIGINT, tags: ARRAY<STRING>>" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(value VARIANT!) -> STRING", .kernel = schema_of_each }),
    },
    {
        .name = "schema_of_variant_agg",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "The type that holds all the VARIANT values of a group.",
        .examples = SKEP_EXAMPLES(
            { "SELECT schema_of_variant_agg(parse_json(j)) FROM VALUES ('1'), ('2e0') AS t(j)",
              "DOUBLE" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(value VARIANT!) -> STRING", .aggregate = &schema_of_all }),
    },
    { 0 },
};
