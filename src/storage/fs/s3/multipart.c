/* multipart.c - uploads in parts, the notes that let another daemon end them, and copies.
 *
 * A note has three lines: the upload's id, its escaped path, and its parts so far. */
#include "storage/fs/s3/multipart.h"

#define LARGEST_NOTE ((uint64_t) 4 << 20)
/* S3 copies at most 5 GB in one request, and that slowly. */
#define COPIED_PART_SIZE ((uint64_t) 512 << 20)

bool skep_multipart_begin(S3Multipart *upload, SkepObjectStore *store, const char *path,
                          GError **error)
{
    *upload = (S3Multipart){ store, g_strdup(path), NULL, g_string_new(NULL) };
    g_autoptr(S3Request) request = skep_s3_request_new(store, "POST", "write", path, error);
    if (request == NULL)
        return false;
    skep_s3_add_parameter(request, "uploads", "");
    skep_s3_add_encryption(request);
    if (skep_s3_run(request, error))
        upload->id = g_strdup(skep_s3_reply_text(request, "UploadId", error));
    return upload->id != NULL;
}

void skep_multipart_clear(S3Multipart *upload)
{
    if (upload->parts != NULL)
        g_string_free(upload->parts, true);
    g_free(upload->id);
    g_free(upload->path);
    *upload = (S3Multipart){ 0 };
}

static S3Request *request_on(const S3Multipart *upload, const char *method, size_t part,
                             GError **error)
{
    S3Request *request = skep_s3_request_new(upload->store, method, "write", upload->path, error);
    if (request == NULL)
        return NULL;
    g_autofree char *number = g_strdup_printf("%zu", part);
    if (part > 0)
        skep_s3_add_parameter(request, "partNumber", number);
    skep_s3_add_parameter(request, "uploadId", upload->id);
    return request;
}

S3Request *skep_multipart_request(S3Multipart *upload, GError **error)
{
    return request_on(upload, "PUT", ++upload->n_requested, error);
}

bool skep_multipart_add_part(S3Multipart *upload, S3Request *request, GError **error)
{
    if (!skep_s3_wait(request, error))
        return false;
    const char *etag = request->document == NULL && request->etag != NULL
                           ? request->etag
                           : skep_s3_reply_text(request, "ETag", error);
    if (etag == NULL)
        return false;
    g_autofree char *part = g_markup_printf_escaped(
        "<Part><PartNumber>%zu</PartNumber><ETag>%s</ETag></Part>", ++upload->n_added, etag);
    g_string_append(upload->parts, part);
    return true;
}

/* An upload that is gone was completed by an earlier attempt, if its object is there. */
bool skep_multipart_complete(const S3Multipart *upload, GError **error)
{
    g_autofree char *body =
        g_strconcat("<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">",
                    upload->parts->str, "</CompleteMultipartUpload>", NULL);
    g_autoptr(S3Request) request = request_on(upload, "POST", 0, error);
    if (request == NULL)
        return false;
    request->body = body;
    request->body_size = strlen(body);
    request->is_slow = true;
    if (skep_s3_run(request, NULL))
        return true;
    if (request->status != 404)
        return skep_s3_wait(request, error);
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepFileStatus object;
    return skep_s3_head(upload->store, arena, upload->path, &object, error) &&
           (object.path != NULL ||
            skep_fail(error, SKEP_ERROR_IO_ERROR,
                      "Cannot write %s: another program, or a lifecycle rule of the bucket, has "
                      "aborted its upload.",
                      upload->path));
}

bool skep_multipart_abort(const S3Multipart *upload, GError **error)
{
    g_autoptr(S3Request) request = request_on(upload, "DELETE", 0, error);
    return request != NULL &&
           (skep_s3_run(request, NULL) || request->status == 404 || skep_s3_wait(request, error));
}

/* Notes. */

bool skep_multipart_note(const S3Multipart *upload, const char *note, GError **error)
{
    g_autofree char *path = g_uri_escape_string(upload->path, ":/=", false);
    g_autofree char *text = g_strjoin("\n", upload->id, path, upload->parts->str, NULL);
    return skep_s3_put(upload->store, note, text, strlen(text), error);
}

