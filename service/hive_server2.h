/* hive_server2.h - HiveServer2, the root of the service tree.
 *
 * At init it adds CLIService, and then a ThriftCLIService for each transport that the settings ask
 * for. So the engine is ready before a port opens, and the ports close before it stops. */
#pragma once

#include "query/engine.h"
#include "service/service.h"

typedef enum {
    SKEP_TRANSPORT_BINARY,
    SKEP_TRANSPORT_HTTP,
    SKEP_TRANSPORT_HTTPS,
    SKEP_TRANSPORT_ALL,
} SkepTransportMode;

extern const SkepSetting skep_setting_transport_mode;

/* The options, but for their settings, must outlive it. */
SkepService *skep_hive_server2_new(const SkepEngineOptions *options);
/* Reads the certificates and the init file again. What cannot be read stays as it was. */
bool skep_hive_server2_reload(SkepService *service, GError **error);
