/* memory_queue.h - where queries wait while there is too little memory to start them.
 *
 * A query that starts has taken nothing yet, so the memory in use would let any number start at
 * once. Each therefore makes a claim, and counts with that until it has taken more. Claims are
 * granted in the order in which their statements came, except that small ones have a share of the
 * memory to themselves. A claim is no limit: operators spill by what is really left.
 *
 * Everything here is safe from any thread, and nothing blocks. */
#pragma once

#include "base/memory.h"

typedef struct SkepClaim SkepClaim;

/* Embedded in its owner, and zeroed but for the first two fields. */
struct SkepClaim {
    int64_t arrival; /* monotonic microseconds */
    /* After skep_memory_queue_wait(), on any thread, with the queue's lock held. */
    void (*granted)(SkepClaim *claim);

    GQueue *list; /* that it is in, or NULL */
    GList link;
    size_t bytes;
    const SkepMemory *account;
    uint64_t n_grants_alone; /* the queue's count, for as long as it has had no company */
};

/* It starts zeroed. */
typedef struct {
    GMutex lock;
    GQueue running, waiting;
    uint64_t n_grants;
    _Atomic size_t n_waiting;
} SkepMemoryQueue;

/* Whether any claim is granted. */
bool skep_memory_queue_is_crowded(SkepMemoryQueue *queue);
/* Whether a query that would like `need` bytes, charged to `account`, may run now. If so, the
 * account must last until the claim is withdrawn. A claim that was granted stays so. */
bool skep_memory_queue_try(SkepMemoryQueue *queue, SkepClaim *claim, double need,
                           const SkepMemory *account);
/* For a claim that was refused, or for a granted one whose query ran out of memory, which then
 * waits for most of the budget. */
void skep_memory_queue_wait(SkepMemoryQueue *queue, SkepClaim *claim);
/* Whether it is granted, and has not had the memory to itself. */
bool skep_memory_queue_had_company(SkepMemoryQueue *queue, const SkepClaim *claim);
/* In whatever state. Returns whether it was waiting, in which case `granted` is never called. */
bool skep_memory_queue_withdraw(SkepMemoryQueue *queue, SkepClaim *claim);
/* Grants what has become possible because running queries gave memory back. */
void skep_memory_queue_advance(SkepMemoryQueue *queue);
