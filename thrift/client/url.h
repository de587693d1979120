/* url.h - a JDBC URL as Hive's driver reads it:
 *
 *     jdbc:hive2://host:port/database;option=value;...?setting=value;...#variable=value;... */
#pragma once

#include "base/error.h"

typedef struct {
    char *host;
    int port;
    bool uses_http;
    bool uses_sasl;
    char *http_path;
    char *user;
    char *password;
    GHashTable *configuration; /* as OpenSession takes it */
} SkepUrl;

/* NULL text gives the defaults. An option that asks for what the client lacks is an error. */
SkepUrl *skep_url_parse(const char *text, GError **error);
void skep_url_free(SkepUrl *url);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepUrl, skep_url_free)

/* Adds "key=value" to the configuration, as set:hiveconf:key or set:hivevar:key. */
bool skep_url_add_setting(SkepUrl *url, const char *kind, const char *assignment, GError **error);
