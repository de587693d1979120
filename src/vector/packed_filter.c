/* packed_filter.c - tests packed integers against bounds and bitmaps, without widening them. */
#include "vector/packed.h"

#if SKEP_X86_DISPATCH
#include <immintrin.h>
#endif

/* How much of a bitmap is worth reading in the hope of settling a whole batch. */
#define MOST_BITS_JUDGED 16384

/* A row passes if its place, (offset - first) modulo 2^(8 * width), is at most `span`, and any
 * bitmap has bit first_bit + place set. */
typedef struct {
    const void *data;
    uint64_t first, span;
    const uint64_t *bitmap;
    uint64_t first_bit; /* below 64 */
} Test;

static SKEP_ALWAYS_INLINE bool test_row(const Test *test, size_t width, bool has_bitmap, size_t row)
{
    uint64_t place = skep_packed_load(test->data, width, row) - test->first;
    place &= UINT64_MAX >> (64 - 8 * width);
    bool inside = place <= test->span;
    if (!has_bitmap)
        return inside;
    return (int) inside &
           (int) skep_bit_is_set(test->bitmap, test->first_bit + MIN(place, test->span));
}

static SKEP_ALWAYS_INLINE size_t list_loop(Test test, size_t width, bool has_bitmap,
                                           const uint32_t *rows, size_t n_rows, uint32_t *passed)
{
    size_t n_passed = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < n_rows; i++) {
        uint32_t row = rows[i];
        passed[n_passed] = row;
        n_passed += test_row(&test, width, has_bitmap, row);
    }
    return n_passed;
}

static SKEP_ALWAYS_INLINE size_t list_of_width(const Test *test, size_t width, const uint32_t *rows,
                                               size_t n_rows, uint32_t *passed)
{
    return test->bitmap != NULL ? list_loop(*test, width, true, rows, n_rows, passed)
                                : list_loop(*test, width, false, rows, n_rows, passed);
}

/* `passed` may be `rows`. */
static SKEP_SIMD size_t test_listed(const Test *test, size_t width, const uint32_t *rows,
                                    size_t n_rows, uint32_t *passed)
{
    switch (width) {
    case 1:
        return list_of_width(test, 1, rows, n_rows, passed);
    case 2:
        return list_of_width(test, 2, rows, n_rows, passed);
    case 4:
        return list_of_width(test, 4, rows, n_rows, passed);
    default:
        return list_of_width(test, 8, rows, n_rows, passed);
    }
}

#if SKEP_X86_DISPATCH
/* These give a bit for each of the 32 rows at `data`. */

static SKEP_ALWAYS_INLINE SKEP_AVX2 uint32_t in_range_8(const Test *test, const __m256i *data)
{
    __m256i places = _mm256_loadu_si256(data);
    places = _mm256_sub_epi8(places, _mm256_set1_epi8((char) test->first));
    __m256i clamped = _mm256_min_epu8(places, _mm256_set1_epi8((char) test->span));
    return (uint32_t) _mm256_movemask_epi8(_mm256_cmpeq_epi8(places, clamped));
}

static SKEP_ALWAYS_INLINE SKEP_AVX2 uint32_t in_range_16(const Test *test, const __m256i *data)
{
    __m256i inside[2];
    for (size_t i = 0; i < 2; i++) {
        __m256i places = _mm256_loadu_si256(data + i);
        places = _mm256_sub_epi16(places, _mm256_set1_epi16((int16_t) test->first));
        __m256i clamped = _mm256_min_epu16(places, _mm256_set1_epi16((int16_t) test->span));
        inside[i] = _mm256_cmpeq_epi16(places, clamped);
    }
    __m256i packed = _mm256_permute4x64_epi64(_mm256_packs_epi16(inside[0], inside[1]), 0xd8);
    return (uint32_t) _mm256_movemask_epi8(packed);
}

