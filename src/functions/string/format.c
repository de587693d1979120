/* format.c - format_string, with the patterns of Java's Formatter. */
#include <inttypes.h>
#include <math.h>

#include "functions/math/digits.h"
#include "functions/string/characters.h"
#include "vector/value_text.h"

#define MAX_WIDTH 1000000
#define DEFAULT_PRECISION 6

/* %[index$][flags][width][.precision]conversion */
typedef struct {
    SkepSlice flags;
    int width;
    int precision; /* negative if not given */
    char conversion;
    bool upper_case;
} Specifier;

typedef struct {
    SkepCall *call;
    size_t row;
    SkepSlice pattern;
    size_t offset;
    size_t n_taken, last_index;
    GString *field;
    size_t sign_length; /* of the field's start, which zeros are put after */
} Formatter;

static bool has_flag(const Specifier *specifier, char flag)
{
    return memchr(specifier->flags.bytes, flag, specifier->flags.length) != NULL;
}

static char next_byte(const Formatter *formatter)
{
    return formatter->offset < formatter->pattern.length
               ? formatter->pattern.bytes[formatter->offset]
               : '\0';
}

/* Negative if there is none. */
static int read_number(Formatter *formatter)
{
    int number = -1;
    for (; g_ascii_isdigit(next_byte(formatter)); formatter->offset++)
        number = MIN(MAX(number, 0) * 10 + (next_byte(formatter) - '0'), MAX_WIDTH + 1);
    return number;
}

/* Gives the argument's index if one is written, and else a negative number. */
static int read_specifier(Formatter *formatter, Specifier *specifier)
{
    size_t start = formatter->offset;
    int index = read_number(formatter);
    if (index >= 0 && next_byte(formatter) == '$') {
        start = ++formatter->offset;
    } else {
        formatter->offset = start;
        index = -1;
    }
    while (next_byte(formatter) != '\0' && strchr("-#+ 0,(<", next_byte(formatter)) != NULL)
        formatter->offset++;
    specifier->flags = skep_slice_between(formatter->pattern, start, formatter->offset);
    specifier->width = read_number(formatter);
    specifier->precision = -1;
    if (next_byte(formatter) == '.') {
        formatter->offset++;
        specifier->precision = read_number(formatter);
    }
    specifier->conversion = g_ascii_tolower(next_byte(formatter));
    specifier->upper_case = g_ascii_isupper(next_byte(formatter));
    formatter->offset++;
    return index;
}

static void append_sign(Formatter *formatter, const Specifier *specifier, bool negative)
{
    if (negative)
        g_string_append_c(formatter->field, has_flag(specifier, '(') ? '(' : '-');
    else if (has_flag(specifier, '+') || has_flag(specifier, ' '))
        g_string_append_c(formatter->field, has_flag(specifier, '+') ? '+' : ' ');
    formatter->sign_length = formatter->field->len;
}

static void append_fixed(GString *field, const SkepDigits *number, int precision, bool grouped)
{
    for (int64_t i = MIN(number->point - 1, 0); i < number->point + precision; i++) {
        if (i == number->point)
            g_string_append_c(field, '.');
        else if (grouped && i > 0 && i < number->point && (number->point - i) % 3 == 0)
            g_string_append_c(field, ',');
        g_string_append_c(field, skep_digit_at(number, i));
    }
}

static void append_digits(GString *field, const Specifier *specifier, SkepDigits number)
{
    int precision = specifier->precision < 0 ? DEFAULT_PRECISION : specifier->precision;
    bool scientific = specifier->conversion == 'e';
    if (specifier->conversion == 'd') {
        precision = 0;
    } else if (specifier->conversion == 'g') {
        precision = MAX(precision, 1);
        skep_digits_round(&number, precision, SKEP_ROUND_HALF_UP);
        scientific = number.point < -3 || number.point > precision;
        precision -= scientific ? 1 : (int) number.point;
    }
    skep_digits_round(&number, (scientific ? 1 : number.point) + precision, SKEP_ROUND_HALF_UP);
    int exponent = (int) number.point - 1;
    if (scientific)
        number.point = 1;
    append_fixed(field, &number, precision, has_flag(specifier, ','));
    if (scientific)
        g_string_append_printf(field, "e%+03d", exponent);
}

static void append_number(Formatter *formatter, const Specifier *specifier, const SkepVector *arg)
{
    bool floating = skep_type_is_floating(arg->type);
    double real = floating ? skep_vector_double(arg, formatter->row) : 0;
    SkepInt128 exact = floating ? 0 : skep_vector_int128(arg, formatter->row);
    bool negative = exact < 0 || signbit(real);
    if (isnan(real)) {
        g_string_append(formatter->field, "NaN");
        return;
    }
    append_sign(formatter, specifier, negative);
    if (isinf(real))
        g_string_append(formatter->field, "Infinity");
    else
        append_digits(formatter->field, specifier,
                      floating ? skep_digits_of_double(real)
                               : skep_digits_of_decimal(exact, arg->type->scale));
    if (negative && has_flag(specifier, '('))
        g_string_append_c(formatter->field, ')');
}

static void append_bits(Formatter *formatter, const Specifier *specifier, const SkepVector *arg)
{
    uint64_t bits = (uint64_t) skep_vector_integer(arg, formatter->row) &
                    UINT64_MAX >> (64 - 8 * skep_physical_size(arg->physical));
    bool octal = specifier->conversion == 'o';
    if (has_flag(specifier, '#'))
        g_string_append(formatter->field, octal ? "0" : "0x");
    formatter->sign_length = formatter->field->len;
    g_string_append_printf(formatter->field, octal ? "%" PRIo64 : "%" PRIx64, bits);
}

