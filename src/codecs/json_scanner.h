/* json_scanner.h - JSON text as tokens, in place, with the liberties that Spark's options allow.
 *
 * After a syntax error the scanner stands at the end with `problem` set, so every loop over it
 * ends; callers check once, afterwards. */
#pragma once

#include "base/arena.h"

#define SKEP_JSON_MAX_DEPTH 1000

typedef enum {
    SKEP_JSON_SINGLE_QUOTES = 1 << 0,
    SKEP_JSON_NON_NUMBERS = 1 << 1, /* NaN, Infinity */
    SKEP_JSON_CONTROL_CHARACTERS = 1 << 2,
    SKEP_JSON_COMMENTS = 1 << 3,
    SKEP_JSON_BARE_KEYS = 1 << 4,
    SKEP_JSON_LEADING_ZEROS = 1 << 5,
    SKEP_JSON_ANY_ESCAPE = 1 << 6,
} SkepJsonSyntax;

typedef enum {
    SKEP_JSON_INVALID,
    SKEP_JSON_NULL,
    SKEP_JSON_BOOLEAN,
    SKEP_JSON_INTEGER,
    SKEP_JSON_FRACTION, /* any other number */
    SKEP_JSON_STRING,
    SKEP_JSON_ARRAY, /* these two have only been opened */
    SKEP_JSON_OBJECT,
} SkepJsonKind;

/* It has no padding, so that it is made and passed in two registers. */
typedef struct {
    const char *text; /* a string's is without its quotes */
    uint32_t length;
    uint16_t kind;
    uint16_t escaped;
} SkepJsonToken;

typedef struct {
    const char *start;
    const char *next;
    const char *end;
    unsigned syntax;
    int depth;
    const char *problem;
    const char *problem_place;
} SkepJsonScanner;

/* GCC would build an initializer on the stack and copy it, which stalls once for each record. */
static inline SkepJsonScanner skep_json_scanner(const char *text, size_t length, unsigned syntax)
{
    SkepJsonScanner scanner;
    scanner.start = text;
    scanner.next = text;
    scanner.end = text + length;
    scanner.syntax = syntax;
    scanner.depth = 0;
    scanner.problem = NULL;
    scanner.problem_place = NULL;
    return scanner;
}

SkepJsonToken skep_json_fail(SkepJsonScanner *scanner, const char *problem);
char skep_json_skip_blanks(SkepJsonScanner *scanner);

/* The next byte that counts; NUL at the end. */
static inline char skep_json_peek(SkepJsonScanner *scanner)
{
    char next = scanner->next < scanner->end ? *scanner->next : ' ';
    return G_LIKELY(next > ' ' && next != '/') ? next : skep_json_skip_blanks(scanner);
}

static inline bool skep_json_is_blank(SkepJsonScanner *scanner)
{
    return skep_json_peek(scanner) == '\0' && scanner->next == scanner->end &&
           scanner->problem == NULL;
}

SkepJsonToken skep_json_next_value(SkepJsonScanner *scanner);
/* A key and its colon. */
SkepJsonToken skep_json_next_key(SkepJsonScanner *scanner);

/* Records mostly repeat their keys in order. So a reader remembers how a key was spelt, up to its
 * colon, and only compares the next record's with that. Starts as zeros. */
typedef struct {
    char text[48];
    uint32_t length;
} SkepJsonSpelling;

/* Likewise, and remembers the key's spelling if that is short enough. */
SkepJsonToken skep_json_next_spelt_key(SkepJsonScanner *scanner, SkepJsonSpelling *spelling);

/* Reads whole words. */
static inline bool skep_json_starts_with(const char *text, const SkepJsonSpelling *spelling)
{
    for (uint32_t done = 0;; done += 8) {
        uint64_t found, wanted;
        memcpy(&found, text + done, 8);
        memcpy(&wanted, spelling->text + done, 8);
        if (spelling->length - done <= 8)
            return (found ^ wanted) << (64 - 8 * (spelling->length - done)) == 0;
        if (found != wanted)
            return false;
    }
}

/* Passes the next key if it is spelt just so. */
static inline bool skep_json_take_key(SkepJsonScanner *scanner, const SkepJsonSpelling *spelling)
{
    size_t length = spelling->length;
    size_t left = (size_t) (scanner->end - scanner->next);
    if (length == 0 || left < length)
        return false;
    bool matches = left >= length + 8 ? skep_json_starts_with(scanner->next, spelling)
                                      : memcmp(scanner->next, spelling->text, length) == 0;
    scanner->next += matches ? length : 0;
    return matches;
}

/* Whether the open array or object has an item with this index. If not, it is closed. */
static inline bool skep_json_has_item(SkepJsonScanner *scanner, SkepJsonKind kind, size_t index)
{
    char next = skep_json_peek(scanner);
    if (index > 0 && next == ',') {
        scanner->next++;
        return true;
    }
    if (next == (kind == SKEP_JSON_ARRAY ? ']' : '}')) {
        scanner->next++;
        scanner->depth--;
        return false;
    }
    if (index > 0)
        skep_json_fail(scanner, "a comma or a closing bracket is missing");
    return index == 0;
}

void skep_json_skip_items(SkepJsonScanner *scanner, SkepJsonKind kind);

/* Passes the rest of the value that starts with `token`. */
static inline void skep_json_skip(SkepJsonScanner *scanner, SkepJsonToken token)
{
    if (token.kind >= SKEP_JSON_ARRAY)
        skep_json_skip_items(scanner, token.kind);
}

SkepJsonToken skep_json_resolve_escapes(SkepArena *arena, SkepJsonToken token);

/* A string or key with its escapes resolved, if it has any, into the arena. */
static inline SkepJsonToken skep_json_unescape(SkepArena *arena, SkepJsonToken token)
{
    return token.escaped ? skep_json_resolve_escapes(arena, token) : token;
}

/* Of a number, or of NaN or an infinity in quotes; false for any other token. */
bool skep_json_double(SkepJsonToken token, double *value);

/* Appends the value that starts with `token` as Spark rewrites it: without blanks, with the usual
 * escapes, and with fractions as doubles print. */
void skep_json_copy(SkepJsonScanner *scanner, SkepJsonToken token, SkepArena *arena, GString *text);
