/* call.c - calls a kernel: flattens its arguments, and deals with constants and NULLs for it. */
#include "eval/program.h"
#include "vector/narrow.h"
#include "vector/selection.h"

/* How much an evaluator spends on keeping literals repeated for a whole vector. */
#define MAX_REPEAT_BYTES ((size_t) 1 << 20)

static bool is_lambda(const SkepNode *node)
{
    return node->expr->kind == SKEP_EXPR_LAMBDA;
}

static void flatten(SkepArena *arena, SkepVector *vector, size_t n_rows, bool narrow)
{
    bool constant = vector->constant;
    if (!constant || n_rows > 1)
        *vector = skep_vector_flatten(arena, vector, n_rows);
    if (!narrow)
        skep_vector_widen(arena, vector, n_rows);
    vector->constant = constant;
}

/* Flattening is remembered, since several calls often take the same argument. */
static void flatten_argument(const SkepFrame *frame, const SkepNode *child, SkepVector *arg,
                             bool narrow)
{
    SkepEvaluator *evaluator = frame->evaluator;
    SkepNodeState *state = skep_node_state(frame, child);
    SkepPhysical physical = narrow ? arg->physical : arg->type->physical;
    bool known = state->flat.serial == frame->serial || state->n_repeats >= frame->n_rows;
    if (known && state->flat.vector.physical == physical) {
        *arg = state->flat.vector;
        return;
    }
    if (child->expr->kind == SKEP_EXPR_LITERAL && frame->n_rows > 1 &&
        evaluator->repeat_bytes < MAX_REPEAT_BYTES) {
        state->n_repeats = frame->n_rows < 64 ? 64 : SKEP_VECTOR_SIZE;
        evaluator->repeat_bytes += state->n_repeats * sizeof(SkepString);
        flatten(evaluator->lasting_arena, arg, state->n_repeats, narrow);
    } else {
        state->n_repeats = 0;
        flatten(frame->arena, arg, frame->n_rows, narrow);
    }
    state->flat = (SkepFrameValue){ frame->serial, *arg };
}

static bool run_kernel(const SkepFrame *frame, const SkepNode *node, const SkepVector *args,
                       uint64_t *valid, SkepVector *out, GError **error)
{
    const SkepExpr *expr = node->expr;
    SkepNodeState *state = skep_node_state(frame, node);
    SkepCall call = {
        .expr = expr,
        .context = frame->evaluator->program->context,
        .arena = frame->arena,
        .n_rows = frame->n_rows,
        .n_args = node->n_children,
        .args = args,
        .prepared = node->implementation->prepared,
        .mode = expr->call.mode,
        .time_zone = expr->call.time_zone,
        .local = state->kernel_local,
        .lasting_arena = frame->evaluator->lasting_arena,
    };
    if (node->takes_lambdas) {
        SkepLambda **lambdas = skep_new_array(frame->arena, SkepLambda *, node->n_children);
        for (size_t i = 0; i < node->n_children; i++) {
            SkepLambda lambda = { node->children[i], frame };
            if (is_lambda(lambda.node))
                lambdas[i] = skep_arena_copy(frame->arena, &lambda, sizeof lambda);
        }
        call.lambdas = lambdas;
    }
    skep_vector_init(out, frame->arena, expr->type, frame->n_rows);
    out->valid = valid;
    bool done = node->implementation->kernel(&call, out, error);
    state->kernel_local = call.local;
    if (!done)
        skep_error_locate(error, expr->span);
    return done;
}

/* Makes the rows that `valid` lacks NULL. The result may keep `valid`. */
static void add_nulls(SkepArena *arena, SkepVector *out, uint64_t *valid, size_t n_rows)
{
    if (out->valid == valid && out->codes == NULL && !out->constant)
        return;
    *out = skep_vector_flatten(arena, out, n_rows);
    for (size_t word = 0; out->valid != NULL && word < skep_bitmap_words(n_rows); word++)
        valid[word] &= out->valid[word];
    out->valid = valid;
}

