/* function_examples.c - every function is documented, and its examples give what they say. */
#include <stdio.h>

#include "functions/bind.h"
#include "unit/statements.h"
#include "unit/suites.h"

static bool is_query(const char *sql)
{
    return g_ascii_strncasecmp(sql, "SELECT ", 7) == 0 || g_ascii_strncasecmp(sql, "WITH ", 5) == 0;
}

static bool example_holds(SkepTestEngine *engine, const SkepExample *example)
{
    g_autofree char *sql = g_strconcat(is_query(example->sql) ? "" : "SELECT ", example->sql, NULL);
    bool succeeded;
    g_autofree char *answer = skep_test_run(engine, sql, &succeeded);
    if (succeeded && (example->result == NULL || g_str_equal(answer, example->result)))
        return true;
    /* An example may show a failure, by the class that its message starts with. */
    if (!succeeded && example->result != NULL && example->result[0] == '[' &&
        g_str_has_prefix(answer, example->result))
        return true;
    g_printerr("%s\n  expected: %s\n  got: %s\n", sql, example->result, answer);
    return false;
}

START_TEST(examples_hold)
{
    g_autoptr(SkepTestEngine) engine = skep_test_engine_open();
    size_t n_examples = 0;
    size_t n_wrong = 0;
    for (const char *const *name = skep_function_names(); *name != NULL; name++) {
        const SkepFunction *function = skep_function_find(*name);
        if (!g_str_equal(function->name, *name) || function->examples == NULL)
            continue;
        for (const SkepExample *example = function->examples; example->sql != NULL; example++) {
            n_examples++;
            n_wrong += !example_holds(engine, example);
        }
    }
    ck_assert_uint_gt(n_examples, 0);
    ck_assert_msg(n_wrong == 0, "%zu of %zu examples are wrong", n_wrong, n_examples);
}
END_TEST

START_TEST(functions_are_documented)
{
    g_autoptr(GString) lacking = g_string_new(NULL);
    for (const char *const *name = skep_function_names(); *name != NULL; name++) {
        const SkepFunction *function = skep_function_find(*name);
        if (function->doc == NULL ||
            (function->examples == NULL && !g_str_has_prefix(function->doc, "Not supported")))
            g_string_append_printf(lacking, " %s", *name);
    }
    ck_assert_msg(lacking->len == 0, "without text or an example:%.900s", lacking->str);
}
END_TEST

Suite *skep_function_examples_suite(void)
{
    TCase *tests = tcase_create("function_examples");
    tcase_add_test(tests, examples_hold);
    tcase_add_test(tests, functions_are_documented);
    Suite *suite = suite_create("function_examples");
    suite_add_tcase(suite, tests);
    return suite;
}
