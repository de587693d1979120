/* cluster.h - whether a Spark cluster shares this catalog, to run what Skep cannot. */
#pragma once

#include "base/arena.h"
#include "base/settings.h"

extern const SkepSetting skep_setting_cluster_url;

bool skep_has_cluster(const SkepSettings *settings);
/* A string literal, as Spark reads it by default. */
const char *skep_cluster_quote(SkepArena *arena, const char *text);
