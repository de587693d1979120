/* null_guards.c - HandleNullInputsForUDF: keeps NULL from the native functions that cannot take it.
 */
#include "analyzer/callee.h"
#include "functions/native/native.h"

static const SkepExpr *guard_call(const SkepExpr *call, void *data, GError **error)
{
    SkepContext *context = data;
    SkepArena *arena = context->arena;
    if (call->kind != SKEP_EXPR_CALL || (call->call.facts & SKEP_HAS_UNGUARDED_CALL) == 0)
        return call;
    SkepExpr draft = *call;
    draft.call.facts &= ~SKEP_HAS_UNGUARDED_CALL;

    const SkepUdf *udf = call->call.implementation->prepared;
    SkepExprList tests = { 0 };
    bool takes_any_null = false;
    for (size_t i = 0; i < call->children.n; i++) {
        const SkepExpr *arg = skep_expr_child(call, i);
        takes_any_null |= udf->parameters[i].takes_null;
        if (udf->parameters[i].takes_null || !arg->nullable)
            continue;
        const SkepExpr *test = skep_call_new(context, error, "isnotnull", arg, NULL);
        if (test == NULL)
            return NULL;
        skep_exprs_add(arena, &tests, test);
    }
    if (!takes_any_null) {
        /* The evaluator can then leave such rows out by itself. */
        SkepImplementation *strict =
            skep_arena_copy(arena, call->call.implementation, sizeof *strict);
        strict->flags &= ~SKEP_TAKES_NULLS;
        draft.call.implementation = strict;
    }
    call = skep_expr_new(arena, &draft);
    if (!takes_any_null || tests.n == 0)
        return call;
    return skep_expr_of(arena, SKEP_EXPR_CASE,
                        skep_exprs_of(arena, skep_and_new(arena, tests), call, NULL));
}

const SkepExpr *skep_guard_native_calls(SkepContext *context, const SkepExpr *expr, GError **error)
{
    return skep_expr_rewrite(context->arena, expr, SKEP_BOTTOM_UP, SKEP_HAS_UNGUARDED_CALL,
                             guard_call, context, error);
}

static const SkepPlan *handle_null_inputs(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    return skep_plan_rewrite_exprs(call->arena, plan, SKEP_BOTTOM_UP, SKEP_HAS_UNGUARDED_CALL,
                                   guard_call, call->context, error);
}

const SkepRule skep_handle_null_inputs_for_udf = {
    .name = "HandleNullInputsForUDF",
    .needs = SKEP_HAS_UNGUARDED_CALL,
    .walk = SKEP_BOTTOM_UP,
    .apply = handle_null_inputs,
};
