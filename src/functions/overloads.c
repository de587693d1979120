/* overloads.c - picks the overload that fits a call's arguments. */
#include "functions/overloads.h"

#include "eval/evaluator.h"
#include "functions/signature.h"

/* One overload held against the call. */
typedef struct {
    const SkepOverload *overload;
    SkepSignature signature;
    SkepExprList args;
    const SkepParameter **parameters; /* of each argument */
    const SkepType **types;           /* that each argument is to take */
    size_t n_given;                   /* the rest are defaults */
    size_t n_fitting;                 /* leading arguments that can take their types */
    bool converts;
} Match;

static bool is_required(const SkepParameter *parameter)
{
    return !parameter->optional && !parameter->repeated && parameter->default_text == NULL;
}

static size_t count_required(const SkepSignature *signature, size_t first)
{
    size_t n_required = 0;
    for (size_t i = first; i < signature->n_parameters; i++)
        n_required += is_required(&signature->parameters[i]);
    return n_required;
}

/* Gives each argument its parameter. False if there are too many or too few. */
static bool arrange(SkepArena *arena, Match *match, SkepExprList given)
{
    const SkepSignature *signature = &match->signature;
    if (given.n < count_required(signature, 0))
        return false;
    match->parameters =
        skep_new_array(arena, const SkepParameter *, given.n + signature->n_parameters);
    size_t n_spare = given.n - count_required(signature, 0);
    for (size_t i = 0; i < signature->n_parameters; i++) {
        const SkepParameter *parameter = &signature->parameters[i];
        size_t n_taken = 1;
        if (!is_required(parameter)) {
            n_taken = parameter->repeated ? n_spare : MIN(n_spare, 1);
            n_spare -= n_taken;
        }
        for (size_t j = 0; j < n_taken; j++) {
            match->parameters[match->args.n] = parameter;
            skep_exprs_add(arena, &match->args, given.items[match->n_given++]);
        }
        if (n_taken == 0 && parameter->default_text != NULL) {
            match->parameters[match->args.n] = parameter;
            skep_exprs_add(arena, &match->args, skep_parameter_default(arena, parameter));
        }
    }
    return n_spare == 0;
}

static bool place_named(const SkepBinding *binding, const SkepSignature *signature,
                        const SkepExpr *arg, const SkepExpr **places, GError **error)
{
    if (arg->kind != SKEP_EXPR_NAMED_ARGUMENT)
        return skep_fail_at(error, SKEP_ERROR_UNEXPECTED_POSITIONAL_ARGUMENT, arg->span,
                            "In the call of `%s`, an argument without a name follows a named one.",
                            binding->name);
    ptrdiff_t index = skep_signature_find(signature, arg->name);
    if (index < 0)
        return skep_fail_at(error, SKEP_ERROR_UNRECOGNIZED_PARAMETER_NAME, arg->span,
                            "The function `%s` has no parameter `%s`.", binding->name, arg->name);
    if (places[index] != NULL)
        return skep_fail_at(error, SKEP_ERROR_DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT, arg->span,
                            "The call of `%s` gives the parameter `%s` twice.", binding->name,
                            arg->name);
    places[index] = skep_expr_child(arg, 0);
    return true;
}

/* Turns named arguments into positional ones, with defaults in the gaps. */
static bool drop_names(const SkepBinding *binding, const SkepSignature *signature,
                       SkepExprList *args, GError **error)
{
    SkepArena *arena = binding->arena;
    size_t n_places = MAX(args->n, signature->n_parameters);
    const SkepExpr **places = skep_new_array(arena, const SkepExpr *, n_places);
    bool named = false;
    for (size_t i = 0; i < args->n; i++) {
        named |= args->items[i]->kind == SKEP_EXPR_NAMED_ARGUMENT;
        if (!named)
            places[i] = args->items[i];
        else if (!place_named(binding, signature, args->items[i], places, error))
            return false;
    }
    while (places[n_places - 1] == NULL && !is_required(&signature->parameters[n_places - 1]))
        n_places--;
    for (size_t i = 0; i < n_places; i++) {
        if (places[i] != NULL)
            continue;
        if (signature->parameters[i].default_text == NULL)
            return skep_fail_at(error, SKEP_ERROR_REQUIRED_PARAMETER_NOT_FOUND, binding->span,
                                "The call of `%s` lacks the parameter `%s`.", binding->name,
                                signature->parameters[i].name);
        places[i] = skep_parameter_default(arena, &signature->parameters[i]);
    }
    *args = (SkepExprList){ places, n_places };
    return true;
}

