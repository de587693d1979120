/* text_options.c - the options that several text formats take. */
#include "storage/formats/text/text_format.h"

bool skep_text_mode(const SkepContext *context, SkepOptions options, SkepParseMode *mode,
                    GError **error)
{
    const char *chosen = skep_options_get(options, "mode");
    bool strict = context->ansi || skep_options_get(options, SKEP_DETECTED_KEY) != NULL;
    *mode = strict ? SKEP_PARSE_FAILFAST : SKEP_PARSE_PERMISSIVE;
    return chosen == NULL || skep_parse_mode_option(chosen, mode, error);
}

bool skep_text_describe_lines(SkepOptions options, TextLayout *layout, GError **error)
{
    layout->encoding = skep_options_get(options, "encoding");
    if (layout->encoding == NULL)
        layout->encoding = skep_options_get(options, "charset");
    layout->separator = skep_options_get(options, "lineSep");
    return layout->separator == NULL || *layout->separator != '\0' ||
           skep_fail(error, SKEP_ERROR_INVALID_OPTIONS, "The option lineSep cannot be empty.");
}

bool skep_text_describe_hive_lines(SkepOptions options, TextLayout *layout, GError **error)
{
    layout->encoding = skep_options_get(options, "serialization.encoding");
    return skep_options_count(options, "skip.header.line.count", &layout->n_leading, error) &&
           skep_options_count(options, "skip.footer.line.count", &layout->n_trailing, error);
}

bool skep_hive_has_type(const SkepType *type)
{
    return type->id != SKEP_TYPE_INTERVAL && type->id != SKEP_TYPE_VARIANT;
}

const SkepType *skep_hive_infer_schema(SkepContext *context, SkepFile *const *files, size_t n_files,
                                       SkepOptions options, GError **error)
{
    skep_fail(error, SKEP_ERROR_UNABLE_TO_INFER_SCHEMA,
              "Hive's text files do not name their columns. Declare them in the table.");
    return NULL;
}
