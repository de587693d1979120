/* chunk.c - turns a reader's vectors into the blocks of a chunk. */
#include "storage/cache/chunk.h"

#include "vector/builder.h"
#include "vector/selection.h"

#define UNTRANSLATED UINT32_MAX
#define LARGEST_ARENA_BLOCK ((size_t) 4 << 20)

/* With a buffer's own overhead, it fills a huge page. */
#define SLAB_SIZE (((size_t) 2 << 20) - 256)
#define CACHE_LINE 64

struct SkepSlab {
    char *bytes; /* a buffer */
    size_t n_used;
};

struct SkepChunkBuilder {
    SkepArena *scratch; /* holds packed blocks until their whole size is known */
    SkepChunk *chunk;
    const SkepType *type; /* the chunk's own copy */
    size_t expected_rows;
    bool dictionary_is_full;

    /* Our code for each slot of the file's own dictionary. */
    uint64_t translated_id;
    uint32_t *translation;
    size_t n_translations;
};

SkepChunk *skep_chunk_ref(SkepChunk *chunk)
{
    return g_atomic_rc_box_acquire(chunk);
}

static void clear_chunk(void *data)
{
    SkepChunk *chunk = data;
    skep_column_dictionary_unref(chunk->dictionary);
    skep_arena_free(chunk->arena);
}

void skep_chunk_unref(SkepChunk *chunk)
{
    if (chunk != NULL)
        g_atomic_rc_box_release_full(chunk, clear_chunk);
}

SkepChunkBuilder *skep_chunk_builder_new(SkepArena *scratch, SkepMemory *memory,
                                         const SkepType *type, SkepColumnDictionary *dictionary,
                                         size_t expected_rows)
{
    SkepChunk *chunk = g_atomic_rc_box_new0(SkepChunk);
    chunk->arena = skep_arena_new(memory);
    chunk->dictionary = dictionary == NULL ? NULL : skep_column_dictionary_ref(dictionary);
    SkepChunkBuilder *builder = skep_new(scratch, SkepChunkBuilder);
    builder->scratch = scratch;
    builder->chunk = skep_arena_own(scratch, chunk, (GDestroyNotify) skep_chunk_unref);
    builder->type = skep_type_copy(chunk->arena, type);
    builder->expected_rows = expected_rows;
    return builder;
}

/* NULL if a value needs more than 64 bits. */
static const int64_t *decimals_as_words(SkepArena *arena, const SkepVector *vector, size_t n_rows)
{
    int64_t *words = skep_new_unset(arena, int64_t, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        SkepInt128 value = skep_vector_int128(vector, row);
        words[row] = (int64_t) value;
        if (words[row] != value && !skep_vector_is_null(vector, row))
            return NULL;
    }
    return words;
}

static bool encode_integers(SkepChunkBuilder *builder, SkepArena *arena, const SkepVector *vector,
                            size_t n_rows, SkepBlock *block)
{
    const int64_t *words = NULL;
    if (skep_type_fits_word(builder->type))
        words = skep_vector_words(arena, vector, n_rows);
    else if (builder->type->id == SKEP_TYPE_DECIMAL)
        words = decimals_as_words(arena, vector, n_rows);
    if (words == NULL)
        return false;
    block->kind = SKEP_BLOCK_INTEGERS;
    block->packed =
        skep_packed_encode(builder->scratch, words, skep_vector_valid_rows(arena, vector, n_rows),
                           n_rows, skep_physical_size(builder->type->physical));
    return true;
}

static void prepare_translation(SkepChunkBuilder *builder, const SkepDictionary *source)
{
    if (builder->translated_id == source->id && source->n_slots <= builder->n_translations)
        return;
    builder->translated_id = source->id;
    if (source->n_slots > builder->n_translations) {
        builder->n_translations = MAX(source->n_slots, 2 * builder->n_translations);
        builder->translation = skep_new_unset(builder->scratch, uint32_t, builder->n_translations);
    }
    memset(builder->translation, 0xff, builder->n_translations * sizeof(uint32_t));
}

