/* structures.c - from_xml, to_xml and schema_of_xml. */
#include "codecs/xml.h"
#include "functions/json/arguments.h"
#include "vector/expansion.h"
#include "vector/value_text.h"

static bool set_option(void *options, const char *key, const char *value, GError **error)
{
    return skep_xml_options_set(options, key, value, error);
}

static const SkepXmlOptions *bind_options(SkepBinding *binding, size_t index, SkepPatternUse use,
                                          GError **error)
{
    SkepXmlOptions *options = skep_xml_options_new(binding->arena, binding->context);
    binding->implementation.prepared = options;
    bool valid = skep_options_argument(binding, index, set_option, options, error) &&
                 skep_value_formats_prepare(&options->formats, binding->arena, use, error);
    return valid ? options : NULL;
}

static bool from_xml(SkepCall *call, SkepVector *out, GError **error)
{
    SkepSlots rows;
    skep_slots_init(&rows, call->arena, out->type);
    skep_slots_start(&rows, call->arena);
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        if (!skep_xml_read(call->prepared, call->arena, &rows, text.bytes, text.length, error))
            return false;
    }
    *out = skep_slots_finish(&rows, call->arena);
    return true;
}

static bool has_only_string_keys(const SkepType *type)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        if (!has_only_string_keys(type->fields[i].type))
            return false;
    }
    return (type->id != SKEP_TYPE_MAP || skep_map_key_type(type)->id == SKEP_TYPE_STRING) &&
           (type->element == NULL || has_only_string_keys(type->element));
}

static bool bind_from_xml(SkepBinding *binding, GError **error)
{
    const SkepType *type = skep_schema_argument(binding, 1, error);
    const SkepXmlOptions *options =
        type != NULL ? bind_options(binding, 2, SKEP_PATTERN_READS, error) : NULL;
    if (options == NULL)
        return false;
    if (type->id != SKEP_TYPE_STRUCT || !has_only_string_keys(type) ||
        skep_type_contains(type, SKEP_TYPE_VARIANT))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_XML_SCHEMA,
                                 "the schema must be a STRUCT without VARIANT, whose maps have "
                                 "string keys.");
    if (options->mode == SKEP_PARSE_DROPMALFORMED)
        return skep_binding_fail(binding, error, SKEP_ERROR_PARSE_MODE_UNSUPPORTED,
                                 "the mode must be PERMISSIVE or FAILFAST.");
    if (options->mode == SKEP_PARSE_FAILFAST)
        binding->implementation.flags |= SKEP_FAILS;
    binding->result_type = type;
    return true;
}

static bool to_xml(SkepCall *call, SkepVector *out, GError **error)
{
    if (!skep_vector_check_text_size(&call->args[0], call->n_rows, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        if (!skep_xml_write(call->prepared, text, &call->args[0], row, error) ||
            !skep_set_buffer(call, out, row, text, error))
            return false;
    }
    return true;
}

static bool bind_to_xml(SkepBinding *binding, GError **error)
{
    return bind_options(binding, 1, SKEP_PATTERN_WRITES, error) != NULL;
}

static bool bind_schema_of_xml(SkepBinding *binding, GError **error)
{
    SkepSlice sample;
    const SkepXmlOptions *options = bind_options(binding, 1, SKEP_PATTERN_READS, error);
    if (options == NULL || !skep_sample_argument(binding, &sample, error))
        return false;
    skep_binding_give_schema(binding,
                             skep_xml_infer(options, binding->arena, sample.bytes, sample.length));
    return true;
}

const SkepFunction skep_xml_structure_functions[] = {
    {
        .name = "from_xml",
        .doc = "Reads an XML element as a struct. An attribute is the field of its name after _, "
               "the text is _VALUE, and repeated elements fill an array. What does not fit becomes "
               "NULL, unless the option mode is FAILFAST.",
        .examples =
            SKEP_EXAMPLES({ "from_xml('<item id=\"7\"><size>3</size></item>', '_id INT, size INT')",
                            "{\"_id\":7,\"size\":3}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(xml STRING!, schema ANY, options ANY?) -> ANY",
                                      .kernel = from_xml,
                                      .bind = bind_from_xml }),
    },
    {
        .name = "to_xml",
        .flags = SKEP_FAILS,
        .doc = "Writes a struct as an XML element, laid out as from_xml reads it.",
        .examples = SKEP_EXAMPLES(
            { "to_xml(named_struct('_id', 7), map('rowTag', 'item'))", "<item id=\"7\"/>" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(value STRUCT!, options ANY?) -> STRING",
                                      .kernel = to_xml,
                                      .bind = bind_to_xml }),
    },
    {
        .name = "schema_of_xml",
        .doc = "The type of a constant XML text, in a form that from_xml takes.",
        .examples =
            SKEP_EXAMPLES({ "schema_of_xml('<item id=\"7\"><tag>a</tag><tag>b</tag></item>')",
                            "STRUCT<_id: BIGINT, tag: ARRAY<STRING>>" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(xml STRING!, options ANY?) -> STRING", .bind = bind_schema_of_xml }),
    },
    { 0 },
};
