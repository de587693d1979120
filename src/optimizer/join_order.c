/* join_order.c - finds the cheapest tree for a join graph.
 *
 * Dynamic programming over the connected subsets finds it for up to MAX_EXACT parts. A larger
 * graph is first shrunk to that size, by joining again and again the cheapest pair. */
#include "optimizer/estimate.h"
#include "optimizer/join_graph.h"

#define MAX_EXACT 10

/* Costs of a row. A probe is cheap, because the build side's filter drops most misses in scans. */
#define BUILD_COST 3.0
#define PROBE_COST 0.3
#define OUTPUT_COST 1.0
#define PAIR_COST 0.3 /* without a key, each pair is tested */

typedef struct Tree Tree;

struct Tree {
    SkepInputSet inputs; /* 0 if no tree is known */
    SkepInputSet neighbours, keyed;
    SkepInputSet needs; /* not 0 only for an attachment by itself */
    double rows, cost;
    const Tree *left, *right;
};

static bool can_join(const Tree *left, const Tree *right)
{
    if (left->needs != 0)
        return false;
    if (right->needs != 0)
        return (right->needs & ~left->inputs) == 0;
    return (left->neighbours & right->inputs) != 0;
}

static double cost_of_join(const Tree *left, const Tree *right, double n_rows)
{
    double work = BUILD_COST * MIN(left->rows, right->rows) +
                  PROBE_COST * MAX(left->rows, right->rows) + OUTPUT_COST * n_rows;
    if (!(left->keyed & right->inputs))
        work += PAIR_COST * left->rows * right->rows;
    return left->cost + right->cost + work;
}

static Tree join_trees(const SkepJoinGraph *graph, const Tree *left, const Tree *right)
{
    double rows = skep_join_graph_rows(graph, left->inputs, left->rows, right->inputs, right->rows);
    return (Tree){
        .inputs = left->inputs | right->inputs,
        .neighbours = left->neighbours | right->neighbours,
        .keyed = left->keyed | right->keyed,
        .rows = rows,
        .cost = cost_of_join(left, right, rows),
        .left = left,
        .right = right,
    };
}

/* Replaces the pair that is cheapest to join by their join; the last part fills the gap. */
static void join_best_pair(SkepArena *arena, const SkepJoinGraph *graph, const Tree **parts,
                           size_t n_parts)
{
    Tree best = { 0 };
    double best_score = 0;
    size_t places[2] = { 0, 0 };
    for (size_t i = 0; i < n_parts; i++) {
        for (size_t j = 0; j < n_parts; j++) {
            if (i == j || !can_join(parts[i], parts[j]))
                continue;
            Tree tree = join_trees(graph, parts[i], parts[j]);
            double score = tree.cost - parts[i]->cost - parts[j]->cost;
            if (best.inputs == 0 || score < best_score) {
                best = tree;
                best_score = score;
                places[0] = i;
                places[1] = j;
            }
        }
    }
    parts[places[0]] = skep_arena_copy(arena, &best, sizeof best);
    parts[places[1]] = parts[n_parts - 1];
}

static void consider(const SkepJoinGraph *graph, Tree *best, const Tree *left, const Tree *right)
{
    if (left->needs != 0) {
        const Tree *attachment = left;
        left = right;
        right = attachment;
    }
    if (!can_join(left, right))
        return;
    if (best->inputs == 0) {
        *best = join_trees(graph, left, right);
        return;
    }
    double cost = cost_of_join(left, right, best->rows);
    if (cost < best->cost) {
        best->cost = cost;
        best->left = left;
        best->right = right;
    }
}

static const Tree *search(SkepArena *arena, const SkepJoinGraph *graph, const Tree **parts,
                          size_t n_parts)
{
    size_t n_subsets = (size_t) 1 << n_parts;
    Tree *trees = skep_new_array(arena, Tree, n_subsets);
    for (size_t i = 0; i < n_parts; i++)
        trees[(size_t) 1 << i] = *parts[i];
    for (size_t subset = 3; subset < n_subsets; subset++) {
        size_t others = subset & (subset - 1); /* the first part stays on the left */
        for (size_t right = others; right != 0; right = (right - 1) & others) {
            if (trees[right].inputs != 0 && trees[subset ^ right].inputs != 0)
                consider(graph, &trees[subset], &trees[subset ^ right], &trees[right]);
        }
    }
    return &trees[n_subsets - 1];
}

static const SkepPlan *build(const SkepJoinGraph *graph, const Tree *tree)
{
    if (tree->left == NULL)
        return skep_join_graph_input(graph, (size_t) __builtin_ctzll(tree->inputs))->plan;
    const SkepPlan *left = build(graph, tree->left);
    const SkepPlan *right = build(graph, tree->right);
    return skep_join_graph_build(graph, tree->left->inputs, left, tree->right->inputs, right);
}

const SkepPlan *skep_join_graph_to_plan(SkepOptimizer *optimizer, const SkepJoinGraph *graph)
{
    const Tree *parts[SKEP_MAX_JOIN_INPUTS];
    size_t n_parts = skep_join_graph_size(graph);
    for (size_t i = 0; i < n_parts; i++) {
        const SkepJoinInput *input = skep_join_graph_input(graph, i);
        Tree leaf = { .inputs = (SkepInputSet) 1 << i,
                      .neighbours = input->neighbours,
                      .keyed = input->keyed,
                      .needs = input->needs,
                      .rows = skep_rows_of(input->plan) };
        parts[i] = skep_arena_copy(optimizer->arena, &leaf, sizeof leaf);
    }
    for (; n_parts > MAX_EXACT; n_parts--)
        join_best_pair(optimizer->arena, graph, parts, n_parts);
    return build(graph, search(optimizer->arena, graph, parts, n_parts));
}
