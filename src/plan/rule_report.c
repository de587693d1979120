/* rule_report.c - each rule's runs and times, and plans side by side. */
#include "plan/rule_report.h"

#include <time.h>

#include "plan/describe.h"

/* A longer line pushes its neighbour to the right, rather than widening all the others. */
#define MAX_LEFT_WIDTH 120
/* A step shows a node with all that is in it, which would otherwise be repeated at every level. */
#define MAX_STEP_WIDTH 100

typedef struct {
    const SkepRule *rule;
    int64_t runs, effective_runs;
    int64_t nanoseconds, effective_nanoseconds;
    /* Of a step: a line for each node that it changed, since they were last traced. */
    GString *before, *after;
} RuleCounts;

struct SkepRuleMetrics {
    SkepArena *arena;
    RuleCounts *rules; /* in the order in which they first ran */
    size_t n_rules;
    bool has_steps;      /* the rule that is running */
    int64_t steps_spent; /* nanoseconds */
};

int64_t skep_rule_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

SkepRuleMetrics *skep_rule_metrics_new(SkepArena *arena)
{
    SkepRuleMetrics *metrics = skep_new(arena, SkepRuleMetrics);
    metrics->arena = arena;
    return metrics;
}

static RuleCounts *find_counts(const SkepRuleMetrics *metrics, const SkepRule *rule)
{
    for (size_t i = 0; i < metrics->n_rules; i++) {
        if (metrics->rules[i].rule == rule)
            return &metrics->rules[i];
    }
    return NULL;
}

static RuleCounts *count_run(SkepRuleMetrics *metrics, const SkepRule *rule, bool effective,
                             int64_t nanoseconds)
{
    RuleCounts *counts = find_counts(metrics, rule);
    if (counts == NULL) {
        metrics->rules = skep_arena_grow_array(metrics->arena, metrics->rules, metrics->n_rules,
                                               sizeof(RuleCounts));
        counts = &metrics->rules[metrics->n_rules++];
        *counts = (RuleCounts){ .rule = rule };
    }
    counts->runs++;
    counts->nanoseconds += nanoseconds;
    if (effective) {
        counts->effective_runs++;
        counts->effective_nanoseconds += nanoseconds;
    }
    return counts;
}

static void append_counts(GString *text, int indent, const char *name, const RuleCounts *counts)
{
    g_string_append_printf(
        text, "%*s%-*s %6" G_GINT64_FORMAT " %15" G_GINT64_FORMAT " %10.3f %20.3f\n", indent, "",
        40 - indent, name, counts->runs, counts->effective_runs, (double) counts->nanoseconds / 1e6,
        (double) counts->effective_nanoseconds / 1e6);
}

void skep_rule_metrics_append_text(GString *text, const SkepRuleMetrics *metrics)
{
    g_string_append_printf(text, "%-40s %6s %15s %10s %20s\n", "Rule", "Runs", "Effective runs",
                           "Time (ms)", "Effective time (ms)");
    RuleCounts total = { 0 };
    for (size_t i = 0; i < metrics->n_rules; i++) {
        const RuleCounts *counts = &metrics->rules[i];
        if (counts->rule->apply == NULL)
            continue; /* a step, which stands under its rule and is part of that one's time */
        append_counts(text, 0, counts->rule->name, counts);
        for (const SkepRule *const *step = counts->rule->steps; step && *step; step++) {
            const RuleCounts *own = find_counts(metrics, *step);
            append_counts(text, 2, (*step)->name, own != NULL ? own : &(RuleCounts){ 0 });
        }
        total.runs += counts->runs;
        total.effective_runs += counts->effective_runs;
        total.nanoseconds += counts->nanoseconds;
        total.effective_nanoseconds += counts->effective_nanoseconds;
    }
    append_counts(text, 0, "Total", &total);
}

static glong width_of(char **lines)
{
    glong width = 0;
    for (char **line = lines; *line != NULL; line++)
        width = MAX(width, g_utf8_strlen(*line, -1));
    return MIN(width, MAX_LEFT_WIDTH);
}

/* Empties both texts. */
static void append_side_by_side(GString *trace, GString *before, GString *after)
{
    g_auto(GStrv) left_lines = g_strsplit(g_strchomp(before->str), "\n", -1);
    g_auto(GStrv) right_lines = g_strsplit(g_strchomp(after->str), "\n", -1);
    glong width = width_of(left_lines);
    for (char **left = left_lines, **right = right_lines; *left != NULL || *right != NULL;) {
        const char *left_text = *left != NULL ? *left++ : "";
        const char *right_text = *right != NULL ? *right++ : "";
        int padding = (int) MAX(width - g_utf8_strlen(left_text, -1), 0);
        g_string_append_printf(trace, "%c%s%*s   %s\n",
                               g_str_equal(left_text, right_text) ? ' ' : '!', left_text, padding,
                               "", right_text);
    }
    g_string_append_c(trace, '\n');
    g_string_truncate(before, 0);
    g_string_truncate(after, 0);
}

