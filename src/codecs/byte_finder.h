/* byte_finder.h - finds one delimiter after another, comparing 64 bytes at a time. */
#pragma once

#include "base/byte_block.h"
#include "types/slice.h"

#define SKEP_FINDER_BLOCK 64

typedef struct {
    const char *block, *end;
    uint64_t matches; /* a bit for each byte of the block that was not passed yet */
    char byte;
} SkepByteFinder;

static inline uint64_t skep_match_block(const char *block, char byte)
{
    uint64_t matches = 0;
    for (int i = 0; i < SKEP_FINDER_BLOCK; i += SKEP_BYTE_BLOCK_SIZE)
        matches |= (uint64_t) skep_byte_block_bits(skep_byte_block(block + i) == (uint8_t) byte)
                   << i;
    return matches;
}

/* The text must lie in a buffer or an arena, since bytes past its end are read. */
static inline SkepByteFinder skep_byte_finder(const char *start, const char *end, char byte)
{
    return (SkepByteFinder){ start, end, skep_match_block(start, byte), byte };
}

/* The next match, or the text's end. */
static inline const char *skep_byte_finder_next(SkepByteFinder *finder)
{
    while (finder->matches == 0) {
        if (finder->end - finder->block <= SKEP_FINDER_BLOCK)
            return finder->end;
        finder->block += SKEP_FINDER_BLOCK;
        finder->matches = skep_match_block(finder->block, finder->byte);
    }
    const char *match = finder->block + __builtin_ctzll(finder->matches);
    finder->matches &= finder->matches - 1;
    return MIN(match, finder->end);
}
