/* hybrid.c - Parquet's mix of repeated and bit-packed runs, for levels and dictionary codes. */
#include "storage/formats/parquet/hybrid.h"

#if SKEP_X86_DISPATCH
#include <immintrin.h>
#endif

#define GROUP 8
#define BYTES_AT_ONCE 1024
#define BITS_AT_ONCE 56
/* A shorter repeat is cheaper to read, and hardly larger, as part of a packed run. */
#define SHORTEST_REPEAT 32
#define LONGEST_PACKED_RUN 2048

#if SKEP_X86_DISPATCH
/* A value and the up to 7 bits before it must fit in a 32-bit lane. */
#define WIDEST_SHUFFLED 25

/* Each half of the register takes four values: a shuffle brings each one's bytes to its lane. */
SKEP_AVX2 static void unpack_groups_avx2(const uint8_t *packed, uint32_t *values, size_t n_groups,
                                         unsigned width)
{
    size_t upper_byte = 4 * width / 8;
    int upper_bit = (int) (4 * width % 8);
    __m256i bits = _mm256_add_epi32(
        _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32(width)),
        _mm256_setr_epi32(0, 0, 0, 0, upper_bit, upper_bit, upper_bit, upper_bit));
    __m256i first_bytes =
        _mm256_mullo_epi32(_mm256_srli_epi32(bits, 3), _mm256_set1_epi32(0x01010101));
    __m256i shuffle = _mm256_add_epi32(first_bytes, _mm256_set1_epi32(0x03020100));
    __m256i shifts = _mm256_and_si256(bits, _mm256_set1_epi32(7));
    __m256i mask = _mm256_set1_epi32((1 << width) - 1);
    for (size_t group = 0; group < n_groups; group++, packed += width) {
        __m256i bytes =
            _mm256_loadu2_m128i((const __m128i *) (packed + upper_byte), (const __m128i *) packed);
        __m256i lanes = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, shuffle), shifts);
        _mm256_storeu_si256((__m256i *) values + group, _mm256_and_si256(lanes, mask));
    }
}
#endif

static void unpack(const uint8_t *packed, size_t first, uint32_t *values, size_t n_values,
                   unsigned width)
{
    size_t done = 0;
#if SKEP_X86_DISPATCH
    if (width <= WIDEST_SHUFFLED && n_values >= GROUP && skep_cpu_has_avx2()) {
        for (; (first + done) % GROUP != 0; done++)
            values[done] = (uint32_t) skep_unpack_one(packed, first + done, width);
        unpack_groups_avx2(packed + (first + done) / GROUP * width, values + done,
                           (n_values - done + GROUP - 1) / GROUP, width);
        return;
    }
#endif
    for (; done < n_values; done++)
        values[done] = (uint32_t) skep_unpack_one(packed, first + done, width);
}

static SKEP_ALWAYS_INLINE bool start_run(HybridReader *reader)
{
    SkepInput *input = &reader->input;
    uint64_t header = skep_input_varint(input);
    size_t count = MIN(header >> 1, UINT32_MAX);
    reader->packed = NULL;
    if ((header & 1) == 0) {
        reader->value = (uint32_t) skep_input_fixed(input, (reader->width + 7) / 8);
        reader->run_left = count;
    } else if (reader->width == 0) {
        reader->value = 0;
        reader->run_left = count * GROUP;
    } else { /* some writers leave out the last group's unused bytes */
        size_t size = count * reader->width;
        reader->run_left = count * GROUP;
        if (size > skep_input_left(input)) {
            size = skep_input_left(input);
            reader->run_left = size * 8 / reader->width;
        }
        reader->packed = skep_input_take(input, size).next;
        reader->next_packed = 0;
    }
    if (input->failed)
        reader->run_left = 0;
    return !input->failed;
}

/* How many of `wanted` values the run at hand has; 0 at the end of the input. */
static SKEP_ALWAYS_INLINE size_t available(HybridReader *reader, size_t wanted)
{
    while (reader->run_left == 0) {
        if (!start_run(reader))
            return 0;
    }
    return MIN(reader->run_left, wanted);
}

static void consume(HybridReader *reader, size_t n_values)
{
    reader->run_left -= n_values;
    reader->next_packed += n_values;
}

bool skep_hybrid_read(HybridReader *reader, uint32_t *values, size_t n_values)
{
    while (n_values > 0) {
        size_t count = available(reader, n_values);
        if (count == 0)
            return false;
        if (reader->packed != NULL) {
            unpack(reader->packed, reader->next_packed, values, count, reader->width);
        } else {
            uint32_t value = reader->value;
            for (size_t i = 0; i < count; i++)
                values[i] = value;
        }
        consume(reader, count);
        values += count;
        n_values -= count;
    }
    return true;
}

