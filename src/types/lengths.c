/* lengths.c - takes the lengths of CHAR and VARCHAR out of a type. */
#include "types/lengths.h"

static bool has_lengths(const SkepType *type)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        if (has_lengths(type->fields[i].type))
            return true;
    }
    return type->bounded || (type->element != NULL && has_lengths(type->element));
}

const SkepType *skep_type_without_lengths(SkepArena *arena, const SkepType *type)
{
    if (!has_lengths(type))
        return type;
    SkepType *plain = skep_arena_copy(arena, type, sizeof(SkepType));
    plain->bounded = plain->padded = false;
    plain->length = 0;
    if (type->element != NULL)
        plain->element = skep_type_without_lengths(arena, type->element);
    SkepField *fields = skep_new_array(arena, SkepField, type->n_fields);
    for (size_t i = 0; i < type->n_fields; i++) {
        fields[i] = type->fields[i];
        fields[i].type = skep_type_without_lengths(arena, fields[i].type);
    }
    plain->fields = fields;
    return plain;
}
