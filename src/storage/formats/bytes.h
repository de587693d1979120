/* bytes.h - reading untrusted bytes, and collecting bytes to write. */
#pragma once

#include "base/memory.h"

/* A read past the end gives zeros and sets `failed`, so a parser checks once, when it is done. */
typedef struct {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
} SkepInput;

static inline SkepInput skep_input(const void *bytes, size_t size)
{
    return (SkepInput){ bytes, (const uint8_t *) bytes + size, false };
}

static inline size_t skep_input_left(const SkepInput *input)
{
    return (size_t) (input->end - input->next);
}

static inline void skep_input_fail(SkepInput *input)
{
    input->next = input->end;
    input->failed = true;
}

/* The next `size` bytes, as an input of their own; it is empty and failed if they are not there. */
static inline SkepInput skep_input_take(SkepInput *input, uint64_t size)
{
    if (size > skep_input_left(input)) {
        skep_input_fail(input);
        return *input;
    }
    input->next += size;
    return (SkepInput){ input->next - size, input->next, input->failed };
}

static inline uint8_t skep_input_byte(SkepInput *input)
{
    if (G_LIKELY(input->next < input->end))
        return *input->next++;
    input->failed = true;
    return 0;
}

/* Little-endian, of at most 8 bytes. */
static inline uint64_t skep_input_fixed(SkepInput *input, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t) skep_input_byte(input) << (8 * i);
    return value;
}

static inline uint64_t skep_input_varint(SkepInput *input)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = skep_input_byte(input);
        value |= (uint64_t) (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    skep_input_fail(input);
    return 0;
}

static inline int64_t skep_unzigzag(uint64_t value)
{
    return (int64_t) ((value >> 1) ^ -(value & 1));
}

static inline uint64_t skep_zigzag(int64_t value)
{
    return ((uint64_t) value << 1) ^ (uint64_t) (value >> 63);
}

static inline uint32_t skep_load32(const void *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t skep_load64(const void *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* Growing never fails but may overdraw the budget, so its owner checks that for each batch. It is
 * ready once `memory` is set and the rest is zero. */
typedef struct {
    SkepMemory *memory;
    uint8_t *data;
    size_t size;
    size_t capacity;
} SkepBytes;

void skep_bytes_grow(SkepBytes *bytes, size_t extra);
void skep_bytes_free(SkepBytes *bytes);

/* Where the next `extra` bytes go; the caller adds to `size` what it used. A buffer's padding
 * follows them. */
static inline uint8_t *skep_bytes_reserve(SkepBytes *bytes, size_t extra)
{
    if (G_UNLIKELY(extra >= bytes->capacity - bytes->size))
        skep_bytes_grow(bytes, extra);
    return bytes->data + bytes->size;
}

static inline void *skep_bytes_extend(SkepBytes *bytes, size_t extra)
{
    uint8_t *start = skep_bytes_reserve(bytes, extra);
    bytes->size += extra;
    return start;
}

static inline void skep_bytes_append(SkepBytes *bytes, const void *data, size_t size)
{
    if (size > 0)
        memcpy(skep_bytes_extend(bytes, size), data, size);
}

static inline void skep_bytes_append_byte(SkepBytes *bytes, uint8_t byte)
{
    *(uint8_t *) skep_bytes_extend(bytes, 1) = byte;
}

static inline void skep_bytes_append_varint(SkepBytes *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        skep_bytes_append_byte(bytes, (uint8_t) (value | 0x80));
    skep_bytes_append_byte(bytes, (uint8_t) value);
}

bool skep_bytes_are_ascii(const void *bytes, size_t size);

/* For a file whose content is wrong. The format's entry point then names the file. */
#define skep_fail_damaged(error, ...)                                                              \
    skep_fail(error, SKEP_ERROR_FAILED_READ_FILE__NO_HINT, __VA_ARGS__)
