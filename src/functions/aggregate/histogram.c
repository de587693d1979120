/* histogram.c - histogram_numeric: the streaming histogram of Ben-Haim and Tom-Tov (2010).
 *
 * Each value is a bin of its own, and while there are too many the two closest become one. */
#include "functions/aggregate/held.h"
#include "functions/aggregate/numbers.h"
#include "functions/bind.h"

typedef struct {
    double center, height;
} Bin;

static size_t count_bins(const SkepPile *pile)
{
    return pile->length / sizeof(Bin);
}

static void insert_bin(SkepArena *arena, SkepPile *pile, Bin bin)
{
    size_t n_bins = count_bins(pile);
    size_t place = 0;
    for (size_t high = n_bins; place < high;) {
        size_t middle = (place + high) / 2;
        if (((const Bin *) pile->bytes)[middle].center < bin.center)
            place = middle + 1;
        else
            high = middle;
    }
    if (place < n_bins && ((Bin *) pile->bytes)[place].center == bin.center) {
        ((Bin *) pile->bytes)[place].height += bin.height;
        return;
    }
    skep_pile_add(arena, pile, sizeof bin);
    Bin *bins = (Bin *) pile->bytes;
    memmove(&bins[place + 1], &bins[place], (n_bins - place) * sizeof bin);
    bins[place] = bin;
}

static void trim(const SkepCall *call, SkepPile *pile)
{
    size_t n_wanted = (size_t) skep_vector_integer(skep_expr_child(call->expr, 1)->value, 0);
    Bin *bins = (Bin *) pile->bytes;
    for (size_t n_bins = count_bins(pile); n_bins > n_wanted; n_bins--) {
        Bin *closest = bins;
        for (Bin *bin = bins + 1; bin + 1 < bins + n_bins; bin++) {
            if (bin[1].center - bin[0].center < closest[1].center - closest[0].center)
                closest = bin;
        }
        double height = closest[0].height + closest[1].height;
        closest[0].center = closest[0].center * (closest[0].height / height) +
                            closest[1].center / height * closest[1].height;
        closest[0].height = height;
        memmove(closest + 1, closest + 2, (size_t) (bins + n_bins - closest - 2) * sizeof(Bin));
        pile->length -= sizeof(Bin);
    }
}

static bool update_bins(SkepCall *call, SkepStates states, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepPile *pile = skep_state(states, row);
        insert_bin(call->lasting_arena, pile, (Bin){ skep_number_at(&call->args[0], row), 1 });
        trim(call, pile);
    }
    return true;
}

static bool merge_bins(SkepCall *call, SkepStates into, SkepStates from, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepPile *other = skep_state(from, row);
        for (size_t i = 0; i < count_bins(other); i++)
            insert_bin(call->lasting_arena, skep_state(into, row), ((const Bin *) other->bytes)[i]);
        trim(call, skep_state(into, row));
    }
    return true;
}

static bool finish_bins(SkepCall *call, SkepStates states, SkepVector *out, GError **error)
{
    SkepBuilder *lists = skep_builder_new(call->arena, out->type);
    SkepBuilder *pairs = &lists->children[0];
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepPile *pile = skep_state(states, row);
        const Bin *bins = (const Bin *) pile->bytes;
        for (size_t i = 0; i < count_bins(pile); i++) {
            skep_number_append(&pairs->children[0], bins[i].center);
            skep_builder_append_double(&pairs->children[1], bins[i].height);
            skep_builder_end_nested(pairs);
        }
        if (pile->length == 0)
            skep_builder_append_null(lists);
        else
            skep_builder_end_nested(lists);
    }
    *out = *lists->vector;
    return true;
}

static const SkepAggregate histogram = {
    .state_size = sizeof(SkepPile),
    .update = update_bins,
    .merge = merge_bins,
    .finish = finish_bins,
    .holds_values = true,
};

static bool bind_histogram(SkepBinding *binding, GError **error)
{
    const SkepVector *n_bins = binding->args.items[1]->value;
    if (skep_vector_is_null(n_bins, 0))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_NULL,
                                 "the number of bins must not be NULL.");
    if (skep_vector_integer(n_bins, 0) < 2)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__VALUE_OUT_OF_RANGE,
                                 "there must be at least two bins.");
    const SkepField fields[] = {
        { "x", binding->args.items[0]->type, true },
        { "y", skep_type(SKEP_TYPE_DOUBLE), true },
    };
    binding->result_type = skep_type_array(
        binding->arena, skep_type_struct(binding->arena, fields, G_N_ELEMENTS(fields)), true);
    return true;
}

const SkepFunction skep_histogram_functions[] = {
    {
        .name = "histogram_numeric",
        .flags = SKEP_AGGREGATE,
        .doc = "An approximate histogram of at most `nb` bins of uneven width, each with its "
               "center x and its height y.",
        .examples =
            SKEP_EXAMPLES({ "SELECT histogram_numeric(n, 2) FROM VALUES (2), (4), (50) AS t(n)",
                            "[{\"x\":3,\"y\":2.0},{\"x\":50,\"y\":1.0}]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(x NUMERIC|DATE|TIMESTAMP|TIMESTAMP_NTZ|YEAR_MONTH|DAY_TIME, "
                           "nb const INT) -> ANY",
              .aggregate = &histogram,
              .bind = bind_histogram }),
    },
    { 0 },
};
