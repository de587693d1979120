/* arrays.c - making arrays, and cutting and joining them. */
#include "functions/collection/arrays.h"

#include "functions/collection/elements.h"
#include "vector/builder.h"
#include "vector/expansion.h"
#include "vector/value_text.h"

const SkepSetting skep_setting_legacy_array_insert = {
    .name = "spark.sql.legacy.negativeIndexInArrayInsert",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .only_default = true,
    .doc = "Whether array_insert at -1 inserts before the last element, and not after it.",
};

const SkepSetting skep_setting_legacy_empty_collections = {
    .name = "spark.sql.legacy.createEmptyCollectionUsingStringType",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .only_default = true,
    .doc = "Whether array() and map() hold strings, and not the type of NULL.",
};

static bool make_array(SkepCall *call, SkepVector *out, GError **error)
{
    SkepPicker picker;
    if (!skep_picker_init(&picker, call, out, call->n_rows * call->n_args, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        for (size_t i = 0; i < call->n_args; i++)
            skep_pick(&picker, i * call->n_rows + row);
        skep_picker_end_row(&picker, row);
    }
    SkepVector values = skep_concatenate_arguments(call, out->type->element);
    skep_picker_finish(&picker, &values);
    return true;
}

/* Arguments of one type may still differ in what they allow to be NULL. */
static const SkepType *common_type(const SkepBinding *binding)
{
    const SkepType **types = skep_new_array(binding->arena, const SkepType *, binding->args.n);
    for (size_t i = 0; i < binding->args.n; i++)
        types[i] = skep_argument_type(binding, i);
    return binding->args.n == 0 ? skep_type(SKEP_TYPE_NULL)
                                : skep_wider_type_of_all(binding->arena, types, binding->args.n,
                                                         binding->context->ansi);
}

static bool bind_array(SkepBinding *binding, GError **error)
{
    bool contains_null = false;
    for (size_t i = 0; i < binding->args.n; i++)
        contains_null |= binding->args.items[i]->nullable;
    binding->result_type = skep_type_array(binding->arena, common_type(binding), contains_null);
    return true;
}

static bool array_repeat(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *counts = &call->args[1];
    size_t n_elements = 0;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (!skep_vector_is_null(counts, row))
            n_elements += (size_t) MAX(skep_vector_integer(counts, row), 0);
    }
    SkepPicker picker;
    if (!skep_picker_init(&picker, call, out, n_elements, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t count = skep_vector_is_null(counts, row) ? 0 : skep_vector_integer(counts, row);
        for (int64_t i = 0; i < count; i++)
            skep_pick(&picker, row);
        skep_picker_end_row(&picker, row);
    }
    out->valid = counts->valid;
    skep_picker_finish(&picker, &call->args[0]);
    return skep_vector_check_text_size(out, call->n_rows, error);
}

/* Spark takes nothing for a count or a place but an INT. */
static bool needs_int(SkepBinding *binding, size_t index, GError **error)
{
    return skep_argument_type(binding, index)->id != SKEP_TYPE_BIGINT ||
           skep_binding_fail_type(binding, index, "INT", error);
}

static bool bind_array_repeat(SkepBinding *binding, GError **error)
{
    const SkepExpr *value = binding->args.items[0];
    binding->result_type = skep_type_array(binding->arena, value->type, value->nullable);
    return needs_int(binding, 1, error);
}

bool skep_concatenate_lists(SkepCall *call, SkepVector *out, GError **error)
{
    size_t n_elements = 0;
    for (size_t i = 0; i < call->n_args; i++)
        n_elements += skep_count_elements(call, &call->args[i]);
    SkepPicker picker;
    if (!skep_picker_init(&picker, call, out, n_elements, error))
        return false;
    SkepVector lists = skep_concatenate_arguments(call, out->type);
    for (size_t row = 0; row < call->n_rows; row++) {
        for (size_t i = 0; i < call->n_args; i++) {
            SkepRange range = skep_vector_range(&lists, i * call->n_rows + row);
            skep_pick_range(&picker, range.offset, range.length);
        }
        skep_picker_end_row(&picker, row);
    }
    skep_picker_finish(&picker, lists.children);
    return true;
}

bool skep_bind_array_concat(SkepBinding *binding, GError **error)
{
    const SkepType *type = common_type(binding);
    if (type == NULL || type->id != SKEP_TYPE_ARRAY)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__DATA_DIFF_TYPES,
                                 "its arguments must all be arrays, with a type in common.");
    for (size_t i = 0; i < binding->args.n; i++) {
        if (!skep_binding_cast(binding, i, type, error))
            return false;
    }
    binding->result_type = type;
    binding->implementation = (SkepImplementation){ .kernel = skep_concatenate_lists };
    return true;
}

