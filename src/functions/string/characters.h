/* characters.h - stepping through UTF-8 text and searching it.
 *
 * A STRING may hold invalid UTF-8. As in Spark, a character's length comes from its first byte
 * alone, and a byte that can start none is a character by itself. */
#pragma once

#include "functions/arguments.h"

#define SKEP_NOT_FOUND SIZE_MAX

/* Where the character that starts at `offset` ends. */
static inline size_t skep_character_end(SkepSlice text, size_t offset)
{
    unsigned char first = text.bytes[offset];
    if (first < 0xc2 || first > 0xf4)
        return offset + 1;
    return MIN(text.length, offset + 2 + (first >= 0xe0) + (first >= 0xf0));
}

static inline bool skep_is_ascii(SkepSlice text)
{
    uint64_t bits = 0;
    if (text.length < sizeof bits) {
        for (size_t i = 0; i < text.length; i++)
            bits |= (unsigned char) text.bytes[i];
        return bits < 0x80;
    }
    memcpy(&bits, text.bytes + text.length - sizeof bits, sizeof bits);
    for (size_t i = 0; i + sizeof bits < text.length; i += sizeof bits) {
        uint64_t word;
        memcpy(&word, text.bytes + i, sizeof word);
        bits |= word;
    }
    return (bits & UINT64_C(0x8080808080808080)) == 0;
}

/* Whether each byte of an argument is known to count as a character. */
static inline bool skep_counts_bytes(const SkepVector *argument)
{
    return argument->ascii || argument->type->id == SKEP_TYPE_BINARY;
}

/* The bytes that the first `n_characters` take. */
static inline size_t skep_skip_characters(SkepSlice text, size_t n_characters)
{
    size_t offset = MIN(n_characters, text.length);
    if (skep_is_ascii(skep_slice_between(text, 0, offset)))
        return offset;
    for (offset = 0; n_characters > 0 && offset < text.length; n_characters--)
        offset = skep_character_end(text, offset);
    return offset;
}

size_t skep_count_characters(SkepSlice text);
/* The character at *offset, which moves past it; U+FFFD if it is not valid. */
gunichar skep_next_character(SkepSlice text, size_t *offset);
/* Where `part` first occurs from `start` on. */
size_t skep_find_text(SkepSlice text, size_t start, SkepSlice part);
/* Whether it is UTF-8, in which NUL is a character like any other. */
bool skep_is_valid_utf8(SkepSlice text);
/* The text itself, or a copy with U+FFFD for each broken sequence. */
SkepSlice skep_make_valid_utf8(SkepArena *arena, SkepSlice text);

/* Two of the 16 `digits` for each byte. */
SkepSlice skep_write_hex(char *text, SkepSlice bytes, const char *digits);

static inline void skep_append_slice(GString *buffer, SkepSlice text)
{
    g_string_append_len(buffer, text.bytes, (gssize) text.length);
}
