/* url.c - a JDBC URL as Hive's driver reads it. */
#include "thrift/client/url.h"

#define SCHEME "jdbc:hive2://"
#define DEFAULT_PORT 10000

static void replace(char **field, const char *value)
{
    g_free(*field);
    *field = g_strdup(value);
}

bool skep_url_add_setting(SkepUrl *url, const char *kind, const char *assignment, GError **error)
{
    const char *equals = strchr(assignment, '=');
    if (equals == NULL)
        return skep_fail(error, SKEP_ERROR_INVALID_SET_SYNTAX, "'%s' is not KEY=VALUE.",
                         assignment);
    g_hash_table_insert(
        url->configuration,
        g_strdup_printf("set:%s:%.*s", kind, (int) (equals - assignment), assignment),
        g_strdup(equals + 1));
    return true;
}

static bool add_settings(SkepUrl *url, const char *kind, const char *list, GError **error)
{
    g_auto(GStrv) assignments = g_strsplit(list != NULL ? list : "", ";", -1);
    for (char **assignment = assignments; *assignment != NULL; assignment++) {
        if (**assignment != '\0' && !skep_url_add_setting(url, kind, *assignment, error))
            return false;
    }
    return true;
}

static bool is_pair(char **pair, const char *name, const char *value)
{
    return strcmp(pair[0], name) == 0 && (value == NULL || g_ascii_strcasecmp(pair[1], value) == 0);
}

bool skep_url_set_protection(SkepUrl *url, const char *name)
{
    for (int i = 0; skep_protection_names[i] != NULL; i++) {
        if (g_ascii_strcasecmp(name, skep_protection_names[i]) == 0) {
            url->protection = 1 << i;
            return true;
        }
    }
    return false;
}

bool skep_url_check(const SkepUrl *url, GError **error)
{
    if (!url->tls.enabled && (url->tls.trust_store != NULL || url->tls.keystore != NULL))
        return skep_fail(error, SKEP_ERROR_INVALID_URL,
                         "A trust store or a keystore is named, but SSL is not turned on.");
    if (url->principal != NULL && !url->uses_sasl && !url->uses_http)
        return skep_fail(error, SKEP_ERROR_INVALID_URL, "Kerberos does not go with noSasl.");
    if (url->protection > SKEP_PROTECTION_NONE && (url->principal == NULL || url->uses_http))
        return skep_fail(error, SKEP_ERROR_INVALID_URL,
                         "auth-int and auth-conf need Kerberos and the binary transport.");
    return true;
}

/* The field of an option that takes any text; NULL for another option. */
static char **find_text_field(SkepUrl *url, const char *name)
{
    const struct {
        const char *name;
        char **field;
    } fields[] = {
        { "httpPath", &url->http_path },
        { "zooKeeperNamespace", &url->namespace },
        { "user", &url->user },
        { "password", &url->password },
        { "principal", &url->principal },
        { "sslTrustStore", &url->tls.trust_store },
        { "trustStorePassword", &url->tls.trust_store_password },
        { "sslKeyStore", &url->tls.keystore },
        { "keyStorePassword", &url->tls.keystore_password },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (strcmp(fields[i].name, name) == 0)
            return fields[i].field;
    }
    return NULL;
}

/* A keystore is shown whenever there is one, so twoWay adds nothing. */
static bool changes_nothing(char **pair)
{
    return is_pair(pair, "transportMode", "binary") || is_pair(pair, "ssl", "false") ||
           is_pair(pair, "auth", "none") || is_pair(pair, "fetchSize", NULL) ||
           is_pair(pair, "twoWay", "true");
}

