/* json_options.c - the options of JSON files and functions. */
#include "codecs/json.h"
#include "codecs/json_scanner.h"

SkepJsonOptions *skep_json_options_new(SkepArena *arena, const SkepContext *context)
{
    SkepJsonOptions *options = skep_new(arena, SkepJsonOptions);
    options->formats = skep_value_formats(arena, context);
    options->corrupt_column = "_corrupt_record";
    options->syntax = SKEP_JSON_SINGLE_QUOTES | SKEP_JSON_NON_NUMBERS;
    return options;
}

static bool set_syntax(SkepJsonOptions *options, const char *key, const char *value, GError **error)
{
    static const struct {
        const char *key;
        SkepJsonSyntax bit;
    } liberties[] = {
        { "allowSingleQuotes", SKEP_JSON_SINGLE_QUOTES },
        { "allowNonNumericNumbers", SKEP_JSON_NON_NUMBERS },
        { "allowUnquotedControlChars", SKEP_JSON_CONTROL_CHARACTERS },
        { "allowComments", SKEP_JSON_COMMENTS },
        { "allowUnquotedFieldNames", SKEP_JSON_BARE_KEYS },
        { "allowNumericLeadingZeros", SKEP_JSON_LEADING_ZEROS },
        { "allowBackslashEscapingAnyCharacter", SKEP_JSON_ANY_ESCAPE },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(liberties); i++) {
        bool allowed;
        if (g_ascii_strcasecmp(key, liberties[i].key) != 0)
            continue;
        if (!skep_boolean_option(key, value, &allowed, error))
            return false;
        options->syntax = (options->syntax & ~liberties[i].bit) | (allowed ? liberties[i].bit : 0);
    }
    return true;
}

bool skep_json_options_set(SkepJsonOptions *options, const char *key, const char *value,
                           GError **error)
{
    const struct {
        const char *key;
        bool *flag;
    } flags[] = {
        { "pretty", &options->pretty },
        { "primitivesAsString", &options->primitives_as_string },
        { "prefersDecimal", &options->prefer_decimal },
        { "inferTimestamp", &options->infer_timestamp },
        { "dropFieldIfAllNull", &options->drop_all_null },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        if (g_ascii_strcasecmp(key, flags[i].key) == 0)
            return skep_boolean_option(key, value, flags[i].flag, error);
    }
    if (g_ascii_strcasecmp(key, "ignoreNullFields") == 0) {
        bool valid = skep_boolean_option(key, value, &options->keep_null_fields, error);
        options->keep_null_fields = !options->keep_null_fields;
        return valid;
    }
    if (g_ascii_strcasecmp(key, "mode") == 0)
        return skep_parse_mode_option(value, &options->mode, error);
    if (g_ascii_strcasecmp(key, "singleVariantColumn") == 0)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "The option singleVariantColumn is not supported.");
    if (g_ascii_strcasecmp(key, "columnNameOfCorruptRecord") == 0)
        options->corrupt_column = skep_arena_strdup(options->formats.arena, value);
    return set_syntax(options, key, value, error) &&
           skep_value_formats_set(&options->formats, key, value, error);
}
