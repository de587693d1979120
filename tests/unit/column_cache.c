/* column_cache.c - when the cache fills, when it gives way, and that it never serves stale rows. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog/warehouse.h"
#include "unit/statements.h"
#include "unit/suites.h"

/* Over the size up to which a table is cached at first sight. */
#define LARGE "300000"
#define WORDS                                                                                      \
    "SELECT id, id * 1000003 AS wide, concat('word ', id % 1000) AS word FROM range(" LARGE ")"
#define QUESTION "SELECT count(DISTINCT word), max(wide) FROM "
#define ANSWER "1000\t299999899997"
#define MEGABYTE ((size_t) 1 << 20)

static SkepTestEngine *engine;

static void set_up(void)
{
    engine = skep_test_engine_open();
}

static void tear_down(void)
{
    skep_memory_set_limit(skep_memory_default_limit());
    skep_test_engine_close(engine);
}

static void expect(const char *sql, const char *expected)
{
    bool succeeded;
    g_autofree char *answer = skep_test_run(engine, sql, &succeeded);
    ck_assert_msg(succeeded && (expected == NULL || g_str_equal(answer, expected)), "%s: %s", sql,
                  answer);
}

/* The cache keeps nothing of a file that was written a moment ago. */
static void write_and_settle(const char *sql)
{
    expect(sql, NULL);
    g_usleep(30000);
}

static size_t used(void)
{
    return skep_cache_used(skep_engine_get_warehouse(engine->engine)->cache);
}

START_TEST(a_large_table_is_cached_by_its_second_statement)
{
    write_and_settle("CREATE TABLE t USING parquet AS " WORDS);
    expect(QUESTION "t", ANSWER);
    ck_assert_uint_lt(used(), MEGABYTE);
    expect(QUESTION "t", ANSWER);
    size_t filled = used();
    ck_assert_uint_gt(filled, MEGABYTE);
    expect(QUESTION "t", ANSWER);
    ck_assert_uint_eq(used(), filled);
    expect("SELECT word, wide FROM t WHERE id = 299001", "word 1\t299001897003");
}
END_TEST

START_TEST(no_column_is_kept_with_the_cache_off)
{
    ck_assert(skep_sql_context_set(engine->sql_context, "skep.cache.enabled", "false", NULL));
    write_and_settle("CREATE TABLE t USING parquet AS " WORDS);
    for (int i = 0; i < 3; i++)
        expect(QUESTION "t", ANSWER);
    ck_assert_uint_lt(used(), MEGABYTE);
}
END_TEST

START_TEST(replaced_files_are_forgotten)
{
    write_and_settle("CREATE TABLE t USING parquet AS " WORDS);
    expect(QUESTION "t", ANSWER);
    expect(QUESTION "t", ANSWER);
    write_and_settle("INSERT INTO t VALUES (0, 0, 'new')");
    expect(QUESTION "t", "1001\t299999899997");
    write_and_settle("INSERT OVERWRITE t VALUES (1, 2, 'only')");
    expect(QUESTION "t", "1\t2");
    ck_assert_uint_lt(used(), MEGABYTE);
}
END_TEST

START_TEST(dropped_partitions_are_forgotten)
{
    write_and_settle("CREATE TABLE t USING parquet PARTITIONED BY (p) AS "
                     "SELECT id * 1000003 AS wide, least(id, 1) AS p FROM range(200000)");
    expect("SELECT max(wide) FROM t", "199999599997");
    size_t filled = used();
    expect("ALTER TABLE t DROP PARTITION (p = 1)", NULL);
    expect("SELECT max(wide) FROM t", "0");
    ck_assert_uint_lt(used(), filled / 2);
}
END_TEST

/* Rewrites a file in place, and gives it back its time of modification. */
static void overwrite(const char *path, const char *text)
{
    int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    struct stat before;
    ck_assert_int_eq(fstat(descriptor, &before), 0);
    ck_assert_int_eq(write(descriptor, text, strlen(text)), strlen(text));
    ck_assert_int_eq(futimens(descriptor, (struct timespec[]){ before.st_atim, before.st_mtim }),
                     0);
    close(descriptor);
}

START_TEST(a_file_changed_in_place_is_read_again)
{
    expect("CREATE TABLE t (n INT) USING csv", NULL);
    g_autofree char *path = g_build_filename(engine->folder, "warehouse", "t", "n.csv", NULL);
    for (int n = 10; n < 20; n++) {
        g_autofree char *text = g_strdup_printf("%d", n);
        overwrite(path, text);
        if (n % 3 == 0)
            g_usleep(30000);
        expect("SELECT n FROM t", text);
        expect("SELECT n FROM t", text);
    }
}
END_TEST

START_TEST(reading_one_partition_keeps_the_others)
{
    write_and_settle("CREATE TABLE t USING parquet PARTITIONED BY (p) AS "
                     "SELECT id * 1000003 AS wide, id % 2 AS p FROM range(200000)");
    expect("SELECT max(wide) FROM t", "199999599997");
    size_t filled = used();
    ck_assert_uint_gt(filled, 0);
    expect("SELECT max(wide) FROM t WHERE p = 0", "199998599994");
    ck_assert_uint_ge(used(), filled);
}
END_TEST

START_TEST(the_cache_gives_way_to_a_statement)
{
    write_and_settle("CREATE TABLE t USING parquet AS " WORDS);
    expect(QUESTION "t", ANSWER);
    expect(QUESTION "t", ANSWER);
    size_t filled = used();
    skep_memory_set_limit(skep_memory_total_used() + 63 * MEGABYTE);
    void *buffer = skep_buffer_new(NULL, 64 * MEGABYTE - 4096, NULL);
    ck_assert_ptr_nonnull(buffer);
    ck_assert_uint_lt(used(), filled - MEGABYTE);
    skep_buffer_free(buffer);
    expect(QUESTION "t", ANSWER);
}
END_TEST

START_TEST(a_table_too_large_to_cache_does_not_flush_it)
{
    write_and_settle("CREATE TABLE t USING parquet AS " WORDS);
    write_and_settle("CREATE TABLE huge USING parquet AS "
                     "SELECT concat(repeat('x', 100), id) AS text FROM range(500000)");
    skep_memory_set_limit(96 * MEGABYTE);
    expect(QUESTION "t", ANSWER);
    expect(QUESTION "t", ANSWER);
    for (int i = 0; i < 3; i++)
        expect("SELECT max(length(text)) FROM huge", "106");
    ck_assert_uint_le(used(), skep_memory_limit() * 3 / 4);
    size_t before = used();
    expect(QUESTION "t", ANSWER);
    ck_assert_uint_eq(used(), before);
}
END_TEST

Suite *skep_column_cache_suite(void)
{
    TCase *tests = tcase_create("column_cache");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_large_table_is_cached_by_its_second_statement);
    tcase_add_test(tests, no_column_is_kept_with_the_cache_off);
    tcase_add_test(tests, replaced_files_are_forgotten);
    tcase_add_test(tests, dropped_partitions_are_forgotten);
    tcase_add_test(tests, a_file_changed_in_place_is_read_again);
    tcase_add_test(tests, reading_one_partition_keeps_the_others);
    tcase_add_test(tests, the_cache_gives_way_to_a_statement);
    tcase_add_test(tests, a_table_too_large_to_cache_does_not_flush_it);
    Suite *suite = suite_create("column_cache");
    suite_add_tcase(suite, tests);
    return suite;
}
