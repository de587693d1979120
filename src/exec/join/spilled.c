/* spilled.c - a join whose build side did not fit in memory.
 *
 * Both sides are split by the hash of their keys, and each round joins as many parts as fit. A part
 * that does not fit by itself, as when one key holds half the rows, takes several rounds, each with
 * some of its build rows and all its probe rows. A byte for each probe row then remembers whether
 * an earlier round has matched it. */
#include "exec/join/join.h"

/* The hash's other bits choose the slot and the tag within a round. */
#define HASH_SHIFT 20
#define HASH_BITS 6

typedef struct {
    const SkepJoin *join;
    size_t next_part;
    SkepArena *arena; /* for the parts at hand */
    SkepSpillBlocks build, probe;
    size_t n_blocks_joined; /* of `build` */
    uint8_t **probe_marks;
} Rounds;

void skep_join_allow_spilling(SkepPlanner *planner, SkepJoin *join, const SkepJoinKey *keys,
                              const size_t *probe_places, size_t n_keys)
{
    SkepArena *arena = planner->arena;
    size_t *build_places = skep_new_unset(arena, size_t, n_keys);
    for (size_t i = 0; i < n_keys; i++)
        build_places[i] = keys[i].column;
    /* A NULL in an IN's values bears on the rows of every part. */
    unsigned n_bits = n_keys == 0 || join->marks_nulls ? 0 : HASH_BITS;
    skep_store_allow_spilling(planner, join->store,
                              skep_split_by_hash(arena, build_places, n_keys, HASH_SHIFT, n_bits));
    join->probe_spill =
        skep_spill_new(planner, join->probe_columns,
                       skep_split_by_hash(arena, probe_places, n_keys, HASH_SHIFT, n_bits));
}

static void take_parts(Rounds *rounds, SkepSpill *build, size_t threshold)
{
    skep_arena_reset(rounds->arena);
    *rounds = (Rounds){ rounds->join, rounds->next_part, rounds->arena };
    do {
        skep_spill_blocks_append(rounds->arena, &rounds->build,
                                 skep_spill_get_part(build, rounds->next_part));
        skep_spill_blocks_append(
            rounds->arena, &rounds->probe,
            skep_spill_get_part(rounds->join->probe_spill, rounds->next_part++));
    } while (rounds->next_part < skep_spill_count_parts(build) &&
             rounds->build.footprint + skep_spill_get_part(build, rounds->next_part).footprint <=
                 threshold);

    if (rounds->build.footprint <= threshold || rounds->join->of_probe == SKEP_GIVES_NOTHING)
        return;
    rounds->probe_marks = skep_new_unset(rounds->arena, uint8_t *, rounds->probe.n);
    for (size_t i = 0; i < rounds->probe.n; i++)
        rounds->probe_marks[i] =
            skep_arena_alloc_zeroed(rounds->arena, rounds->probe.items[i].n_rows);
}

/* Parts that were taken together are joined together, whatever the threshold has become. */
static SkepSpillBlocks take_blocks(Rounds *rounds, size_t threshold)
{
    bool may_divide = rounds->probe_marks != NULL || rounds->join->of_probe == SKEP_GIVES_NOTHING;
    SkepSpillBlocks blocks = { 0 };
    while (rounds->n_blocks_joined < rounds->build.n &&
           (!may_divide || blocks.footprint < threshold))
        skep_spill_blocks_add(rounds->arena, &blocks,
                              rounds->build.items[rounds->n_blocks_joined++]);
    return blocks;
}

static void index_round(SkepPlanner *planner, SkepJoin *round, SkepMatcher *matcher)
{
    skep_matcher_add_index(matcher, planner, round->base.plan, round->store, matcher->index);
}

static void plan_round(SkepPlanner *planner, const Rounds *rounds, SkepSpillBlocks build_blocks)
{
    const SkepJoin *join = rounds->join;
    SkepJoin *round = skep_join_operator_new(planner, join->base.plan, join->base.next);
    SkepOperator base = round->base;
    *round = *join;
    round->base = base;
    round->probe_marks = rounds->probe_marks;
    round->has_later_round =
        rounds->probe_marks != NULL && rounds->n_blocks_joined < rounds->build.n;
    round->store = skep_store_new(planner, base.plan, join->stored_columns);
    skep_store_add_loading(planner, round->store, skep_store_get_spill(join->store), build_blocks);
    index_round(planner, round, &round->matcher);
    if (join->null_matcher != NULL) {
        round->null_matcher =
            skep_arena_copy(planner->arena, join->null_matcher, sizeof(SkepMatcher));
        index_round(planner, round, round->null_matcher);
    }
    skep_add_job(planner, base.plan, round, skep_join_prepare, NULL);
    skep_add_spill_reading(planner, join->probe_spill, rounds->probe, NULL,
                           (SkepDemand){ .consumer = &round->base });
    skep_join_add_end(planner, round);
    skep_add_release(planner, round->store, skep_store_release);
}

static bool plan_next_round(SkepPlanner *planner, void *owner, GError **error)
{
    Rounds *rounds = owner;
    const SkepJoin *join = rounds->join;
    SkepSpill *build = skep_store_get_spill(join->store);
    bool parts_are_done = rounds->n_blocks_joined == rounds->build.n;
    if (skep_chain_is_satisfied(join->base.next) ||
        (parts_are_done && rounds->next_part == skep_spill_count_parts(build))) {
        skep_spill_release(join->probe_spill);
        return true;
    }
    size_t threshold = skep_spill_threshold(planner->execution, 0);
    if (parts_are_done)
        take_parts(rounds, build, threshold);
    plan_round(planner, rounds, take_blocks(rounds, threshold));
    skep_add_planning(planner, rounds, plan_next_round);
    return true;
}

bool skep_join_plan_spilled(SkepPlanner *planner, void *owner, GError **error)
{
    const SkepJoin *join = owner;
    if (skep_store_get_spill(join->store) == NULL)
        return true;
    Rounds *rounds = skep_new(planner->arena, Rounds);
    *rounds = (Rounds){ .join = join, .arena = skep_execution_new_arena(planner->execution) };
    return skep_spill_finish(join->probe_spill, error) && plan_next_round(planner, rounds, error);
}
