/* progress.c - how far an execution has come, for another thread to read.
 *
 * A pipeline weighs as much as the most rows that its source reads or an operator of it gives, and
 * its units are taken to be alike. */
#include "exec/operator.h"
#include "storage/relation.h"

#define FILE_BYTES_PER_ROW 16
/* What is left may be work that nobody has weighed. */
#define MOST_PROGRESS 0.99

static double count_rows(const SkepPlan *plan)
{
    if (plan->kind == SKEP_PLAN_RANGE)
        return ((double) plan->range.end - (double) plan->range.start) / (double) plan->range.step;
    if (plan->kind != SKEP_PLAN_SCAN)
        return plan->estimated_rows;
    const SkepRelation *relation = plan->scan.relation;
    double bytes = 0;
    for (size_t i = 0; i < relation->n_files; i++)
        bytes += (double) relation->files[i].status.identity.size;
    return bytes / FILE_BYTES_PER_ROW;
}

void skep_progress_expect(SkepStep *pipeline, const SkepOperator *source)
{
    SkepProgress *progress = &source->execution->progress;
    pipeline->weight = 1;
    for (const SkepOperator *each = source; each->next != NULL; each = each->next) {
        if (each->plan != NULL)
            pipeline->weight = MAX(pipeline->weight, count_rows(each->plan));
    }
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
