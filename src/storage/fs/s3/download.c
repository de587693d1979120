/* download.c - reading an object by ranges, each of them tied to the ETag that was listed.
 *
 * A read is served from spans. Some were asked for ahead, and stay until the file is closed. The
 * others are windows around reads that nobody announced; they grow while reading goes straight on.
 */
#include "storage/fs/s3/s3.h"

#define SMALLEST_WINDOW ((size_t) 128 << 10)
#define LARGEST_WINDOW ((size_t) 8 << 20)
#define N_WINDOWS 16
/* Bytes that nobody wants are cheaper than a further request, up to here. */
#define LARGEST_GAP ((uint64_t) 256 << 10)
#define LARGEST_REQUEST ((uint64_t) 4 << 20)

typedef struct {
    SkepExtent extent;
    char *bytes;
    S3Request *request; /* NULL once the bytes are known to be there */
} Span;

typedef struct {
    SkepFile base;
    SkepObjectStore *store;
    SkepMoveFinder finder;

    GMutex mutex; /* guards what follows */
    SkepArena *arena;
    SkepFileStatus place; /* where the content is now */
    size_t n_moves_tried;
    GArray *spans; /* the windows first */
    size_t next_window;
} Download;

static uint64_t end_of(SkepExtent extent)
{
    return extent.offset + extent.size;
}

static Span *span_at(const Download *download, size_t index)
{
    return &g_array_index(download->spans, Span, index);
}

static void clear_span(void *data)
{
    Span *span = data;
    skep_s3_request_free(span->request);
    skep_buffer_free(span->bytes);
    *span = (Span){ 0 };
}

static Span *find_span(const Download *download, uint64_t offset)
{
    for (size_t i = download->spans->len; i-- > 0;) {
        Span *span = span_at(download, i);
        if (span->extent.offset <= offset && offset < end_of(span->extent))
            return span;
    }
    return NULL;
}

static bool start_span(Download *download, Span *span, SkepExtent extent, SkepWaker waker,
                       GError **error)
{
    const SkepFileStatus *place = &download->place;
    g_autoptr(S3Request) request =
        skep_s3_request_new(download->store, "GET", "read", place->path, error);
    char *bytes =
        request ? skep_buffer_new(skep_s3_memory(download->store), extent.size, error) : NULL;
    if (bytes == NULL)
        return false;
    skep_s3_add_header(request, "range:bytes=%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT,
                       extent.offset, end_of(extent) - 1);
    if (place->etag[0] != '\0')
        skep_s3_add_header(request, "if-match:\"%s\"", place->etag);
    request->destination = bytes;
    request->destination_size = extent.size;
    request->waker = waker;
    skep_s3_start(request);
    *span = (Span){ extent, bytes, g_steal_pointer(&request) };
    return true;
}

static Span *start_window(Download *download, uint64_t offset, size_t size, GError **error)
{
    Span *window = NULL;
    for (size_t i = 0; i < N_WINDOWS && window == NULL; i++) {
        if (offset > 0 && end_of(span_at(download, i)->extent) == offset)
            window = span_at(download, i);
    }
    uint64_t file_size = download->base.status.identity.size;
    size_t wanted = MAX(size, window == NULL ? 0 : 2 * window->extent.size);
    SkepExtent extent = { offset, CLAMP(wanted, SMALLEST_WINDOW, LARGEST_WINDOW) };
    extent.size = MIN(extent.size, file_size - (window == NULL ? 0 : offset));
    extent.offset = MIN(offset, file_size - extent.size); /* footers are read backwards */
    if (window == NULL)
        window = span_at(download, download->next_window++ % N_WINDOWS);
    clear_span(window);
    return start_span(download, window, extent, (SkepWaker){ 0 }, error) ? window : NULL;
}

/* A copy may have another ETag, so it is known by its place and its size. */
static bool follow_move(Download *download, GError **error)
{
    const SkepFileStatus *listed = &download->base.status;
    g_autoptr(GPtrArray) places =
        download->finder.find ? download->finder.find(download->finder.data, listed->path) : NULL;
    while (places != NULL && download->n_moves_tried < places->len) {
        SkepFileStatus moved;
        if (!skep_s3_head(download->store, download->arena, places->pdata[download->n_moves_tried],
                          &moved, error))
            return false;
        download->n_moves_tried++;
        if (moved.path != NULL && moved.identity.size == listed->identity.size) {
            download->place = moved;
            return true;
        }
    }
    return skep_fail(error, SKEP_ERROR_FAILED_READ_FILE__FILE_NOT_EXIST,
                     "Another program removed or replaced %s while the statement was reading it. "
                     "Run the statement again.",
                     listed->path);
}

/* Leaves the span empty if its bytes have to be asked for again, at another place. */
static bool await_span(Download *download, Span *span, GError **error)
{
    g_autoptr(S3Request) request = g_steal_pointer(&span->request);
    if (request == NULL || skep_s3_wait(request, NULL))
        return true;
    clear_span(span);
    if (request->status != 404 && request->status != 412)
        return skep_s3_wait(request, error);
    return strcmp(request->path, download->place.path) != 0 || follow_move(download, error);
}

