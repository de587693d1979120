/* upload.c - writing an object: in one request if it is small, and else part by part, while the
 * writer goes on. */
#include <limits.h>

#include "storage/fs/s3/multipart.h"

#define MOST_PARTS_IN_FLIGHT 3
/* S3 takes 10,000 parts, so they grow. */
#define PARTS_OF_ONE_SIZE 1000

typedef struct {
    SkepOutputFile base;
    SkepObjectStore *store;
    char *path;
    char *target, *note; /* NULL unless it is staged */
    size_t part_size;
    char *buffer;
    size_t n_buffered;
    S3Multipart multipart;
    GQueue in_flight; /* S3Requests, whose bodies are buffers */
    bool is_synced;
} Upload;

static S3Request *put_request(SkepObjectStore *store, const char *path, const char *bytes,
                              size_t size, GError **error)
{
    S3Request *request = skep_s3_request_new(store, "PUT", "write", path, error);
    if (request == NULL)
        return NULL;
    request->body = size > 0 ? bytes : "";
    request->body_size = size;
    skep_s3_add_encryption(request);
    return request;
}

bool skep_s3_put(SkepObjectStore *store, const char *path, const char *bytes, size_t size,
                 GError **error)
{
    g_autoptr(S3Request) request = put_request(store, path, bytes, size, error);
    return request != NULL && skep_s3_run(request, error);
}

/* The object carries a mark of its maker, in case the answer to the first attempt is lost. */
static bool put_exclusively(const Upload *upload, GError **error)
{
    g_autoptr(S3Request) request =
        put_request(upload->store, upload->path, upload->buffer, upload->n_buffered, error);
    if (request == NULL)
        return false;
    g_autofree char *maker = g_uuid_string_random();
    skep_s3_add_header(request, "if-none-match:*");
    skep_s3_add_header(request, S3_MAKER_HEADER ":%s", maker);
    if (skep_s3_run(request, NULL) || request->status != 412)
        return skep_s3_wait(request, error);
    g_autoptr(S3Request) head =
        skep_s3_request_new(upload->store, "HEAD", "examine", upload->path, error);
    return head != NULL && skep_s3_run(head, error) &&
           (g_strcmp0(head->maker, maker) == 0 ||
            skep_fail(error, SKEP_ERROR_PATH_ALREADY_EXISTS, "The path %s already exists.",
                      upload->path));
}

static void free_part(void *data)
{
    S3Request *request = data;
    char *buffer = (char *) request->body;
    skep_s3_request_free(request);
    skep_buffer_free(buffer);
}

static bool await_parts(Upload *upload, size_t n_left, GError **error)
{
    bool is_sent = true;
    while (is_sent && upload->in_flight.length > n_left) {
        S3Request *request = g_queue_pop_head(&upload->in_flight);
        is_sent = skep_multipart_add_part(&upload->multipart, request, error);
        free_part(request);
    }
    return is_sent;
}

/* The note comes before any part, so a crash can leave behind no more than an empty upload. */
static bool begin_multipart(Upload *upload, GError **error)
{
    if (upload->note == NULL)
        return skep_multipart_begin(&upload->multipart, upload->store, upload->path, error);
    return skep_multipart_begin(&upload->multipart, upload->store, upload->target, error) &&
           skep_multipart_note(&upload->multipart, upload->note, error);
}

static bool send_part(Upload *upload, GError **error)
{
    if ((upload->multipart.path == NULL && !begin_multipart(upload, error)) ||
        !await_parts(upload, MOST_PARTS_IN_FLIGHT - 1, error))
        return false;
    S3Request *request = skep_multipart_request(&upload->multipart, error);
    if (request == NULL)
        return false;
    request->body = g_steal_pointer(&upload->buffer);
    request->body_size = upload->n_buffered;
    upload->n_buffered = 0;
    skep_s3_start(request);
    g_queue_push_tail(&upload->in_flight, request);
    if (upload->multipart.n_requested % PARTS_OF_ONE_SIZE == 0)
        upload->part_size *= 2;
    return true;
}

