/* zip.c - functions that apply a lambda to pairs from two arrays or two maps. */
#include "eval/evaluator.h"
#include "functions/collection/elements.h"
#include "functions/collection/lambdas.h"
#include "vector/builder.h"

/* For each pair, its row and its slot on either side. */
typedef struct {
    uint32_t *owners;
    uint32_t *slots[2];
} Pairs;

static bool start_pairs(SkepCall *call, SkepVector *out, SkepPicker *picker, Pairs *pairs,
                        GError **error)
{
    size_t most =
        skep_count_elements(call, &call->args[0]) + skep_count_elements(call, &call->args[1]);
    if (!skep_picker_init(picker, call, out, most, error))
        return false;
    pairs->owners = skep_new_unset(call->arena, uint32_t, most);
    for (size_t side = 0; side < 2; side++)
        pairs->slots[side] = memset(skep_new_unset(call->arena, uint32_t, most), 0xff,
                                    most * sizeof(uint32_t)); /* SKEP_NO_ELEMENT */
    return true;
}

static bool zip_with(SkepCall *call, SkepVector *out, GError **error)
{
    SkepPicker picker;
    Pairs pairs;
    if (!start_pairs(call, out, &picker, &pairs, error))
        return false;
    for (uint32_t row = 0; row < call->n_rows; row++) {
        for (size_t side = 0; side < 2; side++) {
            SkepRange range = skep_vector_range(&call->args[side], row);
            for (uint32_t i = 0; i < range.length; i++) {
                pairs.slots[side][picker.row_start + i] = range.offset + i;
                pairs.owners[picker.row_start + i] = row;
            }
            picker.n_slots = MAX(picker.n_slots, picker.row_start + range.length);
        }
        skep_picker_end_row(&picker, row);
    }
    SkepVector variables[2];
    for (size_t side = 0; side < 2; side++)
        variables[side] = skep_gather_or_null(call->arena, call->args[side].children,
                                              pairs.slots[side], picker.n_slots);
    return skep_lambda_apply(call, 2, variables, pairs.owners, picker.n_slots, out->children,
                             error);
}

static bool zip_types(SkepContext *context, SkepExprList args, size_t index, size_t n_variables,
                      const SkepType **types, GError **error)
{
    if (!skep_lambda_check_input(context, args, 0, SKEP_TYPE_ARRAY, error) ||
        !skep_lambda_check_input(context, args, 1, SKEP_TYPE_ARRAY, error))
        return false;
    const SkepType *offered[] = { args.items[0]->type->element, args.items[1]->type->element };
    return skep_lambda_give_types(args, index, offered, 2, 2, n_variables, types, error);
}

static bool bind_zip_with(SkepBinding *binding, GError **error)
{
    const SkepExpr *lambda = binding->args.items[2];
    binding->result_type = skep_type_array(binding->arena, lambda->type, lambda->nullable);
    return true;
}

/* The keys of both maps as arrays over one child: first the left's rows, then the right's. */
static SkepVector pool_keys(SkepCall *call)
{
    const SkepType *type =
        skep_type_array(call->arena, skep_map_key_type(call->args[0].type), false);
    SkepBuilder *pool = skep_builder_new(call->arena, type);
    for (size_t side = 0; side < 2; side++) {
        SkepVector keys = call->args[side];
        keys.children = keys.children->children;
        skep_builder_append_borrowing(pool, &keys, call->n_rows);
    }
    return *pool->vector;
}

static bool map_zip_with(SkepCall *call, SkepVector *out, GError **error)
{
    SkepPicker picker;
    Pairs pairs;
    if (!start_pairs(call, out, &picker, &pairs, error))
        return false;
    SkepVector keys = pool_keys(call);
    SkepElementSet seen = { call->arena, keys.children };
    for (uint32_t row = 0; row < call->n_rows; row++) {
        SkepRange ranges[2] = { skep_vector_range(&keys, row),
                                skep_vector_range(&keys, call->n_rows + row) };
        skep_element_set_clear(&seen, (size_t) ranges[0].length + ranges[1].length);
        for (size_t side = 0; side < 2; side++) {
            uint32_t first_value = skep_vector_range(&call->args[side], row).offset;
            for (uint32_t i = 0; i < ranges[side].length; i++) {
                uint32_t earlier = skep_element_set_add(&seen, ranges[side].offset + i);
                if (earlier == SKEP_NO_ELEMENT)
                    skep_pick(&picker, ranges[side].offset + i);
                size_t pair =
                    earlier == SKEP_NO_ELEMENT ? picker.n_slots - 1 : picker.row_start + earlier;
                pairs.slots[side][pair] = MIN(pairs.slots[side][pair], first_value + i);
                pairs.owners[pair] = row;
            }
        }
        skep_picker_end_row(&picker, row);
    }
    SkepVector *columns = out->children->children;
    columns[0] = skep_vector_gather(call->arena, keys.children, picker.slots, picker.n_slots);
    SkepVector variables[3] = { columns[0] };
    for (size_t side = 0; side < 2; side++)
        variables[side + 1] =
            skep_gather_or_null(call->arena, &call->args[side].children->children[1],
                                pairs.slots[side], picker.n_slots);
    return skep_lambda_apply(call, 2, variables, pairs.owners, picker.n_slots, &columns[1], error);
}

