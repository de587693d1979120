/* cache.c - the entries of tables, files and columns, and which of them give way.
 *
 * The cache's lock guards its tables' maps, and a column's lock guards the column. The first is
 * taken before the second. Nothing is charged to the memory budget under either, because the budget
 * may call back to reclaim. */
#include "storage/cache/cache.h"

#include <stdatomic.h>

#include "storage/cache/report.h"
#include "storage/fs/path.h"

#define MOST_TABLES 4096
/* A file's times have a coarse grain, so one this young could still change and keep them. */
#define SETTLING_MICROSECONDS 10000

const SkepSetting skep_setting_cache_enabled = {
    .name = "skep.cache.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether scans use and fill the column cache. Footers and statistics are kept anyway.",
};

const SkepSetting skep_setting_cache_percent = {
    .name = "skep.cache.percent",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "50",
    .minimum = 1,
    .maximum = 90,
    .doc = "How much of skep.memory.limit the column cache may hold while no statement needs it.",
};

struct SkepCache {
    GMutex lock;
    GHashTable *tables;
    SkepMemory *memory;
    size_t percent;
    _Atomic uint64_t clock;
    _Atomic size_t footer_bytes;
};

struct SkepCachedTable {
    SkepCache *cache;
    char *location;
    GHashTable *files;   /* a set, by identity */
    GHashTable *columns; /* by key */
    GHashTable *emptied; /* a set of the hashes of folders that hold no file any more */
    uint32_t last_serial;
    uint64_t last_opened;
    _Atomic size_t footer_bytes;
};

struct SkepCachedColumn {
    GMutex lock;
    SkepCache *cache;
    GHashTable *chunks; /* by chunk_key() */
    SkepColumnDictionary *dictionary;
    SkepSlab *slab; /* the one that is being filled */
    SkepSample *sample;
    _Atomic uint64_t last_used;
};

/* Columns. */

static void *chunk_key(const SkepCachedFile *file, size_t piece)
{
    return GSIZE_TO_POINTER((size_t) file->serial << 32 | piece);
}

static guint hash_chunk_key(const void *key)
{
    return (guint) skep_hash_word(GPOINTER_TO_SIZE(key));
}

static void free_column(void *data)
{
    SkepCachedColumn *column = data;
    g_hash_table_unref(column->chunks);
    skep_column_dictionary_unref(column->dictionary);
    skep_slab_unref(column->slab);
    skep_sample_unref(column->sample);
    g_mutex_clear(&column->lock);
    g_free(column);
}

SkepCachedColumn *skep_cached_table_column(SkepCachedTable *table, const char *key)
{
    g_mutex_lock(&table->cache->lock);
    SkepCachedColumn *column = g_hash_table_lookup(table->columns, key);
    if (column == NULL) {
        column = g_new0(SkepCachedColumn, 1);
        g_mutex_init(&column->lock);
        column->cache = table->cache;
        column->chunks =
            g_hash_table_new_full(hash_chunk_key, NULL, NULL, (GDestroyNotify) skep_chunk_unref);
        g_hash_table_insert(table->columns, g_strdup(key), column);
    }
    g_mutex_unlock(&table->cache->lock);
    return column;
}

uint64_t skep_cached_column_use(SkepCachedColumn *column)
{
    return atomic_exchange(&column->last_used, ++column->cache->clock);
}

SkepChunk *skep_cached_column_chunk(SkepCachedColumn *column, const SkepCachedFile *file,
                                    size_t piece)
{
    g_mutex_lock(&column->lock);
    SkepChunk *chunk = g_hash_table_lookup(column->chunks, chunk_key(file, piece));
    if (chunk != NULL)
        skep_chunk_ref(chunk);
    g_mutex_unlock(&column->lock);
    return chunk;
}

