/* morsels.c - leaves out the partitions and pieces that cannot matter, and cuts up the rest. */
#include "storage/scan/internal.h"

/* Beyond this many unread footers, each file is a morsel and its thread reads its footer. */
#define MOST_FOOTERS_READ 16
#define MORSELS_WANTED 32
#define FEWEST_BLOCKS 4
#define MOST_BLOCKS 64

/* Pieces. */

static bool filter_excludes(const SkepRuntimeFilter *filter, const SkepType *type,
                            const SkepPieceStatistics *statistics, int64_t n_rows)
{
    if (statistics->n_nulls == n_rows)
        return !filter->keeps_nulls;
    if (!skep_type_fits_word(type) || !statistics->has_bounds)
        return false;
    return skep_runtime_filter_judge(filter, statistics->low, statistics->high,
                                     statistics->n_nulls != 0) == SKEP_PASSES_NONE;
}

static bool comparison_excludes(const SkepComparison *comparison,
                                const SkepPieceStatistics *statistics)
{
    const SkepVector *value = comparison->value;
    int low_order;
    int high_order = 1; /* NaN is the greatest number, and bounds leave it out */
    if (skep_type_is_floating(value->type)) {
        if (__builtin_isnan(statistics->low_double))
            return false;
        low_order = skep_doubles_compare(statistics->low_double, skep_vector_double(value, 0));
    } else if (value->type->id == SKEP_TYPE_STRING && value->type->collation == NULL &&
               !value->type->padded) {
        low_order = skep_string_compare(&statistics->low_string, skep_vector_string(value, 0));
        high_order = skep_string_compare(&statistics->high_string, skep_vector_string(value, 0));
    } else {
        return false;
    }
    return !(comparison->keeps_less && low_order < 0) &&
           !(comparison->keeps_greater && high_order > 0) &&
           !(comparison->keeps_equal && low_order <= 0 && high_order >= 0);
}

bool skep_step_heeds_statistics(const SkepScanStep *step)
{
    return step->filter != NULL || step->comparison.attribute != NULL;
}

bool skep_statistics_exclude(const SkepScanStep *step, const SkepType *type,
                             const SkepPieceStatistics *statistics, int64_t n_rows)
{
    if (step->filter != NULL)
        return filter_excludes(step->filter, type, statistics, n_rows);
    return statistics->has_bounds && comparison_excludes(&step->comparison, statistics);
}

bool skep_scan_skips_piece(const SkepScan *scan, const SkepFooter *footer, size_t piece)
{
    const SkepFormat *format = scan->relation->format;
    if (format->piece_statistics == NULL || footer->piece_rows == NULL)
        return false;
    for (size_t i = 0; i < scan->n_steps; i++) {
        const SkepScanStep *step = &scan->steps[i];
        if (!skep_step_heeds_statistics(step))
            continue;
        const SkepScanColumn *column = &scan->columns[step->columns[0]];
        SkepPieceStatistics statistics;
        if (column->source == SKEP_SOURCE_FILE && column->depth == 0 &&
            format->piece_statistics(footer, piece, &scan->fields[column->index], &statistics) &&
            skep_statistics_exclude(step, column->attribute->type, &statistics,
                                    footer->piece_rows[piece]))
            return true;
    }
    return false;
}

/* Partitions. */

static bool reads_only_partition(const SkepScan *scan, const SkepScanStep *step)
{
    for (size_t i = 0; i < step->n_columns; i++) {
        if (scan->columns[step->columns[i]].source != SKEP_SOURCE_PARTITION)
            return false;
    }
    if (step->filter != NULL)
        return true;
    return step->conjunct != NULL && !skep_expr_has(step->conjunct, SKEP_HAS_NONDETERMINISTIC);
}

/* Where the step fails, the partition stays: whether that is an error depends on its rows. */
static bool partition_passes(const SkepScan *scan, SkepScanStep *step, SkepEvaluator *evaluator,
                             SkepArena *arena, const SkepVector *values)
{
    SkepBatch batch = { 1, step->n_columns, skep_new_array(arena, SkepVector, step->n_columns) };
    for (size_t i = 0; i < step->n_columns; i++)
        batch.columns[i] = values[scan->columns[step->columns[i]].index];
    if (step->filter != NULL)
        return skep_runtime_filter_select(step->filter, arena, batch.columns, 1,
                                          skep_new(arena, uint32_t)) > 0;
    const uint32_t *rows;
    size_t n_rows;
    if (skep_evaluate_filter(evaluator, arena, &batch, &rows, &n_rows, NULL))
        return n_rows > 0;
    step->is_settled = false;
    return true;
}

