/* command_queries.c - runs the queries that commands ask for, while the command's thread waits. */
#include "query/stages.h"
#include "types/lengths.h"

static bool relay_batch(SkepSink *sink, size_t worker, const SkepBatch *batch, void **parcel,
                        GError **error)
{
    SkepSink *target = ((SkepRelay *) sink)->target;
    return target->consume(target, worker, batch, parcel, error);
}

static SkepFlow relay_delivery(SkepSink *sink, void *parcel)
{
    SkepSink *target = ((SkepRelay *) sink)->target;
    return target->deliver(target, parcel);
}

static void relay_discard(SkepSink *sink, void *parcel)
{
    SkepSink *target = ((SkepRelay *) sink)->target;
    target->discard(target, parcel);
}

SkepRelay skep_relay(SkepQueryExecution *execution, SkepSink *target,
                     void (*finish)(SkepSink *relay, GError *error))
{
    SkepSink base = { relay_batch, target->deliver ? relay_delivery : NULL, relay_discard, finish };
    return (SkepRelay){ base, target, execution };
}

typedef struct {
    SkepRelay relay;
    GMutex lock;
    GCond ended;
    bool has_ended;
    GError *error;
} Wait;

static void end_wait(SkepSink *sink, GError *error)
{
    Wait *wait = (Wait *) sink;
    g_mutex_lock(&wait->lock);
    wait->error = error;
    wait->has_ended = true;
    g_cond_signal(&wait->ended);
    g_mutex_unlock(&wait->lock);
}

bool skep_query_run(SkepQueryExecution *execution, SkepExecution *physical, SkepSink *sink,
                    GError **error)
{
    Wait *wait = skep_new(execution->context->arena, Wait);
    wait->relay = skep_relay(execution, sink, end_wait);
    skep_execution_start(physical, &wait->relay.base);
    g_mutex_lock(&wait->lock);
    while (!wait->has_ended)
        g_cond_wait(&wait->ended, &wait->lock);
    g_mutex_unlock(&wait->lock);
    if (wait->error == NULL)
        return true;
    g_propagate_error(error, wait->error);
    return false;
}

static bool run_query(SkepCommandCall *call, const SkepPlan *analyzed, SkepSink *sink,
                      GError **error)
{
    SkepQueryExecution *execution = (SkepQueryExecution *) call;
    const SkepPlan *optimized = skep_query_optimize(execution, analyzed, error);
    SkepExecution *physical =
        optimized == NULL ? NULL : skep_query_plan(execution, optimized, false, error);
    bool has_run = physical != NULL && skep_query_run(execution, physical, sink, error);
    execution->may_have_written = has_run; /* a command commits only after its queries */
    return has_run;
}

typedef struct {
    SkepSink base;
    SkepMemory *memory;
    SkepRows *rows;
} Collector;

typedef struct {
    SkepArena *arena;
    SkepBatch batch;
} CopiedBatch;

static bool copy_batch(SkepSink *sink, size_t worker, const SkepBatch *batch, void **parcel,
                       GError **error)
{
    SkepArena *arena = skep_arena_new(((Collector *) sink)->memory);
    CopiedBatch *copy = skep_new(arena, CopiedBatch);
    *copy = (CopiedBatch){ arena, *batch };
    copy->batch.columns = skep_new_unset(arena, SkepVector, batch->n_columns);
    for (size_t i = 0; i < batch->n_columns; i++) {
        SkepVector column = batch->columns[i];
        column.lasting = false; /* the rows may outlive the statement's hold on its files */
        copy->batch.columns[i] = skep_vector_copy(arena, &column, batch->n_rows);
    }
    *parcel = copy;
    return true;
}

static void discard_copy(SkepSink *sink, void *parcel)
{
    skep_arena_free(((CopiedBatch *) parcel)->arena);
}

static SkepFlow append_copy(SkepSink *sink, void *parcel)
{
    const SkepBatch *batch = &((CopiedBatch *) parcel)->batch;
    for (size_t i = 0; i < batch->n_columns; i++)
        skep_builder_append(&((Collector *) sink)->rows->columns[i], &batch->columns[i],
                            batch->n_rows);
    discard_copy(sink, parcel);
    return SKEP_FLOW_MORE;
}

static const SkepRows *collect_query(SkepCommandCall *call, const SkepPlan *analyzed,
                                     GError **error)
{
    SkepContext *context = call->context;
    SkepArena *arena = skep_arena_own(context->arena, skep_arena_new(context->memory),
                                      (GDestroyNotify) skep_arena_free);
    arena->may_page = true; /* the source of a MERGE may be of any size */
    Collector collector = {
        .base = { copy_batch, append_copy, discard_copy },
        .memory = context->memory,
        .rows = skep_rows_new(arena,
                              skep_type_without_lengths(arena, skep_plan_schema(arena, analyzed))),
    };
    return run_query(call, analyzed, &collector.base, error) ? collector.rows : NULL;
}

static bool set_setting(SkepCommandCall *call, const char *key, const char *value, GError **error)
{
    SkepQueryExecution *execution = (SkepQueryExecution *) call;
    return skep_sql_context_set(execution->sql_context, key, value, error) &&
           (execution->script == NULL ||
            skep_settings_set(execution->script->settings, SKEP_SCOPE_SESSION, key, value, error));
}

void skep_query_serve_commands(SkepQueryExecution *execution)
{
    execution->call.run_query = run_query;
    execution->call.collect_query = collect_query;
    execution->call.set_setting = set_setting;
}
