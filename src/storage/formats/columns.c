/* columns.c - what the columnar formats share in making a table's vectors from a file's values. */
#include "storage/formats/columns.h"

#include "base/names.h"
#include "storage/formats/bytes.h"
#include "types/calendar.h"
#include "types/decimal.h"
#include "vector/selection.h"

static bool is_exact(const SkepType *type)
{
    return skep_type_is_integral(type) || type->id == SKEP_TYPE_DECIMAL;
}

bool skep_column_can_convert(const SkepType *stored, const SkepType *wanted)
{
    if (stored->id == wanted->id && wanted->id != SKEP_TYPE_DECIMAL)
        return true;
    switch (wanted->id) {
    case SKEP_TYPE_TINYINT:
    case SKEP_TYPE_SMALLINT:
    case SKEP_TYPE_INT:
    case SKEP_TYPE_BIGINT:
        return skep_type_is_integral(stored);
    case SKEP_TYPE_DECIMAL:
        return is_exact(stored) && stored->scale <= wanted->scale;
    case SKEP_TYPE_DOUBLE:
        return stored->id == SKEP_TYPE_FLOAT ||
               (skep_type_is_integral(stored) && stored->id != SKEP_TYPE_BIGINT);
    case SKEP_TYPE_STRING:
    case SKEP_TYPE_BINARY:
        return stored->id == SKEP_TYPE_STRING || stored->id == SKEP_TYPE_BINARY;
    case SKEP_TYPE_DATE:
    case SKEP_TYPE_YEAR_MONTH:
        return stored->id == SKEP_TYPE_INT;
    case SKEP_TYPE_DAY_TIME:
    case SKEP_TYPE_TIME:
        return stored->id == SKEP_TYPE_BIGINT;
    case SKEP_TYPE_TIMESTAMP:
        return stored->id == SKEP_TYPE_TIMESTAMP_NTZ;
    case SKEP_TYPE_TIMESTAMP_NTZ:
        return stored->id == SKEP_TYPE_TIMESTAMP || stored->id == SKEP_TYPE_DATE;
    default:
        return false;
    }
}

static SkepInt128 conversion_factor(const SkepType *stored, const SkepType *wanted)
{
    if (wanted->id == SKEP_TYPE_DECIMAL)
        return skep_powers_of_ten[wanted->scale - stored->scale];
    bool adds_time = stored->id == SKEP_TYPE_DATE && wanted->id == SKEP_TYPE_TIMESTAMP_NTZ;
    return adds_time ? SKEP_MICROS_PER_DAY : 1;
}

bool skep_column_keeps_integers(const SkepType *stored, const SkepType *wanted)
{
    return skep_type_fits_word(stored) && skep_type_fits_word(wanted) &&
           skep_column_can_convert(stored, wanted) && conversion_factor(stored, wanted) == 1;
}

static bool integer_fits(SkepInt128 value, const SkepType *type)
{
    if (type->id == SKEP_TYPE_DECIMAL)
        return skep_decimal_fits(value, type->precision);
    SkepInt128 sign = value >> (8 * skep_physical_size(type->physical) - 1);
    return sign == 0 || sign == -1;
}

static bool is_already(const SkepType *stored, const SkepType *wanted)
{
    if (stored->physical != wanted->physical)
        return false;
    return wanted->id != SKEP_TYPE_DECIMAL ||
           (stored->id == SKEP_TYPE_DECIMAL && stored->scale == wanted->scale &&
            stored->precision <= wanted->precision);
}

bool skep_column_convert(SkepArena *arena, SkepVector *vector, size_t n_values,
                         const SkepType *wanted, GError **error)
{
    const SkepVector stored = *vector;
    vector->type = wanted;
    if (is_already(stored.type, wanted))
        return true;
    skep_vector_init(vector, arena, wanted, n_values);
    if (wanted->id == SKEP_TYPE_DOUBLE) {
        bool exact = is_exact(stored.type);
        for (size_t i = 0; i < n_values; i++)
            ((double *) vector->data)[i] =
                exact ? (double) skep_vector_integer(&stored, i) : skep_vector_double(&stored, i);
        return true;
    }
    SkepInt128 factor = conversion_factor(stored.type, wanted);
    for (size_t i = 0; i < n_values; i++) {
        __int128 value = skep_vector_int128(&stored, i);
        if ((factor != 1 && __builtin_mul_overflow(value, factor, &value)) ||
            !integer_fits(value, wanted))
            return skep_fail_damaged(error, "It holds a value of type %s that does not fit in %s.",
                                     skep_type_sql(arena, stored.type),
                                     skep_type_sql(arena, wanted));
        skep_vector_set_integer(vector, i, value);
    }
    return true;
}

bool skep_fail_column_type(SkepArena *arena, const char *name, const SkepType *stored,
                           const SkepType *wanted, GError **error)
{
    return skep_fail(error, SKEP_ERROR_FAILED_READ_FILE__PARQUET_COLUMN_DATA_TYPE_MISMATCH,
                     "Its column %s is of type %s, which cannot be read as %s.",
                     skep_identifier_quote(arena, name), skep_type_sql(arena, stored),
                     skep_type_sql(arena, wanted));
}

bool skep_column_find(const SkepType *structure, const char *name, size_t *index, GError **error)
{
    for (*index = 0; *index < structure->n_fields; (*index)++) {
        if (strcmp(structure->fields[*index].name, name) == 0)
            return true;
    }
    for (size_t i = 0; i < structure->n_fields; i++) {
        if (!skep_identifier_equal(structure->fields[i].name, name))
            continue;
        if (*index < structure->n_fields)
            return skep_fail_damaged(error, "Its columns `%s` and `%s` both match `%s`.",
                                     structure->fields[*index].name, structure->fields[i].name,
                                     name);
        *index = i;
    }
    return true;
}