static void exclude_partitions(const SkepScan *scan, SkepScanStep *step, bool *is_excluded)
{
    const SkepRelation *relation = scan->relation;
    g_autoptr(SkepArena) lasting = skep_arena_new(scan->context->memory);
    g_autoptr(SkepArena) scratch = skep_arena_new(scan->context->memory);
    SkepEvaluator *evaluator =
        step->program == NULL ? NULL : skep_evaluator_new(step->program, lasting);
    step->is_settled = !step->is_optional; /* a Top-N's bounds are yet to come */
    const SkepVector *values = NULL;
    bool passes = true;
    for (size_t i = 0; i < relation->n_files; i++) {
        if (is_excluded[i])
            continue;
        if (values == NULL || values != relation->files[i].partition_values) {
            values = relation->files[i].partition_values;
            skep_arena_reset(scratch);
            passes = partition_passes(scan, step, evaluator, scratch, values);
        }
        is_excluded[i] = !passes;
    }
}

/* Morsels. */

/* 0 unless the cache has all that the scan needs of the piece. */
static size_t count_cached_blocks(const SkepScan *scan, size_t file, size_t piece)
{
    size_t n_blocks = 0;
    for (size_t i = 0; i < scan->n_columns; i++) {
        const SkepScanColumn *column = &scan->columns[i];
        if (column->source != SKEP_SOURCE_FILE)
            continue;
        SkepChunk *chunk = column->cached == NULL
                               ? NULL
                               : skep_cached_column_chunk(
                                     column->cached, scan->relation->state->files[file], piece);
        if (chunk == NULL)
            return 0;
        n_blocks = chunk->n_blocks;
        skep_chunk_unref(chunk);
    }
    return n_blocks;
}

static bool may_load(const SkepScan *scan)
{
    for (size_t i = 0; i < scan->n_columns; i++) {
        if (scan->columns[i].is_admitted)
            return true;
    }
    return false;
}

/* A piece is loaded whole, by one thread. Reading it from its middle costs a reader its
 * dictionaries and a walk over the pages before, so a piece that is not cached is cut only if it is
 * long, and local. */
static void add_piece(SkepScan *scan, const SkepFooter *footer, size_t file, size_t piece)
{
    double share = scan->relation->state->n_rows / SKEP_VECTOR_SIZE / MORSELS_WANTED;
    size_t length = (size_t) CLAMP(share, FEWEST_BLOCKS, MOST_BLOCKS);
    size_t n_blocks = count_cached_blocks(scan, file, piece);
    if (n_blocks == 0 && scan->relation->format->columnar && footer->piece_rows != NULL &&
        !may_load(scan) && !scan->relation->state->has_objects) {
        n_blocks = (size_t) footer->piece_rows[piece] / SKEP_VECTOR_SIZE;
        length = MAX((size_t) MAX(2 * share, 2 * MOST_BLOCKS), n_blocks / MORSELS_WANTED);
    }
    size_t n_parts = MAX((n_blocks + length - 1) / length, 1);
    for (size_t part = 0; part < n_parts; part++) {
        SkepMorsel morsel = {
            .file = file,
            .piece = piece,
            .first_block = part * n_blocks / n_parts,
            .end_block = part + 1 == n_parts ? SIZE_MAX : (part + 1) * n_blocks / n_parts,
        };
        g_array_append_val(scan->morsels, morsel);
    }
}

static bool add_file(SkepScan *scan, size_t file, size_t *n_footers_read, GError **error)
{
    if (scan->relation->state->files[file]->footer == NULL &&
        (scan->relation->state->has_objects || ++*n_footers_read > MOST_FOOTERS_READ)) {
        SkepMorsel whole = { .file = file, .piece = SKEP_ALL_PIECES, .end_block = SIZE_MAX };
        g_array_append_val(scan->morsels, whole);
        return true;
    }
    g_auto(SkepFileHandle) handle = { scan->relation, file };
    const SkepFooter *footer = skep_file_handle_footer(&handle, error);
    if (footer == NULL)
        return false;
    for (size_t piece = 0; piece < footer->n_pieces; piece++) {
        if (!skep_scan_skips_piece(scan, footer, piece))
            add_piece(scan, footer, file, piece);
    }
    return true;
}

bool skep_scan_start(SkepScan *scan, size_t *n_morsels, GError **error)
{
    const SkepRelation *relation = scan->relation;
    g_autofree bool *is_excluded = g_new0(bool, relation->n_files + 1);
    for (size_t i = 0; i < scan->n_steps; i++) {
        if (reads_only_partition(scan, &scan->steps[i]))
            exclude_partitions(scan, &scan->steps[i], is_excluded);
    }
    g_array_set_size(scan->morsels, 0);
    size_t n_footers_read = 0;
    for (size_t file = 0; file < relation->n_files; file++) {
        if (!is_excluded[file] && !add_file(scan, file, &n_footers_read, error))
            return false;
    }
    *n_morsels = scan->morsels->len;
    return skep_context_check(scan->context, error);
}
