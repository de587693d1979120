/* offsets.c - the window functions that fetch a value from another row: lag, lead and nth_value. */
#include "eval/window_function.h"
#include "functions/bind.h"
#include "vector/narrow.h"
#include "vector/selection.h"

/* The positions whose values are not NULL, for IGNORE NULLS. */
typedef struct {
    uint32_t *positions;
    size_t n;
} Present;

static const Present *find_present(SkepCall *call, const SkepWindowRows *rows)
{
    if (!call->expr->call.ignore_nulls)
        return NULL;
    if (call->local != NULL)
        return call->local;
    Present *present = call->local = skep_new(call->lasting_arena, Present);
    present->positions = skep_new_unset(call->lasting_arena, uint32_t, rows->n_positions);
    for (size_t position = 0; position < rows->n_positions; position++) {
        if (!skep_vector_is_null(&call->args[0], rows->order[position]))
            present->positions[present->n++] = (uint32_t) position;
    }
    return present;
}

/* From the first row that counts at or after `position`, `steps` such rows on; -1 if none. */
static int64_t step(const Present *present, size_t position, int64_t steps)
{
    if (present == NULL)
        return (int64_t) position + steps;
    size_t low = 0;
    for (size_t high = present->n; low < high;) {
        size_t middle = (low + high) / 2;
        if (present->positions[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    int64_t index = (int64_t) low + steps;
    return index >= 0 && index < (int64_t) present->n ? (int64_t) present->positions[index] : -1;
}

/* The values at `positions`. Where that is -1, the row's own of `otherwise`, or NULL. */
static SkepVector fetch(SkepCall *call, const SkepWindowRows *rows, const int64_t *positions,
                        const SkepVector *otherwise)
{
    size_t n_rows = call->n_rows;
    uint32_t *sources = skep_selection_new(call->arena, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        sources[row] = rows->order[positions[row] < 0 ? rows->first : (size_t) positions[row]];
    SkepVector values = skep_vector_gather(call->arena, &call->args[0], sources, n_rows);
    if (otherwise == NULL || (otherwise->constant && skep_vector_is_null(otherwise, 0))) {
        for (size_t row = 0; row < n_rows; row++) {
            if (positions[row] < 0)
                skep_vector_set_null(&values, call->arena, n_rows, row);
        }
        return values;
    }
    SkepVector parts[] = {
        values,
        skep_vector_gather(call->arena, otherwise, rows->order + rows->first, n_rows),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        skep_vector_widen(call->arena, &parts[i], n_rows);
    SkepVector both = skep_vector_concatenate(call->arena, call->expr->type, parts,
                                              (size_t[]){ n_rows, n_rows }, G_N_ELEMENTS(parts));
    for (size_t row = 0; row < n_rows; row++)
        sources[row] = (uint32_t) (positions[row] < 0 ? n_rows + row : row);
    return skep_vector_select(call->arena, &both, sources, n_rows);
}

static int64_t offset_of(const SkepCall *call)
{
    return skep_vector_integer(skep_expr_child(call->expr, 1)->value, 0);
}

static void compute_neighbour(SkepCall *call, const SkepWindowRows *rows, SkepVector *out)
{
    int64_t offset = offset_of(call) * *(const int *) call->prepared;
    const Present *present = offset == 0 ? NULL : find_present(call, rows);
    int64_t *positions = skep_new_unset(call->arena, int64_t, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++) {
        size_t own = rows->first + row;
        int64_t found =
            offset > 0 ? step(present, own + 1, offset - 1) : step(present, own, offset);
        bool within = found >= rows->partition_starts[row] && found < rows->partition_ends[row];
        positions[row] = within ? found : -1;
    }
    *out = fetch(call, rows, positions, &call->args[2]);
}

static void compute_nth_value(SkepCall *call, const SkepWindowRows *rows, SkepVector *out)
{
    int64_t offset = offset_of(call);
    const Present *present = find_present(call, rows);
    int64_t *positions = skep_new_unset(call->arena, int64_t, call->n_rows);
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t found = step(present, rows->frame_starts[row], offset - 1);
        positions[row] = found < rows->frame_ends[row] ? found : -1;
    }
    *out = fetch(call, rows, positions, NULL);
}

static bool bind_neighbour(SkepBinding *binding, GError **error)
{
    if (skep_expr_is_null_literal(binding->args.items[1]))
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_NULL,
                                 "the offset must not be NULL.");
    const SkepType *type = binding->result_type;
    const SkepType *otherwise = binding->args.items[2]->type;
    if (type->id == SKEP_TYPE_NULL) {
        binding->result_type = otherwise;
        return skep_binding_cast(binding, 0, otherwise, error);
    }
    if (!skep_type_equal(otherwise, type) &&
        !skep_can_cast_implicitly(otherwise, type, binding->context->ansi))
        return skep_binding_fail_type(binding, 2, skep_type_sql(binding->arena, type), error);
    return skep_binding_cast(binding, 2, type, error);
}

static bool bind_nth_value(SkepBinding *binding, GError **error)
{
    const SkepVector *offset = binding->args.items[1]->value;
    if (skep_vector_is_null(offset, 0) || skep_vector_integer(offset, 0) <= 0)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__VALUE_OUT_OF_RANGE,
                                 "the offset must be positive.");
    return true;
}

static const int backwards = -1;
static const int forwards = 1;
static const SkepWindowFunction neighbour = { .compute = compute_neighbour };
static const SkepWindowFunction nth_value = { .compute = compute_nth_value, .reads_frame = true };

#define FETCHES (SKEP_AGGREGATE | SKEP_WINDOW_ONLY | SKEP_TAKES_NULL_TREATMENT)
#define NEIGHBOUR_SIGNATURE "(input ANY, offset const INT = 1, default ANY = NULL) -> input"

const SkepFunction skep_offset_functions[] = {
    {
        .name = "lag",
        .flags = FETCHES,
        .doc = "The input of the row that is `offset` rows before this one in its partition, or "
               "`default` if there is none. With IGNORE NULLS, only rows with a value count.",
        .examples = SKEP_EXAMPLES({ "SELECT lag(n) OVER (ORDER BY n) FROM VALUES (3), (8) AS t(n) "
                                    "ORDER BY n DESC LIMIT 1",
                                    "3" }),
        .overloads = SKEP_OVERLOADS({ .signature = NEIGHBOUR_SIGNATURE,
                                      .window_function = &neighbour,
                                      .bind = bind_neighbour,
                                      .prepared = &backwards }),
    },
    {
        .name = "lead",
        .flags = FETCHES,
        .doc = "The input of the row that is `offset` rows after this one in its partition, or "
               "`default` if there is none. With IGNORE NULLS, only rows with a value count.",
        .examples = SKEP_EXAMPLES(
            { "SELECT lead(n, 1, -1) OVER (ORDER BY n) FROM VALUES (3) AS t(n)", "-1" }),
        .overloads = SKEP_OVERLOADS({ .signature = NEIGHBOUR_SIGNATURE,
                                      .window_function = &neighbour,
                                      .bind = bind_neighbour,
                                      .prepared = &forwards }),
    },
    {
        .name = "nth_value",
        .flags = FETCHES,
        .doc = "The input of the frame's row number `offset`, from 1, or NULL if the frame is "
               "shorter. With IGNORE NULLS, only rows with a value count.",
        .examples =
            SKEP_EXAMPLES({ "SELECT nth_value(n, 2) OVER (ORDER BY n) FROM VALUES (3), (8), "
                            "(9) AS t(n) ORDER BY n DESC LIMIT 1",
                            "8" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(input ANY, offset const INT) -> input",
                                      .window_function = &nth_value,
                                      .bind = bind_nth_value }),
    },
    { 0 },
};
