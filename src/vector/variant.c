/* variant.c - reads VARIANT values. */
#include "vector/variant.h"

#include <math.h>
#include <stdlib.h>

#include "types/decimal.h"
#include "vector/value_text.h"
#include "vector/variant_encoding.h"

static const struct {
    SkepTypeId kind;
    size_t size; /* of the number that follows; a decimal's has its scale before it */
} primitives[] = {
    [SKEP_VARIANT_NULL] = { SKEP_TYPE_NULL },
    [SKEP_VARIANT_TRUE] = { SKEP_TYPE_BOOLEAN },
    [SKEP_VARIANT_FALSE] = { SKEP_TYPE_BOOLEAN },
    [SKEP_VARIANT_INT8] = { SKEP_TYPE_BIGINT, 1 },
    [SKEP_VARIANT_INT16] = { SKEP_TYPE_BIGINT, 2 },
    [SKEP_VARIANT_INT32] = { SKEP_TYPE_BIGINT, 4 },
    [SKEP_VARIANT_INT64] = { SKEP_TYPE_BIGINT, 8 },
    [SKEP_VARIANT_DOUBLE] = { SKEP_TYPE_DOUBLE, 8 },
    [SKEP_VARIANT_DECIMAL4] = { SKEP_TYPE_DECIMAL, 4 },
    [SKEP_VARIANT_DECIMAL8] = { SKEP_TYPE_DECIMAL, 8 },
    [SKEP_VARIANT_DECIMAL16] = { SKEP_TYPE_DECIMAL, 16 },
    [SKEP_VARIANT_DATE] = { SKEP_TYPE_DATE, 4 },
    [SKEP_VARIANT_TIMESTAMP] = { SKEP_TYPE_TIMESTAMP, 8 },
    [SKEP_VARIANT_TIMESTAMP_NTZ] = { SKEP_TYPE_TIMESTAMP_NTZ, 8 },
    [SKEP_VARIANT_FLOAT] = { SKEP_TYPE_FLOAT, 4 },
    [SKEP_VARIANT_BINARY] = { SKEP_TYPE_BINARY, 4 },
    [SKEP_VARIANT_STRING] = { SKEP_TYPE_STRING, 4 },
};

/* The nth of some little-endian numbers. */
static inline size_t number_at(const uint8_t *numbers, size_t size, size_t index)
{
    size_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (size_t) numbers[index * size + i] << 8 * i;
    return value;
}

/* Where a key starts; for the number of keys, where the metadata ends. */
static const uint8_t *key_start(const uint8_t *metadata, size_t id)
{
    size_t size = (metadata[0] >> 6) + 1;
    size_t n_keys = number_at(metadata + 1, size, 0);
    return metadata + 1 + (n_keys + 2) * size + number_at(metadata + 1, size, MIN(id, n_keys) + 1);
}

SkepVariant skep_variant(const SkepString *stored)
{
    const uint8_t *metadata = (const uint8_t *) skep_string_bytes(stored);
    return (SkepVariant){ metadata, key_start(metadata, SIZE_MAX) };
}

SkepTypeId skep_variant_kind(SkepVariant variant)
{
    switch (variant.value[0] & 3) {
    case SKEP_VARIANT_PRIMITIVE:
        return primitives[variant.value[0] >> 2].kind;
    case SKEP_VARIANT_SHORT_STRING:
        return SKEP_TYPE_STRING;
    case SKEP_VARIANT_OBJECT:
        return SKEP_TYPE_STRUCT;
    default:
        return SKEP_TYPE_ARRAY;
    }
}

/* Arrays and objects. */

typedef struct {
    size_t count, id_size, offset_size;
    const uint8_t *ids;
} Layout;

static size_t count_size(SkepVariant variant)
{
    bool is_object = (variant.value[0] & 3) == SKEP_VARIANT_OBJECT;
    return variant.value[0] >> 2 & (is_object ? 16 : 4) ? 4 : 1;
}

static Layout layout_of(SkepVariant variant)
{
    unsigned header = variant.value[0] >> 2;
    bool is_object = (variant.value[0] & 3) == SKEP_VARIANT_OBJECT;
    return (Layout){
        .count = number_at(variant.value + 1, count_size(variant), 0),
        .id_size = is_object ? (header >> 2 & 3) + 1 : 0,
        .offset_size = (header & 3) + 1,
        .ids = variant.value + 1 + count_size(variant),
    };
}

size_t skep_variant_count(SkepVariant variant)
{
    return layout_of(variant).count;
}

