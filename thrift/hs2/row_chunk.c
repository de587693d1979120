/* row_chunk.c - from vectors to wire bytes. */
#include "thrift/hs2/row_chunk.h"

#include "thrift/wire/bytes.h"
#include "types/text.h"
#include "vector/expansion.h"

#define HIGH_BITS UINT64_C(0x8080808080808080)
#define LENGTH_SIZE 4
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static _Atomic size_t total_size;

/* Spark widens a FLOAT through its shortest text, so that 0.1f arrives as 0.1. */
static SkepVector widen_floats(SkepArena *arena, const SkepVector *floats, size_t n_rows)
{
    SkepVector doubles;
    skep_vector_init(&doubles, arena, skep_type(SKEP_TYPE_DOUBLE), n_rows);
    doubles.valid = floats->valid;
    for (size_t row = 0; row < n_rows; row++) {
        char text[SKEP_SCALAR_TEXT_SIZE];
        size_t length = skep_write_float(text, ((const float *) floats->data)[row]);
        skep_read_double(text, length, (double *) doubles.data + row);
    }
    return doubles;
}

static bool is_ascii(const SkepString *string)
{
    if (string->length <= SKEP_STRING_INLINE)
        return ((string->words[0] | string->words[1]) & HIGH_BITS) == 0;
    uint64_t bits;
    memcpy(&bits, string->large.bytes + string->length - sizeof bits, sizeof bits);
    for (size_t at = 0; at + sizeof bits < string->length; at += sizeof bits) {
        uint64_t word;
        memcpy(&word, string->large.bytes + at, sizeof word);
        bits |= word;
    }
    return (bits & HIGH_BITS) == 0;
}

/* As g_utf8_make_valid(), which would replace NUL bytes too. */
static SkepString replace_invalid_bytes(SkepArena *arena, const SkepString *string)
{
    const char *next = skep_string_bytes(string);
    const char *end = next + string->length;
    g_autoptr(GString) text = g_string_new(NULL);
    const char *invalid = NULL;
    while (!g_utf8_validate_len(next, end - next, &invalid)) {
        g_string_append_len(text, next, invalid - next);
        if (*invalid == '\0')
            g_string_append_c(text, '\0');
        else
            g_string_append(text, REPLACEMENT_CHARACTER);
        next = invalid + 1;
    }
    g_string_append_len(text, next, end - next);
    return skep_string_copy(arena, text->str, text->len);
}

/* Clients fail on text that is not UTF-8, which a cast from BINARY or a file can give. */
static void make_valid_text(SkepArena *arena, SkepVector *text, size_t n_rows)
{
    const SkepString *strings = text->data;
    for (size_t row = 0; row < n_rows; row++) {
        const SkepString *string = &strings[row];
        if (is_ascii(string) ||
            g_utf8_validate_len(skep_string_bytes(string), string->length, NULL))
            continue;
        if (text->data == strings)
            text->data = skep_arena_copy(arena, strings, n_rows * sizeof *strings);
        ((SkepString *) text->data)[row] = replace_invalid_bytes(arena, string);
    }
}

/* A flat vector of the values that travel. */
static SkepVector to_wire_type(SkepArena *arena, const SkepRowFormat *format, SkepWireKind kind,
                               const SkepVector *vector, size_t n_rows)
{
    if (kind == SKEP_WIRE_STRING) {
        SkepVector text =
            skep_vector_to_text(arena, vector, n_rows, format->style, format->time_zone);
        if (!text.ascii)
            make_valid_text(arena, &text, n_rows);
        return text;
    }
    SkepVector flat = skep_vector_flatten(arena, vector, n_rows);
    return flat.physical == SKEP_PHYSICAL_FLOAT ? widen_floats(arena, &flat, n_rows) : flat;
}

static inline bool is_valid(const SkepVector *flat, size_t row)
{
    return flat->valid == NULL || skep_bit_is_set(flat->valid, row);
}

static size_t measure_values(const SkepVector *flat, size_t n_rows)
{
    if (flat->physical != SKEP_PHYSICAL_STRING)
        return n_rows * skep_physical_size(flat->physical);
    const SkepString *strings = flat->data;
    size_t size = n_rows * LENGTH_SIZE;
    for (size_t row = 0; row < n_rows; row++)
        size += is_valid(flat, row) ? strings[row].length : 0;
    return size;
}

/* It may write past the last string, into the buffer's padding or what is written next. */
static void write_strings(uint8_t *out, const SkepVector *flat, size_t n_rows)
{
    const SkepString *strings = flat->data;
    for (size_t row = 0; row < n_rows; row++) {
        const SkepString *string = &strings[row];
        uint32_t length = is_valid(flat, row) ? string->length : 0;
        skep_wire_put_i32(out, length);
        if (length <= SKEP_STRING_INLINE)
            memcpy(out + LENGTH_SIZE, string->small.bytes, SKEP_STRING_INLINE);
        else
            memcpy(out + LENGTH_SIZE, string->large.bytes, length);
        out += LENGTH_SIZE + length;
    }
}

