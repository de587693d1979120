/* slice.h - part of a string. */
#pragma once

#include "types/string_view.h"

/* It is lent, and need not end with NUL. */
typedef struct {
    const char *bytes;
    size_t length;
} SkepSlice;

static inline SkepSlice skep_slice_of(const SkepString *string)
{
    return (SkepSlice){ skep_string_bytes(string), string->length };
}

static inline SkepSlice skep_slice_of_text(const char *text)
{
    return (SkepSlice){ text, strlen(text) };
}

static inline SkepSlice skep_slice_between(SkepSlice whole, size_t start, size_t end)
{
    return (SkepSlice){ whole.bytes + start, end - start };
}

static inline SkepSlice skep_slice_from(SkepSlice whole, size_t start)
{
    return skep_slice_between(whole, start, whole.length);
}

static inline bool skep_slice_equal(SkepSlice a, SkepSlice b)
{
    return a.length == b.length &&
           (a.length == 0 || (*a.bytes == *b.bytes && memcmp(a.bytes, b.bytes, a.length) == 0));
}

/* In any letter case. */
static inline bool skep_slice_is_word(SkepSlice slice, const char *word)
{
    return slice.length == strlen(word) &&
           g_ascii_strncasecmp(slice.bytes, word, slice.length) == 0;
}

/* For "%.*s" in a message, which should not grow with the data. */
static inline int skep_slice_shown(SkepSlice slice)
{
    size_t length = MIN(slice.length, 1000);
    while (length < slice.length && length > 0 && (slice.bytes[length] & 0xc0) == 0x80)
        length--;
    return (int) length;
}
