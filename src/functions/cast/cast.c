/* cast.c - binds casts: those that users write, implicit ones, and those of INSERT. */
#include "functions/bind.h"
#include "functions/cast/assignment.h"
#include "functions/cast/conversion.h"
#include "types/lengths.h"

const SkepSetting skep_setting_store_policy = {
    .name = "spark.sql.storeAssignmentPolicy",
    .type = SKEP_SETTING_CHOICE,
    .default_value = "ANSI",
    .hiveql_default = "LEGACY",
    .choices = (const char *const[]){ "ANSI", "LEGACY", "STRICT", NULL },
    .doc = "Which values INSERT converts to a column's type: reasonable ones, failing on overflow "
           "(ANSI); all that CAST can (LEGACY); or only those that lose nothing (STRICT).",
};

static bool run_cast(SkepCall *call, SkepVector *out, GError **error)
{
    SkepVector in = call->args[0];
    in.constant = false; /* its value is repeated already */
    if (skep_convert_narrow(call->prepared, call->arena, &in, call->n_rows, out, error))
        return true;
    skep_error_locate(error, call->expr->span);
    return false;
}

static SkepImplementation implement(SkepContext *context, const SkepExpr *child, const SkepType *to,
                                    SkepMode mode, const char *column)
{
    SkepCastRules rules = {
        .mode = mode,
        .time_zone = context->time_zone,
        .column = column,
        .knows_now = skep_expr_is_foldable(child),
        .now = context->now,
    };
    const SkepConversion *conversion = skep_conversion_new(context->arena, child->type, to, rules);
    return (SkepImplementation){
        .kernel = run_cast,
        .prepared = conversion,
        .flags = SKEP_RUNS_OVER_NULLS | SKEP_TAKES_NARROW |
                 (conversion->may_fail ? SKEP_FAILS : 0) |
                 (conversion->may_give_null ? SKEP_MAY_GIVE_NULL : 0),
    };
}

static bool check_cast(SkepArena *arena, const SkepType *from, const SkepType *to, SkepMode mode,
                       SkepSpan span, GError **error)
{
    if (skep_can_cast(from, to, mode))
        return true;
    SkepCondition condition = SKEP_ERROR_DATATYPE_MISMATCH__CAST_WITHOUT_SUGGESTION;
    const char *advice = "";
    if (from->id == SKEP_TYPE_DATE && skep_type_is_numeric(to)) {
        condition = SKEP_ERROR_DATATYPE_MISMATCH__CAST_WITH_FUNC_SUGGESTION;
        advice = " Use unix_date instead.";
    } else if (skep_type_is_numeric(from) && to->id == SKEP_TYPE_DATE) {
        condition = SKEP_ERROR_DATATYPE_MISMATCH__CAST_WITH_FUNC_SUGGESTION;
        advice = " Use date_from_unix_date instead.";
    } else if (mode == SKEP_MODE_ANSI && skep_can_cast(from, to, SKEP_MODE_LEGACY)) {
        condition = SKEP_ERROR_DATATYPE_MISMATCH__CAST_WITH_CONF_SUGGESTION;
        advice = " It is allowed when spark.sql.ansi.enabled is false.";
    }
    return skep_fail_at(error, condition, span, "Cannot cast %s to %s.%s",
                        skep_type_sql(arena, from), skep_type_sql(arena, to), advice);
}

static const SkepExpr *finish(SkepContext *context, SkepExpr *draft, const char *column,
                              GError **error)
{
    const SkepExpr *child = skep_expr_child(draft, 0);
    if (!check_cast(context->arena, child->type, draft->type, draft->call.mode, draft->span, error))
        return NULL;
    SkepImplementation *implementation = skep_new(context->arena, SkepImplementation);
    *implementation = implement(context, child, draft->type, draft->call.mode, column);
    draft->nullable = child->nullable || (implementation->flags & SKEP_MAY_GIVE_NULL);
    draft->call.function = skep_function_find("cast");
    draft->call.implementation = implementation;
    draft->call.facts = implementation->flags & SKEP_FAILS ? SKEP_HAS_FALLIBLE : 0;
    draft->call.time_zone = context->time_zone;
    draft->call.n_args = 1;
    return skep_expr_new(context->arena, draft);
}

const SkepExpr *skep_bind_cast(SkepContext *context, const SkepExpr *cast, GError **error)
{
    SkepExpr draft = *cast;
    draft.type = skep_type_without_lengths(context->arena, cast->type);
    if (draft.call.mode != SKEP_MODE_TRY)
        draft.call.mode = skep_context_mode(context);
    return finish(context, &draft, NULL, error);
}

static const SkepExpr *implicit_cast(SkepContext *context, SkepMode mode, const SkepExpr *expr,
                                     const SkepType *type, const char *column, GError **error)
{
    SkepExpr draft = {
        .kind = SKEP_EXPR_CAST,
        .span = expr->span,
        .children = skep_exprs_of(context->arena, expr, NULL),
        .type = type,
        .call = { .mode = mode, .implicit = true },
    };
    return finish(context, &draft, column, error);
}

