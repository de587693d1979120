/* open_csv.c - the files of Hive's OpenCSVSerde, which quotes every value and has no NULL. */
#include "storage/formats/text/csv_file.h"

static char find_character(SkepOptions options, const char *key, char usual)
{
    const char *value = skep_options_get(options, key);
    return value != NULL && *value != '\0' ? *value : usual;
}

static SkepCsvOptions *make_options(SkepArena *arena, const SkepContext *context,
                                    SkepOptions options)
{
    SkepCsvOptions *csv = skep_csv_options_new(arena, context);
    csv->syntax.delimiter[0] = find_character(options, "separatorChar", ',');
    csv->syntax.quote = find_character(options, "quoteChar", '"');
    csv->syntax.escape = find_character(options, "escapeChar", '\\');
    csv->ragged = csv->keeps_empty = csv->quotes_all = true;
    return csv;
}

static void *open_parser(SkepArena *arena, const SkepReadRequest *request, const SkepType *wanted,
                         GError **error)
{
    SkepCsvOptions *csv = make_options(arena, request->context, request->options);
    if (!skep_text_mode(request->context, request->options, &csv->mode, error))
        return NULL;
    csv->forgiving = csv->mode == SKEP_PARSE_FAILFAST;
    return skep_csv_file_new(arena, csv, request->schema, wanted, error);
}

static void *open_printer(SkepArena *arena, const SkepContext *context, const SkepType *schema,
                          SkepOptions options, GError **error)
{
    return skep_csv_file_new(arena, make_options(arena, context, options), schema, NULL, error);
}

static const TextDialect dialect = {
    .describe_layout = skep_text_describe_hive_lines,
    .checks_encoding = true,
    .leniency = SKEP_HIVE_LENIENCY,
    .line_break_remedy = "OpenCSVSerde cannot hold one: use another format.",
    .open_parser = open_parser,
    .parse = skep_csv_file_parse,
    .open_printer = open_printer,
    .print = skep_csv_file_print,
};

const SkepFormat skep_format_open_csv = {
    .name = "opencsv",
    .extension = "",
    .dialect = &dialect,
    .infer_schema = skep_hive_infer_schema,
    SKEP_TEXT_FORMAT_PARTS,
};
