/* listen.h - the sockets that the server listens on. */
#pragma once

#include "service/auth/gatekeeper.h"

extern const SkepSetting skep_setting_bind_host;

/* Non-blocking descriptors, which close with the array: one for each address of the host that
 * `bind_host` names, or of loopback if it is empty. If systemd has passed sockets on that port, it
 * gives those instead. */
GArray *skep_listen(const SkepGatekeeper *gatekeeper, const SkepSetting *bind_host, int port,
                    GError **error);
/* Once all ports are open: fails if systemd has passed a socket that none has taken. */
bool skep_listen_check_all_taken(GError **error);
/* A name by which this machine's clients reach them. */
const char *skep_listen_host(const SkepSettings *settings, const SkepSetting *bind_host);

/* Whether a host, as it stands in a URL or a Host header, can only mean this machine. */
bool skep_host_is_loopback(const char *host);
