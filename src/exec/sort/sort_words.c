/* sort_words.c - turns sort keys into words that order as the keys do. */
#include "exec/sort/sort_words.h"

#include <math.h>

#include "vector/bounds.h"

#define SIGN_BIT (UINT64_C(1) << 63)
#define PREFETCH_DISTANCE 32

typedef enum {
    FIELD_NULL_FLAG,
    FIELD_INTEGER, /* its distance from `low` */
    FIELD_FLOATING,
    FIELD_HIGH_HALF,
    FIELD_LOW_HALF,
} FieldKind;

struct SkepSortField {
    FieldKind kind;
    const SkepSortKey *key;
    unsigned n_bits;
    int64_t low;
    size_t size; /* of a value in its column */
};

static SkepSortLevel *add_level(SkepArena *arena, SkepSortLevels *levels, SkepSortLevelKind kind,
                                const SkepSortKey *key)
{
    levels->items = skep_arena_grow_array(arena, levels->items, levels->n, sizeof(SkepSortLevel));
    levels->items[levels->n] = (SkepSortLevel){ kind, key };
    return &levels->items[levels->n++];
}

static void add_field(SkepArena *arena, SkepSortLevels *levels, SkepSortField field)
{
    SkepSortLevel *level = levels->n == 0 ? NULL : &levels->items[levels->n - 1];
    if (level == NULL || level->kind != SKEP_LEVEL_PACKED || level->n_bits + field.n_bits > 64)
        level = add_level(arena, levels, SKEP_LEVEL_PACKED, field.key);
    level->fields = skep_arena_grow_array(arena, level->fields, level->n_fields, sizeof field);
    field.size = skep_physical_size(field.key->column->physical);
    level->fields[level->n_fields++] = field;
    level->n_bits += field.n_bits;
}

static void add_number(SkepArena *arena, SkepSortLevels *levels, const SkepSortKey *key,
                       size_t n_rows)
{
    if (key->column->valid != NULL)
        add_field(arena, levels, (SkepSortField){ FIELD_NULL_FLAG, key, 1 });
    if (key->column->physical == SKEP_PHYSICAL_INT128) {
        add_field(arena, levels, (SkepSortField){ FIELD_HIGH_HALF, key, 64 });
        add_field(arena, levels, (SkepSortField){ FIELD_LOW_HALF, key, 64 });
    } else if (key->column->physical > SKEP_PHYSICAL_INT128) {
        add_field(arena, levels, (SkepSortField){ FIELD_FLOATING, key, 64 });
    } else {
        SkepBounds bounds = skep_vector_bounds(key->column, n_rows);
        unsigned n_bits = skep_bit_width((uint64_t) bounds.high - (uint64_t) bounds.low);
        if (bounds.low < bounds.high)
            add_field(arena, levels, (SkepSortField){ FIELD_INTEGER, key, n_bits, bounds.low });
    }
}

static size_t count_common_bytes(const SkepVector *column, size_t n_rows)
{
    const char *first = NULL;
    size_t n_common = SIZE_MAX;
    for (size_t row = 0; row < n_rows && n_common > 0; row++) {
        if (skep_vector_is_null(column, row))
            continue;
        const SkepString *string = skep_vector_string(column, row);
        const char *bytes = skep_string_bytes(string);
        first = first == NULL ? bytes : first;
        n_common = MIN(n_common, string->length);
        if (memcmp(first, bytes, n_common) != 0) {
            for (n_common = 0; first[n_common] == bytes[n_common];)
                n_common++;
        }
    }
    return first == NULL ? 0 : n_common;
}

SkepSortLevels skep_sort_levels_new(SkepArena *arena, const SkepSortKey *keys, size_t n_keys,
                                    size_t n_rows, bool use_words)
{
    SkepSortLevels levels = { 0 };
    for (const SkepSortKey *key = keys; key < keys + n_keys; key++) {
        const SkepType *type = key->column->type;
        if (!use_words || skep_type_is_nested(type) || type->collation != NULL) {
            add_level(arena, &levels, SKEP_LEVEL_COMPARED, key);
            break;
        }
        if (type->physical == SKEP_PHYSICAL_STRING)
            add_level(arena, &levels, SKEP_LEVEL_STRING, key)->n_common_bytes =
                key == keys ? count_common_bytes(key->column, n_rows) : 0;
        else
            add_number(arena, &levels, key, n_rows);
    }
    return levels;
}

