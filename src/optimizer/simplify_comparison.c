/* simplify_comparison.c - brings comparisons into the form that scans and joins look for: a bare
 * column on the left and a literal of its type on the right. */
#include "optimizer/properties.h"
#include "optimizer/simplify.h"

typedef struct {
    const char *name, *mirrored, *negated;
} Operator;

/* All types are totally ordered, NaN too, so the negations hold. */
static const Operator operators[] = {
    { "<", ">", ">=" },  { "<=", ">=", ">" }, { ">", "<", "<=" },
    { ">=", "<=", "<" }, { "=", "=", NULL },
};

static const Operator *operator_of(const SkepExpr *comparison)
{
    const Operator *found = operators;
    while (found + 1 < operators + G_N_ELEMENTS(operators) &&
           !skep_expr_is_call(comparison, found->name))
        found++;
    return found;
}

const SkepExpr *skep_negate_comparison(SkepOptimizer *optimizer, const SkepExpr *comparison)
{
    const char *name = operator_of(comparison)->negated;
    if (name == NULL)
        return NULL;
    return skep_build_call_in_mode(optimizer, comparison->call.mode, name, comparison->children);
}

static bool is_exact_number(const SkepType *type)
{
    return skep_type_is_integral(type) || type->id == SKEP_TYPE_DECIMAL;
}

static SkepInt128 power_of_ten(int exponent)
{
    SkepInt128 power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

/* What a cast that loses nothing was applied to; NULL for any other expression. */
static const SkepExpr *widened_number(const SkepExpr *expr)
{
    if (expr->kind != SKEP_EXPR_CAST)
        return NULL;
    const SkepExpr *child = skep_expr_child(expr, 0);
    bool widens = is_exact_number(child->type) && is_exact_number(expr->type) &&
                  skep_can_upcast(child->type, expr->type);
    return widens ? child : NULL;
}

/* The same number in a narrower type; NULL if it has none. */
static const SkepExpr *narrow_literal(SkepArena *arena, const SkepExpr *literal,
                                      const SkepType *type)
{
    if (literal->kind != SKEP_EXPR_LITERAL || skep_expr_is_null_literal(literal))
        return NULL;
    SkepInt128 unit = power_of_ten(literal->type->scale - type->scale);
    SkepInt128 value = skep_vector_int128(literal->value, 0);
    SkepInt128 limit = type->id == SKEP_TYPE_DECIMAL
                           ? power_of_ten(type->precision)
                           : (SkepInt128) 1 << (8 * skep_physical_size(type->physical) - 1);
    if (value % unit != 0 || value / unit >= limit || value / unit <= -limit)
        return NULL;
    return skep_literal_integer(arena, type, value / unit);
}

const SkepExpr *skep_simplify_comparison(SkepOptimizer *optimizer, const SkepExpr *comparison)
{
    const Operator *how = operator_of(comparison);
    const char *name = how->name;
    const SkepExpr *left = skep_expr_child(comparison, 0);
    const SkepExpr *right = skep_expr_child(comparison, 1);
    if (left->kind == SKEP_EXPR_LITERAL && right->kind != SKEP_EXPR_LITERAL) {
        name = how->mirrored;
        left = right;
        right = skep_expr_child(comparison, 0);
    }
    for (const SkepExpr *narrow = widened_number(left); narrow; narrow = widened_number(left)) {
        const SkepExpr *other = widened_number(right);
        if (other == NULL || !skep_type_equal(other->type, narrow->type))
            other = is_exact_number(right->type) && right->type->scale >= narrow->type->scale
                        ? narrow_literal(optimizer->arena, right, narrow->type)
                        : NULL;
        if (other == NULL)
            break;
        left = narrow;
        right = other;
    }
    if (left == skep_expr_child(comparison, 0))
        return comparison;
    return skep_build_call_in_mode(optimizer, comparison->call.mode, name,
                                   skep_exprs_of(optimizer->arena, left, right, NULL));
}

const SkepExpr *skep_simplify_in(SkepOptimizer *optimizer, const SkepExpr *in)
{
    SkepArena *arena = optimizer->arena;
    const SkepExpr *value = skep_expr_child(in, 0);
    if (in->children.n == 2 && !skep_type_is_nested(value->type))
        return skep_simplify_comparison(
            optimizer, skep_build_call(optimizer, "=", value, skep_expr_child(in, 1)));
    const SkepExpr *narrow = widened_number(value);
    if (narrow == NULL)
        return in;
    SkepExprList children = skep_exprs_of(arena, narrow, NULL);
    for (size_t i = 1; i < in->children.n; i++) {
        const SkepExpr *item = narrow_literal(arena, skep_expr_child(in, i), narrow->type);
        if (item == NULL)
            return in;
        skep_exprs_add(arena, &children, item);
    }
    return skep_expr_with_children(arena, in, children);
}
