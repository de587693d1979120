/* extract.c - one field, element or map value out of a nested value, and the sizes of lists. */
#include "functions/collection/elements.h"

const SkepSetting skep_setting_legacy_size_of_null = {
    .name = "spark.sql.legacy.sizeOfNull",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether size(NULL) is -1 when ANSI mode is off. Otherwise it is NULL.",
};

/* Fields. */

static size_t ordinal(const SkepCall *call)
{
    return (size_t) skep_vector_integer(&call->args[1], 0);
}

static bool get_struct_field(SkepCall *call, SkepVector *out, GError **error)
{
    *out = call->args[0].children[ordinal(call)];
    return true;
}

static bool get_array_struct_fields(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *structs = call->args[0].children;
    if (structs->valid == NULL) {
        out->data = call->args[0].data;
        *out->children = structs->children[ordinal(call)];
        return true;
    }
    SkepElements elements;
    if (!skep_elements_of(call, &call->args[0], &elements, error))
        return false;
    out->data = elements.ranges;
    *out->children = skep_struct_field(call->arena, &elements.values, ordinal(call), elements.n);
    return true;
}

static bool bind_field(SkepBinding *binding, GError **error)
{
    const SkepType *type = skep_argument_type(binding, 0);
    const SkepType *structs = type->id == SKEP_TYPE_ARRAY ? type->element : type;
    size_t index = (size_t) skep_vector_integer(binding->args.items[1]->value, 0);
    if (index >= structs->n_fields)
        return skep_binding_fail(binding, error, SKEP_ERROR_FIELD_NOT_FOUND,
                                 "there is no field number %zu.", index);
    const SkepField *field = &structs->fields[index];
    binding->result_type = field->type;
    if (type->id == SKEP_TYPE_ARRAY)
        binding->result_type =
            skep_type_array(binding->arena, field->type, type->contains_null || field->nullable);
    else if (field->nullable)
        binding->implementation.flags |= SKEP_MAY_GIVE_NULL;
    return true;
}

/* Elements. */

static bool fail_index(SkepCondition condition, int64_t index, size_t length, const char *tolerant,
                       GError **error)
{
    return skep_fail(error, condition,
                     "The index %" G_GINT64_FORMAT " lies outside an array of %zu elements. Use "
                     "`%s` to get NULL instead.",
                     index, length, tolerant);
}

static bool get_array_item(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepRange *ranges = call->args[0].data;
    uint32_t *slots = skep_new_unset(call->arena, uint32_t, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t index = skep_vector_integer(&call->args[1], row);
        bool is_inside = index >= 0 && index < ranges[row].length;
        if (!is_inside && call->mode == SKEP_MODE_ANSI)
            return fail_index(SKEP_ERROR_INVALID_ARRAY_INDEX, index, ranges[row].length, "get",
                              error);
        slots[row] = is_inside ? ranges[row].offset + (uint32_t) index : SKEP_NO_ELEMENT;
    }
    *out = skep_gather_or_null(call->arena, call->args[0].children, slots, call->n_rows);
    return true;
}

static bool element_at(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepRange *ranges = call->args[0].data;
    uint32_t *slots = skep_new_unset(call->arena, uint32_t, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t index = skep_vector_integer(&call->args[1], row);
        if (index == 0)
            return skep_fail(
                error, SKEP_ERROR_INVALID_INDEX_OF_ZERO,
                "The index 0 is not valid: the first element is 1 and the last is -1.");
        int64_t place = index > 0 ? index - 1 : ranges[row].length + index;
        bool is_inside = place >= 0 && place < ranges[row].length;
        if (!is_inside && call->mode == SKEP_MODE_ANSI)
            return fail_index(SKEP_ERROR_INVALID_ARRAY_INDEX_IN_ELEMENT_AT, index,
                              ranges[row].length, "try_element_at", error);
        slots[row] = is_inside ? ranges[row].offset + (uint32_t) place : SKEP_NO_ELEMENT;
    }
    *out = skep_gather_or_null(call->arena, call->args[0].children, slots, call->n_rows);
    return true;
}

static bool bind_element(SkepBinding *binding, GError **error)
{
    binding->result_type = skep_argument_type(binding, 0)->element;
    return true;
}

static bool bind_element_at(SkepBinding *binding, GError **error)
{
    if (skep_argument_type(binding, 1)->id == SKEP_TYPE_BIGINT)
        return skep_binding_fail_type(binding, 1, "INT", error);
    const SkepVector *index = skep_binding_constant(binding, 1);
    if (index == NULL || skep_vector_integer(index, 0) == 0)
        binding->implementation.flags |= SKEP_FAILS;
    return bind_element(binding, error);
}

/* Map values. */

static bool get_map_value(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepRange *ranges = call->args[0].data;
    const SkepVector *columns = call->args[0].children->children;
    uint32_t *slots = skep_new_unset(call->arena, uint32_t, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++)
        slots[row] = skep_find_element(&columns[0], ranges[row], &call->args[1], row);
    *out = skep_gather_or_null(call->arena, &columns[1], slots, call->n_rows);
    return true;
}

