/* program.h - a compiled program and the state of its evaluation; for eval/ alone.
 *
 * A program is a graph with one node for each distinct subexpression. A frame is the set of rows
 * on which nodes are being evaluated: the whole batch, or the rows of an enclosing frame that
 * reach a CASE branch, a later conjunct or a lambda. A node's value is remembered with the frame
 * that computed it, and frames inside that one select from it. */
#pragma once

#include "eval/evaluator.h"

typedef struct SkepNode SkepNode;

struct SkepNode {
    const SkepExpr *expr;
    size_t index;
    const SkepNode **children;
    size_t n_children;
    const SkepImplementation *implementation; /* of a CALL, CAST or IN */
    size_t column;                            /* of an ATTRIBUTE */
    bool takes_lambdas;
    /* The one argument that is no literal, if results are worth remembering for each of its
     * dictionary's slots; else -1. */
    ptrdiff_t memo_argument;
    /* It cannot fail, and costs so little that rows which do not need it may as well compute it. */
    bool cheap;
};

struct SkepProgram {
    const SkepContext *context;
    const SkepNode **roots;
    size_t n_roots;
    size_t n_nodes;
};

typedef struct SkepFrame SkepFrame;

struct SkepFrame {
    SkepEvaluator *evaluator;
    SkepArena *arena;
    uint64_t serial; /* no other frame of this evaluator has had it */
    size_t n_rows;
    const SkepFrame *parent;
    const uint32_t *rows; /* of the parent */
};

typedef struct {
    uint64_t serial; /* of the frame whose rows these are */
    SkepVector vector;
} SkepFrameValue;

typedef struct SkepMemo SkepMemo;

typedef struct {
    SkepFrameValue computed;
    SkepFrameValue selected; /* from `computed`, for an inner frame */
    SkepFrameValue flat;     /* as kernels take it */
    size_t n_repeats;        /* of a literal in `flat`, which then lasts from batch to batch */
    void *kernel_local;
    SkepMemo *memo;
} SkepNodeState;

struct SkepEvaluator {
    const SkepProgram *program;
    SkepArena *lasting_arena;
    const SkepBatch *batch;
    uint64_t last_serial;
    size_t repeat_bytes; /* held for literals */
    SkepNodeState *states;
};

struct SkepLambda {
    const SkepNode *node;
    const SkepFrame *frame; /* of the call's rows */
};

static inline SkepNodeState *skep_node_state(const SkepFrame *frame, const SkepNode *node)
{
    return &frame->evaluator->states[node->index];
}

/* evaluator.c */
SkepFrame skep_frame_within(const SkepFrame *parent, const uint32_t *rows, size_t n_rows);
/* In any layout, and perhaps narrow. */
bool skep_node_evaluate(const SkepFrame *frame, const SkepNode *node, SkepVector *out,
                        GError **error);

/* call.c */
bool skep_node_call(const SkepFrame *frame, const SkepNode *node, SkepVector *out, GError **error);
/* On arguments that are already evaluated, in any layout, for the frame's rows. */
bool skep_node_apply(const SkepFrame *frame, const SkepNode *node, SkepVector *args,
                     SkepVector *out, GError **error);

/* memo.c */
bool skep_memo_suits(const SkepVector *argument);
bool skep_memo_apply(const SkepFrame *frame, const SkepNode *node, const SkepVector *args,
                     SkepVector *out, GError **error);

/* logic.c */
bool skep_node_logic(const SkepFrame *frame, const SkepNode *node, SkepVector *out, GError **error);
/* A byte for each row: 1 where the condition is true, and 0 where it is false or NULL. */
const uint8_t *skep_node_test(const SkepFrame *frame, const SkepNode *node, GError **error);
/* The same for all of `conditions`, taken in order. */
const uint8_t *skep_nodes_test_all(const SkepFrame *frame, const SkepNode *const *conditions,
                                   size_t n_conditions, GError **error);

/* branches.c */
bool skep_node_case(const SkepFrame *frame, const SkepNode *node, SkepVector *out, GError **error);
bool skep_node_coalesce(const SkepFrame *frame, const SkepNode *node, SkepVector *out,
                        GError **error);
bool skep_node_try(const SkepFrame *frame, const SkepNode *node, SkepVector *out, GError **error);

/* in_list.c. Sets *n_args to how many of the children the kernel takes. */
const SkepImplementation *skep_in_list_compile(SkepArena *arena, const SkepExpr *in,
                                               size_t *n_args);
