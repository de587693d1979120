/* csv_detect.c - finds a CSV file's separator, title, header and types, for read_files.
 *
 * Each finding becomes an option of the `csv` format, unless the user gave that option. */
#include "storage/formats/detect.h"
#include "storage/formats/text/csv_evidence.h"
#include "storage/formats/text/csv_file.h"

#define HEAD_RECORDS 256
/* Files up to the first size are looked at whole; of larger ones, so much. */
#define WHOLE_SIZE ((uint64_t) 8 << 20)
#define SAMPLE_SIZE ((uint64_t) 2 << 20)
#define EXCEL_HINT "sep="

typedef struct {
    SkepSlice *fields;
    size_t n_fields, n_filled;
} Row;

/* The first records, as one choice of syntax cuts them. */
typedef struct {
    SkepOptions options;
    TextRecords *source;
    SkepSlice records[HEAD_RECORDS];
    Row rows[HEAD_RECORDS];
    size_t n_rows;
    size_t width;     /* the commonest */
    size_t n_fitting; /* rows of that width whose quotes make sense */
} Head;

typedef struct {
    const SkepCsvOptions *options;
    SkepArena *scratch;
    ColumnEvidence *columns;
    size_t n_columns;
} Survey;

static void find_width(Head *head, const bool *sound)
{
    size_t most = 0;
    for (size_t i = 0; i < head->n_rows; i++) {
        size_t count = 0, n_sound = 0;
        for (size_t k = 0; k < head->n_rows; k++) {
            count += head->rows[k].n_fields == head->rows[i].n_fields;
            n_sound += head->rows[k].n_fields == head->rows[i].n_fields && sound[k];
        }
        if (count > most || (count == most && head->rows[i].n_fields > head->width)) {
            most = count;
            head->width = head->rows[i].n_fields;
            head->n_fitting = n_sound;
        }
    }
}

/* A field that goes on after its closing quote is left where it stands, opening quote and all. */
static bool has_stray_quote(SkepSlice record, SkepSlice field, char quote)
{
    return field.length > 0 && *field.bytes == quote && field.bytes >= record.bytes &&
           field.bytes < record.bytes + record.length;
}

static Head *read_head(SkepContext *context, SkepArena *arena, SkepFile *file, SkepOptions options,
                       GError **error)
{
    Head *head = skep_new(arena, Head);
    TextLayout layout = { 0 };
    head->options = options;
    head->n_rows = HEAD_RECORDS;
    if (!skep_csv_file_layout(options, &layout, error) ||
        (head->source = skep_records_open_all(context, file, &layout, error)) == NULL)
        return NULL;
    skep_arena_own(arena, head->source, (GDestroyNotify) skep_records_close);
    if (!skep_records_next(head->source, head->records, &head->n_rows, error) ||
        !skep_text_check_encoding(head->source, arena, head->records, head->n_rows, false, error))
        return NULL;
    bool sound[HEAD_RECORDS];
    for (size_t i = 0; i < head->n_rows; i++) {
        Row *row = &head->rows[i];
        skep_csv_split(&layout.syntax, arena, head->records[i], NULL, 0, &sound[i]);
        sound[i] = !sound[i];
        row->fields =
            skep_csv_split_all(&layout.syntax, arena, head->records[i], &row->n_fields, error);
        if (row->fields == NULL)
            return NULL;
        for (size_t k = 0; k < row->n_fields; k++) {
            row->n_filled += row->fields[k].length > 0;
            sound[i] &= !has_stray_quote(head->records[i], row->fields[k], layout.syntax.quote);
        }
    }
    find_width(head, sound);
    return head;
}

static bool is_better(const Head *head, const Head *best)
{
    if (best == NULL || (head->width > 1) != (best->width > 1))
        return best == NULL || head->width > 1;
    size_t share = head->n_fitting * best->n_rows, best_share = best->n_fitting * head->n_rows;
    return share > best_share;
}

/* Of equals the first wins, and a comma is the likeliest to stand inside values. */
static Head *choose_syntax(SkepContext *context, SkepArena *arena, SkepFile *file,
                           SkepOptions options, GError **error)
{
    static const char *const separators[] = { "\t", ";", "|", "," };
    static const char *const escapes[] = { "\"", "\\" };
    Head *best = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(separators) * G_N_ELEMENTS(escapes); i++) {
        SkepOptions tried = skep_options_default(context->arena, options, "sep", separators[i / 2]);
        tried = skep_options_default(context->arena, tried, "escape", escapes[i % 2]);
        Head *head = read_head(context, arena, file, tried, error);
        if (head == NULL)
            return NULL;
        best = is_better(head, best) ? head : best;
    }
    return best;
}

