/* keystore.h - certificates and a key, from files in PEM or PKCS#12. */
#pragma once

#include <openssl/ssl.h>

#include "base/error.h"

#define SKEP_JKS_ADVICE                                                                            \
    "To convert a JKS file, run: keytool -importkeystore -srckeystore OLD -destkeystore NEW "      \
    "-deststoretype PKCS12"

/* It starts zeroed. */
typedef struct {
    STACK_OF(X509) * certificates; /* NULL if there are none */
    EVP_PKEY *key;
} SkepKeystore;

void skep_keystore_clear(SkepKeystore *keystore);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepKeystore, skep_keystore_clear)

/* Adds what the file holds, which is nothing if its format is unknown or the password wrong. */
bool skep_keystore_read(SkepKeystore *keystore, const char *path, const char *password,
                        GError **error);
/* Makes a context show the certificate of the key, with the others as its chain. `source` is what
 * a message calls the keystore. */
bool skep_keystore_identify(const SkepKeystore *keystore, SSL_CTX *context, const char *source,
                            GError **error);

/* OpenSSL's words for this thread's last failure, which it then forgets. */
const char *skep_tls_take_failure(void);
