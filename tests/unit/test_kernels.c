/* test_kernels.c - seeded properties: the fast loops under the operators agree with plain ones. */
#include <math.h>

#include "exec/sort/ordering.h"
#include "unit/suites.h"
#include "vector/builder.h"
#include "vector/compare.h"
#include "vector/selection.h"

#define N_SEEDS 40

static const SkepTypeId key_types[] = {
    SKEP_TYPE_BOOLEAN, SKEP_TYPE_SMALLINT, SKEP_TYPE_INT,    SKEP_TYPE_BIGINT,
    SKEP_TYPE_DECIMAL, SKEP_TYPE_FLOAT,    SKEP_TYPE_DOUBLE, SKEP_TYPE_STRING,
};

static void append_string(GRand *random, SkepBuilder *builder)
{
    static const char letters[] = { 'a', 'b', '\0', '\xff' };
    char text[40];
    size_t length = (size_t) g_rand_int_range(random, 0, sizeof text);
    for (size_t i = 0; i < length; i++) /* mostly equal, so that prefixes tie */
        text[i] =
            letters[g_rand_int_range(random, 0, 12) == 0 ? g_rand_int_range(random, 0, 4) : 0];
    skep_builder_append_bytes(builder, text, length);
}

static void append_value(GRand *random, SkepBuilder *builder, int n_bits)
{
    static const double specials[] = { NAN, -NAN, INFINITY, -INFINITY, 0.0, -0.0, 1.5, -1.5 };
    const SkepType *type = builder->vector->type;
    int64_t word =
        (int64_t) ((uint64_t) g_rand_int(random) << 32 | g_rand_int(random)) >> (64 - n_bits);
    if (type->id == SKEP_TYPE_STRING)
        append_string(random, builder);
    else if (skep_type_is_floating(type))
        skep_builder_append_double(builder, word % 3 == 0 ? specials[word & 7] : (double) word);
    else if (type->id == SKEP_TYPE_DECIMAL)
        skep_builder_append_integer(builder, (SkepInt128) word * (word & 0xffffff));
    else
        skep_builder_append_integer(builder, type->id == SKEP_TYPE_BOOLEAN ? word & 1 : word);
}

static const SkepVector *random_column(GRand *random, SkepArena *arena, size_t n_rows)
{
    SkepTypeId id = key_types[g_rand_int_range(random, 0, G_N_ELEMENTS(key_types))];
    SkepBuilder *builder =
        skep_builder_new(arena, id == SKEP_TYPE_DECIMAL ? skep_type_decimal(38, 2) : skep_type(id));
    int n_bits = 1 << g_rand_int_range(random, 0, 7);
    bool has_nulls = g_rand_boolean(random);
    for (size_t row = 0; row < n_rows; row++) {
        if (has_nulls && g_rand_int_range(random, 0, 5) == 0)
            skep_builder_append_null(builder);
        else
            append_value(random, builder, n_bits);
    }
    return builder->vector;
}

static const uint32_t *sort_rows(SkepArena *arena, const SkepSortKey *keys, size_t n_keys,
                                 size_t n_rows, bool fast_paths)
{
    SkepContext context = { .memory = arena->memory, .fast_paths = fast_paths };
    return skep_sort_rows(&context, arena, keys, n_keys, n_rows, NULL);
}

START_TEST(sorting_by_words_equals_sorting_by_comparison)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    SkepMemory *memory = skep_memory_new();
    SkepArena *arena = skep_arena_new(memory);
    size_t n_rows = _i % 10 == 0 ? 40000 : (size_t) g_rand_int_range(random, 1, 3000);
    SkepSortKey keys[4];
    size_t n_keys = (size_t) g_rand_int_range(random, 1, 5);
    for (size_t i = 0; i < n_keys; i++) {
        keys[i].column = random_column(random, arena, n_rows);
        keys[i].order.descending = g_rand_boolean(random);
        keys[i].order.nulls_first = g_rand_boolean(random);
    }
    ck_assert(memcmp(sort_rows(arena, keys, n_keys, n_rows, true),
                     sort_rows(arena, keys, n_keys, n_rows, false),
                     n_rows * sizeof(uint32_t)) == 0);
    skep_arena_free(arena);
    skep_memory_free(memory);
}
END_TEST

START_TEST(equal_values_hash_alike_in_every_layout)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    enum {
        N_ROWS = 300
    };
    const SkepVector *flat = random_column(random, arena, N_ROWS);
    uint32_t rows[N_ROWS];
    for (size_t i = 0; i < N_ROWS; i++)
        rows[i] = (uint32_t) g_rand_int_range(random, 0, N_ROWS);
    SkepVector indirect = skep_vector_select(arena, flat, rows, N_ROWS);
    uint64_t flat_hashes[N_ROWS];
    uint64_t indirect_hashes[N_ROWS];
    skep_vector_hash(flat, N_ROWS, flat_hashes);
    skep_vector_hash(&indirect, N_ROWS, indirect_hashes);
    size_t n_disagreements = 0;
    for (size_t a = 0; a < N_ROWS; a++) {
        for (size_t b = 0; b < N_ROWS; b++)
            n_disagreements +=
                skep_values_equal(flat, a, &indirect, b) != (flat_hashes[a] == indirect_hashes[b]);
    }
    ck_assert_uint_eq(n_disagreements, 0);
}
END_TEST

START_TEST(masks_bitmaps_and_lists_agree)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    size_t n_rows = (size_t) g_rand_int_range(random, 1, SKEP_VECTOR_SIZE + 1);
    double share = g_rand_double(random);
    uint8_t mask[SKEP_VECTOR_SIZE];
    uint32_t expected[SKEP_VECTOR_SIZE];
    size_t n_expected = 0;
    for (uint32_t row = 0; row < n_rows; row++) {
        mask[row] = g_rand_double(random) < share;
        if (mask[row])
            expected[n_expected++] = row;
    }
    uint32_t *selected = skep_selection_new(arena, n_rows);
    ck_assert_uint_eq(skep_select_by_mask(mask, NULL, n_rows, selected), n_expected);
    ck_assert(memcmp(selected, expected, n_expected * sizeof *selected) == 0);

    uint64_t bits[SKEP_VECTOR_SIZE / 64];
    skep_mask_to_bits(mask, n_rows, bits);
    ck_assert_uint_eq(skep_select_by_bits(bits, n_rows, selected), n_expected);
    ck_assert(memcmp(selected, expected, n_expected * sizeof *selected) == 0);

    uint8_t mask_again[SKEP_VECTOR_SIZE];
    skep_bits_to_mask(bits, n_rows, mask_again);
    ck_assert(memcmp(mask_again, mask, n_rows) == 0);
}
END_TEST

Suite *skep_kernels_suite(void)
{
    TCase *tests = tcase_create("kernels");
    tcase_add_loop_test(tests, sorting_by_words_equals_sorting_by_comparison, 0, N_SEEDS);
    tcase_add_loop_test(tests, equal_values_hash_alike_in_every_layout, 0, 16);
    tcase_add_loop_test(tests, masks_bitmaps_and_lists_agree, 0, 16);
    Suite *suite = suite_create("kernels");
    suite_add_tcase(suite, tests);
    return suite;
}
