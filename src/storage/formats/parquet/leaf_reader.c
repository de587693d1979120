/* leaf_reader.c - reads one column chunk, front to back.
 *
 * A read takes a part from each page that it spans. A part is made from the values that are
 * present and picked, which are converted first and then spread among the NULLs. */
#include "storage/formats/parquet/leaf_reader.h"

#include "storage/formats/columns.h"
#include "storage/formats/parquet/encodings.h"
#include "storage/formats/parquet/hybrid.h"
#include "storage/formats/parquet/pages.h"
#include "storage/formats/plain_strings.h"
#include "vector/selection.h"

/* With fewer picks than one in so many, codes are unpacked one by one. */
#define SPARSE_PICKS 48
#define MOST_ENTRIES ((size_t) INT32_MAX)

typedef enum {
    SOURCE_ARRAY,
    SOURCE_STRINGS, /* PLAIN */
    SOURCE_CODES,
} ValueSource;

struct ParquetLeafReader {
    SkepArena *arena;
    const ParquetField *field;
    ParquetConversion conversion;
    ParquetPageReader pages;
    bool has_dictionary;
    SkepColumnDictionary dictionary;
    int64_t entries_left; /* in pages that were not reached yet */
    uint64_t next_row;

    ParquetPage page;
    size_t page_left;   /* entries that were neither read nor skipped */
    size_t page_passed; /* entries that the decoders are past */
    bool loaded;
    SkepArena *page_arena;
    bool lent;          /* the read at hand has strings that point into `page_arena` */
    GPtrArray *retired; /* earlier pages' arenas, of which that is true too */

    HybridReader definitions;
    const uint8_t *repetitions; /* of the whole page */
    ValueSource source;
    SkepInput values;
    HybridReader codes;
};

/* The values of a read, in a part for each page. */
typedef struct {
    SkepVector *vectors;
    size_t *lengths;
    size_t n;
} Parts;

static void close_reader(void *data)
{
    ParquetLeafReader *reader = data;
    skep_parquet_pages_clear(&reader->pages);
    skep_arena_free(reader->page_arena);
    g_ptr_array_unref(reader->retired);
}

ParquetLeafReader *skep_parquet_leaf_new(SkepArena *arena, const SkepReadRequest *request,
                                         size_t row_group, const ParquetField *field,
                                         const SkepType *wanted, GError **error)
{
    const ParquetFooter *footer = (const ParquetFooter *) request->footer;
    const ParquetChunk *chunk = &footer->chunks[row_group][field->leaf];
    ParquetLeafReader *reader = skep_new(arena, ParquetLeafReader);
    if (!skep_parquet_conversion_init(&reader->conversion, request, field, wanted, error))
        return NULL;
    reader->arena = arena;
    reader->field = field;
    reader->entries_left = chunk->n_entries;
    reader->page_arena = skep_arena_new(arena->memory);
    reader->retired = g_ptr_array_new_with_free_func((GDestroyNotify) skep_arena_free);
    skep_parquet_pages_init(&reader->pages, request, chunk, field->element);
    return skep_arena_own(arena, reader, close_reader);
}

static bool fail_page(const ParquetLeafReader *reader, GError **error)
{
    return skep_fail_damaged(error, "A page of its column `%s` is damaged.", reader->field->name);
}

static bool read_body(ParquetLeafReader *reader, SkepArena *arena, SkepInput *body, GError **error)
{
    uint8_t *bytes = skep_arena_try_alloc(arena, reader->page.size, error);
    if (bytes == NULL)
        return false;
    *body = skep_input(bytes, reader->page.size);
    return skep_parquet_load_page(&reader->pages, &reader->page, bytes, error);
}

static bool load_dictionary(ParquetLeafReader *reader, GError **error)
{
    const ParquetElement *element = reader->field->element;
    size_t n_entries = reader->page.n_entries;
    SkepInput body, stored;
    SkepVector entries;
    if (reader->has_dictionary)
        return fail_page(reader, error);
    if (!read_body(reader, reader->arena, &body, error) ||
        !skep_parquet_decode(reader->arena, element, PARQUET_PLAIN, body, n_entries, &stored,
                             error))
        return false;
    if (skep_input_left(&stored) != n_entries * skep_parquet_value_size(element))
        return fail_page(reader, error);
    if (!skep_parquet_convert(&reader->conversion, reader->arena, (void *) stored.next, n_entries,
                              &entries, error))
        return false;
    entries.ascii = entries.physical == SKEP_PHYSICAL_STRING &&
                    skep_bytes_are_ascii(body.next, skep_input_left(&body));
    reader->has_dictionary = true;
    return skep_column_dictionary_init(&reader->dictionary, reader->arena, entries, n_entries,
                                       error);
}

