/* sieve.c - runs a scan's steps over blocks, those that drop the most for their cost first. */
#include "storage/scan/sieve.h"

#include "storage/scan/verdicts.h"

#define BLOCKS_BETWEEN_SORTS 8
/* An optional step that lets this share through rests for a while. */
#define USELESS_PASS_RATE 0.85
#define RESTING_BLOCKS 48

/* Rough costs, in cycles for a row. */
#define BOUNDS_COST 0.1
#define BITMAP_COST 1.0
#define BLOOM_COST 6.0
#define DECODING_COST 4.0

typedef struct {
    const SkepScanStep *step;
    SkepStepRunner runner;
    bool may_judge_ahead;
    SkepSlotVerdicts slots;
    SkepRangeVerdicts range;
    double cost;
    double n_in, n_out; /* fading, so that they follow the data */
    double rank;
    size_t rests_until;
} Stage;

struct SkepSieve {
    const SkepScan *scan;
    Stage **stages;
    size_t n_stages;
    size_t n_movable; /* the first ones */
    size_t n_blocks;
    SkepRowSet places;
};

static double own_cost(const SkepScanStep *step)
{
    if (step->filter == NULL)
        return step->cost;
    if (step->filter->bloom != NULL)
        return BLOOM_COST;
    return step->filter->bitmap != NULL ? BITMAP_COST : BOUNDS_COST;
}

static void free_verdicts(void *data)
{
    Stage *stage = data;
    skep_buffer_free(stage->slots.bits);
    skep_buffer_free(stage->range.table.verdicts);
}

static void add_stage(SkepSieve *sieve, const SkepScanStep *step, SkepArena *lasting)
{
    Stage *stage = skep_arena_own(lasting, skep_new(lasting, Stage), free_verdicts);
    stage->step = step;
    stage->runner = (SkepStepRunner){
        .step = step,
        .context = sieve->scan->context,
        .evaluator = step->program == NULL ? NULL : skep_evaluator_new(step->program, lasting),
        .arguments = skep_new_array(lasting, SkepVector, step->n_columns),
    };
    stage->may_judge_ahead = step->n_columns == 1 && !step->keeps_place;
    stage->cost = own_cost(step);
    sieve->stages[sieve->n_stages++] = stage;
}

/* By the cost of dropping one row. Sorting by insertion suits a list that is nearly in order. */
static void sort_stages(SkepSieve *sieve)
{
    for (size_t i = 0; i < sieve->n_movable; i++) {
        Stage *stage = sieve->stages[i];
        double pass_rate = (stage->n_out + 8) / (stage->n_in + 16);
        stage->rank = stage->cost / MAX(1 - pass_rate, 0.001);
        if (stage->step->is_optional && pass_rate > USELESS_PASS_RATE &&
            stage->cost >= BITMAP_COST &&
            stage->rests_until + BLOCKS_BETWEEN_SORTS <= sieve->n_blocks)
            stage->rests_until = sieve->n_blocks + RESTING_BLOCKS;
        if (stage->n_in > 4 * SKEP_VECTOR_SIZE) {
            stage->n_in /= 2;
            stage->n_out /= 2;
        }
        size_t place = i;
        for (; place > 0 && sieve->stages[place - 1]->rank > stage->rank; place--)
            sieve->stages[place] = sieve->stages[place - 1];
        sieve->stages[place] = stage;
    }
}

SkepSieve *skep_sieve_new(const SkepScan *scan, SkepArena *lasting)
{
    SkepSieve *sieve = skep_new(lasting, SkepSieve);
    sieve->scan = scan;
    sieve->stages = skep_new_array(lasting, Stage *, scan->n_steps);
    for (size_t i = 0; i < scan->n_steps; i++) {
        if (!scan->steps[i].keeps_place && !scan->steps[i].is_settled)
            add_stage(sieve, &scan->steps[i], lasting);
    }
    sieve->n_movable = sieve->n_stages;
    for (size_t i = 0; i < scan->n_steps; i++) {
        if (scan->steps[i].keeps_place && !scan->steps[i].is_settled)
            add_stage(sieve, &scan->steps[i], lasting);
    }
    sort_stages(sieve);
    return sieve;
}

