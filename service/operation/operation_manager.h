/* operation_manager.h - the open operations, and the threads that run them.
 *
 * Between start and stop it is safe from any thread, and nothing here blocks. Stopping waits until
 * every operation, which must have been closed, has let go of the engine. */
#pragma once

#include "service/operation/operation.h"
#include "service/service.h"

typedef struct SkepOperationManager SkepOperationManager;

SkepOperationManager *skep_operation_manager_new(const char *spool_directory);
/* From its start on. */
SkepQueryLog *skep_operation_manager_get_log(SkepOperationManager *manager);

/* Starts a new operation, and keeps a reference until it is closed. */
bool skep_operation_manager_add(SkepOperationManager *manager, SkepOperation *operation,
                                GError **error);
/* Returns a reference, and counts as a use of the operation and its session. */
SkepOperation *skep_operation_manager_find(SkepOperationManager *manager, const SkepHandle *handle,
                                           GError **error);
/* Cancels it if it is at work. Nothing happens if it is closed already. */
void skep_operation_manager_close(SkepOperationManager *manager, SkepOperation *operation);

/* Whether an operation is at work, or is open and was used in the last `milliseconds`. */
bool skep_operation_manager_is_busy(SkepOperationManager *manager, int64_t milliseconds);

size_t skep_operation_manager_count_of(SkepOperationManager *manager, const SkepSession *session);
/* Of a session that is marked as closed. */
void skep_operation_manager_close_all_of(SkepOperationManager *manager, const SkepSession *session);
