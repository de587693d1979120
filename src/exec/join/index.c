/* index.c - builds a join's index; see index.h.
 *
 * The words of all rows are computed first. Each later step gives a lane a range of words, for
 * which it alone writes, so there are no locks. */
#include "exec/join/index.h"

#include "vector/bounds.h"
#include "vector/compare.h"
#include "vector/selection.h"

#define ROWS_PER_UNIT 65536
/* Every part reads all the words, so more of them than this gain little. */
#define MAX_PARTS 16
/* A bitmap is worth its clearing up to so many bits, and so many more for each row. */
#define DENSE_BITS (1 << 20)
#define DENSE_BITS_PER_ROW 256

typedef struct {
    uint64_t first, last; /* its words */
    size_t n_rows;
    size_t first_row; /* where its rows begin in the index */
} Part;

typedef struct {
    SkepJoinIndex index;
    SkepStore *store;
    const SkepExecution *execution;
    bool lists_rows;
    uint64_t n_words; /* that the packed keys can take */
    uint64_t *words;
    uint8_t *usable;
    _Atomic bool disordered; /* else the words rise strictly, and all rows are usable */
    Part parts[MAX_PARTS];
    size_t n_parts;
} IndexBuild;

static SKEP_SIMD void pack_key(uint64_t *restrict words, uint8_t *restrict usable,
                               const int64_t *restrict values, const SkepJoinKey *key,
                               bool is_first, size_t n_rows)
{
    uint64_t low = (uint64_t) key->low;
    uint64_t span = key->span;
    for (size_t row = 0; row < n_rows; row++) {
        uint64_t distance = (uint64_t) values[row] - low;
        usable[row] &= distance <= span;
        words[row] = is_first ? distance : words[row] * (span + 1) + distance;
    }
}

static SKEP_SIMD void finish_words(uint64_t *restrict words, const uint8_t *restrict usable,
                                   bool hashed, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++)
        words[row] = hashed ? skep_hash_word(words[row]) : words[row] & -(uint64_t) usable[row];
}

static void mark_usable(const SkepJoinIndex *index, SkepArena *arena, const SkepVector *keys,
                        size_t n_rows, uint8_t *usable)
{
    SkepVector *strict = skep_new_unset(arena, SkepVector, index->n_keys);
    size_t n_strict = 0;
    for (size_t i = 0; i < index->n_keys; i++) {
        if (index->packed || !index->keys[i].null_safe)
            strict[n_strict++] = keys[i];
    }
    const uint64_t *valid = skep_rows_without_nulls(arena, strict, n_strict, n_rows);
    if (valid == NULL)
        memset(usable, 1, n_rows);
    else
        skep_bits_to_mask(valid, n_rows, usable);
}

void skep_join_index_words(const SkepJoinIndex *index, SkepArena *arena, const SkepVector *keys,
                           size_t n_rows, uint64_t *words, uint8_t *usable)
{
    mark_usable(index, arena, keys, n_rows, usable);
    if (!index->packed) {
        skep_vectors_hash(keys, index->n_keys, n_rows, words);
        return;
    }
    for (size_t i = 0; i < index->n_keys; i++)
        pack_key(words, usable, skep_vector_words(arena, &keys[i], n_rows), &index->keys[i], i == 0,
                 n_rows);
    finish_words(words, usable, index->kind == SKEP_INDEX_HASHED, n_rows);
}

/* Whether the keys pack into a word. */
static bool measure_keys(IndexBuild *build)
{
    const SkepJoinIndex *index = &build->index;
    build->n_words = 1;
    for (SkepJoinKey *key = index->keys; key < index->keys + index->n_keys; key++) {
        const SkepVector *column = &index->stored->columns[key->column];
        if (!skep_type_fits_word(column->type) || (key->null_safe && column->valid != NULL))
            return false;
        SkepBounds bounds = skep_vector_bounds(column, index->stored->n_rows);
        key->low = bounds.low;
        key->span = bounds.low > bounds.high ? 0 : (uint64_t) bounds.high - (uint64_t) bounds.low;
        if (key->span == UINT64_MAX ||
            __builtin_mul_overflow(build->n_words, key->span + 1, &build->n_words))
            return false;
    }
    return true;
}

