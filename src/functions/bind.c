/* bind.c - binds a call to its implementation. */
#include "functions/bind.h"

#include "eval/evaluator.h"
#include "functions/collations.h"
#include "functions/overloads.h"
#include "plan/describe.h"

/* How much of a call's text a message quotes. */
#define QUOTED_CHARACTERS 200
#define MAX_COPIES 16384

static bool check_clauses(const SkepBinding *binding, GError **error)
{
    unsigned flags = binding->implementation.flags;
    bool aggregates = (flags & SKEP_AGGREGATE) && !(flags & SKEP_WINDOW_ONLY);
    const char *clause = NULL;
    if (binding->info.distinct && !aggregates)
        clause = "DISTINCT";
    else if (binding->info.filtered && !aggregates)
        clause = "FILTER";
    else if (binding->order.n > 0 && !(flags & SKEP_TAKES_ORDER))
        clause = "WITHIN GROUP";
    else if (binding->info.ignore_nulls && !(flags & SKEP_TAKES_NULL_TREATMENT))
        clause = "IGNORE NULLS";
    return clause == NULL ||
           skep_fail_at(error, SKEP_ERROR_INVALID_SQL_SYNTAX__FUNCTION_WITH_UNSUPPORTED_SYNTAX,
                        binding->span, "The function `%s` does not take %s.", binding->name,
                        clause);
}

static bool choose_implementation(SkepBinding *binding, GError **error)
{
    const SkepOverload *overload = skep_choose_overload(binding, error);
    if (overload == NULL)
        return false;
    binding->implementation = (SkepImplementation){
        .kernel = overload->kernel,
        .aggregate = overload->aggregate,
        .window_function = overload->window_function,
        .expand = overload->expand,
        .prepared = overload->prepared,
        .flags = binding->function->flags | overload->flags,
    };
    if (binding->implementation.flags & SKEP_TRY_MODE)
        binding->info.mode = SKEP_MODE_TRY;
    if (!check_clauses(binding, error))
        return false;
    if (overload->bind == NULL || overload->bind(binding, error))
        return true;
    skep_error_locate(error, binding->span);
    return false;
}

static void derive_from_flags(SkepExpr *draft, unsigned flags)
{
    bool fails_if_ansi = flags & SKEP_FAILS_IF_ANSI;
    bool ansi = draft->call.mode == SKEP_MODE_ANSI;
    draft->call.facts = 0;
    if ((flags & SKEP_FAILS) || (fails_if_ansi && ansi))
        draft->call.facts |= SKEP_HAS_FALLIBLE;
    if (flags & SKEP_NONDETERMINISTIC)
        draft->call.facts |= SKEP_HAS_NONDETERMINISTIC;
    if (flags & SKEP_GENERATOR)
        draft->call.facts |= SKEP_HAS_GENERATOR;
    draft->call.never_null = flags & SKEP_NEVER_NULL;
    draft->nullable = !draft->call.never_null &&
                      ((flags & (SKEP_MAY_GIVE_NULL | SKEP_AGGREGATE)) || (fails_if_ansi && !ansi));
}

/* How many copies of its first argument a call expands to. */
static size_t count_copies(const SkepExpr *expr)
{
    static const char *const repeating[] = { "nullif",  "nullifzero", "nanvl",
                                             "between", "decode",     "likeany" };
    for (size_t i = 0; i < G_N_ELEMENTS(repeating); i++) {
        if (skep_expr_is_call(expr, repeating[i]))
            return MAX(2, expr->children.n - 1);
    }
    return 1;
}

/* Such calls inside each other multiply, and every later walk would see each copy. */
static double count_nested_copies(const SkepExpr *expr)
{
    double most = 1;
    for (size_t i = 0; i < expr->children.n && skep_expr_has(expr, SKEP_HAS_EXPANDABLE); i++) {
        double copies = count_nested_copies(skep_expr_child(expr, i)) *
                        (double) (i == 0 ? count_copies(expr) : 1);
        most = MAX(most, copies);
    }
    return most;
}

static bool check_copies(const SkepExpr *call, GError **error)
{
    size_t own = count_copies(call);
    double inner = own == 1 ? 1 : count_nested_copies(skep_expr_child(call, 0));
    return inner == 1 || inner * (double) own <= MAX_COPIES ||
           skep_fail_at(error, SKEP_ERROR_NESTING_TOO_DEEP, call->span,
                        "Calls such as %s are nested too deeply in their first argument. Compute "
                        "the inner ones in a subquery.",
                        call->name);
}

/* Expanding once now finds the call's errors during analysis, and tells what its result is like. */
static bool derive_from_expansion(SkepContext *context, SkepExpr *draft, GError **error)
{
    const SkepExpr *call = skep_expr_new(context->arena, draft);
    if (!check_copies(call, error))
        return false;
    const SkepExpr *expansion = draft->call.implementation->expand(context, call, error);
    if (expansion == NULL) {
        skep_error_locate(error, draft->span);
        return false;
    }
    if (draft->type == NULL)
        draft->type = expansion->type;
    draft->nullable |= expansion->nullable && !draft->call.never_null;
    draft->call.facts |=
        SKEP_HAS_EXPANDABLE | (expansion->facts & (SKEP_HAS_FALLIBLE | SKEP_HAS_NONDETERMINISTIC));
    return true;
}

