/* literals.c - strings, numbers, booleans and typed literals such as DATE '2020-01-02'. */
#include <inttypes.h>
#include <math.h>

#include "parser/grammar.h"
#include "types/text.h"
#include "types/timestamp.h"

/* The value of `n_digits` digits; -1 if they are not all there. */
static int64_t read_digits(const char *text, const char *end, int n_digits, int base)
{
    int64_t value = 0;
    for (int i = 0; i < n_digits; i++) {
        int digit = text + i < end ? g_ascii_xdigit_value(text[i]) : -1;
        if (digit < 0 || digit >= base)
            return -1;
        value = value * base + digit;
    }
    return value;
}

/* \u and \U. A surrogate pair is one character, and half of one is a question mark. */
static const char *unescape_unicode(GString *value, const char *text, const char *end)
{
    int n_digits = *text == 'u' ? 4 : 8;
    int64_t character = read_digits(text + 1, end, n_digits, 16);
    if (character < 0)
        return NULL;
    text += 1 + n_digits;
    if (character >> 10 == 0xd800 >> 10 && end - text >= 6 && text[0] == '\\' && text[1] == 'u') {
        int64_t low = read_digits(text + 2, end, 4, 16);
        if (low >> 10 == 0xdc00 >> 10) {
            character = 0x10000 + ((character & 0x3ff) << 10) + (low & 0x3ff);
            text += 6;
        }
    }
    g_string_append_unichar(value, g_unichar_validate(character) ? character : '?');
    return text;
}

/* `text` follows a backslash. Returns where the escape ends. */
static const char *unescape(GString *value, const char *text, const char *end)
{
    static const char letters[] = "0bnrtZ";
    static const char meanings[] = "\0\b\n\r\t\x1a";
    const char *after = *text == 'u' || *text == 'U' ? unescape_unicode(value, text, end) : NULL;
    if (after != NULL)
        return after;
    int64_t octal = read_digits(text, end, 3, 8);
    if (octal >= 0 && octal < 128) {
        g_string_append_c(value, (char) octal);
        return text + 3;
    }
    if (*text == '%' || *text == '_') /* these stay escaped, for LIKE */
        g_string_append_c(value, '\\');
    const char *letter = memchr(letters, *text, sizeof letters - 1);
    g_string_append_c(value, letter == NULL ? *text : meanings[letter - letters]);
    return text + 1;
}

static void append_string(SkepParser *parser, GString *value, const SkepToken *token)
{
    const char *text = parser->sql + token->span.start;
    const char *end = parser->sql + token->span.end - 1;
    char quote = *text++;
    if (quote == 'r' || quote == 'R') {
        g_string_append_len(value, text + 1, end - text - 1);
        return;
    }
    while (text < end) {
        if (*text == '\\' && !parser->keeps_backslashes && text + 1 < end) {
            text = unescape(value, text + 1, end);
        } else {
            g_string_append_c(value, *text);
            text += *text == quote && text[-1] != '\\' && text[1] == quote ? 2 : 1;
        }
    }
}

/* Strings that follow each other are one. */
static GString *take_string_bytes(SkepParser *parser)
{
    GString *value = g_string_new(NULL);
    if (!at_kind(parser, SKEP_TOKEN_STRING))
        skep_syntax_error(parser, "a string in quotes");
    while (at_kind(parser, SKEP_TOKEN_STRING))
        append_string(parser, value, advance(parser));
    return value;
}

const char *skep_take_string(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    g_autoptr(GString) value = take_string_bytes(parser);
    if (strlen(value->str) < value->len)
        skep_parser_fail(parser, SKEP_ERROR_INVALID_ARGUMENT, span_from(parser, start),
                         "This string may not hold a NUL character.");
    return skep_arena_strdup(parser->arena, value->str);
}