static void make_null(SkepArena *arena, SkepVector *vector, size_t n_slots)
{
    vector->valid = skep_new_array(arena, uint64_t, skep_bitmap_words(n_slots));
    memset(vector->data, 0, n_slots * skep_physical_size(vector->physical));
    for (size_t i = 0; i < vector->type->n_fields; i++)
        make_null(arena, &vector->children[i], n_slots);
}

SkepVector skep_column_of_nulls(SkepArena *arena, const SkepType *type, size_t n_slots)
{
    SkepVector vector;
    skep_vector_init(&vector, arena, type, n_slots);
    make_null(arena, &vector, n_slots);
    return vector;
}

SKEP_SIMD size_t skep_count_present(const uint8_t *present, size_t n_slots)
{
    uint32_t count = 0;
    for (size_t i = 0; i < n_slots; i++)
        count += present[i];
    return count;
}

void skep_column_set_present(SkepArena *arena, SkepVector *vector, const uint8_t *present,
                             size_t n_slots)
{
    if (memchr(present, 0, n_slots) == NULL)
        return;
    vector->valid = skep_new_unset(arena, uint64_t, skep_bitmap_words(n_slots));
    skep_mask_to_bits(present, n_slots, vector->valid);
}

/* An absent slot takes the next value, which saves a branch; those past the last value are zero. */
static SKEP_ALWAYS_INLINE void spread_items(uint8_t *to, const uint8_t *from, size_t size,
                                            size_t n_values, const uint8_t *present, size_t n_slots)
{
    size_t slot = 0;
    for (size_t next = 0; next < n_values; slot++) {
        memcpy(to + slot * size, from + next * size, size);
        next += present[slot];
    }
    memset(to + slot * size, 0, (n_slots - slot) * size);
}

static void *spread(SkepArena *arena, const void *from, size_t size, size_t n_values,
                    const uint8_t *present, size_t n_slots)
{
    uint8_t *to = skep_arena_alloc(arena, n_slots * size);
    if (size == 4)
        spread_items(to, from, 4, n_values, present, n_slots);
    else if (size == 8)
        spread_items(to, from, 8, n_values, present, n_slots);
    else if (size == 16)
        spread_items(to, from, 16, n_values, present, n_slots);
    else
        spread_items(to, from, size, n_values, present, n_slots);
    return to;
}

SKEP_SIMD static void replace_absent(uint32_t *restrict codes, const uint8_t *restrict present,
                                     size_t n_slots, uint32_t null_code)
{
    for (size_t i = 0; i < n_slots; i++)
        codes[i] = present[i] ? codes[i] : null_code;
}

void skep_column_spread(SkepArena *arena, SkepVector *vector, size_t n_values,
                        const uint8_t *present, size_t n_slots)
{
    if (n_values == n_slots)
        return;
    if (vector->codes == NULL) {
        size_t size = skep_physical_size(vector->physical);
        vector->data = spread(arena, vector->data, size, n_values, present, n_slots);
        skep_column_set_present(arena, vector, present, n_slots);
        return;
    }
    uint32_t *codes = spread(arena, vector->codes, sizeof(uint32_t), n_values, present, n_slots);
    replace_absent(codes, present, n_slots, vector->dictionary->n_slots - 1);
    vector->codes = codes;
}

static uint8_t measure_magnitude(const int64_t *words, size_t n_words)
{
    uint64_t all = 1;
    for (size_t i = 0; i < n_words; i++)
        all |= (uint64_t) (words[i] ^ (words[i] >> 63));
    return (uint8_t) skep_bit_width(all);
}

bool skep_column_dictionary_init(SkepColumnDictionary *dictionary, SkepArena *arena,
                                 SkepVector entries, size_t n_entries, GError **error)
{
    if (skep_type_fits_word(entries.type))
        entries.magnitude_bits =
            measure_magnitude(skep_vector_words(arena, &entries, n_entries), n_entries);
    if (entries.physical == SKEP_PHYSICAL_STRING) {
        SkepString *strings =
            skep_arena_try_alloc(arena, (n_entries + 1) * sizeof(SkepString), error);
        if (strings == NULL)
            return false;
        entries.data = memcpy(strings, entries.data, n_entries * sizeof(SkepString));
        strings[n_entries] = skep_string("", 0);
        skep_vector_set_null(&entries, arena, n_entries + 1, n_entries);
    }
    *dictionary = (SkepColumnDictionary){
        .entries = entries,
        .identity = { .id = skep_dictionary_new_id(), .n_slots = (uint32_t) n_entries + 1 },
        .n_entries = (uint32_t) n_entries,
    };
    return true;
}

SKEP_SIMD static uint32_t largest_code(const uint32_t *codes, size_t n_codes)
{
    uint32_t largest = 0;
    for (size_t i = 0; i < n_codes; i++)
        largest = MAX(largest, codes[i]);
    return largest;
}

bool skep_column_dictionary_look_up(const SkepColumnDictionary *dictionary, SkepArena *arena,
                                    const uint32_t *codes, size_t n_codes, SkepVector *out,
                                    GError **error)
{
    if (n_codes > 0 && largest_code(codes, n_codes) >= dictionary->n_entries)
        return skep_fail_damaged(error, "A value lies outside its column's dictionary.");
    *out = dictionary->entries;
    if (out->physical == SKEP_PHYSICAL_STRING) {
        out->codes = codes;
        out->dictionary = &dictionary->identity;
        return true;
    }
    size_t size = skep_physical_size(out->physical);
    out->data = skep_arena_alloc(arena, n_codes * size);
    skep_gather(out->data, dictionary->entries.data, size, codes, n_codes);
    return true;
}
