/* join_graph.c - the inputs and conditions of a tree of joins, and the rows that they give. */
#include "optimizer/join_graph.h"

#include "optimizer/estimate.h"
#include "optimizer/properties.h"

#define ONE(index) ((SkepInputSet) 1 << (index))

typedef struct {
    const SkepExpr *expr;
    SkepInputSet input;
    size_t class; /* the index of its first member */
    SkepColumnGuess guess;
    double domain;
} Member;

typedef struct {
    const SkepExpr *expr;
    SkepInputSet inputs;
    double selectivity;
} Condition;

/* Columns of a key go together, so a pair of inputs that has several matches more often than each
 * of them suggests. */
typedef struct {
    SkepInputSet inputs;
    double correction;
} Composite;

struct SkepJoinGraph {
    SkepOptimizer *optimizer;
    SkepArena *arena;
    SkepJoinInput inputs[SKEP_MAX_JOIN_INPUTS];
    double rows_per_left_row[SKEP_MAX_JOIN_INPUTS]; /* of attachments */
    size_t n_inputs;
    SkepInputSet attachments;
    GHashTable *owners; /* from an attribute's id to its input's index + 1 */
    Member *members;    /* in the order of their classes, once the graph is finished */
    size_t n_members;
    Condition *conditions;
    size_t n_conditions;
    Composite *composites;
    size_t n_composites;
};

SkepJoinGraph *skep_join_graph_new(SkepOptimizer *optimizer)
{
    SkepJoinGraph *graph = skep_new(optimizer->arena, SkepJoinGraph);
    graph->optimizer = optimizer;
    graph->arena = optimizer->arena;
    graph->owners = skep_arena_own(graph->arena, g_hash_table_new(NULL, NULL),
                                   (GDestroyNotify) g_hash_table_unref);
    return graph;
}

size_t skep_join_graph_size(const SkepJoinGraph *graph)
{
    return graph->n_inputs;
}

const SkepJoinInput *skep_join_graph_input(const SkepJoinGraph *graph, size_t index)
{
    return &graph->inputs[index];
}

static SkepInputSet inputs_read_by(const SkepJoinGraph *graph, const SkepExpr *expr)
{
    if (expr->kind == SKEP_EXPR_ATTRIBUTE) {
        size_t owner =
            GPOINTER_TO_SIZE(g_hash_table_lookup(graph->owners, GUINT_TO_POINTER(expr->id)));
        return owner == 0 ? 0 : ONE(owner - 1);
    }
    SkepInputSet inputs = 0;
    for (size_t i = 0; i < expr->children.n; i++)
        inputs |= inputs_read_by(graph, skep_expr_child(expr, i));
    return inputs;
}

static void connect(SkepJoinGraph *graph, SkepInputSet inputs, bool by_key)
{
    for (size_t i = 0; i < graph->n_inputs; i++) {
        if (inputs & ONE(i)) {
            graph->inputs[i].neighbours |= inputs & ~ONE(i);
            graph->inputs[i].keyed |= by_key ? inputs & ~ONE(i) : 0;
        }
    }
}

/* Attachments. */

static double joint_domain(SkepOptimizer *optimizer, const SkepColumnGuess *a,
                           const SkepColumnGuess *b)
{
    double of_a = skep_guess_key_domain(optimizer, a, b);
    double of_b = skep_guess_key_domain(optimizer, b, a);
    return MAX(of_a, of_b);
}

static double guess_attachment(SkepJoinGraph *graph, const SkepPlan *join, const SkepPlan *right,
                               bool *has_key)
{
    SkepOptimizer *optimizer = graph->optimizer;
    const SkepIdMap *columns = skep_id_map_of(graph->arena, right->output);
    SkepExprList keys = { 0 };
    double domain = 1;
    double table_rows = 1;
    double residual = 1;
    for (size_t i = 0; i < join->exprs.n; i++) {
        const SkepExpr *inside = NULL;
        const SkepExpr *outside = NULL;
        if (!skep_split_equality(join->exprs.items[i], columns, &inside, &outside)) {
            residual *= 0.75;
            continue;
        }
        SkepColumnGuess own = skep_guess_column(optimizer, inside);
        SkepColumnGuess other = skep_guess_column(optimizer, outside);
        table_rows = MAX(table_rows, MAX(own.table_rows, other.table_rows));
        domain = MIN(domain * joint_domain(optimizer, &own, &other), table_rows);
        skep_exprs_add(graph->arena, &keys, inside);
    }
    *has_key = keys.n > 0;
    if (join->join.type == SKEP_JOIN_LEFT)
        return MAX(1, residual * skep_rows_of(right) / domain);
    if (join->join.type != SKEP_JOIN_SEMI && join->join.type != SKEP_JOIN_ANTI)
        return 1;
    double matched =
        residual * MIN(1, skep_guess_groups(optimizer, keys, skep_rows_of(right)) / domain);
    return join->join.type == SKEP_JOIN_SEMI ? matched : MAX(0.2, 1 - matched);
}

