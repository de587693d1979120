/* variant_builder.c - makes VARIANT values.
 *
 * Items are written first, and then moved up to make room for their array's or object's header. */
#include <stdlib.h>

#include "types/decimal.h"
#include "vector/variant.h"
#include "vector/variant_encoding.h"

#define MAX_SIZE ((size_t) 128 << 20)
#define MAX_SHORT_STRING 63

/* The encoding lets keys repeat in the metadata, so a small memory of them is enough. */
#define REMEMBERED_KEYS 256

/* Memory that is kept from one value to the next. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

typedef struct {
    SkepString key; /* set only while its object is closed */
    size_t id, offset;
} Item;

struct SkepVariantBuilder {
    SkepArena *arena;
    Buffer value;
    Buffer key_text;
    Buffer key_ends; /* of size_t */
    Buffer items;    /* of Item, of the arrays and objects that are open */
    uint32_t key_ids[REMEMBERED_KEYS];
    int depth;
    bool too_large;
    ptrdiff_t repeated_key;
};

SkepVariantBuilder *skep_variant_builder_new(SkepArena *arena)
{
    SkepVariantBuilder *builder = skep_new(arena, SkepVariantBuilder);
    builder->arena = arena;
    builder->repeated_key = -1;
    builder->value.bytes = builder->key_text.bytes = skep_arena_alloc(arena, 0);
    builder->key_ends.bytes = builder->items.bytes = builder->value.bytes;
    return builder;
}

static inline void *extend(SkepVariantBuilder *builder, Buffer *buffer, size_t length)
{
    if (G_UNLIKELY(buffer->length + length > buffer->capacity)) {
        buffer->capacity = 2 * (buffer->length + length) + 64;
        buffer->bytes = memcpy(skep_arena_alloc(builder->arena, buffer->capacity), buffer->bytes,
                               buffer->length);
    }
    buffer->length += length;
    return buffer->bytes + buffer->length - length;
}

static size_t size_of_number(size_t largest)
{
    return (skep_bit_width(largest | 1) + 7) / 8;
}

static inline char *put_number(char *bytes, size_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char) (value >> 8 * i);
    return bytes + size;
}

/* Flat values. */

static void add_primitive(SkepVariantBuilder *builder, unsigned code, const void *bytes,
                          size_t size)
{
    char *room = extend(builder, &builder->value, 1 + size);
    room[0] = (char) (code << 2 | SKEP_VARIANT_PRIMITIVE);
    memcpy(room + 1, bytes, size);
}

void skep_variant_add_null(SkepVariantBuilder *builder)
{
    add_primitive(builder, SKEP_VARIANT_NULL, "", 0);
}

void skep_variant_add_boolean(SkepVariantBuilder *builder, bool value)
{
    add_primitive(builder, value ? SKEP_VARIANT_TRUE : SKEP_VARIANT_FALSE, "", 0);
}

void skep_variant_add_integer(SkepVariantBuilder *builder, int64_t value)
{
    unsigned width =
        (value != (int8_t) value) + (value != (int16_t) value) + (value != (int32_t) value);
    add_primitive(builder, SKEP_VARIANT_INT8 + width, &value, (size_t) 1 << width);
}

void skep_variant_add_decimal(SkepVariantBuilder *builder, SkepInt128 value, int scale)
{
    unsigned width =
        (scale > 9 || !skep_decimal_fits(value, 9)) + (scale > 18 || !skep_decimal_fits(value, 18));
    char bytes[1 + sizeof value] = { (char) scale };
    memcpy(bytes + 1, &value, sizeof value);
    add_primitive(builder, SKEP_VARIANT_DECIMAL4 + width, bytes, 1 + ((size_t) 4 << width));
}

void skep_variant_add_double(SkepVariantBuilder *builder, double value)
{
    add_primitive(builder, SKEP_VARIANT_DOUBLE, &value, sizeof value);
}

static void add_bytes(SkepVariantBuilder *builder, unsigned code, const char *bytes, size_t length)
{
    if (code == SKEP_VARIANT_STRING && length <= MAX_SHORT_STRING)
        *(char *) extend(builder, &builder->value, 1) =
            (char) (length << 2 | SKEP_VARIANT_SHORT_STRING);
    else
        add_primitive(builder, code, &length, 4);
    builder->too_large |= builder->value.length + length > MAX_SIZE;
    if (!builder->too_large)
        memcpy(extend(builder, &builder->value, length), bytes, length);
}

void skep_variant_add_string(SkepVariantBuilder *builder, const char *bytes, size_t length)
{
    add_bytes(builder, SKEP_VARIANT_STRING, bytes, length);
}

/* Arrays and objects. */

static size_t count_keys(const SkepVariantBuilder *builder)
{
    return builder->key_ends.length / sizeof(size_t);
}

static SkepString key_of(const SkepVariantBuilder *builder, size_t id)
{
    const size_t *ends = (const size_t *) builder->key_ends.bytes;
    size_t start = id == 0 ? 0 : ends[id - 1];
    return skep_string(builder->key_text.bytes + start, ends[id] - start);
}

