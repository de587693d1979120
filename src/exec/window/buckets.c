/* buckets.c - splits a window's stored rows by the hash of their partition, and sorts each part. */
#include "exec/window/buckets.h"

#include "exec/window/partitions.h"
#include "vector/builder.h"
#include "vector/compare.h"

#define ROWS_PER_BUCKET 16384
#define MAX_BUCKET_BITS 10
#define MOST_ROWS_AT_ONCE 500000
#define ROWS_PER_SPAN 65536
/* Enough to tell a bucket's partitions apart, and few enough to share a word with the order. */
#define SORTED_HASH_MASK ((UINT64_C(1) << 40) - 1)

struct SkepBuckets {
    const SkepContext *context;
    SkepStore *store;
    SkepSortSpec spec;
    size_t n_partition_keys;
    bool with_peers;
    const SkepPlan *plan;
    SkepSortedBucket whole; /* if it has marks */
    unsigned n_bits;        /* 0 if all rows are one bucket, in which case nothing below is set */
    size_t n_spans;
    uint64_t *hashes;
    uint32_t *places; /* for each span and bucket: first its count, then where its rows go */
    uint32_t *starts; /* of each bucket in `rows`, and then their end */
    uint32_t *rows;
};

size_t skep_buckets_count(const SkepBuckets *buckets)
{
    return (size_t) 1 << buckets->n_bits;
}

static bool start_hashing(void *owner, size_t *n_units, GError **error)
{
    SkepBuckets *buckets = owner;
    SkepArena *arena = skep_store_get_arena(buckets->store);
    size_t n_rows = skep_store_get_rows(buckets->store)->n_rows;
    buckets->n_bits = MIN(skep_bit_width(n_rows / ROWS_PER_BUCKET), MAX_BUCKET_BITS);
    if (buckets->n_bits == 0)
        return true;
    *n_units = buckets->n_spans = (n_rows + ROWS_PER_SPAN - 1) / ROWS_PER_SPAN;
    buckets->places = skep_new_array(arena, uint32_t, buckets->n_spans << buckets->n_bits);
    buckets->starts = skep_new_array(arena, uint32_t, skep_buckets_count(buckets) + 1);
    buckets->hashes =
        skep_arena_try_alloc(arena, n_rows * (sizeof(uint64_t) + sizeof(uint32_t)), error);
    if (buckets->hashes == NULL)
        return false;
    buckets->rows = (uint32_t *) (buckets->hashes + n_rows);
    return true;
}

static size_t end_of_span(const SkepBuckets *buckets, size_t span)
{
    return MIN((span + 1) * ROWS_PER_SPAN, skep_store_get_rows(buckets->store)->n_rows);
}

static bool hash_span(void *owner, const SkepLane *lane, GError **error)
{
    SkepBuckets *buckets = owner;
    const SkepVector *columns = skep_store_get_rows(buckets->store)->columns;
    uint32_t *counts = buckets->places + (lane->unit << buckets->n_bits);
    size_t end = end_of_span(buckets, lane->unit);
    for (size_t first = lane->unit * ROWS_PER_SPAN; first < end; first += SKEP_VECTOR_SIZE) {
        size_t n_rows = MIN(end - first, SKEP_VECTOR_SIZE);
        uint64_t *hashes = buckets->hashes + first;
        for (size_t i = 0; i < buckets->n_partition_keys; i++) {
            SkepVector keys =
                skep_vector_slice(lane->scratch, &columns[buckets->spec.places[i]], first, n_rows);
            (i == 0 ? skep_vector_hash : skep_vector_hash_further)(&keys, n_rows, hashes);
        }
        for (size_t row = 0; row < n_rows; row++)
            counts[hashes[row] >> (64 - buckets->n_bits)]++;
    }
    return true;
}

