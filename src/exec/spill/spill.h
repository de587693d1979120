/* spill.h - rows on disk, split into parts that can be worked on one at a time.
 *
 * Each lane gathers the rows of each part, and writes them as a block once there are enough. A
 * spill costs nothing until it is given rows. */
#pragma once

#include "base/spill_file.h"
#include "exec/planner.h"

#define SKEP_MAX_SPILL_PARTS 256

typedef struct SkepSpill SkepSpill;

/* At most a vector of rows. */
typedef struct {
    SkepSpillFile *file;
    uint64_t offset;
    size_t size;
    size_t size_in_memory;
    size_t n_rows;
} SkepSpillBlock;

typedef struct {
    SkepSpillBlock *items;
    size_t n;
    size_t n_rows;
    size_t footprint; /* about what a join or a sort needs to hold them */
} SkepSpillBlocks;

/* How rows are split. Without `assign` there is one part. */
typedef struct SkepSplit SkepSplit;

struct SkepSplit {
    size_t n_parts;
    void (*assign)(const SkepSplit *split, SkepArena *arena, const SkepBatch *batch,
                   uint8_t *parts);
};

/* By `n_bits` bits, from `shift` up, of the hash of the columns at `places`. */
const SkepSplit *skep_split_by_hash(SkepArena *arena, const size_t *places, size_t n_places,
                                    unsigned shift, unsigned n_bits);

/* As many bits as give parts that every lane can gather rows for. */
unsigned skep_spill_affordable_bits(const SkepExecution *execution);

/* How many bytes an operator that holds `held` may grow to before it must spill. */
size_t skep_spill_threshold(const SkepExecution *execution, size_t held);
/* What a join or a sort needs for rows that take `size` bytes: them twice, and an index. */
size_t skep_spill_footprint(size_t size, size_t n_rows);

/* Its columns have the types of `columns`. `split` may be NULL. */
SkepSpill *skep_spill_new(SkepPlanner *planner, SkepExprList columns, const SkepSplit *split);
/* A GDestroyNotify for skep_add_release(). */
void skep_spill_release(void *data);

/* Lanes add side by side. A part keeps the order in which one lane added its rows. */
bool skep_spill_add(SkepSpill *spill, size_t lane, const SkepBatch *batch, GError **error);
/* Writes what the lanes still hold. */
bool skep_spill_finish(SkepSpill *spill, GError **error);

size_t skep_spill_count_parts(const SkepSpill *spill);
SkepSpillBlocks skep_spill_get_part(const SkepSpill *spill, size_t part);
void skep_spill_blocks_add(SkepArena *arena, SkepSpillBlocks *blocks, SkepSpillBlock block);
void skep_spill_blocks_append(SkepArena *arena, SkepSpillBlocks *blocks, SkepSpillBlocks more);
bool skep_spill_read(SkepSpill *spill, SkepSpillBlock block, SkepArena *arena, SkepBatch *batch,
                     GError **error);

/* Adds a pipeline whose units are `blocks`. The consumer gets the columns at `places`, or all of
 * them if that is NULL. Returns the source. */
SkepOperator *skep_add_spill_reading(SkepPlanner *planner, SkepSpill *spill, SkepSpillBlocks blocks,
                                     const size_t *places, SkepDemand demand);
/* Adds the steps that copy `blocks` of one spill into another, and finish that. */
void skep_add_spill_copying(SkepPlanner *planner, SkepSpill *from, SkepSpillBlocks blocks,
                            SkepSpill *to);