/* Looks up only the slots of the file's dictionary that have not been seen before. */
static bool translate_codes(SkepChunkBuilder *builder, const SkepVector *vector, size_t n_rows,
                            uint32_t *codes)
{
    prepare_translation(builder, vector->dictionary);
    uint32_t *translation = builder->translation;
    uint32_t new_slots[SKEP_VECTOR_SIZE];
    size_t n_new = 0;
    for (size_t row = 0; row < n_rows; row++) {
        uint32_t slot = vector->codes[row];
        if (translation[slot] == UNTRANSLATED) {
            translation[slot] = 0;
            new_slots[n_new++] = slot;
        }
    }
    SkepVector unseen = *vector;
    unseen.codes = new_slots;
    if (n_new > 0 &&
        !skep_column_dictionary_encode(builder->chunk->dictionary, &unseen, n_new, codes))
        return false;
    for (size_t i = 0; i < n_new; i++)
        translation[new_slots[i]] = codes[i];
    skep_gather(codes, translation, sizeof *codes, vector->codes, n_rows);
    return true;
}

static bool encode_strings(SkepChunkBuilder *builder, SkepArena *arena, const SkepVector *vector,
                           size_t n_rows, SkepBlock *block)
{
    SkepChunk *chunk = builder->chunk;
    if (chunk->dictionary == NULL || builder->dictionary_is_full)
        return false;
    uint32_t *codes = skep_new_unset(arena, uint32_t, n_rows);
    bool fits = vector->dictionary != NULL && vector->codes != NULL
                    ? translate_codes(builder, vector, n_rows, codes)
                    : skep_column_dictionary_encode(chunk->dictionary, vector, n_rows, codes);
    builder->dictionary_is_full = !fits;
    if (!fits)
        return false;
    SkepVector integers = { .data = codes, .physical = SKEP_PHYSICAL_INT32 };
    block->kind = SKEP_BLOCK_CODES;
    block->packed = skep_packed_encode(
        builder->scratch, skep_vector_words(arena, &integers, n_rows), NULL, n_rows, sizeof *codes);
    return true;
}

static SKEP_SIMD bool is_ascii(const char *bytes, size_t length)
{
    unsigned char all_bits = 0;
    for (size_t i = 0; i < length; i++)
        all_bits |= (unsigned char) bytes[i];
    return all_bits < 128;
}

/* Moves the bytes of long strings side by side into the chunk, and finds out if all are ASCII. */
static void own_strings(SkepChunk *chunk, SkepVector *vector, size_t n_slots)
{
    SkepString *strings = vector->data;
    size_t total = 0;
    uint64_t short_bits = 0;
    for (size_t slot = 0; slot < n_slots; slot++) {
        if (strings[slot].length > SKEP_STRING_INLINE)
            total += strings[slot].length;
        else
            short_bits |= strings[slot].words[0] | strings[slot].words[1];
    }
    char *bytes = skep_arena_alloc(chunk->arena, total);
    char *next = bytes;
    for (size_t slot = 0; slot < n_slots; slot++) {
        if (strings[slot].length <= SKEP_STRING_INLINE)
            continue;
        strings[slot].large.bytes = memcpy(next, strings[slot].large.bytes, strings[slot].length);
        next += strings[slot].length;
    }
    vector->ascii = (short_bits & UINT64_C(0x8080808080808080)) == 0 && is_ascii(bytes, total);
    vector->lasting = false;
    chunk->plain_bytes += total;
}

static void own_values(SkepChunk *chunk, SkepBuilder *copy)
{
    SkepVector *vector = copy->vector;
    chunk->plain_bytes += copy->n_rows * skep_physical_size(vector->physical);
    if (vector->physical == SKEP_PHYSICAL_STRING)
        own_strings(chunk, vector, copy->n_rows);
    size_t n_children = vector->physical == SKEP_PHYSICAL_LIST ? 1 : vector->type->n_fields;
    for (size_t i = 0; i < n_children; i++)
        own_values(chunk, &copy->children[i]);
}

static void encode_plain(SkepChunkBuilder *builder, const SkepVector *vector, size_t n_rows,
                         SkepBlock *block)
{
    SkepBuilder *copy = skep_builder_new(builder->chunk->arena, builder->type);
    skep_builder_append_borrowing(copy, vector, n_rows);
    own_values(builder->chunk, copy);
    block->kind = SKEP_BLOCK_PLAIN;
    block->packed.n_rows = (uint32_t) n_rows;
    block->plain = copy->vector;
}