/* Running a stage. */

static void filter_codes(SkepSieve *sieve, const Stage *stage, const uint32_t *codes,
                         SkepRowSet *rows)
{
    SkepVector integers = { .data = (void *) codes, .physical = SKEP_PHYSICAL_INT32 };
    SkepPacked view = skep_packed_view(&integers, rows->n_selected);
    if (skep_row_set_is_full(rows)) {
        skep_packed_filter(&view, &stage->slots.filter, rows);
        return;
    }
    SkepRowSet *places = &sieve->places;
    skep_row_set_init(places, rows->n_selected);
    skep_packed_filter(&view, &stage->slots.filter, places);
    skep_row_set_keep_places(rows, skep_row_set_list(places), places->n_selected);
}

static bool run_on_values(SkepSieve *sieve, Stage *stage, SkepPiece *piece, GError **error)
{
    const SkepScanStep *step = stage->step;
    SkepRowSet *rows = &piece->rows;
    const SkepVector *vector = NULL;
    for (size_t i = 0; i < step->n_columns; i++) {
        if ((vector = skep_piece_fetch(piece, step->columns[i], error)) == NULL)
            return false;
        stage->runner.arguments[i] = *vector;
    }
    if (vector != NULL && stage->may_judge_ahead && vector->dictionary != NULL &&
        vector->codes != NULL && piece->chunks[step->columns[0]] == NULL) {
        bool has_verdicts;
        stage->may_judge_ahead =
            skep_judge_slots(&stage->slots, &stage->runner, vector, vector->dictionary->n_slots,
                             rows->n_selected, &has_verdicts, NULL);
        if (stage->may_judge_ahead && has_verdicts) {
            stage->cost = BITMAP_COST + DECODING_COST / 2;
            filter_codes(sieve, stage, vector->codes, rows);
            return true;
        }
    }
    if (vector != NULL) /* judging ahead may have put other values there */
        stage->runner.arguments[step->n_columns - 1] = *vector;
    stage->cost = own_cost(step) + (piece->reader != NULL ? DECODING_COST : 0);
    if (step->filter != NULL && skep_row_set_is_full(rows)) {
        skep_runtime_filter_apply(step->filter, piece->arena, vector, rows);
        return true;
    }
    const uint32_t *passed;
    size_t n_passed;
    if (!skep_step_run(&stage->runner, piece->arena, rows->n_selected, &passed, &n_passed, error))
        return false;
    skep_row_set_keep_places(rows, passed, n_passed);
    return true;
}

/* These set *is_done if the step could be applied to the cached block as it is. */

static void filter_packed(Stage *stage, const SkepPacked *packed, const SkepRuntimeFilter *filter,
                          SkepRowSet *rows)
{
    skep_packed_filter(packed, filter, rows);
    stage->cost = filter->bitmap != NULL && packed->width > 1 ? BITMAP_COST : BOUNDS_COST;
}

/* Bounds alone, or a bitmap over one-byte offsets, are tested faster than a table could be. */
static bool wants_table(const SkepRuntimeFilter *filter, const SkepPacked *packed)
{
    if (filter == NULL || filter->bloom != NULL)
        return true;
    return filter->bitmap != NULL && packed->width > 1 &&
           skep_runtime_filter_judge(filter, packed->low, packed->high, false) == SKEP_PASSES_SOME;
}

static bool run_on_integers(Stage *stage, SkepPiece *piece, const SkepPacked *packed, bool *is_done,
                            GError **error)
{
    const SkepRuntimeFilter *filter = stage->step->filter;
    const SkepType *type = piece->scan->columns[stage->step->columns[0]].attribute->type;
    if (!skep_type_fits_word(type))
        return true;
    if (wants_table(filter, packed) &&
        !skep_judge_range(&stage->range, &stage->runner, type, packed, piece->rows.n_selected,
                          is_done, error))
        return false;
    if (*is_done) {
        skep_packed_filter_by_table(packed, &stage->range.table, &piece->rows);
        stage->cost = BITMAP_COST;
    } else if (filter != NULL) {
        filter_packed(stage, packed, filter, &piece->rows);
        *is_done = filter->bloom == NULL || piece->rows.n_selected == 0;
    }
    return true;
}

