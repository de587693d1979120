/* scalar_reader.c - the values of an ORC column that is not nested. */
#include "storage/formats/julian.h"
#include "storage/formats/orc/column_reader.h"
#include "types/calendar.h"
#include "types/decimal.h"

#define NANOS_PER_MILLI 1000000

static OrcStream *open_stream(const OrcStripeReader *stripe, const OrcColumnLayout *layout,
                              OrcStreamKind kind)
{
    return skep_orc_stream_new(stripe->arena, stripe->footer, stripe->file, layout->offsets[kind],
                               layout->sizes[kind]);
}

OrcRuns *skep_orc_open_runs(const OrcStripeReader *stripe, const OrcColumnLayout *layout,
                            OrcStreamKind kind, bool of_bytes, bool is_signed)
{
    OrcRuns *runs = skep_new(stripe->arena, OrcRuns);
    runs->stream = open_stream(stripe, layout, kind);
    runs->kind = layout->encoding >= ORC_DIRECT_V2 ? ORC_RUNS_V2 : ORC_RUNS_V1;
    if (of_bytes)
        runs->kind = ORC_RUNS_OF_BYTES;
    runs->is_signed = is_signed;
    return runs;
}

int64_t *skep_orc_take_integers(OrcRuns *runs, size_t n_values, SkepArena *arena, GError **error)
{
    int64_t *values = skep_arena_try_alloc(arena, n_values * sizeof(int64_t), error);
    return values != NULL && skep_orc_read_integers(runs, values, n_values, error) ? values : NULL;
}

int64_t *skep_orc_take_lengths(OrcRuns *runs, size_t n_values, SkepArena *arena, size_t *total,
                               GError **error)
{
    int64_t *lengths = skep_orc_take_integers(runs, n_values, arena, error);
    uint64_t sum = 0, all = 0;
    for (size_t i = 0; lengths != NULL && i < n_values; i++) {
        sum += (uint64_t) lengths[i];
        all |= (uint64_t) lengths[i];
    }
    *total = sum;
    return (sum | all) <= INT32_MAX || skep_orc_fail_stream(error) ? lengths : NULL;
}

static bool read_strings(const OrcColumnReader *reader, size_t n_values, SkepArena *arena,
                         SkepVector *out, GError **error)
{
    size_t total;
    SkepInput bytes;
    const int64_t *lengths =
        skep_orc_take_lengths(reader->secondary, n_values, arena, &total, error);
    if (lengths == NULL || !skep_orc_stream_take(reader->data, total, &bytes, error))
        return false;
    SkepString *strings = out->data = skep_new_unset(arena, SkepString, n_values);
    out->ascii = skep_bytes_are_ascii(bytes.next, total);
    const char *next = (const char *) bytes.next;
    bool is_padded = reader->column->kind == ORC_CHAR;
    for (size_t i = 0; i < n_values; next += lengths[i++]) {
        size_t length = (size_t) lengths[i];
        while (is_padded && length > 0 && next[length - 1] == ' ')
            length--;
        strings[i] = skep_string(next, length);
    }
    return true;
}

static bool open_strings(OrcColumnReader *reader, const OrcColumnLayout *layout, GError **error)
{
    const OrcStripeReader *stripe = reader->stripe;
    bool coded = layout->encoding == ORC_DICTIONARY || layout->encoding == ORC_DICTIONARY_V2;
    reader->secondary = skep_orc_open_runs(stripe, layout, ORC_LENGTH, false, false);
    reader->data = open_stream(stripe, layout, coded ? ORC_DICTIONARY_DATA : ORC_DATA);
    if (!coded)
        return true;
    if (layout->dictionary_size > INT32_MAX)
        return skep_orc_fail_stream(error);
    SkepVector entries = { reader->wanted, .physical = SKEP_PHYSICAL_STRING };
    reader->integers = skep_orc_open_runs(stripe, layout, ORC_DATA, false, false);
    reader->dictionary = skep_new(stripe->arena, SkepColumnDictionary);
    return read_strings(reader, layout->dictionary_size, stripe->arena, &entries, error) &&
           skep_column_dictionary_init(reader->dictionary, stripe->arena, entries,
                                       layout->dictionary_size, error);
}

