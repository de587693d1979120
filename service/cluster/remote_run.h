/* remote_run.h - an operation's statement, run on the Spark cluster.
 *
 * It has a thread and a session there of its own, and is never tried a second time. Order: new;
 * start; the sink's finish; free. Waking is safe from any thread until it is freed. */
#pragma once

#include "query/hand_over.h"
#include "service/operation/operation.h"

typedef struct SkepRemoteRun SkepRemoteRun;

/* The context, whose `canceled` it heeds, and the hand-over must outlive it. */
SkepRemoteRun *skep_remote_run_new(SkepOperation *operation, const SkepContext *context,
                                   const SkepHandOver *hand_over);
void skep_remote_run_free(SkepRemoteRun *run);

/* Gives the operation its schema, rows and log, and calls only the sink's `finish`. */
void skep_remote_run_start(SkepRemoteRun *run, SkepSink *sink);
/* After a cancel, or when the operation takes rows again. */
void skep_remote_run_wake(SkepRemoteRun *run);
/* The cluster's own words, if it was the cluster that failed the statement; else NULL. */
const char *skep_remote_run_get_error_text(const SkepRemoteRun *run);