static bool write_object(SkepOutputFile *file, const void *bytes, size_t size, GError **error)
{
    Upload *upload = (Upload *) file;
    if (upload->is_synced)
        return skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot append to the object %s.",
                         upload->path);
    for (size_t done = 0; done < size;) {
        if (upload->n_buffered == upload->part_size && !send_part(upload, error))
            return false;
        size_t length = MIN(size - done, upload->part_size - upload->n_buffered);
        size_t needed = upload->multipart.id ? upload->part_size : upload->n_buffered + length;
        if (!skep_buffer_reserve(skep_s3_memory(upload->store), &upload->buffer, needed, error))
            return false;
        memcpy(upload->buffer + upload->n_buffered, (const char *) bytes + done, length);
        upload->n_buffered += length;
        done += length;
    }
    return true;
}

static bool end_multipart(Upload *upload, GError **error)
{
    if (!send_part(upload, error) || !await_parts(upload, 0, error))
        return false;
    return upload->note != NULL ? skep_multipart_note(&upload->multipart, upload->note, error)
                                : skep_multipart_complete(&upload->multipart, error);
}

static bool sync_object(SkepOutputFile *file, GError **error)
{
    Upload *upload = (Upload *) file;
    if (upload->is_synced)
        return true;
    if (upload->multipart.id != NULL)
        upload->is_synced = end_multipart(upload, error);
    else if (upload->target == NULL)
        upload->is_synced = put_exclusively(upload, error);
    else
        upload->is_synced =
            skep_s3_put(upload->store, upload->path, upload->buffer, upload->n_buffered, error);
    return upload->is_synced;
}

static void close_object(SkepOutputFile *file)
{
    Upload *upload = (Upload *) file;
    g_queue_clear_full(&upload->in_flight, free_part);
    if (!upload->is_synced && upload->multipart.id != NULL)
        skep_multipart_abort(&upload->multipart, NULL);
    skep_multipart_clear(&upload->multipart);
    skep_buffer_free(upload->buffer);
    g_free(upload->note);
    g_free(upload->target);
    g_free(upload->path);
    g_free(upload);
}

static Upload *upload_new(SkepFileSystem *fs, const char *path, GError **error)
{
    if (!skep_s3_backend.check_change(fs, path, false, error))
        return NULL;
    const S3Bucket *bucket = skep_s3_find_bucket(fs->store, path, error);
    if (bucket == NULL)
        return NULL;
    Upload *upload = g_new(Upload, 1);
    *upload = (Upload){
        .base = { write_object, sync_object, close_object },
        .store = fs->store,
        .path = g_strdup(path),
        .part_size = bucket->part_size,
    };
    return upload;
}

SkepOutputFile *skep_s3_create(SkepFileSystem *fs, const char *path, GError **error)
{
    return skep_s3_check_free(fs, path, error) ? (SkepOutputFile *) upload_new(fs, path, error)
                                               : NULL;
}

/* Stores that keep objects as files refuse a longer name, and would do so only at the commit. */
static bool check_names(const char *path, GError **error)
{
    for (const char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        if (strcspn(slash + 1, "/") > NAME_MAX)
            return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                             "The path %.300s is too long: a name in it may have %d bytes.", path,
                             NAME_MAX);
    }
    return true;
}

SkepOutputFile *skep_fs_stage_object(SkepFileSystem *fs, const char *staged, const char *target,
                                     GError **error)
{
    Upload *upload =
        check_names(target, error) && skep_s3_backend.check_change(fs, target, false, error)
            ? upload_new(fs, staged, error)
            : NULL;
    if (upload == NULL)
        return NULL;
    upload->target = g_strdup(target);
    upload->note = g_strconcat(staged, S3_NOTE_SUFFIX, NULL);
    return &upload->base;
}