bool skep_orc_scalars_open(OrcColumnReader *reader, const OrcColumnLayout *layout, GError **error)
{
    const OrcStripeReader *stripe = reader->stripe;
    const SkepType *type = reader->column->type;
    OrcKind kind = reader->column->kind;
    if (type->physical == SKEP_PHYSICAL_STRING)
        return open_strings(reader, layout, error);
    bool has_scales =
        kind == ORC_DECIMAL && !(stripe->footer->has_short_decimals && skep_type_fits_word(type));
    if (has_scales || skep_type_is_floating(type))
        reader->data = open_stream(stripe, layout, ORC_DATA);
    else
        reader->integers = skep_orc_open_runs(stripe, layout, ORC_DATA, kind <= ORC_BYTE, true);
    if (kind == ORC_DECIMAL && !has_scales)
        reader->integers->kind = ORC_RUNS_V2;
    if (has_scales || type->id == SKEP_TYPE_TIMESTAMP)
        reader->secondary = skep_orc_open_runs(stripe, layout, ORC_SECONDARY, false, has_scales);
    return true;
}

static bool read_codes(OrcColumnReader *reader, size_t n_values, SkepArena *arena, SkepVector *out,
                       GError **error)
{
    const int64_t *wide = skep_orc_take_integers(reader->integers, n_values, arena, error);
    if (wide == NULL)
        return false;
    uint32_t *codes = skep_new_unset(arena, uint32_t, n_values);
    for (size_t i = 0; i < n_values; i++)
        codes[i] = (uint32_t) MIN((uint64_t) wide[i], UINT32_MAX);
    return skep_column_dictionary_look_up(reader->dictionary, arena, codes, n_values, out, error);
}

static SkepInt128 read_wide_varint(SkepInput *input)
{
    SkepUInt128 value = 0;
    for (unsigned shift = 0; shift < 128; shift += 7) {
        uint8_t byte = skep_input_byte(input);
        value |= (SkepUInt128) (byte & 0x7f) << shift;
        if (byte < 0x80)
            return (SkepInt128) ((value >> 1) ^ -(value & 1));
    }
    skep_input_fail(input);
    return 0;
}

/* Lengths vary too much for a loop, so a number of up to eight bytes is gathered by doubling. */
static inline SkepInt128 read_varint(SkepInput *input)
{
    uint64_t bits = skep_input_left(input) >= 8 ? skep_load64(input->next) : UINT64_MAX;
    uint64_t ends = ~bits & ORC_CONTINUATION_BITS;
    if (G_UNLIKELY(ends == 0))
        return read_wide_varint(input);
    input->next += __builtin_ctzll(ends) / 8 + 1;
    bits &= ends ^ (ends - 1);
    bits = (bits & 0x007f007f007f007f) | (bits & 0x7f007f007f007f00) >> 1;
    bits = (bits & 0x00003fff00003fff) | (bits & 0x3fff00003fff0000) >> 2;
    return skep_unzigzag((bits & 0x0fffffff) | (bits >> 32) << 28);
}

/* Each value has a scale of its own. */
static bool read_decimals(OrcColumnReader *reader, size_t n_values, SkepArena *arena,
                          SkepVector *out, GError **error)
{
    const SkepType *type = out->type;
    const int64_t *scales = skep_orc_take_integers(reader->secondary, n_values, arena, error);
    if (scales == NULL ||
        !skep_orc_stream_want(reader->data, n_values * ORC_LONGEST_DECIMAL, error))
        return false;
    skep_vector_init(out, arena, type, n_values);
    SkepInput input = reader->data->window;
    for (size_t i = 0; i < n_values; i++) {
        SkepInt128 value = read_varint(&input);
        bool fits = scales[i] == type->scale
                        ? skep_decimal_fits(value, type->precision)
                        : scales[i] >= -SKEP_MAX_PRECISION && scales[i] <= SKEP_MAX_PRECISION &&
                              skep_decimal_rescale(value, (int) scales[i], type, &value);
        if (!fits)
            return skep_fail_damaged(error, "A value in its column `%s` does not fit in %s.",
                                     reader->column->name, skep_type_sql(arena, type));
        if (out->physical == SKEP_PHYSICAL_INT64)
            ((int64_t *) out->data)[i] = (int64_t) value;
        else
            ((SkepInt128 *) out->data)[i] = value;
    }
    reader->data->window = input;
    return !input.failed || skep_orc_fail_stream(error);
}

/* The lowest three bits count the zeros, less one, that were cut off. */
static int64_t decode_nanoseconds(int64_t stored)
{
    int zeros = (int) (stored & 7);
    return (int32_t) (stored >> 3) * (zeros == 0 ? 1 : (int64_t) skep_powers_of_ten[zeros + 1]);
}

