/* convert_text.c - casts from strings, and to strings and binary. */
#include "base/names.h"
#include "functions/cast/converters.h"
#include "types/timestamp.h"
#include "vector/expansion.h"
#include "vector/read_text.h"
#include "vector/value_text.h"

/* From text. */

static bool read_special(SkepConverting *run, const SkepString *text, size_t row)
{
    const SkepCastRules *rules = &run->conversion->rules;
    SkepTypeId id = run->conversion->to->id;
    if (!rules->knows_now || (id != SKEP_TYPE_DATE && !skep_type_is_timestamp(run->conversion->to)))
        return false;
    int64_t value;
    bool known =
        (id == SKEP_TYPE_TIMESTAMP ? skep_read_special_timestamp : skep_read_special_local)(
            skep_string_bytes(text), text->length, rules->time_zone, rules->now, &value);
    skep_vector_set_integer(run->out, row, id == SKEP_TYPE_DATE ? skep_day_of(value) : value);
    return known;
}

static bool refuse_interval(SkepConverting *run, const SkepString *text, SkepReadStatus status)
{
    bool malformed = status == SKEP_READ_MALFORMED;
    SkepCondition condition = SKEP_ERROR_INVALID_INTERVAL_FORMAT__INTERVAL_PARSING;
    if (malformed && run->conversion->to->id == SKEP_TYPE_DAY_TIME)
        condition = SKEP_ERROR_INVALID_INTERVAL_FORMAT__UNMATCHED_FORMAT_STRING_WITH_NOTICE;
    else if (malformed)
        condition = SKEP_ERROR_INVALID_INTERVAL_FORMAT__UNMATCHED_FORMAT_STRING;
    return skep_fail(run->error, condition, "'%.*s' %s %s.", (int) MIN(text->length, 200),
                     skep_string_bytes(text),
                     malformed ? "does not have the form of" : "is out of the range of",
                     skep_type_sql(run->arena, run->conversion->to));
}

static bool parse_row(SkepConverting *run, size_t row)
{
    const SkepConversion *conversion = run->conversion;
    const SkepString *text = (const SkepString *) run->in->data + row;
    SkepReadStatus status = skep_vector_read_text(run->out, row, skep_string_bytes(text),
                                                  text->length, conversion->rules.time_zone);
    if (G_LIKELY(status == SKEP_READ_OK) || read_special(run, text, row))
        return true;
    if (conversion->to->id == SKEP_TYPE_INTERVAL)
        return skep_converting_set_null(run, row);
    if (skep_type_is_ansi_interval(conversion->to) && conversion->rules.mode != SKEP_MODE_TRY)
        return refuse_interval(run, text, status);
    if (conversion->to->id == SKEP_TYPE_DECIMAL && status == SKEP_READ_OUT_OF_RANGE)
        return skep_reject_overflow(run, row);
    return skep_reject_malformed(run, row);
}

static bool parse(SkepConverting *run)
{
    return skep_convert_rows(run, parse_row);
}

static bool parse_row_dropping_fraction(SkepConverting *run, size_t row)
{
    const SkepString *text = (const SkepString *) run->in->data + row;
    int64_t value;
    if (skep_read_integer(skep_string_bytes(text), text->length, true, &value) != SKEP_READ_OK ||
        !skep_integral_holds(run->conversion->to, value))
        return skep_converting_set_null(run, row);
    skep_vector_set_integer(run->out, row, value);
    return true;
}

static bool parse_dropping_fraction(SkepConverting *run)
{
    return skep_convert_rows(run, parse_row_dropping_fraction);
}

void skep_choose_conversion_from_text(SkepConversion *conversion)
{
    bool lenient = conversion->rules.mode == SKEP_MODE_LEGACY;
    const SkepType *to = conversion->to;
    conversion->convert = lenient && skep_type_is_integral(to) ? parse_dropping_fraction : parse;
    conversion->may_fail = lenient && skep_type_is_ansi_interval(to);
    conversion->may_give_null = true;
    skep_conversion_may_reject(conversion);
}

/* To text. */

static bool decimal_row_to_scientific(SkepConverting *run, size_t row)
{
    char text[SKEP_SCALAR_TEXT_SIZE];
    size_t length = skep_write_decimal_scientific(text, skep_vector_int128(run->in, row),
                                                  run->conversion->from->scale);
    ((SkepString *) run->out->data)[row] = skep_string_copy(run->arena, text, length);
    return true;
}

static bool print(SkepConverting *run)
{
    const SkepConversion *conversion = run->conversion;
    if (conversion->from->scale > 6 && conversion->rules.mode == SKEP_MODE_LEGACY)
        return skep_convert_rows(run, decimal_row_to_scientific);
    if (!skep_vector_check_text_size(run->in, run->n_rows, run->error))
        return false;
    *run->out = skep_vector_to_text(run->arena, run->in, run->n_rows, SKEP_TEXT_CAST,
                                    conversion->rules.time_zone);
    run->out->type = conversion->to;
    return true;
}

static size_t count_characters(const char *bytes, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += (bytes[i] & 0xc0) != 0x80;
    return count;
}

/* Only trailing spaces may be cut off, and CHAR is filled up with them. */
static bool fit_row_to_length(SkepConverting *run, size_t row)
{
    const SkepType *to = run->conversion->to;
    const SkepString *text = (const SkepString *) run->in->data + row;
    const char *bytes = skep_string_bytes(text);
    size_t length = text->length;
    ptrdiff_t room = to->length - (ptrdiff_t) count_characters(bytes, length);
    for (; room < 0 && bytes[length - 1] == ' '; room++)
        length--;
    if (room < 0)
        return skep_fail(run->error, SKEP_ERROR_EXCEED_LIMIT_LENGTH,
                         "A value is too long for %s in column %s.", skep_type_sql(run->arena, to),
                         skep_identifier_quote(run->arena, run->conversion->rules.column));
    if (to->padded && room > 0) {
        char *padded = skep_arena_try_alloc(run->arena, length + (size_t) room, run->error);
        if (padded == NULL)
            return false;
        memset(mempcpy(padded, bytes, length), ' ', (size_t) room);
        bytes = padded;
        length += (size_t) room;
    }
    ((SkepString *) run->out->data)[row] = skep_string(bytes, length);
    return true;
}

static bool print_to_length(SkepConverting *run)
{
    SkepVector texts = *run->out;
    texts.data = skep_new_array(run->arena, SkepString, run->n_rows);
    SkepConverting printing = *run, fitting = *run;
    printing.out = &texts;
    fitting.in = &texts;
    if (!print(&printing))
        return false;
    return skep_convert_rows(&fitting, fit_row_to_length);
}

static bool integral_to_binary(SkepConverting *run)
{
    size_t size = skep_physical_size(run->in->physical);
    SkepString *results = run->out->data;
    for (size_t row = 0; row < run->n_rows; row++) {
        uint64_t big_endian = GUINT64_TO_BE((uint64_t) skep_vector_integer(run->in, row));
        results[row] = skep_string((const char *) &big_endian + 8 - size, size);
    }
    return true;
}

void skep_choose_conversion_to_text(SkepConversion *conversion)
{
    if (conversion->to->id == SKEP_TYPE_BINARY && skep_type_is_integral(conversion->from)) {
        conversion->convert = integral_to_binary;
    } else if (conversion->to->bounded && conversion->rules.column != NULL) {
        conversion->convert = print_to_length;
        conversion->may_fail = true;
    } else {
        conversion->convert = print;
    }
}
