/* sink.h - where a running query's rows go: to a client, a table, or a caller's memory. */
#pragma once

#include "vector/vector.h"

typedef struct SkepSink SkepSink;

typedef enum {
    SKEP_FLOW_MORE,
    SKEP_FLOW_BLOCKED, /* taken, but deliver no more until the query is resumed */
} SkepFlow;

/* A sink embeds this as its first member. */
struct SkepSink {
    /* Takes a batch of at least one row, which it may not keep. Workers call it side by side, each
     * with its own `worker` below the number of execution threads. It may leave in *parcel what it
     * made of the batch. */
    bool (*consume)(SkepSink *sink, size_t worker, const SkepBatch *batch, void **parcel,
                    GError **error);
    /* Hands the parcels back one at a time, in the order of the result. A sink without these two
     * makes no parcels, and sees a sorted result in order, from one worker at a time. */
    SkepFlow (*deliver)(SkepSink *sink, void *parcel);
    void (*discard)(SkepSink *sink, void *parcel);
    /* The last call, made exactly once, on any thread. It takes `error`, NULL for success. The
     * query no longer touches the sink or itself, and may be freed from here on. */
    void (*finish)(SkepSink *sink, GError *error);
};
