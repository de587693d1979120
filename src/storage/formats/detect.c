/* detect.c - what read_files finds out about files by looking at them. */
#include "storage/formats/detect.h"

#include "base/names.h"
#include "codecs/json.h"
#include "parser/parser.h"
#include "storage/formats/columns.h"
#include "storage/formats/text/text_format.h"

const SkepFormat skep_format_undetected = { .name = SKEP_UNDETECTED_FORMAT, .extension = "" };

static const char *const known_options[] = {
    "allowBackslashEscapingAnyCharacter",
    "allowComments",
    "allowNonNumericNumbers",
    "allowNumericLeadingZeros",
    "allowSingleQuotes",
    "allowUnquotedControlChars",
    "allowUnquotedFieldNames",
    "basePath",
    "charset",
    "columnNameOfCorruptRecord",
    "comment",
    "dateFormat",
    "dateOrder",
    "datetimeRebaseMode",
    "decimalSeparator",
    "delimiter",
    "dropFieldIfAllNull",
    "emptyValue",
    "encoding",
    "enforceSchema",
    "escape",
    "format",
    "header",
    "ignoreLeadingWhiteSpace",
    "ignoreTrailingWhiteSpace",
    "inferSchema",
    "inferTimestamp",
    "int96RebaseMode",
    "lineSep",
    "locale",
    "mergeSchema",
    "mode",
    "multiLine",
    "nanValue",
    "negativeInf",
    "nullValue",
    "pathGlobFilter",
    "positiveInf",
    "prefersDecimal",
    "primitivesAsString",
    "quote",
    "recursiveFileLookup",
    "sampleAll",
    "schema",
    "schemaHints",
    "sep",
    "skipEmptyRows",
    "skipRows",
    "timeZone",
    "timestampFormat",
    "timestampNTZFormat",
    "wholetext",
};

SkepOptions skep_options_default(SkepArena *arena, SkepOptions options, const char *key,
                                 const char *value)
{
    if (skep_options_get(options, key) != NULL)
        return options;
    SkepOption *items = skep_new_array(arena, SkepOption, options.n + 1);
    items[0] = (SkepOption){ key, value }; /* first, so that the user's synonym overrides it */
    for (size_t i = 0; i < options.n; i++)
        items[i + 1] = options.items[i];
    return (SkepOptions){ items, options.n + 1 };
}

static bool check_options(SkepArena *arena, SkepOptions options, GError **error)
{
    for (size_t i = 0; i < options.n; i++) {
        const char *key = options.items[i].key;
        bool known = false;
        for (size_t k = 0; k < G_N_ELEMENTS(known_options); k++)
            known |= g_ascii_strcasecmp(key, known_options[k]) == 0;
        if (!known)
            return skep_fail(
                error, SKEP_ERROR_UNRECOGNIZED_PARAMETER_NAME, "read_files has no option `%s`.%s",
                key, skep_suggest_names(arena, key, known_options, G_N_ELEMENTS(known_options)));
    }
    return true;
}

/* Text may begin with the same letters, so the file's end must agree. */
static bool find_binary_format(SkepFile *file, const SkepFormat **format, GError **error)
{
    uint64_t size = skep_file_status(file)->identity.size;
    char head[5], tail[4];
    if (size < sizeof head + sizeof tail)
        return true;
    if (!skep_file_read(file, 0, head, sizeof head, error) ||
        !skep_file_read(file, size - sizeof tail, tail, sizeof tail, error))
        return false;
    if (memcmp(head, "PAR", 3) == 0 && (memcmp(head, tail, sizeof tail) == 0 || head[4] == '\x15'))
        *format = &skep_format_parquet;
    else if (memcmp(head, "ORC", 3) == 0 &&
             (memcmp(tail, "ORC", 3) == 0 ||
              g_str_has_suffix(skep_file_status(file)->path, ".orc")))
        *format = &skep_format_orc;
    return true;
}

static bool has_extension(const SkepFile *file, const char *extension)
{
    const char *path = skep_file_status(file)->path;
    size_t stem = skep_text_path_stem(path), length = strlen(extension);
    return stem >= length && g_ascii_strncasecmp(path + stem - length, extension, length) == 0;
}

static bool starts_as_json(SkepSlice line)
{
    size_t next = 0;
    while (next < line.length && (g_ascii_isspace(line.bytes[next]) || line.bytes[next] == '['))
        next++;
    return line.length > 0 && (next == line.length || line.bytes[next] == '{');
}