static void accumulate_counts(SkepBuckets *buckets)
{
    uint32_t next = 0;
    for (size_t bucket = 0; buckets->n_bits > 0 && bucket < skep_buckets_count(buckets); bucket++) {
        for (size_t span = 0; span < buckets->n_spans; span++) {
            uint32_t *place = &buckets->places[(span << buckets->n_bits) + bucket];
            next += *place;
            *place = next - *place;
        }
        buckets->starts[bucket + 1] = next;
    }
}

static bool start_placing(void *owner, size_t *n_units, GError **error)
{
    *n_units = ((SkepBuckets *) owner)->n_spans;
    return true;
}

static bool place_span(void *owner, const SkepLane *lane, GError **error)
{
    SkepBuckets *buckets = owner;
    uint32_t *places = buckets->places + (lane->unit << buckets->n_bits);
    unsigned shift = 64 - buckets->n_bits;
    size_t end = end_of_span(buckets, lane->unit);
    for (size_t row = lane->unit * ROWS_PER_SPAN; row < end; row++)
        buckets->rows[places[buckets->hashes[row] >> shift]++] = (uint32_t) row;
    return true;
}

/* Marks the positions after `first` and before `end`. */
static bool mark_positions(const SkepBuckets *buckets, const SkepSortedBucket *sorted, size_t first,
                           size_t end, GError **error)
{
    const SkepStoredRows *rows = &sorted->rows;
    size_t n_keys = buckets->with_peers ? buckets->spec.orders.n : buckets->n_partition_keys;
    memset(sorted->marks + first + 1, SKEP_BEGINS_NOTHING, end - first - 1);
    for (size_t i = n_keys; i-- > 0;) {
        SkepBeginning beginning =
            i < buckets->n_partition_keys ? SKEP_BEGINS_PARTITION : SKEP_BEGINS_PEERS;
        if (!skep_mark_changes(buckets->context, &rows->columns[buckets->spec.places[i]],
                               rows->order + first, end - first, beginning, sorted->marks + first,
                               error))
            return false;
    }
    return true;
}

static bool start_marking(void *owner, size_t *n_units, GError **error)
{
    SkepBuckets *buckets = owner;
    SkepSortedBucket *whole = &buckets->whole;
    whole->rows = *skep_store_get_rows(buckets->store);
    whole->marks =
        skep_arena_try_alloc(skep_store_get_arena(buckets->store), whole->rows.n_rows + 1, error);
    *n_units = (whole->rows.n_rows + ROWS_PER_SPAN - 1) / ROWS_PER_SPAN;
    return whole->marks != NULL;
}

static bool mark_span(void *owner, const SkepLane *lane, GError **error)
{
    const SkepBuckets *buckets = owner;
    size_t end = MIN(end_of_span(buckets, lane->unit) + 1, buckets->whole.rows.n_rows);
    return mark_positions(buckets, &buckets->whole, lane->unit * ROWS_PER_SPAN, end, error);
}

static void keep_whole(SkepPlanner *planner, SkepBuckets *buckets)
{
    buckets->n_bits = 0;
    skep_add_sorting(planner, buckets->plan, buckets->store, buckets->spec);
    skep_add_job(planner, buckets->plan, buckets, start_marking, mark_span);
}

/* Whether the lane with the largest bucket would work on long after the others. */
static bool is_skewed(const SkepBuckets *buckets, size_t n_lanes)
{
    size_t largest = 0;
    for (size_t i = 0; buckets->n_bits > 0 && i < skep_buckets_count(buckets); i++)
        largest = MAX(largest, buckets->starts[i + 1] - buckets->starts[i]);
    return largest > ROWS_PER_SPAN &&
           2 * largest * n_lanes > 3 * skep_store_get_rows(buckets->store)->n_rows;
}

static bool plan_placing(SkepPlanner *planner, void *owner, GError **error)
{
    SkepBuckets *buckets = owner;
    accumulate_counts(buckets);
    if (is_skewed(buckets, planner->execution->n_lanes))
        keep_whole(planner, buckets);
    else
        skep_add_job(planner, buckets->plan, buckets, start_placing, place_span);
    return true;
}

