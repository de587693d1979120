/* json_lines.c - the `json` format: a document on each line, or one in each file. */
#include "storage/formats/text/json_lines.h"

#include "base/names.h"

static bool describe_layout(SkepOptions options, TextLayout *layout, GError **error)
{
    layout->skips_blank = true;
    return skep_text_describe_lines(options, layout, error) &&
           skep_options_flag(options, "multiLine", &layout->whole_file, error);
}

static bool apply_options(SkepJsonOptions *json, SkepOptions options, GError **error)
{
    json->for_files = true;
    for (size_t i = 0; i < options.n; i++) {
        if (!skep_json_options_set(json, options.items[i].key, options.items[i].value, error))
            return false;
    }
    return true;
}

static SkepJsonOptions *reading_options(SkepArena *arena, const SkepContext *context,
                                        SkepOptions options, GError **error)
{
    SkepJsonOptions *json = skep_json_options_new(arena, context);
    bool valid =
        apply_options(json, options, error) && skep_text_mode(context, options, &json->mode, error);
    return valid ? json : NULL;
}

typedef struct {
    const SkepContext *context;
    TextLayout layout;
    SkepParseMode mode;
    SkepJsonInference *inference;
} Survey;

static void *start_survey(SkepArena *arena, const SkepContext *context, SkepOptions options,
                          GError **error)
{
    Survey *survey = skep_new(arena, Survey);
    const SkepJsonOptions *json = reading_options(arena, context, options, error);
    if (json == NULL || !describe_layout(options, &survey->layout, error))
        return NULL;
    survey->context = context;
    survey->mode = json->mode;
    survey->inference = skep_json_inference_new(arena, json);
    return survey;
}

static bool learn_records(void *data, const SkepSlice *records, size_t n_records,
                          size_t *bad_record, GError **error)
{
    const Survey *survey = data;
    for (size_t i = 0; i < n_records; i++) {
        if (skep_json_inference_add(survey->inference, records[i].bytes, records[i].length))
            continue;
        *bad_record = i;
        if (survey->mode == SKEP_PARSE_FAILFAST)
            return skep_fail(error, SKEP_ERROR_MALFORMED_RECORD_IN_PARSING__WITHOUT_SUGGESTION,
                             "The record is not a JSON object in UTF-8. If one spans several "
                             "lines, set the option multiLine; for another encoding, the option "
                             "encoding.");
    }
    return true;
}

/* Keys match columns in any letter case, so two such columns would get each other's values. */
static bool check_names(const SkepType *type, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(skep_identifier_hash, skep_identifier_equal);
    for (size_t i = 0; i < type->n_fields; i++) {
        char *name = (char *) type->fields[i].name;
        const char *twin = g_hash_table_lookup(seen, name);
        if (twin != NULL)
            return skep_fail(error, SKEP_ERROR_COLUMN_ALREADY_EXISTS,
                             "The JSON keys `%s` and `%s` differ only in letter case. Declare the "
                             "columns to read them as one, or set spark.sql.caseSensitive to true.",
                             twin, name);
        g_hash_table_add(seen, name);
        if (!check_names(type->fields[i].type, error))
            return false;
    }
    return type->element == NULL || check_names(type->element, error);
}

static bool learn_piece(void *data, SkepFile *file, const SkepFooter *footer, size_t piece,
                        GError **error)
{
    const Survey *survey = data;
    g_autoptr(TextRecords) records =
        skep_text_open_records(survey->context, file, footer, piece, &survey->layout, error);
    return (records != NULL && skep_text_visit_records(records, learn_records, data, error)) ||
           skep_fail_in_file(error, file);
}

static const SkepType *conclude(void *const *surveys, size_t n_surveys, GError **error)
{
    const Survey *first = surveys[0];
    for (size_t i = 1; i < n_surveys; i++)
        skep_json_inference_merge(first->inference, ((const Survey *) surveys[i])->inference);
    const SkepType *schema = skep_json_inference_type(first->inference);
    return first->context->case_sensitive || check_names(schema, error) ? schema : NULL;
}

static const SkepSurveyor surveyor = { start_survey, learn_piece, conclude };

static void *open_parser(SkepArena *arena, const SkepReadRequest *request, const SkepType *wanted,
                         GError **error)
{
    const SkepJsonOptions *json = reading_options(arena, request->context, request->options, error);
    return json != NULL ? skep_json_reader_new(arena, wanted, json, error) : NULL;
}

bool skep_json_lines_parse(void *parser, SkepArena *arena, const SkepSlice *records,
                           size_t n_records, SkepRecordRows *rows, GError **error)
{
    skep_json_reader_start(parser, arena);
    for (size_t i = 0; i < n_records; i++) {
        rows->bad_record = i;
        if (!skep_json_reader_read(parser, records[i].bytes, records[i].length, error))
            return false;
    }
    rows->n_rows = skep_json_reader_count(parser);
    rows->vector = skep_json_reader_finish(parser);
    return true;
}

static bool is_writable(const SkepType *type)
{
    return type->id != SKEP_TYPE_INTERVAL;
}

static void *open_printer(SkepArena *arena, const SkepContext *context, const SkepType *schema,
                          SkepOptions options, GError **error)
{
    SkepJsonOptions *json = skep_json_options_new(arena, context);
    TextLayout layout = { 0 };
    if (!skep_format_check_types("JSON", schema, is_writable, error) ||
        !skep_json_options_set(json, "timestampFormat", SKEP_FILE_TIMESTAMP_PATTERN, error) ||
        !skep_json_options_set(json, "timestampNTZFormat", SKEP_FILE_TIMESTAMP_NTZ_PATTERN,
                               error) ||
        !apply_options(json, options, error) || !describe_layout(options, &layout, error))
        return NULL;
    return (void *) skep_json_writer_new(arena, json, error);
}

bool skep_json_lines_print(void *printer, GString *text, const SkepVector *rows, size_t row,
                           GError **error)
{
    skep_json_write(printer, text, rows, row);
    return true;
}

static const TextDialect dialect = {
    .describe_layout = describe_layout,
    .checks_encoding = true,
    .leniency = "To read such values as NULL, set the option mode to PERMISSIVE.",
    .line_break_remedy = "Leave out the options pretty and lineSep.",
    .open_parser = open_parser,
    .parse = skep_json_lines_parse,
    .open_printer = open_printer,
    .print = skep_json_lines_print,
};

const SkepFormat skep_format_json = {
    .name = "json",
    .extension = ".json",
    .dialect = &dialect,
    .surveyor = &surveyor,
    SKEP_TEXT_FORMAT_PARTS,
};
