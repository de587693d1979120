/* vector.c - making vectors, reading single values, and other views of the same values. */
#include "vector/vector.h"

#include "vector/builder.h"
#include "vector/selection.h"

/* How many distinct lists of codes skep_batch_select() remembers having composed. */
#define REMEMBERED_CODES 16

int64_t skep_vector_integer(const SkepVector *vector, size_t row)
{
    size_t slot = skep_vector_slot(vector, row);
    switch (vector->physical) {
    case SKEP_PHYSICAL_INT8:
        return ((const int8_t *) vector->data)[slot];
    case SKEP_PHYSICAL_INT16:
        return ((const int16_t *) vector->data)[slot];
    case SKEP_PHYSICAL_INT32:
        return ((const int32_t *) vector->data)[slot];
    case SKEP_PHYSICAL_INT128:
        return (int64_t) ((const SkepInt128 *) vector->data)[slot];
    default:
        return ((const int64_t *) vector->data)[slot];
    }
}

SkepInt128 skep_vector_int128(const SkepVector *vector, size_t row)
{
    if (vector->physical == SKEP_PHYSICAL_INT128)
        return ((const SkepInt128 *) vector->data)[skep_vector_slot(vector, row)];
    return skep_vector_integer(vector, row);
}

double skep_vector_double(const SkepVector *vector, size_t row)
{
    size_t slot = skep_vector_slot(vector, row);
    if (vector->physical == SKEP_PHYSICAL_FLOAT)
        return ((const float *) vector->data)[slot];
    return ((const double *) vector->data)[slot];
}

void skep_vector_init(SkepVector *vector, SkepArena *arena, const SkepType *type, size_t n_slots)
{
    *vector = (SkepVector){ .type = type, .physical = type->physical };
    size_t size = n_slots * skep_physical_size(type->physical);
    vector->data = type->physical >= SKEP_PHYSICAL_STRING ? skep_arena_alloc_zeroed(arena, size)
                                                          : skep_arena_alloc(arena, size);
    if (type->physical == SKEP_PHYSICAL_LIST) {
        vector->children = skep_new(arena, SkepVector);
        skep_vector_init(vector->children, arena, type->element, 0);
    } else if (type->physical == SKEP_PHYSICAL_STRUCT) {
        vector->children = skep_new_array(arena, SkepVector, type->n_fields);
        for (size_t i = 0; i < type->n_fields; i++)
            skep_vector_init(&vector->children[i], arena, type->fields[i].type, n_slots);
    }
}

void skep_vector_allow_nulls(SkepVector *vector, SkepArena *arena, size_t n_slots)
{
    size_t size = skep_bitmap_words(n_slots) * sizeof(uint64_t);
    vector->valid = memset(skep_arena_alloc(arena, size), 0xff, size);
}

void skep_vector_set_integer(SkepVector *vector, size_t slot, SkepInt128 value)
{
    switch (vector->physical) {
    case SKEP_PHYSICAL_INT8:
        ((int8_t *) vector->data)[slot] = (int8_t) value;
        break;
    case SKEP_PHYSICAL_INT16:
        ((int16_t *) vector->data)[slot] = (int16_t) value;
        break;
    case SKEP_PHYSICAL_INT32:
        ((int32_t *) vector->data)[slot] = (int32_t) value;
        break;
    case SKEP_PHYSICAL_INT128:
        ((SkepInt128 *) vector->data)[slot] = value;
        break;
    default:
        ((int64_t *) vector->data)[slot] = (int64_t) value;
    }
}

void skep_vector_set_double(SkepVector *vector, size_t slot, double value)
{
    if (vector->physical == SKEP_PHYSICAL_FLOAT)
        ((float *) vector->data)[slot] = (float) value;
    else
        ((double *) vector->data)[slot] = value;
}

SkepVector skep_vector_null(SkepArena *arena, const SkepType *type)
{
    SkepBuilder *builder = skep_builder_new(arena, type);
    skep_builder_append_null(builder);
    SkepVector null = *builder->vector;
    null.constant = true;
    return null;
}

uint64_t skep_dictionary_new_id(void)
{
    static _Atomic uint64_t last_id;
    return ++last_id;
}

/* A flat vector of the listed slots. */
static SkepVector gather_slots(SkepArena *arena, const SkepVector *vector, const uint32_t *slots,
                               size_t n_rows)
{
    SkepVector flat = *vector;
    flat.codes = NULL;
    flat.dictionary = NULL;
    flat.constant = false;
    if (vector->valid != NULL)
        flat.valid = skep_gather_bits(arena, vector->valid, slots, n_rows);
    if (vector->physical == SKEP_PHYSICAL_STRUCT) {
        flat.children = skep_new_unset(arena, SkepVector, vector->type->n_fields);
        for (size_t i = 0; i < vector->type->n_fields; i++)
            flat.children[i] = gather_slots(arena, &vector->children[i], slots, n_rows);
        return flat;
    }
    size_t size = skep_physical_size(vector->physical);
    flat.data = skep_arena_alloc(arena, n_rows * size);
    skep_gather(flat.data, vector->data, size, slots, n_rows);
    return flat;
}

