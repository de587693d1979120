/* pipeline.c - pushes a source's batches through a chain of operators.
 *
 * An operator that has more to give for its input is called again before anything upstream of it,
 * so its input stays valid. All of that state lies in the calls, and so a lane can stop between any
 * two batches and go on later. */
#include "exec/operator.h"

typedef struct {
    SkepStep step;
    SkepOperator **operators;
    size_t n_operators;
    SkepBatch **outputs; /* for each lane, of each operator */
} Pipeline;

SkepBatch skep_batch_new(SkepArena *arena, size_t n_rows, size_t n_columns)
{
    return (SkepBatch){ n_rows, n_columns, skep_new_unset(arena, SkepVector, n_columns) };
}

SkepBatch skep_batch_pick(SkepArena *arena, const SkepBatch *batch, const size_t *places,
                          size_t n_places)
{
    SkepBatch picked = skep_batch_new(arena, batch->n_rows, n_places);
    for (size_t i = 0; i < n_places; i++)
        picked.columns[i] = batch->columns[places[i]];
    return picked;
}

SkepBatch skep_batch_slice(SkepArena *arena, const SkepBatch *batch, size_t first_row,
                           size_t n_rows)
{
    SkepBatch slice = skep_batch_new(arena, n_rows, batch->n_columns);
    for (size_t i = 0; i < batch->n_columns; i++)
        slice.columns[i] = skep_vector_slice(arena, &batch->columns[i], first_row, n_rows);
    return slice;
}

SkepOperatorCall *skep_operator_call(SkepOperator *self, size_t lane)
{
    if (G_LIKELY(self->calls[lane] != NULL))
        return self->calls[lane];
    SkepMemory *memory = self->execution->context->memory;
    SkepArena *lasting = skep_arena_new(memory);
    SkepOperatorCall *call = skep_new(lasting, SkepOperatorCall);
    call->lane = &self->execution->lanes[lane];
    call->lasting = lasting;
    call->arena = skep_arena_new(memory);
    call->state = skep_arena_alloc_zeroed(lasting, self->state_size);
    if (self->open != NULL)
        self->open(self, call);
    self->calls[lane] = call;
    return call;
}

SkepArena *skep_operator_new_arena(SkepOperatorCall *call)
{
    return skep_arena_own(call->lasting, skep_arena_new(call->lasting->memory),
                          (GDestroyNotify) skep_arena_free);
}

static void move_figures_to_profile(SkepOperator *self, SkepOperatorCall *call)
{
    skep_profile_add(self->execution, self->plan, self->next != NULL ? call->n_rows : -1,
                     call->nanoseconds);
    call->n_rows = call->nanoseconds = 0;
}

void skep_operator_release(SkepOperator *self)
{
    for (size_t lane = 0; lane < self->execution->n_lanes; lane++) {
        SkepOperatorCall *call = g_steal_pointer(&self->calls[lane]);
        if (call == NULL)
            continue;
        move_figures_to_profile(self, call);
        skep_arena_free(call->arena);
        skep_arena_free(call->lasting);
    }
}

bool skep_chain_is_satisfied(const SkepOperator *first)
{
    while (first != NULL && !first->satisfied)
        first = first->next;
    return first != NULL;
}

static bool start_pipeline(SkepStep *step, GError **error)
{
    Pipeline *pipeline = (Pipeline *) step;
    const SkepOperator *source = pipeline->operators[0];
    /* The source comes last: it need not start if nothing wants its rows. */
    for (size_t i = pipeline->n_operators; i-- > 0;) {
        SkepOperator *self = pipeline->operators[i];
        if (self->start != NULL && !self->start(self, &step->n_units, error))
            return false;
        if (self->satisfied)
            return true;
        step->serial |= self->serial || (self->needs_order && source->sorted);
        step->starts_alone |= self->stops_early;
    }
    return true;
}