/* Moves on to a page that has entries left, without loading it. */
static bool find_entries(ParquetLeafReader *reader, GError **error)
{
    while (reader->page_left == 0) {
        if (!skep_parquet_next_page(&reader->pages, &reader->page, error))
            return false;
        if (reader->page.type == PARQUET_DICTIONARY_PAGE) {
            if (!load_dictionary(reader, error))
                return false;
            continue;
        }
        reader->page_left = reader->page.n_entries;
        reader->entries_left -= (int64_t) reader->page_left;
        reader->page_passed = 0;
        reader->loaded = false;
    }
    return true;
}

/* The deprecated BIT_PACKED levels put the highest bit first. They become one packed run. */
static bool repack_levels(ParquetLeafReader *reader, SkepInput *body, HybridReader *levels,
                          GError **error)
{
    size_t n_bits = reader->page.n_entries * levels->width;
    SkepInput stored = skep_input_take(body, (n_bits + 7) / 8);
    if (stored.failed)
        return fail_page(reader, error);
    uint8_t *packed = skep_new_array(reader->page_arena, uint8_t, (n_bits + 7) / 8);
    for (size_t from = 0; from < n_bits; from++) {
        size_t place = from % levels->width;
        size_t to = from - place + (levels->width - 1 - place);
        packed[to / 8] |= ((stored.next[from / 8] >> (7 - from % 8)) & 1) << (to % 8);
    }
    levels->packed = packed;
    levels->run_left = reader->page.n_entries;
    return true;
}

static bool open_levels(ParquetLeafReader *reader, SkepInput *body, uint8_t highest,
                        ParquetEncoding encoding, size_t second_version_size, HybridReader *levels,
                        GError **error)
{
    *levels = (HybridReader){ .width = skep_bit_width(highest) };
    if (reader->page.type == PARQUET_DATA_PAGE_V2)
        levels->input = skep_input_take(body, second_version_size);
    else if (highest > 0 && encoding == PARQUET_BIT_PACKED)
        return repack_levels(reader, body, levels, error);
    else if (highest > 0)
        levels->input = skep_input_take(body, skep_input_fixed(body, sizeof(uint32_t)));
    if (highest == 0)
        levels->run_left = reader->page.n_entries;
    return !body->failed || fail_page(reader, error);
}

static bool open_values(ParquetLeafReader *reader, SkepInput body, GError **error)
{
    const ParquetElement *element = reader->field->element;
    ParquetEncoding encoding = reader->page.encoding;
    if (encoding == PARQUET_PLAIN_DICTIONARY || encoding == PARQUET_RLE_DICTIONARY) {
        unsigned width = skep_input_byte(&body);
        reader->source = SOURCE_CODES;
        reader->codes = (HybridReader){ body, width };
        return (reader->has_dictionary && width <= 32) || fail_page(reader, error);
    }
    if (encoding == PARQUET_PLAIN && element->type == PARQUET_BYTE_ARRAY) {
        reader->source = SOURCE_STRINGS;
        reader->values = body;
        return true;
    }
    reader->source = SOURCE_ARRAY;
    return skep_parquet_decode(reader->page_arena, element, encoding, body, reader->page.n_entries,
                               &reader->values, error);
}

static bool load_page(ParquetLeafReader *reader, GError **error)
{
    if (reader->loaded)
        return true;
    if (reader->lent) {
        g_ptr_array_add(reader->retired, reader->page_arena);
        reader->page_arena = skep_arena_new(reader->arena->memory);
        reader->lent = false;
    }
    skep_arena_reset(reader->page_arena);
    const ParquetPage *page = &reader->page;
    const ParquetField *field = reader->field;
    SkepInput body;
    HybridReader repetitions;
    if (!read_body(reader, reader->page_arena, &body, error) ||
        !open_levels(reader, &body, field->slot_repetition, page->repetition_encoding,
                     page->repetitions_size, &repetitions, error) ||
        !open_levels(reader, &body, field->definition, page->definition_encoding,
                     page->definitions_size, &reader->definitions, error))
        return false;
    if (field->slot_repetition > 0) {
        uint8_t *levels = skep_arena_try_alloc(reader->page_arena, page->n_entries, error);
        if (levels == NULL)
            return false;
        if (!skep_hybrid_read_bytes(&repetitions, levels, page->n_entries))
            return fail_page(reader, error);
        reader->repetitions = levels;
    }
    reader->loaded = true;
    return open_values(reader, body, error);
}

