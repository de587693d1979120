/* bytes.c - collecting bytes to write. */
#include "storage/formats/bytes.h"

#define FIRST_CAPACITY 256

void skep_bytes_grow(SkepBytes *bytes, size_t extra)
{
    size_t capacity = MAX(bytes->size + extra + 1, MAX(2 * bytes->capacity, FIRST_CAPACITY));
    uint8_t *data = skep_buffer_new_overdrawing(bytes->memory, capacity);
    if (bytes->size > 0)
        memcpy(data, bytes->data, bytes->size);
    skep_buffer_free(bytes->data);
    bytes->data = data;
    bytes->capacity = skep_buffer_capacity(data);
}

void skep_bytes_free(SkepBytes *bytes)
{
    skep_buffer_free(bytes->data);
    *bytes = (SkepBytes){ .memory = bytes->memory };
}

SKEP_SIMD bool skep_bytes_are_ascii(const void *bytes, size_t size)
{
    uint8_t all = 0;
    for (size_t i = 0; i < size; i++)
        all |= ((const uint8_t *) bytes)[i];
    return all < 0x80;
}
