/* binary_text.c - bytes written as hexadecimal digits or in Base64, and read back. */
#include <openssl/evp.h>

#include "functions/arguments.h"

#define BYTES_PER_LINE 57 /* MIME's 76 characters */

const SkepSetting skep_setting_chunk_base64 = {
    .name = "spark.sql.chunkBase64String.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether base64 breaks its result into lines of 76 characters.",
};

static bool to_base64(SkepCall *call, SkepVector *out, GError **error)
{
    bool in_lines = skep_call_choice(call);
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice bytes = skep_text_arg(call, 0, row);
        char *text = skep_reserve_text(call, bytes.length + bytes.length / 2 + 8, error);
        if (text == NULL)
            return false;
        char *end = text;
        for (size_t offset = 0; offset < bytes.length; offset += BYTES_PER_LINE) {
            if (in_lines && offset > 0)
                end = mempcpy(end, "\r\n", 2);
            end +=
                EVP_EncodeBlock((unsigned char *) end, (const unsigned char *) bytes.bytes + offset,
                                (int) MIN(BYTES_PER_LINE, bytes.length - offset));
        }
        skep_set_text(out, row, (SkepSlice){ text, end - text });
    }
    out->ascii = true;
    return true;
}

static bool bind_base64(SkepBinding *binding, GError **error)
{
    int *in_lines = skep_new(binding->arena, int);
    *in_lines = skep_settings_boolean(binding->context->settings, &skep_setting_chunk_base64);
    binding->implementation.prepared = in_lines;
    return true;
}

static int base64_digit(char character)
{
    if (g_ascii_isalpha(character))
        return character >= 'a' ? character - 'a' + 26 : character - 'A';
    if (g_ascii_isdigit(character))
        return character - '0' + 52;
    return character == '+' ? 62 : character == '/' ? 63 : -1;
}

/* Readers give the number of bytes, or -1 for malformed text. */
typedef ptrdiff_t (*Reader)(SkepSlice text, char *bytes);

/* The padding may be left out, but must be right if it is there. Other characters are skipped. */
static ptrdiff_t read_mime(SkepSlice text, char *bytes)
{
    size_t n_digits = 0;
    size_t n_pads = 0;
    ptrdiff_t length = 0;
    uint32_t bits = 0;
    for (size_t i = 0; i < text.length; i++) {
        int digit = base64_digit(text.bytes[i]);
        if (text.bytes[i] == '=' && n_pads++ > 0 && text.bytes[i - 1] != '=')
            return -1;
        if (digit < 0)
            continue;
        if (n_pads > 0)
            return -1;
        bits = bits << 6 | digit;
        if (n_digits++ % 4 != 0)
            bytes[length++] = (char) (bits >> (6 * (n_digits % 4)) % 8);
    }
    bool is_whole =
        n_digits % 4 != 1 && (n_pads == 0 || (n_digits % 4 != 0 && n_digits % 4 + n_pads == 4));
    return is_whole ? length : -1;
}

static ptrdiff_t read_base64(SkepSlice text, char *bytes)
{
    for (size_t i = 0; i < text.length; i++) {
        if (base64_digit(text.bytes[i]) < 0 && text.bytes[i] != '=' &&
            !g_ascii_isspace(text.bytes[i]))
            return -1;
    }
    return read_mime(text, bytes);
}

static ptrdiff_t read_hex(SkepSlice text, char *bytes)
{
    size_t length = (text.length + 1) / 2;
    memset(bytes, 0, length);
    for (size_t i = 0; i < text.length; i++) {
        int digit = g_ascii_xdigit_value(text.bytes[i]);
        if (digit < 0)
            return -1;
        char *byte = &bytes[(i + text.length % 2) / 2];
        *byte = (char) (*byte << 4 | digit);
    }
    return (ptrdiff_t) length;
}

static ptrdiff_t read_plain(SkepSlice text, char *bytes)
{
    memcpy(bytes, text.bytes, text.length);
    return (ptrdiff_t) text.length;
}

