/* band.c - indexes a build side by inequalities; see band.h. */
#include "exec/join/band.h"

#include <math.h>

#include "exec/sort/sort.h"
#include "vector/selection.h"

/* Fewer rows are all tried, in the order of their input. */
#define FEWEST_SORTED_ROWS 32

typedef struct {
    SkepJoinIndex index;
    SkepStore *store;
    const SkepExecution *execution;
} BandBuild;

bool skep_band_takes(const SkepType *type)
{
    return skep_type_fits_word(type) || skep_type_is_floating(type);
}

/* NaN is the greatest, and -0.0 equals 0.0. */
static int64_t word_of_double(double value)
{
    int64_t bits;
    value = isnan(value) ? NAN : value + 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

/* Words that order as the values do. A NULL gets `widest`, which rules nothing out, if it may stand
 * for a failure, and otherwise the word at the other end. */
static const int64_t *words_of(SkepArena *arena, const SkepVector *values, size_t n_rows,
                               bool is_tried, int64_t widest)
{
    bool is_floating = skep_type_is_floating(values->type);
    const int64_t *integers = is_floating ? NULL : skep_vector_words(arena, values, n_rows);
    if (!is_floating && values->valid == NULL)
        return integers;
    int64_t *words = skep_new_unset(arena, int64_t, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        if (skep_vector_is_null(values, row))
            words[row] = is_tried ? widest : ~widest;
        else
            words[row] =
                is_floating ? word_of_double(skep_vector_double(values, row)) : integers[row];
    }
    return words;
}

/* The greatest value so far, at each of the index's rows. */
static const int64_t *running_greatest(const BandBuild *build, SkepBandValue value, int64_t widest,
                                       GError **error)
{
    const SkepJoinIndex *index = &build->index;
    SkepArena *arena = skep_store_get_arena(build->store);
    int64_t *greatest = skep_arena_try_alloc(arena, index->n_indexed * sizeof(int64_t), error);
    g_autoptr(SkepArena) scratch = skep_arena_new(arena->memory);
    int64_t so_far = INT64_MIN;
    for (size_t first = 0; greatest != NULL && first < index->n_indexed;
         first += SKEP_VECTOR_SIZE) {
        size_t n_rows = MIN(index->n_indexed - first, SKEP_VECTOR_SIZE);
        SkepVector values = skep_vector_gather(scratch, &index->stored->columns[value.place],
                                               index->rows + first, n_rows);
        const int64_t *words = words_of(scratch, &values, n_rows, value.is_tried, widest);
        for (size_t row = 0; row < n_rows; row++)
            greatest[first + row] = so_far = MAX(so_far, words[row]);
        skep_arena_reset(scratch);
        if (!skep_execution_check(build->execution, error))
            return NULL;
    }
    return greatest;
}

static bool finish_index(void *owner, size_t *n_units, GError **error)
{
    BandBuild *build = owner;
    SkepJoinIndex *index = &build->index;
    SkepBandValue start = index->band->start.build, reach = index->band->reach.build;
    index->n_indexed = index->stored->n_rows;
    if (index->n_indexed < FEWEST_SORTED_ROWS)
        return true;
    index->kind = SKEP_INDEX_BAND;
    index->rows = (uint32_t *) index->stored->order;
    if (start.expr != NULL &&
        (index->starts = running_greatest(build, start, INT64_MIN, error)) == NULL)
        return false;
    return reach.expr == NULL ||
           (index->reaches = running_greatest(build, reach, INT64_MAX, error)) != NULL;
}

SkepJoinIndex *skep_add_band_index(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                                   const SkepBand *band)
{
    SkepArena *arena = planner->arena;
    BandBuild *build = skep_new(arena, BandBuild);
    *build = (BandBuild){ { skep_store_get_rows(store), .band = band }, store, planner->execution };
    bool by_start = band->start.build.expr != NULL;
    const SkepBandValue *key = by_start ? &band->start.build : &band->reach.build;
    /* NULLs go where words_of() puts them. */
    const SkepExpr *order = skep_sort_order_new(
        arena, key->expr, (SkepOrder){ .nulls_first = key->is_tried == by_start });
    skep_add_sorting(planner, plan, store,
                     (SkepSortSpec){ skep_exprs_of(arena, order, NULL), &key->place });
    skep_add_job(planner, plan, build, finish_index, NULL);
    return &build->index;
}

/* For each value, how many of the rising `words` are less, or no greater if `inclusive`. All rows
 * take each step together, so their loads overlap. */
static void search(const int64_t *words, size_t n_words, const int64_t *values, size_t n_rows,
                   bool inclusive, uint32_t *restrict counts)
{
    memset(counts, 0, n_rows * sizeof *counts);
    for (size_t length = n_words; length > 0; length /= 2) {
        uint32_t step = (uint32_t) (length - length / 2);
        for (size_t row = 0; row < n_rows; row++) {
            int64_t word = words[counts[row] + step - 1];
            counts[row] += step * ((word < values[row]) | (inclusive & (word == values[row])));
        }
    }
}

void skep_band_find(const SkepJoinIndex *index, SkepArena *arena, const SkepBatch *probe,
                    uint32_t *begins, uint32_t *ends)
{
    size_t n_rows = probe->n_rows;
    for (size_t row = 0; row < n_rows; row++) {
        begins[row] = 0;
        ends[row] = (uint32_t) index->n_indexed;
    }
    SkepBandValue latest = index->band->start.probe, earliest = index->band->reach.probe;
    if (index->starts != NULL)
        search(index->starts, index->n_indexed,
               words_of(arena, &probe->columns[latest.place], n_rows, latest.is_tried, INT64_MAX),
               n_rows, true, ends);
    if (index->reaches != NULL)
        search(
            index->reaches, index->n_indexed,
            words_of(arena, &probe->columns[earliest.place], n_rows, earliest.is_tried, INT64_MIN),
            n_rows, false, begins);
}
