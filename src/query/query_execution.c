/* query_execution.c - takes one statement through the stages. */
#include "analyzer/analyzer.h"
#include "exec/memory_need.h"
#include "optimizer/optimizer.h"
#include "parser/parser.h"
#include "plan/command.h"
#include "query/stages.h"

/* How often a statement is analyzed again because a table changed under it. */
#define MAX_ATTEMPTS 6

SkepQueryExecution *skep_query_execution_new(SkepSqlContext *sql_context, SkepSettings *settings,
                                             const char *sql, size_t length)
{
    SkepContext *context = skep_context_new(settings);
    context->user = sql_context->user;
    SkepQueryExecution *execution = g_new0(SkepQueryExecution, 1);
    execution->sql_context = sql_context;
    execution->settings = settings;
    execution->context = context;
    execution->sql_length = length;
    execution->call = (SkepCommandCall){
        .context = context,
        .catalog = sql_context->catalog,
        .sql = skep_arena_strndup(context->arena, sql, length),
        .n_workers = skep_execution_count_workers(context, sql_context->engine->scheduler),
        .n_modified_rows = -1,
    };
    skep_query_serve_commands(execution);
    return execution;
}

SkepQueryExecution *skep_query_execution_new_like(const SkepQueryExecution *model)
{
    SkepQueryExecution *execution =
        skep_query_execution_new(model->sql_context, skep_settings_copy(model->settings),
                                 model->call.sql, model->sql_length);
    execution->database = skep_arena_strdup(execution->context->arena, model->database);
    return execution;
}

void skep_query_execution_set_gate(SkepQueryExecution *execution, SkepQueryGate gate)
{
    execution->gate = gate;
}

void skep_query_execution_free(SkepQueryExecution *execution)
{
    if (execution == NULL)
        return;
    skep_context_free(execution->context);
    skep_settings_free(execution->settings);
    g_mutex_clear(&execution->part_lock);
    g_free(execution);
}

const SkepPlan *skep_query_optimize(SkepQueryExecution *execution, const SkepPlan *analyzed,
                                    GError **error)
{
    if (!skep_session_catalog_list_files(execution->call.catalog, execution->context, analyzed,
                                         error))
        return NULL;
    return skep_optimize(execution->context, analyzed, error);
}

static bool pass_gate(SkepQueryExecution *execution, const SkepPlan *optimized, GError **error)
{
    const SkepQueryGate *gate = &execution->gate;
    size_t n_workers = execution->call.n_workers;
    double need = gate->admits != NULL ? skep_plan_memory_need(optimized, n_workers) : 0;
    if (need == 0)
        return true;
    if (gate->is_crowded(gate->data)) {
        const SkepPlan *estimated = skep_optimizer_estimate(execution->context, optimized, error);
        if (estimated == NULL)
            return false;
        need = skep_plan_memory_need(estimated, n_workers);
    }
    return gate->admits(gate->data, need) ||
           skep_fail(error, SKEP_ERROR_MEMORY_LIMIT_EXCEEDED,
                     "Other statements hold the memory that skep.memory.limit allows.");
}

static SkepExecution *plan_steps(SkepQueryExecution *execution, const SkepPlan *optimized,
                                 bool profile, GError **error)
{
    SkepScheduler *scheduler = execution->sql_context->engine->scheduler;
    SkepExecution *physical =
        skep_execution_new(execution->context, scheduler, optimized, profile, error);
    execution->running = physical;
    return physical;
}

SkepExecution *skep_query_plan(SkepQueryExecution *execution, const SkepPlan *optimized,
                               bool profile, GError **error)
{
    if (!pass_gate(execution, optimized, error))
        return NULL;
    profile |= execution->sql_context->engine->keeps_profiles;
    SkepExecution *physical = plan_steps(execution, optimized, profile, error);
    execution->measured = physical;
    return physical;
}

static bool prepare_optimized(SkepQueryExecution *execution, const SkepPlan *analyzed,
                              const SkepPlan *optimized, GError **error)
{
    execution->schema = skep_plan_schema(execution->context->arena, analyzed);
    execution->physical = skep_query_plan(execution, optimized, false, error);
    return execution->physical != NULL;
}

