/* operator.h - the links of a pipeline, through which batches are pushed.
 *
 * A pipeline is a chain of operators. The first is a source, which has no input and splits its rows
 * into units; the last keeps or delivers what it is given. Several pipelines may end in the same
 * operators, as under a UNION. An operator embeds this struct as its first member. */
#pragma once

#include "exec/step.h"

/* One lane's use of one operator. */
typedef struct {
    const SkepLane *lane;
    void *state;        /* the operator's own; zeroed, and then filled by `open` */
    SkepArena *lasting; /* until the operator is released */
    SkepArena *arena;   /* reset before each call */
    bool again;         /* the input, or a source's unit, is that of the last call */
    bool more;          /* set by the operator to be called again for this input or unit */
    bool waits;         /* set by a source with `more`: not before skep_execution_wake() */
    int64_t n_rows, nanoseconds;
} SkepOperatorCall;

struct SkepOperator {
    SkepOperator *next;
    const SkepPlan *plan; /* that its rows and time count for; or NULL */
    SkepExecution *execution;

    /* Optional. On one thread, before each pipeline that it is part of. A source sets *n_units. */
    bool (*start)(SkepOperator *self, size_t *n_units, GError **error);
    size_t state_size;
    void (*open)(SkepOperator *self, SkepOperatorCall *call); /* optional */
    /* `in` has at least one row. `out` starts empty, may stay so, and need only last until the
     * next call. Vectors may have any layout, and may be narrow. */
    bool (*process)(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in, SkepBatch *out,
                    GError **error);
    /* Optional, for the last operator. */
    bool (*must_wait)(SkepOperator *self, const SkepLane *lane);
    void (*end_unit)(SkepOperator *self, const SkepLane *lane);

    bool serial;            /* its pipelines run on one lane */
    bool sorted;            /* a source whose order means something */
    bool needs_order;       /* rows from a sorted source must come one after the other */
    bool stops_early;       /* the first unit is likely to satisfy it */
    _Atomic bool satisfied; /* it needs no more input */

    SkepOperatorCall **calls; /* for each lane; NULL until the lane has used it */
};

/* Opens the operator for that lane if need be. */
SkepOperatorCall *skep_operator_call(SkepOperator *self, size_t lane);
/* A further arena, which the operator resets when it likes. */
SkepArena *skep_operator_new_arena(SkepOperatorCall *call);
/* Frees every lane's state and arenas. */
void skep_operator_release(SkepOperator *self);

/* Whether this operator, or one after it, needs no more input. */
bool skep_chain_is_satisfied(const SkepOperator *first);

/* A step that runs the chain that begins with `source`. */
SkepStep *skep_pipeline_new(SkepArena *arena, SkepOperator *source);

/* For a source whose units are consecutive rows, and whose state is a uint64_t: the number of rows
 * in this call's batch. Sets call->more. */
size_t skep_source_next_rows(SkepOperatorCall *call, uint64_t n_rows, uint64_t rows_per_unit,
                             uint64_t *first_row);

/* The columns of `batch` at `places`. */
SkepBatch skep_batch_pick(SkepArena *arena, const SkepBatch *batch, const size_t *places,
                          size_t n_places);
SkepBatch skep_batch_slice(SkepArena *arena, const SkepBatch *batch, size_t first_row,
                           size_t n_rows);
SkepBatch skep_batch_new(SkepArena *arena, size_t n_rows, size_t n_columns);
