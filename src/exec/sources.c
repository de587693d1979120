/* sources.c - where pipelines begin: stored rows, VALUES, range() and scans. */
#include "exec/store.h"
#include "storage/scan.h"

#define STORED_ROWS_PER_UNIT (8 * SKEP_VECTOR_SIZE)
#define RANGE_ROWS_PER_UNIT (32 * SKEP_VECTOR_SIZE)

/* A second lane cannot help with files smaller than this, and one lane keeps their rows in order.
 */
#define SMALL_RELATION_BYTES (64 << 10)

size_t skep_source_next_rows(SkepOperatorCall *call, uint64_t n_rows, uint64_t rows_per_unit,
                             uint64_t *first_row)
{
    uint64_t *next_row = call->state;
    uint64_t unit_start = call->lane->unit * rows_per_unit;
    *first_row = call->again ? *next_row : unit_start;
    uint64_t n_left = MIN(n_rows - unit_start, rows_per_unit) - (*first_row - unit_start);
    *next_row = *first_row + SKEP_VECTOR_SIZE;
    call->more = n_left > SKEP_VECTOR_SIZE;
    return MIN(n_left, SKEP_VECTOR_SIZE);
}

typedef struct {
    SkepOperator base;
    const SkepStoredRows *rows;
    const size_t *places;
    size_t n_places;
    uint64_t row_limit;
    size_t n_rows;
} StoredSource;

static bool start_stored(SkepOperator *self, size_t *n_units, GError **error)
{
    StoredSource *source = (StoredSource *) self;
    source->n_rows = MIN(source->rows->n_rows, source->row_limit);
    *n_units = (source->n_rows + STORED_ROWS_PER_UNIT - 1) / STORED_ROWS_PER_UNIT;
    return true;
}

static bool read_stored(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                        SkepBatch *out, GError **error)
{
    const StoredSource *source = (StoredSource *) self;
    const SkepStoredRows *rows = source->rows;
    uint64_t first;
    size_t n_rows = skep_source_next_rows(call, source->n_rows, STORED_ROWS_PER_UNIT, &first);
    *out = skep_batch_new(call->arena, n_rows, source->n_places);
    for (size_t i = 0; i < source->n_places; i++) {
        const SkepVector *column = &rows->columns[source->places[i]];
        out->columns[i] =
            rows->order == NULL
                ? skep_vector_slice(call->arena, column, first, n_rows)
                : skep_vector_select(call->arena, column, rows->order + first, n_rows);
    }
    return true;
}

SkepOperator *skep_add_stored_reading(SkepPlanner *planner, const SkepPlan *plan,
                                      const SkepStoredRows *rows, const size_t *places,
                                      SkepDemand demand)
{
    StoredSource *source = skep_operator_new(planner, sizeof(StoredSource),
                                             (SkepOperator){ .next = demand.consumer,
                                                             .plan = plan,
                                                             .start = start_stored,
                                                             .state_size = sizeof(uint64_t),
                                                             .process = read_stored });
    source->rows = rows;
    source->places = places;
    source->n_places = demand.columns.n;
    source->row_limit = demand.row_limit != 0 ? demand.row_limit : UINT64_MAX;
    skep_add_pipeline(planner, &source->base);
    return &source->base;
}

bool skep_plan_values(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    SkepStoredRows *rows = skep_new(planner->arena, SkepStoredRows);
    *rows = (SkepStoredRows){ plan->values.n_rows, plan->columns.n,
                              (SkepVector *) plan->values.columns };
    const size_t *places = skep_column_places(planner->arena, demand.columns, plan->columns);
    skep_add_stored_reading(planner, plan, rows, places, demand)->sorted = true;
    return true;
}

typedef struct {
    SkepOperator base;
    size_t n_columns;
    uint64_t n_rows;
} RangeSource;

static bool start_range(SkepOperator *self, size_t *n_units, GError **error)
{
    uint64_t n_rows = ((RangeSource *) self)->n_rows;
    *n_units = n_rows / RANGE_ROWS_PER_UNIT + (n_rows % RANGE_ROWS_PER_UNIT != 0);
    return true;
}

static SKEP_SIMD void count_up(int64_t *values, int64_t first, int64_t step, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++, first += step)
        values[row] = first;
}

