/* memory.c - the memory budget, its accounts, and their buffers. */
#include "base/memory.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/pager.h"
#include "base/pool.h"

/* An arena's overdraft counts against a statement only once it holds this much, so that one large
 * statement does not take the small ones down with it. */
#define BLAMELESS_BYTES ((size_t) 4 << 20)
#define LARGEST_BUFFER ((size_t) 1 << 46)
/* Paging starts once so much of the limit is in use. Paged buffers have a share of it resident. */
#define PAGING_PERCENT 65
#define RESIDENT_SHARE 32

/* Lies right before a buffer. */
typedef struct Header {
    _Alignas(64) struct Header *previous;
    struct Header *next;
    SkepMemory *memory;
    size_t block_size;
    bool paged;
} Header;

struct SkepMemory {
    GMutex lock;
    Header *buffers;
    _Atomic size_t used;
    _Atomic size_t peak;
    bool reclaimable;
    _Atomic(SkepPager *) pager; /* made on first use */
};

static _Atomic size_t limit = SIZE_MAX / 2;
static _Atomic size_t total_used;
static _Atomic size_t total_reclaimable;
static _Atomic int64_t requests_until_refusal;
static SkepReclaimer reclaimer;
static void *reclaimer_data;

void skep_memory_set_limit(size_t bytes)
{
    limit = bytes;
}

size_t skep_memory_limit(void)
{
    return limit;
}

size_t skep_memory_total_used(void)
{
    return total_used;
}

size_t skep_memory_total_firm(void)
{
    size_t reclaimable = total_reclaimable;
    size_t used = total_used;
    return used - MIN(reclaimable, used);
}

/* The least memory.max from this process's control group up to the root. */
static size_t control_group_limit(void)
{
    size_t least = SIZE_MAX;
    g_autofree char *membership = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &membership, NULL, NULL))
        return least;
    char *group = strstr(membership, "0::");
    if (group == NULL)
        return least;
    group = g_strchomp(group + strlen("0::"));
    for (char *end = group + strlen(group); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path = g_strconcat("/sys/fs/cgroup", group, "/memory.max", NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(text[0]))
            least = MIN(least, g_ascii_strtoull(text, NULL, 10));
    }
    return least;
}

size_t skep_memory_default_limit(void)
{
    size_t machine = (size_t) sysconf(_SC_PHYS_PAGES) * (size_t) sysconf(_SC_PAGESIZE);
    size_t group = control_group_limit();
    return MIN(machine, group) / 10 * 7;
}

void skep_memory_set_reclaimer(SkepReclaimer reclaim, void *data)
{
    reclaimer = reclaim;
    reclaimer_data = data;
}

void skep_memory_trim(void)
{
    skep_pool_release_idle();
}

SkepMemory *skep_memory_new(void)
{
    SkepMemory *memory = g_new0(SkepMemory, 1);
    g_mutex_init(&memory->lock);
    return memory;
}

SkepMemory *skep_memory_new_reclaimable(void)
{
    SkepMemory *memory = skep_memory_new();
    memory->reclaimable = true;
    return memory;
}

void skep_memory_free(SkepMemory *memory)
{
    if (memory == NULL)
        return;
    while (memory->buffers != NULL)
        skep_buffer_free(memory->buffers + 1);
    skep_pager_free(memory->pager);
    g_mutex_clear(&memory->lock);
    g_free(memory);
}

size_t skep_memory_used(const SkepMemory *memory)
{
    return memory->used;
}

size_t skep_memory_peak(const SkepMemory *memory)
{
    return memory->peak;
}

bool skep_memory_refuse_request(int64_t nth)
{
    return atomic_exchange(&requests_until_refusal, nth) > 0;
}

static bool is_refused_for_test(void)
{
    return G_UNLIKELY(requests_until_refusal > 0) && --requests_until_refusal == 0;
}

static bool has_room(size_t bytes)
{
    size_t wanted = total_used + bytes;
    if (wanted > limit && bytes <= limit && reclaimer != NULL) {
        reclaimer(reclaimer_data, wanted - limit);
        wanted = total_used + bytes;
    }
    return wanted <= limit;
}

static bool fail_over_budget(GError **error)
{
    g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    return skep_fail(error, SKEP_ERROR_MEMORY_LIMIT_EXCEEDED,
                     "The statement needs more memory than is left of the %s that "
                     "skep.memory.limit allows.",
                     size);
}

bool skep_memory_check(SkepMemory *memory, GError **error)
{
    if (memory->pager != NULL && !skep_pager_check(memory->pager, error))
        return false;
    if (is_refused_for_test())
        return fail_over_budget(error);
    return memory->used < BLAMELESS_BYTES || has_room(0) || fail_over_budget(error);
}

