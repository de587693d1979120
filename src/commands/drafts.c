/* drafts.c - pieces of the queries that commands write for themselves. */
#include "commands/drafts.h"

#include "catalog/definitions.h"

static SkepName name_of(SkepArena *arena, const char *part)
{
    return (SkepName){ skep_arena_copy(arena, (const void *) &part, sizeof part), 1 };
}

const SkepExpr *skep_draft_name(SkepArena *arena, const char *name)
{
    return skep_expr_new(arena,
                         &(SkepExpr){ .kind = SKEP_EXPR_NAME, .path = name_of(arena, name) });
}

const SkepExpr *skep_draft_call_of(SkepArena *arena, const char *function, SkepExprList arguments)
{
    return skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_UNRESOLVED_CALL,
                                             .path = name_of(arena, function),
                                             .children = arguments,
                                             .call.n_args = arguments.n });
}

const SkepExpr *skep_draft_call(SkepArena *arena, const char *function, ...)
{
    SkepExprList arguments = { 0 };
    va_list rest;
    va_start(rest, function);
    for (const SkepExpr *argument = va_arg(rest, const SkepExpr *); argument != NULL;
         argument = va_arg(rest, const SkepExpr *))
        skep_exprs_add(arena, &arguments, argument);
    va_end(rest);
    return skep_draft_call_of(arena, function, arguments);
}

const SkepExpr *skep_draft_field(SkepArena *arena, const SkepExpr *base, const char *field)
{
    return skep_expr_of(arena, SKEP_EXPR_EXTRACT,
                        skep_exprs_of(arena, base, skep_literal_text(arena, field), NULL));
}

const SkepExpr *skep_draft_when(SkepArena *arena, const SkepExpr *condition, const SkepExpr *value)
{
    return skep_expr_of(arena, SKEP_EXPR_CASE, skep_exprs_of(arena, condition, value, NULL));
}

const SkepPlan *skep_draft_extend(SkepContext *context, const SkepPlan *child, const char *name,
                                  const SkepExpr *value)
{
    SkepArena *arena = context->arena;
    const SkepExpr *star = skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_STAR });
    return skep_plan_over(arena, SKEP_PLAN_PROJECT,
                          skep_exprs_of(arena, star, skep_alias_new(context, value, name), NULL),
                          child);
}

const SkepPlan *skep_draft_filter(SkepArena *arena, const SkepPlan *child,
                                  const SkepExpr *condition)
{
    if (condition == NULL)
        return child;
    return skep_plan_over(arena, SKEP_PLAN_FILTER, skep_exprs_of(arena, condition, NULL), child);
}

const SkepPlan *skep_draft_aggregate(SkepContext *context, const SkepPlan *child,
                                     const SkepExpr *key, SkepExprList aggregates)
{
    SkepArena *arena = context->arena;
    SkepPlan draft = { .kind = SKEP_PLAN_AGGREGATE,
                       .children = skep_plans_of(arena, child, NULL),
                       .n_keys = key != NULL };
    if (key != NULL)
        draft.exprs = skep_exprs_of(arena, key, key, NULL);
    for (size_t i = 0; i < aggregates.n; i++)
        skep_exprs_add(
            arena, &draft.exprs,
            skep_alias_new(context, aggregates.items[i], skep_arena_printf(arena, "$%zu", i)));
    return skep_plan_new(arena, &draft);
}

const SkepPlan *skep_draft_alias(SkepArena *arena, const SkepPlan *child, SkepName name)
{
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_ALIAS,
                                             .children = skep_plans_of(arena, child, NULL),
                                             .path = name });
}

const SkepPlan *skep_plan_of_rows(SkepArena *arena, const SkepRows *rows, SkepExprList columns)
{
    SkepVector *vectors = skep_new_unset(arena, SkepVector, columns.n);
    for (size_t i = 0; i < columns.n; i++)
        vectors[i] = *rows->columns[i].vector;
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_VALUES,
                                             .columns = columns,
                                             .values = { vectors, skep_rows_count(rows) } });
}

const SkepPlan *skep_plan_of_listing(SkepContext *context, const SkepRows *rows,
                                     const char *database, const char *name)
{
    SkepArena *arena = context->arena;
    SkepExprList columns = { 0 };
    for (size_t i = 0; i < rows->schema->n_fields; i++) {
        const SkepField *field = &rows->schema->fields[i];
        skep_exprs_add(arena, &columns,
                       skep_attribute_new(context, field->name, field->type, true));
    }
    const SkepTable named = { .database = database, .name = name };
    return skep_draft_alias(arena, skep_plan_of_rows(arena, rows, columns),
                            skep_table_name(arena, &named));
}
