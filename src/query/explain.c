/* explain.c - EXPLAIN in all its modes. */
#include "plan/command.h"
#include "plan/describe.h"
#include "query/stages.h"

typedef struct {
    SkepQueryExecution *execution;
    SkepExplainMode mode;
    GString *text;
    int64_t started;
} Explanation;

static void add_section(Explanation *explanation, const char *title)
{
    GString *text = explanation->text;
    g_string_append_printf(text, "%s== %s ==\n", text->len > 0 ? "\n" : "", title);
}

static void add_plan(Explanation *explanation, const char *title, const SkepPlan *plan)
{
    add_section(explanation, title);
    skep_plan_append_text(explanation->text, plan, NULL, NULL);
}

static bool drop_batch(SkepSink *sink, size_t worker, const SkepBatch *batch, void **parcel,
                       GError **error)
{
    return true;
}

static bool add_profile(Explanation *explanation, const SkepPlan *optimized, GError **error)
{
    SkepExecution *physical = skep_query_plan(explanation->execution, optimized, true, error);
    int64_t planned = g_get_monotonic_time();
    if (physical == NULL ||
        !skep_query_run(explanation->execution, physical, &(SkepSink){ drop_batch }, error))
        return false;
    int64_t ended = g_get_monotonic_time();
    add_section(explanation, "Physical Plan");
    skep_plan_append_text(explanation->text, optimized, skep_execution_annotate, physical);
    g_string_append_printf(
        explanation->text, "\nPlanning: %.2f ms\nExecution: %.2f ms\nPeak memory: %.1f MB\n",
        (double) (planned - explanation->started) / 1e3, (double) (ended - planned) / 1e3,
        (double) skep_memory_peak(explanation->execution->context->memory) / 1e6);
    return true;
}

/* A command is shown with its queries optimized, and is never run. */
static const SkepPlan *optimize(Explanation *explanation, const SkepPlan *analyzed, GError **error)
{
    SkepQueryExecution *execution = explanation->execution;
    if (analyzed->kind != SKEP_PLAN_COMMAND)
        return skep_query_optimize(execution, analyzed, error);
    if (explanation->mode == SKEP_EXPLAIN_ANALYZE) {
        skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                  "EXPLAIN ANALYZE takes only queries. Give it the command's query alone.");
        return NULL;
    }
    if (analyzed->children.n != 1)
        return analyzed;
    const SkepPlan *query = skep_query_optimize(execution, skep_plan_child(analyzed, 0), error);
    return query == NULL ? NULL
                         : skep_plan_with_child(execution->context->arena, analyzed, 0, query);
}

static bool add_placement(Explanation *explanation, SkepPlacement *placement, GError **error)
{
    GError *failure = NULL;
    if (!skep_place(explanation->execution, placement, &failure) &&
        !skep_place_failed(explanation->execution, placement, &failure)) {
        g_propagate_error(error, failure);
        return false;
    }
    if (placement->reason == NULL)
        return true;
    add_section(explanation, "Placement");
    g_string_append_printf(explanation->text, "Runs %s: %s\n",
                           placement->is_remote ? "on the cluster" : "here", placement->reason);
    return true;
}

static bool explain(Explanation *explanation, const SkepPlan *parsed, GError **error)
{
    SkepContext *context = explanation->execution->context;
    SkepPlacement placement = { parsed };
    if (!add_placement(explanation, &placement, error))
        return false;
    if (placement.is_remote) /* the cluster makes a plan of its own */
        return true;
    const SkepPlan *analyzed = placement.analyzed;
    const SkepPlan *optimized =
        placement.optimized != NULL ? placement.optimized : optimize(explanation, analyzed, error);
    if (optimized == NULL)
        return false;
    if (explanation->mode == SKEP_EXPLAIN_ANALYZE)
        return add_profile(explanation, optimized, error);
    if (explanation->mode == SKEP_EXPLAIN_EXTENDED) {
        add_plan(explanation, "Parsed Logical Plan", parsed);
        add_plan(explanation, "Analyzed Logical Plan", analyzed);
        add_plan(explanation, "Optimized Logical Plan", optimized);
    } else if (explanation->mode == SKEP_EXPLAIN_RULES) {
        add_section(explanation, "Rule Metrics");
        skep_rule_metrics_append_text(explanation->text, context->rule_metrics);
    }
    add_plan(explanation, "Physical Plan", optimized);
    return true;
}

const SkepRows *skep_explain(SkepQueryExecution *execution, const SkepPlan *parsed, GError **error)
{
    SkepContext *context = execution->context;
    g_autoptr(GString) text = g_string_new(NULL);
    Explanation explanation = { execution, parsed->command->explain, text, g_get_monotonic_time() };
    if (explanation.mode == SKEP_EXPLAIN_RULES) {
        context->rule_metrics = skep_rule_metrics_new(context->arena);
        context->rule_trace = text;
    }
    bool explained = explain(&explanation, skep_plan_child(parsed, 0), error);
    context->rule_trace = NULL;
    if (!explained)
        return NULL;
    SkepRows *rows = skep_rows_new_text(context->arena, "plan", NULL);
    skep_builder_append_bytes(&rows->columns[0], text->str, text->len);
    return rows;
}