static bool bind_subscript(SkepBinding *binding, GError **error)
{
    const SkepType *map = skep_argument_type(binding, 0);
    const SkepType *key = skep_map_key_type(map);
    binding->result_type = skep_map_value_type(map);
    if (!skep_type_same_shape(skep_argument_type(binding, 1), key) &&
        !skep_can_cast_implicitly(skep_argument_type(binding, 1), key, binding->context->ansi))
        return skep_binding_fail_type(binding, 1, skep_type_sql(binding->arena, key), error);
    return skep_binding_needs_order(binding, key, error) &&
           skep_binding_cast(binding, 1, key, error);
}

static bool bind_value_at(SkepBinding *binding, GError **error)
{
    binding->result_type = skep_map_value_type(skep_argument_type(binding, 0));
    return skep_bind_map_with_key(binding, false, error);
}

/* Sizes. */

static bool size(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepRange *ranges = call->args[0].data;
    int32_t *sizes = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        sizes[row] = skep_vector_is_null(&call->args[0], row) ? -1 : (int32_t) ranges[row].length;
    return true;
}

static bool bind_size(SkepBinding *binding, GError **error)
{
    const SkepContext *context = binding->context;
    if (!context->ansi &&
        skep_settings_boolean(context->settings, &skep_setting_legacy_size_of_null))
        binding->implementation.flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL;
    return true;
}

static const SkepOverload element_at_overloads[] = {
    { .signature = "(array ARRAY, index INTEGRAL!) -> ANY",
      .kernel = element_at,
      .bind = bind_element_at,
      .flags = SKEP_FAILS_IF_ANSI },
    { .signature = "(map MAP, key ANY) -> ANY", .kernel = get_map_value, .bind = bind_value_at },
    { 0 },
};

const SkepFunction skep_extract_functions[] = {
    {
        .name = "get_struct_field",
        .flags = SKEP_INTERNAL | SKEP_RUNS_OVER_NULLS,
        .doc = "struct.field, by the field's place.",
        .overloads = SKEP_OVERLOADS({ .signature = "(struct STRUCT, ordinal const INT) -> ANY",
                                      .kernel = get_struct_field,
                                      .bind = bind_field }),
    },
    {
        .name = "get_array_struct_fields",
        .flags = SKEP_INTERNAL | SKEP_RUNS_OVER_NULLS,
        .doc = "array.field: that field of each struct in the array.",
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, ordinal const INT) -> ANY",
                                      .kernel = get_array_struct_fields,
                                      .bind = bind_field }),
    },
    {
        .name = "get_array_item",
        .flags = SKEP_INTERNAL | SKEP_MAY_GIVE_NULL | SKEP_FAILS_IF_ANSI,
        .doc = "array[index], counting from 0.",
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, index INTEGRAL!) -> ANY",
                                      .kernel = get_array_item,
                                      .bind = bind_element }),
    },
    {
        .name = "get_map_value",
        .flags = SKEP_INTERNAL | SKEP_MAY_GIVE_NULL,
        .doc = "map[key].",
        .overloads = SKEP_OVERLOADS({ .signature = "(map MAP, key ANY) -> ANY",
                                      .kernel = get_map_value,
                                      .bind = bind_subscript }),
    },
    {
        .name = "get",
        .flags = SKEP_MAY_GIVE_NULL | SKEP_TRY_MODE,
        .doc = "The element at index, counting from 0; NULL if there is none.",
        .examples =
            SKEP_EXAMPLES({ "get(array(7, 8), 1)", "8" }, { "get(array(7, 8), 2)", "NULL" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, index INTEGRAL!) -> ANY",
                                      .kernel = get_array_item,
                                      .bind = bind_element }),
    },
    {
        .name = "element_at",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "An array's element, counting from 1, or from the end if index is negative; or a "
               "map's value for key. A missing key gives NULL. So does an index outside the "
               "array, except in ANSI mode, where it fails.",
        .examples = SKEP_EXAMPLES({ "element_at(array(7, 8, 9), -1)", "9" },
                                  { "element_at(map('x', 4), 'x')", "4" }),
        .overloads = element_at_overloads,
    },
    {
        .name = "try_element_at",
        .flags = SKEP_MAY_GIVE_NULL | SKEP_TRY_MODE,
        .doc = "Like element_at, but an index outside the array always gives NULL.",
        .examples = SKEP_EXAMPLES({ "try_element_at(array(7, 8), 5)", "NULL" }),
        .overloads = element_at_overloads,
    },
    {
        .name = "size",
        .aliases = SKEP_ALIASES("cardinality"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "How many elements an array or a map has. For NULL it is NULL in ANSI mode, and "
               "otherwise -1 unless spark.sql.legacy.sizeOfNull is off.",
        .examples = SKEP_EXAMPLES({ "size(array(7, 8))", "2" }, { "cardinality(map(1, 2))", "1" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(collection ARRAY|MAP) -> INT", .kernel = size, .bind = bind_size }),
    },
    {
        .name = "array_size",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "How many elements the array has; NULL for NULL.",
        .examples = SKEP_EXAMPLES({ "array_size(array(7, NULL))", "2" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY) -> INT", .kernel = size }),
    },
    { 0 },
};
