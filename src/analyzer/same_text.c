/* same_text.c - whether two parts of a parsed statement were written alike. */
#include "analyzer/same_text.h"

#include "plan/syntax.h"

static bool names_alike(SkepName a, SkepName b)
{
    for (size_t i = 0; i < MIN(a.n, b.n); i++) {
        if (strcmp(a.parts[i], b.parts[i]) != 0)
            return false;
    }
    return a.n == b.n;
}

static bool lists_alike(SkepExprList a, SkepExprList b)
{
    for (size_t i = 0; a.n == b.n && i < a.n; i++) {
        if (!skep_written_alike(a.items[i], b.items[i]))
            return false;
    }
    return a.n == b.n;
}

/* Leaving children, expressions and the path aside. */
static bool nodes_alike(const SkepPlan *a, const SkepPlan *b)
{
    switch (a->kind) {
    case SKEP_PLAN_SCAN:
        return a->scan.relation == b->scan.relation;
    case SKEP_PLAN_VALUES:
        return a->columns.n == 0 && b->columns.n == 0 && a->values.n_rows == b->values.n_rows;
    case SKEP_PLAN_AGGREGATE:
        return a->n_keys == b->n_keys && a->syntax == b->syntax;
    case SKEP_PLAN_JOIN:
        return a->join.type == b->join.type && a->join.lateral == b->join.lateral &&
               a->join.natural == b->join.natural &&
               names_alike(a->join.using_columns, b->join.using_columns);
    case SKEP_PLAN_INTERSECT:
    case SKEP_PLAN_EXCEPT:
        return a->set.all == b->set.all;
    case SKEP_PLAN_CTE_REFERENCE:
        return a->cte.id == b->cte.id;
    case SKEP_PLAN_ALIAS:
        if (a->syntax == NULL || b->syntax == NULL)
            return a->syntax == b->syntax;
        return names_alike(a->syntax->column_names, b->syntax->column_names);
    case SKEP_PLAN_PROJECT:
    case SKEP_PLAN_FILTER:
    case SKEP_PLAN_HAVING:
    case SKEP_PLAN_DISTINCT:
    case SKEP_PLAN_SORT:
    case SKEP_PLAN_LIMIT:
    case SKEP_PLAN_UNION:
    case SKEP_PLAN_INLINE_TABLE:
    case SKEP_PLAN_TABLE_FUNCTION:
        return true;
    default:
        return false;
    }
}

static bool plans_alike(const SkepPlan *a, const SkepPlan *b)
{
    if (a->kind != b->kind || a->children.n != b->children.n || !names_alike(a->path, b->path) ||
        !nodes_alike(a, b))
        return false;
    /* Tables and views have their own ids by now, but a name means one thing in a statement. */
    if (a->kind == SKEP_PLAN_ALIAS && a->is_view && b->is_view)
        return true;
    for (size_t i = 0; i < a->children.n; i++) {
        if (!plans_alike(skep_plan_child(a, i), skep_plan_child(b, i)))
            return false;
    }
    return lists_alike(a->exprs, b->exprs);
}

bool skep_written_alike(const SkepExpr *a, const SkepExpr *b)
{
    if (a->kind != b->kind || !lists_alike(a->children, b->children))
        return false;
    if (a->kind == SKEP_EXPR_ALIAS || a->kind == SKEP_EXPR_LAMBDA_VARIABLE)
        return strcmp(a->name, b->name) == 0;
    if (a->kind == SKEP_EXPR_SUBQUERY)
        return a->subquery.kind == b->subquery.kind &&
               plans_alike(a->subquery.plan, b->subquery.plan);
    SkepExpr bare_a = *a;
    SkepExpr bare_b = *b;
    bare_a.children = bare_b.children = (SkepExprList){ 0 };
    bare_a.hash = bare_b.hash;
    return skep_expr_equal(&bare_a, &bare_b);
}
