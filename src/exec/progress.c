/* progress.c - how far an execution has come, for another thread to read.
 *
 * A pipeline weighs about as much as its source has rows, and its units are taken to be alike. */
#include "exec/step.h"
#include "storage/relation.h"

#define FILE_BYTES_PER_ROW 16
/* What is left may be work that nobody has weighed. */
#define MOST_PROGRESS 0.99

static double weigh(const SkepPlan *source)
{
    if (source->kind == SKEP_PLAN_RANGE)
        return ((double) source->range.end - (double) source->range.start) /
               (double) source->range.step;
    if (source->kind != SKEP_PLAN_SCAN)
        return source->estimated_rows;
    const SkepRelation *relation = source->scan.relation;
    double bytes = 0;
    for (size_t i = 0; i < relation->n_files; i++)
        bytes += (double) relation->files[i].status.identity.size;
    return bytes / FILE_BYTES_PER_ROW;
}

void skep_progress_expect(SkepExecution *execution, SkepStep *pipeline)
{
    SkepProgress *progress = &execution->progress;
    pipeline->weight = pipeline->plan != NULL ? MAX(weigh(pipeline->plan), 1) : 1;
    progress->total = progress->total + pipeline->weight;
}

void skep_progress_enter(SkepExecution *execution, const SkepStep *step)
{
    SkepProgress *progress = &execution->progress;
    double before = progress->before + progress->of_step;
    progress->of_step = step->weight;
    progress->n_units = step->n_units;
    progress->before = before;
}

double skep_execution_get_progress(const SkepExecution *execution)
{
    const SkepProgress *progress = &execution->progress;
    double done = progress->before;
    double n_units = (double) progress->n_units;
    double n_units_done = (double) execution->next_unit - (double) execution->n_working;
    if (n_units > 0)
        done += progress->of_step * CLAMP(n_units_done / n_units, 0, 1);
    return MIN(done / MAX(progress->total, 1), MOST_PROGRESS);
}
