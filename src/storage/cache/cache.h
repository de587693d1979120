/* cache.h - what the daemon remembers about tables' files from one statement to the next.
 *
 * The cache has an entry for each table, and that has entries for its files and its columns. A file
 * is known by its identity, so a changed file is simply another one. Entries and chunks are
 * counted references: the cache may drop them at any time, and whoever holds one can go on using
 * it. Everything here is safe from any thread. For storage/ alone. */
#pragma once

#include "storage/cache/chunk.h"
#include "storage/relation.h"

typedef struct SkepCachedTable SkepCachedTable;
typedef struct SkepCachedColumn SkepCachedColumn;

extern const SkepSetting skep_setting_cache_enabled;

typedef struct {
    SkepFileIdentity identity;
    uint32_t serial; /* among its table's files; 0 if it is too new for anything to be kept */
    const SkepFormat *format;
    SkepFooter *_Atomic footer; /* NULL until somebody reads it */
    uint64_t folder;            /* a hash of its path */
    uint64_t last_listed;
} SkepCachedFile;

/* Some rows of a column, and what was learnt while taking them. The samples of one table that have
 * the same fingerprint hold the same rows. */
typedef struct {
    SkepArena *arena;
    uint64_t fingerprint; /* of the files that it was taken from */
    SkepVector values;
    size_t n_rows;
    SkepColumnEstimate estimate;
} SkepSample;

SkepMemory *skep_cache_memory(SkepCache *cache);

/* The entry of the relation's table, and in `files` that of each of its files. The table forgets
 * files that are gone from the folders that the relation lists. All of them last as long as the
 * context's arena. */
SkepCachedTable *skep_cache_open_table(SkepContext *context, const SkepRelation *relation,
                                       SkepCachedFile **files);
/* Gives the file its footer, unless another thread was faster. Returns the one that counts. */
const SkepFooter *skep_cached_file_set_footer(SkepCachedTable *table, SkepCachedFile *file,
                                              SkepFooter *footer);

/* `key` says all that the column's values depend on. It lasts as long as the table's entry. */
SkepCachedColumn *skep_cached_table_column(SkepCachedTable *table, const char *key);

/* Notes that a statement scans the column. Returns when one last did, or 0, on the cache's clock.
 */
uint64_t skep_cached_column_use(SkepCachedColumn *column);

/* These two give a new reference, or NULL. */
SkepChunk *skep_cached_column_chunk(SkepCachedColumn *column, const SkepCachedFile *file,
                                    size_t piece);
SkepSample *skep_cached_column_sample(SkepCachedColumn *column);
/* A new reference to the column's dictionary, which it makes if `most_slots` is not 0. */
SkepColumnDictionary *skep_cached_column_dictionary(SkepCachedColumn *column, size_t most_slots);

/* Finishes the chunk and gives a new reference. A large column's chunks share huge pages. */
SkepChunk *skep_cached_column_add_chunk(SkepCachedColumn *column, const SkepCachedFile *file,
                                        size_t piece, SkepChunkBuilder *builder, bool is_large);
/* Takes a reference of its own. */
void skep_cached_column_set_sample(SkepCachedColumn *column, SkepSample *sample);

SkepSample *skep_sample_new(SkepCache *cache);
void skep_sample_unref(SkepSample *sample);

size_t skep_cache_capacity(const SkepCache *cache);
/* Whether `bytes` more fit, after dropping columns that were last used before `unused_since`. */
bool skep_cache_make_room(SkepCache *cache, size_t bytes, uint64_t unused_since);
