/* merge.c - MERGE, and UPDATE and DELETE as a MERGE with one action and no source.
 *
 * Three queries do it. The first finds the files that hold a row to change. The second rewrites
 * those files. The third writes the source's rows that match nothing. In each, the column $action
 * tells which action applies to a row, or is NULL. */
#include "analyzer/analyzer.h"
#include "commands/assignments.h"
#include "commands/drafts.h"
#include "commands/rewrite.h"
#include "functions/bind.h"
#include "functions/cast/assignment.h"
#include "types/lengths.h"

#define ACTION_COLUMN "$action"
#define MATCHED_COLUMN "$matched"
#define ROW_COLUMN "$row"

typedef struct {
    SkepRewrite rewrite;
    SkepContext *context;
    SkepArena *arena;
    const SkepPlan *source; /* NULL for UPDATE and DELETE */
    const SkepExpr *condition;
    const SkepMergeAction *actions;
    size_t n_actions;
    SkepExprList *values; /* for each action and column; NULL for a column that it leaves alone */
} Merge;

static const SkepExpr *number(const Merge *merge, size_t value)
{
    return skep_literal_integer(merge->arena, skep_type(SKEP_TYPE_INT), value);
}

static const SkepExpr *column(const Merge *merge, const char *name)
{
    return skep_draft_name(merge->arena, name);
}

static bool inserts(const SkepMergeAction *action)
{
    return action->when == SKEP_MERGE_NOT_MATCHED;
}

static size_t count_actions(const Merge *merge, SkepMergeCase when)
{
    size_t count = 0;
    for (size_t i = 0; i < merge->n_actions; i++)
        count += merge->actions[i].when == when;
    return count;
}

/* Adds $action, from the actions that insert or from the others. */
static const SkepPlan *choose_action(const Merge *merge, const SkepPlan *rows, bool inserting)
{
    SkepArena *arena = merge->arena;
    SkepExprList branches = { 0 };
    for (size_t i = 0; i < merge->n_actions; i++) {
        const SkepMergeAction *action = &merge->actions[i];
        if (inserts(action) != inserting)
            continue;
        SkepExprList tests = { 0 };
        if (merge->source != NULL && !inserting)
            skep_exprs_add(
                arena, &tests,
                skep_draft_call(arena, action->when == SKEP_MERGE_MATCHED ? "isnotnull" : "isnull",
                                column(merge, MATCHED_COLUMN), NULL));
        if (action->condition != NULL)
            skep_exprs_add(arena, &tests, action->condition);
        skep_exprs_add(arena, &branches, skep_and_new(arena, tests));
        skep_exprs_add(arena, &branches, number(merge, i));
    }
    return skep_draft_extend(merge->context, rows, ACTION_COLUMN,
                             skep_expr_of(arena, SKEP_EXPR_CASE, branches));
}

static const SkepPlan *join_source(const Merge *merge, const SkepPlan *target, SkepJoinType type)
{
    SkepArena *arena = merge->arena;
    if (merge->source == NULL)
        return target;
    const SkepPlan *marked = skep_draft_extend(merge->context, merge->source, MATCHED_COLUMN,
                                               skep_literal_boolean(arena, true));
    return skep_join_new(arena, type, target, marked, skep_exprs_of(arena, merge->condition, NULL));
}

/* Finding the files. */

/* Only a row that is deleted whatever matches it may have several matches. */
static bool needs_single_matches(const Merge *merge)
{
    for (size_t i = 0; merge->source != NULL && i < merge->n_actions; i++) {
        if (merge->actions[i].when == SKEP_MERGE_MATCHED)
            return !merge->actions[i].deletes || merge->actions[i].condition != NULL;
    }
    return false;
}

/* Gives a file and its changed rows; for a MERGE, also the most matches that one of its rows has.
 */
