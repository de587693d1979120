/* build_rows.c - the source of the build side's rows that a join gives once all probing is over. */
#include "exec/join/join.h"
#include "vector/selection.h"

#define ROWS_PER_UNIT (8 * SKEP_VECTOR_SIZE)

typedef struct {
    SkepOperator base;
    const SkepJoin *join;
} BuildSource;

static bool start_build_rows(SkepOperator *self, size_t *n_units, GError **error)
{
    size_t n_rows = skep_store_get_rows(((BuildSource *) self)->join->store)->n_rows;
    *n_units = (n_rows + ROWS_PER_UNIT - 1) / ROWS_PER_UNIT;
    return true;
}

static bool read_build_rows(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                            SkepBatch *out, GError **error)
{
    const SkepJoin *join = ((BuildSource *) self)->join;
    const SkepStoredRows *stored = skep_store_get_rows(join->store);
    uint64_t first;
    size_t n_rows = skep_source_next_rows(call, stored->n_rows, ROWS_PER_UNIT, &first);
    uint8_t *matched = join->build_matched + first;
    uint32_t *rows = skep_selection_new(call->arena, n_rows);
    if (join->of_build == SKEP_GIVES_MATCHED)
        n_rows = skep_select_by_mask(matched, NULL, n_rows, rows);
    else if (join->of_build == SKEP_GIVES_UNMATCHED)
        n_rows = skep_select_by_mask_not(call->arena, matched, NULL, n_rows, rows);
    else
        memcpy(rows, skep_all_rows(), n_rows * sizeof *rows);
    for (size_t i = 0; i < n_rows; i++)
        rows[i] += (uint32_t) first;

    *out = skep_batch_new(call->arena, n_rows, join->output.n);
    for (size_t i = 0; i < out->n_columns; i++) {
        const SkepType *type = join->output.items[i]->type;
        size_t place = join->places[i];
        if (place < join->probe_columns.n) {
            out->columns[i] = skep_vector_null(call->arena, type);
        } else if (place - join->probe_columns.n < stored->n_columns) {
            out->columns[i] = join->build_columns[place - join->probe_columns.n];
            out->columns[i].codes = rows;
        } else {
            out->columns[i] = (SkepVector){ type, matched, .physical = SKEP_PHYSICAL_INT8 };
        }
    }
    return true;
}

static SkepOperator *new_source(SkepPlanner *planner, SkepJoin *join)
{
    BuildSource *source = skep_operator_new(planner, sizeof(BuildSource),
                                            (SkepOperator){ .next = join->base.next,
                                                            .plan = join->base.plan,
                                                            .start = start_build_rows,
                                                            .state_size = sizeof(uint64_t),
                                                            .process = read_build_rows });
    source->join = join;
    return &source->base;
}

void skep_join_add_end(SkepPlanner *planner, SkepJoin *join)
{
    if (join->of_build != SKEP_GIVES_NOTHING)
        skep_add_pipeline(planner, new_source(planner, join));
    skep_add_release(planner, join, (GDestroyNotify) skep_operator_release);
}
