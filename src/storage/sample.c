/* sample.c - samples a column, and estimates how many distinct values it has.
 *
 * A sample comes from a few pieces spread over the relation. All their rows go into a HyperLogLog
 * sketch. How much that grows from the first half of them to the second tells a column whose values
 * keep changing from one that has shown most of them. Which rows are taken depends on the files
 * alone, so the samples of different columns hold the same rows. */
#include "storage/sample.h"

#include <math.h>

#include "base/parallel.h"
#include "vector/builder.h"
#include "vector/selection.h"

#define SAMPLE_ROWS 4096
#define MOST_FOOTERS 32
#define MOST_PIECES 32
#define MOST_ROWS_OF_PIECE ((size_t) 64 * SKEP_VECTOR_SIZE)
#define ROWS_WANTED 400000
#define TEXT_ROWS_WANTED 30000
#define TEXT_BYTES_PER_VALUE 9.0
#define MOST_BYTES_FETCHED ((size_t) 4 << 20)
#define SKETCH_BITS 14

typedef struct {
    size_t file, piece;
    size_t n_rows; /* to read, at most */
} Source;

typedef struct {
    SkepContext *context;
    const SkepRelation *relation;
    size_t column;
    SkepArena *scratch;
    SkepBuilder *values;
    double stride; /* rows read for each row taken */
    double next_cell;
    size_t next_taken;
    uint64_t random;
    size_t n_read, n_nulls;
    uint8_t sketch[1 << SKETCH_BITS];
} Sampler;

static const SkepFooter *try_footer(const SkepRelation *relation, size_t file)
{
    g_auto(SkepFileHandle) handle = { relation, file };
    return skep_file_handle_footer(&handle, NULL);
}

static bool read_chosen_footer(void *data, size_t thread, size_t index, GError **error)
{
    const SkepRelation *relation = data;
    try_footer(relation, index * relation->n_files / MIN(relation->n_files, MOST_FOOTERS));
    return true;
}

/* Each takes a round trip to an object store. */
static void read_footers_at_once(const SkepRelation *relation)
{
    size_t n_files = MIN(relation->n_files, MOST_FOOTERS);
    size_t n_unread = 0;
    for (size_t i = 0; i < n_files; i++)
        n_unread += relation->state->files[i * relation->n_files / n_files]->footer == NULL;
    if (n_unread > 1)
        skep_work_in_parallel(n_files, SKEP_REQUEST_THREADS, read_chosen_footer, (void *) relation,
                              NULL);
}

static double rows_of_file(const SkepRelation *relation, size_t file, const SkepFooter *footer)
{
    if (footer == NULL || footer->piece_rows == NULL)
        return ceil((double) relation->files[file].status.identity.size / TEXT_BYTES_PER_VALUE /
                    (double) MAX(relation->state->file_schema->n_fields, 1));
    double n_rows = 0;
    for (size_t piece = 0; piece < footer->n_pieces; piece++)
        n_rows += (double) footer->piece_rows[piece];
    return n_rows;
}

double skep_relation_count_rows(SkepContext *context, const SkepRelation *relation)
{
    SkepRelationState *state = skep_relation_state(context, relation);
    if (state->n_rows >= 0)
        return state->n_rows;
    if (state->has_objects)
        read_footers_at_once(relation);
    size_t n_files = MIN(relation->n_files, MOST_FOOTERS);
    double n_rows = 0;
    double n_bytes = 0;
    for (size_t i = 0; i < n_files; i++) {
        size_t file = i * relation->n_files / n_files;
        n_rows += rows_of_file(relation, file, try_footer(relation, file));
        n_bytes += (double) relation->files[file].status.identity.size;
    }
    state->n_rows = n_bytes == 0 ? 0 : round(n_rows * ((double) state->n_bytes / n_bytes));
    return state->n_rows;
}