static const SkepPlan *draft_search(const Merge *merge, const SkepPlan *target)
{
    SkepContext *context = merge->context;
    SkepArena *arena = merge->arena;
    const SkepExpr *file = column(merge, SKEP_FILE_COLUMN);
    if (merge->source == NULL)
        return skep_draft_aggregate(
            context, skep_draft_filter(arena, target, merge->actions[0].condition), file,
            skep_exprs_of(arena, skep_draft_call(arena, "count", number(merge, 1), NULL), NULL));

    target = skep_draft_extend(context, target, ROW_COLUMN,
                               skep_draft_call(arena, "monotonically_increasing_id", NULL));
    bool needs_unmatched = count_actions(merge, SKEP_MERGE_NOT_MATCHED_BY_SOURCE) > 0;
    const SkepPlan *pairs = choose_action(
        merge, join_source(merge, target, needs_unmatched ? SKEP_JOIN_LEFT : SKEP_JOIN_INNER),
        false);
    const SkepPlan *rows = skep_draft_aggregate(
        context, pairs, column(merge, ROW_COLUMN),
        skep_exprs_of(arena, skep_draft_call(arena, "min", file, NULL),
                      skep_draft_call(arena, "min", column(merge, ACTION_COLUMN), NULL),
                      skep_draft_call(arena, "count", number(merge, 1), NULL), NULL));
    return skep_draft_aggregate(
        context, rows, column(merge, "$0"),
        skep_exprs_of(arena, skep_draft_call(arena, "count", column(merge, "$1"), NULL),
                      skep_draft_call(arena, "max", column(merge, "$2"), NULL), NULL));
}

static bool find_files(Merge *merge, GError **error)
{
    SkepCommandCall *call = merge->rewrite.call;
    const SkepPlan *target = skep_rewrite_scan(&merge->rewrite, false, error);
    const SkepRows *files =
        target ? skep_collect_draft(call, draft_search(merge, target), error) : NULL;
    for (size_t i = 0; files != NULL && i < skep_rows_count(files); i++) {
        if (needs_single_matches(merge) && skep_vector_integer(files->columns[2].vector, i) > 1)
            return skep_fail(
                error, SKEP_ERROR_MERGE_CARDINALITY_VIOLATION,
                "A row of %s matches several rows of the source, so what becomes of it "
                "is not defined. Remove the duplicates from the source.",
                skep_table_quote(merge->arena, merge->rewrite.table));
        int64_t n_changed = skep_vector_integer(files->columns[1].vector, i);
        merge->rewrite.replaced[skep_vector_integer(files->columns[0].vector, i)] = n_changed > 0;
        call->n_modified_rows += n_changed;
    }
    return files != NULL;
}

/* Writing. */

static const SkepExpr *is_action(const Merge *merge, size_t index)
{
    return skep_draft_call(merge->arena, "=", column(merge, ACTION_COLUMN), number(merge, index),
                           NULL);
}

/* Gives $action, then `kept`, then each value that an action assigns, column by column. */
static const SkepPlan *analyze_values(const Merge *merge, const SkepPlan *rows, SkepExprList kept,
                                      bool inserting, GError **error)
{
    SkepArena *arena = merge->arena;
    SkepExprList items = skep_exprs_of(arena, column(merge, ACTION_COLUMN), NULL);
    skep_exprs_add_all(arena, &items, kept);
    for (size_t field = 0; field < merge->rewrite.table->schema->n_fields; field++) {
        for (size_t i = 0; i < merge->n_actions; i++) {
            const SkepExpr *value = merge->values[i].items[field];
            if (value != NULL && inserts(&merge->actions[i]) == inserting)
                skep_exprs_add(arena, &items,
                               skep_alias_new(merge->context,
                                              skep_draft_when(arena, is_action(merge, i), value),
                                              skep_arena_printf(arena, "$%zu", items.n)));
        }
    }
    return skep_analyze(merge->context, merge->rewrite.call->catalog,
                        skep_plan_over(arena, SKEP_PLAN_PROJECT, items, rows), error);
}