static void *allocate(const IndexBuild *build, size_t size, bool zeroed, GError **error)
{
    void *memory = skep_arena_try_alloc(skep_store_get_arena(build->store), size, error);
    if (memory != NULL && zeroed &&
        !skep_context_clear(build->execution->context, memory, size, error))
        return NULL;
    return memory;
}

static bool start_words(void *owner, size_t *n_units, GError **error)
{
    IndexBuild *build = owner;
    SkepJoinIndex *index = &build->index;
    size_t n_rows = index->stored->n_rows;
    if (index->n_keys == 0 || n_rows == 0) {
        index->n_indexed = n_rows;
        return true;
    }
    index->packed = build->execution->context->fast_paths && measure_keys(build);
    bool dense = index->packed && build->n_words <= DENSE_BITS + DENSE_BITS_PER_ROW * n_rows;
    index->kind = dense ? SKEP_INDEX_DENSE : SKEP_INDEX_HASHED;
    build->words = allocate(build, n_rows * (sizeof(uint64_t) + 1), false, error);
    if (build->words == NULL)
        return false;
    build->usable = (uint8_t *) (build->words + n_rows);
    *n_units = (n_rows + ROWS_PER_UNIT - 1) / ROWS_PER_UNIT;
    return true;
}

static SKEP_SIMD bool rises_strictly(const uint64_t *words, size_t n_rows)
{
    uint64_t n_falls = 0;
    for (size_t row = 1; row < n_rows; row++)
        n_falls += words[row] <= words[row - 1];
    return n_falls == 0;
}

static bool compute_words(void *owner, const SkepLane *lane, GError **error)
{
    IndexBuild *build = owner;
    const SkepJoinIndex *index = &build->index;
    size_t start = lane->unit * ROWS_PER_UNIT;
    size_t end = MIN(start + ROWS_PER_UNIT, index->stored->n_rows);
    for (size_t first = start; first < end; first += SKEP_VECTOR_SIZE) {
        size_t n_rows = MIN(end - first, SKEP_VECTOR_SIZE);
        skep_arena_reset(lane->scratch);
        SkepVector *keys = skep_new_unset(lane->scratch, SkepVector, index->n_keys);
        for (size_t i = 0; i < index->n_keys; i++)
            keys[i] = skep_vector_slice(
                lane->scratch, &index->stored->columns[index->keys[i].column], first, n_rows);
        skep_join_index_words(index, lane->scratch, keys, n_rows, build->words + first,
                              build->usable + first);
    }
    if (!build->disordered && (skep_mask_count(build->usable + start, end - start) < end - start ||
                               !rises_strictly(build->words + start, end - start)))
        build->disordered = true;
    return true;
}

/* Parts are cut at multiples of `granule` words. */
static void cut_parts(IndexBuild *build, SkepUInt128 n_words, SkepUInt128 granule)
{
    size_t n_wanted = MIN(build->execution->n_lanes, MAX_PARTS);
    n_wanted = MIN(n_wanted, build->index.stored->n_rows / ROWS_PER_UNIT + 1);
    SkepUInt128 width = (n_words / n_wanted / granule + 1) * granule;
    for (SkepUInt128 first = 0; first < n_words; first += width)
        build->parts[build->n_parts++] =
            (Part){ (uint64_t) first, (uint64_t) (MIN(first + width, n_words) - 1) };
}

static bool start_counting(void *owner, size_t *n_units, GError **error)
{
    IndexBuild *build = owner;
    SkepJoinIndex *index = &build->index;
    size_t n_rows = index->stored->n_rows;
    if (index->kind == SKEP_INDEX_NONE)
        return true;
    for (size_t row = ROWS_PER_UNIT; row < n_rows; row += ROWS_PER_UNIT)
        build->disordered |= build->words[row] <= build->words[row - 1];
    if (index->kind == SKEP_INDEX_DENSE) {
        cut_parts(build, build->n_words, 64);
        index->bitmap = allocate(build, 8 * skep_bitmap_words(build->n_words), true, error);
    } else {
        index->shift = 64 - skep_bit_width(n_rows);
        index->n_slots = (size_t) 1 << (64 - index->shift);
        cut_parts(build, (SkepUInt128) 1 << 64, (SkepUInt128) 1 << index->shift);
        index->directory = allocate(build, 8 * (index->n_slots + 1), false, error);
    }
    *n_units = build->n_parts;
    return index->bitmap != NULL || index->directory != NULL;
}

