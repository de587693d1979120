/* matcher.c - finds the pairs that satisfy a join's condition; see matcher.h. */
#include "exec/join/matcher.h"

#include "vector/compare.h"

#define PREFETCH_DISTANCE 24

void skep_matcher_add_index(SkepMatcher *matcher, SkepPlanner *planner, const SkepPlan *plan,
                            SkepStore *store, const SkepJoinIndex *model)
{
    matcher->index = model->band != NULL ? skep_add_band_index(planner, plan, store, model->band)
                                         : skep_add_join_index(planner, plan, store, model->keys,
                                                               model->n_keys, !matcher->tests_only);
}

SkepMatching skep_matching_new(const SkepMatcher *matcher, SkepArena *lasting)
{
    return (SkepMatching){
        .matcher = matcher,
        .evaluator =
            matcher->residual == NULL ? NULL : skep_evaluator_new(matcher->residual, lasting),
    };
}

static SKEP_SIMD void find_dense(SkepMatching *matching, const uint64_t *restrict words,
                                 uint8_t *restrict found)
{
    const SkepJoinIndex index = *matching->matcher->index;
    size_t n_rows = matching->batch.n_rows;
    uint32_t *restrict rows = matching->candidates.rows;
    uint32_t *restrict begins = matching->candidates.begins;
    for (size_t row = 0; row < n_rows; row++)
        found[row] &= skep_bit_is_set(index.bitmap, words[row]);
    size_t n_found = matching->candidates.n = skep_select_by_mask(found, NULL, n_rows, rows);
    if (matching->matcher->tests_only)
        return;
    for (size_t i = 0; i < n_found; i++)
        begins[i] = skep_join_index_rank(&index, words[rows[i]]);
    if (index.directory != NULL) {
        for (size_t i = 0; i < n_found; i++) {
            matching->candidates.ends[i] = index.directory[begins[i] + 1] >> 32;
            begins[i] = index.directory[begins[i]] >> 32;
        }
    } else if (index.rows != NULL) {
        for (size_t i = 0; i < n_found; i++)
            begins[i] = index.rows[begins[i]];
    }
}

static SKEP_SIMD void find_hashed(SkepMatching *matching, const uint64_t *restrict hashes,
                                  uint8_t *restrict found)
{
    const SkepJoinIndex index = *matching->matcher->index;
    size_t n_rows = matching->batch.n_rows;
    for (size_t row = 0; row < n_rows; row++) {
        if (row + PREFETCH_DISTANCE < n_rows)
            __builtin_prefetch(&index.directory[hashes[row + PREFETCH_DISTANCE] >> index.shift]);
        uint32_t tags = (uint32_t) index.directory[hashes[row] >> index.shift];
        found[row] &= (skep_join_tag(hashes[row]) & ~tags) == 0;
    }
    matching->candidates.n = skep_select_by_mask(found, NULL, n_rows, matching->candidates.rows);
    matching->hashes = hashes;
    for (size_t i = 0; i < matching->candidates.n; i++) {
        const uint64_t *entry =
            &index.directory[hashes[matching->candidates.rows[i]] >> index.shift];
        matching->candidates.begins[i] = entry[0] >> 32;
        matching->candidates.ends[i] = entry[1] >> 32;
        __builtin_prefetch(&index.hashed_rows[entry[0] >> 32]);
    }
}

static void find_all(SkepMatching *matching, size_t n_build_rows)
{
    matching->candidates.n = matching->batch.n_rows;
    for (uint32_t row = 0; row < matching->candidates.n; row++) {
        matching->candidates.rows[row] = row;
        matching->candidates.begins[row] = 0;
    }
    for (size_t i = 0; matching->candidates.ends != NULL && i < matching->candidates.n; i++)
        matching->candidates.ends[i] = (uint32_t) n_build_rows;
}

static void find_in_band(SkepMatching *matching, SkepArena *arena)
{
    SkepRowRanges *found = &matching->candidates;
    skep_band_find(matching->matcher->index, arena, &matching->batch, found->begins, found->ends);
    for (uint32_t row = 0; row < matching->batch.n_rows; row++) {
        found->rows[found->n] = row;
        found->begins[found->n] = found->begins[row];
        found->ends[found->n] = found->ends[row];
        found->n += found->begins[row] < found->ends[row];
    }
}