const char *skep_take_one_string(SkepParser *parser)
{
    g_autoptr(GString) value = g_string_new(NULL);
    append_string(parser, value, advance(parser));
    return skep_arena_strdup(parser->arena, value->str);
}

const SkepExpr *skep_take_string_literal(SkepParser *parser)
{
    g_autoptr(GString) value = take_string_bytes(parser);
    return skep_literal_bytes(parser->arena, skep_type(SKEP_TYPE_STRING), value->str, value->len);
}

static const SkepExpr *fail_range(SkepParser *parser, const char *text, const SkepType *type)
{
    skep_parser_fail(parser, SKEP_ERROR_INVALID_NUMERIC_LITERAL_RANGE, parser->token[-1].span,
                     "The number %.60s is outside the range of %s.", text,
                     skep_type_sql(parser->arena, type));
    return skep_make_null(parser);
}

static bool read_bounded_integer(const char *text, size_t length, SkepTypeId id, int64_t *value)
{
    int64_t maximum = INT64_MAX >> (64 - 8 * skep_physical_size(skep_type(id)->physical));
    return skep_read_integer(text, length, false, value) == SKEP_READ_OK && *value <= maximum &&
           *value >= -maximum - 1;
}

static const SkepExpr *integer_literal(SkepParser *parser, const char *text, size_t length,
                                       SkepTypeId id)
{
    int64_t value;
    if (!read_bounded_integer(text, length, id, &value))
        return fail_range(parser, text, skep_type(id));
    return skep_literal_integer(parser->arena, skep_type(id), value);
}

static const SkepExpr *floating_literal(SkepParser *parser, const char *text, size_t length,
                                        SkepTypeId id)
{
    double value = INFINITY;
    float single = INFINITY;
    if (id == SKEP_TYPE_DOUBLE)
        skep_read_double(text, length, &value);
    else if (skep_read_float(text, length, &single) == SKEP_READ_OK)
        value = single;
    if (isinf(value))
        return fail_range(parser, text, skep_type(id));
    return skep_literal_double(parser->arena, skep_type(id), value);
}

/* Its type has just the digits that were written. */
static const SkepExpr *decimal_literal(SkepParser *parser, const char *text, size_t length)
{
    int64_t precision = 0;
    int64_t scale = 0;
    bool in_fraction = false;
    const char *cursor = text;
    for (; cursor < text + length && g_ascii_toupper(*cursor) != 'E'; cursor++) {
        precision += g_ascii_isdigit(*cursor) && (precision > 0 || *cursor != '0');
        scale += in_fraction;
        in_fraction |= *cursor == '.';
    }
    if (cursor < text + length)
        scale -= CLAMP(g_ascii_strtoll(cursor + 1, NULL, 10), INT32_MIN, INT32_MAX);
    precision = MAX(MAX(precision, 1) - MIN(scale, 0), scale);
    if (precision > SKEP_MAX_PRECISION) {
        skep_parser_fail(parser, SKEP_ERROR_DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION,
                         parser->token[-1].span,
                         "This number has %" PRId64 " digits, but a DECIMAL has at most %d.",
                         precision, SKEP_MAX_PRECISION);
        return skep_make_null(parser);
    }
    const SkepType *type = skep_type_decimal(precision, MAX(scale, 0));
    SkepInt128 value;
    if (skep_read_decimal(text, length, type, &value) != SKEP_READ_OK)
        return fail_range(parser, text, type);
    return skep_literal_integer(parser->arena, type, value);
}

static const SkepExpr *plain_number_literal(SkepParser *parser, const char *text, size_t length)
{
    int64_t value;
    if (strpbrk(text, "eE") != NULL)
        return floating_literal(parser, text, length, SKEP_TYPE_DOUBLE);
    if (strchr(text, '.') != NULL || !read_bounded_integer(text, length, SKEP_TYPE_BIGINT, &value))
        return decimal_literal(parser, text, length);
    SkepTypeId id = value == (int32_t) value ? SKEP_TYPE_INT : SKEP_TYPE_BIGINT;
    return skep_literal_integer(parser->arena, skep_type(id), value);
}

