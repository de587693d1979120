/* options.h - a connection's options, from its connection string and from its DSN in odbc.ini. */
#pragma once

#include "clients/odbc/types.h"
#include "thrift/client/url.h"

typedef struct {
    SkepUrl *url;
    char *data_source;
    SQLULEN unbounded_size; /* the size that a STRING or BINARY column is said to have */
} SkepOdbcOptions;

/* The options must be cleared, whether it succeeds or not. */
bool skep_odbc_options_read(SkepOdbcOptions *options, SQLHANDLE handle,
                            const char *connection_string);
void skep_odbc_options_clear(SkepOdbcOptions *options);

/* Adds "key={value};", unless the value is NULL or empty. */
void skep_odbc_append_option(GString *connection_string, const char *key, const char *value);
