/* options.c - connection strings and DSNs. The first value of a key wins, and the string's come
 * before the DSN's. */
#include "clients/odbc/options.h"

#include <odbcinst.h>

#define SETTING_PREFIX "SSP_"
#define TLS_ADVICE "It takes 1 or 0."
#define KERBEROS_ADVICE "Kerberos is turned on by Principal=hive/_HOST@REALM."
#define MAX_PROFILE_LENGTH 16384

typedef struct {
    const char *keys; /* each between spaces */
    bool (*apply)(SkepOdbcOptions *options, const char *value);
    const char *expected;
} Option;

typedef struct {
    SkepOdbcOptions *options;
    SQLHANDLE handle;
    GHashTable *applied; /* the options, and settings' names, that have a value */
} Reading;

static bool is_among(const char *words, const char *word)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    return strcasestr(words, spaced) != NULL;
}

static bool replace(char **field, const char *value)
{
    g_free(*field);
    *field = g_strdup(value);
    return true;
}

static bool set_data_source(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->data_source, value);
}

static bool set_host(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->host, value);
}

static bool set_quorum(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->quorum, value);
}

static bool set_namespace(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->namespace, value);
}

static bool set_user(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->user, value);
}

static bool set_password(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->password, value);
}

static bool set_http_path(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->http_path, value);
}

static bool set_database(SkepOdbcOptions *options, const char *value)
{
    g_hash_table_insert(options->url->configuration, g_strdup("use:database"), g_strdup(value));
    return true;
}

static bool set_port(SkepOdbcOptions *options, const char *value)
{
    guint64 port = 0;
    bool is_valid = g_ascii_string_to_unsigned(value, 10, 1, UINT16_MAX, &port, NULL);
    options->url->port = (int) port;
    return is_valid;
}

static bool set_unbounded_size(SkepOdbcOptions *options, const char *value)
{
    return g_ascii_string_to_unsigned(value, 10, 0, INT32_MAX, &options->unbounded_size, NULL);
}

static bool set_transport(SkepOdbcOptions *options, const char *value)
{
    options->url->uses_http = is_among(" http ", value);
    return is_among(" binary http ", value);
}

static bool set_authentication(SkepOdbcOptions *options, const char *value)
{
    options->url->uses_sasl = !is_among(" nosasl ", value);
    return is_among(" plain nosasl ", value);
}

/* It has several keys, and any of them turns it on. */
static bool set_tls(SkepOdbcOptions *options, const char *value)
{
    bool is_on = is_among(" 1 yes true on require verify-ca verify-full ", value);
    options->url->tls.enabled |= is_on;
    return is_on || is_among(" 0 no false off disable ", value);
}

static bool set_trust_store(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->tls.trust_store, value);
}

static bool set_trust_store_password(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->tls.trust_store_password, value);
}

static bool set_keystore(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->tls.keystore, value);
}

static bool set_keystore_password(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->tls.keystore_password, value);
}

static bool set_principal(SkepOdbcOptions *options, const char *value)
{
    return replace(&options->url->principal, value);
}

static bool set_protection(SkepOdbcOptions *options, const char *value)
{
    return skep_url_set_protection(options->url, value);
}

static bool refuse(SkepOdbcOptions *options, const char *value)
{
    return false;
}

static bool is_not_kerberos(SkepOdbcOptions *options, const char *value)
{
    return is_among(" 0 2 3 ", value);
}

static bool ignore(SkepOdbcOptions *options, const char *value)
{
    return true;
}

/* Other drivers' keys for encryption are here so that no password goes in the clear by mistake. */
static const Option known_options[] = {
    { " DSN ", set_data_source },
    { " Host Server ", set_host },
    { " Port ", set_port, "It takes a number from 1 to 65535." },
    { " ZooKeeperQuorum ", set_quorum },
    { " ZooKeeperNamespace ZKNamespace ", set_namespace },
    { " Database Schema ", set_database },
    { " UID User ", set_user },
    { " PWD Password ", set_password },
    { " Transport ", set_transport, "It takes binary or http. TLS is turned on by SSL=1." },
    { " HTTPPath ", set_http_path },
    { " Auth ", set_authentication, "It takes plain or nosasl. " KERBEROS_ADVICE },
    { " StringColumnLength ", set_unbounded_size, "It takes a number of characters." },
    { " SSL ", set_tls, TLS_ADVICE },
    { " TLS ", set_tls, TLS_ADVICE },
    { " SSLMode ", set_tls, TLS_ADVICE },
    { " Encrypt ", set_tls, TLS_ADVICE },
    { " TrustStore TrustedCerts ", set_trust_store },
    { " TrustStorePassword ", set_trust_store_password },
    { " KeyStore ", set_keystore },
    { " KeyStorePassword ", set_keystore_password },
    { " Principal ", set_principal },
    { " SaslQop ", set_protection, "It takes auth, auth-int or auth-conf." },
    { " AuthMech ", is_not_kerberos, KERBEROS_ADVICE },
    { " KrbServiceName KrbHostFQDN KrbRealm ", refuse, KERBEROS_ADVICE },
    { " Driver Description FileDSN SaveFile ", ignore },
};