static bool prepare_query(SkepQueryExecution *execution, const SkepPlan *analyzed, GError **error)
{
    if (execution->script != NULL) {
        execution->gave_query_rows = true;
        execution->call.rows = execution->call.collect_query(&execution->call, analyzed, error);
        skep_session_catalog_end_statement(execution->call.catalog, execution->context);
        return execution->call.rows != NULL;
    }
    const SkepPlan *optimized = skep_query_optimize(execution, analyzed, error);
    return optimized != NULL && prepare_optimized(execution, analyzed, optimized, error);
}

/* A command's rows reach the client as those of a VALUES. */
static bool prepare_rows(SkepQueryExecution *execution, const SkepRows *rows, GError **error)
{
    if (rows == NULL || execution->script != NULL)
        return true;
    execution->schema = rows->schema;
    execution->physical =
        plan_steps(execution, skep_values_of_rows(execution->context, rows), false, error);
    return execution->physical != NULL;
}

static bool is_command(const SkepPlan *plan, SkepCommandKind kind)
{
    return plan->kind == SKEP_PLAN_COMMAND && plan->command->kind == kind;
}

static bool prepare_explanation(SkepQueryExecution *execution, const SkepPlan *explain,
                                GError **error)
{
    const SkepRows *rows = skep_explain(execution, explain, error);
    return rows != NULL && prepare_rows(execution, rows, error);
}

static bool run_command(SkepQueryExecution *execution, GError **error)
{
    SkepCommandCall *call = &execution->call;
    execution->may_have_written = true;
    if (!skep_command_run(call, execution->analyzed, error))
        return false;
    execution->may_have_written = call->query == NULL;
    if (call->query != NULL)
        return is_command(call->query, SKEP_COMMAND_EXPLAIN)
                   ? prepare_explanation(execution, call->query, error)
                   : prepare_query(execution, call->query, error);
    skep_session_catalog_end_statement(call->catalog, call->context);
    return prepare_rows(execution, call->rows, error);
}

static bool prepare_placed(SkepQueryExecution *execution, GError **error)
{
    const SkepPlacement *placement = &execution->placement;
    execution->analyzed = placement->analyzed;
    if (placement->is_remote)
        return skep_prepare_hand_over(execution, error);
    if (execution->analyzed->kind == SKEP_PLAN_COMMAND)
        return run_command(execution, error);
    return placement->optimized != NULL
               ? prepare_optimized(execution, execution->analyzed, placement->optimized, error)
               : prepare_query(execution, execution->analyzed, error);
}

/* Takes the failure. */
static bool try_cluster(SkepQueryExecution *execution, GError *failure, GError **error)
{
    if (skep_place_failed(execution, &execution->placement, &failure))
        return skep_prepare_hand_over(execution, error);
    g_propagate_error(error, failure);
    return false;
}

static bool prepare_parsed(SkepQueryExecution *execution, GError **error)
{
    const SkepPlan *parsed = execution->parsed;
    if (is_command(parsed, SKEP_COMMAND_EXPLAIN))
        return prepare_explanation(execution, parsed, error);
    GError *failure = NULL;
    execution->placement.parsed = parsed;
    return (skep_place(execution, &execution->placement, &failure) &&
            prepare_placed(execution, &failure)) ||
           try_cluster(execution, failure, error);
}

