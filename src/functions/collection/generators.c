/* generators.c - functions that turn one row into several. Each gives an array of structs, which
 * the Generate operator spreads into rows. */
#include "functions/collection/elements.h"
#include "vector/builder.h"

static void set_row_type(SkepBinding *binding, const SkepField *fields, size_t n_fields)
{
    binding->result_type =
        skep_type_array(binding->arena, skep_type_struct(binding->arena, fields, n_fields), false);
}

/* An array's elements are one column, and a map's entries two. */
static SkepVector *columns_of(const SkepType *type, SkepVector *elements)
{
    return type->id == SKEP_TYPE_MAP ? elements->children : elements;
}

static bool explode(SkepCall *call, SkepVector *out, GError **error)
{
    out->data = call->args[0].data;
    out->children->children = columns_of(call->args[0].type, call->args[0].children);
    return true;
}

static bool posexplode(SkepCall *call, SkepVector *out, GError **error)
{
    SkepElements elements;
    if (!skep_elements_of(call, call->args, &elements, error))
        return false;
    out->data = elements.ranges;
    SkepVector *columns = out->children->children;
    columns[0] = skep_element_positions(call, &elements);
    for (size_t i = 1; i < out->type->element->n_fields; i++)
        columns[i] = columns_of(call->args[0].type, &elements.values)[i - 1];
    return true;
}

/* Unlike other functions, a generator takes no bare NULL for a collection. */
static bool bind_explode(SkepBinding *binding, GError **error)
{
    const SkepType *type = skep_argument_type(binding, 0);
    SkepField fields[3] = { { "pos", skep_type(SKEP_TYPE_INT), false } };
    size_t n_fields = binding->implementation.kernel == posexplode;
    if (type->id == SKEP_TYPE_ARRAY) {
        fields[n_fields++] = (SkepField){ "col", type->element, type->contains_null };
    } else if (type->id == SKEP_TYPE_MAP) {
        fields[n_fields++] = (SkepField){ "key", skep_map_key_type(type), false };
        fields[n_fields++] = (SkepField){ "value", skep_map_value_type(type), type->contains_null };
    } else {
        return skep_binding_fail_type(binding, 0, "ARRAY or MAP", error);
    }
    set_row_type(binding, fields, n_fields);
    return true;
}

static bool inline_structs(SkepCall *call, SkepVector *out, GError **error)
{
    if (call->args[0].children->valid == NULL) {
        out->data = call->args[0].data;
        out->children = call->args[0].children;
        return true;
    }
    SkepElements elements;
    if (!skep_elements_of(call, call->args, &elements, error))
        return false;
    out->data = elements.ranges;
    for (size_t i = 0; i < out->type->element->n_fields; i++)
        out->children->children[i] =
            skep_struct_field(call->arena, &elements.values, i, elements.n);
    return true;
}

static bool bind_inline(SkepBinding *binding, GError **error)
{
    const SkepType *type = skep_argument_type(binding, 0);
    if (type->id != SKEP_TYPE_ARRAY || type->element->id != SKEP_TYPE_STRUCT)
        return skep_binding_fail_type(binding, 0, "an ARRAY of STRUCTs", error);
    size_t n_fields = type->element->n_fields;
    SkepField *fields =
        skep_arena_copy(binding->arena, type->element->fields, n_fields * sizeof *fields);
    for (size_t i = 0; i < n_fields; i++)
        fields[i].nullable |= type->contains_null;
    set_row_type(binding, fields, n_fields);
    return true;
}

static bool stack(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepType *row_type = out->type->element;
    size_t n_lines = (size_t) skep_vector_integer(call->args, 0);
    SkepPicker picker;
    if (!skep_picker_init(&picker, call, out, n_lines * call->n_rows, error))
        return false;
    for (size_t column = 0; column < row_type->n_fields; column++) {
        SkepBuilder *pool = skep_builder_new(call->arena, row_type->fields[column].type);
        for (size_t i = 1 + column; i < call->n_args; i += row_type->n_fields)
            skep_builder_append_borrowing(pool, &call->args[i], call->n_rows);
        picker.n_slots = picker.row_start = 0;
        for (size_t row = 0; row < call->n_rows; row++) {
            for (size_t slot = row; slot < n_lines * call->n_rows; slot += call->n_rows)
                skep_pick(&picker, slot < pool->n_rows ? slot : SKEP_NO_ELEMENT);
            skep_picker_end_row(&picker, row);
        }
        out->children->children[column] =
            skep_gather_or_null(call->arena, pool->vector, picker.slots, picker.n_slots);
    }
    return true;
}

