/* column_writer.c - collects one ORC column's streams for a stripe. */
#include "storage/formats/orc/column_writer.h"

#include "storage/formats/orc/runs.h"
#include "storage/formats/plain_strings.h"
#include "types/calendar.h"
#include "vector/selection.h"

void skep_orc_column_writer_init(OrcColumnWriter *column, SkepMemory *memory, const SkepType *type)
{
    *column = (OrcColumnWriter){ type, .strings = { memory } };
    for (size_t kind = 0; kind < ORC_N_STREAM_KINDS; kind++)
        column->streams[kind].memory = memory;
}

void skep_orc_column_writer_clear(OrcColumnWriter *column)
{
    for (size_t kind = 0; kind < ORC_N_STREAM_KINDS; kind++)
        skep_bytes_free(&column->streams[kind]);
    skep_bytes_free(&column->strings);
}

void skep_orc_column_start_stripe(OrcColumnWriter *column)
{
    for (size_t kind = 0; kind < ORC_N_STREAM_KINDS; kind++)
        column->streams[kind].size = 0;
    column->strings.size = column->n_values = 0;
    column->has_null = false;
}

size_t skep_orc_column_buffered(const OrcColumnWriter *column)
{
    size_t size = column->strings.size;
    for (size_t kind = 0; kind < ORC_N_STREAM_KINDS; kind++)
        size += column->streams[kind].size;
    return size;
}

/* Records which slots are NULL, and gives the others. */
static SkepVector drop_nulls(OrcColumnWriter *column, SkepArena *arena, const SkepVector *vector,
                             size_t *n_slots)
{
    uint8_t *present = skep_bytes_extend(&column->streams[ORC_PRESENT], *n_slots);
    if (vector->valid == NULL || skep_all_bits_set(vector->valid, *n_slots)) {
        memset(present, 1, *n_slots);
        return *vector;
    }
    column->has_null = true;
    skep_bits_to_mask(vector->valid, *n_slots, present);
    uint32_t *slots = skep_selection_new(arena, *n_slots);
    *n_slots = skep_select_by_mask(present, NULL, *n_slots, slots);
    return skep_vector_gather(arena, vector, slots, *n_slots);
}

static uint8_t *put_wide_varint(uint8_t *next, SkepInt128 value)
{
    SkepUInt128 rest = ((SkepUInt128) value << 1) ^ (SkepUInt128) (value >> 127);
    for (; rest >= 0x80; rest >>= 7)
        *next++ = (uint8_t) (rest | 0x80);
    *next++ = (uint8_t) rest;
    return next;
}

/* Lengths vary too much for a loop, so a number that takes up to eight bytes is spread over them by
 * halving. */
static inline uint8_t *put_varint(uint8_t *next, int64_t value)
{
    uint64_t bits = skep_zigzag(value);
    if (bits >> 56 != 0)
        return put_wide_varint(next, value);
    bits = (bits & 0x0fffffff) | (bits >> 28) << 32;
    bits = (bits & 0x00003fff00003fff) | (bits & 0x0fffc0000fffc000) << 2;
    bits = (bits & 0x007f007f007f007f) | (bits & 0x3f803f803f803f80) << 1;
    unsigned n_continued = (skep_bit_width(bits | 1) - 1) / 8;
    bits |= ORC_CONTINUATION_BITS & ((UINT64_C(1) << 8 * n_continued) - 1);
    memcpy(next, &bits, sizeof bits);
    return next + n_continued + 1;
}

static void append_decimals(OrcColumnWriter *column, SkepArena *arena, const SkepVector *values,
                            size_t n_values)
{
    SkepBytes *data = &column->streams[ORC_DATA];
    uint8_t *next = skep_bytes_reserve(data, n_values * ORC_LONGEST_DECIMAL);
    int64_t *scales = skep_new_unset(arena, int64_t, n_values);
    for (size_t i = 0; i < n_values; i++) {
        next = values->physical == SKEP_PHYSICAL_INT64
                   ? put_varint(next, ((const int64_t *) values->data)[i])
                   : put_wide_varint(next, ((const SkepInt128 *) values->data)[i]);
        scales[i] = values->type->scale;
    }
    data->size = (size_t) (next - data->data);
    skep_orc_write_integers(&column->streams[ORC_SECONDARY], scales, n_values, true);
}

