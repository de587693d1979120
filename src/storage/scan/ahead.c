/* ahead.c - fetches the bytes of the coming morsels from an object store, so that no lane holds its
 * thread while it waits for them.
 *
 * What a morsel needs may show only in stages: a file's footer names its pieces, and an ORC
 * stripe's footer its streams. Whatever goes wrong here is left to the cursor, which then reads for
 * itself and reports it. */
#include "storage/fs/path.h"
#include "storage/scan/internal.h"

#define MOST_MORSELS_AHEAD 256
#define MOST_BYTES_AHEAD ((size_t) 128 << 20)
#define MOST_BYTES_OF_MORSEL ((size_t) 256 << 20)
#define USUAL_FOOTER_SIZE ((uint64_t) 128 << 10)
/* Such a file comes whole, in the request for its footer. */
#define SMALL_FILE_SIZE ((uint64_t) 1 << 20)

typedef struct {
    SkepFileHandle handle;
    size_t n_bytes;
    size_t n_stages;
    bool is_asked_for; /* all of it */
} Slot;

struct SkepReadAhead {
    GMutex mutex;
    SkepWaker waker;
    Slot *slots; /* for each morsel */
    size_t n_begun;
    size_t n_bytes;
};

static bool add_piece_extents(const SkepScan *scan, SkepFileHandle *handle,
                              const SkepFooter *footer, size_t piece, GArray *extents)
{
    const SkepRelation *relation = scan->relation;
    g_autofree SkepField *fields = g_new(SkepField, scan->n_fields + 1);
    SkepReadRequest request = {
        .context = scan->context,
        .footer = footer,
        .options = relation->options,
        .schema = relation->state->file_schema,
        .columns = fields,
    };
    for (const SkepScanColumn *column = scan->columns; column < scan->columns + scan->n_columns;
         column++) {
        if (column->source != SKEP_SOURCE_FILE)
            continue;
        SkepChunk *chunk = column->cached == NULL
                               ? NULL
                               : skep_cached_column_chunk(
                                     column->cached, relation->state->files[handle->index], piece);
        if (chunk == NULL)
            fields[request.n_columns++] = scan->fields[column->index];
        g_clear_pointer(&chunk, skep_chunk_unref);
    }
    if (request.n_columns == 0 && (scan->n_fields > 0 || relation->format->columnar))
        return true;
    request.file = skep_file_handle_open(handle, NULL);
    return request.file == NULL || relation->format->find_extents(&request, piece, extents);
}

/* Returns whether they are all that the morsel needs. */
static bool add_extents(const SkepScan *scan, const SkepMorsel *morsel, Slot *slot, GArray *extents)
{
    const SkepRelation *relation = scan->relation;
    if (relation->state->files[morsel->file]->footer == NULL && slot->n_stages == 0) {
        uint64_t size = relation->files[morsel->file].status.identity.size;
        bool is_whole = size <= SMALL_FILE_SIZE || !relation->format->columnar;
        uint64_t offset = is_whole ? 0 : size - USUAL_FOOTER_SIZE;
        g_array_append_vals(extents, &(SkepExtent){ offset, size - offset }, 1);
        return is_whole;
    }
    const SkepFooter *footer = skep_file_handle_footer(&slot->handle, NULL);
    if (footer == NULL)
        return true;
    bool is_whole_file = morsel->piece == SKEP_ALL_PIECES;
    size_t end = is_whole_file ? footer->n_pieces : morsel->piece + 1;
    bool is_complete = true;
    for (size_t piece = is_whole_file ? 0 : morsel->piece; piece < end; piece++) {
        if (!skep_scan_skips_piece(scan, footer, piece))
            is_complete &= add_piece_extents(scan, &slot->handle, footer, piece, extents);
    }
    return is_complete;
}

static bool is_fetching(const Slot *slot)
{
    return slot->handle.file != NULL && skep_object_is_fetching(slot->handle.file);
}

static void advance(const SkepScan *scan, size_t index)
{
    SkepReadAhead *ahead = scan->ahead;
    Slot *slot = &ahead->slots[index];
    const SkepMorsel *morsel = &g_array_index(scan->morsels, SkepMorsel, index);
    size_t most_bytes = MIN(MOST_BYTES_OF_MORSEL, skep_memory_limit() / 32);
    while (!slot->is_asked_for && !is_fetching(slot)) {
        g_autoptr(GArray) extents = g_array_new(false, false, sizeof(SkepExtent));
        bool is_complete = add_extents(scan, morsel, slot, extents);
        size_t n_bytes = 0;
        if (extents->len > 0 && skep_file_handle_open(&slot->handle, NULL) != NULL)
            n_bytes = skep_object_fetch(slot->handle.file, extents, most_bytes - slot->n_bytes,
                                        ahead->waker);
        slot->is_asked_for = is_complete || (n_bytes == 0 && slot->n_stages > 0);
        slot->n_stages++;
        slot->n_bytes += n_bytes;
        ahead->n_bytes += n_bytes;
    }
}

static void begin_next(const SkepScan *scan)
{
    size_t index = scan->ahead->n_begun++;
    size_t file = g_array_index(scan->morsels, SkepMorsel, index).file;
    scan->ahead->slots[index] = (Slot){
        .handle = { scan->relation, file },
        .is_asked_for = !skep_path_is_object(scan->relation->files[file].status.path),
    };
    advance(scan, index);
}

bool skep_scan_is_ready(SkepScan *scan, size_t morsel, bool may_be_last)
{
    SkepReadAhead *ahead = scan->ahead;
    if (ahead == NULL)
        return true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ahead->mutex);
    size_t most_bytes = may_be_last ? 0 : MIN(MOST_BYTES_AHEAD, skep_memory_limit() / 16);
    size_t end = MIN(scan->morsels->len, morsel + MOST_MORSELS_AHEAD);
    while (ahead->n_begun <= morsel)
        begin_next(scan);
    advance(scan, morsel);
    for (size_t i = morsel + 1; i < end && ahead->n_bytes < most_bytes; i++) {
        if (i == ahead->n_begun)
            begin_next(scan);
        advance(scan, i);
    }
    return ahead->slots[morsel].is_asked_for && !is_fetching(&ahead->slots[morsel]);
}

SkepFile *skep_scan_take_fetched(SkepScan *scan, size_t morsel)
{
    SkepReadAhead *ahead = scan->ahead;
    if (ahead == NULL)
        return NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ahead->mutex);
    Slot *slot = &ahead->slots[morsel];
    ahead->n_bytes -= slot->n_bytes;
    slot->n_bytes = 0;
    return g_steal_pointer(&slot->handle.file);
}

void skep_scan_read_ahead(SkepScan *scan, SkepWaker waker)
{
    skep_scan_stop_reading_ahead(scan);
    if (!scan->relation->state->has_objects)
        return;
    scan->ahead = g_new(SkepReadAhead, 1);
    *scan->ahead = (SkepReadAhead){ .waker = waker, .slots = g_new0(Slot, scan->morsels->len) };
    g_mutex_init(&scan->ahead->mutex);
}

void skep_scan_stop_reading_ahead(SkepScan *scan)
{
    SkepReadAhead *ahead = g_steal_pointer(&scan->ahead);
    if (ahead == NULL)
        return;
    for (size_t i = ahead->n_begun; i-- > 0;) /* those that wait go before they can start */
        skep_file_handle_close(&ahead->slots[i].handle);
    g_mutex_clear(&ahead->mutex);
    g_free(ahead->slots);
    g_free(ahead);
}
