/* result_buffer.c - the rows of a result that are kept, and the client's cursor in them.
 *
 * Each chunk has a place among all the rows and among all the bytes of the result. Entries run
 * from `head`, the oldest that is kept. Those before `spooled_bytes` are in the spool, and have a
 * chunk only while they are in the range that was last read back. */
#include "service/operation/result_buffer.h"

/* Java clients refuse a message of 100 MB. */
#define MAX_FETCH_BYTES ((size_t) 16 << 20)
#define READ_AHEAD_BYTES ((size_t) 4 << 20)
/* What a chunk costs beyond its size, so that many tiny ones fill the buffer too. */
#define CHUNK_OVERHEAD 256

typedef struct {
    size_t first_row, n_rows;
    size_t first_byte, size;
    SkepRowChunk *chunk;
} Entry;

typedef struct {
    size_t start, end;
} Range;

struct SkepResultBuffer {
    size_t capacity;
    GArray *entries;
    size_t head;
    size_t n_rows, n_bytes; /* ever added */
    bool complete;
    size_t resident_bytes;
    size_t spooled_bytes;
    Range batch;     /* the rows of the last fetch */
    size_t keep_row; /* where a FETCH_PRIOR of the same size would begin */
    Range wanted;    /* the rows that a fetch found in the spool */
    Range loaded;    /* the bytes last read back */
};

static Entry *entry_at(const SkepResultBuffer *buffer, size_t index)
{
    return &g_array_index(buffer->entries, Entry, index);
}