static void append_strings(SkepBytes *bytes, SkepBytes *lengths, const SkepString *strings,
                           size_t n_strings)
{
    int64_t run[ORC_LONGEST_RUN];
    for (size_t done = 0; done < n_strings; done += ORC_LONGEST_RUN) {
        size_t count = MIN(n_strings - done, ORC_LONGEST_RUN), size = 0;
        for (size_t i = 0; i < count; i++)
            size += (size_t) (run[i] = strings[done + i].length);
        char *next = skep_bytes_extend(bytes, size);
        for (size_t i = 0; i < count; i++)
            next = skep_string_put(next, &strings[done + i]);
        skep_orc_write_integers(lengths, run, count, false);
    }
}

static bool may_get_dictionary(const OrcColumnWriter *column)
{
    return column->type->id == SKEP_TYPE_STRING && skep_dictionary_is_worth_trying(column->luck);
}

static int64_t encode_nanoseconds(int64_t nanoseconds)
{
    if (nanoseconds == 0)
        return 0;
    int zeros = 1;
    for (nanoseconds /= 100; nanoseconds % 10 == 0 && zeros < 7; zeros++)
        nanoseconds /= 10;
    return nanoseconds * 8 + zeros;
}

static bool append_timestamps(OrcColumnWriter *column, SkepArena *arena, const int64_t *instants,
                              size_t n_values, GError **error)
{
    int64_t *seconds = skep_new_unset(arena, int64_t, n_values);
    int64_t *nanoseconds = skep_new_unset(arena, int64_t, n_values);
    for (size_t i = 0; i < n_values; i++) {
        int64_t whole = skep_floor_divide(instants[i], SKEP_MICROS_PER_SECOND);
        int64_t fraction = skep_floor_modulo(instants[i], SKEP_MICROS_PER_SECOND);
        /* Readers take a second off a negative time that has milliseconds. */
        if (whole < 0 && fraction >= 1000 && ++whole == 0)
            return skep_fail(error, SKEP_ERROR_TASK_WRITE_FAILED,
                             "ORC cannot hold a time within the last second of 1969 UTC: readers "
                             "take it for one a second later. Use another format.");
        seconds[i] = whole - ORC_EPOCH_SECONDS;
        nanoseconds[i] = encode_nanoseconds(fraction * 1000);
    }
    skep_orc_write_integers(&column->streams[ORC_DATA], seconds, n_values, true);
    skep_orc_write_integers(&column->streams[ORC_SECONDARY], nanoseconds, n_values, false);
    return true;
}

static bool append_lists(OrcColumnWriter *column, OrcColumnWriter **next, SkepArena *arena,
                         const SkepVector *lists, size_t n_lists, GError **error)
{
    const SkepRange *ranges = lists->data;
    int64_t *lengths = skep_new_unset(arena, int64_t, n_lists);
    size_t total = 0;
    for (size_t i = 0; i < n_lists; i++)
        total += (size_t) (lengths[i] = ranges[i].length);
    skep_orc_write_integers(&column->streams[ORC_LENGTH], lengths, n_lists, false);
    uint32_t *slots = skep_arena_try_alloc(arena, total * sizeof(uint32_t), error);
    if (slots == NULL)
        return false;
    for (size_t i = 0, filled = 0; i < n_lists; i++) {
        for (uint32_t k = 0; k < ranges[i].length; k++)
            slots[filled++] = ranges[i].offset + k;
    }
    SkepVector elements = skep_vector_gather(arena, lists->children, slots, total);
    if (lists->type->id == SKEP_TYPE_ARRAY)
        return skep_orc_column_append(next, arena, &elements, total, error);
    return skep_orc_column_append(next, arena, &elements.children[0], total, error) &&
           skep_orc_column_append(next, arena, &elements.children[1], total, error);
}