static inline uint64_t word_of_double(double value)
{
    double normal = isnan(value) ? NAN : value + 0.0; /* -0.0 + 0.0 is 0.0 */
    uint64_t bits;
    memcpy(&bits, &normal, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static SKEP_ALWAYS_INLINE uint64_t read_field(const SkepSortField *field, FieldKind kind,
                                              SkepPhysical physical, uint32_t row)
{
    const SkepVector *column = field->key->column;
    switch (kind) {
    case FIELD_FLOATING:
        return word_of_double(skep_vector_double(column, row));
    case FIELD_HIGH_HALF:
        return (uint64_t) (((const SkepInt128 *) column->data)[row] >> 64) ^ SIGN_BIT;
    case FIELD_LOW_HALF:
        return (uint64_t) ((const SkepInt128 *) column->data)[row];
    default:
        if (physical == SKEP_PHYSICAL_INT64)
            return (uint64_t) (((const int64_t *) column->data)[row] - field->low);
        if (physical == SKEP_PHYSICAL_INT32)
            return (uint64_t) (((const int32_t *) column->data)[row] - field->low);
        return (uint64_t) (skep_vector_integer(column, row) - field->low);
    }
}

static SKEP_ALWAYS_INLINE void append_values(const SkepSortField *field, FieldKind kind,
                                             SkepPhysical physical, SkepSortEntry *entries,
                                             size_t n_entries)
{
    const char *data = field->key->column->data;
    const uint64_t *valid = field->key->column->valid;
    uint64_t flip = field->key->order.descending ? UINT64_MAX >> (64 - field->n_bits) : 0;
    unsigned shift = field->n_bits % 64; /* a field of 64 bits is the first in its word */
    for (size_t i = 0; i < n_entries; i++) {
        uint32_t row = entries[i].row;
        if (i + PREFETCH_DISTANCE < n_entries)
            __builtin_prefetch(data + entries[i + PREFETCH_DISTANCE].row * field->size);
        uint64_t value = read_field(field, kind, physical, row) ^ flip;
        bool is_null = valid != NULL && !skep_bit_is_set(valid, row);
        entries[i].word = entries[i].word << shift | (is_null ? 0 : value);
    }
}

static void append_field(const SkepSortField *field, SkepSortEntry *entries, size_t n_entries)
{
    const SkepVector *column = field->key->column;
    if (field->kind == FIELD_NULL_FLAG) {
        for (size_t i = 0; i < n_entries; i++) {
            bool is_valid = skep_bit_is_set(column->valid, entries[i].row);
            entries[i].word = entries[i].word << 1 | (is_valid == field->key->order.nulls_first);
        }
    } else if (column->physical == SKEP_PHYSICAL_INT64) {
        append_values(field, FIELD_INTEGER, SKEP_PHYSICAL_INT64, entries, n_entries);
    } else if (column->physical == SKEP_PHYSICAL_INT32) {
        append_values(field, FIELD_INTEGER, SKEP_PHYSICAL_INT32, entries, n_entries);
    } else {
        append_values(field, field->kind, column->physical, entries, n_entries);
    }
}

/* Seven bytes, and then 1 more than the number that are left, up to 8. That leaves the lowest and
 * the highest word to NULL, also when the word is complemented. */
static inline uint64_t word_of_string(const SkepString *string, size_t offset)
{
    size_t n_left = string->length - offset;
    uint64_t bytes = 0;
    if (n_left > SKEP_SORT_STRING_BYTES)
        memcpy(&bytes, skep_string_bytes(string) + offset, sizeof bytes);
    else
        memcpy(&bytes, skep_string_bytes(string) + offset, n_left);
    return (__builtin_bswap64(bytes) & ~UINT64_C(0xff)) |
           (MIN(n_left, SKEP_SORT_STRING_BYTES + 1) + 1);
}

bool skep_sort_word_continues(const SkepSortLevel *level, uint64_t word)
{
    return level->kind == SKEP_LEVEL_STRING &&
           (uint8_t) (level->key->order.descending ? ~word : word) == SKEP_SORT_STRING_BYTES + 2;
}

static void fill_from_strings(const SkepSortKey *key, size_t offset, SkepSortEntry *entries,
                              size_t n_entries)
{
    const SkepString *strings = key->column->data;
    const uint64_t *valid = key->column->valid;
    uint64_t flip = key->order.descending ? UINT64_MAX : 0;
    uint64_t null_word = key->order.nulls_first ? 0 : UINT64_MAX;
    for (size_t i = 0; i < n_entries; i++) {
        uint32_t row = entries[i].row;
        bool is_null = valid != NULL && !skep_bit_is_set(valid, row);
        entries[i].word = is_null ? null_word : word_of_string(&strings[row], offset) ^ flip;
    }
}

void skep_sort_words_fill(const SkepSortLevel *level, size_t offset, SkepSortEntry *entries,
                          size_t n_entries)
{
    if (level->kind == SKEP_LEVEL_STRING) {
        fill_from_strings(level->key, offset, entries, n_entries);
        return;
    }
    for (size_t i = 0; i < n_entries; i++)
        entries[i].word = 0;
    for (size_t i = 0; i < level->n_fields; i++)
        append_field(&level->fields[i], entries, n_entries);
}

bool skep_sort_strings_tie(const SkepSortLevel *level, const SkepSortEntry *entries,
                           size_t n_entries)
{
    const SkepString *strings = level->key->column->data;
    for (size_t i = 1; i < n_entries; i++) {
        if (!skep_string_equal(&strings[entries[0].row], &strings[entries[i].row]))
            return false;
    }
    return true;
}

void skep_sort_words_prefetch(const SkepSortLevel *level, uint32_t row, uint32_t earlier)
{
    if (level->kind == SKEP_LEVEL_STRING) {
        const SkepString *strings = level->key->column->data;
        __builtin_prefetch(&strings[row]);
        __builtin_prefetch(strings[earlier].large.bytes);
    }
    for (size_t i = 0; i < level->n_fields; i++)
        __builtin_prefetch((const char *) level->fields[i].key->column->data +
                           row * level->fields[i].size);
}
