/* csv_file.c - the `csv` format. */
#include "storage/formats/text/csv_file.h"

#include "base/names.h"

/* Spark's default maxColumns. */
#define MOST_COLUMNS 20480

bool skep_csv_file_layout(SkepOptions options, TextLayout *layout, GError **error)
{
    layout->syntax = skep_csv_syntax();
    layout->skips_blank = true;
    for (size_t i = 0; i < options.n; i++) {
        if (!skep_csv_syntax_set(&layout->syntax, options.items[i].key, options.items[i].value,
                                 error))
            return false;
    }
    bool valid =
        skep_text_describe_lines(options, layout, error) &&
        skep_options_flag(options, "header", &layout->has_header, error) &&
        skep_options_flag(options, "multiLine", &layout->quoted_breaks, error) &&
        skep_options_flag(options, "skipEmptyRows", &layout->skips_bare_delimiters, error) &&
        skep_options_count(options, "skipRows", &layout->n_leading, error);
    layout->quoted_breaks &= layout->syntax.quote != '\0';
    return valid;
}

static bool apply_options(SkepCsvOptions *csv, SkepOptions options, SkepPatternUse use,
                          GError **error)
{
    for (size_t i = 0; i < options.n; i++) {
        if (!skep_csv_options_set(csv, options.items[i].key, options.items[i].value, error))
            return false;
    }
    return skep_value_formats_prepare(&csv->formats, csv->formats.arena, use, error);
}

SkepCsvOptions *skep_csv_file_options(SkepArena *arena, const SkepContext *context,
                                      SkepOptions options, GError **error)
{
    SkepCsvOptions *csv = skep_csv_options_new(arena, context);
    csv->keeps_zeros = skep_options_get(options, SKEP_DETECTED_KEY) != NULL &&
                       skep_options_get(options, "schema") == NULL &&
                       skep_options_get(options, "schemaHints") == NULL;
    if (!skep_text_mode(context, options, &csv->mode, error) ||
        !apply_options(csv, options, SKEP_PATTERN_READS, error))
        return NULL;
    csv->forgiving = csv->mode == SKEP_PARSE_FAILFAST && skep_options_get(options, "mode") == NULL;
    return csv;
}

SkepField *skep_csv_file_columns(SkepArena *arena, const SkepSlice *names, size_t n_names)
{
    SkepField *columns = skep_new_array(arena, SkepField, n_names);
    g_autoptr(GHashTable) counts = g_hash_table_new(skep_identifier_hash, skep_identifier_equal);
    for (size_t i = 0; i < n_names; i++) {
        char *name = names != NULL && names[i].length > 0
                         ? skep_arena_strndup(arena, names[i].bytes, names[i].length)
                         : skep_arena_printf(arena, "_c%zu", i);
        columns[i] = (SkepField){ name, skep_type(SKEP_TYPE_STRING), true };
        g_hash_table_insert(counts, name, g_hash_table_contains(counts, name) ? name : NULL);
    }
    for (size_t i = 0; i < n_names; i++) {
        if (g_hash_table_lookup(counts, columns[i].name) != NULL)
            columns[i].name = skep_arena_printf(arena, "%s%zu", columns[i].name, i);
    }
    return columns;
}

typedef struct {
    const SkepCsvOptions *options;
    SkepArena *scratch;
    SkepField *columns;
    size_t n_columns;
} Inference;

static bool learn(void *data, const SkepSlice *records, size_t n_records, size_t *bad_record,
                  GError **error)
{
    const Inference *state = data;
    skep_arena_reset(state->scratch);
    SkepSlice *fields = skep_new_unset(state->scratch, SkepSlice, state->n_columns);
    for (size_t row = 0; row < n_records; row++) {
        bool unclosed;
        size_t n_fields = skep_csv_split(&state->options->syntax, state->scratch, records[row],
                                         fields, state->n_columns, &unclosed);
        for (size_t i = 0; i < MIN(n_fields, state->n_columns); i++)
            state->columns[i].type =
                skep_csv_infer(state->options, state->columns[i].type, fields[i]);
    }
    return true;
}