SkepVector skep_vector_flatten(SkepArena *arena, const SkepVector *vector, size_t n_rows)
{
    if (vector->codes != NULL)
        return gather_slots(arena, vector, vector->codes, n_rows);
    if (vector->constant)
        return gather_slots(arena, vector, skep_new_array(arena, uint32_t, n_rows), n_rows);
    SkepVector flat = *vector;
    flat.dictionary = NULL;
    return flat;
}

SkepVector skep_vector_select(SkepArena *arena, const SkepVector *vector, const uint32_t *rows,
                              size_t n_rows)
{
    SkepVector selected = *vector;
    if (vector->codes != NULL) {
        uint32_t *codes = skep_new_unset(arena, uint32_t, n_rows);
        skep_gather(codes, vector->codes, sizeof(uint32_t), rows, n_rows);
        selected.codes = codes;
    } else if (!vector->constant) {
        selected.codes = rows;
    }
    return selected;
}

SkepVector skep_vector_gather(SkepArena *arena, const SkepVector *vector, const uint32_t *rows,
                              size_t n_rows)
{
    SkepVector selected = skep_vector_select(arena, vector, rows, n_rows);
    return selected.codes == NULL && !selected.constant
               ? gather_slots(arena, vector, rows, n_rows) /* no rows, so `rows` may be NULL */
               : skep_vector_flatten(arena, &selected, n_rows);
}

static uint64_t *slice_bits(SkepArena *arena, uint64_t *bits, size_t first, size_t n_bits)
{
    if (first % 64 == 0)
        return bits + first / 64;
    uint64_t *slice = skep_new_array(arena, uint64_t, skep_bitmap_words(n_bits));
    for (size_t i = 0; i < n_bits; i++)
        slice[i / 64] |= (uint64_t) skep_bit_is_set(bits, first + i) << (i % 64);
    return slice;
}

SkepVector skep_vector_slice(SkepArena *arena, const SkepVector *vector, size_t first_row,
                             size_t n_rows)
{
    SkepVector slice = *vector;
    if (vector->codes != NULL) {
        slice.codes += first_row;
        return slice;
    }
    if (vector->constant || first_row == 0)
        return slice;
    slice.dictionary = NULL;
    if (vector->valid != NULL)
        slice.valid = slice_bits(arena, vector->valid, first_row, n_rows);
    if (vector->physical != SKEP_PHYSICAL_STRUCT) {
        slice.data = (char *) vector->data + first_row * skep_physical_size(vector->physical);
        return slice;
    }
    slice.children = skep_new_unset(arena, SkepVector, vector->type->n_fields);
    for (size_t i = 0; i < vector->type->n_fields; i++)
        slice.children[i] = skep_vector_slice(arena, &vector->children[i], first_row, n_rows);
    return slice;
}

SkepVector skep_vector_repeat_row(SkepArena *arena, const SkepVector *vector, size_t row)
{
    uint32_t slot = (uint32_t) skep_vector_slot(vector, row);
    SkepVector repeated = gather_slots(arena, vector, &slot, 1);
    repeated.constant = true;
    return repeated;
}

SkepVector skep_vector_concatenate(SkepArena *arena, const SkepType *type, const SkepVector *parts,
                                   const size_t *lengths, size_t n_parts)
{
    size_t n_rows = 0;
    for (size_t i = 0; i < n_parts; i++)
        n_rows += lengths[i];
    SkepBuilder *builder = skep_builder_new(arena, type);
    skep_builder_reserve(builder, n_rows);
    for (size_t i = 0; i < n_parts; i++)
        skep_builder_append_borrowing(builder, &parts[i], lengths[i]);
    return *builder->vector;
}

SkepVector skep_vector_copy(SkepArena *arena, const SkepVector *vector, size_t n_rows)
{
    SkepBuilder *builder = skep_builder_new(arena, vector->type);
    skep_builder_append(builder, vector, n_rows);
    return *builder->vector;
}

SkepBatch skep_batch_select(SkepArena *arena, const SkepBatch *batch, const uint32_t *rows,
                            size_t n_rows)
{
    /* Columns that came through the same filter or join share their codes, and go on sharing. */
    struct {
        const uint32_t *before, *after;
    } composed[REMEMBERED_CODES];
    size_t n_composed = 0;

    SkepVector *columns = skep_new_unset(arena, SkepVector, batch->n_columns);
    for (size_t i = 0; i < batch->n_columns; i++) {
        const SkepVector *column = &batch->columns[i];
        size_t known = 0;
        while (known < n_composed && composed[known].before != column->codes)
            known++;
        if (known < n_composed) {
            columns[i] = *column;
            columns[i].codes = composed[known].after;
            continue;
        }
        columns[i] = skep_vector_select(arena, column, rows, n_rows);
        if (column->codes != NULL && known < REMEMBERED_CODES) {
            composed[known].before = column->codes;
            composed[known].after = columns[i].codes;
            n_composed++;
        }
    }
    return (SkepBatch){ n_rows, batch->n_columns, columns };
}
