/* arena.c - allocation by moving a pointer, freed all at once. */
#include "base/arena.h"

#include <stdio.h>

/* Block sizes leave room for a buffer's own overhead, so that they fill a power of two. */
#define BLOCK_OVERHEAD 256
#define FIRST_BLOCK_SIZE ((size_t) 4 << 10)
#define LARGEST_BLOCK_SIZE ((size_t) 4 << 20)
#define FIRST_ARRAY_CAPACITY 4
/* An arena that takes less than this share of the memory limit never pages. */
#define UNPAGED_SHARE 32

struct SkepArenaBlock {
    _Alignas(64) SkepArenaBlock *next;
};

struct SkepArenaCleanup {
    SkepArenaCleanup *next;
    GDestroyNotify destroy;
    void *data;
};

SkepArena *skep_arena_new(SkepMemory *memory)
{
    SkepArena *arena = g_new0(SkepArena, 1);
    arena->memory = memory;
    arena->next_block_size = FIRST_BLOCK_SIZE;
    return arena;
}

static void run_cleanups(SkepArena *arena)
{
    while (arena->cleanups != NULL) {
        SkepArenaCleanup *cleanup = arena->cleanups;
        arena->cleanups = cleanup->next;
        cleanup->destroy(cleanup->data);
    }
}

static void free_blocks(SkepArena *arena)
{
    while (arena->blocks != NULL) {
        SkepArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        skep_buffer_free(block);
    }
    arena->next = arena->end = NULL;
    arena->size = 0;
}

void skep_arena_free(SkepArena *arena)
{
    if (arena == NULL)
        return;
    run_cleanups(arena);
    free_blocks(arena);
    g_free(arena);
}

static void start_block(SkepArena *arena, SkepArenaBlock *block)
{
    arena->next = (char *) (block + 1);
    arena->end = (char *) block + skep_buffer_capacity(block);
}

void skep_arena_reset(SkepArena *arena)
{
    run_cleanups(arena);
    SkepArenaBlock *block = arena->blocks;
    if (block == NULL)
        return;
    if (block->next == NULL && skep_buffer_capacity(block) <= LARGEST_BLOCK_SIZE) {
        start_block(arena, block);
        return;
    }
    /* The next round is likely to need as much, and should get it in one block. */
    arena->next_block_size = MIN((size_t) 1 << skep_bit_width(arena->size), LARGEST_BLOCK_SIZE);
    free_blocks(arena);
}

size_t skep_arena_used(const SkepArena *arena)
{
    return arena->size - (size_t) (arena->end - arena->next);
}

void *skep_arena_own(SkepArena *arena, void *data, GDestroyNotify destroy)
{
    SkepArenaCleanup *cleanup = skep_new(arena, SkepArenaCleanup);
    *cleanup = (SkepArenaCleanup){ arena->cleanups, destroy, data };
    arena->cleanups = cleanup;
    return data;
}

static void *link_block(SkepArena *arena, SkepArenaBlock *block)
{
    block->next = arena->blocks;
    arena->blocks = block;
    arena->size += skep_buffer_capacity(block);
    return block + 1;
}

/* NULL unless the block is to be paged. */
static SkepArenaBlock *new_paged_block(const SkepArena *arena, size_t size)
{
    bool is_large = arena->size + size > skep_memory_limit() / UNPAGED_SHARE;
    return arena->may_page && is_large ? skep_buffer_new_paged(arena->memory, size) : NULL;
}

static SkepArenaBlock *new_block(const SkepArena *arena, size_t size)
{
    SkepArenaBlock *block = new_paged_block(arena, size);
    return block != NULL ? block : skep_buffer_new_overdrawing(arena->memory, size);
}

void *skep_arena_alloc_in_new_block(SkepArena *arena, size_t size)
{
    if (size > LARGEST_BLOCK_SIZE / 4) /* gets a block to itself; the current one goes on */
        return link_block(arena, new_block(arena, sizeof(SkepArenaBlock) + size));

    while (arena->next_block_size < size + 2 * (size_t) BLOCK_OVERHEAD)
        arena->next_block_size *= 2;
    SkepArenaBlock *block = new_block(arena, arena->next_block_size - BLOCK_OVERHEAD);
    arena->next_block_size = MIN(2 * arena->next_block_size, LARGEST_BLOCK_SIZE);
    start_block(arena, block);
    arena->next += size;
    return link_block(arena, block);
}

void *skep_arena_try_alloc(SkepArena *arena, size_t size, GError **error)
{
    if (size > LARGEST_BLOCK_SIZE / 4) {
        size = sizeof(SkepArenaBlock) + MIN(size, SIZE_MAX / 2);
        SkepArenaBlock *block = new_paged_block(arena, size);
        if (block == NULL && (!arena->may_page || skep_memory_check(arena->memory, error)))
            block = skep_buffer_new(arena->memory, size, error);
        return block == NULL ? NULL : link_block(arena, block);
    }
    bool needs_block = size + 16 >= (size_t) (arena->end - arena->next);
    if (needs_block && arena->memory != NULL && !skep_memory_check(arena->memory, error))
        return NULL;
    return skep_arena_alloc(arena, size);
}

void *skep_arena_copy(SkepArena *arena, const void *bytes, size_t size)
{
    void *copy = skep_arena_alloc(arena, size);
    return size == 0 ? copy : memcpy(copy, bytes, size);
}

char *skep_arena_strndup(SkepArena *arena, const char *text, size_t length)
{
    char *copy = skep_arena_alloc(arena, length + 1);
    if (length > 0)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *skep_arena_strdup(SkepArena *arena, const char *text)
{
    return text == NULL ? NULL : skep_arena_strndup(arena, text, strlen(text));
}

char *skep_arena_printf(SkepArena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return skep_arena_strdup(arena, text);
}

/* The capacity is not stored: it is the least power of two that holds the items. */
void *skep_arena_grow_array(SkepArena *arena, void *items, size_t n_items, size_t item_size)
{
    if (n_items == 0)
        return skep_arena_alloc(arena, FIRST_ARRAY_CAPACITY * item_size);
    if (n_items < FIRST_ARRAY_CAPACITY || (n_items & (n_items - 1)) != 0)
        return items;
    return memcpy(skep_arena_alloc(arena, 2 * n_items * item_size), items, n_items * item_size);
}
