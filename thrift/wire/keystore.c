/* keystore.c - certificates and a key, from files in PEM or PKCS#12. */
#include "thrift/wire/keystore.h"

#include <openssl/err.h>
#include <openssl/store.h>
#include <openssl/ui.h>
#include <unistd.h>

void skep_keystore_clear(SkepKeystore *keystore)
{
    sk_X509_pop_free(keystore->certificates, X509_free);
    EVP_PKEY_free(keystore->key);
}

const char *skep_tls_take_failure(void)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return reason != NULL ? reason : "no reason given";
}

static int give_password(char *buffer, int size, int is_writing, void *password)
{
    size_t length = g_strlcpy(buffer, password != NULL ? password : "", size);
    return length < (size_t) size ? (int) length : -1;
}

static void take_item(SkepKeystore *keystore, const OSSL_STORE_INFO *item)
{
    if (OSSL_STORE_INFO_get_type(item) == OSSL_STORE_INFO_CERT) {
        if (keystore->certificates == NULL)
            keystore->certificates = sk_X509_new_null();
        sk_X509_push(keystore->certificates, OSSL_STORE_INFO_get1_CERT(item));
    } else if (OSSL_STORE_INFO_get_type(item) == OSSL_STORE_INFO_PKEY && keystore->key == NULL) {
        keystore->key = OSSL_STORE_INFO_get1_PKEY(item);
    }
}

bool skep_keystore_read(SkepKeystore *keystore, const char *path, const char *password,
                        GError **error)
{
    if (access(path, R_OK) != 0)
        return skep_fail_errno(error, "read", path);
    UI_METHOD *prompt = UI_UTIL_wrap_read_pem_callback(give_password, 0);
    OSSL_STORE_CTX *store = OSSL_STORE_open(path, prompt, (void *) password, NULL, NULL);
    OSSL_STORE_INFO *item = NULL;
    while (store != NULL && (item = OSSL_STORE_load(store)) != NULL) {
        take_item(keystore, item);
        OSSL_STORE_INFO_free(item);
    }
    OSSL_STORE_close(store);
    UI_destroy_method(prompt);
    ERR_clear_error();
    return true;
}

bool skep_keystore_identify(const SkepKeystore *keystore, SSL_CTX *context, const char *source,
                            GError **error)
{
    X509 *own = NULL;
    STACK_OF(X509) *chain = sk_X509_new_null();
    for (int i = 0; i < sk_X509_num(keystore->certificates); i++) {
        X509 *certificate = sk_X509_value(keystore->certificates, i);
        if (own == NULL && EVP_PKEY_eq(X509_get0_pubkey(certificate), keystore->key) == 1)
            own = certificate;
        else
            sk_X509_push(chain, certificate);
    }
    bool used = own != NULL && SSL_CTX_use_cert_and_key(context, own, keystore->key, chain, 1) == 1;
    sk_X509_free(chain);
    return used ||
           skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "Cannot use the certificate of %s: %s.",
                     source, own != NULL ? skep_tls_take_failure() : "it is not that of the key");
}
