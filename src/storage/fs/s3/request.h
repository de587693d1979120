/* request.h - one call to S3, with all its attempts.
 *
 * Order: new; add parameters, headers and a body; start; wait; look at the answer; free. Between
 * start and the end of wait it belongs to the transport's thread. Freeing it earlier cancels it. */
#pragma once

#include <curl/curl.h>
#include <libxml/tree.h>

#include "storage/fs/s3/bucket.h"

#define S3_MAKER_HEADER "x-amz-meta-skep-maker"

typedef struct {
    SkepObjectStore *store;
    S3Bucket *bucket;
    S3Credentials credentials;
    const char *method;
    const char *action; /* completes "Cannot ... PATH" */
    char *path;
    char *key; /* escaped; empty for the bucket itself */
    GString *query;
    GPtrArray *headers;
    const char *body;
    size_t body_size;
    char *body_hash;
    bool is_slow;      /* the store may work for minutes before it answers */
    char *destination; /* if set, gets the content, which must be of that size */
    size_t destination_size;
    SkepWaker waker; /* if set, nobody is waiting yet, so others go first */

    /* The answer to the last attempt. */
    long status;    /* 0 if there was none */
    GString *reply; /* unless it went to `destination` */
    xmlDoc *document;
    char *code, *message; /* of a failure; `message` is NULL after success */
    char *etag;
    char *maker;
    uint64_t content_length;
    int64_t modified_seconds;
    char *host;
    int64_t n_failures, n_throttles;

    /* The transport's own. */
    CURL *handle;
    struct curl_slist *sent_headers;
    char curl_message[CURL_ERROR_SIZE];
    size_t n_received;
    bool has_whole_head;
    int64_t first_failure_time, due_time;
    bool is_started, is_canceled;
    _Atomic bool is_done;
} S3Request;

/* The bucket of a normalized path. It lasts as long as the store. */
S3Bucket *skep_s3_find_bucket(SkepObjectStore *store, const char *path, GError **error);
/* The account that pays for objects' bytes on their way in and out. */
SkepMemory *skep_s3_memory(SkepObjectStore *store);
/* What follows the bucket and its slash. */
const char *skep_s3_key(const char *path);

S3Request *skep_s3_request_new(SkepObjectStore *store, const char *method, const char *action,
                               const char *path, GError **error);
void skep_s3_request_free(S3Request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(S3Request, skep_s3_request_free)

/* In the order of their names, as the signature needs them. */
void skep_s3_add_parameter(S3Request *request, const char *name, const char *value);
void skep_s3_add_header(S3Request *request, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* For a request that makes an object. */
void skep_s3_add_encryption(S3Request *request);

void skep_s3_start(S3Request *request);
/* A missing key fails with SKEP_ERROR_PATH_NOT_FOUND. */
bool skep_s3_wait(S3Request *request, GError **error);
bool skep_s3_run(S3Request *request, GError **error);

/* The first element of that name from `node` on, and the text of a child; NULL if there is none. */
const xmlNode *skep_xml_find(const xmlNode *node, const char *name);
const char *skep_xml_text(const xmlNode *parent, const char *name);
/* A child of the answer's root, which must be there. */
const char *skep_s3_reply_text(const S3Request *request, const char *name, GError **error);

/* For the transport. */

/* Makes request->handle. */
void skep_s3_begin_attempt(S3Request *request);
/* Frees it. Returns whether to try again, at request->due_time. */
bool skep_s3_end_attempt(S3Request *request, CURLcode result);
/* Returns once the request is done. */
void skep_s3_await(S3Request *request, bool cancels);