static size_t add_key(SkepVariantBuilder *builder, const char *bytes, size_t length)
{
    size_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 33 + (uint8_t) bytes[i];
    uint32_t *id = &builder->key_ids[hash % REMEMBERED_KEYS];
    if (*id < count_keys(builder)) {
        SkepString wanted = skep_string(bytes, length), known = key_of(builder, *id);
        if (skep_string_equal(&wanted, &known))
            return *id;
    }
    *id = (uint32_t) count_keys(builder);
    memcpy(extend(builder, &builder->key_text, length), bytes, length);
    *(size_t *) extend(builder, &builder->key_ends, sizeof(size_t)) = builder->key_text.length;
    return *id;
}

SkepVariantMark skep_variant_open(SkepVariantBuilder *builder)
{
    builder->too_large |= ++builder->depth > SKEP_VARIANT_MAX_DEPTH;
    return (SkepVariantMark){ builder->value.length, builder->items.length / sizeof(Item) };
}

void skep_variant_start_item(SkepVariantBuilder *builder, const char *key, size_t length)
{
    builder->too_large |= builder->value.length + builder->key_text.length + length > MAX_SIZE;
    if (builder->too_large)
        return;
    size_t id = key != NULL ? add_key(builder, key, length) : 0;
    *(Item *) extend(builder, &builder->items, sizeof(Item)) =
        (Item){ .id = id, .offset = builder->value.length };
}

static int compare_items(const void *a, const void *b)
{
    return skep_string_compare(&((const Item *) a)->key, &((const Item *) b)->key);
}

static void sort_by_key(SkepVariantBuilder *builder, Item *items, size_t count)
{
    bool ascending = true;
    for (size_t i = 0; i < count; i++) {
        items[i].key = key_of(builder, items[i].id);
        ascending = ascending && (i == 0 || compare_items(&items[i - 1], &items[i]) < 0);
    }
    if (ascending)
        return;
    qsort(items, count, sizeof(Item), compare_items);
    for (size_t i = 1; i < count; i++) {
        if (skep_string_equal(&items[i - 1].key, &items[i].key))
            builder->repeated_key = (ptrdiff_t) items[i].id;
    }
}

void skep_variant_close(SkepVariantBuilder *builder, SkepVariantMark mark, bool is_object)
{
    Item *items = (Item *) builder->items.bytes + mark.first_item;
    size_t count = builder->items.length / sizeof(Item) - mark.first_item;
    builder->items.length = mark.first_item * sizeof(Item);
    builder->depth--;
    if (builder->too_large)
        return;
    if (is_object)
        sort_by_key(builder, items, count);

    size_t data_size = builder->value.length - mark.start;
    size_t offset_size = size_of_number(data_size);
    size_t id_size = is_object ? size_of_number(count_keys(builder)) : 0;
    bool large = count > UINT8_MAX;
    size_t header_size = 1 + (large ? 4 : 1) + count * id_size + (count + 1) * offset_size;
    extend(builder, &builder->value, header_size);
    char *next = builder->value.bytes + mark.start;
    memmove(next + header_size, next, data_size);

    size_t sizes = is_object ? (size_t) large << 4 | (id_size - 1) << 2 : (size_t) large << 2;
    *next++ = (char) ((sizes | (offset_size - 1)) << 2 |
                      (is_object ? SKEP_VARIANT_OBJECT : SKEP_VARIANT_ARRAY));
    next = put_number(next, count, large ? 4 : 1);
    for (size_t i = 0; is_object && i < count; i++)
        next = put_number(next, items[i].id, id_size);
    for (size_t i = 0; i < count; i++)
        next = put_number(next, items[i].offset - mark.start, offset_size);
    put_number(next, data_size, offset_size);
}

/* Values of other kinds. */

void skep_variant_add_variant(SkepVariantBuilder *builder, SkepVariant variant)
{
    SkepTypeId kind = skep_variant_kind(variant);
    if (kind < SKEP_TYPE_ARRAY) {
        SkepVariantScalar scalar;
        skep_variant_add_row(builder, skep_variant_scalar(variant, &scalar), 0);
        return;
    }
    SkepVariantMark mark = skep_variant_open(builder);
    for (size_t i = 0, count = skep_variant_count(variant); i < count && !builder->too_large; i++) {
        SkepString key =
            kind == SKEP_TYPE_STRUCT ? skep_variant_key(variant, i) : (SkepString){ 0 };
        skep_variant_start_item(builder, kind == SKEP_TYPE_STRUCT ? skep_string_bytes(&key) : NULL,
                                key.length);
        skep_variant_add_variant(builder, skep_variant_item(variant, i));
    }
    skep_variant_close(builder, mark, kind == SKEP_TYPE_STRUCT);
}