static bool prepare_with_retries(SkepQueryExecution *execution, GError **error)
{
    for (int attempt = 1;; attempt++) {
        g_autoptr(GError) failure = NULL;
        if (prepare_parsed(execution, &failure))
            return true;
        skep_session_catalog_end_statement(execution->call.catalog, execution->context);
        if (attempt == MAX_ATTEMPTS ||
            !g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_WRITE_CONFLICT)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
}

/* A script commits as it goes, so it is never tried again: neither here, nor after the gate. */
static bool prepare_script(SkepQueryExecution *execution, GError **error)
{
    const SkepRows *rows;
    execution->gate = (SkepQueryGate){ 0 };
    return skep_run_script(execution, execution->parsed->command->script, &rows, error) &&
           prepare_rows(execution, rows, error);
}

bool skep_query_execution_prepare(SkepQueryExecution *execution, GError **error)
{
    SkepContext *context = execution->context;
    if (execution->database == NULL)
        execution->database =
            skep_session_catalog_database(execution->call.catalog, context->arena);
    context->database = execution->database;
    if (!skep_context_check(context, error))
        return false;
    GError *failure = NULL;
    if (execution->parsed == NULL)
        execution->parsed =
            skep_parse_statement(context, execution->call.sql, execution->sql_length, &failure);
    if (execution->parsed == NULL)
        return try_cluster(execution, failure, error);
    return is_command(execution->parsed, SKEP_COMMAND_SCRIPT)
               ? prepare_script(execution, error)
               : prepare_with_retries(execution, error);
}

static void set_part(SkepQueryExecution *script, SkepQueryExecution *part)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&script->part_lock);
    script->part = part;
    if (part != NULL && script->context->canceled)
        part->context->canceled = true;
}

SkepQueryExecution *skep_query_run_part(SkepQueryExecution *script, const SkepPlan *parsed,
                                        SkepVariableScope *scope, GError **error)
{
    g_autoptr(SkepQueryExecution) part =
        skep_query_execution_new(script->sql_context, skep_settings_copy(script->settings), "", 0);
    part->script = script;
    part->parsed = parsed;
    part->call.sql = script->call.sql;
    part->context->last_id = script->context->last_id;
    part->context->variable_scope = scope;
    set_part(script, part);
    bool succeeded = skep_query_execution_prepare(part, error);
    set_part(script, NULL);
    return succeeded ? g_steal_pointer(&part) : NULL;
}

bool skep_query_execution_may_have_written(const SkepQueryExecution *execution)
{
    return execution->may_have_written;
}

const SkepType *skep_query_execution_schema(const SkepQueryExecution *execution)
{
    return execution->schema;
}

int64_t skep_query_execution_modified_rows(const SkepQueryExecution *execution)
{
    return execution->call.n_modified_rows;
}

const SkepContext *skep_query_execution_get_context(const SkepQueryExecution *execution)
{
    return execution->context;
}

size_t skep_query_execution_count_workers(const SkepQueryExecution *execution)
{
    return execution->call.n_workers;
}

/* An open cursor on a finished result should pin no files. */
static void finish_result(SkepSink *sink, GError *error)
{
    SkepRelay *relay = (SkepRelay *) sink;
    skep_session_catalog_end_statement(relay->execution->call.catalog, relay->execution->context);
    relay->target->finish(relay->target, error);
}

void skep_query_execution_start(SkepQueryExecution *execution, SkepSink *sink)
{
    if (execution->physical == NULL) {
        sink->finish(sink, NULL);
        return;
    }
    execution->relay = skep_relay(execution, sink, finish_result);
    skep_execution_start(execution->physical, &execution->relay.base);
}

void skep_query_execution_resume(SkepQueryExecution *execution)
{
    SkepExecution *running = execution->running;
    if (running != NULL)
        skep_execution_resume(running);
}

void skep_query_execution_cancel(SkepQueryExecution *execution)
{
    execution->context->canceled = true;
    skep_query_execution_resume(execution);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&execution->part_lock);
    if (execution->part != NULL)
        skep_query_execution_cancel(execution->part);
}

SkepQueryMeasures skep_query_execution_measure(const SkepQueryExecution *execution)
{
    const SkepMemory *memory = execution->context->memory;
    SkepQueryMeasures measures = { skep_memory_used(memory), skep_memory_peak(memory) };
    const SkepExecution *measured = execution->measured;
    if (measured != NULL) {
        measures.progress = skep_execution_get_progress(measured);
        measures.profile = skep_execution_get_profile(measured);
    }
    return measures;
}

char *skep_query_execution_describe_error(const SkepQueryExecution *execution, const GError *error)
{
    return skep_error_describe(error, execution->call.sql, execution->sql_length);
}
