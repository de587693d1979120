/* held.h - values of any type that an aggregate's state keeps past their batch. */
#pragma once

#include "eval/aggregate.h"
#include "vector/builder.h"

/* A value that is not NULL, and never changes. */
typedef union {
    SkepString scalar;        /* or any other scalar, in its first bytes */
    const SkepVector *nested; /* of one row */
} SkepHeld;

/* From a flat vector. What does not fit goes to `arena`. */
SkepHeld skep_hold(SkepArena *arena, const SkepVector *values, size_t row);
/* A vector whose first row is the value. It lasts no longer than *held. */
SkepVector skep_held_view(const SkepType *type, const SkepHeld *held);
void skep_held_append(SkepBuilder *builder, const SkepHeld *held);
int skep_held_compare(const SkepType *type, const SkepHeld *a, const SkepHeld *b);

/* A place for one value or NULL, which may be replaced again and again. Starts as zeros. */
typedef struct {
    SkepHeld value;
    char *buffer; /* for a long string's bytes */
    uint32_t capacity;
    bool is_set;
    bool has_value;
} SkepSlot;

void skep_slot_set(SkepArena *arena, SkepSlot *slot, const SkepVector *values, size_t row);
void skep_slot_copy(SkepArena *arena, SkepSlot *to, const SkepSlot *from);
void skep_slot_append(SkepBuilder *builder, const SkepSlot *slot);

/* An array that grows in an arena. Starts as zeros. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} SkepPile;

void skep_pile_grow(SkepArena *arena, SkepPile *pile, size_t size);

/* Room for `size` more bytes at its end. */
static inline void *skep_pile_add(SkepArena *arena, SkepPile *pile, size_t size)
{
    if (G_UNLIKELY(pile->length + size > pile->capacity))
        skep_pile_grow(arena, pile, size);
    pile->length += size;
    return pile->bytes + pile->length - size;
}

/* The `merge` of an aggregate whose state is a pile. */
bool skep_merge_piles(SkepCall *call, SkepStates into, SkepStates from, GError **error);