static GArray *list_pieces(const SkepRelation *relation)
{
    GArray *pieces = g_array_new(false, false, sizeof(Source));
    size_t n_files = MIN(relation->n_files, MOST_FOOTERS);
    for (size_t i = 0; i < n_files; i++) {
        Source source = { .file = i * relation->n_files / n_files };
        const SkepFooter *footer = try_footer(relation, source.file);
        for (; footer != NULL && source.piece < footer->n_pieces; source.piece++) {
            double n_rows = footer->piece_rows != NULL
                                ? (double) footer->piece_rows[source.piece]
                                : rows_of_file(relation, source.file, footer);
            size_t most = relation->format->columnar ? MOST_ROWS_OF_PIECE : TEXT_ROWS_WANTED / 4;
            source.n_rows = (size_t) MIN(n_rows, (double) most);
            if (source.n_rows > 0)
                g_array_append_val(pieces, source);
        }
    }
    return pieces;
}

/* Every other one comes first, so that each half is spread over the relation. */
static size_t choose_sources(const SkepRelation *relation, Source sources[MOST_PIECES])
{
    g_autoptr(GArray) pieces = list_pieces(relation);
    double total = 0;
    for (size_t i = 0; i < pieces->len; i++)
        total += (double) g_array_index(pieces, Source, i).n_rows;
    if (total == 0)
        return 0;
    double wanted = relation->format->columnar ? ROWS_WANTED : TEXT_ROWS_WANTED;
    size_t n_sources = (size_t) ceil(wanted / total * pieces->len);
    n_sources = MIN(MIN(n_sources, pieces->len), MOST_PIECES);
    for (size_t i = 0; i < n_sources; i++) {
        size_t place = i % 2 == 0 ? i / 2 : (n_sources + 1) / 2 + i / 2;
        sources[place] = g_array_index(pieces, Source, (2 * i + 1) * pieces->len / (2 * n_sources));
    }
    return n_sources;
}

static double count_distinct(const Sampler *sampler)
{
    size_t counts[66] = { 0 };
    double n_registers = sizeof sampler->sketch;
    for (size_t i = 0; i < sizeof sampler->sketch; i++)
        counts[sampler->sketch[i]]++;
    double sum = 0;
    for (int rank = 0; rank < (int) G_N_ELEMENTS(counts); rank++)
        sum += ldexp((double) counts[rank], -rank);
    double estimate = 0.7213 * n_registers * n_registers / sum;
    if (estimate < 3 * n_registers && counts[0] > 0)
        return n_registers * log(n_registers / (double) counts[0]);
    return estimate;
}

/* One row from a random place in each stride, since tables often repeat with a period. */
static void choose_next_row(Sampler *sampler)
{
    sampler->random = sampler->random * UINT64_C(6364136223846793005) + 1;
    size_t first = (size_t) sampler->next_cell;
    sampler->next_cell += sampler->stride;
    sampler->next_taken = first + (sampler->random >> 33) % ((size_t) sampler->next_cell - first);
}

static void add_rows(Sampler *sampler, const SkepVector *vector, size_t n_rows)
{
    uint64_t *hashes = skep_new_unset(sampler->scratch, uint64_t, n_rows);
    skep_vector_hash(vector, n_rows, hashes);
    const uint64_t *valid = skep_vector_valid_rows(sampler->scratch, vector, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        if (valid != NULL && !skep_bit_is_set(valid, row)) {
            sampler->n_nulls++;
            continue;
        }
        uint8_t *cell = &sampler->sketch[hashes[row] >> (64 - SKETCH_BITS)];
        uint8_t rank = (uint8_t) (__builtin_ctzll(hashes[row] | UINT64_C(1) << 50) + 1);
        *cell = MAX(*cell, rank);
    }
    for (; sampler->next_taken < sampler->n_read + n_rows; choose_next_row(sampler))
        skep_builder_append_row(sampler->values, vector, sampler->next_taken - sampler->n_read);
    sampler->n_read += n_rows;
}

static void fetch_source(const Sampler *sampler, SkepFileHandle *handle, size_t piece)
{
    const SkepRelation *relation = sampler->relation;
    SkepStoredColumn stored = skep_relation_stored_column(relation, sampler->column);
    SkepReadRequest request = {
        .context = sampler->context,
        .file = skep_file_handle_open(handle, NULL),
        .footer = skep_file_handle_footer(handle, NULL),
        .schema = relation->state->file_schema,
        .columns = &stored.field,
        .n_columns = sampler->column < relation->state->file_schema->n_fields,
    };
    if (request.file == NULL || request.footer == NULL)
        return;
    g_autoptr(GArray) extents = g_array_new(false, false, sizeof(SkepExtent));
    relation->format->find_extents(&request, piece, extents);
    skep_object_fetch(request.file, extents, MOST_BYTES_FETCHED, (SkepWaker){ 0 });
}