const SkepExpr *skep_cast_new_in_mode(SkepContext *context, SkepMode mode, const SkepExpr *expr,
                                      const SkepType *type, GError **error)
{
    if (expr == NULL || skep_type_equal(expr->type, type))
        return expr;
    return implicit_cast(context, mode, expr, type, NULL, error);
}

const SkepExpr *skep_cast_new(SkepContext *context, const SkepExpr *expr, const SkepType *type,
                              GError **error)
{
    return skep_cast_new_in_mode(context, skep_context_mode(context), expr, type, error);
}

const SkepExpr *skep_assignment_new(SkepContext *context, const SkepExpr *expr,
                                    const SkepType *type, const char *column, GError **error)
{
    SkepArena *arena = context->arena;
    if (skep_type_equal(expr->type, type) && skep_type_without_lengths(arena, type) == type)
        return expr;
    SkepStorePolicy policy = skep_settings_number(context->settings, &skep_setting_store_policy);
    if ((policy == SKEP_STORE_ANSI && !skep_can_store(expr->type, type)) ||
        (policy == SKEP_STORE_STRICT && !skep_can_upcast(expr->type, type))) {
        skep_error_set(error, SKEP_ERROR_INCOMPATIBLE_DATA_FOR_TABLE__CANNOT_SAFELY_CAST,
                       expr->span, "Cannot safely cast %s to %s for column %s. Write a CAST.",
                       skep_type_sql(arena, expr->type), skep_type_sql(arena, type),
                       skep_identifier_quote(arena, column));
        return NULL;
    }
    SkepMode mode = policy == SKEP_STORE_LEGACY ? SKEP_MODE_LEGACY : SKEP_MODE_ANSI;
    return implicit_cast(context, mode, expr, type, column, error);
}

/* The functions that are named after types. */

static const SkepExpr *expand_to_argument(SkepContext *context, const SkepExpr *call,
                                          GError **error)
{
    return skep_expr_child(call, 0);
}

static bool bind_shorthand(SkepBinding *binding, GError **error)
{
    binding->implementation.expand = expand_to_argument;
    if (!skep_binding_cast(binding, 0, binding->result_type, error))
        return false;
    binding->name = "shorthand cast"; /* which column names do not show */
    return true;
}

static bool bind_decimal_shorthand(SkepBinding *binding, GError **error)
{
    binding->result_type = skep_type(SKEP_TYPE_DECIMAL);
    return bind_shorthand(binding, error);
}

static bool refuse_call(SkepBinding *binding, GError **error)
{
    return skep_binding_fail(binding, error, SKEP_ERROR_WRONG_NUM_ARGS__WITHOUT_SUGGESTION,
                             "write CAST(value AS type).");
}

#define SHORTHAND(function_name, TYPE, argument, result)                                           \
    {                                                                                              \
        .name = function_name, .doc = "The same as CAST(x AS " TYPE ").",                          \
        .examples = SKEP_EXAMPLES({ function_name "(" argument ")", result }),                     \
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY) -> " TYPE, .bind = bind_shorthand }),  \
    }

const SkepFunction skep_cast_functions[] = {
    {
        .name = "cast",
        .doc = "CAST(x AS type), or x::type, converts x. A value that does not convert fails in "
               "ANSI mode, and otherwise gives NULL or wraps; TRY_CAST always gives NULL.",
        .examples = SKEP_EXAMPLES({ "CAST('42' AS INT)", "42" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(x ANY) -> ANY", .bind = refuse_call }),
    },
    {
        .name = "decimal",
        .doc = "The same as CAST(x AS DECIMAL(10,0)).",
        .examples = SKEP_EXAMPLES({ "decimal(41.5)", "42" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(x ANY) -> ANY", .bind = bind_decimal_shorthand }),
    },
    SHORTHAND("boolean", "BOOLEAN", "'yes'", "true"),
    SHORTHAND("tinyint", "TINYINT", "'42'", "42"),
    SHORTHAND("smallint", "SMALLINT", "'42'", "42"),
    SHORTHAND("int", "INT", "42.9", "42"),
    SHORTHAND("bigint", "BIGINT", "'42'", "42"),
    SHORTHAND("float", "FLOAT", "'1.5'", "1.5"),
    SHORTHAND("double", "DOUBLE", "42", "42.0"),
    SHORTHAND("string", "STRING", "42", "42"),
    SHORTHAND("binary", "BINARY", "'abc'", "abc"),
    SHORTHAND("date", "DATE", "'2024-2-9'", "2024-02-09"),
    SHORTHAND("time", "TIME", "'9:05'", "09:05:00"),
    SHORTHAND("timestamp", "TIMESTAMP", "'2024-02-09 9:05'", "2024-02-09 09:05:00"),
    { 0 },
};
