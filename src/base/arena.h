/* arena.h - allocation by moving a pointer, freed all at once.
 *
 * A statement has an arena for its plans, and each operator has one for the batch at hand. An
 * arena belongs to one thread at a time. Allocations are aligned to 16 bytes. */
#pragma once

#include "base/memory.h"

typedef struct SkepArenaBlock SkepArenaBlock;
typedef struct SkepArenaCleanup SkepArenaCleanup;

typedef struct {
    char *next;
    char *end;
    SkepMemory *memory;
    SkepArenaBlock *blocks;
    SkepArenaCleanup *cleanups;
    size_t next_block_size;
    size_t size; /* of all blocks */
    /* Set by an owner that cannot spill what it keeps here: once the arena is large and the budget
     * is short, further blocks are paged. */
    bool may_page;
} SkepArena;

/* `memory` may be NULL for an arena that belongs to no statement. */
SkepArena *skep_arena_new(SkepMemory *memory);
void skep_arena_free(SkepArena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepArena, skep_arena_free)

/* Forgets every allocation, but keeps a block for the next ones. */
void skep_arena_reset(SkepArena *arena);

/* The bytes of its blocks, but for what is still free in the current one. */
size_t skep_arena_used(const SkepArena *arena);

/* Calls destroy(data) when the arena is reset or freed, latest first. Returns `data`. */
void *skep_arena_own(SkepArena *arena, void *data, GDestroyNotify destroy);

void *skep_arena_alloc_in_new_block(SkepArena *arena, size_t size);

/* Never fails, so `size` must be bounded by the statement's text, the vector size or something
 * that is already in memory. It may overdraw the budget; the statement then fails soon after. */
static inline void *skep_arena_alloc(SkepArena *arena, size_t size)
{
    size = skep_round_up(size, 16);
    if (G_UNLIKELY(size >= (size_t) (arena->end - arena->next)))
        return skep_arena_alloc_in_new_block(arena, size);
    void *start = arena->next;
    arena->next += size;
    return start;
}

static inline void *skep_arena_alloc_zeroed(SkepArena *arena, size_t size)
{
    return memset(skep_arena_alloc(arena, size), 0, size);
}

/* For a size that a value or a file chooses. NULL when the budget cannot pay. */
void *skep_arena_try_alloc(SkepArena *arena, size_t size, GError **error);

/* A zeroed Type, `n` zeroed Types, and `n` Types that the caller fills. */
#define skep_new(arena, Type) ((Type *) skep_arena_alloc_zeroed(arena, sizeof(Type)))
#define skep_new_array(arena, Type, n) ((Type *) skep_arena_alloc_zeroed(arena, sizeof(Type) * (n)))
#define skep_new_unset(arena, Type, n) ((Type *) skep_arena_alloc(arena, sizeof(Type) * (n)))

void *skep_arena_copy(SkepArena *arena, const void *bytes, size_t size);
char *skep_arena_strdup(SkepArena *arena, const char *text); /* NULL for NULL */
char *skep_arena_strndup(SkepArena *arena, const char *text, size_t length);
char *skep_arena_printf(SkepArena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes room for one more item in an array that began as NULL and grew only through here.
 * Returns the array, which may have moved. */
void *skep_arena_grow_array(SkepArena *arena, void *items, size_t n_items, size_t item_size);
