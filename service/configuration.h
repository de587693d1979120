/* configuration.h - the daemon's settings: hive-site.xml, under --hiveconf, under --port and
 * --http-port. One thread loads and reloads them. */
#pragma once

#include "service/options.h"

typedef struct {
    const SkepDaemonOptions *options;
    SkepSettings *settings;
    GHashTable *reported; /* the keys that the log has said to have no effect */
    size_t n_misspelt;    /* of those, how many are close to a key that has */
} SkepConfiguration;

/* The options must outlive it. An error names the file and line, or the option. */
bool skep_configuration_load(SkepConfiguration *configuration, const SkepDaemonOptions *options,
                             GError **error);
void skep_configuration_clear(SkepConfiguration *configuration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepConfiguration, skep_configuration_clear)

/* hive-site.xml and the init file, which may hold passwords. Free it with g_strfreev(). */
char **skep_configuration_list_files(const SkepConfiguration *configuration);

/* Reads the file again while others use the settings. A change that needs a restart is logged and
 * left out. If it fails, nothing changes. */
bool skep_configuration_reload(SkepConfiguration *configuration, GError **error);

/* For an engine inside a user's program: the hive-site.xml in $HIVE_CONF_DIR, under KEY=VALUE
 * assignments. The system's file is the daemon's alone. */
SkepSettings *skep_configuration_load_personal(char **assignments, GError **error);