SkepChunk *skep_cached_column_add_chunk(SkepCachedColumn *column, const SkepCachedFile *file,
                                        size_t piece, SkepChunkBuilder *builder, bool is_large)
{
    /* The slab is taken out meanwhile, since filling it may call on the budget. */
    g_mutex_lock(&column->lock);
    SkepSlab *slab = g_steal_pointer(&column->slab);
    g_mutex_unlock(&column->lock);
    SkepChunk *chunk = skep_chunk_builder_finish(builder, is_large ? &slab : NULL);
    g_mutex_lock(&column->lock);
    skep_slab_unref(column->slab);
    column->slab = slab;
    g_hash_table_insert(column->chunks, chunk_key(file, piece), skep_chunk_ref(chunk));
    g_mutex_unlock(&column->lock);
    return chunk;
}

SkepColumnDictionary *skep_cached_column_dictionary(SkepCachedColumn *column, size_t most_slots)
{
    g_mutex_lock(&column->lock);
    if (column->dictionary == NULL && most_slots > 0)
        column->dictionary = skep_column_dictionary_new(column->cache->memory, most_slots);
    SkepColumnDictionary *dictionary = column->dictionary;
    if (dictionary != NULL)
        skep_column_dictionary_ref(dictionary);
    g_mutex_unlock(&column->lock);
    return dictionary;
}

SkepSample *skep_sample_new(SkepCache *cache)
{
    SkepSample *sample = g_atomic_rc_box_new0(SkepSample);
    sample->arena = skep_arena_new(cache->memory);
    return sample;
}

static void clear_sample(void *sample)
{
    skep_arena_free(((SkepSample *) sample)->arena);
}

void skep_sample_unref(SkepSample *sample)
{
    if (sample != NULL)
        g_atomic_rc_box_release_full(sample, clear_sample);
}

SkepSample *skep_cached_column_sample(SkepCachedColumn *column)
{
    g_mutex_lock(&column->lock);
    SkepSample *sample = column->sample == NULL ? NULL : g_atomic_rc_box_acquire(column->sample);
    g_mutex_unlock(&column->lock);
    return sample;
}

void skep_cached_column_set_sample(SkepCachedColumn *column, SkepSample *sample)
{
    g_mutex_lock(&column->lock);
    skep_sample_unref(column->sample);
    column->sample = sample == NULL ? NULL : g_atomic_rc_box_acquire(sample);
    g_mutex_unlock(&column->lock);
}

/* Drops the chunks for which `should_drop` holds, and the dictionary with the last of them. */
static void drop_chunks(SkepCachedColumn *column, GHRFunc should_drop, void *data)
{
    g_mutex_lock(&column->lock);
    g_hash_table_foreach_remove(column->chunks, should_drop, data);
    if (g_hash_table_size(column->chunks) == 0) {
        g_clear_pointer(&column->dictionary, skep_column_dictionary_unref);
        g_clear_pointer(&column->slab, skep_slab_unref);
    }
    g_mutex_unlock(&column->lock);
}

/* Files. */

static guint hash_file(const void *data)
{
    const SkepFileIdentity *identity = data;
    return (guint) skep_hash_word(identity->inode ^ (uint64_t) identity->changed_nanoseconds << 20);
}

static gboolean files_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(SkepFileIdentity)) == 0;
}

static void clear_file(void *data)
{
    SkepCachedFile *file = data;
    if (file->footer != NULL)
        file->format->free_footer(file->footer);
}

static void release_file(void *file)
{
    g_atomic_rc_box_release_full(file, clear_file);
}

const SkepFooter *skep_cached_file_set_footer(SkepCachedTable *table, SkepCachedFile *file,
                                              SkepFooter *footer)
{
    SkepFooter *earlier = NULL;
    if (!atomic_compare_exchange_strong(&file->footer, &earlier, footer)) {
        file->format->free_footer(footer);
        return earlier;
    }
    table->footer_bytes += footer->memory_size;
    table->cache->footer_bytes += footer->memory_size;
    return footer;
}

static uint64_t hash_folder(const char *path, size_t length)
{
    SkepString folder = skep_string(path, length);
    return skep_hash_string(&folder);
}

