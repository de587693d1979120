/* zookeeper.h - sessions with ZooKeeper, in which servers register and clients find them. */
#pragma once

#define THREADED /* selects the library's blocking calls */
#include <zookeeper/zookeeper.h>

#include "base/error.h"

#define SKEP_ZOOKEEPER_PORT 2181
#define SKEP_ZOOKEEPER_NAMESPACE "hiveserver2"

/* `quorum` is host[:port], with commas between several. It waits a few seconds for one of them. */
zhandle_t *skep_zookeeper_connect(const char *quorum, int default_port, int timeout_milliseconds,
                                  GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zhandle_t, zookeeper_close)

/* Fails unless `status` is ZOK. */
bool skep_zookeeper_check(int status, const char *quorum, const char *path, GError **error);