static bool takes(const Match *match, size_t index, SkepFamily family)
{
    return match->parameters[index]->alternatives[0] == family;
}

/* The type in which the SAME arguments meet; NULL if there is none. */
static const SkepType *common_type(const SkepContext *context, const Match *match)
{
    const SkepType **types = skep_new_array(context->arena, const SkepType *, match->args.n);
    size_t n_types = 0;
    for (size_t i = 0; i < match->args.n; i++) {
        if (takes(match, i, SKEP_FAMILY_SAME))
            types[n_types++] = match->args.items[i]->type;
    }
    return skep_wider_type_of_all(context->arena, types, n_types, context->ansi);
}

static void fit_types(const SkepContext *context, Match *match)
{
    const SkepType *common = NULL;
    match->types = skep_new_array(context->arena, const SkepType *, match->args.n);
    for (size_t i = 0; i < match->args.n; i++) {
        const SkepExpr *arg = match->args.items[i];
        if (arg->kind == SKEP_EXPR_LAMBDA && !takes(match, i, SKEP_FAMILY_LAMBDA))
            return;
        if (takes(match, i, SKEP_FAMILY_SAME))
            match->types[i] = common = common != NULL ? common : common_type(context, match);
        else
            match->types[i] = skep_parameter_fit(context, match->parameters[i], arg->type);
        if (match->types[i] == NULL)
            return;
        match->converts |= i < match->n_given && !skep_type_equal(match->types[i], arg->type);
        match->n_fitting++;
    }
}

static bool fits(const Match *match)
{
    return match->overload != NULL && match->n_fitting == match->args.n;
}

static bool fail_types(SkepBinding *binding, const Match *nearest, GError **error)
{
    size_t index = nearest->n_fitting;
    binding->args = nearest->args;
    if (binding->args.items[index]->kind == SKEP_EXPR_LAMBDA)
        return skep_binding_fail(binding, error,
                                 SKEP_ERROR_INVALID_LAMBDA_FUNCTION_CALL__NON_HIGHER_ORDER_FUNCTION,
                                 "argument %zu cannot be a lambda function.", index + 1);
    if (takes(nearest, index, SKEP_FAMILY_SAME))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__DATA_DIFF_TYPES,
                                 "its arguments have no type in common.");
    g_autoptr(GString) expected = g_string_new(nearest->parameters[index]->type_text);
    g_string_replace(expected, "|", " or ", 0);
    return skep_binding_fail_type(binding, index, expected->str, error);
}

static bool fail_count(const SkepBinding *binding, GError **error)
{
    g_autoptr(GString) usage = g_string_new(NULL);
    for (const SkepOverload *each = binding->function->overloads; each->signature != NULL; each++) {
        const char *end = strstr(each->signature, " -> ");
        g_string_append_printf(usage, "%s%s%.*s", usage->len > 0 ? " or " : "", binding->name,
                               (int) (end - each->signature), each->signature);
    }
    return skep_fail_at(error, SKEP_ERROR_WRONG_NUM_ARGS__WITHOUT_SUGGESTION, binding->span,
                        "The function `%s` cannot take %zu argument%s. Call it as %s.",
                        binding->name, binding->args.n, binding->args.n == 1 ? "" : "s",
                        usage->str);
}

