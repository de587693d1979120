/* literals.c - a parameter's value as SQL. */
#include "clients/odbc/literals.h"

#include "types/cursor.h"
#include "types/text.h"

#define NANOSECONDS_PER_MICROSECOND 1000

static void append_bytes(GString *sql, SkepCell bytes)
{
    skep_odbc_append_hex(g_string_append(sql, "X'"), bytes);
    g_string_append_c(sql, '\'');
}

/* What a backslash or a doubled quote means depends on settings, so such text goes as its bytes. */
static void append_text(GString *sql, SkepCell text)
{
    bool is_plain = g_utf8_validate_len(text.text, text.length, NULL) &&
                    memchr(text.text, '\'', text.length) == NULL &&
                    memchr(text.text, '\\', text.length) == NULL &&
                    memmem(text.text, text.length, "${", 2) == NULL;
    if (is_plain) {
        g_string_append_len(g_string_append_c(sql, '\''), text.text, (gssize) text.length);
        g_string_append_c(sql, '\'');
    } else {
        append_bytes(g_string_append(sql, "CAST("), text);
        g_string_append(sql, " AS STRING)");
    }
}

/* Text is read as hexadecimal digits. */
static SkepOdbcFit append_binary(GString *sql, const SkepOdbcValue *value)
{
    if (value->kind == SKEP_ODBC_KIND_BINARY) {
        append_bytes(sql, value->text);
        return SKEP_ODBC_EXACT;
    }
    if (value->kind != SKEP_ODBC_KIND_TEXT)
        return SKEP_ODBC_FORBIDDEN;
    for (size_t i = 0; i < value->text.length; i++) {
        if (!g_ascii_isxdigit(value->text.text[i]))
            return SKEP_ODBC_MALFORMED;
    }
    g_string_append_len(g_string_append(sql, "X'"), value->text.text, (gssize) value->text.length);
    g_string_append_c(sql, '\'');
    return value->text.length % 2 == 0 ? SKEP_ODBC_EXACT : SKEP_ODBC_MALFORMED;
}

/* The cast gives it its type, and keeps ORDER BY from reading it as a position. */
static SkepOdbcFit append_integer(GString *sql, const SkepOdbcValue *value,
                                  const SkepOdbcSqlType *type)
{
    SkepInt128 integer;
    SkepOdbcFit fit = skep_odbc_value_integer(value, skep_odbc_c_type(type->c_type), &integer);
    if (type->kind == SKEP_ODBC_KIND_BIT)
        g_string_append(sql, integer != 0 ? "TRUE" : "FALSE");
    else
        g_string_append_printf(sql, "CAST(%" G_GINT64_FORMAT " AS %s)", (int64_t) integer,
                               type->name);
    return fit == SKEP_ODBC_CUT_FRACTION ? SKEP_ODBC_WOULD_CUT : fit;
}

static SkepOdbcFit append_real(GString *sql, const SkepOdbcValue *value,
                               const SkepOdbcSqlType *type)
{
    double real;
    SkepOdbcFit fit = skep_odbc_value_real(value, type->kind, &real);
    char text[SKEP_SCALAR_TEXT_SIZE];
    g_string_append_printf(sql, "CAST('%.*s' AS %s)", (int) skep_write_double(text, real), text,
                           type->name);
    return fit;
}

/* It keeps all its digits, whatever precision and scale were bound. */
static SkepOdbcFit append_decimal(GString *sql, const SkepOdbcValue *value)
{
    SkepInt128 whole;
    SkepOdbcFit fit = skep_odbc_value_scaled(value, 0, &whole);
    if (!skep_odbc_gave_value(fit))
        return fit;
    char room[SKEP_SCALAR_TEXT_SIZE];
    SkepCell text = skep_odbc_value_text(value, room);
    SkepCursor number = skep_cursor_trimmed(text.text, text.length);
    g_string_append_printf(sql, "(%.*sBD)", (int) skep_cursor_left(&number), number.next);
    return SKEP_ODBC_EXACT;
}

static SkepOdbcFit append_moment(GString *sql, const SkepOdbcValue *value, SkepOdbcKind kind)
{
    SQL_TIMESTAMP_STRUCT moment;
    SkepOdbcFit fit = skep_odbc_value_moment(value, kind, &moment);
    if (!skep_odbc_gave_value(fit))
        return fit;
    if ((fit == SKEP_ODBC_CUT_FRACTION && kind == SKEP_ODBC_KIND_DATE) ||
        moment.fraction % NANOSECONDS_PER_MICROSECOND != 0)
        return SKEP_ODBC_MOMENT_OVERFLOW;
    g_string_append(sql, skep_odbc_literal_prefix(kind));
    if (kind != SKEP_ODBC_KIND_TIME)
        g_string_append_printf(sql, "%.4d-%02d-%02d", moment.year, moment.month, moment.day);
    if (kind == SKEP_ODBC_KIND_TIMESTAMP)
        g_string_append_c(sql, ' ');
    if (kind != SKEP_ODBC_KIND_DATE)
        g_string_append_printf(sql, "%02d:%02d:%02d.%06u", moment.hour, moment.minute,
                               moment.second, moment.fraction / NANOSECONDS_PER_MICROSECOND);
    g_string_append_c(sql, '\'');
    return SKEP_ODBC_EXACT;
}

SkepOdbcFit skep_odbc_append_literal(GString *sql, const SkepOdbcValue *value,
                                     const SkepOdbcSqlType *type)
{
    if (value->kind == SKEP_ODBC_KIND_NULL) {
        g_string_append(sql, "NULL");
        return SKEP_ODBC_EXACT;
    }
    char room[SKEP_SCALAR_TEXT_SIZE];
    switch (type->kind) {
    case SKEP_ODBC_KIND_TEXT:
        append_text(sql, skep_odbc_value_text(value, room));
        return SKEP_ODBC_EXACT;
    case SKEP_ODBC_KIND_BINARY:
        return append_binary(sql, value);
    case SKEP_ODBC_KIND_BIT:
    case SKEP_ODBC_KIND_INTEGER:
        return append_integer(sql, value, type);
    case SKEP_ODBC_KIND_FLOAT:
    case SKEP_ODBC_KIND_DOUBLE:
        return append_real(sql, value, type);
    case SKEP_ODBC_KIND_DECIMAL:
        return append_decimal(sql, value);
    default:
        return append_moment(sql, value, type->kind);
    }
}
