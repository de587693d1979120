/* refused_memory.c - refuses each of a statement's requests to the memory budget in turn.
 *
 * Each refusal must give MEMORY_LIMIT_EXCEEDED and change nothing, or else cost only speed, as in
 * the column cache. Afterwards the budget and the descriptors must be where they were. ASan sees to
 * what the budget does not cover. */
#include "unit/statements.h"
#include "unit/suites.h"

#define SCALARS                                                                                    \
    "SELECT id, INT(id % 7) AS k, concat('a word of some length ', id % 900) AS word, id / 8 AS "  \
    "share, CAST(id AS DECIMAL(30,2)) AS price, date_add(DATE'2020-01-01', INT(id % 90)) AS day "
#define NESTED                                                                                     \
    "SELECT id, array(id, NULL) AS items, map(STRING(id), array(1)) AS pairs, "                    \
    "named_struct('a', STRING(id)) AS record FROM range(100)"
#define FEW SCALARS "FROM range(100)"
#define DIGEST "SELECT count(*), sum(hash(to_json(struct(*)))) FROM w"
/* A query spans two batches. Spilling makes many more requests, so it gets fewer rows. */
#define LARGE_VIEW "CREATE TEMPORARY VIEW t AS " SCALARS "FROM range(2500)"
#define SMALL_VIEW "CREATE TEMPORARY VIEW t AS " SCALARS "FROM range(900)"

typedef struct {
    const char *setup;
    const char *sql;
    const char *contents; /* for a write: a query for what it changes */
    bool spills;
} Case;

static const char *const spilling_queries[] = {
    "SELECT count(*), max(b.word) FROM t a JOIN t b ON a.id = b.id AND a.word = b.word",
    "SELECT count(a.id), count(b.id) FROM t a FULL JOIN t b ON a.id * 1e9 = b.id * 2e9",
    "SELECT word, sum(price), max(day), count(DISTINCT k) FROM t GROUP BY 1 ORDER BY 1",
    "SELECT * FROM t ORDER BY word DESC, id",
    "SELECT sum(hash(id, r, l)) FROM (SELECT id, rank() OVER w AS r, lag(word) OVER w AS l "
    "FROM t WINDOW w AS (PARTITION BY k ORDER BY id))",
    "WITH c AS (SELECT word, rand(1) < 2 AS b FROM t) SELECT count(*) FROM "
    "(SELECT * FROM c UNION ALL SELECT * FROM c)",
};

static const char *const other_queries[] = {
    "SELECT count(*) FROM t WHERE word NOT IN (SELECT word FROM t WHERE k = 1)",
    "SELECT id, max(word) OVER (ORDER BY id ROWS 3 PRECEDING), sum(price) OVER (ORDER BY day "
    "RANGE 2 PRECEDING), collect_list(k) OVER (PARTITION BY day) FROM t WHERE id < 200 ORDER "
    "BY id",
    "SELECT count(*) FROM t a LEFT JOIN range(0, 2000, 3) b USING (id) WHERE b.id IS NULL",
    "SELECT count(*) FROM t a JOIN range(5) b ON a.k < b.id",
    "SELECT sum((SELECT max(id) FROM t b WHERE b.k = a.k)) FROM t a",
    "SELECT k, sort_array(collect_list(word)), size(collect_set(day)), median(share), "
    "mode(k), approx_count_distinct(word), percentile_approx(id, 0.5), max_by(word, id) "
    "FROM t GROUP BY k ORDER BY k",
    "SELECT k, day, count(*) FROM t GROUP BY CUBE (k, day) ORDER BY 1, 2",
    "SELECT word FROM t EXCEPT ALL SELECT word FROM t WHERE k > 0 ORDER BY 1",
    "SELECT * FROM t ORDER BY word, id LIMIT 10",
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 4) "
    "SELECT sum(n) FROM r",
    "SELECT sum(n) FROM t LATERAL VIEW explode(sequence(0, k * 100)) AS n WHERE id < 30",
    "SELECT length(repeat(word, 90000)), size(array_repeat(id, 300000)), length(lpad(word, "
    "2000000, 'x')), size(split(space(k + 9000), ' ')) FROM t WHERE id < 2",

    "SELECT max(regexp_replace(word, '[0-9]+', '$0$0')), max(STRING(parse_json(STRING(id)))), "
    "max(from_json(to_json(struct(word)), 'word STRING')) FROM t WHERE id < 50",
};

static const struct {
    const char *clause;
    const char *rows;
} formats[] = {
    { "USING parquet", FEW },
    { "USING parquet OPTIONS (compression 'zstd')", NESTED },
    { "USING orc", FEW },
    { "USING orc OPTIONS (compression 'zlib')", NESTED },
    { "USING csv OPTIONS (header 'true')", FEW },
    { "USING csv OPTIONS (compression 'gzip', multiLine 'true')", FEW },
    { "USING json", NESTED },
    { "USING text", "SELECT STRING(id) AS value FROM range(100)" },
    { "STORED AS TEXTFILE", NESTED },
};