static void own_columns(SkepJoinGraph *graph, SkepExprList columns, size_t index)
{
    for (size_t i = 0; i < columns.n; i++)
        g_hash_table_insert(graph->owners, GUINT_TO_POINTER(columns.items[i]->id),
                            GSIZE_TO_POINTER(index + 1));
}

void skep_join_graph_add_input(SkepJoinGraph *graph, const SkepPlan *plan,
                               const SkepPlan *attachment, size_t first_of_left)
{
    size_t index = graph->n_inputs++;
    SkepJoinInput *input = &graph->inputs[index];
    *input = (SkepJoinInput){ .plan = plan, .attachment = attachment };
    own_columns(graph, plan->output, index);
    if (attachment == NULL)
        return;
    own_columns(graph, attachment->columns, index);
    graph->attachments |= ONE(index);
    for (size_t i = 0; i < attachment->exprs.n; i++)
        input->needs |= inputs_read_by(graph, attachment->exprs.items[i]) & ~ONE(index);
    if (input->needs == 0)
        input->needs = ONE(first_of_left);
    bool has_key = false;
    graph->rows_per_left_row[index] = guess_attachment(graph, attachment, plan, &has_key);
    for (size_t i = 0; i < index; i++) {
        if (input->needs & ONE(i))
            connect(graph, ONE(i) | ONE(index), has_key);
    }
}

/* Conditions. */

static size_t class_of(SkepJoinGraph *graph, const SkepExpr *column)
{
    for (size_t i = 0; i < graph->n_members; i++) {
        if (graph->members[i].expr->id == column->id)
            return graph->members[i].class;
    }
    graph->members =
        skep_arena_grow_array(graph->arena, graph->members, graph->n_members, sizeof(Member));
    graph->members[graph->n_members] = (Member){
        .expr = column,
        .input = inputs_read_by(graph, column),
        .class = graph->n_members,
        .guess = skep_guess_column(graph->optimizer, column),
    };
    return graph->n_members++;
}

static SkepInputSet inputs_of_class(const SkepJoinGraph *graph, size_t class)
{
    SkepInputSet inputs = 0;
    for (size_t i = 0; i < graph->n_members; i++)
        inputs |= graph->members[i].class == class ? graph->members[i].input : 0;
    return inputs;
}

/* Says whether the classes now imply the conjunct. A class has one column of an input at most. */
static bool add_to_classes(SkepJoinGraph *graph, const SkepExpr *conjunct, SkepInputSet inputs)
{
    enum {
        MAX_MEMBERS = 256
    };
    if (!skep_expr_is_call(conjunct, "=") || (inputs & graph->attachments) ||
        __builtin_popcountll(inputs) != 2 || graph->n_members >= MAX_MEMBERS)
        return false;
    const SkepExpr *a = skep_expr_child(conjunct, 0);
    const SkepExpr *b = skep_expr_child(conjunct, 1);
    if (a->kind != SKEP_EXPR_ATTRIBUTE || b->kind != SKEP_EXPR_ATTRIBUTE ||
        !skep_type_equal(a->type, b->type))
        return false;
    size_t kept = class_of(graph, a);
    size_t merged = class_of(graph, b);
    if (kept != merged && (inputs_of_class(graph, kept) & inputs_of_class(graph, merged)))
        return false;
    for (size_t i = 0; i < graph->n_members; i++) {
        if (graph->members[i].class == merged)
            graph->members[i].class = kept;
    }
    return true;
}

static void add_condition(SkepJoinGraph *graph, const SkepExpr *conjunct, SkepInputSet inputs)
{
    Condition condition = { conjunct, inputs, 0 };
    bool is_key = false;
    if (skep_is_equality(conjunct)) {
        SkepInputSet of_a = inputs_read_by(graph, skep_expr_child(conjunct, 0));
        SkepInputSet of_b = inputs_read_by(graph, skep_expr_child(conjunct, 1));
        is_key = of_a != 0 && of_b != 0 && (of_a & of_b) == 0;
    }
    if (is_key) {
        SkepColumnGuess a = skep_guess_column(graph->optimizer, skep_expr_child(conjunct, 0));
        SkepColumnGuess b = skep_guess_column(graph->optimizer, skep_expr_child(conjunct, 1));
        condition.selectivity = 1 / joint_domain(graph->optimizer, &a, &b);
    } else { /* what it implies for single inputs is counted there already */
        condition.selectivity = MAX(0.25, skep_guess_selectivity(graph->optimizer, conjunct));
    }
    connect(graph, inputs, is_key);
    graph->conditions = skep_arena_grow_array(graph->arena, graph->conditions, graph->n_conditions,
                                              sizeof(Condition));
    graph->conditions[graph->n_conditions++] = condition;
}