static SkepCachedFile *open_file(SkepCachedTable *table, const SkepFormat *format,
                                 const SkepFileStatus *status, int64_t now)
{
    const SkepFileIdentity *identity = &status->identity;
    SkepCachedFile *file = g_hash_table_lookup(table->files, identity);
    if (file == NULL) {
        file = g_atomic_rc_box_new0(SkepCachedFile);
        file->identity = *identity;
        file->format = format;
        file->folder =
            hash_folder(status->path, (size_t) (strrchr(status->path, '/') - status->path));
        if (ABS(now - identity->changed_nanoseconds / 1000) < SETTLING_MICROSECONDS)
            return file;
        file->serial = ++table->last_serial;
        g_hash_table_add(table->files, file);
    }
    file->last_listed = table->last_opened;
    return g_atomic_rc_box_acquire(file);
}

static gboolean is_chunk_of(void *key, void *chunk, void *serials)
{
    return g_hash_table_contains(serials, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(key) >> 32));
}

/* A statement lists only the partitions that it needs, which says nothing about the others. */
static void forget_unlisted_files(SkepCachedTable *table, const SkepRelation *relation,
                                  SkepCachedFile *const *listed)
{
    g_autoptr(GHashTable) folders = table->emptied;
    table->emptied = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < relation->n_files; i++)
        g_hash_table_add(folders, GSIZE_TO_POINTER(listed[i]->folder));
    g_autoptr(GHashTable) gone = g_hash_table_new(NULL, NULL);
    size_t footer_bytes = 0;
    GHashTableIter entries;
    void *entry;
    g_hash_table_iter_init(&entries, table->files);
    while (g_hash_table_iter_next(&entries, &entry, NULL)) {
        const SkepCachedFile *file = entry;
        const SkepFooter *footer = file->footer;
        if (file->last_listed == table->last_opened ||
            (relation->n_partition_columns > 0 &&
             !g_hash_table_contains(folders, GSIZE_TO_POINTER(file->folder)))) {
            footer_bytes += footer == NULL ? 0 : footer->memory_size;
            continue;
        }
        g_hash_table_add(gone, GSIZE_TO_POINTER(file->serial));
        g_hash_table_iter_remove(&entries);
    }
    table->cache->footer_bytes +=
        footer_bytes - atomic_exchange(&table->footer_bytes, footer_bytes);
    g_hash_table_iter_init(&entries, table->columns);
    while (g_hash_table_size(gone) > 0 && g_hash_table_iter_next(&entries, NULL, &entry))
        drop_chunks(entry, is_chunk_of, gone);
}

/* Tables. */

static void clear_table(void *data)
{
    SkepCachedTable *table = data;
    table->cache->footer_bytes -= table->footer_bytes;
    g_hash_table_unref(table->emptied);
    g_hash_table_unref(table->columns);
    g_hash_table_unref(table->files);
    g_free(table->location);
}

static void release_table(void *table)
{
    g_atomic_rc_box_release_full(table, clear_table);
}

static char *table_key(const SkepRelation *relation)
{
    GString *key = g_string_new(relation->format->name);
    g_string_append_printf(key, " %zu:%s", strlen(relation->location), relation->location);
    for (size_t i = 0; i < relation->options.n; i++) {
        const SkepOption *option = &relation->options.items[i];
        const char *value = option->value == NULL ? "" : option->value;
        g_string_append_printf(key, " %s=%zu:%s", option->key, strlen(value), value);
    }
    return g_string_free(key, false);
}

static void drop_least_recent_table(SkepCache *cache)
{
    GHashTableIter entries;
    void *key;
    void *entry;
    const char *oldest_key = NULL;
    uint64_t oldest = UINT64_MAX;
    g_hash_table_iter_init(&entries, cache->tables);
    while (g_hash_table_iter_next(&entries, &key, &entry)) {
        const SkepCachedTable *table = entry;
        if (table->last_opened < oldest) {
            oldest = table->last_opened;
            oldest_key = key;
        }
    }
    g_hash_table_remove(cache->tables, oldest_key);
}

