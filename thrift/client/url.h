/* url.h - a JDBC URL as Hive's driver reads it:
 *
 *     jdbc:hive2://host:port/database;option=value;...?setting=value;...#variable=value;... */
#pragma once

#include "thrift/wire/peer.h"

typedef struct {
    char *host;
    int port;
    char *quorum;    /* if set, the ZooKeeper that lists the servers: host:port,host:port */
    char *namespace; /* there; NULL for the usual one */
    bool uses_http;
    bool uses_sasl;
    char *http_path;
    char *user;
    char *password;
    char *principal;           /* the server's; if set, Kerberos takes the password's place */
    SkepProtection protection; /* that Kerberos must give; 0 for whichever the server offers */
    SkepTlsOptions tls;
    int login_timeout_seconds; /* for each wait until the server has let us in; 0 for none */
    int timeout_seconds;       /* the same, from then on */
    bool names_user;           /* else `user` is the account that runs this program */
    GHashTable *configuration; /* as OpenSession takes it */
} SkepUrl;

/* NULL text gives the defaults. An option that asks for what the client lacks is an error. */
SkepUrl *skep_url_parse(const char *text, GError **error);
void skep_url_free(SkepUrl *url);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepUrl, skep_url_free)

/* Takes auth, auth-int or auth-conf. */
bool skep_url_set_protection(SkepUrl *url, const char *name);
/* Fails if the URL asks for a safeguard that its other parts would leave out. */
bool skep_url_check(const SkepUrl *url, GError **error);

/* Adds "key=value" to the configuration, as set:hiveconf:key or set:hivevar:key. */
bool skep_url_add_setting(SkepUrl *url, const char *kind, const char *assignment, GError **error);
