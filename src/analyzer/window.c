/* window.c - resolves window expressions and their frames, and moves them into WINDOW nodes. */
#include "analyzer/resolver.h"
#include "analyzer/rewrite.h"
#include "analyzer/steps.h"
#include "eval/evaluator.h"
#include "functions/bind.h"

static bool is_window_only(const SkepExpr *function)
{
    return (function->call.function->flags & SKEP_WINDOW_ONLY) != 0;
}

static void set_frame(SkepWindowInfo *window, bool by_rows, SkepFrameBound end)
{
    window->has_frame = true;
    window->by_rows = by_rows;
    window->start = SKEP_BOUND_UNBOUNDED_PRECEDING;
    window->end = end;
}

/* Ranks and offsets do not depend on a frame, and may be written only with the one they have. */
static bool settle_fixed_frame(const SkepExpr *function, SkepWindowInfo *window, GError **error)
{
    bool by_rows = !skep_expr_is_call(function, "cume_dist");
    bool is_offset = skep_expr_is_call(function, "lag") || skep_expr_is_call(function, "lead");
    if (window->has_frame &&
        (is_offset || window->by_rows != by_rows ||
         window->start != SKEP_BOUND_UNBOUNDED_PRECEDING || window->end != SKEP_BOUND_CURRENT_ROW))
        return skep_fail(error, SKEP_ERROR_WINDOW_FUNCTION_AND_FRAME_MISMATCH,
                         "Window function %s has a frame of its own. Leave the frame out.",
                         function->name);
    set_frame(window, by_rows, SKEP_BOUND_CURRENT_ROW);
    return true;
}

static bool settle_frame(const SkepExpr *function, SkepWindowInfo *window, GError **error)
{
    if (is_window_only(function) && window->n_order == 0)
        return skep_fail(error, SKEP_ERROR_WINDOW_FUNCTION_AND_FRAME_MISMATCH,
                         "Window function %s requires an ordered window. Add ORDER BY to OVER.",
                         function->name);
    if (is_window_only(function) && !skep_expr_is_call(function, "nth_value"))
        return settle_fixed_frame(function, window, error);
    if (!window->has_frame)
        set_frame(window, window->n_order == 0,
                  window->n_order == 0 ? SKEP_BOUND_UNBOUNDED_FOLLOWING : SKEP_BOUND_CURRENT_ROW);

    if (window->start == SKEP_BOUND_UNBOUNDED_FOLLOWING ||
        window->end == SKEP_BOUND_UNBOUNDED_PRECEDING)
        return skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__SPECIFIED_WINDOW_FRAME_INVALID_BOUND,
                         "A frame cannot start at UNBOUNDED FOLLOWING or end at UNBOUNDED "
                         "PRECEDING.");
    bool whole = window->start == SKEP_BOUND_UNBOUNDED_PRECEDING &&
                 window->end == SKEP_BOUND_UNBOUNDED_FOLLOWING;
    if (!window->by_rows && window->n_order == 0 && !whole)
        return skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__RANGE_FRAME_WITHOUT_ORDER,
                         "A RANGE frame needs an ordered window. Add ORDER BY to OVER.");
    return true;
}

static bool can_offset(const SkepType *key, const SkepType *offset)
{
    if (key->id == SKEP_TYPE_DATE)
        return offset->id == SKEP_TYPE_INT || offset->id == SKEP_TYPE_YEAR_MONTH ||
               (offset->id == SKEP_TYPE_DAY_TIME && offset->last_unit == SKEP_UNIT_DAY);
    if (skep_type_is_timestamp(key))
        return skep_type_is_ansi_interval(offset) || offset->id == SKEP_TYPE_INTERVAL;
    return (skep_type_is_numeric(key) || skep_type_is_ansi_interval(key)) &&
           skep_can_cast(offset, key, SKEP_MODE_ANSI);
}