/* Picks a column's value from those that analyze_values() gave, starting at *next. */
static const SkepExpr *pick_value(const Merge *merge, SkepExprList given, size_t *next,
                                  size_t field, const SkepExpr *kept, GError **error)
{
    SkepArena *arena = merge->arena;
    const SkepField *target = &merge->rewrite.table->schema->fields[field];
    const SkepType *type = skep_type_all_nullable(arena, target->type);
    SkepExprList branches = { 0 };
    for (size_t i = 0; i < merge->n_actions; i++) {
        if (merge->values[i].items[field] == NULL || inserts(&merge->actions[i]) != (kept == NULL))
            continue;
        const SkepExpr *value =
            skep_assignment_new(merge->context, given.items[(*next)++], type, target->name, error);
        value = skep_cast_new(merge->context, value, skep_type_without_lengths(arena, type), error);
        const SkepExpr *test =
            skep_call_new(merge->context, error, "=", given.items[0], number(merge, i), NULL);
        if (test == NULL)
            return NULL;
        skep_exprs_add_all(arena, &branches, skep_exprs_of(arena, test, value, NULL));
    }
    if (branches.n == 0)
        return kept;
    if (kept != NULL)
        skep_exprs_add(arena, &branches, kept);
    return skep_expr_of(arena, SKEP_EXPR_CASE, branches);
}

/* `kept` are the target's columns, or none for rows that are inserted. */
static bool write_rows(Merge *merge, const SkepPlan *rows, SkepExprList kept, GError **error)
{
    const SkepPlan *analyzed = analyze_values(merge, rows, kept, kept.n == 0, error);
    if (analyzed == NULL)
        return false;
    SkepExprList values = { 0 };
    size_t next = 1 + kept.n;
    for (size_t field = 0; field < merge->rewrite.table->schema->n_fields; field++) {
        const SkepExpr *value =
            pick_value(merge, analyzed->output, &next, field,
                       kept.n > 0 ? analyzed->output.items[1 + field] : NULL, error);
        if (value == NULL)
            return false;
        skep_exprs_add(merge->arena, &values, value);
    }
    return skep_rewrite_run(&merge->rewrite, analyzed, values, error);
}

/* It runs even for no files, so that a wrong statement fails whatever the data. */
static bool rewrite_files(Merge *merge, GError **error)
{
    SkepArena *arena = merge->arena;
    const SkepPlan *target = skep_rewrite_scan(&merge->rewrite, true, error);
    if (target == NULL)
        return false;
    const SkepPlan *rows = choose_action(merge, join_source(merge, target, SKEP_JOIN_LEFT), false);
    for (size_t i = 0; i < merge->n_actions; i++) {
        if (!merge->actions[i].deletes)
            continue;
        const SkepExpr *deleted =
            skep_draft_call(arena, "<=>", column(merge, ACTION_COLUMN), number(merge, i), NULL);
        rows = skep_draft_filter(arena, rows, skep_draft_call(arena, "not", deleted, NULL));
    }
    return write_rows(merge, rows, skep_exprs_slice(target->output, 0, target->output.n - 1),
                      error);
}

static bool insert_unmatched(Merge *merge, GError **error)
{
    SkepArena *arena = merge->arena;
    const SkepPlan *target = skep_rewrite_scan(&merge->rewrite, false, error);
    if (target == NULL)
        return false;
    const SkepPlan *unmatched = skep_join_new(arena, SKEP_JOIN_ANTI, merge->source, target,
                                              skep_exprs_of(arena, merge->condition, NULL));
    const SkepPlan *rows =
        skep_draft_filter(arena, choose_action(merge, unmatched, true),
                          skep_draft_call(arena, "isnotnull", column(merge, ACTION_COLUMN), NULL));
    int64_t n_before = skep_table_write_count(merge->rewrite.write);
    if (!write_rows(merge, rows, (SkepExprList){ 0 }, error))
        return false;
    merge->rewrite.call->n_modified_rows += skep_table_write_count(merge->rewrite.write) - n_before;
    return true;
}

