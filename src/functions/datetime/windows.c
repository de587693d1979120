/* windows.c - the spans of time that a timestamp falls in, for grouping.
 *
 * Both functions are generators. In GROUP BY, analyzer/time_windows.c moves them below the
 * aggregation, and joins sessions that overlap. */
#include "functions/datetime/kernels.h"
#include "types/text.h"

#define MAX_WINDOWS_PER_ROW 100000

typedef struct {
    int64_t length, slide, offset;
} Grid;

/* Gives `out` this many spans; `bounds` gets the arrays of their starts and their ends. */
static bool make_spans(SkepCall *call, SkepVector *out, size_t n_spans, int64_t *bounds[2],
                       GError **error)
{
    skep_vector_init(out->children, call->arena, out->type->element, 0);
    SkepVector *fields = out->children->children->children;
    for (size_t i = 0; i < 2; i++) {
        bounds[i] = fields[i].data = skep_arena_try_alloc(call->arena, n_spans * 8, error);
        if (bounds[i] == NULL)
            return false;
    }
    return true;
}

static bool windows(SkepCall *call, SkepVector *out, GError **error)
{
    const Grid *grid = call->prepared;
    size_t most = (size_t) ((grid->length - 1) / grid->slide + 1);
    int64_t *bounds[2];
    if (!make_spans(call, out, call->n_rows * most, bounds, error))
        return false;
    uint32_t n_spans = 0;
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t time = skep_bigint_arg(call, 0, row);
        SkepRange range = { n_spans, 0 };
        for (SkepInt128 before = skep_floor_modulo(time - grid->offset, grid->slide);
             before < grid->length; before += grid->slide, range.length++) {
            bounds[0][n_spans] = (int64_t) (time - before);
            bounds[1][n_spans++] = (int64_t) (time - before + grid->length);
        }
        ((SkepRange *) out->data)[row] = range;
    }
    return true;
}