/* The usable rows of one part, among the vector of rows from `first`, counted from there. */
static SKEP_SIMD size_t select_rows(const IndexBuild *build, const Part *part, size_t first,
                                    uint32_t *selected)
{
    size_t n_rows = MIN(build->index.stored->n_rows - first, SKEP_VECTOR_SIZE);
    const uint64_t *words = build->words + first;
    const uint8_t *usable = build->usable + first;
    uint64_t low = part->first;
    uint64_t span = part->last - low;
    uint8_t mask[SKEP_VECTOR_SIZE];
    for (size_t row = 0; row < n_rows; row++)
        mask[row] = usable[row] & (words[row] - low <= span);
    return skep_select_by_mask(mask, NULL, n_rows, selected);
}

static bool clear_hashed_slots(const IndexBuild *build, const Part *part, GError **error)
{
    size_t first = part->first >> build->index.shift;
    size_t n_slots = (part->last >> build->index.shift) + 1 - first;
    return skep_context_clear(build->execution->context, build->index.directory + first,
                              8 * n_slots, error);
}

static bool count_part(void *owner, const SkepLane *lane, GError **error)
{
    IndexBuild *build = owner;
    const SkepJoinIndex index = build->index;
    Part *part = &build->parts[lane->unit];
    if (index.kind == SKEP_INDEX_HASHED && !clear_hashed_slots(build, part, error))
        return false;
    uint32_t *rows = skep_selection_new(lane->scratch, SKEP_VECTOR_SIZE);
    for (size_t first = 0; first < index.stored->n_rows; first += SKEP_VECTOR_SIZE) {
        size_t n_rows = select_rows(build, part, first, rows);
        const uint64_t *words = build->words + first;
        part->n_rows += n_rows;
        for (size_t i = 0; index.kind == SKEP_INDEX_DENSE && i < n_rows; i++)
            skep_bit_set(index.bitmap, words[rows[i]]);
        for (size_t i = 0; index.kind == SKEP_INDEX_HASHED && i < n_rows; i++) {
            uint64_t *entry = &index.directory[words[rows[i]] >> index.shift];
            *entry = (*entry + (UINT64_C(1) << 32)) | skep_join_tag(words[rows[i]]);
        }
        if (!skep_execution_check(build->execution, error))
            return false;
    }
    return true;
}

static SKEP_SIMD uint32_t count_ranks(const uint64_t *bitmap, size_t n_words, uint32_t *ranks)
{
    uint32_t n_set = 0;
    for (size_t word = 0; word < n_words; word++) {
        ranks[word] = n_set;
        n_set += (uint32_t) __builtin_popcountll(bitmap[word]);
    }
    return n_set;
}

static bool start_placing_dense(IndexBuild *build, size_t *n_units, GError **error)
{
    SkepJoinIndex *index = &build->index;
    size_t n_bitmap_words = skep_bitmap_words(build->n_words);
    index->ranks = allocate(build, n_bitmap_words * sizeof(uint32_t), false, error);
    if (index->ranks == NULL)
        return false;
    index->n_slots = count_ranks(index->bitmap, n_bitmap_words, index->ranks);
    if (!build->lists_rows || !build->disordered)
        return true;
    *n_units = build->n_parts;
    if (index->n_slots < index->n_indexed &&
        (index->directory = allocate(build, 8 * (index->n_slots + 1), true, error)) == NULL)
        return false;
    index->rows = allocate(build, index->n_indexed * sizeof(uint32_t), false, error);
    return index->rows != NULL;
}

static bool start_placing(void *owner, size_t *n_units, GError **error)
{
    IndexBuild *build = owner;
    SkepJoinIndex *index = &build->index;
    for (Part *part = build->parts; part < build->parts + build->n_parts; part++) {
        part->first_row = index->n_indexed;
        index->n_indexed += part->n_rows;
    }
    if (index->kind == SKEP_INDEX_DENSE && !start_placing_dense(build, n_units, error))
        return false;
    if (index->kind == SKEP_INDEX_HASHED) {
        *n_units = build->n_parts;
        index->hashed_rows =
            allocate(build, index->n_indexed * sizeof(SkepHashedRow), false, error);
        if (index->hashed_rows == NULL)
            return false;
    }
    if (index->directory != NULL)
        index->directory[index->n_slots] = (uint64_t) index->n_indexed << 32;
    return true;
}

