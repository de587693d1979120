/* sieve.c - runs a scan's steps over blocks, those that drop the most for their cost first.
 *
 * A step on a column with a dictionary is run on the dictionary's slots instead of on rows. Its
 * verdicts form a bitmap over codes, which is then a filter on integers like any other. */
#include "storage/scan/sieve.h"

#include "vector/selection.h"

#define BLOCKS_BETWEEN_SORTS 8
/* An optional step that lets this share through rests for a while. */
#define USELESS_PASS_RATE 0.85
#define RESTING_BLOCKS 48
/* Slots are judged ahead only while they are not many more than the rows that came to the step. */
#define SLOTS_FOR_EACH_ROW 4
#define FREE_SLOTS 512

/* Rough costs, in cycles for a row. */
#define BOUNDS_COST 0.1
#define BITMAP_COST 1.0
#define BLOOM_COST 6.0
#define DECODING_COST 4.0

typedef struct {
    uint64_t dictionary_id;
    size_t n_rows_seen;
    size_t n_judged, n_passed;
    uint32_t first_passed, last_passed;
    uint64_t *bits; /* a buffer */
    SkepRuntimeFilter filter;
} Verdicts;

typedef struct {
    const SkepScanStep *step;
    SkepEvaluator *evaluator;
    SkepVector *arguments;
    bool may_judge_slots;
    Verdicts verdicts;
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

static void free_verdicts(void *stage)
{
    skep_buffer_free(((Stage *) stage)->verdicts.bits);
}

static void add_stage(SkepSieve *sieve, const SkepScanStep *step, SkepArena *lasting)
{
    Stage *stage = skep_arena_own(lasting, skep_new(lasting, Stage), free_verdicts);
    stage->step = step;
    stage->evaluator = step->program == NULL ? NULL : skep_evaluator_new(step->program, lasting);
    stage->arguments = skep_new_array(lasting, SkepVector, step->n_columns);
    stage->may_judge_slots =
        step->n_columns == 1 && !step->keeps_place &&
        sieve->scan->columns[step->columns[0]].attribute->type->physical == SKEP_PHYSICAL_STRING;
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

/* Lists the rows of stage->arguments that pass. */
static bool test_arguments(Stage *stage, SkepArena *arena, size_t n_rows, const uint32_t **passed,
                           size_t *n_passed, GError **error)
{
    if (stage->evaluator != NULL) {
        SkepBatch batch = { n_rows, stage->step->n_columns, stage->arguments };
        return skep_evaluate_filter(stage->evaluator, arena, &batch, passed, n_passed, error);
    }
    uint32_t *selected = skep_selection_new(arena, n_rows);
    *n_passed =
        skep_runtime_filter_select(stage->step->filter, arena, stage->arguments, n_rows, selected);
    *passed = selected;
    return true;
}

/* Verdicts on slots. */

static bool judge_stretch(Stage *stage, SkepArena *arena, const SkepVector *slots, size_t n_slots,
                          GError **error)
{
    Verdicts *verdicts = &stage->verdicts;
    size_t first = verdicts->n_judged;
    stage->arguments[0] = skep_vector_slice(arena, slots, first, n_slots);
    const uint32_t *passed;
    size_t n_passed;
    if (!test_arguments(stage, arena, n_slots, &passed, &n_passed, error))
        return false;
    size_t n_old_words = skep_bitmap_words(first);
    memset(verdicts->bits + n_old_words, 0,
           (skep_bitmap_words(first + n_slots) - n_old_words) * sizeof(uint64_t));
    for (size_t i = 0; i < n_passed; i++) {
        verdicts->last_passed = (uint32_t) first + passed[i];
        if (verdicts->n_passed++ == 0)
            verdicts->first_passed = verdicts->last_passed;
        skep_bit_set(verdicts->bits, verdicts->last_passed);
    }
    verdicts->n_judged += n_slots;
    return true;
}

static void publish_verdicts(Verdicts *verdicts)
{
    SkepRuntimeFilter *filter = &verdicts->filter;
    bool is_one_run = verdicts->n_passed == 0 ||
                      verdicts->last_passed - verdicts->first_passed + 1 == verdicts->n_passed;
    filter->bitmap = is_one_run ? NULL : verdicts->bits;
    filter->low = is_one_run ? verdicts->first_passed : 0;
    filter->high = verdicts->n_passed == 0 ? -1 : (int64_t) verdicts->last_passed;
}

/* Sets *has_verdicts if the first `n_needed` slots of the vector's dictionary now have them. */
static bool judge_slots(Stage *stage, const SkepPiece *piece, const SkepVector *coded,
                        size_t n_needed, bool *has_verdicts, GError **error)
{
    Verdicts *verdicts = &stage->verdicts;
    const SkepContext *context = piece->scan->context;
    if (verdicts->dictionary_id != coded->dictionary->id)
        *verdicts = (Verdicts){ .dictionary_id = coded->dictionary->id, .bits = verdicts->bits };
    verdicts->n_rows_seen += piece->rows.n_selected;
    *has_verdicts = n_needed <= verdicts->n_judged ||
                    n_needed <= FREE_SLOTS + SLOTS_FOR_EACH_ROW * verdicts->n_rows_seen;
    if (!*has_verdicts || n_needed <= verdicts->n_judged)
        return true;

    size_t n_slots = MIN(skep_round_up(n_needed, FREE_SLOTS), coded->dictionary->n_slots);
    if (!skep_buffer_reserve(context->memory, &verdicts->bits,
                             skep_bitmap_words(n_slots) * sizeof(uint64_t), error))
        return false;
    SkepVector slots = *coded;
    slots.codes = NULL;
    slots.dictionary = NULL;
    g_autoptr(SkepArena) scratch = skep_arena_new(context->memory);
    while (verdicts->n_judged < n_slots) {
        skep_arena_reset(scratch);
        size_t n_next = MIN(n_slots - verdicts->n_judged, SKEP_VECTOR_SIZE);
        if (!judge_stretch(stage, scratch, &slots, n_next, error) ||
            !skep_context_check(context, error))
            return false;
    }
    publish_verdicts(verdicts);
    return true;
}

/* Running a stage. */

static void filter_codes(SkepSieve *sieve, const Stage *stage, const uint32_t *codes,
                         SkepRowSet *rows)
{
    SkepVector integers = { .data = (void *) codes, .physical = SKEP_PHYSICAL_INT32 };
    SkepPacked view = skep_packed_view(&integers, rows->n_selected);
    if (skep_row_set_is_full(rows)) {
        skep_packed_filter(&view, &stage->verdicts.filter, rows);
        return;
    }
    SkepRowSet *places = &sieve->places;
    skep_row_set_init(places, rows->n_selected);
    skep_packed_filter(&view, &stage->verdicts.filter, places);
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
        stage->arguments[i] = *vector;
    }
    if (vector != NULL && stage->may_judge_slots && vector->dictionary != NULL &&
        vector->codes != NULL && piece->chunks[step->columns[0]] == NULL) {
        bool has_verdicts;
        if (!judge_slots(stage, piece, vector, vector->dictionary->n_slots, &has_verdicts, error))
            return false;
        if (has_verdicts) {
            stage->cost = BITMAP_COST + DECODING_COST / 2;
            filter_codes(sieve, stage, vector->codes, rows);
            return true;
        }
    }
    stage->cost = own_cost(step) + (piece->reader != NULL ? DECODING_COST : 0);
    if (step->filter != NULL && skep_row_set_is_full(rows)) {
        skep_runtime_filter_apply(step->filter, piece->arena, vector, rows);
        return true;
    }
    const uint32_t *passed;
    size_t n_passed;
    if (!test_arguments(stage, piece->arena, rows->n_selected, &passed, &n_passed, error))
        return false;
    skep_row_set_keep_places(rows, passed, n_passed);
    return true;
}

/* Sets *is_done if the step could be applied to the cached block as it is. */
static bool run_on_block(Stage *stage, SkepPiece *piece, const SkepBlock *block, bool *is_done,
                         GError **error)
{
    size_t column = stage->step->columns[0];
    const SkepRuntimeFilter *filter = stage->step->filter;
    if (block->kind == SKEP_BLOCK_CODES && stage->may_judge_slots) {
        if (!judge_slots(stage, piece, &piece->columns[column].whole,
                         (size_t) block->packed.high + 1, is_done, error))
            return false;
        filter = *is_done ? &stage->verdicts.filter : NULL;
    } else if (block->kind == SKEP_BLOCK_PLAIN && filter != NULL) {
        skep_runtime_filter_apply(filter, piece->arena, block->plain, &piece->rows);
        *is_done = true;
        return true;
    } else if (!skep_type_fits_word(piece->scan->columns[column].attribute->type)) {
        return true;
    }
    if (filter == NULL)
        return true;
    skep_packed_filter(&block->packed, filter, &piece->rows);
    *is_done = filter->bloom == NULL || piece->rows.n_selected == 0;
    stage->cost = filter->bitmap != NULL && block->packed.width > 1 ? BITMAP_COST : BOUNDS_COST;
    return true;
}

static bool run_stage(SkepSieve *sieve, Stage *stage, SkepPiece *piece, GError **error)
{
    const SkepScanStep *step = stage->step;
    const SkepBlock *block =
        step->n_columns == 1 ? skep_piece_block(piece, step->columns[0]) : NULL;
    bool is_done = false;
    stage->n_in += (double) piece->rows.n_selected;
    if (block != NULL && !run_on_block(stage, piece, block, &is_done, error))
        return false;
    if (!is_done && !run_on_values(sieve, stage, piece, error))
        return false;
    stage->n_out += (double) piece->rows.n_selected;
    return true;
}

/* Asks every filter about the block's bounds before any of them touches its rows. */
static bool is_out_of_bounds(const SkepSieve *sieve, const SkepPiece *piece)
{
    for (size_t i = 0; i < sieve->n_movable; i++) {
        const SkepScanStep *step = sieve->stages[i]->step;
        const SkepBlock *block =
            step->filter == NULL ? NULL : skep_piece_block(piece, step->columns[0]);
        if (block != NULL && block->kind == SKEP_BLOCK_INTEGERS &&
            skep_type_fits_word(sieve->scan->columns[step->columns[0]].attribute->type) &&
            skep_runtime_filter_judge(step->filter, block->packed.low, block->packed.high,
                                      block->packed.valid != NULL) == SKEP_PASSES_NONE)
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
