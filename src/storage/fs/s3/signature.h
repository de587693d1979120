/* signature.h - AWS Signature Version 4. libcurl has one too, but that of Debian 12 sorts headers
 * wrongly where one's name begins with another's, as those for copying and encrypting do. */
#pragma once

#include "storage/fs/s3/bucket.h"

typedef struct {
    const char *method;
    const char *path;   /* escaped */
    const char *query;  /* escaped and sorted */
    GPtrArray *headers; /* "name:value", with the name in lower case; they get sorted */
    const char *payload_hash;
    const char *time; /* like 20130524T000000Z */
    const char *region;
} S3Signed;

/* The value of the Authorization header. The caller frees both of these. */
char *skep_s3_sign(const S3Signed *request, const S3Credentials *credentials);
/* SHA-256, in hexadecimal. */
char *skep_s3_hash(const void *bytes, size_t size);
