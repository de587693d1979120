/* leaf_writer.c - collects one leaf's values for a row group, and writes them as a chunk.
 *
 * Pages are of the first version, PLAIN or dictionary-coded, which every reader takes. The choice
 * is made for the whole chunk, once all its values are known. */
#include "storage/formats/parquet/leaf_writer.h"

#include <libdeflate.h>
#include <math.h>

#include "storage/formats/parquet/hybrid.h"
#include "storage/formats/parquet/values.h"
#include "storage/formats/plain_strings.h"

#define PAGE_ENTRIES 32768
#define PAGE_BYTES ((size_t) 512 << 10)
/* A chunk whose least or greatest string is longer has no bounds. */
#define LONGEST_BOUND 256

typedef struct {
    size_t n_entries, n_values, n_bytes;
} PageEnd;

typedef struct {
    ParquetLeafWriter *leaf;
    ParquetOutput *output;
    bool coded;
    uint64_t offset, data_offset, uncompressed_size;
} Chunk;

static void start_chunk(ParquetLeafWriter *leaf)
{
    leaf->repetitions.size = leaf->definitions.size = leaf->values.size = 0;
    leaf->page_ends.size = leaf->n_entries = leaf->n_values = 0;
    skep_bytes_append(&leaf->page_ends, &(PageEnd){ 0 }, sizeof(PageEnd));
    leaf->low = (SkepInt128) (~(SkepUInt128) 0 >> 1);
    leaf->high = -leaf->low;
    leaf->low_double = INFINITY;
    leaf->high_double = -INFINITY;
    leaf->has_nan = false;
}

void skep_parquet_leaf_writer_init(ParquetLeafWriter *leaf, SkepMemory *memory)
{
    leaf->repetitions = leaf->definitions = leaf->values = leaf->page_ends = (SkepBytes){ memory };
    start_chunk(leaf);
}

void skep_parquet_leaf_writer_clear(ParquetLeafWriter *leaf)
{
    skep_bytes_free(&leaf->repetitions);
    skep_bytes_free(&leaf->definitions);
    skep_bytes_free(&leaf->values);
    skep_bytes_free(&leaf->page_ends);
}

static void widen_bounds(ParquetLeafWriter *leaf, SkepInt128 low, SkepInt128 high)
{
    leaf->low = MIN(leaf->low, low);
    leaf->high = MAX(leaf->high, high);
}

