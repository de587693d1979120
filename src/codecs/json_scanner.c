/* json_scanner.c - JSON text as tokens. */
#include "codecs/json_scanner.h"

#include <math.h>

#include "base/byte_block.h"
#include "types/text.h"
#include "vector/value_text.h"

SkepJsonToken skep_json_fail(SkepJsonScanner *scanner, const char *problem)
{
    if (scanner->problem == NULL) {
        scanner->problem = scanner->next < scanner->end ? problem : "the text ends too early";
        scanner->problem_place = scanner->next;
    }
    scanner->next = scanner->end;
    return (SkepJsonToken){ .text = scanner->end, .kind = SKEP_JSON_INVALID };
}

static SkepJsonToken fail_at(SkepJsonScanner *scanner, const char *place, const char *problem)
{
    scanner->next = place;
    return skep_json_fail(scanner, problem);
}

static bool skip_comment(SkepJsonScanner *scanner)
{
    size_t left = (size_t) (scanner->end - scanner->next);
    if (!(scanner->syntax & SKEP_JSON_COMMENTS) || left < 2)
        return false;
    if (scanner->next[1] == '/') {
        const char *line_end = memchr(scanner->next, '\n', left);
        scanner->next = line_end != NULL ? line_end : scanner->end;
        return true;
    }
    const char *end = scanner->next[1] == '*' ? memmem(scanner->next + 2, left - 2, "*/", 2) : NULL;
    if (end != NULL)
        scanner->next = end + 2;
    return end != NULL;
}

char skep_json_skip_blanks(SkepJsonScanner *scanner)
{
    while (scanner->next < scanner->end) {
        char next = *scanner->next;
        if (next == ' ' || next == '\n' || next == '\t' || next == '\r')
            scanner->next++;
        else if (next != '/' || !skip_comment(scanner))
            return next;
    }
    return '\0';
}

/* The ends of strings and of digits. */

#define DIGITS_ONLY '\0' /* in place of a quote */

static SKEP_ALWAYS_INLINE bool is_stop(char byte, char quote)
{
    if (quote == DIGITS_ONLY)
        return (uint8_t) (byte - '0') > 9;
    return byte == quote || byte == '\\' || (uint8_t) byte < ' ';
}

static SKEP_ALWAYS_INLINE unsigned find_stops(const char *block, char quote)
{
    SkepByteBlock bytes = skep_byte_block(block);
    if (quote == DIGITS_ONLY)
        return skep_byte_block_bits(bytes - '0' > 9);
    return skep_byte_block_bits((bytes == (uint8_t) quote) | (bytes == '\\') | (bytes < ' '));
}

/* The first byte that ends a run of digits or of a string's plain bytes; or else the end. The last
 * block overlaps the one before, since bytes past the end may not be read. */
static SKEP_ALWAYS_INLINE const char *find_stop(const SkepJsonScanner *scanner, const char *next,
                                                char quote)
{
    const char *end = scanner->end;
    if (G_UNLIKELY(end - scanner->start < SKEP_BYTE_BLOCK_SIZE)) {
        while (next < end && !is_stop(*next, quote))
            next++;
        return next;
    }
    for (; end - next > SKEP_BYTE_BLOCK_SIZE; next += SKEP_BYTE_BLOCK_SIZE) {
        unsigned stops = find_stops(next, quote);
        if (stops != 0)
            return next + __builtin_ctz(stops);
    }
    const char *last = end - SKEP_BYTE_BLOCK_SIZE;
    unsigned stops = find_stops(last, quote) | 1u << SKEP_BYTE_BLOCK_SIZE;
    return next + __builtin_ctz(stops >> (next - last));
}

/* Strings. */

/* The length of the escape at `next`; 0 if it is none. */
static size_t escape_length(const SkepJsonScanner *scanner, const char *next)
{
    if (scanner->end - next < 2)
        return 0;
    if (next[1] == 'u') {
        for (int i = 2; i < 6; i++) {
            if (next + i >= scanner->end || !g_ascii_isxdigit(next[i]))
                return 0;
        }
        return 6;
    }
    bool known = memchr("\"\\/bfnrt", next[1], 8) != NULL ||
                 (next[1] == '\'' && (scanner->syntax & SKEP_JSON_SINGLE_QUOTES));
    return known || (scanner->syntax & SKEP_JSON_ANY_ESCAPE) ? 2 : 0;
}

/* Goes on from the first byte that is not plain. */
static SkepJsonToken finish_string(SkepJsonScanner *scanner, const char *next, char quote)
{
    SkepJsonToken token = { .text = scanner->next + 1, .kind = SKEP_JSON_STRING };
    while (next == scanner->end || *next != quote) {
        size_t length = 0;
        if (next < scanner->end && *next == '\\')
            length = escape_length(scanner, next);
        else if (next < scanner->end)
            length = (scanner->syntax & SKEP_JSON_CONTROL_CHARACTERS) != 0;
        if (length == 0)
            return fail_at(scanner, next, "a string has a bad escape or a control character");
        token.escaped |= length > 1;
        next = find_stop(scanner, next + length, quote);
    }
    token.length = (uint32_t) (next - token.text);
    scanner->next = next + 1;
    return token;
}

