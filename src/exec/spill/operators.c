/* operators.c - a spill as the beginning or the end of a pipeline. */
#include "exec/spill/spill.h"

typedef struct {
    SkepOperator base;
    SkepSpill *spill;
    SkepSpillBlocks blocks;
    const size_t *places;
    size_t n_places;
} Reader;

static bool start_reading(SkepOperator *self, size_t *n_units, GError **error)
{
    *n_units = ((Reader *) self)->blocks.n;
    return true;
}

static bool read_block(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                       SkepBatch *out, GError **error)
{
    const Reader *reader = (Reader *) self;
    if (!skep_spill_read(reader->spill, reader->blocks.items[call->lane->unit], call->arena, out,
                         error))
        return false;
    if (reader->places != NULL)
        *out = skep_batch_pick(call->arena, out, reader->places, reader->n_places);
    return true;
}

SkepOperator *skep_add_spill_reading(SkepPlanner *planner, SkepSpill *spill, SkepSpillBlocks blocks,
                                     const size_t *places, SkepDemand demand)
{
    Reader *reader = skep_operator_new(
        planner, sizeof(Reader),
        (SkepOperator){ .next = demand.consumer, .start = start_reading, .process = read_block });
    reader->spill = spill;
    reader->blocks = blocks;
    reader->places = places;
    reader->n_places = demand.columns.n;
    skep_add_pipeline(planner, &reader->base);
    return &reader->base;
}

typedef struct {
    SkepOperator base;
    SkepSpill *spill;
} Writer;

static bool write_batch(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                        SkepBatch *out, GError **error)
{
    return skep_spill_add(((Writer *) self)->spill, call->lane->index, in, error);
}

static bool finish_writing(void *spill, size_t *n_units, GError **error)
{
    return skep_spill_finish(spill, error);
}

void skep_add_spill_copying(SkepPlanner *planner, SkepSpill *from, SkepSpillBlocks blocks,
                            SkepSpill *to)
{
    Writer *writer =
        skep_operator_new(planner, sizeof(Writer), (SkepOperator){ .process = write_batch });
    writer->spill = to;
    skep_add_spill_reading(planner, from, blocks, NULL, (SkepDemand){ .consumer = &writer->base });
    skep_add_job(planner, NULL, to, finish_writing, NULL);
}
