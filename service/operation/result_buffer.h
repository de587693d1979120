/* result_buffer.h - the rows of a result that are kept, and the client's cursor in them.
 *
 * Rows that were fetched stay, for FETCH_FIRST and FETCH_PRIOR, until newer ones need their room.
 * The oldest rows may lie in a spool file instead of memory. The buffer does no I/O and has no
 * lock: it describes a transfer, which the caller makes with its own lock released. */
#pragma once

#include "service/operation/spool.h"
#include "thrift/hs2/row_set.h"

typedef struct SkepResultBuffer SkepResultBuffer;

typedef struct {
    SkepTFetchOrientation orientation; /* NEXT, PRIOR or FIRST */
    size_t max_rows;
    bool takes_fewer; /* than max_rows, though more will come; but never none */
} SkepFetch;

typedef enum {
    SKEP_FETCH_DONE,
    SKEP_FETCH_NEEDS_ROWS,
    SKEP_FETCH_NEEDS_SPOOL, /* see skep_result_buffer_plan_read() */
    SKEP_FETCH_FAILED,
} SkepFetchStatus;

SkepResultBuffer *skep_result_buffer_new(size_t capacity);
void skep_result_buffer_free(SkepResultBuffer *buffer);

/* Takes the chunk, however full the buffer is. */
void skep_result_buffer_add(SkepResultBuffer *buffer, SkepRowChunk *chunk);
void skep_result_buffer_complete(SkepResultBuffer *buffer);

/* The producer should pause when the buffer is full, and go on once it is half empty. */
bool skep_result_buffer_is_full(const SkepResultBuffer *buffer);
bool skep_result_buffer_is_half_empty(const SkepResultBuffer *buffer);
size_t skep_result_buffer_resident_bytes(const SkepResultBuffer *buffer);

/* Moves the cursor and fills `rows` only if it is DONE. */
SkepFetchStatus skep_result_buffer_fetch(SkepResultBuffer *buffer, const SkepFetch *fetch,
                                         SkepTRowSet *rows, GError **error);

/* What the last fetch lacked, and all that is only in memory. */
SkepTransfer *skep_result_buffer_plan_read(const SkepResultBuffer *buffer);
SkepTransfer *skep_result_buffer_plan_write(const SkepResultBuffer *buffer);
void skep_result_buffer_apply(SkepResultBuffer *buffer, const SkepTransfer *transfer);
