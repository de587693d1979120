/* client.h - a session on a HiveServer2 server, Skep or another, with one statement at a time.
 *
 * Order: open; then any number of: start, rows until the end, finish; close. It blocks, and belongs
 * to one thread, except that any thread may cancel. */
#pragma once

#include "thrift/client/link.h"
#include "thrift/client/row_reader.h"

/* The domain of the errors that the server reported. After any other, the link may be broken. */
#define SKEP_SERVER_ERROR (skep_server_error_quark())
GQuark skep_server_error_quark(void);
/* Empty if the server gave none. */
const char *skep_server_error_sqlstate(const GError *error);

typedef struct SkepClient SkepClient;

/* A decimal's digits, or a CHAR's or VARCHAR's length; otherwise zeros. */
typedef struct {
    int32_t size, scale;
} SkepColumnSize;

/* Of the statement that has been started. */
typedef struct {
    size_t n_columns; /* 0 if it has no result */
    char **names;
    SkepTTypeId *types;
    SkepColumnSize *sizes;
    int64_t n_modified_rows; /* or -1 */
} SkepOutcome;

/* Takes the link. */
SkepClient *skep_client_open(SkepLink *link, const SkepUrl *url, GError **error);
/* Another client in the same session, on a link of its own, for a statement beside this one's. Any
 * thread may ask for it. It must be closed first. */
SkepClient *skep_client_branch(const SkepClient *client, GError **error);
void skep_client_close(SkepClient *client);

/* Not while an operation is open. The caller frees the text. */
char *skep_client_get_info(SkepClient *client, SkepTGetInfoType type, GError **error);
/* For the statements that follow; 0 is no limit. The server enforces it. */
void skep_client_set_timeout(SkepClient *client, int64_t seconds);

/* Called after each answer about the state of an operation that is waited for. It may cancel that,
 * or read its log. */
typedef bool (*SkepPollObserver)(void *data, GError **error);
void skep_client_observe(SkepClient *client, SkepPollObserver observer, void *data);
/* Gives the lines that are new. A server that keeps no log has none. */
bool skep_client_read_log(SkepClient *client, void (*take_line)(void *data, SkepCell line),
                          void *data, GError **error);

/* These start an operation, and wait until it has rows or has ended. */
const SkepOutcome *skep_client_execute(SkepClient *client, const char *sql, GError **error);
/* A NULL pattern matches all. */
const SkepOutcome *skep_client_search_schemas(SkepClient *client, GError **error);
const SkepOutcome *skep_client_search_tables(SkepClient *client, const char *schema,
                                             const char *table, GError **error);
const SkepOutcome *skep_client_search_columns(SkepClient *client, const char *schema,
                                              const char *table, const char *column,
                                              GError **error);

/* Sets *cells to NULL after the last row. The next batch is on its way while this one is read. */
bool skep_client_next_row(SkepClient *client, const SkepCell **cells, GError **error);
bool skep_client_next_values(SkepClient *client, const SkepWireValue **values, GError **error);
/* Closes the operation, whether it succeeded or not. */
void skep_client_finish(SkepClient *client);

/* How much of the operation is done, from 0 to 1; negative unless the server says. Any thread may
 * ask. */
double skep_client_get_progress(const SkepClient *client);

/* Stops the operation, if there is one, through a second link. */
void skep_client_cancel(SkepClient *client);