static SKEP_SIMD void count_dense_slots(const IndexBuild *build, const Part *part, uint32_t *rows)
{
    const SkepJoinIndex index = build->index;
    const SkepContext *context = build->execution->context;
    for (size_t first = 0; first < index.stored->n_rows && !context->canceled;
         first += SKEP_VECTOR_SIZE) {
        for (size_t i = 0, n_rows = select_rows(build, part, first, rows); i < n_rows; i++)
            index.directory[skep_join_index_rank(&index, build->words[first + rows[i]])] +=
                UINT64_C(1) << 32;
    }
}

/* Turns each slot's count into the end of its rows. */
static void accumulate_counts(const SkepJoinIndex *index, const Part *part)
{
    size_t first = part->first >> index->shift;
    size_t end = (part->last >> index->shift) + 1;
    if (index->kind == SKEP_INDEX_DENSE) {
        first = skep_join_index_rank(index, part->first);
        end = skep_join_index_rank(index, part->last) + skep_bit_is_set(index->bitmap, part->last);
    }
    uint64_t n_before = (uint64_t) part->first_row << 32;
    for (size_t slot = first; slot < end; slot++) {
        index->directory[slot] += n_before;
        n_before = index->directory[slot] >> 32 << 32;
    }
}

/* From the last row to the first, which leaves each slot's entry at its beginning. */
static SKEP_SIMD void place_rows(const IndexBuild *build, size_t first, const uint32_t *rows,
                                 size_t n_rows)
{
    const SkepJoinIndex index = build->index;
    for (size_t i = n_rows; i-- > 0;) {
        uint32_t row = (uint32_t) first + rows[i];
        uint64_t word = build->words[row];
        if (index.kind == SKEP_INDEX_HASHED) {
            uint64_t entry = index.directory[word >> index.shift] -= UINT64_C(1) << 32;
            index.hashed_rows[entry >> 32] = (SkepHashedRow){ word, row };
            continue;
        }
        size_t place = skep_join_index_rank(&index, word);
        if (index.directory != NULL)
            place = (index.directory[place] -= UINT64_C(1) << 32) >> 32;
        index.rows[place] = row;
    }
}

static bool touch_rows(const IndexBuild *build, const Part *part, GError **error)
{
    const SkepJoinIndex *index = &build->index;
    const SkepContext *context = build->execution->context;
    if (index->kind == SKEP_INDEX_HASHED)
        return skep_context_touch(context, index->hashed_rows + part->first_row,
                                  part->n_rows * sizeof(SkepHashedRow), error);
    return skep_context_touch(context, index->rows + part->first_row,
                              part->n_rows * sizeof(uint32_t), error);
}

static bool place_part(void *owner, const SkepLane *lane, GError **error)
{
    const IndexBuild *build = owner;
    const SkepJoinIndex *index = &build->index;
    const Part *part = &build->parts[lane->unit];
    uint32_t *rows = skep_selection_new(lane->scratch, SKEP_VECTOR_SIZE);
    if (index->kind == SKEP_INDEX_DENSE && index->directory != NULL)
        count_dense_slots(build, part, rows);
    if (!skep_execution_check(build->execution, error) || !touch_rows(build, part, error))
        return false;
    if (index->directory != NULL)
        accumulate_counts(index, part);
    for (size_t first = skep_round_up(index->stored->n_rows, SKEP_VECTOR_SIZE); first > 0;) {
        first -= SKEP_VECTOR_SIZE;
        place_rows(build, first, rows, select_rows(build, part, first, rows));
        if (!skep_execution_check(build->execution, error))
            return false;
    }
    return true;
}

SkepJoinIndex *skep_add_join_index(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                                   const SkepJoinKey *keys, size_t n_keys, bool lists_rows)
{
    IndexBuild *build = skep_new(planner->arena, IndexBuild);
    build->index.stored = skep_store_get_rows(store);
    build->index.keys = skep_arena_copy(planner->arena, keys, n_keys * sizeof *keys);
    build->index.n_keys = n_keys;
    build->store = store;
    build->execution = planner->execution;
    build->lists_rows = lists_rows;
    skep_add_job(planner, plan, build, start_words, compute_words);
    skep_add_job(planner, plan, build, start_counting, count_part);
    skep_add_job(planner, plan, build, start_placing, place_part);
    return &build->index;
}
