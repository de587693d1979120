/* variants.c - from the group that stores a VARIANT, whole or shredded, to VARIANT values.
 *
 * A group holds its value encoded in `value`, or as a column in `typed_value`. There, each element
 * of an array and each field of an object is such a group again, and `value` has the object's other
 * fields. */
#include "storage/formats/parquet/variants.h"

#include "vector/variant.h"

typedef struct {
    SkepVariantBuilder *builder;
    const SkepString *metadata;
} Joiner;

static size_t find_field(const SkepType *group, const char *name)
{
    size_t index = 0;
    while (index < group->n_fields && strcmp(group->fields[index].name, name) != 0)
        index++;
    return index;
}

static const SkepType *field_type(const SkepType *group, const char *name)
{
    size_t index = find_field(group, name);
    return index < group->n_fields ? group->fields[index].type : NULL;
}

static bool is_value_group(const SkepType *group)
{
    const SkepType *value = field_type(group, "value"), *typed = field_type(group, "typed_value");
    if (value != NULL && value->id != SKEP_TYPE_BINARY)
        return false;
    if (typed == NULL)
        return value != NULL;
    for (size_t i = 0; i < typed->n_fields; i++) {
        if (!is_value_group(typed->fields[i].type))
            return false;
    }
    if (typed->id == SKEP_TYPE_ARRAY)
        return is_value_group(typed->element);
    return typed->id <= SKEP_TYPE_TIMESTAMP_NTZ || typed->id == SKEP_TYPE_STRUCT;
}

bool skep_parquet_is_variant_group(const SkepType *group)
{
    const SkepType *metadata = field_type(group, "metadata");
    return metadata != NULL && metadata->id == SKEP_TYPE_BINARY && is_value_group(group);
}

/* NULL if the group lacks the field, or it is NULL. */
static const SkepVector *part_of(const SkepVector *groups, size_t slot, const char *name)
{
    size_t index = find_field(groups->type, name);
    bool has =
        index < groups->type->n_fields && !skep_vector_is_null(&groups->children[index], slot);
    return has ? &groups->children[index] : NULL;
}

static bool add_group(Joiner *joiner, const SkepVector *groups, size_t slot);

static bool add_object(Joiner *joiner, const SkepVector *fields, size_t slot, SkepVariant others)
{
    SkepVariantBuilder *builder = joiner->builder;
    SkepVariantMark mark = skep_variant_open(builder);
    for (size_t i = 0; i < fields->type->n_fields; i++) {
        const SkepVector *field = &fields->children[i];
        const char *name = fields->type->fields[i].name;
        if (!part_of(field, slot, "value") && !part_of(field, slot, "typed_value"))
            continue;
        skep_variant_start_item(builder, name, strlen(name));
        if (!add_group(joiner, field, slot))
            return false;
    }
    if (others.value != NULL && skep_variant_kind(others) != SKEP_TYPE_STRUCT)
        return false;
    for (size_t i = 0; others.value != NULL && i < skep_variant_count(others); i++) {
        SkepString key = skep_variant_key(others, i);
        skep_variant_start_item(builder, skep_string_bytes(&key), key.length);
        skep_variant_add_variant(builder, skep_variant_item(others, i));
    }
    skep_variant_close(builder, mark, true);
    return true;
}

static bool add_array(Joiner *joiner, const SkepVector *arrays, size_t slot)
{
    SkepRange range = skep_vector_range(arrays, slot);
    SkepVariantMark mark = skep_variant_open(joiner->builder);
    for (uint32_t i = 0; i < range.length; i++) {
        skep_variant_start_item(joiner->builder, NULL, 0);
        if (!add_group(joiner, arrays->children, range.offset + i))
            return false;
    }
    skep_variant_close(joiner->builder, mark, false);
    return true;
}

static bool add_group(Joiner *joiner, const SkepVector *groups, size_t slot)
{
    const SkepVector *encoded = part_of(groups, slot, "value");
    const SkepVector *typed = part_of(groups, slot, "typed_value");
    SkepVariant value = { (const uint8_t *) skep_string_bytes(joiner->metadata), NULL };
    if (encoded != NULL) {
        const SkepString *bytes = skep_vector_string(encoded, slot);
        value.value = (const uint8_t *) skep_string_bytes(bytes);
        if (!skep_variant_is_sound(joiner->metadata, bytes))
            return false;
    }
    if (typed != NULL && typed->type->id == SKEP_TYPE_STRUCT)
        return add_object(joiner, typed, slot, value);
    if (typed != NULL && typed->type->id == SKEP_TYPE_ARRAY)
        return add_array(joiner, typed, slot);
    if (typed != NULL)
        skep_variant_add_row(joiner->builder, typed, slot);
    else if (encoded != NULL)
        skep_variant_add_variant(joiner->builder, value);
    else
        skep_variant_add_null(joiner->builder);
    return true;
}

bool skep_parquet_join_variants(SkepArena *arena, SkepVector *groups, size_t n_slots,
                                GError **error)
{
    Joiner joiner = { skep_variant_builder_new(arena) };
    SkepVector variants;
    skep_vector_init(&variants, arena, skep_type(SKEP_TYPE_VARIANT), n_slots);
    variants.valid = groups->valid;
    for (size_t slot = 0; slot < n_slots; slot++) {
        if (skep_vector_is_null(groups, slot))
            continue;
        const SkepVector *metadata = part_of(groups, slot, "metadata");
        joiner.metadata = metadata != NULL ? skep_vector_string(metadata, slot) : NULL;
        if (metadata == NULL || !add_group(&joiner, groups, slot))
            return skep_fail(error, SKEP_ERROR_MALFORMED_VARIANT,
                             "A VARIANT is malformed, or holds a UUID, a time or nanoseconds, "
                             "which are not supported.");
        if (!skep_variant_builder_finish(joiner.builder, arena, (SkepString *) variants.data + slot,
                                         error) ||
            (arena->memory != NULL && !skep_memory_check(arena->memory, error)))
            return false;
    }
    *groups = variants;
    return true;
}
