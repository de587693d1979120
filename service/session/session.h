/* session.h - one client's session: its user, settings, temporary objects and added resources.
 *
 * It is counted, and safe from any thread. Each of its operations holds a reference. */
#pragma once

#include "query/engine.h"
#include "service/quota.h"
#include "service/session/handle.h"
#include "thrift/generated/skep_cli_service_types.h"

typedef struct SkepQueryLog SkepQueryLog; /* see monitor/query_log.h */

typedef enum {
    SKEP_RESOURCE_FILE,
    SKEP_RESOURCE_JAR,
    SKEP_RESOURCE_ARCHIVE,
    SKEP_N_RESOURCE_KINDS
} SkepResourceKind;

typedef struct {
    SkepHandle handle;
    char *user;
    char *owner;           /* who opened it: the user, or a proxy */
    char *address;         /* that it was opened from */
    bool is_detached;      /* no connection shows whether its client is still there */
    SkepQuotaPlace *place; /* the SessionManager's */
    SkepTProtocolVersion protocol;
    SkepEngine *engine;
    const SkepSettings *daemon_settings;
    SkepSqlContext *sql_context;
    _Atomic int64_t last_used; /* monotonic milliseconds */
    _Atomic bool closed;
    int64_t opened; /* microseconds since 1970 */
    _Atomic int64_t n_statements;
    SkepQueryLog *queries;          /* all sessions' */
    _Atomic size_t settings_excess; /* see session.c */

    GMutex lock;                                 /* of the resources */
    GPtrArray *resources[SKEP_N_RESOURCE_KINDS]; /* paths, in the order they were added */
} SkepSession;

SkepSession *skep_session_new(SkepEngine *engine, const SkepSettings *daemon_settings,
                              const char *user, SkepTProtocolVersion protocol);
SkepSession *skep_session_ref(SkepSession *session);
void skep_session_unref(SkepSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepSession, skep_session_unref)

double skep_session_idle_seconds(const SkepSession *session);

/* Sets a setting or a variable, whose key may begin with hiveconf: or hivevar:. */
bool skep_session_set(SkepSession *session, const char *key, const char *value, GError **error);
/* Applies the map that came with OpenSession, all but its use: keys. */
bool skep_session_configure(SkepSession *session, GHashTable *configuration, GError **error);
/* The session's settings under a statement's overlay, which may be NULL. The caller frees them. */
SkepSettings *skep_session_statement_settings(SkepSession *session, GHashTable *overlay,
                                              GError **error);