static bool apply_option(SkepUrl *url, const char *authority, const char *option, GError **error)
{
    g_auto(GStrv) pair = g_strsplit(option, "=", 2);
    if (g_strv_length(pair) != 2)
        return *option == '\0' || skep_fail(error, SKEP_ERROR_INVALID_SET_SYNTAX,
                                            "The URL's option '%s' has no value.", option);
    url->names_user |= strcmp(pair[0], "user") == 0;
    char **field = find_text_field(url, pair[0]);
    if (field != NULL)
        replace(field, pair[1]);
    else if (is_pair(pair, "transportMode", "http"))
        url->uses_http = true;
    else if (is_pair(pair, "serviceDiscoveryMode", "zooKeeper"))
        replace(&url->quorum, authority);
    else if (is_pair(pair, "auth", "noSasl"))
        url->uses_sasl = false;
    else if (is_pair(pair, "ssl", "true"))
        url->tls.enabled = true;
    else if (is_pair(pair, "saslQop", NULL))
        return skep_url_set_protection(url, pair[1]) ||
               skep_fail(error, SKEP_ERROR_INVALID_URL, "saslQop is auth, auth-int or auth-conf.");
    else if (!changes_nothing(pair))
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "The URL's option %s is not supported. The options are transportMode, "
                         "httpPath, auth=noSasl, user, password, principal, saslQop, ssl, "
                         "sslTrustStore, trustStorePassword, sslKeyStore, keyStorePassword, "
                         "serviceDiscoveryMode=zooKeeper and zooKeeperNamespace.",
                         pair[0]);
    return true;
}

/* Ends `text` at the separator, and returns what follows; NULL if there is none. */
static char *cut_at(char *text, char separator)
{
    char *found = strchr(text, separator);
    if (found == NULL)
        return NULL;
    *found = '\0';
    return found + 1;
}

static bool read_address(SkepUrl *url, const char *authority, GError **error)
{
    g_autofree char *uri = g_strconcat("hive2://", authority, NULL);
    g_autofree char *host = NULL;
    int port = -1;
    if (!g_uri_split_network(uri, G_URI_FLAGS_NONE, NULL, &host, &port, error))
        return false;
    if (*host != '\0')
        replace(&url->host, host);
    url->port = port >= 0 ? port : DEFAULT_PORT;
    return true;
}

static bool read_url(SkepUrl *url, const char *text, GError **error)
{
    if (!g_str_has_prefix(text, SCHEME))
        return skep_fail(error, SKEP_ERROR_INVALID_URL,
                         "A URL begins with " SCHEME ", as in " SCHEME "localhost:10000.");
    g_autofree char *authority = g_strdup(text + strlen(SCHEME));
    const char *variables = cut_at(authority, '#');
    const char *settings = cut_at(authority, '?');
    const char *option_list = cut_at(authority, ';');
    const char *database = cut_at(authority, '/');
    if (database != NULL && *database != '\0')
        g_hash_table_insert(url->configuration, g_strdup("use:database"), g_strdup(database));
    g_auto(GStrv) options = g_strsplit(option_list != NULL ? option_list : "", ";", -1);
    for (char **option = options; *option != NULL; option++) {
        if (!apply_option(url, authority, *option, error))
            return false;
    }
    return (url->quorum != NULL || read_address(url, authority, error)) &&
           add_settings(url, "hiveconf", settings, error) &&
           add_settings(url, "hivevar", variables, error);
}

SkepUrl *skep_url_parse(const char *text, GError **error)
{
    g_autoptr(SkepUrl) url = g_new(SkepUrl, 1);
    *url = (SkepUrl){
        .host = g_strdup("localhost"),
        .port = DEFAULT_PORT,
        .uses_sasl = true,
        .http_path = g_strdup("cliservice"),
        .user = g_strdup(g_get_user_name()),
        .password = g_strdup("anonymous"), /* servers refuse an empty one */
        .configuration = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    return text == NULL || read_url(url, text, error) ? g_steal_pointer(&url) : NULL;
}

void skep_url_free(SkepUrl *url)
{
    if (url == NULL)
        return;
    g_free(url->host);
    g_free(url->quorum);
    g_free(url->namespace);
    g_free(url->http_path);
    g_free(url->user);
    g_free(url->password);
    g_free(url->principal);
    g_free(url->tls.trust_store);
    g_free(url->tls.trust_store_password);
    g_free(url->tls.keystore);
    g_free(url->tls.keystore_password);
    g_hash_table_unref(url->configuration);
    g_free(url);
}