static bool has_ranges(const SkepJoinIndex *index)
{
    if (index->kind == SKEP_INDEX_NONE)
        return index->n_indexed > 1;
    return index->kind == SKEP_INDEX_BAND || index->directory != NULL;
}

static void find_by_keys(SkepMatching *matching, SkepArena *arena)
{
    const SkepJoinIndex *index = matching->matcher->index;
    size_t n_rows = matching->batch.n_rows;
    SkepBatch keys =
        skep_batch_pick(arena, &matching->batch, matching->matcher->key_places, index->n_keys);
    uint64_t *words = skep_new_unset(arena, uint64_t, n_rows);
    uint8_t *usable = skep_arena_alloc(arena, n_rows);
    skep_join_index_words(index, arena, keys.columns, n_rows, words, usable);
    if (index->kind == SKEP_INDEX_DENSE)
        find_dense(matching, words, usable);
    else
        find_hashed(matching, words, usable);
}

void skep_matching_start(SkepMatching *matching, SkepArena *arena, const SkepBatch *batch)
{
    const SkepJoinIndex *index = matching->matcher->index;
    size_t n_rows = batch->n_rows;
    *matching = (SkepMatching){ matching->matcher, matching->evaluator, *batch };
    if (index->n_indexed == 0)
        return;
    matching->candidates.rows = skep_selection_new(arena, n_rows);
    matching->candidates.begins = skep_selection_new(arena, n_rows);
    if (has_ranges(index))
        matching->candidates.ends = skep_selection_new(arena, n_rows);
    if (index->kind == SKEP_INDEX_NONE)
        find_all(matching, index->n_indexed);
    else if (index->kind == SKEP_INDEX_BAND)
        find_in_band(matching, arena);
    else
        find_by_keys(matching, arena);
}

/* The pairs from `first` on have places in the index. Gives them their build rows instead, and
 * drops those whose hashes differ. */
static void resolve_places(const SkepMatching *matching, SkepPairs *pairs, size_t first)
{
    const SkepJoinIndex *index = matching->matcher->index;
    uint32_t *probe_rows = pairs->probe_rows, *build_rows = pairs->build_rows;
    if (index->kind != SKEP_INDEX_HASHED) {
        for (size_t i = first; index->rows != NULL && i < pairs->n; i++)
            build_rows[i] = index->rows[build_rows[i]];
        return;
    }
    const SkepHashedRow *entries = index->hashed_rows;
    const uint64_t *hashes = matching->hashes;
    size_t n_kept = first;
    for (size_t i = first, end = pairs->n; i < end; i++) {
        uint32_t row = probe_rows[i];
        SkepHashedRow entry = entries[build_rows[i]];
        probe_rows[n_kept] = row;
        build_rows[n_kept] = entry.row;
        n_kept += entry.hash == hashes[row];
    }
    pairs->n = n_kept;
}

static SkepPairs new_pairs(SkepArena *arena)
{
    return (SkepPairs){ skep_selection_new(arena, SKEP_VECTOR_SIZE),
                        skep_selection_new(arena, SKEP_VECTOR_SIZE) };
}

/* So that a batch in which each row has one match is known to be done after one vector. */
static void pass_other_hashes(SkepMatching *matching)
{
    const SkepJoinIndex *index = matching->matcher->index;
    SkepRowRanges *left = &matching->candidates;
    if (index->kind != SKEP_INDEX_HASHED || left->next == left->n)
        return;
    uint32_t *begin = &left->begins[left->next], end = left->ends[left->next];
    while (*begin < end &&
           index->hashed_rows[*begin].hash != matching->hashes[left->rows[left->next]])
        (*begin)++;
    left->next += *begin == end;
}

static SkepPairs next_candidates(SkepMatching *matching, SkepArena *arena)
{
    SkepRowRanges *candidates = &matching->candidates;
    if (candidates->ends == NULL) {
        size_t n_pairs = candidates->n - candidates->next;
        candidates->next = candidates->n;
        return (SkepPairs){ candidates->rows, candidates->begins, n_pairs };
    }
    SkepPairs pairs = new_pairs(arena);
    while (skep_matching_has_more(matching) && pairs.n < SKEP_VECTOR_SIZE) {
        size_t first = pairs.n;
        pairs.n += skep_row_ranges_list(candidates, SKEP_VECTOR_SIZE - first,
                                        pairs.probe_rows + first, pairs.build_rows + first);
        resolve_places(matching, &pairs, first);
    }
    pass_other_hashes(matching);
    return pairs;
}

