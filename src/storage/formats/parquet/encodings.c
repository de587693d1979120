/* encodings.c - a page's values, in any encoding but a dictionary's, as stored values. */
#include "storage/formats/parquet/encodings.h"

#include "storage/formats/parquet/hybrid.h"
#include "storage/formats/plain_strings.h"

#define LENGTH_SIZE sizeof(uint32_t)

typedef struct {
    SkepArena *arena;
    const ParquetElement *element;
    SkepInput input;
    size_t most_values;
    GError **error;
    void *values;
    size_t n_values;
} Decoder;

static bool fail_values(const Decoder *decoder)
{
    return skep_fail_damaged(decoder->error, "The values of its column `%s` are damaged.",
                             decoder->element->name);
}

static bool allocate(Decoder *decoder, size_t n_values, size_t size)
{
    decoder->n_values = n_values;
    decoder->values = skep_arena_try_alloc(decoder->arena, n_values * size, decoder->error);
    return decoder->values != NULL;
}

static bool decode_plain(Decoder *decoder)
{
    SkepInput *input = &decoder->input;
    size_t size = skep_input_left(input);
    if (decoder->element->type == PARQUET_BYTE_ARRAY) {
        if (decoder->most_values > size / LENGTH_SIZE)
            return fail_values(decoder);
        return allocate(decoder, decoder->most_values, sizeof(SkepString)) &&
               (skep_plain_strings_walk(input, decoder->n_values, NULL, 0, decoder->values) ||
                fail_values(decoder));
    }
    if (decoder->element->type != PARQUET_BOOLEAN) {
        decoder->values = (void *) input->next;
        decoder->n_values =
            MIN(decoder->most_values, size / skep_parquet_value_size(decoder->element));
        return true;
    }
    if (!allocate(decoder, MIN(decoder->most_values, 8 * size), 1))
        return false;
    for (size_t i = 0; i < decoder->n_values; i++)
        ((uint8_t *) decoder->values)[i] = (input->next[i / 8] >> (i % 8)) & 1;
    return true;
}

static bool decode_boolean_runs(Decoder *decoder)
{
    SkepInput *input = &decoder->input;
    HybridReader runs = { skep_input_take(input, skep_input_fixed(input, LENGTH_SIZE)), 1 };
    if (!allocate(decoder, decoder->most_values, 1))
        return false;
    uint8_t *values = decoder->values;
    size_t count = 0;
    for (uint32_t value[1 + HYBRID_SLACK];
         count < decoder->most_values && skep_hybrid_read(&runs, value, 1);)
        values[count++] = value[0] & 1;
    decoder->n_values = count;
    return true;
}

static bool decode_split_streams(Decoder *decoder)
{
    size_t size = skep_parquet_value_size(decoder->element);
    size_t n_values = skep_input_left(&decoder->input) / size;
    if (!allocate(decoder, n_values, size))
        return false;
    uint8_t *bytes = decoder->values;
    for (size_t stream = 0; stream < size && n_values > 0; stream++) {
        const uint8_t *from = decoder->input.next + stream * n_values;
        for (size_t i = 0; i < n_values; i++)
            bytes[i * size + stream] = from[i];
    }
    return true;
}

static SKEP_ALWAYS_INLINE uint64_t add_deltas(uint8_t *to, size_t size, const uint8_t *packed,
                                              unsigned width, size_t count, uint64_t least,
                                              uint64_t last)
{
    for (size_t i = 0; i < count; i++) {
        last += least + skep_unpack_one(packed, i, width);
        memcpy(to + i * size, &last, size);
    }
    return last;
}

/* DELTA_BINARY_PACKED, to integers of `size` bytes. */
static bool decode_deltas(Decoder *decoder, size_t size)
{
    SkepInput *input = &decoder->input;
    uint64_t block_size = skep_input_varint(input);
    uint64_t n_miniblocks = skep_input_varint(input);
    uint64_t total = skep_input_varint(input);
    uint64_t last = (uint64_t) skep_unzigzag(skep_input_varint(input));
    if (input->failed || total > decoder->most_values || block_size > INT32_MAX ||
        n_miniblocks == 0 || block_size / n_miniblocks < 8)
        return fail_values(decoder);
    if (!allocate(decoder, total, size))
        return false;
    uint8_t *values = decoder->values;
    size_t per_miniblock = block_size / n_miniblocks;
    memcpy(values, &last, total > 0 ? size : 0);
    for (size_t done = 1; done < total;) {
        uint64_t least = (uint64_t) skep_unzigzag(skep_input_varint(input));
        SkepInput widths = skep_input_take(input, n_miniblocks);
        for (size_t i = 0; i < n_miniblocks && done < total; i++) {
            unsigned width = skep_input_byte(&widths);
            size_t count = MIN(per_miniblock, total - done);
            size_t n_bytes = MIN(per_miniblock * width / 8, skep_input_left(input));
            if (widths.failed || width > 64 || n_bytes * 8 < count * width)
                return fail_values(decoder);
            const uint8_t *packed = skep_input_take(input, n_bytes).next;
            last = size == 4 ? add_deltas(values + done * 4, 4, packed, width, count, least, last)
                             : add_deltas(values + done * 8, 8, packed, width, count, least, last);
            done += count;
        }
    }
    return true;
}