static bool pick_codes(HybridReader *reader, size_t n_values, const uint32_t *picks, size_t n_picks,
                       uint32_t *codes)
{
    if (picks != NULL && n_picks * SPARSE_PICKS < n_values) {
        size_t passed = 0;
        for (size_t i = 0; i < n_picks; passed = picks[i++] + 1) {
            if (!skep_hybrid_skip(reader, picks[i] - passed) ||
                !skep_hybrid_read(reader, codes + i, 1))
                return false;
        }
        return skep_hybrid_skip(reader, n_values - passed);
    }
    if (!skep_hybrid_read(reader, codes, n_values))
        return false;
    for (size_t i = 0; picks != NULL && i < n_picks; i++)
        codes[i] = codes[picks[i]];
    return true;
}

static SKEP_ALWAYS_INLINE void pick_items(uint8_t *to, const uint8_t *from, size_t size,
                                          const uint32_t *picks, size_t n_picks)
{
    for (size_t i = 0; i < n_picks; i++)
        memcpy(to + i * size, from + picks[i] * size, size);
}

/* Values in a page are not aligned, so they are copied even when all are picked. */
static void pick_stored(uint8_t *to, const uint8_t *from, size_t size, const uint32_t *picks,
                        size_t n_picks)
{
    if (picks == NULL)
        memcpy(to, from, n_picks * size);
    else if (size == 4)
        pick_items(to, from, 4, picks, n_picks);
    else if (size == 8)
        pick_items(to, from, 8, picks, n_picks);
    else
        pick_items(to, from, size, picks, n_picks);
}

/* Passes the page's next `n_values`, and gives those that `picks` lists, or all for NULL. */
static bool read_values(ParquetLeafReader *reader, size_t n_values, const uint32_t *picks,
                        size_t n_picks, SkepArena *arena, SkepVector *out, GError **error)
{
    if (reader->source == SOURCE_CODES) {
        uint32_t *codes =
            skep_arena_try_alloc(arena, (n_values + HYBRID_SLACK) * sizeof(uint32_t), error);
        if (codes == NULL)
            return false;
        if (!pick_codes(&reader->codes, n_values, picks, n_picks, codes))
            return fail_page(reader, error);
        return skep_column_dictionary_look_up(&reader->dictionary, arena, codes, n_picks, out,
                                              error);
    }
    size_t size = skep_parquet_value_size(reader->field->element);
    void *stored = skep_arena_try_alloc(arena, n_picks * size, error);
    if (stored == NULL)
        return false;
    const uint8_t *start = reader->values.next;
    if (reader->source == SOURCE_STRINGS) {
        if (!skep_plain_strings_walk(&reader->values, n_values, picks, n_picks, stored))
            return fail_page(reader, error);
    } else {
        if (skep_input_take(&reader->values, n_values * size).failed)
            return fail_page(reader, error);
        pick_stored(stored, start, size, picks, n_picks);
    }
    if (!skep_parquet_convert(&reader->conversion, arena, stored, n_picks, out, error))
        return false;
    reader->lent = out->physical == SKEP_PHYSICAL_STRING;
    out->ascii = reader->lent && reader->source == SOURCE_STRINGS && picks == NULL &&
                 skep_bytes_are_ascii(start, (size_t) (reader->values.next - start));
    return true;
}

static bool skip_values(ParquetLeafReader *reader, size_t n_values)
{
    if (reader->source == SOURCE_CODES)
        return skep_hybrid_skip(&reader->codes, n_values);
    if (reader->source == SOURCE_STRINGS)
        return skep_plain_strings_walk(&reader->values, n_values, skep_all_rows(), 0, NULL);
    size_t size = skep_parquet_value_size(reader->field->element);
    return !skep_input_take(&reader->values, n_values * size).failed;
}

/* Which of a top-level leaf's next entries have a value. The bits are not set if all do. */
typedef struct {
    size_t n_values;
    uint64_t bits[SKEP_VECTOR_SIZE / 64 + 1];
    uint32_t values_before[SKEP_VECTOR_SIZE / 64]; /* each word */
} Presence;

SKEP_SIMD static void count_values(Presence *presence, size_t n_entries)
{
    uint32_t count = 0;
    for (size_t word = 0; word < skep_bitmap_words(n_entries); word++) {
        presence->values_before[word] = count;
        count += (uint32_t) __builtin_popcountll(presence->bits[word]);
    }
    presence->n_values = count;
}