/* From the writer's instant to ours. */
static int64_t move_timestamp(const OrcColumnReader *reader, int64_t instant)
{
    const OrcStripeReader *stripe = reader->stripe;
    bool is_instant = reader->column->kind == ORC_INSTANT;
    const SkepTimeZone *zone = is_instant ? skep_time_zone_utc() : stripe->writer_zone;
    if (stripe->footer->julian)
        instant = skep_julian_rebase_instant(instant, zone);
    if (reader->wanted->id == SKEP_TYPE_TIMESTAMP_NTZ)
        return skep_time_zone_to_local(zone, instant);
    if (is_instant || stripe->footer->from_spark || zone == stripe->reader_zone)
        return instant;
    return skep_time_zone_to_instant(stripe->reader_zone, skep_time_zone_to_local(zone, instant));
}

static bool finish_timestamps(OrcColumnReader *reader, int64_t *values, size_t n_values,
                              SkepArena *arena, GError **error)
{
    const int64_t *stored = skep_orc_take_integers(reader->secondary, n_values, arena, error);
    if (stored == NULL)
        return false;
    int64_t epoch = ORC_EPOCH_SECONDS * SKEP_MICROS_PER_SECOND;
    if (reader->column->kind == ORC_TIMESTAMP)
        epoch = skep_time_zone_to_instant(reader->stripe->writer_zone, epoch);
    for (size_t i = 0; i < n_values; i++) {
        int64_t nanoseconds = decode_nanoseconds(stored[i]);
        int64_t instant = epoch + values[i] * SKEP_MICROS_PER_SECOND;
        /* Before 1970, writers cut milliseconds off towards zero. */
        if (instant < 0 && nanoseconds >= NANOS_PER_MILLI)
            instant -= SKEP_MICROS_PER_SECOND;
        values[i] = move_timestamp(reader, instant + skep_floor_divide(nanoseconds, 1000));
    }
    return true;
}

static bool read_integers(OrcColumnReader *reader, size_t n_values, SkepArena *arena,
                          SkepVector *out, GError **error)
{
    int64_t *values = out->data = skep_orc_take_integers(reader->integers, n_values, arena, error);
    if (values == NULL)
        return false;
    if (out->type->id == SKEP_TYPE_TIMESTAMP)
        return finish_timestamps(reader, values, n_values, arena, error);
    if (out->physical == SKEP_PHYSICAL_INT64)
        return true;
    skep_vector_init(out, arena, out->type, n_values);
    if (out->physical != SKEP_PHYSICAL_INT32) {
        for (size_t i = 0; i < n_values; i++)
            skep_vector_set_integer(out, i, values[i]);
        return true;
    }
    int32_t *narrow = out->data;
    for (size_t i = 0; i < n_values; i++)
        narrow[i] = (int32_t) values[i];
    bool rebases = out->type->id == SKEP_TYPE_DATE && reader->stripe->footer->julian;
    for (size_t i = 0; rebases && i < n_values; i++) {
        if (narrow[i] < SKEP_FIRST_GREGORIAN_DAY)
            narrow[i] = skep_julian_rebase_days(narrow[i]);
    }
    return true;
}

static bool read_stored(OrcColumnReader *reader, size_t n_values, SkepArena *arena, SkepVector *out,
                        GError **error)
{
    const SkepType *type = reader->column->type;
    *out = (SkepVector){ type, .physical = type->physical };
    if (type->physical == SKEP_PHYSICAL_STRING)
        return read_strings(reader, n_values, arena, out, error);
    if (type->id == SKEP_TYPE_BOOLEAN) {
        out->data = skep_arena_alloc(arena, n_values);
        return skep_orc_read_booleans(reader->integers, out->data, n_values, error);
    }
    if (reader->integers != NULL)
        return read_integers(reader, n_values, arena, out, error);
    if (type->id == SKEP_TYPE_DECIMAL)
        return read_decimals(reader, n_values, arena, out, error);
    SkepInput bytes;
    size_t size = n_values * skep_physical_size(type->physical);
    if (!skep_orc_stream_take(reader->data, size, &bytes, error))
        return false;
    out->data = skep_arena_copy(arena, bytes.next, size);
    return true;
}

bool skep_orc_scalars_read(OrcColumnReader *reader, size_t n_values, SkepArena *arena,
                           SkepVector *out, GError **error)
{
    if (reader->dictionary != NULL)
        return read_codes(reader, n_values, arena, out, error);
    return read_stored(reader, n_values, arena, out, error) &&
           skep_column_convert(arena, out, n_values, reader->wanted, error);
}