static bool read_object(SkepFile *file, uint64_t offset, void *bytes, size_t size, GError **error)
{
    Download *download = (Download *) file;
    if (size > file->status.identity.size - MIN(offset, file->status.identity.size))
        return skep_file_fail_short(error, file, offset + size);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&download->mutex);
    for (size_t done = 0; done < size;) {
        uint64_t at = offset + done;
        Span *span = find_span(download, at);
        if (span == NULL)
            span = start_window(download, at, size - done, error);
        if (span == NULL || !await_span(download, span, error))
            return false;
        if (span->bytes == NULL)
            continue;
        size_t length = MIN(size - done, end_of(span->extent) - at);
        memcpy((char *) bytes + done, span->bytes + (at - span->extent.offset), length);
        done += length;
    }
    return true;
}

static void close_object(SkepFile *file)
{
    Download *download = (Download *) file;
    g_array_unref(download->spans);
    g_mutex_clear(&download->mutex);
    skep_arena_free(download->arena);
}

SkepFile *skep_fs_open_object(SkepFileSystem *fs, const SkepFileStatus *listed,
                              SkepMoveFinder finder, GError **error)
{
    if (!skep_sandbox_check_object(fs, listed->path, SKEP_ACCESS_READ, error))
        return NULL;
    SkepArena *arena = skep_arena_new(NULL);
    SkepFileStatus status = *listed;
    status.path = skep_arena_strdup(arena, listed->path);
    status.etag = skep_arena_strdup(arena, listed->etag);
    Download *download = skep_new(arena, Download);
    *download = (Download){
        .base = { read_object, close_object, status },
        .store = fs->store,
        .finder = finder,
        .arena = arena,
        .place = status,
        .spans = g_array_set_size(g_array_new(false, true, sizeof(Span)), N_WINDOWS),
    };
    g_array_set_clear_func(download->spans, clear_span);
    g_mutex_init(&download->mutex);
    return &download->base;
}

SkepFile *skep_s3_open(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepFileStatus status;
    if (!skep_s3_stat(fs, arena, path, &status, error))
        return NULL;
    if (!status.is_directory)
        return skep_fs_open_object(fs, &status, (SkepMoveFinder){ 0 }, error);
    skep_error_set(error, SKEP_ERROR_IO_ERROR, SKEP_NO_SPAN, "Cannot read %s: it is a directory.",
                   path);
    return NULL;
}

/* Fetching ahead. */

static bool holds(const Download *download, SkepExtent extent)
{
    for (uint64_t at = extent.offset; at < end_of(extent);) {
        const Span *span = find_span(download, at);
        if (span == NULL)
            return false;
        at = end_of(span->extent);
    }
    return true;
}

bool skep_object_holds(SkepFile *file, SkepExtent extent)
{
    Download *download = (Download *) file;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&download->mutex);
    return holds(download, extent);
}

static int compare_extents(gconstpointer a, gconstpointer b)
{
    uint64_t first = ((const SkepExtent *) a)->offset;
    uint64_t second = ((const SkepExtent *) b)->offset;
    return (first > second) - (first < second);
}

/* The extents come from a footer, which may lie. */
static GArray *merge_missing(const Download *download, GArray *extents)
{
    uint64_t file_size = download->base.status.identity.size;
    GArray *merged = g_array_new(false, false, sizeof(SkepExtent));
    SkepExtent *last = NULL;
    g_array_sort(extents, compare_extents);
    for (guint i = 0; i < extents->len; i++) {
        SkepExtent extent = g_array_index(extents, SkepExtent, i);
        extent.size = MIN(extent.size, file_size - MIN(extent.offset, file_size));
        if (holds(download, extent))
            continue;
        if (last != NULL && extent.offset <= end_of(*last) + LARGEST_GAP) {
            last->size = MAX(last->size, end_of(extent) - last->offset);
            continue;
        }
        g_array_append_val(merged, extent);
        last = &g_array_index(merged, SkepExtent, merged->len - 1);
    }
    return merged;
}

size_t skep_object_fetch(SkepFile *file, GArray *extents, size_t most_bytes, SkepWaker waker)
{
    Download *download = (Download *) file;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&download->mutex);
    g_autoptr(GArray) merged = merge_missing(download, extents);
    size_t n_bytes = 0;
    for (guint i = 0; i < merged->len; i++) {
        SkepExtent rest = g_array_index(merged, SkepExtent, i);
        while (rest.size > 0) {
            uint64_t n_requests = (rest.size + LARGEST_REQUEST - 1) / LARGEST_REQUEST;
            SkepExtent extent = { rest.offset, rest.size / n_requests };
            Span span;
            if (n_bytes + extent.size > most_bytes ||
                !start_span(download, &span, extent, waker, NULL))
                return n_bytes;
            g_array_append_val(download->spans, span);
            n_bytes += extent.size;
            rest = (SkepExtent){ end_of(extent), rest.size - extent.size };
        }
    }
    return n_bytes;
}

bool skep_object_is_fetching(SkepFile *file)
{
    Download *download = (Download *) file;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&download->mutex);
    for (size_t i = N_WINDOWS; i < download->spans->len; i++) {
        const S3Request *request = span_at(download, i)->request;
        if (request != NULL && !request->is_done)
            return true;
    }
    return false;
}