static const SkepExpr *coerce_offset(SkepContext *context, const SkepExpr *window,
                                     const SkepExpr *offset, GError **error)
{
    SkepArena *arena = context->arena;
    const SkepWindowInfo *info = &window->window;
    if (!skep_expr_is_foldable(offset)) {
        skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE,
                  "The frame's bound %s is not a constant.", skep_quote_expr(arena, offset));
        return NULL;
    }
    if (info->by_rows && offset->type->id != SKEP_TYPE_INT) {
        skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE,
                  "The bound of a ROWS frame must be an INT, but %s has the type %s.",
                  skep_quote_expr(arena, offset), skep_type_sql(arena, offset->type));
        return NULL;
    }
    if (info->by_rows)
        return offset;
    if (info->n_order > 1) {
        skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__RANGE_FRAME_MULTI_ORDER,
                  "A RANGE frame with an offset needs exactly one ORDER BY expression.");
        return NULL;
    }
    const SkepType *key = skep_expr_child(window, 1 + info->n_partition)->type;
    if (!can_offset(key, offset->type)) {
        skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__RANGE_FRAME_INVALID_TYPE,
                  "A RANGE frame over %s cannot have an offset of the type %s.",
                  skep_type_sql(arena, key), skep_type_sql(arena, offset->type));
        return NULL;
    }
    if (key->id == SKEP_TYPE_DATE || skep_type_is_timestamp(key))
        return offset;
    return skep_cast_new(context, offset, key, error);
}

/* Of a frame with two offsets. */
static bool check_bounds(SkepContext *context, const SkepExpr *window, GError **error)
{
    const SkepExpr *offsets[2];
    for (size_t i = 0; i < 2; i++) {
        offsets[i] = skep_expr_child(window, window->children.n - 2 + i);
        if ((i == 0 ? window->window.start : window->window.end) == SKEP_BOUND_PRECEDING)
            offsets[i] = skep_call_new(context, error, "negative", offsets[i], NULL);
    }
    if (offsets[0] == NULL || offsets[1] == NULL)
        return false;
    if (offsets[0]->type->id != offsets[1]->type->id)
        return skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__SPECIFIED_WINDOW_FRAME_DIFF_TYPES,
                         "The bounds of the frame have different types.");
    if (!skep_type_is_orderable(offsets[0]->type))
        return true;
    const SkepExpr *reversed = skep_call_new(context, error, ">", offsets[0], offsets[1], NULL);
    if (reversed != NULL)
        reversed = skep_evaluate_constant(context, reversed, error);
    if (reversed == NULL)
        return false;
    return skep_expr_is_null_literal(reversed) || skep_vector_integer(reversed->value, 0) == 0 ||
           skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON,
                     "The frame starts after its end.");
}

static bool check_function(SkepArena *arena, const SkepExpr *function, const SkepWindowInfo *window,
                           GError **error)
{
    if (function->kind != SKEP_EXPR_AGGREGATE || skep_expr_is_call(function, "grouping") ||
        skep_expr_is_call(function, "grouping_id"))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED_EXPR_FOR_WINDOW,
                         "%s is no aggregate or window function, and cannot have OVER.",
                         skep_quote_expr(arena, function));
    if (function->call.distinct)
        return skep_fail(error, SKEP_ERROR_DISTINCT_WINDOW_FUNCTION_UNSUPPORTED,
                         "Distinct window functions are not supported: %s.",
                         skep_quote_expr(arena, function));
    bool framed = window->has_frame && (window->start != SKEP_BOUND_UNBOUNDED_PRECEDING ||
                                        window->end != SKEP_BOUND_UNBOUNDED_FOLLOWING);
    bool takes_whole_partition =
        skep_expr_is_call(function, "median") || skep_expr_is_call(function, "percentile_cont") ||
        skep_expr_is_call(function, "percentile_disc") ||
        (skep_expr_is_call(function, "listagg") && function->call.n_order > 0);
    if (takes_whole_partition && (window->n_order > 0 || framed))
        return skep_fail(error, SKEP_ERROR_INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC,
                         "The window of %s cannot have ORDER BY or a frame.",
                         skep_quote_expr(arena, function));
    return true;
}