/* The values of one column must have one type, which a bare NULL takes on. */
static const SkepType *bind_stack_column(SkepBinding *binding, size_t column, size_t n_columns,
                                         GError **error)
{
    const SkepType *type = skep_type(SKEP_TYPE_NULL);
    for (size_t i = 1 + column; i < binding->args.n; i += n_columns) {
        const SkepType *next = skep_argument_type(binding, i);
        if (type->id == SKEP_TYPE_NULL) {
            type = next;
        } else if (next->id != SKEP_TYPE_NULL && !skep_type_equal(type, next)) {
            skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__STACK_COLUMN_DIFF_TYPES,
                              "column %zu would hold both %s and %s.", column,
                              skep_type_sql(binding->arena, type),
                              skep_type_sql(binding->arena, next));
            return NULL;
        }
    }
    for (size_t i = 1 + column; i < binding->args.n; i += n_columns) {
        if (!skep_binding_cast(binding, i, type, error))
            return NULL;
    }
    return type;
}

static bool bind_stack(SkepBinding *binding, GError **error)
{
    const SkepVector *count = binding->args.items[0]->value;
    int64_t n_lines = skep_vector_is_null(count, 0) ? 0 : skep_vector_integer(count, 0);
    if (n_lines < 1)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__VALUE_OUT_OF_RANGE,
                                 "the number of rows must be at least 1.");
    size_t n_columns = (binding->args.n - 2) / (size_t) n_lines + 1;
    SkepField *fields = skep_new_array(binding->arena, SkepField, n_columns);
    for (size_t i = 0; i < n_columns; i++) {
        fields[i] = (SkepField){ skep_arena_printf(binding->arena, "col%zu", i),
                                 bind_stack_column(binding, i, n_columns, error), true };
        if (fields[i].type == NULL)
            return false;
    }
    set_row_type(binding, fields, n_columns);
    return true;
}

const SkepFunction skep_generator_functions[] = {
    {
        .name = "explode",
        .aliases = SKEP_ALIASES("explode_outer"),
        .flags = SKEP_GENERATOR | SKEP_RUNS_OVER_NULLS,
        .doc = "A row for each element of an array, in the column col, or for each entry of a map, "
               "in key and value. Where there are none, explode_outer gives one row of NULLs.",
        .examples = SKEP_EXAMPLES({ "SELECT sum(col) FROM explode(array(4, 5))", "9" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(collection ANY) -> ANY", .kernel = explode, .bind = bind_explode }),
    },
    {
        .name = "posexplode",
        .aliases = SKEP_ALIASES("posexplode_outer"),
        .flags = SKEP_GENERATOR | SKEP_RUNS_OVER_NULLS,
        .doc = "Like explode, with each element's place, from 0, in a first column pos.",
        .examples = SKEP_EXAMPLES({ "SELECT pos FROM posexplode(array(4, 5)) WHERE col = 5", "1" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(collection ANY) -> ANY", .kernel = posexplode, .bind = bind_explode }),
    },
    {
        .name = "inline",
        .aliases = SKEP_ALIASES("inline_outer"),
        .flags = SKEP_GENERATOR | SKEP_RUNS_OVER_NULLS,
        .doc = "A row for each struct in an array, with a column for each field. Where there are "
               "none, inline_outer gives one row of NULLs.",
        .examples = SKEP_EXAMPLES({ "SELECT col1 + col2 FROM inline(array(struct(4, 5)))", "9" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(input ANY) -> ANY", .kernel = inline_structs, .bind = bind_inline }),
    },
    {
        .name = "stack",
        .flags = SKEP_GENERATOR | SKEP_TAKES_NULLS | SKEP_NEVER_NULL,
        .doc = "Lays the values out in n rows, one row after another, in the columns col0, col1 "
               "and so on. Places that are left over are NULL.",
        .examples = SKEP_EXAMPLES({ "SELECT sum(col0) FROM stack(2, 4, 'a', 5, 'b')", "9" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(n const INT!, first ANY, more ANY...) -> ANY",
                                      .kernel = stack,
                                      .bind = bind_stack }),
    },
    { 0 },
};
