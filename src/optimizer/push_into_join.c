/* push_into_join.c - moves conjuncts into and below a join, and makes outer joins inner.
 *
 * A join drops rows, so it guards the conjuncts above it. One that can fail stays there, and a
 * weaker copy that cannot fail goes down. The exception is an equality between two inputs, which
 * becomes a hash key and is computed, as in Spark, for each row that passes its input's filters. */
#include "optimizer/implied.h"
#include "optimizer/properties.h"
#include "optimizer/push_filters.h"
#include "optimizer/simplify.h"

enum {
    LEFT,
    RIGHT
};

typedef struct {
    SkepOptimizer *optimizer;
    SkepArena *arena;
    SkepPlan join; /* a draft */
    const SkepIdMap *columns[2];
    SkepConditions sides[2];
    SkepExprList own, above;
} Placement;

static bool any_rejects_nulls(SkepConditions conditions, const SkepIdMap *columns)
{
    SkepExprList lists[] = { conditions.pending, conditions.later };
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (size_t i = 0; i < lists[list].n; i++) {
            if (skep_rejects_nulls(lists[list].items[i], columns))
                return true;
        }
    }
    return false;
}

static void swap_sides(Placement *placement)
{
    SkepPlan *join = &placement->join;
    join->children = skep_plans_of(placement->arena, join->children.items[RIGHT],
                                   join->children.items[LEFT], NULL);
    if (join->join.hinted != SKEP_SIDE_EITHER)
        join->join.hinted = join->join.hinted == SKEP_SIDE_LEFT ? SKEP_SIDE_RIGHT : SKEP_SIDE_LEFT;
    const SkepIdMap *left = placement->columns[LEFT];
    placement->columns[LEFT] = placement->columns[RIGHT];
    placement->columns[RIGHT] = left;
}

/* Leaves no RIGHT join, and no padding that the conditions would drop. */
static void settle_type(Placement *placement, SkepConditions conditions)
{
    SkepJoinType *type = &placement->join.join.type;
    if (*type != SKEP_JOIN_LEFT && *type != SKEP_JOIN_RIGHT && *type != SKEP_JOIN_FULL)
        return;
    bool pads_left =
        *type != SKEP_JOIN_LEFT && !any_rejects_nulls(conditions, placement->columns[LEFT]);
    bool pads_right =
        *type != SKEP_JOIN_RIGHT && !any_rejects_nulls(conditions, placement->columns[RIGHT]);
    if (pads_left && pads_right)
        return;
    *type = pads_left || pads_right ? SKEP_JOIN_LEFT : SKEP_JOIN_INNER;
    if (pads_left)
        swap_sides(placement);
}

static bool joins_two_inputs(const SkepExpr *conjunct, const SkepIdMap *one_side)
{
    const SkepExpr *inside = NULL;
    const SkepExpr *outside = NULL;
    return skep_split_equality(conjunct, one_side, &inside, &outside) &&
           skep_expr_has(outside, SKEP_HAS(SKEP_EXPR_ATTRIBUTE));
}

/* Whether the conjunct would become the key of an inner join within `plan`. */
static bool becomes_key(SkepArena *arena, const SkepExpr *conjunct, const SkepPlan *plan)
{
    while (skep_is_equality(conjunct) && plan->kind == SKEP_PLAN_JOIN) {
        const SkepIdMap *left = skep_id_map_of(arena, skep_plan_child(plan, LEFT)->output);
        bool inner = plan->join.type == SKEP_JOIN_INNER;
        if (skep_expr_reads_only(conjunct, left) && skep_join_follows_left(plan))
            plan = skep_plan_child(plan, LEFT);
        else if (inner && !skep_reads_any(conjunct, left))
            plan = skep_plan_child(plan, RIGHT);
        else
            return inner && joins_two_inputs(conjunct, left);
    }
    return false;
}

/* Sends the conjunct to one side if it may go, and otherwise whatever it implies there. */
static bool send(Placement *placement, const SkepExpr *conjunct, size_t side, bool may_fail)
{
    SkepArena *arena = placement->arena;
    SkepExprList *pending = &placement->sides[side].pending;
    if (!skep_is_deterministic(conjunct))
        return false;
    if (skep_expr_reads_only(conjunct, placement->columns[side]) &&
        (may_fail || !skep_can_fail(conjunct) ||
         becomes_key(arena, conjunct, placement->join.children.items[side]))) {
        skep_exprs_add(arena, pending, conjunct);
        return true;
    }
    const SkepExpr *implied =
        skep_implied_on(placement->optimizer, conjunct, placement->columns[side]);
    if (implied != NULL)
        skep_exprs_add_all(arena, pending, skep_conjuncts(arena, implied));
    return false;
}

static void infer(Placement *placement, size_t from, size_t to)
{
    SkepExprList implied =
        skep_implied_by_equalities(placement->optimizer, placement->own,
                                   placement->sides[from].pending, placement->columns[to]);
    SkepExprList *pending = &placement->sides[to].pending;
    if (implied.n > 0)
        *pending = skep_distinct_exprs(placement->arena,
                                       skep_exprs_concat(placement->arena, implied, *pending));
}

