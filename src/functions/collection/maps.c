/* maps.c - making maps, and taking them apart. */
#include "functions/collection/maps.h"

#include "functions/collection/arrays.h"
#include "functions/collection/elements.h"
#include "vector/value_text.h"

enum {
    DUPLICATES_FAIL,
    LAST_DUPLICATE_WINS
};

static const char *const policies[] = { "EXCEPTION", "LAST_WIN", NULL };

const SkepSetting skep_setting_map_key_policy = {
    .name = "spark.sql.mapKeyDedupPolicy",
    .type = SKEP_SETTING_CHOICE,
    .default_value = "EXCEPTION",
    .choices = policies,
    .doc = "Whether making a map with a repeated key fails, or keeps the last value.",
};

bool skep_bind_map_result(SkepBinding *binding, const SkepType *key, const SkepType *value,
                          bool contains_null, GError **error)
{
    if (skep_type_contains(key, SKEP_TYPE_MAP) || skep_type_contains(key, SKEP_TYPE_VARIANT))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_MAP_KEY_TYPE,
                                 "a map's keys cannot be of type %s.",
                                 skep_type_sql(binding->arena, key));
    int64_t policy = skep_settings_number(binding->context->settings, &skep_setting_map_key_policy);
    binding->implementation.prepared = skep_arena_copy(binding->arena, &policy, sizeof policy);
    binding->implementation.flags |= SKEP_FAILS;
    binding->result_type = skep_type_map(binding->arena, key, value, contains_null);
    return true;
}

static bool fail_null_key(GError **error)
{
    return skep_fail(error, SKEP_ERROR_NULL_MAP_KEY, "A map's key cannot be NULL.");
}

static bool fail_repeated_key(const SkepCall *call, const SkepVector *keys, size_t slot,
                              GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    skep_value_append_text(text, keys, slot, SKEP_TEXT_CAST, call->time_zone);
    return skep_fail(error, SKEP_ERROR_DUPLICATED_MAP_KEY,
                     "The map would have the key %s twice. Set spark.sql.mapKeyDedupPolicy to "
                     "LAST_WIN to keep the last value.",
                     text->str);
}

bool skep_settle_map_keys(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *columns = out->children->children;
    size_t n_entries = skep_count_elements(call, out);
    SkepPicker keys;
    if (!skep_picker_init(&keys, call, out, n_entries, error))
        return false;
    uint32_t *value_slots = skep_new_unset(call->arena, uint32_t, n_entries);
    SkepRange *ranges = skep_arena_copy(call->arena, out->data, call->n_rows * sizeof *ranges);
    out->data = ranges;
    SkepElementSet seen = { call->arena, &columns[0] };
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_is_null(out, row) ? (SkepRange){ 0 } : ranges[row];
        skep_element_set_clear(&seen, range.length);
        for (uint32_t slot = range.offset; slot < range.offset + range.length; slot++) {
            if (skep_vector_is_null(&columns[0], slot))
                return fail_null_key(error);
            uint32_t earlier = skep_element_set_add(&seen, slot);
            if (earlier == SKEP_NO_ELEMENT) {
                value_slots[keys.n_slots] = slot;
                skep_pick(&keys, slot);
            } else if (*(const int64_t *) call->prepared == LAST_DUPLICATE_WINS) {
                value_slots[keys.row_start + earlier] = slot;
            } else {
                return fail_repeated_key(call, &columns[0], slot, error);
            }
        }
        skep_picker_end_row(&keys, row);
    }
    SkepVector *entries = skep_new(call->arena, SkepVector);
    skep_vector_init(entries, call->arena, out->type->element, 0);
    entries->children[0] = skep_vector_gather(call->arena, &columns[0], keys.slots, keys.n_slots);
    entries->children[1] = skep_vector_gather(call->arena, &columns[1], value_slots, keys.n_slots);
    out->children = entries;
    return true;
}

/* Making maps. */

