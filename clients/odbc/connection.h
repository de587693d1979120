/* connection.h - one session on the server.
 *
 * A client runs one statement at a time, so a statement borrows one for as long as its cursor is
 * open. When none is idle, the session gets another link. */
#pragma once

#include "clients/odbc/arguments.h"
#include "clients/odbc/options.h"
#include "thrift/client/client.h"

typedef struct {
    SkepOdbcHandle handle;
    SkepOdbcOptions options;
    SkepClient *session; /* NULL until it is connected */
    char *server_name, *server_version;
    SQLUINTEGER access_mode, login_timeout_seconds;
    bool takes_identifiers; /* for new statements */
    bool wants_transactions;
    _Atomic bool has_changes; /* since the last commit or rollback */
    _Atomic bool is_dead;

    GMutex lock; /* of these lists, which statements use from their own threads */
    GSList *idle_clients;
    GSList *statements;
    GSList *descriptors; /* that the application allocated */
} SkepOdbcConnection;

SkepOdbcConnection *skep_odbc_connection_new(void);
void skep_odbc_connection_free(SkepOdbcConnection *connection);

SQLRETURN skep_odbc_connect(SkepOdbcConnection *connection, SkepOdbcInput data_source,
                            SkepOdbcInput user, SkepOdbcInput password);
SQLRETURN skep_odbc_connect_by_string(SkepOdbcConnection *connection, SkepOdbcInput string,
                                      SkepOdbcOutput completed);
SQLRETURN skep_odbc_disconnect(SkepOdbcConnection *connection);
SQLRETURN skep_odbc_end_transaction(SkepOdbcConnection *connection, bool commits);

SQLRETURN skep_odbc_get_connection_attribute(SkepOdbcConnection *connection, int attribute,
                                             SkepOdbcOutput output);
SQLRETURN skep_odbc_set_connection_attribute(SkepOdbcConnection *connection, int attribute,
                                             SQLULEN value);
SQLRETURN skep_odbc_get_info(SkepOdbcConnection *connection, int type, SkepOdbcOutput output);
SQLRETURN skep_odbc_native_sql(SkepOdbcConnection *connection, SkepOdbcInput sql,
                               SkepOdbcOutput output);

/* For one of the lists. */
void skep_odbc_connection_add(SkepOdbcConnection *connection, GSList **list, void *item);
void skep_odbc_connection_remove(SkepOdbcConnection *connection, GSList **list, void *item);

/* NULL after reporting a failure to `handle`. It goes back to `idle_clients`. */
SkepClient *skep_odbc_borrow_client(SkepOdbcConnection *connection, SQLHANDLE handle);
/* Reports a client's error to `handle`. */
SQLRETURN skep_odbc_report_error(SkepOdbcConnection *connection, SQLHANDLE handle,
                                 const GError *error);
