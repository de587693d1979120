/* session_manager.h - the open sessions. Its one child is the OperationManager.
 *
 * Between start and stop it is safe from any thread, and nothing here blocks. */
#pragma once

#include "service/monitor/query_log.h"
#include "service/operation/operation_manager.h"

typedef struct SkepSessionManager SkepSessionManager;

SkepSessionManager *skep_session_manager_new(const char *spool_directory);
SkepOperationManager *skep_session_manager_get_operations(SkepSessionManager *manager);

bool skep_session_manager_add(SkepSessionManager *manager, SkepSession *session, GError **error);
/* Returns a reference, and counts as a use of the session. */
SkepSession *skep_session_manager_find(SkepSessionManager *manager, const SkepHandle *handle,
                                       GError **error);
/* References, the oldest first. */
GPtrArray *skep_session_manager_list(SkepSessionManager *manager, const SkepViewer *viewer);
size_t skep_session_manager_count(SkepSessionManager *manager);
/* Closes its operations too. Nothing happens if it is closed already. */
void skep_session_manager_close(SkepSessionManager *manager, const SkepHandle *handle);