static SkepCachedTable *find_table(SkepCache *cache, const SkepRelation *relation)
{
    /* Footers are not charged to the budget, so they have a limit of their own. */
    while (g_hash_table_size(cache->tables) > 0 &&
           (g_hash_table_size(cache->tables) > MOST_TABLES ||
            cache->footer_bytes > skep_memory_limit() / 16))
        drop_least_recent_table(cache);

    g_autofree char *key = table_key(relation);
    SkepCachedTable *table = g_hash_table_lookup(cache->tables, key);
    if (table != NULL)
        return table;
    table = g_atomic_rc_box_new0(SkepCachedTable);
    table->cache = cache;
    table->location = g_strdup(relation->location);
    table->files = g_hash_table_new_full(hash_file, files_equal, release_file, NULL);
    table->columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_column);
    table->emptied = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(cache->tables, g_steal_pointer(&key), table);
    return table;
}

SkepCachedTable *skep_cache_open_table(SkepContext *context, const SkepRelation *relation,
                                       SkepCachedFile **files)
{
    SkepCache *cache = relation->cache;
    g_mutex_lock(&cache->lock);
    SkepCachedTable *table = g_atomic_rc_box_acquire(find_table(cache, relation));
    table->last_opened = ++cache->clock;
    size_t n_kept = 0;
    for (size_t i = 0; i < relation->n_files; i++) {
        files[i] = open_file(table, relation->format, &relation->files[i].status, context->now);
        n_kept += files[i]->serial != 0;
    }
    if (g_hash_table_size(table->files) > n_kept || g_hash_table_size(table->emptied) > 0)
        forget_unlisted_files(table, relation, files);
    g_mutex_unlock(&cache->lock);

    for (size_t i = 0; i < relation->n_files; i++)
        skep_arena_own(context->arena, files[i], release_file);
    return skep_arena_own(context->arena, table, release_table);
}

/* Returns whether the whole table is gone. One of its partitions is forgotten at its next use. */
static gboolean forget_folder(void *key, void *entry, void *folder)
{
    const SkepCachedTable *table = entry;
    if (skep_path_is_within(folder, table->location))
        g_hash_table_add(table->emptied, GSIZE_TO_POINTER(hash_folder(folder, strlen(folder))));
    return strcmp(table->location, folder) == 0;
}

void skep_cache_forget(SkepCache *cache, const char *location)
{
    g_mutex_lock(&cache->lock);
    g_hash_table_foreach_remove(cache->tables, forget_folder, (char *) location);
    g_mutex_unlock(&cache->lock);
}

/* Reporting. */

static void add_chunk_use(void *key, void *value, void *data)
{
    const SkepChunk *chunk = value;
    SkepCacheUse *use = data;
    use->n_values += chunk->n_rows;
    use->column_bytes += chunk->plain_bytes;
    for (size_t i = 0; i < chunk->n_blocks; i++)
        use->column_bytes +=
            (size_t) chunk->blocks[i].packed.n_rows * chunk->blocks[i].packed.width;
}

static void add_column_use(void *key, void *value, void *data)
{
    SkepCachedColumn *column = value;
    g_mutex_lock(&column->lock);
    ((SkepCacheUse *) data)->n_columns += g_hash_table_size(column->chunks) > 0;
    g_hash_table_foreach(column->chunks, add_chunk_use, data);
    g_mutex_unlock(&column->lock);
}

static void hold_table(void *key, void *table, void *tables)
{
    g_ptr_array_add(tables, g_atomic_rc_box_acquire(table));
}

void skep_cache_report(SkepCache *cache, void (*report)(const SkepCacheUse *use, void *data),
                       void *data)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(release_table);
    g_mutex_lock(&cache->lock);
    g_hash_table_foreach(cache->tables, hold_table, tables);
    g_mutex_unlock(&cache->lock);
    for (guint i = 0; i < tables->len; i++) {
        const SkepCachedTable *table = tables->pdata[i];
        SkepCacheUse use = { .location = table->location, .footer_bytes = table->footer_bytes };
        g_mutex_lock(&cache->lock);
        use.n_files = g_hash_table_size(table->files);
        g_hash_table_foreach(table->columns, add_column_use, &use);
        g_mutex_unlock(&cache->lock);
        report(&use, data);
    }
}

/* Giving way. */

