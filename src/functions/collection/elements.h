/* elements.h - what the array and map functions share.
 *
 * Most of them only rearrange elements. They say, row by row, which slots of one vector they pick,
 * and the values are then gathered in one pass, whatever their type. */
#pragma once

#include "functions/bind.h"

#define SKEP_NO_ELEMENT UINT32_MAX /* a pick that gives NULL */

/* Fails if a batch's result cannot have so many elements of this type. */
bool skep_check_element_count(SkepCall *call, const SkepType *type, SkepUInt128 n_elements,
                              GError **error);

/* Of all the rows of a list argument that are not NULL. */
size_t skep_count_elements(const SkepCall *call, const SkepVector *lists);

/* The listed slots as a flat vector. It overwrites each SKEP_NO_ELEMENT in `slots`. */
SkepVector skep_gather_or_null(SkepArena *arena, const SkepVector *values, uint32_t *slots,
                               size_t n_slots);

typedef struct {
    SkepArena *arena;
    SkepVector *out;
    uint32_t *slots;
    size_t n_slots;
    size_t row_start;
} SkepPicker;

/* For at most `most_slots` picks that make up the lists of `out`. */
bool skep_picker_init(SkepPicker *picker, SkepCall *call, SkepVector *out, SkepUInt128 most_slots,
                      GError **error);

static inline void skep_pick(SkepPicker *picker, size_t slot)
{
    picker->slots[picker->n_slots++] = (uint32_t) slot;
}

static inline void skep_pick_range(SkepPicker *picker, size_t first, size_t n_slots)
{
    for (size_t i = 0; i < n_slots; i++)
        skep_pick(picker, first + i);
}

/* The picks since the last row are this row's list. */
static inline void skep_picker_end_row(SkepPicker *picker, size_t row)
{
    ((SkepRange *) picker->out->data)[row] =
        (SkepRange){ (uint32_t) picker->row_start,
                     (uint32_t) (picker->n_slots - picker->row_start) };
    picker->row_start = picker->n_slots;
}

void skep_picker_finish(SkepPicker *picker, const SkepVector *values);

/* The elements of all rows of a list argument, one after the other. */
typedef struct {
    SkepVector values;
    size_t n;
    SkepRange *ranges; /* of each row, within `values` */
    uint32_t *owners;  /* each element's row */
} SkepElements;

bool skep_elements_of(SkepCall *call, const SkepVector *lists, SkepElements *elements,
                      GError **error);
/* Each element's place in its list, from 0, as an INT. */
SkepVector skep_element_positions(SkepCall *call, const SkepElements *elements);

/* All the arguments' rows, one argument after the other, so that their lists share one child. */
SkepVector skep_concatenate_arguments(SkepCall *call, const SkepType *type);

/* A field of `n_slots` flat structs, which is NULL where the struct is. */
SkepVector skep_struct_field(SkepArena *arena, const SkepVector *structs, size_t field,
                             size_t n_slots);

/* The first slot in `range` whose value equals a row of `wanted`, which is not NULL; or
 * SKEP_NO_ELEMENT. */
uint32_t skep_find_element(const SkepVector *values, SkepRange range, const SkepVector *wanted,
                           size_t row);

/* A set of the values in some slots of one vector, used for one row after another. */
typedef struct {
    SkepArena *arena;
    const SkepVector *values;
    uint32_t *members; /* slots, in the order in which they were added */
    size_t n_members;
    uint32_t *table; /* members' places plus one; unused while the set is small */
    size_t mask, capacity;
} SkepElementSet;

void skep_element_set_clear(SkepElementSet *set, size_t most_members);
/* The place among the members of the slot's value; SKEP_NO_ELEMENT if it is none. */
uint32_t skep_element_set_find(SkepElementSet *set, uint32_t slot);
/* Likewise, but a new value is added, and SKEP_NO_ELEMENT tells so. */
uint32_t skep_element_set_add(SkepElementSet *set, uint32_t slot);

/* For `bind` hooks. */

static inline const SkepType *skep_argument_type(const SkepBinding *binding, size_t index)
{
    return binding->args.items[index]->type;
}

bool skep_binding_needs_order(SkepBinding *binding, const SkepType *type, GError **error);
/* Casts the array args[0] and the value args[index] so that the value could be an element. */
bool skep_bind_array_with_value(SkepBinding *binding, size_t index, bool widens, GError **error);
/* Likewise for the map args[0] and the key args[1]. */
bool skep_bind_map_with_key(SkepBinding *binding, bool widens, GError **error);
