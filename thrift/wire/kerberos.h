/* kerberos.h - one side of a Kerberos exchange, through GSS-API, and the keys that it leaves.
 *
 * Order: new; steps, until it is established; then any number of wraps and unwraps. It belongs to
 * one thread at a time. The first two may block, on files or on the KDC. */
#pragma once

#include <event2/buffer.h>

#include "base/error.h"

typedef struct SkepKerberos SkepKerberos;

typedef enum {
    SKEP_KERBEROS_IN_SASL,
    SKEP_KERBEROS_IN_HTTP, /* one token each way, which may be packed in SPNEGO */
} SkepKerberosUse;

/* In a principal, _HOST stands for the machine where it runs. */
typedef struct {
    const char *service_principal;
    /* Without these two, the client is whoever has run kinit. */
    const char *client_principal;
    const char *keytab;
} SkepKerberosNames;

SkepKerberos *skep_kerberos_new_client(const SkepKerberosNames *names, const char *service_host,
                                       SkepKerberosUse use, GError **error);
/* Fails unless the keytab has a key for the principal. */
SkepKerberos *skep_kerberos_new_server(const char *principal, const char *keytab,
                                       SkepKerberosUse use, GError **error);
void skep_kerberos_free(SkepKerberos *kerberos);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepKerberos, skep_kerberos_free)

/* Takes the other side's token, which is empty in a client's first step. Returns the token to send,
 * which may be empty too. */
GBytes *skep_kerberos_step(SkepKerberos *kerberos, const void *token, size_t length,
                           GError **error);
bool skep_kerberos_is_established(const SkepKerberos *kerberos);

/* For a server, once established. The first lends the client's principal. The second gives what
 * auth_to_local in krb5.conf makes of it, or else the principal; the caller frees it. */
const char *skep_kerberos_client_principal(const SkepKerberos *kerberos);
char *skep_kerberos_client_user(const SkepKerberos *kerberos);

/* Signs the bytes and perhaps encrypts them, and appends the result with its length before it. */
bool skep_kerberos_wrap(SkepKerberos *kerberos, bool encrypted, const void *bytes, size_t length,
                        struct evbuffer *output, GError **error);
/* Fails on a token that is altered, repeated or out of order, or plain and should not be. */
GBytes *skep_kerberos_unwrap(SkepKerberos *kerberos, bool encrypted, const void *token,
                             size_t length, GError **error);
/* How many bytes a token of that length can hold. */
size_t skep_kerberos_wrap_capacity(SkepKerberos *kerberos, bool encrypted, size_t token_length);
