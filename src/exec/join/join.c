/* join.c - plans a JOIN: takes keys from its condition, and lays out what each side must give. */
#include "exec/join/join.h"

#include "exec/join/key_filters.h"
#include "optimizer/properties.h"

typedef struct {
    const SkepPlan *plan;
    const SkepIdMap *attributes;
    SkepExprList columns; /* to be computed: attributes that go on, then whatever else is needed */
    const SkepSideways *filters;
} Side;

typedef struct {
    SkepPlanner *planner;
    SkepArena *arena;
    const SkepPlan *plan;
    Side probe, build;
} JoinPlanning;

/* A condition, split into equalities between the sides and the rest. */
typedef struct {
    SkepJoinKey *keys;
    size_t *key_places; /* on the probe side */
    size_t n_keys;
    SkepExprList residual;
    const SkepBand *band; /* or NULL */
} Condition;

static size_t need_column(SkepArena *arena, Side *side, const SkepExpr *expr)
{
    ptrdiff_t known = skep_exprs_find(side->columns, expr);
    if (known < 0)
        skep_exprs_add(arena, &side->columns, expr);
    return known >= 0 ? (size_t) known : side->columns.n - 1;
}

static bool belongs_to(const SkepExpr *expr, const Side *side)
{
    return skep_expr_reads_only(expr, side->attributes) &&
           !skep_expr_has(expr, SKEP_HAS_NONDETERMINISTIC);
}

static bool stored_alike(const SkepType *a, const SkepType *b)
{
    if (a->id == SKEP_TYPE_DECIMAL && b->id == SKEP_TYPE_DECIMAL)
        return a->scale == b->scale && a->physical == b->physical;
    return skep_type_same_shape(a, b);
}

/* The two values that a conjunct compares, if one is from each side. */
typedef struct {
    const SkepExpr *probe, *build;
    bool build_is_first;
} Compared;

static bool find_compared(const JoinPlanning *planning, const SkepExpr *conjunct, Compared *found)
{
    bool swapped = !belongs_to(skep_expr_child(conjunct, 0), &planning->probe) ||
                   !belongs_to(skep_expr_child(conjunct, 1), &planning->build);
    *found = (Compared){ skep_expr_child(conjunct, swapped), skep_expr_child(conjunct, !swapped),
                         swapped };
    return belongs_to(found->probe, &planning->probe) &&
           belongs_to(found->build, &planning->build) &&
           stored_alike(found->probe->type, found->build->type);
}

static bool add_key(JoinPlanning *planning, Condition *condition, const SkepExpr *conjunct)
{
    bool null_safe = skep_expr_is_call(conjunct, "<=>");
    Compared values;
    if ((!null_safe && !skep_expr_is_call(conjunct, "=")) ||
        !find_compared(planning, conjunct, &values))
        return false;
    condition->key_places[condition->n_keys] =
        need_column(planning->arena, &planning->probe, values.probe);
    condition->keys[condition->n_keys++] =
        (SkepJoinKey){ need_column(planning->arena, &planning->build, values.build), null_safe };
    return true;
}

static SkepBandValue need_value(SkepArena *arena, Side *side, const SkepExpr *expr)
{
    bool is_tried = skep_expr_has(expr, SKEP_HAS_FALLIBLE);
    if (is_tried)
        expr = skep_expr_of(arena, SKEP_EXPR_TRY, skep_exprs_of(arena, expr, NULL));
    return (SkepBandValue){ expr, need_column(arena, side, expr), is_tried };
}

static void add_edge(JoinPlanning *planning, SkepBand *band, const SkepExpr *conjunct)
{
    bool rises = skep_expr_is_call(conjunct, "<") || skep_expr_is_call(conjunct, "<=");
    bool falls = skep_expr_is_call(conjunct, ">") || skep_expr_is_call(conjunct, ">=");
    Compared values;
    if ((!rises && !falls) || !find_compared(planning, conjunct, &values) ||
        !skep_band_takes(values.build->type))
        return;
    SkepBandEdge *edge = rises == values.build_is_first ? &band->start : &band->reach;
    if (edge->build.expr == NULL)
        *edge = (SkepBandEdge){ need_value(planning->arena, &planning->build, values.build),
                                need_value(planning->arena, &planning->probe, values.probe) };
}

static const SkepBand *find_band(JoinPlanning *planning, SkepExprList conjuncts)
{
    if (!planning->planner->context->fast_paths || skep_has_at_most_one_row(planning->build.plan))
        return NULL;
    SkepBand *band = skep_new(planning->arena, SkepBand);
    for (size_t i = 0; i < conjuncts.n; i++)
        add_edge(planning, band, conjuncts.items[i]);
    return band->start.build.expr != NULL || band->reach.build.expr != NULL ? band : NULL;
}

