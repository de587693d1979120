/* scheduler.h - the one pool of execution threads, shared by all queries.
 *
 * A task does a slice of work each time it runs, and goes to the back of the queue if it has more,
 * so queries take turns. The tasks of a query that has only just begun have a queue of their own,
 * which is served more often, so a short query passes any number of long ones. */
#pragma once

#include "base/error.h"

typedef struct SkepScheduler SkepScheduler;
typedef struct SkepTask SkepTask;

/* Embedded in its owner. It may be submitted again once `run` has begun. */
struct SkepTask {
    /* Returns whether it wants to run again. If not, the scheduler does not touch it afterwards. */
    bool (*run)(SkepTask *task);
    bool is_young; /* as of its next submission */
    SkepTask *next;
};

SkepScheduler *skep_scheduler_new(size_t n_threads, size_t stack_size, GError **error);
/* Waits for the queue to run dry. */
void skep_scheduler_free(SkepScheduler *scheduler);

size_t skep_scheduler_n_threads(const SkepScheduler *scheduler);
void skep_scheduler_submit(SkepScheduler *scheduler, SkepTask *task);
/* Whether any task is waiting for a thread; cheap enough to ask after each batch. */
bool skep_scheduler_is_contended(const SkepScheduler *scheduler);
/* Whether a young one is. */
bool skep_scheduler_has_young_task(const SkepScheduler *scheduler);