static void keep_pairs(SkepPairs *pairs, const uint8_t *mask)
{
    skep_select_by_mask(mask, pairs->probe_rows, pairs->n, pairs->probe_rows);
    pairs->n = skep_select_by_mask(mask, pairs->build_rows, pairs->n, pairs->build_rows);
}

static void compare_keys(const SkepMatching *matching, SkepArena *arena, SkepPairs *pairs)
{
    const SkepJoinIndex *index = matching->matcher->index;
    uint8_t *equal = skep_arena_alloc(arena, pairs->n);
    for (size_t key = 0; key < index->n_keys; key++) {
        const SkepVector *probe = &matching->batch.columns[matching->matcher->key_places[key]];
        const SkepVector *build = &index->stored->columns[index->keys[key].column];
        SkepVector a = skep_vector_gather(arena, probe, pairs->probe_rows, pairs->n);
        SkepVector b = skep_vector_gather(arena, build, pairs->build_rows, pairs->n);
        skep_vectors_equal(&a, &b, pairs->n, equal);
        keep_pairs(pairs, equal);
    }
}

static bool apply_residual(const SkepMatching *matching, SkepArena *arena, SkepPairs *pairs,
                           GError **error)
{
    const SkepMatcher *matcher = matching->matcher;
    size_t n_probe_columns = matching->batch.n_columns;
    SkepBatch both = skep_batch_new(arena, pairs->n, matcher->n_residual_columns);
    for (size_t i = 0; i < both.n_columns; i++) {
        size_t place = matcher->residual_places[i];
        both.columns[i] =
            place < n_probe_columns
                ? skep_vector_select(arena, &matching->batch.columns[place], pairs->probe_rows,
                                     pairs->n)
                : skep_vector_select(arena,
                                     &matcher->index->stored->columns[place - n_probe_columns],
                                     pairs->build_rows, pairs->n);
    }
    const uint32_t *kept;
    if (!skep_evaluate_filter(matching->evaluator, arena, &both, &kept, &pairs->n, error))
        return false;
    for (size_t i = 0; pairs->n < both.n_rows && i < pairs->n; i++) {
        pairs->probe_rows[i] = pairs->probe_rows[kept[i]];
        pairs->build_rows[i] = pairs->build_rows[kept[i]];
    }
    return true;
}

static bool needs_key_comparison(const SkepJoinIndex *index)
{
    return index->kind == SKEP_INDEX_HASHED && !index->packed;
}

static bool check_pairs(const SkepMatching *matching, SkepArena *arena, SkepPairs *pairs,
                        GError **error)
{
    if (pairs->n > 0 && needs_key_comparison(matching->matcher->index))
        compare_keys(matching, arena, pairs);
    return pairs->n == 0 || matching->evaluator == NULL ||
           apply_residual(matching, arena, pairs, error);
}

bool skep_matching_next(SkepMatching *matching, SkepArena *arena, const uint8_t *skipped,
                        SkepPairs *pairs, GError **error)
{
    *pairs = next_candidates(matching, arena);
    if (skipped != NULL) {
        uint8_t *wanted = skep_arena_alloc(arena, pairs->n);
        for (size_t i = 0; i < pairs->n; i++)
            wanted[i] = !__atomic_load_n(&skipped[pairs->build_rows[i]], __ATOMIC_RELAXED);
        keep_pairs(pairs, wanted);
    }
    return check_pairs(matching, arena, pairs, error);
}

/* Drops the candidates whose row is marked, or whose range is used up. */
static void drop_candidates(SkepRowRanges *candidates, const uint8_t *marked)
{
    size_t n_left = 0;
    for (size_t i = candidates->next; i < candidates->n; i++) {
        uint32_t row = candidates->rows[n_left] = candidates->rows[i];
        uint32_t begin = candidates->begins[n_left] = candidates->begins[i];
        uint32_t end = candidates->ends[n_left] = candidates->ends[i];
        n_left += !marked[row] & (begin < end);
    }
    candidates->next = 0;
    candidates->n = n_left;
}

