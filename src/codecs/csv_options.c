/* csv_options.c - Spark's CSV options. */
#include "codecs/csv.h"

static bool is_key(const char *key, const char *name)
{
    return g_ascii_strcasecmp(key, name) == 0;
}

SkepCsvSyntax skep_csv_syntax(void)
{
    return (SkepCsvSyntax){ .delimiter = ",", .delimiter_length = 1, .quote = '"', .escape = '\\' };
}

/* The byte that a backslash and what follows stand for, moving *text to its last character. */
static int read_escape(const char **text)
{
    static const char letters[] = "trbf\"'\\", bytes[] = "\t\r\b\f\"'\\";
    const char *after = *text + 1;
    const char *letter = *after != '\0' ? strchr(letters, *after) : NULL;
    if (letter != NULL) {
        *text = after;
        return bytes[letter - letters];
    }
    if (!g_str_has_prefix(after, "u00") || !g_ascii_isdigit(after[3]) ||
        !g_ascii_isxdigit(after[4]))
        return -1;
    *text = after + 4;
    return g_ascii_xdigit_value(after[3]) * 16 + g_ascii_xdigit_value(after[4]);
}

static bool set_delimiter(SkepCsvSyntax *syntax, const char *value, GError **error)
{
    if (*value == '\0')
        return skep_fail(error, SKEP_ERROR_INVALID_DELIMITER_VALUE__EMPTY_STRING,
                         "The delimiter cannot be empty.");
    syntax->delimiter_length = 0;
    for (const char *next = value; *next != '\0'; next++) {
        int byte = *next == '\\' ? read_escape(&next) : (uint8_t) *next;
        if (byte < 0)
            return skep_fail(error,
                             SKEP_ERROR_INVALID_DELIMITER_VALUE__UNSUPPORTED_SPECIAL_CHARACTER,
                             "The delimiter '%s' has a backslash that escapes nothing.", value);
        if (syntax->delimiter_length == sizeof syntax->delimiter)
            return skep_fail(error,
                             SKEP_ERROR_INVALID_DELIMITER_VALUE__DELIMITER_LONGER_THAN_EXPECTED,
                             "The delimiter is longer than %zu bytes.", sizeof syntax->delimiter);
        syntax->delimiter[syntax->delimiter_length++] = (char) byte;
    }
    return true;
}

static bool set_character(const char *key, const char *value, char *character, GError **error)
{
    *character = value[0];
    return strlen(value) <= 1 ||
           skep_fail(error, SKEP_ERROR_INVALID_OPTIONS,
                     "The option %s takes one ASCII character, not '%s'.", key, value);
}

bool skep_csv_syntax_set(SkepCsvSyntax *syntax, const char *key, const char *value, GError **error)
{
    if (is_key(key, "sep") || is_key(key, "delimiter"))
        return set_delimiter(syntax, value, error);
    if (is_key(key, "quote"))
        return set_character(key, value, &syntax->quote, error);
    if (is_key(key, "escape"))
        return set_character(key, value, &syntax->escape, error);
    if (is_key(key, "comment"))
        return set_character(key, value, &syntax->comment, error);
    if (is_key(key, "ignoreLeadingWhiteSpace"))
        return skep_boolean_option(key, value, &syntax->trims_leading, error);
    if (is_key(key, "ignoreTrailingWhiteSpace"))
        return skep_boolean_option(key, value, &syntax->trims_trailing, error);
    if (is_key(key, "charToEscapeQuoteEscaping") ||
        (is_key(key, "unescapedQuoteHandling") && !is_key(value, "STOP_AT_DELIMITER")))
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "The CSV option %s '%s' is not supported.", key, value);
    return true;
}

SkepCsvOptions *skep_csv_options_new(SkepArena *arena, const SkepContext *context)
{
    SkepCsvOptions *options = skep_new(arena, SkepCsvOptions);
    *options = (SkepCsvOptions){
        .syntax = skep_csv_syntax(),
        .formats = skep_value_formats(arena, context),
        .mode = SKEP_PARSE_PERMISSIVE,
        .corrupt_column = "_corrupt_record",
        .null_value = skep_slice_of_text(""),
        .nan_value = skep_slice_of_text("NaN"),
        .positive_infinity = skep_slice_of_text("Inf"),
        .negative_infinity = skep_slice_of_text("-Inf"),
        .quotes_quotes = true,
        .prefers_date = true,
    };
    return options;
}

static void set_text(SkepCsvOptions *options, const char *key, const char *value)
{
    if (is_key(key, "nullValue"))
        options->null_value = skep_slice_of_text(value);
    else if (is_key(key, "nanValue"))
        options->nan_value = skep_slice_of_text(value);
    else if (is_key(key, "positiveInf"))
        options->positive_infinity = skep_slice_of_text(value);
    else if (is_key(key, "negativeInf"))
        options->negative_infinity = skep_slice_of_text(value);
    else if (is_key(key, "emptyValue"))
        options->empty_value = value;
    else if (is_key(key, "columnNameOfCorruptRecord"))
        options->corrupt_column = value;
}

bool skep_csv_options_set(SkepCsvOptions *options, const char *key, const char *value,
                          GError **error)
{
    if (is_key(key, "mode"))
        return skep_parse_mode_option(value, &options->mode, error);
    if (is_key(key, "quoteAll"))
        return skep_boolean_option(key, value, &options->quotes_all, error);
    if (is_key(key, "escapeQuotes"))
        return skep_boolean_option(key, value, &options->quotes_quotes, error);
    if (is_key(key, "preferDate"))
        return skep_boolean_option(key, value, &options->prefers_date, error);
    set_text(options, key, skep_arena_strdup(options->formats.arena, value));
    return skep_csv_syntax_set(&options->syntax, key, value, error) &&
           skep_spellings_set(&options->spellings, key, value, error) &&
           skep_value_formats_set(&options->formats, key, value, error);
}