SkepVariant skep_variant_item(SkepVariant variant, size_t index)
{
    Layout layout = layout_of(variant);
    const uint8_t *offsets = layout.ids + layout.count * layout.id_size;
    variant.value = offsets + (layout.count + 1) * layout.offset_size +
                    number_at(offsets, layout.offset_size, index);
    return variant;
}

SkepString skep_variant_key(SkepVariant object, size_t index)
{
    Layout layout = layout_of(object);
    size_t id = number_at(layout.ids, layout.id_size, index);
    const uint8_t *start = key_start(object.metadata, id);
    return skep_string((const char *) start, (size_t) (key_start(object.metadata, id + 1) - start));
}

bool skep_variant_find(SkepVariant object, const SkepString *key, SkepVariant *found)
{
    size_t low = 0, high = skep_variant_count(object);
    while (low < high) {
        size_t middle = (low + high) / 2;
        SkepString candidate = skep_variant_key(object, middle);
        int order = skep_string_compare(key, &candidate);
        if (order == 0) {
            *found = skep_variant_item(object, middle);
            return true;
        }
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

/* Flat values. */

static SkepInt128 signed_number(const uint8_t *bytes, size_t size)
{
    SkepInt128 value = size > 0 && (bytes[size - 1] & 0x80) ? -1 : 0;
    memcpy(&value, bytes, size);
    return value;
}

/* Spark forgets trailing zeros. */
static const SkepType *trim_decimal(SkepInt128 *value, int scale)
{
    for (; scale > 0 && *value % 10 == 0; scale--)
        *value /= 10;
    int precision = MAX(scale, 1);
    while (!skep_decimal_fits(*value, precision))
        precision++;
    return skep_type_decimal(precision, scale);
}

const SkepVector *skep_variant_scalar(SkepVariant variant, SkepVariantScalar *scalar)
{
    const uint8_t *rest = variant.value + 1;
    unsigned header = variant.value[0] >> 2;
    const SkepType *type = skep_type(skep_variant_kind(variant));
    if ((variant.value[0] & 3) == SKEP_VARIANT_SHORT_STRING) {
        scalar->storage.string = skep_string((const char *) rest, header);
    } else if (type->physical == SKEP_PHYSICAL_STRING) {
        scalar->storage.string = skep_string((const char *) rest + 4, number_at(rest, 4, 0));
    } else if (type->id == SKEP_TYPE_DECIMAL) {
        scalar->storage.integer = signed_number(rest + 1, primitives[header].size);
        type = trim_decimal(&scalar->storage.integer, rest[0]);
    } else {
        scalar->storage.integer =
            header == SKEP_VARIANT_TRUE ? 1 : signed_number(rest, primitives[header].size);
    }
    scalar->vector = (SkepVector){ type, &scalar->storage, .physical = type->physical };
    return &scalar->vector;
}

/* Values from files. */

typedef struct {
    const uint8_t *end;
    size_t n_keys;
    /* Items that overlap, or a long key in many objects, could make a small value endless. */
    ptrdiff_t bytes_left, key_bytes_left;
} Check;

static bool take_bytes(Check *check, const uint8_t *start, size_t size)
{
    check->bytes_left -= (ptrdiff_t) size;
    return check->bytes_left >= 0 && size <= (size_t) (check->end - start);
}

static bool is_sound_primitive(Check *check, const uint8_t *rest, unsigned code)
{
    if (code >= G_N_ELEMENTS(primitives))
        return false;
    SkepTypeId kind = primitives[code].kind;
    size_t size = primitives[code].size;
    if (!take_bytes(check, rest, size + (kind == SKEP_TYPE_DECIMAL)))
        return false;
    if (kind == SKEP_TYPE_DECIMAL)
        return rest[0] <= SKEP_MAX_PRECISION &&
               skep_decimal_fits(signed_number(rest + 1, size), SKEP_MAX_PRECISION);
    return (kind != SKEP_TYPE_STRING && kind != SKEP_TYPE_BINARY) ||
           take_bytes(check, rest + size, number_at(rest, size, 0));
}

static bool is_sound_value(Check *check, SkepVariant variant, int depth);

static bool are_sound_items(Check *check, SkepVariant variant, int depth)
{
    if (depth > SKEP_VARIANT_MAX_DEPTH ||
        !take_bytes(check, variant.value + 1, count_size(variant)))
        return false;
    Layout layout = layout_of(variant);
    size_t header_size = layout.count * layout.id_size + (layout.count + 1) * layout.offset_size;
    if (!take_bytes(check, layout.ids, header_size))
        return false;
    const uint8_t *offsets = layout.ids + layout.count * layout.id_size;
    size_t room = (size_t) (check->end - layout.ids) - header_size;
    for (size_t i = 0; i < layout.count; i++) {
        if (layout.id_size > 0 &&
            (number_at(layout.ids, layout.id_size, i) >= check->n_keys ||
             (check->key_bytes_left -= skep_variant_key(variant, i).length) < 0))
            return false;
        if (number_at(offsets, layout.offset_size, i) >= room ||
            !is_sound_value(check, skep_variant_item(variant, i), depth))
            return false;
    }
    return true;
}

static bool is_sound_value(Check *check, SkepVariant variant, int depth)
{
    if (!take_bytes(check, variant.value, 1))
        return false;
    switch (variant.value[0] & 3) {
    case SKEP_VARIANT_PRIMITIVE:
        return is_sound_primitive(check, variant.value + 1, variant.value[0] >> 2);
    case SKEP_VARIANT_SHORT_STRING:
        return take_bytes(check, variant.value + 1, variant.value[0] >> 2);
    default:
        return are_sound_items(check, variant, depth + 1);
    }
}

static bool is_sound_metadata(const uint8_t *bytes, size_t length, size_t *n_keys)
{
    size_t size = length > 0 ? (bytes[0] >> 6) + 1 : 1;
    if (length < 1 + 2 * size || (bytes[0] & 15) != SKEP_VARIANT_VERSION)
        return false;
    *n_keys = number_at(bytes + 1, size, 0);
    size_t header_size = 1 + (*n_keys + 2) * size;
    if (header_size > length)
        return false;
    for (size_t i = 1; i <= *n_keys; i++) {
        if (number_at(bytes + 1, size, i) > number_at(bytes + 1, size, i + 1))
            return false;
    }
    return header_size + number_at(bytes + 1, size, *n_keys + 1) == length;
}

bool skep_variant_is_sound(const SkepString *metadata, const SkepString *value)
{
    SkepVariant variant = { (const uint8_t *) skep_string_bytes(metadata),
                            (const uint8_t *) skep_string_bytes(value) };
    Check check = { variant.value + value->length, 0, value->length, SKEP_STRING_MAX_LENGTH / 2 };
    return is_sound_metadata(variant.metadata, metadata->length, &check.n_keys) &&
           is_sound_value(&check, variant, 0);
}

/* As JSON. */

static void append_scalar(GString *text, const SkepVector *value, const SkepTimeZone *zone)
{
    SkepTypeId id = value->type->id;
    const SkepString *string = value->data;
    if (id == SKEP_TYPE_STRING) {
        skep_append_json_string(text, skep_string_bytes(string), string->length);
        return;
    }
    bool quoted = id > SKEP_TYPE_DOUBLE ||
                  (skep_type_is_floating(value->type) && !isfinite(skep_vector_double(value, 0)));
    if (quoted)
        g_string_append_c(text, '"');
    if (id == SKEP_TYPE_BINARY) {
        g_autofree char *encoded =
            g_base64_encode((const guchar *) skep_string_bytes(string), string->length);
        g_string_append(text, encoded);
    } else {
        skep_value_append_text(text, value, 0, SKEP_TEXT_CAST, zone);
    }
    if (id == SKEP_TYPE_TIMESTAMP) {
        int minutes = skep_time_zone_offset(zone, skep_vector_integer(value, 0)) / 60;
        g_string_append_printf(text, "%c%02d:%02d", minutes < 0 ? '-' : '+', abs(minutes) / 60,
                               abs(minutes) % 60);
    }
    if (quoted)
        g_string_append_c(text, '"');
}

void skep_variant_append_json(GString *text, SkepVariant variant, const SkepTimeZone *zone)
{
    SkepTypeId kind = skep_variant_kind(variant);
    if (kind < SKEP_TYPE_ARRAY) {
        SkepVariantScalar scalar;
        if (kind == SKEP_TYPE_NULL)
            g_string_append(text, "null");
        else
            append_scalar(text, skep_variant_scalar(variant, &scalar), zone);
        return;
    }
    g_string_append_c(text, kind == SKEP_TYPE_ARRAY ? '[' : '{');
    for (size_t i = 0, count = skep_variant_count(variant); i < count; i++) {
        if (i > 0)
            g_string_append_c(text, ',');
        if (kind == SKEP_TYPE_STRUCT) {
            SkepString key = skep_variant_key(variant, i);
            skep_append_json_string(text, skep_string_bytes(&key), key.length);
            g_string_append_c(text, ':');
        }
        skep_variant_append_json(text, skep_variant_item(variant, i), zone);
    }
    g_string_append_c(text, kind == SKEP_TYPE_ARRAY ? ']' : '}');
}