static bool read_range(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                       SkepBatch *out, GError **error)
{
    const RangeSource *source = (RangeSource *) self;
    int64_t step = self->plan->range.step;
    uint64_t first_row;
    size_t n_rows = skep_source_next_rows(call, source->n_rows, RANGE_ROWS_PER_UNIT, &first_row);
    *out = skep_batch_new(call->arena, n_rows, source->n_columns);
    if (source->n_columns == 0)
        return true;

    SkepVector ids;
    skep_vector_init(&ids, call->arena, skep_type(SKEP_TYPE_BIGINT), n_rows);
    int64_t first = self->plan->range.start + (int64_t) first_row * step;
    int64_t last = first + (int64_t) (n_rows - 1) * step;
    count_up(ids.data, first, step, n_rows);
    uint64_t magnitudes = (uint64_t) ((first ^ (first >> 63)) | (last ^ (last >> 63)));
    ids.magnitude_bits = MAX(1, skep_bit_width(magnitudes));
    for (size_t i = 0; i < source->n_columns; i++)
        out->columns[i] = ids;
    return true;
}

bool skep_plan_range(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    RangeSource *source = skep_operator_new(planner, sizeof(RangeSource),
                                            (SkepOperator){ .next = demand.consumer,
                                                            .plan = plan,
                                                            .start = start_range,
                                                            .state_size = sizeof(uint64_t),
                                                            .process = read_range,
                                                            .sorted = true });
    SkepInt128 span = (SkepInt128) plan->range.end - plan->range.start;
    SkepInt128 step = plan->range.step;
    if (step != 0 && span != 0 && (span > 0) == (step > 0))
        source->n_rows = (uint64_t) (span / step + (span % step != 0));
    source->n_columns = demand.columns.n;
    skep_add_pipeline(planner, &source->base);
    return true;
}

typedef struct {
    SkepOperator base;
    SkepScan *scan;
    const size_t *places;
    size_t n_places;
} ScanSource;

typedef struct {
    SkepScanCursor *cursor;
    bool is_in_morsel;
} ScanState;

static void wake_execution(void *execution)
{
    skep_execution_wake(execution);
}

static bool start_scan(SkepOperator *self, size_t *n_units, GError **error)
{
    SkepScan *scan = ((ScanSource *) self)->scan;
    if (!skep_scan_start(scan, n_units, error))
        return false;
    skep_scan_read_ahead(scan, (SkepWaker){ wake_execution, self->execution });
    return true;
}

static void open_scan(SkepOperator *self, SkepOperatorCall *call)
{
    ((ScanState *) call->state)->cursor =
        skep_arena_own(call->lasting, skep_scan_cursor_new(((ScanSource *) self)->scan),
                       (GDestroyNotify) skep_scan_cursor_free);
}

static bool read_scan(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                      SkepBatch *out, GError **error)
{
    const ScanSource *source = (ScanSource *) self;
    ScanState *state = call->state;
    size_t morsel = call->lane->unit;
    if (!call->again || !state->is_in_morsel) {
        state->is_in_morsel =
            skep_scan_is_ready(source->scan, morsel, self->execution->step->starts_alone);
        call->more = call->waits = !state->is_in_morsel;
        if (call->waits)
            return true;
        if (!skep_scan_cursor_seek(state->cursor, morsel, error))
            return false;
    }
    SkepBatch batch;
    if (!skep_scan_cursor_next(state->cursor, &batch, error))
        return false;
    call->more = batch.n_rows > 0;
    if (call->more)
        *out = skep_batch_pick(call->arena, &batch, source->places, source->n_places);
    return true;
}

static bool is_small(const SkepRelation *relation)
{
    uint64_t size = 0;
    for (size_t i = 0; i < relation->n_files && size < SMALL_RELATION_BYTES; i++)
        size += relation->files[i].status.identity.size;
    return size < SMALL_RELATION_BYTES;
}

bool skep_plan_scan(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand, GError **error)
{
    SkepScan *scan = skep_scan_new(planner->context, plan, error);
    if (scan == NULL)
        return false;
    for (const SkepSideways *each = demand.filters; each != NULL; each = each->next) {
        if (skep_exprs_find_id(plan->scan.attributes, each->attribute_id) >= 0) {
            skep_scan_add_filter(scan, each->attribute_id, &each->offer->filter);
            each->offer->used = true;
        }
    }
    ScanSource *source = skep_operator_new(planner, sizeof(ScanSource),
                                           (SkepOperator){ .next = demand.consumer,
                                                           .plan = plan,
                                                           .start = start_scan,
                                                           .state_size = sizeof(ScanState),
                                                           .open = open_scan,
                                                           .process = read_scan });
    source->base.serial =
        is_small(plan->scan.relation) || skep_plan_has(plan, SKEP_HAS_NONDETERMINISTIC);
    source->scan = skep_arena_own(source->base.execution->resources, scan,
                                  (GDestroyNotify) skep_scan_stop_reading_ahead);
    source->places = skep_column_places(planner->arena, demand.columns, plan->columns);
    source->n_places = demand.columns.n;
    skep_add_pipeline(planner, &source->base);
    return true;
}
