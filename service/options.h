/* options.h - skepd's command line. */
#pragma once

#include "base/settings.h"

#define SKEP_SYSTEM_CONFIG_DIRECTORY "/etc/skep"

typedef struct {
    char *data_directory; /* paths are absolute */
    char **readable_paths;
    char **writable_paths;
    char *config_file;
    char *port;
    char *http_port;
    char **assignments;
    gboolean check_config;
    gboolean print_config;
    gboolean print_functions;
    gboolean print_version;
} SkepDaemonOptions;

/* The caller frees it. */
char *skep_default_data_directory(void);

/* For --help it prints and exits. */
bool skep_daemon_options_parse(SkepDaemonOptions *options, int argc, char **argv, GError **error);
void skep_daemon_options_clear(SkepDaemonOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepDaemonOptions, skep_daemon_options_clear)
