/* table.c - one lane's groups; see table.h. */
#include "exec/group/table.h"
#include "vector/expansion.h"

#define ADDRESS_BITS 48
#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)
#define PREFETCH_DISTANCE 12
/* A directory up to this size, and its rows, are likely to be in the processor's cache. */
#define CACHED_DIRECTORY_BITS 14

#define ENTRIES_PER_CHECK 65536
#define MAX_EARLY_ROWS 8192
#define MAX_PAGE_BYTES ((size_t) 32 << 10)

/* Sampling starts if fewer than one in 32 of so many lookups find their key, and ends if more than
 * a third of the sample's do. */
#define LOOKUPS_PER_DECISION 32768
#define SAMPLED_LOOKUPS_PER_DECISION 1024

static void drop_directory(void *table)
{
    skep_group_table_drop_directory(table);
}

SkepGroupTable *skep_group_table_new(const SkepContext *context, SkepArena *arena,
                                     const SkepKeyLayout *layout, size_t states_size,
                                     bool may_sample)
{
    SkepGroupTable *table = skep_new(arena, SkepGroupTable);
    table->context = context;
    table->layout = layout;
    table->row_size = 8 * layout->n_words + states_size;
    table->arena = arena;
    table->copies = skep_new_array(arena, SkepBuilder *, layout->n_fields);
    table->may_sample = may_sample;
    return skep_arena_own(arena, table, drop_directory);
}

void skep_group_table_drop_directory(SkepGroupTable *table)
{
    g_clear_pointer(&table->directory.entries, skep_buffer_free);
}

static void add_page(SkepGroupTable *table, SkepGroupList *list)
{
    size_t n_rows = CLAMP(list->n_rows, 8, MAX(MAX_PAGE_BYTES / table->row_size, 8));
    size_t size = sizeof(SkepGroupPage) + n_rows * table->row_size;
    SkepGroupPage *page = skep_arena_alloc_zeroed(table->arena, size);
    page->end = (char *) (page + 1);
    *(list->last == NULL ? &list->first : &list->last->next) = page;
    list->last = page;
    list->limit = (char *) page + size;
}

char **skep_group_list_addresses(const SkepGroupList *list, size_t row_size, char **addresses)
{
    for (SkepGroupPage *page = list->first; page != NULL; page = page->next) {
        for (char *row = (char *) (page + 1); row < page->end; row += row_size)
            *addresses++ = row;
    }
    return addresses;
}

/* The loops below take the number of words in a key as a constant where they can; 0 otherwise. */

static SKEP_ALWAYS_INLINE char *add_row(SkepGroupTable *table, const SkepVector *keys,
                                        const uint64_t *key, size_t n_words)
{
    const SkepKeyLayout *layout = table->layout;
    SkepGroupList *list = table->n_rows++ < MAX_EARLY_ROWS
                              ? &table->early
                              : &table->partitions[skep_group_partition((const char *) key)];
    if (G_UNLIKELY(list->last == NULL || list->last->end == list->limit))
        add_page(table, list);
    char *row = list->last->end;
    list->last->end += table->row_size;
    list->n_rows++;
    memcpy(row, key, 8 * (n_words != 0 ? n_words : layout->n_words));
    if (n_words == 0 && layout->n_words > layout->n_plain_words)
        skep_key_keep(layout, table->arena, table->copies, keys, !table->sampling,
                      (uint64_t *) row);
    return row;
}

static SKEP_ALWAYS_INLINE bool keys_equal(const SkepKeyLayout *layout, const uint64_t *a,
                                          const uint64_t *b, size_t n_words)
{
    uint64_t difference = 0;
    size_t word = 0;
    for (; word < (n_words != 0 ? n_words : layout->n_plain_words); word++)
        difference |= a[word] ^ b[word];
    if (n_words != 0 || difference != 0)
        return difference == 0;
    for (; word < layout->n_words; word += 2)
        difference |= (a[word] ^ b[word]) | (a[word + 1] ^ b[word + 1]);
    return difference == 0 || skep_key_references_equal(layout, a, b);
}

/* Not by the hash's high bits alone. Keys that come a partition at a time, as they do from another
 * GROUP, would all crowd into one part of the directory. */
