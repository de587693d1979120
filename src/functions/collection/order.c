/* order.c - sorting and shuffling the elements of arrays. */
#include <stdatomic.h>

#include "eval/evaluator.h"
#include "functions/collection/elements.h"
#include "functions/collection/lambdas.h"
#include "vector/compare.h"

const SkepSetting skep_setting_legacy_null_comparison = {
    .name = "spark.sql.legacy.allowNullComparisonResultInArraySort",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .only_default = true,
    .doc = "Whether array_sort takes a NULL from its comparator for 0.",
};

typedef struct {
    const SkepVector *values;
    int sign;
    bool nulls_last;
} Ordering;

static int compare_slots(const void *a, const void *b, void *data)
{
    const Ordering *ordering = data;
    const SkepVector *values = ordering->values;
    uint32_t a_slot = *(const uint32_t *) a;
    uint32_t b_slot = *(const uint32_t *) b;
    bool a_null = skep_vector_is_null(values, a_slot);
    bool b_null = skep_vector_is_null(values, b_slot);
    if (a_null || b_null)
        return ordering->nulls_last ? a_null - b_null : b_null - a_null;
    return ordering->sign * skep_values_compare(values, a_slot, values, b_slot);
}

/* Every element, in the order that it has. */
static bool pick_all(SkepPicker *picker, SkepCall *call, SkepVector *out, GError **error)
{
    if (!skep_picker_init(picker, call, out, skep_count_elements(call, call->args), error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(call->args, row);
        skep_pick_range(picker, range.offset, range.length);
        skep_picker_end_row(picker, row);
    }
    return true;
}

/* sort_array says which way; array_sort has only the array. */
static bool sort_by_value(SkepCall *call, SkepVector *out, GError **error)
{
    SkepPicker picker;
    if (!pick_all(&picker, call, out, error))
        return false;
    bool descends = call->n_args == 2 && !skep_vector_integer(&call->args[1], 0);
    Ordering ordering = { call->args[0].children, descends ? -1 : 1,
                          descends || call->n_args == 1 };
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(out, row);
        g_qsort_with_data(picker.slots + range.offset, (int) range.length, sizeof(uint32_t),
                          compare_slots, &ordering);
    }
    skep_picker_finish(&picker, ordering.values);
    return true;
}

static bool bind_sort(SkepBinding *binding, GError **error)
{
    return skep_binding_needs_order(binding, skep_argument_type(binding, 0)->element, error);
}

/* Sorting by a lambda is a merge sort in which all merges, of all rows, advance in step, so that
 * the lambda is given many pairs at once. */

typedef struct {
    uint32_t row;
    uint32_t left, middle, right, end; /* what is left of the two runs */
    uint32_t next;                     /* in the merged run */
} Merge;

typedef struct {
    SkepCall *call;
    Merge *merges;
    size_t n_merges;
    uint32_t *from, *to;
    uint32_t *lefts, *rights, *owners;
} Sorter;

static void plan_merges(Sorter *sorter, const SkepRange *ranges, size_t width)
{
    for (uint32_t row = 0; row < sorter->call->n_rows; row++) {
        size_t end = (size_t) ranges[row].offset + ranges[row].length;
        for (size_t first = ranges[row].offset; first + width < end; first += 2 * width) {
            sorter->merges[sorter->n_merges++] = (Merge){
                .row = row,
                .left = (uint32_t) first,
                .middle = (uint32_t) (first + width),
                .right = (uint32_t) (first + width),
                .end = (uint32_t) MIN(first + 2 * width, end),
                .next = (uint32_t) first,
            };
        }
    }
}

/* Returns whether the merge goes on. */
static bool advance_merge(Sorter *sorter, Merge *merge, bool takes_right)
{
    sorter->to[merge->next++] = sorter->from[takes_right ? merge->right++ : merge->left++];
    if (merge->left < merge->middle && merge->right < merge->end)
        return true;
    while (merge->left < merge->middle)
        sorter->to[merge->next++] = sorter->from[merge->left++];
    while (merge->right < merge->end)
        sorter->to[merge->next++] = sorter->from[merge->right++];
    return false;
}

static bool advance_merges(Sorter *sorter, GError **error)
{
    SkepCall *call = sorter->call;
    size_t n_merges = sorter->n_merges;
    for (size_t i = 0; i < n_merges; i++) {
        sorter->lefts[i] = sorter->from[sorter->merges[i].left];
        sorter->rights[i] = sorter->from[sorter->merges[i].right];
        sorter->owners[i] = sorter->merges[i].row;
    }
    SkepVector pair[2] = {
        skep_vector_gather(call->arena, call->args[0].children, sorter->rights, n_merges),
        skep_vector_gather(call->arena, call->args[0].children, sorter->lefts, n_merges),
    };
    SkepVector orders;
    if (!skep_lambda_apply(call, 1, pair, sorter->owners, n_merges, &orders, error))
        return false;
    sorter->n_merges = 0;
    for (size_t i = 0; i < n_merges; i++) {
        if (skep_vector_is_null(&orders, i))
            return skep_fail(error, SKEP_ERROR_COMPARATOR_RETURNS_NULL,
                             "The comparator of array_sort gave NULL. It must give a negative "
                             "number, zero or a positive number for every pair.");
        if (advance_merge(sorter, &sorter->merges[i], ((const int32_t *) orders.data)[i] < 0))
            sorter->merges[sorter->n_merges++] = sorter->merges[i];
    }
    return true;
}