static SKEP_ALWAYS_INLINE SKEP_AVX2 uint32_t in_range_32(const Test *test, const __m256i *data)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < 4; i++) {
        __m256i places = _mm256_loadu_si256(data + i);
        places = _mm256_sub_epi32(places, _mm256_set1_epi32((int32_t) test->first));
        __m256i clamped = _mm256_min_epu32(places, _mm256_set1_epi32((int32_t) test->span));
        bits |= (uint32_t) _mm256_movemask_ps((__m256) _mm256_cmpeq_epi32(places, clamped))
                << 8 * i;
    }
    return bits;
}

static SKEP_ALWAYS_INLINE SKEP_AVX2 uint32_t in_range_64(const Test *test, const __m256i *data)
{
    /* Only signed numbers can be compared, so both sides have their top bit flipped. */
    __m256i first = _mm256_set1_epi64x((int64_t) test->first ^ INT64_MIN);
    __m256i span = _mm256_set1_epi64x((int64_t) test->span ^ INT64_MIN);
    uint32_t outside = 0;
    for (size_t i = 0; i < 8; i++) {
        __m256i places = _mm256_sub_epi64(_mm256_loadu_si256(data + i), first);
        outside |= (uint32_t) _mm256_movemask_pd((__m256d) _mm256_cmpgt_epi64(places, span))
                   << 4 * i;
    }
    return ~outside;
}

static SKEP_ALWAYS_INLINE SKEP_AVX2 uint32_t in_range(const Test *test, size_t width,
                                                      const void *data)
{
    switch (width) {
    case 1:
        return in_range_8(test, data);
    case 2:
        return in_range_16(test, data);
    case 4:
        return in_range_32(test, data);
    default:
        return in_range_64(test, data);
    }
}

/* The low 32 bits of each of eight offsets. */
static SKEP_ALWAYS_INLINE SKEP_AVX2 __m256i load_eight(const char *data, size_t width)
{
    if (width == 1)
        return _mm256_cvtepu8_epi32(_mm_loadu_si64(data));
    if (width == 2)
        return _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *) data));
    if (width == 4)
        return _mm256_loadu_si256((const void *) data);
    __m256 halves = _mm256_shuffle_ps(_mm256_loadu_ps((const void *) data),
                                      _mm256_loadu_ps((const void *) (data + 32)), 0x88);
    return _mm256_permute4x64_epi64((__m256i) halves, 0xd8);
}

/* Right only for rows that are in range. */
static SKEP_ALWAYS_INLINE SKEP_AVX2 uint32_t in_bitmap(const Test *test, size_t width,
                                                       const char *data)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < 4; i++) {
        __m256i places = load_eight(data + 8 * i * width, width);
        places = _mm256_sub_epi32(places, _mm256_set1_epi32((int32_t) test->first));
        if (width < 4)
            places = _mm256_and_si256(places, _mm256_set1_epi32((1 << 8 * width) - 1));
        places = _mm256_min_epu32(places, _mm256_set1_epi32((int32_t) test->span));
        places = _mm256_add_epi32(places, _mm256_set1_epi32((int32_t) test->first_bit));
        __m256i words =
            _mm256_i32gather_epi32((const int *) test->bitmap, _mm256_srli_epi32(places, 5), 4);
        __m256i on_top =
            _mm256_sllv_epi32(words, _mm256_andnot_si256(places, _mm256_set1_epi32(31)));
        bits |= (uint32_t) _mm256_movemask_ps((__m256) on_top) << 8 * i;
    }
    return bits;
}

static SKEP_ALWAYS_INLINE SKEP_AVX2 void group_loop(Test test, size_t width, size_t n_groups,
                                                    uint32_t *restrict passed)
{
    const char *data = test.data;
    if (test.bitmap == NULL) {
        for (size_t group = 0; group < n_groups; group++)
            passed[group] = in_range(&test, width, data + 32 * group * width);
        return;
    }
    for (size_t group = 0; group < n_groups; group++, data += 32 * width) {
        uint32_t inside = in_range(&test, width, data);
        passed[group] = inside == 0 ? 0 : inside & in_bitmap(&test, width, data);
    }
}

