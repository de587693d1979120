/* hybrid.h - Parquet's mix of repeated and bit-packed runs, for levels and dictionary codes. */
#pragma once

#include "storage/formats/bytes.h"

/* A reader may write this many values past those asked for. */
#define HYBRID_SLACK 8

/* Starts with only `input`, which a buffer's padding must follow, and `width` (up to 32) set. */
typedef struct {
    SkepInput input;
    unsigned width;
    size_t run_left;
    const uint8_t *packed; /* the run's bits; NULL if it repeats `value` */
    size_t next_packed;
    uint32_t value;
} HybridReader;

/* These are false if the input ends first. */
bool skep_hybrid_read(HybridReader *reader, uint32_t *values, size_t n_values);
bool skep_hybrid_read_bytes(HybridReader *reader, uint8_t *values, size_t n_values);
/* For values of one bit. `bits` has a word to spare, and is zero past the last value. */
bool skep_hybrid_read_bits(HybridReader *shared, uint64_t *bits, size_t n_values);
bool skep_hybrid_skip(HybridReader *reader, size_t n_values);
/* Skips the next values only if one repeated run shows that they all equal `value`. */
bool skep_hybrid_skip_repeats(HybridReader *reader, uint32_t value, size_t n_values);

void skep_hybrid_write(SkepBytes *out, const uint32_t *values, size_t n_values, unsigned width);
void skep_hybrid_write_repeats(SkepBytes *out, uint32_t value, size_t n_values, unsigned width);

/* The value at `index` among those packed at up to 64 bits, lowest bit first. */
static inline uint64_t skep_unpack_one(const uint8_t *packed, size_t index, unsigned width)
{
    size_t bit = index * width;
    uint64_t word = skep_load64(packed + bit / 8) >> (bit % 8);
    if (width > 56 && bit % 8 != 0)
        word |= (uint64_t) packed[bit / 8 + 8] << (64 - bit % 8);
    return width == 64 ? word : word & ((UINT64_C(1) << width) - 1);
}