SKEP_SIMD static void narrow(uint8_t *restrict to, const uint32_t *restrict from, size_t n_values)
{
    for (size_t i = 0; i < n_values; i++)
        to[i] = (uint8_t) from[i];
}

bool skep_hybrid_read_bytes(HybridReader *reader, uint8_t *values, size_t n_values)
{
    uint32_t wide[BYTES_AT_ONCE + HYBRID_SLACK];
    for (size_t done = 0; done < n_values; done += BYTES_AT_ONCE) {
        size_t count = MIN(n_values - done, BYTES_AT_ONCE);
        if (!skep_hybrid_read(reader, wide, count))
            return false;
        narrow(values + done, wide, count);
    }
    return true;
}

bool skep_hybrid_read_bits(HybridReader *shared, uint64_t *bits, size_t n_values)
{
    HybridReader reader = *shared; /* a copy can stay in registers, and runs are short */
    reader.width = 1;
    uint64_t word = 0;
    for (size_t done = 0; done < n_values;) {
        size_t count = available(&reader, MIN(n_values - done, BITS_AT_ONCE));
        if (count == 0)
            return false;
        uint64_t run =
            reader.packed == NULL
                ? -(uint64_t) (reader.value & 1)
                : skep_load64(reader.packed + reader.next_packed / 8) >> (reader.next_packed % 8);
        run &= (UINT64_C(1) << count) - 1;
        consume(&reader, count);
        size_t shift = done % 64;
        bits[done / 64] = word |= run << shift;
        word = shift + count >= 64 ? run >> 1 >> (63 - shift) : word;
        done += count;
    }
    bits[n_values / 64] = word;
    *shared = reader;
    return true;
}

bool skep_hybrid_skip(HybridReader *reader, size_t n_values)
{
    while (n_values > 0) {
        size_t count = available(reader, n_values);
        if (count == 0)
            return false;
        consume(reader, count);
        n_values -= count;
    }
    return true;
}

bool skep_hybrid_skip_repeats(HybridReader *reader, uint32_t value, size_t n_values)
{
    if (available(reader, n_values) < n_values || reader->packed != NULL || reader->value != value)
        return false;
    consume(reader, n_values);
    return true;
}

void skep_hybrid_write_repeats(SkepBytes *out, uint32_t value, size_t n_values, unsigned width)
{
    skep_bytes_append_varint(out, (uint64_t) n_values << 1);
    skep_bytes_append(out, &value, (width + 7) / 8);
}

static void write_packed(SkepBytes *out, const uint32_t *values, size_t n_values, unsigned width)
{
    if (n_values == 0)
        return;
    size_t n_groups = (n_values + GROUP - 1) / GROUP;
    skep_bytes_append_varint(out, (uint64_t) n_groups << 1 | 1);
    uint8_t *next = skep_bytes_extend(out, n_groups * width);
    uint64_t pending = 0;
    unsigned n_bits = 0;
    for (size_t i = 0; i < n_values; i++) {
        pending |= (uint64_t) values[i] << n_bits;
        n_bits += width;
        memcpy(next, &pending, sizeof pending);
        next += n_bits / 8;
        pending >>= n_bits & ~7U;
        n_bits %= 8;
    }
    memset(next, 0, (size_t) (out->data + out->size - next));
    *next = (uint8_t) pending;
}

static size_t count_repeats(const uint32_t *values, size_t n_values)
{
    uint32_t differences = 0;
    for (size_t i = 0; n_values >= GROUP && i < GROUP; i++)
        differences |= values[i] ^ values[0];
    size_t count = 1;
    while (differences == 0 && count < n_values && values[count] == values[0])
        count++;
    return count;
}

void skep_hybrid_write(SkepBytes *out, const uint32_t *values, size_t n_values, unsigned width)
{
    size_t start = 0; /* of the values that wait to be packed, in whole groups */
    for (size_t next = 0; next < n_values;) {
        size_t n_repeats = count_repeats(values + next, n_values - next);
        if (n_repeats >= SHORTEST_REPEAT || next - start == LONGEST_PACKED_RUN) {
            write_packed(out, values + start, next - start, width);
            start = next;
        }
        if (n_repeats >= SHORTEST_REPEAT) {
            skep_hybrid_write_repeats(out, values[next], n_repeats, width);
            start = next += n_repeats;
        } else {
            next += GROUP;
        }
    }
    write_packed(out, values + start, n_values - start, width);
}