static const SkepType *common_key_type(SkepContext *context, SkepExprList args, GError **error)
{
    const SkepType *left = skep_map_key_type(args.items[0]->type);
    const SkepType *right = skep_map_key_type(args.items[1]->type);
    const SkepType *key = skep_wider_type(context->arena, left, right, context->ansi);
    /* Keys that the conversion could turn into NULL do not meet. */
    if (key != NULL &&
        (key->id == SKEP_TYPE_STRING ||
         (left->id != SKEP_TYPE_STRING && right->id != SKEP_TYPE_STRING)) &&
        (key->id != SKEP_TYPE_DECIMAL ||
         (skep_can_upcast(left, key) && skep_can_upcast(right, key))))
        return key;
    skep_error_set(error, SKEP_ERROR_DATATYPE_MISMATCH__MAP_ZIP_WITH_DIFF_TYPES,
                   args.items[1]->span,
                   "The keys of the maps to zip must go together, but are %s and %s.",
                   skep_type_sql(context->arena, left), skep_type_sql(context->arena, right));
    return NULL;
}

static bool map_zip_types(SkepContext *context, SkepExprList args, size_t index, size_t n_variables,
                          const SkepType **types, GError **error)
{
    if (!skep_lambda_check_input(context, args, 0, SKEP_TYPE_MAP, error) ||
        !skep_lambda_check_input(context, args, 1, SKEP_TYPE_MAP, error))
        return false;
    const SkepType *offered[] = {
        common_key_type(context, args, error),
        skep_map_value_type(args.items[0]->type),
        skep_map_value_type(args.items[1]->type),
    };
    return offered[0] != NULL &&
           skep_lambda_give_types(args, index, offered, 3, 3, n_variables, types, error);
}

static bool bind_map_zip_with(SkepBinding *binding, GError **error)
{
    const SkepType *key = common_key_type(binding->context, binding->args, error);
    if (key == NULL || !skep_binding_needs_order(binding, key, error))
        return false;
    for (size_t side = 0; side < 2; side++) {
        const SkepType *map = skep_argument_type(binding, side);
        map = skep_type_map(binding->arena, key, skep_map_value_type(map), map->contains_null);
        if (!skep_binding_cast(binding, side, map, error))
            return false;
    }
    const SkepExpr *lambda = binding->args.items[2];
    binding->result_type = skep_type_map(binding->arena, key, lambda->type, lambda->nullable);
    return true;
}

const SkepFunction skep_zip_functions[] = {
    {
        .name = "zip_with",
        .doc = "The array of what the function gives for the two arrays' elements at each place. "
               "The shorter array is filled up with NULL.",
        .examples =
            SKEP_EXAMPLES({ "zip_with(array(4, 5), array(10), (a, b) -> a + b)", "[14,null]" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(left ARRAY, right ARRAY, function LAMBDA) -> ANY",
                             .kernel = zip_with,
                             .bind = bind_zip_with }),
        .lambda_types = zip_types,
    },
    {
        .name = "map_zip_with",
        .doc = "A map with the keys of both maps. Each value is what the function gives for the "
               "key and its two values, of which a missing one is NULL.",
        .examples = SKEP_EXAMPLES(
            { "map_zip_with(map(1, 7), map(1, 2, 3, 4), (k, a, b) -> a + b)", "{1:9,3:null}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(left MAP, right MAP, function LAMBDA) -> ANY",
                                      .kernel = map_zip_with,
                                      .bind = bind_map_zip_with }),
        .lambda_types = map_zip_types,
    },
    { 0 },
};
