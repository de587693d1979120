/* buffers.c - the conversions between values and C types. */
#include "clients/odbc/buffers.h"

#include "clients/odbc/arguments.h"
#include "types/decimal.h"
#include "types/text.h"

#define NANOSECONDS_PER_SECOND 1000000000

/* A value of any C type of fixed size. */
typedef union {
    SkepInt128 integer; /* its first bytes are the narrower types' */
    float single;
    double real;
    SQL_NUMERIC_STRUCT numeric;
    SQL_DATE_STRUCT date;
    SQL_TIME_STRUCT time;
    SQL_TIMESTAMP_STRUCT timestamp;
} Fixed;

static void store_length(const SkepOdbcBuffer *buffer, SQLLEN length)
{
    if (buffer->indicator != NULL && buffer->indicator != buffer->length)
        memset(buffer->indicator, 0, sizeof length);
    if (buffer->length != NULL)
        memcpy(buffer->length, &length, sizeof length);
}

static size_t terminator_size(const SkepOdbcBuffer *buffer)
{
    return buffer->type->kind == SKEP_ODBC_KIND_TEXT ? buffer->type->size : 0;
}

SkepOdbcFit skep_odbc_store_piece(const SkepOdbcBuffer *buffer, SkepOdbcPieces *pieces)
{
    store_length(buffer, (SQLLEN) pieces->rest.length);
    size_t terminator = terminator_size(buffer);
    if (buffer->data == NULL || buffer->capacity < (SQLLEN) terminator)
        return SKEP_ODBC_CUT_TEXT;
    size_t room = (buffer->capacity - terminator) & ~(buffer->type->size - 1);
    size_t n_bytes = MIN(room, pieces->rest.length);
    memcpy(buffer->data, pieces->rest.text, n_bytes);
    memset((char *) buffer->data + n_bytes, 0, terminator);
    pieces->rest = (SkepCell){ pieces->rest.text + n_bytes, pieces->rest.length - n_bytes };
    return pieces->rest.length == 0 ? SKEP_ODBC_EXACT : SKEP_ODBC_CUT_TEXT;
}

/* Of a number or a moment, only digits after the point may be cut off. */
static bool keeps_its_meaning(SkepCell text, const SkepOdbcBuffer *buffer)
{
    const char *point = memchr(text.text, '.', text.length);
    bool has_exponent = memchr(text.text, 'E', text.length) != NULL;
    size_t n_needed = point != NULL && !has_exponent ? (size_t) (point - text.text) : text.length;
    return (SQLLEN) (n_needed * buffer->type->size + terminator_size(buffer)) <= buffer->capacity;
}

static SkepOdbcFit store_varying(const SkepOdbcValue *value, const SkepOdbcBuffer *buffer,
                                 SkepOdbcPieces *pieces)
{
    if (pieces->text->allocated_len < SKEP_SCALAR_TEXT_SIZE)
        g_string_set_size(pieces->text, SKEP_SCALAR_TEXT_SIZE);
    SkepCell text = skep_odbc_value_text(value, pieces->text->str);
    bool is_tight = (SQLLEN) ((text.length + 1) * buffer->type->size) > buffer->capacity;
    if (is_tight && buffer->data != NULL && !skep_odbc_varies(value->kind) &&
        !keeps_its_meaning(text, buffer))
        return SKEP_ODBC_OUT_OF_RANGE;
    if (value->kind == SKEP_ODBC_KIND_BINARY && buffer->type->kind == SKEP_ODBC_KIND_TEXT) {
        skep_odbc_append_hex(g_string_truncate(pieces->text, 0), text);
        text = (SkepCell){ pieces->text->str, pieces->text->len };
    }
    if (buffer->type->id == SQL_C_WCHAR) {
        skep_odbc_to_utf16(text.text, text.length, pieces->wide);
        text = (SkepCell){ pieces->wide->str, pieces->wide->len };
    }
    pieces->rest = text;
    return skep_odbc_store_piece(buffer, pieces);
}