static bool apply(Reading *reading, const char *key, const char *value)
{
    if (g_ascii_strncasecmp(key, SETTING_PREFIX, strlen(SETTING_PREFIX)) == 0) {
        g_autofree char *name = g_strconcat("set:hiveconf:", key + strlen(SETTING_PREFIX), NULL);
        if (g_hash_table_add(reading->applied, g_strdup(name)))
            g_hash_table_insert(reading->options->url->configuration, g_strdup(name),
                                g_strdup(value));
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(known_options); i++) {
        const Option *option = &known_options[i];
        if (!is_among(option->keys, key))
            continue;
        if (*value == '\0' || !g_hash_table_add(reading->applied, g_strdup(option->keys)) ||
            option->apply(reading->options, value))
            return true;
        skep_odbc_report(reading->handle, "08001", "Cannot use %s=%s. %s", key, value,
                         option->expected);
        return false;
    }
    skep_odbc_report(reading->handle, "01S00", "The option %s is unknown.", key);
    return true;
}

/* Between braces a value may hold anything, with }} for a brace. NULL if they are not closed. */
static char *take_value(const char **text)
{
    const char *at = *text + strspn(*text, " ");
    if (*at != '{') {
        *text = strchrnul(at, ';');
        return g_strchomp(g_strndup(at, *text - at));
    }
    GString *value = g_string_new(NULL);
    for (at++; *at != '\0' && (at[0] != '}' || at[1] == '}'); at += *at == '}' ? 2 : 1)
        g_string_append_c(value, *at);
    *text = *at == '}' ? at + 1 + strspn(at + 1, " ") : at;
    return g_string_free(value, *at != '}' || (**text != ';' && **text != '\0'));
}

static bool read_string(Reading *reading, const char *text)
{
    while (*(text += strspn(text, "; ")) != '\0') {
        size_t key_length = strcspn(text, "=;");
        g_autofree char *key = g_strchomp(g_strndup(text, key_length));
        bool has_value = text[key_length] == '=';
        text += key_length + has_value;
        g_autofree char *value = has_value ? take_value(&text) : NULL;
        if (value == NULL) { /* the text is left out of the message: it may be part of a password */
            skep_odbc_report(reading->handle, "08001",
                             "The connection string is not a list of KEY=VALUE or KEY={VALUE}.");
            return false;
        }
        if (!apply(reading, key, value))
            return false;
    }
    return true;
}

static bool read_data_source(Reading *reading, const char *name)
{
    g_autofree char *keys = g_malloc0(MAX_PROFILE_LENGTH + 1);
    g_autofree char *value = g_malloc0(MAX_PROFILE_LENGTH);
    SQLGetPrivateProfileString(name, NULL, "", keys, MAX_PROFILE_LENGTH, "odbc.ini");
    for (const char *key = keys; *key != '\0'; key += strlen(key) + 1) {
        SQLGetPrivateProfileString(name, key, "", value, MAX_PROFILE_LENGTH, "odbc.ini");
        if (!apply(reading, key, value))
            return false;
    }
    return true;
}

bool skep_odbc_options_read(SkepOdbcOptions *options, SQLHANDLE handle,
                            const char *connection_string)
{
    *options = (SkepOdbcOptions){ .url = skep_url_parse(NULL, NULL),
                                  .unbounded_size = SKEP_ODBC_LONG_DATA };
    g_autoptr(GHashTable) applied = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reading reading = { options, handle, applied };
    return read_string(&reading, connection_string) &&
           (options->data_source == NULL || read_data_source(&reading, options->data_source));
}

void skep_odbc_options_clear(SkepOdbcOptions *options)
{
    skep_url_free(options->url);
    g_free(options->data_source);
    *options = (SkepOdbcOptions){ 0 };
}

void skep_odbc_append_option(GString *connection_string, const char *key, const char *value)
{
    if (value == NULL || *value == '\0')
        return;
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, "}", "}}", 0);
    g_string_append_printf(connection_string, "%s={%s};", key, escaped->str);
}
