/* peer.h - a client's connection to a server of binary Thrift, which carries whole messages.
 *
 * It blocks, and belongs to one thread at a time. Each send is followed by one receive. After a
 * failure it can only be freed. */
#pragma once

#include "thrift/wire/sasl_layer.h"
#include "thrift/wire/stream.h"

/* A client trusts its server with memory, though not with its stack. */
#define SKEP_REPLY_LIMITS ((SkepScanLimits){ INT32_MAX, INT32_MAX })

typedef enum {
    SKEP_PEER_NO_SASL,
    SKEP_PEER_PLAIN,
    SKEP_PEER_GSSAPI,
} SkepPeerSasl;

typedef struct {
    const char *host;
    int port;
    /* For each wait on the server, until it has signed in and from then on; 0 for none. */
    int64_t login_timeout_milliseconds, timeout_milliseconds;
    SkepTlsOptions tls;
    SkepPeerSasl sasl;
    const char *user, *password; /* for PLAIN */
    SkepKerberosNames kerberos;  /* for GSSAPI */
    SkepProtection protection;   /* those that will do; 0 for any */
} SkepPeerOptions;

typedef struct SkepPeer SkepPeer;

SkepPeer *skep_peer_open(const SkepPeerOptions *options, GError **error);
void skep_peer_free(SkepPeer *peer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepPeer, skep_peer_free)

/* Drains `message`. */
bool skep_peer_send(SkepPeer *peer, struct evbuffer *message, GError **error);
/* The message may not have been scanned. */
GBytes *skep_peer_receive(SkepPeer *peer, GError **error);
/* Between calls: whether the server has hung up. */
bool skep_peer_has_ended(const SkepPeer *peer);