static bool make_map(SkepCall *call, SkepVector *out, GError **error)
{
    size_t n_pairs = call->n_args / 2;
    SkepPicker picker;
    if (!skep_picker_init(&picker, call, out, n_pairs * call->n_rows, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        for (size_t i = 0; i < n_pairs; i++)
            skep_pick(&picker, i * call->n_rows + row);
        skep_picker_end_row(&picker, row);
    }
    SkepVector *pairs = skep_new_array(call->arena, SkepVector, n_pairs);
    size_t *lengths = skep_new_unset(call->arena, size_t, n_pairs);
    for (size_t i = 0; i < n_pairs; i++) {
        skep_vector_init(&pairs[i], call->arena, out->type->element, 0);
        pairs[i].children = (SkepVector *) &call->args[2 * i];
        lengths[i] = call->n_rows;
    }
    SkepVector entries =
        skep_vector_concatenate(call->arena, out->type->element, pairs, lengths, n_pairs);
    skep_picker_finish(&picker, &entries);
    return skep_settle_map_keys(call, out, error);
}

/* Casts every second argument from `first` on to the type that they have in common. */
static const SkepType *unify(SkepBinding *binding, size_t first, SkepCondition condition,
                             GError **error)
{
    size_t n_pairs = binding->args.n / 2;
    const SkepType **types = skep_new_array(binding->arena, const SkepType *, n_pairs);
    for (size_t i = 0; i < n_pairs; i++)
        types[i] = skep_argument_type(binding, 2 * i + first);
    const SkepType *type = n_pairs == 0 ? skep_type(SKEP_TYPE_NULL)
                                        : skep_wider_type_of_all(binding->arena, types, n_pairs,
                                                                 binding->context->ansi);
    if (type == NULL)
        skep_binding_fail(binding, error, condition, "its %s have no type in common.",
                          first == 0 ? "keys" : "values");
    for (size_t i = 0; type != NULL && i < n_pairs; i++) {
        if (!skep_binding_cast(binding, 2 * i + first, type, error))
            return NULL;
    }
    return type;
}

static bool bind_map(SkepBinding *binding, GError **error)
{
    if (binding->args.n % 2 != 0)
        return skep_binding_fail(binding, error, SKEP_ERROR_WRONG_NUM_ARGS__WITHOUT_SUGGESTION,
                                 "it takes a key and a value for each entry.");
    const SkepType *key =
        unify(binding, 0, SKEP_ERROR_DATATYPE_MISMATCH__CREATE_MAP_KEY_DIFF_TYPES, error);
    if (key == NULL)
        return false;
    const SkepType *value =
        unify(binding, 1, SKEP_ERROR_DATATYPE_MISMATCH__CREATE_MAP_VALUE_DIFF_TYPES, error);
    bool contains_null = false;
    for (size_t i = 1; i < binding->args.n; i += 2)
        contains_null |= binding->args.items[i]->nullable;
    return value != NULL && skep_bind_map_result(binding, key, value, contains_null, error);
}

static bool map_from_arrays(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        uint32_t n_keys = skep_vector_range(&call->args[0], row).length;
        uint32_t n_values = skep_vector_range(&call->args[1], row).length;
        if (n_keys != n_values)
            return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE,
                             "A map cannot be made of %u keys and %u values.", n_keys, n_values);
    }
    for (size_t i = 0; i < 2; i++) {
        SkepElements elements;
        if (!skep_elements_of(call, &call->args[i], &elements, error))
            return false;
        out->data = elements.ranges;
        out->children->children[i] = elements.values;
    }
    return skep_settle_map_keys(call, out, error);
}

static bool bind_from_arrays(SkepBinding *binding, GError **error)
{
    const SkepType *values = skep_argument_type(binding, 1);
    return skep_bind_map_result(binding, skep_argument_type(binding, 0)->element, values->element,
                                values->contains_null, error);
}

static bool map_from_entries(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *entries = call->args[0].children;
    for (size_t row = 0; entries->valid != NULL && row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(call->args, row);
        for (size_t i = 0; i < range.length; i++) {
            if (skep_vector_is_null(entries, range.offset + i))
                skep_call_set_null(call, out, row);
        }
    }
    out->data = call->args[0].data;
    out->children->children = entries->children;
    return skep_settle_map_keys(call, out, error);
}