const SkepExpr *skep_resolve_window(const SkepScope *scope, const SkepExpr *window, GError **error)
{
    SkepArena *arena = scope->arena;
    if (window->window.reference != NULL) {
        skep_fail(error, SKEP_ERROR_MISSING_WINDOW_SPECIFICATION,
                  "Window %s is not defined in a WINDOW clause.",
                  skep_identifier_quote(arena, window->window.reference));
        return NULL;
    }
    const SkepExpr *function = skep_expr_child(window, 0);
    if (function->kind == SKEP_EXPR_UNRESOLVED_CALL)
        function = skep_resolve_call(scope, function, true, error);
    if (function == NULL)
        return NULL;

    SkepExpr draft = *window;
    draft.children = skep_exprs_of(arena, function, NULL);
    if (!skep_resolve_exprs(scope, skep_exprs_slice(window->children, 1, window->children.n - 1),
                            &draft.children, error) ||
        !check_function(arena, function, &draft.window, error) ||
        !settle_frame(function, &draft.window, error))
        return NULL;
    size_t first_offset = 1 + draft.window.n_partition + draft.window.n_order;
    for (size_t i = first_offset; i < draft.children.n; i++) {
        draft.children.items[i] =
            coerce_offset(scope->context, &draft, draft.children.items[i], error);
        if (draft.children.items[i] == NULL)
            return NULL;
    }
    if (draft.children.n == first_offset + 2 && !check_bounds(scope->context, &draft, error))
        return NULL;
    return skep_expr_new(arena, &draft);
}

static bool share_rows(const SkepExpr *a, const SkepExpr *b)
{
    if (a->window.n_partition != b->window.n_partition || a->window.n_order != b->window.n_order)
        return false;
    for (size_t i = 1; i <= a->window.n_partition + a->window.n_order; i++) {
        if (!skep_expr_equal(skep_expr_child(a, i), skep_expr_child(b, i)))
            return false;
    }
    return true;
}

/* A node for each way of partitioning and ordering. */
static const SkepPlan *add_window_nodes(SkepArena *arena, SkepExprList aliases,
                                        const SkepPlan *plan)
{
    while (aliases.n > 0) {
        SkepExprList together = { 0 };
        SkepExprList rest = { 0 };
        for (size_t i = 0; i < aliases.n; i++) {
            bool shares = i == 0 || share_rows(skep_expr_child(aliases.items[0], 0),
                                               skep_expr_child(aliases.items[i], 0));
            skep_exprs_add(arena, shares ? &together : &rest, aliases.items[i]);
        }
        plan = skep_plan_over(arena, SKEP_PLAN_WINDOW, together, plan);
        aliases = rest;
    }
    return plan;
}

typedef struct {
    SkepContext *context;
    SkepExprList aliases;
    SkepExprIndex index;
} Extraction;

static const SkepExpr *extract_innermost(const SkepExpr *part, void *data)
{
    Extraction *extraction = data;
    if (!skep_expr_has(part, SKEP_HAS(SKEP_EXPR_WINDOW)))
        return part;
    if (skep_exprs_facts(part->children) & SKEP_HAS(SKEP_EXPR_WINDOW))
        return NULL;
    return skep_item_for(extraction->context, &extraction->aliases, &extraction->index, part);
}

const SkepPlan *skep_extract_windows(SkepContext *context, SkepExprList exprs, const SkepPlan *plan)
{
    while (skep_exprs_facts(exprs) & SKEP_HAS(SKEP_EXPR_WINDOW)) {
        SkepRuleRun run = skep_step_begin(context);
        Extraction extraction = { .context = context };
        for (size_t i = 0; i < exprs.n; i++)
            exprs.items[i] =
                skep_replace_parts(context->arena, exprs.items[i], extract_innermost, &extraction);
        plan = skep_step_end_at_plan(context, &skep_step_extract_window_expressions, run, NULL,
                                     add_window_nodes(context->arena, extraction.aliases, plan));
    }
    return plan;
}
