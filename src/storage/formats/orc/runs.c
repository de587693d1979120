/* runs.c - ORC's run-length encodings: of bytes, of bits, and two versions for integers. */
#include "storage/formats/orc/runs.h"

/* More than any run takes. */
#define LARGEST_RUN_SIZE 4608
#define SHORTEST_REPEAT 3
#define LONGEST_BYTE_REPEAT 130
#define LONGEST_BYTE_LITERALS 128
#define LONGEST_PATCH_LIST 32
/* A shorter progression is not worth ending a packed run for. */
#define SHORTEST_WRITTEN_PROGRESSION 12

typedef enum {
    SHORT_REPEAT,
    DIRECT,
    PATCHED_BASE,
    DELTA,
} RunType;

static unsigned width_of_code(unsigned code)
{
    static const uint8_t wide[] = { 26, 28, 30, 32, 40, 48, 56, 64 };
    return code < 24 ? code + 1 : wide[code - 24];
}

/* Of the narrowest width that is enough. */
static unsigned code_of_width(unsigned width)
{
    unsigned code = CLAMP(width, 1, 24) - 1;
    while (code < 31 && width_of_code(code) < width)
        code++;
    return code;
}

static uint64_t read_big_endian(SkepInput *input, size_t size)
{
    return __builtin_bswap64(skep_input_fixed(input, size)) >> (64 - 8 * size);
}

/* Highest bit first. Widths above 32 are whole bytes, so one load holds any value. */
static void unpack(SkepInput *input, int64_t *values, size_t n_values, unsigned width)
{
    SkepInput packed = skep_input_take(input, (n_values * width + 7) / 8);
    for (size_t i = 0, bit = 0; i < n_values && !packed.failed; i++, bit += width)
        values[i] = (int64_t) (__builtin_bswap64(skep_load64(packed.next + bit / 8)) << (bit % 8) >>
                               (64 - width));
}

static int64_t read_varint(const OrcRuns *runs, SkepInput *input)
{
    if (runs->kind == ORC_RUNS_OF_BYTES)
        return (int8_t) skep_input_byte(input);
    uint64_t value = skep_input_varint(input);
    return runs->is_signed ? skep_unzigzag(value) : (int64_t) value;
}

static void decode_first_version(OrcRuns *runs, SkepInput *input)
{
    int8_t header = (int8_t) skep_input_byte(input);
    runs->length = header < 0 ? (size_t) -header : (size_t) header + SHORTEST_REPEAT;
    if (header < 0) {
        for (size_t i = 0; i < runs->length; i++)
            runs->run[i] = read_varint(runs, input);
        return;
    }
    int64_t step = runs->kind == ORC_RUNS_V1 ? (int8_t) skep_input_byte(input) : 0;
    int64_t value = read_varint(runs, input);
    for (size_t i = 0; i < runs->length; i++, value += step)
        runs->run[i] = value;
}

static void decode_patched(OrcRuns *runs, SkepInput *input, unsigned width)
{
    uint8_t third = skep_input_byte(input), fourth = skep_input_byte(input);
    size_t base_size = (size_t) (third >> 5) + 1, n_patches = fourth & 31;
    unsigned patch_width = width_of_code(third & 31), gap_width = (fourth >> 5) + 1U;
    uint64_t base = read_big_endian(input, base_size), sign = UINT64_C(1) << (8 * base_size - 1);
    int64_t patches[LONGEST_PATCH_LIST];
    unpack(input, runs->run, runs->length, width);
    if (patch_width + gap_width > 64 || width == 64)
        skep_input_fail(input);
    unpack(input, patches, n_patches, width_of_code(code_of_width(patch_width + gap_width)));
    for (size_t i = 0, place = 0; i < n_patches && !input->failed; i++) {
        place += (uint64_t) patches[i] >> patch_width;
        uint64_t high_bits = (uint64_t) patches[i] & ((UINT64_C(1) << patch_width) - 1);
        if (place < runs->length)
            runs->run[place] |= (int64_t) (high_bits << width);
        else
            skep_input_fail(input);
    }
    for (size_t i = 0; i < runs->length; i++)
        runs->run[i] += (int64_t) (base & sign ? -(base ^ sign) : base);
}

static void decode_deltas(OrcRuns *runs, SkepInput *input, unsigned width_code)
{
    int64_t *run = runs->run;
    int64_t value = read_varint(runs, input), step = skep_unzigzag(skep_input_varint(input));
    size_t n_even = width_code == 0 ? runs->length : MIN(runs->length, 2);
    for (size_t i = 0; i < n_even; i++)
        run[i] = value + (int64_t) i * step;
    unpack(input, run + n_even, runs->length - n_even, width_of_code(width_code));
    value += step;
    for (size_t i = n_even; i < runs->length; i++)
        run[i] = value += step < 0 ? -run[i] : run[i];
}

static void decode_second_version(OrcRuns *runs, SkepInput *input)
{
    uint8_t header = skep_input_byte(input);
    RunType type = header >> 6;
    unsigned width_code = (header >> 1) & 31;
    size_t length = runs->length = type == SHORT_REPEAT
                                       ? (size_t) (header & 7) + SHORTEST_REPEAT
                                       : (size_t) ((header & 1) << 8 | skep_input_byte(input)) + 1;
    if (type == SHORT_REPEAT) {
        int64_t value = (int64_t) read_big_endian(input, (size_t) (header >> 3) + 1);
        for (size_t i = 0; i < length; i++)
            runs->run[i] = value;
    } else if (type == DIRECT) {
        unpack(input, runs->run, length, width_of_code(width_code));
    } else if (type == PATCHED_BASE) {
        decode_patched(runs, input, width_of_code(width_code));
    } else {
        decode_deltas(runs, input, width_code);
    }
    if (type <= DIRECT && runs->is_signed) {
        for (size_t i = 0; i < length; i++)
            runs->run[i] = skep_unzigzag((uint64_t) runs->run[i]);
    }
}