bool skep_reverse_arrays(SkepCall *call, SkepVector *out, GError **error)
{
    SkepPicker picker;
    if (!skep_picker_init(&picker, call, out, skep_count_elements(call, call->args), error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(call->args, row);
        for (size_t i = range.length; i > 0; i--)
            skep_pick(&picker, range.offset + i - 1);
        skep_picker_end_row(&picker, row);
    }
    skep_picker_finish(&picker, call->args[0].children);
    return true;
}

static bool flatten(SkepCall *call, SkepVector *out, GError **error)
{
    SkepElements inner;
    if (!skep_elements_of(call, call->args, &inner, error))
        return false;
    const SkepRange *ranges = inner.values.data;
    size_t n_elements = 0;
    for (size_t i = 0; i < inner.n; i++)
        n_elements += ranges[i].length;
    SkepPicker picker;
    if (!skep_picker_init(&picker, call, out, n_elements, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange outer = inner.ranges[row];
        for (size_t i = outer.offset; i < outer.offset + outer.length; i++) {
            if (skep_vector_is_null(&inner.values, i))
                skep_call_set_null(call, out, row);
            else
                skep_pick_range(&picker, ranges[i].offset, ranges[i].length);
        }
        skep_picker_end_row(&picker, row);
    }
    skep_picker_finish(&picker, inner.values.children);
    return true;
}

static bool bind_flatten(SkepBinding *binding, GError **error)
{
    const SkepType *type = skep_argument_type(binding, 0);
    binding->result_type = type->element;
    if (type->contains_null)
        binding->implementation.flags |= SKEP_MAY_GIVE_NULL;
    return type->element->id == SKEP_TYPE_ARRAY ||
           skep_binding_fail_type(binding, 0, "an ARRAY of ARRAYs", error);
}

static bool slice(SkepCall *call, SkepVector *out, GError **error)
{
    const int32_t *starts = call->args[1].data;
    const int32_t *lengths = call->args[2].data;
    SkepRange *ranges = out->data;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (starts[row] == 0)
            return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__START,
                             "The start of a slice cannot be 0: elements are counted from 1.");
        if (lengths[row] < 0)
            return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__LENGTH,
                             "The length of a slice cannot be negative, but is %d.", lengths[row]);
        SkepRange whole = skep_vector_range(call->args, row);
        int64_t first = starts[row] > 0 ? starts[row] - 1 : (int64_t) whole.length + starts[row];
        if (first >= 0 && first < whole.length)
            ranges[row] = (SkepRange){ whole.offset + (uint32_t) first,
                                       (uint32_t) MIN(lengths[row], whole.length - first) };
    }
    out->children = call->args[0].children;
    return true;
}

/* Inserting. */

/* From 1, or from -1 for the end. */
static int64_t insertion_place(const SkepCall *call, size_t row)
{
    if (call->n_args == 3)
        return skep_vector_integer(&call->args[1], row);
    return *(const int *) call->prepared;
}

static bool inserts_nothing(const SkepCall *call, size_t row)
{
    return skep_vector_is_null(call->args, row) ||
           (call->n_args == 3 && skep_vector_is_null(&call->args[1], row));
}

static void pick_with_insertion(SkepPicker *picker, SkepRange range, int64_t place, size_t inserted)
{
    int64_t length = range.length;
    int64_t n_before = place > 0 ? place - 1 : length + place + 1;
    size_t n_kept_before = (size_t) CLAMP(n_before, 0, length);
    skep_pick_range(picker, range.offset, n_kept_before);
    for (int64_t i = length; i < n_before; i++)
        skep_pick(picker, SKEP_NO_ELEMENT);
    skep_pick(picker, inserted);
    for (int64_t i = n_before; i < 0; i++)
        skep_pick(picker, SKEP_NO_ELEMENT);
    skep_pick_range(picker, range.offset + n_kept_before, range.length - n_kept_before);
}

static bool insert(SkepCall *call, SkepVector *out, GError **error)
{
    size_t n_elements = 0;
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t place = insertion_place(call, row);
        if (inserts_nothing(call, row))
            skep_call_set_null(call, out, row);
        else if (place == 0)
            return skep_fail(error, SKEP_ERROR_INVALID_INDEX_OF_ZERO,
                             "The index 0 is not valid: the first place is 1 and the last is -1.");
        else
            n_elements += MAX((size_t) ABS(place), skep_vector_range(call->args, row).length + 1);
    }
    SkepPicker picker;
    if (!skep_picker_init(&picker, call, out, n_elements, error))
        return false;
    SkepBuilder *pool = skep_builder_new(call->arena, out->type);
    skep_builder_append_borrowing(pool, call->args, call->n_rows);
    size_t first_inserted = pool->children->n_rows;
    skep_builder_append_borrowing(pool->children, &call->args[call->n_args - 1], call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++) {
        if (!inserts_nothing(call, row))
            pick_with_insertion(&picker, skep_vector_range(pool->vector, row),
                                insertion_place(call, row), first_inserted + row);
        skep_picker_end_row(&picker, row);
    }
    skep_picker_finish(&picker, pool->children->vector);
    return true;
}

static bool bind_insert(SkepBinding *binding, GError **error)
{
    if ((binding->args.n == 3 && !needs_int(binding, 1, error)) ||
        !skep_bind_array_with_value(binding, binding->args.n - 1, false, error))
        return false;
    binding->result_type = skep_type_array(binding->arena, binding->result_type->element, true);
    return true;
}

/* Joining. */