static void place_around_inner(Placement *placement, SkepConditions conditions)
{
    SkepArena *arena = placement->arena;
    SkepExprList all = skep_exprs_concat(arena, placement->join.exprs, conditions.pending);
    for (size_t i = 0; i < all.n; i++) {
        const SkepExpr *conjunct = all.items[i];
        if (send(placement, conjunct, LEFT, false) || send(placement, conjunct, RIGHT, false))
            continue;
        bool is_own =
            skep_moves_freely(conjunct) || (skep_is_deterministic(conjunct) &&
                                            joins_two_inputs(conjunct, placement->columns[LEFT]));
        skep_exprs_add(arena, is_own ? &placement->own : &placement->above, conjunct);
    }
    infer(placement, LEFT, RIGHT);
    infer(placement, RIGHT, LEFT);
    SkepExprList later = skep_exprs_concat(arena, conditions.later, placement->own);
    skep_exprs_add_all(arena, &later, placement->above);
    placement->sides[LEFT].later = later;
    placement->sides[RIGHT].later = later;
}

/* For the joins that take each left row and look for its partners. */
static void place_around_lookup(Placement *placement, SkepConditions conditions)
{
    SkepArena *arena = placement->arena;
    const SkepPlan *join = &placement->join;
    bool is_semi = join->join.type == SKEP_JOIN_SEMI;
    size_t n_null_aware = join->join.n_null_aware;
    for (size_t i = 0; i < join->exprs.n; i++) {
        const SkepExpr *conjunct = join->exprs.items[i];
        if (i < n_null_aware || !(send(placement, conjunct, RIGHT, false) ||
                                  (is_semi && send(placement, conjunct, LEFT, false))))
            skep_exprs_add(arena, &placement->own, conjunct);
    }
    bool drops_rows = is_semi || join->join.type == SKEP_JOIN_ANTI;
    for (size_t i = 0; i < conditions.pending.n; i++) {
        const SkepExpr *conjunct = conditions.pending.items[i];
        if (!send(placement, conjunct, LEFT, !drops_rows && placement->above.n == 0))
            skep_exprs_add(arena, &placement->above, conjunct);
    }
    if (n_null_aware == 0) {
        infer(placement, LEFT, RIGHT);
        placement->sides[RIGHT].later = placement->own;
    }
    SkepExprList later = skep_exprs_concat(arena, conditions.later, placement->above);
    if (is_semi) {
        infer(placement, RIGHT, LEFT);
        skep_exprs_add_all(arena, &later, placement->own);
    }
    placement->sides[LEFT].later = later;
}

/* Where among `pending` a LEFT join's rows with a partner are dropped: by a test that a column is
 * NULL which its conjuncts require not to be. -1 if nowhere. */
static ptrdiff_t find_test_for_padding(const Placement *placement, SkepExprList pending)
{
    for (size_t i = 0; i < pending.n && placement->join.join.type == SKEP_JOIN_LEFT; i++) {
        if (!skep_expr_is_call(pending.items[i], "isnull"))
            continue;
        SkepExprList tested = pending.items[i]->children;
        if (tested.items[0]->kind == SKEP_EXPR_ATTRIBUTE &&
            skep_reads_any(tested.items[0], placement->columns[RIGHT]) &&
            any_rejects_nulls((SkepConditions){ .pending = placement->join.exprs },
                              skep_id_map_of(placement->arena, tested)))
            return (ptrdiff_t) i;
    }
    return -1;
}

/* An ANTI join, and NULLs for the right side's columns. That side gives up their ids. */
static const SkepPlan *unmatched_rows(Placement *placement)
{
    SkepArena *arena = placement->arena;
    SkepPlan anti = placement->join;
    const SkepPlan *right = anti.children.items[RIGHT];
    const SkepPlan *copy = skep_copy_plan(placement->optimizer, right);
    anti.join.type = SKEP_JOIN_ANTI;
    anti.children = skep_plans_of(arena, anti.children.items[LEFT], copy, NULL);
    anti.exprs = skep_substitute_all(arena, anti.exprs,
                                     skep_map_by_position(arena, right->output, copy->output));
    return skep_pad_with_nulls(arena, skep_plan_new(arena, &anti), right->output);
}

const SkepPlan *skep_push_into_join(SkepPushdown *pushdown, const SkepPlan *join,
                                    SkepConditions conditions)
{
    SkepArena *arena = pushdown->arena;
    Placement placement = { .optimizer = pushdown->optimizer, .arena = arena, .join = *join };
    for (size_t side = LEFT; side <= RIGHT; side++)
        placement.columns[side] = skep_id_map_of(arena, skep_plan_child(join, side)->output);
    settle_type(&placement, conditions);
    if (find_test_for_padding(&placement, conditions.pending) >= 0)
        return skep_project_new(arena, join->output,
                                skep_push_into(pushdown, unmatched_rows(&placement), conditions));

    SkepPlan *draft = &placement.join;
    if (draft->join.type == SKEP_JOIN_INNER) {
        place_around_inner(&placement, conditions);
    } else if (draft->join.type == SKEP_JOIN_FULL) {
        placement.own = draft->exprs;
        placement.above = conditions.pending;
    } else {
        place_around_lookup(&placement, conditions);
    }
    const SkepPlan *left =
        skep_push_into(pushdown, draft->children.items[LEFT], placement.sides[LEFT]);
    const SkepPlan *right =
        skep_push_into(pushdown, draft->children.items[RIGHT], placement.sides[RIGHT]);
    draft->children = skep_plans_of(arena, left, right, NULL);
    draft->exprs = placement.own;
    const SkepPlan *result = draft->join.type == join->join.type
                                 ? skep_plan_with_inputs(arena, join, placement.own, left, right)
                                 : skep_plan_new(arena, draft);
    return skep_project_new(arena, join->output, skep_filter_new(arena, placement.above, result));
}
