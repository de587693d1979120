/* slots.c - a vector that is filled out of order. */
#include "codecs/slots.h"

#include "vector/selection.h"

static size_t count_children(const SkepType *type)
{
    return type->element != NULL ? 1 : type->n_fields;
}

void skep_slots_init(SkepSlots *slots, SkepArena *lasting_arena, const SkepType *type)
{
    *slots = (SkepSlots){ .vector = { .type = type, .physical = type->physical } };
    slots->children = skep_new_array(lasting_arena, SkepSlots, count_children(type));
    for (size_t i = 0; i < count_children(type); i++)
        skep_slots_init(&slots->children[i], lasting_arena,
                        type->element != NULL ? type->element : type->fields[i].type);
}

static void *enlarge(SkepArena *arena, const void *old, size_t old_size, size_t size)
{
    char *larger = skep_arena_alloc(arena, size);
    if (old_size > 0)
        memcpy(larger, old, old_size);
    memset(larger + old_size, 0, size - old_size);
    return larger;
}

/* Capacities are multiples of 64. */
void skep_slots_grow(SkepSlots *slots, SkepArena *arena, size_t capacity)
{
    SkepVector *vector = &slots->vector;
    size_t size = skep_physical_size(vector->physical);
    vector->data = enlarge(arena, vector->data, slots->capacity * size, capacity * size);
    vector->valid = enlarge(arena, vector->valid, slots->capacity / 8, capacity / 8);
    slots->capacity = capacity;
    for (size_t i = 0; i < vector->type->n_fields; i++)
        skep_slots_grow(&slots->children[i], arena, capacity);
}

static void forget(SkepSlots *slots, SkepArena *arena)
{
    const SkepType *type = slots->vector.type;
    slots->n_claimed = slots->capacity = 0;
    for (size_t i = 0; i < type->n_fields; i++)
        forget(&slots->children[i], arena);
    if (type->element != NULL)
        skep_slots_start(slots->children, arena);
}

void skep_slots_start(SkepSlots *slots, SkepArena *arena)
{
    size_t capacity = skep_round_up(slots->n_claimed + slots->n_claimed / 8 + 1, 64);
    forget(slots, arena);
    skep_slots_grow(slots, arena, capacity);
}

void skep_slots_clear(SkepSlots *slots, size_t slot)
{
    skep_bit_clear(slots->vector.valid, slot);
    for (size_t i = 0; i < slots->vector.type->n_fields; i++)
        skep_slots_clear(&slots->children[i], slot);
}

static SkepVector finish(const SkepSlots *slots, SkepArena *arena, size_t n_slots)
{
    SkepVector vector = slots->vector;
    if (skep_all_bits_set(vector.valid, n_slots))
        vector.valid = NULL;
    if (skep_type_is_nested(vector.type))
        vector.children = skep_new_unset(arena, SkepVector, count_children(vector.type));
    for (size_t i = 0; i < count_children(vector.type); i++) {
        const SkepSlots *child = &slots->children[i];
        vector.children[i] =
            finish(child, arena, vector.type->element != NULL ? child->n_claimed : n_slots);
    }
    return vector;
}

SkepVector skep_slots_finish(const SkepSlots *slots, SkepArena *arena)
{
    return finish(slots, arena, slots->n_claimed);
}
