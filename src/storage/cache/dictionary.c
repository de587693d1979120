/* dictionary.c - the strings of one table column, each under one code. */
#include "storage/cache/dictionary.h"

#include "vector/compare.h"

#define FIRST_CAPACITY 64
#define NO_SLOT UINT32_MAX

/* A place in the hash table. */
typedef struct {
    uint32_t tag;  /* a hash's upper half */
    uint32_t next; /* the slot plus one; 0 if the place is free */
} Entry;

struct SkepColumnDictionary {
    GMutex lock;
    uint64_t id;
    SkepArena *arena; /* strings' bytes, and every array that a reader may have seen */
    SkepString *strings;
    uint64_t *hashes;
    uint64_t *valid; /* replaced, never changed */
    uint32_t null_slot;
    bool ascii;
    size_t n_slots, capacity, most_slots;
    Entry *entries; /* twice the capacity */
};

SkepColumnDictionary *skep_column_dictionary_new(SkepMemory *memory, size_t most_slots)
{
    SkepColumnDictionary *dictionary = g_atomic_rc_box_new0(SkepColumnDictionary);
    g_mutex_init(&dictionary->lock);
    dictionary->id = skep_dictionary_new_id();
    dictionary->arena = skep_arena_new(memory);
    dictionary->null_slot = NO_SLOT;
    dictionary->ascii = true;
    dictionary->most_slots = MIN(most_slots, INT32_MAX / 2);
    return dictionary;
}

SkepColumnDictionary *skep_column_dictionary_ref(SkepColumnDictionary *dictionary)
{
    return g_atomic_rc_box_acquire(dictionary);
}

static void clear_dictionary(void *data)
{
    SkepColumnDictionary *dictionary = data;
    skep_buffer_free(dictionary->entries);
    skep_arena_free(dictionary->arena);
    g_mutex_clear(&dictionary->lock);
}

void skep_column_dictionary_unref(SkepColumnDictionary *dictionary)
{
    if (dictionary != NULL)
        g_atomic_rc_box_release_full(dictionary, clear_dictionary);
}

static void renew_validity(SkepColumnDictionary *dictionary)
{
    size_t size = skep_bitmap_words(dictionary->capacity) * sizeof(uint64_t);
    dictionary->valid = memset(skep_arena_alloc(dictionary->arena, size), 0xff, size);
    skep_bit_clear(dictionary->valid, dictionary->null_slot);
}

static void *enlarge(SkepArena *arena, const void *items, size_t item_size, size_t n_items,
                     size_t capacity)
{
    void *larger = skep_arena_try_alloc(arena, capacity * item_size, NULL);
    return larger == NULL || n_items == 0 ? larger : memcpy(larger, items, n_items * item_size);
}

static bool grow(SkepColumnDictionary *dictionary)
{
    SkepArena *arena = dictionary->arena;
    size_t n_slots = dictionary->n_slots;
    size_t capacity = MAX(2 * dictionary->capacity, FIRST_CAPACITY);
    SkepString *strings = enlarge(arena, dictionary->strings, sizeof *strings, n_slots, capacity);
    uint64_t *hashes = enlarge(arena, dictionary->hashes, sizeof *hashes, n_slots, capacity);
    if (strings == NULL || hashes == NULL)
        return false;
    Entry *entries = skep_buffer_new_zeroed(arena->memory, 2 * capacity * sizeof *entries, NULL);
    if (entries == NULL)
        return false;
    size_t mask = 2 * capacity - 1;
    for (uint32_t slot = 0; slot < n_slots; slot++) {
        size_t place = hashes[slot] & mask;
        while (entries[place].next != 0)
            place = (place + 1) & mask;
        if (slot != dictionary->null_slot)
            entries[place] = (Entry){ (uint32_t) (hashes[slot] >> 32), slot + 1 };
    }
    skep_buffer_free(dictionary->entries);
    dictionary->entries = entries;
    dictionary->strings = strings;
    dictionary->hashes = hashes;
    dictionary->capacity = capacity;
    if (dictionary->null_slot != NO_SLOT)
        renew_validity(dictionary);
    return true;
}