SkepBuckets *skep_add_bucketing(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                                SkepSortSpec spec, size_t n_partition_keys, bool with_peers)
{
    SkepBuckets *buckets = skep_new(planner->arena, SkepBuckets);
    *buckets = (SkepBuckets){ planner->context, store, spec, n_partition_keys, with_peers, plan };
    if (n_partition_keys == 0) {
        keep_whole(planner, buckets);
        return buckets;
    }
    skep_add_job(planner, plan, buckets, start_hashing, hash_span);
    skep_add_planning(planner, buckets, plan_placing);
    return buckets;
}

const SkepSortedBucket *skep_buckets_get_whole(const SkepBuckets *buckets)
{
    return buckets->whole.marks != NULL ? &buckets->whole : NULL;
}

static bool start_numbering(void *owner, size_t *n_units, GError **error)
{
    SkepBuckets *buckets = owner;
    SkepStoredRows *rows = skep_store_get_rows(buckets->store);
    rows->order = buckets->rows = skep_arena_try_alloc(skep_store_get_arena(buckets->store),
                                                       rows->n_rows * sizeof(uint32_t), error);
    *n_units = (rows->n_rows + ROWS_PER_SPAN - 1) / ROWS_PER_SPAN;
    return rows->order != NULL;
}

static bool number_span(void *owner, const SkepLane *lane, GError **error)
{
    SkepBuckets *buckets = owner;
    size_t end = end_of_span(buckets, lane->unit);
    for (size_t row = lane->unit * ROWS_PER_SPAN; row < end; row++)
        buckets->rows[row] = (uint32_t) row;
    return true;
}

SkepBuckets *skep_add_sorted_bucket(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                                    SkepSortSpec spec, bool with_peers)
{
    SkepBuckets *buckets = skep_new(planner->arena, SkepBuckets);
    *buckets = (SkepBuckets){ planner->context, store, spec, .with_peers = with_peers };
    skep_add_job(planner, plan, buckets, start_numbering, number_span);
    skep_add_job(planner, plan, buckets, start_marking, mark_span);
    return buckets;
}

/* Sorting one bucket. */

/* A large partition goes a vector at a time, so that a cancel can cut it short. */
static SkepVector gather_column(const SkepContext *context, SkepArena *arena,
                                const SkepVector *column, const uint32_t *rows, size_t n_rows)
{
    if (n_rows <= MOST_ROWS_AT_ONCE)
        return skep_vector_gather(arena, column, rows, n_rows);
    SkepBuilder *builder = skep_builder_new(arena, column->type);
    skep_builder_reserve(builder, n_rows);
    for (size_t first = 0; first < n_rows && !context->canceled; first += SKEP_VECTOR_SIZE) {
        size_t count = MIN(n_rows - first, SKEP_VECTOR_SIZE);
        SkepVector piece = skep_vector_select(arena, column, rows + first, count);
        skep_builder_append_borrowing(builder, &piece, count);
    }
    return *builder->vector;
}

static SkepStoredRows gather_bucket(const SkepBuckets *buckets, size_t index, SkepArena *arena)
{
    SkepStoredRows rows = *skep_store_get_rows(buckets->store);
    if (buckets->n_bits == 0 || buckets->starts[index + 1] - buckets->starts[index] == rows.n_rows)
        return rows;
    const SkepVector *stored = rows.columns;
    rows.n_rows = buckets->starts[index + 1] - buckets->starts[index];
    rows.columns = skep_new_unset(arena, SkepVector, rows.n_columns);
    for (size_t i = 0; i < rows.n_columns && rows.n_rows > 0; i++)
        rows.columns[i] = gather_column(buckets->context, arena, &stored[i],
                                        buckets->rows + buckets->starts[index], rows.n_rows);
    return rows;
}

