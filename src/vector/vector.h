/* vector.h - a column of values for a batch of rows.
 *
 * A vector has slots, which hold values, and rows, each of which reads one slot:
 *
 *   flat        row i reads slot i
 *   constant    every row reads slot 0
 *   indirect    row i reads slot codes[i]. A filter or a join selects rows this way without
 *               copying values, and a dictionary is the case where `dictionary` is set too
 *
 * `data`, `valid` and a STRUCT's children are indexed by slot, so NULL is a slot like any other.
 * A NULL slot still holds something harmless: any bits for a number, a readable string, a range
 * within the child. Children are always flat. A vector does not know its number of rows.
 *
 * A vector owns nothing. What it points to lasts until its producer makes the next batch, and
 * nobody but its producer writes to it. */
#pragma once

#include "types/string_view.h"
#include "types/type.h"

/* The most rows in a batch. A child vector or a stored column may have more slots. */
#define SKEP_VECTOR_SIZE 2048

/* An array's or a map's slots in the child vector. Ranges may overlap and lie in any order. */
typedef struct {
    uint32_t offset;
    uint32_t length;
} SkepRange;

/* Says that a vector's slots outlast the batch: within a statement, a code under the same id
 * always means the same value, so work on a slot can be remembered. It may gain slots from one
 * batch to the next, and its values need not differ from each other. A slot may get its value only
 * when the first row reads it, so never work ahead on slots that no row has read. */
typedef struct {
    uint64_t id;
    uint32_t n_slots;
    const uint64_t *hashes; /* of each slot, as skep_vector_hash() gives it; or NULL */
} SkepDictionary;

typedef struct SkepVector SkepVector;

struct SkepVector {
    const SkepType *type;
    void *data;
    uint64_t *valid; /* a set bit for each slot that is not NULL; NULL if none is */
    const uint32_t *codes;
    const SkepDictionary *dictionary;
    SkepVector *children;  /* one for a LIST; one for each field of a STRUCT */
    SkepPhysical physical; /* type->physical, but for narrow decimals (see eval/evaluator.h) */
    bool constant;
    bool ascii;             /* known to hold no byte above 127 */
    bool lasting;           /* long strings' bytes stay until the statement ends: no need to copy */
    uint8_t magnitude_bits; /* if not 0, integers outside NULL slots lie in [-2^bits, 2^bits) */
};

typedef struct {
    size_t n_rows;
    size_t n_columns;
    SkepVector *columns;
} SkepBatch;

static inline size_t skep_bitmap_words(size_t n_bits)
{
    return (n_bits + 63) / 64;
}

static inline bool skep_bit_is_set(const uint64_t *bits, size_t index)
{
    return (bits[index / 64] >> (index % 64)) & 1;
}

static inline void skep_bit_set(uint64_t *bits, size_t index)
{
    bits[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void skep_bit_clear(uint64_t *bits, size_t index)
{
    bits[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

/* Reading one row of any vector. Hot loops flatten first and index `data` themselves. */

static inline size_t skep_vector_slot(const SkepVector *vector, size_t row)
{
    if (vector->codes != NULL)
        return vector->codes[row];
    return vector->constant ? 0 : row;
}

static inline bool skep_vector_is_null(const SkepVector *vector, size_t row)
{
    return vector->valid != NULL && !skep_bit_is_set(vector->valid, skep_vector_slot(vector, row));
}

static inline const SkepString *skep_vector_string(const SkepVector *vector, size_t row)
{
    return (const SkepString *) vector->data + skep_vector_slot(vector, row);
}

static inline SkepRange skep_vector_range(const SkepVector *vector, size_t row)
{
    return ((const SkepRange *) vector->data)[skep_vector_slot(vector, row)];
}

int64_t skep_vector_integer(const SkepVector *vector, size_t row);   /* INT8 to INT64 */
SkepInt128 skep_vector_int128(const SkepVector *vector, size_t row); /* INT8 to INT128 */
double skep_vector_double(const SkepVector *vector, size_t row);     /* FLOAT or DOUBLE */

/* Making and filling a flat vector. */

/* With no NULLs. Numbers are not set; strings and lists are empty, and a LIST's child has no
 * slots until the caller initialises it again. */
void skep_vector_init(SkepVector *vector, SkepArena *arena, const SkepType *type, size_t n_slots);
/* Gives `vector` a new bitmap of `n_slots` set bits. */
void skep_vector_allow_nulls(SkepVector *vector, SkepArena *arena, size_t n_slots);
void skep_vector_set_integer(SkepVector *vector, size_t slot, SkepInt128 value); /* any width */
void skep_vector_set_double(SkepVector *vector, size_t slot, double value);      /* or FLOAT */

static inline void skep_vector_set_null(SkepVector *vector, SkepArena *arena, size_t n_slots,
                                        size_t slot)
{
    if (vector->valid == NULL)
        skep_vector_allow_nulls(vector, arena, n_slots);
    skep_bit_clear(vector->valid, slot);
}

/* A constant NULL. */
SkepVector skep_vector_null(SkepArena *arena, const SkepType *type);
/* An id that no other dictionary in this process has had. */
uint64_t skep_dictionary_new_id(void);

/* Other views of the same values. The results share strings' bytes and lists' elements, and
 * perhaps more, with `vector`. */

SkepVector skep_vector_flatten(SkepArena *arena, const SkepVector *vector, size_t n_rows);
/* The listed rows, which may repeat, copied into a flat vector. */
SkepVector skep_vector_gather(SkepArena *arena, const SkepVector *vector, const uint32_t *rows,
                              size_t n_rows);
/* The listed rows, without copying values. It may keep `rows`. */
SkepVector skep_vector_select(SkepArena *arena, const SkepVector *vector, const uint32_t *rows,
                              size_t n_rows);
SkepVector skep_vector_slice(SkepArena *arena, const SkepVector *vector, size_t first_row,
                             size_t n_rows);
/* A constant vector of one row's value. */
SkepVector skep_vector_repeat_row(SkepArena *arena, const SkepVector *vector, size_t row);
/* A flat vector whose rows are those of `parts`, one after the other. */
SkepVector skep_vector_concatenate(SkepArena *arena, const SkepType *type, const SkepVector *parts,
                                   const size_t *lengths, size_t n_parts);
/* A flat copy that shares nothing but its type and lasting strings. */
SkepVector skep_vector_copy(SkepArena *arena, const SkepVector *vector, size_t n_rows);

SkepBatch skep_batch_select(SkepArena *arena, const SkepBatch *batch, const uint32_t *rows,
                            size_t n_rows);
