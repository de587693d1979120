/* discovery.c - opens a link to the server that a URL names, or to one that ZooKeeper lists. */
#include "thrift/client/link.h"
#include "thrift/client/zookeeper.h"

#define SESSION_TIMEOUT_MILLISECONDS 10000
#define LONGEST_REGISTRATION 4096

static SkepLink *open_directly(const SkepUrl *url, GError **error)
{
    return url->uses_http ? skep_http_link_open(url, error) : skep_binary_link_open(url, error);
}

/* What each server has registered, in random order. */
static GPtrArray *list_servers(const SkepUrl *url, GError **error)
{
    g_autoptr(zhandle_t) handle = skep_zookeeper_connect(url->quorum, SKEP_ZOOKEEPER_PORT,
                                                         SESSION_TIMEOUT_MILLISECONDS, error);
    g_autofree char *folder = g_build_path(
        "/", "/", url->namespace != NULL ? url->namespace : SKEP_ZOOKEEPER_NAMESPACE, NULL);
    struct String_vector children = { 0 };
    if (handle == NULL || !skep_zookeeper_check(zoo_get_children(handle, folder, 0, &children),
                                                url->quorum, folder, error))
        return NULL;
    GPtrArray *servers = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < children.count; i++) {
        g_autofree char *path = g_build_path("/", folder, children.data[i], NULL);
        char data[LONGEST_REGISTRATION];
        int length = sizeof data;
        if (zoo_get(handle, path, 0, data, &length, NULL) == ZOK && length > 0)
            g_ptr_array_insert(servers, g_random_int_range(0, (int) servers->len + 1),
                               g_strndup(data, (gsize) length));
    }
    deallocate_String_vector(&children);
    return servers;
}

static void replace(char **field, const char *value)
{
    g_free(*field);
    *field = g_strdup(value);
}

/* A registration may add a safeguard, and never takes away one that the URL asks for. */
static void apply_setting(SkepUrl *url, const char *key, const char *value)
{
    if (strcmp(key, "hive.server2.thrift.bind.host") == 0)
        replace(&url->host, value);
    else if (strcmp(key, "hive.server2.thrift.port") == 0 ||
             strcmp(key, "hive.server2.thrift.http.port") == 0)
        url->port = (int) g_ascii_strtoll(value, NULL, 10);
    else if (strcmp(key, "hive.server2.transport.mode") == 0)
        url->uses_http = g_ascii_strcasecmp(value, "http") == 0;
    else if (strcmp(key, "hive.server2.thrift.http.path") == 0)
        replace(&url->http_path, value);
    else if (strcmp(key, "hive.server2.use.SSL") == 0)
        url->tls.enabled |= g_ascii_strcasecmp(value, "true") == 0;
    else if (strcmp(key, "hive.server2.authentication") == 0 && url->principal == NULL)
        url->uses_sasl = g_ascii_strcasecmp(value, "NOSASL") != 0;
    else if (strcmp(key, "hive.server2.authentication.kerberos.principal") == 0 &&
             url->principal == NULL)
        replace(&url->principal, value);
}

/* It is key=value pairs with semicolons between them, or only host:port. */
static void apply_registration(SkepUrl *url, const char *registration)
{
    const char *colon = strrchr(registration, ':');
    if (strchr(registration, '=') == NULL && colon != NULL) {
        g_autofree char *host = g_strndup(registration, (gsize) (colon - registration));
        apply_setting(url, "hive.server2.thrift.bind.host", host);
        apply_setting(url, "hive.server2.thrift.port", colon + 1);
    }
    g_auto(GStrv) pairs = g_strsplit(registration, ";", -1);
    for (char **pair = pairs; *pair != NULL; pair++) {
        g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
        if (g_strv_length(parts) == 2)
            apply_setting(url, parts[0], parts[1]);
    }
}

/* A server that has just died is still listed. One that refuses the user speaks for all. */
SkepLink *skep_link_open(SkepUrl *url, GError **error)
{
    if (url->quorum == NULL)
        return open_directly(url, error);
    g_autoptr(GPtrArray) servers = list_servers(url, error);
    if (servers == NULL)
        return NULL;
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (guint i = 0; i < servers->len; i++) {
        g_autoptr(GError) failure = NULL;
        apply_registration(url, servers->pdata[i]);
        SkepLink *link = open_directly(url, &failure);
        if (link != NULL)
            return link;
        if (g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_ACCESS_DENIED)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        g_string_append_printf(reasons, " %s", failure->message);
    }
    skep_error_set(error, SKEP_ERROR_IO_ERROR, SKEP_NO_SPAN,
                   "ZooKeeper at %s lists no server that answers.%s", url->quorum, reasons->str);
    return NULL;
}
