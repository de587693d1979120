/* elements.c - gathering, listing and searching the elements of arrays and maps. */
#include "functions/collection/elements.h"

#include "vector/compare.h"
#include "vector/selection.h"

#define MOST_ELEMENTS (INT32_MAX - 15)
/* Up to here, comparing with every member beats hashing. */
#define SMALL_SET 8

static size_t slot_size(const SkepType *type)
{
    size_t size = skep_physical_size(type->physical);
    for (size_t i = 0; i < type->n_fields; i++)
        size += slot_size(type->fields[i].type);
    return size;
}

bool skep_check_element_count(SkepCall *call, const SkepType *type, SkepUInt128 n_elements,
                              GError **error)
{
    if (n_elements > MOST_ELEMENTS)
        return skep_fail(error, SKEP_ERROR_COLLECTION_SIZE_LIMIT_EXCEEDED__FUNCTION,
                         "`%s` would make %.0f elements at once, and the limit is %d.",
                         call->expr->name, (double) n_elements, MOST_ELEMENTS);
    /* Gathering cannot fail, so the budget is asked beforehand whether it could pay. */
    size_t size = (size_t) n_elements * (slot_size(type) + 2 * sizeof(uint32_t));
    if (size < ((size_t) 16 << 20))
        return true;
    void *trial = skep_buffer_new(call->arena->memory, size, error);
    bool can_pay = trial != NULL;
    skep_buffer_free(trial);
    return can_pay;
}

size_t skep_count_elements(const SkepCall *call, const SkepVector *lists)
{
    size_t n_elements = 0;
    for (size_t row = 0; row < call->n_rows; row++)
        n_elements += skep_vector_is_null(lists, row) ? 0 : skep_vector_range(lists, row).length;
    return n_elements;
}

SkepVector skep_gather_or_null(SkepArena *arena, const SkepVector *values, uint32_t *slots,
                               size_t n_slots)
{
    size_t first_present = 0;
    while (first_present < n_slots && slots[first_present] == SKEP_NO_ELEMENT)
        first_present++;
    if (first_present == n_slots) {
        SkepVector null = skep_vector_null(arena, values->type);
        return skep_vector_flatten(arena, &null, n_slots);
    }
    SkepVector present = { 0 };
    for (size_t i = 0; i < n_slots; i++) {
        if (slots[i] == SKEP_NO_ELEMENT) {
            slots[i] = slots[first_present];
            skep_vector_set_null(&present, arena, n_slots, i);
        }
    }
    SkepVector gathered = skep_vector_gather(arena, values, slots, n_slots);
    if (present.valid == NULL)
        return gathered;
    for (size_t word = 0; gathered.valid != NULL && word < skep_bitmap_words(n_slots); word++)
        present.valid[word] &= gathered.valid[word];
    gathered.valid = present.valid;
    return gathered;
}

bool skep_picker_init(SkepPicker *picker, SkepCall *call, SkepVector *out, SkepUInt128 most_slots,
                      GError **error)
{
    if (!skep_check_element_count(call, out->type->element, most_slots, error))
        return false;
    *picker = (SkepPicker){
        .arena = call->arena,
        .out = out,
        .slots = skep_new_unset(call->arena, uint32_t, (size_t) most_slots),
    };
    return true;
}

void skep_picker_finish(SkepPicker *picker, const SkepVector *values)
{
    *picker->out->children =
        skep_gather_or_null(picker->arena, values, picker->slots, picker->n_slots);
}

bool skep_elements_of(SkepCall *call, const SkepVector *lists, SkepElements *elements,
                      GError **error)
{
    size_t n_elements = skep_count_elements(call, lists);
    if (!skep_check_element_count(call, lists->type->element, n_elements, error))
        return false;
    *elements = (SkepElements){
        .ranges = skep_new_unset(call->arena, SkepRange, call->n_rows),
        .owners = skep_new_unset(call->arena, uint32_t, n_elements),
    };
    uint32_t *slots = skep_new_unset(call->arena, uint32_t, n_elements);
    for (uint32_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(lists, row);
        if (skep_vector_is_null(lists, row))
            range.length = 0;
        elements->ranges[row] = (SkepRange){ (uint32_t) elements->n, range.length };
        for (uint32_t i = 0; i < range.length; i++) {
            slots[elements->n] = range.offset + i;
            elements->owners[elements->n++] = row;
        }
    }
    elements->values = skep_vector_gather(call->arena, lists->children, slots, n_elements);
    return true;
}

SkepVector skep_element_positions(SkepCall *call, const SkepElements *elements)
{
    SkepVector positions;
    skep_vector_init(&positions, call->arena, skep_type(SKEP_TYPE_INT), elements->n);
    for (size_t i = 0; i < elements->n; i++)
        ((int32_t *) positions.data)[i] =
            (int32_t) (i - elements->ranges[elements->owners[i]].offset);
    return positions;
}

SkepVector skep_concatenate_arguments(SkepCall *call, const SkepType *type)
{
    size_t *lengths = skep_new_unset(call->arena, size_t, call->n_args);
    for (size_t i = 0; i < call->n_args; i++)
        lengths[i] = call->n_rows;
    return skep_vector_concatenate(call->arena, type, call->args, lengths, call->n_args);
}

SkepVector skep_struct_field(SkepArena *arena, const SkepVector *structs, size_t field,
                             size_t n_slots)
{
    SkepVector values = structs->children[field];
    if (structs->valid == NULL)
        return values;
    size_t n_words = skep_bitmap_words(n_slots);
    uint64_t *valid = skep_arena_copy(arena, structs->valid, n_words * sizeof *valid);
    for (size_t word = 0; values.valid != NULL && word < n_words; word++)
        valid[word] &= values.valid[word];
    values.valid = valid;
    return values;
}