const SkepExpr *skep_take_number(SkepParser *parser)
{
    bool negative = take(parser, "-");
    if (!at_kind(parser, SKEP_TOKEN_NUMBER)) {
        skep_syntax_error(parser, "a number");
        return skep_literal_integer(parser->arena, skep_type(SKEP_TYPE_INT), 0);
    }
    const char *text = skep_token_text(parser, advance(parser));
    if (negative)
        text = skep_arena_printf(parser->arena, "-%s", text);
    size_t length = strlen(text);
    switch (g_ascii_toupper(text[length - 1])) {
    case 'Y':
        return integer_literal(parser, text, length - 1, SKEP_TYPE_TINYINT);
    case 'S':
        return integer_literal(parser, text, length - 1, SKEP_TYPE_SMALLINT);
    case 'L':
        return integer_literal(parser, text, length - 1, SKEP_TYPE_BIGINT);
    case 'F':
        return floating_literal(parser, text, length - 1, SKEP_TYPE_FLOAT);
    case 'D':
        if (g_ascii_toupper(text[length - 2]) == 'B')
            return decimal_literal(parser, text, length - 2);
        return floating_literal(parser, text, length - 1, SKEP_TYPE_DOUBLE);
    default:
        return plain_number_literal(parser, text, length);
    }
}

int64_t skep_take_integer(SkepParser *parser)
{
    SkepSpan span = parser->token->span;
    int64_t value = 0;
    if (!at_kind(parser, SKEP_TOKEN_NUMBER) ||
        !read_bounded_integer(parser->sql + span.start, span.end - span.start, SKEP_TYPE_BIGINT,
                              &value))
        skep_syntax_error(parser, "a whole number");
    advance(parser);
    return parser->error == NULL ? value : 0;
}

static bool read_moment(const SkepContext *context, const char *text, SkepTypeId id, int64_t *value)
{
    const SkepTimeZone *zone = id == SKEP_TYPE_TIMESTAMP ? context->time_zone : NULL;
    if (id == SKEP_TYPE_TIME)
        return skep_read_time(text, strlen(text), value) == SKEP_READ_OK;
    if (zone != NULL && skep_read_special_timestamp(text, strlen(text), zone, context->now, value))
        return true;
    if (skep_read_special_local(text, strlen(text), context->time_zone, context->now, value)) {
        *value = id == SKEP_TYPE_DATE ? skep_day_of(*value) : *value;
        return true;
    }
    if (id != SKEP_TYPE_DATE)
        return skep_read_timestamp(text, strlen(text), zone, value) == SKEP_READ_OK;
    int32_t days = 0;
    SkepReadStatus status = skep_read_date(text, strlen(text), &days);
    *value = days;
    return status == SKEP_READ_OK;
}

/* Only then does it mean the same instant in every session zone. */
static bool names_a_zone(const char *text)
{
    const SkepTimeZone *other = skep_time_zone_find("+01:00", strlen("+01:00"), NULL);
    int64_t here;
    int64_t there;
    return skep_read_timestamp(text, strlen(text), skep_time_zone_utc(), &here) == SKEP_READ_OK &&
           skep_read_timestamp(text, strlen(text), other, &there) == SKEP_READ_OK && here == there;
}

static const SkepExpr *binary_literal(SkepParser *parser, const char *digits)
{
    size_t n_digits = strlen(digits);
    size_t length = (n_digits + 1) / 2;
    char *bytes = skep_arena_alloc_zeroed(parser->arena, length);
    for (size_t i = 0; i < n_digits; i++) {
        int digit = g_ascii_xdigit_value(digits[i]);
        if (digit < 0)
            return NULL;
        char *byte = &bytes[(i + n_digits % 2) / 2];
        *byte = (char) (*byte << 4 | digit);
    }
    return skep_literal_bytes(parser->arena, skep_type(SKEP_TYPE_BINARY), bytes, length);
}