/* Writes a row's text to `text` if that is given, and returns its length. */
static size_t join_row(const SkepCall *call, size_t row, char *text)
{
    const SkepVector *strings = call->args[0].children;
    const SkepString *separator = skep_vector_string(&call->args[1], row);
    SkepRange range = skep_vector_range(call->args, row);
    size_t length = 0;
    size_t separator_length = 0;
    for (size_t slot = range.offset; slot < range.offset + range.length; slot++) {
        bool is_null = skep_vector_is_null(strings, slot);
        if (is_null && call->n_args < 3)
            continue;
        const SkepString *item =
            is_null ? skep_vector_string(&call->args[2], row) : skep_vector_string(strings, slot);
        if (text != NULL) {
            memcpy(text + length, skep_string_bytes(separator), separator_length);
            memcpy(text + length + separator_length, skep_string_bytes(item), item->length);
        }
        length += separator_length + item->length;
        separator_length = separator->length;
    }
    return length;
}

static bool array_join(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        char *text = skep_call_alloc_string(call, join_row(call, row, NULL), error);
        if (text == NULL)
            return false;
        ((SkepString *) out->data)[row] = skep_string(text, join_row(call, row, text));
    }
    return true;
}

static bool bind_array_join(SkepBinding *binding, GError **error)
{
    const SkepType *given = skep_argument_type(binding, 0)->element;
    if (skep_type_is_nested(given))
        return skep_binding_fail_type(binding, 0, "ARRAY<STRING>", error);
    return given->id == SKEP_TYPE_STRING ||
           skep_binding_cast(binding, 0,
                             skep_type_array(binding->arena, skep_type(SKEP_TYPE_STRING), true),
                             error);
}

const SkepFunction skep_array_functions[] = {
    {
        .name = "array",
        .flags = SKEP_TAKES_NULLS | SKEP_NEVER_NULL,
        .doc = "An array of the values, in the type that they have in common.",
        .examples = SKEP_EXAMPLES({ "array(4, 5.5, NULL)", "[4.0,5.5,null]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(values SAME...) -> ANY", .kernel = make_array, .bind = bind_array }),
    },
    {
        .name = "array_repeat",
        .flags = SKEP_TAKES_NULLS,
        .doc = "An array that holds value count times.",
        .examples = SKEP_EXAMPLES({ "array_repeat(7, 3)", "[7,7,7]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(value ANY, count INTEGRAL!) -> ANY",
                                      .kernel = array_repeat,
                                      .bind = bind_array_repeat }),
    },
    {
        .name = "flatten",
        .doc = "The elements of an array of arrays, as one array. NULL if an inner array is.",
        .examples = SKEP_EXAMPLES({ "flatten(array(array(4), array(5, 6)))", "[4,5,6]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(arrays ARRAY) -> ANY", .kernel = flatten, .bind = bind_flatten }),
    },
    {
        .name = "slice",
        .flags = SKEP_FAILS,
        .doc = "Up to length elements from start on, which counts from 1, or from the end if it "
               "is negative.",
        .examples = SKEP_EXAMPLES({ "slice(array(4, 5, 6, 7), -3, 2)", "[5,6]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(array ARRAY, start INT, length INT) -> array", .kernel = slice }),
    },
    {
        .name = "array_insert",
        .flags = SKEP_TAKES_NULLS | SKEP_FAILS,
        .doc = "The array with value at position, which counts from 1, or from the end if it is "
               "negative. A gap up to that position is filled with NULL.",
        .examples = SKEP_EXAMPLES({ "array_insert(array(4, 5), 2, 9)", "[4,9,5]" },
                                  { "array_insert(array(4), -3, 9)", "[9,null,4]" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(array ARRAY, position INTEGRAL!, value ANY) -> array",
                             .kernel = insert,
                             .bind = bind_insert }),
    },
    {
        .name = "array_append",
        .flags = SKEP_TAKES_NULLS,
        .doc = "The array with value, which may be NULL, added at its end.",
        .examples = SKEP_EXAMPLES({ "array_append(array(4, 5), 9)", "[4,5,9]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, value ANY) -> array",
                                      .kernel = insert,
                                      .bind = bind_insert,
                                      .prepared = &(const int){ -1 } }),
    },
    {
        .name = "array_prepend",
        .flags = SKEP_TAKES_NULLS,
        .doc = "The array with value, which may be NULL, added at its start.",
        .examples = SKEP_EXAMPLES({ "array_prepend(array(4, 5), 9)", "[9,4,5]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, value ANY) -> array",
                                      .kernel = insert,
                                      .bind = bind_insert,
                                      .prepared = &(const int){ 1 } }),
    },
    {
        .name = "array_join",
        .doc = "The elements as one string, with separator between them. NULLs are left out, "
               "unless null_text is given to stand for them.",
        .examples = SKEP_EXAMPLES({ "array_join(array('a', NULL, 'c'), '-')", "a-c" },
                                  { "array_join(array('a', NULL), '-', '?')", "a-?" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(array ARRAY, separator STRING, null_text STRING?) -> STRING",
              .kernel = array_join,
              .bind = bind_array_join }),
    },
    { 0 },
};