static SKEP_ALWAYS_INLINE bool slot_equals(const SkepVector *values, SkepPhysical physical,
                                           size_t slot, const SkepVector *wanted, size_t row)
{
    if (physical == SKEP_PHYSICAL_INT32)
        return ((const int32_t *) values->data)[slot] == ((const int32_t *) wanted->data)[row];
    if (physical == SKEP_PHYSICAL_INT64)
        return ((const int64_t *) values->data)[slot] == ((const int64_t *) wanted->data)[row];
    if (physical == SKEP_PHYSICAL_STRING && values->type->collation == NULL)
        return skep_string_equal((const SkepString *) values->data + slot,
                                 (const SkepString *) wanted->data + row);
    return skep_values_equal(values, slot, wanted, row);
}

uint32_t skep_find_element(const SkepVector *values, SkepRange range, const SkepVector *wanted,
                           size_t row)
{
    SkepPhysical physical = values->physical;
    for (uint32_t slot = range.offset; slot < range.offset + range.length; slot++) {
        if (slot_equals(values, physical, slot, wanted, row) && !skep_vector_is_null(values, slot))
            return slot;
    }
    return SKEP_NO_ELEMENT;
}

void skep_element_set_clear(SkepElementSet *set, size_t most_members)
{
    size_t size = (size_t) 2 << skep_bit_width(most_members);
    if (size > set->capacity) {
        set->capacity = size;
        set->members = skep_new_unset(set->arena, uint32_t, size);
        set->table = skep_new_unset(set->arena, uint32_t, size);
    }
    set->n_members = 0;
    set->mask = most_members <= SMALL_SET ? 0 : size - 1;
    if (set->mask != 0)
        memset(set->table, 0, size * sizeof *set->table);
}

static inline bool slots_equal(const SkepVector *values, uint32_t a, uint32_t b)
{
    if (values->valid != NULL)
        return skep_values_equal(values, a, values, b);
    return slot_equals(values, values->physical, a, values, b);
}

static uint32_t look_up(SkepElementSet *set, uint32_t slot, bool adds)
{
    if (set->mask == 0) {
        for (uint32_t member = 0; member < set->n_members; member++) {
            if (slots_equal(set->values, set->members[member], slot))
                return member;
        }
    } else {
        size_t place = skep_value_hash(set->values, slot) & set->mask;
        for (; set->table[place] != 0; place = (place + 1) & set->mask) {
            if (slots_equal(set->values, set->members[set->table[place] - 1], slot))
                return set->table[place] - 1;
        }
        set->table[place] = adds ? (uint32_t) set->n_members + 1 : 0;
    }
    if (adds)
        set->members[set->n_members++] = slot;
    return SKEP_NO_ELEMENT;
}

uint32_t skep_element_set_find(SkepElementSet *set, uint32_t slot)
{
    return look_up(set, slot, false);
}

uint32_t skep_element_set_add(SkepElementSet *set, uint32_t slot)
{
    return look_up(set, slot, true);
}

bool skep_binding_needs_order(SkepBinding *binding, const SkepType *type, GError **error)
{
    return skep_type_is_orderable(type) ||
           skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_ORDERING_TYPE,
                             "values of type %s cannot be compared.",
                             skep_type_sql(binding->arena, type));
}

static const SkepType *meet(const SkepBinding *binding, const SkepType *a, const SkepType *b,
                            bool widens)
{
    bool ansi = binding->context->ansi;
    return widens ? skep_wider_type_without_strings(binding->arena, a, b, ansi)
                  : skep_tightest_type(binding->arena, a, b, ansi);
}

bool skep_bind_array_with_value(SkepBinding *binding, size_t index, bool widens, GError **error)
{
    SkepArena *arena = binding->arena;
    const SkepType *array = skep_argument_type(binding, 0);
    const SkepType *value = skep_argument_type(binding, index);
    const SkepType *element = meet(binding, array->element, value, widens);
    if (element == NULL)
        return skep_binding_fail(binding, error,
                                 SKEP_ERROR_DATATYPE_MISMATCH__ARRAY_FUNCTION_DIFF_TYPES,
                                 "a value of type %s does not go with the elements of an %s.",
                                 skep_type_sql(arena, value), skep_type_sql(arena, array));
    if (binding->result_type == array)
        binding->result_type = skep_type_array(arena, element, array->contains_null);
    return skep_binding_cast(binding, 0, skep_type_array(arena, element, array->contains_null),
                             error) &&
           skep_binding_cast(binding, index, element, error);
}

bool skep_bind_map_with_key(SkepBinding *binding, bool widens, GError **error)
{
    SkepArena *arena = binding->arena;
    const SkepType *map = skep_argument_type(binding, 0);
    const SkepType *given = skep_argument_type(binding, 1);
    const SkepType *key = meet(binding, skep_map_key_type(map), given, widens);
    if (key == NULL)
        return skep_binding_fail(binding, error,
                                 SKEP_ERROR_DATATYPE_MISMATCH__MAP_FUNCTION_DIFF_TYPES,
                                 "a key of type %s does not go with the keys of a %s.",
                                 skep_type_sql(arena, given), skep_type_sql(arena, map));
    map = skep_type_map(arena, key, skep_map_value_type(map), map->contains_null);
    return skep_binding_needs_order(binding, key, error) &&
           skep_binding_cast(binding, 0, map, error) && skep_binding_cast(binding, 1, key, error);
}
