/* matcher.c - finds the pairs that satisfy a join's condition; see matcher.h. */
#include "exec/join/matcher.h"

#include "vector/compare.h"
#include "vector/selection.h"

#define PREFETCH_DISTANCE 24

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
    uint32_t *restrict rows = matching->rows;
    uint32_t *restrict begins = matching->begins;
    for (size_t row = 0; row < n_rows; row++)
        found[row] &= skep_bit_is_set(index.bitmap, words[row]);
    size_t n_found = matching->n_candidates = skep_select_by_mask(found, NULL, n_rows, rows);
    if (matching->matcher->tests_only)
        return;
    for (size_t i = 0; i < n_found; i++)
        begins[i] = skep_join_index_rank(&index, words[rows[i]]);
    if (index.directory != NULL) {
        for (size_t i = 0; i < n_found; i++) {
            matching->ends[i] = index.directory[begins[i] + 1] >> 32;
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
    matching->n_candidates = skep_select_by_mask(found, NULL, n_rows, matching->rows);
    matching->hashes = hashes;
    for (size_t i = 0; i < matching->n_candidates; i++) {
        const uint64_t *entry = &index.directory[hashes[matching->rows[i]] >> index.shift];
        matching->begins[i] = entry[0] >> 32;
        matching->ends[i] = entry[1] >> 32;
        __builtin_prefetch(&index.hashed_rows[entry[0] >> 32]);
    }
}

static void find_all(SkepMatching *matching, size_t n_build_rows)
{
    matching->n_candidates = matching->batch.n_rows;
    for (uint32_t row = 0; row < matching->n_candidates; row++) {
        matching->rows[row] = row;
        matching->begins[row] = 0;
    }
    for (size_t i = 0; matching->ends != NULL && i < matching->n_candidates; i++)
        matching->ends[i] = (uint32_t) n_build_rows;
}

void skep_matching_start(SkepMatching *matching, SkepArena *arena, const SkepBatch *batch)
{
    const SkepJoinIndex *index = matching->matcher->index;
    size_t n_rows = batch->n_rows;
    *matching = (SkepMatching){ matching->matcher, matching->evaluator, *batch };
    if (index->n_indexed == 0)
        return;
    matching->rows = skep_selection_new(arena, n_rows);
    matching->begins = skep_selection_new(arena, n_rows);
    if (index->kind == SKEP_INDEX_NONE ? index->n_indexed > 1 : index->directory != NULL)
        matching->ends = skep_selection_new(arena, n_rows);
    if (index->kind == SKEP_INDEX_NONE) {
        find_all(matching, index->n_indexed);
        return;
    }
    SkepBatch keys = skep_batch_pick(arena, batch, matching->matcher->key_places, index->n_keys);
    uint64_t *words = skep_new_unset(arena, uint64_t, n_rows);
    uint8_t *usable = skep_arena_alloc(arena, n_rows);
    skep_join_index_words(index, arena, keys.columns, n_rows, words, usable);
    if (index->kind == SKEP_INDEX_DENSE)
        find_dense(matching, words, usable);
    else
        find_hashed(matching, words, usable);
}

/* Adds the pairs of up to `limit` more of a candidate's range. */
static SKEP_ALWAYS_INLINE void add_pairs(const SkepMatching *matching, SkepIndexKind kind,
                                         size_t candidate, size_t limit, SkepPairs *pairs)
{
    const SkepJoinIndex *index = matching->matcher->index;
    uint32_t row = matching->rows[candidate];
    size_t place = matching->begins[candidate];
    size_t end = MIN(matching->ends[candidate], place + limit);
    size_t n_pairs = pairs->n;
    for (; place < end; place++) {
        pairs->probe_rows[n_pairs] = row;
        if (kind == SKEP_INDEX_HASHED) {
            pairs->build_rows[n_pairs] = index->hashed_rows[place].row;
            n_pairs += index->hashed_rows[place].hash == matching->hashes[row];
        } else {
            pairs->build_rows[n_pairs++] = kind == SKEP_INDEX_DENSE ? index->rows[place] : place;
        }
    }
    pairs->n = n_pairs;
    matching->begins[candidate] = (uint32_t) end;
}

static SKEP_ALWAYS_INLINE SkepPairs fill_pairs(SkepMatching *matching, SkepIndexKind kind,
                                               SkepPairs pairs)
{
    SkepMatching local = *matching;
    while (local.next < local.n_candidates && pairs.n < SKEP_VECTOR_SIZE) {
        add_pairs(&local, kind, local.next, SKEP_VECTOR_SIZE - pairs.n, &pairs);
        local.next += local.begins[local.next] == local.ends[local.next];
    }
    matching->next = local.next;
    return pairs;
}

static SkepPairs new_pairs(SkepArena *arena)
{
    return (SkepPairs){ skep_selection_new(arena, SKEP_VECTOR_SIZE),
                        skep_selection_new(arena, SKEP_VECTOR_SIZE) };
}

static SkepPairs next_candidates(SkepMatching *matching, SkepArena *arena)
{
    if (matching->ends == NULL) {
        size_t n_pairs = matching->n_candidates - matching->next;
        matching->next = matching->n_candidates;
        return (SkepPairs){ matching->rows, matching->begins, n_pairs };
    }
    switch (matching->matcher->index->kind) {
    case SKEP_INDEX_HASHED:
        return fill_pairs(matching, SKEP_INDEX_HASHED, new_pairs(arena));
    case SKEP_INDEX_DENSE:
        return fill_pairs(matching, SKEP_INDEX_DENSE, new_pairs(arena));
    default:
        return fill_pairs(matching, SKEP_INDEX_NONE, new_pairs(arena));
    }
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

/* A few pairs for each row that has no match yet, since its first one settles it. */
static SkepPairs next_tries(SkepMatching *matching, SkepArena *arena, const uint8_t *matched)
{
    if (matching->ends == NULL)
        return next_candidates(matching, arena);
    SkepPairs pairs = new_pairs(arena);
    SkepIndexKind kind = matching->matcher->index->kind;
    size_t limit = SKEP_VECTOR_SIZE / matching->n_candidates;
    size_t n_left = 0;
    for (size_t i = 0; i < matching->n_candidates; i++) {
        if (matched[matching->rows[i]])
            continue;
        add_pairs(matching, kind, i, limit, &pairs);
        matching->rows[n_left] = matching->rows[i];
        matching->begins[n_left] = matching->begins[i];
        matching->ends[n_left] = matching->ends[i];
        n_left += matching->begins[n_left] < matching->ends[n_left];
    }
    matching->n_candidates = n_left;
    return pairs;
}

bool skep_matching_mark_probe(SkepMatching *matching, const SkepExecution *execution,
                              SkepArena *scratch, uint8_t *matched, GError **error)
{
    while (skep_matching_has_more(matching)) {
        skep_arena_reset(scratch);
        SkepPairs pairs = next_tries(matching, scratch, matched);
        if (!skep_execution_check(execution, error) ||
            !check_pairs(matching, scratch, &pairs, error))
            return false;
        for (size_t i = 0; i < pairs.n; i++)
            matched[pairs.probe_rows[i]] = 1;
    }
    return true;
}

/* When only keys decide, whoever marks one row of a key marks them all, so a key whose last row is
 * marked needs no second visit. That keeps a key that repeats on both sides from taking quadratic
 * time. */
static void skip_marked_key(SkepMatching *matching, const uint8_t *matched)
{
    const SkepJoinIndex *index = matching->matcher->index;
    for (; skep_matching_has_more(matching); matching->next++) {
        uint32_t row = matching->rows[matching->next];
        uint32_t begin = matching->begins[matching->next];
        uint32_t last = matching->ends[matching->next] - 1;
        while (index->kind == SKEP_INDEX_HASHED && last > begin &&
               index->hashed_rows[last].hash != matching->hashes[row])
            last--;
        uint32_t build_row = index->kind == SKEP_INDEX_HASHED  ? index->hashed_rows[last].row
                             : index->kind == SKEP_INDEX_DENSE ? index->rows[last]
                                                               : last;
        if (!__atomic_load_n(&matched[build_row], __ATOMIC_RELAXED))
            return;
        for (size_t key = 0; index->kind == SKEP_INDEX_HASHED && key < index->n_keys; key++) {
            if (!skep_values_equal(&matching->batch.columns[matching->matcher->key_places[key]],
                                   row, &index->stored->columns[index->keys[key].column],
                                   build_row))
                return;
        }
    }
}

bool skep_matching_mark_build(SkepMatching *matching, const SkepExecution *execution,
                              SkepArena *scratch, uint8_t *matched, GError **error)
{
    bool only_keys = matching->evaluator == NULL;
    while (skep_matching_has_more(matching)) {
        if (only_keys && matching->ends != NULL)
            skip_marked_key(matching, matched);
        skep_arena_reset(scratch);
        SkepPairs pairs;
        if (!skep_execution_check(execution, error) ||
            !skep_matching_next(matching, scratch, only_keys ? NULL : matched, &pairs, error))
            return false;
        for (size_t i = 0; i < pairs.n; i++)
            skep_mark_row(matched, pairs.build_rows[i]);
    }
    return true;
}