static bool run_on_block(Stage *stage, SkepPiece *piece, const SkepBlock *block, bool *is_done,
                         GError **error)
{
    if (block->kind == SKEP_BLOCK_INTEGERS)
        return run_on_integers(stage, piece, &block->packed, is_done, error);
    if (block->kind == SKEP_BLOCK_PLAIN) {
        *is_done = stage->step->filter != NULL;
        if (*is_done)
            skep_runtime_filter_apply(stage->step->filter, piece->arena, block->plain,
                                      &piece->rows);
        return true;
    }
    if (!skep_judge_slots(&stage->slots, &stage->runner,
                          &piece->columns[stage->step->columns[0]].whole,
                          (size_t) block->packed.high + 1, piece->rows.n_selected, is_done, error))
        return false;
    if (*is_done)
        filter_packed(stage, &block->packed, &stage->slots.filter, &piece->rows);
    return true;
}

static bool run_stage(SkepSieve *sieve, Stage *stage, SkepPiece *piece, GError **error)
{
    const SkepScanStep *step = stage->step;
    const SkepBlock *block =
        stage->may_judge_ahead ? skep_piece_block(piece, step->columns[0]) : NULL;
    bool is_done = false;
    stage->n_in += (double) piece->rows.n_selected;
    /* Even a step that cannot fail may run into a limit, on a value that no row would bring to it.
     * The rows themselves then show whether that is an error. */
    if (block != NULL && !run_on_block(stage, piece, block, &is_done, NULL))
        stage->may_judge_ahead = is_done = false;
    if (!is_done && !run_on_values(sieve, stage, piece, error))
        return false;
    stage->n_out += (double) piece->rows.n_selected;
    return true;
}

static bool bounds_exclude(const SkepPiece *piece, const SkepScanStep *step)
{
    if (step->n_columns != 1)
        return false;
    const SkepScanColumn *column = &piece->scan->columns[step->columns[0]];
    const SkepBlock *block = skep_piece_block(piece, step->columns[0]);
    if (block != NULL)
        return step->filter != NULL && skep_type_fits_word(column->attribute->type) &&
               skep_runtime_filter_judge(step->filter, block->packed.low, block->packed.high,
                                         block->packed.valid != NULL) == SKEP_PASSES_NONE;
    const SkepFormat *format = piece->scan->relation->format;
    SkepPieceStatistics statistics;
    return column->source == SKEP_SOURCE_FILE && column->depth == 0 &&
           format->stretch_statistics != NULL && skep_step_heeds_statistics(step) &&
           format->stretch_statistics(piece->reader, column->index, &statistics) &&
           skep_statistics_exclude(step, column->attribute->type, &statistics,
                                   (int64_t) piece->rows.n_rows);
}

/* Asks every step about the block's bounds before any of them touches its rows. */
static bool is_out_of_bounds(const SkepSieve *sieve, const SkepPiece *piece)
{
    for (size_t i = 0; i < sieve->n_movable; i++) {
        if (bounds_exclude(piece, sieve->stages[i]->step))
            return true;
    }
    return false;
}

bool skep_sieve_run(SkepSieve *sieve, SkepPiece *piece, GError **error)
{
    if (is_out_of_bounds(sieve, piece)) {
        skep_row_set_clear(&piece->rows);
        return true;
    }
    for (size_t i = 0; i < sieve->n_stages && piece->rows.n_selected > 0; i++) {
        Stage *stage = sieve->stages[i];
        if (stage->rests_until <= sieve->n_blocks && !run_stage(sieve, stage, piece, error))
            return false;
    }
    if (++sieve->n_blocks % BLOCKS_BETWEEN_SORTS == 0 || sieve->n_blocks < 3)
        sort_stages(sieve);
    return true;
}
