/* selection.c - lists of row numbers, and the masks that they are made from. */
#include "vector/selection.h"

#if SKEP_X86_DISPATCH
#include <immintrin.h>
#endif

#define LOW_BIT_OF_EACH_BYTE UINT64_C(0x0101010101010101)

static uint32_t all_rows[SKEP_VECTOR_SIZE + 16];
uint8_t skep_set_bit_places[256][8];

__attribute__((constructor)) static void make_tables(void)
{
    for (uint32_t row = 0; row < G_N_ELEMENTS(all_rows); row++)
        all_rows[row] = row;
    for (unsigned byte = 0; byte < 256; byte++) {
        size_t n_set = 0;
        for (uint8_t place = 0; place < 8; place++) {
            if (byte >> place & 1)
                skep_set_bit_places[byte][n_set++] = place;
        }
    }
}

const uint32_t *skep_all_rows(void)
{
    return all_rows;
}

/* The multiplication moves the low bit of each of eight bytes into the top byte. */
static inline uint8_t pack_eight(const uint8_t *mask)
{
    uint64_t bytes;
    memcpy(&bytes, mask, sizeof bytes);
    return (uint8_t) (((bytes & LOW_BIT_OF_EACH_BYTE) * UINT64_C(0x0102040810204080)) >> 56);
}

#if SKEP_X86_DISPATCH
/* Both take a multiple of 16 rows. */
static SKEP_AVX512 size_t select_avx512(const uint8_t *mask, const uint32_t *rows, size_t n_rows,
                                        uint32_t *selected)
{
    size_t n_selected = 0;
    __m512i places = _mm512_loadu_si512(all_rows);
    for (size_t row = 0; row < n_rows; row += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *) (mask + row));
        __mmask16 chosen = _mm_test_epi8_mask(bytes, bytes);
        __m512i numbers = rows == NULL ? places : _mm512_loadu_si512(rows + row);
        _mm512_storeu_si512(selected + n_selected, _mm512_maskz_compress_epi32(chosen, numbers));
        n_selected += (size_t) __builtin_popcount(chosen);
        places = _mm512_add_epi32(places, _mm512_set1_epi32(16));
    }
    return n_selected;
}

static SKEP_AVX2 size_t select_avx2(const uint8_t *mask, const uint32_t *rows, size_t n_rows,
                                    uint32_t *selected)
{
    size_t n_selected = 0;
    for (size_t row = 0; row < n_rows; row += 8) {
        uint8_t chosen = pack_eight(mask + row);
        __m256i places = _mm256_cvtepu8_epi32(_mm_loadu_si64(skep_set_bit_places[chosen]));
        __m256i numbers = rows == NULL
                              ? _mm256_add_epi32(places, _mm256_set1_epi32((int) row))
                              : _mm256_permutevar8x32_epi32(
                                    _mm256_loadu_si256((const void *) (rows + row)), places);
        _mm256_storeu_si256((__m256i *) (selected + n_selected), numbers);
        n_selected += (size_t) __builtin_popcount(chosen);
    }
    return n_selected;
}

static SKEP_AVX2 size_t select_bits_avx2(const uint8_t *bytes, size_t n_rows, uint32_t *selected)
{
    size_t n_selected = 0;
    __m256i first = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (size_t i = 0; i < n_rows / 8; i++) {
        uint8_t chosen = bytes[i];
        __m256i places = _mm256_cvtepu8_epi32(_mm_loadu_si64(skep_set_bit_places[chosen]));
        _mm256_storeu_si256((__m256i *) (selected + n_selected), _mm256_add_epi32(places, first));
        n_selected += (size_t) __builtin_popcount(chosen);
        first = _mm256_add_epi32(first, _mm256_set1_epi32(8));
    }
    return n_selected;
}
#endif

size_t skep_select_by_mask(const uint8_t *mask, const uint32_t *rows, size_t n_rows,
                           uint32_t *selected)
{
    size_t row = 0;
    size_t n_selected = 0;
#if SKEP_X86_DISPATCH
    if (skep_cpu_has_avx2()) {
        row = n_rows / 16 * 16;
        n_selected = skep_cpu_has_avx512() ? select_avx512(mask, rows, row, selected)
                                           : select_avx2(mask, rows, row, selected);
    }
#endif
    for (; row < n_rows; row++) {
        selected[n_selected] = rows == NULL ? (uint32_t) row : rows[row];
        n_selected += mask[row] & 1;
    }
    return n_selected;
}

