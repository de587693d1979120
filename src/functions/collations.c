/* collations.c - COLLATE, and which collation a call's strings are taken in.
 *
 * As in Spark, one that COLLATE names beats a column's, and a column's beats a literal's. */
#include "functions/collations.h"

#include "functions/arguments.h"
#include "types/collation.h"

typedef enum {
    CARRIES,  /* its result has the collation, but does not depend on it */
    COMPARES, /* whole strings */
    SEARCHES, /* for parts, which it cannot find if case counts and accents do not */
    MATCHES,  /* patterns, which know nothing of locales */
} Use;

static const char *const users[] = {
    [CARRIES] = " concat concat_ws elt overlay lpad rpad levenshtein mask if when coalesce nvl "
                "array array_append array_prepend array_insert array_join hex conv sentences ",
    [COMPARES] = " = <=> < <= > >= != equal_null between in nullif greatest least find_in_set "
                 "array_contains array_position array_remove array_union array_intersect "
                 "array_except arrays_overlap upper lower initcap ",
    [SEARCHES] = " contains startswith endswith instr locate replace translate substring_index "
                 "split_part trim ltrim rtrim btrim ",
    [MATCHES] = " like ilike likeany rlike regexp_count regexp_instr regexp_substr regexp_extract "
                "regexp_extract_all regexp_replace split str_to_map ",
};

typedef enum {
    NO_CLAIM,
    OF_COLUMN,
    EXPLICIT,
} Strength;

static const SkepType *string_within(const SkepType *type)
{
    while (type != NULL && type->id == SKEP_TYPE_ARRAY)
        type = type->element;
    return type != NULL && type->id == SKEP_TYPE_STRING ? type : NULL;
}

static const SkepType *with_collation(SkepArena *arena, const SkepType *type, const char *collation)
{
    if (type->id != SKEP_TYPE_ARRAY)
        return skep_type_collated(arena, type, collation);
    return skep_type_array(arena, with_collation(arena, type->element, collation),
                           type->contains_null);
}

static Strength strength_of(const SkepExpr *expr)
{
    const SkepType *string = string_within(expr->type);
    if (string == NULL)
        return NO_CLAIM;
    if (skep_expr_is_call(expr, "collate"))
        return EXPLICIT;
    bool is_column =
        expr->children.n == 0 && expr->kind != SKEP_EXPR_LITERAL && expr->kind != SKEP_EXPR_CALL;
    Strength strength = is_column || string->collation != NULL ? OF_COLUMN : NO_CLAIM;
    for (size_t i = 0; i < expr->children.n; i++) {
        const SkepType *inner = string_within(skep_expr_child(expr, i)->type);
        if (inner != NULL && g_strcmp0(inner->collation, string->collation) == 0) {
            Strength inherited = strength_of(skep_expr_child(expr, i));
            strength = MAX(strength, inherited);
        }
    }
    return strength;
}

static const char *shown(const char *collation)
{
    return collation == NULL ? "UTF8_BINARY" : collation;
}

static bool choose(SkepBinding *binding, Use use, const char **collation, GError **error)
{
    Strength best = NO_CLAIM;
    const SkepType *rival = NULL;
    *collation = NULL;
    for (size_t i = 0; i < binding->args.n; i++) {
        const SkepType *string = string_within(binding->args.items[i]->type);
        Strength strength = strength_of(binding->args.items[i]);
        if (use != CARRIES && string != NULL && skep_type_is_indeterminate(string))
            return skep_binding_fail(binding, error,
                                     SKEP_ERROR_INDETERMINATE_COLLATION_IN_EXPRESSION,
                                     "argument %zu joins strings of different collations. Choose "
                                     "one with COLLATE.",
                                     i + 1);
        if (strength > best) {
            best = strength;
            *collation = string->collation;
            rival = NULL;
        } else if (strength == best && best != NO_CLAIM &&
                   g_strcmp0(string->collation, *collation) != 0) {
            rival = string;
        }
    }
    if (rival != NULL && (best == EXPLICIT || use != CARRIES))
        return skep_binding_fail(
            binding, error,
            best == EXPLICIT ? SKEP_ERROR_COLLATION_MISMATCH__EXPLICIT
                             : SKEP_ERROR_INDETERMINATE_COLLATION_IN_EXPRESSION,
            "its strings have the collations %s and %s. Choose one with COLLATE.",
            shown(*collation), shown(rival->collation));
    if (rival != NULL)
        *collation = SKEP_INDETERMINATE_COLLATION;
    SkepCollationTraits traits = skep_collation_traits(*collation);
    if ((use == MATCHES && (traits.linguistic || traits.ignores_trailing_spaces)) ||
        (use == SEARCHES && traits.ignores_accents && !traits.ignores_case))
        return skep_binding_fail(binding, error,
                                 SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_INPUT_TYPE,
                                 "it does not work in the collation %s.", *collation);
    return true;
}

