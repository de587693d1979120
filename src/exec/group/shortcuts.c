/* shortcuts.c - finds most rows' groups without hashing their keys; see shortcuts.h. */
#include "exec/group/shortcuts.h"

#include "vector/bounds.h"
#include "vector/selection.h"

/* The array may have this many cells, if the rows seen so far can pay for clearing them. */
#define MAX_CELLS ((size_t) 1 << 21)
#define MEMORY_SHARE 64
#define FREE_CELLS 4096
#define CELLS_PER_ROW 16
/* After a shortcut has failed, it is not tried for up to this many batches. */
#define MAX_PAUSE 32

typedef enum {
    AXIS_NONE,    /* the array cannot hold this key */
    AXIS_RANGE,   /* NULL, then the integers from `low` on */
    AXIS_CODES,   /* the slots of a dictionary */
    AXIS_IMPLIED, /* it has the same codes as the key `leader` */
} AxisKind;

typedef struct {
    AxisKind kind;
    uint64_t dictionary_id;
    size_t leader;
    int64_t low;
    uint64_t size;
} Axis;

typedef struct {
    size_t n_left;
    size_t length;
} Pause;

struct SkepGroupFinder {
    SkepGroupTable *table;
    size_t n_keys;
    bool takes_shortcuts;
    Axis *axes;
    char **cells;      /* NULL while there is no array */
    int64_t allowance; /* of cells to clear */
    Pause array_pause, runs_pause;
};

/* Marks the cells that a batch has already touched, while its new groups are looked up. */
static char pending;

static bool is_paused(Pause *pause)
{
    if (pause->n_left == 0)
        return false;
    pause->n_left--;
    return true;
}

static bool give_up(Pause *pause)
{
    pause->n_left = pause->length;
    pause->length = MIN(2 * pause->length + 1, MAX_PAUSE);
    return false;
}

static void drop_array(void *finder)
{
    g_clear_pointer(&((SkepGroupFinder *) finder)->cells, skep_buffer_free);
}

SkepGroupFinder *skep_group_finder_new(SkepGroupTable *table, bool takes_shortcuts)
{
    SkepGroupFinder *finder = skep_new(table->arena, SkepGroupFinder);
    *finder = (SkepGroupFinder){ table, table->layout->n_fields, takes_shortcuts };
    finder->axes = skep_new_array(table->arena, Axis, finder->n_keys);
    finder->allowance = FREE_CELLS;
    return skep_arena_own(table->arena, finder, drop_array);
}

void skep_group_finder_end(SkepGroupFinder *finder)
{
    drop_array(finder);
    skep_group_table_drop_directory(finder->table);
}

static bool has_words(const SkepVector *key)
{
    return key->physical <= SKEP_PHYSICAL_INT64;
}

static bool has_dictionary(const SkepVector *key)
{
    return key->codes != NULL && key->dictionary != NULL;
}

/* The first key that is no integer and has the same dictionary codes; n_keys if there is none. */
static size_t find_leader(const SkepVector *keys, size_t n_keys, const SkepVector *key)
{
    size_t leader = 0;
    while (leader < n_keys && (has_words(&keys[leader]) || keys[leader].codes != key->codes))
        leader++;
    return has_dictionary(key) ? leader : n_keys;
}

/* The least axis that holds this batch's values of one key. For a range it sets *flat. */
static Axis measure_axis(SkepArena *arena, const SkepVector *keys, size_t n_keys, size_t index,
                         size_t n_rows, SkepVector *flat)
{
    const SkepVector *key = &keys[index];
    size_t leader = find_leader(keys, n_keys, key);
    if (leader == index)
        return (Axis){ AXIS_CODES, key->dictionary->id, .size = key->dictionary->n_slots };
    if (leader < n_keys)
        return (Axis){ AXIS_IMPLIED, key->dictionary->id, leader, .size = 1 };
    if (key->constant && skep_vector_is_null(key, 0)) {
        *flat = *key;
        return (Axis){ AXIS_RANGE, .size = 1 };
    }
    if (!has_words(key))
        return (Axis){ AXIS_NONE };
    *flat = skep_vector_flatten(arena, key, n_rows);
    SkepBounds bounds = skep_vector_bounds(flat, n_rows);
    if (bounds.low > bounds.high)
        return (Axis){ AXIS_RANGE, .size = 1 };
    uint64_t span = (uint64_t) bounds.high - (uint64_t) bounds.low;
    return (Axis){ span < MAX_CELLS ? AXIS_RANGE : AXIS_NONE, .low = bounds.low, .size = span + 2 };
}

static bool is_like(const Axis *axis, const Axis *needed)
{
    return axis->kind == needed->kind && axis->dictionary_id == needed->dictionary_id &&
           axis->leader == needed->leader;
}

static bool holds(const Axis *axis, const Axis *needed)
{
    if (!is_like(axis, needed))
        return false;
    if (needed->kind != AXIS_RANGE || needed->size == 1)
        return needed->size <= axis->size;
    return needed->low >= axis->low &&
           (SkepInt128) needed->low + needed->size <= (SkepInt128) axis->low + axis->size;
}

