/* higher_order.c - functions that apply a lambda to the elements of arrays and maps.
 *
 * The elements of all rows are laid side by side, and the lambda's body runs once over them. */
#include "eval/evaluator.h"
#include "functions/collection/elements.h"
#include "functions/collection/lambdas.h"
#include "functions/collection/maps.h"
#include "vector/builder.h"
#include "vector/expansion.h"
#include "vector/value_text.h"

const SkepSetting skep_setting_three_valued_exists = {
    .name = "spark.sql.legacy.followThreeValuedLogicInArrayExists",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .only_default = true,
    .doc = "Whether exists gives NULL when its predicate is never true but sometimes NULL.",
};

static const SkepExpr *lambda_of(const SkepBinding *binding)
{
    return binding->args.items[binding->args.n - 1];
}

/* Over one array or map. */

static bool element_types(SkepContext *context, SkepExprList args, size_t index, size_t n_variables,
                          const SkepType **types, GError **error)
{
    return skep_lambda_check_input(context, args, 0, SKEP_TYPE_ARRAY, error) &&
           skep_lambda_give_types(args, index, &args.items[0]->type->element, 1, 1, n_variables,
                                  types, error);
}

static bool indexed_element_types(SkepContext *context, SkepExprList args, size_t index,
                                  size_t n_variables, const SkepType **types, GError **error)
{
    if (!skep_lambda_check_input(context, args, 0, SKEP_TYPE_ARRAY, error))
        return false;
    const SkepType *offered[] = { args.items[0]->type->element, skep_type(SKEP_TYPE_INT) };
    return skep_lambda_give_types(args, index, offered, 1, 2, n_variables, types, error);
}

static bool entry_types(SkepContext *context, SkepExprList args, size_t index, size_t n_variables,
                        const SkepType **types, GError **error)
{
    if (!skep_lambda_check_input(context, args, 0, SKEP_TYPE_MAP, error))
        return false;
    const SkepType *map = args.items[0]->type;
    const SkepType *offered[] = { skep_map_key_type(map), skep_map_value_type(map) };
    return skep_lambda_give_types(args, index, offered, 2, 2, n_variables, types, error);
}

/* The lambda's result for each element of the array, or each entry of the map. */
static bool apply_to_elements(SkepCall *call, SkepElements *elements, SkepVector *results,
                              GError **error)
{
    if (!skep_elements_of(call, call->args, elements, error))
        return false;
    SkepVector indexed[2] = { elements->values };
    const SkepVector *variables = indexed;
    if (call->args[0].type->id == SKEP_TYPE_MAP)
        variables = elements->values.children;
    else if (skep_expr_child(call->expr, 1)->children.n > 2)
        indexed[1] = skep_element_positions(call, elements);
    return skep_lambda_apply(call, 1, variables, elements->owners, elements->n, results, error);
}

static bool transform(SkepCall *call, SkepVector *out, GError **error)
{
    SkepElements elements;
    if (!apply_to_elements(call, &elements, out->children, error))
        return false;
    out->data = elements.ranges;
    return skep_vector_check_text_size(out, call->n_rows, error);
}

static bool bind_array_of_results(SkepBinding *binding, GError **error)
{
    binding->result_type =
        skep_type_array(binding->arena, lambda_of(binding)->type, lambda_of(binding)->nullable);
    return true;
}

static bool replace_field(SkepCall *call, SkepVector *out, size_t field, GError **error)
{
    SkepElements entries;
    if (!apply_to_elements(call, &entries, &out->children->children[field], error))
        return false;
    out->data = entries.ranges;
    out->children->children[1 - field] = entries.values.children[1 - field];
    return true;
}

static bool transform_keys(SkepCall *call, SkepVector *out, GError **error)
{
    return replace_field(call, out, 0, error) && skep_settle_map_keys(call, out, error);
}

static bool bind_transform_keys(SkepBinding *binding, GError **error)
{
    const SkepType *map = skep_argument_type(binding, 0);
    return skep_bind_map_result(binding, lambda_of(binding)->type, skep_map_value_type(map),
                                map->contains_null, error);
}

static bool transform_values(SkepCall *call, SkepVector *out, GError **error)
{
    return replace_field(call, out, 1, error);
}