size_t skep_select_by_bits(const uint64_t *bits, size_t n_rows, uint32_t *selected)
{
    const uint8_t *bytes = (const uint8_t *) bits;
    size_t n_selected = 0;
    size_t row = 0;
#if SKEP_X86_DISPATCH
    if (skep_cpu_has_avx2()) {
        row = n_rows / 8 * 8;
        n_selected = select_bits_avx2(bytes, row, selected);
    }
#endif
    for (; row < n_rows; row += 8) {
        unsigned byte = bytes[row / 8];
        if (n_rows - row < 8)
            byte &= (1U << (n_rows - row)) - 1;
        uint32_t numbers[8];
        for (size_t i = 0; i < 8; i++)
            numbers[i] = (uint32_t) row + skep_set_bit_places[byte][i];
        memcpy(selected + n_selected, numbers, sizeof numbers);
        n_selected += (size_t) __builtin_popcount(byte);
    }
    return n_selected;
}

void skep_mask_to_bits(const uint8_t *mask, size_t n_rows, uint64_t *bits)
{
    if (n_rows == 0)
        return;
    bits[(n_rows - 1) / 64] = 0;
    size_t row = 0;
    for (; row + 8 <= n_rows; row += 8)
        ((uint8_t *) bits)[row / 8] = pack_eight(mask + row);
    for (; row < n_rows; row++)
        bits[row / 64] |= (uint64_t) (mask[row] & 1) << (row % 64);
}

void skep_bits_to_mask(const uint64_t *bits, size_t n_rows, uint8_t *mask)
{
    size_t row = 0;
    for (; row + 8 <= n_rows; row += 8) {
        /* Byte i keeps bit i, and the addition carries that to the top of the byte. */
        uint64_t spread = ((const uint8_t *) bits)[row / 8] * LOW_BIT_OF_EACH_BYTE;
        spread = (spread & UINT64_C(0x8040201008040201)) + 0x7f * LOW_BIT_OF_EACH_BYTE;
        spread = (spread >> 7) & LOW_BIT_OF_EACH_BYTE;
        memcpy(mask + row, &spread, sizeof spread);
    }
    for (; row < n_rows; row++)
        mask[row] = skep_bit_is_set(bits, row);
}

bool skep_all_bits_set(const uint64_t *bits, size_t n_bits)
{
    uint64_t all = n_bits % 64 == 0 ? UINT64_MAX : bits[n_bits / 64] | UINT64_MAX << (n_bits % 64);
    for (size_t word = 0; word < n_bits / 64; word++)
        all &= bits[word];
    return all == UINT64_MAX;
}

static SKEP_SIMD void gather_bits(uint64_t *restrict to, const uint64_t *restrict from,
                                  const uint32_t *restrict rows, size_t n_rows)
{
    for (size_t first = 0; first < n_rows; first += 64) {
        uint64_t word = 0;
        size_t count = MIN(64, n_rows - first);
        for (size_t i = 0; i < count; i++) {
            uint64_t row = rows[first + i];
            word |= ((from[row / 64] >> (row % 64)) & 1) << i;
        }
        to[first / 64] = word;
    }
}

uint64_t *skep_gather_bits(SkepArena *arena, const uint64_t *bits, const uint32_t *rows,
                           size_t n_rows)
{
    uint64_t *gathered = skep_new_unset(arena, uint64_t, skep_bitmap_words(n_rows));
    gather_bits(gathered, bits, rows, n_rows);
    return skep_all_bits_set(gathered, n_rows) ? NULL : gathered;
}

const uint64_t *skep_vector_valid_rows(SkepArena *arena, const SkepVector *vector, size_t n_rows)
{
    if (vector->valid == NULL)
        return NULL;
    if (vector->codes != NULL)
        return skep_gather_bits(arena, vector->valid, vector->codes, n_rows);
    if (!vector->constant)
        return skep_all_bits_set(vector->valid, n_rows) ? NULL : vector->valid;
    return skep_bit_is_set(vector->valid, 0)
               ? NULL
               : skep_new_array(arena, uint64_t, skep_bitmap_words(n_rows));
}

