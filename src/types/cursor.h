/* cursor.h - a place in text that need not end with NUL, for small hand-written readers. */
#pragma once

#include "base/compiler.h"

typedef struct {
    const char *next;
    const char *end;
} SkepCursor;

static inline SkepCursor skep_cursor(const char *text, size_t length)
{
    return (SkepCursor){ text, text + length };
}

static inline size_t skep_cursor_left(const SkepCursor *cursor)
{
    return (size_t) (cursor->end - cursor->next);
}

static inline bool skep_cursor_at_end(const SkepCursor *cursor)
{
    return cursor->next == cursor->end;
}

/* NUL at the end. */
static inline char skep_cursor_peek(const SkepCursor *cursor)
{
    return skep_cursor_at_end(cursor) ? (char) 0 : *cursor->next;
}

static inline bool skep_cursor_at_digit(const SkepCursor *cursor)
{
    return !skep_cursor_at_end(cursor) && (unsigned char) (*cursor->next - '0') <= 9;
}

/* Spark counts control characters as white space. */
static inline bool skep_is_blank(char c)
{
    return (unsigned char) c <= ' ' || c == 127;
}

/* Whether there were any. */
static inline bool skep_cursor_skip_blanks(SkepCursor *cursor)
{
    const char *start = cursor->next;
    while (!skep_cursor_at_end(cursor) && skep_is_blank(*cursor->next))
        cursor->next++;
    return cursor->next != start;
}

static inline SkepCursor skep_cursor_trimmed(const char *text, size_t length)
{
    SkepCursor cursor = skep_cursor(text, length);
    skep_cursor_skip_blanks(&cursor);
    while (!skep_cursor_at_end(&cursor) && skep_is_blank(cursor.end[-1]))
        cursor.end--;
    return cursor;
}

static inline bool skep_cursor_take(SkepCursor *cursor, char c)
{
    if (skep_cursor_at_end(cursor) || *cursor->next != c)
        return false;
    cursor->next++;
    return true;
}

/* Takes a sign if there is one, and says whether it was a minus. */
static inline bool skep_cursor_take_sign(SkepCursor *cursor)
{
    return !skep_cursor_take(cursor, '+') && skep_cursor_take(cursor, '-');
}

/* In any letter case. */
static inline bool skep_cursor_take_word(SkepCursor *cursor, const char *word)
{
    size_t length = strlen(word);
    if (skep_cursor_left(cursor) < length || g_ascii_strncasecmp(cursor->next, word, length) != 0)
        return false;
    cursor->next += length;
    return true;
}

/* Whether all that is left is this word, in any letter case. */
static inline bool skep_cursor_is_word(SkepCursor cursor, const char *word)
{
    return skep_cursor_take_word(&cursor, word) && skep_cursor_at_end(&cursor);
}

/* Takes up to `most` digits, which is at most 18, and says how many. */
static inline int skep_cursor_take_digits(SkepCursor *cursor, int most, int64_t *value)
{
    int count = 0;
    int64_t number = 0;
    for (; count < most && skep_cursor_at_digit(cursor); count++)
        number = number * 10 + (*cursor->next++ - '0');
    *value = number;
    return count;
}

static inline size_t skep_cursor_skip_digits(SkepCursor *cursor)
{
    const char *start = cursor->next;
    while (skep_cursor_at_digit(cursor))
        cursor->next++;
    return (size_t) (cursor->next - start);
}

/* Takes the digits after a decimal point as microseconds, cutting off the rest; says how many. */
static inline size_t skep_cursor_take_fraction(SkepCursor *cursor, int64_t *microseconds)
{
    int count = skep_cursor_take_digits(cursor, 6, microseconds);
    for (int i = count; i < 6; i++)
        *microseconds *= 10;
    return (size_t) count + skep_cursor_skip_digits(cursor);
}