static inline size_t home_of(const SkepGroupDirectory *directory, uint64_t header)
{
    return (header >> SKEP_KEY_NULL_BITS) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - directory->bits);
}

static inline uint64_t tag_of(uint64_t header)
{
    return header >> SKEP_KEY_NULL_BITS << ADDRESS_BITS;
}

static inline char *row_of(uint64_t entry)
{
    return (char *) (uintptr_t) (entry & ADDRESS_MASK);
}

/* The entry of the key, or the free one where it belongs. */
static SKEP_ALWAYS_INLINE uint64_t *probe(const SkepGroupDirectory *directory,
                                          const SkepKeyLayout *layout, const uint64_t *key,
                                          size_t n_words)
{
    size_t mask = ((size_t) 1 << directory->bits) - 1;
    uint64_t tag = tag_of(key[0]);
    for (size_t index = home_of(directory, key[0]);; index = (index + 1) & mask) {
        uint64_t *entry = &directory->entries[index];
        if (*entry == 0 || ((*entry & ~ADDRESS_MASK) == tag &&
                            keys_equal(layout, (const uint64_t *) row_of(*entry), key, n_words)))
            return entry;
    }
}

/* Fetches what the first string of a key's likely group points to, once that group is at hand. */
static SKEP_ALWAYS_INLINE void prefetch_bytes(const SkepGroupDirectory *directory,
                                              const SkepKeyLayout *layout, const uint64_t *key)
{
    uint64_t entry = directory->entries[home_of(directory, key[0])];
    const uint64_t *group = entry != 0 ? (const uint64_t *) row_of(entry) : key;
    const SkepString *string = (const SkepString *) (group + layout->n_plain_words);
    __builtin_prefetch(string->length > SKEP_STRING_INLINE ? string->large.bytes
                                                           : (const char *) key);
}

static SKEP_ALWAYS_INLINE void find_rows(SkepGroupTable *table, const SkepVector *keys,
                                         const uint64_t *encoded, size_t n_rows, char **groups,
                                         size_t n_words)
{
    const SkepKeyLayout *layout = table->layout;
    const SkepGroupDirectory directory = table->directory;
    size_t stride = n_words != 0 ? n_words : layout->n_words;
    bool sampling = table->sampling;
    bool prefetches = !sampling && directory.bits > CACHED_DIRECTORY_BITS;
    size_t n_lookups = 0;
    size_t n_misses = 0;
    for (size_t row = 0; row < n_rows; row++) {
        const uint64_t *key = encoded + row * stride;
        if (prefetches && row + 2 * PREFETCH_DISTANCE < n_rows) {
            const uint64_t *near = key + PREFETCH_DISTANCE * stride;
            __builtin_prefetch(
                &directory.entries[home_of(&directory, near[PREFETCH_DISTANCE * stride])]);
            __builtin_prefetch(row_of(directory.entries[home_of(&directory, *near)]));
            if (n_words == 0 && layout->n_words > layout->n_plain_words)
                prefetch_bytes(&directory, layout, key + PREFETCH_DISTANCE / 2 * stride);
        }
        if (sampling && skep_group_partition((const char *) key) != 0) {
            groups[row] = add_row(table, keys, key, n_words);
            continue;
        }
        uint64_t *entry = probe(&directory, layout, key, n_words);
        n_lookups++;
        if (*entry == 0) {
            *entry = tag_of(key[0]) | (uintptr_t) add_row(table, keys, key, n_words);
            n_misses++;
        }
        groups[row] = row_of(*entry);
    }
    table->directory.n_used += n_misses;
    table->n_lookups += n_lookups;
    table->n_misses += n_misses;
}

static bool move_entries(const SkepContext *context, SkepGroupDirectory old,
                         SkepGroupDirectory grown, GError **error)
{
    size_t mask = ((size_t) 1 << grown.bits) - 1;
    for (size_t i = 0, n_old = old.entries == NULL ? 0 : (size_t) 1 << old.bits; i < n_old; i++) {
        if (i % ENTRIES_PER_CHECK == ENTRIES_PER_CHECK - 1 && !skep_context_check(context, error))
            return false;
        if (i + 4 * PREFETCH_DISTANCE < n_old)
            __builtin_prefetch(row_of(old.entries[i + 4 * PREFETCH_DISTANCE]));
        if (old.entries[i] == 0)
            continue;
        size_t index = home_of(&grown, *(const uint64_t *) row_of(old.entries[i]));
        while (grown.entries[index] != 0)
            index = (index + 1) & mask;
        grown.entries[index] = old.entries[i];
    }
    return true;
}

