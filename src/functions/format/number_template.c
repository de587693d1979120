/* number_template.c - reads and writes numbers by SQL's templates. */
#include "functions/format/number_template.h"

#include "types/cursor.h"
#include "types/decimal.h"
#include "types/text.h"

/* Compiling. */

static bool take_either(SkepCursor *cursor, const char *sign, const char *letter)
{
    return skep_cursor_take_word(cursor, sign) || skep_cursor_take_word(cursor, letter);
}

static char take_sign_word(SkepCursor *cursor)
{
    if (skep_cursor_take_word(cursor, "S"))
        return 'S';
    return skep_cursor_take_word(cursor, "MI") ? 'M' : 0;
}

static size_t take_digit_run(SkepCursor *cursor)
{
    size_t length = 0;
    while (take_either(cursor, "0", "9"))
        length++;
    return length;
}

/* False if a separator lacks digits on one side. */
static bool take_whole(SkepArena *arena, SkepCursor *cursor, SkepNumberTemplate *template)
{
    char *whole = skep_arena_alloc(arena, skep_cursor_left(cursor));
    template->whole = whole;
    for (;;) {
        char kind = skep_cursor_peek(cursor);
        size_t length = take_digit_run(cursor);
        memset(whole + template->whole_length, kind, length);
        template->n_whole_digits += (int) length;
        template->whole_length += length;
        bool separated = take_either(cursor, ",", "G");
        if (!separated || length == 0)
            return length > 0 || (!separated && template->whole_length == 0);
        whole[template->whole_length++] = ',';
    }
}

static SkepCondition blame_leftover(const SkepNumberTemplate *template, SkepCursor rest)
{
    if (template->n_whole_digits + template->n_fraction_digits == 0)
        return SKEP_ERROR_INVALID_FORMAT__WRONG_NUM_DIGIT;
    if (skep_cursor_take(&rest, '$'))
        return SKEP_ERROR_INVALID_FORMAT__CUR_MUST_BEFORE_DIGIT;
    if (take_either(&rest, ",", "G"))
        return SKEP_ERROR_INVALID_FORMAT__THOUSANDS_SEPS_MUST_BEFORE_DEC;
    return SKEP_ERROR_INVALID_FORMAT__UNEXPECTED_TOKEN;
}

const SkepNumberTemplate *skep_number_template_new(SkepArena *arena, SkepSlice text, GError **error)
{
    SkepNumberTemplate *template = skep_new(arena, SkepNumberTemplate);
    SkepCursor cursor = skep_cursor(text.bytes, text.length);
    template->opening = take_sign_word(&cursor);
    template->has_currency = skep_cursor_take(&cursor, '$');
    bool separators_fit = take_whole(arena, &cursor, template);
    template->has_point = take_either(&cursor, ".", "D");
    template->n_fraction_digits = template->has_point ? (int) take_digit_run(&cursor) : 0;
    template->closing = skep_cursor_take_word(&cursor, "PR") ? 'P' : take_sign_word(&cursor);

    SkepCondition condition;
    if (text.length == 0)
        condition = SKEP_ERROR_INVALID_FORMAT__EMPTY;
    else if (!separators_fit)
        condition = SKEP_ERROR_INVALID_FORMAT__CONT_THOUSANDS_SEPS;
    else if (template->opening != 0 && template->opening == template->closing)
        condition = SKEP_ERROR_INVALID_FORMAT__WRONG_NUM_TOKEN;
    else if (!skep_cursor_at_end(&cursor) ||
             template->n_whole_digits + template->n_fraction_digits == 0)
        condition = blame_leftover(template, cursor);
    else
        return template;
    skep_fail(error, condition,
              "'%.*s' is not a number format. One has, in this order: S or MI; $; digits 0 and 9 "
              "with , between them; a point with more digits; and S, MI or PR.",
              skep_slice_shown(text), text.bytes);
    return NULL;
}

/* Reading. */

static bool take_minus(SkepCursor *cursor, char kind)
{
    if (kind == 'S')
        return skep_cursor_take_sign(cursor);
    return kind == 'M' && skep_cursor_take(cursor, '-');
}

/* Adds up digits, and passes spaces and commas among them. */
static SkepCursor take_digits(SkepCursor *cursor, bool commas_too, SkepUInt128 *number, int *count)
{
    const char *start = cursor->next;
    for (; !skep_cursor_at_end(cursor); cursor->next++) {
        if (skep_cursor_at_digit(cursor)) {
            *number = *number * 10 + (SkepUInt128) (*cursor->next - '0');
            ++*count;
        } else if (!g_ascii_isspace(*cursor->next) && !(commas_too && *cursor->next == ',')) {
            break;
        }
    }
    return (SkepCursor){ start, cursor->next };
}

