/* evaluator.c - runs a program over a batch: frames, remembered values and lambdas. */
#include "eval/program.h"
#include "vector/narrow.h"
#include "vector/selection.h"

SkepEvaluator *skep_evaluator_new(const SkepProgram *program, SkepArena *lasting_arena)
{
    SkepEvaluator *evaluator = skep_new(lasting_arena, SkepEvaluator);
    evaluator->program = program;
    evaluator->lasting_arena = lasting_arena;
    evaluator->states = skep_new_array(lasting_arena, SkepNodeState, program->n_nodes);
    return evaluator;
}

static SkepFrame frame_of_batch(SkepEvaluator *evaluator, SkepArena *arena, const SkepBatch *batch)
{
    evaluator->batch = batch;
    return (SkepFrame){ evaluator, arena, ++evaluator->last_serial, batch->n_rows };
}

SkepFrame skep_frame_within(const SkepFrame *parent, const uint32_t *rows, size_t n_rows)
{
    SkepEvaluator *evaluator = parent->evaluator;
    return (SkepFrame){ evaluator, parent->arena, ++evaluator->last_serial, n_rows, parent, rows };
}

/* Whether this frame, or one around it, has the node's value already. */
static bool recall(const SkepFrame *frame, const SkepNode *node, SkepVector *out)
{
    SkepNodeState *state = skep_node_state(frame, node);
    if (state->computed.serial == frame->serial) {
        *out = state->computed.vector;
        return true;
    }
    if (frame->parent == NULL) {
        if (node->expr->kind != SKEP_EXPR_ATTRIBUTE)
            return false;
        *out = frame->evaluator->batch->columns[node->column];
        return true;
    }
    if (state->selected.serial != frame->serial) {
        if (!recall(frame->parent, node, out))
            return false;
        state->selected.vector = skep_vector_select(frame->arena, out, frame->rows, frame->n_rows);
        state->selected.serial = frame->serial;
    }
    *out = state->selected.vector;
    return true;
}

static bool compute(const SkepFrame *frame, const SkepNode *node, SkepVector *out, GError **error)
{
    switch (node->expr->kind) {
    case SKEP_EXPR_AND:
    case SKEP_EXPR_OR:
        return skep_node_logic(frame, node, out, error);
    case SKEP_EXPR_CASE:
        return skep_node_case(frame, node, out, error);
    case SKEP_EXPR_COALESCE:
        return skep_node_coalesce(frame, node, out, error);
    case SKEP_EXPR_TRY:
        return skep_node_try(frame, node, out, error);
    case SKEP_EXPR_LAMBDA:
    case SKEP_EXPR_LAMBDA_VARIABLE:
        return skep_fail_at(error, SKEP_ERROR_INVALID_LAMBDA_FUNCTION_CALL, node->expr->span,
                            "A lambda function stands where a value is needed.");
    default:
        return skep_node_call(frame, node, out, error);
    }
}

bool skep_node_evaluate(const SkepFrame *frame, const SkepNode *node, SkepVector *out,
                        GError **error)
{
    if (node->expr->kind == SKEP_EXPR_LITERAL) {
        *out = *node->expr->value;
        /* A small value's low half comes first in memory, so a literal narrows in place. */
        if (skep_vector_can_be_narrow(out) && out->magnitude_bits != 0 &&
            frame->evaluator->program->context->fast_paths)
            out->physical = SKEP_PHYSICAL_INT64;
        return true;
    }
    if (recall(frame, node, out))
        return true;
    if (!compute(frame, node, out, error))
        return false;
    out->type = node->expr->type;
    skep_node_state(frame, node)->computed = (SkepFrameValue){ frame->serial, *out };
    return true;
}

