/* keys.c - a group's key as a run of words; see keys.h. */
#include "exec/group/keys.h"

#include <math.h>

#include "vector/compare.h"
#include "vector/narrow.h"
#include "vector/selection.h"

static SkepKeyKind kind_of(const SkepType *type)
{
    if (skep_type_is_nested(type) || type->collation != NULL)
        return SKEP_KEY_REFERENCE;
    return type->physical == SKEP_PHYSICAL_STRING ? SKEP_KEY_STRING : SKEP_KEY_PLAIN;
}

SkepKeyLayout skep_key_layout_new(SkepArena *arena, SkepExprList keys)
{
    SkepKeyLayout layout = { skep_new_array(arena, SkepKeyField, keys.n), keys.n };
    for (size_t i = 0; i < keys.n; i++) {
        const SkepType *type = keys.items[i]->type;
        size_t null_bit = i < SKEP_KEY_NULL_BITS ? i : 64 + i - SKEP_KEY_NULL_BITS;
        layout.fields[i] = (SkepKeyField){ type, kind_of(type), .null_bit = null_bit };
    }
    size_t offset = 8 + 8 * skep_bitmap_words(MAX(keys.n, SKEP_KEY_NULL_BITS) - SKEP_KEY_NULL_BITS);
    for (size_t size = 16; size > 0; size /= 2) { /* the widest first, so that all are aligned */
        for (SkepKeyField *field = layout.fields; field < layout.fields + keys.n; field++) {
            if (field->kind == SKEP_KEY_PLAIN &&
                skep_physical_size(field->type->physical) == size) {
                field->offset = offset;
                offset += size;
            }
        }
    }
    layout.n_words = layout.n_plain_words = (offset + 7) / 8;
    for (SkepKeyField *field = layout.fields; field < layout.fields + keys.n; field++) {
        if (field->kind != SKEP_KEY_PLAIN) {
            field->offset = 8 * layout.n_words;
            layout.n_words += 2;
        }
    }
    return layout;
}

static SKEP_ALWAYS_INLINE void spread(char *restrict to, size_t stride, const SkepVector *from,
                                      size_t size, size_t n_rows)
{
    const char *restrict data = from->data;
    const uint32_t *restrict codes = from->codes;
    size_t step = from->constant ? 0 : size;
    for (size_t row = 0; row < n_rows; row++)
        memcpy(to + row * stride, codes != NULL ? data + codes[row] * size : data + row * step,
               size);
}

/* All NaNs are one key, and so are 0.0 and -0.0. */
static void normalize_floats(char *values, size_t stride, SkepPhysical physical, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++) {
        if (physical == SKEP_PHYSICAL_FLOAT) {
            float *value = (float *) (values + row * stride);
            *value = isnan(*value) ? NAN : *value + 0.0F;
        } else {
            double *value = (double *) (values + row * stride);
            *value = isnan(*value) ? NAN : *value + 0.0;
        }
    }
}

static size_t field_size(const SkepKeyField *field)
{
    return field->kind == SKEP_KEY_PLAIN ? skep_physical_size(field->type->physical) : 16;
}

static void encode_values(const SkepKeyField *field, SkepArena *arena, const SkepVector *key,
                          char *values, size_t stride, size_t n_rows)
{
    if (field->kind == SKEP_KEY_REFERENCE) {
        for (size_t row = 0; row < n_rows; row++)
            *(SkepKeyReference *) (values + row * stride) = (SkepKeyReference){ key, row };
        return;
    }
    SkepVector wide = *key;
    skep_vector_widen(arena, &wide, n_rows);
    size_t size = field_size(field);
    if (size == 16)
        spread(values, stride, &wide, 16, n_rows);
    else if (size == 8)
        spread(values, stride, &wide, 8, n_rows);
    else if (size == 4)
        spread(values, stride, &wide, 4, n_rows);
    else if (size == 2)
        spread(values, stride, &wide, 2, n_rows);
    else
        spread(values, stride, &wide, 1, n_rows);
    if (skep_type_is_floating(field->type))
        normalize_floats(values, stride, wide.physical, n_rows);
}

static void encode_nulls(const SkepKeyField *field, SkepArena *arena, const SkepVector *key,
                         uint64_t *encoded, size_t n_words, size_t n_rows)
{
    const uint64_t *valid = skep_vector_valid_rows(arena, key, n_rows);
    size_t size = field_size(field);
    for (size_t word = 0; valid != NULL && word < skep_bitmap_words(n_rows); word++) {
        for (uint64_t nulls = ~valid[word]; nulls != 0; nulls &= nulls - 1) {
            size_t row = 64 * word + (size_t) __builtin_ctzll(nulls);
            if (row >= n_rows)
                return;
            char *value = (char *) (encoded + row * n_words) + field->offset;
            skep_bit_set(encoded + row * n_words, field->null_bit);
            if (size == 8) /* a fixed size needs no call */
                memset(value, 0, 8);
            else if (size == 16)
                memset(value, 0, 16);
            else
                memset(value, 0, size);
        }
    }
}

