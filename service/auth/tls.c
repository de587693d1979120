/* tls.c - makes the TLS context from files in PEM or PKCS#12. */
#include "service/auth/tls.h"

#include "base/lists.h"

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
    .reloads = true,
    .default_value = "",
    .secret = true,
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

static bool read_identity(SkepKeystore *identity, const SkepSettings *settings, GError **error)
{
    const char *path = skep_settings_text(settings, &skep_setting_keystore);
    const char *key_path = skep_settings_text(settings, &skep_setting_private_key);
    const char *password = skep_settings_text(settings, &skep_setting_keystore_password);
    if (*path == '\0')
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "TLS needs %s.",
                         skep_setting_keystore.name);
    if (!skep_keystore_read(identity, path, password, error) ||
        (*key_path != '\0' && !skep_keystore_read(identity, key_path, password, error)))
        return false;
    if (identity->certificates == NULL)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "Found no certificate in %s. Either %s is wrong, or the file is not PEM "
                         "or PKCS#12 with today's ciphers. " SKEP_JKS_ADVICE,
                         path, skep_setting_keystore_password.name);
    if (identity->key == NULL)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "Found no key in %s. Either %s is wrong, or %s must name the key's file.",
                         *key_path != '\0' ? key_path : path, skep_setting_keystore_password.name,
                         skep_setting_private_key.name);
    return true;
}

static bool set_identity(SSL_CTX *context, const SkepSettings *settings, GError **error)
{
    g_auto(SkepKeystore) identity = { 0 };
    return read_identity(&identity, settings, error) &&
           skep_keystore_identify(&identity, context, skep_setting_keystore.name, error);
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