/* An axis that had to grow is likely to grow further, and gets room to spare. */
static Axis widen(const Axis *axis, Axis needed)
{
    if (holds(axis, &needed))
        return *axis;
    if (!is_like(axis, &needed) || (needed.kind == AXIS_RANGE && axis->size == 1))
        return needed;
    if (needed.kind == AXIS_CODES) {
        needed.size += needed.size / 2;
        return needed;
    }
    SkepInt128 low = MIN(axis->low, needed.low);
    SkepInt128 end =
        MAX((SkepInt128) axis->low + axis->size, (SkepInt128) needed.low + needed.size);
    SkepInt128 spare = (end - low) / 4;
    if (end - low > MAX_CELLS) /* the keys have moved on */
        return needed;
    low = MAX(low - spare, INT64_MIN);
    return (Axis){ AXIS_RANGE, .low = (int64_t) low, .size = (uint64_t) (end + spare - low) };
}

static bool remake_array(SkepGroupFinder *finder, const Axis *needed)
{
    drop_array(finder);
    size_t n_cells = 1;
    for (size_t i = 0; i < finder->n_keys; i++) {
        finder->axes[i] = widen(&finder->axes[i], needed[i]);
        n_cells = MIN(n_cells * finder->axes[i].size, MAX_CELLS + 1);
    }
    if (n_cells > MIN(MAX_CELLS, skep_memory_limit() / MEMORY_SHARE / sizeof(char *)))
        return give_up(&finder->array_pause);
    if ((int64_t) n_cells > finder->allowance)
        return false;
    finder->allowance -= (int64_t) n_cells;
    finder->cells =
        skep_buffer_new_zeroed(finder->table->arena->memory, n_cells * sizeof(char *), NULL);
    return finder->cells != NULL;
}

static SKEP_SIMD void add_codes(uint32_t *restrict cells, const uint32_t *restrict codes,
                                uint32_t size, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++)
        cells[row] = cells[row] * size + codes[row];
}

static SKEP_SIMD void add_words(uint32_t *restrict cells, const int64_t *restrict words,
                                const uint8_t *restrict valid, const Axis *axis, size_t n_rows)
{
    uint32_t size = (uint32_t) axis->size;
    uint32_t origin = (uint32_t) axis->low - 1;
    if (valid == NULL) {
        for (size_t row = 0; row < n_rows; row++)
            cells[row] = cells[row] * size + ((uint32_t) words[row] - origin);
        return;
    }
    for (size_t row = 0; row < n_rows; row++)
        cells[row] = cells[row] * size + ((uint32_t) words[row] - origin) * valid[row];
}

static void add_range(SkepArena *arena, uint32_t *cells, const SkepVector *flat, const Axis *axis,
                      size_t n_rows)
{
    if (flat->constant) { /* NULL */
        add_codes(cells, skep_new_array(arena, uint32_t, n_rows), (uint32_t) axis->size, n_rows);
        return;
    }
    uint8_t *valid = flat->valid == NULL ? NULL : skep_arena_alloc(arena, n_rows);
    if (valid != NULL)
        skep_bits_to_mask(flat->valid, n_rows, valid);
    add_words(cells, skep_vector_words(arena, flat, n_rows), valid, axis, n_rows);
}

/* Each row's cell; NULL if the array cannot serve this batch. */
static const uint32_t *place_rows(SkepGroupFinder *finder, SkepArena *arena, const SkepVector *keys,
                                  size_t n_rows)
{
    size_t n_keys = finder->n_keys;
    Axis *needed = skep_new_unset(arena, Axis, n_keys);
    SkepVector *flat = skep_new_unset(arena, SkepVector, n_keys);
    bool fits = finder->cells != NULL;
    for (size_t i = 0; i < n_keys; i++) {
        needed[i] = measure_axis(arena, keys, n_keys, i, n_rows, &flat[i]);
        if (needed[i].kind == AXIS_NONE) {
            give_up(&finder->array_pause);
            return NULL;
        }
        fits &= holds(&finder->axes[i], &needed[i]);
    }
    if (!fits && !remake_array(finder, needed))
        return NULL;
    uint32_t *cells = skep_new_array(arena, uint32_t, n_rows);
    for (size_t i = 0; i < n_keys; i++) {
        if (needed[i].kind == AXIS_CODES)
            add_codes(cells, keys[i].codes, (uint32_t) finder->axes[i].size, n_rows);
        else if (needed[i].kind == AXIS_RANGE)
            add_range(arena, cells, &flat[i], &finder->axes[i], n_rows);
    }
    return cells;
}

