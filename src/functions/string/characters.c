/* characters.c - stepping through UTF-8 text and searching it. */
#include "functions/string/characters.h"

#include <unicode/utf8.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

size_t skep_count_characters(SkepSlice text)
{
    if (skep_is_ascii(text))
        return text.length;
    size_t count = 0;
    for (size_t offset = 0; offset < text.length; offset = skep_character_end(text, offset))
        count++;
    return count;
}

/* Negative for a broken sequence. */
static UChar32 decode(SkepSlice text, size_t *offset)
{
    UChar32 character;
    U8_NEXT((const uint8_t *) text.bytes, *offset, text.length, character);
    return character;
}

gunichar skep_next_character(SkepSlice text, size_t *offset)
{
    UChar32 character = decode(text, offset);
    return character < 0 ? 0xfffd : (gunichar) character;
}

bool skep_is_valid_utf8(SkepSlice text)
{
    for (size_t offset = skep_is_ascii(text) ? text.length : 0; offset < text.length;) {
        if (decode(text, &offset) < 0)
            return false;
    }
    return true;
}

SkepSlice skep_make_valid_utf8(SkepArena *arena, SkepSlice text)
{
    if (skep_is_valid_utf8(text))
        return text;
    char *bytes = skep_arena_alloc(arena, 3 * text.length);
    size_t length = 0;
    for (size_t offset = 0; offset < text.length;)
        length += g_unichar_to_utf8(skep_next_character(text, &offset), bytes + length);
    return (SkepSlice){ bytes, length };
}

#ifdef __SSE2__
#define BLOCK 16
/* Longer parts go to memmem, whose set-up then pays and whose time is always linear. */
#define MAX_SHORT_PART 64

/* Tries BLOCK places at a time by the part's first and last bytes. The last block may overlap the
 * one before it, so that nothing past the text is read. */
static size_t find_in_blocks(SkepSlice text, size_t start, SkepSlice part)
{
    __m128i first = _mm_set1_epi8(part.bytes[0]);
    __m128i last = _mm_set1_epi8(part.bytes[part.length - 1]);
    size_t last_block = text.length - part.length + 1 - BLOCK;
    for (;; start += BLOCK) {
        size_t block = MIN(start, last_block);
        const char *bytes = text.bytes + block;
        __m128i heads = _mm_loadu_si128((const __m128i *) bytes);
        __m128i tails = _mm_loadu_si128((const __m128i *) (bytes + part.length - 1));
        unsigned places = (unsigned) _mm_movemask_epi8(
            _mm_and_si128(_mm_cmpeq_epi8(heads, first), _mm_cmpeq_epi8(tails, last)));
        for (places &= ~0U << (start - block); places != 0; places &= places - 1) {
            size_t place = (size_t) __builtin_ctz(places);
            if (memcmp(bytes + place, part.bytes, part.length) == 0)
                return block + place;
        }
        if (block == last_block)
            return SKEP_NOT_FOUND;
    }
}
#endif

size_t skep_find_text(SkepSlice text, size_t start, SkepSlice part)
{
    if (start > text.length || part.length > text.length - start)
        return SKEP_NOT_FOUND;
    if (part.length == 0)
        return start;
#ifdef __SSE2__
    if (text.length - part.length + 1 < BLOCK) {
        for (size_t place = start; place + part.length <= text.length; place++) {
            if (text.bytes[place] == part.bytes[0] &&
                memcmp(text.bytes + place, part.bytes, part.length) == 0)
                return place;
        }
        return SKEP_NOT_FOUND;
    }
    if (part.length <= MAX_SHORT_PART)
        return find_in_blocks(text, start, part);
#endif
    const char *found = memmem(text.bytes + start, text.length - start, part.bytes, part.length);
    return found == NULL ? SKEP_NOT_FOUND : (size_t) (found - text.bytes);
}

bool skep_check_search_cost(const SkepCall *call, GError **error)
{
    const size_t short_length = 64;
    const size_t max_product = skep_call_collation(call) == NULL ? 1ULL << 34 : 1ULL << 28;
    if (call->n_args < 2)
        return true;
    for (size_t row = 0; row < call->n_rows; row++) {
        size_t a = skep_text_arg(call, 0, row).length;
        size_t b = skep_text_arg(call, 1, row).length;
        if (b <= short_length && call->args[1].constant)
            break;
        if (MIN(a, b) > short_length && a * b > max_product)
            return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                             "%s would take too long on strings of %zu and %zu bytes.",
                             call->expr->name, a, b);
    }
    return true;
}

const char *skep_call_collation(const SkepCall *call)
{
    for (size_t i = 0; i < call->n_args; i++) {
        if (call->args[i].type->collation != NULL)
            return call->args[i].type->collation;
    }
    return NULL;
}

SkepMatch skep_find_collated(const char *collation, SkepSlice text, size_t start, SkepSlice part)
{
    for (; start <= text.length; start = skep_character_end(text, start)) {
        size_t end = skep_part_end(collation, text, start, part);
        if (end != SKEP_NOT_FOUND)
            return (SkepMatch){ start, end };
        if (start == text.length)
            break;
    }
    return (SkepMatch){ SKEP_NOT_FOUND, SKEP_NOT_FOUND };
}

size_t skep_count_parts(const char *collation, SkepSlice text, SkepSlice part)
{
    size_t count = 0;
    for (size_t at = 0; (at = skep_find_part(collation, text, at, part).end) != SKEP_NOT_FOUND;)
        count++;
    return count;
}

SkepSlice skep_write_hex(char *text, SkepSlice bytes, const char *digits)
{
    for (size_t i = 0; i < bytes.length; i++) {
        text[2 * i] = digits[(unsigned char) bytes.bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes.bytes[i] & 0xf];
    }
    return (SkepSlice){ text, 2 * bytes.length };
}
