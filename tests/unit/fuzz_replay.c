/* fuzz_replay.c - runs each fuzz target on a seed, and on any input that once broke Skep. */
#include "unit/suites.h"
#include "unit/targets/targets.h"

/* From tests/, where the tests run. A file's name is its target's, a dot and a description. */
#define FOLDER "libfuzzer/replayed"

static void replay(SkepTestEngine *engine, const char *name)
{
    g_autofree char *target_name = g_strndup(name, strcspn(name, "."));
    const SkepFuzzTarget *target = skep_fuzz_target_find(target_name);
    ck_assert_msg(target != NULL, "%s names no target", name);
    g_autofree char *path = g_build_filename(FOLDER, name, NULL);
    g_autofree char *bytes = NULL;
    size_t length = 0;
    ck_assert(g_file_get_contents(path, &bytes, &length, NULL));
    target->run(engine, (const uint8_t *) bytes, length);
}

START_TEST(no_input_breaks_the_engine)
{
    g_autoptr(SkepTestEngine) engine = skep_fuzz_engine_open();
    g_autoptr(GDir) folder = g_dir_open(FOLDER, 0, NULL);
    ck_assert_msg(folder != NULL, "Run this in tests/.");
    for (const char *name; (name = g_dir_read_name(folder)) != NULL;)
        replay(engine, name);

    bool succeeded;
    g_autofree char *answer = skep_test_run(engine, "SELECT sum(id) FROM range(10)", &succeeded);
    ck_assert_str_eq(answer, "45");
}
END_TEST

Suite *skep_fuzz_replay_suite(void)
{
    Suite *suite = suite_create("fuzz_replay");
    TCase *test_case = tcase_create("replay");
    tcase_add_test(test_case, no_input_breaks_the_engine);
    suite_add_tcase(suite, test_case);
    return suite;
}
