/* bucket.h - where a bucket is, and how requests to it are signed and repeated. */
#pragma once

#include "storage/fs/backend.h"

typedef struct {
    char *access_key; /* NULL for anonymous requests */
    char *secret_key;
    char *session_token; /* or NULL */
} S3Credentials;

typedef struct {
    int64_t limit;
    int64_t first_pause; /* milliseconds, like the timeouts */
} S3RetryPolicy;

typedef struct {
    char *name;
    SkepSettings *settings; /* with the bucket's own values in place of the general ones */
    char *host;             /* with its port; NULL for AWS */
    char *base_path;        /* of the endpoint; may be empty */
    bool uses_tls;
    bool is_in_path;                         /* and not in the host name */
    const char *encryption, *encryption_key; /* for headers; each may be NULL */
    size_t part_size;
    int64_t connect_timeout, stall_timeout;
    S3RetryPolicy after_failure, after_throttling;

    /* The transport's thread alone uses these. */
    char *region;
    bool is_unreachable; /* the last request gave up, so the next ones do not try as long */

    GMutex mutex; /* guards what follows */
    S3Credentials credentials;
    int64_t credentials_time;
} S3Bucket;

extern const SkepSetting skep_setting_s3_connections;

S3Bucket *skep_s3_bucket_new(const SkepSettings *settings, const char *name, GError **error);
void skep_s3_bucket_free(S3Bucket *bucket);
/* The caller frees it. */
char *skep_s3_bucket_host(const S3Bucket *bucket);
/* Ignores NULL, and what cannot be a region's name. */
void skep_s3_bucket_set_region(S3Bucket *bucket, const char *region);

/* Gives a copy. A credentials file that is replaced counts within a second. */
bool skep_s3_bucket_credentials(S3Bucket *bucket, S3Credentials *credentials, GError **error);
void skep_s3_credentials_clear(S3Credentials *credentials);