static uint32_t add_slot(SkepColumnDictionary *dictionary, const char *bytes, size_t length,
                         uint64_t hash)
{
    unsigned char all_bits = 0;
    for (size_t i = 0; i < length; i++)
        all_bits |= (unsigned char) bytes[i];
    dictionary->ascii = dictionary->ascii && all_bits < 128;
    dictionary->strings[dictionary->n_slots] = skep_string_copy(dictionary->arena, bytes, length);
    dictionary->hashes[dictionary->n_slots] = hash;
    return (uint32_t) dictionary->n_slots++;
}

static uint32_t code_of_null(SkepColumnDictionary *dictionary, uint64_t hash)
{
    if (dictionary->null_slot == NO_SLOT) {
        dictionary->null_slot = add_slot(dictionary, "", 0, hash);
        renew_validity(dictionary);
    }
    return dictionary->null_slot;
}

static uint32_t code_of_string(SkepColumnDictionary *dictionary, const SkepString *string,
                               uint64_t hash)
{
    size_t mask = 2 * dictionary->capacity - 1;
    uint32_t tag = (uint32_t) (hash >> 32);
    for (size_t place = hash & mask;; place = (place + 1) & mask) {
        Entry *entry = &dictionary->entries[place];
        if (entry->next == 0) {
            uint32_t slot = add_slot(dictionary, skep_string_bytes(string), string->length, hash);
            *entry = (Entry){ tag, slot + 1 };
            return slot;
        }
        if (entry->tag == tag && skep_string_equal(&dictionary->strings[entry->next - 1], string))
            return entry->next - 1;
    }
}

/* Asks for what the look-ups of later rows will read. */
static inline void prefetch_ahead(const SkepColumnDictionary *dictionary, const uint64_t *hashes)
{
    size_t mask = 2 * dictionary->capacity - 1;
    __builtin_prefetch(&dictionary->entries[hashes[16] & mask]);
    __builtin_prefetch(&dictionary->strings[dictionary->entries[hashes[8] & mask].next]);
}

static bool encode_locked(SkepColumnDictionary *dictionary, const SkepVector *strings,
                          size_t n_rows, const uint64_t *hashes, uint32_t *codes)
{
    for (size_t row = 0; row < n_rows; row++) {
        if (dictionary->n_slots >= dictionary->most_slots ||
            (dictionary->n_slots == dictionary->capacity && !grow(dictionary)))
            return false;
        if (row + 16 < n_rows)
            prefetch_ahead(dictionary, hashes + row);
        codes[row] =
            skep_vector_is_null(strings, row)
                ? code_of_null(dictionary, hashes[row])
                : code_of_string(dictionary, skep_vector_string(strings, row), hashes[row]);
    }
    return true;
}

bool skep_column_dictionary_encode(SkepColumnDictionary *dictionary, const SkepVector *strings,
                                   size_t n_rows, uint32_t *codes)
{
    uint64_t hashes[SKEP_VECTOR_SIZE];
    skep_vector_hash(strings, n_rows, hashes);
    g_mutex_lock(&dictionary->lock);
    bool fits = encode_locked(dictionary, strings, n_rows, hashes, codes);
    g_mutex_unlock(&dictionary->lock);
    return fits;
}

SkepVector skep_column_dictionary_view(SkepColumnDictionary *dictionary, const SkepType *type,
                                       SkepDictionary *description)
{
    g_mutex_lock(&dictionary->lock);
    *description =
        (SkepDictionary){ dictionary->id, (uint32_t) dictionary->n_slots, dictionary->hashes };
    SkepVector slots = {
        .type = type,
        .physical = SKEP_PHYSICAL_STRING,
        .data = dictionary->strings,
        .valid = dictionary->valid,
        .dictionary = description,
        .ascii = dictionary->ascii,
    };
    g_mutex_unlock(&dictionary->lock);
    return slots;
}
