/* packed.c - packed integers and filters on them, held against the plain meaning on seeded data. */
#include "vector/packed.h"

#include "unit/suites.h"
#include "vector/selection.h"

#define N_ROUNDS 3000

typedef struct {
    GRand *random;
    SkepArena *arena;
    int64_t values[SKEP_VECTOR_SIZE];
    uint64_t *valid;
    size_t n_rows;
    int64_t low;
    uint64_t span;
    bool expected[SKEP_VECTOR_SIZE];
} Trial;

static uint64_t up_to(Trial *trial, uint64_t most)
{
    uint64_t bits = (uint64_t) g_rand_int(trial->random) << 32 | g_rand_int(trial->random);
    return most == UINT64_MAX ? bits : bits % (most + 1);
}

static uint64_t *random_bits(Trial *trial, size_t n_bits)
{
    uint64_t *bits = skep_new_array(trial->arena, uint64_t, skep_bitmap_words(n_bits));
    uint64_t eighths = up_to(trial, 8);
    for (size_t i = 0; i < skep_bitmap_words(n_bits); i++) {
        bits[i] = eighths == 0 ? 0 : UINT64_MAX;
        for (uint64_t n = eighths; n < 8; n += 2)
            bits[i] &= up_to(trial, UINT64_MAX);
    }
    return bits;
}

/* Values that fit a type of `size` bytes, often at its ends. */
static void make_values(Trial *trial, size_t size)
{
    uint64_t whole = UINT64_MAX >> (64 - 8 * size);
    trial->n_rows = up_to(trial, 1) ? SKEP_VECTOR_SIZE : 1 + up_to(trial, SKEP_VECTOR_SIZE - 1);
    trial->span = whole >> up_to(trial, 8 * size - 1);
    uint64_t room = whole - trial->span;
    uint64_t offset = up_to(trial, 1) ? up_to(trial, room) : up_to(trial, 1) * room;
    trial->low = (int64_t) (offset - whole / 2 - 1);
    trial->valid = up_to(trial, 1) ? random_bits(trial, trial->n_rows) : NULL;
    for (size_t row = 0; row < trial->n_rows; row++) {
        trial->values[row] = trial->low + (int64_t) up_to(trial, trial->span);
        trial->expected[row] = true;
    }
}

static bool is_null(const Trial *trial, size_t row)
{
    return trial->valid != NULL && !skep_bit_is_set(trial->valid, row);
}

/* Also notes which rows it must drop. */
static SkepRuntimeFilter *make_filter(Trial *trial)
{
    SkepRuntimeFilter *filter = skep_new(trial->arena, SkepRuntimeFilter);
    int64_t a = trial->values[up_to(trial, trial->n_rows - 1)] - (int64_t) up_to(trial, 100);
    int64_t b = trial->values[up_to(trial, trial->n_rows - 1)] + (int64_t) up_to(trial, 100);
    filter->low = MIN(a, b);
    filter->high = MAX(a, b);
    filter->keeps_nulls = up_to(trial, 1);
    uint64_t span = (uint64_t) (filter->high - filter->low);
    if (span < 200000 && up_to(trial, 1))
        filter->bitmap = random_bits(trial, span + 1);
    for (size_t row = 0; row < trial->n_rows; row++) {
        int64_t value = trial->values[row];
        bool passes = value >= filter->low && value <= filter->high &&
                      (!filter->bitmap || skep_bit_is_set(filter->bitmap, value - filter->low));
        trial->expected[row] &= is_null(trial, row) ? filter->keeps_nulls : passes;
    }
    return filter;
}

static bool holds_expected(Trial *trial, SkepRowSet *rows, const SkepVector *decoded)
{
    const uint32_t *list = skep_row_set_list(rows);
    size_t place = 0;
    for (size_t row = 0; row < trial->n_rows; row++) {
        if (!trial->expected[row])
            continue;
        if (place >= rows->n_selected || list[place] != row ||
            skep_vector_is_null(decoded, place) != is_null(trial, row) ||
            (!is_null(trial, row) && skep_vector_int128(decoded, place) != trial->values[row]))
            return false;
        place++;
    }
    return place == rows->n_selected;
}

static bool round_holds(Trial *trial, const SkepType *type)
{
    size_t size = skep_physical_size(type->physical);
    make_values(trial, MIN(size, sizeof(int64_t)));
    SkepPacked packed =
        skep_packed_encode(trial->arena, trial->values, trial->valid, trial->n_rows, size);
    SkepRowSet rows;
    SkepRowSet flat_rows;
    skep_row_set_init(&rows, trial->n_rows);
    skep_row_set_init(&flat_rows, trial->n_rows);
    SkepVector flat = skep_packed_decode(trial->arena, &packed, &rows, type);
    for (uint64_t n_filters = up_to(trial, 3); n_filters > 0 && rows.n_selected > 0; n_filters--) {
        const SkepRuntimeFilter *filter = make_filter(trial);
        skep_packed_filter(&packed, filter, &rows);
        if (!skep_type_fits_word(type))
            continue;
        skep_runtime_filter_apply(filter, trial->arena, &flat, &flat_rows);
        if (flat_rows.n_selected != rows.n_selected)
            return false;
    }
    SkepVector decoded = skep_packed_decode(trial->arena, &packed, &rows, type);
    return holds_expected(trial, &rows, &decoded);
}

START_TEST(filters_and_decoding_match_the_values)
{
    const SkepType *types[] = {
        skep_type(SKEP_TYPE_TINYINT), skep_type(SKEP_TYPE_SMALLINT), skep_type(SKEP_TYPE_INT),
        skep_type(SKEP_TYPE_BIGINT),  skep_type_decimal(38, 0),
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    Trial trial = { random, arena };
    size_t n_held = 0;
    while (n_held < N_ROUNDS && round_holds(&trial, types[n_held % G_N_ELEMENTS(types)])) {
        skep_arena_reset(arena);
        n_held++;
    }
    ck_assert_uint_eq(n_held, N_ROUNDS);
}
END_TEST

START_TEST(a_bloom_filter_keeps_its_keys_and_drops_most_others)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepVector values;
    skep_vector_init(&values, arena, skep_type(SKEP_TYPE_DOUBLE), 1000);
    for (size_t row = 0; row < 1000; row++)
        skep_vector_set_double(&values, row, (double) row);
    skep_vector_set_null(&values, arena, 1000, 999);
    uint64_t bloom[64] = { 0 };
    for (size_t row = 0; row < 100; row++) {
        uint64_t hash = skep_value_hash(&values, row);
        bloom[hash >> 58] |= skep_bloom_bits(hash);
    }
    SkepRuntimeFilter filter = { .keeps_nulls = true, .bloom = bloom, .bloom_shift = 58 };
    uint32_t *selected = skep_selection_new(arena, 1000);
    size_t n_selected = skep_runtime_filter_select(&filter, arena, &values, 1000, selected);
    ck_assert_uint_lt(n_selected, 200);
    ck_assert_uint_eq(selected[99], 99);
    ck_assert_uint_eq(selected[n_selected - 1], 999);
}
END_TEST

Suite *skep_packed_suite(void)
{
    TCase *tests = tcase_create("packed");
    tcase_add_test(tests, filters_and_decoding_match_the_values);
    tcase_add_test(tests, a_bloom_filter_keeps_its_keys_and_drops_most_others);
    Suite *suite = suite_create("packed");
    suite_add_tcase(suite, tests);
    return suite;
}
