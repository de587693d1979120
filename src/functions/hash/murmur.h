/* murmur.h - the steps of the 32-bit MurmurHash3. */
#pragma once

#include "base/compiler.h"

static inline uint32_t skep_murmur_mix(uint32_t hash, uint32_t word)
{
    word *= 0xcc9e2d51;
    hash ^= (word << 15 | word >> 17) * 0x1b873593;
    return (hash << 13 | hash >> 19) * 5 + 0xe6546b64;
}

static inline uint32_t skep_murmur_finish(uint32_t hash, uint32_t n_bytes)
{
    hash ^= n_bytes;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return hash ^ hash >> 16;
}

/* Spark's variant, which mixes in each byte of the tail as a signed word. */
static inline uint32_t skep_murmur(const void *data, size_t length, uint32_t seed)
{
    const int8_t *bytes = data;
    size_t offset = 0;
    for (uint32_t word; offset + sizeof word <= length; offset += sizeof word) {
        memcpy(&word, bytes + offset, sizeof word);
        seed = skep_murmur_mix(seed, word);
    }
    for (; offset < length; offset++)
        seed = skep_murmur_mix(seed, (uint32_t) bytes[offset]);
    return skep_murmur_finish(seed, (uint32_t) length);
}