static bool read_source(Sampler *sampler, SkepFileHandle *handle, Source source)
{
    const SkepRelation *relation = sampler->relation;
    const SkepFormat *format = relation->format;
    size_t n_stored = relation->state->file_schema->n_fields;
    SkepStoredColumn stored = skep_relation_stored_column(relation, sampler->column);
    SkepReadRequest request = {
        .context = sampler->context,
        .columns = &stored.field,
        .n_columns = sampler->column < n_stored,
    };
    SkepPieceReader *reader = skep_file_handle_read(handle, &request, source.piece, NULL);
    if (reader == NULL)
        return false;
    bool is_readable = true;
    for (size_t n_read = 0, n_rows = 0; is_readable && n_read < source.n_rows; n_read += n_rows) {
        skep_arena_reset(sampler->scratch);
        is_readable = format->advance(reader, &n_rows, NULL);
        if (!is_readable || n_rows == 0)
            break;
        SkepVector vector;
        if (sampler->column < n_stored)
            is_readable = skep_read_stored_column(format, reader, 0, stored.depth, NULL, n_rows,
                                                  sampler->scratch, &vector, NULL);
        else
            vector = relation->files[source.file].partition_values[sampler->column - n_stored];
        vector.lasting = false; /* the sample outlasts the statement */
        if (is_readable)
            add_rows(sampler, &vector, n_rows);
    }
    format->close_piece(reader);
    return is_readable;
}

/* Models the values as drawn from a pool: each further row is new with a chance that falls
 * exponentially. The rate is the one that explains both counts, found by bisection. */
static double extrapolate(double early_rows, double early_count, double late_rows,
                          double late_count, double all_rows)
{
    if (early_count < 1 || late_rows <= early_rows ||
        late_count / early_count > 0.98 * late_rows / early_rows)
        return late_count * all_rows / late_rows;
    double low = 0;
    double high = 32 / early_rows;
    for (int i = 0; i < 40; i++) {
        double rate = (low + high) / 2;
        bool is_too_slow =
            expm1(-rate * late_rows) / expm1(-rate * early_rows) > late_count / early_count;
        *(is_too_slow ? &low : &high) = rate;
    }
    return late_count * expm1(-high * all_rows) / expm1(-high * late_rows);
}

static void widen_bounds(SkepColumnEstimate *estimate, int64_t low, int64_t high)
{
    estimate->low = estimate->has_bounds ? MIN(estimate->low, low) : low;
    estimate->high = estimate->has_bounds ? MAX(estimate->high, high) : high;
    estimate->has_bounds = true;
}

static void find_bounds(const SkepRelation *relation, size_t column, SkepSample *sample)
{
    const SkepField *field = &relation->schema->fields[column];
    for (size_t row = 0; row < sample->n_rows; row++) {
        int64_t value = skep_vector_integer(&sample->values, row);
        if (!skep_vector_is_null(&sample->values, row))
            widen_bounds(&sample->estimate, value, value);
    }
    if (relation->format->piece_statistics == NULL ||
        column >= relation->state->file_schema->n_fields ||
        skep_relation_stored_column(relation, column).depth > 0)
        return;
    for (size_t file = 0; file < relation->n_files; file++) {
        const SkepFooter *footer = relation->state->files[file]->footer;
        for (size_t piece = 0; footer != NULL && piece < footer->n_pieces; piece++) {
            SkepPieceStatistics statistics;
            if (relation->format->piece_statistics(footer, piece, field, &statistics) &&
                statistics.has_bounds)
                widen_bounds(&sample->estimate, statistics.low, statistics.high);
        }
    }
}