/* Leaves upload->id NULL if it is no note. Anyone who may write can make one, so its path is not
 * trusted. */
static bool read_note(SkepFileSystem *fs, const SkepFileStatus *note, S3Multipart *upload,
                      GError **error)
{
    size_t size = MIN(note->identity.size, LARGEST_NOTE);
    g_autofree char *text = g_malloc0(size + 1);
    g_autoptr(SkepFile) file = skep_fs_open_object(fs, note, (SkepMoveFinder){ 0 }, error);
    if (file == NULL || !skep_file_read(file, 0, text, size, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 3);
    g_autofree char *path =
        g_strv_length(lines) == 3 ? g_uri_unescape_string(lines[1], NULL) : NULL;
    g_autofree char *normal = path == NULL ? NULL : skep_path_normalize(path, NULL);
    if (normal != NULL && skep_path_is_object(normal) &&
        skep_sandbox_check_object(fs, normal, SKEP_ACCESS_CREATE, NULL))
        *upload = (S3Multipart){ fs->store, g_steal_pointer(&normal), g_strdup(lines[0]),
                                 g_string_new(lines[2]) };
    return true;
}

bool skep_s3_complete_noted(SkepFileSystem *fs, const SkepFileStatus *note, const char *target,
                            GError **error)
{
    g_auto(S3Multipart) upload = { 0 };
    if (!read_note(fs, note, &upload, error))
        return false;
    if (g_strcmp0(upload.path, target) != 0)
        return skep_fail(error, SKEP_ERROR_IO_ERROR, "%s is not the note of an upload to %s.",
                         note->path, target);
    return skep_multipart_complete(&upload, error);
}

bool skep_s3_abort_noted(SkepFileSystem *fs, const SkepFileStatus *note, GError **error)
{
    g_auto(S3Multipart) upload = { 0 };
    return read_note(fs, note, &upload, error) &&
           (upload.id == NULL || skep_multipart_abort(&upload, error));
}

/* Copies. */

static void start_copy(S3Request *request, const SkepFileStatus *source)
{
    g_autofree char *escaped =
        g_uri_escape_string(source->path + strlen(SKEP_OBJECT_SCHEME), "/", false);
    skep_s3_add_header(request, "x-amz-copy-source:/%s", escaped);
    request->is_slow = true;
    skep_s3_start(request);
}

static bool copy_parts(S3Multipart *upload, const SkepFileStatus *source, GError **error)
{
    g_autoptr(GPtrArray) requests =
        g_ptr_array_new_with_free_func((GDestroyNotify) skep_s3_request_free);
    uint64_t size = source->identity.size;
    uint64_t part_size = MAX(COPIED_PART_SIZE, size / 9999);
    for (uint64_t offset = 0; offset < size; offset += part_size) {
        S3Request *request = skep_multipart_request(upload, error);
        if (request == NULL)
            return false;
        g_ptr_array_add(requests, request);
        skep_s3_add_header(request,
                           "x-amz-copy-source-range:bytes=%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT,
                           offset, MIN(offset + part_size, size) - 1);
        start_copy(request, source);
    }
    for (guint i = 0; i < requests->len; i++) {
        if (!skep_multipart_add_part(upload, requests->pdata[i], error))
            return false;
    }
    return true;
}

bool skep_s3_copy(SkepObjectStore *store, const SkepFileStatus *source, const char *target,
                  GError **error)
{
    if (source->identity.size == 0) /* not every store copies a folder's marker */
        return skep_s3_put(store, target, "", 0, error);
    if (source->identity.size <= COPIED_PART_SIZE) {
        g_autoptr(S3Request) request = skep_s3_request_new(store, "PUT", "write", target, error);
        if (request == NULL)
            return false;
        skep_s3_add_encryption(request);
        start_copy(request, source);
        return skep_s3_wait(request, error);
    }
    g_auto(S3Multipart) upload = { 0 };
    if (!skep_multipart_begin(&upload, store, target, error))
        return false;
    if (copy_parts(&upload, source, error) && skep_multipart_complete(&upload, error))
        return true;
    skep_multipart_abort(&upload, NULL);
    return false;
}
