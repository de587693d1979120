/* cli_service.h - CLIService: what the server does for its clients, whatever their transport.
 *
 * It owns the engine and the SessionManager. Between start and stop it is safe from any thread, and
 * nothing here blocks but for reading the init file. */
#pragma once

#include "service/operation/execute_statement.h"
#include "service/operation/metadata/metadata.h"
#include "service/session/session_manager.h"

extern const SkepSetting skep_setting_drain_timeout;

typedef struct SkepCliService SkepCliService;

/* The options, whose settings are filled in at init, must outlive it. */
SkepCliService *skep_cli_service_new(const SkepEngineOptions *options);
/* Before it starts: users sign in, so their statements need privileges. */
void skep_cli_service_check_privileges(SkepCliService *cli);
/* Before it starts: every query's plan is kept in the query log, with rows and times. */
void skep_cli_service_keep_profiles(SkepCliService *cli);
SkepEngine *skep_cli_service_get_engine(SkepCliService *cli);
SkepSessionManager *skep_cli_service_get_sessions(SkepCliService *cli);
SkepQueryLog *skep_cli_service_get_queries(SkepCliService *cli);

/* From then on it refuses new sessions and operations. */
bool skep_cli_service_is_draining(SkepCliService *cli);

/* Init reads it first. If it fails, the old statements stay. */
bool skep_cli_service_read_init_file(SkepCliService *cli, GError **error);
/* A reference to an array of SkepInitStatement. */
GArray *skep_cli_service_ref_init_statements(SkepCliService *cli);

typedef struct {
    const char *user;  /* NULL or empty if the client gave no name; the session has the server's */
    const char *owner; /* the caller, who differs if it is a proxy */
    const char *address;
    bool is_detached;
    SkepTProtocolVersion protocol;
    GHashTable *configuration;
} SkepSessionRequest;

/* Each of these returns a reference. */
SkepSession *skep_cli_service_open_session(SkepCliService *cli, const SkepSessionRequest *request,
                                           GError **error);
SkepSession *skep_cli_service_find_session(SkepCliService *cli, const SkepHandle *handle,
                                           GError **error);
SkepOperation *skep_cli_service_execute_statement(SkepCliService *cli, SkepSession *session,
                                                  const SkepStatement *statement, GError **error);
SkepOperation *skep_cli_service_use_database(SkepCliService *cli, SkepSession *session,
                                             const char *database, GError **error);
SkepOperation *skep_cli_service_get_metadata(SkepCliService *cli, SkepSession *session,
                                             const SkepMetadataRequest *request, GError **error);
SkepOperation *skep_cli_service_find_operation(SkepCliService *cli, const SkepHandle *handle,
                                               GError **error);

void skep_cli_service_close_session(SkepCliService *cli, const SkepHandle *handle);
void skep_cli_service_close_operation(SkepCliService *cli, SkepOperation *operation);

bool skep_cli_service_get_info(SkepSession *session, SkepTGetInfoType type,
                               SkepTGetInfoValue *value, GError **error);
