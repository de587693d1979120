/* records.c - cuts a text file, or a range of one, into records. */
#include "storage/formats/text/records.h"

#include "storage/formats/registry.h"

#define BLOCK_SIZE ((size_t) 256 << 10)
#define SMALLEST_READ ((size_t) 4 << 10)
#define LONGEST_RECORD ((size_t) 1 << 30)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct TextRecords {
    const SkepContext *context;
    SkepMemory *memory;
    SkepFile *file;
    TextLayout layout;
    SkepTextStream *stream;
    uint64_t end_offset;
    uint64_t n_to_skip, n_left; /* of lines */

    char *buffer;
    uint64_t buffer_offset;
    const char *next, *end;
    bool exhausted;
    /* The next of each in the buffer, or its end; a stale one lies before the place at hand. */
    const char *line_feed, *carriage_return, *quote;
};

static const char *find_next(const TextRecords *records, const char **known, const char *from,
                             char byte)
{
    if (*known == NULL || *known < from) {
        *known = memchr(from, byte, (size_t) (records->end - from));
        *known = *known != NULL ? *known : records->end;
    }
    return *known;
}

/* The first separator from `from` on; it is empty, at the buffer's end, if there is none. */
static SkepSlice find_separator(TextRecords *records, const char *from)
{
    const char *end = records->end, *separator = records->layout.separator;
    if (separator != NULL) {
        const char *found = memmem(from, (size_t) (end - from), separator, strlen(separator));
        return found != NULL ? (SkepSlice){ found, strlen(separator) } : (SkepSlice){ end, 0 };
    }
    const char *line_feed = find_next(records, &records->line_feed, from, '\n');
    const char *found = find_next(records, &records->carriage_return, from, '\r');
    if (line_feed <= found)
        return (SkepSlice){ line_feed, line_feed < end };
    if (found + 1 == end && !records->exhausted) /* a line feed may follow */
        return (SkepSlice){ end, 0 };
    return (SkepSlice){ found, found + 1 < end && found + 1 == line_feed ? 2 : 1 };
}

static bool opens_field(const SkepCsvSyntax *syntax, const char *record, const char *quote)
{
    char delimiter = syntax->delimiter[syntax->delimiter_length - 1];
    while (syntax->trims_leading && quote > record && quote[-1] != delimiter &&
           (uint8_t) quote[-1] <= ' ')
        quote--;
    return quote == record || quote[-1] == delimiter;
}

static SkepSlice find_unquoted_separator(TextRecords *records)
{
    const SkepCsvSyntax *syntax = &records->layout.syntax;
    SkepSlice separator = find_separator(records, records->next);
    for (const char *from = records->next;;) {
        const char *quote = find_next(records, &records->quote, from, syntax->quote);
        if (quote >= separator.bytes)
            return separator;
        if (opens_field(syntax, records->next, quote))
            quote = skep_csv_closing_quote(syntax, quote + 1, records->end);
        if (quote == NULL)
            return (SkepSlice){ records->end, 0 };
        from = quote + 1;
        if (from > separator.bytes)
            separator = find_separator(records, from);
    }
}

static bool is_comment(const TextLayout *layout, const char *record)
{
    return layout->syntax.comment != '\0' && *record == layout->syntax.comment;
}

/* False if the buffer has no whole record left. */
static bool take_record(TextRecords *records, SkepSlice *record)
{
    const TextLayout *layout = &records->layout;
    const char *start = records->next;
    if (start == records->end)
        return false;
    SkepSlice separator = { records->end, 0 };
    if (layout->quoted_breaks && records->n_to_skip == 0 && !is_comment(layout, start))
        separator = find_unquoted_separator(records);
    else if (!layout->whole_file)
        separator = find_separator(records, start);
    if (separator.length == 0 && !records->exhausted)
        return false;
    *record = (SkepSlice){ start, (size_t) (separator.bytes - start) };
    records->next = separator.bytes + separator.length;
    return true;
}

static bool is_skipped(const TextLayout *layout, SkepSlice record)
{
    if (record.length > 0 && is_comment(layout, record.bytes))
        return true;
    const SkepCsvSyntax *syntax = &layout->syntax;
    for (size_t i = 0; layout->skips_blank && i < record.length; i++) {
        char byte = record.bytes[i];
        /* A row of NULLs between tabs is not blank. */
        bool is_delimiter = syntax->delimiter_length > 0 && byte == syntax->delimiter[0];
        if (is_delimiter ? !layout->skips_bare_delimiters : (uint8_t) byte > ' ')
            return false;
    }
    return layout->skips_blank;
}

uint64_t skep_records_position(const TextRecords *records)
{
    return records->buffer_offset + (uint64_t) (records->next - records->buffer);
}

