/* shredder.c - takes a column apart into the levels and values of its leaves. */
#include "storage/formats/parquet/shredder.h"

#include "vector/selection.h"

/* The entries that reach a field. Those whose definition is `definition` are live, and have the
 * next of `slots`; the rest met a NULL or an empty list further up. */
typedef struct {
    uint8_t *repetitions, *definitions;
    size_t n;
    uint32_t *slots;
    size_t n_live;
    uint8_t repetition, definition;
} Entries;

typedef struct {
    SkepArena *arena;
    ParquetLeafWriter **leaf;
    GError **error;
} Shredder;

/* Steps into an optional field. */
static Entries drop_nulls(SkepArena *arena, const SkepVector *vector, Entries outer)
{
    Entries inner = outer;
    inner.definitions = skep_new_unset(arena, uint8_t, outer.n);
    inner.slots = skep_new_unset(arena, uint32_t, outer.n_live);
    inner.n_live = 0;
    inner.definition++;
    for (size_t i = 0, next = 0; i < outer.n; i++) {
        inner.definitions[i] = outer.definitions[i];
        if (outer.definitions[i] != outer.definition)
            continue;
        uint32_t slot = outer.slots[next++];
        bool present = vector->valid == NULL || skep_bit_is_set(vector->valid, slot);
        inner.definitions[i] += present;
        inner.slots[inner.n_live] = slot;
        inner.n_live += present;
    }
    return inner;
}

/* Steps into a list's repeated group. */
static bool expand_lists(const Shredder *shredder, const SkepRange *ranges, Entries outer,
                         Entries *inner)
{
    size_t most = outer.n;
    for (size_t i = 0; i < outer.n_live; i++)
        most += ranges[outer.slots[i]].length;
    uint32_t *room =
        skep_arena_try_alloc(shredder->arena, most * (sizeof(uint32_t) + 2), shredder->error);
    if (room == NULL)
        return false;
    *inner = (Entries){
        .slots = room,
        .repetitions = (uint8_t *) (room + most),
        .definitions = (uint8_t *) (room + most) + most,
        .repetition = outer.repetition + 1,
        .definition = outer.definition + 1,
    };
    for (size_t i = 0, next = 0; i < outer.n; i++) {
        bool live = outer.definitions[i] == outer.definition;
        SkepRange range = live ? ranges[outer.slots[next++]] : (SkepRange){ 0, 0 };
        for (uint32_t k = 0; k < range.length; k++) {
            inner->repetitions[inner->n + k] = inner->repetition;
            inner->definitions[inner->n + k] = inner->definition;
            inner->slots[inner->n_live++] = range.offset + k;
        }
        inner->repetitions[inner->n] = outer.repetitions[i];
        if (range.length == 0)
            inner->definitions[inner->n] = outer.definitions[i];
        inner->n += MAX(range.length, 1);
    }
    return true;
}

static void append_leaf(const Shredder *shredder, const SkepVector *values, Entries entries)
{
    skep_parquet_leaf_append((*shredder->leaf)++, entries.repetitions, entries.definitions,
                             entries.n, values, entries.n_live);
}

/* A header, the number of keys, and an offset for each key and for the end of the last. */
static size_t variant_metadata_size(const SkepString *variant)
{
    SkepInput input = skep_input(skep_string_bytes(variant), variant->length);
    size_t offset_size = (size_t) (skep_input_byte(&input) >> 6) + 1;
    skep_input_take(&input, skep_input_fixed(&input, offset_size) * offset_size);
    skep_input_take(&input, skep_input_fixed(&input, offset_size));
    return variant->length - skep_input_left(&input);
}

static void append_variants(const Shredder *shredder, const SkepVector *variants, Entries entries)
{
    SkepVector metadata, values;
    skep_vector_init(&metadata, shredder->arena, skep_type(SKEP_TYPE_BINARY), entries.n_live);
    skep_vector_init(&values, shredder->arena, skep_type(SKEP_TYPE_BINARY), entries.n_live);
    for (size_t i = 0; i < entries.n_live; i++) {
        const SkepString *variant = skep_vector_string(variants, i);
        const char *bytes = skep_string_bytes(variant);
        size_t split = variant_metadata_size(variant);
        ((SkepString *) metadata.data)[i] = skep_string(bytes, split);
        ((SkepString *) values.data)[i] = skep_string(bytes + split, variant->length - split);
    }
    append_leaf(shredder, &values, entries);
    append_leaf(shredder, &metadata, entries);
}

static bool shred(const Shredder *shredder, const SkepVector *vector, Entries entries,
                  bool optional)
{
    if (optional)
        entries = drop_nulls(shredder->arena, vector, entries);
    const SkepType *type = vector->type;
    if (type->physical == SKEP_PHYSICAL_LIST) {
        const SkepVector *elements = vector->children;
        if (!expand_lists(shredder, vector->data, entries, &entries))
            return false;
        if (type->id == SKEP_TYPE_ARRAY)
            return shred(shredder, elements, entries, true);
        return shred(shredder, &elements->children[0], entries, false) &&
               shred(shredder, &elements->children[1], entries, true);
    }
    if (type->physical == SKEP_PHYSICAL_STRUCT) {
        for (size_t i = 0; i < type->n_fields; i++) {
            if (!shred(shredder, &vector->children[i], entries, true))
                return false;
        }
        return true;
    }
    SkepVector values = skep_vector_gather(shredder->arena, vector, entries.slots, entries.n_live);
    if (type->id == SKEP_TYPE_VARIANT)
        append_variants(shredder, &values, entries);
    else
        append_leaf(shredder, &values, entries);
    return true;
}

bool skep_parquet_shred(SkepArena *arena, const SkepVector *column, size_t n_rows,
                        ParquetLeafWriter **leaf, GError **error)
{
    Shredder shredder = { arena, leaf, error };
    SkepVector flat = skep_vector_flatten(arena, column, n_rows);
    if (flat.type->id < SKEP_TYPE_VARIANT &&
        (flat.valid == NULL || skep_all_bits_set(flat.valid, n_rows))) {
        append_leaf(&shredder, &flat, (Entries){ .n = n_rows, .n_live = n_rows });
        return true;
    }
    uint8_t *zeros = skep_new_array(arena, uint8_t, n_rows);
    Entries rows = { zeros, zeros, n_rows, (uint32_t *) skep_all_rows(), n_rows };
    return shred(&shredder, &flat, rows, true);
}