static bool is_word(const SkepCsvOptions *options, SkepSlice field)
{
    ColumnEvidence alone = { COULD_BE_ANYTHING };
    skep_evidence_add(&alone, options, field);
    return alone.has_values && alone.possible == 0 && !skep_has_leading_zero(field);
}

/* A header has a word above a column of numbers or dates, or else nothing but words. */
static bool is_header(const Head *head, size_t first, const SkepCsvOptions *options)
{
    const Row *row = &head->rows[first];
    bool only_new_words = true;
    for (size_t column = 0; column < row->n_fields; column++) {
        SkepSlice name = row->fields[column];
        ColumnEvidence below = { COULD_BE_ANYTHING };
        for (const Row *other = row + 1; other < head->rows + head->n_rows; other++) {
            if (column >= other->n_fields)
                continue;
            skep_evidence_add(&below, options, other->fields[column]);
            only_new_words &= name.length == 0 || !skep_slice_equal(name, other->fields[column]);
        }
        if (is_word(options, name) && below.has_values && below.possible != 0)
            return true;
        only_new_words &= name.length == 0 || is_word(options, name);
    }
    return only_new_words;
}

static bool could_be_title(const Head *head, const Row *row)
{
    if (row->n_fields > 0 && row->fields[0].length >= strlen(EXCEL_HINT) &&
        memcmp(row->fields[0].bytes, EXCEL_HINT, strlen(EXCEL_HINT)) == 0)
        return true;
    if (row->n_fields < head->width)
        return row->n_filled <= MAX(head->width / 2, 1) || head->width > 2;
    return head->width > 1 && row->fields[0].length > 0 && row->n_filled <= (head->width + 1) / 3;
}

/* Sets *first to the row after the title. Rows are skipped only if a header follows them. */
static bool skip_title(const Head *head, const SkepCsvOptions *options, size_t *first,
                       GError **error)
{
    size_t end = 0;
    while (end + 1 < head->n_rows && could_be_title(head, &head->rows[end]))
        end++;
    const Row *after = &head->rows[end];
    bool header_follows = end > 0 && after->n_fields == head->width &&
                          after->n_filled > head->width / 2 && is_header(head, end, options);
    *first = header_follows ? end : 0;
    if (head->rows[*first].n_fields >= head->width)
        return true;
    skep_fail(error, SKEP_ERROR_UNABLE_TO_INFER_SCHEMA,
              "It has %zu column%s where most rows have %zu. Set the option sep to the separator, "
              "or skipRows to the number of lines above the table.",
              head->rows->n_fields, head->rows->n_fields == 1 ? "" : "s", head->width);
    return skep_records_fail_at(head->source, head->records[0], error);
}

/* Sets the options that say where the table starts, and gives its columns. */
static SkepField *find_table(SkepContext *context, const Head *head, SkepDetection *detection,
                             size_t *n_columns, GError **error)
{
    SkepArena *arena = context->arena;
    SkepOptions options = head->options;
    size_t first = 0;
    const SkepCsvOptions *csv = skep_csv_file_options(arena, context, options, error);
    if (csv == NULL ||
        (skep_options_get(options, "skipRows") == NULL && !skip_title(head, csv, &first, error)))
        return NULL;
    if (first > 0) {
        uint64_t line = skep_records_line(head->source, head->records[first]);
        options = skep_options_default(arena, options, "skipRows",
                                       skep_arena_printf(arena, "%" G_GUINT64_FORMAT, line - 1));
    }
    bool has_header = is_header(head, first, csv);
    Row row = head->rows[first];
    if (!skep_options_flag(options, "header", &has_header, error) ||
        !skep_csv_file_check_width(row.n_fields, error))
        return NULL;
    options = skep_options_default(arena, options, "header", has_header ? "true" : "false");
    detection->options = skep_options_default(arena, options, "enforceSchema",
                                              detection->schema != NULL ? "true" : "false");
    *n_columns = row.n_fields;
    return skep_csv_file_columns(arena, has_header ? row.fields : NULL, row.n_fields);
}

static bool survey_records(void *data, const SkepSlice *records, size_t n_records,
                           size_t *bad_record, GError **error)
{
    const Survey *survey = data;
    skep_arena_reset(survey->scratch);
    SkepSlice *fields = skep_new_unset(survey->scratch, SkepSlice, survey->n_columns);
    for (size_t row = 0; row < n_records; row++) {
        bool unclosed;
        size_t n_fields = skep_csv_split(&survey->options->syntax, survey->scratch, records[row],
                                         fields, survey->n_columns, &unclosed);
        for (size_t i = 0; i < MIN(n_fields, survey->n_columns); i++)
            skep_evidence_add(&survey->columns[i], survey->options, fields[i]);
    }
    return true;
}

