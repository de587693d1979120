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
#define VIEW "CREATE TEMPORARY VIEW t AS " SCALARS "FROM range(2500)"
#define SPILLING "skep.spill.threshold"

typedef struct {
    const char *setup;
    const char *sql;
    const char *contents; /* for a write: a query for what it changes */
    bool spills;
} Case;

#define QUERY(text)                                                                                \
    {                                                                                              \
        VIEW, text                                                                                 \
    }
#define SPILLED(text)                                                                              \
    { VIEW, text },                                                                                \
    {                                                                                              \
        VIEW, text, .spills = true                                                                 \
    }
#define DIGEST "SELECT count(*), sum(hash(to_json(struct(*)))) FROM w"
#define WRITTEN(setup, text)                                                                       \
    {                                                                                              \
        setup, text, DIGEST                                                                        \
    }
#define STORED(clause, rows)                                                                       \
    { "CREATE TABLE w " clause " AS " rows, DIGEST },                                              \
        WRITTEN("CREATE TABLE w " clause " AS " rows, "INSERT INTO w " rows)
#define FEW SCALARS "FROM range(100)"
#define TABLE "CREATE TABLE w USING parquet PARTITIONED BY (k) AS " SCALARS "FROM range(3)"

static const Case cases[] = {
    SPILLED("SELECT count(*), max(b.word) FROM t a JOIN t b ON a.id = b.id AND a.word = b.word"),
    SPILLED("SELECT count(a.id), count(b.id) FROM t a FULL JOIN t b ON a.id * 1e9 = b.id * 2e9"),
    SPILLED("SELECT count(*) FROM t WHERE word NOT IN (SELECT word FROM t WHERE k = 1)"),
    SPILLED("SELECT word, sum(price), max(day), count(DISTINCT k) FROM t GROUP BY 1 ORDER BY 1"),
    SPILLED("SELECT * FROM t ORDER BY word DESC, id"),
    SPILLED("SELECT id, rank() OVER w, lag(word) OVER w, max(word) OVER w, "
            "sum(k) OVER (ORDER BY id ROWS 3 PRECEDING) FROM t WINDOW w AS (PARTITION BY k ORDER "
            "BY id) ORDER BY id"),
    SPILLED("WITH c AS (SELECT word, rand(1) < 2 AS b FROM t) SELECT count(*) FROM "
            "(SELECT * FROM c UNION ALL SELECT * FROM c)"),
    QUERY("SELECT count(*) FROM t a LEFT JOIN range(0, 2000, 3) b USING (id) WHERE b.id IS NULL"),
    QUERY("SELECT count(*) FROM t a JOIN range(5) b ON a.k < b.id"),
    QUERY("SELECT sum((SELECT max(id) FROM t b WHERE b.k = a.k)) FROM t a"),
    QUERY("SELECT k, sort_array(collect_list(word)), size(collect_set(day)), median(share), "
          "mode(k), approx_count_distinct(word), percentile_approx(id, 0.5), max_by(word, id) "
          "FROM t GROUP BY k ORDER BY k"),
    QUERY("SELECT k, day, count(*) FROM t GROUP BY CUBE (k, day) ORDER BY 1, 2"),
    QUERY("SELECT word FROM t EXCEPT ALL SELECT word FROM t WHERE k > 0 ORDER BY 1"),
    QUERY("SELECT * FROM t ORDER BY word, id LIMIT 10"),
    QUERY("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 4) "
          "SELECT sum(n) FROM r"),
    QUERY("SELECT sum(n) FROM t LATERAL VIEW explode(sequence(0, k * 100)) AS n WHERE id < 30"),
    QUERY("SELECT length(repeat(word, 90000)), size(array_repeat(id, 300000)), length(lpad(word, "
          "2000000, 'x')), size(split(space(k + 9000), ' ')) FROM t WHERE id < 2"),
    QUERY(
        "SELECT max(regexp_replace(word, '[0-9]+', '$0$0')), max(STRING(parse_json(STRING(id)))), "
        "max(from_json(to_json(struct(word)), 'word STRING')) FROM t WHERE id < 50"),
    STORED("USING parquet", FEW),
    STORED("USING parquet OPTIONS (compression 'zstd')", NESTED),
    STORED("USING orc", FEW),
    STORED("USING orc OPTIONS (compression 'zlib')", NESTED),
    STORED("USING csv OPTIONS (header 'true')", FEW),
    STORED("USING csv OPTIONS (compression 'gzip', multiLine 'true')", FEW),
    STORED("USING json", NESTED),
    STORED("USING text", "SELECT STRING(id) AS value FROM range(100)"),
    STORED("STORED AS TEXTFILE", NESTED),
    WRITTEN(TABLE, "INSERT OVERWRITE w SELECT * FROM w WHERE id > 0"),
    WRITTEN(TABLE, "UPDATE w SET word = 'new' WHERE id = 1"),
    WRITTEN(TABLE, "DELETE FROM w WHERE id = 1"),
    WRITTEN(TABLE, "MERGE INTO w USING range(2, 4) r ON w.id = r.id WHEN MATCHED THEN DELETE "
                   "WHEN NOT MATCHED THEN INSERT (id, k) VALUES (r.id, 0)"),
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
        ck_assert(skep_sql_context_set(engine->sql_context, SPILLING, "50kB", NULL));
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

START_TEST(each_refusal_is_an_error_and_leaks_nothing)
{
    const Case *test = &cases[_i];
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
END_TEST

Suite *skep_refused_memory_suite(void)
{
    Suite *suite = suite_create("refused_memory");
    TCase *test_case = tcase_create("statements");
    tcase_add_loop_test(test_case, each_refusal_is_an_error_and_leaks_nothing, 0,
                        G_N_ELEMENTS(cases));
    suite_add_tcase(suite, test_case);
    return suite;
}