static const SkepExpr *moment_literal(SkepParser *parser, const SkepToken *keyword,
                                      const char *text)
{
    SkepTypeId id = SKEP_TYPE_TIMESTAMP;
    if (spells(parser, keyword, "DATE"))
        id = SKEP_TYPE_DATE;
    else if (spells(parser, keyword, "TIME"))
        id = SKEP_TYPE_TIME;
    else if (spells(parser, keyword, "TIMESTAMP_NTZ"))
        id = SKEP_TYPE_TIMESTAMP_NTZ;
    else if (spells(parser, keyword, "TIMESTAMP") && skep_parser_timestamp_type(parser)->id != id)
        id = names_a_zone(text) ? SKEP_TYPE_TIMESTAMP : SKEP_TYPE_TIMESTAMP_NTZ;
    int64_t value;
    if (!read_moment(parser->context, text, id, &value))
        return NULL;
    SkepExpr draft = *skep_literal_integer(parser->arena, skep_type(id), value);
    if (id == SKEP_TYPE_TIMESTAMP) { /* a column's name shows it in the session's zone */
        char shown[SKEP_SCALAR_TEXT_SIZE];
        int64_t local = skep_time_zone_to_local(parser->context->time_zone, value);
        draft.name = skep_arena_printf(parser->arena, "TIMESTAMP '%.*s'",
                                       (int) skep_write_timestamp(shown, local), shown);
    }
    return skep_expr_new(parser->arena, &draft);
}

static const SkepExpr *take_typed_literal(SkepParser *parser)
{
    const SkepToken *keyword = advance(parser);
    const char *type_name = skep_token_text(parser, keyword);
    const char *text = skep_take_string(parser);
    const SkepExpr *literal = NULL;
    if (spells(parser, keyword, "X"))
        literal = binary_literal(parser, text);
    else if (spells_any(parser, keyword, "DATE,TIME,TIMESTAMP,TIMESTAMP_NTZ,TIMESTAMP_LTZ"))
        literal = moment_literal(parser, keyword, text);
    else
        skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_TYPED_LITERAL, span_from(parser, keyword),
                         "There are no literals of the type %s, only of DATE, TIME, TIMESTAMP, "
                         "TIMESTAMP_NTZ, TIMESTAMP_LTZ, INTERVAL and X. Use CAST.",
                         type_name);
    if (literal != NULL)
        return literal;
    skep_parser_fail(parser, SKEP_ERROR_INVALID_TYPED_LITERAL, span_from(parser, keyword),
                     "'%s' is not a valid %s literal.", text, type_name);
    return skep_make_null(parser);
}

static const SkepExpr *try_unplaced_literal(SkepParser *parser)
{
    if (at_kind(parser, SKEP_TOKEN_STRING))
        return skep_take_string_literal(parser);
    if (peek(parser, at(parser, "-"))->kind == SKEP_TOKEN_NUMBER)
        return skep_take_number(parser);
    if (!at_kind(parser, SKEP_TOKEN_WORD) || spells(parser, peek(parser, 1), "."))
        return NULL;
    if (take(parser, "NULL"))
        return skep_make_null(parser);
    if (at(parser, "TRUE") || at(parser, "FALSE"))
        return skep_literal_boolean(parser->arena, advance(parser)->initial == 'T');
    if (skep_at_interval(parser))
        return skep_take_interval(parser);
    if (peek(parser, 1)->kind == SKEP_TOKEN_STRING && !at(parser, "CASE"))
        return take_typed_literal(parser);
    return NULL;
}

const SkepExpr *skep_try_literal(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    const SkepExpr *literal = try_unplaced_literal(parser);
    return literal == NULL ? NULL : skep_make_expr(parser, start, *literal);
}