void skep_join_graph_add_conjuncts(SkepJoinGraph *graph, SkepExprList conjuncts)
{
    for (size_t i = 0; i < conjuncts.n; i++) {
        SkepInputSet inputs = inputs_read_by(graph, conjuncts.items[i]);
        if (inputs == 0)
            inputs = ONE(0);
        if (!add_to_classes(graph, conjuncts.items[i], inputs))
            add_condition(graph, conjuncts.items[i], inputs);
    }
}

/* Finishing. */

static int compare_classes(const void *a, const void *b)
{
    const Member *x = a;
    const Member *y = b;
    if (x->class != y->class)
        return x->class < y->class ? -1 : 1;
    return (x->input > y->input) - (x->input < y->input);
}

static size_t end_of_class(const SkepJoinGraph *graph, size_t first)
{
    size_t end = first;
    while (end < graph->n_members && graph->members[end].class == graph->members[first].class)
        end++;
    return end;
}

static double range_of(const SkepColumnGuess *guess)
{
    return guess->has_bounds ? (double) guess->high - (double) guess->low : G_MAXDOUBLE;
}

static void finish_class(SkepJoinGraph *graph, Member *members, size_t n_members)
{
    const SkepColumnGuess *narrowest = &members[0].guess;
    SkepInputSet inputs = 0;
    for (size_t i = 0; i < n_members; i++) {
        inputs |= members[i].input;
        if (range_of(&members[i].guess) < range_of(narrowest))
            narrowest = &members[i].guess;
    }
    for (size_t i = 0; i < n_members; i++)
        members[i].domain = skep_guess_key_domain(graph->optimizer, &members[i].guess, narrowest);
    connect(graph, inputs, true);
}

static const Member *find_member(const SkepJoinGraph *graph, size_t first, size_t end,
                                 SkepInputSet inputs)
{
    const Member *best = NULL;
    for (size_t i = first; i < end; i++) {
        const Member *member = &graph->members[i];
        if ((member->input & inputs) && (best == NULL || member->domain < best->domain))
            best = member;
    }
    return best;
}

/* One side holds the whole key, and the key has as many values as that side has rows. It is the
 * smaller table, unless that has clearly fewer values, as returns have fewer than sales. */
static void find_composite(SkepJoinGraph *graph, SkepInputSet one, SkepInputSet other)
{
    double assumed = 1;
    double largest = 1;
    double products[2] = { 1, 1 };
    double rows[2] = { 1, 1 };
    size_t n_shared = 0;
    for (size_t first = 0, end; first < graph->n_members; first = end) {
        end = end_of_class(graph, first);
        const Member *pair[] = { find_member(graph, first, end, one),
                                 find_member(graph, first, end, other) };
        if (pair[0] == NULL || pair[1] == NULL)
            continue;
        n_shared++;
        assumed *= MAX(pair[0]->domain, pair[1]->domain);
        largest = MAX(largest, MAX(pair[0]->domain, pair[1]->domain));
        for (size_t side = 0; side < 2; side++) {
            products[side] *= pair[side]->domain;
            rows[side] = MAX(rows[side], pair[side]->guess.table_rows);
        }
    }
    size_t smaller = rows[1] < rows[0];
    size_t holder = products[smaller] < 0.8 * products[!smaller] ? !smaller : smaller;
    double n_values = MAX(largest, rows[holder]);
    if (n_shared < 2 || assumed <= n_values)
        return;
    graph->composites = skep_arena_grow_array(graph->arena, graph->composites, graph->n_composites,
                                              sizeof(Composite));
    graph->composites[graph->n_composites++] = (Composite){ one | other, assumed / n_values };
}

/* Inputs that no condition ties together may meet anywhere, in a cross product. */
static void connect_components(SkepJoinGraph *graph)
{
    SkepInputSet all = (~(SkepInputSet) 0 >> (64 - graph->n_inputs)) & ~graph->attachments;
    SkepInputSet components[SKEP_MAX_JOIN_INPUTS];
    for (size_t i = 0; i < graph->n_inputs; i++)
        components[i] = ONE(i);
    for (size_t i = 0; i < graph->n_inputs; i++) {
        if (!(all & ONE(i)))
            continue;
        SkepInputSet merged = components[i];
        for (size_t j = 0; j < graph->n_inputs; j++)
            merged |= graph->inputs[i].neighbours & all & ONE(j) ? components[j] : 0;
        for (size_t j = 0; j < graph->n_inputs; j++)
            components[j] = merged & ONE(j) ? merged : components[j];
    }
    for (size_t i = 0; i < graph->n_inputs; i++)
        graph->inputs[i].neighbours |= all & ONE(i) ? all & ~components[i] : 0;
}

