/* result.c - hands the query's rows to its sink.
 *
 * Lanes turn batches into parcels side by side, and the parcels are delivered in the order of the
 * pipelines and their units. A lane that is ahead queues its parcels, and waits once too many are
 * queued; all lanes wait while the sink is blocked. */
#include "exec/planner.h"
#include "vector/expansion.h"
#include "vector/narrow.h"

#define MAX_QUEUED_PARCELS 96

typedef struct {
    GQueue parcels;
    bool ended;
} UnitParcels;

typedef struct {
    SkepOperator base;
    GMutex lock;
    GHashTable *units; /* by number, counted through all the pipelines */
    size_t first_unit; /* of the pipeline at hand */
    size_t n_units_ended;
    size_t due_unit;
    size_t n_queued;
    bool has_waiters;
    bool blocked;
    uint64_t n_resumes_seen; /* before the delivery that blocked */
} Result;

static UnitParcels *find_unit(Result *result, const SkepLane *lane)
{
    void *number = GSIZE_TO_POINTER(result->first_unit + lane->unit);
    UnitParcels *unit = g_hash_table_lookup(result->units, number);
    if (unit == NULL) {
        unit = g_new0(UnitParcels, 1);
        g_hash_table_insert(result->units, number, unit);
    }
    return unit;
}

static void deliver_due(Result *result)
{
    SkepExecution *execution = result->base.execution;
    result->blocked &= execution->n_resumes == result->n_resumes_seen;
    bool progressed = false;
    UnitParcels *unit;
    while (!result->blocked &&
           (unit = g_hash_table_lookup(result->units, GSIZE_TO_POINTER(result->due_unit)))) {
        if (unit->parcels.length > 0) {
            result->n_queued--;
            result->n_resumes_seen = execution->n_resumes;
            void *parcel = g_queue_pop_head(&unit->parcels);
            result->blocked =
                execution->sink->deliver(execution->sink, parcel) == SKEP_FLOW_BLOCKED;
        } else if (unit->ended) {
            g_hash_table_remove(result->units, GSIZE_TO_POINTER(result->due_unit++));
            progressed = true;
        } else {
            break;
        }
    }
    if (progressed && result->has_waiters) {
        result->has_waiters = false;
        skep_execution_wake(execution);
    }
}

static bool start_result(SkepOperator *self, size_t *n_units, GError **error)
{
    Result *result = (Result *) self;
    result->first_unit = result->n_units_ended;
    self->needs_order = self->execution->sink->deliver == NULL;
    return true;
}

static bool consume(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in, SkepBatch *out,
                    GError **error)
{
    Result *result = (Result *) self;
    SkepSink *sink = self->execution->sink;
    if (!skep_vectors_check_copy_size(in->columns, in->n_columns, in->n_rows, error))
        return false;
    SkepBatch batch = skep_batch_new(call->arena, in->n_rows, in->n_columns);
    for (size_t i = 0; i < in->n_columns; i++) {
        batch.columns[i] = in->columns[i];
        skep_vector_widen(call->arena, &batch.columns[i], in->n_rows);
    }
    void *parcel = NULL;
    if (!sink->consume(sink, call->lane->index, &batch, &parcel, error))
        return false;
    if (parcel != NULL) {
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&result->lock);
        g_queue_push_tail(&find_unit(result, call->lane)->parcels, parcel);
        result->n_queued++;
    }
    return true;
}

static bool must_wait(SkepOperator *self, const SkepLane *lane)
{
    Result *result = (Result *) self;
    if (self->execution->sink->deliver == NULL)
        return false;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&result->lock);
    deliver_due(result);
    bool is_ahead = result->first_unit + lane->unit != result->due_unit;
    bool crowded = is_ahead && result->n_queued >= MAX_QUEUED_PARCELS;
    result->has_waiters |= crowded;
    return result->blocked || crowded;
}

static void end_unit(SkepOperator *self, const SkepLane *lane)
{
    Result *result = (Result *) self;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&result->lock);
    find_unit(result, lane)->ended = true;
    result->n_units_ended++;
    deliver_due(result);
}

static void discard_queued(void *data)
{
    Result *result = data;
    SkepSink *sink = result->base.execution->sink;
    GHashTableIter units;
    void *value;
    g_hash_table_iter_init(&units, result->units);
    while (g_hash_table_iter_next(&units, NULL, &value)) {
        UnitParcels *unit = value;
        while (unit->parcels.length > 0)
            sink->discard(sink, g_queue_pop_head(&unit->parcels));
    }
    g_hash_table_unref(result->units);
    g_mutex_clear(&result->lock);
}

SkepOperator *skep_result_new(SkepPlanner *planner)
{
    Result *result = skep_operator_new(planner, sizeof(Result),
                                       (SkepOperator){ .start = start_result,
                                                       .process = consume,
                                                       .must_wait = must_wait,
                                                       .end_unit = end_unit });
    g_mutex_init(&result->lock);
    result->units = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return skep_arena_own(planner->execution->resources, result, discard_queued);
}

typedef struct {
    SkepStep step;
    Result *result;
} Flush;

static bool start_flush(SkepStep *step, GError **error)
{
    step->n_units = ((Flush *) step)->result->n_queued > 0;
    return true;
}

static SkepWork flush(SkepStep *step, SkepLane *lane, GError **error)
{
    Result *result = ((Flush *) step)->result;
    deliver_due(result);
    return result->n_queued > 0 ? SKEP_WORK_WAIT : SKEP_WORK_DONE;
}

void skep_result_add_flush(SkepPlanner *planner, SkepOperator *result)
{
    Flush *last = skep_new(planner->arena, Flush);
    *last = (Flush){ { .start = start_flush, .work = flush }, (Result *) result };
    skep_add_step(planner, &last->step);
}