void skep_rule_trace_append(GString *trace, const char *kind, const char *name,
                            const SkepPlan *before, const SkepPlan *after)
{
    g_autoptr(GString) left = g_string_new(NULL);
    g_autoptr(GString) right = g_string_new(NULL);
    skep_plan_append_text(left, before, NULL, NULL);
    skep_plan_append_text(right, after, NULL, NULL);
    g_string_append_printf(trace, "=== %s %s ===\n", kind, name);
    append_side_by_side(trace, left, right);
}

SkepRuleRun skep_rule_begin(SkepContext *context, const SkepRule *rule)
{
    SkepRuleMetrics *metrics = context->rule_metrics;
    if (metrics == NULL)
        return (SkepRuleRun){ 0 };
    SkepRuleRun run = { .start = skep_rule_clock(), .had_steps = metrics->has_steps };
    metrics->has_steps = rule->steps != NULL;
    return run;
}

void skep_rule_end(SkepContext *context, const SkepRule *rule, SkepRuleRun run, bool effective)
{
    SkepRuleMetrics *metrics = context->rule_metrics;
    if (run.start == 0)
        return;
    metrics->has_steps = run.had_steps;
    count_run(metrics, rule, effective, skep_rule_clock() - run.start);
    for (const SkepRule *const *step = rule->steps; step && *step; step++) {
        RuleCounts *counts = find_counts(metrics, *step);
        if (context->rule_trace == NULL || counts == NULL || counts->after == NULL ||
            counts->after->len == 0)
            continue;
        g_string_append_printf(context->rule_trace, "=== Rule %s, within %s ===\n", (*step)->name,
                               rule->name);
        append_side_by_side(context->rule_trace, counts->before, counts->after);
    }
}

/* Steps. */

SkepRuleRun skep_step_begin(const SkepContext *context)
{
    const SkepRuleMetrics *metrics = context->rule_metrics;
    if (metrics == NULL || !metrics->has_steps)
        return (SkepRuleRun){ 0 };
    return (SkepRuleRun){ .start = skep_rule_clock(), .steps_spent = metrics->steps_spent };
}

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

static RuleCounts *count_step(SkepRuleMetrics *metrics, const SkepRule *step, SkepRuleRun run,
                              bool effective)
{
    int64_t inner = metrics->steps_spent - run.steps_spent;
    RuleCounts *counts = count_run(metrics, step, effective, skep_rule_clock() - run.start - inner);
    if (counts->after == NULL) {
        counts->before = skep_arena_own(metrics->arena, g_string_new(NULL), free_text);
        counts->after = skep_arena_own(metrics->arena, g_string_new(NULL), free_text);
    }
    return counts;
}

/* Of an expression, of a plan's node, or empty. */
static void add_line(GString *lines, const SkepExpr *expr, const SkepPlan *plan)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (expr != NULL)
        skep_expr_append_text(text, expr);
    else if (plan != NULL)
        skep_plan_append_line(text, plan);
    size_t length = MIN(strcspn(text->str, "\n"), MAX_STEP_WIDTH);
    g_autofree char *start = g_utf8_make_valid(text->str, (gssize) length);
    g_string_append_printf(lines, "%s%s\n", start, length + 1 < text->len ? "..." : "");
}

/* Called last, so that no step is charged for the tracing. */
static void leave_step(SkepRuleMetrics *metrics, SkepRuleRun run)
{
    metrics->steps_spent = run.steps_spent + skep_rule_clock() - run.start;
}

const SkepExpr *skep_step_end_at_expr(SkepContext *context, const SkepRule *step, SkepRuleRun run,
                                      const SkepExpr *before, const SkepExpr *after)
{
    if (run.start == 0 || after == NULL)
        return after;
    RuleCounts *counts = count_step(context->rule_metrics, step, run, after != before);
    if (after != before) {
        add_line(counts->before, before, NULL);
        add_line(counts->after, after, NULL);
    }
    leave_step(context->rule_metrics, run);
    return after;
}

const SkepPlan *skep_step_end_at_plan(SkepContext *context, const SkepRule *step, SkepRuleRun run,
                                      const SkepPlan *before, const SkepPlan *after)
{
    if (run.start == 0 || after == NULL)
        return after;
    RuleCounts *counts = count_step(context->rule_metrics, step, run, after != before);
    if (after != before) {
        add_line(counts->before, NULL, before);
        add_line(counts->after, NULL, after);
    }
    leave_step(context->rule_metrics, run);
    return after;
}
