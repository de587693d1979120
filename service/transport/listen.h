/* listen.h - the sockets that the server listens on. */
#pragma once

#include "service/auth/gatekeeper.h"

/* Non-blocking descriptors, which close with the array: one for each address of
 * hive.server2.thrift.bind.host. */
GArray *skep_listen(const SkepGatekeeper *gatekeeper, int port, GError **error);
/* A name by which this machine's clients reach them. */
const char *skep_listen_host(const SkepSettings *settings);

/* Whether a host, as it stands in a URL or a Host header, can only mean this machine. */
bool skep_host_is_loopback(const char *host);
