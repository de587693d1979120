/* rule_report.c - each rule's runs and times, and plans side by side. */
#include "plan/rule_report.h"

#include <time.h>

#include "plan/describe.h"

/* A longer line pushes its neighbour to the right, rather than widening all the others. */
#define MAX_LEFT_WIDTH 120

typedef struct {
    const SkepRule *rule;
    int64_t runs, effective_runs;
    int64_t nanoseconds, effective_nanoseconds;
} RuleCounts;

struct SkepRuleMetrics {
    SkepArena *arena;
    RuleCounts *rules; /* in the order in which they first ran */
    size_t n_rules;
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

static RuleCounts *counts_of(SkepRuleMetrics *metrics, const SkepRule *rule)
{
    for (size_t i = 0; i < metrics->n_rules; i++) {
        if (metrics->rules[i].rule == rule)
            return &metrics->rules[i];
    }
    metrics->rules =
        skep_arena_grow_array(metrics->arena, metrics->rules, metrics->n_rules, sizeof(RuleCounts));
    metrics->rules[metrics->n_rules] = (RuleCounts){ .rule = rule };
    return &metrics->rules[metrics->n_rules++];
}

void skep_rule_metrics_count(SkepRuleMetrics *metrics, const SkepRule *rule, bool effective,
                             int64_t nanoseconds)
{
    RuleCounts *counts = counts_of(metrics, rule);
    counts->runs++;
    counts->nanoseconds += nanoseconds;
    if (effective) {
        counts->effective_runs++;
        counts->effective_nanoseconds += nanoseconds;
    }
}

static void append_counts(GString *text, const char *name, const RuleCounts *counts)
{
    g_string_append_printf(
        text, "%-40s %6" G_GINT64_FORMAT " %15" G_GINT64_FORMAT " %10.3f %20.3f\n", name,
        counts->runs, counts->effective_runs, (double) counts->nanoseconds / 1e6,
        (double) counts->effective_nanoseconds / 1e6);
}

void skep_rule_metrics_append_text(GString *text, const SkepRuleMetrics *metrics)
{
    g_string_append_printf(text, "%-40s %6s %15s %10s %20s\n", "Rule", "Runs", "Effective runs",
                           "Time (ms)", "Effective time (ms)");
    RuleCounts total = { 0 };
    for (size_t i = 0; i < metrics->n_rules; i++) {
        const RuleCounts *counts = &metrics->rules[i];
        append_counts(text, counts->rule->name, counts);
        if (counts->rule->apply == NULL)
            continue; /* a step within another rule, which has counted its time */
        total.runs += counts->runs;
        total.effective_runs += counts->effective_runs;
        total.nanoseconds += counts->nanoseconds;
        total.effective_nanoseconds += counts->effective_nanoseconds;
    }
    append_counts(text, "Total", &total);
}

static char **plan_lines(const SkepPlan *plan)
{
    g_autoptr(GString) text = g_string_new(NULL);
    skep_plan_append_text(text, plan, NULL, NULL);
    return g_strsplit(g_strchomp(text->str), "\n", -1);
}

static glong width_of(char **lines)
{
    glong width = 0;
    for (char **line = lines; *line != NULL; line++)
        width = MAX(width, g_utf8_strlen(*line, -1));
    return MIN(width, MAX_LEFT_WIDTH);
}

void skep_rule_trace_append(GString *trace, const char *kind, const char *name,
                            const SkepPlan *before, const SkepPlan *after)
{
    g_auto(GStrv) left_lines = plan_lines(before);
    g_auto(GStrv) right_lines = plan_lines(after);
    glong width = width_of(left_lines);

    g_string_append_printf(trace, "=== %s %s ===\n", kind, name);
    for (char **left = left_lines, **right = right_lines; *left != NULL || *right != NULL;) {
        const char *left_text = *left != NULL ? *left++ : "";
        const char *right_text = *right != NULL ? *right++ : "";
        int padding = (int) MAX(width - g_utf8_strlen(left_text, -1), 0);
        g_string_append_printf(trace, "%c%s%*s   %s\n",
                               g_str_equal(left_text, right_text) ? ' ' : '!', left_text, padding,
                               "", right_text);
    }
    g_string_append_c(trace, '\n');
}