static bool impose(SkepBinding *binding, size_t index, const char *collation, GError **error)
{
    const SkepExpr *arg = binding->args.items[index];
    const SkepType *string = string_within(arg->type);
    if (string == NULL || g_strcmp0(string->collation, collation) == 0)
        return true;
    const SkepType *type = with_collation(binding->arena, arg->type, collation);
    if (arg->kind != SKEP_EXPR_LITERAL || arg->type != string || skep_expr_is_null_literal(arg))
        return skep_binding_cast(binding, index, type, error);
    SkepSlice text = skep_slice_of(skep_vector_string(arg->value, 0));
    binding->args.items[index] = skep_literal_bytes(binding->arena, type, text.bytes, text.length);
    return true;
}

static bool unify(SkepBinding *binding, const char *user, const char **collation, GError **error)
{
    *collation = NULL;
    for (size_t i = 0; i < binding->args.n && *collation == NULL; i++) {
        const SkepType *string = string_within(binding->args.items[i]->type);
        *collation = string == NULL ? NULL : string->collation;
    }
    if (*collation == NULL)
        return true;
    const char *name = skep_arena_printf(binding->arena, " %s ", user);
    Use use = CARRIES;
    while (use <= MATCHES && strstr(users[use], name) == NULL)
        use++;
    *collation = NULL;
    if (use > MATCHES)
        return true;
    if (!choose(binding, use, collation, error))
        return false;
    binding->args = skep_exprs_copy(binding->arena, binding->args);
    for (size_t i = 0; i < binding->args.n; i++) {
        if (!impose(binding, i, *collation, error))
            return false;
    }
    return true;
}

bool skep_unify_collations(SkepBinding *binding, const char **collation, GError **error)
{
    return unify(binding, binding->function->name, collation, error);
}

bool skep_unify_operand_collations(SkepContext *context, const SkepExpr *expr,
                                   SkepExprList *operands, GError **error)
{
    SkepBinding binding = { .context = context,
                            .arena = context->arena,
                            .name = expr->kind == SKEP_EXPR_IN ? "in" : "when",
                            .span = expr->span,
                            .args = *operands };
    const char *collation;
    bool unified = unify(&binding, binding.name, &collation, error);
    *operands = binding.args;
    return unified;
}

void skep_collate_result(SkepBinding *binding, const char *collation)
{
    if (collation != NULL && string_within(binding->result_type) != NULL)
        binding->result_type = with_collation(binding->arena, binding->result_type, collation);
}

static bool relabel(SkepCall *call, SkepVector *out, GError **error)
{
    out->data = call->args[0].data;
    skep_share_bytes(out, &call->args[0]);
    return true;
}

static bool bind_collate(SkepBinding *binding, GError **error)
{
    if (skep_expr_is_null_literal(binding->args.items[1]))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_NULL,
                                 "the collation cannot be NULL.");
    SkepSlice name = skep_slice_of(skep_vector_string(binding->args.items[1]->value, 0));
    const char *collation;
    if (!skep_collation_find(skep_arena_strndup(binding->arena, name.bytes, name.length),
                             &collation, error))
        return false;
    binding->result_type = skep_type_collated(binding->arena, binding->result_type, collation);
    return true;
}

static const SkepExpr *expand_collation(SkepContext *context, const SkepExpr *call, GError **error)
{
    const char *collation = shown(skep_expr_child(call, 0)->type->collation);
    if (strcmp(collation, SKEP_INDETERMINATE_COLLATION) == 0)
        return skep_literal_text(context->arena, collation);
    return skep_literal_text(context->arena,
                             skep_arena_printf(context->arena, "SYSTEM.BUILTIN.%s", collation));
}

const SkepFunction skep_collation_functions[] = {
    {
        .name = "collate",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "str, to be compared in a collation: UTF8_BINARY, UTF8_LCASE, UNICODE, or a locale "
               "such as de or fr_CAN. The last two take _CI to ignore case and _AI to ignore "
               "accents, and all take _RTRIM to ignore trailing spaces.",
        .examples = SKEP_EXAMPLES({ "'Miél' COLLATE UNICODE_CI_AI = 'miel'", "true" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(str STRING!, collation const STRING!) -> STRING",
                             .kernel = relabel,
                             .bind = bind_collate }),
    },
    {
        .name = "collation",
        .flags = SKEP_NEVER_NULL,
        .doc = "The full name of the collation of str.",
        .examples = SKEP_EXAMPLES({ "collation('a' COLLATE de_ci)", "SYSTEM.BUILTIN.de_CI" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(str STRING) -> STRING", .expand = expand_collation }),
    },
    { 0 },
};
