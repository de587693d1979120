/* query_log.h - the statements that are at work, the latest that have ended, and totals of all.
 *
 * Its lock is taken once as a statement begins and once as it ends, and never with an operation's
 * held. Everything here is safe from any thread, and nothing blocks. */
#pragma once

#include "service/monitor/query_record.h"

#define SKEP_N_DURATION_BOUNDS 12
extern const double skep_duration_bounds[SKEP_N_DURATION_BOUNDS]; /* seconds, ascending */

typedef struct {
    int64_t n_queries[SKEP_N_QUERY_STATES]; /* now, or for the ended since the start */
    /* Of the ended. */
    int64_t n_within[SKEP_N_DURATION_BOUNDS];
    int64_t microseconds, queued_microseconds;
    int64_t n_rows;
} SkepQueryTotals;

SkepQueryLog *skep_query_log_new(const SkepSettings *settings);
void skep_query_log_free(SkepQueryLog *log);

/* For an operation that has a text. The caller of either holds a reference to it. */
void skep_query_log_begin(SkepQueryLog *log, SkepOperation *operation);
void skep_query_log_end(SkepQueryLog *log, SkepOperation *operation);

/* Who looks. */
typedef struct {
    const char *user;
    bool is_administrator; /* sees everybody's, and not only their own */
    const char *address;   /* for the audit log; or NULL */
} SkepViewer;

bool skep_viewer_may_see(const SkepViewer *viewer, const char *user);

/* SkepQueryRecords: those at work, the oldest first, and then the ended, the latest first. */
GPtrArray *skep_query_log_list(SkepQueryLog *log, const SkepViewer *viewer);
SkepQueryTotals skep_query_log_total(SkepQueryLog *log);

/* Asks it to stop. Fails unless the viewer can see it, and it is at work. */
bool skep_query_log_kill(SkepQueryLog *log, const SkepViewer *viewer, const char *query_id,
                         GError **error);
