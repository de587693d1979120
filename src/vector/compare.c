/* compare.c - order, equality and hashes of values of any type. */
#include "vector/compare.h"

#include <math.h>
#include <sys/random.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "types/collation.h"

#define NULL_HASH UINT64_C(0x2545f4914f6cdd1d)

uint64_t skep_hash_seed;

/* A seed that clients cannot know keeps them from choosing keys that collide. */
__attribute__((constructor)) static void choose_seed(void)
{
    if (getrandom(&skep_hash_seed, sizeof skep_hash_seed, 0) < 0)
        skep_hash_seed = (uint64_t) g_get_real_time();
}

static int compare_lists(const SkepVector *a, SkepRange a_range, const SkepVector *b,
                         SkepRange b_range)
{
    for (size_t i = 0; i < MIN(a_range.length, b_range.length); i++) {
        int order = skep_values_compare(a, a_range.offset + i, b, b_range.offset + i);
        if (order != 0)
            return order;
    }
    return (a_range.length > b_range.length) - (a_range.length < b_range.length);
}

static int compare_structs(const SkepVector *a, size_t a_slot, const SkepVector *b, size_t b_slot)
{
    for (size_t i = 0; i < a->type->n_fields; i++) {
        int order = skep_values_compare(&a->children[i], a_slot, &b->children[i], b_slot);
        if (order != 0)
            return order;
    }
    return 0;
}

int skep_values_compare(const SkepVector *a, size_t a_row, const SkepVector *b, size_t b_row)
{
    bool a_null = skep_vector_is_null(a, a_row);
    bool b_null = skep_vector_is_null(b, b_row);
    if (a_null || b_null)
        return b_null - a_null;
    switch (a->physical) {
    case SKEP_PHYSICAL_FLOAT:
    case SKEP_PHYSICAL_DOUBLE:
        return skep_doubles_compare(skep_vector_double(a, a_row), skep_vector_double(b, b_row));
    case SKEP_PHYSICAL_STRING:
        if (a->type->collation != NULL)
            return skep_collation_compare(a->type->collation,
                                          skep_slice_of(skep_vector_string(a, a_row)),
                                          skep_slice_of(skep_vector_string(b, b_row)));
        return skep_string_compare(skep_vector_string(a, a_row), skep_vector_string(b, b_row));
    case SKEP_PHYSICAL_LIST:
        return compare_lists(a->children, skep_vector_range(a, a_row), b->children,
                             skep_vector_range(b, b_row));
    case SKEP_PHYSICAL_STRUCT:
        return compare_structs(a, skep_vector_slot(a, a_row), b, skep_vector_slot(b, b_row));
    default: {
        SkepInt128 a_value = skep_vector_int128(a, a_row);
        SkepInt128 b_value = skep_vector_int128(b, b_row);
        return (a_value > b_value) - (a_value < b_value);
    }
    }
}

bool skep_values_equal(const SkepVector *a, size_t a_row, const SkepVector *b, size_t b_row)
{
    if (a->physical == SKEP_PHYSICAL_STRING && a->valid == NULL && b->valid == NULL &&
        a->type->collation == NULL)
        return skep_string_equal(skep_vector_string(a, a_row), skep_vector_string(b, b_row));
    return skep_values_compare(a, a_row, b, b_row) == 0;
}

/* A join's strings lie anywhere, so their bytes are fetched ahead. */
static void strings_equal(const SkepString *a, const SkepString *b, size_t n_rows, uint8_t *equal)
{
    const size_t distance = 16;
    for (size_t row = 0; row < n_rows; row++) {
        if (row + distance < n_rows && a[row + distance].length > SKEP_STRING_INLINE) {
            __builtin_prefetch(a[row + distance].large.bytes);
            __builtin_prefetch(b[row + distance].large.bytes);
        }
        equal[row] = skep_string_equal(&a[row], &b[row]);
    }
}

void skep_vectors_equal(const SkepVector *a, const SkepVector *b, size_t n_rows, uint8_t *equal)
{
    bool plain = a->valid == NULL && b->valid == NULL && a->physical == b->physical &&
                 a->type->collation == NULL;
    if (plain && a->physical == SKEP_PHYSICAL_STRING) {
        strings_equal(a->data, b->data, n_rows, equal);
    } else if (plain && a->physical == SKEP_PHYSICAL_INT64) {
        for (size_t row = 0; row < n_rows; row++)
            equal[row] = ((const int64_t *) a->data)[row] == ((const int64_t *) b->data)[row];
    } else if (plain && a->physical == SKEP_PHYSICAL_INT32) {
        for (size_t row = 0; row < n_rows; row++)
            equal[row] = ((const int32_t *) a->data)[row] == ((const int32_t *) b->data)[row];
    } else {
        for (size_t row = 0; row < n_rows; row++)
            equal[row] = skep_values_equal(a, row, b, row);
    }
}

static inline uint64_t fold(uint64_t hash, uint64_t further)
{
    return ((hash << 23 | hash >> 41) ^ further) * UINT64_C(0x9fb21c651e98df25) + (further >> 29);
}

static inline uint64_t hash_string(const SkepString *string)
{
    if (string->length <= SKEP_STRING_INLINE)
        return skep_hash_word(skep_hash_word(string->words[0]) ^ string->words[1]);
    return XXH3_64bits_withSeed(string->large.bytes, string->length, skep_hash_seed);
}

uint64_t skep_hash_string(const SkepString *string)
{
    return hash_string(string);
}

static inline uint64_t hash_double(double value)
{
    double normal = isnan(value) ? NAN : value + 0.0; /* -0.0 + 0.0 is 0.0 */
    uint64_t bits;
    memcpy(&bits, &normal, sizeof bits);
    return skep_hash_word(bits);
}

