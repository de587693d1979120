/* numbers.c - to_number, to_char and format_number. */
#include "functions/datetime/patterns.h"
#include "functions/format/decimal_pattern.h"
#include "functions/format/number_template.h"

/* The format, unless it is NULL, which leaves the kernel no rows. */
static bool bind_template(SkepBinding *binding, GError **error)
{
    const SkepVector *format = skep_binding_constant(binding, 1);
    if (format == NULL)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__NON_FOLDABLE_INPUT,
                                 "the format must be a constant.");
    if (skep_vector_is_null(format, 0))
        return true;
    binding->implementation.prepared = skep_number_template_new(
        binding->arena, skep_slice_of(skep_vector_string(format, 0)), error);
    return binding->implementation.prepared != NULL;
}

static bool to_number(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        SkepSlice format = skep_text_arg(call, 1, row);
        SkepInt128 value;
        if (skep_number_template_read(call->prepared, text, &value))
            skep_vector_set_integer(out, row, value);
        else if (!skep_call_reject(call, out, row, error, SKEP_ERROR_INVALID_FORMAT__MISMATCH_INPUT,
                                   "The text '%.*s' does not match the format '%.*s'. Use "
                                   "try_to_number to get NULL instead.",
                                   skep_slice_shown(text), text.bytes, skep_slice_shown(format),
                                   format.bytes))
            return false;
    }
    return true;
}

static bool bind_to_number(SkepBinding *binding, GError **error)
{
    if (binding->info.mode != SKEP_MODE_TRY)
        binding->info.mode = SKEP_MODE_ANSI;
    binding->result_type = skep_type(SKEP_TYPE_DECIMAL);
    if (!bind_template(binding, error))
        return false;
    const SkepNumberTemplate *template = binding->implementation.prepared;
    if (template == NULL)
        return true;
    int precision = template->n_whole_digits + template->n_fraction_digits;
    if (precision > SKEP_MAX_PRECISION)
        return skep_binding_fail(binding, error, SKEP_ERROR_DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION,
                                 "the format has %d digits, and a DECIMAL at most 38.", precision);
    binding->result_type = skep_type_decimal(precision, template->n_fraction_digits);
    return true;
}

static bool number_to_text(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *numbers = &call->args[0];
    for (size_t row = 0; row < call->n_rows; row++) {
        char *text = skep_reserve_text(call, skep_text_arg(call, 1, row).length + 1, error);
        if (text == NULL)
            return false;
        size_t length = skep_number_template_write(call->prepared, skep_vector_int128(numbers, row),
                                                   numbers->type->scale, text);
        skep_set_text(out, row, (SkepSlice){ text, length });
    }
    out->ascii = true;
    return true;
}

static bool bind_date_to_text(SkepBinding *binding, GError **error)
{
    binding->name = "date_format";
    return skep_bind_date_format(binding, error);
}

static const SkepExpr *expand_binary_to_text(SkepContext *context, const SkepExpr *call,
                                             GError **error)
{
    const char *name = call->call.implementation->prepared;
    size_t n_args = g_str_equal(name, "decode") ? 2 : 1;
    return skep_call_instead(context, call, name, skep_exprs_slice(call->children, 0, n_args),
                             error);
}

static bool bind_binary_to_text(SkepBinding *binding, GError **error)
{
    static const struct {
        const char *format, *function, *spelling;
    } ways[] = {
        { "hex", "hex", "to_char as hex" },
        { "base64", "base64", "to_char as base64" },
        { "utf-8", "decode", "decode" },
    };
    const SkepVector *format = skep_binding_constant(binding, 1);
    if (format == NULL)
        return skep_binding_fail(binding, error, SKEP_ERROR_NON_FOLDABLE_ARGUMENT,
                                 "the format must be a constant.");
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && !skep_vector_is_null(format, 0); i++) {
        if (skep_slice_is_word(skep_slice_of(skep_vector_string(format, 0)), ways[i].format)) {
            binding->name = ways[i].spelling;
            binding->implementation.prepared = ways[i].function;
            return true;
        }
    }
    return skep_binding_fail(binding, error, SKEP_ERROR_INVALID_PARAMETER_VALUE__BINARY_FORMAT,
                             "the format of a binary value must be hex, base64 or utf-8.");
}