static bool bind_from_entries(SkepBinding *binding, GError **error)
{
    const SkepType *array = skep_argument_type(binding, 0);
    const SkepField *fields = array->element->fields;
    if (array->element->n_fields != 2)
        return skep_binding_fail_type(binding, 0, "an ARRAY of STRUCTs with two fields", error);
    if (array->contains_null)
        binding->implementation.flags |= SKEP_MAY_GIVE_NULL;
    return skep_bind_map_result(binding, fields[0].type, fields[1].type, fields[1].nullable, error);
}

static bool map_concat(SkepCall *call, SkepVector *out, GError **error)
{
    return skep_concatenate_lists(call, out, error) && skep_settle_map_keys(call, out, error);
}

static bool bind_map_concat(SkepBinding *binding, GError **error)
{
    SkepArena *arena = binding->arena;
    const SkepType *string = skep_type(SKEP_TYPE_STRING);
    const SkepType *type = skep_type_map(arena, string, string, false);
    for (size_t i = 0; type != NULL && i < binding->args.n; i++) {
        const SkepType *next = skep_argument_type(binding, i);
        if (next->id != SKEP_TYPE_MAP)
            return skep_binding_fail(binding, error,
                                     SKEP_ERROR_DATATYPE_MISMATCH__MAP_CONCAT_DIFF_TYPES,
                                     "argument %zu is not a map.", i + 1);
        type = i == 0 ? next : skep_wider_type(arena, type, next, binding->context->ansi);
    }
    if (type == NULL)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__DATA_DIFF_TYPES,
                                 "the maps have no type in common.");
    for (size_t i = 0; i < binding->args.n; i++) {
        if (!skep_binding_cast(binding, i, type, error))
            return false;
    }
    return skep_bind_map_result(binding, skep_map_key_type(type), skep_map_value_type(type),
                                type->contains_null, error);
}

/* map_from_entries(transform(split(text, a), pair -> struct(split(pair, b, 2)[0], ...[1]))) */
static const SkepExpr *expand_str_to_map(SkepContext *context, const SkepExpr *call, GError **error)
{
    SkepArena *arena = context->arena;
    const SkepType *integer = skep_type(SKEP_TYPE_INT);
    const SkepExpr *separator = skep_expr_child(call, 2);
    const SkepExpr *pair = skep_expr_new(arena, &(SkepExpr){
                                                    .kind = SKEP_EXPR_LAMBDA_VARIABLE,
                                                    .name = "pair",
                                                    .id = skep_context_new_id(context),
                                                    .type = skep_expr_child(call, 0)->type,
                                                });
    const SkepExpr *halves = skep_call_new(context, error, "split", pair, separator,
                                           skep_literal_integer(arena, integer, 2), NULL);
    const SkepExpr *key =
        skep_call_new(context, error, "get", halves, skep_literal_integer(arena, integer, 0), NULL);
    const SkepExpr *value =
        skep_call_new(context, error, "get", halves, skep_literal_integer(arena, integer, 1), NULL);
    const SkepExpr *entry = skep_call_new(context, error, "struct", key, value, NULL);
    if (entry == NULL)
        return NULL;
    const SkepExpr *pairs = skep_call_new(context, error, "split", skep_expr_child(call, 0),
                                          skep_expr_child(call, 1), NULL);
    const SkepExpr *lambda =
        skep_expr_of(arena, SKEP_EXPR_LAMBDA, skep_exprs_of(arena, entry, pair, NULL));
    const SkepExpr *entries = skep_call_new(context, error, "transform", pairs, lambda, NULL);
    const SkepExpr *map = skep_call_new(context, error, "map_from_entries", entries, NULL);
    const SkepExpr *guard = skep_call_new(context, error, "isnotnull", separator, NULL);
    if (guard == NULL || !separator->nullable)
        return guard == NULL ? NULL : map;
    return skep_expr_of(arena, SKEP_EXPR_CASE, skep_exprs_of(arena, guard, map, NULL));
}

/* Taking maps apart. `prepared` is the entries' field, or NULL for whole entries. */

static bool map_part(SkepCall *call, SkepVector *out, GError **error)
{
    SkepVector *entries = call->args[0].children;
    out->data = call->args[0].data;
    out->children =
        call->prepared == NULL ? entries : &entries->children[*(const int *) call->prepared];
    return true;
}