/* Runs the kernel on the rows without a NULL argument only, and spreads its results out again. */
static bool run_around_nulls(const SkepFrame *frame, const SkepNode *node, SkepVector *args,
                             uint64_t *valid, SkepVector *out, GError **error)
{
    SkepArena *arena = frame->arena;
    uint32_t *rows = skep_selection_new(arena, frame->n_rows);
    size_t n_valid = skep_select_by_bits(valid, frame->n_rows, rows);
    if (n_valid == 0) {
        *out = skep_vector_null(arena, node->expr->type);
        return true;
    }
    for (size_t i = 0; i < node->n_children; i++) {
        if (!is_lambda(node->children[i]) && !args[i].constant)
            args[i] = skep_vector_gather(arena, &args[i], rows, n_valid);
    }
    SkepFrame inner = skep_frame_within(frame, rows, n_valid);
    if (!run_kernel(&inner, node, args, NULL, out, error))
        return false;
    uint32_t *places = skep_new_array(arena, uint32_t, frame->n_rows);
    for (size_t i = 0; i < n_valid; i++)
        places[rows[i]] = (uint32_t) i;
    *out = skep_vector_select(arena, out, places, frame->n_rows);
    add_nulls(arena, out, valid, frame->n_rows);
    return true;
}

bool skep_node_apply(const SkepFrame *frame, const SkepNode *node, SkepVector *args,
                     SkepVector *out, GError **error)
{
    unsigned flags = node->implementation->flags;
    for (size_t i = 0; i < node->n_children; i++) {
        if (!is_lambda(node->children[i]))
            flatten_argument(frame, node->children[i], &args[i], flags & SKEP_TAKES_NARROW);
    }
    uint64_t *valid =
        flags & SKEP_TAKES_NULLS
            ? NULL
            : skep_rows_without_nulls(frame->arena, args, node->n_children, frame->n_rows);
    if (valid == NULL)
        return run_kernel(frame, node, args, NULL, out, error);
    if (!(flags & SKEP_RUNS_OVER_NULLS))
        return run_around_nulls(frame, node, args, valid, out, error);
    if (!run_kernel(frame, node, args, valid, out, error))
        return false;
    add_nulls(frame->arena, out, valid, frame->n_rows);
    return true;
}

static bool apply_to_constants(const SkepFrame *frame, const SkepNode *node, SkepVector *args,
                               SkepVector *out, GError **error)
{
    SkepFrame first_row = skep_frame_within(frame, skep_all_rows(), 1);
    if (!skep_node_apply(&first_row, node, args, out, error))
        return false;
    *out = skep_vector_repeat_row(frame->arena, out, 0);
    return true;
}

bool skep_node_call(const SkepFrame *frame, const SkepNode *node, SkepVector *out, GError **error)
{
    unsigned flags = node->implementation->flags;
    SkepVector *args = skep_new_array(frame->arena, SkepVector, node->n_children);
    bool constant = !node->takes_lambdas && !(flags & SKEP_NONDETERMINISTIC);
    for (size_t i = 0; i < node->n_children; i++) {
        if (is_lambda(node->children[i]))
            continue;
        if (!skep_node_evaluate(frame, node->children[i], &args[i], error))
            return false;
        /* As in Spark, the later arguments are not evaluated, and so cannot fail. */
        if (args[i].constant && !(flags & SKEP_TAKES_NULLS) && skep_vector_is_null(&args[i], 0)) {
            *out = skep_vector_null(frame->arena, node->expr->type);
            return true;
        }
        constant &= args[i].constant;
    }
    if (constant && frame->n_rows > 1)
        return apply_to_constants(frame, node, args, out, error);
    if (node->memo_argument >= 0 && skep_memo_suits(&args[node->memo_argument]))
        return skep_memo_apply(frame, node, args, out, error);
    return skep_node_apply(frame, node, args, out, error);
}

bool skep_call_reject(SkepCall *call, SkepVector *out, size_t row, GError **error,
                      SkepCondition condition, const char *format, ...)
{
    if (call->mode != SKEP_MODE_ANSI) {
        skep_call_set_null(call, out, row);
        return true;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return skep_fail_at(error, condition, call->expr->span, "%s", message);
}

char *skep_call_alloc_string(SkepCall *call, size_t length, GError **error)
{
    if (length <= SKEP_STRING_MAX_LENGTH)
        return skep_arena_try_alloc(call->arena, length, error);
    skep_fail_at(error, SKEP_ERROR_LIMIT_EXCEEDED, call->expr->span,
                 "The result would be %zu bytes long, and a string holds at most %d.", length,
                 SKEP_STRING_MAX_LENGTH);
    return NULL;
}