static char **look_up(SkepGroupFinder *finder, SkepArena *arena, const SkepVector *keys,
                      const uint32_t *rows, size_t n_rows, GError **error)
{
    SkepBatch batch = { 0, finder->n_keys, (SkepVector *) keys };
    batch = skep_batch_select(arena, &batch, rows, n_rows);
    char **groups = skep_new_unset(arena, char *, n_rows);
    return skep_group_table_find(finder->table, arena, batch.columns, n_rows, groups, error)
               ? groups
               : NULL;
}

static bool find_by_cells(SkepGroupFinder *finder, SkepArena *arena, const SkepVector *keys,
                          const uint32_t *places, size_t n_rows, char **groups, GError **error)
{
    char **cells = finder->cells;
    bool all_known = true;
    for (size_t row = 0; row < n_rows; row++) {
        groups[row] = cells[places[row]];
        all_known &= groups[row] != NULL;
    }
    if (all_known)
        return true;

    uint32_t *new_rows = skep_selection_new(arena, n_rows);
    size_t n_new = 0;
    for (size_t row = 0; row < n_rows; row++) {
        new_rows[n_new] = (uint32_t) row;
        n_new += cells[places[row]] == NULL;
        cells[places[row]] = &pending;
    }
    char **found = look_up(finder, arena, keys, new_rows, n_new, error);
    if (found == NULL)
        return false;
    for (size_t row = 0; row < n_rows; row++)
        cells[places[row]] = groups[row];
    for (size_t i = 0; i < n_new; i++)
        cells[places[new_rows[i]]] = found[i];
    skep_gather(groups, cells, sizeof *cells, places, n_rows);
    return true;
}

static SKEP_SIMD void mark_changed_words(uint8_t *restrict starts, const int64_t *restrict words,
                                         size_t n_rows)
{
    for (size_t row = 1; row < n_rows; row++)
        starts[row] |= words[row] != words[row - 1];
}

static SKEP_SIMD void mark_changed_codes(uint8_t *restrict starts, const uint32_t *restrict codes,
                                         size_t n_rows)
{
    for (size_t row = 1; row < n_rows; row++)
        starts[row] |= codes[row] != codes[row - 1];
}

/* Marks every row whose key may differ from the one before. */
static bool mark_changes(SkepArena *arena, uint8_t *starts, const SkepVector *key, size_t n_rows)
{
    if (key->constant)
        return true;
    if (has_words(key) && skep_vector_valid_rows(arena, key, n_rows) == NULL)
        mark_changed_words(starts, skep_vector_words(arena, key, n_rows), n_rows);
    else if (key->codes != NULL)
        mark_changed_codes(starts, key->codes, n_rows);
    else
        return false;
    return true;
}

/* A byte for each row that starts a run; NULL if runs are too short to pay. */
static const uint8_t *find_runs(SkepGroupFinder *finder, SkepArena *arena, const SkepVector *keys,
                                size_t n_rows)
{
    uint8_t *starts = skep_arena_alloc_zeroed(arena, n_rows);
    starts[0] = 1;
    bool comparable = true;
    for (size_t i = 0; comparable && i < finder->n_keys; i++)
        comparable = mark_changes(arena, starts, &keys[i], n_rows);
    if (comparable && 4 * skep_mask_count(starts, n_rows) <= 3 * n_rows)
        return starts;
    give_up(&finder->runs_pause);
    return NULL;
}

static bool find_by_runs(SkepGroupFinder *finder, SkepArena *arena, const SkepVector *keys,
                         const uint8_t *starts, size_t n_rows, char **groups, GError **error)
{
    uint32_t *first_rows = skep_selection_new(arena, n_rows);
    size_t n_runs = skep_select_by_mask(starts, NULL, n_rows, first_rows);
    char **found = look_up(finder, arena, keys, first_rows, n_runs, error);
    if (found == NULL)
        return false;
    for (size_t row = 0, n_started = 0; row < n_rows; row++) {
        n_started += starts[row];
        groups[row] = found[n_started - 1];
    }
    return true;
}

bool skep_group_finder_find(SkepGroupFinder *finder, SkepArena *arena, const SkepVector *keys,
                            size_t n_rows, char **groups, GError **error)
{
    finder->allowance += (int64_t) (CELLS_PER_ROW * n_rows);
    /* With few groups the array is quicker still; with many, runs spare it from growing. */
    bool tries_runs = finder->cells == NULL || finder->table->n_rows > FREE_CELLS;
    if (finder->takes_shortcuts && tries_runs && finder->table->n_rows > 0 &&
        !is_paused(&finder->runs_pause)) {
        const uint8_t *starts = find_runs(finder, arena, keys, n_rows);
        if (starts != NULL)
            return find_by_runs(finder, arena, keys, starts, n_rows, groups, error);
    }
    if (finder->takes_shortcuts && !is_paused(&finder->array_pause)) {
        const uint32_t *places = place_rows(finder, arena, keys, n_rows);
        if (places != NULL)
            return find_by_cells(finder, arena, keys, places, n_rows, groups, error);
    }
    return skep_group_table_find(finder->table, arena, keys, n_rows, groups, error);
}