static bool infer_types(const SkepContext *context, SkepFile *const *files, size_t n_files,
                        const TextLayout *layout, Inference state, GError **error)
{
    g_autoptr(SkepArena) scratch = state.scratch = skep_arena_new(context->memory);
    for (size_t i = 0; i < state.n_columns; i++)
        state.columns[i].type = skep_type(SKEP_TYPE_NULL);
    if (!skep_text_visit(context, files, n_files, layout, UINT64_MAX, learn, &state, error))
        return false;
    for (size_t i = 0; i < state.n_columns; i++) {
        if (state.columns[i].type->id == SKEP_TYPE_NULL)
            state.columns[i].type = skep_type(SKEP_TYPE_STRING);
    }
    return true;
}

static const SkepType *infer_schema(SkepContext *context, SkepFile *const *files, size_t n_files,
                                    SkepOptions options, GError **error)
{
    TextLayout layout = { 0 };
    bool infers_types = false;
    SkepCsvOptions *csv = skep_csv_file_options(context->arena, context, options, error);
    if (csv == NULL || !skep_csv_file_layout(options, &layout, error) ||
        !skep_options_flag(options, "inferSchema", &infers_types, error))
        return NULL;
    csv->forgiving = false;
    SkepSlice first;
    if (!skep_text_first_record(context, files, n_files, &layout, csv->mode == SKEP_PARSE_FAILFAST,
                                &first, error))
        return NULL;
    if (first.bytes == NULL)
        return skep_type_struct(context->arena, NULL, 0);
    Inference state = { csv };
    SkepSlice *names =
        skep_csv_split_all(&csv->syntax, context->arena, first, &state.n_columns, error);
    if (names == NULL || !skep_csv_file_check_width(state.n_columns, error))
        return NULL;
    state.columns =
        skep_csv_file_columns(context->arena, layout.has_header ? names : NULL, state.n_columns);
    if (infers_types && !infer_types(context, files, n_files, &layout, state, error))
        return NULL;
    return skep_type_struct(context->arena, state.columns, state.n_columns);
}

bool skep_csv_file_check_width(size_t n_columns, GError **error)
{
    return n_columns <= MOST_COLUMNS ||
           skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                     "The CSV file has %zu columns, more than the limit of %d.", n_columns,
                     MOST_COLUMNS);
}

static bool is_flat(const SkepType *type)
{
    return type->id < SKEP_TYPE_INTERVAL;
}

CsvFile *skep_csv_file_new(SkepArena *arena, const SkepCsvOptions *options, const SkepType *schema,
                           const SkepType *wanted, GError **error)
{
    if (schema->n_fields > 0 && !skep_format_check_types("CSV", schema, is_flat, error))
        return NULL;
    CsvFile *file = skep_new(arena, CsvFile);
    *file = (CsvFile){ options, schema };
    if (wanted != NULL)
        file->reader = skep_csv_reader_new(arena, schema, wanted, options);
    return file;
}

static void *open_parser(SkepArena *arena, const SkepReadRequest *request, const SkepType *wanted,
                         GError **error)
{
    bool by_position = true;
    SkepCsvOptions *csv = skep_csv_file_options(arena, request->context, request->options, error);
    if (csv == NULL || !skep_options_flag(request->options, "enforceSchema", &by_position, error))
        return NULL;
    if (!skep_options_flag(request->options, "allowMissingColumns", &csv->may_lack_columns, error))
        return NULL;
    CsvFile *file = skep_csv_file_new(arena, csv, request->schema, wanted, error);
    if (file != NULL)
        file->checks_header = !by_position;
    return file;
}

static bool check_header(void *parser, SkepArena *arena, SkepSlice header, GError **error)
{
    const CsvFile *file = parser;
    if (!file->checks_header)
        return true;
    size_t n_names;
    SkepSlice *names = skep_csv_split_all(&file->options->syntax, arena, header, &n_names, error);
    if (names == NULL || !skep_csv_file_check_width(n_names, error))
        return false;
    const SkepField *found = skep_csv_file_columns(arena, names, n_names);
    for (size_t i = 0; i < file->schema->n_fields; i++) {
        const char *name = i < n_names ? g_strstrip((char *) found[i].name) : "";
        if (!skep_identifier_equal(name, file->schema->fields[i].name))
            return skep_fail_damaged(error, "Its header has '%s' where column %zu is to be `%s`.",
                                     name, i + 1, file->schema->fields[i].name);
    }
    return true;
}

