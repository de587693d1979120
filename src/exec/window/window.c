/* window.c - WINDOW: stores its input, sorts it by partition and order, and reads it back with the
 * functions' results.
 *
 * Rows are sorted and read a bucket of whole partitions at a time, by lanes side by side. Rows
 * that have stayed whole are read in slices, unless a function must see all rows before its own. */
#include "exec/sort/ranges.h"
#include "exec/window/buckets.h"
#include "exec/window/framed_aggregate.h"
#include "exec/window/frames.h"
#include "exec/window/partitions.h"

#define ROWS_PER_SLICE 32768

typedef struct {
    const SkepExpr *call;
    const SkepWindowFunction *window_function; /* NULL for an aggregate */
    size_t *places;                            /* of its children that are no literals */
    bool reads_frame;
    SkepFrame frame;
} Function;

typedef struct {
    SkepOperator base;
    const SkepBuckets *buckets;
    SkepSortSpec spec; /* the partition's keys, then the order's */
    size_t n_partition_keys;
    bool reads_peers;
    bool reads_far; /* a function could not start at a slice without going over those before */
    Function *functions;
    size_t n_functions;
    SkepExprList outputs;
    const size_t *sources; /* of each output: a stored column, or after those a function */
} Window;

/* One function's progress through a bucket. */
typedef struct {
    SkepCall call;
    SkepFrameCursor frame;
    SkepFramedAggregate *aggregate;
} Progress;

typedef struct {
    SkepArena *arena; /* for the bucket or slice at hand */
    SkepSortedBucket bucket;
    SkepWindowRows rows;
    size_t end; /* of the positions to be read */
    SkepPartitionCursor cursor;
    Progress *progress;
} Lane;

static bool reads_slices(const Window *window)
{
    return skep_buckets_get_whole(window->buckets) != NULL && !window->reads_far;
}

static bool start_reading(SkepOperator *self, size_t *n_units, GError **error)
{
    const Window *window = (Window *) self;
    *n_units = skep_buckets_count(window->buckets);
    if (reads_slices(window))
        *n_units = (skep_buckets_get_whole(window->buckets)->rows.n_rows + ROWS_PER_SLICE - 1) /
                   ROWS_PER_SLICE;
    return true;
}

static void open_lane(SkepOperator *self, SkepOperatorCall *call)
{
    Lane *lane = call->state;
    lane->arena = skep_operator_new_arena(call);
    lane->arena->may_page = true;
}

static Progress start_function(const Window *window, const Function *function, const Lane *lane)
{
    const SkepContext *context = window->base.execution->context;
    SkepArena *arena = lane->arena;
    const SkepVector *columns = lane->bucket.rows.columns;
    SkepExprList children = function->call->children;
    SkepVector *args = skep_new_unset(arena, SkepVector, children.n);
    for (size_t i = 0; i < children.n; i++)
        args[i] = children.items[i]->kind == SKEP_EXPR_LITERAL ? *children.items[i]->value
                                                               : columns[function->places[i]];
    if (function->window_function == NULL)
        return (Progress){ .aggregate = skep_framed_aggregate_new(
                               context, arena, function->call, args,
                               function->frame.start.kind == SKEP_BOUND_UNBOUNDED_PRECEDING) };
    return (Progress){ .call = { .expr = function->call,
                                 .context = context,
                                 .n_args = children.n,
                                 .args = args,
                                 .prepared = function->call->call.implementation->prepared,
                                 .lasting_arena = arena } };
}

/* A lane's slices come in order, so its cursor goes on from one to the next. */
static void confine_to_slice(const Window *window, Lane *lane, size_t slice)
{
    SkepWindowRows *rows = &lane->rows;
    rows->first = slice * ROWS_PER_SLICE;
    lane->end = MIN(rows->first + ROWS_PER_SLICE, rows->n_positions);
    skep_partition_cursor_seek(&lane->cursor, lane->bucket.marks, rows->n_positions, rows->first,
                               window->reads_peers);
    for (size_t i = 0; i < window->n_functions; i++) {
        if (lane->progress[i].aggregate != NULL)
            skep_framed_aggregate_confine(lane->progress[i].aggregate, rows->first, lane->end,
                                          skep_frame_reach(&window->functions[i].frame));
    }
}

static bool start_unit(Window *window, Lane *lane, size_t unit, GError **error)
{
    skep_arena_reset(lane->arena);
    const SkepSortedBucket *whole = skep_buckets_get_whole(window->buckets);
    if (whole != NULL)
        lane->bucket = *whole;
    else if (!skep_buckets_sort(window->buckets, unit, lane->arena, &lane->bucket, error))
        return false;
    lane->end = lane->bucket.rows.n_rows;
    lane->rows = (SkepWindowRows){ lane->bucket.rows.order, lane->end };
    lane->progress = skep_new_unset(lane->arena, Progress, window->n_functions);
    for (size_t i = 0; i < window->n_functions && lane->end > 0; i++)
        lane->progress[i] = start_function(window, &window->functions[i], lane);
    if (reads_slices(window))
        confine_to_slice(window, lane, unit);
    else
        lane->cursor = (SkepPartitionCursor){ 0 };
    return true;
}