/* The best match, which may not fit; one without an overload if none takes so many arguments. */
static bool find_match(SkepBinding *binding, Match *best, GError **error)
{
    bool has_names = skep_exprs_facts(binding->args) & SKEP_HAS(SKEP_EXPR_NAMED_ARGUMENT);
    g_autoptr(GError) naming_error = NULL;
    for (const SkepOverload *each = binding->function->overloads; each->signature != NULL; each++) {
        Match match = { .overload = each };
        SkepExprList args = binding->args;
        if (!skep_signature_parse(binding->arena, each->signature, &match.signature, error))
            return false;
        g_clear_error(&naming_error);
        if (has_names && !drop_names(binding, &match.signature, &args, &naming_error))
            continue;
        if (!arrange(binding->arena, &match, args))
            continue;
        fit_types(binding->context, &match);
        if (fits(&match) && !match.converts) {
            *best = match;
            break;
        }
        if (!fits(best) && (!best->overload || fits(&match) || match.n_fitting > best->n_fitting))
            *best = match;
    }
    if (best->overload != NULL || naming_error == NULL)
        return true;
    g_propagate_error(error, g_steal_pointer(&naming_error));
    return false;
}

static bool convert_argument(SkepBinding *binding, const Match *match, size_t index, GError **error)
{
    const SkepExpr **arg = &binding->args.items[index];
    if (takes(match, index, SKEP_FAMILY_LAMBDA)) {
        if ((*arg)->kind != SKEP_EXPR_LAMBDA) /* a body that needs no variables */
            *arg = skep_expr_of(binding->arena, SKEP_EXPR_LAMBDA,
                                skep_exprs_of(binding->arena, *arg, NULL));
        return true;
    }
    if (match->types[index] != (*arg)->type &&
        !skep_binding_cast(binding, index, match->types[index], error))
        return false;
    if (!match->parameters[index]->constant)
        return true;
    if (!skep_expr_is_foldable(*arg))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__NON_FOLDABLE_INPUT,
                                 "the argument `%s` must be a constant.",
                                 match->parameters[index]->name);
    *arg = skep_evaluate_constant(binding->context, *arg, error);
    return *arg != NULL;
}

const SkepRule skep_step_implicit_type_casts = { .name = "ImplicitTypeCasts" };

static bool convert_arguments(SkepBinding *binding, const Match *match, GError **error)
{
    SkepArena *arena = binding->arena;
    SkepRuleRun run = skep_step_begin(binding->context);
    const SkepExpr *written = NULL;
    if (run.start != 0)
        written = skep_expr_of(arena, SKEP_EXPR_TUPLE, skep_exprs_copy(arena, match->args));
    binding->args = match->args;
    for (size_t i = 0; i < match->args.n; i++) {
        if (!convert_argument(binding, match, i, error))
            return false;
    }
    if (written != NULL)
        skep_step_end_at_expr(binding->context, &skep_step_implicit_type_casts, run, written,
                              skep_expr_with_children(arena, written, binding->args));
    return true;
}

static const SkepType *result_type(const SkepBinding *binding, const Match *match)
{
    const SkepType *type = skep_signature_result(binding->arena, &match->signature);
    for (size_t i = 0; type == NULL && i < binding->args.n; i++) {
        if (g_str_equal(match->parameters[i]->name, match->signature.result))
            type = binding->args.items[i]->type;
    }
    return type;
}

const SkepOverload *skep_choose_overload(SkepBinding *binding, GError **error)
{
    Match match = { 0 };
    if (!find_match(binding, &match, error))
        return NULL;
    if (!fits(&match)) {
        if (match.overload == NULL)
            fail_count(binding, error);
        else
            fail_types(binding, &match, error);
        return NULL;
    }
    if (!convert_arguments(binding, &match, error))
        return NULL;
    binding->result_type = result_type(binding, &match);
    return match.overload;
}
