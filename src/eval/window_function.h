/* window_function.h - how a function that exists only over windows sees the rows.
 *
 * The operator sorts its input, and asks for the results at up to SKEP_VECTOR_SIZE neighbouring
 * positions in that order. They may span several partitions. All ends are exclusive. */
#pragma once

#include "eval/function.h"

typedef struct {
    const uint32_t *order; /* the input row at each position */
    /* Whole partitions. One thread works through a stretch of them in order, which under IGNORE
     * NULLS is all. The call's `local` and `lasting_arena` last as long as that takes. */
    size_t n_positions;
    size_t first; /* the position of the call's first row */

    /* One for each row of the call. Peers are rows that are equal in the window's order. */
    uint32_t *partition_starts, *partition_ends;
    uint32_t *peer_starts, *peer_ends, *peer_numbers; /* numbers count from 1 in each partition */
    const uint32_t *frame_starts, *frame_ends;        /* an empty frame ends where it starts */
} SkepWindowRows;

struct SkepWindowFunction {
    /* call->args have a value for each input row, in any layout and perhaps narrow. */
    void (*compute)(SkepCall *call, const SkepWindowRows *rows, SkepVector *out);
    bool reads_peers;
    bool reads_frame;
};