/* Groups are matched from the right. */
static bool groups_match(const SkepNumberTemplate *template, SkepCursor digits)
{
    size_t place = template->whole_length;
    for (const char *next = digits.end; next > digits.next;) {
        char found = *--next;
        if (found == ',') {
            while (place > 0 && template->whole[place - 1] == '9')
                place--;
        } else if (!g_ascii_isdigit(found)) {
            continue;
        }
        if (place == 0 || (template->whole[--place] == ',') != (found == ','))
            return false;
    }
    return memchr(template->whole, '0', place) == NULL;
}

bool skep_number_template_read(const SkepNumberTemplate *template, SkepSlice text,
                               SkepInt128 *value)
{
    SkepCursor cursor = skep_cursor(text.bytes, text.length);
    bool bracketed = template->closing == 'P' && skep_cursor_take(&cursor, '<');
    bool negative = bracketed != take_minus(&cursor, template->opening);
    SkepUInt128 number = 0;
    int n_whole = 0, n_fraction = 0;
    if ((template->has_currency && !skep_cursor_take(&cursor, '$')) ||
        !groups_match(template, take_digits(&cursor, true, &number, &n_whole)))
        return false;
    if (template->has_point && skep_cursor_take(&cursor, '.'))
        take_digits(&cursor, false, &number, &n_fraction);
    negative ^= take_minus(&cursor, template->closing);
    if ((bracketed && !skep_cursor_take(&cursor, '>')) || !skep_cursor_at_end(&cursor) ||
        n_whole + n_fraction == 0 || n_fraction > template->n_fraction_digits)
        return false;
    *value = (SkepInt128) number * skep_powers_of_ten[template->n_fraction_digits - n_fraction];
    *value = negative ? -*value : *value;
    return true;
}

/* Writing. */

/* An opening sign moves right, to stand next to the digits. */
static size_t put_space(char *text, size_t length)
{
    text[length] = ' ';
    if (length > 0 && memchr("+-<", text[length - 1], 3) != NULL) {
        text[length] = text[length - 1];
        text[length - 1] = ' ';
    }
    return length + 1;
}

static char sign_for(char kind, bool negative)
{
    if (negative)
        return kind == 'P' ? '>' : '-';
    return kind == 'S' ? '+' : ' ';
}

static size_t put_whole(const SkepNumberTemplate *template, SkepSlice digits, bool fits, char *text,
                        size_t length)
{
    ptrdiff_t index = (ptrdiff_t) digits.length - template->n_whole_digits;
    for (size_t place = 0; place < template->whole_length; place++) {
        char shown = template->whole[place];
        if (shown == ',') {
            shown = g_ascii_isdigit(text[length - 1]) ? ',' : ' ';
        } else {
            shown = !fits ? '#' : index >= 0 ? digits.bytes[index] : shown == '0' ? '0' : ' ';
            index++;
        }
        if (shown == ' ')
            length = put_space(text, length);
        else
            text[length++] = shown;
    }
    return length;
}

static size_t put_fraction(const SkepNumberTemplate *template, SkepSlice digits, bool fits,
                           char *text, size_t length)
{
    if (length > 0 && text[length - 1] == ' ')
        text[length - 1] = '0';
    text[length++] = template->n_fraction_digits > 0 ? '.' : ' ';
    for (size_t i = 0; i < (size_t) template->n_fraction_digits; i++)
        text[length++] = !fits ? '#' : i < digits.length ? digits.bytes[i] : '0';
    return length;
}

static size_t put_closing(char kind, bool negative, char *text, size_t length)
{
    size_t place = length;
    while (place > 0 && text[place - 1] == ' ')
        place--;
    text[length++] = ' ';
    text[place] = sign_for(kind, negative);
    if (kind == 'P' && !negative)
        text[length++] = ' ';
    return length;
}

size_t skep_number_template_write(const SkepNumberTemplate *template, SkepInt128 value, int scale,
                                  char *text)
{
    char digits[SKEP_SCALAR_TEXT_SIZE];
    size_t n_digits = skep_write_decimal(digits, value < 0 ? -value : value, scale);
    SkepSlice whole = { digits, n_digits - (size_t) scale - (scale > 0) };
    SkepSlice fraction = { digits + whole.length + 1, (size_t) scale };
    whole.length -= digits[0] == '0';
    while (fraction.length > 0 && fraction.bytes[fraction.length - 1] == '0')
        fraction.length--;
    bool fits = whole.length <= (size_t) template->n_whole_digits &&
                fraction.length <= (size_t) template->n_fraction_digits;

    size_t length = 0;
    if (template->closing == 'P' && value < 0)
        text[length++] = '<';
    if (template->opening != 0)
        text[length++] = sign_for(template->opening, value < 0);
    if (template->has_currency)
        text[length++] = '$';
    length = put_whole(template, whole, fits, text, length);
    if (template->has_point)
        length = put_fraction(template, fraction, fits, text, length);
    return template->closing != 0 ? put_closing(template->closing, value < 0, text, length)
                                  : length;
}
