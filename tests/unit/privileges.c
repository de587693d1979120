/* privileges.c - what SQL cannot reach: a kind of statement that has yet to be added. */
#include "analyzer/analyzer.h"
#include "plan/command.h"
#include "unit/statements.h"
#include "unit/suites.h"

static bool is_allowed(SkepTestEngine *engine, SkepCommandKind kind, GError **error)
{
    g_autoptr(SkepContext) context = skep_context_new(engine->settings);
    const SkepCommand command = { .kind = kind };
    const SkepPlan *plan = skep_plan_new(
        context->arena, &(SkepPlan){ .kind = SKEP_PLAN_COMMAND, .command = &command });
    return skep_analyze(context, skep_sql_context_get_catalog(engine->sql_context), plan, error) !=
           NULL;
}

START_TEST(a_kind_that_declares_no_needs_is_denied_even_to_an_administrator)
{
    g_autoptr(SkepTestEngine) engine = skep_test_engine_open();
    g_autoptr(GError) error = NULL;
    const SkepCommandKind unknown = SKEP_COMMAND_SHOW_PRINCIPALS + 20;
    ck_assert(is_allowed(engine, SKEP_COMMAND_SHOW_ROLES, NULL));
    ck_assert(!is_allowed(engine, unknown, &error));
    ck_assert(g_error_matches(error, SKEP_ERROR, SKEP_ERROR_INSUFFICIENT_PERMISSIONS));
}
END_TEST

Suite *skep_privileges_suite(void)
{
    TCase *tests = tcase_create("privileges");
    tcase_add_test(tests, a_kind_that_declares_no_needs_is_denied_even_to_an_administrator);
    Suite *suite = suite_create("privileges");
    suite_add_tcase(suite, tests);
    return suite;
}
