/* dictionary_builder.c - finds whether a chunk's values are few enough for a dictionary.
 *
 * A slot of the table holds a code plus one, or 0 while it is free. */
#include "storage/formats/dictionary_builder.h"

#include "storage/formats/plain_strings.h"
#include "vector/compare.h"

#define VALUES_PER_ENTRY 5
#define LARGEST_DICTIONARY ((size_t) 1 << 20)
#define WIDEST_DIRECT_RANGE ((uint64_t) 1 << 17)

void skep_dictionary_builder_init(DictionaryBuilder *builder, SkepMemory *memory)
{
    SkepBytes empty = { memory };
    *builder = (DictionaryBuilder){ empty, empty, 0, empty, empty };
}

void skep_dictionary_builder_clear(DictionaryBuilder *builder)
{
    skep_bytes_free(&builder->entries);
    skep_bytes_free(&builder->codes);
    skep_bytes_free(&builder->slots);
    skep_bytes_free(&builder->views);
}

static size_t most_entries(size_t n_values)
{
    return MIN(n_values / VALUES_PER_ENTRY, LARGEST_DICTIONARY / 4);
}

static size_t count_hashed_slots(size_t n_values)
{
    return (size_t) 2 << skep_bit_width(most_entries(n_values));
}

static uint32_t *start(DictionaryBuilder *builder, size_t n_values, size_t n_slots)
{
    builder->entries.size = builder->codes.size = builder->views.size = 0;
    builder->n_entries = 0;
    skep_bytes_extend(&builder->codes, n_values * sizeof(uint32_t));
    size_t size = n_slots * sizeof(uint32_t);
    return memset(skep_bytes_reserve(&builder->slots, size), 0, size);
}

static SKEP_ALWAYS_INLINE int64_t word_at(const uint8_t *values, size_t index, size_t size)
{
    return size == 4 ? ((const int32_t *) values)[index] : ((const int64_t *) values)[index];
}

/* With `direct`, a value's slot is its distance from `low`. */
static SKEP_ALWAYS_INLINE bool code_words(DictionaryBuilder *builder, const SkepBytes *values,
                                          size_t size, bool direct, int64_t low, size_t n_slots)
{
    size_t n_values = values->size / size, most = most_entries(n_values);
    uint32_t *slots = start(builder, n_values, n_slots);
    uint32_t *codes = (uint32_t *) builder->codes.data;
    uint8_t *entries = skep_bytes_reserve(&builder->entries, most * size);
    const uint8_t *words = values->data;
    uint32_t n_entries = 0;
    for (size_t i = 0; i < n_values; i++) {
        int64_t word = word_at(words, i, size);
        size_t slot = direct ? (size_t) (word - low) : skep_hash_word(word) & (n_slots - 1);
        while (!direct && slots[slot] != 0 && word_at(entries, slots[slot] - 1, size) != word)
            slot = (slot + 1) & (n_slots - 1);
        if (slots[slot] == 0) {
            if (n_entries == most)
                return false;
            memcpy(entries + n_entries * size, &word, size);
            slots[slot] = ++n_entries;
        }
        codes[i] = slots[slot] - 1;
    }
    builder->n_entries = n_entries;
    builder->entries.size = n_entries * size;
    return true;
}

static bool code_string(DictionaryBuilder *builder, const SkepString *string, size_t size,
                        size_t n_slots, uint32_t *code)
{
    uint32_t *slots = (uint32_t *) builder->slots.data;
    const SkepString *views = (const SkepString *) builder->views.data;
    size_t slot = skep_hash_string(string) & (n_slots - 1);
    while (slots[slot] != 0 && !skep_string_equal(&views[slots[slot] - 1], string))
        slot = (slot + 1) & (n_slots - 1);
    if (slots[slot] == 0) {
        if (builder->n_entries == most_entries(builder->codes.size / sizeof(uint32_t)) ||
            builder->entries.size + string->length > LARGEST_DICTIONARY)
            return false;
        slots[slot] = ++builder->n_entries;
        skep_bytes_append(&builder->views, string, sizeof *string);
        if (size == 0)
            skep_bytes_append(&builder->entries, &string->length, sizeof string->length);
        skep_bytes_append(&builder->entries, skep_string_bytes(string), string->length);
    }
    *code = slots[slot] - 1;
    return true;
}

static bool code_strings(DictionaryBuilder *builder, const SkepBytes *values, size_t n_values,
                         size_t size)
{
    size_t n_slots = count_hashed_slots(n_values);
    start(builder, n_values, n_slots);
    uint32_t *codes = (uint32_t *) builder->codes.data;
    SkepInput input = skep_input(values->data, values->size);
    SkepString strings[256];
    for (size_t done = 0; done < n_values; done += G_N_ELEMENTS(strings)) {
        size_t count = MIN(n_values - done, G_N_ELEMENTS(strings));
        if (size == 0)
            skep_plain_strings_walk(&input, count, NULL, count, strings);
        for (size_t i = 0; i < count; i++) {
            if (size > 0)
                strings[i] = skep_string((const char *) skep_input_take(&input, size).next, size);
            if (!code_string(builder, &strings[i], size, n_slots, &codes[done + i]))
                return false;
        }
    }
    return true;
}

bool skep_dictionary_build(DictionaryBuilder *builder, const SkepBytes *values, size_t n_values,
                           size_t size)
{
    if (most_entries(n_values) == 0)
        return false;
    if (size == 4)
        return code_words(builder, values, 4, false, 0, count_hashed_slots(n_values));
    if (size == 8)
        return code_words(builder, values, 8, false, 0, count_hashed_slots(n_values));
    return code_strings(builder, values, n_values, size);
}

bool skep_dictionary_build_bounded(DictionaryBuilder *builder, const SkepBytes *values, size_t size,
                                   int64_t low, int64_t high)
{
    size_t n_values = values->size / size;
    uint64_t range = (uint64_t) high - (uint64_t) low;
    if (range >= MIN(WIDEST_DIRECT_RANGE, 2 * n_values))
        return skep_dictionary_build(builder, values, n_values, size);
    return size == 4 ? code_words(builder, values, 4, true, low, range + 1)
                     : code_words(builder, values, 8, true, low, range + 1);
}
