/* frames.h - finds each row's frame. Within a partition, neither end ever moves back. */
#pragma once

#include "eval/window_function.h"

typedef struct {
    SkepFrameBound kind;
    bool by_rows;
    int64_t offset; /* ROWS: from the current row, negative before it */
    /* RANGE with an offset: the bound for each row, and the order's key in that type. */
    const SkepExpr *limit, *key;
    size_t limit_place, key_place; /* among the stored columns; the operator sets them */
    SkepOrder order;
} SkepFrameEdge;

typedef struct {
    SkepFrameEdge start, end;
} SkepFrame;

/* Where the searches for RANGE bounds stand. Zeroed at a bucket's start. */
typedef struct {
    size_t start, end;
} SkepFrameCursor;

bool skep_frame_init(SkepContext *context, const SkepExpr *window, SkepFrame *frame,
                     GError **error);
bool skep_frame_reads_peers(const SkepFrame *frame);
/* How many rows from its own a row's frame may reach; SIZE_MAX if that depends on the rows. */
size_t skep_frame_reach(const SkepFrame *frame);

/* Sets the frames of rows whose partitions and peers are described. */
void skep_find_frames(SkepArena *arena, const SkepFrame *frame, const SkepVector *columns,
                      SkepFrameCursor *cursor, SkepWindowRows *rows, size_t n_rows);
