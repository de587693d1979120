/* variants.c - from the group that stores a VARIANT, whole or shredded, to VARIANT values.
 *
 * A group holds its value encoded in `value`, or as a column in `typed_value`. There, each element
 * of an array and each field of an object is such a group again, and `value` has the object's other
 * fields. */
#include "storage/formats/parquet/variants.h"

#include "storage/formats/bytes.h"
#include "types/decimal.h"
#include "vector/variant.h"
#include "vector/variant_encoding.h"

#define DEEPEST_VALUE 1000

typedef struct {
    SkepVariantBuilder *builder;
    const uint8_t *metadata;
    size_t n_keys;
    /* Items could share bytes, and a few bytes then stand for very many values. */
    size_t n_values_left;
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

/* Checking. */

static bool check_metadata(Joiner *joiner, const SkepString *metadata)
{
    SkepInput input = skep_input(skep_string_bytes(metadata), metadata->length);
    joiner->metadata = input.next;
    uint8_t header = skep_input_byte(&input);
    size_t size = (size_t) (header >> 6) + 1, last = 0;
    joiner->n_keys = skep_input_fixed(&input, size);
    for (size_t i = 0; i <= joiner->n_keys && !input.failed; i++) {
        size_t offset = skep_input_fixed(&input, size);
        if (offset < last)
            return false;
        last = offset;
    }
    return (header & 15) == 1 && !skep_input_take(&input, last).failed;
}

static bool check_primitive(SkepInput input, unsigned code)
{
    static const uint8_t sizes[] = { 0, 0, 0, 1, 2, 4, 8, 8, 4, 8, 16, 4, 8, 8, 4 };
    if (code > SKEP_VARIANT_STRING)
        return false;
    if (code >= SKEP_VARIANT_BINARY)
        return !skep_input_take(&input, skep_input_fixed(&input, sizeof(uint32_t))).failed;
    bool is_decimal = code >= SKEP_VARIANT_DECIMAL4 && code <= SKEP_VARIANT_DECIMAL16;
    if (is_decimal && skep_input_byte(&input) > SKEP_MAX_PRECISION)
        return false;
    SkepInput bytes = skep_input_take(&input, sizes[code]);
    SkepInt128 wide = 0;
    if (code == SKEP_VARIANT_DECIMAL16 && !bytes.failed)
        memcpy(&wide, bytes.next, sizeof wide);
    return !bytes.failed && skep_decimal_fits(wide, SKEP_MAX_PRECISION);
}

static bool check_value(Joiner *joiner, SkepInput input, int depth)
{
    uint8_t header = skep_input_byte(&input);
    unsigned details = header >> 2;
    if (input.failed || joiner->n_values_left-- == 0 || depth > DEEPEST_VALUE ||
        !skep_check_stack(NULL))
        return false;
    if ((header & 3) == SKEP_VARIANT_PRIMITIVE)
        return check_primitive(input, details);
    if ((header & 3) == SKEP_VARIANT_SHORT_STRING)
        return details <= skep_input_left(&input);
    bool is_object = (header & 3) == SKEP_VARIANT_OBJECT;
    size_t offset_size = (details & 3) + 1, id_size = is_object ? ((details >> 2) & 3) + 1 : 0;
    size_t count = skep_input_fixed(&input, (details >> (is_object ? 4 : 2)) & 1 ? 4 : 1);
    SkepInput ids = skep_input_take(&input, count * id_size);
    SkepInput offsets = skep_input_take(&input, (count + 1) * offset_size);
    for (size_t i = 0; i < count; i++) {
        SkepInput item = input;
        skep_input_take(&item, skep_input_fixed(&offsets, offset_size));
        if ((is_object && skep_input_fixed(&ids, id_size) >= joiner->n_keys) ||
            !check_value(joiner, item, depth + 1))
            return false;
    }
    return !input.failed;
}

/* Joining. */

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
    SkepVariant value = { joiner->metadata, NULL };
    if (encoded != NULL) {
        const SkepString *bytes = skep_vector_string(encoded, slot);
        value.value = (const uint8_t *) skep_string_bytes(bytes);
        joiner->n_values_left = bytes->length;
        if (!check_value(joiner, skep_input(value.value, bytes->length), 0))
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
        if (metadata == NULL || !check_metadata(&joiner, skep_vector_string(metadata, slot)) ||
            !add_group(&joiner, groups, slot))
            return skep_fail(error, SKEP_ERROR_MALFORMED_VARIANT,
                             "A VARIANT is damaged, or holds a type that is not supported.");
        if (!skep_variant_builder_finish(joiner.builder, arena, (SkepString *) variants.data + slot,
                                         error) ||
            (arena->memory != NULL && !skep_memory_check(arena->memory, error)))
            return false;
    }
    *groups = variants;
    return true;
}