static void detect_json(SkepContext *context, SkepSlice first_line, SkepDetection *detection)
{
    SkepArena *arena = context->arena;
    SkepJsonOptions *json = skep_json_options_new(arena, context);
    json->for_files = true;
    bool is_whole =
        first_line.bytes == NULL || skep_json_inference_add(skep_json_inference_new(arena, json),
                                                            first_line.bytes, first_line.length);
    detection->options =
        skep_options_default(arena, detection->options, "multiLine", is_whole ? "false" : "true");
}

static bool detect_text(SkepContext *context, SkepFile *const *files, size_t n_files,
                        SkepDetection *detection, GError **error)
{
    TextLayout layout = { .skips_blank = true };
    SkepSlice first;
    if (!skep_text_describe_lines(detection->options, &layout, error) ||
        !skep_text_first_record(context, files, n_files, &layout, true, &first, error))
        return false;
    if (detection->format == NULL) {
        bool is_json = has_extension(files[0], ".json") || has_extension(files[0], ".jsonl") ||
                       (!has_extension(files[0], ".csv") && starts_as_json(first));
        detection->format = is_json ? &skep_format_json : &skep_format_csv;
    }
    detection->options =
        skep_options_default(context->arena, detection->options, SKEP_DETECTED_KEY, "true");
    if (detection->format == &skep_format_csv)
        return skep_detect_csv(context, files, n_files, detection, error);
    detect_json(context, first, detection);
    return true;
}

static const SkepType *parse_columns(SkepContext *context, const char *text, GError **error)
{
    const SkepType *schema = skep_parse_schema(context, text, strlen(text), error);
    if (schema == NULL)
        skep_error_relocate(error, SKEP_NO_SPAN);
    else if (schema->id != SKEP_TYPE_STRUCT)
        skep_fail(error, SKEP_ERROR_INVALID_SCHEMA__NON_STRUCT_TYPE,
                  "A schema is a list of columns, such as 'id STRING, price DECIMAL(9,2)'.");
    return schema != NULL && schema->id == SKEP_TYPE_STRUCT ? schema : NULL;
}

static bool apply_hints(SkepContext *context, const char *text, SkepDetection *detection,
                        GError **error)
{
    const SkepType *hints = parse_columns(context, text, error), *found = detection->schema;
    if (hints == NULL)
        return false;
    if (found == NULL)
        return skep_fail(error, SKEP_ERROR_INVALID_OPTIONS,
                         "The option schemaHints is for CSV files. Use the option schema.");
    SkepField *fields =
        skep_arena_copy(context->arena, found->fields, found->n_fields * sizeof(SkepField));
    for (size_t i = 0, index; i < hints->n_fields; i++) {
        if (!skep_column_find(found, hints->fields[i].name, &index, error))
            return false;
        if (index == found->n_fields)
            return skep_fail(error, SKEP_ERROR_COLUMN_NOT_FOUND,
                             "The files have no column `%s`, which schemaHints names.",
                             hints->fields[i].name);
        fields[index].type = hints->fields[i].type;
    }
    detection->schema = skep_type_struct(context->arena, fields, found->n_fields);
    return true;
}

bool skep_format_detect(SkepContext *context, SkepFile *const *files, size_t n_files,
                        SkepDetection *detection, GError **error)
{
    const char *name = skep_options_get(detection->options, "format");
    const char *columns = skep_options_get(detection->options, "schema");
    const char *hints = skep_options_get(detection->options, "schemaHints");
    if (!check_options(context->arena, detection->options, error) ||
        (name != NULL && (detection->format = skep_format_find(name, error)) == NULL) ||
        (columns != NULL && (detection->schema = parse_columns(context, columns, error)) == NULL))
        return false;
    if (detection->format == &skep_format_undetected)
        detection->format = NULL;
    if (detection->format == NULL && !find_binary_format(files[0], &detection->format, error))
        return false;
    const SkepFormat *format = detection->format;
    if ((format == NULL || format == &skep_format_csv || format == &skep_format_json) &&
        !detect_text(context, files, n_files, detection, error))
        return false;
    if (detection->format->columnar) /* or a column that the first file lacks would be left out */
        detection->options =
            skep_options_default(context->arena, detection->options, "mergeSchema", "true");
    return hints == NULL || apply_hints(context, hints, detection, error);
}
