/* packed.c - making packed integers, and widening them again. */
#include "vector/packed.h"

#include "vector/selection.h"

#if SKEP_X86_DISPATCH
#include <immintrin.h>
#endif

static SKEP_ALWAYS_INLINE void store(void *data, size_t size, size_t row, uint64_t value)
{
    switch (size) {
    case 1:
        ((uint8_t *) data)[row] = (uint8_t) value;
        break;
    case 2:
        ((uint16_t *) data)[row] = (uint16_t) value;
        break;
    case 4:
        ((uint32_t *) data)[row] = (uint32_t) value;
        break;
    case 8:
        ((uint64_t *) data)[row] = value;
        break;
    default:
        ((SkepInt128 *) data)[row] = (int64_t) value;
    }
}

/* to[i] = from[rows[i]] + addend, or from[i] where `rows` is NULL. */
typedef struct {
    void *to;
    size_t to_size;
    const void *from;
    size_t from_size;
    uint64_t addend;
    size_t n_rows;
} Conversion;

static SKEP_ALWAYS_INLINE void convert_loop(const Conversion *conversion, size_t from_size,
                                            size_t to_size, const uint32_t *restrict rows)
{
    void *restrict to = conversion->to;
    const void *restrict from = conversion->from;
    uint64_t addend = conversion->addend;
    size_t n_rows = conversion->n_rows;
#pragma GCC ivdep
#pragma GCC unroll 4
    for (size_t i = 0; i < n_rows; i++)
        store(to, to_size, i, skep_packed_load(from, from_size, rows ? rows[i] : i) + addend);
}

static SKEP_ALWAYS_INLINE void convert_from(const Conversion *conversion, size_t from_size,
                                            const uint32_t *rows)
{
    if (conversion->to_size == 8)
        convert_loop(conversion, from_size, 8, rows);
    else if (conversion->to_size == 4)
        convert_loop(conversion, from_size, 4, rows);
    else if (conversion->to_size == 2)
        convert_loop(conversion, from_size, 2, rows);
    else if (conversion->to_size == 1)
        convert_loop(conversion, from_size, 1, rows);
    else
        convert_loop(conversion, from_size, 16, rows);
}

static SKEP_ALWAYS_INLINE void convert(const Conversion *conversion, const uint32_t *rows)
{
    if (conversion->from_size == 1)
        convert_from(conversion, 1, rows);
    else if (conversion->from_size == 2)
        convert_from(conversion, 2, rows);
    else if (conversion->from_size == 4)
        convert_from(conversion, 4, rows);
    else
        convert_from(conversion, 8, rows);
}

static SKEP_SIMD void convert_all(const Conversion *conversion)
{
    convert(conversion, NULL);
}

static __attribute__((nonnull)) void convert_listed(const Conversion *conversion,
                                                    const uint32_t *rows)
{
    convert(conversion, rows);
}

#if SKEP_X86_DISPATCH
/* Widens eight rows at a time and moves the selected ones to the front, which beats fetching them
 * one by one when many are selected. It writes up to eight items past the last. */
static SKEP_ALWAYS_INLINE SKEP_AVX2 void compress_loop(const Conversion *conversion,
                                                       size_t from_size, size_t to_size,
                                                       const SkepRowSet *rows)
{
    const char *from = conversion->from;
    char *to = conversion->to;
    __m256i addend = to_size == 4 ? _mm256_set1_epi32((int32_t) conversion->addend)
                                  : _mm256_set1_epi64x((int64_t) conversion->addend);
    size_t n_groups = (rows->n_rows + 7) / 8;
    for (size_t group = 0; group < n_groups; group++, from += 8 * from_size) {
        unsigned chosen = ((const uint8_t *) rows->bits)[group];
        __m256i items = from_size == 1   ? _mm256_cvtepu8_epi32(_mm_loadu_si64(from))
                        : from_size == 2 ? _mm256_cvtepu16_epi32(_mm_loadu_si128((void *) from))
                                         : _mm256_loadu_si256((const void *) from);
        items = _mm256_permutevar8x32_epi32(
            items, _mm256_cvtepu8_epi32(_mm_loadu_si64(skep_set_bit_places[chosen])));
        if (to_size == 4) {
            _mm256_storeu_si256((void *) to, _mm256_add_epi32(items, addend));
        } else {
            __m256i first = _mm256_cvtepu32_epi64(_mm256_castsi256_si128(items));
            __m256i second = _mm256_cvtepu32_epi64(_mm256_extracti128_si256(items, 1));
            _mm256_storeu_si256((void *) to, _mm256_add_epi64(first, addend));
            _mm256_storeu_si256((void *) (to + 32), _mm256_add_epi64(second, addend));
        }
        to += (size_t) __builtin_popcount(chosen) * to_size;
    }
}

static SKEP_ALWAYS_INLINE SKEP_AVX2 void compress_to(const Conversion *conversion, size_t to_size,
                                                     const SkepRowSet *rows)
{
    if (conversion->from_size == 1)
        compress_loop(conversion, 1, to_size, rows);
    else if (conversion->from_size == 2)
        compress_loop(conversion, 2, to_size, rows);
    else
        compress_loop(conversion, 4, to_size, rows);
}

