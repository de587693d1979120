/* pool.c - blocks from the system, kept when freed so that their pages stay mapped.
 *
 * Sizes are rounded to four classes for each power of two, and each class has a stack of free
 * blocks. Small blocks are left to malloc, which keeps them well by itself. */
#include "base/pool.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t) 2 << 20)
#define N_CLASSES (64 * 4)

/* ASan can only watch what malloc hands out. */
#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#define SMALLEST_KEPT SIZE_MAX
#define SMALLEST_MAPPED SIZE_MAX
#else
#define SMALLEST_KEPT ((size_t) 32 << 10)
#define SMALLEST_MAPPED HUGE_PAGE
#endif

typedef struct FreeBlock {
    struct FreeBlock *next;
    size_t size;
    unsigned generation;
} FreeBlock;

static struct {
    GMutex lock;
    FreeBlock *top;
} classes[N_CLASSES];

static _Atomic size_t kept_bytes;
static _Atomic unsigned generation;

size_t skep_pool_block_size(size_t size)
{
    if (size < SMALLEST_KEPT)
        return skep_round_up(size, 64);
    return skep_round_up(size, (size_t) 1 << (skep_bit_width(size) - 3));
}

static size_t class_of(size_t block_size)
{
    size_t width = skep_bit_width(block_size);
    return (width - 1) * 4 + ((block_size >> (width - 3)) & 3);
}

static void *map_on_huge_pages(size_t size)
{
    char *area =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return NULL;
    size_t skipped = skep_round_up((uintptr_t) area, HUGE_PAGE) - (uintptr_t) area;
    if (skipped > 0)
        munmap(area, skipped);
    munmap(area + skipped + size, HUGE_PAGE - skipped);
    madvise(area + skipped, size, MADV_HUGEPAGE);
    return area + skipped;
}

static void release(void *block, size_t size)
{
    if (size >= SMALLEST_MAPPED)
        munmap(block, size);
    else
        free(block);
}

static FreeBlock *pop(size_t size_class)
{
    g_mutex_lock(&classes[size_class].lock);
    FreeBlock *block = classes[size_class].top;
    if (block != NULL) {
        classes[size_class].top = block->next;
        kept_bytes -= block->size;
    }
    g_mutex_unlock(&classes[size_class].lock);
    return block;
}

void *skep_pool_take(size_t block_size, bool *zeroed)
{
    *zeroed = false;
    void *block = block_size >= SMALLEST_KEPT ? pop(class_of(block_size)) : NULL;
    if (block != NULL)
        return block;
    if (block_size < SMALLEST_MAPPED)
        return aligned_alloc(64, block_size);
    *zeroed = true;
    return map_on_huge_pages(block_size);
}

void skep_pool_give_back(void *block, size_t block_size)
{
    if (block_size < SMALLEST_KEPT) {
        release(block, block_size);
        return;
    }
    size_t size_class = class_of(block_size);
    g_mutex_lock(&classes[size_class].lock);
    *(FreeBlock *) block = (FreeBlock){ classes[size_class].top, block_size, generation };
    classes[size_class].top = block;
    kept_bytes += block_size;
    g_mutex_unlock(&classes[size_class].lock);
}

void skep_pool_shrink(size_t bytes)
{
    for (size_t size_class = N_CLASSES; size_class-- > 0 && kept_bytes > bytes;) {
        FreeBlock *block;
        while (kept_bytes > bytes && (block = pop(size_class)) != NULL)
            release(block, block->size);
    }
}

/* A stack has its newest blocks on top, so the idle ones are its tail. */
static FreeBlock *cut_idle_blocks(size_t size_class, unsigned current)
{
    g_mutex_lock(&classes[size_class].lock);
    FreeBlock **link = &classes[size_class].top;
    while (*link != NULL && (*link)->generation >= current)
        link = &(*link)->next;
    FreeBlock *idle = g_steal_pointer(link);
    g_mutex_unlock(&classes[size_class].lock);
    return idle;
}

void skep_pool_release_idle(void)
{
    unsigned current = generation++;
    bool released = false;
    for (size_t size_class = 0; size_class < N_CLASSES; size_class++) {
        FreeBlock *block = cut_idle_blocks(size_class, current);
        while (block != NULL) {
            FreeBlock *next = block->next;
            kept_bytes -= block->size;
            release(block, block->size);
            released = true;
            block = next;
        }
    }
    if (released)
        malloc_trim(0);
}
