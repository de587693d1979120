/* text_sample.c - goes over text files, or over samples of them, to find their schema. */
#include "storage/formats/text/text_format.h"

/* Half of a large file's share is its start, and half comes from so many other places. */
#define N_PLACES 8
#define SMALLEST_SHARE ((uint64_t) 64 << 10)

typedef struct {
    const SkepContext *context;
    SkepFile *file;
    TextVisitor visit;
    void *data;
} Visit;

bool skep_text_visit_records(TextRecords *records, TextVisitor visit, void *data, GError **error)
{
    SkepSlice slices[256];
    for (size_t count = G_N_ELEMENTS(slices), bad = 0;; count = G_N_ELEMENTS(slices)) {
        if (!skep_records_next(records, slices, &count, error))
            return false;
        if (count == 0)
            return true;
        if (!visit(data, slices, count, &bad, error))
            return skep_records_fail_at(records, slices[bad], error);
    }
}

static bool visit_range(const Visit *visit, const TextLayout *layout, uint64_t start, uint64_t end,
                        GError **error)
{
    g_autoptr(TextRecords) records =
        skep_records_open(visit->context, visit->file, layout, start, end, false, error);
    SkepSlice header;
    if (records == NULL || (layout->has_header && start == 0 &&
                            !skep_records_next(records, &header, &(size_t){ 1 }, error)))
        return false;
    return skep_text_visit_records(records, visit->visit, visit->data, error);
}

static bool visit_file(const Visit *visit, const TextLayout *layout, uint64_t share, GError **error)
{
    uint64_t size = skep_file_status(visit->file)->identity.size;
    if (layout->whole_file || layout->quoted_breaks || layout->n_trailing > 0 || size <= share ||
        !skep_text_stream_is_plain(visit->file, layout->encoding))
        return visit_range(visit, layout, 0, share, error);
    if (!visit_range(visit, layout, 0, share / 2, error))
        return false;
    for (uint64_t place = 1; place <= N_PLACES; place++) {
        uint64_t end = size - (size - share / 2) / N_PLACES * (N_PLACES - place);
        if (!visit_range(visit, layout, end - share / 2 / N_PLACES, end, error))
            return false;
    }
    return true;
}

bool skep_text_visit(const SkepContext *context, SkepFile *const *files, size_t n_files,
                     const TextLayout *layout, uint64_t most_bytes, TextVisitor visit, void *data,
                     GError **error)
{
    for (size_t i = 0; i < n_files; i++) {
        uint64_t share =
            most_bytes == UINT64_MAX ? most_bytes : MAX(most_bytes / n_files, SMALLEST_SHARE);
        if (!visit_file(&(Visit){ context, files[i], visit, data }, layout, share, error))
            return skep_fail_in_file(error, files[i]);
    }
    return true;
}

bool skep_text_first_record(SkepContext *context, SkepFile *const *files, size_t n_files,
                            const TextLayout *layout, bool strict, SkepSlice *record,
                            GError **error)
{
    *record = (SkepSlice){ 0 };
    for (size_t i = 0; i < n_files && record->bytes == NULL; i++) {
        g_autoptr(TextRecords) records = skep_records_open_all(context, files[i], layout, error);
        SkepSlice first = { 0 };
        size_t count = 1;
        if (records == NULL || !skep_records_next(records, &first, &count, error) ||
            !skep_text_check_encoding(records, context->arena, &first, count, !strict, error))
            return skep_fail_in_file(error, files[i]);
        if (count > 0)
            *record = (SkepSlice){ skep_arena_strndup(context->arena, first.bytes, first.length),
                                   first.length };
    }
    return true;
}
