/* parallel.h - a loop on several threads, for work outside an execution: while a statement is
 * planned, or while a write is finished. The work may block. */
#pragma once

#include "base/error.h"

/* No two calls with the same `thread`, which is below n_threads, run at once. */
typedef bool (*SkepItemWork)(void *data, size_t thread, size_t item, GError **error);

/* Starts the items in order, and none after one has failed. Gives the failure of the earliest.
 * Thread 0 is the caller's, and a single item starts no other. */
bool skep_work_in_parallel(size_t n_items, size_t n_threads, SkepItemWork work, void *data,
                           GError **error);
