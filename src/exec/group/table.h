/* table.h - one lane's groups: rows of a key and aggregate states, found through a hash directory.
 *
 * Rows never move. The first few thousand lie in the order in which they came; later ones are
 * partitioned by their hash as they are made, so that the lanes' groups can be merged a partition
 * at a time.
 *
 * Looking keys up is wasted if nearly all are new. The table then looks up only one partition's, as
 * a sample, and makes a row for every other key, until the sample shows that keys repeat after all.
 * The merge puts such doubles together. */
#pragma once

#include "exec/group/keys.h"
#include "plan/context.h"

#define SKEP_GROUP_PARTITION_BITS 6
#define SKEP_GROUP_PARTITIONS (1 << SKEP_GROUP_PARTITION_BITS)

typedef struct SkepGroupPage SkepGroupPage;

struct SkepGroupPage {
    SkepGroupPage *next;
    char *end; /* of its rows, which follow this header */
};

typedef struct {
    SkepGroupPage *first, *last;
    char *limit; /* of the last page */
    size_t n_rows;
} SkepGroupList;

/* Open addressing. An entry is a row's address under 16 bits of its hash, or 0. */
typedef struct {
    uint64_t *entries;
    unsigned bits;
    size_t n_used;
} SkepGroupDirectory;

typedef struct {
    const SkepContext *context;
    const SkepKeyLayout *layout;
    size_t row_size;
    SkepArena *arena;
    SkepBuilder **copies;
    SkepGroupDirectory directory;
    SkepGroupList early;
    SkepGroupList partitions[SKEP_GROUP_PARTITIONS];
    size_t n_rows;

    bool may_sample;
    bool sampling;
    bool has_doubles;
    size_t n_lookups, n_misses; /* since the last decision on sampling */
} SkepGroupTable;

/* A row has `states_size` bytes after its key, zero at first. */
SkepGroupTable *skep_group_table_new(const SkepContext *context, SkepArena *arena,
                                     const SkepKeyLayout *layout, size_t states_size,
                                     bool may_sample);
/* Finds or makes the group of each row. */
bool skep_group_table_find(SkepGroupTable *table, SkepArena *arena, const SkepVector *keys,
                           size_t n_rows, char **groups, GError **error);
/* When no more will be looked up. */
void skep_group_table_drop_directory(SkepGroupTable *table);

static inline size_t skep_group_partition(const char *row)
{
    return *(const uint64_t *) row >> (64 - SKEP_GROUP_PARTITION_BITS);
}

/* Writes the address of each of a list's rows, and returns where the next would go. */
char **skep_group_list_addresses(const SkepGroupList *list, size_t row_size, char **addresses);

/* For each of `rows`, the first row with its key that the directory has seen; else itself. The
 * directory has room for them. */
void skep_group_directory_match(SkepGroupDirectory *directory, const SkepKeyLayout *layout,
                                char *const *rows, size_t n_rows, char **firsts);
