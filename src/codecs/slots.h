/* slots.h - a vector that is filled out of order, as the keys of a record come.
 *
 * Every slot starts as NULL, so a missing field costs nothing. A struct's fields share its slots;
 * a list's elements are claimed from its child. */
#pragma once

#include "vector/vector.h"

typedef struct SkepSlots SkepSlots;

struct SkepSlots {
    SkepVector vector;
    SkepSlots *children;
    size_t n_claimed;
    size_t capacity;
};

void skep_slots_init(SkepSlots *slots, SkepArena *lasting_arena, const SkepType *type);
/* Starts a batch, with room for as many slots as the last one had. */
void skep_slots_start(SkepSlots *slots, SkepArena *arena);
void skep_slots_grow(SkepSlots *slots, SkepArena *arena, size_t capacity);
/* Makes a slot NULL again, with its fields. */
void skep_slots_clear(SkepSlots *slots, size_t slot);
SkepVector skep_slots_finish(const SkepSlots *slots, SkepArena *arena);

static inline size_t skep_slots_claim(SkepSlots *slots, SkepArena *arena)
{
    if (G_UNLIKELY(slots->n_claimed == slots->capacity))
        skep_slots_grow(slots, arena, 2 * slots->capacity);
    return slots->n_claimed++;
}

static inline void skep_slots_set_valid(SkepSlots *slots, size_t slot)
{
    skep_bit_set(slots->vector.valid, slot);
}

static inline void skep_slots_set_string(SkepSlots *slots, size_t slot, SkepString string)
{
    ((SkepString *) slots->vector.data)[slot] = string;
    skep_slots_set_valid(slots, slot);
}
