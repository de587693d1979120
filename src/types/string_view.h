/* string_view.h - a string value: 16 bytes that hold a short string whole, or a long one's first
 * bytes and address. It does not own the bytes that it points to, and they need not end with NUL.
 */
#pragma once

#include "base/arena.h"

#define SKEP_STRING_INLINE 12
#define SKEP_STRING_MAX_LENGTH INT32_MAX

typedef union {
    uint32_t length;
    struct {
        uint32_t length;
        char bytes[SKEP_STRING_INLINE]; /* the unused ones are zero */
    } small;
    struct {
        uint32_t length;
        char prefix[4];
        const char *bytes;
    } large;
    uint64_t words[2];
} SkepString;

/* A short string's bytes lie inside *string, and last no longer than it. */
static inline const char *skep_string_bytes(const SkepString *string)
{
    return string->length <= SKEP_STRING_INLINE ? string->small.bytes : string->large.bytes;
}

static inline uint64_t skep_string_load(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* Refers to `bytes` without copying them, unless they are few. It is put together in registers,
 * from loads that may overlap, since reading back what was stored in pieces stalls. */
static inline SkepString skep_string(const char *bytes, size_t length)
{
    uint64_t head = 0, tail = 0;
    if (length > SKEP_STRING_INLINE) {
        head = skep_string_load(bytes, 4);
        tail = (uintptr_t) bytes;
    } else if (length >= 8) {
        head = skep_string_load(bytes, 4);
        tail = skep_string_load(bytes + length - 8, 8) >> 8 * (SKEP_STRING_INLINE - length);
    } else if (length >= 4) {
        head = skep_string_load(bytes, 4);
        tail = skep_string_load(bytes + length - 4, 4) >> 8 * (8 - length);
    } else if (length > 0) {
        head = skep_string_load(bytes, 1) |
               skep_string_load(bytes + length / 2, 1) << 8 * (length / 2) |
               skep_string_load(bytes + length - 1, 1) << 8 * (length - 1);
    }
    return (SkepString){ .words = { length | head << 32, tail } };
}

static inline SkepString skep_string_copy(SkepArena *arena, const char *bytes, size_t length)
{
    if (length > SKEP_STRING_INLINE)
        bytes = memcpy(skep_arena_alloc(arena, length), bytes, length);
    return skep_string(bytes, length);
}

/* Copies its bytes, and returns their end. Up to SKEP_STRING_INLINE more may be overwritten. */
static inline char *skep_string_put(char *to, const SkepString *string)
{
    if (string->length <= SKEP_STRING_INLINE)
        memcpy(to, string->small.bytes, SKEP_STRING_INLINE);
    else
        memcpy(to, string->large.bytes, string->length);
    return to + string->length;
}

static inline bool skep_string_equal(const SkepString *a, const SkepString *b)
{
    if (a->words[0] != b->words[0])
        return false;
    if (a->words[1] == b->words[1])
        return true;
    return a->length > SKEP_STRING_INLINE && memcmp(a->large.bytes, b->large.bytes, a->length) == 0;
}

/* By unsigned bytes: negative, zero or positive. */
static inline int skep_string_compare(const SkepString *a, const SkepString *b)
{
    uint32_t a_prefix = __builtin_bswap32((uint32_t) (a->words[0] >> 32));
    uint32_t b_prefix = __builtin_bswap32((uint32_t) (b->words[0] >> 32));
    if (a_prefix != b_prefix)
        return a_prefix < b_prefix ? -1 : 1;
    int order = memcmp(skep_string_bytes(a), skep_string_bytes(b), MIN(a->length, b->length));
    return order != 0 ? order : (a->length > b->length) - (a->length < b->length);
}