static size_t charged_size(const Header *header)
{
    return header->paged ? 0 : header->block_size;
}

static void add_to_account(SkepMemory *memory, Header *header)
{
    g_mutex_lock(&memory->lock);
    header->next = memory->buffers;
    if (header->next != NULL)
        header->next->previous = header;
    memory->buffers = header;
    memory->used += charged_size(header);
    if (memory->reclaimable)
        total_reclaimable += header->block_size;
    memory->peak = MAX(memory->peak, memory->used);
    g_mutex_unlock(&memory->lock);
}

static void remove_from_account(SkepMemory *memory, Header *header)
{
    g_mutex_lock(&memory->lock);
    if (header->previous != NULL)
        header->previous->next = header->next;
    else
        memory->buffers = header->next;
    if (header->next != NULL)
        header->next->previous = header->previous;
    memory->used -= charged_size(header);
    if (memory->reclaimable)
        total_reclaimable -= header->block_size;
    g_mutex_unlock(&memory->lock);
}

static size_t block_size_for(size_t size)
{
    return skep_pool_block_size(sizeof(Header) + size + SKEP_BUFFER_PADDING);
}

static void *allocate(SkepMemory *memory, size_t block_size, bool *zeroed)
{
    Header *header = skep_pool_take(block_size, zeroed);
    if (header == NULL)
        return NULL;
    *header = (Header){ .memory = memory, .block_size = block_size };
    if (memory != NULL)
        add_to_account(memory, header);
    /* Kept blocks are resident too, so they may only fill what the budget has left. */
    size_t used = atomic_fetch_add(&total_used, block_size) + block_size;
    skep_pool_shrink(used < limit ? limit - used : 0);
    return header + 1;
}

static void *allocate_in_budget(SkepMemory *memory, size_t size, bool *zeroed, GError **error)
{
    void *buffer = NULL;
    if (size <= LARGEST_BUFFER && !is_refused_for_test() && has_room(block_size_for(size)))
        buffer = allocate(memory, block_size_for(size), zeroed);
    if (buffer == NULL)
        fail_over_budget(error);
    return buffer;
}

void *skep_buffer_new(SkepMemory *memory, size_t size, GError **error)
{
    bool zeroed;
    return allocate_in_budget(memory, size, &zeroed, error);
}

void *skep_buffer_new_zeroed(SkepMemory *memory, size_t size, GError **error)
{
    bool zeroed = false;
    void *buffer = allocate_in_budget(memory, size, &zeroed, error);
    if (buffer != NULL && !zeroed)
        memset(buffer, 0, size);
    return buffer;
}

void *skep_buffer_new_overdrawing(SkepMemory *memory, size_t size)
{
    bool zeroed;
    void *buffer = allocate(memory, block_size_for(size), &zeroed);
    if (buffer == NULL)
        g_error("The system refused %zu bytes of memory.", size);
    return buffer;
}

static SkepPager *pager_of(SkepMemory *memory)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory->lock);
    if (memory->pager == NULL)
        memory->pager = skep_pager_new(limit / RESIDENT_SHARE);
    return memory->pager;
}

void *skep_buffer_new_paged(SkepMemory *memory, size_t size)
{
    if (size > LARGEST_BUFFER || skep_memory_total_firm() + size < limit / 100 * PAGING_PERCENT)
        return NULL;
    size_t block_size = sizeof(Header) + size + SKEP_BUFFER_PADDING;
    Header *header = skep_pager_take(pager_of(memory), block_size);
    if (header == NULL)
        return NULL;
    *header = (Header){ .memory = memory, .block_size = block_size, .paged = true };
    add_to_account(memory, header);
    return header + 1;
}

size_t skep_buffer_capacity(const void *buffer)
{
    if (buffer == NULL)
        return 0;
    return ((const Header *) buffer - 1)->block_size - sizeof(Header) - SKEP_BUFFER_PADDING;
}

bool skep_buffer_reserve(SkepMemory *memory, void *buffer, size_t size, GError **error)
{
    void **address = buffer;
    size_t capacity = skep_buffer_capacity(*address);
    if (*address != NULL && size <= capacity)
        return true;
    void *larger = skep_buffer_new(memory, MAX(size, 2 * capacity), error);
    if (larger == NULL)
        return false;
    if (*address != NULL)
        memcpy(larger, *address, capacity);
    skep_buffer_free(*address);
    *address = larger;
    return true;
}

void skep_buffer_free(void *buffer)
{
    if (buffer == NULL)
        return;
    Header *header = (Header *) buffer - 1;
    if (header->memory != NULL)
        remove_from_account(header->memory, header);
    if (header->memory != NULL && header->paged) {
        skep_pager_give_back(header->memory->pager, header);
        return;
    }
    total_used -= header->block_size;
    skep_pool_give_back(header, header->block_size);
}