static void describe_values(const SkepRelation *relation, size_t column, SkepSample *sample)
{
    SkepColumnEstimate *estimate = &sample->estimate;
    const SkepVector *values = &sample->values;
    estimate->width =
        skep_type_is_nested(values->type) ? 64 : (double) skep_physical_size(values->physical);
    for (size_t row = 0; values->physical == SKEP_PHYSICAL_STRING && row < sample->n_rows; row++) {
        size_t length = skep_vector_string(values, row)->length;
        estimate->width +=
            length > SKEP_STRING_INLINE ? (double) length / (double) sample->n_rows : 0;
    }
    if (skep_type_fits_word(values->type))
        find_bounds(relation, column, sample);
    if (estimate->has_bounds)
        estimate->n_distinct =
            MIN(estimate->n_distinct, (double) estimate->high - (double) estimate->low + 1);
    estimate->n_distinct = MAX(round(estimate->n_distinct), 1);
}

static void take_sample(Sampler *sampler, SkepSample *sample)
{
    const SkepRelation *relation = sampler->relation;
    Source sources[MOST_PIECES];
    size_t n_sources = choose_sources(relation, sources);
    double n_planned = 0;
    for (size_t i = 0; i < n_sources; i++)
        n_planned += (double) sources[i].n_rows;
    sampler->stride = MAX(n_planned / SAMPLE_ROWS, 1);
    skep_builder_reserve(sampler->values, (size_t) MIN(n_planned, SAMPLE_ROWS + 1));
    choose_next_row(sampler);

    SkepFileHandle handles[MOST_PIECES];
    for (size_t i = 0; i < n_sources; i++) {
        handles[i] = (SkepFileHandle){ relation, sources[i].file };
        if (relation->files[sources[i].file].status.etag != NULL && relation->format->columnar)
            fetch_source(sampler, &handles[i], sources[i].piece);
    }
    double early_rows = 0;
    double early_count = 0;
    for (size_t i = 0; i < n_sources && read_source(sampler, &handles[i], sources[i]); i++) {
        if (i + 1 == (n_sources + 1) / 2) {
            early_rows = (double) sampler->n_read;
            early_count = count_distinct(sampler);
        }
    }
    for (size_t i = 0; i < n_sources; i++)
        skep_file_handle_close(&handles[i]);
    sample->values = *sampler->values->vector;
    sample->n_rows = sampler->values->n_rows;
    double n_read = (double) MAX(sampler->n_read, 1);
    double n_rows = MAX(skep_relation_count_rows(sampler->context, relation), n_read);
    double n_values = n_rows * (1 - (double) sampler->n_nulls / n_read);
    double n_distinct =
        extrapolate(early_rows, early_count, n_read, count_distinct(sampler), n_rows);
    sample->estimate.null_fraction = (double) sampler->n_nulls / n_read;
    sample->estimate.n_distinct = n_distinct > 0.97 * n_values ? n_values : n_distinct;
    describe_values(relation, sampler->column, sample);
}

static SkepSample *new_sample(SkepContext *context, const SkepRelation *relation, size_t column)
{
    SkepSample *sample = skep_sample_new(relation->cache);
    sample->fingerprint = relation->state->fingerprint;
    const SkepType *type = skep_type_copy(sample->arena, relation->schema->fields[column].type);
    g_autoptr(SkepArena) scratch = skep_arena_new(context->memory);
    Sampler sampler = {
        .context = context,
        .relation = relation,
        .column = column,
        .scratch = scratch,
        .values = skep_builder_new(sample->arena, type),
    };
    take_sample(&sampler, sample);
    return sample;
}

const SkepSample *skep_relation_sample(SkepContext *context, const SkepRelation *relation,
                                       size_t column, GError **error)
{
    SkepColumnState *state = skep_relation_column(context, relation, column);
    if (state->sample != NULL)
        return state->sample;
    SkepSample *sample = skep_cached_column_sample(state->cached);
    bool is_stale = sample == NULL || sample->fingerprint != relation->state->fingerprint;
    if (is_stale) {
        skep_sample_unref(sample);
        sample = new_sample(context, relation, column);
    }
    skep_arena_own(context->arena, sample, (GDestroyNotify) skep_sample_unref);
    if (!skep_context_check(context, error))
        return NULL;
    if (is_stale && sample->fingerprint != 0)
        skep_cached_column_set_sample(state->cached, sample);
    state->sample = sample;
    return sample;
}