static void add_nested_row(SkepVariantBuilder *builder, const SkepVector *vector, size_t row)
{
    const SkepType *type = vector->type;
    SkepVariantMark mark = skep_variant_open(builder);
    for (size_t i = 0; i < type->n_fields; i++) {
        skep_variant_start_item(builder, type->fields[i].name, strlen(type->fields[i].name));
        skep_variant_add_row(builder, &vector->children[i], skep_vector_slot(vector, row));
    }
    SkepRange range = type->element != NULL ? skep_vector_range(vector, row) : (SkepRange){ 0 };
    for (size_t item = range.offset; item < range.offset + range.length && !builder->too_large;
         item++) {
        const SkepVector *values = vector->children;
        if (type->id == SKEP_TYPE_MAP) {
            const SkepString *key = skep_vector_string(&values->children[0], item);
            skep_variant_start_item(builder, skep_string_bytes(key), key->length);
            values = &values->children[1];
        } else {
            skep_variant_start_item(builder, NULL, 0);
        }
        skep_variant_add_row(builder, values, item);
    }
    skep_variant_close(builder, mark, type->id != SKEP_TYPE_ARRAY);
}

void skep_variant_add_row(SkepVariantBuilder *builder, const SkepVector *vector, size_t row)
{
    static const uint8_t codes[] = {
        [SKEP_TYPE_FLOAT] = SKEP_VARIANT_FLOAT,
        [SKEP_TYPE_DOUBLE] = SKEP_VARIANT_DOUBLE,
        [SKEP_TYPE_STRING] = SKEP_VARIANT_STRING,
        [SKEP_TYPE_BINARY] = SKEP_VARIANT_BINARY,
        [SKEP_TYPE_DATE] = SKEP_VARIANT_DATE,
        [SKEP_TYPE_TIMESTAMP] = SKEP_VARIANT_TIMESTAMP,
        [SKEP_TYPE_TIMESTAMP_NTZ] = SKEP_VARIANT_TIMESTAMP_NTZ,
    };
    const SkepType *type = vector->type;
    size_t size = skep_physical_size(vector->physical);
    const void *value = (const char *) vector->data + skep_vector_slot(vector, row) * size;
    if (type->id == SKEP_TYPE_NULL || skep_vector_is_null(vector, row))
        skep_variant_add_null(builder);
    else if (type->id == SKEP_TYPE_BOOLEAN)
        skep_variant_add_boolean(builder, skep_vector_integer(vector, row) != 0);
    else if (skep_type_is_integral(type))
        skep_variant_add_integer(builder, skep_vector_integer(vector, row));
    else if (type->id == SKEP_TYPE_DECIMAL)
        skep_variant_add_decimal(builder, skep_vector_int128(vector, row), type->scale);
    else if (type->id == SKEP_TYPE_VARIANT)
        skep_variant_add_variant(builder, skep_variant(value));
    else if (skep_type_is_nested(type))
        add_nested_row(builder, vector, row);
    else if (type->physical == SKEP_PHYSICAL_STRING)
        add_bytes(builder, codes[type->id], skep_string_bytes(value),
                  ((const SkepString *) value)->length);
    else
        add_primitive(builder, codes[type->id], value, size);
}

/* Finishing. */

static bool check(const SkepVariantBuilder *builder, GError **error)
{
    if (builder->too_large || builder->value.length > MAX_SIZE)
        return skep_fail(error, SKEP_ERROR_VARIANT_SIZE_LIMIT,
                         "A VARIANT may have at most 128 MB and %d levels.",
                         SKEP_VARIANT_MAX_DEPTH);
    if (builder->repeated_key < 0)
        return true;
    SkepString key = key_of(builder, (size_t) builder->repeated_key);
    return skep_fail(error, SKEP_ERROR_VARIANT_DUPLICATE_KEY, "An object has the key '%.*s' twice.",
                     (int) MIN(key.length, 100), skep_string_bytes(&key));
}

static SkepString store(const SkepVariantBuilder *builder, SkepArena *arena)
{
    size_t n_keys = count_keys(builder);
    size_t size = size_of_number(MAX(n_keys, builder->key_text.length));
    size_t length = 1 + (n_keys + 2) * size + builder->key_text.length + builder->value.length;
    char *bytes = skep_arena_alloc(arena, length);
    bytes[0] = (char) ((size - 1) << 6 | SKEP_VARIANT_VERSION);
    char *next = put_number(put_number(bytes + 1, n_keys, size), 0, size);
    for (size_t id = 0; id < n_keys; id++)
        next = put_number(next, ((const size_t *) builder->key_ends.bytes)[id], size);
    next = mempcpy(next, builder->key_text.bytes, builder->key_text.length);
    memcpy(next, builder->value.bytes, builder->value.length);
    return skep_string(bytes, length);
}

bool skep_variant_builder_finish(SkepVariantBuilder *builder, SkepArena *arena, SkepString *stored,
                                 GError **error)
{
    bool valid = check(builder, error);
    if (valid)
        *stored = store(builder, arena);
    builder->value.length = builder->key_text.length = builder->key_ends.length = 0;
    builder->too_large = false;
    builder->repeated_key = -1;
    return valid;
}
