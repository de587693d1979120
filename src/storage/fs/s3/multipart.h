/* multipart.h - an upload in parts, which nobody sees until it is completed.
 *
 * Order: begin; for each part in turn, a request and then add_part; complete or abort; clear. */
#pragma once

#include "storage/fs/s3/s3.h"

typedef struct {
    SkepObjectStore *store;
    char *path;
    char *id;       /* NULL before it has begun */
    GString *parts; /* in XML */
    size_t n_requested, n_added;
} S3Multipart;

bool skep_multipart_begin(S3Multipart *upload, SkepObjectStore *store, const char *path,
                          GError **error);
void skep_multipart_clear(S3Multipart *upload);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(S3Multipart, skep_multipart_clear)

/* For the next part; the caller gives it a body or a source, and starts it. */
S3Request *skep_multipart_request(S3Multipart *upload, GError **error);
/* Waits for the oldest of those requests. */
bool skep_multipart_add_part(S3Multipart *upload, S3Request *request, GError **error);

bool skep_multipart_complete(const S3Multipart *upload, GError **error);
bool skep_multipart_abort(const S3Multipart *upload, GError **error);
/* Leaves at `note` what any daemon needs to complete or abort it. */
bool skep_multipart_note(const S3Multipart *upload, const char *note, GError **error);
