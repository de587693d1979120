/* coerce.c - type coercion for the expressions that are not calls: AND, OR, CASE, COALESCE, IN.
 *
 * Calls are coerced when they are bound to an overload. */
#include "analyzer/padding.h"
#include "analyzer/rewrite.h"
#include "analyzer/scope.h"
#include "functions/bind.h"
#include "functions/collations.h"

static bool cast_child(SkepContext *context, SkepExprList children, size_t index,
                       const SkepType *type, GError **error)
{
    children.items[index] = skep_cast_new(context, children.items[index], type, error);
    return children.items[index] != NULL;
}

static bool coerce_operands(SkepContext *context, const SkepExpr *expr, SkepExprList children,
                            GError **error)
{
    const SkepType *boolean = skep_type(SKEP_TYPE_BOOLEAN);
    bool any_boolean = false;
    for (size_t i = 0; i < children.n; i++)
        any_boolean |= children.items[i]->type->id == SKEP_TYPE_BOOLEAN;

    for (size_t i = 0; i < children.n; i++) {
        const SkepType *type = children.items[i]->type;
        bool parsed = type->id == SKEP_TYPE_STRING && any_boolean && context->ansi;
        if (type->id != SKEP_TYPE_BOOLEAN && type->id != SKEP_TYPE_NULL && !parsed)
            return skep_fail(error,
                             any_boolean ? SKEP_ERROR_DATATYPE_MISMATCH__BINARY_OP_DIFF_TYPES
                                         : SKEP_ERROR_DATATYPE_MISMATCH__BINARY_OP_WRONG_TYPE,
                             "%s needs BOOLEAN operands, but %s has the type %s.",
                             expr->kind == SKEP_EXPR_AND ? "AND" : "OR",
                             skep_quote_expr(context->arena, children.items[i]),
                             skep_type_sql(context->arena, type));
        if (!cast_child(context, children, i, boolean, error))
            return false;
    }
    return true;
}

static bool is_condition(const SkepExpr *expr, size_t index)
{
    return expr->kind == SKEP_EXPR_CASE && index % 2 == 0 && index + 1 < expr->children.n;
}

static bool fail_different_types(SkepArena *arena, const SkepExpr *expr,
                                 const SkepType *const *types, size_t n_types, GError **error)
{
    const size_t max_shown = 20;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(n_types, max_shown); i++)
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", skep_type_sql(arena, types[i]));
    return skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__DATA_DIFF_TYPES,
                     "The values of %s should all have the same type, but they are [%s%s].",
                     expr->kind == SKEP_EXPR_IN     ? "IN"
                     : expr->kind == SKEP_EXPR_CASE ? "CASE"
                                                    : "coalesce",
                     list->str, n_types > max_shown ? ", ..." : "");
}

/* Structs compare by position, whatever their fields are called. */
static const SkepType *common_shape(const SkepType *const *types, size_t n_types)
{
    for (size_t i = 1; i < n_types; i++) {
        if (!skep_type_same_shape(types[0], types[i]))
            return NULL;
    }
    return types[0];
}

static bool coerce_values(SkepContext *context, const SkepExpr *expr, SkepExprList children,
                          GError **error)
{
    SkepArena *arena = context->arena;
    const SkepType **types = skep_new_array(arena, const SkepType *, children.n);
    size_t n_types = 0;
    for (size_t i = 0; i < children.n; i++) {
        const SkepExpr *child = children.items[i];
        if (!is_condition(expr, i))
            types[n_types++] = child->type;
        else if (child->type->id != SKEP_TYPE_BOOLEAN && child->type->id != SKEP_TYPE_NULL)
            return skep_fail_at(error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_INPUT_TYPE,
                                child->span, "WHEN needs a BOOLEAN, but %s has the type %s.",
                                skep_quote_expr(arena, child), skep_type_sql(arena, child->type));
    }
    const SkepType *common = skep_wider_type_of_all(arena, types, n_types, context->ansi);
    if (common == NULL && expr->kind == SKEP_EXPR_IN)
        common = common_shape(types, n_types);
    if (common == NULL)
        return fail_different_types(arena, expr, types, n_types, error);

    for (size_t i = 0; i < children.n; i++) {
        if (!cast_child(context, children, i,
                        is_condition(expr, i) ? skep_type(SKEP_TYPE_BOOLEAN) : common, error))
            return false;
    }
    return true;
}

const SkepExpr *skep_coerce_children(SkepContext *context, const SkepExpr *expr, GError **error)
{
    SkepExprList children = skep_exprs_copy(context->arena, expr->children);
    if (expr->kind == SKEP_EXPR_IN && !skep_pad_compared_strings(context, children, error))
        return NULL;
    bool is_logic = expr->kind == SKEP_EXPR_AND || expr->kind == SKEP_EXPR_OR;
    if (!is_logic && !skep_unify_operand_collations(context, expr, &children, error))
        return NULL;
    if (!expr->resolved && !(is_logic ? coerce_operands(context, expr, children, error)
                                      : coerce_values(context, expr, children, error)))
        return NULL;
    return skep_expr_with_children(context->arena, expr, children);
}