SKEP_SIMD static void bound_int32(ParquetLeafWriter *leaf, const int32_t *values, size_t n_values)
{
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (size_t i = 0; i < n_values; i++) {
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    widen_bounds(leaf, low, high);
}

SKEP_SIMD static void bound_int64(ParquetLeafWriter *leaf, const int64_t *values, size_t n_values)
{
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (size_t i = 0; i < n_values; i++) {
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
    widen_bounds(leaf, low, high);
}

static void append_int32(ParquetLeafWriter *leaf, const SkepVector *vector, size_t n_values)
{
    int32_t *values = skep_bytes_extend(&leaf->values, n_values * sizeof(int32_t));
    if (vector->physical == SKEP_PHYSICAL_INT32) {
        memcpy(values, vector->data, n_values * sizeof(int32_t));
    } else if (vector->physical == SKEP_PHYSICAL_INT64) {
        for (size_t i = 0; i < n_values; i++)
            values[i] = (int32_t) ((const int64_t *) vector->data)[i];
    } else {
        for (size_t i = 0; i < n_values; i++)
            values[i] = (int32_t) skep_vector_integer(vector, i);
    }
    bound_int32(leaf, values, n_values);
}

static void append_int64(ParquetLeafWriter *leaf, const SkepVector *vector, size_t n_values)
{
    int64_t *values = skep_bytes_extend(&leaf->values, n_values * sizeof(int64_t));
    if (vector->physical == SKEP_PHYSICAL_INT64) {
        memcpy(values, vector->data, n_values * sizeof(int64_t));
    } else {
        for (size_t i = 0; i < n_values; i++)
            values[i] = skep_vector_integer(vector, i);
    }
    for (size_t i = 0; vector->type->id == SKEP_TYPE_TIME && i < n_values; i++)
        values[i] /= 1000;
    bound_int64(leaf, values, n_values);
}

static void append_big_endian(SkepBytes *bytes, SkepInt128 value, size_t size)
{
    uint64_t words[2] = { __builtin_bswap64((uint64_t) (value >> 64)),
                          __builtin_bswap64((uint64_t) value) };
    skep_bytes_append(bytes, (const uint8_t *) words + sizeof words - size, size);
}

static void append_other_numbers(ParquetLeafWriter *leaf, const SkepVector *vector, size_t n_values)
{
    if (leaf->element.type != PARQUET_FIXED_BYTES)
        skep_bytes_append(&leaf->values, vector->data,
                          n_values * skep_physical_size(vector->physical));
    for (size_t i = 0; i < n_values; i++) {
        if (skep_type_is_floating(vector->type)) {
            double value = skep_vector_double(vector, i);
            leaf->low_double = MIN(value, leaf->low_double);
            leaf->high_double = MAX(value, leaf->high_double);
            leaf->has_nan |= isnan(value);
            continue;
        }
        SkepInt128 value = skep_vector_int128(vector, i);
        widen_bounds(leaf, value, value);
        if (leaf->element.type == PARQUET_FIXED_BYTES)
            append_big_endian(&leaf->values, value, (size_t) leaf->element.length);
    }
}

static void end_page(ParquetLeafWriter *leaf, bool only_if_full)
{
    const PageEnd *last = (const PageEnd *) (leaf->page_ends.data + leaf->page_ends.size) - 1;
    PageEnd end = { leaf->n_entries, leaf->n_values, leaf->values.size };
    bool full = end.n_entries - last->n_entries >= PAGE_ENTRIES ||
                end.n_bytes - last->n_bytes >= PAGE_BYTES;
    if (full || (!only_if_full && end.n_entries > last->n_entries))
        skep_bytes_append(&leaf->page_ends, &end, sizeof end);
}

static void fill_definitions(ParquetLeafWriter *leaf, size_t n_entries)
{
    size_t missing = n_entries - leaf->definitions.size;
    memset(skep_bytes_extend(&leaf->definitions, missing), leaf->definition, missing);
}

void skep_parquet_leaf_append(ParquetLeafWriter *leaf, const uint8_t *repetitions,
                              const uint8_t *definitions, size_t n_entries,
                              const SkepVector *values, size_t n_values)
{
    if (leaf->repetition > 0)
        skep_bytes_append(&leaf->repetitions, repetitions, n_entries);
    if (n_values < n_entries) {
        fill_definitions(leaf, leaf->n_entries);
        skep_bytes_append(&leaf->definitions, definitions, n_entries);
    }
    if (n_values > 0 && leaf->element.type == PARQUET_INT32)
        append_int32(leaf, values, n_values);
    else if (n_values > 0 && leaf->element.type == PARQUET_INT64)
        append_int64(leaf, values, n_values);
    else if (leaf->element.type == PARQUET_BYTE_ARRAY)
        skep_plain_strings_append(&leaf->values, values->data, n_values);
    else
        append_other_numbers(leaf, values, n_values);
    leaf->n_entries += n_entries;
    leaf->n_values += n_values;
    end_page(leaf, true);
}

static uint64_t position(const ParquetOutput *output)
{
    return output->n_flushed + output->pending.size;
}

static bool write_page(Chunk *chunk, const SkepBytes *body, ParquetPageType type, size_t n_entries,
                       GError **error)
{
    ParquetOutput *output = chunk->output;
    SkepBytes *stored = &output->compressed;
    stored->size = 0;
    if (!skep_compress(output->codec, body->data, body->size, stored, error))
        return false;
    uint64_t start = position(output);
    CompactWriter header = { &output->pending };
    skep_compact_put_integer(&header, 1, COMPACT_I32, type);
    skep_compact_put_integer(&header, 2, COMPACT_I32, (int64_t) body->size);
    skep_compact_put_integer(&header, 3, COMPACT_I32, (int64_t) stored->size);
    skep_compact_put_integer(&header, 4, COMPACT_I32,
                             (int32_t) libdeflate_crc32(0, stored->data, stored->size));
    CompactWriter details = skep_compact_put_struct(&header, type == PARQUET_DATA_PAGE ? 5 : 7);
    skep_compact_put_integer(&details, 1, COMPACT_I32, (int64_t) n_entries);
    skep_compact_put_integer(&details, 2, COMPACT_I32,
                             chunk->coded ? PARQUET_PLAIN_DICTIONARY : PARQUET_PLAIN);
    if (type == PARQUET_DATA_PAGE) {
        skep_compact_put_integer(&details, 3, COMPACT_I32, PARQUET_RLE);
        skep_compact_put_integer(&details, 4, COMPACT_I32, PARQUET_RLE);
    }
    skep_compact_end(&details);
    skep_compact_end(&header);
    chunk->uncompressed_size += position(output) - start + body->size;
    skep_bytes_append(&output->pending, stored->data, stored->size);
    return true;
}

/* `levels` is NULL if they are all the highest. */
static void encode_levels(SkepBytes *page, const uint8_t *levels, size_t n_entries, uint8_t highest,
                          SkepBytes *scratch)
{
    size_t start = page->size;
    skep_bytes_extend(page, sizeof(uint32_t));
    if (levels == NULL) {
        skep_hybrid_write_repeats(page, highest, n_entries, skep_bit_width(highest));
    } else {
        scratch->size = 0;
        uint32_t *wide = skep_bytes_extend(scratch, n_entries * sizeof(uint32_t));
        for (size_t i = 0; i < n_entries; i++)
            wide[i] = levels[i];
        skep_hybrid_write(page, wide, n_entries, skep_bit_width(highest));
    }
    uint32_t size = (uint32_t) (page->size - start - sizeof(uint32_t));
    memcpy(page->data + start, &size, sizeof size);
}

static void encode_values(const Chunk *chunk, const PageEnd *start, const PageEnd *end)
{
    const ParquetLeafWriter *leaf = chunk->leaf;
    const DictionaryBuilder *dictionary = &chunk->output->dictionary;
    SkepBytes *page = &chunk->output->page;
    size_t n_values = end->n_values - start->n_values;
    if (chunk->coded) {
        unsigned width = MAX(skep_bit_width(dictionary->n_entries - 1), 1);
        skep_bytes_append_byte(page, (uint8_t) width);
        skep_hybrid_write(page, (const uint32_t *) dictionary->codes.data + start->n_values,
                          n_values, width);
    } else if (leaf->element.type == PARQUET_BOOLEAN) {
        uint8_t *bits = memset(skep_bytes_extend(page, (n_values + 7) / 8), 0, (n_values + 7) / 8);
        for (size_t i = 0; i < n_values; i++)
            bits[i / 8] |= (leaf->values.data[start->n_bytes + i] != 0) << (i % 8);
    } else if (n_values > 0) {
        skep_bytes_append(page, leaf->values.data + start->n_bytes, end->n_bytes - start->n_bytes);
    }
}

static bool write_data_page(Chunk *chunk, const PageEnd *start, const PageEnd *end, GError **error)
{
    const ParquetLeafWriter *leaf = chunk->leaf;
    ParquetOutput *output = chunk->output;
    size_t n_entries = end->n_entries - start->n_entries;
    bool has_nulls = end->n_values - start->n_values < n_entries;
    output->page.size = 0;
    if (leaf->repetition > 0)
        encode_levels(&output->page, leaf->repetitions.data + start->n_entries, n_entries,
                      leaf->repetition, &output->compressed);
    encode_levels(&output->page, has_nulls ? leaf->definitions.data + start->n_entries : NULL,
                  n_entries, leaf->definition, &output->compressed);
    encode_values(chunk, start, end);
    return write_page(chunk, &output->page, PARQUET_DATA_PAGE, n_entries, error);
}

static bool choose_dictionary(const ParquetLeafWriter *leaf, DictionaryBuilder *dictionary)
{
    ParquetType type = leaf->element.type;
    size_t size = type == PARQUET_BYTE_ARRAY ? 0 : skep_parquet_value_size(&leaf->element);
    if (type == PARQUET_BOOLEAN || leaf->n_values == 0 ||
        !skep_dictionary_is_worth_trying(leaf->luck))
        return false;
    if (type == PARQUET_INT32 || type == PARQUET_INT64)
        return skep_dictionary_build_bounded(dictionary, &leaf->values, size, (int64_t) leaf->low,
                                             (int64_t) leaf->high);
    return skep_dictionary_build(dictionary, &leaf->values, leaf->n_values, size);
}

static void put_string_bounds(CompactWriter *statistics, const SkepBytes *plain, size_t n_values)
{
    SkepInput input = skep_input(plain->data, plain->size);
    SkepString strings[256], low = { 0 }, high = { 0 };
    for (size_t done = 0; done < n_values; done += G_N_ELEMENTS(strings)) {
        size_t count = MIN(n_values - done, G_N_ELEMENTS(strings));
        skep_plain_strings_walk(&input, count, NULL, count, strings);
        if (done == 0)
            low = high = strings[0];
        for (size_t i = 0; i < count; i++) {
            if (G_UNLIKELY(skep_string_compare(&strings[i], &low) < 0))
                low = strings[i];
            if (G_UNLIKELY(skep_string_compare(&strings[i], &high) > 0))
                high = strings[i];
        }
    }
    if (MAX(low.length, high.length) > LONGEST_BOUND)
        return;
    skep_compact_put_binary(statistics, 5, skep_string_bytes(&high), high.length);
    skep_compact_put_binary(statistics, 6, skep_string_bytes(&low), low.length);
}

static void put_number_bound(CompactWriter *statistics, const Chunk *chunk, bool upper)
{
    const ParquetLeafWriter *leaf = chunk->leaf;
    SkepBytes *bound = &chunk->output->page;
    size_t size = skep_parquet_value_size(&leaf->element);
    SkepInt128 integer = upper ? leaf->high : leaf->low;
    double real = upper ? leaf->high_double : leaf->low_double;
    if (real == 0) /* the specification wants both zeros covered */
        real = upper ? 0.0 : -0.0;
    bound->size = 0;
    if (leaf->element.type == PARQUET_FIXED_BYTES)
        append_big_endian(bound, integer, size);
    else if (leaf->element.type == PARQUET_FLOAT)
        skep_bytes_append(bound, &(float){ (float) real }, size);
    else
        skep_bytes_append(bound, leaf->element.type == PARQUET_DOUBLE ? (void *) &real : &integer,
                          size);
    skep_compact_put_binary(statistics, upper ? 5 : 6, bound->data, size);
}

static void put_statistics(CompactWriter statistics, const Chunk *chunk)
{
    const ParquetLeafWriter *leaf = chunk->leaf;
    const DictionaryBuilder *dictionary = &chunk->output->dictionary;
    skep_compact_put_integer(&statistics, 3, COMPACT_I64,
                             (int64_t) (leaf->n_entries - leaf->n_values));
    if (chunk->coded)
        skep_compact_put_integer(&statistics, 4, COMPACT_I64, dictionary->n_entries);
    if (leaf->n_values > 0 && leaf->element.type == PARQUET_BYTE_ARRAY) {
        put_string_bounds(&statistics, chunk->coded ? &dictionary->entries : &leaf->values,
                          chunk->coded ? dictionary->n_entries : leaf->n_values);
    } else if (leaf->n_values > 0 && !leaf->has_nan) {
        put_number_bound(&statistics, chunk, true);
        put_number_bound(&statistics, chunk, false);
    }
    skep_compact_end(&statistics);
}

static int codec_number(SkepCodec codec)
{
    int number = 0;
    while (skep_parquet_codecs[number] != codec)
        number++;
    return number;
}

static void put_chunk(SkepBytes *metadata, const Chunk *chunk)
{
    const ParquetLeafWriter *leaf = chunk->leaf;
    CompactWriter column = { metadata };
    skep_compact_put_integer(&column, 2, COMPACT_I64, 0);
    CompactWriter details = skep_compact_put_struct(&column, 3);
    skep_compact_put_integer(&details, 1, COMPACT_I32, leaf->element.type);
    skep_compact_put_list(&details, 2, COMPACT_I32, 2);
    skep_bytes_append_varint(metadata,
                             skep_zigzag(chunk->coded ? PARQUET_PLAIN_DICTIONARY : PARQUET_PLAIN));
    skep_bytes_append_varint(metadata, skep_zigzag(PARQUET_RLE));
    skep_compact_put_list(&details, 3, COMPACT_BINARY, leaf->path_length);
    for (size_t i = 0; i < leaf->path_length; i++)
        skep_compact_append_binary(metadata, leaf->path[i], strlen(leaf->path[i]));
    skep_compact_put_integer(&details, 4, COMPACT_I32, codec_number(chunk->output->codec));
    skep_compact_put_integer(&details, 5, COMPACT_I64, (int64_t) leaf->n_entries);
    skep_compact_put_integer(&details, 6, COMPACT_I64, (int64_t) chunk->uncompressed_size);
    skep_compact_put_integer(&details, 7, COMPACT_I64,
                             (int64_t) (position(chunk->output) - chunk->offset));
    skep_compact_put_integer(&details, 9, COMPACT_I64, (int64_t) chunk->data_offset);
    if (chunk->coded)
        skep_compact_put_integer(&details, 11, COMPACT_I64, (int64_t) chunk->offset);
    put_statistics(skep_compact_put_struct(&details, 12), chunk);
    skep_compact_end(&details);
    skep_compact_end(&column);
}

bool skep_parquet_leaf_flush(ParquetLeafWriter *leaf, ParquetOutput *output, SkepBytes *metadata,
                             uint64_t *total_size, GError **error)
{
    end_page(leaf, false);
    if (leaf->definitions.size > 0)
        fill_definitions(leaf, leaf->n_entries);
    Chunk chunk = { leaf, output, choose_dictionary(leaf, &output->dictionary), position(output) };
    if (leaf->n_values > 0)
        skep_dictionary_note_outcome(&leaf->luck, chunk.coded);
    if (chunk.coded && !write_page(&chunk, &output->dictionary.entries, PARQUET_DICTIONARY_PAGE,
                                   output->dictionary.n_entries, error))
        return false;
    chunk.data_offset = position(output);
    const PageEnd *ends = (const PageEnd *) leaf->page_ends.data;
    for (size_t i = 1; i < leaf->page_ends.size / sizeof(PageEnd); i++) {
        if (!write_data_page(&chunk, &ends[i - 1], &ends[i], error))
            return false;
    }
    put_chunk(metadata, &chunk);
    *total_size += chunk.uncompressed_size;
    start_chunk(leaf);
    return true;
}
