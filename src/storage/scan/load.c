/* load.c - decodes the columns of a piece into chunks, and offers them to the cache. */
#include "storage/scan/internal.h"

/* How often a load makes sure that the cache still has room. */
#define BLOCKS_BETWEEN_CHECKS 16
/* From here on, a column fills most of a huge page. */
#define LARGE_TABLE_ROWS 1000000

typedef struct {
    const SkepScan *scan;
    size_t *columns; /* the scan's, for each one that is loaded */
    SkepField *fields;
    SkepChunkBuilder **builders;
    size_t n_columns;
    uint64_t evicts_before;
    double row_bytes;
} Load;

static void choose_columns(Load *load, SkepChunk *const *chunks)
{
    const SkepScan *scan = load->scan;
    load->evicts_before = UINT64_MAX;
    for (size_t i = 0; i < scan->n_columns; i++) {
        const SkepScanColumn *column = &scan->columns[i];
        /* Text is split into all its fields anyway, and is not mixed with cached columns. */
        bool is_wanted = column->is_admitted || !scan->relation->format->columnar;
        if (chunks[i] != NULL || column->cached == NULL || !is_wanted)
            continue;
        load->fields[load->n_columns] = scan->fields[column->index];
        load->columns[load->n_columns++] = i;
        load->evicts_before = MIN(load->evicts_before, column->evicts_before);
        load->row_bytes += column->row_bytes;
    }
}

static bool has_room(const Load *load, size_t n_rows)
{
    double bytes = MIN(load->row_bytes * (double) n_rows, (double) skep_memory_limit());
    return skep_cache_make_room(load->scan->relation->cache, (size_t) bytes, load->evicts_before);
}

static void start_builders(Load *load, SkepArena *arena, size_t expected_rows)
{
    for (size_t i = 0; i < load->n_columns; i++) {
        const SkepScanColumn *column = &load->scan->columns[load->columns[i]];
        SkepColumnDictionary *dictionary =
            skep_cached_column_dictionary(column->cached, column->dictionary_slots);
        load->builders[i] =
            skep_chunk_builder_new(arena, skep_cache_memory(load->scan->relation->cache),
                                   column->attribute->type, dictionary, expected_rows);
        skep_column_dictionary_unref(dictionary);
    }
}

static bool read_blocks(Load *load, SkepPieceReader *reader)
{
    const SkepContext *context = load->scan->context;
    const SkepFormat *format = load->scan->relation->format;
    g_autoptr(SkepArena) scratch = skep_arena_new(context->memory);
    for (size_t n_blocks = 1;; n_blocks++) {
        size_t n_rows;
        if (!skep_context_check(context, NULL) || !format->advance(reader, &n_rows, NULL))
            return false;
        if (n_rows == 0)
            return true;
        for (size_t i = 0; i < load->n_columns; i++) {
            SkepVector vector;
            skep_arena_reset(scratch);
            size_t depth = load->scan->columns[load->columns[i]].depth;
            if (!skep_read_stored_column(format, reader, i, depth, NULL, n_rows, scratch, &vector,
                                         NULL))
                return false;
            skep_chunk_builder_append(load->builders[i], scratch, &vector, n_rows);
        }
        if (n_blocks % BLOCKS_BETWEEN_CHECKS == 0 && !has_room(load, 0))
            return false;
    }
}

static bool lacks_admitted_chunk(const SkepScan *scan, SkepChunk *const *chunks)
{
    for (size_t i = 0; i < scan->n_columns; i++) {
        if (chunks[i] == NULL && scan->columns[i].is_admitted)
            return true;
    }
    return false;
}

void skep_scan_load_piece(const SkepScan *scan, SkepFileHandle *handle, size_t piece,
                          SkepChunk **chunks)
{
    const SkepCachedFile *file = scan->relation->state->files[handle->index];
    if (file->serial == 0 || !lacks_admitted_chunk(scan, chunks))
        return;
    g_autoptr(SkepArena) arena = skep_arena_new(scan->context->memory);
    Load load = {
        .scan = scan,
        .columns = skep_new_array(arena, size_t, scan->n_columns),
        .fields = skep_new_array(arena, SkepField, scan->n_columns),
        .builders = skep_new_array(arena, SkepChunkBuilder *, scan->n_columns),
    };
    choose_columns(&load, chunks);
    const SkepFooter *footer = file->footer;
    size_t n_rows = footer->piece_rows == NULL ? 0 : (size_t) footer->piece_rows[piece];
    if (!has_room(&load, MAX(n_rows, SKEP_VECTOR_SIZE)))
        return;

    SkepReadRequest request = {
        .context = scan->context,
        .columns = load.fields,
        .n_columns = load.n_columns,
    };
    SkepPieceReader *reader = skep_file_handle_read(handle, &request, piece, NULL);
    if (reader == NULL)
        return;
    start_builders(&load, arena, n_rows);
    bool is_whole = read_blocks(&load, reader);
    scan->relation->format->close_piece(reader);
    for (size_t i = 0; is_whole && i < load.n_columns; i++) {
        size_t column = load.columns[i];
        chunks[column] = skep_cached_column_add_chunk(
            scan->columns[column].cached, file, piece, load.builders[i],
            scan->relation->state->n_rows >= LARGE_TABLE_ROWS);
    }
}
