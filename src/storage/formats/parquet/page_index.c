/* page_index.c - what a chunk's column and offset indexes claim about a range of its rows. */
#include "storage/formats/parquet/page_index.h"

#include "storage/formats/parquet/compact.h"

#define LARGEST_INDEX ((size_t) 1 << 20)

static bool load(SkepArena *arena, SkepFile *file, ParquetExtent extent, SkepInput *input)
{
    if (extent.size == 0 || extent.size > LARGEST_INDEX || extent.offset > INT64_MAX / 2)
        return false;
    void *bytes = skep_arena_alloc(arena, extent.size);
    *input = skep_input(bytes, extent.size);
    return skep_file_read(file, extent.offset, bytes, extent.size, NULL);
}

static void read_offsets(SkepArena *arena, SkepInput *input, ParquetPageIndex *index)
{
    for (CompactStruct fields = { input }; skep_compact_next(&fields);) {
        if (fields.id != 1 || index->pages != NULL)
            continue;
        size_t n_pages = skep_compact_list(&fields, COMPACT_STRUCT);
        for (; index->n_pages < n_pages && !input->failed; index->n_pages++) {
            ParquetIndexedPage page = { 0 };
            for (CompactStruct location = { input }; skep_compact_next(&location);) {
                if (location.id == 3)
                    page.first_row = (uint64_t) skep_compact_integer(&location);
            }
            if (index->n_pages == 0 ? page.first_row != 0
                                    : page.first_row <= index->pages[index->n_pages - 1].first_row)
                skep_input_fail(input);
            index->pages = skep_arena_grow_array(arena, index->pages, index->n_pages, sizeof page);
            index->pages[index->n_pages] = page;
        }
    }
}

static void read_bounds(SkepInput *input, ParquetPageIndex *index, ParquetStatistics *stored)
{
    static const CompactType elements[] = {
        [1] = COMPACT_TRUE,
        [2] = COMPACT_BINARY,
        [3] = COMPACT_BINARY,
        [5] = COMPACT_I64,
    };
    for (size_t i = 0; i < index->n_pages; i++)
        stored[i].n_nulls = stored[i].n_distinct = -1;
    for (CompactStruct fields = { input }; skep_compact_next(&fields);) {
        if ((size_t) fields.id >= G_N_ELEMENTS(elements) || elements[fields.id] == COMPACT_STOP)
            continue;
        if (skep_compact_list(&fields, elements[fields.id]) != index->n_pages)
            skep_input_fail(input);
        for (size_t i = 0; i < index->n_pages; i++) {
            if (fields.id == 1)
                index->pages[i].only_nulls = skep_input_byte(input) == COMPACT_TRUE;
            else if (fields.id == 5)
                stored[i].n_nulls = skep_unzigzag(skep_input_varint(input));
            else
                *(fields.id == 2 ? &stored[i].low : &stored[i].high) =
                    skep_input_take(input, skep_input_varint(input));
        }
    }
}

ParquetPageIndex skep_parquet_page_index_read(SkepArena *arena, const SkepReadRequest *request,
                                              size_t row_group, const ParquetField *field,
                                              const SkepType *wanted)
{
    const ParquetFooter *footer = (const ParquetFooter *) request->footer;
    const ParquetChunk *chunk = &footer->chunks[row_group][field->leaf];
    ParquetPageIndex none = { .type = wanted }, index = none;
    SkepInput offsets, bounds;
    if (!load(arena, request->file, chunk->column_index, &bounds) ||
        !load(arena, request->file, chunk->offset_index, &offsets))
        return none;
    read_offsets(arena, &offsets, &index);
    ParquetStatistics *stored = skep_new_array(arena, ParquetStatistics, index.n_pages);
    read_bounds(&bounds, &index, stored);
    if (offsets.failed || bounds.failed)
        return none;
    for (size_t i = 0; i < index.n_pages; i++) {
        /* Some writers mark pages as all NULL when they merely kept no statistics. */
        if (index.pages[i].only_nulls && (stored[i].n_nulls <= 0 || field->definition == 0))
            return none;
        skep_parquet_convert_statistics(footer, field, &stored[i], wanted,
                                        &index.pages[i].statistics);
    }
    return index;
}

static void widen(SkepPieceStatistics *all, const SkepPieceStatistics *page)
{
    all->low = MIN(all->low, page->low);
    all->high = MAX(all->high, page->high);
    all->low_double = MIN(all->low_double, page->low_double);
    all->high_double = MAX(all->high_double, page->high_double);
    if (skep_string_compare(&page->low_string, &all->low_string) < 0)
        all->low_string = page->low_string;
    if (skep_string_compare(&page->high_string, &all->high_string) > 0)
        all->high_string = page->high_string;
}

bool skep_parquet_page_index_look_up(ParquetPageIndex *index, uint64_t first_row, size_t n_rows,
                                     SkepPieceStatistics *statistics)
{
    while (index->next + 1 < index->n_pages && index->pages[index->next + 1].first_row <= first_row)
        index->next++;
    bool any_null = false;
    statistics->has_bounds = false;
    for (size_t i = index->next;
         i < index->n_pages && index->pages[i].first_row < first_row + n_rows; i++) {
        const ParquetIndexedPage *page = &index->pages[i];
        any_null |= page->statistics.n_nulls != 0;
        if (page->only_nulls)
            continue;
        if (!page->statistics.has_bounds)
            return false;
        if (!statistics->has_bounds)
            *statistics = page->statistics;
        widen(statistics, &page->statistics);
    }
    statistics->n_nulls = !statistics->has_bounds ? (int64_t) n_rows : any_null ? -1 : 0;
    statistics->n_distinct = -1;
    return index->n_pages > 0;
}
