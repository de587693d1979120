/* listen.c - the sockets that the server listens on. */
#include "service/transport/listen.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "service/confinement.h"

const SkepSetting skep_setting_bind_host = {
    .name = "hive.server2.thrift.bind.host",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The address to listen on; empty for 127.0.0.1 and ::1. One that other machines can "
           "reach needs sign-in and TLS, or a setting that does without.",
};

typedef struct addrinfo AddressList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressList, freeaddrinfo)

static int n_taken_from_systemd;

static bool is_loopback_v4(const struct in_addr *address)
{
    return ntohl(address->s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return is_loopback_v4(&((const struct sockaddr_in *) address)->sin_addr);
    return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *) address)->sin6_addr);
}

bool skep_host_is_loopback(const char *host)
{
    struct in_addr address;
    return g_ascii_strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
           strcmp(host, "::1") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 && is_loopback_v4(&address));
}

static bool turn_on(int descriptor, int level, int option)
{
    return setsockopt(descriptor, level, option, &(int){ 1 }, sizeof(int)) == 0;
}

/* Connections inherit them. */
static bool set_options(int descriptor)
{
    return turn_on(descriptor, SOL_SOCKET, SO_REUSEADDR) &&
           turn_on(descriptor, SOL_SOCKET, SO_KEEPALIVE) &&
           turn_on(descriptor, IPPROTO_TCP, TCP_NODELAY);
}

/* Returns -1, with errno set, on failure. */
static int open_socket(const struct addrinfo *address)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -1;
    if (set_options(descriptor) && bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(descriptor, SOMAXCONN) == 0)
        return descriptor;
    int failure = errno;
    close(descriptor);
    errno = failure;
    return -1;
}

static void close_socket(gpointer descriptor)
{
    close(*(int *) descriptor);
}

static bool fail_to_listen(const char *where, GError **error)
{
    bool is_privileged_port = errno == EACCES;
    skep_fail_errno(error, "listen on", where);
    return is_privileged_port &&
           skep_confinement_advise(error, "CapabilityBoundingSet=CAP_NET_BIND_SERVICE and "
                                          "AmbientCapabilities=CAP_NET_BIND_SERVICE");
}

static bool take_from_systemd(const SkepGatekeeper *gatekeeper, int port, GArray *sockets,
                              GError **error)
{
    g_autofree char *where = g_strdup_printf("port %d of the socket unit", port);
    int end = SD_LISTEN_FDS_START + sd_listen_fds(false);
    for (int descriptor = SD_LISTEN_FDS_START; descriptor < end; descriptor++) {
        if (sd_is_socket_inet(descriptor, AF_UNSPEC, SOCK_STREAM, true, port) <= 0)
            continue;
        g_array_append_val(sockets, descriptor);
        n_taken_from_systemd++;
        struct sockaddr_storage address = { 0 };
        if (getsockname(descriptor, (struct sockaddr *) &address, &(socklen_t){ sizeof address }) !=
                0 ||
            !set_options(descriptor) || evutil_make_socket_nonblocking(descriptor) != 0)
            return fail_to_listen(where, error);
        if (!is_loopback((struct sockaddr *) &address) &&
            !skep_gatekeeper_check_exposure(gatekeeper, where, error))
            return false;
    }
    return true;
}

bool skep_listen_check_all_taken(GError **error)
{
    return n_taken_from_systemd >= sd_listen_fds(false) ||
           skep_fail(
               error, SKEP_ERROR_INVALID_CONF_VALUE,
               "systemd has passed a socket that is on none of the server's ports. Each "
               "ListenStream= of the socket unit must agree with hive.server2.thrift.port, or "
               "with the setting of another port that is open.");
}

static bool open_sockets(const SkepGatekeeper *gatekeeper, const AddressList *addresses,
                         const char *where, GArray *sockets, GError **error)
{
    for (const struct addrinfo *address = addresses; address != NULL; address = address->ai_next) {
        if (!is_loopback(address->ai_addr) &&
            !skep_gatekeeper_check_exposure(gatekeeper, where, error))
            return false;
        int descriptor = open_socket(address);
        if (descriptor >= 0)
            g_array_append_val(sockets, descriptor);
        else if (errno != EAFNOSUPPORT && errno != EADDRNOTAVAIL) /* as where IPv6 is off */
            return fail_to_listen(where, error);
    }
    return sockets->len > 0 || fail_to_listen(where, error);
}

const char *skep_listen_host(const SkepSettings *settings, const SkepSetting *bind_host)
{
    const char *host = skep_settings_text(settings, bind_host);
    return *host != '\0' ? host : "localhost";
}

GArray *skep_listen(const SkepGatekeeper *gatekeeper, const SkepSetting *bind_host, int port,
                    GError **error)
{
    g_autoptr(GArray) sockets = g_array_new(false, false, sizeof(int));
    g_array_set_clear_func(sockets, close_socket);
    if (!take_from_systemd(gatekeeper, port, sockets, error))
        return NULL;
    if (sockets->len > 0)
        return g_steal_pointer(&sockets);

    const SkepSettings *settings = gatekeeper->service.settings;
    const char *host = skep_settings_text(settings, bind_host);
    g_autofree char *service = g_strdup_printf("%d", port);
    g_autofree char *where = g_strdup_printf("%s:%d", skep_listen_host(settings, bind_host), port);
    const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
    g_autoptr(AddressList) addresses = NULL;
    int failure = getaddrinfo(*host != '\0' ? host : NULL, service, &hints, &addresses);
    if (failure != 0) {
        skep_error_set(error, SKEP_ERROR_IO_ERROR, SKEP_NO_SPAN, "Cannot listen on %s: %s.", where,
                       gai_strerror(failure));
        return NULL;
    }
    return open_sockets(gatekeeper, addresses, where, sockets, error) ? g_steal_pointer(&sockets)
                                                                      : NULL;
}
