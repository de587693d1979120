/* request.c - putting a call to S3 together, and reading its answer. */
#include "storage/fs/s3/request.h"

#include "storage/fs/path.h"

const char *skep_s3_key(const char *path)
{
    const char *end = strchrnul(path + strlen(SKEP_OBJECT_SCHEME), '/');
    return end + (*end == '/');
}

S3Request *skep_s3_request_new(SkepObjectStore *store, const char *method, const char *action,
                               const char *path, GError **error)
{
    g_autoptr(S3Request) request = g_new(S3Request, 1);
    *request = (S3Request){
        .store = store,
        .bucket = skep_s3_find_bucket(store, path, error),
        .method = method,
        .action = action,
        .path = g_strdup(path),
        .key = g_uri_escape_string(skep_s3_key(path), "/", false),
        .query = g_string_new(NULL),
        .headers = g_ptr_array_new_with_free_func(g_free),
        .body = "",
        .reply = g_string_new(NULL),
    };
    if (request->bucket == NULL ||
        !skep_s3_bucket_credentials(request->bucket, &request->credentials, error))
        return NULL;
    return g_steal_pointer(&request);
}

void skep_s3_request_free(S3Request *request)
{
    if (request == NULL)
        return;
    if (request->is_started)
        skep_s3_await(request, true);
    skep_s3_credentials_clear(&request->credentials);
    g_ptr_array_unref(request->headers);
    g_string_free(request->query, true);
    g_string_free(request->reply, true);
    xmlFreeDoc(request->document);
    g_free(request->path);
    g_free(request->key);
    g_free(request->body_hash);
    g_free(request->code);
    g_free(request->message);
    g_free(request->etag);
    g_free(request->maker);
    g_free(request->host);
    g_free(request);
}

void skep_s3_add_parameter(S3Request *request, const char *name, const char *value)
{
    g_string_append_printf(request->query, "%s%s=", request->query->len > 0 ? "&" : "", name);
    g_string_append_uri_escaped(request->query, value, NULL, false);
}

void skep_s3_add_header(S3Request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *header = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(request->headers, g_strdelimit(header, "\r\n", ' '));
}

void skep_s3_add_encryption(S3Request *request)
{
    const S3Bucket *bucket = request->bucket;
    if (bucket->encryption != NULL)
        skep_s3_add_header(request, "x-amz-server-side-encryption:%s", bucket->encryption);
    if (bucket->encryption_key != NULL)
        skep_s3_add_header(request, "x-amz-server-side-encryption-aws-kms-key-id:%s",
                           bucket->encryption_key);
}

/* A missing bucket must not pass for a table without files. */
static bool is_missing_key(const S3Request *request)
{
    return request->status == 404 &&
           (strcmp(request->method, "HEAD") == 0 || g_strcmp0(request->code, "NoSuchKey") == 0 ||
            g_strcmp0(request->code, "NoSuchUpload") == 0);
}

bool skep_s3_wait(S3Request *request, GError **error)
{
    skep_s3_await(request, false);
    if (request->message == NULL)
        return true;
    if (is_missing_key(request))
        return skep_fail(error, SKEP_ERROR_PATH_NOT_FOUND, "The path %s does not exist.",
                         request->path);
    if (request->status == 0)
        return skep_fail(error, SKEP_ERROR_IO_ERROR,
                         "Cannot %s %s: the S3 store at %s does not answer. %s.", request->action,
                         request->path, request->host, request->message);
    return skep_fail(error, request->status == 403 ? SKEP_ERROR_ACCESS_DENIED : SKEP_ERROR_IO_ERROR,
                     "Cannot %s %s: the S3 store at %s answers %ld %s (%.300s).", request->action,
                     request->path, request->host, request->status,
                     request->code != NULL ? request->code : "without a code", request->message);
}

bool skep_s3_run(S3Request *request, GError **error)
{
    skep_s3_start(request);
    return skep_s3_wait(request, error);
}

const xmlNode *skep_xml_find(const xmlNode *node, const char *name)
{
    while (node != NULL &&
           (node->type != XML_ELEMENT_NODE || strcmp((const char *) node->name, name) != 0))
        node = node->next;
    return node;
}

const char *skep_xml_text(const xmlNode *parent, const char *name)
{
    const xmlNode *element = parent == NULL ? NULL : skep_xml_find(parent->children, name);
    const xmlNode *text = element == NULL ? NULL : element->children;
    return text == NULL || text->type != XML_TEXT_NODE ? NULL : (const char *) text->content;
}

const char *skep_s3_reply_text(const S3Request *request, const char *name, GError **error)
{
    const char *text = skep_xml_text(xmlDocGetRootElement(request->document), name);
    if (text == NULL)
        skep_error_set(error, SKEP_ERROR_IO_ERROR, SKEP_NO_SPAN,
                       "Cannot %s %s: the answer of the S3 store at %s has no %s.", request->action,
                       request->path, request->host, name);
    return text;
}