/* The last operator that has more to give; n_operators if none has. */
static size_t find_pending(const Pipeline *pipeline, size_t lane)
{
    for (size_t i = pipeline->n_operators; i-- > 0;) {
        const SkepOperatorCall *call = pipeline->operators[i]->calls[lane];
        if (call != NULL && call->more)
            return i;
    }
    return pipeline->n_operators;
}

/* Takes one batch from the operator `first` as far down the chain as it goes. */
static bool push(Pipeline *pipeline, const SkepLane *lane, size_t first, bool again, GError **error)
{
    SkepBatch *outputs = pipeline->outputs[lane->index];
    for (size_t i = first; i < pipeline->n_operators; i++) {
        SkepOperator *self = pipeline->operators[i];
        SkepOperatorCall *call = skep_operator_call(self, lane->index);
        skep_arena_reset(call->arena);
        call->again = again && i == first;
        call->more = false;
        outputs[i] = (SkepBatch){ 0 };
        int64_t began = skep_profile_clock(lane->execution);
        if (!self->process(self, call, i == 0 ? NULL : &outputs[i - 1], &outputs[i], error))
            return false;
        call->nanoseconds += skep_profile_clock(lane->execution) - began;
        call->n_rows += (int64_t) outputs[i].n_rows;
        if (outputs[i].n_rows == 0)
            break;
    }
    return true;
}

static void update_profile(const Pipeline *pipeline, const SkepLane *lane)
{
    for (size_t i = 0; i < pipeline->n_operators; i++) {
        SkepOperator *self = pipeline->operators[i];
        if (self->calls[lane->index] != NULL)
            move_figures_to_profile(self, self->calls[lane->index]);
    }
}

static SkepWork run_unit(SkepStep *step, SkepLane *lane, GError **error)
{
    Pipeline *pipeline = (Pipeline *) step;
    SkepOperator *last = pipeline->operators[pipeline->n_operators - 1];
    if (!lane->in_unit) {
        pipeline->outputs[lane->index] =
            skep_new_array(lane->scratch, SkepBatch, pipeline->n_operators);
        if (!push(pipeline, lane, 0, false, error))
            return SKEP_WORK_FAILED;
    }
    for (;;) {
        size_t pending = find_pending(pipeline, lane->index);
        if (pending < pipeline->n_operators &&
            skep_chain_is_satisfied(pipeline->operators[pending])) {
            pipeline->operators[pending]->calls[lane->index]->more = false;
            continue;
        }
        if (!skep_execution_check(lane->execution, error))
            return SKEP_WORK_FAILED;
        SkepOperatorCall *source = pipeline->operators[0]->calls[lane->index];
        if (source->waits) {
            source->waits = false;
            return SKEP_WORK_WAIT;
        }
        if (last->must_wait != NULL && last->must_wait(last, lane))
            return SKEP_WORK_WAIT;
        if (pending == pipeline->n_operators)
            break;
        if (!push(pipeline, lane, pending, true, error))
            return SKEP_WORK_FAILED;
        if (skep_lane_should_yield(lane))
            return SKEP_WORK_YIELD;
    }
    if (lane->execution->profile != NULL)
        update_profile(pipeline, lane);
    if (last->end_unit != NULL)
        last->end_unit(last, lane);
    if (skep_chain_is_satisfied(pipeline->operators[0]))
        step->stopped = true;
    return SKEP_WORK_DONE;
}

SkepStep *skep_pipeline_new(SkepArena *arena, SkepOperator *source)
{
    Pipeline *pipeline = skep_new(arena, Pipeline);
    pipeline->step = (SkepStep){ .plan = source->plan, .start = start_pipeline, .work = run_unit };
    for (SkepOperator *each = source; each != NULL; each = each->next) {
        pipeline->operators = skep_arena_grow_array(arena, pipeline->operators,
                                                    pipeline->n_operators, sizeof(SkepOperator *));
        pipeline->operators[pipeline->n_operators++] = each;
    }
    pipeline->outputs = skep_new_array(arena, SkepBatch *, source->execution->n_lanes);
    skep_progress_expect(&pipeline->step, source);
    return &pipeline->step;
}