bool skep_csv_file_parse(void *parser, SkepArena *arena, const SkepSlice *records, size_t n_records,
                         SkepRecordRows *rows, GError **error)
{
    return skep_csv_read(((CsvFile *) parser)->reader, arena, records, n_records, rows, error);
}

static void *open_printer(SkepArena *arena, const SkepContext *context, const SkepType *schema,
                          SkepOptions options, GError **error)
{
    SkepCsvOptions *csv = skep_csv_options_new(arena, context);
    if (!skep_csv_options_set(csv, "timestampFormat", SKEP_FILE_TIMESTAMP_PATTERN, error) ||
        !skep_csv_options_set(csv, "timestampNTZFormat", SKEP_FILE_TIMESTAMP_NTZ_PATTERN, error) ||
        !apply_options(csv, options, SKEP_PATTERN_WRITES, error))
        return NULL;
    return skep_csv_file_new(arena, csv, schema, NULL, error);
}

static void print_header(void *printer, GString *text)
{
    const CsvFile *file = printer;
    const SkepCsvSyntax *syntax = &file->options->syntax;
    for (size_t i = 0; i < file->schema->n_fields; i++) {
        g_string_append_len(text, syntax->delimiter, i > 0 ? (gssize) syntax->delimiter_length : 0);
        skep_csv_write_text(file->options, text, skep_slice_of_text(file->schema->fields[i].name),
                            i == 0);
    }
}

static bool check_unquoted(const CsvFile *file, const char *record, size_t length, GError **error)
{
    const SkepCsvSyntax *syntax = &file->options->syntax;
    size_t n_fields = 1;
    for (size_t i = 0; i + syntax->delimiter_length <= length; i++)
        n_fields += memcmp(record + i, syntax->delimiter, syntax->delimiter_length) == 0;
    bool is_skipped = length == 0 || (syntax->comment != '\0' && *record == syntax->comment);
    return (n_fields == file->schema->n_fields && !is_skipped) ||
           skep_fail(error, SKEP_ERROR_TASK_WRITE_FAILED,
                     "A row would not read back without quotes, as when a value holds the "
                     "delimiter. Set the option quote.");
}

bool skep_csv_file_print(void *printer, GString *text, const SkepVector *rows, size_t row,
                         GError **error)
{
    const CsvFile *file = printer;
    size_t start = text->len, n_blanks = 0;
    char quote = file->options->syntax.quote;
    skep_csv_write(file->options, text, rows->children, file->schema->n_fields, row);
    if (quote == '\0')
        return check_unquoted(file, text->str + start, text->len - start, error);
    while (start + n_blanks < text->len && (uint8_t) text->str[start + n_blanks] <= ' ')
        n_blanks++;
    if (start + n_blanks == text->len && file->schema->n_fields == 1) { /* readers skip a blank */
        g_string_insert_c(text, (gssize) start, quote);
        g_string_append_c(text, quote);
    }
    return true;
}

static const TextDialect dialect = {
    .describe_layout = skep_csv_file_layout,
    .checks_encoding = true,
    .leniency = "Options such as sep, header, dateFormat and decimalSeparator describe a file; to "
                "read such values as NULL, set the option mode to PERMISSIVE.",
    .line_break_remedy = "Set the option multiLine to true.",
    .open_parser = open_parser,
    .check_header = check_header,
    .parse = skep_csv_file_parse,
    .open_printer = open_printer,
    .print_header = print_header,
    .print = skep_csv_file_print,
};

const SkepFormat skep_format_csv = {
    .name = "csv",
    .extension = ".csv",
    .dialect = &dialect,
    .infer_schema = infer_schema,
    SKEP_TEXT_FORMAT_PARTS,
};