static bool decode_delta_lengths(Decoder *decoder)
{
    if (!decode_deltas(decoder, LENGTH_SIZE))
        return false;
    const uint32_t *lengths = decoder->values;
    if (!allocate(decoder, decoder->n_values, sizeof(SkepString)))
        return false;
    for (size_t i = 0; i < decoder->n_values; i++) {
        SkepInput bytes = skep_input_take(&decoder->input, lengths[i]);
        if (bytes.failed)
            return fail_values(decoder);
        ((SkepString *) decoder->values)[i] = skep_string((const char *) bytes.next, lengths[i]);
    }
    return true;
}

/* DELTA_BYTE_ARRAY: each string is some of the one before, and a suffix. */
static bool decode_prefixed(Decoder *decoder)
{
    if (!decode_deltas(decoder, LENGTH_SIZE))
        return false;
    const uint32_t *prefixes = decoder->values;
    size_t n_values = decoder->n_values;
    if (!decode_delta_lengths(decoder))
        return false;
    if (decoder->n_values != n_values)
        return fail_values(decoder);
    SkepString *strings = decoder->values;
    bool fixed = decoder->element->type == PARQUET_FIXED_BYTES;
    size_t total = 0;
    for (size_t i = 0, length = 0; i < n_values; i++, total += length) {
        bool shares_too_much = prefixes[i] > length;
        length = (size_t) prefixes[i] + strings[i].length;
        if (shares_too_much || (fixed && length != (size_t) decoder->element->length))
            return fail_values(decoder);
    }
    char *next = skep_arena_try_alloc(decoder->arena, total, decoder->error);
    if (next == NULL)
        return false;
    if (fixed)
        decoder->values = next;
    const char *previous = next;
    for (size_t i = 0; i < n_values; i++) {
        memmove(next, previous, prefixes[i]);
        memcpy(next + prefixes[i], skep_string_bytes(&strings[i]), strings[i].length);
        strings[i] = skep_string(next, prefixes[i] + strings[i].length);
        previous = next;
        next += strings[i].length;
    }
    return true;
}

static bool decode(Decoder *decoder, ParquetEncoding encoding)
{
    ParquetType type = decoder->element->type;
    if (encoding == PARQUET_PLAIN)
        return decode_plain(decoder);
    if (skep_input_left(&decoder->input) == 0) /* a page of NULLs */
        return allocate(decoder, 0, 0);
    if (encoding == PARQUET_RLE && type == PARQUET_BOOLEAN)
        return decode_boolean_runs(decoder);
    if (encoding == PARQUET_DELTA_BINARY_PACKED && (type == PARQUET_INT32 || type == PARQUET_INT64))
        return decode_deltas(decoder, skep_parquet_value_size(decoder->element));
    if (encoding == PARQUET_DELTA_LENGTH_BYTE_ARRAY && type == PARQUET_BYTE_ARRAY)
        return decode_delta_lengths(decoder);
    if (encoding == PARQUET_DELTA_BYTE_ARRAY && type >= PARQUET_BYTE_ARRAY)
        return decode_prefixed(decoder);
    if (encoding == PARQUET_BYTE_STREAM_SPLIT && type != PARQUET_BOOLEAN &&
        type != PARQUET_BYTE_ARRAY)
        return decode_split_streams(decoder);
    return skep_fail_damaged(
        decoder->error, "Its column `%s` has encoding %d, which is not supported for its type.",
        decoder->element->name, encoding);
}

bool skep_parquet_decode(SkepArena *arena, const ParquetElement *element, ParquetEncoding encoding,
                         SkepInput input, size_t most_values, SkepInput *stored, GError **error)
{
    Decoder decoder = { arena, element, input, most_values, error };
    if (!decode(&decoder, encoding))
        return false;
    *stored = skep_input(decoder.values, decoder.n_values * skep_parquet_value_size(element));
    return true;
}