uint64_t *skep_keys_encode(const SkepKeyLayout *layout, SkepArena *arena, const SkepVector *keys,
                           size_t n_rows)
{
    size_t n_words = layout->n_words;
    uint64_t *encoded = skep_new_array(arena, uint64_t, n_rows * n_words);
    uint64_t *hashes = skep_new_unset(arena, uint64_t, n_rows);
    skep_vectors_hash(keys, layout->n_fields, n_rows, hashes);
    for (size_t row = 0; row < n_rows; row++)
        encoded[row * n_words] = hashes[row] >> SKEP_KEY_NULL_BITS << SKEP_KEY_NULL_BITS;

    for (size_t i = 0; i < layout->n_fields; i++) {
        const SkepKeyField *field = &layout->fields[i];
        encode_values(field, arena, &keys[i], (char *) encoded + field->offset, 8 * n_words,
                      n_rows);
        if (keys[i].valid != NULL)
            encode_nulls(field, arena, &keys[i], encoded, n_words, n_rows);
    }
    return encoded;
}

static SkepVector decode_references(const SkepKeyField *field, SkepArena *arena,
                                    char *const *groups, size_t n_groups)
{
    SkepBuilder *builder = skep_builder_new(arena, field->type);
    for (size_t i = 0; i < n_groups; i++) {
        const SkepKeyReference *value = (const SkepKeyReference *) (groups[i] + field->offset);
        if (value->vector == NULL)
            skep_builder_append_null(builder);
        else
            skep_builder_append_row(builder, value->vector, value->row);
    }
    return *builder->vector;
}

static SKEP_ALWAYS_INLINE void collect(char *restrict to, char *const *groups, size_t offset,
                                       size_t size, size_t n_groups)
{
    for (size_t i = 0; i < n_groups; i++)
        memcpy(to + i * size, groups[i] + offset, size);
}

SkepVector skep_keys_decode(const SkepKeyLayout *layout, SkepArena *arena, size_t key,
                            char *const *groups, size_t n_groups)
{
    const SkepKeyField *field = &layout->fields[key];
    if (field->kind == SKEP_KEY_REFERENCE)
        return decode_references(field, arena, groups, n_groups);
    SkepVector vector;
    skep_vector_init(&vector, arena, field->type, n_groups);
    size_t size = field_size(field);
    if (size == 16)
        collect(vector.data, groups, field->offset, 16, n_groups);
    else if (size == 8)
        collect(vector.data, groups, field->offset, 8, n_groups);
    else if (size == 4)
        collect(vector.data, groups, field->offset, 4, n_groups);
    else
        collect(vector.data, groups, field->offset, size, n_groups);
    for (size_t i = 0; i < n_groups; i++) {
        if (G_UNLIKELY(skep_bit_is_set((const uint64_t *) groups[i], field->null_bit)))
            skep_vector_set_null(&vector, arena, n_groups, i);
    }
    return vector;
}

bool skep_key_references_equal(const SkepKeyLayout *layout, const uint64_t *a, const uint64_t *b)
{
    for (size_t i = 0; i < layout->n_fields; i++) {
        const SkepKeyField *field = &layout->fields[i];
        const void *first = (const char *) a + field->offset;
        const void *second = (const char *) b + field->offset;
        if (field->kind == SKEP_KEY_STRING && !skep_string_equal(first, second))
            return false;
        const SkepKeyReference *x = first;
        const SkepKeyReference *y = second;
        if (field->kind == SKEP_KEY_REFERENCE && x->vector != NULL &&
            !skep_values_equal(x->vector, x->row, y->vector, y->row))
            return false;
    }
    return true;
}

void skep_key_keep(const SkepKeyLayout *layout, SkepArena *arena, SkepBuilder **copies,
                   const SkepVector *keys, bool is_compared, uint64_t *key)
{
    for (size_t i = 0; i < layout->n_fields; i++) {
        const SkepKeyField *field = &layout->fields[i];
        SkepString *string = (SkepString *) ((char *) key + field->offset);
        SkepKeyReference *value = (SkepKeyReference *) string;
        if (field->kind == SKEP_KEY_STRING) {
            bool stays = keys[i].lasting && (!is_compared || keys[i].dictionary != NULL);
            if (string->length > SKEP_STRING_INLINE && !stays)
                string->large.bytes = skep_arena_copy(arena, string->large.bytes, string->length);
        } else if (field->kind == SKEP_KEY_REFERENCE && value->vector != NULL) {
            if (copies[i] == NULL)
                copies[i] = skep_builder_new(arena, field->type);
            skep_builder_append_row(copies[i], value->vector, value->row);
            *value = (SkepKeyReference){ copies[i]->vector, copies[i]->n_rows - 1 };
        }
    }
}
