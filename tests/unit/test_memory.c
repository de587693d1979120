/* test_memory.c - the memory budget, buffers and arenas. */
#include "base/arena.h"
#include "unit/suites.h"

#define MEGABYTE ((size_t) 1 << 20)

START_TEST(a_buffer_past_the_limit_is_refused)
{
    skep_memory_set_limit(8 * MEGABYTE);
    SkepMemory *memory = skep_memory_new();
    g_autoptr(GError) error = NULL;
    void *first = skep_buffer_new(memory, 5 * MEGABYTE, &error);
    ck_assert_ptr_nonnull(first);
    ck_assert_ptr_null(skep_buffer_new(memory, 5 * MEGABYTE, &error));
    ck_assert_int_eq(error->code, SKEP_ERROR_MEMORY_LIMIT_EXCEEDED);

    skep_buffer_free(first);
    ck_assert_ptr_nonnull(skep_buffer_new(memory, 5 * MEGABYTE, NULL));
    skep_memory_free(memory);
    ck_assert_uint_eq(skep_memory_total_used(), 0);
}
END_TEST

static void free_held_buffer(void *held, size_t bytes)
{
    g_clear_pointer((void **) held, skep_buffer_free);
}

START_TEST(the_reclaimer_makes_room)
{
    skep_memory_set_limit(8 * MEGABYTE);
    SkepMemory *cache = skep_memory_new();
    SkepMemory *statement = skep_memory_new();
    void *held = skep_buffer_new(cache, 5 * MEGABYTE, NULL);
    skep_memory_set_reclaimer(free_held_buffer, &held);
    ck_assert_ptr_nonnull(skep_buffer_new(statement, 5 * MEGABYTE, NULL));
    ck_assert_ptr_null(held);
    skep_memory_set_reclaimer(NULL, NULL);
    skep_memory_free(statement);
    skep_memory_free(cache);
}
END_TEST

START_TEST(a_reused_buffer_is_zeroed_on_request)
{
    SkepMemory *memory = skep_memory_new();
    skep_buffer_free(memset(skep_buffer_new(memory, MEGABYTE, NULL), 0xff, MEGABYTE));
    const uint8_t *bytes = skep_buffer_new_zeroed(memory, MEGABYTE, NULL);
    ck_assert_ptr_null(memchr(bytes, 0xff, MEGABYTE));
    skep_memory_free(memory);
}
END_TEST

START_TEST(an_overdrawn_arena_fails_the_next_check)
{
    skep_memory_set_limit(MEGABYTE);
    SkepMemory *memory = skep_memory_new();
    SkepArena *arena = skep_arena_new(memory);
    ck_assert(skep_memory_check(memory, NULL));
    ck_assert_ptr_null(skep_arena_try_alloc(arena, SIZE_MAX, NULL));
    ck_assert_ptr_nonnull(skep_arena_alloc(arena, 64 * MEGABYTE));
    ck_assert(!skep_memory_check(memory, NULL));
    skep_arena_free(arena);
    ck_assert(skep_memory_check(memory, NULL));
    skep_memory_free(memory);
}
END_TEST

static GString *cleanup_log;

static void log_cleanup(void *letter)
{
    g_string_append(cleanup_log, letter);
}

START_TEST(cleanups_run_once_and_latest_first)
{
    cleanup_log = g_string_new(NULL);
    SkepArena *arena = skep_arena_new(NULL);
    skep_arena_own(arena, "a", log_cleanup);
    skep_arena_own(arena, "b", log_cleanup);
    skep_arena_reset(arena);
    skep_arena_own(arena, "c", log_cleanup);
    skep_arena_free(arena);
    ck_assert_str_eq(cleanup_log->str, "bac");
    g_string_free(cleanup_log, true);
}
END_TEST

Suite *skep_memory_suite(void)
{
    TCase *tests = tcase_create("memory");
    tcase_add_test(tests, a_buffer_past_the_limit_is_refused);
    tcase_add_test(tests, the_reclaimer_makes_room);
    tcase_add_test(tests, a_reused_buffer_is_zeroed_on_request);
    tcase_add_test(tests, an_overdrawn_arena_fails_the_next_check);
    tcase_add_test(tests, cleanups_run_once_and_latest_first);
    Suite *suite = suite_create("memory");
    suite_add_tcase(suite, tests);
    return suite;
}
