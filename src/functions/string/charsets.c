/* charsets.c - characters and their codes: encodings, and checks of UTF-8. */
#include "functions/string/characters.h"

static const char *const charsets[] = { "UTF-8",    "US-ASCII", "ISO-8859-1", "UTF-16",
                                        "UTF-16BE", "UTF-16LE", "UTF-32" };

static void close_converter(void *converter)
{
    g_iconv_close(converter);
}

/* iconv's descriptors, opened when first needed, by the name that Java's meaning has there. */
static GIConv converter_for(SkepCall *call, const char *name, bool encodes)
{
    if (call->local == NULL)
        call->local =
            skep_arena_own(call->lasting_arena,
                           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, close_converter),
                           (GDestroyNotify) g_hash_table_unref);
    GIConv converter = g_hash_table_lookup(call->local, name);
    if (converter != NULL)
        return converter;
    converter = encodes ? g_iconv_open(name, "UTF-8") : g_iconv_open("UTF-8", name);
    if ((intptr_t) converter == -1)
        return NULL;
    g_hash_table_insert(call->local, (char *) name, converter);
    return converter;
}

static bool skip_mark(SkepSlice *bytes, const char *mark, size_t length)
{
    bool found = bytes->length >= length && memcmp(bytes->bytes, mark, length) == 0;
    *bytes = skep_slice_from(*bytes, found ? length : 0);
    return found;
}

/* Java's UTF-16 and UTF-32 are big-endian, unless a byte-order mark says otherwise. */
static const char *settle_byte_order(const char *name, SkepSlice *input, bool encodes)
{
    bool is_16 = strcmp(name, "UTF-16") == 0;
    if (!is_16 && strcmp(name, "UTF-32") != 0)
        return name;
    if (!encodes && skip_mark(input, "\xff\xfe\0\0", is_16 ? 2 : 4))
        return is_16 ? "UTF-16LE" : "UTF-32LE";
    if (!encodes)
        skip_mark(input, is_16 ? "\xfe\xff" : "\0\0\xfe\xff", is_16 ? 2 : 4);
    return is_16 ? "UTF-16BE" : "UTF-32BE";
}

static bool convert(SkepCall *call, const char *name, SkepSlice *text, GError **error)
{
    bool encodes = call->expr->type->id == SKEP_TYPE_BINARY;
    if (name == charsets[0] && (encodes || skep_is_valid_utf8(*text)))
        return true;
    SkepSlice input = encodes ? skep_make_valid_utf8(call->arena, *text) : *text;
    GIConv converter = converter_for(call, settle_byte_order(name, &input, encodes), encodes);
    size_t room = 4 * input.length + 2;
    char *bytes = skep_reserve_text(call, room, error);
    if (bytes == NULL)
        return false;
    char *end = bytes;
    if (encodes && input.length > 0 && strcmp(name, "UTF-16") == 0)
        end = mempcpy(end, "\xfe\xff", 2);
    if (converter == NULL ||
        g_iconv(converter, (char **) &input.bytes, &input.length, &end, &room) == (size_t) -1)
        return skep_fail(error, SKEP_ERROR_MALFORMED_CHARACTER_CODING,
                         encodes ? "The text has a character that %s lacks."
                                 : "The bytes are not valid %s.",
                         name);
    *text = (SkepSlice){ bytes, end - bytes };
    return true;
}

static bool recode(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice name = skep_text_arg(call, 1, row);
        size_t index = 0;
        while (index < G_N_ELEMENTS(charsets) && !skep_slice_is_word(name, charsets[index]))
            index++;
        if (index == G_N_ELEMENTS(charsets))
            return skep_fail(
                error, SKEP_ERROR_INVALID_PARAMETER_VALUE__CHARSET,
                "The charset '%.*s' is not one of US-ASCII, ISO-8859-1, UTF-8, UTF-16, "
                "UTF-16BE, UTF-16LE and UTF-32.",
                skep_slice_shown(name), name.bytes);
        SkepSlice text = skep_text_arg(call, 0, row);
        if (!convert(call, charsets[index], &text, error))
            return false;
        skep_set_text(out, row, text);
    }
    return true;
}

