/* characters.h - stepping through UTF-8 text and searching it.
 *
 * A STRING may hold invalid UTF-8. As in Spark, a character's length comes from its first byte
 * alone, and a byte that can start none is a character by itself. */
#pragma once

#include "functions/arguments.h"
#include "types/collation.h"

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

/* Some searches can cost the product of two strings' lengths. Kernels that make them call this
 * first, which refuses a row that could take minutes. */
bool skep_check_search_cost(const SkepCall *call, GError **error);

/* The collation that a call's strings share; NULL if they are compared as bytes. */
const char *skep_call_collation(const SkepCall *call);

/* In a collation, what matches a part need not be as long as it. Both are SKEP_NOT_FOUND for none.
 */
typedef struct {
    size_t start, end;
} SkepMatch;

SkepMatch skep_find_collated(const char *collation, SkepSlice text, size_t start, SkepSlice part);

static inline SkepMatch skep_find_part(const char *collation, SkepSlice text, size_t start,
                                       SkepSlice part)
{
    if (collation != NULL)
        return skep_find_collated(collation, text, start, part);
    start = skep_find_text(text, start, part);
    return (SkepMatch){ start, start == SKEP_NOT_FOUND ? start : start + part.length };
}

/* How often a part that is not empty occurs, without overlapping. */
size_t skep_count_parts(const char *collation, SkepSlice text, SkepSlice part);

/* Where the part ends if it stands right at `start`. */
static inline size_t skep_part_end(const char *collation, SkepSlice text, size_t start,
                                   SkepSlice part)
{
    SkepSlice rest = skep_slice_from(text, start);
    if (collation == NULL)
        return part.length <= rest.length && memcmp(rest.bytes, part.bytes, part.length) == 0
                   ? start + part.length
                   : SKEP_NOT_FOUND;
    size_t length = skep_collation_match(collation, rest, part);
    return length == SKEP_NOT_FOUND ? length : start + length;
}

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