SKEP_SIMD static void write_big_endian(void *restrict out, const void *restrict in, size_t width,
                                       size_t n_rows)
{
    if (width == sizeof(uint64_t)) {
        for (size_t row = 0; row < n_rows; row++)
            ((uint64_t *) out)[row] = __builtin_bswap64(((const uint64_t *) in)[row]);
    } else if (width == sizeof(uint32_t)) {
        for (size_t row = 0; row < n_rows; row++)
            ((uint32_t *) out)[row] = __builtin_bswap32(((const uint32_t *) in)[row]);
    } else if (width == sizeof(uint16_t)) {
        for (size_t row = 0; row < n_rows; row++)
            ((uint16_t *) out)[row] = __builtin_bswap16(((const uint16_t *) in)[row]);
    } else {
        memcpy(out, in, n_rows);
    }
}

static void write_numbers(uint8_t *out, const SkepVector *flat, size_t n_rows)
{
    size_t width = skep_physical_size(flat->physical);
    write_big_endian(out, flat->data, width, n_rows);
    /* A NULL slot may hold what another statement left in memory. */
    for (size_t row = 0; flat->valid != NULL && row < n_rows; row++) {
        if (!skep_bit_is_set(flat->valid, row))
            memset(out + row * width, 0, width);
    }
}

static void write_column(SkepRowChunk *chunk, const SkepChunkColumn *column, const SkepVector *flat)
{
    uint8_t *start = (uint8_t *) chunk;
    if (flat->physical == SKEP_PHYSICAL_STRING)
        write_strings(start + column->values, flat, chunk->n_rows);
    else
        write_numbers(start + column->values, flat, chunk->n_rows);
    if (column->nulls == 0)
        return;
    uint64_t *nulls = (uint64_t *) (start + column->nulls);
    for (size_t word = 0; word < skep_bitmap_words(chunk->n_rows); word++)
        nulls[word] = ~flat->valid[word];
}

/* Places a column at *size, and moves that past it. */
static SkepChunkColumn place_column(size_t *size, const SkepVector *flat, size_t n_rows)
{
    SkepChunkColumn column = { *size, *size + measure_values(flat, n_rows), 0 };
    *size = skep_round_up(column.values_end, sizeof(uint64_t));
    if (flat->valid != NULL) {
        column.nulls = *size;
        *size += skep_bitmap_words(n_rows) * sizeof(uint64_t);
    }
    return column;
}

SkepRowChunk *skep_row_chunk_encode(const SkepRowFormat *format, const SkepBatch *batch,
                                    GError **error)
{
    for (size_t i = 0; i < batch->n_columns; i++) {
        if (!skep_vector_check_text_size(&batch->columns[i], batch->n_rows, error))
            return NULL;
    }
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    size_t n_columns = format->schema->n_fields;
    SkepVector *vectors = skep_new_unset(arena, SkepVector, n_columns);
    SkepChunkColumn *columns = skep_new_unset(arena, SkepChunkColumn, n_columns);
    size_t size = sizeof(SkepRowChunk) + n_columns * sizeof(SkepChunkColumn);
    for (size_t i = 0; i < n_columns; i++) {
        SkepWireKind kind = skep_wire_kind(format->schema->fields[i].type);
        vectors[i] = to_wire_type(arena, format, kind, &batch->columns[i], batch->n_rows);
        columns[i] = place_column(&size, &vectors[i], batch->n_rows);
    }

    SkepRowChunk *chunk = skep_row_chunk_new(size, error);
    if (chunk == NULL)
        return NULL;
    chunk->n_rows = batch->n_rows;
    for (size_t i = 0; i < n_columns; i++) {
        chunk->columns[i] = columns[i];
        write_column(chunk, &columns[i], &vectors[i]);
    }
    return chunk;
}

SkepRowChunk *skep_row_chunk_new(size_t size, GError **error)
{
    SkepRowChunk *chunk = skep_buffer_new(NULL, size, error);
    if (chunk != NULL) {
        chunk->n_references = 1;
        chunk->size = size;
        total_size += size;
    }
    return chunk;
}

SkepRowChunk *skep_row_chunk_ref(SkepRowChunk *chunk)
{
    chunk->n_references++;
    return chunk;
}

void skep_row_chunk_unref(SkepRowChunk *chunk)
{
    if (chunk == NULL || --chunk->n_references > 0)
        return;
    total_size -= chunk->size;
    skep_buffer_free(chunk);
}

size_t skep_row_chunks_total_size(void)
{
    return total_size;
}
