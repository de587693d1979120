/* evaluator.h - computes resolved expressions over batches.
 *
 * A program is compiled once, while planning, and shared. Each thread runs it through an evaluator
 * of its own. Equal subexpressions are computed once, a guarded expression sees only the rows that
 * reach it, and a function of a dictionary runs once for each slot that is used.
 *
 * Inside a program, a DECIMAL of more than 18 digits stays in 64 bits for as long as its measured
 * values fit. Only functions with SKEP_TAKES_NARROW ever see that. */
#pragma once

#include "eval/function.h"

typedef struct SkepProgram SkepProgram;
typedef struct SkepEvaluator SkepEvaluator;

/* `input` lists the attributes of the batches to come, by position. ALIAS and SORT_ORDER stand for
 * their child. The program lives in the context's arena. */
const SkepProgram *skep_program_new(SkepContext *context, SkepExprList exprs, SkepExprList input,
                                    GError **error);

/* It lives in `lasting_arena`, which belongs to the calling thread. */
SkepEvaluator *skep_evaluator_new(const SkepProgram *program, SkepArena *lasting_arena);

/* One vector of any layout for each expression, in `arena` or borrowed from the batch. */
bool skep_evaluate(SkepEvaluator *evaluator, SkepArena *arena, const SkepBatch *batch,
                   SkepVector *results, GError **error);
/* The same, but wide decimals may stay narrow. */
bool skep_evaluate_narrow(SkepEvaluator *evaluator, SkepArena *arena, const SkepBatch *batch,
                          SkepVector *results, GError **error);
/* Lists the rows for which all the expressions, taken in order, are true. */
bool skep_evaluate_filter(SkepEvaluator *evaluator, SkepArena *arena, const SkepBatch *batch,
                          const uint32_t **rows, size_t *n_rows, GError **error);

/* The LITERAL that an expression without columns comes to. */
const SkepExpr *skep_evaluate_constant(SkepContext *context, const SkepExpr *expr, GError **error);

/* Replaces every call that has an `expand` by what it stands for. */
const SkepExpr *skep_expand_calls(SkepContext *context, const SkepExpr *expr, GError **error);

/* For kernels: a lambda's body for any number of items. Item i has row i of each of `variables`,
 * and belongs to the call's row owners[i]. The result is flat. */
bool skep_lambda_apply(SkepCall *call, size_t arg_index, const SkepVector *variables,
                       const uint32_t *owners, size_t n_items, SkepVector *result, GError **error);
