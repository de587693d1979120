/* web_service.h - the port of the web page, /health and /metrics. */
#pragma once

#include "service/auth/gatekeeper.h"

/* It does nothing unless hive.server2.webui.port is set. It must be inited before the CLIService
 * starts, and started after both arguments. */
SkepService *skep_web_service_new(SkepCliService *cli, SkepGatekeeper *gatekeeper);
