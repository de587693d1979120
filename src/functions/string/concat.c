/* concat.c - joining strings, and the functions that take arrays as well: concat and reverse. */
#include "functions/collection/arrays.h"
#include "functions/string/characters.h"

const SkepSetting skep_setting_concat_binary_as_string = {
    .name = "spark.sql.function.concatBinaryAsString",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc = "Whether concat gives a STRING even when all its arguments are BINARY.",
};

const SkepSetting skep_setting_elt_output_as_string = {
    .name = "spark.sql.function.eltOutputAsString",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc = "Whether elt gives a STRING even when all its inputs are BINARY.",
};

static bool concat_strings(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        size_t length = 0;
        for (size_t i = 0; i < call->n_args; i++)
            length += skep_text_arg(call, i, row).length;
        char *bytes = skep_reserve_text(call, length + SKEP_STRING_INLINE, error);
        if (bytes == NULL)
            return false;
        char *end = bytes;
        for (size_t i = 0; i < call->n_args; i++) {
            const SkepString *part = (const SkepString *) call->args[i].data + row;
            if (part->length <= SKEP_STRING_INLINE) /* a copy of fixed size needs no call */
                memcpy(end, part->small.bytes, SKEP_STRING_INLINE);
            else
                memcpy(end, part->large.bytes, part->length);
            end += part->length;
        }
        skep_set_text(out, row, (SkepSlice){ bytes, length });
    }
    out->ascii = true;
    for (size_t i = 0; i < call->n_args; i++)
        out->ascii &= call->args[i].ascii;
    return true;
}

static bool all_have_type(SkepExprList args, SkepTypeId id)
{
    for (size_t i = 0; i < args.n; i++) {
        if (args.items[i]->type->id != id)
            return false;
    }
    return args.n > 0;
}

/* From `first` on, the arguments become strings, unless they are all BINARY. */
static bool cast_to_strings(SkepBinding *binding, size_t first, const SkepSetting *always,
                            GError **error)
{
    SkepExprList args = skep_exprs_slice(binding->args, first, binding->args.n - first);
    bool binary = all_have_type(args, SKEP_TYPE_BINARY) &&
                  !skep_settings_boolean(binding->context->settings, always);
    binding->result_type = skep_type(binary ? SKEP_TYPE_BINARY : SKEP_TYPE_STRING);
    for (size_t i = first; i < binding->args.n; i++) {
        if (skep_type_is_nested(binding->args.items[i]->type))
            return skep_binding_fail_type(binding, i, "STRING or BINARY", error);
        if (!skep_binding_cast(binding, i, binding->result_type, error))
            return false;
    }
    return true;
}

static bool bind_concat(SkepBinding *binding, GError **error)
{
    if (!all_have_type(binding->args, SKEP_TYPE_ARRAY))
        return cast_to_strings(binding, 0, &skep_setting_concat_binary_as_string, error);
    return skep_bind_array_concat(binding, error);
}

/* Measures the row's result, and writes it too if `bytes` is given. */
static size_t join_row(const SkepCall *call, size_t row, char *bytes)
{
    SkepSlice separator = skep_text_arg(call, 0, row);
    size_t gap = 0;
    size_t length = 0;
    for (const SkepVector *arg = call->args + 1; arg < call->args + call->n_args; arg++) {
        if (skep_vector_is_null(arg, row))
            continue;
        bool is_array = arg->physical == SKEP_PHYSICAL_LIST;
        const SkepVector *parts = is_array ? arg->children : arg;
        SkepRange range = is_array ? skep_vector_range(arg, row) : (SkepRange){ row, 1 };
        for (size_t i = range.offset; i < range.offset + range.length; i++) {
            if (skep_vector_is_null(parts, i))
                continue;
            SkepSlice part = skep_slice_of(skep_vector_string(parts, i));
            if (bytes != NULL)
                memcpy(mempcpy(bytes + length, separator.bytes, gap), part.bytes, part.length);
            length += gap + part.length;
            gap = separator.length;
        }
    }
    return length;
}

