/* verdicts.h - runs a step on the values that a column can have, instead of on its rows.
 *
 * That pays when the rows outnumber the values: the slots of a dictionary, or a narrow range of
 * integers. It suits only a step that reads one column, cannot fail and is deterministic. */
#pragma once

#include "storage/scan/internal.h"

/* A step as one thread runs it. */
typedef struct {
    const SkepScanStep *step;
    const SkepContext *context;
    SkepEvaluator *evaluator; /* NULL for a filter */
    SkepVector *arguments;
} SkepStepRunner;

/* Lists the rows of the runner's arguments that pass. */
bool skep_step_run(SkepStepRunner *runner, SkepArena *arena, size_t n_rows, const uint32_t **passed,
                   size_t *n_passed, GError **error);

/* Starts as zeros. */
typedef struct {
    uint64_t dictionary_id;
    size_t n_rows_seen;
    size_t n_judged, n_passed;
    uint32_t first_passed, last_passed;
    uint64_t *bits;           /* a buffer, which the owner frees */
    SkepRuntimeFilter filter; /* over codes */
} SkepSlotVerdicts;

/* For `n_rows` more rows of `coded`, whose codes lie below `n_needed`. Sets *are_known if the
 * filter now covers those; it does not while there are too few rows to pay for that. */
bool skep_judge_slots(SkepSlotVerdicts *verdicts, SkepStepRunner *runner, const SkepVector *coded,
                      size_t n_needed, size_t n_rows, bool *are_known, GError **error);

/* Starts as zeros. */
typedef struct {
    size_t n_rows_seen;   /* since the table was made */
    SkepValueTable table; /* its verdicts are a buffer, which the owner frees */
} SkepRangeVerdicts;

/* Likewise for `n_rows` rows of a block of integers of this type. */
bool skep_judge_range(SkepRangeVerdicts *verdicts, SkepStepRunner *runner, const SkepType *type,
                      const SkepPacked *block, size_t n_rows, bool *are_known, GError **error);
