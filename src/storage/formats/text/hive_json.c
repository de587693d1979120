/* hive_json.c - the files of Hive's JsonSerDe. */
#include "storage/formats/text/json_lines.h"

#define TIMESTAMP_PATTERN "yyyy-MM-dd HH:mm:ss.SSSSSS"

static bool describe_layout(SkepOptions options, TextLayout *layout, GError **error)
{
    layout->skips_blank = true;
    return skep_text_describe_hive_lines(options, layout, error);
}

static void *open_parser(SkepArena *arena, const SkepReadRequest *request, const SkepType *wanted,
                         GError **error)
{
    SkepJsonOptions *json = skep_json_options_new(arena, request->context);
    json->for_files = true;
    const char *pattern = skep_options_get(request->options, "timestamp.formats");
    if (!skep_text_mode(request->context, request->options, &json->mode, error) ||
        (pattern != NULL && !skep_json_options_set(json, "timestampFormat", pattern, error)))
        return NULL;
    return skep_json_reader_new(arena, wanted, json, error);
}

static void *open_printer(SkepArena *arena, const SkepContext *context, const SkepType *schema,
                          SkepOptions options, GError **error)
{
    SkepJsonOptions *json = skep_json_options_new(arena, context);
    json->keep_null_fields = true;
    const char *pattern = skep_options_get(options, "timestamp.formats");
    if (!skep_format_check_types("JsonSerDe", schema, skep_hive_has_type, error) ||
        !skep_json_options_set(json, "timestampFormat", pattern ? pattern : TIMESTAMP_PATTERN,
                               error) ||
        !skep_json_options_set(json, "timestampNTZFormat", TIMESTAMP_PATTERN, error))
        return NULL;
    return (void *) skep_json_writer_new(arena, json, error);
}

static const TextDialect dialect = {
    .describe_layout = describe_layout,
    .checks_encoding = true,
    .leniency = SKEP_HIVE_LENIENCY,
    .line_break_remedy = "Use another format.",
    .open_parser = open_parser,
    .parse = skep_json_lines_parse,
    .open_printer = open_printer,
    .print = skep_json_lines_print,
};

const SkepFormat skep_format_hive_json = {
    .name = "hivejson",
    .extension = "",
    .dialect = &dialect,
    .infer_schema = skep_hive_infer_schema,
    SKEP_TEXT_FORMAT_PARTS,
};
