/* padding.c - CHAR(n): its values are padded when read, and so is what they are compared with. */
#include "analyzer/padding.h"

#include "analyzer/rewrite.h"
#include "eval/evaluator.h"
#include "functions/bind.h"

static bool is_char_column(const SkepExpr *expr)
{
    return (expr->kind == SKEP_EXPR_ATTRIBUTE || expr->kind == SKEP_EXPR_OUTER) &&
           expr->origin != NULL && expr->origin->type->padded;
}

static const SkepExpr *pad(SkepContext *context, const SkepExpr *text, int64_t length,
                           GError **error)
{
    SkepArena *arena = context->arena;
    return skep_call_new(context, error, "rpad", text,
                         skep_literal_integer(arena, skep_type(SKEP_TYPE_INT), length),
                         skep_literal_text(arena, " "), NULL);
}

/* Unlike rpad it never cuts a value short. */
static const SkepExpr *pad_column(SkepContext *context, const SkepExpr *column, GError **error)
{
    int32_t n = column->origin->type->length;
    SkepArena *arena = context->arena;
    const SkepExpr *length = skep_call_new(context, error, "length", column, NULL);
    const SkepExpr *is_long =
        skep_call_new(context, error, ">=", length,
                      skep_literal_integer(arena, skep_type(SKEP_TYPE_INT), n), NULL);
    const SkepExpr *padded = pad(context, column, n, error);
    if (padded == NULL)
        return NULL;
    const SkepExpr *value =
        skep_expr_of(arena, SKEP_EXPR_CASE, skep_exprs_of(arena, is_long, column, padded, NULL));
    SkepExpr named = *column;
    named.id = skep_context_new_id(context);
    return skep_alias_as(arena, value, &named);
}

const SkepPlan *skep_pad_scanned_columns(SkepContext *context, const SkepPlan *scan, GError **error)
{
    SkepExprList items = skep_exprs_copy(context->arena, scan->output);
    for (size_t i = 0; i < items.n; i++) {
        if (is_char_column(items.items[i]))
            items.items[i] = pad_column(context, items.items[i], error);
        if (items.items[i] == NULL)
            return NULL;
    }
    return skep_project_items(context->arena, items, scan);
}

/* Of a CHAR column or a constant, in characters; -1 for NULL, and for one that fails. */
static int64_t known_length(SkepContext *context, const SkepExpr *operand)
{
    if (is_char_column(operand))
        return operand->origin->type->length;
    const SkepExpr *constant = skep_evaluate_constant(context, operand, NULL);
    if (constant == NULL || skep_expr_is_null_literal(constant))
        return -1;
    const SkepString *text = skep_vector_string(constant->value, 0);
    return g_utf8_strlen(skep_string_bytes(text), text->length);
}

static bool needs_padding(SkepExprList operands)
{
    bool any_column = false;
    for (size_t i = 0; i < operands.n; i++) {
        const SkepExpr *operand = operands.items[i];
        if (is_char_column(operand))
            any_column = true;
        else if (!skep_expr_is_null_literal(operand) &&
                 (operand->type->id != SKEP_TYPE_STRING || !skep_expr_is_foldable(operand)))
            return false;
    }
    return any_column;
}

bool skep_pad_compared_strings(SkepContext *context, SkepExprList operands, GError **error)
{
    if (!needs_padding(operands))
        return true;
    int64_t *lengths = skep_new_array(context->arena, int64_t, operands.n);
    int64_t longest = 0;
    for (size_t i = 0; i < operands.n; i++) {
        lengths[i] = known_length(context, operands.items[i]);
        longest = MAX(longest, lengths[i]);
    }
    for (size_t i = 0; i < operands.n; i++) {
        if (lengths[i] >= 0 && lengths[i] < longest)
            operands.items[i] = pad(context, operands.items[i], longest, error);
        if (operands.items[i] == NULL)
            return false;
    }
    return true;
}
