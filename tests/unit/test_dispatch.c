/* test_dispatch.c - which statements go to a CommandProcessor, and which to the engine. */
#include "service/operation/execute_statement.h"
#include "unit/suites.h"

static const struct {
    const char *statement;
    const SkepCommandProcessor *processor; /* NULL for SQL */
} cases[] = {
    { "DELETE JAR /a.jar", &skep_delete_resource_processor },
    { "delete files", &skep_delete_resource_processor },
    { "DELETE FROM t", NULL },
    { "delete /* jar */ from `jar`", NULL },
    { "DELETE\nFROM\njar", NULL },
    { "SET", &skep_set_processor },
    { "-- a comment\n /* and /* another */ */ sEt a=1", &skep_set_processor },
    { "SET -v", &skep_set_processor },
    { "SET TIME ZONE 'UTC'", NULL },
    { "SET time = 5", &skep_set_processor },
    { "SET time.zone=UTC", &skep_set_processor },
    { "SET VAR x = 1", NULL },
    { "SET VARIABLE (a, b) = (SELECT 1, 2)", NULL },
    { "SET var", &skep_set_processor },
    { "SET var=1", &skep_set_processor },
    { "SET variables=1", &skep_set_processor },
    { "SET CATALOG spark_catalog", NULL },
    { "RESET;", &skep_reset_processor },
    { "ADD FILE /a", &skep_add_resource_processor },
    { "LIST JARS", &skep_list_resource_processor },
    { "dfs -ls", &skep_dfs_processor },
    { "settings", NULL },
    { "dfs_table", NULL },
    { "SELECT 'SET'", NULL },
    { "-- SET a=1", NULL },
    { "/* SET", NULL },
    { "", NULL },
};

START_TEST(the_first_words_choose)
{
    const char *statement = cases[_i].statement;
    size_t arguments = 0;
    ck_assert_msg(skep_command_processor_for(statement, strlen(statement), &arguments) ==
                      cases[_i].processor,
                  "%s", statement);
}
END_TEST

Suite *skep_dispatch_suite(void)
{
    TCase *statements = tcase_create("statements");
    tcase_add_loop_test(statements, the_first_words_choose, 0, G_N_ELEMENTS(cases));
    Suite *suite = suite_create("dispatch");
    suite_add_tcase(suite, statements);
    return suite;
}
