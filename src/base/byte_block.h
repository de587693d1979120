/* byte_block.h - sixteen bytes that are compared at once. */
#pragma once

#include "base/compiler.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define SKEP_BYTE_BLOCK_SIZE 16

typedef uint8_t SkepByteBlock __attribute__((vector_size(SKEP_BYTE_BLOCK_SIZE)));
/* What comparing blocks gives: -1 for true and 0 for false. */
typedef signed char SkepByteVerdicts __attribute__((vector_size(SKEP_BYTE_BLOCK_SIZE)));

static inline SkepByteBlock skep_byte_block(const void *bytes)
{
    SkepByteBlock block;
    memcpy(&block, bytes, sizeof block);
    return block;
}

/* A bit for each verdict. */
static inline unsigned skep_byte_block_bits(SkepByteVerdicts verdicts)
{
#ifdef __SSE2__
    return (unsigned) _mm_movemask_epi8((__m128i) verdicts);
#else
    unsigned bits = 0;
    for (int i = 0; i < SKEP_BYTE_BLOCK_SIZE; i++)
        bits |= (unsigned) (verdicts[i] & 1) << i;
    return bits;
#endif
}