/* Setting up. */

/* Each query must see the same source, so one whose rows may vary is computed once. */
static bool settle_source(Merge *merge, GError **error)
{
    const SkepFacts may_vary = SKEP_HAS_NONDETERMINISTIC | SKEP_HAS(SKEP_EXPR_AGGREGATE) |
                               SKEP_HAS(SKEP_EXPR_WINDOW) | SKEP_HAS_PLAN(SKEP_PLAN_LIMIT) |
                               SKEP_HAS_PLAN(SKEP_PLAN_SAMPLE);
    SkepCommandCall *call = merge->rewrite.call;
    if (merge->source == NULL || !skep_plan_has(merge->source, may_vary))
        return true;
    const SkepRows *rows = call->collect_query(call, merge->source, error);
    if (rows != NULL)
        merge->source = skep_plan_of_rows(merge->arena, rows, merge->source->output);
    return rows != NULL;
}

/* Conditions are evaluated more than once too. */
static bool check_conditions(const Merge *merge, GError **error)
{
    const SkepPlan *target = skep_rewrite_scan(&merge->rewrite, false, error);
    if (target == NULL)
        return false;
    const SkepPlan *rows = join_source(merge, target, SKEP_JOIN_INNER);
    for (size_t i = 0; i < merge->n_actions; i++) {
        if (!inserts(&merge->actions[i]))
            rows = skep_draft_filter(merge->arena, rows, merge->actions[i].condition);
    }
    rows = skep_analyze(merge->context, merge->rewrite.call->catalog, rows, error);
    if (rows != NULL && skep_plan_has(rows, SKEP_HAS_NONDETERMINISTIC))
        return skep_fail(error, SKEP_ERROR_INVALID_NON_DETERMINISTIC_EXPRESSIONS,
                         "The conditions of UPDATE, DELETE and MERGE have to be deterministic.");
    return rows != NULL;
}

static bool read_assignments(Merge *merge, GError **error)
{
    merge->values = skep_new_array(merge->arena, SkepExprList, merge->n_actions);
    for (size_t i = 0; i < merge->n_actions; i++) {
        if (!skep_assigned_values(&merge->rewrite, &merge->actions[i], merge->source,
                                  &merge->values[i], error))
            return false;
    }
    return true;
}

bool skep_run_merge(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    const SkepMergeAction only = { .when = SKEP_MERGE_MATCHED,
                                   .condition = command->condition,
                                   .deletes = command->kind == SKEP_COMMAND_DELETE,
                                   .assignments = command->assignments };
    bool has_source = command->kind == SKEP_COMMAND_MERGE;
    Merge merge = {
        .context = call->context,
        .arena = call->context->arena,
        .source = has_source ? skep_plan_child(plan, 0) : NULL,
        .condition = command->condition,
        .actions = has_source ? command->actions : &only,
        .n_actions = has_source ? command->n_actions : 1,
    };
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    const SkepTable *table = skep_command_target(call, command, SKEP_ACCEPT_TABLE, error);
    if (table == NULL ||
        !skep_rewrite_begin(&merge.rewrite, call, transaction, plan, table, error) ||
        !settle_source(&merge, error) || !check_conditions(&merge, error) ||
        !read_assignments(&merge, error))
        return false;
    call->n_modified_rows = 0;
    size_t n_inserts = count_actions(&merge, SKEP_MERGE_NOT_MATCHED);
    if ((n_inserts < merge.n_actions &&
         !(find_files(&merge, error) && rewrite_files(&merge, error))) ||
        (n_inserts > 0 && !insert_unmatched(&merge, error)))
        return false;
    return call->n_modified_rows == 0 || (skep_rewrite_publish(&merge.rewrite, error) &&
                                          skep_transaction_commit(transaction, error));
}