static bool bind_map_part(SkepBinding *binding, GError **error)
{
    const SkepType *map = skep_argument_type(binding, 0);
    const int *field = binding->implementation.prepared;
    const SkepType *part = field == NULL ? map->element : map->element->fields[*field].type;
    binding->result_type = skep_type_array(binding->arena, part, field != NULL);
    return true;
}

static bool map_contains_key(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *keys = call->args[0].children->children;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(call->args, row);
        ((int8_t *) out->data)[row] =
            (int8_t) (skep_find_element(keys, range, &call->args[1], row) != SKEP_NO_ELEMENT);
    }
    return true;
}

static bool bind_contains_key(SkepBinding *binding, GError **error)
{
    if (skep_argument_type(binding, 1)->id == SKEP_TYPE_NULL)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__NULL_TYPE,
                                 "the key to look for cannot be a NULL without a type.");
    return skep_bind_map_with_key(binding, true, error);
}

const SkepFunction skep_map_functions[] = {
    {
        .name = "map",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL,
        .doc = "A map from a key and a value for each entry. Keys cannot be NULL or repeat.",
        .examples = SKEP_EXAMPLES({ "map('x', 4, 'y', 5)", "{\"x\":4,\"y\":5}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(keys_and_values ANY...) -> ANY",
                                      .kernel = make_map,
                                      .bind = bind_map }),
    },
    {
        .name = "map_from_arrays",
        .doc = "A map from two arrays of the same length.",
        .examples = SKEP_EXAMPLES({ "map_from_arrays(array(1, 2), array(7, 8))", "{1:7,2:8}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(keys ARRAY, values ARRAY) -> ANY",
                                      .kernel = map_from_arrays,
                                      .bind = bind_from_arrays }),
    },
    {
        .name = "map_from_entries",
        .doc = "A map from an array of structs, each with a key and a value.",
        .examples = SKEP_EXAMPLES({ "map_from_entries(array(struct(1, 7)))", "{1:7}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(entries ARRAY) -> ANY",
                                      .kernel = map_from_entries,
                                      .bind = bind_from_entries }),
    },
    {
        .name = "map_concat",
        .doc = "A map with the entries of all the maps.",
        .examples = SKEP_EXAMPLES({ "map_concat(map(1, 7), map(2, 8))", "{1:7,2:8}" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(maps ANY...) -> ANY", .kernel = map_concat, .bind = bind_map_concat }),
    },
    {
        .name = "str_to_map",
        .doc = "A map from text that two regular expressions cut into entries, and each entry "
               "into a key and a value.",
        .examples = SKEP_EXAMPLES({ "str_to_map('x=4;y', ';', '=')", "{\"x\":\"4\",\"y\":null}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(text STRING, between_entries STRING = ',', "
                                                   "after_key STRING = ':') -> ANY",
                                      .expand = expand_str_to_map }),
    },
    {
        .name = "map_keys",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "An array of the map's keys.",
        .examples = SKEP_EXAMPLES({ "map_keys(map(1, 7, 2, 8))", "[1,2]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(map MAP) -> ANY",
                                      .kernel = map_part,
                                      .bind = bind_map_part,
                                      .prepared = &(const int){ 0 } }),
    },
    {
        .name = "map_values",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "An array of the map's values.",
        .examples = SKEP_EXAMPLES({ "map_values(map(1, 7, 2, 8))", "[7,8]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(map MAP) -> ANY",
                                      .kernel = map_part,
                                      .bind = bind_map_part,
                                      .prepared = &(const int){ 1 } }),
    },
    {
        .name = "map_entries",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "An array of the map's entries, as structs with the fields key and value.",
        .examples = SKEP_EXAMPLES({ "map_entries(map(1, 7))", "[{\"key\":1,\"value\":7}]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(map MAP) -> ANY", .kernel = map_part, .bind = bind_map_part }),
    },
    {
        .name = "map_contains_key",
        .doc = "Whether the map has the key.",
        .examples = SKEP_EXAMPLES({ "map_contains_key(map(1, 7), 7)", "false" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(map MAP, key ANY) -> BOOLEAN",
                                      .kernel = map_contains_key,
                                      .bind = bind_contains_key }),
    },
    { 0 },
};
