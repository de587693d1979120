/* compression.c - Snappy's decoder for runs agrees with its usual one, on damaged data too. */
#include "storage/formats/compression.h"
#include "unit/suites.h"

#define N_VALUES 4096

static void fill_with_runs(GRand *random, uint64_t *values)
{
    int run_length = g_rand_int_range(random, 1, 40);
    for (int i = 0; i < N_VALUES; i++)
        values[i] = i % run_length == 0 ? g_rand_int(random) : values[i - 1];
}

static void assert_decoders_agree(SkepInput stored, size_t room)
{
    g_autofree uint8_t *usual = g_malloc(room);
    g_autofree uint8_t *other = g_malloc(room);
    size_t usual_size = room, other_size = room;
    bool is_read = skep_decompress(SKEP_CODEC_SNAPPY, stored, usual, &usual_size, NULL);
    ck_assert(skep_decompress_runs(SKEP_CODEC_SNAPPY, stored, other, &other_size, NULL) == is_read);
    ck_assert(!is_read || (usual_size == other_size && memcmp(usual, other, usual_size) == 0));
}

START_TEST(both_decoders_give_the_same)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    uint64_t values[N_VALUES], read[N_VALUES];
    fill_with_runs(random, values);
    SkepBytes stored = { 0 };
    ck_assert(skep_compress(SKEP_CODEC_SNAPPY, values, sizeof values, &stored, NULL));
    SkepInput whole = skep_input(stored.data, stored.size);
    size_t size = sizeof read;
    ck_assert(skep_decompress_runs(SKEP_CODEC_SNAPPY, whole, read, &size, NULL));
    ck_assert_mem_eq(read, values, sizeof values);

    assert_decoders_agree(whole, sizeof values - 1);
    assert_decoders_agree(skep_input(stored.data, stored.size - 1), sizeof values);
    for (int i = 0; i < 300; i++) {
        uint8_t *byte = stored.data + g_rand_int_range(random, 0, (int) stored.size);
        uint8_t before = *byte;
        *byte = (uint8_t) g_rand_int(random);
        assert_decoders_agree(whole, sizeof values);
        *byte = before;
    }
    skep_bytes_free(&stored);
}
END_TEST

Suite *skep_compression_suite(void)
{
    TCase *tests = tcase_create("compression");
    tcase_add_loop_test(tests, both_decoders_give_the_same, 0, 8);
    Suite *suite = suite_create("compression");
    suite_add_tcase(suite, tests);
    return suite;
}
