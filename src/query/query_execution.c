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

static bool prepare_query(SkepQueryExecution *execution, const SkepPlan *analyzed, GError **error)
{
    const SkepPlan *optimized = skep_query_optimize(execution, analyzed, error);
    if (optimized == NULL)
        return false;
    execution->schema = skep_plan_schema(execution->context->arena, analyzed);
    execution->physical = skep_query_plan(execution, optimized, false, error);
    return execution->physical != NULL;
}

/* A command's rows reach the client as those of a VALUES. */
static bool prepare_rows(SkepQueryExecution *execution, const SkepRows *rows, GError **error)
{
    SkepContext *context = execution->context;
    const SkepType *schema = rows->schema;
    SkepVector *columns = skep_new_array(context->arena, SkepVector, schema->n_fields);
    SkepPlan draft = { .kind = SKEP_PLAN_VALUES, .values = { columns, skep_rows_count(rows) } };
    for (size_t i = 0; i < schema->n_fields; i++) {
        const SkepField *field = &schema->fields[i];
        columns[i] = *rows->columns[i].vector;
        skep_exprs_add(context->arena, &draft.columns,
                       skep_attribute_new(context, field->name, field->type, field->nullable));
    }
    execution->schema = schema;
    execution->physical =
        plan_steps(execution, skep_plan_new(context->arena, &draft), false, error);
    return execution->physical != NULL;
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
    if (!skep_command_run(call, execution->analyzed, error))
        return false;
    if (call->query != NULL)
        return call->query->kind == SKEP_PLAN_COMMAND
                   ? prepare_explanation(execution, call->query, error)
                   : prepare_query(execution, call->query, error);
    skep_session_catalog_end_statement(call->catalog, call->context);
    return call->rows == NULL || prepare_rows(execution, call->rows, error);
}

static bool prepare_parsed(SkepQueryExecution *execution, GError **error)
{
    const SkepPlan *parsed = execution->parsed;
    if (parsed->kind == SKEP_PLAN_COMMAND && parsed->command->kind == SKEP_COMMAND_EXPLAIN)
        return prepare_explanation(execution, parsed, error);
    execution->analyzed = skep_analyze(execution->context, execution->call.catalog, parsed, error);
    if (execution->analyzed == NULL)
        return false;
    return execution->analyzed->kind == SKEP_PLAN_COMMAND
               ? run_command(execution, error)
               : prepare_query(execution, execution->analyzed, error);
}

bool skep_query_execution_prepare(SkepQueryExecution *execution, GError **error)
{
    SkepContext *context = execution->context;
    SkepSessionCatalog *catalog = execution->call.catalog;
    if (execution->database == NULL)
        execution->database = skep_session_catalog_database(catalog, context->arena);
    context->database = execution->database;
    if (!skep_context_check(context, error))
        return false;
    execution->parsed =
        skep_parse_statement(context, execution->call.sql, execution->sql_length, error);
    for (int attempt = 1; execution->parsed != NULL; attempt++) {
        g_autoptr(GError) failure = NULL;
        if (prepare_parsed(execution, &failure))
            return true;
        skep_session_catalog_end_statement(catalog, context);
        if (attempt == MAX_ATTEMPTS ||
            !g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_WRITE_CONFLICT)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            break;
        }
    }
    return false;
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