static bool survey_files(SkepContext *context, SkepFile *const *files, size_t n_files,
                         SkepOptions options, Survey *survey, bool *whole, GError **error)
{
    uint64_t total = 0;
    for (size_t i = 0; i < n_files; i++) {
        bool is_plain = skep_text_stream_is_plain(files[i], NULL);
        total += skep_file_status(files[i])->identity.size * (is_plain ? 1 : 4);
    }
    *whole = total <= WHOLE_SIZE;
    TextLayout layout = { 0 };
    g_autoptr(SkepArena) scratch = survey->scratch = skep_arena_new(context->memory);
    survey->columns = skep_new_array(context->arena, ColumnEvidence, survey->n_columns);
    for (size_t i = 0; i < survey->n_columns; i++)
        survey->columns[i].possible = COULD_BE_ANYTHING;
    return skep_options_flag(options, "sampleAll", whole, error) &&
           skep_csv_file_layout(options, &layout, error) &&
           skep_text_visit(context, files, n_files, &layout, *whole ? UINT64_MAX : SAMPLE_SIZE,
                           survey_records, survey, error);
}

static SkepOptions add_spellings(SkepArena *arena, SkepOptions options, SkepSpellings spellings)
{
    options = skep_options_default(arena, options, "decimalSeparator",
                                   spellings.decimal_mark == ',' ? "," : ".");
    return skep_options_default(arena, options, "dateOrder",
                                skep_date_order_names[spellings.date_order]);
}

static bool find_types(SkepContext *context, SkepFile *const *files, size_t n_files,
                       SkepField *columns, size_t n_columns, SkepDetection *detection,
                       GError **error)
{
    SkepArena *arena = context->arena;
    Survey survey = { skep_csv_file_options(arena, context, detection->options, error),
                      .n_columns = n_columns };
    bool whole, infers = true;
    if (survey.options == NULL ||
        !skep_options_flag(detection->options, "inferSchema", &infers, error) ||
        !survey_files(context, files, n_files, detection->options, &survey, &whole, error))
        return false;
    const SkepType *declared = detection->schema;
    for (size_t i = 0; i < n_columns; i++) {
        if (!infers || (declared != NULL && i < declared->n_fields &&
                        declared->fields[i].type->id == SKEP_TYPE_STRING))
            survey.columns[i].possible = 0;
    }
    SkepSpellings spellings = survey.options->spellings;
    if (!skep_evidence_choose_spellings(survey.columns, columns, n_columns,
                                        survey.options->syntax.delimiter[0], &spellings, error))
        return skep_fail_in_file(error, files[0]);
    detection->options = add_spellings(arena, detection->options, spellings);
    /* A separator at the end of every line makes no column. */
    while (n_columns > 1 && !survey.columns[n_columns - 1].has_text &&
           g_str_has_prefix(columns[n_columns - 1].name, "_c"))
        n_columns--;
    for (size_t i = 0; i < n_columns; i++) {
        g_strstrip((char *) columns[i].name);
        columns[i].type = skep_evidence_type(&survey.columns[i], spellings);
        if (!whole && columns[i].type->id == SKEP_TYPE_INT)
            columns[i].type = skep_type(SKEP_TYPE_BIGINT);
    }
    if (declared == NULL)
        detection->schema = skep_type_struct(arena, columns, n_columns);
    return true;
}

bool skep_detect_csv(SkepContext *context, SkepFile *const *files, size_t n_files,
                     SkepDetection *detection, GError **error)
{
    static const char *const switches[] = { "multiLine", "skipEmptyRows", "ignoreLeadingWhiteSpace",
                                            "ignoreTrailingWhiteSpace" };
    SkepOptions options = detection->options;
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        options = skep_options_default(context->arena, options, switches[i], "true");
    g_autoptr(SkepArena) scratch = skep_arena_new(context->memory);
    const Head *head = choose_syntax(context, scratch, files[0], options, error);
    if (head == NULL)
        return skep_fail_in_file(error, files[0]);
    if (head->n_rows == 0) {
        skep_fail(error, SKEP_ERROR_UNABLE_TO_INFER_SCHEMA, "It has no rows.");
        return skep_fail_in_file(error, files[0]);
    }
    size_t n_columns;
    SkepField *columns = find_table(context, head, detection, &n_columns, error);
    if (columns == NULL)
        return skep_fail_in_file(error, files[0]);
    return find_types(context, files, n_files, columns, n_columns, detection, error);
}