static inline uint64_t hash_int128(SkepInt128 value)
{
    uint64_t low = skep_hash_word((uint64_t) value);
    return value == (int64_t) value ? low : skep_hash_word(low ^ (uint64_t) (value >> 64));
}

static SKEP_ALWAYS_INLINE uint64_t hash_scalar(const void *data, SkepPhysical physical, size_t slot)
{
    switch (physical) {
    case SKEP_PHYSICAL_INT8:
        return skep_hash_word((uint64_t) ((const int8_t *) data)[slot]);
    case SKEP_PHYSICAL_INT16:
        return skep_hash_word((uint64_t) ((const int16_t *) data)[slot]);
    case SKEP_PHYSICAL_INT32:
        return skep_hash_word((uint64_t) ((const int32_t *) data)[slot]);
    case SKEP_PHYSICAL_INT64:
        return skep_hash_word(((const uint64_t *) data)[slot]);
    case SKEP_PHYSICAL_INT128:
        return hash_int128(((const SkepInt128 *) data)[slot]);
    case SKEP_PHYSICAL_FLOAT:
        return hash_double(((const float *) data)[slot]);
    case SKEP_PHYSICAL_DOUBLE:
        return hash_double(((const double *) data)[slot]);
    default:
        return hash_string((const SkepString *) data + slot);
    }
}

uint64_t skep_value_hash(const SkepVector *vector, size_t row)
{
    if (skep_vector_is_null(vector, row))
        return NULL_HASH;
    size_t slot = skep_vector_slot(vector, row);
    uint64_t hash = skep_hash_seed;
    if (vector->physical == SKEP_PHYSICAL_LIST) {
        SkepRange range = skep_vector_range(vector, row);
        for (size_t i = 0; i < range.length; i++)
            hash = fold(hash, skep_value_hash(vector->children, range.offset + i));
    } else if (vector->physical == SKEP_PHYSICAL_STRUCT) {
        for (size_t i = 0; i < vector->type->n_fields; i++)
            hash = fold(hash, skep_value_hash(&vector->children[i], slot));
    } else if (vector->type->collation != NULL) {
        hash = skep_collation_hash(vector->type->collation,
                                   skep_slice_of(skep_vector_string(vector, row)), hash);
    } else {
        hash = hash_scalar(vector->data, vector->physical, slot);
    }
    return hash;
}

static SKEP_ALWAYS_INLINE void hash_scalars(const SkepVector *vector, SkepPhysical physical,
                                            size_t first, size_t n_rows, uint64_t *restrict hashes)
{
    const void *restrict data = vector->data;
    const uint32_t *restrict codes = vector->codes;
    if (codes == NULL) {
        for (size_t i = 0; i < n_rows; i++)
            hashes[i] = hash_scalar(data, physical, first + i);
    } else {
        for (size_t i = 0; i < n_rows; i++)
            hashes[i] = hash_scalar(data, physical, codes[first + i]);
    }
}

static SKEP_SIMD void hash_rows(const SkepVector *vector, size_t first, size_t n_rows,
                                uint64_t *restrict hashes)
{
    const SkepDictionary *dictionary = vector->codes == NULL ? NULL : vector->dictionary;
    bool collated = vector->type->collation != NULL;
    if (dictionary != NULL && dictionary->hashes != NULL && !collated) {
        for (size_t i = 0; i < n_rows; i++)
            hashes[i] = dictionary->hashes[vector->codes[first + i]];
    } else if (vector->constant || collated || vector->physical > SKEP_PHYSICAL_STRING) {
        for (size_t i = 0; i < n_rows; i++)
            hashes[i] = i > 0 && vector->constant ? hashes[0] : skep_value_hash(vector, first + i);
    } else if (vector->physical == SKEP_PHYSICAL_INT32) {
        hash_scalars(vector, SKEP_PHYSICAL_INT32, first, n_rows, hashes);
    } else if (vector->physical == SKEP_PHYSICAL_INT64) {
        hash_scalars(vector, SKEP_PHYSICAL_INT64, first, n_rows, hashes);
    } else if (vector->physical == SKEP_PHYSICAL_STRING) {
        hash_scalars(vector, SKEP_PHYSICAL_STRING, first, n_rows, hashes);
    } else {
        hash_scalars(vector, vector->physical, first, n_rows, hashes);
    }
    if (vector->valid == NULL)
        return;
    for (size_t i = 0; i < n_rows; i++) { /* NULLs lie too irregularly for a branch */
        uint64_t kept =
            -(uint64_t) skep_bit_is_set(vector->valid, skep_vector_slot(vector, first + i));
        hashes[i] = (hashes[i] & kept) | (NULL_HASH & ~kept);
    }
}

void skep_vector_hash(const SkepVector *vector, size_t n_rows, uint64_t *hashes)
{
    hash_rows(vector, 0, n_rows, hashes);
}

SKEP_SIMD void skep_vector_hash_further(const SkepVector *vector, size_t n_rows, uint64_t *hashes)
{
    uint64_t further[256];
    for (size_t first = 0; first < n_rows; first += G_N_ELEMENTS(further)) {
        size_t count = MIN(G_N_ELEMENTS(further), n_rows - first);
        hash_rows(vector, first, count, further);
        for (size_t i = 0; i < count; i++)
            hashes[first + i] = fold(hashes[first + i], further[i]);
    }
}

void skep_vectors_hash(const SkepVector *keys, size_t n_keys, size_t n_rows, uint64_t *hashes)
{
    if (n_keys == 0)
        memset(hashes, 0, n_rows * sizeof *hashes);
    for (size_t i = 0; i < n_keys; i++)
        (i == 0 ? skep_vector_hash : skep_vector_hash_further)(&keys[i], n_rows, hashes);
}