static bool sort_by_lambda(SkepCall *call, SkepVector *out, GError **error)
{
    SkepPicker picker;
    if (!pick_all(&picker, call, out, error))
        return false;
    size_t most_merges = picker.n_slots / 2;
    Sorter sorter = {
        .call = call,
        .merges = skep_new_unset(call->arena, Merge, most_merges),
        .from = skep_new_unset(call->arena, uint32_t, picker.n_slots),
        .to = picker.slots,
        .lefts = skep_new_unset(call->arena, uint32_t, most_merges),
        .rights = skep_new_unset(call->arena, uint32_t, most_merges),
        .owners = skep_new_unset(call->arena, uint32_t, most_merges),
    };
    for (size_t width = 1;; width *= 2) {
        plan_merges(&sorter, out->data, width);
        if (sorter.n_merges == 0)
            break;
        memcpy(sorter.from, sorter.to, picker.n_slots * sizeof(uint32_t));
        while (sorter.n_merges > 0) {
            if (!advance_merges(&sorter, error))
                return false;
        }
    }
    skep_picker_finish(&picker, call->args[0].children);
    return true;
}

static bool comparator_types(SkepContext *context, SkepExprList args, size_t index,
                             size_t n_variables, const SkepType **types, GError **error)
{
    if (!skep_lambda_check_input(context, args, 0, SKEP_TYPE_ARRAY, error))
        return false;
    const SkepType *element = args.items[0]->type->element;
    return skep_lambda_give_types(args, index, (const SkepType *[]){ element, element }, 2, 2,
                                  n_variables, types, error);
}

static bool bind_comparator(SkepBinding *binding, GError **error)
{
    return skep_argument_type(binding, 1)->id == SKEP_TYPE_INT ||
           skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_RETURN_TYPE,
                             "the comparator must give an INT, not %s.",
                             skep_type_sql(binding->arena, skep_argument_type(binding, 1)));
}

/* A number below `bound`, drawn from the Mersenne Twister as Spark draws it. */
static uint32_t draw(GRand *random, uint32_t bound)
{
    uint32_t bits = g_rand_int(random) >> 1;
    if ((bound & (bound - 1)) == 0)
        return (uint32_t) ((uint64_t) bound * bits >> 31);
    while (bits - bits % bound + (bound - 1) > INT32_MAX)
        bits = g_rand_int(random) >> 1;
    return bits % bound;
}

static bool shuffle(SkepCall *call, SkepVector *out, GError **error)
{
    if (call->local == NULL) {
        uint64_t seed = call->n_args == 2 ? (uint64_t) skep_vector_integer(&call->args[1], 0)
                                          : (uint64_t) g_random_int() << 32 | g_random_int();
        seed += atomic_fetch_add((_Atomic uint64_t *) call->prepared, 1);
        GRand *random = g_rand_new_with_seed_array((uint32_t[]){ seed >> 32, (uint32_t) seed }, 2);
        call->local = skep_arena_own(call->lasting_arena, random, (GDestroyNotify) g_rand_free);
    }
    SkepPicker picker;
    if (!pick_all(&picker, call, out, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepRange range = skep_vector_range(out, row);
        uint32_t *slots = picker.slots + range.offset;
        for (uint32_t i = 0; i < range.length; i++) {
            uint32_t slot = slots[i];
            uint32_t place = draw(call->local, i + 1);
            slots[i] = slots[place];
            slots[place] = slot;
        }
    }
    skep_picker_finish(&picker, call->args[0].children);
    return true;
}

/* Each evaluator of the call takes the next stream, or a recursive CTE would repeat one order. */
static bool count_streams(SkepBinding *binding, GError **error)
{
    binding->implementation.prepared = skep_new(binding->arena, uint64_t);
    return true;
}

const SkepFunction skep_array_order_functions[] = {
    {
        .name = "sort_array",
        .doc = "The array in ascending order with NULLs first, or in descending order with NULLs "
               "last.",
        .examples = SKEP_EXAMPLES({ "sort_array(array(5, NULL, 4))", "[null,4,5]" },
                                  { "sort_array(array(4, NULL, 5), false)", "[5,4,null]" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(array ARRAY, ascending const BOOLEAN! = true) -> array",
                             .kernel = sort_by_value,
                             .bind = bind_sort }),
    },
    {
        .name = "array_sort",
        .doc = "The array in ascending order with NULLs last, or in the order of a comparator, "
               "which gives a negative number, zero or a positive number for two elements.",
        .examples = SKEP_EXAMPLES({ "array_sort(array(5, NULL, 4))", "[4,5,null]" },
                                  { "array_sort(array(4, 6, 5), (a, b) -> b - a)", "[6,5,4]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(array ARRAY) -> array", .kernel = sort_by_value, .bind = bind_sort },
            { .signature = "(array ARRAY, comparator LAMBDA) -> array",
              .kernel = sort_by_lambda,
              .bind = bind_comparator,
              .flags = SKEP_FAILS }),
        .lambda_types = comparator_types,
    },
    {
        .name = "shuffle",
        .flags = SKEP_NONDETERMINISTIC,
        .doc = "The array in a random order.",
        .examples = SKEP_EXAMPLES({ "shuffle(array(4, 5, 6))", NULL },
                                  { "shuffle(array(1, 2, 3, 4, 5, 6), 7)", "[1,2,5,6,4,3]" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(array ARRAY, seed const INTEGRAL?) -> array",
                                      .kernel = shuffle,
                                      .bind = count_streams }),
    },
    { 0 },
};
