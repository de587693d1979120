/* quotes.h - for code that looks through SQL without parsing it. */
#pragma once

#include "base/compiler.h"

/* Where the quotes or the comment that begin at `at`, in `text`, end: `end` if they are not closed,
 * and `at` if none begin there. */
const char *skep_end_of_quoted(const char *text, const char *at, const char *end);

/* Whether `at` begins the last string of standard SQL's 'pattern' ESCAPE '\', which Spark's JDBC
 * source writes. No valid statement reads otherwise, as ESCAPE takes one character. */
bool skep_is_escape_backslash(const char *text, const char *at, const char *end);
