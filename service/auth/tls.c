/* tls.c - makes the TLS context from files in PEM or PKCS#12. */
#include "service/auth/tls.h"

#include <openssl/err.h>
#include <openssl/store.h>
#include <openssl/ui.h>
#include <unistd.h>

#include "service/auth/lists.h"

const SkepSetting skep_setting_use_tls = {
    .name = "hive.server2.use.SSL",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .doc = "Whether the ports speak TLS, and nothing else.",
};

const SkepSetting skep_setting_keystore = {
    .name = "hive.server2.keystore.path",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "A PEM or PKCS#12 file with the server's certificate, its chain and its key.",
};

const SkepSetting skep_setting_keystore_password = {
    .name = "hive.server2.keystore.password",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The password of that file or of the key, if there is one.",
};

const SkepSetting skep_setting_private_key = {
    .name = "skep.tls.keyPath",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The file of the server's key, if it is kept apart from the certificate.",
};

const SkepSetting skep_setting_client_authorities = {
    .name = "skep.tls.clientCaPath",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "If set, a client must also show a certificate from an authority in this PEM file.",
};

const SkepSetting skep_setting_protocol_blacklist = {
    .name = "hive.ssl.protocol.blacklist",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "SSLv2,SSLv3",
    .doc = "Versions that are refused, with commas between. Those before TLSv1.2 always are.",
};

/* They hold Java's names for ciphers. */
static const char *const unsupported_keys[] = {
    "hive.server2.binary.include.ciphersuites",
    "hive.server2.http.exclude.ciphersuites",
};

/* What the files hold. */
typedef struct {
    GPtrArray *certificates;
    EVP_PKEY *key;
} Identity;

const char *skep_tls_take_failure(void)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return reason != NULL ? reason : "no reason given";
}

static int give_password(char *buffer, int size, int is_writing, void *password)
{
    size_t length = g_strlcpy(buffer, password, size);
    return length < (size_t) size ? (int) length : -1;
}

static void take_item(Identity *identity, const OSSL_STORE_INFO *item)
{
    if (OSSL_STORE_INFO_get_type(item) == OSSL_STORE_INFO_CERT)
        g_ptr_array_add(identity->certificates, OSSL_STORE_INFO_get1_CERT(item));
    else if (OSSL_STORE_INFO_get_type(item) == OSSL_STORE_INFO_PKEY && identity->key == NULL)
        identity->key = OSSL_STORE_INFO_get1_PKEY(item);
}

static bool read_file(Identity *identity, const char *path, const char *password, GError **error)
{
    if (access(path, R_OK) != 0)
        return skep_fail_errno(error, "read", path);
    UI_METHOD *prompt = UI_UTIL_wrap_read_pem_callback(give_password, 0);
    OSSL_STORE_CTX *store = OSSL_STORE_open(path, prompt, (void *) password, NULL, NULL);
    OSSL_STORE_INFO *item = NULL;
    while (store != NULL && (item = OSSL_STORE_load(store)) != NULL) {
        take_item(identity, item);
        OSSL_STORE_INFO_free(item);
    }
    OSSL_STORE_close(store);
    UI_destroy_method(prompt);
    ERR_clear_error();
    return true;
}

static bool read_identity(Identity *identity, const SkepSettings *settings, GError **error)
{
    const char *path = skep_settings_text(settings, &skep_setting_keystore);
    const char *key_path = skep_settings_text(settings, &skep_setting_private_key);
    const char *password = skep_settings_text(settings, &skep_setting_keystore_password);
    if (*path == '\0')
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "TLS needs %s.",
                         skep_setting_keystore.name);
    if (!read_file(identity, path, password, error) ||
        (*key_path != '\0' && !read_file(identity, key_path, password, error)))
        return false;
    if (identity->certificates->len == 0)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "Found no certificate in %s. Either %s is wrong, or the file is not PEM "
                         "or PKCS#12 with today's ciphers. To convert a JKS file, run: keytool "
                         "-importkeystore -srckeystore OLD -destkeystore NEW -deststoretype PKCS12",
                         path, skep_setting_keystore_password.name);
    if (identity->key == NULL)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "Found no key in %s. Either %s is wrong, or %s must name the key's file.",
                         *key_path != '\0' ? key_path : path, skep_setting_keystore_password.name,
                         skep_setting_private_key.name);
    return true;
}

/* The certificate of the key is the server's, and the others are its chain. */
static bool use_identity(SSL_CTX *context, const Identity *identity, GError **error)
{
    X509 *own = NULL;
    STACK_OF(X509) *chain = sk_X509_new_null();
    for (guint i = 0; i < identity->certificates->len; i++) {
        X509 *certificate = identity->certificates->pdata[i];
        if (own == NULL && EVP_PKEY_eq(X509_get0_pubkey(certificate), identity->key) == 1)
            own = certificate;
        else
            sk_X509_push(chain, certificate);
    }
    bool used = own != NULL && SSL_CTX_use_cert_and_key(context, own, identity->key, chain, 1) == 1;
    sk_X509_free(chain);
    return used || skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                             "Cannot use the certificate of %s: %s.", skep_setting_keystore.name,
                             own != NULL ? skep_tls_take_failure() : "it is not that of the key");
}

static bool set_identity(SSL_CTX *context, const SkepSettings *settings, GError **error)
{
    g_autoptr(GPtrArray) certificates = g_ptr_array_new_with_free_func((GDestroyNotify) X509_free);
    Identity identity = { certificates };
    bool used =
        read_identity(&identity, settings, error) && use_identity(context, &identity, error);
    EVP_PKEY_free(identity.key);
    return used;
}

static bool set_client_authorities(SSL_CTX *context, const SkepSettings *settings, GError **error)
{
    const char *path = skep_settings_text(settings, &skep_setting_client_authorities);
    if (*path == '\0')
        return true;
    if (SSL_CTX_load_verify_file(context, path) != 1)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "Cannot read certificates from %s, which %s names: %s.", path,
                         skep_setting_client_authorities.name, skep_tls_take_failure());
    SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(path));
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    return true;
}

static bool set_protocol(SSL_CTX *context, const SkepSettings *settings, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(unsupported_keys); i++) {
        if (skep_settings_lookup(settings, unsupported_keys[i]) != NULL)
            return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                             "The setting %s is not supported. Choose ciphers in openssl.cnf.",
                             unsupported_keys[i]);
    }
    if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION)
        SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    g_auto(GStrv) refused =
        skep_list_split(skep_settings_text(settings, &skep_setting_protocol_blacklist), ",");
    for (char **version = refused; *version != NULL; version++) {
        if (g_ascii_strcasecmp(*version, "TLSv1.2") == 0)
            SSL_CTX_set_options(context, SSL_OP_NO_TLSv1_2);
        if (g_ascii_strcasecmp(*version, "TLSv1.3") == 0)
            SSL_CTX_set_options(context, SSL_OP_NO_TLSv1_3);
    }

    /* Thrift's clients hang up without a word, and resume no sessions. */
    SSL_CTX_set_options(context,
                        SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
    return true;
}

SSL_CTX *skep_tls_context_new(const SkepSettings *settings, GError **error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (context == NULL) {
        skep_error_set(error, SKEP_ERROR_IO_ERROR, SKEP_NO_SPAN, "Cannot set up TLS: %s.",
                       skep_tls_take_failure());
        return NULL;
    }
    if (set_protocol(context, settings, error) && set_identity(context, settings, error) &&
        set_client_authorities(context, settings, error))
        return context;
    SSL_CTX_free(context);
    return NULL;
}
