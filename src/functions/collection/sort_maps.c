/* sort_maps.c - puts the entries of maps in one order, so that equal maps fall into one group. */
#include "functions/bind.h"
#include "vector/builder.h"
#include "vector/compare.h"

static int compare_keys(const void *a, const void *b, void *keys)
{
    return skep_values_compare(keys, *(const uint32_t *) a, keys, *(const uint32_t *) b);
}

static void append_sorted(SkepBuilder *builder, const SkepVector *from, size_t row);

static void append_elements(SkepBuilder *builder, const SkepVector *from, SkepRange range)
{
    uint32_t *slots = skep_new_unset(builder->arena, uint32_t, range.length);
    for (uint32_t i = 0; i < range.length; i++)
        slots[i] = range.offset + i;
    if (from->type->id == SKEP_TYPE_MAP)
        qsort_r(slots, range.length, sizeof *slots, compare_keys, &from->children[0].children[0]);
    for (uint32_t i = 0; i < range.length; i++)
        append_sorted(&builder->children[0], &from->children[0], slots[i]);
}

static void append_sorted(SkepBuilder *builder, const SkepVector *from, size_t row)
{
    if (!skep_type_is_nested(from->type) || skep_vector_is_null(from, row)) {
        skep_builder_append_row(builder, from, row);
        return;
    }
    if (from->type->id != SKEP_TYPE_STRUCT)
        append_elements(builder, from, skep_vector_range(from, row));
    for (size_t i = 0; i < from->type->n_fields; i++)
        append_sorted(&builder->children[i], &from->children[i], skep_vector_slot(from, row));
    skep_builder_end_nested(builder);
}

static bool sort_maps(SkepCall *call, SkepVector *out, GError **error)
{
    SkepBuilder *builder = skep_builder_new(call->arena, out->type);
    for (size_t row = 0; row < call->n_rows; row++)
        append_sorted(builder, &call->args[0], row);
    *out = *builder->vector;
    return true;
}

const SkepFunction skep_sort_maps_functions[] = {
    {
        .name = "sort_maps",
        .flags = SKEP_INTERNAL,
        .doc = "The value with each map in it, at any depth, in the order of its keys.",
        .overloads = SKEP_OVERLOADS({ .signature = "(value ANY) -> value", .kernel = sort_maps }),
    },
    { 0 },
};
