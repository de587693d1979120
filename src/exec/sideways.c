/* sideways.c - run-time filters on their way down the plan. */
#include "exec/sideways.h"

SkepOfferedFilter *skep_offered_filter_new(SkepArena *arena, bool keeps_nulls)
{
    SkepOfferedFilter *offer = skep_new(arena, SkepOfferedFilter);
    offer->filter.keeps_nulls = keeps_nulls;
    offer->filter.low = INT64_MIN;
    offer->filter.high = INT64_MAX;
    return offer;
}

/* Filters ignore the width of integers. */
static bool only_widens(const SkepExpr *expr)
{
    if (expr->kind != SKEP_EXPR_CAST)
        return false;
    const SkepType *from = skep_expr_child(expr, 0)->type;
    return skep_type_is_integral(from) && skep_type_is_integral(expr->type) &&
           from->id <= expr->type->id;
}

const SkepSideways *skep_sideways_add(SkepArena *arena, const SkepSideways *list,
                                      const SkepExpr *expr, SkepOfferedFilter *offer)
{
    while (expr->kind == SKEP_EXPR_ALIAS || expr->kind == SKEP_EXPR_SORT_ORDER || only_widens(expr))
        expr = skep_expr_child(expr, 0);
    if (expr->kind != SKEP_EXPR_ATTRIBUTE)
        return list;
    for (const SkepSideways *known = list; known != NULL; known = known->next) {
        if (known->attribute_id == expr->id && known->offer == offer)
            return list;
    }
    SkepSideways added = { expr->id, offer, list };
    return skep_arena_copy(arena, &added, sizeof added);
}

const SkepSideways *skep_sideways_through(SkepArena *arena, const SkepSideways *list,
                                          SkepExprList outputs, SkepExprList sources)
{
    const SkepSideways *restated = NULL;
    for (; list != NULL; list = list->next) {
        ptrdiff_t place = skep_exprs_find_id(outputs, list->attribute_id);
        if (place >= 0)
            restated = skep_sideways_add(arena, restated, sources.items[place], list->offer);
    }
    return restated;
}