/* A few pairs for each row that has no match yet, since its first one settles it. */
static SkepPairs next_tries(SkepMatching *matching, SkepArena *arena)
{
    SkepRowRanges *candidates = &matching->candidates;
    if (candidates->ends == NULL)
        return next_candidates(matching, arena);
    uint32_t limit = (uint32_t) (SKEP_VECTOR_SIZE / candidates->n);
    SkepRowRanges tried = *candidates;
    tried.ends = skep_selection_new(arena, candidates->n);
    for (size_t i = 0; i < candidates->n; i++)
        tried.ends[i] =
            candidates->begins[i] + MIN(candidates->ends[i] - candidates->begins[i], limit);
    SkepPairs pairs = new_pairs(arena);
    pairs.n = skep_row_ranges_list(&tried, SKEP_VECTOR_SIZE, pairs.probe_rows, pairs.build_rows);
    memcpy(candidates->begins, tried.ends, candidates->n * sizeof(uint32_t));
    resolve_places(matching, &pairs, 0);
    return pairs;
}

bool skep_matching_mark_probe(SkepMatching *matching, const SkepExecution *execution,
                              SkepArena *scratch, uint8_t *matched, GError **error)
{
    while (skep_matching_has_more(matching)) {
        skep_arena_reset(scratch);
        SkepPairs pairs = next_tries(matching, scratch);
        if (!skep_execution_check(execution, error) ||
            !check_pairs(matching, scratch, &pairs, error))
            return false;
        for (size_t i = 0; i < pairs.n; i++)
            matched[pairs.probe_rows[i]] = 1;
        if (matching->candidates.ends != NULL)
            drop_candidates(&matching->candidates, matched);
    }
    return true;
}

/* The last build row of a candidate's range that may have its key. */
static uint32_t last_row_of(const SkepMatching *matching, size_t candidate)
{
    const SkepJoinIndex *index = matching->matcher->index;
    const SkepRowRanges *candidates = &matching->candidates;
    uint32_t last = candidates->ends[candidate] - 1;
    if (index->kind != SKEP_INDEX_HASHED)
        return index->rows != NULL ? index->rows[last] : last;
    uint64_t hash = matching->hashes[candidates->rows[candidate]];
    while (last > candidates->begins[candidate] && index->hashed_rows[last].hash != hash)
        last--;
    return index->hashed_rows[last].row;
}

/* When only keys decide, whoever marks one row of a key marks them all, so a key whose last row is
 * marked needs no second visit. That keeps a key that repeats on both sides from taking quadratic
 * time. */
static void drop_marked_keys(SkepMatching *matching, SkepArena *arena, const uint8_t *matched)
{
    SkepRowRanges *candidates = &matching->candidates;
    SkepPairs pairs = new_pairs(arena);
    for (size_t i = candidates->next; i < candidates->n; i++) {
        pairs.probe_rows[pairs.n] = candidates->rows[i];
        pairs.build_rows[pairs.n] = last_row_of(matching, i);
        pairs.n += __atomic_load_n(&matched[pairs.build_rows[pairs.n]], __ATOMIC_RELAXED);
    }
    if (pairs.n > 0 && matching->matcher->index->kind == SKEP_INDEX_HASHED)
        compare_keys(matching, arena, &pairs);
    uint8_t *done = skep_arena_alloc_zeroed(arena, matching->batch.n_rows);
    for (size_t i = 0; i < pairs.n; i++)
        done[pairs.probe_rows[i]] = 1;
    drop_candidates(candidates, done);
}

bool skep_matching_mark_build(SkepMatching *matching, const SkepExecution *execution,
                              SkepArena *scratch, uint8_t *matched, GError **error)
{
    bool only_keys = matching->evaluator == NULL;
    for (bool is_first = true; skep_matching_has_more(matching); is_first = false) {
        skep_arena_reset(scratch);
        if (only_keys && !is_first) /* one vector of pairs is as cheap as the check */
            drop_marked_keys(matching, scratch, matched);
        SkepPairs pairs;
        if (!skep_execution_check(execution, error) ||
            !skep_matching_next(matching, scratch, only_keys ? NULL : matched, &pairs, error))
            return false;
        for (size_t i = 0; i < pairs.n; i++)
            skep_mark_row(matched, pairs.build_rows[i]);
    }
    return true;
}
