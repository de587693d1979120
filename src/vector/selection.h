/* selection.h - lists of row numbers, and the masks that they are made from. */
#pragma once

#include "vector/vector.h"

/* 0, 1, 2 and so on, up to SKEP_VECTOR_SIZE. */
const uint32_t *skep_all_rows(void);

/* For each byte, the places of its set bits, lowest first. */
extern uint8_t skep_set_bit_places[256][8];

/* With the room past its end that the functions below may scribble on. */
static inline uint32_t *skep_selection_new(SkepArena *arena, size_t n_rows)
{
    return skep_new_unset(arena, uint32_t, n_rows + 16);
}

/* Lists the places where mask[i], which is 0 or 1, is 1; as rows[i] when `rows` is given, which
 * may be `selected` itself. Returns their number. */
size_t skep_select_by_mask(const uint8_t *mask, const uint32_t *rows, size_t n_rows,
                           uint32_t *selected);
/* Likewise for the set bits of a bitmap. */
size_t skep_select_by_bits(const uint64_t *bits, size_t n_rows, uint32_t *selected);

/* Between a byte and a bit for each row. */
void skep_mask_to_bits(const uint8_t *mask, size_t n_rows, uint64_t *bits);
void skep_bits_to_mask(const uint64_t *bits, size_t n_rows, uint8_t *mask);

/* A bit for each row of any vector that is not NULL; NULL when none is. */
const uint64_t *skep_vector_valid_rows(SkepArena *arena, const SkepVector *vector, size_t n_rows);

/* to[i] = from[rows[i]], for items of 1, 2, 4, 8 or 16 bytes. */
void skep_gather(void *to, const void *from, size_t item_size, const uint32_t *rows, size_t n_rows);

/* The rows of any vector that fits a word, widened to 64 bits. May return its own data. */
const int64_t *skep_vector_words(SkepArena *arena, const SkepVector *vector, size_t n_rows);

/* A bitmap of the listed bits; NULL when all of them are set. */
uint64_t *skep_gather_bits(SkepArena *arena, const uint64_t *bits, const uint32_t *rows,
                           size_t n_rows);
bool skep_all_bits_set(const uint64_t *bits, size_t n_bits);

/* A new bitmap of the rows in which none of `vectors` is NULL; NULL when that is all of them. */
uint64_t *skep_rows_without_nulls(SkepArena *arena, const SkepVector *vectors, size_t n_vectors,
                                  size_t n_rows);

/* How many of a mask's bytes are 1. */
size_t skep_mask_count(const uint8_t *mask, size_t n_rows);
/* Like skep_select_by_mask(), for the places where the mask is 0. */
size_t skep_select_by_mask_not(SkepArena *arena, const uint8_t *mask, const uint32_t *rows,
                               size_t n_rows, uint32_t *selected);

/* Rows that each stand for a range of places, none of which is empty. */
typedef struct {
    uint32_t *rows, *begins, *ends;
    size_t n;
    size_t next; /* the first that is not listed to its end */
} SkepRowRanges;

/* Lists up to `room` further places, each with its row, into two selections. Returns how many. */
size_t skep_row_ranges_list(SkepRowRanges *ranges, size_t room, uint32_t *rows, uint32_t *places);