/* Bits [0, 64) of the bitmap from place `start` on, as far as the span reaches. */
static uint64_t bitmap_window(const Test *test, uint64_t start)
{
    if (start > test->span)
        return 0;
    const uint64_t *words = test->bitmap + start / 64;
    uint64_t n_bits = MIN(test->span - start + 1, 64);
    uint64_t window = words[0] >> test->first_bit;
    if (test->first_bit + n_bits > 64)
        window |= words[1] << (64 - test->first_bit);
    return window & UINT64_MAX >> (64 - n_bits);
}

/* The 256 bits that one-byte offsets can reach fit in two registers, so no memory is read. */
static SKEP_AVX2 void look_up_bytes(const Test *test, size_t n_groups, uint32_t *restrict passed)
{
    __m256i lower = _mm256_broadcastsi128_si256(
        _mm_set_epi64x((int64_t) bitmap_window(test, 64), (int64_t) bitmap_window(test, 0)));
    __m256i upper = _mm256_broadcastsi128_si256(
        _mm_set_epi64x((int64_t) bitmap_window(test, 192), (int64_t) bitmap_window(test, 128)));
    __m256i powers = _mm256_set1_epi64x((int64_t) UINT64_C(0x8040201008040201));
    __m256i first = _mm256_set1_epi8((char) test->first);
    const __m256i *data = test->data;
    for (size_t group = 0; group < n_groups; group++) {
        __m256i places = _mm256_sub_epi8(_mm256_loadu_si256(data + group), first);
        __m256i index = _mm256_and_si256(_mm256_srli_epi16(places, 3), _mm256_set1_epi8(15));
        __m256i bytes = _mm256_blendv_epi8(_mm256_shuffle_epi8(lower, index),
                                           _mm256_shuffle_epi8(upper, index), places);
        __m256i bit = _mm256_shuffle_epi8(powers, _mm256_and_si256(places, _mm256_set1_epi8(7)));
        passed[group] =
            (uint32_t) _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_and_si256(bytes, bit), bit));
    }
}

static SKEP_AVX2 void test_groups(const Test *test, size_t width, size_t n_groups, uint32_t *passed)
{
    if (width == 1 && test->bitmap != NULL)
        look_up_bytes(test, n_groups, passed);
    else if (width == 1)
        group_loop(*test, 1, n_groups, passed);
    else if (width == 2)
        group_loop(*test, 2, n_groups, passed);
    else if (width == 4)
        group_loop(*test, 4, n_groups, passed);
    else
        group_loop(*test, 8, n_groups, passed);
}
#endif

static bool has_simd_test(const Test *test)
{
#if SKEP_X86_DISPATCH
    return skep_cpu_has_avx2() && (test->bitmap == NULL || test->span <= INT32_MAX);
#else
    return false;
#endif
}

/* Sets a bit for each row that passes, NULL or not. */
static void test_all(const Test *test, const SkepPacked *packed, uint64_t *passed)
{
    size_t row = 0;
    memset(passed, 0, SKEP_ROW_SET_WORDS * sizeof *passed);
#if SKEP_X86_DISPATCH
    if (has_simd_test(test)) {
        test_groups(test, packed->width, packed->n_rows / 32, (uint32_t *) passed);
        row = (size_t) packed->n_rows / 32 * 32;
    }
#endif
    for (; row < packed->n_rows; row++)
        passed[row / 64] |= (uint64_t) test_row(test, packed->width, test->bitmap != NULL, row)
                            << row % 64;
}

/* Whether testing every row with SIMD costs less than testing the selected ones singly. */
static bool prefers_all_rows(const Test *test, size_t width, const SkepRowSet *rows)
{
    if (!has_simd_test(test) || !(rows->has_bits || skep_row_set_is_full(rows)))
        return false;
    if (test->bitmap != NULL && width > 1)
        return rows->n_selected * 2 > rows->n_rows;
    return rows->n_selected * 64 > rows->n_rows * width;
}

