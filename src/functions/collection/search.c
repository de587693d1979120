/* search.c - looking for values in arrays, and arrays as sets. */
#include "functions/collection/elements.h"
#include "vector/compare.h"

static bool has_null(const SkepVector *values, SkepRange range)
{
    for (size_t i = 0; values->valid != NULL && i < range.length; i++) {
        if (!skep_bit_is_set(values->valid, range.offset + i))
            return true;
    }
    return false;
}

static bool array_contains(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *values = call->args[0].children;
    int8_t *results = out->data;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(call->args, row);
        results[row] =
            (int8_t) (skep_find_element(values, range, &call->args[1], row) != SKEP_NO_ELEMENT);
        if (!results[row] && has_null(values, range))
            skep_call_set_null(call, out, row);
    }
    return true;
}

static bool array_position(SkepCall *call, SkepVector *out, GError **error)
{
    int64_t *positions = out->data;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(call->args, row);
        uint32_t slot = skep_find_element(call->args[0].children, range, &call->args[1], row);
        positions[row] = slot == SKEP_NO_ELEMENT ? 0 : slot - range.offset + 1;
    }
    return true;
}

/* With one argument it removes NULLs. */
static bool array_remove(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *values = call->args[0].children;
    SkepPicker picker;
    if (!skep_picker_init(&picker, call, out, skep_count_elements(call, call->args), error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(call->args, row);
        for (uint32_t slot = range.offset; slot < range.offset + range.length; slot++) {
            bool stays = call->n_args == 1 ? !skep_vector_is_null(values, slot)
                                           : skep_find_element(values, (SkepRange){ slot, 1 },
                                                               &call->args[1], row) != slot;
            if (stays)
                skep_pick(&picker, slot);
        }
        skep_picker_end_row(&picker, row);
    }
    skep_picker_finish(&picker, values);
    return true;
}

static bool bind_elements_compared(SkepBinding *binding, GError **error)
{
    return skep_binding_needs_order(binding, skep_argument_type(binding, 0)->element, error);
}

static bool bind_search(SkepBinding *binding, GError **error)
{
    return skep_bind_array_with_value(binding, 1, false, error) &&
           bind_elements_compared(binding, error);
}

static bool bind_contains(SkepBinding *binding, GError **error)
{
    if (skep_argument_type(binding, 1)->id == SKEP_TYPE_NULL)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__NULL_TYPE,
                                 "the value to look for cannot be a NULL without a type.");
    if (skep_argument_type(binding, 0)->contains_null)
        binding->implementation.flags |= SKEP_MAY_GIVE_NULL;
    return skep_bind_array_with_value(binding, 1, true, error) &&
           bind_elements_compared(binding, error);
}

static bool bind_compact(SkepBinding *binding, GError **error)
{
    binding->result_type = skep_type_array(binding->arena, binding->result_type->element, false);
    return true;
}

/* `prepared` is 1 for the greatest element and -1 for the least. */
static bool array_extreme(SkepCall *call, SkepVector *out, GError **error)
{
    int sign = *(const int *) call->prepared;
    const SkepVector *values = call->args[0].children;
    uint32_t *slots = skep_new_unset(call->arena, uint32_t, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(call->args, row);
        uint32_t best = SKEP_NO_ELEMENT;
        for (uint32_t slot = range.offset; slot < range.offset + range.length; slot++) {
            if (!skep_vector_is_null(values, slot) &&
                (best == SKEP_NO_ELEMENT ||
                 sign * skep_values_compare(values, slot, values, best) > 0))
                best = slot;
        }
        slots[row] = best;
    }
    *out = skep_gather_or_null(call->arena, values, slots, call->n_rows);
    return true;
}

static bool bind_extreme(SkepBinding *binding, GError **error)
{
    binding->result_type = skep_argument_type(binding, 0)->element;
    return bind_elements_compared(binding, error);
}

/* Sets. */

typedef enum {
    SET_UNION, /* of one array or two */
    SET_INTERSECTION,
    SET_DIFFERENCE,
} SetOperation;

