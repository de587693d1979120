/* held.c - values of any type that an aggregate's state keeps past their batch. */
#include "functions/aggregate/held.h"

#include "vector/compare.h"

static bool is_long_string(const SkepVector *values, const SkepHeld *held)
{
    return values->physical == SKEP_PHYSICAL_STRING && held->scalar.length > SKEP_STRING_INLINE;
}

/* A long string's bytes stay where they are. */
static SkepHeld borrow(SkepArena *arena, const SkepVector *values, size_t row)
{
    SkepHeld held = { 0 };
    if (skep_type_is_nested(values->type)) {
        SkepVector one = skep_vector_repeat_row(arena, values, row);
        one = skep_vector_copy(arena, &one, 1);
        held.nested = skep_arena_copy(arena, &one, sizeof one);
    } else {
        size_t size = skep_physical_size(values->physical);
        const char *value = (const char *) values->data + row * size;
        if (size == sizeof held) /* a copy of a fixed size needs no call */
            memcpy(&held, value, sizeof held);
        else
            memcpy(&held, value, size);
    }
    return held;
}

SkepHeld skep_hold(SkepArena *arena, const SkepVector *values, size_t row)
{
    SkepHeld held = borrow(arena, values, row);
    if (is_long_string(values, &held) && !values->lasting)
        held.scalar = skep_string_copy(arena, held.scalar.large.bytes, held.scalar.length);
    return held;
}

SkepVector skep_held_view(const SkepType *type, const SkepHeld *held)
{
    if (skep_type_is_nested(type))
        return *held->nested;
    return (SkepVector){ .type = type, .physical = type->physical, .data = (void *) held };
}

void skep_held_append(SkepBuilder *builder, const SkepHeld *held)
{
    SkepVector view = skep_held_view(builder->vector->type, held);
    skep_builder_append_row(builder, &view, 0);
}

int skep_held_compare(const SkepType *type, const SkepHeld *a, const SkepHeld *b)
{
    SkepVector first = skep_held_view(type, a);
    SkepVector second = skep_held_view(type, b);
    return skep_values_compare(&first, 0, &second, 0);
}

static void own_bytes(SkepArena *arena, SkepSlot *slot)
{
    SkepString *string = &slot->value.scalar;
    if (string->length > slot->capacity) {
        slot->capacity = MAX(string->length, 2 * slot->capacity);
        slot->buffer = skep_arena_alloc(arena, slot->capacity);
    }
    string->large.bytes = memcpy(slot->buffer, string->large.bytes, string->length);
}

void skep_slot_set(SkepArena *arena, SkepSlot *slot, const SkepVector *values, size_t row)
{
    slot->is_set = true;
    slot->has_value = !skep_vector_is_null(values, row);
    if (!slot->has_value)
        return;
    slot->value = borrow(arena, values, row);
    if (is_long_string(values, &slot->value) && !values->lasting)
        own_bytes(arena, slot);
}

void skep_slot_copy(SkepArena *arena, SkepSlot *to, const SkepSlot *from)
{
    to->is_set = from->is_set;
    to->has_value = from->has_value;
    to->value = from->value;
    if (from->has_value && from->buffer != NULL && from->value.scalar.length > SKEP_STRING_INLINE)
        own_bytes(arena, to);
}

void skep_slot_append(SkepBuilder *builder, const SkepSlot *slot)
{
    if (slot->has_value)
        skep_held_append(builder, &slot->value);
    else
        skep_builder_append_null(builder);
}

void skep_pile_grow(SkepArena *arena, SkepPile *pile, size_t size)
{
    pile->capacity = MAX(pile->length + size, 2 * pile->capacity);
    char *bytes = skep_arena_alloc(arena, pile->capacity);
    pile->bytes = pile->length == 0 ? bytes : memcpy(bytes, pile->bytes, pile->length);
}

bool skep_merge_piles(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepPile *other = skep_state(from, row);
        if (other->length > 0)
            memcpy(skep_pile_add(call->lasting_arena, skep_state(into, row), other->length),
                   other->bytes, other->length);
    }
    return true;
}
