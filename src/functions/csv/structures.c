/* structures.c - from_csv, to_csv and schema_of_csv. */
#include "codecs/csv.h"
#include "functions/json/arguments.h"

static bool set_option(void *options, const char *key, const char *value, GError **error)
{
    return skep_csv_options_set(options, key, value, error);
}

static SkepCsvOptions *bind_options(SkepBinding *binding, size_t index, SkepPatternUse use,
                                    GError **error)
{
    SkepCsvOptions *options = skep_csv_options_new(binding->arena, binding->context);
    options->syntax.trims_leading = options->syntax.trims_trailing = use == SKEP_PATTERN_WRITES;
    bool valid = skep_options_argument(binding, index, set_option, options, error) &&
                 skep_value_formats_prepare(&options->formats, binding->arena, use, error);
    return valid ? options : NULL;
}

static SkepSlice copy_to_arena(SkepArena *arena, SkepSlice text)
{
    return (SkepSlice){ skep_arena_strndup(arena, text.bytes, text.length), text.length };
}

static bool from_csv(SkepCall *call, SkepVector *out, GError **error)
{
    SkepSlice *records = skep_new_unset(call->arena, SkepSlice, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++)
        records[row] = copy_to_arena(call->arena, skep_text_arg(call, 0, row));
    SkepRecordRows rows;
    if (!skep_csv_read(call->prepared, call->arena, records, call->n_rows, &rows, error))
        return false;
    *out = rows.vector;
    return true;
}

static bool bind_from_csv(SkepBinding *binding, GError **error)
{
    const SkepType *type = skep_schema_argument(binding, 1, error);
    SkepCsvOptions *options = type ? bind_options(binding, 2, SKEP_PATTERN_READS, error) : NULL;
    if (options == NULL)
        return false;
    if (type->id != SKEP_TYPE_STRUCT)
        return skep_binding_fail(binding, error, SKEP_ERROR_INVALID_SCHEMA__NON_STRUCT_TYPE,
                                 "the schema must be a STRUCT, not %s.",
                                 skep_type_sql(binding->arena, type));
    for (size_t i = 0; i < type->n_fields; i++) {
        if (type->fields[i].type->id >= SKEP_TYPE_VARIANT)
            return skep_binding_fail(binding, error, SKEP_ERROR_UNSUPPORTED_DATATYPE,
                                     "CSV cannot hold a field of type %s.",
                                     skep_type_sql(binding->arena, type->fields[i].type));
    }
    if (options->mode == SKEP_PARSE_DROPMALFORMED)
        return skep_binding_fail(binding, error, SKEP_ERROR_PARSE_MODE_UNSUPPORTED,
                                 "the mode must be PERMISSIVE or FAILFAST.");
    if (options->mode == SKEP_PARSE_FAILFAST)
        binding->implementation.flags |= SKEP_FAILS;
    binding->result_type = type;
    binding->implementation.prepared = skep_csv_reader_new(binding->arena, type, type, options);
    return true;
}

static bool to_csv(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *rows = &call->args[0];
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        skep_csv_write(call->prepared, text, rows->children, rows->type->n_fields, row);
        if (text->len == 0) /* one field, which is NULL */
            skep_call_set_null(call, out, row);
        else if (!skep_set_buffer(call, out, row, text, error))
            return false;
    }
    return true;
}

static bool bind_to_csv(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->args.items[0]->type;
    if (type->id != SKEP_TYPE_STRUCT || skep_type_contains(type, SKEP_TYPE_VARIANT))
        return skep_binding_fail(
            binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNSUPPORTED_INPUT_TYPE,
            "it takes a STRUCT without variants, not %s.", skep_type_sql(binding->arena, type));
    binding->implementation.prepared = bind_options(binding, 1, SKEP_PATTERN_WRITES, error);
    return binding->implementation.prepared != NULL;
}

static bool bind_schema_of_csv(SkepBinding *binding, GError **error)
{
    SkepArena *arena = binding->arena;
    SkepSlice sample;
    size_t n_fields;
    const SkepCsvOptions *options = bind_options(binding, 1, SKEP_PATTERN_READS, error);
    if (options == NULL || !skep_sample_argument(binding, &sample, error))
        return false;
    const SkepSlice *values =
        skep_csv_split_all(&options->syntax, arena, copy_to_arena(arena, sample), &n_fields, error);
    if (values == NULL)
        return false;
    SkepField *fields = skep_new_array(arena, SkepField, n_fields);
    for (size_t i = 0; i < n_fields; i++) {
        const SkepType *type = skep_csv_infer(options, skep_type(SKEP_TYPE_NULL), values[i]);
        fields[i] =
            (SkepField){ skep_arena_printf(arena, "_c%zu", i),
                         type->id == SKEP_TYPE_NULL ? skep_type(SKEP_TYPE_STRING) : type, true };
    }
    skep_binding_give_schema(binding, skep_type_struct(arena, fields, n_fields));
    return true;
}

const SkepFunction skep_csv_structure_functions[] = {
    {
        .name = "from_csv",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "Reads a CSV record as a struct of the schema, with the options of CSV files. What "
               "does not fit becomes NULL, unless the option mode is FAILFAST.",
        .examples = SKEP_EXAMPLES({ "from_csv('7;\"a;b\"', 'id INT, tag STRING', map('sep', ';'))",
                                    "{\"id\":7,\"tag\":\"a;b\"}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(csv STRING, schema ANY, options ANY?) -> ANY",
                                      .kernel = from_csv,
                                      .bind = bind_from_csv }),
    },
    {
        .name = "to_csv",
        .doc = "Writes a struct as a CSV record, with the options of CSV files.",
        .examples = SKEP_EXAMPLES(
            { "to_csv(struct(7, 'a,b', DATE '2024-02-09'))", "7,\"a,b\",2024-02-09" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(value ANY, options ANY?) -> STRING",
                                      .kernel = to_csv,
                                      .bind = bind_to_csv }),
    },
    {
        .name = "schema_of_csv",
        .doc = "The type of a constant CSV record, in a form that from_csv takes.",
        .examples = SKEP_EXAMPLES(
            { "schema_of_csv('7,2.5,2024-02-09')", "STRUCT<_c0: INT, _c1: DOUBLE, _c2: DATE>" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(csv STRING!, options ANY?) -> STRING", .bind = bind_schema_of_csv }),
    },
    { 0 },
};