static bool compute_function(Window *window, Lane *lane, size_t index, SkepArena *arena,
                             size_t n_rows, SkepVector *out, GError **error)
{
    const Function *function = &window->functions[index];
    Progress *progress = &lane->progress[index];
    if (function->reads_frame)
        skep_find_frames(arena, &function->frame, lane->bucket.rows.columns, &progress->frame,
                         &lane->rows, n_rows);
    if (function->window_function == NULL)
        return skep_framed_aggregate_compute(progress->aggregate, arena, &lane->rows, n_rows, out,
                                             error);
    progress->call.arena = arena;
    progress->call.n_rows = n_rows;
    skep_vector_init(out, arena, function->call->type, n_rows);
    function->window_function->compute(&progress->call, &lane->rows, out);
    return true;
}

static bool read_rows(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                      SkepBatch *out, GError **error)
{
    Window *window = (Window *) self;
    Lane *lane = call->state;
    if (!call->again && !start_unit(window, lane, call->lane->unit, error))
        return false;
    SkepWindowRows *rows = &lane->rows;
    size_t n_rows = MIN(lane->end - rows->first, SKEP_VECTOR_SIZE);
    if (n_rows == 0)
        return true;
    skep_describe_rows(call->arena, lane->bucket.marks, window->reads_peers, &lane->cursor, rows,
                       n_rows);
    SkepVector *results = skep_new_unset(call->arena, SkepVector, window->n_functions);
    for (size_t i = 0; i < window->n_functions; i++) {
        if (!compute_function(window, lane, i, call->arena, n_rows, &results[i], error))
            return false;
    }

    const SkepStoredRows *stored = &lane->bucket.rows;
    *out = skep_batch_new(call->arena, n_rows, window->outputs.n);
    for (size_t i = 0; i < window->outputs.n; i++) {
        size_t source = window->sources[i];
        out->columns[i] = source >= stored->n_columns
                              ? results[source - stored->n_columns]
                              : skep_vector_select(call->arena, &stored->columns[source],
                                                   rows->order + rows->first, n_rows);
    }
    rows->first += n_rows;
    call->more = rows->first < lane->end;
    return true;
}

/* Planning. */

static size_t place_of(SkepArena *arena, SkepExprList *stored, const SkepExpr *expr)
{
    if (expr->kind == SKEP_EXPR_SORT_ORDER)
        expr = skep_expr_child(expr, 0);
    ptrdiff_t known = skep_exprs_find(*stored, expr);
    if (known >= 0)
        return (size_t) known;
    skep_exprs_add(arena, stored, expr);
    return stored->n - 1;
}

static void place_edge(SkepArena *arena, SkepExprList *stored, SkepFrameEdge *edge)
{
    if (edge->limit == NULL)
        return;
    edge->limit_place = place_of(arena, stored, edge->limit);
    edge->key_place = place_of(arena, stored, edge->key);
}

static bool plan_function(SkepPlanner *planner, Window *window, const SkepExpr *over,
                          SkepExprList *stored, GError **error)
{
    SkepArena *arena = planner->arena;
    Function *function = &window->functions[window->n_functions++];
    function->call = skep_expr_child(over, 0);
    function->window_function = function->call->call.implementation->window_function;
    function->places = skep_new_array(arena, size_t, function->call->children.n);
    for (size_t i = 0; i < function->call->children.n; i++) {
        if (skep_expr_child(function->call, i)->kind != SKEP_EXPR_LITERAL)
            function->places[i] = place_of(arena, stored, skep_expr_child(function->call, i));
    }
    const SkepWindowFunction *own = function->window_function;
    window->reads_peers |= own != NULL && own->reads_peers;
    function->reads_frame = own == NULL || own->reads_frame;
    if (!function->reads_frame)
        return true;
    if (!skep_frame_init(planner->context, over, &function->frame, error))
        return false;
    place_edge(arena, stored, &function->frame.start);
    place_edge(arena, stored, &function->frame.end);
    window->reads_peers |= skep_frame_reads_peers(&function->frame);
    return true;
}

static bool reads_far(const Function *function)
{
    if (function->window_function != NULL && function->call->call.ignore_nulls)
        return true;
    return function->reads_frame && skep_frame_reach(&function->frame) > ROWS_PER_SLICE / 4;
}

static SkepExprList sort_orders(SkepArena *arena, const SkepExpr *over)
{
    SkepExprList orders = { 0 };
    for (size_t i = 0; i < over->window.n_partition + over->window.n_order; i++) {
        const SkepExpr *key = skep_expr_child(over, 1 + i);
        if (i < over->window.n_partition)
            key = skep_sort_order_new(arena, key, (SkepOrder){ .nulls_first = true });
        skep_exprs_add(arena, &orders, key);
    }
    return orders;
}