static bool decode_run(OrcRuns *runs, GError **error)
{
    if (!skep_orc_stream_want(runs->stream, LARGEST_RUN_SIZE, error))
        return false;
    SkepInput input = runs->stream->window;
    if (runs->kind == ORC_RUNS_V2)
        decode_second_version(runs, &input);
    else
        decode_first_version(runs, &input);
    runs->stream->window = input;
    runs->next = 0;
    return !input.failed || skep_orc_fail_stream(error);
}

bool skep_orc_read_integers(OrcRuns *runs, int64_t *values, size_t n_values, GError **error)
{
    for (size_t done = 0; done < n_values;) {
        if (runs->next == runs->length && !decode_run(runs, error))
            return false;
        size_t count = MIN(n_values - done, runs->length - runs->next);
        memcpy(values + done, runs->run + runs->next, count * sizeof(int64_t));
        runs->next += count;
        done += count;
    }
    return true;
}

bool skep_orc_read_booleans(OrcRuns *runs, uint8_t *values, size_t n_values, GError **error)
{
    unsigned bits = runs->bits, n_bits = runs->n_bits;
    for (size_t i = 0; i < n_values; i++) {
        if (n_bits == 0) {
            if (runs->next == runs->length && !decode_run(runs, error))
                return false;
            bits = (uint8_t) runs->run[runs->next++];
            n_bits = 8;
        }
        values[i] = (bits >> --n_bits) & 1;
    }
    runs->bits = bits;
    runs->n_bits = n_bits;
    return true;
}

static void write_header(SkepBytes *out, RunType type, unsigned width_code, size_t length)
{
    skep_bytes_append_byte(out, (uint8_t) (type << 6 | width_code << 1 | (length - 1) >> 8));
    skep_bytes_append_byte(out, (uint8_t) (length - 1));
}

static uint64_t stored_form(int64_t value, bool is_signed)
{
    return is_signed ? skep_zigzag(value) : (uint64_t) value;
}

static void write_direct(SkepBytes *out, const int64_t *values, size_t n_values, bool is_signed)
{
    if (n_values == 0)
        return;
    uint64_t all = 0;
    for (size_t i = 0; i < n_values; i++)
        all |= stored_form(values[i], is_signed);
    unsigned code = code_of_width(skep_bit_width(all)), width = width_of_code(code), n_bits = 0;
    write_header(out, DIRECT, code, n_values);
    uint8_t *next = skep_bytes_extend(out, (n_values * width + 7) / 8);
    uint64_t pending = 0; /* its highest `n_bits` */
    for (size_t i = 0; i < n_values; i++) {
        n_bits += width;
        pending |= stored_form(values[i], is_signed) << (64 - n_bits);
        memcpy(next, &(uint64_t){ __builtin_bswap64(pending) }, sizeof pending);
        next += n_bits / 8;
        pending = n_bits == 64 ? 0 : pending << (n_bits & ~7U);
        n_bits %= 8;
    }
}

/* How many values go up or down by the same step. */
static size_t measure_progression(const int64_t *values, size_t n_values)
{
    size_t length = MIN(n_values, 2);
    while (length < n_values && values[length] - values[length - 1] == values[1] - values[0])
        length++;
    return length;
}

void skep_orc_write_integers(SkepBytes *out, const int64_t *values, size_t n_values, bool is_signed)
{
    size_t start = 0; /* of the values that wait to be packed */
    for (size_t next = 0; next < n_values;) {
        size_t length = measure_progression(values + next, MIN(n_values - next, ORC_LONGEST_RUN));
        bool is_long = length >= SHORTEST_WRITTEN_PROGRESSION;
        if (is_long || next + length - start > ORC_LONGEST_RUN) {
            write_direct(out, values + start, next - start, is_signed);
            start = is_long ? next + length : next;
        }
        if (is_long) {
            write_header(out, DELTA, 0, length);
            skep_bytes_append_varint(out, stored_form(values[next], is_signed));
            skep_bytes_append_varint(out, skep_zigzag(values[next + 1] - values[next]));
        }
        next += length;
    }
    write_direct(out, values + start, n_values - start, is_signed);
}

static size_t count_repeats(const uint8_t *values, size_t n_values)
{
    size_t count = 1;
    while (count < MIN(n_values, LONGEST_BYTE_REPEAT) && values[count] == values[0])
        count++;
    return count;
}

void skep_orc_write_bytes(SkepBytes *out, const uint8_t *values, size_t n_values)
{
    for (size_t count; n_values > 0; values += count, n_values -= count) {
        count = count_repeats(values, n_values);
        if (count >= SHORTEST_REPEAT) {
            skep_bytes_append_byte(out, (uint8_t) (count - SHORTEST_REPEAT));
            skep_bytes_append_byte(out, values[0]);
            continue;
        }
        while (count < MIN(n_values, LONGEST_BYTE_LITERALS) &&
               count_repeats(values + count, n_values - count) < SHORTEST_REPEAT)
            count++;
        skep_bytes_append_byte(out, (uint8_t) -count);
        skep_bytes_append(out, values, count);
    }
}

void skep_orc_write_booleans(SkepBytes *out, uint8_t *values, size_t n_values)
{
    for (size_t first = 0; first < n_values; first += 8) {
        unsigned bits = 0;
        for (size_t i = first; i < first + 8; i++)
            bits = bits << 1 | (i < n_values && values[i] != 0);
        values[first / 8] = (uint8_t) bits;
    }
    skep_orc_write_bytes(out, values, (n_values + 7) / 8);
}