static SKEP_ALWAYS_INLINE SkepJsonToken scan_string(SkepJsonScanner *scanner, char quote)
{
    const char *text = scanner->next + 1;
    const char *next = find_stop(scanner, text, quote);
    if (G_UNLIKELY(next == scanner->end || *next != quote))
        return finish_string(scanner, next, quote);
    scanner->next = next + 1;
    return (SkepJsonToken){ text, (uint32_t) (next - text), SKEP_JSON_STRING };
}

static gunichar read_code_unit(const char *escape)
{
    gunichar unit = 0;
    for (int i = 2; i < 6; i++)
        unit = unit << 4 | (gunichar) g_ascii_xdigit_value(escape[i]);
    return unit;
}

/* Half a surrogate pair becomes a question mark, as in Java. */
static gunichar take_unicode_escape(const char **next, const char *end)
{
    gunichar first = read_code_unit(*next);
    *next += 6;
    if ((first & 0xf800) != 0xd800)
        return first;
    bool has_second = end - *next >= 6 && memcmp(*next, "\\u", 2) == 0;
    gunichar second = has_second ? read_code_unit(*next) : 0;
    if (first >= 0xdc00 || (second & 0xfc00) != 0xdc00)
        return '?';
    *next += 6;
    return 0x10000 + ((first & 0x3ff) << 10) + (second & 0x3ff);
}

SkepJsonToken skep_json_resolve_escapes(SkepArena *arena, SkepJsonToken token)
{
    static const char letters[] = "bfnrt";
    const char *end = token.text + token.length;
    char *start = skep_arena_alloc(arena, token.length);
    char *out = start;
    for (const char *next = token.text; next < end;) {
        if (*next != '\\') {
            *out++ = *next++;
        } else if (next[1] == 'u') {
            out += g_unichar_to_utf8(take_unicode_escape(&next, end), out);
        } else {
            const char *letter = memchr(letters, next[1], 5);
            *out++ = letter != NULL ? "\b\f\n\r\t"[letter - letters] : next[1];
            next += 2;
        }
    }
    return (SkepJsonToken){ start, (uint32_t) (out - start), SKEP_JSON_STRING, false };
}

/* Numbers and words. */

static bool read_non_number(const char *text, size_t length, double *value)
{
    static const char *const words[] = {
        "NaN", "-Infinity", "-INF", "Infinity", "+Infinity", "+INF"
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (length == strlen(words[i]) && memcmp(text, words[i], length) == 0) {
            *value = i == 0 ? NAN : copysign(INFINITY, text[0] == '-' ? -1 : 1);
            return true;
        }
    }
    return false;
}

static SkepJsonToken scan_word(SkepJsonScanner *scanner)
{
    SkepJsonToken token = { .text = scanner->next };
    const char *next = token.text;
    while (next < scanner->end && (g_ascii_isalnum(*next) || *next == '-' || *next == '+'))
        next++;
    token.length = (uint32_t) (next - token.text);
    double unused;
    if (token.length == 4 && memcmp(token.text, "null", 4) == 0)
        token.kind = SKEP_JSON_NULL;
    else if ((token.length == 4 && memcmp(token.text, "true", 4) == 0) ||
             (token.length == 5 && memcmp(token.text, "false", 5) == 0))
        token.kind = SKEP_JSON_BOOLEAN;
    else if ((scanner->syntax & SKEP_JSON_NON_NUMBERS) &&
             read_non_number(token.text, token.length, &unused))
        token.kind = SKEP_JSON_FRACTION;
    else
        return skep_json_fail(scanner, "a value is missing");
    scanner->next = next;
    return token;
}

static inline SkepJsonToken scan_number(SkepJsonScanner *scanner)
{
    SkepJsonToken token = { .text = scanner->next, .kind = SKEP_JSON_INTEGER };
    const char *end = scanner->end;
    const char *digits = token.text + (*token.text == '-');
    const char *next = find_stop(scanner, digits, DIGITS_ONLY);
    if (next == digits)
        return scan_word(scanner);
    if (*digits == '0' && next - digits > 1 && !(scanner->syntax & SKEP_JSON_LEADING_ZEROS))
        return skep_json_fail(scanner, "a number has a leading zero");
    if (next < end && *next == '.') {
        token.kind = SKEP_JSON_FRACTION;
        digits = next + 1;
        next = find_stop(scanner, digits, DIGITS_ONLY);
    }
    if (next > digits && next < end && (*next | 0x20) == 'e') {
        token.kind = SKEP_JSON_FRACTION;
        digits = next + 1 + (end - next > 1 && (next[1] == '-' || next[1] == '+'));
        next = find_stop(scanner, digits, DIGITS_ONLY);
    }
    if (next == digits || (scanner->depth == 0 && next < end && !g_ascii_isspace(*next)))
        return fail_at(scanner, next, "a number is malformed");
    token.length = (uint32_t) (next - token.text);
    scanner->next = next;
    return token;
}

