/* variants.c - making VARIANT values, and taking them apart. */
#include "codecs/json_variant.h"
#include "functions/cast/convert_variant.h"
#include "functions/json/arguments.h"
#include "functions/json/path.h"

static bool suits_variant(const SkepType *type)
{
    return skep_can_cast(skep_type(SKEP_TYPE_VARIANT), type, SKEP_MODE_ANSI);
}

/* Making. */

static bool parse_json(SkepCall *call, SkepVector *out, GError **error)
{
    SkepVariantBuilder *builder = skep_variant_builder_new(call->arena);
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        SkepJsonScanner scanner = skep_json_scanner(text.bytes, text.length, 0);
        skep_json_build_variant(&scanner, skep_json_next_value(&scanner), call->arena, builder);
        g_autoptr(GError) refusal = NULL;
        if (skep_variant_builder_finish(builder, call->arena, (SkepString *) out->data + row,
                                        &refusal) &&
            scanner.problem == NULL)
            continue;
        if (call->mode != SKEP_MODE_TRY)
            return skep_fail_at(error, SKEP_ERROR_MALFORMED_RECORD_IN_PARSING__WITHOUT_SUGGESTION,
                                call->expr->span,
                                "The text '%.*s' is no JSON that a VARIANT can hold: %s%s Use "
                                "try_parse_json to get NULL instead.",
                                skep_slice_shown(text), text.bytes,
                                scanner.problem != NULL ? scanner.problem : refusal->message,
                                scanner.problem != NULL ? "." : "");
        skep_call_set_null(call, out, row);
    }
    return true;
}

static bool to_object(SkepCall *call, SkepVector *out, GError **error)
{
    return skep_convert(call->prepared, call->arena, &call->args[0], call->n_rows, out, error);
}

static bool bind_to_object(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->args.items[0]->type;
    if (!skep_type_is_nested(type) || !suits_variant(type))
        return skep_binding_fail(
            binding, error, SKEP_ERROR_DATATYPE_MISMATCH__CAST_WITHOUT_SUGGESTION,
            "%s cannot become a VARIANT object or array.", skep_type_sql(binding->arena, type));
    binding->implementation.prepared =
        skep_conversion_new(binding->arena, type, binding->result_type, (SkepCastRules){ 0 });
    return true;
}

/* Taking apart. */

static SkepVariant variant_arg(const SkepCall *call, size_t row)
{
    return skep_variant(skep_vector_string(&call->args[0], row));
}

static SkepVariantReader *reader_for(const SkepCall *call)
{
    return skep_variant_reader_new(call->arena, (SkepCastRules){ call->mode, call->time_zone });
}

static bool is_null(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        ((int8_t *) out->data)[row] = !skep_vector_is_null(&call->args[0], row) &&
                                      skep_variant_kind(variant_arg(call, row)) == SKEP_TYPE_NULL;
    return true;
}

static bool follow(const SkepPathStep *step, SkepVariant *variant)
{
    for (; step->kind != SKEP_STEP_END; step++) {
        SkepTypeId kind = skep_variant_kind(*variant);
        if (step->kind == SKEP_STEP_KEY) {
            if (kind != SKEP_TYPE_STRUCT || !skep_variant_find(*variant, &step->key, variant))
                return false;
        } else if (kind == SKEP_TYPE_ARRAY && step->index < skep_variant_count(*variant)) {
            *variant = skep_variant_item(*variant, step->index);
        } else {
            return false;
        }
    }
    return true;
}

static bool get(SkepCall *call, SkepVector *out, GError **error)
{
    SkepVariantReader *reader = reader_for(call);
    SkepBuilder *results = skep_builder_new(call->arena, out->type);
    skep_builder_reserve(results, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepPathStep *path = skep_path_of_row(call, row, SKEP_PATH_FOR_VARIANT);
        if (path == NULL) {
            SkepSlice text = skep_text_arg(call, 1, row);
            return skep_fail_at(error, SKEP_ERROR_INVALID_VARIANT_GET_PATH, call->expr->span,
                                "'%.*s' is not a path. One has $ and then steps such as .key, "
                                "['key'] and [0].",
                                skep_slice_shown(text), text.bytes);
        }
        SkepVariant variant = variant_arg(call, row);
        if (!follow(path, &variant))
            skep_builder_append_null(results);
        else if (!skep_variant_reader_append(reader, variant, results, error))
            return false;
    }
    *out = *results->vector;
    return true;
}

static bool bind_get(SkepBinding *binding, GError **error)
{
    const SkepType *type = skep_schema_argument(binding, 2, error);
    if (type == NULL)
        return false;
    if (!suits_variant(type))
        return skep_binding_fail(
            binding, error, SKEP_ERROR_DATATYPE_MISMATCH__CAST_WITHOUT_SUGGESTION,
            "a VARIANT cannot be cast to %s.", skep_type_sql(binding->arena, type));
    binding->result_type = type;
    skep_path_prepare(binding, SKEP_PATH_FOR_VARIANT);
    return true;
}

static bool append_items(SkepVariantReader *reader, SkepVariant variant, SkepBuilder *items,
                         GError **error)
{
    SkepTypeId kind = skep_variant_kind(variant);
    size_t count = kind >= SKEP_TYPE_ARRAY ? skep_variant_count(variant) : 0;
    for (size_t i = 0; i < count; i++) {
        skep_builder_append_integer(&items->children[0], (SkepInt128) i);
        if (kind == SKEP_TYPE_STRUCT) {
            SkepString key = skep_variant_key(variant, i);
            skep_builder_append_bytes(&items->children[1], skep_string_bytes(&key), key.length);
        } else {
            skep_builder_append_null(&items->children[1]);
        }
        if (!skep_variant_reader_append(reader, skep_variant_item(variant, i), &items->children[2],
                                        error))
            return false;
        skep_builder_end_nested(items);
    }
    return true;
}