static void fill_set(SkepElementSet *set, SkepRange range)
{
    skep_element_set_clear(set, range.length);
    for (uint32_t i = 0; i < range.length; i++)
        skep_element_set_add(set, range.offset + i);
}

static void pick_new(SkepPicker *picker, SkepElementSet *seen, uint32_t slot)
{
    if (skep_element_set_add(seen, slot) == SKEP_NO_ELEMENT)
        skep_pick(picker, slot);
}

static bool combine_sets(SkepCall *call, SkepVector *out, GError **error)
{
    SetOperation operation = *(const SetOperation *) call->prepared;
    size_t n_elements = 0;
    for (size_t i = 0; i < call->n_args; i++)
        n_elements += skep_count_elements(call, &call->args[i]);
    SkepPicker picker;
    if (!skep_picker_init(&picker, call, out, n_elements, error))
        return false;
    SkepVector lists =
        call->n_args == 1 ? call->args[0] : skep_concatenate_arguments(call, out->type);
    SkepElementSet seen = { call->arena, lists.children };
    SkepElementSet others = seen;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange first = skep_vector_range(&lists, row);
        SkepRange second = { 0 };
        if (call->n_args == 2)
            second = skep_vector_range(&lists, call->n_rows + row);
        skep_element_set_clear(&seen, (size_t) first.length + second.length);
        if (operation != SET_UNION)
            fill_set(&others, second);
        for (uint32_t slot = first.offset; slot < first.offset + first.length; slot++) {
            if (operation == SET_UNION || (skep_element_set_find(&others, slot) ==
                                           SKEP_NO_ELEMENT) == (operation == SET_DIFFERENCE))
                pick_new(&picker, &seen, slot);
        }
        for (uint32_t i = 0; operation == SET_UNION && i < second.length; i++)
            pick_new(&picker, &seen, second.offset + i);
        skep_picker_end_row(&picker, row);
    }
    skep_picker_finish(&picker, lists.children);
    return true;
}

static bool arrays_overlap(SkepCall *call, SkepVector *out, GError **error)
{
    SkepVector lists = skep_concatenate_arguments(call, call->args[0].type);
    const SkepVector *values = lists.children;
    SkepElementSet others = { call->arena, values };
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange first = skep_vector_range(&lists, row);
        SkepRange second = skep_vector_range(&lists, call->n_rows + row);
        fill_set(&others, second);
        bool overlaps = false;
        for (uint32_t slot = first.offset; !overlaps && slot < first.offset + first.length; slot++)
            overlaps = !skep_vector_is_null(values, slot) &&
                       skep_element_set_find(&others, slot) != SKEP_NO_ELEMENT;
        ((int8_t *) out->data)[row] = (int8_t) overlaps;
        if (!overlaps && first.length > 0 && second.length > 0 &&
            (has_null(values, first) || has_null(values, second)))
            skep_call_set_null(call, out, row);
    }
    return true;
}

static bool bind_two_sets(SkepBinding *binding, GError **error)
{
    SkepArena *arena = binding->arena;
    const SkepType *first = skep_argument_type(binding, 0);
    const SkepType *second = skep_argument_type(binding, 1);
    const SkepType *element = NULL;
    if (first->id == SKEP_TYPE_ARRAY && second->id == SKEP_TYPE_ARRAY)
        element =
            skep_tightest_type(arena, first->element, second->element, binding->context->ansi);
    if (element == NULL)
        return skep_binding_fail(binding, error,
                                 SKEP_ERROR_DATATYPE_MISMATCH__BINARY_ARRAY_DIFF_TYPES,
                                 "it takes two arrays with a type in common, not %s and %s.",
                                 skep_type_sql(arena, first), skep_type_sql(arena, second));
    const SkepType *type =
        skep_type_array(arena, element, first->contains_null || second->contains_null);
    if (binding->result_type == NULL)
        binding->result_type = type;
    return skep_binding_needs_order(binding, element, error) &&
           skep_binding_cast(binding, 0, type, error) && skep_binding_cast(binding, 1, type, error);
}