typedef struct {
    const char *name;
    Reader read;
} Format;

static const Format formats[] = {
    { "hex", read_hex },
    { "base64", read_base64 },
    { "utf-8", read_plain },
    { "utf8", read_plain },
};

static bool from_text(SkepCall *call, SkepVector *out, GError **error)
{
    const Format *format = call->prepared;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        char *bytes = skep_arena_alloc(call->arena, text.length);
        ptrdiff_t length = format->read(text, bytes);
        if (length >= 0)
            skep_set_text(out, row, (SkepSlice){ bytes, length });
        else if (call->mode == SKEP_MODE_TRY)
            skep_call_set_null(call, out, row);
        else
            return skep_fail(error, SKEP_ERROR_CONVERSION_INVALID_INPUT,
                             "'%.*s' is not valid %s. Use try_to_binary to get NULL instead.",
                             skep_slice_shown(text), text.bytes, format->name);
    }
    return true;
}

static bool all_null(SkepCall *call, SkepVector *out, GError **error)
{
    *out = skep_vector_null(call->arena, out->type);
    return true;
}

static bool bind_format(SkepBinding *binding, GError **error)
{
    binding->implementation.prepared = formats;
    if (binding->args.n == 1)
        return true;
    const SkepVector *name = skep_binding_constant(binding, 1);
    if (name == NULL)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__NON_FOLDABLE_INPUT,
                                 "the format must be a constant.");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        binding->implementation.prepared = &formats[i];
        if (skep_vector_is_null(name, 0) ||
            skep_slice_is_word(skep_slice_of(skep_vector_string(name, 0)), formats[i].name))
            return true;
    }
    binding->implementation.kernel = all_null;
    return binding->info.mode == SKEP_MODE_TRY ||
           skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_ARG_VALUE,
                             "the format must be 'hex', 'base64' or 'utf-8'.");
}

static const SkepOverload in_format[] = {
    { .signature = "(str STRING, format STRING?) -> BINARY",
      .kernel = from_text,
      .bind = bind_format },
    { 0 },
};

const SkepFunction skep_binary_text_functions[] = {
    {
        .name = "base64",
        .doc = "The bytes in Base64, in lines of 76 characters.",
        .examples = SKEP_EXAMPLES({ "base64('hive')", "aGl2ZQ==" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(data BINARY) -> STRING", .kernel = to_base64, .bind = bind_base64 }),
    },
    {
        .name = "unbase64",
        .flags = SKEP_FAILS,
        .doc =
            "The bytes that Base64 text stands for. Characters outside its alphabet are skipped.",
        .examples = SKEP_EXAMPLES({ "string(unbase64('aGl2ZQ=='))", "hive" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING) -> BINARY",
                                      .kernel = from_text,
                                      .prepared = &(const Format){ "base64", read_mime } }),
    },
    {
        .name = "unhex",
        .flags = SKEP_TRY_MODE | SKEP_MAY_GIVE_NULL,
        .doc = "The bytes that hexadecimal digits stand for; NULL if there is any other character.",
        .examples = SKEP_EXAMPLES({ "string(unhex('626565'))", "bee" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(str STRING) -> BINARY", .kernel = from_text, .prepared = formats }),
    },
    {
        .name = "to_binary",
        .flags = SKEP_FAILS,
        .doc =
            "The bytes that str stands for in the format 'hex' (the default), 'base64' or 'utf-8'.",
        .examples = SKEP_EXAMPLES({ "hex(to_binary('YmVl', 'base64'))", "626565" }),
        .overloads = in_format,
    },
    {
        .name = "try_to_binary",
        .flags = SKEP_TRY_MODE | SKEP_MAY_GIVE_NULL,
        .doc = "Like to_binary, but NULL for malformed text or an unknown format.",
        .examples = SKEP_EXAMPLES({ "try_to_binary('xyz') IS NULL", "true" }),
        .overloads = in_format,
    },
    { 0 },
};