static bool concat_with_separator(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        if (skep_vector_is_null(&call->args[0], row)) {
            skep_call_set_null(call, out, row);
            continue;
        }
        char *bytes = skep_reserve_text(call, join_row(call, row, NULL), error);
        if (bytes == NULL)
            return false;
        skep_set_text(out, row, (SkepSlice){ bytes, join_row(call, row, bytes) });
    }
    return true;
}

static bool bind_with_separator(SkepBinding *binding, GError **error)
{
    const SkepType *string = skep_type(SKEP_TYPE_STRING);
    for (size_t i = 1; i < binding->args.n; i++) {
        const SkepType *type = binding->args.items[i]->type;
        bool is_array = type->id == SKEP_TYPE_ARRAY;
        if (skep_type_is_nested(is_array ? type->element : type))
            return skep_binding_fail_type(binding, i, "STRING or ARRAY<STRING>", error);
        if (!skep_binding_cast(binding, i,
                               is_array ? skep_type_array(binding->arena, string, true) : string,
                               error))
            return false;
    }
    return true;
}

static bool pick(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        int32_t index = skep_vector_is_null(&call->args[0], row) ? 0 : skep_int_arg(call, 0, row);
        bool exists = index >= 1 && (size_t) index < call->n_args;
        if (exists && !skep_vector_is_null(&call->args[index], row))
            skep_set_text(out, row, skep_text_arg(call, index, row));
        else if (exists || skep_vector_is_null(&call->args[0], row))
            skep_call_set_null(call, out, row);
        else if (!skep_call_reject(call, out, row, error, SKEP_ERROR_INVALID_ARRAY_INDEX,
                                   "There is no input %d among %zu.", index, call->n_args - 1))
            return false;
    }
    return true;
}

static bool bind_pick(SkepBinding *binding, GError **error)
{
    return cast_to_strings(binding, 1, &skep_setting_elt_output_as_string, error);
}

static bool reverse_strings(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        char *bytes = skep_arena_alloc(call->arena, text.length);
        for (size_t start = 0, end; start < text.length; start = end) {
            end = skep_character_end(text, start);
            for (size_t i = start; i < end; i++)
                bytes[text.length - end + i - start] = text.bytes[i];
        }
        skep_set_text(out, row, (SkepSlice){ bytes, text.length });
    }
    out->ascii = call->args[0].ascii;
    return true;
}

const SkepFunction skep_concat_functions[] = {
    {
        .name = "concat",
        .aliases = SKEP_ALIASES("||"),
        .doc = "Strings, binaries or arrays, one after the other; NULL if any is NULL.",
        .examples = SKEP_EXAMPLES({ "concat('hive', '-', 7)", "hive-7" },
                                  { "array(1) || array(2, 3)", "[1,2,3]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(parts ANY...) -> ANY",
                                      .kernel = concat_strings,
                                      .bind = bind_concat }),
    },
    {
        .name = "concat_ws",
        .flags = SKEP_TAKES_NULLS,
        .doc = "Strings, and the strings in arrays, with sep between them. NULLs are left out.",
        .examples = SKEP_EXAMPLES({ "concat_ws('/', 'a', NULL, array('b', 'c'))", "a/b/c" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(sep STRING, parts ANY...) -> sep",
                                      .kernel = concat_with_separator,
                                      .bind = bind_with_separator }),
    },
    {
        .name = "elt",
        .flags = SKEP_TAKES_NULLS | SKEP_FAILS_IF_ANSI,
        .doc = "The n-th input, from 1. Any other n fails in ANSI mode, and gives NULL otherwise.",
        .examples = SKEP_EXAMPLES({ "elt(2, 'queen', 'drone')", "drone" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(n INT, input ANY, more ANY...) -> ANY",
                                      .kernel = pick,
                                      .bind = bind_pick }),
    },
    {
        .name = "reverse",
        .doc = "A string's characters, or an array's elements, from last to first.",
        .examples =
            SKEP_EXAMPLES({ "reverse('drone')", "enord" }, { "reverse(array(1, 2))", "[2,1]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(str STRING) -> str", .kernel = reverse_strings },
            { .signature = "(array ARRAY) -> array", .kernel = skep_reverse_arrays }),
    },
    { 0 },
};