const SkepFunction skep_array_search_functions[] = {
    {
        .name = "array_contains",
        .doc = "Whether an element equals value. NULL if none does but one is NULL.",
        .examples = SKEP_EXAMPLES({ "array_contains(array(4, 5), 5)", "true" },
                                  { "array_contains(array(4, NULL), 5)", "NULL" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, value ANY) -> BOOLEAN",
                                      .kernel = array_contains,
                                      .bind = bind_contains }),
    },
    {
        .name = "array_position",
        .doc = "The place, from 1, of the first element that equals value; 0 if none does.",
        .examples = SKEP_EXAMPLES({ "array_position(array(4, 5, 5), 5)", "2" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, value ANY) -> BIGINT",
                                      .kernel = array_position,
                                      .bind = bind_search }),
    },
    {
        .name = "array_remove",
        .doc = "The array without the elements that equal value.",
        .examples = SKEP_EXAMPLES({ "array_remove(array(5, 4, NULL, 5), 5)", "[4,null]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, value ANY) -> array",
                                      .kernel = array_remove,
                                      .bind = bind_search }),
    },
    {
        .name = "array_compact",
        .doc = "The array without its NULLs.",
        .examples = SKEP_EXAMPLES({ "array_compact(array(4, NULL, 5))", "[4,5]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY) -> array",
                                      .kernel = array_remove,
                                      .bind = bind_compact }),
    },
    {
        .name = "array_min",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "The least element that is not NULL.",
        .examples = SKEP_EXAMPLES({ "array_min(array(5, NULL, 4))", "4" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY) -> ANY",
                                      .kernel = array_extreme,
                                      .bind = bind_extreme,
                                      .prepared = &(const int){ -1 } }),
    },
    {
        .name = "array_max",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "The greatest element that is not NULL. NaN is greater than any number.",
        .examples = SKEP_EXAMPLES({ "array_max(array(5, NULL, 4))", "5" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY) -> ANY",
                                      .kernel = array_extreme,
                                      .bind = bind_extreme,
                                      .prepared = &(const int){ 1 } }),
    },
    {
        .name = "array_distinct",
        .doc = "The array with only the first of each set of equal elements.",
        .examples = SKEP_EXAMPLES({ "array_distinct(array(5, 4, 5, NULL, NULL))", "[5,4,null]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY) -> array",
                                      .kernel = combine_sets,
                                      .bind = bind_elements_compared,
                                      .prepared = &(const SetOperation){ SET_UNION } }),
    },
    {
        .name = "array_union",
        .doc = "The elements of either array, once each, in the order of their first appearance.",
        .examples = SKEP_EXAMPLES({ "array_union(array(5, 4), array(4, 6))", "[5,4,6]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(first ANY, second ANY) -> ANY",
                                      .kernel = combine_sets,
                                      .bind = bind_two_sets,
                                      .prepared = &(const SetOperation){ SET_UNION } }),
    },
    {
        .name = "array_intersect",
        .doc = "The elements of the first array that the second has too, once each.",
        .examples = SKEP_EXAMPLES({ "array_intersect(array(5, 4, 4), array(4, 6))", "[4]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(first ANY, second ANY) -> ANY",
                                      .kernel = combine_sets,
                                      .bind = bind_two_sets,
                                      .prepared = &(const SetOperation){ SET_INTERSECTION } }),
    },
    {
        .name = "array_except",
        .doc = "The elements of the first array that the second lacks, once each.",
        .examples = SKEP_EXAMPLES({ "array_except(array(5, 4, 5), array(4, 6))", "[5]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(first ANY, second ANY) -> ANY",
                                      .kernel = combine_sets,
                                      .bind = bind_two_sets,
                                      .prepared = &(const SetOperation){ SET_DIFFERENCE } }),
    },
    {
        .name = "arrays_overlap",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "Whether two arrays share an element that is not NULL. If not, it is NULL when "
               "neither is empty and one holds a NULL.",
        .examples = SKEP_EXAMPLES({ "arrays_overlap(array(5, 4), array(4, 6))", "true" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(first ANY, second ANY) -> BOOLEAN",
                                      .kernel = arrays_overlap,
                                      .bind = bind_two_sets }),
    },
    { 0 },
};
