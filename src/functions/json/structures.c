/* structures.c - from_json, to_json and schema_of_json. */
#include "codecs/json.h"
#include "functions/json/arguments.h"
#include "vector/expansion.h"
#include "vector/value_text.h"

static bool set_option(void *options, const char *key, const char *value, GError **error)
{
    return skep_json_options_set(options, key, value, error);
}

static SkepJsonOptions *bind_options(SkepBinding *binding, size_t index, GError **error)
{
    SkepJsonOptions *options = skep_json_options_new(binding->arena, binding->context);
    return skep_options_argument(binding, index, set_option, options, error) ? options : NULL;
}

static bool check_root(SkepBinding *binding, const SkepType *type, GError **error)
{
    return skep_type_is_nested(type) || type->id == SKEP_TYPE_VARIANT ||
           skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_JSON_SCHEMA,
                             "the type must be a STRUCT, ARRAY, MAP or VARIANT, not %s.",
                             skep_type_sql(binding->arena, type));
}

static bool from_json(SkepCall *call, SkepVector *out, GError **error)
{
    if (call->local == NULL)
        call->local = skep_json_reader_new(call->lasting_arena, out->type, call->prepared, error);
    SkepJsonReader *reader = call->local;
    if (reader == NULL)
        return false;
    skep_json_reader_start(reader, call->arena);
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        if (!skep_json_reader_read(reader, text.bytes, text.length, error))
            return false;
        if (skep_json_reader_count(reader) == row)
            skep_json_reader_add_null(reader);
    }
    *out = skep_json_reader_finish(reader);
    return true;
}

static bool bind_from_json(SkepBinding *binding, GError **error)
{
    const SkepType *type = skep_schema_argument(binding, 1, error);
    SkepJsonOptions *options = type != NULL ? bind_options(binding, 2, error) : NULL;
    if (options == NULL || !check_root(binding, type, error) ||
        skep_json_reader_new(binding->arena, type, options, error) == NULL)
        return false;
    if (options->mode == SKEP_PARSE_DROPMALFORMED)
        return skep_binding_fail(binding, error, SKEP_ERROR_PARSE_MODE_UNSUPPORTED,
                                 "the mode must be PERMISSIVE or FAILFAST.");
    if (options->mode == SKEP_PARSE_FAILFAST)
        binding->implementation.flags |= SKEP_FAILS;
    if (type->id == SKEP_TYPE_MAP)
        binding->name = "from_json of a map";
    binding->result_type = type;
    binding->implementation.prepared = options;
    return true;
}

static bool to_json(SkepCall *call, SkepVector *out, GError **error)
{
    if (!skep_vector_check_text_size(&call->args[0], call->n_rows, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        skep_json_write(call->prepared, text, &call->args[0], row);
        if (!skep_set_buffer(call, out, row, text, error))
            return false;
    }
    return true;
}

static bool bind_to_json(SkepBinding *binding, GError **error)
{
    SkepJsonOptions *options = bind_options(binding, 1, error);
    const SkepType *type = binding->args.items[0]->type;
    if (options == NULL || (type->id != SKEP_TYPE_NULL && !check_root(binding, type, error)))
        return false;
    binding->implementation.prepared = skep_json_writer_new(binding->arena, options, error);
    return binding->implementation.prepared != NULL;
}

static bool bind_schema_of_json(SkepBinding *binding, GError **error)
{
    SkepSlice sample;
    SkepJsonOptions *options = bind_options(binding, 1, error);
    if (options == NULL || !skep_sample_argument(binding, &sample, error))
        return false;
    SkepJsonInference *inference = skep_json_inference_new(binding->arena, options);
    if (!skep_json_inference_add(inference, sample.bytes, sample.length))
        return skep_binding_fail(binding, error,
                                 SKEP_ERROR_MALFORMED_RECORD_IN_PARSING__WITHOUT_SUGGESTION,
                                 "the text is not JSON.");
    skep_binding_give_schema(binding, skep_json_inference_type(inference));
    return true;
}

const SkepFunction skep_json_structure_functions[] = {
    {
        .name = "from_json",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "Reads JSON text as a value of the schema, with the options of JSON files. What "
               "does not fit becomes NULL, unless the option mode is FAILFAST.",
        .examples =
            SKEP_EXAMPLES({ "from_json('{\"id\": 7, \"tags\": [1, 2]}', 'id INT, tags ARRAY<INT>')",
                            "{\"id\":7,\"tags\":[1,2]}" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(json STRING!, schema ANY, options ANY?) -> ANY",
                             .kernel = from_json,
                             .bind = bind_from_json }),
    },
    {
        .name = "to_json",
        .doc = "Writes a struct, array, map or variant as JSON, with the options of JSON files. "
               "Fields that are NULL are left out unless ignoreNullFields is false.",
        .examples = SKEP_EXAMPLES({ "to_json(named_struct('id', 7, 'day', DATE '2024-02-09'))",
                                    "{\"id\":7,\"day\":\"2024-02-09\"}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(value ANY, options ANY?) -> STRING",
                                      .kernel = to_json,
                                      .bind = bind_to_json }),
    },
    {
        .name = "schema_of_json",
        .doc = "The type of a constant JSON text, in a form that from_json takes.",
        .examples = SKEP_EXAMPLES({ "schema_of_json('{\"id\": 7, \"tags\": [1.5]}')",
                                    "STRUCT<id: BIGINT, tags: ARRAY<DOUBLE>>" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(json STRING!, options ANY?) -> STRING", .bind = bind_schema_of_json }),
    },
    { 0 },
};