/* Oracle's decode(x, search, result, ..., default). */
static const SkepExpr *expand_lookup(SkepContext *context, const SkepExpr *call, GError **error)
{
    SkepExprList branches =
        skep_exprs_copy(context->arena, skep_exprs_slice(call->children, 1, call->children.n - 1));
    for (size_t i = 0; i + 1 < branches.n; i += 2) {
        branches.items[i] =
            skep_call_new(context, error, "<=>", skep_expr_child(call, 0), branches.items[i], NULL);
        if (branches.items[i] == NULL)
            return NULL;
    }
    if (branches.n % 2 == 0)
        skep_exprs_add(context->arena, &branches,
                       skep_literal_null(context->arena, skep_type(SKEP_TYPE_STRING)));
    return skep_call_instead(context, call, "when", branches, error);
}

static bool first_code(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        ((uint32_t *) out->data)[row] =
            text.length == 0 ? 0 : skep_next_character(text, &(size_t){ 0 });
    }
    return true;
}

static bool character_of_code(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t code = skep_bigint_arg(call, 0, row);
        char bytes[2 * SKEP_STRING_INLINE];
        if (code >= 0)
            skep_copy_text(call, out, row, bytes, g_unichar_to_utf8(code % 256, bytes));
    }
    return true;
}

static bool is_valid(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        ((uint8_t *) out->data)[row] = skep_is_valid_utf8(skep_text_arg(call, 0, row));
    return true;
}

static bool make_valid(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        skep_set_text(out, row, skep_make_valid_utf8(call->arena, skep_text_arg(call, 0, row)));
    return true;
}

static bool validate(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        if (skep_is_valid_utf8(text))
            skep_set_text(out, row, text);
        else if (call->mode == SKEP_MODE_TRY)
            skep_call_set_null(call, out, row);
        else
            return skep_fail(error, SKEP_ERROR_INVALID_UTF8_STRING,
                             "The string is not valid UTF-8.");
    }
    return true;
}

const SkepFunction skep_charset_functions[] = {
    {
        .name = "encode",
        .flags = SKEP_FAILS,
        .doc = "The bytes of str in US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or "
               "UTF-32.",
        .examples = SKEP_EXAMPLES({ "hex(encode('é', 'ISO-8859-1'))", "E9" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(str STRING, charset STRING) -> BINARY", .kernel = recode }),
    },
    {
        .name = "decode",
        .doc = "With two arguments, the inverse of encode. With more, the result after the first "
               "search value that equals x, where NULL equals NULL, or else the default.",
        .examples = SKEP_EXAMPLES({ "decode(X'E9', 'ISO-8859-1')", "é" },
                                  { "decode('q', 'd', 'drone', 'q', 'queen', 'worker')", "queen" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(data BINARY, charset STRING) -> STRING",
                             .kernel = recode,
                             .flags = SKEP_FAILS },
                           { .signature = "(x ANY, search ANY, result ANY, more ANY...) -> ANY",
                             .expand = expand_lookup }),
    },
    {
        .name = "ascii",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The Unicode number of the first character; 0 for an empty string.",
        .examples = SKEP_EXAMPLES({ "ascii('Bee')", "66" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING) -> INT", .kernel = first_code }),
    },
    {
        .name = "chr",
        .aliases = SKEP_ALIASES("char"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The character whose number is code % 256; empty for a negative code.",
        .examples = SKEP_EXAMPLES({ "chr(66)", "B" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(code BIGINT) -> STRING", .kernel = character_of_code }),
    },
    {
        .name = "is_valid_utf8",
        .doc = "Whether str is valid UTF-8.",
        .examples = SKEP_EXAMPLES({ "is_valid_utf8(X'C3')", "false" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING) -> BOOLEAN", .kernel = is_valid }),
    },
    {
        .name = "make_valid_utf8",
        .doc = "str with U+FFFD in the place of each sequence that is not valid UTF-8.",
        .examples = SKEP_EXAMPLES({ "hex(make_valid_utf8(X'41FF'))", "41EFBFBD" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING) -> str", .kernel = make_valid }),
    },
    {
        .name = "validate_utf8",
        .flags = SKEP_FAILS,
        .doc = "str, if it is valid UTF-8. Otherwise it fails.",
        .examples = SKEP_EXAMPLES({ "validate_utf8('miél')", "miél" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING) -> str", .kernel = validate }),
    },
    {
        .name = "try_validate_utf8",
        .flags = SKEP_TRY_MODE | SKEP_MAY_GIVE_NULL,
        .doc = "str if it is valid UTF-8, and else NULL.",
        .examples = SKEP_EXAMPLES({ "try_validate_utf8(X'FF') IS NULL", "true" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING) -> str", .kernel = validate }),
    },
    { 0 },
};