bool skep_json_double(SkepJsonToken token, double *value)
{
    if (token.kind < SKEP_JSON_INTEGER || token.kind > SKEP_JSON_STRING || token.length == 0)
        return false;
    if (token.kind == SKEP_JSON_STRING || !g_ascii_isdigit(token.text[token.length - 1]))
        return read_non_number(token.text, token.length, value);
    return skep_read_double(token.text, token.length, value) == SKEP_READ_OK;
}

/* Values. */

SkepJsonToken skep_json_next_value(SkepJsonScanner *scanner)
{
    char first = skep_json_peek(scanner);
    if (first == '"')
        return scan_string(scanner, '"');
    if ((uint8_t) (first - '0') <= 9 || first == '-')
        return scan_number(scanner);
    if (first == '{' || first == '[') {
        if (++scanner->depth > SKEP_JSON_MAX_DEPTH)
            return skep_json_fail(scanner, "it is nested more than 1000 deep");
        return (SkepJsonToken){ scanner->next++, 1,
                                first == '{' ? SKEP_JSON_OBJECT : SKEP_JSON_ARRAY };
    }
    if (first == '\'' && (scanner->syntax & SKEP_JSON_SINGLE_QUOTES))
        return scan_string(scanner, first);
    return scan_word(scanner);
}

static SkepJsonToken scan_unusual_key(SkepJsonScanner *scanner, char first)
{
    if (first == '\'' && (scanner->syntax & SKEP_JSON_SINGLE_QUOTES))
        return scan_string(scanner, first);
    const char *start = scanner->next;
    while ((scanner->syntax & SKEP_JSON_BARE_KEYS) && scanner->next < scanner->end &&
           (g_ascii_isalnum(*scanner->next) || (*scanner->next & 0x80) ||
            memchr("_$@#*+-", *scanner->next, 7) != NULL))
        scanner->next++;
    if (scanner->next == start)
        return skep_json_fail(scanner, "a key in quotes is missing");
    return (SkepJsonToken){ start, (uint32_t) (scanner->next - start), SKEP_JSON_STRING };
}

static inline SkepJsonToken scan_key(SkepJsonScanner *scanner)
{
    char first = skep_json_peek(scanner);
    SkepJsonToken key = first == '"' ? scan_string(scanner, '"') : scan_unusual_key(scanner, first);
    if (skep_json_peek(scanner) != ':')
        return skep_json_fail(scanner, "a colon is missing");
    scanner->next++;
    return key;
}

SkepJsonToken skep_json_next_key(SkepJsonScanner *scanner)
{
    return scan_key(scanner);
}

SkepJsonToken skep_json_next_spelt_key(SkepJsonScanner *scanner, SkepJsonSpelling *spelling)
{
    const char *start = scanner->next;
    SkepJsonToken key = scan_key(scanner);
    size_t length = (size_t) (scanner->next - start);
    spelling->length = key.kind == SKEP_JSON_STRING && length <= sizeof spelling->text ? length : 0;
    memcpy(spelling->text, start, spelling->length);
    return key;
}

void skep_json_skip_items(SkepJsonScanner *scanner, SkepJsonKind kind)
{
    for (size_t i = 0; skep_json_has_item(scanner, kind, i); i++) {
        if (kind == SKEP_JSON_OBJECT)
            scan_key(scanner);
        skep_json_skip(scanner, skep_json_next_value(scanner));
    }
}

static void copy_fraction(SkepJsonToken token, GString *text)
{
    char digits[SKEP_SCALAR_TEXT_SIZE];
    double value = 0;
    skep_json_double(token, &value);
    size_t length = skep_write_double(digits, value);
    if (isfinite(value))
        g_string_append_len(text, digits, (gssize) length);
    else
        skep_append_json_string(text, digits, length);
}

void skep_json_copy(SkepJsonScanner *scanner, SkepJsonToken token, SkepArena *arena, GString *text)
{
    if (token.kind == SKEP_JSON_STRING) {
        token = skep_json_unescape(arena, token);
        skep_append_json_string(text, token.text, token.length);
    } else if (token.kind == SKEP_JSON_FRACTION) {
        copy_fraction(token, text);
    } else {
        g_string_append_len(text, token.text, token.length);
    }
    if (token.kind < SKEP_JSON_ARRAY)
        return;
    for (size_t i = 0; skep_json_has_item(scanner, token.kind, i); i++) {
        if (i > 0)
            g_string_append_c(text, ',');
        if (token.kind == SKEP_JSON_OBJECT) {
            skep_json_copy(scanner, skep_json_next_key(scanner), arena, text);
            g_string_append_c(text, ':');
        }
        skep_json_copy(scanner, skep_json_next_value(scanner), arena, text);
    }
    g_string_append_c(text, token.kind == SKEP_JSON_OBJECT ? '}' : ']');
}