static SKEP_ALWAYS_INLINE void gather_items(char *restrict to, const char *restrict from,
                                            size_t size, const uint32_t *restrict rows,
                                            size_t n_rows)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < n_rows; i++)
        memcpy(to + i * size, from + rows[i] * size, size);
}

void skep_gather(void *to, const void *from, size_t item_size, const uint32_t *rows, size_t n_rows)
{
    switch (item_size) {
    case 1:
        gather_items(to, from, 1, rows, n_rows);
        break;
    case 2:
        gather_items(to, from, 2, rows, n_rows);
        break;
    case 4:
        gather_items(to, from, 4, rows, n_rows);
        break;
    case 8:
        gather_items(to, from, 8, rows, n_rows);
        break;
    default:
        gather_items(to, from, 16, rows, n_rows);
    }
}

static SKEP_SIMD void widen(int64_t *restrict words, const void *restrict data,
                            SkepPhysical physical, size_t n_rows)
{
    if (physical == SKEP_PHYSICAL_INT32) {
        for (size_t row = 0; row < n_rows; row++)
            words[row] = ((const int32_t *) data)[row];
    } else if (physical == SKEP_PHYSICAL_INT16) {
        for (size_t row = 0; row < n_rows; row++)
            words[row] = ((const int16_t *) data)[row];
    } else {
        for (size_t row = 0; row < n_rows; row++)
            words[row] = (int64_t) ((const int8_t *) data)[row];
    }
}

const int64_t *skep_vector_words(SkepArena *arena, const SkepVector *vector, size_t n_rows)
{
    SkepVector values = *vector;
    values.valid = NULL;
    values = skep_vector_flatten(arena, &values, n_rows);
    if (values.physical == SKEP_PHYSICAL_INT64)
        return values.data;
    int64_t *words = skep_new_unset(arena, int64_t, n_rows);
    widen(words, values.data, values.physical, n_rows);
    return words;
}

uint64_t *skep_rows_without_nulls(SkepArena *arena, const SkepVector *vectors, size_t n_vectors,
                                  size_t n_rows)
{
    size_t n_words = skep_bitmap_words(n_rows);
    uint64_t *all = NULL;
    for (size_t i = 0; i < n_vectors; i++) {
        const uint64_t *valid = skep_vector_valid_rows(arena, &vectors[i], n_rows);
        if (valid != NULL && all == NULL)
            all = skep_arena_copy(arena, valid, n_words * sizeof(uint64_t));
        for (size_t word = 0; valid != NULL && word < n_words; word++)
            all[word] &= valid[word];
    }
    return all;
}

SKEP_SIMD size_t skep_mask_count(const uint8_t *mask, size_t n_rows)
{
    uint32_t count = 0;
    for (size_t row = 0; row < n_rows; row++)
        count += mask[row];
    return count;
}

SKEP_SIMD size_t skep_select_by_mask_not(SkepArena *arena, const uint8_t *mask,
                                         const uint32_t *rows, size_t n_rows, uint32_t *selected)
{
    uint8_t *restrict opposite = skep_arena_alloc(arena, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        opposite[row] = mask[row] ^ 1;
    return skep_select_by_mask(opposite, rows, n_rows, selected);
}

/* Most ranges are short, and their lengths unpredictable. So eight places are written whatever the
 * length, and the next range overwrites those that were too many. */
SKEP_SIMD size_t skep_row_ranges_list(SkepRowRanges *ranges, size_t room, uint32_t *restrict rows,
                                      uint32_t *restrict places)
{
    enum {
        AT_ONCE = 8
    };
    const SkepRowRanges all = *ranges;
    size_t n_listed = 0;
    size_t next = all.next;
    for (; next < all.n; next++) {
        uint32_t row = all.rows[next], begin = all.begins[next];
        uint32_t length = (uint32_t) MIN(all.ends[next] - begin, room - n_listed);
        for (uint32_t done = 0; done == 0 || done < length; done += AT_ONCE) {
            for (uint32_t i = 0; i < AT_ONCE; i++) {
                rows[n_listed + done + i] = row;
                places[n_listed + done + i] = begin + done + i;
            }
        }
        n_listed += length;
        if (begin + length < all.ends[next]) {
            all.begins[next] += length;
            break;
        }
    }
    ranges->next = next;
    return n_listed;
}
