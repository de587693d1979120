/* attempt.c - one HTTP exchange of a request, and whether another should follow. It all runs on the
 * transport's thread. Every request that Skep makes is safe to repeat. */
#include <libxml/parser.h>

#include "storage/fs/s3/request.h"
#include "storage/fs/s3/signature.h"

#define LARGEST_REPLY ((size_t) 16 << 20)
#define RECEIVE_BUFFER_SIZE (256L << 10)
#define LONGEST_PAUSE_MILLISECONDS 2000
#define SLOW_REQUEST_FACTOR 20

static bool is_success(long status)
{
    return status >= 200 && status < 300;
}

static bool has_method(const S3Request *request, const char *method)
{
    return strcmp(request->method, method) == 0;
}

static size_t receive(char *bytes, size_t one, size_t size, void *data)
{
    S3Request *request = data;
    curl_easy_getinfo(request->handle, CURLINFO_RESPONSE_CODE, &request->status);
    if (request->destination == NULL || !is_success(request->status)) {
        g_string_append_len(request->reply, bytes, (gssize) size);
        return request->reply->len <= LARGEST_REPLY ? size : 0;
    }
    if (size > request->destination_size - request->n_received)
        return 0;
    memcpy(request->destination + request->n_received, bytes, size);
    request->n_received += size;
    return size;
}

/* libcurl takes a connection that ends within the headers for a complete answer. */
static size_t receive_header(char *line, size_t one, size_t size, void *data)
{
    ((S3Request *) data)->has_whole_head |= size == 2 && memcmp(line, "\r\n", 2) == 0;
    return size;
}

static struct curl_slist *sign_headers(const S3Request *request, const char *path)
{
    const S3Credentials *credentials = &request->credentials;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%SZ");
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < request->headers->len; i++)
        g_ptr_array_add(headers, g_strdup(request->headers->pdata[i]));
    g_ptr_array_add(headers, g_strconcat("host:", request->host, NULL));
    g_ptr_array_add(headers, g_strconcat("x-amz-content-sha256:", request->body_hash, NULL));
    g_ptr_array_add(headers, g_strconcat("x-amz-date:", time, NULL));
    if (has_method(request, "PUT") || has_method(request, "POST"))
        g_ptr_array_add(headers, g_strdup("content-type:application/octet-stream"));
    if (credentials->session_token != NULL)
        g_ptr_array_add(headers,
                        g_strconcat("x-amz-security-token:", credentials->session_token, NULL));
    if (credentials->access_key != NULL) {
        S3Signed signed_part = {
            .method = request->method,
            .path = path,
            .query = request->query->str,
            .headers = headers,
            .payload_hash = request->body_hash,
            .time = time,
            .region = request->bucket->region,
        };
        g_autofree char *authorization = skep_s3_sign(&signed_part, credentials);
        g_ptr_array_add(headers, g_strconcat("authorization:", authorization, NULL));
    }
    struct curl_slist *list = curl_slist_append(NULL, "expect:"); /* it costs a round trip */
    for (guint i = 0; i < headers->len; i++)
        list = curl_slist_append(list, headers->pdata[i]);
    return list;
}

static void forget_answer(S3Request *request)
{
    request->status = 0;
    request->n_received = 0;
    request->has_whole_head = false;
    request->curl_message[0] = '\0';
    g_string_truncate(request->reply, 0);
    g_clear_pointer(&request->document, xmlFreeDoc);
    g_clear_pointer(&request->code, g_free);
    g_clear_pointer(&request->message, g_free);
    g_clear_pointer(&request->etag, g_free);
    g_clear_pointer(&request->maker, g_free);
    g_clear_pointer(&request->host, g_free);
}

static void address(S3Request *request)
{
    const S3Bucket *bucket = request->bucket;
    request->host = skep_s3_bucket_host(bucket);
    g_autoptr(GString) path = g_string_new(bucket->base_path);
    if (bucket->is_in_path)
        g_string_append_printf(path, "/%s", bucket->name);
    if (request->key[0] != '\0' || !bucket->is_in_path)
        g_string_append_printf(path, "/%s", request->key);
    g_autofree char *url =
        g_strconcat(bucket->uses_tls ? "https://" : "http://", request->host, path->str,
                    request->query->len > 0 ? "?" : "", request->query->str, NULL);
    request->sent_headers = sign_headers(request, path->str);
    curl_easy_setopt(request->handle, CURLOPT_URL, url);
    curl_easy_setopt(request->handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(request->handle, CURLOPT_HTTPHEADER, request->sent_headers);
}

void skep_s3_begin_attempt(S3Request *request)
{
    forget_answer(request);
    CURL *handle = request->handle = curl_easy_init();
    address(request);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(handle, CURLOPT_NOBODY, (long) has_method(request, "HEAD"));
    if (has_method(request, "PUT") || has_method(request, "POST")) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t) request->body_size);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    }
    long stall_seconds = request->bucket->stall_timeout / 1000;
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long) request->bucket->connect_timeout);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME,
                     stall_seconds * (request->is_slow ? SLOW_REQUEST_FACTOR : 1));
    /* Several connections carry more than one that HTTP/2 shares. */
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long) CURL_HTTP_VERSION_1_1);
    if (g_getenv("AWS_CA_BUNDLE") != NULL)
        curl_easy_setopt(handle, CURLOPT_CAINFO, g_getenv("AWS_CA_BUNDLE"));
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, RECEIVE_BUFFER_SIZE);
    curl_easy_setopt(handle, CURLOPT_FILETIME, 1L);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, request->curl_message);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, request);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, request);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, request);
}