/* The first entry that ends after both the row and the byte; the number of entries if none. */
static size_t find_entry(const SkepResultBuffer *buffer, size_t row, size_t byte)
{
    size_t low = buffer->head;
    size_t high = buffer->entries->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Entry *entry = entry_at(buffer, middle);
        if (entry->first_row + entry->n_rows > row && entry->first_byte + entry->size > byte)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static size_t bytes_from(const SkepResultBuffer *buffer, size_t index)
{
    return index == buffer->entries->len ? 0
                                         : buffer->n_bytes - entry_at(buffer, index)->first_byte;
}

static void set_chunk(SkepResultBuffer *buffer, Entry *entry, SkepRowChunk *chunk)
{
    if (entry->chunk != NULL)
        buffer->resident_bytes -= entry->size;
    skep_row_chunk_unref(entry->chunk);
    entry->chunk = chunk;
    if (chunk != NULL)
        buffer->resident_bytes += entry->size;
}

static void forget_before(SkepResultBuffer *buffer, size_t index)
{
    for (; buffer->head < index; buffer->head++)
        set_chunk(buffer, entry_at(buffer, buffer->head), NULL);
    if (buffer->head > buffer->entries->len / 2) {
        g_array_remove_range(buffer->entries, 0, buffer->head);
        buffer->head = 0;
    }
}

/* What is kept must be without gaps, so spooled rows go with the first that is not spooled. */
static void make_room(SkepResultBuffer *buffer)
{
    if (buffer->n_bytes <= buffer->capacity)
        return;
    size_t first_that_fits = find_entry(buffer, 0, buffer->n_bytes - buffer->capacity);
    size_t first_kept = MIN(first_that_fits, find_entry(buffer, buffer->keep_row, 0));
    if (first_kept > find_entry(buffer, 0, buffer->spooled_bytes))
        forget_before(buffer, first_kept);
}

SkepResultBuffer *skep_result_buffer_new(size_t capacity)
{
    SkepResultBuffer *buffer = g_new0(SkepResultBuffer, 1);
    buffer->capacity = capacity;
    buffer->entries = g_array_new(false, false, sizeof(Entry));
    return buffer;
}

void skep_result_buffer_free(SkepResultBuffer *buffer)
{
    if (buffer == NULL)
        return;
    forget_before(buffer, buffer->entries->len);
    g_array_unref(buffer->entries);
    g_free(buffer);
}

void skep_result_buffer_add(SkepResultBuffer *buffer, SkepRowChunk *chunk)
{
    Entry entry = { buffer->n_rows, chunk->n_rows, buffer->n_bytes, chunk->size + CHUNK_OVERHEAD };
    set_chunk(buffer, &entry, chunk);
    g_array_append_val(buffer->entries, entry);
    buffer->n_rows += entry.n_rows;
    buffer->n_bytes += entry.size;
    make_room(buffer);
}

void skep_result_buffer_complete(SkepResultBuffer *buffer)
{
    buffer->complete = true;
}

static size_t unread_bytes_in_memory(const SkepResultBuffer *buffer)
{
    return bytes_from(buffer, find_entry(buffer, buffer->batch.end, buffer->spooled_bytes));
}

bool skep_result_buffer_is_full(const SkepResultBuffer *buffer)
{
    return unread_bytes_in_memory(buffer) >= buffer->capacity;
}

bool skep_result_buffer_is_half_empty(const SkepResultBuffer *buffer)
{
    return unread_bytes_in_memory(buffer) <= buffer->capacity / 2;
}

size_t skep_result_buffer_resident_bytes(const SkepResultBuffer *buffer)
{
    return buffer->resident_bytes;
}

static size_t start_of(const SkepResultBuffer *buffer, const SkepFetch *fetch)
{
    if (fetch->orientation == SKEP_T_FETCH_ORIENTATION_FIRST)
        return 0;
    if (fetch->orientation == SKEP_T_FETCH_ORIENTATION_PRIOR)
        return buffer->batch.start - MIN(buffer->batch.start, fetch->max_rows);
    return buffer->batch.end;
}

/* The rows of `entry` that lie in `rows`, counted from the entry's first. */
static Range overlap(const Entry *entry, Range rows)
{
    return (Range){ MAX(rows.start, entry->first_row) - entry->first_row,
                    MIN(rows.end - entry->first_row, entry->n_rows) };
}

/* Shortens `rows` to those that there are and that fit in a reply. Returns whether more would
 * make no difference. */
static bool fit_reply(const SkepResultBuffer *buffer, Range *rows)
{
    size_t room = MIN(MAX_FETCH_BYTES, buffer->capacity / 2);
    for (size_t i = find_entry(buffer, rows->start, 0); i < buffer->entries->len; i++) {
        const Entry *entry = entry_at(buffer, i);
        Range part = overlap(entry, *rows);
        size_t row_size = entry->size / entry->n_rows + 1;
        if ((part.end - part.start) * row_size > room) {
            rows->end = MAX(entry->first_row + part.start + room / row_size, rows->start + 1);
            return true;
        }
        if (entry->first_row + part.end == rows->end)
            return true;
        room -= (part.end - part.start) * row_size;
    }
    rows->end = buffer->n_rows;
    return buffer->complete;
}

static Range entries_of(const SkepResultBuffer *buffer, Range rows)
{
    size_t first = find_entry(buffer, rows.start, 0);
    return (Range){ first,
                    rows.end > rows.start ? find_entry(buffer, rows.end - 1, 0) + 1 : first };
}

static bool is_resident(const SkepResultBuffer *buffer, Range entries)
{
    for (size_t i = entries.start; i < entries.end; i++) {
        if (entry_at(buffer, i)->chunk == NULL)
            return false;
    }
    return true;
}

static bool check_kept(const SkepResultBuffer *buffer, size_t row, GError **error)
{
    size_t first_kept = buffer->head < buffer->entries->len
                            ? entry_at(buffer, buffer->head)->first_row
                            : buffer->n_rows;
    return row >= first_kept ||
           skep_fail(error, SKEP_ERROR_INVALID_CURSOR__POSITION_NOT_AVAILABLE,
                     "Cannot go back to row %zu: the rows before %zu are no longer kept. Run the "
                     "query again, or raise skep.result.bufferSize.",
                     row, first_kept);
}

SkepFetchStatus skep_result_buffer_fetch(SkepResultBuffer *buffer, const SkepFetch *fetch,
                                         SkepTRowSet *rows, GError **error)
{
    Range batch = { .start = start_of(buffer, fetch) };
    if (!check_kept(buffer, batch.start, error))
        return SKEP_FETCH_FAILED;
    batch.end = batch.start + fetch->max_rows;
    bool whole = fetch->max_rows == 0 || fit_reply(buffer, &batch);
    /* With the buffer over half full, the producer may be paused, and waiting could be in vain. */
    bool takes_fewer = fetch->takes_fewer || !skep_result_buffer_is_half_empty(buffer);
    if (!whole && (batch.end == batch.start || !takes_fewer))
        return SKEP_FETCH_NEEDS_ROWS;
    Range entries = entries_of(buffer, batch);
    if (!is_resident(buffer, entries)) {
        buffer->wanted = batch;
        return SKEP_FETCH_NEEDS_SPOOL;
    }

    rows->startRowOffset = (int64_t) batch.start;
    for (size_t i = entries.start; i < entries.end; i++) {
        const Entry *entry = entry_at(buffer, i);
        Range part = overlap(entry, batch);
        skep_row_set_add(rows, entry->chunk, part.start, part.end - part.start);
    }
    buffer->batch = batch;
    if (batch.end > batch.start)
        buffer->keep_row = batch.start - MIN(batch.start, batch.end - batch.start);
    return SKEP_FETCH_DONE;
}

static void add_to_transfer(SkepTransfer *transfer, const Entry *entry)
{
    SkepRowChunk *chunk = transfer->is_write ? skep_row_chunk_ref(entry->chunk) : NULL;
    SkepSpoolItem item = { entry->first_byte, entry->size - CHUNK_OVERHEAD, chunk };
    g_array_append_val(transfer->items, item);
}

SkepTransfer *skep_result_buffer_plan_read(const SkepResultBuffer *buffer)
{
    SkepTransfer *transfer = skep_transfer_new(false);
    size_t n_bytes = 0;
    size_t end = find_entry(buffer, 0, buffer->spooled_bytes);
    for (size_t i = find_entry(buffer, buffer->wanted.start, 0); i < end; i++) {
        const Entry *entry = entry_at(buffer, i);
        if (entry->first_row >= buffer->wanted.end && n_bytes >= READ_AHEAD_BYTES)
            break;
        add_to_transfer(transfer, entry);
        n_bytes += entry->size;
    }
    return transfer;
}

SkepTransfer *skep_result_buffer_plan_write(const SkepResultBuffer *buffer)
{
    SkepTransfer *transfer = skep_transfer_new(true);
    for (size_t i = find_entry(buffer, 0, buffer->spooled_bytes); i < buffer->entries->len; i++)
        add_to_transfer(transfer, entry_at(buffer, i));
    return transfer;
}

static void unload(SkepResultBuffer *buffer)
{
    size_t end = find_entry(buffer, 0, buffer->loaded.end);
    for (size_t i = find_entry(buffer, 0, buffer->loaded.start); i < end; i++)
        set_chunk(buffer, entry_at(buffer, i), NULL);
    buffer->loaded = (Range){ 0, 0 };
}

void skep_result_buffer_apply(SkepResultBuffer *buffer, const SkepTransfer *transfer)
{
    unload(buffer);
    for (guint i = 0; i < transfer->items->len; i++) {
        const SkepSpoolItem *item = &g_array_index(transfer->items, SkepSpoolItem, i);
        size_t end = item->offset + item->size + CHUNK_OVERHEAD;
        if (transfer->is_write)
            buffer->spooled_bytes = end;
        else
            buffer->loaded = (Range){ i == 0 ? item->offset : buffer->loaded.start, end };
        /* The entry may have been forgotten meanwhile. */
        size_t index = find_entry(buffer, 0, item->offset);
        if (index < buffer->entries->len && entry_at(buffer, index)->first_byte == item->offset)
            set_chunk(buffer, entry_at(buffer, index),
                      transfer->is_write ? NULL : skep_row_chunk_ref(item->chunk));
    }
}