static void append_scalars(OrcColumnWriter *column, SkepArena *arena, const SkepVector *values,
                           size_t n_values)
{
    SkepBytes *data = &column->streams[ORC_DATA];
    SkepTypeId id = values->type->id;
    if (may_get_dictionary(column))
        skep_plain_strings_append(&column->strings, values->data, n_values);
    else if (values->physical == SKEP_PHYSICAL_STRING)
        append_strings(data, &column->streams[ORC_LENGTH], values->data, n_values);
    else if (id == SKEP_TYPE_BOOLEAN || skep_type_is_floating(values->type))
        skep_bytes_append(data, values->data, n_values * skep_physical_size(values->physical));
    else if (id == SKEP_TYPE_TINYINT)
        skep_orc_write_bytes(data, values->data, n_values);
    else if (id == SKEP_TYPE_DECIMAL)
        append_decimals(column, arena, values, n_values);
    else
        skep_orc_write_integers(data, skep_vector_words(arena, values, n_values), n_values, true);
}

bool skep_orc_column_append(OrcColumnWriter **next, SkepArena *arena, const SkepVector *vector,
                            size_t n_slots, GError **error)
{
    OrcColumnWriter *column = (*next)++;
    SkepVector values = drop_nulls(column, arena, vector, &n_slots);
    column->n_values += n_slots;
    if (values.physical == SKEP_PHYSICAL_LIST)
        return append_lists(column, next, arena, &values, n_slots, error);
    if (values.type->id == SKEP_TYPE_TIMESTAMP)
        return append_timestamps(column, arena, values.data, n_slots, error);
    if (values.physical != SKEP_PHYSICAL_STRUCT)
        append_scalars(column, arena, &values, n_slots);
    for (size_t i = 0; i < values.type->n_fields; i++) {
        if (!skep_orc_column_append(next, arena, &values.children[i], n_slots, error))
            return false;
    }
    return true;
}

static void encode_booleans(SkepBytes *stream)
{
    SkepBytes encoded = { stream->memory };
    skep_orc_write_booleans(&encoded, stream->data, stream->size);
    skep_bytes_free(stream);
    *stream = encoded;
}

static void split_strings(const SkepBytes *plain, size_t n_strings, SkepBytes *bytes,
                          SkepBytes *lengths)
{
    SkepInput input = skep_input(plain->data, plain->size);
    SkepString strings[ORC_LONGEST_RUN];
    for (size_t done = 0; done < n_strings; done += ORC_LONGEST_RUN) {
        size_t count = MIN(n_strings - done, ORC_LONGEST_RUN);
        skep_plain_strings_walk(&input, count, NULL, count, strings);
        append_strings(bytes, lengths, strings, count);
    }
}

static void encode_strings(OrcColumnWriter *column, DictionaryBuilder *dictionary)
{
    SkepBytes *streams = column->streams;
    if (!skep_dictionary_build(dictionary, &column->strings, column->n_values, 0)) {
        split_strings(&column->strings, column->n_values, &streams[ORC_DATA], &streams[ORC_LENGTH]);
        return;
    }
    column->encoding = ORC_DICTIONARY_V2;
    column->dictionary_size = dictionary->n_entries;
    split_strings(&dictionary->entries, dictionary->n_entries, &streams[ORC_DICTIONARY_DATA],
                  &streams[ORC_LENGTH]);
    int64_t run[ORC_LONGEST_RUN];
    for (size_t done = 0; done < column->n_values; done += ORC_LONGEST_RUN) {
        size_t count = MIN(column->n_values - done, ORC_LONGEST_RUN);
        for (size_t i = 0; i < count; i++)
            run[i] = ((const uint32_t *) dictionary->codes.data)[done + i];
        skep_orc_write_integers(&streams[ORC_DATA], run, count, false);
    }
}

void skep_orc_column_encode(OrcColumnWriter *column, DictionaryBuilder *dictionary)
{
    const SkepType *type = column->type;
    bool has_integers = type->physical != SKEP_PHYSICAL_INT8 && !skep_type_is_floating(type) &&
                        type->id != SKEP_TYPE_STRUCT;
    column->encoding = has_integers ? ORC_DIRECT_V2 : ORC_DIRECT;
    if (column->has_null)
        encode_booleans(&column->streams[ORC_PRESENT]);
    else
        column->streams[ORC_PRESENT].size = 0;
    if (type->id == SKEP_TYPE_BOOLEAN)
        encode_booleans(&column->streams[ORC_DATA]);
    if (may_get_dictionary(column))
        encode_strings(column, dictionary);
    if (column->n_values > 0)
        skep_dictionary_note_outcome(&column->luck, column->encoding == ORC_DICTIONARY_V2);
}
