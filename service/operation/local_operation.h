/* local_operation.h - an operation that the service does itself, without the engine's planner: the
 * base of HiveCommandOperation and MetadataOperation. Its rows are made at once, in memory. */
#pragma once

#include "service/operation/operation.h"
#include "vector/builder.h"

/* Leaves *rows NULL if there is no result. It may block. */
typedef bool (*SkepLocalWork)(SkepSession *session, SkepContext *context, const void *request,
                              const SkepRows **rows, GError **error);

/* Takes the settings and the request, which `free_request` frees. */
SkepOperation *skep_local_operation_new(SkepTOperationType type, SkepSession *session,
                                        SkepSettings *settings, SkepLocalWork work, void *request,
                                        GDestroyNotify free_request);
