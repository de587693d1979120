/* memory.h - the memory budget, and the buffers that are charged to it.
 *
 * All that grows with data is charged to an account: one for each statement, and one for the
 * column cache. The accounts share one budget for the process. Large buffers are kept when freed
 * and handed out again, on huge pages, so that a query does not spend its time in page faults.
 * Everything here is safe from any thread. */
#pragma once

#include "base/error.h"

typedef struct SkepMemory SkepMemory;

/* Kernels may read and write this many bytes past the end of any buffer or arena allocation's
 * block without faulting. Only buffers own those bytes; in an arena they may only be read. */
#define SKEP_BUFFER_PADDING 64

void skep_memory_set_limit(size_t bytes);
size_t skep_memory_limit(void);
/* 70% of the machine's memory, or of the control group's if that is less. */
size_t skep_memory_default_limit(void);
size_t skep_memory_total_used(void);
/* The same, without what the reclaimer could free. */
size_t skep_memory_total_firm(void);

/* Called, with no lock held, when the budget is short; it should free about `bytes`. */
typedef void (*SkepReclaimer)(void *data, size_t bytes);
void skep_memory_set_reclaimer(SkepReclaimer reclaim, void *data);

/* Gives back to the system the kept buffers that were not needed since the last call. */
void skep_memory_trim(void);

/* For tests: refuses the `nth` request to the budget from now, or none for 0. Returns whether the
 * refusal that was asked for before has yet to come. */
bool skep_memory_refuse_request(int64_t nth);

SkepMemory *skep_memory_new(void);
/* For what the reclaimer frees. */
SkepMemory *skep_memory_new_reclaimable(void);
/* Frees the account together with every buffer that is still charged to it. */
void skep_memory_free(SkepMemory *memory);
size_t skep_memory_used(const SkepMemory *memory);
size_t skep_memory_peak(const SkepMemory *memory);

/* Fails if the account holds memory and the budget is overdrawn, which only arenas can cause. */
bool skep_memory_check(SkepMemory *memory, GError **error);

/* A buffer is aligned to 64 bytes. These return NULL when the budget cannot pay. */
void *skep_buffer_new(SkepMemory *memory, size_t size, GError **error);
void *skep_buffer_new_zeroed(SkepMemory *memory, size_t size, GError **error);
/* Makes *buffer, which may be NULL, hold at least `size` bytes. Keeps its content, and grows it
 * geometrically. `buffer` is the address of any pointer. */
bool skep_buffer_reserve(SkepMemory *memory, void *buffer, size_t size, GError **error);
/* Overdraws the budget if it must. For arenas' blocks. */
void *skep_buffer_new_overdrawing(SkepMemory *memory, size_t size);
/* One that lies in a spill file and not in the budget (see pager.h). NULL if the budget has room to
 * spare, or if there is no room on disk, which fails the account's next check. */
void *skep_buffer_new_paged(SkepMemory *memory, size_t size);
size_t skep_buffer_capacity(const void *buffer);
void skep_buffer_free(void *buffer);
