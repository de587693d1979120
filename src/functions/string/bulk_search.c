/* bulk_search.c - looks for one piece of text in many strings at once. */
#include "functions/string/bulk_search.h"

#if SKEP_X86_DISPATCH
#include <immintrin.h>
#endif

/* Strings this close lie in one allocation, so the bytes between them may be read. */
#define LARGEST_GAP 48
#define FEWEST_STRINGS 8

#if SKEP_X86_DISPATCH
/* Skips to where the part's first, middle and last bytes all agree, or to near the end. */
static SKEP_AVX2 const char *skip_avx2(const char *next, const char *end, SkepSlice part)
{
    size_t middle = part.length / 2;
    size_t last = part.length - 1;
    __m256i firsts = _mm256_set1_epi8(part.bytes[0]);
    __m256i middles = _mm256_set1_epi8(part.bytes[middle]);
    __m256i lasts = _mm256_set1_epi8(part.bytes[last]);
    for (; (size_t) (end - next) >= last + 32; next += 32) {
        __m256i agree = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *) next), firsts);
        agree &= _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *) (next + middle)), middles);
        agree &= _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *) (next + last)), lasts);
        unsigned places = (unsigned) _mm256_movemask_epi8(agree);
        if (places != 0)
            return next + __builtin_ctz(places);
    }
    return next;
}
#endif

/* A place before which `part` does not start. */
static const char *skip(const char *next, const char *end, SkepSlice part)
{
#if SKEP_X86_DISPATCH
    if (skep_cpu_has_avx2())
        return skip_avx2(next, end, part);
#endif
    const char *found = memmem(next, (size_t) (end - next), part.bytes, part.length);
    return found == NULL ? end : found;
}

static const char *end_of(const SkepString *string)
{
    return string->large.bytes + string->length;
}

/* Keeps those of a run's rows, whose long strings follow each other, that may hold the part. */
static size_t search_run(const SkepString *strings, const uint32_t *run, size_t n_rows,
                         SkepSlice part, uint32_t *kept)
{
    const char *end = end_of(&strings[run[n_rows - 1]]);
    size_t n_kept = 0;
    for (size_t i = 0; i < n_rows; i++) {
        const char *place = skip(strings[run[i]].large.bytes, end, part);
        while (i < n_rows && end_of(&strings[run[i]]) <= place)
            i++;
        if (i < n_rows)
            kept[n_kept++] = run[i];
    }
    return n_kept;
}

static size_t end_run(const SkepString *strings, const uint32_t *run, size_t n_rows, SkepSlice part,
                      uint32_t *kept)
{
    if (n_rows >= FEWEST_STRINGS)
        return search_run(strings, run, n_rows, part, kept);
    for (size_t i = 0; i < n_rows; i++)
        kept[i] = run[i];
    return n_rows;
}

size_t skep_find_in_strings(const SkepString *strings, size_t n_strings, SkepSlice part,
                            uint32_t *rows)
{
    uint32_t run[SKEP_VECTOR_SIZE];
    size_t n_in_run = 0;
    size_t n_rows = 0;
    uintptr_t run_end = 0;
    for (uint32_t row = 0; row < n_strings; row++) {
        const SkepString *string = &strings[row];
        if (string->length <= SKEP_STRING_INLINE) {
            rows[n_rows] = row;
            n_rows += string->length >= part.length;
            continue;
        }
        if ((uintptr_t) string->large.bytes - run_end > LARGEST_GAP) {
            n_rows += end_run(strings, run, n_in_run, part, rows + n_rows);
            n_in_run = 0;
        }
        run[n_in_run++] = row;
        run_end = (uintptr_t) end_of(string);
    }
    return n_rows + end_run(strings, run, n_in_run, part, rows + n_rows);
}