static bool bind_number_to_text(SkepBinding *binding, GError **error)
{
    binding->name = "to_char";
    return bind_template(binding, error);
}

static bool format_with_digits(SkepCall *call, SkepVector *out, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        if (skep_int_arg(call, 1, row) < 0) {
            skep_call_set_null(call, out, row);
            continue;
        }
        SkepDecimalPattern pattern = skep_decimal_pattern_fixed(skep_int_arg(call, 1, row));
        skep_decimal_pattern_append(&pattern, g_string_truncate(text, 0), &call->args[0], row);
        skep_copy_text(call, out, row, text->str, text->len);
    }
    return true;
}

static bool format_with_pattern(SkepCall *call, SkepVector *out, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const SkepString *patterns = call->args[1].data;
    SkepDecimalPattern pattern;
    for (size_t row = 0; row < call->n_rows; row++) {
        if ((row == 0 || !skep_string_equal(&patterns[row], &patterns[row - 1])) &&
            !skep_decimal_pattern_compile(call->arena, skep_slice_of(&patterns[row]), &pattern,
                                          error))
            return false;
        skep_decimal_pattern_append(&pattern, text, &call->args[0], row);
        if (!skep_set_buffer(call, out, row, text, error))
            return false;
    }
    return true;
}

#define TO_NUMBER                                                                                  \
    SKEP_OVERLOADS({ "(text STRING, format STRING) -> ANY", to_number, .bind = bind_to_number,     \
                     .flags = SKEP_FAILS_IF_ANSI })

const SkepFunction skep_number_format_functions[] = {
    {
        .name = "to_number",
        .doc = "Reads a DECIMAL by a format, which has in order: a sign S or MI; $; digits 9, or 0 "
               "for required ones, with , or G between them; . or D with more digits; and a "
               "closing S, MI or PR, which stands for angle brackets.",
        .examples = SKEP_EXAMPLES({ "to_number('$1,234.5-', '$9,999.99S')", "-1234.50" }),
        .overloads = TO_NUMBER,
    },
    {
        .name = "try_to_number",
        .flags = SKEP_TRY_MODE,
        .doc = "Like to_number, but text that does not match gives NULL.",
        .examples = SKEP_EXAMPLES({ "try_to_number('<42>', '999PR')", "-42" }),
        .overloads = TO_NUMBER,
    },
    {
        .name = "to_char",
        .aliases = SKEP_ALIASES("to_varchar"),
        .doc = "Writes a number by a format of to_number, with # signs if it does not fit; a date "
               "or timestamp as date_format does; or binary as 'hex', 'base64' or 'utf-8'.",
        .examples = SKEP_EXAMPLES({ "to_char(-1234.5, 'S9,999.00')", "-1,234.50" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(value DECIMAL, format STRING) -> STRING",
              .kernel = number_to_text,
              .bind = bind_number_to_text },
            { .signature = "(value TIMESTAMP|TIMESTAMP_NTZ|DATE|TIME!, format STRING) -> STRING",
              .bind = bind_date_to_text },
            { .signature = "(value BINARY!, format STRING) -> STRING",
              .expand = expand_binary_to_text,
              .bind = bind_binary_to_text }),
    },
    {
        .name = "format_number",
        .doc = "Writes a number with thousands separators and this many digits after the point, or "
               "by a pattern of Java's DecimalFormat. Halves round to even.",
        .examples = SKEP_EXAMPLES({ "format_number(1234567.891, 2)", "1,234,567.89" },
                                  { "format_number(0.256, '0.0%')", "25.6%" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x NUMERIC!, digits INT!) -> STRING",
                                      .kernel = format_with_digits,
                                      .flags = SKEP_MAY_GIVE_NULL },
                                    { .signature = "(x NUMERIC!, pattern STRING!) -> STRING",
                                      .kernel = format_with_pattern,
                                      .flags = SKEP_FAILS }),
    },
    { 0 },
};