/* Sizes the arena's next block for the rows to come, so that little of it is left over. */
static void plan_room(SkepChunkBuilder *builder)
{
    SkepChunk *chunk = builder->chunk;
    if (builder->expected_rows <= chunk->n_rows)
        return;
    size_t n_left = MIN(builder->expected_rows - chunk->n_rows, LARGEST_ARENA_BLOCK);
    size_t bytes = n_left * (chunk->plain_bytes / chunk->n_rows) + n_left / 4;
    chunk->arena->next_block_size = MIN(bytes + 1024, LARGEST_ARENA_BLOCK);
}

void skep_chunk_builder_append(SkepChunkBuilder *builder, SkepArena *arena,
                               const SkepVector *vector, size_t n_rows)
{
    SkepBlock block = { 0 };
    if (!encode_integers(builder, arena, vector, n_rows, &block) &&
        !encode_strings(builder, arena, vector, n_rows, &block))
        encode_plain(builder, vector, n_rows, &block);
    SkepChunk *chunk = builder->chunk;
    chunk->blocks =
        skep_arena_grow_array(builder->scratch, chunk->blocks, chunk->n_blocks, sizeof block);
    chunk->blocks[chunk->n_blocks++] = block;
    chunk->n_rows += n_rows;
    plan_room(builder);
}

static void clear_slab(void *slab)
{
    skep_buffer_free(((SkepSlab *) slab)->bytes);
}

void skep_slab_unref(SkepSlab *slab)
{
    if (slab != NULL)
        g_atomic_rc_box_release_full(slab, clear_slab);
}

static char *take_from_slab(SkepChunk *chunk, SkepSlab **slab, SkepSlab **held, size_t size)
{
    if (*slab == NULL || (*slab)->n_used + size > SLAB_SIZE) {
        skep_slab_unref(*slab);
        *slab = g_atomic_rc_box_new0(SkepSlab);
        (*slab)->bytes = skep_buffer_new_overdrawing(chunk->arena->memory, SLAB_SIZE);
    }
    if (*held != *slab)
        *held = skep_arena_own(chunk->arena, g_atomic_rc_box_acquire(*slab),
                               (GDestroyNotify) skep_slab_unref);
    (*slab)->n_used += size;
    return (*slab)->bytes + (*slab)->n_used - size;
}

static size_t data_size(const SkepPacked *packed)
{
    return (size_t) packed->n_rows * packed->width;
}

static size_t validity_size(const SkepPacked *packed)
{
    return packed->valid == NULL ? 0 : skep_bitmap_words(packed->n_rows) * sizeof(uint64_t);
}

static size_t stored_size(const SkepPacked *packed)
{
    return skep_round_up(validity_size(packed), CACHE_LINE) +
           skep_round_up(data_size(packed), CACHE_LINE);
}

static void move_block(SkepPacked *packed, char *to)
{
    if (packed->valid != NULL)
        packed->valid = memcpy(to, packed->valid, validity_size(packed));
    to += skep_round_up(validity_size(packed), CACHE_LINE);
    packed->data = memcpy(to, packed->data, data_size(packed));
}

SkepChunk *skep_chunk_builder_finish(SkepChunkBuilder *builder, SkepSlab **slab)
{
    SkepChunk *chunk = builder->chunk;
    size_t blocks_size = chunk->n_blocks * sizeof(SkepBlock);
    size_t packed_size = 0;
    for (size_t i = 0; slab == NULL && i < chunk->n_blocks; i++)
        packed_size += stored_size(&chunk->blocks[i].packed);
    chunk->arena->next_block_size = MIN(blocks_size + packed_size + 1024, LARGEST_ARENA_BLOCK);
    chunk->blocks = skep_arena_copy(chunk->arena, chunk->blocks, blocks_size);
    SkepSlab *held = NULL;
    for (size_t i = 0; i < chunk->n_blocks; i++) {
        SkepPacked *packed = &chunk->blocks[i].packed;
        size_t size = stored_size(packed);
        if (chunk->blocks[i].kind != SKEP_BLOCK_PLAIN)
            move_block(packed, slab == NULL ? skep_arena_alloc(chunk->arena, size)
                                            : take_from_slab(chunk, slab, &held, size));
    }
    return skep_chunk_ref(chunk);
}