/* Conditions on one input that did not get into it. */
static void filter_inputs(SkepJoinGraph *graph)
{
    for (size_t i = 0; i < graph->n_conditions; i++) {
        const Condition *condition = &graph->conditions[i];
        if (__builtin_popcountll(condition->inputs) > 1 || (condition->inputs & graph->attachments))
            continue;
        SkepJoinInput *input = &graph->inputs[__builtin_ctzll(condition->inputs)];
        SkepExprList conjuncts = skep_exprs_of(graph->arena, condition->expr, NULL);
        input->plan = skep_with_estimate(graph->optimizer,
                                         skep_filter_new(graph->arena, conjuncts, input->plan));
    }
}

void skep_join_graph_finish(SkepJoinGraph *graph)
{
    if (graph->n_members > 0)
        qsort(graph->members, graph->n_members, sizeof(Member), compare_classes);
    for (size_t first = 0, end; first < graph->n_members; first = end) {
        end = end_of_class(graph, first);
        finish_class(graph, graph->members + first, end - first);
    }
    for (size_t i = 0; i < graph->n_inputs; i++) {
        for (size_t j = 0; j < i; j++) {
            if (graph->inputs[i].keyed & ONE(j))
                find_composite(graph, ONE(i), ONE(j));
        }
    }
    connect_components(graph);
    filter_inputs(graph);
}

/* Joining. */

static const SkepJoinInput *attachment_in(const SkepJoinGraph *graph, SkepInputSet inputs)
{
    bool is_one = (inputs & (inputs - 1)) == 0 && (inputs & graph->attachments);
    return is_one ? &graph->inputs[__builtin_ctzll(inputs)] : NULL;
}

static bool is_first_covered(const SkepJoinGraph *graph, SkepInputSet inputs, SkepInputSet left,
                             SkepInputSet right)
{
    if ((inputs & ~(left | right)) != 0 || (inputs & right) == 0)
        return false;
    return (inputs & left) != 0 || attachment_in(graph, right) != NULL;
}

double skep_join_graph_rows(const SkepJoinGraph *graph, SkepInputSet left, double left_rows,
                            SkepInputSet right, double right_rows)
{
    if (attachment_in(graph, right) != NULL)
        right_rows = graph->rows_per_left_row[__builtin_ctzll(right)];
    double selectivity = 1;
    for (size_t first = 0, end; first < graph->n_members; first = end) {
        end = end_of_class(graph, first);
        const Member *a = find_member(graph, first, end, left);
        const Member *b = find_member(graph, first, end, right);
        if (a != NULL && b != NULL)
            selectivity /= MAX(a->domain, b->domain);
    }
    double correction = 1;
    for (size_t i = 0; i < graph->n_composites; i++) {
        if (is_first_covered(graph, graph->composites[i].inputs, left, right))
            correction = MAX(correction, graph->composites[i].correction);
    }
    for (size_t i = 0; i < graph->n_conditions; i++) {
        if (is_first_covered(graph, graph->conditions[i].inputs, left, right))
            selectivity *= graph->conditions[i].selectivity;
    }
    return CLAMP(left_rows * right_rows * MIN(1, selectivity * correction), 1, 1e18);
}

const SkepPlan *skep_join_graph_build(const SkepJoinGraph *graph, SkepInputSet left,
                                      const SkepPlan *left_plan, SkepInputSet right,
                                      const SkepPlan *right_plan)
{
    SkepArena *arena = graph->arena;
    SkepExprList conjuncts = { 0 };
    for (size_t first = 0, end; first < graph->n_members; first = end) {
        end = end_of_class(graph, first);
        const Member *a = find_member(graph, first, end, left);
        const Member *b = find_member(graph, first, end, right);
        if (a != NULL && b != NULL)
            skep_exprs_add(arena, &conjuncts,
                           skep_build_call(graph->optimizer, "=", a->expr, b->expr));
    }
    for (size_t i = 0; i < graph->n_conditions; i++) {
        if (is_first_covered(graph, graph->conditions[i].inputs, left, right))
            skep_exprs_add(arena, &conjuncts, graph->conditions[i].expr);
    }
    double n_rows =
        skep_join_graph_rows(graph, left, skep_rows_of(left_plan), right, skep_rows_of(right_plan));
    const SkepJoinInput *attached = attachment_in(graph, right);
    const SkepPlan *join =
        attached == NULL
            ? skep_join_new(arena, SKEP_JOIN_INNER, left_plan, right_plan, conjuncts)
            : skep_plan_with_inputs(arena, attached->attachment, attached->attachment->exprs,
                                    left_plan, right_plan);
    join = skep_with_rows(graph->optimizer, join, n_rows);
    return attached == NULL ? join : skep_filter_new(arena, conjuncts, join);
}