static bool bind_map_of_results(SkepBinding *binding, GError **error)
{
    binding->result_type =
        skep_type_map(binding->arena, skep_map_key_type(skep_argument_type(binding, 0)),
                      lambda_of(binding)->type, lambda_of(binding)->nullable);
    return true;
}

static bool filter(SkepCall *call, SkepVector *out, GError **error)
{
    SkepElements elements;
    SkepVector verdicts;
    SkepPicker picker;
    if (!apply_to_elements(call, &elements, &verdicts, error) ||
        !skep_picker_init(&picker, call, out, elements.n, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = elements.ranges[row];
        for (size_t slot = range.offset; slot < range.offset + range.length; slot++) {
            if (!skep_vector_is_null(&verdicts, slot) && ((const int8_t *) verdicts.data)[slot])
                skep_pick(&picker, slot);
        }
        skep_picker_end_row(&picker, row);
    }
    skep_picker_finish(&picker, &elements.values);
    return true;
}

static bool bind_predicate(SkepBinding *binding, GError **error)
{
    SkepTypeId given = lambda_of(binding)->type->id;
    return given == SKEP_TYPE_BOOLEAN || given == SKEP_TYPE_NULL ||
           skep_binding_fail_type(binding, 1, "BOOLEAN", error);
}

/* Functions that go through the arrays of all rows in step, one place after another. */

typedef struct {
    uint32_t *rows; /* that are still at work */
    size_t n_rows;
    uint32_t *slots;
    uint32_t place;
} Walk;

static Walk start_walk(SkepCall *call)
{
    Walk walk = {
        .rows = skep_new_unset(call->arena, uint32_t, call->n_rows),
        .slots = skep_new_unset(call->arena, uint32_t, call->n_rows),
    };
    for (uint32_t row = 0; row < call->n_rows; row++) {
        if (!skep_vector_is_null(call->args, row))
            walk.rows[walk.n_rows++] = row;
    }
    return walk;
}

static bool has_place(const SkepCall *call, const Walk *walk, uint32_t row)
{
    return walk->place < skep_vector_range(call->args, row).length;
}

static SkepVector next_elements(SkepCall *call, Walk *walk)
{
    for (size_t i = 0; i < walk->n_rows; i++)
        walk->slots[i] = skep_vector_range(call->args, walk->rows[i]).offset + walk->place;
    walk->place++;
    return skep_vector_gather(call->arena, call->args[0].children, walk->slots, walk->n_rows);
}

/* Notes what one verdict means for its row, where `decisive` is the one that settles it. */
static void weigh(SkepCall *call, SkepVector *out, size_t row, const SkepVector *verdicts,
                  size_t slot, int8_t decisive)
{
    int8_t *results = out->data;
    if (results[row] == decisive)
        return;
    if (skep_vector_is_null(verdicts, slot)) {
        skep_call_set_null(call, out, row);
    } else if (((const int8_t *) verdicts->data)[slot] == decisive) {
        results[row] = decisive;
        if (out->valid != NULL)
            skep_bit_set(out->valid, row);
    }
}

/* A predicate that can fail must not see the elements after the one that settles a row. */
static bool quantify_in_order(SkepCall *call, SkepVector *out, int8_t decisive, GError **error)
{
    for (Walk walk = start_walk(call);;) {
        size_t n_open = 0;
        for (size_t i = 0; i < walk.n_rows; i++) {
            uint32_t row = walk.rows[i];
            if (((const int8_t *) out->data)[row] != decisive && has_place(call, &walk, row))
                walk.rows[n_open++] = row;
        }
        walk.n_rows = n_open;
        if (n_open == 0)
            return true;
        SkepVector elements = next_elements(call, &walk);
        SkepVector verdicts;
        if (!skep_lambda_apply(call, 1, &elements, walk.rows, n_open, &verdicts, error))
            return false;
        for (size_t i = 0; i < n_open; i++)
            weigh(call, out, walk.rows[i], &verdicts, i, decisive);
    }
}

/* `prepared` is the verdict that settles a row: true for exists, false for forall. */
static bool quantify(SkepCall *call, SkepVector *out, GError **error)
{
    int8_t decisive = *(const int8_t *) call->prepared;
    memset(out->data, !decisive, call->n_rows);
    if (skep_expr_has(skep_expr_child(call->expr, 1), SKEP_HAS_FALLIBLE))
        return quantify_in_order(call, out, decisive, error);
    SkepElements elements;
    SkepVector verdicts;
    if (!apply_to_elements(call, &elements, &verdicts, error))
        return false;
    for (size_t slot = 0; slot < elements.n; slot++)
        weigh(call, out, elements.owners[slot], &verdicts, slot, decisive);
    return true;
}

static bool aggregate_types(SkepContext *context, SkepExprList args, size_t index,
                            size_t n_variables, const SkepType **types, GError **error)
{
    if (!skep_lambda_check_input(context, args, 0, SKEP_TYPE_ARRAY, error))
        return false;
    if (index < 2)
        return skep_fail_at(
            error,
            SKEP_ERROR_INVALID_LAMBDA_FUNCTION_CALL__PARAMETER_DOES_NOT_ACCEPT_LAMBDA_FUNCTION,
            args.items[index]->span, "Argument 2 is the first state, not a lambda function.");
    const SkepType *offered[] = { args.items[1]->type, args.items[0]->type->element };
    size_t n_offered = index == 2 ? 2 : 1;
    return skep_lambda_give_types(args, index, offered, n_offered, n_offered, n_variables, types,
                                  error);
}

/* Moves the states of the rows whose arrays are used up to `finished`, and returns the others. */
static SkepVector retire_rows(SkepCall *call, Walk *walk, const SkepVector *states,
                              SkepBuilder *finished, uint32_t *finished_rows)
{
    size_t n_open = 0;
    size_t n_done = 0;
    uint32_t *done = walk->slots;
    uint32_t open[SKEP_VECTOR_SIZE];
    for (uint32_t i = 0; i < walk->n_rows; i++) {
        uint32_t row = walk->rows[i];
        if (has_place(call, walk, row)) {
            open[n_open] = i;
            walk->rows[n_open++] = row;
        } else {
            finished_rows[finished->n_rows + n_done] = row;
            done[n_done++] = i;
        }
    }
    walk->n_rows = n_open;
    if (n_done == 0)
        return *states;
    SkepVector last_states = skep_vector_select(call->arena, states, done, n_done);
    skep_builder_append_borrowing(finished, &last_states, n_done);
    return skep_vector_gather(call->arena, states, open, n_open);
}

static bool aggregate(SkepCall *call, SkepVector *out, GError **error)
{
    Walk walk = start_walk(call);
    SkepBuilder *finished = skep_builder_new(call->arena, call->args[1].type);
    uint32_t *finished_rows = skep_new_unset(call->arena, uint32_t, call->n_rows);
    SkepVector states = skep_vector_gather(call->arena, &call->args[1], walk.rows, walk.n_rows);
    for (;;) {
        SkepVector variables[2] = { retire_rows(call, &walk, &states, finished, finished_rows) };
        if (walk.n_rows == 0)
            break;
        variables[1] = next_elements(call, &walk);
        if (!skep_lambda_apply(call, 2, variables, walk.rows, walk.n_rows, &states, error))
            return false;
    }
    states = *finished->vector;
    if (call->n_args == 4 && !skep_lambda_apply(call, 3, finished->vector, finished_rows,
                                                finished->n_rows, &states, error))
        return false;
    memset(walk.slots, 0xff, call->n_rows * sizeof(uint32_t));
    for (uint32_t i = 0; i < finished->n_rows; i++)
        walk.slots[finished_rows[i]] = i;
    *out = skep_gather_or_null(call->arena, &states, walk.slots, call->n_rows);
    return true;
}

static bool bind_aggregate(SkepBinding *binding, GError **error)
{
    const SkepType *state = skep_argument_type(binding, 1);
    if (!skep_type_same_shape(state, skep_argument_type(binding, 2)))
        return skep_binding_fail_type(binding, 2, skep_type_sql(binding->arena, state), error);
    /* Later states may hold NULL where the first does not. */
    const SkepType *any_state =
        skep_wider_type(binding->arena, state, skep_argument_type(binding, 2), true);
    binding->result_type = any_state != NULL ? any_state : state;
    if (binding->args.n == 4)
        binding->result_type = lambda_of(binding)->type;
    return true;
}

const SkepFunction skep_higher_order_functions[] = {
    {
        .name = "transform",
        .doc = "The array of what the function gives for each element. A second variable gets the "
               "element's place, from 0.",
        .examples = SKEP_EXAMPLES({ "transform(array(4, 5), x -> x * 2)", "[8,10]" },
                                  { "transform(array(4, 5), (x, i) -> x * i)", "[0,5]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, function LAMBDA) -> ANY",
                                      .kernel = transform,
                                      .bind = bind_array_of_results }),
        .lambda_types = indexed_element_types,
    },
    {
        .name = "filter",
        .doc = "The elements for which the predicate is true. A second variable gets the "
               "element's place, from 0.",
        .examples = SKEP_EXAMPLES({ "filter(array(4, 5, 6), x -> x > 4)", "[5,6]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, predicate LAMBDA) -> array",
                                      .kernel = filter,
                                      .bind = bind_predicate }),
        .lambda_types = indexed_element_types,
    },
    {
        .name = "exists",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "Whether the predicate is true for some element. If not, it is NULL when the "
               "predicate is NULL for one.",
        .examples = SKEP_EXAMPLES({ "exists(array(4, 5), x -> x > 4)", "true" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, predicate LAMBDA) -> BOOLEAN",
                                      .kernel = quantify,
                                      .bind = bind_predicate,
                                      .prepared = &(const int8_t){ true } }),
        .lambda_types = element_types,
    },
    {
        .name = "forall",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "Whether the predicate is true for every element. It is NULL when the predicate is "
               "never false but NULL for one.",
        .examples = SKEP_EXAMPLES({ "forall(array(4, 5), x -> x > 4)", "false" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, predicate LAMBDA) -> BOOLEAN",
                                      .kernel = quantify,
                                      .bind = bind_predicate,
                                      .prepared = &(const int8_t){ false } }),
        .lambda_types = element_types,
    },
    {
        .name = "aggregate",
        .aliases = SKEP_ALIASES("reduce"),
        .flags = SKEP_TAKES_NULLS | SKEP_MAY_GIVE_NULL,
        .doc = "Starts with a state, merges each element into it in turn, and gives the last "
               "state, or what finish makes of it.",
        .examples = SKEP_EXAMPLES({ "aggregate(array(4, 5), 1, (state, x) -> state * x)", "20" },
                                  { "reduce(array(4, 5), 0, (s, x) -> s + x, s -> -s)", "-9" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(array ARRAY, start ANY, merge LAMBDA, finish LAMBDA?) -> ANY",
              .kernel = aggregate,
              .bind = bind_aggregate }),
        .lambda_types = aggregate_types,
    },
    {
        .name = "map_filter",
        .doc = "The entries for whose key and value the predicate is true.",
        .examples = SKEP_EXAMPLES({ "map_filter(map(1, 7, 2, 8), (k, v) -> v > 7)", "{2:8}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(map MAP, predicate LAMBDA) -> map",
                                      .kernel = filter,
                                      .bind = bind_predicate }),
        .lambda_types = entry_types,
    },
    {
        .name = "transform_keys",
        .doc = "The map with each key replaced by what the function gives for it and its value.",
        .examples = SKEP_EXAMPLES({ "transform_keys(map(1, 7), (k, v) -> k + v)", "{8:7}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(map MAP, function LAMBDA) -> ANY",
                                      .kernel = transform_keys,
                                      .bind = bind_transform_keys }),
        .lambda_types = entry_types,
    },
    {
        .name = "transform_values",
        .doc = "The map with each value replaced by what the function gives for its key and it.",
        .examples = SKEP_EXAMPLES({ "transform_values(map(1, 7), (k, v) -> k + v)", "{1:8}" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(map MAP, function LAMBDA) -> ANY",
                                      .kernel = transform_values,
                                      .bind = bind_map_of_results }),
        .lambda_types = entry_types,
    },
    { 0 },
};
