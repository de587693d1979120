/* arguments.c - text and answers in the application's memory. */
#include "clients/odbc/arguments.h"

#define REPLACEMENT_CHARACTER 0xfffd

size_t skep_odbc_measure_text(const void *text, size_t unit)
{
    if (unit == 1)
        return strlen(text);
    size_t n_bytes = 0;
    while (memcmp((const char *) text + n_bytes, &(SQLWCHAR){ 0 }, unit) != 0)
        n_bytes += unit;
    return n_bytes;
}

char *skep_odbc_from_utf16(const void *text, size_t n_bytes, size_t *length)
{
    return g_convert(text, (gssize) n_bytes, "UTF-8", "UTF-16LE", NULL, length, NULL);
}

/* GLib's own conversion stops at a NUL, and allocates for each value. */
void skep_odbc_to_utf16(const char *text, size_t length, GString *wide)
{
    g_string_set_size(wide, length * sizeof(SQLWCHAR));
    SQLWCHAR *next = (SQLWCHAR *) wide->str;
    for (const char *end = text + length; text < end;) {
        if ((unsigned char) *text < 0x80) {
            *next++ = *text++;
            continue;
        }
        gunichar character = g_utf8_get_char_validated(text, end - text);
        bool is_valid = g_unichar_validate(character);
        text = is_valid ? g_utf8_next_char(text) : text + 1;
        if (is_valid && character > 0xffff) {
            *next++ = 0xd800 + ((character - 0x10000) >> 10);
            character = 0xdc00 + (character & 0x3ff);
        }
        *next++ = is_valid ? character : REPLACEMENT_CHARACTER;
    }
    wide->len = (char *) next - wide->str;
}

bool skep_odbc_take_text(SQLHANDLE handle, SkepOdbcInput input, char **text)
{
    *text = NULL;
    if (input.text == NULL)
        return true;
    if (input.length < 0 && input.length != SQL_NTS) {
        skep_odbc_report(handle, "HY090", "A text's length is negative.");
        return false;
    }
    size_t length = input.length == SQL_NTS ? skep_odbc_measure_text(input.text, input.unit)
                                            : input.length * input.unit;
    *text = input.unit == 1 ? g_string_free(g_string_new_len(input.text, (gssize) length), false)
                            : skep_odbc_from_utf16(input.text, length, &length);
    /* Some programs count the NUL at the end. */
    while (*text != NULL && length > 0 && (*text)[length - 1] == '\0')
        length--;
    if (*text != NULL && g_utf8_validate_len(*text, length, NULL))
        return true;
    skep_odbc_report(handle, "22021", "A text is not valid %s, or has a NUL in it.",
                     input.unit == 1 ? "UTF-8" : "UTF-16");
    return false;
}

void skep_odbc_store_integer(void *place, size_t size, uint64_t value)
{
    if (place != NULL)
        memcpy(place, &value, size); /* little-endian */
}

static bool store_text(const char *text, SkepOdbcOutput output, size_t *length)
{
    g_autoptr(GString) encoded = g_string_new(text);
    if (output.unit > 1)
        skep_odbc_to_utf16(text, strlen(text), encoded);
    *length = output.counts_bytes ? encoded->len : encoded->len / output.unit;
    if (output.buffer == NULL)
        return true;
    size_t n_units = MAX(output.capacity, 0) / (output.counts_bytes ? output.unit : 1);
    if (n_units == 0)
        return false;
    size_t n_bytes = MIN(encoded->len, (n_units - 1) * output.unit);
    memcpy(output.buffer, encoded->str, n_bytes);
    memset((char *) output.buffer + n_bytes, 0, output.unit);
    return n_bytes == encoded->len;
}

bool skep_odbc_store_answer(SkepOdbcAnswer answer, SkepOdbcOutput output)
{
    size_t length = answer.size;
    bool fitted =
        answer.size > 0 || store_text(answer.text != NULL ? answer.text : "", output, &length);
    skep_odbc_store_integer(output.buffer, answer.size, answer.number);
    skep_odbc_store_integer(output.short_length, sizeof(SQLSMALLINT), MIN(length, INT16_MAX));
    skep_odbc_store_integer(output.length, sizeof(SQLINTEGER), length);
    return fitted;
}

SQLRETURN skep_odbc_give(SQLHANDLE handle, SkepOdbcAnswer answer, SkepOdbcOutput output)
{
    if (skep_odbc_store_answer(answer, output))
        return SQL_SUCCESS;
    return skep_odbc_report(handle, "01004", "The text was cut to fit its buffer.");
}

SQLRETURN skep_odbc_give_text(SQLHANDLE handle, const char *text, SkepOdbcOutput output)
{
    return skep_odbc_give(handle, (SkepOdbcAnswer) SKEP_ODBC_TEXT(text), output);
}
