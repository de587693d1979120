/* ranks.c - the window functions that tell where a row stands in its partition. */
#include "eval/window_function.h"
#include "functions/bind.h"

static double partition_size(const SkepWindowRows *rows, size_t row)
{
    return rows->partition_ends[row] - rows->partition_starts[row];
}

static void compute_row_number(SkepCall *call, const SkepWindowRows *rows, SkepVector *out)
{
    int32_t *numbers = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        numbers[row] = (int32_t) (rows->first + row - rows->partition_starts[row] + 1);
}

static void compute_rank(SkepCall *call, const SkepWindowRows *rows, SkepVector *out)
{
    int32_t *ranks = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        ranks[row] = (int32_t) (rows->peer_starts[row] - rows->partition_starts[row] + 1);
}

static void compute_dense_rank(SkepCall *call, const SkepWindowRows *rows, SkepVector *out)
{
    memcpy(out->data, rows->peer_numbers, call->n_rows * sizeof(int32_t));
}

static void compute_percent_rank(SkepCall *call, const SkepWindowRows *rows, SkepVector *out)
{
    double *shares = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        shares[row] = (rows->peer_starts[row] - rows->partition_starts[row]) /
                      MAX(partition_size(rows, row) - 1, 1);
}

static void compute_cume_dist(SkepCall *call, const SkepWindowRows *rows, SkepVector *out)
{
    double *shares = out->data;
    for (size_t row = 0; row < call->n_rows; row++)
        shares[row] =
            (rows->peer_ends[row] - rows->partition_starts[row]) / partition_size(rows, row);
}

static void compute_ntile(SkepCall *call, const SkepWindowRows *rows, SkepVector *out)
{
    size_t n_buckets = (size_t) skep_vector_integer(&call->args[0], rows->order[rows->first]);
    int32_t *buckets = out->data;
    for (size_t row = 0; row < call->n_rows; row++) {
        size_t n_rows = rows->partition_ends[row] - rows->partition_starts[row];
        size_t place = rows->first + row - rows->partition_starts[row];
        size_t size = n_rows / n_buckets;
        size_t n_larger = n_rows % n_buckets;
        size_t bucket =
            place < n_larger * (size + 1) ? place / (size + 1) : (place - n_larger) / size;
        buckets[row] = (int32_t) bucket + 1;
    }
}

static bool bind_ntile(SkepBinding *binding, GError **error)
{
    const SkepVector *n_buckets = binding->args.items[0]->value;
    if (skep_vector_is_null(n_buckets, 0) || skep_vector_integer(n_buckets, 0) <= 0)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__VALUE_OUT_OF_RANGE,
                                 "the number of buckets must be positive.");
    return true;
}

static const SkepWindowFunction row_number = { .compute = compute_row_number };
static const SkepWindowFunction rank = { .compute = compute_rank, .reads_peers = true };
static const SkepWindowFunction dense_rank = { .compute = compute_dense_rank, .reads_peers = true };
static const SkepWindowFunction percent_rank = { .compute = compute_percent_rank,
                                                 .reads_peers = true };
static const SkepWindowFunction cume_dist = { .compute = compute_cume_dist, .reads_peers = true };
static const SkepWindowFunction ntile = { .compute = compute_ntile };

#define RANKS (SKEP_AGGREGATE | SKEP_WINDOW_ONLY | SKEP_NEVER_NULL)
#define OF_LAST_ROW(call)                                                                          \
    "SELECT " call " OVER (ORDER BY n) FROM VALUES (3), (3), (8), (8), (9) AS t(n) "               \
    "ORDER BY n DESC LIMIT 1"

const SkepFunction skep_rank_functions[] = {
    {
        .name = "row_number",
        .flags = RANKS,
        .doc = "The row's place in its partition, from 1.",
        .examples = SKEP_EXAMPLES({ OF_LAST_ROW("row_number()"), "5" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> INT", .window_function = &row_number }),
    },
    {
        .name = "rank",
        .flags = RANKS,
        .doc = "One more than the number of rows that come before this row and its peers. "
               "Arguments are accepted, as in Hive, and have no effect.",
        .examples = SKEP_EXAMPLES({ OF_LAST_ROW("rank()"), "5" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(unused ANY...) -> INT", .window_function = &rank }),
    },
    {
        .name = "dense_rank",
        .flags = RANKS,
        .doc = "Like rank, but without gaps after ties.",
        .examples = SKEP_EXAMPLES({ OF_LAST_ROW("dense_rank()"), "3" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(unused ANY...) -> INT", .window_function = &dense_rank }),
    },
    {
        .name = "percent_rank",
        .flags = RANKS,
        .doc = "The rank on a scale from 0 to 1: (rank - 1) / (rows in the partition - 1).",
        .examples = SKEP_EXAMPLES({ OF_LAST_ROW("percent_rank()"), "1.0" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(unused ANY...) -> DOUBLE", .window_function = &percent_rank }),
    },
    {
        .name = "cume_dist",
        .flags = RANKS,
        .doc = "The share of the partition's rows that come before this row or are its peers.",
        .examples = SKEP_EXAMPLES({ OF_LAST_ROW("cume_dist()"), "1.0" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> DOUBLE", .window_function = &cume_dist }),
    },
    {
        .name = "ntile",
        .flags = RANKS,
        .doc = "Which of n buckets of nearly equal size the row falls in, from 1. The larger "
               "buckets come first.",
        .examples = SKEP_EXAMPLES({ OF_LAST_ROW("ntile(2)"), "2" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(n const INT! = 1) -> INT",
                                      .window_function = &ntile,
                                      .bind = bind_ntile }),
    },
    { 0 },
};