static SkepOdbcFit to_numeric(const SkepOdbcValue *value, const SkepOdbcBuffer *buffer,
                              SQL_NUMERIC_STRUCT *numeric)
{
    int precision = buffer->precision > 0 ? MIN(buffer->precision, SKEP_ODBC_MAX_PRECISION)
                                          : SKEP_ODBC_MAX_PRECISION;
    SkepInt128 scaled;
    SkepOdbcFit fit = skep_odbc_value_scaled(value, buffer->scale, &scaled);
    if (skep_odbc_gave_value(fit) && !skep_decimal_fits(scaled, precision))
        return SKEP_ODBC_OUT_OF_RANGE;
    *numeric = (SQL_NUMERIC_STRUCT){ precision, buffer->scale, .sign = scaled >= 0 };
    SkepUInt128 magnitude = skep_magnitude(scaled);
    memcpy(numeric->val, &magnitude, sizeof numeric->val);
    return fit;
}

static SkepOdbcFit to_real(const SkepOdbcValue *value, SkepOdbcKind kind, Fixed *fixed)
{
    SkepOdbcFit fit = skep_odbc_value_real(value, kind, &fixed->real);
    if (kind == SKEP_ODBC_KIND_FLOAT)
        fixed->single = (float) fixed->real;
    return fit;
}

static SkepOdbcFit to_moment(const SkepOdbcValue *value, SkepOdbcKind kind, Fixed *fixed)
{
    SQL_TIMESTAMP_STRUCT moment;
    SkepOdbcFit fit = skep_odbc_value_moment(value, kind, &moment);
    if (kind == SKEP_ODBC_KIND_TIME)
        fixed->time = (SQL_TIME_STRUCT){ moment.hour, moment.minute, moment.second };
    else
        fixed->timestamp = moment; /* which begins as a date does */
    return fit;
}

static SkepOdbcFit to_fixed(const SkepOdbcValue *value, const SkepOdbcBuffer *buffer, Fixed *fixed)
{
    switch (buffer->type->kind) {
    case SKEP_ODBC_KIND_BIT:
    case SKEP_ODBC_KIND_INTEGER:
        return skep_odbc_value_integer(value, buffer->type, &fixed->integer);
    case SKEP_ODBC_KIND_FLOAT:
    case SKEP_ODBC_KIND_DOUBLE:
        return to_real(value, buffer->type->kind, fixed);
    case SKEP_ODBC_KIND_DECIMAL:
        return to_numeric(value, buffer, &fixed->numeric);
    default:
        return to_moment(value, buffer->type->kind, fixed);
    }
}

SkepOdbcFit skep_odbc_store(const SkepOdbcValue *value, const SkepOdbcBuffer *buffer,
                            SkepOdbcPieces *pieces)
{
    if (value->kind == SKEP_ODBC_KIND_NULL) {
        skep_odbc_store_integer(buffer->indicator, sizeof(SQLLEN), SQL_NULL_DATA);
        return buffer->indicator != NULL ? SKEP_ODBC_EXACT : SKEP_ODBC_NO_INDICATOR;
    }
    if (skep_odbc_varies(buffer->type->kind))
        return store_varying(value, buffer, pieces);
    Fixed fixed;
    SkepOdbcFit fit = to_fixed(value, buffer, &fixed);
    if (!skep_odbc_gave_value(fit))
        return fit;
    if (buffer->data != NULL)
        memcpy(buffer->data, &fixed, buffer->type->size);
    store_length(buffer, (SQLLEN) buffer->type->size);
    return fit;
}

static SkepOdbcFit write_decimal(SkepInt128 scaled, int scale, GString *room)
{
    if (scale < -SKEP_ODBC_MAX_PRECISION || scale > SKEP_ODBC_MAX_PRECISION)
        return SKEP_ODBC_OUT_OF_RANGE;
    char text[SKEP_SCALAR_TEXT_SIZE];
    g_string_append_len(room, text, (gssize) skep_write_decimal(text, scaled, MAX(scale, 0)));
    for (; scale < 0; scale++)
        g_string_append_c(room, '0');
    return SKEP_ODBC_EXACT;
}

