/* describe_plan.c - a plan as a tree of lines, for EXPLAIN and the rule trace.
 *
 * A leading ' marks a node that is not resolved. Subqueries' plans hang below the node that uses
 * them, before its children. */
#include "plan/expr_writer.h"

static const char *const kind_names[] = {
    [SKEP_PLAN_UNRESOLVED_RELATION] = "UnresolvedRelation",
    [SKEP_PLAN_TABLE_FUNCTION] = "TableFunction",
    [SKEP_PLAN_INLINE_TABLE] = "InlineTable",
    [SKEP_PLAN_UNRESOLVED_WITH] = "UnresolvedWith",
    [SKEP_PLAN_HINT] = "Hint",
    [SKEP_PLAN_HAVING] = "Having",
    [SKEP_PLAN_QUALIFY] = "Qualify",
    [SKEP_PLAN_WINDOW_DEFINITIONS] = "WindowDefinitions",
    [SKEP_PLAN_PIVOT] = "Pivot",
    [SKEP_PLAN_UNPIVOT] = "Unpivot",
    [SKEP_PLAN_PIPE] = "Pipe",
    [SKEP_PLAN_ALIAS] = "Alias",
    [SKEP_PLAN_AGGREGATE] = "Aggregate",
    [SKEP_PLAN_DISTINCT] = "Distinct",
    [SKEP_PLAN_INTERSECT] = "Intersect",
    [SKEP_PLAN_EXCEPT] = "Except",
    [SKEP_PLAN_COMMAND] = "Command",
    [SKEP_PLAN_VALUES] = "Values",
    [SKEP_PLAN_RANGE] = "Range",
    [SKEP_PLAN_SCAN] = "Scan",
    [SKEP_PLAN_PROJECT] = "Project",
    [SKEP_PLAN_FILTER] = "Filter",
    [SKEP_PLAN_JOIN] = "Join",
    [SKEP_PLAN_GROUP] = "Group",
    [SKEP_PLAN_EXPAND] = "Expand",
    [SKEP_PLAN_WINDOW] = "Window",
    [SKEP_PLAN_GENERATE] = "Generate",
    [SKEP_PLAN_SORT] = "Sort",
    [SKEP_PLAN_LIMIT] = "Limit",
    [SKEP_PLAN_SAMPLE] = "Sample",
    [SKEP_PLAN_UNION] = "Union",
    [SKEP_PLAN_REPARTITION] = "Repartition",
    [SKEP_PLAN_WITH] = "With",
    [SKEP_PLAN_CTE] = "Cte",
    [SKEP_PLAN_CTE_REFERENCE] = "CteReference",
    [SKEP_PLAN_RECURSION] = "Recursion",
};

static const char *const join_names[] = {
    [SKEP_JOIN_INNER] = "Inner", [SKEP_JOIN_LEFT] = "Left",     [SKEP_JOIN_RIGHT] = "Right",
    [SKEP_JOIN_FULL] = "Full",   [SKEP_JOIN_SEMI] = "Semi",     [SKEP_JOIN_ANTI] = "Anti",
    [SKEP_JOIN_MARK] = "Mark",   [SKEP_JOIN_SINGLE] = "Single",
};

typedef struct {
    SkepExprWriter writer;
    GString *margin; /* what stands before the lines of the current node's children */
    SkepPlanAnnotator annotate;
    void *data;
} PlanWriter;

static void write_list(SkepExprWriter *writer, const char *label, SkepExprList exprs)
{
    if (exprs.n == 0)
        return;
    g_string_append_printf(writer->text, " %s[", label);
    skep_write_exprs(writer, exprs, ", ");
    skep_write(writer, "]");
}

static void write_join_details(GString *text, const SkepJoinInfo *join)
{
    g_string_append_printf(text, " %s", join_names[join->type]);
    if (join->natural)
        g_string_append(text, " natural");
    if (join->lateral)
        g_string_append(text, " lateral");
    if (join->n_null_aware > 0)
        g_string_append(text, " null-aware");
    if (join->hinted != SKEP_SIDE_EITHER)
        g_string_append(text, join->hinted == SKEP_SIDE_LEFT ? " hint=left" : " hint=right");
    if (join->build != SKEP_SIDE_EITHER)
        g_string_append(text, join->build == SKEP_SIDE_LEFT ? " build=left" : " build=right");
}