/* Doubles what it has of a long record, so that scanning it again stays linear. */
static bool refill(TextRecords *records, GError **error)
{
    size_t size = (size_t) (records->end - records->next);
    if (size > LONGEST_RECORD)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "It has a record longer than the limit of 1 GB.");
    if (records->context != NULL && !skep_context_check(records->context, error))
        return false;
    records->buffer_offset = skep_records_position(records);
    memmove(records->buffer, records->next, size);
    uint64_t wanted = records->end_offset - MIN(records->buffer_offset, records->end_offset);
    size_t goal =
        size + MAX(CLAMP(wanted, SMALLEST_READ, BLOCK_SIZE), MIN(size, LONGEST_RECORD / 4));
    if (!skep_buffer_reserve(records->memory, &records->buffer, goal + SMALLEST_READ, error))
        return false;
    while (size < goal && !records->exhausted) {
        size_t added = MAX(goal - size, SMALLEST_READ);
        if (!skep_text_stream_read(records->stream, records->buffer + size, &added, error))
            return false;
        records->exhausted = added == 0;
        size += added;
    }
    records->next = records->buffer;
    records->end = records->buffer + size;
    records->line_feed = records->carriage_return = records->quote = NULL;
    return true;
}

bool skep_records_next(TextRecords *records, SkepSlice *slices, size_t *n_records, GError **error)
{
    size_t count = 0;
    while (count < *n_records && records->n_left > 0 &&
           skep_records_position(records) < records->end_offset) {
        if (take_record(records, &slices[count])) {
            records->n_left--;
            if (records->n_to_skip > 0)
                records->n_to_skip--;
            else
                count += !is_skipped(&records->layout, slices[count]);
        } else if (count > 0 || records->exhausted) {
            break;
        } else if (!refill(records, error)) {
            return false;
        }
    }
    *n_records = count;
    return true;
}

static bool start_file(TextRecords *records, GError **error)
{
    if (!refill(records, error))
        return false;
    size_t size = (size_t) (records->end - records->next);
    const char *other = skep_format_by_magic(records->next, size);
    if (other != NULL)
        return skep_fail_damaged(error, "It is not text, but in the %s format.", other);
    if (size >= strlen(BYTE_ORDER_MARK) &&
        memcmp(records->next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        records->next += strlen(BYTE_ORDER_MARK);
    return true;
}

static bool count_lines(const TextRecords *model, uint64_t *n_lines, GError **error)
{
    TextLayout layout = { model->layout.encoding, model->layout.separator };
    g_autoptr(TextRecords) lines =
        skep_records_open_all(model->context, model->file, &layout, error);
    SkepSlice slices[256];
    *n_lines = 0;
    for (size_t count = G_N_ELEMENTS(slices); lines != NULL; count = G_N_ELEMENTS(slices)) {
        if (!skep_records_next(lines, slices, &count, error))
            break;
        if (count == 0)
            return true;
        *n_lines += count;
    }
    return false;
}

TextRecords *skep_records_open(const SkepContext *context, SkepFile *file, const TextLayout *layout,
                               uint64_t start, uint64_t end, bool exact, GError **error)
{
    /* From the byte before, the first separator found is the one ahead of the first record. */
    bool searches = start > 0 && !exact;
    g_autoptr(TextRecords) records = g_new(TextRecords, 1);
    *records = (TextRecords){
        .context = context,
        .memory = context != NULL ? context->memory : NULL,
        .file = file,
        .layout = *layout,
        .end_offset = end,
        .n_to_skip = start == 0 ? layout->n_leading : searches,
        .n_left = UINT64_MAX,
        .buffer_offset = start - searches,
    };
    records->next = records->end = records->buffer = skep_buffer_new(records->memory, 0, error);
    if (records->buffer != NULL)
        records->stream =
            skep_text_stream_open(records->memory, file, layout->encoding, start - searches, error);
    if (records->stream == NULL || (start == 0 && !start_file(records, error)))
        return NULL;
    if (layout->n_trailing > 0) {
        if (!count_lines(records, &records->n_left, error))
            return NULL;
        records->n_left -= MIN(layout->n_trailing, records->n_left);
    }
    return g_steal_pointer(&records);
}

TextRecords *skep_records_open_all(const SkepContext *context, SkepFile *file,
                                   const TextLayout *layout, GError **error)
{
    return skep_records_open(context, file, layout, 0, UINT64_MAX, true, error);
}

void skep_records_close(TextRecords *records)
{
    if (records == NULL)
        return;
    skep_text_stream_close(records->stream);
    skep_buffer_free(records->buffer);
    g_free(records);
}

/* Ranges are read side by side, so lines are counted only once one is known to be bad. */
uint64_t skep_records_line(const TextRecords *records, SkepSlice record)
{
    uint64_t offset = records->buffer_offset + (uint64_t) (record.bytes - records->buffer);
    TextLayout layout = { records->layout.encoding, records->layout.separator,
                          .n_leading = UINT64_MAX };
    g_autoptr(TextRecords) lines =
        skep_records_open(records->context, records->file, &layout, 0, offset, true, NULL);
    bool counted = lines != NULL && skep_records_next(lines, &record, &(size_t){ 1 }, NULL);
    return counted ? UINT64_MAX - lines->n_left + 1 : 0;
}

bool skep_records_fail_at(const TextRecords *records, SkepSlice record, GError **error)
{
    uint64_t line = skep_records_line(records, record);
    if (line > 0)
        g_prefix_error(error, "Line %" G_GUINT64_FORMAT ": ", line);
    return false;
}