/* A filter on a partition's key drops whole partitions. */
static const SkepSideways *filters_for_child(SkepArena *arena, const SkepExpr *over,
                                             const SkepSideways *filters)
{
    SkepExprList keys = { 0 };
    for (size_t i = 1; i <= over->window.n_partition; i++) {
        if (skep_expr_child(over, i)->kind == SKEP_EXPR_ATTRIBUTE)
            skep_exprs_add(arena, &keys, skep_expr_child(over, i));
    }
    return skep_sideways_through(arena, filters, keys, keys);
}

/* Rows that have spilled are taken in sets of whole partitions, each by a copy of `model`. */
typedef struct {
    SkepRanges ranges;
    Window model;
} WindowPlan;

static void add_reading(SkepPlanner *planner, const SkepRanges *ranges, const SkepBuckets *buckets)
{
    Window *window = skep_operator_new(planner, sizeof(Window),
                                       (SkepOperator){ .next = ranges->consumer,
                                                       .plan = ranges->plan,
                                                       .start = start_reading,
                                                       .state_size = sizeof(Lane),
                                                       .open = open_lane,
                                                       .process = read_rows });
    SkepOperator base = window->base;
    *window = ((const WindowPlan *) ranges)->model;
    window->base = base;
    window->buckets = buckets;
    skep_add_pipeline(planner, &window->base);
}

static void plan_stored(SkepPlanner *planner, const SkepRanges *ranges, SkepStore *store)
{
    const Window *model = &((const WindowPlan *) ranges)->model;
    add_reading(planner, ranges,
                skep_add_bucketing(planner, ranges->plan, store, model->spec,
                                   model->n_partition_keys, model->reads_peers));
}

/* One partition that is too large for memory. It is sorted on disk into a store that may page.
 * Frames only move forward, so the functions then read that nearly in order. */
static bool plan_large_partition(SkepPlanner *planner, const SkepRanges *ranges, SkepStore *store,
                                 SkepSpill *spill, SkepSpillBlocks blocks, GError **error)
{
    const Window *model = &((const WindowPlan *) ranges)->model;
    size_t n_skipped = model->n_partition_keys;
    SkepSortSpec order = {
        skep_exprs_slice(model->spec.orders, n_skipped, model->spec.orders.n - n_skipped),
        model->spec.places + n_skipped,
    };
    skep_store_allow_paging(store);
    SkepDemand demand = { ranges->columns, skep_store_get_operator(store) };
    if (!skep_add_spill_sorting(planner, ranges->plan, order, spill, blocks, demand, error))
        return false;
    skep_store_add_completion(planner, store);
    add_reading(planner, ranges,
                skep_add_sorted_bucket(planner, ranges->plan, store, order, model->reads_peers));
    return true;
}

static bool plan_partition(SkepPlanner *planner, const SkepRanges *ranges, SkepSpill *spill,
                           SkepSpillBlocks blocks, GError **error)
{
    SkepStore *store = skep_store_new(planner, ranges->plan, ranges->columns);
    if (blocks.footprint <= skep_spill_threshold(planner->execution, 0)) {
        skep_store_add_loading(planner, store, spill, blocks);
        plan_stored(planner, ranges, store);
    } else if (!plan_large_partition(planner, ranges, store, spill, blocks, error)) {
        return false;
    }
    skep_add_release(planner, store, skep_store_release);
    return true;
}

bool skep_plan_window(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    SkepArena *arena = planner->arena;
    const SkepPlan *child = skep_plan_child(plan, 0);
    const SkepExpr *first = skep_expr_without_alias(plan->exprs.items[0]);
    WindowPlan *planned = skep_new(arena, WindowPlan);
    Window *window = &planned->model;
    SkepExprList stored = skep_columns_among(arena, demand.columns, child->output);
    window->spec = skep_sort_spec_new(arena, sort_orders(arena, first), &stored);
    window->n_partition_keys = first->window.n_partition;
    window->functions = skep_new_array(arena, Function, plan->exprs.n);
    for (size_t i = 0; i < plan->exprs.n; i++) {
        if (!plan_function(planner, window, skep_expr_without_alias(plan->exprs.items[i]), &stored,
                           error))
            return false;
    }
    window->reads_far = !planner->context->fast_paths;
    for (size_t i = 0; i < window->n_functions; i++)
        window->reads_far |= reads_far(&window->functions[i]);
    window->outputs = demand.columns;
    window->sources =
        skep_column_places(arena, demand.columns, skep_exprs_concat(arena, stored, plan->exprs));

    SkepSortSpec partitioning = window->spec;
    partitioning.orders.n = window->n_partition_keys;
    planned->ranges =
        (SkepRanges){ plan, stored, partitioning, demand.consumer, plan_stored, plan_partition };
    SkepStore *store = skep_store_new(planner, plan, stored);
    skep_store_allow_grouping(planner, &planned->ranges, store);
    if (!skep_store_add_input(planner, store, child,
                              filters_for_child(arena, first, demand.filters), error))
        return false;
    skep_add_groups(planner, &planned->ranges, store);
    return true;
}