static Condition split_condition(JoinPlanning *planning, SkepExprList conjuncts)
{
    SkepArena *arena = planning->arena;
    Condition condition = { skep_new_array(arena, SkepJoinKey, conjuncts.n),
                            skep_new_array(arena, size_t, conjuncts.n) };
    for (size_t i = 0; i < conjuncts.n; i++) {
        if (!add_key(planning, &condition, conjuncts.items[i]))
            skep_exprs_add(arena, &condition.residual, conjuncts.items[i]);
    }
    SkepExprList read = skep_columns_with(arena, (SkepExprList){ 0 }, condition.residual);
    for (size_t i = 0; i < read.n; i++) {
        Side *side =
            belongs_to(read.items[i], &planning->probe) ? &planning->probe : &planning->build;
        need_column(arena, side, read.items[i]);
    }
    return condition;
}

/* Where attributes stand among the probe side's columns, then the build side's; else after both. */
static size_t *find_places(const JoinPlanning *planning, SkepExprList attributes)
{
    SkepExprList all =
        skep_exprs_concat(planning->arena, planning->probe.columns, planning->build.columns);
    size_t *places = skep_column_places(planning->arena, attributes, all);
    for (size_t i = 0; i < attributes.n; i++)
        places[i] = MIN(places[i], all.n);
    return places;
}

/* Once both sides' columns are settled, and the store's steps are added. */
static bool make_matcher(const JoinPlanning *planning, const SkepJoin *join, Condition condition,
                         SkepMatcher *matcher, GError **error)
{
    SkepExprList read = skep_columns_with(planning->arena, (SkepExprList){ 0 }, condition.residual);
    *matcher = (SkepMatcher){
        .key_places = condition.key_places,
        .residual_places = find_places(planning, read),
        .n_residual_columns = read.n,
        .tests_only =
            condition.residual.n == 0 && !join->gives_pairs && join->of_build == SKEP_GIVES_NOTHING,
    };
    SkepJoinIndex model = { .keys = condition.keys,
                            .n_keys = condition.n_keys,
                            .band = condition.band };
    skep_matcher_add_index(matcher, planning->planner, planning->plan, join->store, &model);
    if (condition.residual.n == 0)
        return true;
    matcher->residual =
        skep_program_new(planning->planner->context, condition.residual, read, error);
    return matcher->residual != NULL;
}

/* The conjuncts under which an IN's mark is not FALSE: its equalities may be NULL too. */
static SkepExprList loosen_equalities(SkepArena *arena, const SkepPlan *plan)
{
    size_t n_null_aware = plan->join.n_null_aware;
    SkepExprList conjuncts = skep_exprs_copy(
        arena, skep_exprs_slice(plan->exprs, n_null_aware, plan->exprs.n - n_null_aware));
    for (size_t i = 0; i < n_null_aware; i++) {
        SkepExprList choices =
            skep_exprs_of(arena, plan->exprs.items[i], skep_literal_boolean(arena, true), NULL);
        skep_exprs_add(arena, &conjuncts, skep_expr_of(arena, SKEP_EXPR_COALESCE, choices));
    }
    return conjuncts;
}

static void describe_type(SkepJoin *join, SkepJoinType type, bool builds_left)
{
    static const SkepJoinGives of_left[] = {
        [SKEP_JOIN_LEFT] = SKEP_GIVES_UNMATCHED, [SKEP_JOIN_FULL] = SKEP_GIVES_UNMATCHED,
        [SKEP_JOIN_SEMI] = SKEP_GIVES_MATCHED,   [SKEP_JOIN_ANTI] = SKEP_GIVES_UNMATCHED,
        [SKEP_JOIN_MARK] = SKEP_GIVES_MARKED,    [SKEP_JOIN_SINGLE] = SKEP_GIVES_UNMATCHED,
    };
    bool keeps_right = type == SKEP_JOIN_RIGHT || type == SKEP_JOIN_FULL;
    SkepJoinGives of_right = keeps_right ? SKEP_GIVES_UNMATCHED : SKEP_GIVES_NOTHING;
    join->gives_pairs = type != SKEP_JOIN_SEMI && type != SKEP_JOIN_ANTI && type != SKEP_JOIN_MARK;
    join->at_most_one = type == SKEP_JOIN_SINGLE;
    join->of_probe = builds_left ? of_right : of_left[type];
    join->of_build = builds_left ? of_left[type] : of_right;
}

/* A filter from above goes on to a side that is never padded with NULLs. Where only matches count,
 * a filter on one side's key holds for the other's too. */
