/* scan.h - reads a relation in parallel, through the cache or around it, applying filters first.
 *
 * Order: new and any add_filter while planning; start, once the joins' filters are complete; then
 * each thread takes a cursor and reads morsels. Morsels are numbered in the order of the rows. */
#pragma once

#include "storage/relation.h"
#include "vector/runtime_filter.h"

typedef struct SkepScan SkepScan;
typedef struct SkepScanCursor SkepScanCursor;

/* For a SCAN node. It lives in the context's arena, and so do the lasting strings that it gives. */
SkepScan *skep_scan_new(SkepContext *context, const SkepPlan *plan, GError **error);
/* On one of the node's attributes. The scan may ignore a filter that drops too little. */
void skep_scan_add_filter(SkepScan *scan, uint32_t attribute_id, const SkepRuntimeFilter *filter);

/* Runs on a worker, so it leaves the context's arena alone. It may be called again, once all
 * cursors are freed, to read the relation anew. */
bool skep_scan_start(SkepScan *scan, size_t *n_morsels, GError **error);

/* After each start: fetches from an object store what the morsels need, a little ahead of them. */
void skep_scan_read_ahead(SkepScan *scan, SkepWaker waker);
void skep_scan_stop_reading_ahead(SkepScan *scan);
/* Whether the morsel's bytes are there, as they must be before a cursor seeks it. If not, the waker
 * will be called. With `may_be_last`, later morsels are not fetched yet. */
bool skep_scan_is_ready(SkepScan *scan, size_t morsel, bool may_be_last);

SkepScanCursor *skep_scan_cursor_new(SkepScan *scan);
void skep_scan_cursor_free(SkepScanCursor *cursor);
bool skep_scan_cursor_seek(SkepScanCursor *cursor, size_t morsel, GError **error);
/* The morsel's next rows that pass all the node's conjuncts, as its `columns`; none at its end. */
bool skep_scan_cursor_next(SkepScanCursor *cursor, SkepBatch *batch, GError **error);