/* The standard takes the scale from the descriptor, but many programs set only the struct's. */
static SkepOdbcFit write_numeric(const SQL_NUMERIC_STRUCT *numeric, int scale, GString *room)
{
    SkepUInt128 magnitude;
    memcpy(&magnitude, numeric->val, sizeof magnitude);
    if (magnitude >= (SkepUInt128) skep_powers_of_ten[SKEP_ODBC_MAX_PRECISION])
        return SKEP_ODBC_OUT_OF_RANGE;
    SkepInt128 scaled = numeric->sign == 1 ? (SkepInt128) magnitude : -(SkepInt128) magnitude;
    return write_decimal(scaled, scale != 0 ? scale : numeric->scale, room);
}

static SkepOdbcFit write_moment(const Fixed *fixed, SkepOdbcKind kind, GString *room)
{
    const SQL_TIMESTAMP_STRUCT *moment = &fixed->timestamp;
    if (kind == SKEP_ODBC_KIND_TIME) {
        g_string_printf(room, "%02d:%02d:%02d", fixed->time.hour, fixed->time.minute,
                        fixed->time.second);
        return SKEP_ODBC_EXACT;
    }
    g_string_printf(room, "%.4d-%02d-%02d", moment->year, moment->month, moment->day);
    if (kind == SKEP_ODBC_KIND_DATE)
        return SKEP_ODBC_EXACT;
    g_string_append_printf(room, " %02d:%02d:%02d", moment->hour, moment->minute, moment->second);
    if (moment->fraction != 0) {
        g_string_append_printf(room, ".%09u", moment->fraction);
        while (room->str[room->len - 1] == '0')
            g_string_truncate(room, room->len - 1);
    }
    return moment->fraction < NANOSECONDS_PER_SECOND ? SKEP_ODBC_EXACT : SKEP_ODBC_MOMENT_OVERFLOW;
}

static SkepOdbcFit write_wide(SkepCell data, GString *room)
{
    size_t length = 0;
    g_autofree char *text = skep_odbc_from_utf16(data.text, data.length, &length);
    if (text == NULL)
        return SKEP_ODBC_MALFORMED;
    g_string_append_len(room, text, (gssize) length);
    return SKEP_ODBC_EXACT;
}

static SkepOdbcFit load_integer(const SkepOdbcCType *type, SkepInt128 bits, GString *room,
                                SkepOdbcValue *value)
{
    bool is_negative = !type->is_unsigned && bits >> (8 * type->size - 1) != 0;
    SkepInt128 integer = is_negative ? bits - ((SkepInt128) 1 << 8 * type->size) : bits;
    if (integer <= INT64_MAX) {
        value->integer = (int64_t) integer;
        return SKEP_ODBC_EXACT;
    }
    SkepOdbcFit fit = write_decimal(integer, 0, room);
    *value = (SkepOdbcValue){ SKEP_ODBC_KIND_DECIMAL, .text = { room->str, room->len } };
    return fit;
}

SkepOdbcFit skep_odbc_load(const SkepOdbcBuffer *buffer, SkepCell data, GString *room,
                           SkepOdbcValue *value)
{
    const SkepOdbcCType *type = buffer->type;
    *value = (SkepOdbcValue){ type->kind, .text = data };
    if (type->id == SQL_C_CHAR || type->id == SQL_C_BINARY)
        return SKEP_ODBC_EXACT;
    Fixed fixed;
    memset(&fixed, 0, sizeof fixed);
    if (!skep_odbc_varies(type->kind))
        memcpy(&fixed, data.text, MIN(type->size, data.length));
    g_string_truncate(room, 0);
    SkepOdbcFit fit = SKEP_ODBC_EXACT;
    switch (type->kind) {
    case SKEP_ODBC_KIND_BIT:
    case SKEP_ODBC_KIND_INTEGER:
        return load_integer(type, fixed.integer, room, value);
    case SKEP_ODBC_KIND_FLOAT:
    case SKEP_ODBC_KIND_DOUBLE:
        value->real = type->kind == SKEP_ODBC_KIND_FLOAT ? fixed.single : fixed.real;
        return SKEP_ODBC_EXACT;
    case SKEP_ODBC_KIND_DECIMAL:
        fit = write_numeric(&fixed.numeric, buffer->scale, room);
        break;
    case SKEP_ODBC_KIND_TEXT:
        fit = write_wide(data, room);
        break;
    default:
        fit = write_moment(&fixed, type->kind, room);
    }
    value->text = (SkepCell){ room->str, room->len };
    return fit;
}