static const char *const rewrites[] = {
    "INSERT OVERWRITE w SELECT * FROM w WHERE id > 0",
    "UPDATE w SET word = 'new' WHERE id = 1",
    "DELETE FROM w WHERE id = 1",
    "MERGE INTO w USING range(2, 4) r ON w.id = r.id WHEN MATCHED THEN DELETE "
    "WHEN NOT MATCHED THEN INSERT (id, k) VALUES (r.id, 0)",
};

static char *run_well(SkepTestEngine *engine, const char *sql)
{
    bool succeeded;
    char *outcome = skep_test_run(engine, sql, &succeeded);
    ck_assert_msg(succeeded, "%s: %s", sql, outcome);
    return outcome;
}

static size_t count_descriptors(void)
{
    g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
    size_t n_descriptors = 0;
    while (g_dir_read_name(folder) != NULL)
        n_descriptors++;
    return n_descriptors;
}

static SkepTestEngine *prepare(const Case *test)
{
    SkepTestEngine *engine = skep_test_engine_open();
    ck_assert(skep_sql_context_set(engine->sql_context, "skep.execution.threads", "1", NULL));
    g_free(run_well(engine, test->setup));
    if (test->spills)
        ck_assert(skep_sql_context_set(engine->sql_context, "skep.spill.threshold", "20kB", NULL));
    return engine;
}

/* What the statement gives, or leaves in its table, when nothing is refused. */
static char *expected_outcome(const Case *test)
{
    g_autoptr(SkepTestEngine) engine = prepare(test);
    g_autofree char *rows = run_well(engine, test->sql);
    return test->contents != NULL ? run_well(engine, test->contents) : g_steal_pointer(&rows);
}

/* Returns whether the statement failed. Sets *was_refused if it came as far as that request. */
static bool run_refusing(SkepTestEngine *engine, const Case *test, int64_t nth,
                         const char *expected, bool *was_refused)
{
    g_autofree char *before = test->contents != NULL ? run_well(engine, test->contents) : NULL;
    bool succeeded;
    skep_memory_refuse_request(nth);
    g_autofree char *outcome = skep_test_run(engine, test->sql, &succeeded);
    *was_refused = !skep_memory_refuse_request(0);

    ck_assert_msg(succeeded || g_str_has_prefix(outcome, "[MEMORY_LIMIT_EXCEEDED]"),
                  "request %d of %s: %s", (int) nth, test->sql, outcome);
    g_autofree char *after = test->contents != NULL ? run_well(engine, test->contents) : NULL;
    ck_assert_msg(succeeded ? strcmp(after != NULL ? after : outcome, expected) == 0
                            : g_strcmp0(after, before) == 0,
                  "request %d of %s: wrong rows", (int) nth, test->sql);
    return !succeeded;
}

static void refuse_each_request(const Case *test)
{
    g_autofree char *expected = expected_outcome(test);
    size_t n_descriptors = count_descriptors();
    size_t n_bytes = skep_memory_total_used();
    size_t n_errors = 0;
    SkepTestEngine *engine = NULL;
    bool was_refused = true;
    for (int64_t nth = 1; was_refused; nth++) {
        if (engine == NULL)
            engine = prepare(test);
        if (run_refusing(engine, test, nth, expected, &was_refused))
            n_errors++;
        else /* it has changed the table, or filled the cache */
            g_clear_pointer(&engine, skep_test_engine_close);
    }
    ck_assert_ptr_null(engine);
    ck_assert_uint_gt(n_errors, 0);
    ck_assert_uint_eq(skep_memory_total_used(), n_bytes);
    ck_assert_uint_eq(count_descriptors(), n_descriptors);
}

START_TEST(in_memory_and_spilled)
{
    refuse_each_request(&(Case){ LARGE_VIEW, spilling_queries[_i] });
    refuse_each_request(&(Case){ SMALL_VIEW, spilling_queries[_i], .spills = true });
}
END_TEST

START_TEST(in_memory)
{
    refuse_each_request(&(Case){ LARGE_VIEW, other_queries[_i] });
}
END_TEST

START_TEST(read_and_written)
{
    const char *rows = formats[_i].rows;
    g_autofree char *setup = g_strdup_printf("CREATE TABLE w %s AS %s", formats[_i].clause, rows);
    g_autofree char *insert = g_strconcat("INSERT INTO w ", rows, NULL);
    refuse_each_request(&(Case){ setup, DIGEST });
    refuse_each_request(&(Case){ setup, insert, DIGEST });
}
END_TEST

START_TEST(rewritten)
{
    const char *setup =
        "CREATE TABLE w USING parquet PARTITIONED BY (k) AS " SCALARS "FROM range(3)";
    refuse_each_request(&(Case){ setup, rewrites[_i], DIGEST });
}
END_TEST

Suite *skep_refused_memory_suite(void)
{
    Suite *suite = suite_create("refused_memory");
    TCase *test_case = tcase_create("statements");
    tcase_add_loop_test(test_case, in_memory_and_spilled, 0, G_N_ELEMENTS(spilling_queries));
    tcase_add_loop_test(test_case, in_memory, 0, G_N_ELEMENTS(other_queries));
    tcase_add_loop_test(test_case, read_and_written, 0, G_N_ELEMENTS(formats));
    tcase_add_loop_test(test_case, rewritten, 0, G_N_ELEMENTS(rewrites));
    suite_add_tcase(suite, test_case);
    return suite;
}