static bool sessions(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepInterval *gaps = call->args[1].data;
    int64_t *bounds[2];
    if (!make_spans(call, out, call->n_rows, bounds, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        bounds[0][row] = skep_bigint_arg(call, 0, row);
        if (!skep_timestamp_shift(skep_argument_zone(call, 0), bounds[0][row], gaps[row].months,
                                  gaps[row].days, gaps[row].microseconds, &bounds[1][row]))
            return skep_fail(error, SKEP_ERROR_DATETIME_OVERFLOW,
                             "A session's end is out of range.");
        ((SkepRange *) out->data)[row] =
            (SkepRange){ (uint32_t) row, bounds[1][row] > bounds[0][row] };
    }
    return true;
}

static bool bind_spans(SkepBinding *binding, GError **error)
{
    SkepArena *arena = binding->arena;
    const SkepType *time = binding->args.items[0]->type;
    const SkepField bounds[] = { { "start", time, true }, { "end", time, true } };
    SkepField column = { binding->function->name, skep_type_struct(arena, bounds, 2), false };
    binding->result_type = skep_type_array(arena, skep_type_struct(arena, &column, 1), false);
    return true;
}

static bool take_duration(SkepBinding *binding, size_t index, int64_t *duration, GError **error)
{
    if (index >= binding->args.n)
        return true;
    const SkepVector *value = binding->args.items[index]->value;
    SkepSlice text = skep_slice_of(skep_vector_string(value, 0));
    SkepInterval interval;
    if (skep_vector_is_null(value, 0) ||
        skep_read_interval(text.bytes, text.length, &interval) != SKEP_READ_OK ||
        interval.months != 0 ||
        __builtin_add_overflow((SkepInt128) interval.days * SKEP_MICROS_PER_DAY,
                               interval.microseconds, duration))
        return skep_binding_fail(binding, error, SKEP_ERROR_CANNOT_PARSE_INTERVAL,
                                 "argument %zu must be a duration such as '10 minutes', without "
                                 "months or years.",
                                 index + 1);
    return true;
}

static bool bind_window(SkepBinding *binding, GError **error)
{
    Grid *grid = skep_new(binding->arena, Grid);
    if (!take_duration(binding, 1, &grid->length, error))
        return false;
    grid->slide = grid->length;
    if (!take_duration(binding, 2, &grid->slide, error) ||
        !take_duration(binding, 3, &grid->offset, error))
        return false;
    if (grid->slide <= 0 || grid->slide > grid->length || grid->offset >= grid->slide ||
        grid->offset <= -grid->slide || grid->length / grid->slide > MAX_WINDOWS_PER_ROW)
        return skep_binding_fail(binding, error,
                                 SKEP_ERROR_DATATYPE_MISMATCH__PARAMETER_CONSTRAINT_VIOLATION,
                                 "the slide must be positive, longer than the offset, and go into "
                                 "the duration from once to %d times.",
                                 MAX_WINDOWS_PER_ROW);
    binding->implementation.prepared = grid;
    return bind_spans(binding, error);
}

static bool bind_session(SkepBinding *binding, GError **error)
{
    return skep_binding_cast(binding, 1, skep_type(SKEP_TYPE_INTERVAL), error) &&
           bind_spans(binding, error);
}

static bool last_moment(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepVector *ends = &call->args[0].children[1];
    for (size_t row = 0; row < call->n_rows; row++) {
        ((int64_t *) out->data)[row] = skep_vector_integer(ends, row) - 1;
        if (skep_vector_is_null(ends, row))
            skep_call_set_null(call, out, row);
    }
    return true;
}

static bool bind_window_time(SkepBinding *binding, GError **error)
{
    const SkepType *span = binding->args.items[0]->type;
    if (span->n_fields != 2 || !g_str_equal(span->fields[1].name, "end") ||
        !skep_type_is_timestamp(span->fields[1].type))
        return skep_binding_fail_type(binding, 0, "a result of window or session_window", error);
    binding->result_type = span->fields[1].type;
    return true;
}

const SkepFunction skep_time_window_functions[] = {
    {
        .name = "window",
        .flags = SKEP_GENERATOR,
        .doc = "The column window, a STRUCT<start, end>, with a row for each span of this duration "
               "that holds the time. Spans begin every slide, counted from 1970 UTC plus the "
               "offset. It may stand in GROUP BY.",
        .examples = SKEP_EXAMPLES(
            { "SELECT window.start FROM VALUES (TIMESTAMP '2024-02-09 17:05:33') AS t(at) "
              "GROUP BY window(at, '15 minutes')",
              "2024-02-09 17:00:00" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(time TIMESTAMP|TIMESTAMP_NTZ, duration const STRING, "
                                          "slide const STRING?, offset const STRING?) -> ANY",
                             .kernel = windows,
                             .bind = bind_window }),
    },
    {
        .name = "session_window",
        .flags = SKEP_GENERATOR | SKEP_FAILS,
        .doc = "The column session_window, a STRUCT<start, end> from the time until a gap later. "
               "In GROUP BY, spans that touch and agree in the other keys become one.",
        .examples = SKEP_EXAMPLES(
            { "SELECT session_window.end FROM VALUES ('2024-02-09 17:00:00'), "
              "('2024-02-09 17:04:00') AS t(at) GROUP BY session_window(at, '5 minutes')",
              "2024-02-09 17:09:00" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(time TIMESTAMP|TIMESTAMP_NTZ, gap STRING|INTERVAL!) -> ANY",
              .kernel = sessions,
              .bind = bind_session }),
    },
    {
        .name = "window_time",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "The last microsecond of a span that window or session_window gave.",
        .examples = SKEP_EXAMPLES(
            { "SELECT window_time(window) FROM (SELECT window(DATE '2024-02-09', '1 hour'))",
              "2024-02-09 00:59:59.999999" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(span STRUCT!) -> ANY",
                                      .kernel = last_moment,
                                      .bind = bind_window_time }),
    },
    { 0 },
};
