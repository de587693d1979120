/* unpivot.c - UNPIVOT, as an EXPAND with a row for each group of columns. */
#include "analyzer/resolver.h"
#include "analyzer/rewrite.h"
#include "functions/bind.h"

typedef struct {
    SkepContext *context;
    const SkepUnpivot *written;
    SkepExprList *groups; /* the resolved columns of each */
    size_t n_groups;
    const SkepType **types; /* of each value column */
} Unpivot;

static bool resolve_groups(Unpivot *unpivot, const SkepScope *scope, SkepExprList tuples,
                           GError **error)
{
    size_t width = unpivot->written->value_columns.n;
    for (size_t i = 0; i < tuples.n; i++) {
        const SkepExpr *tuple = tuples.items[i];
        if (tuple->children.n != width)
            return skep_fail_at(error, SKEP_ERROR_UNPIVOT_VALUE_SIZE_MISMATCH, tuple->span,
                                "UNPIVOT has %zu value columns, but %zu columns in this group.",
                                width, tuple->children.n);
        if (!skep_resolve_exprs(scope, tuple->children, &unpivot->groups[i], error))
            return false;
    }
    return true;
}

static bool widen_values(Unpivot *unpivot, GError **error)
{
    SkepArena *arena = unpivot->context->arena;
    for (size_t column = 0; column < unpivot->written->value_columns.n; column++) {
        const SkepType *type = skep_type(SKEP_TYPE_NULL);
        for (size_t i = 0; i < unpivot->n_groups; i++) {
            const SkepExpr *value = unpivot->groups[i].items[column];
            const SkepType *wider =
                skep_wider_type_without_strings(arena, type, value->type, unpivot->context->ansi);
            if (wider == NULL)
                return skep_fail_at(error, SKEP_ERROR_UNPIVOT_VALUE_DATA_TYPE_MISMATCH, value->span,
                                    "UNPIVOT needs columns with a common type, but %s is %s and "
                                    "those before it are %s.",
                                    skep_quote_expr(arena, value),
                                    skep_type_sql(arena, value->type), skep_type_sql(arena, type));
            type = wider;
        }
        unpivot->types[column] = type;
    }
    return true;
}

static SkepExprList other_columns(const Unpivot *unpivot, SkepExprList input)
{
    SkepArena *arena = unpivot->context->arena;
    SkepIdMap *read = skep_id_map_new(arena);
    for (size_t i = 0; i < unpivot->n_groups; i++) {
        for (size_t j = 0; j < unpivot->groups[i].n; j++)
            skep_id_map_put(read, unpivot->groups[i].items[j]->id, unpivot->groups[i].items[j]);
    }
    SkepExprList others = { 0 };
    for (size_t i = 0; i < input.n; i++) {
        if (!input.items[i]->hidden && skep_id_map_get(read, input.items[i]->id) == NULL)
            skep_exprs_add(arena, &others, input.items[i]);
    }
    return others;
}

static const SkepExpr *label_of(const Unpivot *unpivot, size_t group, const SkepExpr *tuple)
{
    const char *const *labels = unpivot->written->labels;
    if (labels != NULL && labels[group] != NULL)
        return skep_literal_text(unpivot->context->arena, labels[group]);
    g_autoptr(GString) label = g_string_new(NULL);
    for (size_t i = 0; i < tuple->children.n; i++) {
        SkepName name = skep_expr_child(tuple, i)->path;
        g_string_append_printf(label, "%s%s", i > 0 ? "_" : "", name.parts[name.n - 1]);
    }
    return skep_literal_bytes(unpivot->context->arena, skep_type(SKEP_TYPE_STRING),
                              skep_arena_strdup(unpivot->context->arena, label->str), label->len);
}

static const SkepPlan *expand_groups(const Unpivot *unpivot, SkepExprList tuples,
                                     const SkepPlan *input, GError **error)
{
    SkepContext *context = unpivot->context;
    SkepArena *arena = context->arena;
    SkepName value_names = unpivot->written->value_columns;
    SkepExprList others = other_columns(unpivot, input->output);
    SkepPlan draft = { .kind = SKEP_PLAN_EXPAND, .children = skep_plans_of(arena, input, NULL) };
    for (size_t i = 0; i < unpivot->n_groups; i++) {
        skep_exprs_add_all(arena, &draft.exprs, others);
        skep_exprs_add(arena, &draft.exprs, label_of(unpivot, i, tuples.items[i]));
        for (size_t j = 0; j < value_names.n; j++) {
            const SkepExpr *value =
                skep_cast_new(context, unpivot->groups[i].items[j], unpivot->types[j], error);
            if (value == NULL || !skep_context_check(context, error))
                return NULL;
            skep_exprs_add(arena, &draft.exprs, value);
        }
    }
    for (size_t i = 0; i < others.n; i++) {
        SkepExpr column = *others.items[i];
        column.id = skep_context_new_id(context);
        skep_exprs_add(arena, &draft.columns, skep_expr_new(arena, &column));
    }
    skep_exprs_add(arena, &draft.columns,
                   skep_attribute_new(context, unpivot->written->name_column,
                                      skep_type(SKEP_TYPE_STRING), false));
    for (size_t j = 0; j < value_names.n; j++)
        skep_exprs_add(arena, &draft.columns,
                       skep_attribute_new(context, value_names.parts[j], unpivot->types[j], true));
    return skep_plan_new(arena, &draft);
}

/* Keeps the rows that have a value in any of the last `width` columns. */
static const SkepPlan *exclude_nulls(SkepContext *context, const SkepPlan *plan, size_t width,
                                     GError **error)
{
    SkepArena *arena = context->arena;
    SkepExprList tests = { 0 };
    for (size_t i = plan->output.n - width; i < plan->output.n; i++) {
        const SkepExpr *test =
            skep_call_new(context, error, "isnotnull", plan->output.items[i], NULL);
        if (test == NULL)
            return NULL;
        skep_exprs_add(arena, &tests, test);
    }
    return skep_filter_new(arena, skep_exprs_of(arena, skep_or_new(arena, tests), NULL), plan);
}

const SkepPlan *skep_resolve_unpivot(SkepAnalyzer *analyzer, const SkepScope *outer,
                                     const SkepPlan *plan, GError **error)
{
    SkepArena *arena = analyzer->arena;
    const SkepPlan *input = skep_resolve_plan(analyzer, outer, skep_plan_child(plan, 0), error);
    if (input == NULL)
        return NULL;
    const SkepUnpivot *written = &plan->syntax->unpivot;
    Unpivot unpivot = {
        .context = analyzer->context,
        .written = written,
        .groups = skep_new_array(arena, SkepExprList, plan->exprs.n),
        .n_groups = plan->exprs.n,
        .types = skep_new_array(arena, const SkepType *, written->value_columns.n),
    };
    SkepScope scope = skep_scope_new(analyzer, outer, input->output);
    if (!resolve_groups(&unpivot, &scope, plan->exprs, error) || !widen_values(&unpivot, error))
        return NULL;
    const SkepPlan *rows = expand_groups(&unpivot, plan->exprs, input, error);
    if (rows == NULL || written->include_nulls)
        return rows;
    return exclude_nulls(analyzer->context, rows, written->value_columns.n, error);
}