static bool sort_rows(const SkepContext *context, SkepArena *arena, const SkepSortKey *keys,
                      size_t n_keys, SkepStoredRows *rows, GError **error)
{
    SkepOrdering *ordering = skep_ordering_new(context, arena, keys, n_keys, rows->n_rows, error);
    for (size_t phase = 0; ordering != NULL && phase < SKEP_ORDERING_PHASES; phase++) {
        size_t n_units = skep_ordering_start_phase(ordering);
        for (size_t unit = 0; unit < n_units; unit++) {
            if (!skep_ordering_work(ordering, unit, error))
                return false;
        }
    }
    rows->order = ordering == NULL ? NULL : skep_ordering_get_rows(ordering);
    return ordering != NULL;
}

static bool mark_bucket(const SkepBuckets *buckets, SkepArena *arena, SkepSortedBucket *sorted,
                        GError **error)
{
    sorted->marks = skep_arena_alloc(arena, sorted->rows.n_rows);
    return mark_positions(buckets, sorted, 0, sorted->rows.n_rows, error);
}

/* Partitions need only be together, so a hash can stand in for keys that are slow to sort. */
static bool sorts_by_hash(const SkepBuckets *buckets, const SkepStoredRows *rows)
{
    bool all_words = true;
    for (size_t i = 0; i < buckets->n_partition_keys; i++)
        all_words &= skep_type_fits_word(rows->columns[buckets->spec.places[i]].type);
    return !all_words && buckets->n_bits > 0 && buckets->context->fast_paths;
}

static SkepVector hashes_of_bucket(const SkepBuckets *buckets, size_t index, size_t n_rows,
                                   SkepArena *arena)
{
    SkepVector hashes;
    skep_vector_init(&hashes, arena, skep_type(SKEP_TYPE_BIGINT), n_rows);
    const uint32_t *rows = buckets->rows + buckets->starts[index];
    for (size_t i = 0; i < n_rows; i++)
        ((uint64_t *) hashes.data)[i] = buckets->hashes[rows[i]] & SORTED_HASH_MASK;
    return hashes;
}

/* Whether two partitions had the same hash, and may have been mixed. */
static bool has_collision(const SkepSortedBucket *sorted, const uint64_t *hashes)
{
    const uint32_t *order = sorted->rows.order;
    for (size_t i = 1; i < sorted->rows.n_rows; i++) {
        if (sorted->marks[i] == SKEP_BEGINS_PARTITION && hashes[order[i]] == hashes[order[i - 1]])
            return true;
    }
    return false;
}

bool skep_buckets_sort(const SkepBuckets *buckets, size_t index, SkepArena *arena,
                       SkepSortedBucket *sorted, GError **error)
{
    SkepStoredRows *rows = &sorted->rows;
    *rows = gather_bucket(buckets, index, arena);
    if (!skep_context_check(buckets->context, error))
        return false;
    if (rows->n_rows == 0)
        return true;
    size_t n_keys = buckets->spec.orders.n;
    if (sorts_by_hash(buckets, rows)) {
        SkepVector hashes = hashes_of_bucket(buckets, index, rows->n_rows, arena);
        size_t n_skipped = buckets->n_partition_keys - 1;
        SkepSortKey *keys = skep_sort_spec_keys(arena, buckets->spec, rows->columns) + n_skipped;
        keys[0].column = &hashes;
        if (!sort_rows(buckets->context, arena, keys, n_keys - n_skipped, rows, error) ||
            !mark_bucket(buckets, arena, sorted, error))
            return false;
        if (!has_collision(sorted, hashes.data))
            return true;
    }
    if (!sort_rows(buckets->context, arena,
                   skep_sort_spec_keys(arena, buckets->spec, rows->columns), n_keys, rows, error))
        return false;
    return mark_bucket(buckets, arena, sorted, error);
}