/* The choice is whether a value without items gives a row of NULLs. */
static bool explode(SkepCall *call, SkepVector *out, GError **error)
{
    SkepVariantReader *reader = reader_for(call);
    SkepBuilder *lists = skep_builder_new(call->arena, out->type);
    SkepBuilder *items = lists->children;
    for (size_t row = 0; row < call->n_rows; row++) {
        size_t n_before = items->n_rows;
        if (!skep_vector_is_null(&call->args[0], row) &&
            !append_items(reader, variant_arg(call, row), items, error))
            return false;
        if (items->n_rows == n_before && skep_call_choice(call)) {
            for (size_t i = 0; i < items->vector->type->n_fields; i++)
                skep_builder_append_null(&items->children[i]);
            skep_builder_end_nested(items);
        }
        skep_builder_end_nested(lists);
    }
    *out = *lists->vector;
    return true;
}

static bool bind_explode(SkepBinding *binding, GError **error)
{
    const SkepField fields[] = {
        { "pos", skep_type(SKEP_TYPE_INT), true },
        { "key", skep_type(SKEP_TYPE_STRING), true },
        { "value", skep_type(SKEP_TYPE_VARIANT), true },
    };
    const SkepType *item = skep_type_struct(binding->arena, fields, G_N_ELEMENTS(fields));
    binding->result_type = skep_type_array(binding->arena, item, false);
    return true;
}

#define PARSE SKEP_OVERLOADS({ .signature = "(json STRING!) -> VARIANT", .kernel = parse_json })
#define GET                                                                                        \
    SKEP_OVERLOADS({ "(value VARIANT!, path STRING!, type ANY = 'variant') -> ANY", get,           \
                     .bind = bind_get, .flags = SKEP_FAILS | SKEP_MAY_GIVE_NULL })
#define EXPLODE(outer)                                                                             \
    SKEP_OVERLOADS({ "(input VARIANT!) -> ANY", explode, .bind = bind_explode,                     \
                     .prepared = SKEP_CHOICE(outer) })

const SkepFunction skep_variant_functions[] = {
    {
        .name = "parse_json",
        .flags = SKEP_FAILS,
        .doc = "Reads JSON text as a VARIANT. It fails for other text, and for repeated keys.",
        .examples = SKEP_EXAMPLES(
            { "to_json(parse_json('{\"b\": 1.50, \"a\": [true]}'))", "{\"a\":[true],\"b\":1.5}" }),
        .overloads = PARSE,
    },
    {
        .name = "try_parse_json",
        .flags = SKEP_TRY_MODE | SKEP_MAY_GIVE_NULL,
        .doc = "Like parse_json, but it gives NULL instead of failing.",
        .examples = SKEP_EXAMPLES({ "try_parse_json('{\"a\": ') IS NULL", "true" }),
        .overloads = PARSE,
    },
    {
        .name = "to_variant_object",
        .flags = SKEP_FAILS,
        .doc = "A struct, map or array as a VARIANT; structs and maps become objects.",
        .examples = SKEP_EXAMPLES({ "to_json(to_variant_object(map('id', 7)))", "{\"id\":7}" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(value ANY) -> VARIANT", .kernel = to_object, .bind = bind_to_object }),
    },
    {
        .name = "is_variant_null",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL,
        .doc = "Whether a VARIANT holds JSON's null. For SQL's NULL it is false.",
        .examples = SKEP_EXAMPLES({ "is_variant_null(parse_json('null'))", "true" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(value VARIANT!) -> BOOLEAN", .kernel = is_null }),
    },
    {
        .name = "variant_get",
        .doc = "The part of a VARIANT that a path leads to, cast to the type; NULL if there is "
               "none. value:a.b[0] is short for the path '$.a.b[0]'.",
        .examples =
            SKEP_EXAMPLES({ "variant_get(parse_json('{\"a\": [5, 6]}'), '$.a[1]', 'INT')", "6" }),
        .overloads = GET,
    },
    {
        .name = "try_variant_get",
        .flags = SKEP_TRY_MODE,
        .doc = "Like variant_get, but a part that cannot be cast gives NULL.",
        .examples = SKEP_EXAMPLES(
            { "try_variant_get(parse_json('[5, \"x\"]'), '$', 'ARRAY<INT>')", "[5,null]" }),
        .overloads = GET,
    },
    {
        .name = "variant_explode",
        .flags = SKEP_GENERATOR | SKEP_TAKES_NULLS,
        .doc = "A row (pos, key, value) for each item of a VARIANT array or object.",
        .examples =
            SKEP_EXAMPLES({ "SELECT key FROM variant_explode(parse_json('{\"id\": 7}'))", "id" }),
        .overloads = EXPLODE(false),
    },
    {
        .name = "variant_explode_outer",
        .flags = SKEP_GENERATOR | SKEP_TAKES_NULLS,
        .doc = "Like variant_explode, but a value without items gives one row of NULLs.",
        .examples =
            SKEP_EXAMPLES({ "SELECT count(*) FROM variant_explode_outer(parse_json('[]'))", "1" }),
        .overloads = EXPLODE(true),
    },
    { 0 },
};