bool skep_evaluate_narrow(SkepEvaluator *evaluator, SkepArena *arena, const SkepBatch *batch,
                          SkepVector *results, GError **error)
{
    const SkepProgram *program = evaluator->program;
    SkepFrame frame = frame_of_batch(evaluator, arena, batch);
    for (size_t i = 0; i < program->n_roots; i++) {
        if (batch->n_rows == 0)
            skep_vector_init(&results[i], arena, program->roots[i]->expr->type, 0);
        else if (!skep_node_evaluate(&frame, program->roots[i], &results[i], error))
            return false;
    }
    return true;
}

bool skep_evaluate(SkepEvaluator *evaluator, SkepArena *arena, const SkepBatch *batch,
                   SkepVector *results, GError **error)
{
    if (!skep_evaluate_narrow(evaluator, arena, batch, results, error))
        return false;
    for (size_t i = 0; i < evaluator->program->n_roots; i++)
        skep_vector_widen(arena, &results[i], batch->n_rows);
    return true;
}

bool skep_evaluate_filter(SkepEvaluator *evaluator, SkepArena *arena, const SkepBatch *batch,
                          const uint32_t **rows, size_t *n_rows, GError **error)
{
    const SkepProgram *program = evaluator->program;
    *rows = skep_all_rows();
    *n_rows = batch->n_rows;
    if (batch->n_rows == 0 || program->n_roots == 0)
        return true;
    SkepFrame frame = frame_of_batch(evaluator, arena, batch);
    const uint8_t *mask = skep_nodes_test_all(&frame, program->roots, program->n_roots, error);
    if (mask == NULL)
        return false;
    uint32_t *selected = skep_selection_new(arena, batch->n_rows);
    *n_rows = skep_select_by_mask(mask, NULL, batch->n_rows, selected);
    *rows = selected;
    return true;
}

const SkepExpr *skep_evaluate_constant(SkepContext *context, const SkepExpr *expr, GError **error)
{
    if (expr->kind == SKEP_EXPR_LITERAL)
        return expr;
    const SkepProgram *program =
        skep_program_new(context, (SkepExprList){ &expr, 1 }, (SkepExprList){ 0 }, error);
    if (program == NULL)
        return NULL;
    g_autoptr(SkepArena) scratch = skep_arena_new(context->memory);
    SkepVector value;
    if (!skep_evaluate(skep_evaluator_new(program, scratch), scratch, &(SkepBatch){ .n_rows = 1 },
                       &value, error))
        return NULL;
    value.type = expr->type;
    SkepExpr draft = *skep_literal_new(context->arena, &value, 0);
    draft.span = expr->span;
    return skep_expr_new(context->arena, &draft);
}

bool skep_lambda_apply(SkepCall *call, size_t arg_index, const SkepVector *variables,
                       const uint32_t *owners, size_t n_items, SkepVector *result, GError **error)
{
    const SkepLambda *lambda = call->lambdas[arg_index];
    const SkepNode *node = lambda->node;
    size_t n_parts = (n_items + SKEP_VECTOR_SIZE - 1) / SKEP_VECTOR_SIZE;
    SkepVector *parts = skep_new_unset(call->arena, SkepVector, n_parts);
    size_t *lengths = skep_new_unset(call->arena, size_t, n_parts);
    for (size_t part = 0; part < n_parts; part++) {
        size_t first = part * SKEP_VECTOR_SIZE;
        lengths[part] = MIN(n_items - first, SKEP_VECTOR_SIZE);
        SkepFrame frame = skep_frame_within(lambda->frame, owners + first, lengths[part]);
        for (size_t i = 1; i < node->n_children; i++)
            skep_node_state(&frame, node->children[i])->computed = (SkepFrameValue){
                frame.serial,
                skep_vector_slice(call->arena, &variables[i - 1], first, lengths[part]),
            };
        if (!skep_context_check(call->context, error) ||
            !skep_node_evaluate(&frame, node->children[0], &parts[part], error))
            return false;
    }
    *result = n_parts == 1
                  ? skep_vector_flatten(call->arena, parts, n_items)
                  : skep_vector_concatenate(call->arena, node->expr->type, parts, lengths, n_parts);
    skep_vector_widen(call->arena, result, n_items);
    return true;
}
