/* frames.c - finds each row's frame. */
#include "exec/window/frames.h"

#include "eval/evaluator.h"
#include "exec/sort/ordering.h"
#include "functions/bind.h"

static bool has_offset(SkepFrameBound kind)
{
    return kind == SKEP_BOUND_PRECEDING || kind == SKEP_BOUND_FOLLOWING;
}

static bool init_range_edge(SkepContext *context, const SkepExpr *window, const SkepExpr *offset,
                            SkepFrameEdge *edge, GError **error)
{
    const SkepExpr *order = skep_expr_child(window, 1 + window->window.n_partition);
    const SkepExpr *key = skep_expr_child(order, 0);
    bool subtracts = (edge->kind == SKEP_BOUND_PRECEDING) != order->order.descending;
    const SkepExpr *limit = skep_call_new(context, error, subtracts ? "-" : "+", key, offset, NULL);
    edge->order = order->order;
    edge->limit = limit == NULL ? NULL : skep_expand_calls(context, limit, error);
    key = edge->limit == NULL ? NULL : skep_cast_new(context, key, limit->type, error);
    edge->key = key == NULL ? NULL : skep_expand_calls(context, key, error);
    return edge->key != NULL;
}

static bool init_edge(SkepContext *context, const SkepExpr *window, SkepFrameBound kind,
                      size_t offset_index, SkepFrameEdge *edge, GError **error)
{
    *edge = (SkepFrameEdge){ .kind = kind, .by_rows = window->window.by_rows };
    if (!has_offset(kind))
        return true;
    const SkepExpr *offset =
        skep_evaluate_constant(context, skep_expr_child(window, offset_index), error);
    if (offset == NULL)
        return false;
    if (skep_expr_is_null_literal(offset))
        return skep_fail_at(error, SKEP_ERROR_DATATYPE_MISMATCH__UNEXPECTED_NULL, window->span,
                            "The bound of a window's frame must not be NULL.");
    if (!edge->by_rows)
        return init_range_edge(context, window, offset, edge, error);
    edge->offset = skep_vector_integer(offset->value, 0) * (kind == SKEP_BOUND_PRECEDING ? -1 : 1);
    return true;
}

bool skep_frame_init(SkepContext *context, const SkepExpr *window, SkepFrame *frame, GError **error)
{
    const SkepWindowInfo *info = &window->window;
    size_t first_offset = 1 + info->n_partition + info->n_order;
    return init_edge(context, window, info->start, first_offset, &frame->start, error) &&
           init_edge(context, window, info->end, first_offset + has_offset(info->start),
                     &frame->end, error);
}

bool skep_frame_reads_peers(const SkepFrame *frame)
{
    return !frame->start.by_rows && (frame->start.kind == SKEP_BOUND_CURRENT_ROW ||
                                     frame->end.kind == SKEP_BOUND_CURRENT_ROW);
}

static size_t reach_of(const SkepFrameEdge *edge)
{
    bool is_counted =
        edge->by_rows && (has_offset(edge->kind) || edge->kind == SKEP_BOUND_CURRENT_ROW);
    return is_counted ? (size_t) ABS(edge->offset) : SIZE_MAX;
}

size_t skep_frame_reach(const SkepFrame *frame)
{
    return MAX(reach_of(&frame->start), reach_of(&frame->end));
}

/* A start is the first row that is not before the limit, and an end the first that is after it. */
static void search_range(const SkepFrameEdge *edge, bool is_end, const SkepVector *columns,
                         size_t *cursor, const SkepWindowRows *rows, size_t n_rows, uint32_t *found)
{
    const SkepVector *keys = &columns[edge->key_place];
    const SkepVector *limits = &columns[edge->limit_place];
    size_t position = *cursor;
    for (size_t row = 0; row < n_rows; row++) {
        uint32_t own = rows->order[rows->first + row];
        position = MAX(position, rows->partition_starts[row]);
        while (position < rows->partition_ends[row] &&
               skep_order_compare(edge->order, keys, rows->order[position], limits, own) < is_end)
            position++;
        found[row] = (uint32_t) position;
    }
    *cursor = position;
}

static const uint32_t *find_edges(SkepArena *arena, const SkepFrameEdge *edge, bool is_end,
                                  const SkepVector *columns, size_t *cursor,
                                  const SkepWindowRows *rows, size_t n_rows)
{
    if (edge->kind == SKEP_BOUND_UNBOUNDED_PRECEDING)
        return rows->partition_starts;
    if (edge->kind == SKEP_BOUND_UNBOUNDED_FOLLOWING)
        return rows->partition_ends;
    if (!edge->by_rows && edge->kind == SKEP_BOUND_CURRENT_ROW)
        return is_end ? rows->peer_ends : rows->peer_starts;
    uint32_t *found = skep_new_unset(arena, uint32_t, n_rows);
    if (!edge->by_rows) {
        search_range(edge, is_end, columns, cursor, rows, n_rows, found);
        return found;
    }
    for (size_t row = 0; row < n_rows; row++) {
        int64_t position = (int64_t) (rows->first + row) + edge->offset + is_end;
        found[row] =
            (uint32_t) CLAMP(position, rows->partition_starts[row], rows->partition_ends[row]);
    }
    return found;
}

void skep_find_frames(SkepArena *arena, const SkepFrame *frame, const SkepVector *columns,
                      SkepFrameCursor *cursor, SkepWindowRows *rows, size_t n_rows)
{
    const uint32_t *starts =
        find_edges(arena, &frame->start, false, columns, &cursor->start, rows, n_rows);
    const uint32_t *ends =
        find_edges(arena, &frame->end, true, columns, &cursor->end, rows, n_rows);
    uint32_t *later = skep_new_unset(arena, uint32_t, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        later[row] = MAX(starts[row], ends[row]);
    rows->frame_starts = starts;
    rows->frame_ends = later;
}