static void pass_filters(JoinPlanning *planning, const SkepJoin *join, Condition condition,
                         const SkepSideways *filters)
{
    Side *probe = &planning->probe;
    Side *build = &planning->build;
    bool pads_probe = join->gives_pairs && join->of_build == SKEP_GIVES_UNMATCHED;
    bool pads_build = join->gives_pairs && join->of_probe == SKEP_GIVES_UNMATCHED;
    bool only_matches = MAX(join->of_probe, join->of_build) <= SKEP_GIVES_MATCHED;
    for (const SkepSideways *each = filters; each != NULL; each = each->next) {
        const SkepExpr *column = skep_id_map_get(probe->attributes, each->attribute_id);
        if (column != NULL && !pads_probe)
            probe->filters =
                skep_sideways_add(planning->arena, probe->filters, column, each->offer);
        column = skep_id_map_get(build->attributes, each->attribute_id);
        if (column != NULL && !pads_build)
            build->filters =
                skep_sideways_add(planning->arena, build->filters, column, each->offer);
        for (size_t i = 0; only_matches && i < condition.n_keys; i++) {
            const SkepExpr *probe_key = probe->columns.items[condition.key_places[i]];
            const SkepExpr *build_key = build->columns.items[condition.keys[i].column];
            if (probe_key->kind == SKEP_EXPR_ATTRIBUTE && probe_key->id == each->attribute_id)
                build->filters =
                    skep_sideways_add(planning->arena, build->filters, build_key, each->offer);
            if (build_key->kind == SKEP_EXPR_ATTRIBUTE && build_key->id == each->attribute_id)
                probe->filters =
                    skep_sideways_add(planning->arena, probe->filters, probe_key, each->offer);
        }
    }
}

static void offer_filters(JoinPlanning *planning, const SkepJoin *join, Condition condition)
{
    if (join->of_probe > SKEP_GIVES_MATCHED || !planning->planner->context->fast_paths)
        return;
    SkepArena *arena = planning->arena;
    Side *probe = &planning->probe;
    SkepOfferedFilter **offers = skep_new_array(arena, SkepOfferedFilter *, condition.n_keys);
    for (size_t i = 0; i < condition.n_keys; i++) {
        offers[i] = skep_offered_filter_new(arena, condition.keys[i].null_safe);
        probe->filters = skep_sideways_add(
            arena, probe->filters, probe->columns.items[condition.key_places[i]], offers[i]);
    }
    skep_add_key_filters(planning->planner, planning->plan, join->store, join->matcher.index,
                         offers);
}

static Side new_side(SkepArena *arena, const SkepPlan *plan, SkepExprList demanded)
{
    return (Side){ plan, skep_id_map_of(arena, plan->output),
                   skep_columns_among(arena, demanded, plan->output) };
}

/* Returns whether the IN's equalities need a matcher of their own. */
static bool find_null_aware_keys(JoinPlanning *planning, SkepJoin *join)
{
    const SkepPlan *plan = planning->plan;
    Condition equalities =
        split_condition(planning, skep_exprs_slice(plan->exprs, 0, plan->join.n_null_aware));
    join->null_aware = equalities.keys;
    join->null_aware_places = equalities.key_places;
    join->n_null_aware = equalities.n_keys;
    join->marks_nulls = plan->join.n_null_aware > 0;
    /* One that is no key may be NULL for any pair. */
    join->build_has_null = equalities.residual.n > 0;
    return join->marks_nulls && (plan->exprs.n > 1 || equalities.residual.n > 0);
}

bool skep_plan_join(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    SkepArena *arena = planner->arena;
    bool builds_left = plan->join.build == SKEP_SIDE_LEFT && plan->join.type != SKEP_JOIN_SINGLE &&
                       plan->join.n_null_aware == 0;
    JoinPlanning planning = {
        planner, arena, plan, new_side(arena, skep_plan_child(plan, builds_left), demand.columns),
        new_side(arena, skep_plan_child(plan, !builds_left), demand.columns)
    };
    SkepJoin *join = skep_join_operator_new(planner, plan, demand.consumer);
    describe_type(join, plan->join.type, builds_left);
    Condition condition = split_condition(&planning, plan->exprs);
    if (condition.n_keys == 0)
        condition.band = find_band(&planning, condition.residual);
    bool matches_nulls = find_null_aware_keys(&planning, join);
    Condition loose = { 0 };
    if (matches_nulls)
        loose = split_condition(&planning, loosen_equalities(arena, plan));
    join->output = demand.columns;
    join->places = find_places(&planning, demand.columns);
    join->probe_columns = planning.probe.columns;
    join->stored_columns = planning.build.columns;
    pass_filters(&planning, join, condition, demand.filters);

    join->store = skep_store_new(planner, plan, join->stored_columns);
    skep_join_allow_spilling(planner, join, condition.keys, condition.key_places, condition.n_keys);
    if (!skep_store_add_input(planner, join->store, planning.build.plan, planning.build.filters,
                              error) ||
        !make_matcher(&planning, join, condition, &join->matcher, error))
        return false;
    join->null_matcher = matches_nulls ? skep_new(arena, SkepMatcher) : NULL;
    if (matches_nulls && !make_matcher(&planning, join, loose, join->null_matcher, error))
        return false;
    offer_filters(&planning, join, condition);
    skep_add_job(planner, plan, join, skep_join_prepare, NULL);

    SkepDemand of_probe = { .consumer = &join->base, .filters = planning.probe.filters };
    if (!skep_plan_computed(planner, NULL, planning.probe.plan, planning.probe.columns, of_probe,
                            error))
        return false;
    skep_join_add_end(planner, join);
    skep_add_planning(planner, join, skep_join_plan_spilled);
    skep_add_release(planner, join->store, skep_store_release);
    return true;
}
