/* main.c - runs the Check suites; CK_RUN_SUITE=NAME picks one. */
#include <stdio.h>
#include <stdlib.h>

#include "unit/suites.h"

int main(void)
{
    /* No test is timed: the limit only ends one that hangs. */
    setenv("CK_DEFAULT_TIMEOUT", "120", 0);

    SRunner *runner = srunner_create(NULL);
    for (const SkepSuiteMaker *make = skep_declared_suites; *make != NULL; make++)
        srunner_add_suite(runner, (*make)());
    srunner_run_all(runner, CK_ENV);

    int n_failed = srunner_ntests_failed(runner);
    printf("unit: %d passed, %d failed\n", srunner_ntests_run(runner) - n_failed, n_failed);
    srunner_free(runner);
    return n_failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
