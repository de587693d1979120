/* binary_link.c - Thrift straight over TCP. */
#include "thrift/client/link.h"

typedef struct {
    SkepLink link;
    const SkepUrl *url;
    SkepPeer *peer;
} BinaryLink;

static bool send_message(SkepLink *link, struct evbuffer *message, GError **error)
{
    return skep_peer_send(((BinaryLink *) link)->peer, message, error);
}

static GBytes *receive_message(SkepLink *link, GError **error)
{
    return skep_peer_receive(((BinaryLink *) link)->peer, error);
}

static SkepLink *clone_link(const SkepLink *link, GError **error)
{
    return skep_binary_link_open(((const BinaryLink *) link)->url, error);
}

static void free_link(SkepLink *link)
{
    skep_peer_free(((BinaryLink *) link)->peer);
    g_free(link);
}

static SkepPeerSasl choose_sasl(const SkepUrl *url)
{
    if (url->principal != NULL)
        return SKEP_PEER_GSSAPI;
    return url->uses_sasl ? SKEP_PEER_PLAIN : SKEP_PEER_NO_SASL;
}

SkepLink *skep_binary_link_open(const SkepUrl *url, GError **error)
{
    if (!skep_url_check(url, error))
        return NULL;
    SkepPeerOptions options = {
        .host = url->host,
        .port = url->port,
        .login_timeout_milliseconds = url->login_timeout_seconds * INT64_C(1000),
        .timeout_milliseconds = url->timeout_seconds * INT64_C(1000),
        .tls = url->tls,
        .sasl = choose_sasl(url),
        .user = url->user,
        .password = url->password,
        .kerberos.service_principal = url->principal,
        .protection = url->protection,
    };
    BinaryLink self = { { send_message, receive_message, clone_link, free_link },
                        url,
                        skep_peer_open(&options, error) };
    return self.peer != NULL ? g_memdup2(&self, sizeof self) : NULL;
}
