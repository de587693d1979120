/* zookeeper.c - opens a session with ZooKeeper. */
#include "thrift/client/zookeeper.h"

#define CONNECT_TIMEOUT (5 * G_TIME_SPAN_SECOND)
#define POLL_INTERVAL (2 * G_TIME_SPAN_MILLISECOND)

/* The library wants a port for each host. */
static char *add_ports(const char *quorum, int default_port)
{
    g_auto(GStrv) hosts = g_strsplit(quorum, ",", -1);
    GString *list = g_string_new(NULL);
    for (char **host = hosts; *host != NULL; host++) {
        g_string_append_printf(list, "%s%s", host == hosts ? "" : ",", g_strstrip(*host));
        if (strchr(*host, ':') == NULL)
            g_string_append_printf(list, ":%d", default_port);
    }
    return g_string_free(list, FALSE);
}

zhandle_t *skep_zookeeper_connect(const char *quorum, int default_port, int timeout_milliseconds,
                                  GError **error)
{
    g_autofree char *hosts = add_ports(quorum, default_port);
    zoo_set_debug_level((ZooLogLevel) 0); /* else it logs each attempt to standard error */
    g_autoptr(zhandle_t) handle = zookeeper_init(hosts, NULL, timeout_milliseconds, NULL, NULL, 0);
    int64_t end = g_get_monotonic_time() + CONNECT_TIMEOUT;
    while (handle != NULL && g_get_monotonic_time() < end) {
        if (zoo_state(handle) == ZOO_CONNECTED_STATE)
            return g_steal_pointer(&handle);
        g_usleep(POLL_INTERVAL);
    }
    skep_error_set(error, SKEP_ERROR_IO_ERROR, SKEP_NO_SPAN, "ZooKeeper at %s does not answer.",
                   hosts);
    return NULL;
}

bool skep_zookeeper_check(int status, const char *quorum, const char *path, GError **error)
{
    return status == ZOK || skep_fail(error, SKEP_ERROR_IO_ERROR, "ZooKeeper at %s says of %s: %s.",
                                      quorum, path, zerror(status));
}
