/* metrics.h - the daemon's figures in Prometheus's text format. */
#pragma once

#include "service/web/readings.h"

#define SKEP_METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* `started` is in milliseconds since 1970. */
void skep_metrics_write(GString *text, const SkepReading *reading, size_t n_connections,
                        int64_t started);