static const char *reply_header(const S3Request *request, const char *name)
{
    struct curl_header *header = NULL;
    CURLHcode found = curl_easy_header(request->handle, name, 0, CURLH_HEADER, -1, &header);
    return found == CURLHE_OK ? header->value : NULL;
}

static void read_headers(S3Request *request)
{
    curl_off_t length = 0;
    curl_off_t modified = 0;
    curl_easy_getinfo(request->handle, CURLINFO_RESPONSE_CODE, &request->status);
    curl_easy_getinfo(request->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    curl_easy_getinfo(request->handle, CURLINFO_FILETIME_T, &modified);
    request->content_length = (uint64_t) MAX(length, 0);
    if (length < 0 && request->status == 200 && has_method(request, "HEAD"))
        request->message = g_strdup("it tells no size");
    request->modified_seconds = MAX(modified, 0);
    request->etag = g_strdup(reply_header(request, "etag"));
    request->maker = g_strdup(reply_header(request, S3_MAKER_HEADER));
}

/* A copy or the end of an upload answers 200 at once, then sends blanks, and may still fail. */
static void read_reply(S3Request *request)
{
    const char *text = request->reply->str + strspn(request->reply->str, " \t\r\n");
    if (*text == '<')
        request->document = xmlReadMemory(text, (int) strlen(text), NULL, NULL,
                                          XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_NOERROR |
                                              XML_PARSE_NOWARNING);
    const xmlNode *failure = skep_xml_find(xmlDocGetRootElement(request->document), "Error");
    if (is_success(request->status) &&
        (failure != NULL || (request->is_slow && !request->document)))
        request->status = 500;
    if (!is_success(request->status)) {
        const char *message = skep_xml_text(failure, "Message");
        request->code = g_strdup(skep_xml_text(failure, "Code"));
        request->message = g_strdup(message != NULL ? message : "no reason is given");
    } else if (request->destination != NULL && request->n_received != request->destination_size) {
        request->message = g_strdup("it is shorter than what was asked for");
    }
}

/* The pause is random, so that requests which failed together do not return together. */
static bool back_off(S3Request *request, S3RetryPolicy policy, int64_t *n_tried)
{
    double longest = (double) policy.first_pause * (double) (1 << MIN(*n_tried, 20));
    double pause = g_random_double_range(0.5, 1) * MIN(longest, LONGEST_PAUSE_MILLISECONDS);
    request->due_time = g_get_monotonic_time() + (int64_t) (pause * 1000);
    return ++*n_tried <= policy.limit;
}

static bool may_pass(const S3Request *request)
{
    return request->status == 0 || request->status == 408 ||
           (request->status >= 500 && request->status != 501) ||
           g_strcmp0(request->code, "RequestTimeout") == 0 ||
           g_strcmp0(request->code, "ConditionalRequestConflict") == 0;
}

static bool should_repeat(S3Request *request)
{
    S3Bucket *bucket = request->bucket;
    bucket->is_unreachable &= request->status == 0;
    if (request->message == NULL || bucket->is_unreachable)
        return false;
    if (request->status == 503 || request->status == 429)
        return back_off(request, bucket->after_throttling, &request->n_throttles);

    const char *region = reply_header(request, "x-amz-bucket-region");
    bool is_misdirected = region != NULL && request->n_failures == 0 &&
                          (request->status == 301 || request->status == 400);
    if (is_misdirected)
        skep_s3_bucket_set_region(bucket, region);
    else if (!may_pass(request))
        return false;
    int64_t now = g_get_monotonic_time();
    if (request->n_failures == 0)
        request->first_failure_time = now;
    if (back_off(request, bucket->after_failure, &request->n_failures) &&
        now - request->first_failure_time < bucket->stall_timeout * 1000)
        return true;
    bucket->is_unreachable = request->status == 0;
    return false;
}

bool skep_s3_end_attempt(S3Request *request, CURLcode result)
{
    if (result == CURLE_OK && !request->has_whole_head)
        result = CURLE_PARTIAL_FILE;
    if (result == CURLE_OK) {
        read_headers(request);
        read_reply(request);
    } else if (result == CURLE_WRITE_ERROR) {
        request->message = g_strdup("it is longer than what was asked for");
    } else {
        request->status = 0;
        request->message = g_strdup(request->curl_message[0] != '\0' ? request->curl_message
                                                                     : curl_easy_strerror(result));
    }
    bool repeats = !request->is_canceled && should_repeat(request);
    g_clear_pointer(&request->handle, curl_easy_cleanup);
    g_clear_pointer(&request->sent_headers, curl_slist_free_all);
    return repeats;
}
