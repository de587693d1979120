/* plain.c - the `text` format: a STRING for each line, or for each file. */
#include "storage/formats/text/text_format.h"

static bool describe_layout(SkepOptions options, TextLayout *layout, GError **error)
{
    return skep_text_describe_lines(options, layout, error) &&
           skep_options_flag(options, "wholetext", &layout->whole_file, error);
}

static bool check_schema(const SkepType *schema, GError **error)
{
    if (schema->n_fields == 1 && schema->fields[0].type->id == SKEP_TYPE_STRING)
        return true;
    return skep_fail(error, SKEP_ERROR_UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE,
                     "The text format holds a single column, of type STRING.");
}

static const SkepType *infer_schema(SkepContext *context, SkepFile *const *files, size_t n_files,
                                    SkepOptions options, GError **error)
{
    return skep_type_struct(context->arena,
                            &(SkepField){ "value", skep_type(SKEP_TYPE_STRING), true }, 1);
}

static void *open_parser(SkepArena *arena, const SkepReadRequest *request, const SkepType *wanted,
                         GError **error)
{
    return check_schema(request->schema, error) ? (void *) wanted : NULL;
}

static bool parse(void *wanted, SkepArena *arena, const SkepSlice *records, size_t n_records,
                  SkepRecordRows *rows, GError **error)
{
    rows->n_rows = n_records;
    skep_vector_init(&rows->vector, arena, wanted, n_records);
    for (size_t column = 0; column < rows->vector.type->n_fields; column++) {
        SkepString *lines = rows->vector.children[column].data;
        for (size_t i = 0; i < n_records; i++)
            lines[i] = skep_string(records[i].bytes, records[i].length);
    }
    return true;
}

static void *open_printer(SkepArena *arena, const SkepContext *context, const SkepType *schema,
                          SkepOptions options, GError **error)
{
    return check_schema(schema, error) ? (void *) schema : NULL;
}

static bool print(void *printer, GString *text, const SkepVector *rows, size_t row, GError **error)
{
    const SkepString *line = skep_vector_string(rows->children, row);
    if (!skep_vector_is_null(rows->children, row))
        g_string_append_len(text, skep_string_bytes(line), line->length);
    return true;
}

static const TextDialect dialect = {
    .describe_layout = describe_layout,
    .line_break_remedy = "Choose another separator with the option lineSep.",
    .open_parser = open_parser,
    .parse = parse,
    .open_printer = open_printer,
    .print = print,
};

const SkepFormat skep_format_text = {
    .name = "text",
    .extension = ".txt",
    .dialect = &dialect,
    .infer_schema = infer_schema,
    SKEP_TEXT_FORMAT_PARTS,
};
