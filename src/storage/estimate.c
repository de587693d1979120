/* estimate.c - what the optimizer asks about a relation, answered from footers and samples. */
#include "eval/evaluator.h"
#include "storage/sample.h"
#include "vector/selection.h"

#define UNKNOWN_SELECTIVITY 0.25
/* With fewer rows of the sample passing, their number says little. */
#define ENOUGH_ROWS 6

bool skep_relation_estimate_rows(SkepContext *context, const SkepRelation *relation, double *n_rows,
                                 GError **error)
{
    *n_rows = skep_relation_count_rows(context, relation);
    return skep_context_check(context, error);
}

bool skep_relation_estimate_column(SkepContext *context, const SkepRelation *relation,
                                   size_t column, SkepColumnEstimate *estimate, GError **error)
{
    if (column >= relation->schema->n_fields) { /* a SkepFileFact */
        *estimate = (SkepColumnEstimate){ (double) MAX(relation->n_files, 1), .width = 16 };
        return true;
    }
    const SkepSample *sample = skep_relation_sample(context, relation, column, error);
    if (sample != NULL)
        *estimate = sample->estimate;
    return sample != NULL;
}

/* The samples of the columns that some conjuncts read. */
typedef struct {
    SkepExprList attributes;
    const SkepSample **samples;
    size_t n_rows;
} Samples;

static bool gather_samples(SkepContext *context, const SkepRelation *relation,
                           SkepExprList attributes, SkepExprList conjuncts, Samples *samples,
                           GError **error)
{
    SkepIdMap *read = skep_id_map_new(context->arena);
    for (size_t i = 0; i < conjuncts.n; i++)
        skep_expr_collect_attributes(conjuncts.items[i], read);
    *samples = (Samples){
        .samples = skep_new_array(context->arena, const SkepSample *, skep_id_map_values(read).n),
    };
    for (size_t column = 0; column < MIN(attributes.n, relation->schema->n_fields); column++) {
        if (skep_id_map_get(read, attributes.items[column]->id) == NULL)
            continue;
        const SkepSample *sample = skep_relation_sample(context, relation, column, error);
        if (sample == NULL)
            return false;
        samples->n_rows =
            samples->attributes.n == 0 ? sample->n_rows : MIN(samples->n_rows, sample->n_rows);
        samples->samples[samples->attributes.n] = sample;
        skep_exprs_add(context->arena, &samples->attributes, attributes.items[column]);
    }
    return true;
}

static bool can_evaluate(SkepArena *arena, const SkepExpr *conjunct, const Samples *samples)
{
    SkepFacts unfit =
        SKEP_HAS(SKEP_EXPR_SUBQUERY) | SKEP_HAS(SKEP_EXPR_OUTER) | SKEP_HAS_NONDETERMINISTIC;
    return !skep_expr_has(conjunct, unfit) &&
           skep_expr_reads_only(conjunct, skep_id_map_of(arena, samples->attributes));
}

/* Adds one to hits[row] for each row that passes, and returns their number; -1 if it cannot. */
static ptrdiff_t try_conjunct(SkepContext *context, const SkepExpr *conjunct,
                              const Samples *samples, uint32_t *hits)
{
    g_autoptr(SkepArena) scratch = skep_arena_new(context->memory);
    if (!can_evaluate(scratch, conjunct, samples))
        return -1;
    const SkepProgram *program =
        skep_program_new(context, (SkepExprList){ &conjunct, 1 }, samples->attributes, NULL);
    if (program == NULL)
        return -1;
    SkepEvaluator *evaluator = skep_evaluator_new(program, scratch);
    SkepBatch batch = { .n_columns = samples->attributes.n };
    batch.columns = skep_new_array(scratch, SkepVector, batch.n_columns);
    ptrdiff_t n_hits = 0;
    for (size_t first = 0; first < samples->n_rows; first += batch.n_rows) {
        batch.n_rows = MIN(SKEP_VECTOR_SIZE, samples->n_rows - first);
        for (size_t i = 0; i < batch.n_columns; i++)
            batch.columns[i] =
                skep_vector_slice(scratch, &samples->samples[i]->values, first, batch.n_rows);
        const uint32_t *rows;
        size_t n_rows;
        if (!skep_evaluate_filter(evaluator, scratch, &batch, &rows, &n_rows, NULL))
            return -1;
        for (size_t i = 0; i < n_rows; i++)
            hits[first + rows[i]]++;
        n_hits += (ptrdiff_t) n_rows;
    }
    return n_hits;
}

/* For a conjunct that no row of the sample passed. */
static double guess_rare(const SkepExpr *conjunct, const Samples *samples)
{
    double share = 0.5 / (double) samples->n_rows;
    if (!skep_expr_is_call(conjunct, "=") && conjunct->kind != SKEP_EXPR_IN)
        return share;
    const SkepExpr *operand = skep_expr_child(conjunct, 0);
    ptrdiff_t column = operand->kind != SKEP_EXPR_ATTRIBUTE
                           ? -1
                           : skep_exprs_find_id(samples->attributes, operand->id);
    if (column < 0)
        return share;
    double n_values = (double) conjunct->children.n - 1;
    return MIN(2 * share, n_values / samples->samples[column]->estimate.n_distinct);
}

bool skep_relation_estimate_selectivity(SkepContext *context, const SkepRelation *relation,
                                        SkepExprList attributes, SkepExprList conjuncts,
                                        double *selectivity, GError **error)
{
    Samples samples;
    if (!gather_samples(context, relation, attributes, conjuncts, &samples, error))
        return false;
    g_autofree uint32_t *hits = g_new0(uint32_t, samples.n_rows + 1);
    double n_rows = (double) MAX(samples.n_rows, 1);
    double if_independent = 1;
    uint32_t n_tried = 0;
    *selectivity = 1;
    for (size_t i = 0; i < conjuncts.n; i++) {
        const SkepExpr *conjunct = conjuncts.items[i];
        ptrdiff_t n_hits =
            samples.n_rows == 0 ? -1 : try_conjunct(context, conjunct, &samples, hits);
        if (n_hits < 0) {
            *selectivity *= UNKNOWN_SELECTIVITY;
            continue;
        }
        n_tried++;
        if_independent *= n_hits > 0 ? (double) n_hits / n_rows : guess_rare(conjunct, &samples);
    }
    double n_passing = 0;
    for (size_t row = 0; row < samples.n_rows; row++)
        n_passing += hits[row] >= n_tried;
    bool is_whole = n_rows >= skep_relation_count_rows(context, relation);
    if (n_passing >= ENOUGH_ROWS || (is_whole && n_passing > 0))
        *selectivity *= n_passing / n_rows;
    else
        *selectivity *= CLAMP(if_independent, n_passing / 2 / n_rows, (n_passing + 1) / n_rows);
    return skep_context_check(context, error);
}
