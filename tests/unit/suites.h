/* suites.h - the Check suites. A test file defines one as `Suite *skep_NAME_suite(void)`, and the
 * build lists it. */
#pragma once

#include <check.h>

typedef Suite *(*SkepSuiteMaker)(void);

/* Ends with NULL. */
extern const SkepSuiteMaker skep_declared_suites[];
