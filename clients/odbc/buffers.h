/* buffers.h - values into and out of the application's buffers, which need not be aligned. */
#pragma once

#include "clients/odbc/value.h"

/* Any of its pointers may be NULL. */
typedef struct {
    const SkepOdbcCType *type;
    void *data;
    SQLLEN capacity;            /* in bytes, of text and binary */
    SQLLEN *length, *indicator; /* most often the same */
    int precision, scale;       /* of SQL_C_NUMERIC */
} SkepOdbcBuffer;

/* Text or bytes in the form that a buffer takes, so that they are encoded once however many pieces
 * they go in. */
typedef struct {
    SkepCell rest;
    GString *text, *wide; /* where `rest` may point */
} SkepOdbcPieces;

/* After SKEP_ODBC_CUT_TEXT, what did not fit is left in `pieces`. */
SkepOdbcFit skep_odbc_store(const SkepOdbcValue *value, const SkepOdbcBuffer *buffer,
                            SkepOdbcPieces *pieces);
SkepOdbcFit skep_odbc_store_piece(const SkepOdbcBuffer *buffer, SkepOdbcPieces *pieces);

/* Reads `data`, which has the buffer's type. The value may point into it, or into `room`. */
SkepOdbcFit skep_odbc_load(const SkepOdbcBuffer *buffer, SkepCell data, GString *room,
                           SkepOdbcValue *value);