static bool read_presence(ParquetLeafReader *reader, size_t n_entries, Presence *presence)
{
    presence->n_values = n_entries;
    reader->page_passed += n_entries;
    if (skep_hybrid_skip_repeats(&reader->definitions, reader->field->definition, n_entries))
        return true;
    if (!skep_hybrid_read_bits(&reader->definitions, presence->bits, n_entries))
        return false;
    count_values(presence, n_entries);
    return true;
}

/* Brings the decoders past the entries that were skipped. */
static bool catch_up(ParquetLeafReader *reader)
{
    size_t position = reader->page.n_entries - reader->page_left;
    size_t n_skipped = 0;
    for (Presence presence; reader->page_passed < position; n_skipped += presence.n_values) {
        if (!read_presence(reader, MIN(position - reader->page_passed, SKEP_VECTOR_SIZE),
                           &presence))
            return false;
    }
    return skip_values(reader, n_skipped);
}

/* Turns picked entries into picked values, and says of each entry whether it has one. */
SKEP_SIMD static size_t pick_present(const Presence *presence, const uint32_t *entries,
                                     size_t n_entries, uint8_t *restrict present,
                                     uint32_t *restrict picks)
{
    size_t n_picks = 0;
    for (size_t i = 0; i < n_entries; i++) {
        uint32_t word = entries[i] / 64;
        uint64_t up_to_entry = presence->bits[word] << (63 - entries[i] % 64);
        picks[n_picks] = presence->values_before[word] + __builtin_popcountll(up_to_entry) - 1;
        n_picks += present[i] = up_to_entry >> 63;
    }
    return n_picks;
}

static bool read_flat_part(ParquetLeafReader *reader, size_t n_entries, const uint32_t *rows,
                           size_t n_rows, SkepArena *arena, SkepVector *out, GError **error)
{
    Presence presence;
    if (!load_page(reader, error))
        return false;
    if (!catch_up(reader) || !read_presence(reader, n_entries, &presence))
        return fail_page(reader, error);
    size_t n_values = presence.n_values, n_picks = n_values;
    if (n_values == n_entries)
        return read_values(reader, n_values, rows, n_rows, arena, out, error);
    uint8_t present[SKEP_VECTOR_SIZE];
    uint32_t picks[SKEP_VECTOR_SIZE];
    if (rows != NULL)
        n_picks = pick_present(&presence, rows, n_rows, present, picks);
    else
        skep_bits_to_mask(presence.bits, n_rows, present);
    if (!read_values(reader, n_values, rows ? picks : NULL, n_picks, arena, out, error))
        return false;
    skep_column_spread(arena, out, n_picks, present, n_rows);
    return true;
}

static SkepVector *add_part(SkepArena *arena, Parts *parts, size_t length)
{
    parts->vectors = skep_arena_grow_array(arena, parts->vectors, parts->n, sizeof(SkepVector));
    parts->lengths = skep_arena_grow_array(arena, parts->lengths, parts->n, sizeof(size_t));
    parts->lengths[parts->n] = length;
    return &parts->vectors[parts->n++];
}

static SkepVector join_parts(SkepArena *arena, const SkepType *type, Parts parts, size_t length)
{
    if (parts.n == 1)
        return parts.vectors[0];
    bool coded = parts.n > 0;
    for (size_t i = 0; i < parts.n; i++)
        coded &= parts.vectors[i].codes != NULL;
    if (!coded)
        return skep_vector_concatenate(arena, type, parts.vectors, parts.lengths, parts.n);
    SkepVector joined = parts.vectors[0];
    uint32_t *codes = skep_new_unset(arena, uint32_t, length);
    joined.codes = codes;
    for (size_t i = 0; i < parts.n; codes += parts.lengths[i++])
        memcpy(codes, parts.vectors[i].codes, parts.lengths[i] * sizeof(uint32_t));
    return joined;
}

static void start_read(ParquetLeafReader *reader)
{
    reader->lent = false;
    if (reader->retired->len > 0)
        g_ptr_array_set_size(reader->retired, 0);
}

static bool skip_to_row(ParquetLeafReader *reader, uint64_t row, GError **error)
{
    while (reader->next_row < row) {
        if (!find_entries(reader, error))
            return false;
        size_t count = MIN(reader->page_left, row - reader->next_row);
        reader->page_left -= count;
        reader->next_row += count;
    }
    return true;
}

