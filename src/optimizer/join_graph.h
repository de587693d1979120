/* join_graph.h - a tree of joins taken apart into inputs and conditions, to be put together anew.
 *
 * Inputs of inner joins can be joined in any order. The right side of a LEFT, SEMI, ANTI or MARK
 * join is an attachment: it can be joined, alone, to any set of inputs that has the columns which
 * its conjuncts read. Equalities between columns form classes, so that a = b and b = c also let a
 * meet c. Order: new, add inputs and conjuncts, finish; then the questions, and build. */
#pragma once

#include "optimizer/rewriting.h"

#define SKEP_MAX_JOIN_INPUTS 64

typedef uint64_t SkepInputSet;
typedef struct SkepJoinGraph SkepJoinGraph;

typedef struct {
    const SkepPlan *plan;
    const SkepPlan *attachment; /* the JOIN whose right side it is, if that is no inner join */
    SkepInputSet needs;         /* of an attachment */
    SkepInputSet neighbours;    /* those that a condition ties it to */
    SkepInputSet keyed;         /* of those, the ones that an equality does */
} SkepJoinInput;

SkepJoinGraph *skep_join_graph_new(SkepOptimizer *optimizer);
/* `plan` has its estimate. An attachment comes after the inputs of its left side, of which
 * `first_of_left` is the first. */
void skep_join_graph_add_input(SkepJoinGraph *graph, const SkepPlan *plan,
                               const SkepPlan *attachment, size_t first_of_left);
void skep_join_graph_add_conjuncts(SkepJoinGraph *graph, SkepExprList conjuncts);
void skep_join_graph_finish(SkepJoinGraph *graph);

size_t skep_join_graph_size(const SkepJoinGraph *graph);
const SkepJoinInput *skep_join_graph_input(const SkepJoinGraph *graph, size_t index);

/* The rows of joining two disjoint sets that have so many rows. */
double skep_join_graph_rows(const SkepJoinGraph *graph, SkepInputSet left, double left_rows,
                            SkepInputSet right, double right_rows);
/* The join of two sets' plans, with every condition that they are the first to cover. */
const SkepPlan *skep_join_graph_build(const SkepJoinGraph *graph, SkepInputSet left,
                                      const SkepPlan *left_plan, SkepInputSet right,
                                      const SkepPlan *right_plan);

/* The cheapest tree that was found; in join_order.c. */
const SkepPlan *skep_join_graph_to_plan(SkepOptimizer *optimizer, const SkepJoinGraph *graph);
