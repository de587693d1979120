/* verdicts.c - runs a step on the values that a column can have, instead of on its rows. */
#include "storage/scan/verdicts.h"

#include "vector/selection.h"

/* Slots are judged only while they are not many more than the rows that came to the step. */
#define SLOTS_FOR_EACH_ROW 4
#define FREE_SLOTS 512
/* A larger table would not stay in the processor's cache, and so would not beat a bitmap. */
#define LARGEST_TABLE (1 << 18)
#define LARGEST_TABLE_FOR_BITMAP (1 << 17)

bool skep_step_run(SkepStepRunner *runner, SkepArena *arena, size_t n_rows, const uint32_t **passed,
                   size_t *n_passed, GError **error)
{
    if (runner->evaluator != NULL) {
        SkepBatch batch = { n_rows, runner->step->n_columns, runner->arguments };
        return skep_evaluate_filter(runner->evaluator, arena, &batch, passed, n_passed, error);
    }
    uint32_t *selected = skep_selection_new(arena, n_rows);
    *n_passed = skep_runtime_filter_select(runner->step->filter, arena, runner->arguments, n_rows,
                                           selected);
    *passed = selected;
    return true;
}

/* A dictionary's slots. */

static bool judge_stretch(SkepSlotVerdicts *verdicts, SkepStepRunner *runner, SkepArena *arena,
                          const SkepVector *slots, size_t n_slots, GError **error)
{
    size_t first = verdicts->n_judged;
    runner->arguments[0] = skep_vector_slice(arena, slots, first, n_slots);
    const uint32_t *passed;
    size_t n_passed;
    if (!skep_step_run(runner, arena, n_slots, &passed, &n_passed, error))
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

static void publish_verdicts(SkepSlotVerdicts *verdicts)
{
    SkepRuntimeFilter *filter = &verdicts->filter;
    bool is_one_run = verdicts->n_passed == 0 ||
                      verdicts->last_passed - verdicts->first_passed + 1 == verdicts->n_passed;
    filter->bitmap = is_one_run ? NULL : verdicts->bits;
    filter->low = is_one_run ? verdicts->first_passed : 0;
    filter->high = verdicts->n_passed == 0 ? -1 : (int64_t) verdicts->last_passed;
}

bool skep_judge_slots(SkepSlotVerdicts *verdicts, SkepStepRunner *runner, const SkepVector *coded,
                      size_t n_needed, size_t n_rows, bool *are_known, GError **error)
{
    const SkepDictionary *dictionary = coded->dictionary;
    if (verdicts->dictionary_id != dictionary->id)
        *verdicts = (SkepSlotVerdicts){ .dictionary_id = dictionary->id, .bits = verdicts->bits };
    verdicts->n_rows_seen += n_rows;
    *are_known = n_needed <= verdicts->n_judged ||
                 n_needed <= FREE_SLOTS + SLOTS_FOR_EACH_ROW * verdicts->n_rows_seen;
    if (!*are_known || n_needed <= verdicts->n_judged)
        return true;

    size_t n_slots = MIN(skep_round_up(n_needed, FREE_SLOTS), dictionary->n_slots);
    if (!skep_buffer_reserve(runner->context->memory, &verdicts->bits,
                             skep_bitmap_words(n_slots) * sizeof(uint64_t), error))
        return false;
    SkepVector slots = *coded;
    slots.codes = NULL;
    slots.dictionary = NULL;
    g_autoptr(SkepArena) scratch = skep_arena_new(runner->context->memory);
    while (verdicts->n_judged < n_slots) {
        skep_arena_reset(scratch);
        size_t n_next = MIN(n_slots - verdicts->n_judged, SKEP_VECTOR_SIZE);
        if (!judge_stretch(verdicts, runner, scratch, &slots, n_next, error) ||
            !skep_context_check(runner->context, error))
            return false;
    }
    publish_verdicts(verdicts);
    return true;
}

/* A range of integers. */

static bool fill_table(SkepValueTable *table, SkepStepRunner *runner, const SkepType *type,
                       GError **error)
{
    size_t n_values = (size_t) (table->high - table->low) + 1;
    if (!skep_buffer_reserve(runner->context->memory, &table->verdicts, n_values, error))
        return false;
    memset(table->verdicts, 0, n_values);
    g_autoptr(SkepArena) scratch = skep_arena_new(runner->context->memory);
    const uint32_t *passed;
    size_t n_passed;
    for (size_t first = 0; first < n_values; first += SKEP_VECTOR_SIZE) {
        skep_arena_reset(scratch);
        size_t count = MIN(n_values - first, SKEP_VECTOR_SIZE);
        SkepPacked counting = {
            .data = skep_all_rows(),
            .base = table->low + (int64_t) first,
            .width = sizeof(uint32_t),
        };
        skep_vector_init(runner->arguments, scratch, type, count);
        skep_packed_gather(&counting, skep_all_rows(), count, skep_physical_size(type->physical),
                           runner->arguments->data);
        if (!skep_step_run(runner, scratch, count, &passed, &n_passed, error))
            return false;
        for (size_t i = 0; i < n_passed; i++)
            table->verdicts[first + passed[i]] = 1;
    }
    runner->arguments[0] = skep_vector_null(scratch, type);
    if (!skep_step_run(runner, scratch, 1, &passed, &n_passed, error))
        return false;
    table->keeps_nulls = n_passed > 0;
    return true;
}

bool skep_judge_range(SkepRangeVerdicts *verdicts, SkepStepRunner *runner, const SkepType *type,
                      const SkepPacked *block, size_t n_rows, bool *are_known, GError **error)
{
    SkepValueTable *table = &verdicts->table;
    bool has_table = table->verdicts != NULL;
    verdicts->n_rows_seen += n_rows;
    *are_known = false;
    if (block->base != block->low) /* it is stored as it is, or all NULL */
        return true;
    *are_known = has_table && block->low >= table->low && block->high <= table->high;
    if (*are_known)
        return true;

    /* With a margin, since later blocks will reach a little further. */
    SkepInt128 margin = ((SkepInt128) block->high - block->low) / 32;
    SkepInt128 greatest = INT64_MAX >> (64 - 8 * skep_physical_size(type->physical));
    SkepInt128 low =
        MAX((has_table ? MIN(block->low, table->low) : block->low) - margin, ~greatest);
    SkepInt128 high =
        MIN((has_table ? MAX(block->high, table->high) : block->high) + margin, greatest);
    const SkepRuntimeFilter *filter = runner->step->filter;
    bool has_bitmap = filter != NULL && filter->bitmap != NULL;
    if (high - low >= (has_bitmap ? LARGEST_TABLE_FOR_BITMAP : LARGEST_TABLE) ||
        (high - low + FREE_SLOTS) * (has_bitmap ? 4 : 1) > verdicts->n_rows_seen)
        return true;
    table->low = (int64_t) low;
    table->high = (int64_t) high;
    verdicts->n_rows_seen = 0;
    *are_known = true;
    return fill_table(table, runner, type, error);
}
