/* embedded.h - the server inside the shell's own process, reached by the same messages.
 *
 * It leaves the data directory alone until a statement needs it, so that files can be queried while
 * a daemon runs. */
#pragma once

#include "thrift/client/link.h"

typedef struct SkepEmbeddedServer SkepEmbeddedServer;

/* NULL means the daemon's default data directory. The assignments end with NULL, or are NULL. */
SkepEmbeddedServer *skep_embedded_server_new(const char *data_directory, char **assignments,
                                             GError **error);
/* After its links. */
void skep_embedded_server_free(SkepEmbeddedServer *server);

SkepLink *skep_embedded_server_link(SkepEmbeddedServer *server);

/* Whether anything has failed for want of the data directory, since the last call. */
bool skep_embedded_server_missed_data(SkepEmbeddedServer *server);
bool skep_embedded_server_open_data(SkepEmbeddedServer *server, GError **error);