typedef struct {
    SkepCachedColumn *column;
    uint64_t last_used;
} Candidate;

static int compare_candidates(const void *a, const void *b)
{
    uint64_t a_used = ((const Candidate *) a)->last_used;
    uint64_t b_used = ((const Candidate *) b)->last_used;
    return (a_used > b_used) - (a_used < b_used);
}

/* The least recently used first. */
static GArray *list_candidates(SkepCache *cache, uint64_t unused_since)
{
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    GHashTableIter tables;
    GHashTableIter columns;
    void *entry;
    g_hash_table_iter_init(&tables, cache->tables);
    while (g_hash_table_iter_next(&tables, NULL, &entry)) {
        g_hash_table_iter_init(&columns, ((SkepCachedTable *) entry)->columns);
        while (g_hash_table_iter_next(&columns, NULL, &entry)) {
            Candidate candidate = { entry, ((SkepCachedColumn *) entry)->last_used };
            if (candidate.last_used < unused_since)
                g_array_append_val(candidates, candidate);
        }
    }
    g_array_sort(candidates, compare_candidates);
    return candidates;
}

typedef struct {
    const SkepCache *cache;
    size_t bytes;
} Goal;

static gboolean is_above(void *key, void *chunk, void *data)
{
    const Goal *goal = data;
    return skep_cache_used(goal->cache) > goal->bytes;
}

/* Samples are small and dear, so they go only after all chunks. */
static void shrink(SkepCache *cache, size_t bytes, uint64_t unused_since)
{
    Goal goal = { cache, bytes };
    g_mutex_lock(&cache->lock);
    g_autoptr(GArray) candidates = list_candidates(cache, unused_since);
    for (size_t i = 0; i < candidates->len && skep_cache_used(cache) > bytes; i++)
        drop_chunks(g_array_index(candidates, Candidate, i).column, is_above, &goal);
    for (size_t i = 0; i < candidates->len && skep_cache_used(cache) > bytes; i++)
        skep_cached_column_set_sample(g_array_index(candidates, Candidate, i).column, NULL);
    g_mutex_unlock(&cache->lock);
}

static void reclaim(void *data, size_t bytes)
{
    SkepCache *cache = data;
    size_t used = skep_cache_used(cache);
    size_t wanted = bytes + used / 16; /* so that the next request does not come straight back */
    if (used > 0)
        shrink(cache, used > wanted ? used - wanted : 0, UINT64_MAX);
}

size_t skep_cache_capacity(const SkepCache *cache)
{
    return skep_memory_limit() / 100 * cache->percent;
}

bool skep_cache_make_room(SkepCache *cache, size_t bytes, uint64_t unused_since)
{
    /* Statements come first: the cache does not grow into the last of the budget. */
    size_t used = skep_cache_used(cache);
    size_t total = skep_memory_total_used();
    size_t others = total > used ? total - used : 0;
    size_t ceiling = skep_memory_limit() / 10 * 9;
    size_t room = MIN(skep_cache_capacity(cache), ceiling > others ? ceiling - others : 0);
    if (bytes > room)
        return false;
    if (used > room - bytes && unused_since > 0)
        shrink(cache, room - bytes, unused_since);
    return skep_cache_used(cache) <= room - bytes;
}

SkepMemory *skep_cache_memory(SkepCache *cache)
{
    return cache->memory;
}

size_t skep_cache_used(const SkepCache *cache)
{
    return skep_memory_used(cache->memory);
}

SkepCache *skep_cache_new(const SkepSettings *settings)
{
    SkepCache *cache = g_new0(SkepCache, 1);
    g_mutex_init(&cache->lock);
    cache->tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_table);
    cache->memory = skep_memory_new_reclaimable();
    cache->percent = (size_t) skep_settings_number(settings, &skep_setting_cache_percent);
    skep_memory_set_reclaimer(reclaim, cache);
    return cache;
}

void skep_cache_free(SkepCache *cache)
{
    if (cache == NULL)
        return;
    skep_memory_set_reclaimer(NULL, NULL);
    g_hash_table_unref(cache->tables);
    skep_memory_free(cache->memory);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}