static bool make_room(SkepGroupTable *table, size_t n_more, GError **error)
{
    SkepGroupDirectory old = table->directory;
    if (old.entries != NULL && 2 * (old.n_used + n_more) <= (size_t) 1 << old.bits)
        return true;
    SkepGroupDirectory grown = old;
    grown.bits = skep_bit_width(old.n_used + n_more) + (old.bits < 17 ? 2 : 1);
    grown.entries = skep_buffer_new_zeroed(table->arena->memory, (size_t) 8 << grown.bits, error);
    if (grown.entries == NULL)
        return false;
    if (!move_entries(table->context, old, grown, error)) {
        skep_buffer_free(grown.entries);
        return false;
    }
    skep_group_table_drop_directory(table);
    table->directory = grown;
    return true;
}

static void decide_on_sampling(SkepGroupTable *table)
{
    bool was_sampling = table->sampling;
    size_t n_hits = table->n_lookups - table->n_misses;
    if (table->n_lookups < (table->sampling ? SAMPLED_LOOKUPS_PER_DECISION : LOOKUPS_PER_DECISION))
        return;
    if (table->sampling) {
        table->sampling = 3 * n_hits <= table->n_lookups;
        table->may_sample = table->sampling;
    } else {
        table->sampling = 32 * n_hits < table->n_lookups;
    }
    table->has_doubles |= table->sampling;
    table->n_lookups = table->n_misses = 0;
    if (table->sampling != was_sampling) {
        skep_group_table_drop_directory(table);
        table->directory = (SkepGroupDirectory){ 0 };
    }
}

static size_t constant_words(const SkepKeyLayout *layout)
{
    return layout->n_words == layout->n_plain_words ? layout->n_words : 0;
}

bool skep_group_table_find(SkepGroupTable *table, SkepArena *arena, const SkepVector *keys,
                           size_t n_rows, char **groups, GError **error)
{
    if (!skep_vectors_check_copy_size(keys, table->layout->n_fields, n_rows, error) ||
        !make_room(table, n_rows, error))
        return false;
    const uint64_t *encoded = skep_keys_encode(table->layout, arena, keys, n_rows);
    if (constant_words(table->layout) == 2)
        find_rows(table, keys, encoded, n_rows, groups, 2);
    else if (constant_words(table->layout) == 3)
        find_rows(table, keys, encoded, n_rows, groups, 3);
    else
        find_rows(table, keys, encoded, n_rows, groups, 0);
    if (table->may_sample)
        decide_on_sampling(table);
    return true;
}

static SKEP_ALWAYS_INLINE void match_rows(const SkepGroupDirectory directory,
                                          const SkepKeyLayout *layout, char *const *rows,
                                          size_t n_rows, char **firsts, size_t n_words)
{
    for (size_t i = 0; i < n_rows; i++) {
        if (i + 2 * PREFETCH_DISTANCE < n_rows) {
            __builtin_prefetch(rows[i + 2 * PREFETCH_DISTANCE]);
            const uint64_t *near = (const uint64_t *) rows[i + PREFETCH_DISTANCE];
            __builtin_prefetch(&directory.entries[home_of(&directory, *near)]);
        }
        const uint64_t *key = (const uint64_t *) rows[i];
        uint64_t *entry = probe(&directory, layout, key, n_words);
        if (*entry == 0)
            *entry = tag_of(key[0]) | (uintptr_t) key;
        firsts[i] = row_of(*entry);
    }
}

void skep_group_directory_match(SkepGroupDirectory *directory, const SkepKeyLayout *layout,
                                char *const *rows, size_t n_rows, char **firsts)
{
    if (constant_words(layout) == 2)
        match_rows(*directory, layout, rows, n_rows, firsts, 2);
    else if (constant_words(layout) == 3)
        match_rows(*directory, layout, rows, n_rows, firsts, 3);
    else
        match_rows(*directory, layout, rows, n_rows, firsts, 0);
}
