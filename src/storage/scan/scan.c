/* scan.c - sets a scan up: its columns, and what the cache may do with each. */
#include "storage/sample.h"
#include "storage/scan/internal.h"

/* A column of a table this small is cached at first sight, and always has a dictionary. A larger
 * one waits for a second statement, so that a table which is read only once costs nothing,
 * unless it lies in an object store. */
#define SMALL_TABLE_ROWS 262144

size_t skep_scan_column_of(SkepScan *scan, const SkepExpr *attribute)
{
    for (size_t i = 0; i < scan->n_columns; i++) {
        if (scan->columns[i].attribute->id == attribute->id)
            return i;
    }
    const SkepRelation *relation = scan->relation;
    size_t n_stored = relation->state->file_schema->n_fields;
    size_t place = (size_t) skep_exprs_find_id(scan->plan->scan.attributes, attribute->id);
    SkepScanColumn column = { .attribute = attribute };
    if (place < n_stored) {
        SkepStoredColumn stored = skep_relation_stored_column(relation, place);
        column.index = scan->n_fields;
        column.depth = stored.depth;
        scan->fields[scan->n_fields++] = stored.field;
    } else if (place < relation->schema->n_fields) {
        column.source = SKEP_SOURCE_PARTITION;
        column.index = place - n_stored;
    } else {
        column.source = SKEP_SOURCE_FILE_FACT;
        column.index = place - relation->schema->n_fields;
    }
    scan->columns[scan->n_columns] = column;
    return scan->n_columns++;
}

SkepScanStep *skep_scan_add_step(SkepScan *scan, const SkepScanStep *step)
{
    scan->steps =
        skep_arena_grow_array(scan->context->arena, scan->steps, scan->n_steps, sizeof *step);
    scan->steps[scan->n_steps] = *step;
    return &scan->steps[scan->n_steps++];
}

static bool plan_dictionary(SkepScan *scan, SkepScanColumn *column, size_t place, double n_rows,
                            GError **error)
{
    column->dictionary_slots = (size_t) MAX(n_rows / 2, 2 * SMALL_TABLE_ROWS);
    if (n_rows <= SMALL_TABLE_ROWS)
        return true;
    SkepColumnEstimate estimate;
    if (!skep_relation_estimate_column(scan->context, scan->relation, place, &estimate, error))
        return false;
    column->row_bytes = estimate.width;
    if (estimate.n_distinct > n_rows / 3)
        column->dictionary_slots = 0;
    else
        column->row_bytes = 2 + (estimate.width + 48) * estimate.n_distinct / n_rows;
    return true;
}

static bool plan_caching(SkepScan *scan, SkepScanColumn *column, GError **error)
{
    SkepContext *context = scan->context;
    size_t place = (size_t) skep_exprs_find_id(scan->plan->scan.attributes, column->attribute->id);
    SkepColumnState *state = skep_relation_column(context, scan->relation, place);
    if (!state->is_scanned)
        state->last_scanned = skep_cached_column_use(state->cached);
    state->is_scanned = true;

    const SkepType *type = column->attribute->type;
    double n_rows = skep_relation_count_rows(context, scan->relation);
    column->cached = state->cached;
    column->is_admitted = state->last_scanned != 0 || n_rows <= SMALL_TABLE_ROWS ||
                          scan->relation->state->has_objects;
    column->evicts_before = state->last_scanned;
    column->row_bytes = skep_type_fits_word(type) ? 4 : 32;
    return !column->is_admitted || type->physical != SKEP_PHYSICAL_STRING ||
           plan_dictionary(scan, column, place, n_rows, error);
}

/* A scan that cannot fit would push everything else out, and then itself. */
static void forbid_flushing(SkepScan *scan)
{
    double row_bytes = 0;
    for (size_t i = 0; i < scan->n_columns; i++)
        row_bytes += scan->columns[i].row_bytes;
    if (row_bytes * scan->relation->state->n_rows <=
        (double) skep_cache_capacity(scan->relation->cache))
        return;
    for (size_t i = 0; i < scan->n_columns; i++)
        scan->columns[i].evicts_before = 0;
}