/* The listed rows below `end`, counted from `start`. */
static const uint32_t *rows_within(SkepArena *arena, const uint32_t *rows, size_t *n_rows,
                                   size_t start, size_t end)
{
    while (*n_rows > 0 && rows[*n_rows - 1] >= end)
        (*n_rows)--;
    if (start == 0)
        return rows;
    uint32_t *shifted = skep_new_unset(arena, uint32_t, *n_rows);
    for (size_t i = 0; i < *n_rows; i++)
        shifted[i] = rows[i] - (uint32_t) start;
    return shifted;
}

bool skep_parquet_leaf_read_flat(ParquetLeafReader *reader, uint64_t first_row, size_t length,
                                 const uint32_t *rows, size_t n_rows, SkepArena *arena,
                                 SkepVector *out, GError **error)
{
    start_read(reader);
    Parts parts = { 0 };
    for (size_t start = 0, n_done = 0; n_done < n_rows;) {
        if (!skip_to_row(reader, first_row + start, error) || !find_entries(reader, error))
            return false;
        size_t end = MIN(length, start + reader->page_left);
        size_t n_picked = rows != NULL ? n_rows - n_done : end - start;
        const uint32_t *picked =
            rows != NULL ? rows_within(arena, rows + n_done, &n_picked, start, end) : NULL;
        if (n_picked > 0 && !read_flat_part(reader, end - start, picked, n_picked, arena,
                                            add_part(arena, &parts, n_picked), error))
            return false;
        n_done += n_picked;
        start = end;
    }
    *out = join_parts(arena, reader->conversion.wanted, parts, n_rows);
    return true;
}

/* How many of the page's next entries belong to the rows at hand; *n_rows of them are yet to
 * start. A row may go on in the next page. */
static size_t measure_rows(const ParquetLeafReader *reader, size_t *n_rows)
{
    if (reader->field->slot_repetition == 0) {
        size_t count = MIN(*n_rows, reader->page_left);
        *n_rows -= count;
        return count;
    }
    const uint8_t *repetitions = reader->repetitions + reader->page.n_entries - reader->page_left;
    size_t count = 0;
    for (; count < reader->page_left && (repetitions[count] != 0 || *n_rows > 0); count++)
        *n_rows -= repetitions[count] == 0;
    return count;
}

static bool read_levels(ParquetLeafReader *reader, size_t count, SkepBytes *repetitions,
                        SkepBytes *definitions, size_t *n_values, GError **error)
{
    if (definitions->size + count > MOST_ENTRIES)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED, "Its column `%s` has too long lists.",
                         reader->field->name);
    if (reader->field->slot_repetition > 0)
        skep_bytes_append(repetitions,
                          reader->repetitions + reader->page.n_entries - reader->page_left, count);
    else
        memset(skep_bytes_extend(repetitions, count), 0, count);
    uint8_t *levels = skep_bytes_extend(definitions, count);
    if (!skep_hybrid_read_bytes(&reader->definitions, levels, count))
        return fail_page(reader, error);
    reader->page_left -= count;
    *n_values = 0;
    for (size_t i = 0; i < count; i++)
        *n_values += levels[i] >= reader->field->definition;
    return skep_memory_check(definitions->memory, error);
}

static SkepBytes *new_levels(ParquetLeafReader *reader, SkepArena *arena)
{
    SkepBytes *levels = skep_new(arena, SkepBytes);
    levels->memory = reader->arena->memory;
    return skep_arena_own(arena, levels, (GDestroyNotify) skep_bytes_free);
}

bool skep_parquet_leaf_read_entries(ParquetLeafReader *reader, size_t n_rows, SkepArena *arena,
                                    ParquetEntries *entries, GError **error)
{
    start_read(reader);
    SkepBytes *repetitions = new_levels(reader, arena), *definitions = new_levels(reader, arena);
    Parts parts = { 0 };
    size_t total = 0;
    bool repeats = reader->field->slot_repetition > 0;
    while (n_rows > 0 || (repeats && reader->page_left == 0 && reader->entries_left > 0)) {
        size_t n_values;
        if (!find_entries(reader, error) || !load_page(reader, error) ||
            !read_levels(reader, measure_rows(reader, &n_rows), repetitions, definitions, &n_values,
                         error) ||
            !read_values(reader, n_values, NULL, n_values, arena, add_part(arena, &parts, n_values),
                         error))
            return false;
        total += n_values;
    }
    SkepVector values = join_parts(arena, reader->conversion.wanted, parts, total);
    *entries = (ParquetEntries){ repetitions->data, definitions->data, definitions->size,
                                 skep_vector_flatten(arena, &values, total), total };
    if (values.codes != NULL)
        entries->values.valid = NULL;
    return true;
}
