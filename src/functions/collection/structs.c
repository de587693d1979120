/* structs.c - making structs, and arrays of them. */
#include "functions/collection/elements.h"

/* Its fields are every argument, or every second one. */
static bool make_struct(SkepCall *call, SkepVector *out, GError **error)
{
    size_t n_fields = out->type->n_fields;
    for (size_t i = 0; i < n_fields; i++) {
        size_t stride = call->n_args / n_fields;
        out->children[i] = call->args[i * stride + stride - 1];
        out->children[i].constant = false;
    }
    return true;
}

/* The name that an expression lends to a field; NULL if it has none. */
static const char *own_name(const SkepExpr *expr)
{
    if (expr->kind == SKEP_EXPR_ATTRIBUTE || expr->kind == SKEP_EXPR_OUTER ||
        expr->kind == SKEP_EXPR_ALIAS || expr->kind == SKEP_EXPR_LAMBDA_VARIABLE)
        return expr->name;
    if (!skep_expr_is_call(expr, "get_struct_field") &&
        !skep_expr_is_call(expr, "get_array_struct_fields"))
        return NULL;
    const SkepType *type = skep_expr_child(expr, 0)->type;
    const SkepType *structs = type->id == SKEP_TYPE_ARRAY ? type->element : type;
    return structs->fields[skep_vector_integer(skep_expr_child(expr, 1)->value, 0)].name;
}

static bool bind_struct(SkepBinding *binding, GError **error)
{
    SkepArena *arena = binding->arena;
    SkepField *fields = skep_new_array(arena, SkepField, binding->args.n);
    for (size_t i = 0; i < binding->args.n; i++) {
        const SkepExpr *arg = binding->args.items[i];
        const char *name = own_name(arg);
        fields[i] = (SkepField){ name != NULL ? name : skep_arena_printf(arena, "col%zu", i + 1),
                                 arg->type, arg->nullable };
    }
    binding->result_type = skep_type_struct(arena, fields, binding->args.n);
    return true;
}

static bool bind_named_struct(SkepBinding *binding, GError **error)
{
    SkepArena *arena = binding->arena;
    size_t n_fields = binding->args.n / 2;
    if (binding->args.n % 2 != 0)
        return skep_binding_fail(binding, error, SKEP_ERROR_WRONG_NUM_ARGS__WITHOUT_SUGGESTION,
                                 "it takes a name and a value for each field.");
    SkepField *fields = skep_new_array(arena, SkepField, n_fields);
    for (size_t i = 0; i < n_fields; i++) {
        const SkepVector *name = skep_binding_constant(binding, 2 * i);
        if (name == NULL || name->type->id != SKEP_TYPE_STRING)
            return skep_binding_fail(
                binding, error,
                SKEP_ERROR_DATATYPE_MISMATCH__CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING,
                "argument %zu names a field, so it must be a constant string.", 2 * i + 1);
        if (skep_vector_is_null(name, 0))
            return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_NULL,
                                     "a field's name cannot be NULL.");
        const SkepString *text = skep_vector_string(name, 0);
        const SkepExpr *value = binding->args.items[2 * i + 1];
        fields[i] = (SkepField){ skep_arena_strndup(arena, skep_string_bytes(text), text->length),
                                 value->type, value->nullable };
    }
    binding->result_type = skep_type_struct(arena, fields, n_fields);
    return true;
}

static bool arrays_zip(SkepCall *call, SkepVector *out, GError **error)
{
    SkepRange *ranges = out->data;
    size_t n_elements = 0;
    for (size_t row = 0; row < call->n_rows; row++) {
        ranges[row].offset = (uint32_t) n_elements;
        for (size_t i = 0; i < call->n_args; i++)
            ranges[row].length =
                MAX(ranges[row].length, skep_vector_range(&call->args[i], row).length);
        n_elements += ranges[row].length;
    }
    if (!skep_check_element_count(call, out->type->element, n_elements, error))
        return false;
    uint32_t *slots = skep_new_unset(call->arena, uint32_t, n_elements);
    for (size_t i = 0; i < call->n_args; i++) {
        for (size_t row = 0; row < call->n_rows; row++) {
            SkepRange given = skep_vector_range(&call->args[i], row);
            for (uint32_t place = 0; place < ranges[row].length; place++)
                slots[ranges[row].offset + place] =
                    place < given.length ? given.offset + place : SKEP_NO_ELEMENT;
        }
        out->children->children[i] =
            skep_gather_or_null(call->arena, call->args[i].children, slots, n_elements);
    }
    return true;
}

static bool bind_arrays_zip(SkepBinding *binding, GError **error)
{
    SkepArena *arena = binding->arena;
    SkepField *fields = skep_new_array(arena, SkepField, binding->args.n);
    for (size_t i = 0; i < binding->args.n; i++) {
        const char *name = own_name(binding->args.items[i]);
        fields[i] = (SkepField){ name != NULL ? name : skep_arena_printf(arena, "%zu", i),
                                 skep_argument_type(binding, i)->element, true };
    }
    binding->result_type =
        skep_type_array(arena, skep_type_struct(arena, fields, binding->args.n), false);
    return true;
}

const SkepFunction skep_struct_functions[] = {
    {
        .name = "struct",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL,
        .doc = "A struct of the values. A field is named after its column or alias, or else col1, "
               "col2 and so on.",
        .examples = SKEP_EXAMPLES({ "struct(4, 'b' AS x)", "{\"col1\":4,\"x\":\"b\"}" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(values ANY...) -> ANY", .kernel = make_struct, .bind = bind_struct }),
    },
    {
        .name = "named_struct",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL,
        .doc = "A struct from a constant name and a value for each field.",
        .examples = SKEP_EXAMPLES({ "named_struct('x', 4, 'y', 5)", "{\"x\":4,\"y\":5}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(names_and_values ANY...) -> ANY",
                                      .kernel = make_struct,
                                      .bind = bind_named_struct }),
    },
    {
        .name = "arrays_zip",
        .doc = "An array whose nth struct has the nth element of each array. Shorter arrays are "
               "filled up with NULL.",
        .examples = SKEP_EXAMPLES({ "arrays_zip(array(4, 5), array('a'))",
                                    "[{\"0\":4,\"1\":\"a\"},{\"0\":5,\"1\":null}]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(arrays ARRAY...) -> ANY",
                                      .kernel = arrays_zip,
                                      .bind = bind_arrays_zip }),
    },
    { 0 },
};