static bool uses_cache(const SkepScan *scan)
{
    /* Which rows are malformed depends on which columns are read. */
    const char *mode = skep_options_get(scan->relation->options, "mode");
    if (mode != NULL && g_ascii_strcasecmp(mode, "dropMalformed") == 0)
        return false;
    return skep_settings_boolean(scan->context->settings, &skep_setting_cache_enabled);
}

static void clear_scan(void *data)
{
    SkepScan *scan = data;
    GHashTableIter pins;
    void *pinned;
    void *unref;
    g_hash_table_iter_init(&pins, scan->pinned);
    while (g_hash_table_iter_next(&pins, &pinned, &unref))
        ((GDestroyNotify) unref)(pinned);
    g_hash_table_unref(scan->pinned);
    g_array_unref(scan->morsels);
    g_mutex_clear(&scan->lock);
}

SkepScan *skep_scan_new(SkepContext *context, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = context->arena;
    SkepScan *scan = skep_new(arena, SkepScan);
    scan->context = context;
    scan->relation = plan->scan.relation;
    scan->plan = plan;
    scan->columns = skep_new_array(arena, SkepScanColumn, plan->scan.attributes.n);
    scan->fields = skep_new_array(arena, SkepField, plan->scan.attributes.n);
    scan->morsels = g_array_new(false, false, sizeof(SkepMorsel));
    scan->pinned = g_hash_table_new(NULL, NULL);
    g_mutex_init(&scan->lock);
    skep_relation_count_rows(context, scan->relation); /* which also makes its state */
    skep_arena_own(arena, scan, clear_scan);

    for (size_t i = 0; i < plan->columns.n; i++)
        skep_scan_column_of(scan, plan->columns.items[i]);
    if (!skep_scan_add_conjuncts(scan, plan->exprs, error))
        return NULL;
    if (!uses_cache(scan))
        return scan;
    for (size_t i = 0; i < scan->n_columns; i++) {
        SkepScanColumn *column = &scan->columns[i];
        if (column->source == SKEP_SOURCE_FILE && !plan_caching(scan, column, error))
            return NULL;
    }
    forbid_flushing(scan);
    return scan;
}

void skep_scan_add_filter(SkepScan *scan, uint32_t attribute_id, const SkepRuntimeFilter *filter)
{
    ptrdiff_t place = skep_exprs_find_id(scan->plan->scan.attributes, attribute_id);
    if (place < 0 || !scan->context->fast_paths)
        return;
    size_t *column = skep_new(scan->context->arena, size_t);
    *column = skep_scan_column_of(scan, scan->plan->scan.attributes.items[place]);
    skep_scan_add_step(scan, &(SkepScanStep){
                                 .filter = filter,
                                 .columns = column,
                                 .n_columns = 1,
                                 .is_optional = true,
                             });
}

bool skep_scan_pin_chunk(SkepScan *scan, SkepChunk *chunk)
{
    g_mutex_lock(&scan->lock);
    bool is_pinned = g_hash_table_contains(scan->pinned, chunk);
    if (!is_pinned && scan->pinned_bytes + chunk->plain_bytes <= skep_memory_limit() / 16) {
        g_hash_table_insert(scan->pinned, skep_chunk_ref(chunk), (void *) skep_chunk_unref);
        scan->pinned_bytes += chunk->plain_bytes;
        is_pinned = true;
    }
    g_mutex_unlock(&scan->lock);
    return is_pinned;
}

void skep_scan_pin_dictionary(SkepScan *scan, SkepColumnDictionary *dictionary)
{
    g_mutex_lock(&scan->lock);
    if (g_hash_table_insert(scan->pinned, dictionary, (void *) skep_column_dictionary_unref))
        skep_column_dictionary_ref(dictionary);
    g_mutex_unlock(&scan->lock);
}
