/* memory_queue.c - decides which claims are granted; see memory_queue.h. */
#include "service/operation/memory_queue.h"

/* Percentages of the memory limit. */
#define FULL_PERCENT 85
#define SMALL_CLAIM_PERCENT 4
#define ALL_SMALL_CLAIMS_PERCENT 12
#define SECOND_TRY_PERCENT 70
/* A query that spills gets by on the first, or under a small limit on up to the second. */
#define SPILLING_PERCENT 12
#define CRAMPED_SPILLING_PERCENT 35
#define LEAST_SPILLING_BYTES ((size_t) 96 << 20)

/* The running claims, added up. */
typedef struct {
    size_t committed; /* in use, or claimed and not yet taken */
    size_t small_bytes;
    size_t n_large;
} Load;

static size_t percent_of_limit(size_t percent)
{
    return skep_memory_limit() / 100 * percent;
}

static size_t largest_claim(void)
{
    return CLAMP(LEAST_SPILLING_BYTES, percent_of_limit(SPILLING_PERCENT),
                 percent_of_limit(CRAMPED_SPILLING_PERCENT));
}

static bool is_small(size_t bytes)
{
    return bytes <= percent_of_limit(SMALL_CLAIM_PERCENT);
}

static void add_to_load(Load *load, const SkepClaim *claim)
{
    size_t used = claim->account != NULL ? skep_memory_used(claim->account) : 0;
    size_t size = MAX(claim->bytes, used);
    load->committed += size - used;
    if (is_small(size))
        load->small_bytes += size;
    else
        load->n_large++;
}

static Load measure_load(const SkepMemoryQueue *queue)
{
    Load load = { .committed = skep_memory_total_firm() };
    for (const GList *link = queue->running.head; link != NULL; link = link->next)
        add_to_load(&load, link->data);
    return load;
}

/* The first in line does not wait for memory that no large query is going to give back. */
static bool may_run(const Load *load, size_t bytes, bool is_first)
{
    size_t small_share = percent_of_limit(ALL_SMALL_CLAIMS_PERCENT);
    if (is_first && load->committed + bytes <= percent_of_limit(FULL_PERCENT))
        return true;
    if (!is_small(bytes))
        return is_first && load->n_large == 0 && load->small_bytes <= small_share;
    return load->small_bytes + bytes <= small_share &&
           (load->n_large == 0 || skep_memory_total_firm() + bytes <= skep_memory_limit());
}

static void unlink_claim(SkepMemoryQueue *queue, SkepClaim *claim)
{
    if (claim->list != NULL)
        g_queue_unlink(claim->list, &claim->link);
    claim->list = NULL;
    queue->n_waiting = queue->waiting.length;
}

static void grant(SkepMemoryQueue *queue, SkepClaim *claim)
{
    unlink_claim(queue, claim);
    queue->n_grants++;
    claim->n_grants_alone = queue->running.length == 0 ? queue->n_grants : 0;
    claim->list = &queue->running;
    claim->link.data = claim;
    g_queue_push_tail_link(&queue->running, &claim->link);
}

static void grant_waiting(SkepMemoryQueue *queue)
{
    if (queue->waiting.length == 0)
        return;
    Load load = measure_load(queue);
    for (GList *link = queue->waiting.head, *next; link != NULL; link = next) {
        next = link->next;
        SkepClaim *claim = link->data;
        if (!may_run(&load, claim->bytes, link == queue->waiting.head))
            continue;
        grant(queue, claim);
        add_to_load(&load, claim);
        claim->granted(claim);
    }
}

bool skep_memory_queue_is_crowded(SkepMemoryQueue *queue)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
    return queue->running.length > 0;
}

bool skep_memory_queue_try(SkepMemoryQueue *queue, SkepClaim *claim, double need,
                           const SkepMemory *account)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
    claim->bytes = MAX(claim->bytes, (size_t) MIN(need, (double) largest_claim()));
    if (claim->list != &queue->running) {
        Load load = measure_load(queue);
        if (!may_run(&load, claim->bytes, queue->waiting.length == 0))
            return false;
        grant(queue, claim);
    }
    claim->account = account;
    return true;
}

void skep_memory_queue_wait(SkepMemoryQueue *queue, SkepClaim *claim)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
    if (claim->list == &queue->running)
        claim->bytes = percent_of_limit(SECOND_TRY_PERCENT);
    unlink_claim(queue, claim);
    GList *before = queue->waiting.tail;
    while (before != NULL && ((SkepClaim *) before->data)->arrival > claim->arrival)
        before = before->prev;
    claim->account = NULL;
    claim->list = &queue->waiting;
    claim->link.data = claim;
    g_queue_insert_after_link(&queue->waiting, before, &claim->link);
    queue->n_waiting = queue->waiting.length;
    grant_waiting(queue);
}

bool skep_memory_queue_had_company(SkepMemoryQueue *queue, const SkepClaim *claim)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
    return claim->list == &queue->running && claim->n_grants_alone != queue->n_grants;
}

bool skep_memory_queue_withdraw(SkepMemoryQueue *queue, SkepClaim *claim)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
    bool was_waiting = claim->list == &queue->waiting;
    unlink_claim(queue, claim);
    grant_waiting(queue);
    return was_waiting;
}

void skep_memory_queue_advance(SkepMemoryQueue *queue)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
    grant_waiting(queue);
}