static void apply_test(const Test *test, const SkepPacked *packed, bool keeps_nulls,
                       SkepRowSet *rows)
{
    bool adds_nulls = keeps_nulls && packed->valid != NULL;
    if (adds_nulls || prefers_all_rows(test, packed->width, rows)) {
        uint64_t passed[SKEP_ROW_SET_WORDS];
        test_all(test, packed, passed);
        for (size_t i = 0; packed->valid != NULL && i < skep_bitmap_words(packed->n_rows); i++)
            passed[i] = keeps_nulls ? passed[i] | ~packed->valid[i] : passed[i] & packed->valid[i];
        skep_row_set_intersect(rows, passed);
        return;
    }
    const uint32_t *listed = skep_row_set_list(rows);
    skep_row_set_listed(rows,
                        test_listed(test, packed->width, listed, rows->n_selected, rows->list));
    if (packed->valid != NULL)
        skep_row_set_intersect(rows, packed->valid);
}

static SkepPassing judge_bits(const uint64_t *bitmap, uint64_t first, uint64_t last)
{
    if (last - first > MOST_BITS_JUDGED)
        return SKEP_PASSES_SOME;
    uint64_t any_set = 0;
    uint64_t any_clear = 0;
    for (size_t word = first / 64; word <= last / 64; word++) {
        uint64_t mask = word == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX;
        if (word == last / 64)
            mask &= UINT64_MAX >> (63 - last % 64);
        any_set |= bitmap[word] & mask;
        any_clear |= ~bitmap[word] & mask;
        if (any_set != 0 && any_clear != 0)
            return SKEP_PASSES_SOME;
    }
    return any_set != 0 ? SKEP_PASSES_ALL : SKEP_PASSES_NONE;
}

SkepPassing skep_runtime_filter_judge(const SkepRuntimeFilter *filter, int64_t low, int64_t high,
                                      bool has_nulls)
{
    int64_t filter_low = filter->low;
    int64_t filter_high = filter->high;
    int64_t first = MAX(low, filter_low);
    int64_t last = MIN(high, filter_high);
    SkepPassing passing = first > last ? SKEP_PASSES_NONE : SKEP_PASSES_ALL;
    if (first <= last && filter->bitmap != NULL)
        passing = judge_bits(filter->bitmap, (uint64_t) (first - filter_low),
                             (uint64_t) (last - filter_low));
    if (passing == SKEP_PASSES_ALL)
        return first == low && last == high && (!has_nulls || filter->keeps_nulls)
                   ? SKEP_PASSES_ALL
                   : SKEP_PASSES_SOME;
    return has_nulls && filter->keeps_nulls ? SKEP_PASSES_SOME : passing;
}

static void keep_only_nulls(const SkepPacked *packed, SkepRowSet *rows)
{
    uint64_t nulls[SKEP_ROW_SET_WORDS] = { 0 };
    for (size_t i = 0; i < skep_bitmap_words(packed->n_rows); i++)
        nulls[i] = ~packed->valid[i];
    skep_row_set_intersect(rows, nulls);
}

void skep_packed_filter(const SkepPacked *packed, const SkepRuntimeFilter *filter, SkepRowSet *rows)
{
    /* Bounds may tighten meanwhile, and must be read once. */
    int64_t low = filter->low;
    int64_t high = filter->high;
    int64_t first = MAX(low, packed->low);
    int64_t last = MIN(high, packed->high);
    SkepPassing passing = skep_runtime_filter_judge(filter, packed->low, packed->high, false);
    if (passing == SKEP_PASSES_ALL) {
        if (packed->valid != NULL && !filter->keeps_nulls)
            skep_row_set_intersect(rows, packed->valid);
    } else if (passing == SKEP_PASSES_NONE || first > last) {
        if (packed->valid != NULL && filter->keeps_nulls)
            keep_only_nulls(packed, rows);
        else
            skep_row_set_clear(rows);
    } else {
        uint64_t first_bit = (uint64_t) (first - low);
        Test test = {
            .data = packed->data,
            .first = (uint64_t) (first - packed->base),
            .span = (uint64_t) (last - first),
            .bitmap = filter->bitmap == NULL ? NULL : filter->bitmap + first_bit / 64,
            .first_bit = first_bit % 64,
        };
        apply_test(&test, packed, filter->keeps_nulls, rows);
    }
}
