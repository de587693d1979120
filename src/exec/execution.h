/* execution.h - runs an optimized plan on the scheduler's threads, into a sink.
 *
 * Order: new; start; the sink's finish. It lives in the context's arena, and has given back all
 * that its operators held by the time the sink is finished. */
#pragma once

#include "base/scheduler.h"
#include "exec/profile.h"
#include "plan/plan.h"
#include "vector/sink.h"

typedef struct SkepExecution SkepExecution;

extern const SkepSetting skep_setting_threads; /* skep.execution.threads */

/* How many workers a statement's sink may be called by. */
size_t skep_execution_count_workers(const SkepContext *context, const SkepScheduler *scheduler);

/* With `profile`, it counts each node's rows and time. */
SkepExecution *skep_execution_new(SkepContext *context, SkepScheduler *scheduler,
                                  const SkepPlan *optimized, bool profile, GError **error);

/* A plan that reads no files starts on the calling thread, and may end there. */
void skep_execution_start(SkepExecution *execution, SkepSink *sink);
/* After the sink blocked, and after the context was canceled. Safe from any thread. */
void skep_execution_resume(SkepExecution *execution);

/* Both are safe from any thread. The profile is NULL unless it is profiled, and the progress is a
 * guess from 0 to 1. */
SkepProfile *skep_execution_get_profile(const SkepExecution *execution);
double skep_execution_get_progress(const SkepExecution *execution);

/* A SkepPlanAnnotator whose data is a profiled execution that has ended. */
void skep_execution_annotate(GString *text, const SkepPlan *plan, void *execution);