static SKEP_AVX2 void compress(const Conversion *conversion, const SkepRowSet *rows)
{
    if (conversion->to_size == 4)
        compress_to(conversion, 4, rows);
    else
        compress_to(conversion, 8, rows);
}
#endif

static void convert_selected(const Conversion *conversion, SkepRowSet *rows)
{
#if SKEP_X86_DISPATCH
    if (rows->has_bits && rows->n_selected * 3 > rows->n_rows && conversion->from_size <= 4 &&
        (conversion->to_size == 4 || conversion->to_size == 8) && skep_cpu_has_avx2()) {
        compress(conversion, rows);
        return;
    }
#endif
    convert_listed(conversion, skep_row_set_list(rows));
}

const void *skep_packed_widen(SkepArena *arena, const SkepPacked *packed, SkepRowSet *rows,
                              size_t size)
{
    if (skep_row_set_is_full(rows) && packed->width == size)
        return packed->data;
    Conversion conversion = {
        .to = skep_arena_alloc(arena, (rows->n_selected + 8) * size),
        .to_size = size,
        .from = packed->data,
        .from_size = packed->width,
        .addend = (uint64_t) packed->base,
        .n_rows = rows->n_selected,
    };
    if (skep_row_set_is_full(rows))
        convert_all(&conversion);
    else
        convert_selected(&conversion, rows);
    return conversion.to;
}

void skep_packed_gather(const SkepPacked *packed, const uint32_t *rows, size_t n_rows, size_t size,
                        void *to)
{
    Conversion conversion = {
        .to = to,
        .to_size = size,
        .from = packed->data,
        .from_size = packed->width,
        .addend = (uint64_t) packed->base,
        .n_rows = n_rows,
    };
    convert_listed(&conversion, rows);
}

uint8_t skep_packed_magnitude_bits(const SkepPacked *packed)
{
    if (packed->low > packed->high)
        return 1;
    return (uint8_t) skep_bit_width((uint64_t) MAX(packed->high, ~packed->low) | 1);
}

SkepVector skep_packed_decode(SkepArena *arena, const SkepPacked *packed, SkepRowSet *rows,
                              const SkepType *type)
{
    size_t size = skep_physical_size(type->physical);
    SkepVector vector = {
        .type = type,
        .physical = type->physical,
        .data = (void *) skep_packed_widen(arena, packed, rows, size),
        .valid = (uint64_t *) packed->valid,
        .magnitude_bits = skep_packed_magnitude_bits(packed),
    };
    if (packed->valid != NULL && !skep_row_set_is_full(rows))
        vector.valid =
            skep_gather_bits(arena, packed->valid, skep_row_set_list(rows), rows->n_selected);
    return vector;
}

static SKEP_SIMD void measure(SkepPacked *packed, const int64_t *values, size_t n_values)
{
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    for (size_t i = 0; i < n_values; i++) {
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    packed->low = low;
    packed->high = high;
}

/* Copies the values, with one that is there in place of each NULL. False if all are NULL. */
static bool fill_nulls(int64_t *filled, const int64_t *values, const uint64_t *valid, size_t n_rows)
{
    size_t first = 0;
    while (first < n_rows && !skep_bit_is_set(valid, first))
        first++;
    memcpy(filled, values, n_rows * sizeof *values);
    for (size_t word = 0; word < skep_bitmap_words(n_rows); word++) {
        for (uint64_t nulls = ~valid[word]; nulls != 0; nulls &= nulls - 1)
            filled[word * 64 + (size_t) __builtin_ctzll(nulls)] =
                first < n_rows ? values[first] : 0;
    }
    return first < n_rows;
}

SkepPacked skep_packed_encode(SkepArena *arena, const int64_t *values, const uint64_t *valid,
                              size_t n_rows, size_t size)
{
    SkepPacked packed = { .n_rows = (uint32_t) n_rows, .width = 1 };
    int64_t filled[SKEP_VECTOR_SIZE];
    bool has_values = true;
    if (valid != NULL) {
        packed.valid = skep_arena_copy(arena, valid, skep_bitmap_words(n_rows) * sizeof *valid);
        has_values = fill_nulls(filled, values, valid, n_rows);
        values = filled;
    }
    measure(&packed, values, n_rows);
    while (skep_bit_width((uint64_t) packed.high - (uint64_t) packed.low) > 8 * packed.width)
        packed.width *= 2;
    /* Values that are no narrower than their type stay as they are, to be used in place. */
    packed.base = packed.width == size ? 0 : packed.low;

    Conversion conversion = {
        .to = skep_arena_alloc(arena, n_rows * packed.width),
        .to_size = packed.width,
        .from = values,
        .from_size = sizeof *values,
        .addend = -(uint64_t) packed.base,
        .n_rows = n_rows,
    };
    convert_all(&conversion);
    packed.data = conversion.to;
    if (!has_values)
        packed.low = packed.high + 1;
    return packed;
}

SkepPacked skep_packed_view(const SkepVector *flat, size_t n_rows)
{
    size_t width = skep_physical_size(flat->physical);
    int64_t high = INT64_MAX >> (64 - 8 * width);
    return (SkepPacked){
        .data = flat->data,
        .valid = flat->valid,
        .low = ~high,
        .high = high,
        .n_rows = (uint32_t) n_rows,
        .width = (uint32_t) width,
    };
}
