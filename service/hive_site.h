/* hive_site.h - reads Hadoop's configuration format into the daemon's settings. */
#pragma once

#include "base/settings.h"

/* In values, ${env:NAME} is an environment variable and ${name} an earlier property. An error names
 * the file and the line. */
bool skep_hive_site_load(SkepSettings *settings, const char *path, GError **error);
