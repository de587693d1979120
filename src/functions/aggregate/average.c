/* average.c - avg and try_avg, as a sum over a count, which other aggregates can share. */
#include "functions/bind.h"
#include "types/decimal.h"

static bool divide_doubles(SkepCall *call, SkepVector *out, GError **error)
{
    const double *totals = call->args[0].data;
    const int64_t *counts = call->args[1].data;
    for (size_t row = 0; row < call->n_rows; row++)
        ((double *) out->data)[row] = totals[row] / (double) counts[row];
    return true;
}

/* A total that is not NULL has a count above 0. */
static bool divide_exactly(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *totals = &call->args[0];
    const int64_t *counts = call->args[1].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepInt128 total = skep_vector_int128(totals, row);
        SkepInt128 mean = 0;
        if (out->type->id != SKEP_TYPE_DECIMAL)
            mean = skep_divide_half_up(total, counts[row]);
        else if (!skep_decimal_divide(total, totals->type->scale, counts[row], 0, out->type,
                                      &mean) &&
                 !skep_call_reject(call, out, row, error, SKEP_ERROR_NUMERIC_VALUE_OUT_OF_RANGE,
                                   "The average does not fit in %s. try_avg gives NULL instead.",
                                   skep_type_sql(call->arena, out->type)))
            return false;
        skep_vector_set_integer(out, row, mean);
    }
    return true;
}

static const SkepExpr *expand_average(SkepContext *context, const SkepExpr *call, GError **error)
{
    SkepArena *arena = context->arena;
    SkepExprList args = skep_exprs_slice(call->children, 0, 1);
    const char *adder = args.items[0]->type->id == SKEP_TYPE_BIGINT ? "sum_as_double" : "sum";
    const SkepExpr *total = skep_aggregate_like(context, call, adder, args, error);
    const SkepExpr *count =
        total == NULL ? NULL : skep_aggregate_like(context, call, "count", args, error);
    if (count == NULL)
        return NULL;
    const SkepExpr *quotient = skep_call_new_in_mode(
        context, call->call.mode, "average_of", skep_exprs_of(arena, total, count, NULL), error);
    if (quotient == NULL)
        return NULL;
    SkepExpr draft = *quotient;
    draft.type = call->type;
    draft.span = call->span;
    return skep_expr_new(arena, &draft);
}

static bool bind_average(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->args.items[0]->type;
    if (type->id == SKEP_TYPE_DECIMAL)
        binding->result_type = skep_decimal_bounded(type->precision + 4, type->scale + 4);
    else
        binding->result_type = skep_type(skep_type_is_numeric(type) ? SKEP_TYPE_DOUBLE : type->id);
    return true;
}

static bool bind_quotient(SkepBinding *binding, GError **error)
{
    const SkepType *type = binding->args.items[0]->type;
    if (type->id == SKEP_TYPE_BIGINT || type->id == SKEP_TYPE_DOUBLE) {
        binding->implementation.kernel = divide_doubles;
        binding->result_type = skep_type(SKEP_TYPE_DOUBLE);
        return skep_binding_cast(binding, 0, binding->result_type, error);
    }
    /* A mean lies among its values, so it overflows only if the result's precision was cut. */
    if (type->precision == SKEP_MAX_PRECISION)
        binding->implementation.flags |= SKEP_FAILS_IF_ANSI;
    return true;
}

static const SkepOverload average_overloads[] = {
    {
        .signature = "(x NUMERIC|YEAR_MONTH|DAY_TIME) -> ANY",
        .bind = bind_average,
        .expand = expand_average,
    },
    { .signature = "(x TIMESTAMP!) -> DOUBLE", .expand = expand_average },
    { 0 },
};

const SkepFunction skep_average_functions[] = {
    {
        .name = "avg",
        .aliases = SKEP_ALIASES("mean"),
        .flags = SKEP_AGGREGATE,
        .doc = "The mean of the values that are not NULL, or NULL if there are none. A DECIMAL "
               "gains four digits after the point, and other numbers give a DOUBLE.",
        .examples = SKEP_EXAMPLES({ "SELECT avg(n) FROM VALUES (4), (NULL), (7) AS t(n)", "5.5" },
                                  { "SELECT avg(n) FROM VALUES (0.5), (1.0) AS t(n)", "0.75000" }),
        .overloads = average_overloads,
    },
    {
        .name = "try_avg",
        .flags = SKEP_AGGREGATE | SKEP_TRY_MODE,
        .doc = "Like avg, but NULL if the total or the mean does not fit its type.",
        .examples = SKEP_EXAMPLES({ "SELECT try_avg(n) FROM VALUES (2), (5) AS t(n)", "3.5" }),
        .overloads = average_overloads,
    },
    {
        .name = "average_of",
        .flags = SKEP_INTERNAL | SKEP_TAKES_NARROW,
        .doc = "A total over its count, rounded once to the type of the call.",
        .overloads = SKEP_OVERLOADS({ .signature = "(total ANY, count BIGINT) -> total",
                                      .kernel = divide_exactly,
                                      .bind = bind_quotient }),
    },
    { 0 },
};
