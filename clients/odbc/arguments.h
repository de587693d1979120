/* arguments.h - text and answers in the application's memory. Narrow text is UTF-8 whatever the
 * locale, wide text is UTF-16, and inside the driver all is UTF-8. */
#pragma once

#include "clients/odbc/handle.h"

typedef struct {
    const void *text; /* may be NULL */
    SQLLEN length;    /* in units, or SQL_NTS */
    size_t unit;      /* the size of SQLCHAR or SQLWCHAR */
} SkepOdbcInput;

/* Any of its pointers may be NULL. */
typedef struct {
    void *buffer;
    SQLLEN capacity;
    size_t unit;
    bool counts_bytes; /* in the capacity and the length, and not units */
    SQLSMALLINT *short_length;
    SQLINTEGER *length;
} SkepOdbcOutput;

/* The value of an attribute or a field. */
typedef struct {
    size_t size; /* of the number as the application takes it; 0 for text */
    SQLLEN number;
    const char *text;
} SkepOdbcAnswer;

#define SKEP_ODBC_TEXT(value)                                                                      \
    {                                                                                              \
        .text = (value)                                                                            \
    }
#define SKEP_ODBC_SHORT(value)                                                                     \
    {                                                                                              \
        sizeof(SQLSMALLINT), (value)                                                               \
    }
#define SKEP_ODBC_INTEGER(value)                                                                   \
    {                                                                                              \
        sizeof(SQLINTEGER), (value)                                                                \
    }
#define SKEP_ODBC_LONG(value)                                                                      \
    {                                                                                              \
        sizeof(SQLLEN), (SQLLEN) (value)                                                           \
    } /* or a pointer */

/* The bytes before the NUL. */
size_t skep_odbc_measure_text(const void *text, size_t unit);
/* NULL if it is not UTF-16. The caller frees it. */
char *skep_odbc_from_utf16(const void *text, size_t n_bytes, size_t *length);
/* Replaces `wide`. A byte that is not UTF-8 becomes U+FFFD. */
void skep_odbc_to_utf16(const char *text, size_t length, GString *wide);

/* Sets *text, which the caller frees, to NULL for a null pointer. */
bool skep_odbc_take_text(SQLHANDLE handle, SkepOdbcInput input, char **text);

void skep_odbc_store_integer(void *place, size_t size, uint64_t value);
/* Returns whether it fitted. */
bool skep_odbc_store_answer(SkepOdbcAnswer answer, SkepOdbcOutput output);
/* These two warn if it did not. */
SQLRETURN skep_odbc_give(SQLHANDLE handle, SkepOdbcAnswer answer, SkepOdbcOutput output);
SQLRETURN skep_odbc_give_text(SQLHANDLE handle, const char *text, SkepOdbcOutput output);
