/* stream.h - a client's TCP connection, perhaps with TLS. It blocks, raises no SIGPIPE, and belongs
 * to one thread at a time. */
#pragma once

#include <event2/buffer.h>

#include "base/error.h"

/* The server's certificate is always checked, and so is the host's name in it. */
typedef struct {
    bool enabled;
    /* Files in PEM or PKCS#12, and their passwords. Any may be NULL. */
    char *trust_store, *trust_store_password; /* in place of the system's authorities */
    char *keystore, *keystore_password;       /* a certificate and key to show */
} SkepTlsOptions;

typedef struct SkepStream SkepStream;

/* The timeout, 0 for none, is for each wait on the server. */
SkepStream *skep_stream_open(const char *host, int port, const SkepTlsOptions *tls,
                             int64_t timeout_milliseconds, GError **error);
void skep_stream_free(SkepStream *stream);
void skep_stream_set_timeout(SkepStream *stream, int64_t milliseconds);

/* Drains `bytes`. */
bool skep_stream_write(SkepStream *stream, struct evbuffer *bytes, GError **error);
/* Appends at least a byte. The stream's end is a failure. */
bool skep_stream_read(SkepStream *stream, GByteArray *input, GError **error);
/* Between calls: whether the server has hung up. */
bool skep_stream_has_ended(const SkepStream *stream);