static void append_text(Formatter *formatter, const Specifier *specifier, const SkepVector *arg)
{
    GString *field = formatter->field;
    bool is_null = skep_vector_is_null(arg, formatter->row);
    if (specifier->conversion == 'b' && (is_null || arg->type->id != SKEP_TYPE_BOOLEAN))
        g_string_append(field, is_null ? "false" : "true");
    else if (is_null)
        g_string_append(field, "null");
    else
        skep_value_append_text(field, arg, formatter->row, SKEP_TEXT_CAST,
                               formatter->call->time_zone);
    if (specifier->precision >= 0)
        g_string_truncate(field, skep_skip_characters((SkepSlice){ field->str, field->len },
                                                      specifier->precision));
}

static bool append_value(Formatter *formatter, const Specifier *specifier, const SkepVector *arg,
                         GError **error)
{
    char conversion = specifier->conversion;
    bool integral = skep_type_is_integral(arg->type);
    if (conversion == 's' || conversion == 'b' || skep_vector_is_null(arg, formatter->row))
        append_text(formatter, specifier, arg);
    else if (conversion == 'd' ? integral
                               : strchr("efg", conversion) && skep_type_is_numeric(arg->type))
        append_number(formatter, specifier, arg);
    else if (integral && (conversion == 'x' || conversion == 'o'))
        append_bits(formatter, specifier, arg);
    else if (integral && conversion == 'c' &&
             g_unichar_validate(skep_vector_integer(arg, formatter->row)))
        g_string_append_unichar(formatter->field, skep_vector_integer(arg, formatter->row));
    else
        return skep_fail(error, SKEP_ERROR_INVALID_ARGUMENT, "%%%c cannot format this %s.",
                         conversion, skep_type_sql(formatter->call->arena, arg->type));
    return true;
}

static void append_field(GString *result, const Formatter *formatter, const Specifier *specifier)
{
    SkepSlice field = { formatter->field->str, formatter->field->len };
    g_autofree char *upper = NULL;
    if (specifier->upper_case && g_utf8_validate_len(field.bytes, field.length, NULL)) {
        field.bytes = upper = g_utf8_strup(field.bytes, (gssize) field.length);
        field.length = strlen(upper);
    }
    bool zeros = has_flag(specifier, '0') && formatter->sign_length < field.length &&
                 g_ascii_isxdigit(field.bytes[formatter->sign_length]);
    size_t before = has_flag(specifier, '-') ? field.length : zeros ? formatter->sign_length : 0;
    skep_append_slice(result, skep_slice_between(field, 0, before));
    for (int64_t i = (int64_t) skep_count_characters(field); i < specifier->width; i++)
        g_string_append_c(result, zeros && before < field.length ? '0' : ' ');
    skep_append_slice(result, skep_slice_from(field, before));
}

static bool append_specified(GString *result, Formatter *formatter, GError **error)
{
    Specifier specifier;
    int index = read_specifier(formatter, &specifier);
    if (specifier.conversion == '\0' || strchr("%nsbcdoxefg", specifier.conversion) == NULL ||
        MAX(specifier.width, specifier.precision) > MAX_WIDTH)
        return skep_fail(
            error, SKEP_ERROR_INVALID_ARGUMENT,
            "In the format '%.*s', each %% must lead to one of s, b, c, d, o, x, e, f, "
            "g, n and %%, with a width of at most %d.",
            skep_slice_shown(formatter->pattern), formatter->pattern.bytes, MAX_WIDTH);
    g_string_truncate(formatter->field, 0);
    formatter->sign_length = 0;
    if (specifier.conversion == '%' || specifier.conversion == 'n') {
        g_string_append_c(formatter->field, specifier.conversion == '%' ? '%' : '\n');
    } else {
        if (!has_flag(&specifier, '<'))
            formatter->last_index = index >= 0 ? (size_t) index : ++formatter->n_taken;
        if (formatter->last_index == 0 || formatter->last_index >= formatter->call->n_args)
            return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__ZERO_INDEX,
                             "The format asks for argument %zu, but has %zu, counted from 1.",
                             formatter->last_index, formatter->call->n_args - 1);
        if (!append_value(formatter, &specifier, &formatter->call->args[formatter->last_index],
                          error))
            return false;
    }
    append_field(result, formatter, &specifier);
    return skep_check_buffer(formatter->call, result, error);
}

static bool format_string(SkepCall *call, SkepVector *out, GError **error)
{
    g_autoptr(GString) result = g_string_new(NULL);
    g_autoptr(GString) field = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        if (skep_vector_is_null(&call->args[0], row)) {
            skep_call_set_null(call, out, row);
            continue;
        }
        Formatter formatter = {
            .call = call,
            .row = row,
            .pattern = skep_text_arg(call, 0, row),
            .field = field,
        };
        while (formatter.offset < formatter.pattern.length) {
            char byte = formatter.pattern.bytes[formatter.offset++];
            if (byte != '%')
                g_string_append_c(result, byte);
            else if (!append_specified(result, &formatter, error))
                return false;
        }
        if (!skep_set_buffer(call, out, row, result, error))
            return false;
    }
    return true;
}

const SkepFunction skep_format_string_functions[] = {
    {
        .name = "format_string",
        .aliases = SKEP_ALIASES("printf"),
        .flags = SKEP_TAKES_NULLS | SKEP_FAILS,
        .doc = "The values put into a format of Java's kind, which takes %s, %b, %c, %d, %o, %x, "
               "%e, %f, %g, %n and %%, with indexes, flags, widths and precisions.",
        .examples =
            SKEP_EXAMPLES({ "format_string('%s: %,d bees, %05.1f kg', 'Hive', 52000, 7.25D)",
                            "Hive: 52,000 bees, 007.3 kg" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(format STRING, values ANY...) -> format", .kernel = format_string }),
    },
    { 0 },
};