/* `filter` holds the FILTER condition, if there is one. */
static const SkepExpr *bind(SkepBinding *binding, SkepExprList filter, GError **error)
{
    SkepArena *arena = binding->arena;
    binding->info.time_zone = binding->context->time_zone;
    const char *collation;
    if (!skep_unify_collations(binding, &collation, error) ||
        !choose_implementation(binding, error))
        return NULL;
    skep_collate_result(binding, collation);

    const SkepImplementation *implementation = &binding->implementation;
    SkepExpr draft = {
        .kind = implementation->flags & SKEP_AGGREGATE ? SKEP_EXPR_AGGREGATE : SKEP_EXPR_CALL,
        .span = binding->span,
        .children = skep_exprs_concat(arena, binding->args, binding->order),
        .type = binding->result_type,
        .name = binding->name,
        .call = binding->info,
    };
    skep_exprs_add_all(arena, &draft.children, filter);
    draft.call.function = binding->function;
    draft.call.implementation = skep_arena_copy(arena, implementation, sizeof *implementation);
    draft.call.n_args = binding->args.n;
    draft.call.n_order = binding->order.n;
    derive_from_flags(&draft, implementation->flags);
    if (implementation->expand != NULL && !derive_from_expansion(binding->context, &draft, error))
        return NULL;
    if (draft.type != NULL)
        return skep_expr_new(arena, &draft);
    skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "The function `%s` has no result type.",
              draft.name);
    return NULL;
}

const SkepExpr *skep_bind_call(SkepContext *context, const SkepFunction *function,
                               const SkepExpr *unresolved, GError **error)
{
    SkepArena *arena = context->arena;
    SkepExprList children = unresolved->children;
    const SkepCallInfo *info = &unresolved->call;
    SkepName path = unresolved->path;
    size_t n_args = children.n - info->n_order - info->filtered;
    SkepBinding binding = {
        .context = context,
        .arena = arena,
        .function = function,
        .name = path.n == 0 ? function->name : skep_identifier_lower(arena, path.parts[path.n - 1]),
        .span = unresolved->span,
        .args = skep_exprs_slice(children, 0, n_args),
        .order = skep_exprs_copy(arena, skep_exprs_slice(children, n_args, info->n_order)),
        .info = *info,
    };
    binding.info.mode = skep_context_mode(context);
    return bind(&binding, skep_exprs_slice(children, children.n - 1, info->filtered), error);
}

static const SkepExpr *bind_by_name(SkepContext *context, const char *name, SkepCallInfo info,
                                    SkepExprList args, SkepExprList filter, GError **error)
{
    if (error != NULL && *error != NULL)
        return NULL;
    SkepBinding binding = {
        .context = context,
        .arena = context->arena,
        .function = skep_function_find(name),
        .name = name,
        .args = args,
        .info = info,
    };
    if (binding.function != NULL)
        return bind(&binding, filter, error);
    skep_fail(error, SKEP_ERROR_UNRESOLVED_ROUTINE, "There is no function `%s`.", name);
    return NULL;
}

const SkepExpr *skep_call_new_in_mode(SkepContext *context, SkepMode mode, const char *name,
                                      SkepExprList args, GError **error)
{
    SkepCallInfo info = { .mode = mode, .operator_form = true };
    return bind_by_name(context, name, info, args, (SkepExprList){ 0 }, error);
}

const SkepExpr *skep_call_new(SkepContext *context, GError **error, const char *name, ...)
{
    SkepExprList args = { 0 };
    va_list rest;
    va_start(rest, name);
    for (const SkepExpr *arg; (arg = va_arg(rest, const SkepExpr *)) != NULL;)
        skep_exprs_add(context->arena, &args, arg);
    va_end(rest);
    return skep_call_new_in_mode(context, skep_context_mode(context), name, args, error);
}

const SkepExpr *skep_aggregate_like(SkepContext *context, const SkepExpr *model, const char *name,
                                    SkepExprList args, GError **error)
{
    SkepCallInfo info = {
        .mode = model->call.mode,
        .distinct = model->call.distinct,
        .filtered = model->call.filtered,
    };
    SkepExprList filter = skep_exprs_slice(model->children, model->children.n - 1, info.filtered);
    return bind_by_name(context, name, info, args, filter, error);
}

bool skep_binding_cast(SkepBinding *binding, size_t index, const SkepType *type, GError **error)
{
    const SkepExpr *cast = skep_cast_new(binding->context, binding->args.items[index], type, error);
    if (cast != NULL)
        binding->args.items[index] = cast;
    return cast != NULL;
}

const SkepVector *skep_binding_constant(SkepBinding *binding, size_t index)
{
    const SkepExpr *arg = binding->args.items[index];
    if (!skep_expr_is_foldable(arg))
        return NULL;
    const SkepExpr *literal = skep_evaluate_constant(binding->context, arg, NULL);
    return literal == NULL ? NULL : literal->value;
}

static const char *quote(SkepArena *arena, const SkepExpr *expr)
{
    const char *text = skep_expr_column_name(arena, expr);
    if (g_utf8_strlen(text, -1) <= QUOTED_CHARACTERS)
        return text;
    int length = (int) (g_utf8_offset_to_pointer(text, QUOTED_CHARACTERS) - text);
    return skep_arena_printf(arena, "%.*s...", length, text);
}

bool skep_binding_fail(SkepBinding *binding, GError **error, SkepCondition condition,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    SkepExpr call = { .kind = SKEP_EXPR_CALL, .name = binding->name, .children = binding->args };
    call.call.operator_form = binding->info.operator_form;
    return skep_fail_at(error, condition, binding->span, "Cannot resolve \"%s\": %s",
                        quote(binding->arena, &call), reason);
}

bool skep_binding_fail_type(SkepBinding *binding, size_t index, const char *expected,
                            GError **error)
{
    const SkepExpr *arg = binding->args.items[index];
    return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_INPUT_TYPE,
                             "argument %zu must be %s, but \"%s\" is %s.", index + 1, expected,
                             quote(binding->arena, arg), skep_type_sql(binding->arena, arg->type));
}