static void write_details(GString *text, const SkepPlan *plan)
{
    switch (plan->kind) {
    case SKEP_PLAN_JOIN:
        write_join_details(text, &plan->join);
        break;
    case SKEP_PLAN_INTERSECT:
    case SKEP_PLAN_EXCEPT:
        g_string_append(text, plan->set.all ? " all" : "");
        break;
    case SKEP_PLAN_VALUES:
        g_string_append_printf(text, " rows=%zu", plan->values.n_rows);
        break;
    case SKEP_PLAN_RANGE:
        g_string_append_printf(
            text, " (%" G_GINT64_FORMAT ", %" G_GINT64_FORMAT ", step=%" G_GINT64_FORMAT ")",
            plan->range.start, plan->range.end, plan->range.step);
        break;
    case SKEP_PLAN_SAMPLE:
        g_string_append_printf(text, " fraction=%g", plan->sample.high - plan->sample.low);
        break;
    case SKEP_PLAN_GENERATE:
        g_string_append(text, plan->outer ? " outer" : "");
        break;
    case SKEP_PLAN_REPARTITION:
        if (plan->n_partitions > 0)
            g_string_append_printf(text, " partitions=%zu", plan->n_partitions);
        break;
    case SKEP_PLAN_CTE:
    case SKEP_PLAN_CTE_REFERENCE:
    case SKEP_PLAN_RECURSION:
        g_string_append_printf(text, " #%u", plan->cte.id);
        break;
    default:
        break;
    }
}

static void write_line(PlanWriter *state, const SkepPlan *plan)
{
    SkepExprWriter *writer = &state->writer;
    g_string_append_printf(writer->text, "%s%s", plan->resolved ? "" : "'", kind_names[plan->kind]);
    if (plan->path.n > 0) {
        skep_write(writer, " ");
        skep_write_path(writer, plan->path);
    }
    write_details(writer->text, plan);

    bool grouped = plan->kind == SKEP_PLAN_GROUP || plan->kind == SKEP_PLAN_AGGREGATE;
    size_t n_keys = grouped ? plan->n_keys : 0;
    write_list(writer, "by=", skep_exprs_slice(plan->exprs, 0, n_keys));
    write_list(writer, plan->kind == SKEP_PLAN_SCAN ? "where=" : "",
               skep_exprs_slice(plan->exprs, n_keys, plan->exprs.n - n_keys));
    write_list(writer, "columns=", plan->columns);
    if (plan->estimated_rows > 0)
        g_string_append_printf(writer->text, " estimate=%.0f", plan->estimated_rows);
    if (state->annotate != NULL)
        state->annotate(writer->text, plan, state->data);
    skep_write(writer, "\n");
}

typedef struct {
    SkepArena *arena;
    SkepPlanList plans;
} Branches;

static bool add_subquery(const SkepExpr *expr, void *data)
{
    Branches *branches = data;
    if (expr->kind == SKEP_EXPR_SUBQUERY)
        skep_plans_add(branches->arena, &branches->plans, expr->subquery.plan);
    return true;
}

static void write_tree(PlanWriter *state, const SkepPlan *plan)
{
    write_line(state, plan);
    if (!skep_check_stack(NULL))
        return;

    Branches branches = { .arena = state->writer.arena };
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_expr_visit(plan->exprs.items[i], SKEP_HAS(SKEP_EXPR_SUBQUERY), add_subquery,
                        &branches);
    size_t n_subqueries = branches.plans.n;
    for (size_t i = 0; i < plan->children.n; i++)
        skep_plans_add(branches.arena, &branches.plans, skep_plan_child(plan, i));

    size_t margin_length = state->margin->len;
    for (size_t i = 0; i < branches.plans.n; i++) {
        bool last = i + 1 == branches.plans.n;
        g_string_append_printf(state->writer.text, "%s%s%s", state->margin->str,
                               last ? "+- " : ":- ", i < n_subqueries ? "Subquery: " : "");
        g_string_append(state->margin, last ? "   " : ":  ");
        write_tree(state, branches.plans.items[i]);
        g_string_truncate(state->margin, margin_length);
    }
}

void skep_plan_append_line(GString *text, const SkepPlan *plan)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    write_line(&(PlanWriter){ .writer = { .text = text, .arena = arena } }, plan);
}

void skep_plan_append_text(GString *text, const SkepPlan *plan, SkepPlanAnnotator annotate,
                           void *data)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    g_autoptr(GString) margin = g_string_new(NULL);
    PlanWriter state = { { .text = text, .arena = arena }, margin, annotate, data };
    write_tree(&state, plan);
}
